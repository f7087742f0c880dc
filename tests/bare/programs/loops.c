/* Regions and layers of known length. Repeats are written out, so that no loop adds to them. */
#include "known.h"

int main(void)
{
    for (int i = 0; i < 20; i++) {
        TARE_BEGIN("empty");
        TARE_END("empty");
        TARE_BEGIN("loop");
        SPIN(1000);
        TARE_END("loop");
    }

    TARE_BEGIN("outer");
    SPIN(500);
    TEN_TIMES(TARE_BEGIN("middle");
              TEN_TIMES(TARE_BEGIN("inner"); SPIN(99); TARE_END("inner");) TARE_END("middle");)
    TARE_END("outer");

    {
        TARE_SCOPE("scope");
        SPIN(199);
    }

    /* The handle's copy of the name makes each end compare the two. */
    struct tare_region *handle = TARE_REGION("handle");
    for (int i = 0; i < 5; i++) {
        TARE_BEGIN_REGION(handle);
        SPIN(299);
        TARE_END("handle");
    }

    uint32_t layer = tare_bare_layer_begin("LAYER");
    TEN_TIMES(TARE_BEGIN("in a layer"); SPIN(399); TARE_END("in a layer");)
    tare_bare_layer_end(layer);

    tare_bare_report(board_put);
    return 0;
}
