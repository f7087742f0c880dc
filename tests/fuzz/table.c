/* Tables of layers. The seeds choose the reader. A first line of "name=..." is also --columns. */
#include "fuzz/imported_input.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *columns =
        size > 5 && !memcmp(data, "name=", 5) ? strndup((const char *)data, size) : NULL;
    if (columns)
        *strchrnul(columns, '\n') = '\0';
    fuzz_import_columns(data, size, columns);
    free(columns);
    return 0;
}
