/* A run as a table, for whoever is watching the serial port. */
#pragma once

#include <stdint.h>

void tare_table_print(void);
/* `totals` has one for each counter, and then their doubts. The caller ends the line. */
void tare_table_row(unsigned depth, const char *name, uint64_t calls, const int64_t *totals);
/* Prints nothing if `count` is 0. */
void tare_table_note(uint32_t count, const char *what);
