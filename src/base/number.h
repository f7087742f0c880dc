/* Numbers as people read them, in any locale. An absent number gives "". */
#pragma once

#include "model/model.h"

/* Returned by value, so that `tare_number(x, unit).text` can be an argument. */
struct tare_number {
    char text[48];
};

/* Three significant digits: "12.3 ms", "4.50 MiB", "1.26M". Whole counts below 10,000 are exact. */
struct tare_number tare_number(double value, enum tare_unit unit);
/* Counts with every digit, "1,260,412"; times and sizes as above. */
struct tare_number tare_number_exact(int64_t value, enum tare_unit unit);
/* Three significant digits and a unit such as "%", "GHz" or "". */
struct tare_number tare_number_ratio(double value, const char *unit);
/* `part` of `whole`: "12.3%". */
struct tare_number tare_number_share(double part, double whole);

static inline double tare_real(int64_t value)
{
    return value == TARE_ABSENT ? NAN : (double)value;
}

/* Absent if it does not fit. */
static inline int64_t tare_whole(double value)
{
    return fabs(value) < 0x1p63 ? llround(value) : TARE_ABSENT;
}
