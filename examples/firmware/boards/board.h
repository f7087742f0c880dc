/* The little that a program needs of its board. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

void board_put(char character);
__attribute__((noreturn)) void board_exit(int status);
int main(void);

/* For each board's reset code: fills data and bss, runs constructors and main, and exits. */
__attribute__((noreturn)) void board_run(void);

static inline void board_print(const char *text)
{
    while (*text)
        board_put(*text++);
}

#ifdef __cplusplus
}
#endif
