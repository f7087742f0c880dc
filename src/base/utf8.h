/* Names come from users and files, so they may hold any bytes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define TARE_REPLACEMENT "\xEF\xBF\xBD"
enum { TARE_NOT_UTF8 = -1 };

/* The character that `text` starts with, and its size. A stray byte is TARE_NOT_UTF8, of size 1. */
int32_t tare_utf8_decode(const char *text, size_t *size);

/* Copies, to be freed; NULL if memory ran out. The first replaces stray bytes. The second also
 * spells out control characters, so that a terminal shows them and does not obey them. */
char *tare_text_valid(const char *text);
char *tare_text_printable(const char *text);

/* In terminal columns. */
int tare_character_width(int32_t character);
int tare_text_width(const char *text);
/* The size of the longest start of `text` that fits in `width` columns. */
size_t tare_text_fitting(const char *text, int width);
