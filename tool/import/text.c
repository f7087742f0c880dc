#include "import/text.h"

#include "base/ascii.h"

#include <ctype.h>
#include <stdlib.h>

#define DIGITS "0123456789"

const char *tare_next_line(const char *text)
{
    text += strcspn(text, "\r\n");
    return text + (text[0] == '\r' && text[1] == '\n' ? 2 : *text != '\0');
}

void tare_make_plain(char *text)
{
    char *kept = text;
    for (; *text; text++) {
        size_t code = text[0] == '\033' && text[1] == '[' ? 2 + strspn(text + 2, DIGITS ";?") : 0;
        if (code && isalpha((unsigned char)text[code])) {
            text += code;
        } else if (text[0] == '\xC2' && text[1] == '\xA0') {
            *kept++ = ' ';
            text++;
        } else {
            *kept++ = *text;
        }
    }
    *kept = '\0';
}

void tare_copy_line(char *copy, size_t room, const char *text)
{
    size_t size = strcspn(text, "\r\n");
    *(char *)mempcpy(copy, text, size < room ? size : room - 1) = '\0';
    tare_make_plain(copy);
    for (size = strlen(copy); size && isblank((unsigned char)copy[size - 1]); size--)
        copy[size - 1] = '\0';
}

/* The size of a separator between groups of digits, or 0. */
static size_t separator_size(const char *text, char mark)
{
    static const char *const separators[] = {",",      ".",      "'",    "\u2019",
                                             "\u00A0", "\u202F", "\xA0", " "};
    for (size_t i = 0; *text != mark && i < TARE_COUNT_OF(separators); i++) {
        size_t size = strlen(separators[i]);
        if (!tare_starts_with(text, separators[i]))
            continue;
        size_t digits = strspn(text + size, DIGITS);
        /* India has groups of two before the last. */
        return digits == 3 || (digits == 2 && *text == ',' && text[size + 2] == ',') ? size : 0;
    }
    return 0;
}

const char *tare_scan_number(const char *text, char mark, long double *value, long double *step)
{
    char plain[96], *end = plain;
    size_t digits = strspn(text, DIGITS);
    if (digits == 0)
        return NULL;
    bool may_group = digits <= 3 && *text != '0';
    for (size_t gap = 0; digits; digits = gap ? strspn(text += gap, DIGITS) : 0) {
        if ((size_t)(end - plain) + digits > 40)
            return NULL;
        end = mempcpy(end, text, digits);
        text += digits;
        gap = may_group ? separator_size(text, mark) : 0;
    }
    size_t decimals = *text == mark ? strspn(text + 1, DIGITS) : 0;
    if (decimals > 40)
        return NULL;
    if (decimals) {
        end = mempcpy(end, text + 1, decimals);
        text += 1 + decimals;
    }
    *end = '\0';
    long exponent = 0;
    if (tolower((unsigned char)*text) == 'e' &&
        isdigit((unsigned char)text[1 + (text[1] == '+' || text[1] == '-')])) {
        exponent = strtol(text + 1, &end, 10);
        text = end;
    }
    if (exponent < -400 || exponent > 400)
        return NULL;
    exponent -= (long)decimals;
    long double power = exponent ? powl(10, labs(exponent)) : 1;
    *value = exponent < 0 ? strtold(plain, NULL) / power : strtold(plain, NULL) * power;
    if (step)
        *step = exponent < 0 ? 1 / power : power;
    return text;
}

char tare_decimal_mark(const char *text)
{
    long double value;
    const char *by_point = tare_scan_number(text, '.', &value, NULL);
    const char *by_comma = tare_scan_number(text, ',', &value, NULL);
    if (by_point == by_comma)
        return 0;
    return !by_comma || (by_point && by_point > by_comma) ? '.' : ',';
}

void tare_unread_add(struct tare_unread *unread, size_t line)
{
    if (unread->count < TARE_COUNT_OF(unread->lines))
        unread->lines[unread->count] = line;
    unread->count++;
}

struct tare_label tare_unread_lines(const struct tare_unread *unread)
{
    struct tare_label label = tare_label("line%s", unread->count == 1 ? "" : "s");
    size_t named = 0;
    for (; named < unread->count && named < TARE_COUNT_OF(unread->lines); named++)
        label = tare_label("%s%s %zu", label.text, named ? "," : "", unread->lines[named]);
    return named < unread->count ? tare_label("%s and %zu more", label.text, unread->count - named)
                                 : label;
}

void tare_unread_report(const struct tare_unread *unread, const struct tare_input *input,
                        struct tare_profile *profile)
{
    if (unread->count)
        tare_finding_add(profile, TARE_FINDING_LINES_UNREAD, NULL,
                         "In %s, %s looked like data and could not be read.", input->name,
                         tare_unread_lines(unread).text);
}
