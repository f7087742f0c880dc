/* hyperfine's --export-json: each command with its wall times, compared with the first. */
#include "import/hyperfine.h"
#include "analysis/compare/counters.h"
#include "base/error.h"
#include "import/import.h"
#include "model/summary.h"
#include "output/json/parse.h"

#include <string.h>

static struct tare_counter *add_time(struct tare_profile *profile, struct tare_scope *scope,
                                     const char *key)
{
    return tare_counter_add(profile, scope,
                            (struct tare_identity){.key = key,
                                                   .covers = TARE_COVERS_PROCESS,
                                                   .source = TARE_SOURCE_CLOCK,
                                                   .unit = TARE_UNIT_NS});
}

/* NAN unless it is a time that fits. */
static double nanoseconds_of(const json_t *seconds)
{
    double time = json_is_number(seconds) ? round(json_number_value(seconds) * 1e9) : NAN;
    return time >= 0 && time < 9e18 ? time : NAN;
}

/* Of CPU times, hyperfine keeps only the mean. */
static void add_mean(struct tare_profile *profile, struct tare_scope *scope, const char *key,
                     double mean)
{
    double total = mean * (double)scope->count;
    struct tare_counter *counter = total < 9e18 ? add_time(profile, scope, key) : NULL;
    if (counter) {
        counter->spread.mean = mean;
        counter->total = llround(total);
    }
}

static int read_result(const json_t *result, struct tare_profile *profile)
{
    const char *command = json_string_value(json_object_get(result, "command"));
    const json_t *times = json_object_get(result, "times"), *item;
    if (!command || json_array_size(times) == 0)
        return tare_fail(EINVAL, "expected a \"command\" and its \"times\"");
    struct tare_scope *scope = tare_scope_add(profile, NULL, TARE_KIND_COMMAND, command);
    struct tare_counter *wall = add_time(profile, scope, "wall-time");
    if (!scope || !wall)
        return tare_no_memory();
    scope->count = (int64_t)json_array_size(times);

    size_t i;
    json_array_foreach (times, i, item) {
        if (isnan(nanoseconds_of(item)))
            return tare_fail(EINVAL, "times[%zu] is not a number of seconds", i);
        tare_sample_add(profile, wall, (int64_t)nanoseconds_of(item));
    }
    tare_counter_summarize(profile, wall);

    double user = nanoseconds_of(json_object_get(result, "user"));
    double system = nanoseconds_of(json_object_get(result, "system"));
    add_mean(profile, scope, "cpu-time", user + system);
    add_mean(profile, scope, "user-time", user);
    add_mean(profile, scope, "system-time", system);

    int64_t failed = 0;
    const json_t *codes = json_object_get(result, "exit_codes");
    json_array_foreach (codes, i, item) {
        /* null stands for a signal. */
        failed += !json_is_number(item) || json_number_value(item) != 0;
    }
    if (failed)
        scope->details.failed_runs = failed;
    return 0;
}

/* hyperfine ran one command after the other, so its runs are not pairs. */
void tare_compare_with_first(struct tare_profile *profile, const char *key)
{
    struct tare_scope *first = profile->first_root;
    struct tare_change_options options = TARE_CHANGE_DEFAULTS;
    options.drifts = true;
    for (struct tare_scope *scope = first->next_sibling; scope; scope = scope->next_sibling) {
        options.alpha = TARE_CHANGE_DEFAULTS.alpha / (double)(profile->scope_count - 1);
        struct tare_runs before = tare_runs_of(first, tare_counter_find(first, key));
        struct tare_runs after = tare_runs_of(scope, tare_counter_find(scope, key));
        struct tare_change change = tare_change_unpaired(&before, &after, options);
        tare_change_record(profile, scope, first, key, &change);
    }
    profile->details.view = TARE_VIEW_COMPARE;
}

static int read_hyperfine(struct tare_input *input, struct tare_profile *profile)
{
    json_error_t error;
    json_t *root;
    int result = tare_json_parse(&root, input->text, input->size, JSON_DECODE_INT_AS_REAL, &error);
    if (result < 0)
        return tare_fail(-result, "%s:%d: %s", input->name, error.line, error.text);
    const json_t *results = json_object_get(root, "results");
    if (json_array_size(results) == 0)
        result = tare_fail(EINVAL, "%s: hyperfine's \"results\" are empty", input->name);
    for (size_t i = 0; result == 0 && i < json_array_size(results); i++) {
        result = read_result(json_array_get(results, i), profile);
        if (result < 0)
            tare_set_error("%s: results[%zu]: %s", input->name, i, tare_last_error());
    }
    json_decref(root);
    if (result == 0 && !profile->incomplete)
        tare_compare_with_first(profile, "wall-time");
    return result;
}

static int recognizes(const struct tare_input *input)
{
    const char *text = input->head + strspn(input->head, " \t\r\n");
    return *text == '{' && strstr(text, "\"results\"") && !strstr(text, "\"traceEvents\"") &&
           (strstr(text, "\"command\"") || strstr(text, "\"times\"") || strstr(text, "[]"));
}

const struct tare_importer tare_import_hyperfine = {.recognizes = recognizes,
                                                    .read = read_hyperfine};
