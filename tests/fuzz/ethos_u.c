/* An Ethos-U's PMU log. The seeds choose the reader. */
#include "fuzz/imported_input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_import(data, size);
}
