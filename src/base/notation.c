#include "base/notation.h"

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>

/* clang-format off */
#define THREE_DIGITS(per, suffix) \
    {9.995 * (per), per, 2, suffix}, {99.95 * (per), per, 1, suffix}, {999.5 * (per), per, 0, suffix}
#define FIRST(suffix) {0.001, 1, 6, suffix}, {0.1, 1, 3, suffix}, THREE_DIGITS(1, suffix)
#define LAST(per, suffix) THREE_DIGITS(per, suffix), {1e15 * (per), per, 0, suffix}
#define LARGE_COUNTS \
    {9999.5, 1, 0, ""}, {99950, 1e3, 1, "k"}, {999500, 1e3, 0, "k"}, THREE_DIGITS(1e6, "M"), \
    THREE_DIGITS(1e9, "G"), THREE_DIGITS(1e12, "T"), THREE_DIGITS(1e15, "P"), LAST(1e18, "E")

const struct tare_notation tare_notations[TARE_NOTATIONS] = {
    {"count", 1000, {FIRST(""), LARGE_COUNTS}},
    {"ns", 1000, {FIRST(" ns"), THREE_DIGITS(1e3, " µs"), THREE_DIGITS(1e6, " ms"), LAST(1e9, " s")}},
    {"bytes", 1000, {FIRST(" B"), THREE_DIGITS(0x1p10, " KiB"), THREE_DIGITS(0x1p20, " MiB"),
                     THREE_DIGITS(0x1p30, " GiB"), THREE_DIGITS(0x1p40, " TiB"), LAST(0x1p50, " PiB")}},
    {"nJ", 1000, {FIRST(" nJ"), THREE_DIGITS(1e3, " µJ"), THREE_DIGITS(1e6, " mJ"),
                  THREE_DIGITS(1e9, " J"), THREE_DIGITS(1e12, " kJ"), LAST(1e15, " MJ")}},
    {"ratio", 1, {{0.0009995, 1, 6, ""}, {0.009995, 1, 5, ""}, {0.9995, 1, 3, ""}, THREE_DIGITS(1, ""),
                  LARGE_COUNTS}},
    {"share", 0, {{1e6, 1, 1, "%"}}},
    {"change", 1, {{1e-11, 1, 12, "%"}, {1e-10, 1, 11, "%"}, {1e-9, 1, 10, "%"}, {1e-8, 1, 9, "%"},
                   {1e-7, 1, 8, "%"}, {1e-6, 1, 7, "%"}, {1e-5, 1, 6, "%"}, {1e-4, 1, 5, "%"},
                   {0.001, 1, 4, "%"}, {0.0995, 1, 3, "%"}, {0.995, 1, 2, "%"}, {99.95, 1, 1, "%"},
                   {1e15, 1, 0, "%"}}},
    {"factor", 100, {{99.95, 1, 1, "×"}, {1e15, 1, 0, "×"}}},
};
/* clang-format on */

struct tare_notated tare_notate_whole(int64_t value)
{
    struct tare_notated number;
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

/* Built from integers, so that the locale has no say. */
static struct tare_notated fixed(double value, int decimals, const char *suffix)
{
    int64_t scale = llround(pow(10, decimals)), scaled = llround(fabs(value) * (double)scale);
    struct tare_notated number;
    snprintf(number.text, sizeof number.text, "%s%.21s%s%.*" PRId64 "%.7s",
             value < 0 && scaled ? "-" : "", tare_notate_whole(scaled / scale).text,
             decimals ? "." : "", decimals, scaled % scale, suffix);
    return number;
}

struct tare_notated tare_notate(double value, enum tare_notation_kind kind)
{
    const struct tare_notation *notation = &tare_notations[kind];
    bool is_whole = value == rint(value) && fabs(value) < notation->whole_below;
    for (const struct tare_band *band = notation->bands; band < notation->bands + TARE_MOST_BANDS;
         band++)
        if (fabs(value) < band->below)
            return fixed(value / band->per, is_whole ? 0 : band->decimals, band->suffix);
    return isfinite(value) ? (struct tare_notated){"huge"} : (struct tare_notated){""};
}
