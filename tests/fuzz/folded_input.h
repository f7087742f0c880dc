/* Reads bytes as the command would, and then writes what they gave as text and for Perfetto. */
#pragma once

#include "import/import.h"
#include "output/write.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static inline void fold_and_write(const uint8_t *data, size_t size)
{
    static const char *const levels[] = {"layer", "layer", "record", "engine"};
    const struct tare_import_options options = {
        .max_bytes = 1 << 20, .level = levels[size % 4], .max_rows = size % 5 ? 0 : 2};
    char path[32];
    int file = memfd_create("input", 0);
    FILE *nowhere = fopen("/dev/null", "w");
    if (file < 0 || !nowhere || write(file, data, size) != (ssize_t)size)
        abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);

    struct tare_profile *profile;
    if (tare_import(path, &options, &profile) == 0) {
        tare_write_report(profile, nowhere, &(struct tare_write_options){0});
        tare_write_perfetto(profile, nowhere);
        tare_profile_free(profile);
    }
    fclose(nowhere);
    close(file);
}
