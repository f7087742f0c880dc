/* Numbers as people read them, in any locale. An absent number gives "". */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TARE_ABSENT INT64_MIN
#define TARE_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* From strongest to weakest. In any enum, _LATER is a name that only a later release knows. */
enum tare_status {
    TARE_STATUS_MEASURED,
    TARE_STATUS_APPORTIONED,
    TARE_STATUS_ESTIMATED,
    TARE_STATUS_LATER,
    TARE_STATUS_UNAVAILABLE
};
enum tare_unit {
    TARE_UNIT_COUNT,
    TARE_UNIT_NS,
    TARE_UNIT_BYTES,
    TARE_UNIT_CYCLES,
    TARE_UNIT_TICKS,
    TARE_UNIT_NJ,
    TARE_UNIT_LATER
};

/* A time, a size or an energy, which has no user and kernel parts. */
static inline bool tare_unit_is_quantity(enum tare_unit unit)
{
    return unit == TARE_UNIT_NS || unit == TARE_UNIT_BYTES || unit == TARE_UNIT_NJ;
}

/* Returned by value, so that `tare_number(x, unit).text` can be an argument. */
struct tare_number {
    char text[48];
};

/* The same for a name or a phrase. Text that does not fit is cut. */
struct tare_label {
    char text[256];
};
__attribute__((format(printf, 1, 2))) struct tare_label tare_label(const char *format, ...);
__attribute__((format(printf, 1, 2))) struct tare_number tare_number_printf(const char *format,
                                                                            ...);

/* Three significant digits: "12.3 ms", "4.50 MiB", "1.26M". Whole counts below 10,000 are exact. */
struct tare_number tare_number(double value, enum tare_unit unit);
/* Counts with every digit, "1,260,412"; times, sizes and energies as above. */
struct tare_number tare_number_exact(int64_t value, enum tare_unit unit);
struct tare_number tare_number_count(int64_t count);
/* "1 run", "2,000 calls". */
struct tare_number tare_number_of(int64_t count, const char *noun);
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

static inline int64_t tare_add_or_absent(int64_t a, int64_t b)
{
    int64_t sum;
    return a == TARE_ABSENT || b == TARE_ABSENT || __builtin_add_overflow(a, b, &sum) ? TARE_ABSENT
                                                                                      : sum;
}
