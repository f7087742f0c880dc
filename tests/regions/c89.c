/* Every macro and function of tare.h, in C89. */
#include <tare.h>

int main(void)
{
    struct tare_region *region = TARE_REGION("handle");
    TARE_SCOPE("scope");
    TARE_BEGIN("literal");
    TARE_ITEMS(3);
    TARE_TAG(7);
    TARE_END("literal");
    TARE_BEGIN_REGION(region);
    TARE_END_REGION(region);
    tare_region_begin(tare_region_get("handle"));
    tare_region_end(region);
    {
        TARE_SCOPE_REGION(region);
    }
    return 0;
}
