/* YAJL's streaming parser, made safe against running out of memory. */
#pragma once

#include <yajl/yajl_parse.h>

/* Calls `parse` with a parser that lasts until it returns, and gives its result. If YAJL runs out
 * of memory, `parse` never returns and the result is -ENOMEM, so what it allocates belongs in
 * `context`. */
int tare_json_stream(const yajl_callbacks *callbacks, void *context,
                     int (*parse)(yajl_handle yajl, void *context));
