/* Whatever the JSON reader accepts must survive merging, diffing, the audit and every writer. */
#include "analysis/audit/audit.h"
#include "analysis/metrics/metrics.h"
#include "experiment/diff.h"
#include "model/merge.h"
#include "output/json/read.h"
#include "output/write.h"

#include <stdlib.h>
#include <string.h>

static void write_every_format(const struct tare_profile *profile)
{
    for (int format = TARE_FORMAT_TEXT; format <= TARE_FORMAT_GBENCH; format++) {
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

static void diff(const struct tare_profile *before, const struct tare_profile *after)
{
    static const struct tare_gate gates[] = {{.counter = "wall-time", .percent = 2},
                                             {.counter = "instructions"}};
    struct tare_diff_options options = {.before_name = "before",
                                        .after_name = "after",
                                        .same_percent = 1,
                                        .gates = gates,
                                        .gate_count = 2};
    struct tare_profile *changes;
    if (tare_diff(before, after, &options, &changes) == 0)
        write_every_format(changes);
    tare_profile_free(changes);
}

/* A NUL parts two profiles. Without one, a profile meets itself. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    size_t first = strnlen(text, size), second = first < size ? first + 1 : 0;
    struct tare_profile *ours = tare_profile_new(), *theirs = tare_profile_new();
    if (tare_read_json(ours, "first", text, first) == 0 &&
        tare_read_json(theirs, "second", text + second, size - second) == 0) {
        tare_metrics_apply(NULL, ours);
        tare_audit(ours);
        write_every_format(ours);
        diff(ours, theirs);
        bool merged_once = tare_profile_merge(ours, theirs) == 0;
        if (merged_once && tare_profile_merge(ours, theirs) == 0) {
            tare_profile_settle(ours);
            tare_audit_merged(ours);
            write_every_format(ours);
        }
    }
    tare_profile_free(ours);
    tare_profile_free(theirs);
    return 0;
}
