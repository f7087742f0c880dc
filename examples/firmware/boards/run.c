#include "board.h"

#include <stdint.h>

/* From the linker script. */
extern uint32_t data_image[], data_start[], data_end[], bss_start[], bss_end[];
extern void (*constructors_start[])(void), (*constructors_end[])(void);

__attribute__((used)) void board_run(void)
{
    const uint32_t *image = data_image;
    for (volatile uint32_t *word = data_start; word != data_end; word++)
        *word = *image++;
    for (volatile uint32_t *word = bss_start; word != bss_end; word++)
        *word = 0;
    for (void (**constructor)(void) = constructors_start; constructor != constructors_end;
         constructor++)
        (*constructor)();
    board_exit(main());
}
