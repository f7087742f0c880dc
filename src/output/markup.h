/* Plain text as HTML elements. */
#pragma once

#include <stdio.h>

/* `classes` is trusted, and `text` is escaped. NULL text writes nothing. */
void tare_markup_element(FILE *stream, const char *tag, const char *classes, const char *text);
