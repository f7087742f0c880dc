/* Text through the firmware's character function. */
#pragma once

#include "../core/bounds.h"

extern struct tare_printer {
    void (*put)(char);
    uint32_t checksum, run, place; /* of the line being printed */
} tare_printer;

/* Lines that belong to no run have the number 0. */
static inline void tare_print_to(void (*put)(char), uint32_t run)
{
    tare_printer.put = put;
    tare_printer.run = run;
    tare_printer.place = 0;
}

/* By a divisor below 2^31; gives the remainder. The compiler's own 64-bit division would add more
 * than a kilobyte. */
uint32_t tare_divide(uint64_t *value, uint32_t divisor);
/* Rounded down; from 2^31 calls, to nine digits. */
uint64_t tare_mean(uint64_t total, uint64_t calls);

void tare_print(const char *text);
/* Right-aligned in `width` columns. */
void tare_print_number(int64_t value, int width);
/* Gives a count's bounds if its probes could have moved it by more than 3%, and else nothing. */
void tare_print_bounds(const char *unit, int64_t count, const struct tare_bounds *bounds);

/* A checksummed line: "@tare1 RUN PLACE KIND FIELD... *CRC". docs/firmware.md has the format. */
void tare_line_begin(const char *kind);
void tare_line_text(const char *text);
void tare_line_number(int64_t value);
void tare_line_count(uint32_t value);
void tare_line_end(void);
