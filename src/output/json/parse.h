/* Jansson's parser, made safe against running out of memory. */
#pragma once

#include <jansson.h>

/* As json_loadb(). Gives 0, -EINVAL with `error` filled, or -ENOMEM with its message set. */
int tare_json_parse(json_t **root, const char *text, size_t size, size_t flags,
                    json_error_t *error);
