/* Google Benchmark's JSON: a scope for each benchmark, whose repetitions give its spread. */
#include "base/ascii.h"
#include "base/error.h"
#include "import/import.h"
#include "output/json/parse.h"

#include <stdlib.h>
#include <string.h>

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static double number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static double unit_ns(const json_t *row)
{
    static const char *const units[] = {"ns", "us", "ms", "s", NULL};
    int place = tare_name_index(units, text_at(row, "time_unit") ?: "ns");
    return place < 0 ? NAN : pow(1000, place);
}

/* `rows` are one benchmark's. With --benchmark_report_aggregates_only, no repetition is there. */
struct benchmark {
    json_t *repetitions, *aggregates;
    double iterations;
};

static double aggregate_of(const struct benchmark *benchmark, const char *name, const char *key,
                           bool is_time)
{
    const json_t *row = json_object_get(benchmark->aggregates, name);
    return number_at(row, key) * (is_time ? unit_ns(row) : 1);
}

static struct tare_spread spread_of(struct tare_profile *profile, const struct benchmark *benchmark,
                                    const char *key, bool is_time)
{
    struct tare_spread spread = TARE_NO_SPREAD;
    size_t count = json_array_size(benchmark->repetitions);
    if (count == 0) {
        spread.mean = aggregate_of(benchmark, "mean", key, is_time);
        spread.median = aggregate_of(benchmark, "median", key, is_time);
        spread.stddev = aggregate_of(benchmark, "stddev", key, is_time);
        return spread;
    }
    double *values = calloc(count, sizeof *values), sum = 0;
    profile->incomplete |= !values;
    for (size_t i = 0; values && i < count; i++) {
        const json_t *row = json_array_get(benchmark->repetitions, i);
        values[i] = number_at(row, key) * (is_time ? unit_ns(row) : 1);
        sum += values[i] * number_at(row, "iterations");
    }
    if (values && isfinite(sum)) {
        spread = tare_spread_of(values, count);
        spread.mean = sum / benchmark->iterations;
        spread.p99 = NAN;
    }
    free(values);
    return spread;
}

static double add_time(struct tare_profile *profile, struct tare_scope *scope,
                       const struct benchmark *benchmark, const char *key, const char *name)
{
    struct tare_spread spread = spread_of(profile, benchmark, key, true);
    bool threaded = strstr(scope->name, "/threads:") || strstr(scope->name, "/process_time");
    struct tare_identity identity = {.key = name,
                                     .covers = threaded ? TARE_COVERS_PROCESS : TARE_COVERS_THREAD,
                                     .source = TARE_SOURCE_CLOCK,
                                     .unit = TARE_UNIT_NS};
    struct tare_counter *counter = spread.mean >= 0 && isfinite(spread.mean)
                                       ? tare_counter_add(profile, scope, identity)
                                       : NULL;
    if (counter) {
        counter->spread = spread;
        counter->total = tare_whole(spread.mean * benchmark->iterations);
    }
    return spread.mean;
}

/* The file does not say whether a user's counter is a sum, a mean or a rate. */
static void add_user_counters(struct tare_profile *profile, struct tare_scope *scope,
                              const struct benchmark *benchmark, json_t *row)
{
    static const char *const own[] = {"family_index",
                                      "per_family_instance_index",
                                      "repetitions",
                                      "repetition_index",
                                      "threads",
                                      "iterations",
                                      "real_time",
                                      "cpu_time",
                                      NULL};
    const char *key;
    json_t *value;
    json_object_foreach (row, key, value) {
        if (!json_is_number(value) || tare_name_index(own, key) >= 0 ||
            (scope->details.items > 0 && strcmp(key, "items_per_second") == 0))
            continue;
        double mean = spread_of(profile, benchmark, key, false).mean;
        struct tare_metric *metric = isfinite(mean) ? tare_metric_add(profile, scope, key) : NULL;
        if (metric) {
            metric->value = mean;
            metric->unit = "";
            metric->formula = "a counter of Google Benchmark";
        }
    }
}

static void find_parameter(struct tare_profile *profile, struct tare_scope *scope)
{
    const char *slash = strrchr(scope->name, '/');
    if (!slash || !slash[1] || slash[1 + strspn(slash + 1, "0123456789")])
        return;
    scope->details.family =
        tare_profile_printf(profile, "%.*s", (int)(slash - scope->name), scope->name);
    scope->details.parameter = "size";
    scope->details.parameter_value = strtod(slash + 1, NULL);
}

static void add_benchmark(struct tare_profile *profile, const char *name,
                          const struct benchmark *benchmark)
{
    json_t *row =
        json_array_get(benchmark->repetitions, 0) ?: json_object_get(benchmark->aggregates, "mean");
    struct tare_scope *scope =
        row ? tare_scope_add(profile, NULL, TARE_KIND_BENCHMARK, name) : NULL;
    if (!scope)
        return;
    size_t repetitions = json_array_size(benchmark->repetitions);
    scope->count = tare_whole(benchmark->iterations);
    scope->details.repetitions =
        repetitions ? (int64_t)repetitions : tare_whole(number_at(row, "repetitions"));
    find_parameter(profile, scope);
    double real = add_time(profile, scope, benchmark, "real_time", "wall-time");
    double cpu = add_time(profile, scope, benchmark, "cpu_time", "task-clock");
    bool by_real = isnan(cpu) || strstr(name, "/real_time") || strstr(name, "/manual_time");
    double items = spread_of(profile, benchmark, "items_per_second", false).mean *
                   (by_real ? real : cpu) / 1e9 * benchmark->iterations;
    if (repetitions == 1 && items > 0)
        scope->details.items = tare_whole(items);
    add_user_counters(profile, scope, benchmark, row);
}

/* Puts the row under its benchmark's name in `sorted`, as [repetitions, aggregates]. */
static int sort_row(json_t *sorted, json_t *row, struct tare_profile *profile)
{
    const char *name = text_at(row, "run_name") ?: text_at(row, "name");
    const char *aggregate = text_at(row, "aggregate_name");
    if (!name)
        return tare_fail(EINVAL, "expected a \"name\"");
    if (json_is_true(json_object_get(row, "skipped")))
        return 0;
    if (json_is_true(json_object_get(row, "error_occurred"))) {
        tare_finding_add(profile, TARE_FINDING_BENCHMARK_FAILED, NULL, "%s failed: %s.", name,
                         text_at(row, "error_message") ?: "no reason given");
        return 0;
    }
    if (isnan(unit_ns(row)))
        return tare_fail(EINVAL, "\"time_unit\" is not ns, us, ms or s");
    if (!aggregate && !(number_at(row, "iterations") >= 1))
        return tare_fail(EINVAL, "expected \"iterations\" above 0");
    if (!json_object_get(sorted, name) &&
        json_object_set_new(sorted, name, json_pack("[[]{}]")) < 0)
        return tare_no_memory();
    json_t *place = json_array_get(json_object_get(sorted, name), aggregate != NULL);
    return (aggregate ? json_object_set(place, aggregate, row) : json_array_append(place, row)) < 0
               ? tare_no_memory()
               : 0;
}

/* It writes NaN and Infinity, which JSON lacks. They become empty strings, in place. */
static void blank_non_numbers(char *text)
{
    for (bool quoted = false; *text; text++) {
        const char *word = text + (*text == '-');
        size_t size = tare_starts_with(word, "NaN")        ? 3
                      : tare_starts_with(word, "Infinity") ? 8
                                                           : 0;
        if (quoted && *text == '\\' && text[1]) {
            text++;
        } else if (*text == '"') {
            quoted = !quoted;
        } else if (!quoted && size) {
            memset(text, ' ', (size_t)(word - text) + size);
            text[0] = text[1] = '"';
            text++;
        }
    }
}

static int read_rows(const struct tare_input *input, json_t *rows, struct tare_profile *profile)
{
    json_t *sorted = json_object(), *item, *row;
    int result = sorted ? 0 : tare_no_memory();
    if (json_array_size(rows) == 0)
        result = tare_fail(EINVAL, "%s: Google Benchmark's \"benchmarks\" are empty", input->name);
    for (size_t i = 0; result == 0 && i < json_array_size(rows); i++)
        if ((result = sort_row(sorted, json_array_get(rows, i), profile)) < 0)
            tare_set_error("%s: benchmarks[%zu]: %s", input->name, i, tare_last_error());
    const char *name;
    json_object_foreach (sorted, name, item) {
        struct benchmark benchmark = {json_array_get(item, 0), json_array_get(item, 1), NAN};
        size_t i;
        json_array_foreach (benchmark.repetitions, i, row)
            benchmark.iterations = (i ? benchmark.iterations : 0) + number_at(row, "iterations");
        add_benchmark(profile, name, &benchmark);
    }
    json_decref(sorted);
    return result;
}

static int read_gbench(struct tare_input *input, struct tare_profile *profile)
{
    json_error_t error;
    json_t *root;
    blank_non_numbers(input->text);
    int result = tare_json_parse(&root, input->text, input->size, JSON_DECODE_INT_AS_REAL, &error);
    if (result < 0)
        return tare_fail(-result, "%s:%d: %s", input->name, error.line, error.text);
    const json_t *context = json_object_get(root, "context");
    profile->details.date = tare_profile_text(profile, text_at(context, "date"));
    profile->details.commit = tare_profile_text(profile, text_at(context, "commit"));
    profile->host.cpu = tare_profile_text(profile, text_at(context, "cpu"));
    profile->host.cpus = tare_whole(number_at(context, "num_cpus"));
    result = read_rows(input, json_object_get(root, "benchmarks"), profile);
    json_decref(root);
    return result;
}

static int recognizes(const struct tare_input *input)
{
    const char *text = input->head + strspn(input->head, " \t\r\n");
    return *text == '{' && strstr(text, "\"benchmarks\"") && !strstr(text, "\"traceEvents\"") &&
           (strstr(text, "\"context\"") || strstr(text, "\"real_time\""));
}

const struct tare_importer tare_import_gbench = {.recognizes = recognizes, .read = read_gbench};
