/* Google Benchmark's JSON, for the dashboards that read it: a row for each benchmark or command. */
#include "analysis/compare/comparisons.h"
#include "analysis/compare/counters.h"
#include "base/error.h"
#include "base/utf8.h"
#include "output/json/text.h"
#include "output/write.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static bool set_text(json_t *object, const char *key, const char *text)
{
    return !text || json_object_set_new(object, key, tare_json_string(text)) == 0;
}

static bool set_number(json_t *object, const char *key, double value)
{
    return !isfinite(value) || json_object_set_new(object, key, json_real(value)) == 0;
}

static double mean_of(const struct tare_scope *scope, const struct tare_counter *counter)
{
    return tare_counter_has_number(counter) ? tare_runs_of(scope, counter).mean : NAN;
}

static bool add_row(json_t *rows, const struct tare_profile *profile,
                    const struct tare_scope *scope)
{
    const struct tare_counter *real = tare_counter_find(scope, "wall-time");
    const struct tare_counter *cpu =
        tare_counter_find(scope, "cpu-time") ?: tare_counter_find(scope, "task-clock");
    bool one_of_several = scope->parent && profile->first_root != profile->last_root;
    char *name = NULL;
    if (asprintf(&name, "%s%s%s", one_of_several ? scope->parent->name : "",
                 one_of_several ? ": " : "", scope->name) < 0)
        return false;
    json_t *row = json_object();
    bool whole = set_text(row, "name", name) && set_text(row, "run_name", name) &&
                 json_object_update_new(
                     row, json_pack("{ss si si si sI ss}", "run_type", "iteration", "repetitions",
                                    1, "repetition_index", 0, "threads", 1, "iterations",
                                    (json_int_t)scope->count, "time_unit", "ns")) == 0 &&
                 set_number(row, "real_time", mean_of(scope, real)) &&
                 set_number(row, "cpu_time", mean_of(scope, cpu));
    free(name);
    /* Its rates are by CPU time. */
    double ns = mean_of(scope, tare_counter_has_number(cpu) ? cpu : real);
    whole = whole && set_number(row, "items_per_second",
                                1e9 * tare_real(scope->details.items) / (double)scope->count / ns);
    TARE_FOR_EACH (counter, counter, scope) {
        char *key = tare_text_valid(counter->key);
        if (counter != real && counter != cpu && !json_object_get(row, key ?: ""))
            whole = whole && key && set_number(row, key, mean_of(scope, counter));
        free(key);
    }
    return json_array_append_new(rows, row) == 0 && whole;
}

int tare_write_gbench(const struct tare_profile *profile, FILE *stream)
{
    json_t *root =
        json_pack("{s{ss} s[]}", "context", "library_version", "tare " TARE_VERSION, "benchmarks");
    json_t *context = json_object_get(root, "context"), *rows = json_object_get(root, "benchmarks");
    bool whole = root && set_text(context, "date", profile->details.date) &&
                 set_text(context, "commit", profile->details.commit) &&
                 set_text(context, "cpu", profile->host.cpu) &&
                 (profile->host.cpus <= 0 ||
                  json_object_set_new(context, "num_cpus", json_integer(profile->host.cpus)) == 0);
    TARE_FOR_EACH (scope, scope, profile)
        if (scope->count > 0 && (scope->kind == TARE_KIND_BENCHMARK ||
                                 (tare_is_top_command(scope) && !tare_has_benchmarks(scope))))
            whole = whole && add_row(rows, profile, scope);
    bool empty = json_array_size(rows) == 0;
    whole =
        whole && (empty || json_dumpf(root, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(12)) == 0);
    json_decref(root);
    if (whole && empty)
        return tare_fail(EINVAL, "Google Benchmark's JSON holds benchmarks and commands, and this "
                                 "profile has neither");
    fputc('\n', stream);
    return whole ? 0 : tare_no_memory();
}
