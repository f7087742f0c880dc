/* Regions through the functions, alone and mixed with macros. Instructions in one call: empty 0,
 * leaf 101, macro 201, outer 1,303, around 2,020, and 301 for each of the two mixed pairs. */
#include "work.h"

#include <tare.h>

#define TWENTY_TIMES(step) FIVE_TIMES(step step step step)
#define FIVE_TIMES(step) step step step step step

int main(int argc, char **argv)
{
    /* With an argument, the macro that stands in for tare_region_get() is passed over. */
    (void)argv;
    struct tare_region *empty = argc > 1 ? (tare_region_get)("empty") : tare_region_get("empty");
    struct tare_region *outer = tare_region_get("outer"), *leaf = TARE_REGION("leaf"),
                       *begun = tare_region_get("begun"), *ended = tare_region_get("ended");
    REQUIRE((tare_region_get)("leaf") == leaf);

    for (int i = 0; i < 200; i++) {
        tare_region_begin(empty);
        tare_region_end(empty);

        tare_region_begin(outer);
        SPIN(500);
        tare_region_begin(leaf);
        SPIN(50);
        tare_region_end(leaf);
        TARE_BEGIN("macro");
        SPIN(100);
        TARE_END("macro");
        tare_region_end(outer);

        tare_region_begin(begun);
        SPIN(150);
        TARE_END("begun");
        TARE_BEGIN("ended");
        SPIN(150);
        tare_region_end(ended);
    }

    /* An error of one instruction in each probe would be 40 here. */
    for (int i = 0; i < 9; i++) {
        TARE_BEGIN("around");
        TWENTY_TIMES(tare_region_begin(leaf); SPIN(50); tare_region_end(leaf);)
        TARE_END("around");
    }

    tare_region_begin(NULL);
    tare_region_end(NULL);
    tare_region_begin(tare_region_get(NULL));
    tare_region_end((tare_region_get)(NULL));
    return 0;
}
