/* Two ELF files, the halves of the input, through all of `tare layout`. */
#include "layout/hot.h"
#include "layout/layout.h"
#include "output/write.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void analyse(struct tare_binary builds[2])
{
    tare_binary_pair(&builds[0], &builds[1]);
    const char *rule = tare_hot_from_names(builds, 2, "f*") == 0 ? "those named" : NULL;
    struct tare_profile *profile = tare_profile_new();
    tare_layout_profile(builds, 2, (struct tare_geometry){256, 1, 16}, rule, profile);
    FILE *sink = fopen("/dev/null", "we");
    tare_write_stream(profile, sink, &(struct tare_write_options){.format = TARE_FORMAT_TEXT});
    fclose(sink);
    tare_profile_free(profile);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct tare_binary builds[2];
    char *copies[2];
    bool readable = true;
    for (size_t i = 0; i < 2; i++) {
        copies[i] = memcpy(malloc(size / 2 + 1), data + i * (size / 2), size / 2);
        readable &= tare_binary_parse(&builds[i], "input", copies[i], size / 2) == 0;
    }
    if (readable)
        analyse(builds);
    for (size_t i = 0; i < 2; i++) {
        tare_binary_close(&builds[i]);
        free(copies[i]);
    }
    return 0;
}
