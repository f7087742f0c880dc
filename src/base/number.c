#include "base/number.h"

#include "base/notation.h"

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

struct tare_number tare_number(double value, enum tare_unit unit)
{
    static const enum tare_notation_kind kinds[TARE_UNIT_LATER + 1] = {
        [TARE_UNIT_NS] = TARE_NOTATION_NS,
        [TARE_UNIT_BYTES] = TARE_NOTATION_BYTES,
        [TARE_UNIT_NJ] = TARE_NOTATION_NJ};
    return tare_number_printf("%s", tare_notate(value, kinds[unit]).text);
}

struct tare_number tare_number_exact(int64_t value, enum tare_unit unit)
{
    if (value == TARE_ABSENT || tare_unit_is_quantity(unit))
        return tare_number(tare_real(value), unit);
    return tare_number_printf("%s", tare_notate_whole(value).text);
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
    return tare_number_printf("%s%s%.12s", tare_notate(value, TARE_NOTATION_RATIO).text, space,
                              unit);
}

struct tare_number tare_number_share(double part, double whole)
{
    double percent = 100 * part / whole;
    return tare_number_printf(
        "%s", tare_notate(fabs(percent) < 1e6 ? percent : NAN, TARE_NOTATION_SHARE).text);
}
