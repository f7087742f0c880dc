/* Users' text as a JSON value. */
#pragma once

#include <jansson.h>

/* With its stray bytes replaced. NULL if memory ran out. */
json_t *tare_json_string(const char *text);
