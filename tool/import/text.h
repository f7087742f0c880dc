/* What the readers of printed text share: lines, numbers in any locale, and lines not read. */
#pragma once

#include "import/import.h"

/* After this line's LF, CR or CRLF. */
const char *tare_next_line(const char *text);

/* Takes out a terminal's colours, and turns a web page's no-break spaces into spaces. */
void tare_make_plain(char *text);

/* Copies a line, as much as fits, made plain and without blanks at its end. */
void tare_copy_line(char *copy, size_t room, const char *text);

/* Digits that may be grouped, with `mark` before any fraction, and an exponent. Gives the end of
 * the number, or NULL if the text does not start with one. `step`, which may be NULL, gets the
 * worth of its last digit. */
const char *tare_scan_number(const char *text, char mark, long double *value, long double *step);

/* The decimal mark that a number's spelling proves, or 0: 1,234 may be either. */
char tare_decimal_mark(const char *text);

/* All zero to begin with. */
struct tare_unread {
    size_t count, lines[5];
};

void tare_unread_add(struct tare_unread *unread, size_t line);
/* "line 3", or "lines 3, 4, 5, 8, 9 and 20 more". */
struct tare_label tare_unread_lines(const struct tare_unread *unread);
/* Adds the finding, if there is any such line. */
void tare_unread_report(const struct tare_unread *unread, const struct tare_input *input,
                        struct tare_profile *profile);
