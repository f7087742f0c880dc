/* The counters of an Ethos-U's PMU, which cover a whole inference. Arm's evaluation kit prints
 * "NPU ACTIVE cycles: 413814" or "NPU ACTIVE: 413814 cycles". ExecuTorch, Zephyr and Arm's core
 * software print "ethosu_pmu_cntr0 : 133577", and only ExecuTorch says what was counted. */
#include "base/ascii.h"
#include "base/error.h"
#include "import/text.h"
#include "model/summary.h"

#include <ctype.h>

#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum { MOST_COUNTERS = 64 };

/* NPU_IDLE gives npu-idle. */
static struct tare_label key_of(const char *start, const char *name)
{
    struct tare_label key = tare_label("%s%.*s", start, (int)strspn(name, NAME_LETTERS), name);
    for (char *at = key.text; *at; at++)
        *at = *at == '_' ? '-' : tare_lower(*at);
    return key;
}

static struct tare_label numbered_key(const char *events, const char *number)
{
    for (int skipped = *number - '0'; events && skipped >= 0; skipped--) {
        events += strcspn(events, ",[]\r\n");
        events = *events == ',' || *events == '[' ? events + 1 + strspn(events + 1, " ") : NULL;
    }
    return events && tare_starts_with(events, "ETHOSU_PMU_") ? key_of("", events + 11)
                                                             : key_of("pmu-counter-", number);
}

/* Gives "" for a line of something else. `rest` is from the counter's name on. */
static struct tare_label find_key(const char *line, const char *events, const char **rest)
{
    if ((*rest = strstr(line, "ethosu_pmu_cycle_cntr")) || (*rest = strstr(line, "NPU TOTAL")))
        return tare_label("cycles");
    if ((*rest = strstr(line, "ethosu_pmu_cntr")) && isdigit((unsigned char)(*rest)[15]))
        return numbered_key(events, *rest + 15);
    *rest = strstr(line, "NPU ");
    const char *name = *rest ? *rest + 4 : "";
    size_t size = strspn(name, NAME_LETTERS);
    bool is_state = tare_starts_with(name, "ACTIVE") || tare_starts_with(name, "IDLE");
    return is_state || memchr(name, '_', size) ? key_of(is_state ? "npu-" : "", name)
                                               : (struct tare_label){""};
}

/* ExecuTorch's "N (M per inference)" adds up several inferences. */
static bool read_count(const char *text, int64_t *count)
{
    const char *start = strstr(text, " per inference)") ? strchr(text, '(') : strchr(text, ':');
    long double value;
    const char *end =
        start ? tare_scan_number(start + 1 + strspn(start + 1, " "), '.', &value, NULL) : NULL;
    if (!end || (*end && *end != ' ') || strchr(text, '/') || value >= 9e18L)
        return false;
    *count = llroundl(value);
    return true;
}

static void read_lines(const char *text, struct tare_profile *profile, struct tare_scope *run,
                       struct tare_unread *unread)
{
    const char *events = strstr(text, "Ethos-U PMU Events:"), *rest;
    for (size_t number = 1; *text; text = tare_next_line(text), number++) {
        char line[1024];
        int64_t count;
        tare_copy_line(line, sizeof line, text);
        struct tare_label key = find_key(line, events, &rest);
        struct tare_counter *counter = tare_counter_find(run, key.text);
        if (!*key.text)
            continue;
        if (!read_count(rest, &count) || (!counter && run->counter_count == MOST_COUNTERS)) {
            tare_unread_add(unread, number);
            continue;
        }
        bool is_cycles = !strcmp(key.text, "cycles") || !strcmp(key.text, "npu-active") ||
                         !strcmp(key.text, "npu-idle");
        struct tare_identity identity = {.key = key.text,
                                         .covers = TARE_COVERS_DEVICE,
                                         .source = TARE_SOURCE_DEVICE,
                                         .unit = is_cycles ? TARE_UNIT_CYCLES : TARE_UNIT_COUNT};
        tare_sample_add(profile, counter ?: tare_counter_add(profile, run, identity), count);
    }
}

static int read_log(struct tare_input *input, struct tare_profile *profile)
{
    /* The same log may have the processor's layers and regions. */
    if (tare_import_firmware.read(input, profile) == -ENOMEM)
        return -ENOMEM;
    struct tare_unread unread = {0};
    struct tare_scope *run = tare_scope_add(profile, NULL, TARE_KIND_COMMAND, "Ethos-U");
    if (!run)
        return -ENOMEM;
    read_lines(input->text, profile, run, &unread);
    if (run->counter_count == 0 && run == profile->first_root)
        return tare_fail(EINVAL, "%s: no count of the Ethos-U is whole; see %s", input->name,
                         tare_unread_lines(&unread).text);
    TARE_FOR_EACH (counter, counter, run)
        if ((int64_t)counter->sample_count > run->count)
            run->count = (int64_t)counter->sample_count;
    TARE_FOR_EACH (counter, counter, run) {
        tare_counter_summarize(profile, counter);
        if ((int64_t)counter->sample_count < run->count)
            tare_counter_withhold(profile, counter, "some inferences lack its line");
    }
    tare_unread_report(&unread, input, profile);
    return 0;
}

static int recognizes(const struct tare_input *input)
{
    return strstr(input->head, "ethosu_pmu_c") || strstr(input->head, "NPU TOTAL") ||
           strstr(input->head, "NPU ACTIVE");
}

const struct tare_importer tare_import_ethos_u = {.recognizes = recognizes, .read = read_log};
