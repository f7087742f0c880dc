#include "base/number.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define FORMAT_INTO(type)                                          \
    type result;                                                   \
    va_list arguments;                                             \
    va_start(arguments, format);                                   \
    vsnprintf(result.text, sizeof result.text, format, arguments); \
    va_end(arguments);                                             \
    return result

struct tare_label tare_label(const char *format, ...)
{
    FORMAT_INTO(struct tare_label);
}

struct tare_number tare_number_printf(const char *format, ...)
{
    FORMAT_INTO(struct tare_number);
}

/* Built from integers, so that the locale has no say. */
static struct tare_number fixed(double value, int decimals, const char *space, const char *unit)
{
    int64_t scale = llround(pow(10, decimals)), scaled = llround(fabs(value) * (double)scale);
    const char *sign = value < 0 && scaled ? "-" : "";
    if (!decimals)
        return tare_number_printf("%s%" PRId64 "%s%.12s", sign, scaled, space, unit);
    return tare_number_printf("%s%" PRId64 ".%0*" PRId64 "%s%.12s", sign, scaled / scale, decimals,
                              scaled % scale, space, unit);
}

static int decimals_for(double value, int most)
{
    int decimals = 0;
    while (decimals < most && fabs(value) * pow(10, decimals) < 99.95)
        decimals++;
    return decimals;
}

static struct tare_number grouped(int64_t value)
{
    struct tare_number number;
    char digits[24], *end = number.text;
    int count = snprintf(digits, sizeof digits, "%" PRId64, value < 0 ? -value : value);
    if (value < 0)
        *end++ = '-';
    for (int i = 0; i < count; i++) {
        if (i > 0 && (count - i) % 3 == 0)
            *end++ = ',';
        *end++ = digits[i];
    }
    *end = '\0';
    return number;
}

struct scale {
    double step;
    const char *space, *names[8];
};

static struct tare_number scaled(double value, const struct scale *scale)
{
    int level = 0;
    while (fabs(value) >= 999.5 && scale->names[level + 1]) {
        value /= scale->step;
        level++;
    }
    if (fabs(value) >= 1e15)
        return (struct tare_number){"huge"};
    int decimals = level == 0 && value == rint(value) ? 0 : decimals_for(value, 2);
    if (level == 0 && value != 0 && fabs(value) < 0.1)
        decimals = fabs(value) < 0.001 ? 6 : 3;
    return fixed(value, decimals, scale->space, scale->names[level]);
}

struct tare_number tare_number(double value, enum tare_unit unit)
{
    static const struct scale times = {1000, " ", {"ns", "µs", "ms", "s"}},
                              sizes = {1024, " ", {"B", "KiB", "MiB", "GiB", "TiB", "PiB"}},
                              energies = {1000, " ", {"nJ", "µJ", "mJ", "J", "kJ", "MJ"}},
                              counts = {1000, "", {"", "k", "M", "G", "T", "P", "E"}};
    if (!isfinite(value))
        return (struct tare_number){""};
    if (unit == TARE_UNIT_NS)
        return scaled(value, &times);
    if (unit == TARE_UNIT_NJ)
        return scaled(value, &energies);
    if (unit == TARE_UNIT_BYTES)
        return scaled(value, &sizes);
    if (fabs(value) >= 999.5 && fabs(value) < 9999.5)
        return grouped(llround(value));
    return scaled(value, &counts);
}

struct tare_number tare_number_exact(int64_t value, enum tare_unit unit)
{
    if (value == TARE_ABSENT || tare_unit_is_quantity(unit))
        return tare_number(tare_real(value), unit);
    return grouped(value);
}

struct tare_number tare_number_count(int64_t count)
{
    return tare_number_exact(count, TARE_UNIT_COUNT);
}

struct tare_number tare_number_of(int64_t count, const char *noun)
{
    return tare_number_printf("%s %s%s", tare_number_count(count).text, noun,
                              count == 1 ? "" : "s");
}

struct tare_number tare_number_ratio(double value, const char *unit)
{
    if (!isfinite(value))
        return (struct tare_number){""};
    const char *space = *unit && strcmp(unit, "%") != 0 ? " " : "";
    if (fabs(value) < 999.5)
        return fixed(value, value == 0 ? 0 : decimals_for(value, fabs(value) < 0.01 ? 6 : 3), space,
                     unit);
    return tare_number_printf("%s%s%.12s", tare_number(value, TARE_UNIT_COUNT).text, space, unit);
}

struct tare_number tare_number_share(double part, double whole)
{
    double percent = 100 * part / whole;
    return fabs(percent) < 1e6 ? fixed(percent, 1, "", "%") : (struct tare_number){""};
}
