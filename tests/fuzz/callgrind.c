/* Callgrind's dumps, with a NUL between one and the next. */
#include "simulate/dump_sums.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct tare_dump_sums sums = {.keep_functions = true};
    for (size_t at = 0; at < size;) {
        char *text = strndup((const char *)data + at, size - at);
        at += strlen(text) + 1;
        struct tare_dump dump;
        if (tare_dump_parse(&dump, text) == 0)
            tare_dump_sums_add(&sums, &dump);
        free(text);
    }
    tare_dump_sums_gaps(&sums);
    tare_dump_sums_clear(&sums);
    return 0;
}
