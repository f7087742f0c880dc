/* Two functions and two words that are 1,024 bytes apart, used in turn. */
#include "board.h"

__asm__(".balign 2048\n"
        ".type near, @function\nnear: ret\n.size near, . - near\n"
        ".balign 1024\n"
        ".type far, @function\nfar: ret\n.size far, . - far\n"
        ".balign 32\n");
void near(void), far(void);

static volatile int words[257];

static __attribute__((noinline, used)) int reads(void)
{
    return words[0] + words[256];
}

int main(void)
{
    for (int i = 0; i < 100; i++) {
        near();
        far();
        reads();
    }
    return 0;
}
