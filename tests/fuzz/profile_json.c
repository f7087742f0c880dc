/* Whatever the JSON reader accepts must survive merging, the audit and every writer. */
#include "analysis/audit/audit.h"
#include "analysis/metrics/metrics.h"
#include "model/merge.h"
#include "output/json/read.h"
#include "output/write.h"

#include <stdlib.h>

static void write_every_format(const struct tare_profile *profile)
{
    for (int format = TARE_FORMAT_TEXT; format <= TARE_FORMAT_PERFETTO; format++) {
        char *text;
        size_t size;
        FILE *stream = open_memstream(&text, &size);
        tare_write_stream(profile, stream, &(struct tare_write_options){.format = format});
        fclose(stream);
        struct tare_profile *back = tare_profile_new();
        if (format == TARE_FORMAT_JSON && tare_read_json(back, "written", text, size) < 0)
            abort();
        tare_profile_free(back);
        free(text);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct tare_profile *profile = tare_profile_new(), *merged = tare_profile_new();
    if (tare_read_json(profile, "input", (const char *)data, size) == 0) {
        tare_metrics_apply(NULL, profile);
        tare_audit(profile);
        write_every_format(profile);
        for (int i = 0; i < 2; i++)
            tare_profile_merge(merged, profile);
        tare_profile_settle(merged);
        write_every_format(merged);
    }
    tare_profile_free(profile);
    tare_profile_free(merged);
    return 0;
}
