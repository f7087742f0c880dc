/* A user's program, in the language that C and C++ share. */
#include <tare.h>

int main(int argc, char **argv)
{
    TARE_BEGIN("outer");
    for (int i = 0; i < 3; i++) {
        TARE_SCOPE("inner");
    }
    TARE_END("outer");
    struct tare_region *named = TARE_REGION(argv[argc - 1]);
    TARE_SCOPE_REGION(named);
    return 0;
}
