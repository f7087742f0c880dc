/* Reads bytes as the command would, then shows the result and its diff with itself. */
#pragma once

#include "experiment/diff.h"
#include "import/import.h"
#include "output/write.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static inline void fuzz_show(const struct tare_profile *profile)
{
    FILE *nowhere = fopen("/dev/null", "we");
    if (!nowhere)
        abort();
    tare_write_stream(profile, nowhere, &(struct tare_write_options){.format = TARE_FORMAT_TEXT});
    tare_write_stream(profile, nowhere, &(struct tare_write_options){.format = TARE_FORMAT_JSON});
    fclose(nowhere);
}

static inline int fuzz_import_columns(const uint8_t *data, size_t size, const char *columns)
{
    int file = memfd_create("input", 0);
    if (file < 0 || write(file, data, size) != (ssize_t)size)
        abort();
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    struct tare_profile *profile = NULL, *diff = NULL;
    if (tare_import(path, &(struct tare_import_options){.columns = columns}, &profile) == 0) {
        struct tare_diff_options options = {.before_name = "before",
                                            .after_name = "after",
                                            .gates = &(struct tare_gate){"wall-time", 1, NULL},
                                            .gate_count = 1};
        fuzz_show(profile);
        if (tare_diff(profile, profile, &options, &diff) == 0)
            fuzz_show(diff);
        tare_profile_free(diff);
        tare_profile_free(profile);
    }
    close(file);
    return 0;
}

static inline int fuzz_import(const uint8_t *data, size_t size)
{
    return fuzz_import_columns(data, size, NULL);
}
