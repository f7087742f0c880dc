/* Chrome traces, tare's own among them. The seeds choose the reader. */
#include "folded_input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fold_and_write(data, size);
    return 0;
}
