#include "output/json/text.h"

#include "base/utf8.h"

#include <stdlib.h>

json_t *tare_json_string(const char *text)
{
    json_t *value = json_string(text);
    if (value)
        return value;
    char *valid = tare_text_valid(text);
    value = json_string(valid);
    free(valid);
    return value;
}
