#include "import/folding.h"

#include "base/error.h"

#include <malloc.h>
#include <string.h>

struct tare_fold_options tare_import_fold_options(const struct tare_input *input)
{
    const char *level = input->options->level ?: "layer";
    return (struct tare_fold_options){.size = sizeof(struct tare_fold_options),
                                      .level = !strcmp(level, "record")   ? TARE_LEVEL_RECORD
                                               : !strcmp(level, "engine") ? TARE_LEVEL_ENGINE
                                                                          : TARE_LEVEL_LAYER,
                                      .max_rows = (size_t)input->options->max_rows};
}

int tare_import_fold(const struct tare_input *input, struct tare_device *device,
                     const struct tare_fold_options *options, struct tare_profile *profile)
{
#ifdef M_MMAP_THRESHOLD
    /* Left to itself, glibc moves large arrays to the heap, where each growth leaves a hole. */
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
#endif
    int error = tare_device_fold_into(device, options, profile);
    return error ? tare_fail(-error, "%s: %s", input->name, tare_last_error()) : 0;
}

static const char *skip_digits(const char *text, const char *end)
{
    while (text < end && *text >= '0' && *text <= '9')
        text++;
    return text;
}

static const char *skip_sign(const char *text, const char *end)
{
    return text + (text < end && (*text == '-' || *text == '+'));
}

/* Gives whether the text is nothing or a whole exponent. */
static bool read_exponent(const char *text, const char *end, int64_t *exponent)
{
    *exponent = 0;
    if (text == end)
        return true;
    const char *digits = skip_sign(text + 1, end);
    if ((*text != 'e' && *text != 'E') || digits == end || skip_digits(digits, end) != end)
        return false;
    for (; digits < end && *exponent < INT32_MAX; digits++)
        *exponent = *exponent * 10 + (*digits - '0');
    *exponent = text[1] == '-' ? -*exponent : *exponent;
    return true;
}

enum tare_decimal tare_decimal_read(const char *text, size_t size, int shift, int64_t *value)
{
    const char *end = text + size, *first = skip_sign(text, end), *point = skip_digits(first, end);
    bool has_point = point < end && *point == '.';
    const char *last = has_point ? skip_digits(point + 1, end) : point;
    int64_t exponent, number = 0;
    if (last - first == has_point || !read_exponent(last, end, &exponent))
        return TARE_DECIMAL_INVALID;

    int64_t whole_digits = (point - first) + shift + exponent;
    bool rounded = false, too_large = false;
    for (const char *digit = first; digit < last; digit++) {
        if (digit == point)
            continue;
        if (whole_digits > 0)
            too_large |= __builtin_mul_overflow(number, 10, &number) ||
                         __builtin_add_overflow(number, *digit - '0', &number);
        else if (whole_digits == 0 && *digit >= '5')
            too_large |= __builtin_add_overflow(number, 1, &number);
        rounded |= whole_digits-- <= 0 && *digit != '0';
    }
    for (; whole_digits > 0 && number && !too_large; whole_digits--)
        too_large = __builtin_mul_overflow(number, 10, &number);
    if (too_large)
        return TARE_DECIMAL_TOO_LARGE;
    *value = *text == '-' ? -number : number;
    return rounded ? TARE_DECIMAL_ROUNDED : TARE_DECIMAL_EXACT;
}
