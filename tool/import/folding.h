/* What the readers of device records and of traces share. */
#pragma once

#include "analysis/layers/records.h"
#include "import/import.h"

/* The command's --level and --max-rows. */
struct tare_fold_options tare_import_fold_options(const struct tare_input *input);

/* Its errors name the input. */
int tare_import_fold(const struct tare_input *input, struct tare_device *device,
                     const struct tare_fold_options *options, struct tare_profile *profile);

enum tare_decimal {
    TARE_DECIMAL_EXACT,
    TARE_DECIMAL_ROUNDED,
    TARE_DECIMAL_TOO_LARGE,
    TARE_DECIMAL_INVALID
};

/* Reads a decimal number, times 10 to the power of `shift`, into an integer. A double would lose
 * the nanoseconds of a time since 1970. */
enum tare_decimal tare_decimal_read(const char *text, size_t size, int shift, int64_t *value);
