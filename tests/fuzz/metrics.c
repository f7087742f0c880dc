/* The text of -M, applied to a few counters. */
#include "analysis/metrics/metrics.h"
#include "linux/events/cpu.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const keys[] = {"a", "b:u", "cycles", "instructions", "p/e=1/"};
    char *text = strndup((const char *)data, size);
    struct tare_metrics *metrics;
    if (tare_metrics_parse(&metrics, text) == 0) {
        struct tare_profile *profile = tare_profile_new();
        struct tare_scope *scope = tare_scope_add(profile, NULL, TARE_KIND_COMMAND, "command");
        for (size_t i = 0; i < TARE_COUNT_OF(keys); i++)
            tare_counter_add(profile, scope, (struct tare_identity){.key = keys[i]})->total =
                (int64_t)i;
        tare_metrics_apply(metrics, profile);
        tare_metrics_free(metrics);
        tare_profile_settle(profile);
        tare_profile_free(profile);
    }
    free(text);
    return 0;
}
