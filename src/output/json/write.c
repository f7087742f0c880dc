/* The profile as JSON, a line for each counter, call and finding. Only one line's tree exists at a
 * time. */
#include "output/write.h"
#include "base/error.h"
#include "base/utf8.h"
#include "model/slowest.h"
#include "output/json/graph.h"
#include "output/json/text.h"

#include <jansson.h>
#include <stdlib.h>

/* Fifteen digits come back from a file as they went in, and spare people 0.10000000000000001. */
enum { USUAL_DIGITS = 15 };

struct writer {
    FILE *stream;
    int depth;
    bool has_items;  /* the innermost open object or array does */
    bool all_digits; /* the next line needs them */
    bool with_calls, failed;
};

static void set(struct writer *writer, json_t *object, const char *key, json_t *value)
{
    if (json_object_set(object, key, value) < 0) {
        char *valid = tare_text_valid(key);
        writer->failed |= json_object_set(object, valid, value) < 0;
        free(valid);
    }
    json_decref(value);
}

static void append(struct writer *writer, json_t *array, json_t *value)
{
    writer->failed |= json_array_append_new(array, value) < 0;
}

static void set_text(struct writer *writer, json_t *object, const char *key, const char *text)
{
    if (text)
        set(writer, object, key, tare_json_string(text));
}

static void set_integer(struct writer *writer, json_t *object, const char *key, int64_t value)
{
    if (value != TARE_ABSENT)
        set(writer, object, key, json_integer(value));
}

static void set_number(struct writer *writer, json_t *object, const char *key, double value)
{
    if (fabs(value) < 0x1p63 && value == rint(value))
        set(writer, object, key, json_integer((json_int_t)value));
    else if (isfinite(value))
        set(writer, object, key, json_real(value));
}

static void set_spread(struct writer *writer, json_t *object, const struct tare_spread *spread)
{
    set_number(writer, object, "mean", spread->mean);
    set_number(writer, object, "stddev", spread->stddev);
    set_number(writer, object, "min", spread->min);
    set_number(writer, object, "median", spread->median);
    set_number(writer, object, "p99", spread->p99);
    set_number(writer, object, "p999", spread->p999);
    set_number(writer, object, "max", spread->max);
}

static void set_field(struct writer *writer, json_t *object, const void *details,
                      const struct tare_field *field)
{
    if (field->type == TARE_FIELD_TEXT)
        set_text(writer, object, field->key, TARE_DETAIL(const char *, details, field));
    else if (field->type == TARE_FIELD_INTEGER || field->type == TARE_FIELD_SUM)
        set_integer(writer, object, field->key, TARE_DETAIL(int64_t, details, field));
    else if (field->type == TARE_FIELD_NUMBER)
        set_number(writer, object, field->key, TARE_DETAIL(double, details, field));
    else if (field->type == TARE_FIELD_FLAG && TARE_DETAIL(bool, details, field))
        set_integer(writer, object, field->key, 1);
    else if (field->type == TARE_FIELD_CHOICE && TARE_DETAIL(unsigned, details, field))
        set_text(writer, object, field->key, field->choices[TARE_DETAIL(unsigned, details, field)]);
}

/* A stored value, whose numbers must come back as they went in. */
static json_t *stored_value(struct writer *writer, const char *json)
{
    json_t *value = json_loads(json, JSON_DECODE_ANY, NULL);
    if (json_is_string(value) || json_is_integer(value))
        return value;
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(USUAL_DIGITS));
    json_t *rounded = text ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
    writer->all_digits |= !json_equal(value, rounded);
    json_decref(rounded);
    free(text);
    return value;
}

static json_t *details_value(struct writer *writer, const void *details,
                             const struct tare_field *fields)
{
    json_t *object = json_object();
    writer->failed |= !object;
    for (const struct tare_field *field = fields; field->key; field++)
        set_field(writer, object, details, field);
    for (const struct tare_detail *other = TARE_OTHERS(details); other; other = other->next)
        if (!json_object_get(object, other->key))
            set(writer, object, other->key,
                other->is_json ? stored_value(writer, other->value)
                               : tare_json_string(other->value));
    return object;
}

/* Takes `details`. */
static void set_details(struct writer *writer, json_t *object, json_t *details)
{
    if (json_object_size(details))
        set(writer, object, "details", details);
    else
        json_decref(details);
}

static void set_counts(struct writer *writer, json_t *object, const struct tare_counter *counter)
{
    set_integer(writer, object, "raw", counter->raw);
    set_number(writer, object, "overhead", counter->overhead);
    set_integer(writer, object, "total", counter->total);
    set_integer(writer, object, "self", counter->self);
    set_integer(writer, object, "low", counter->low);
    set_integer(writer, object, "high", counter->high);
    set_number(writer, object, "coverage", counter->coverage);
    if (counter->window)
        set_integer(writer, object, "window", counter->window);
    set_spread(writer, object, &counter->spread);
    if (counter->breakdown.regions != TARE_ABSENT) {
        json_t *breakdown = json_object();
        set_integer(writer, breakdown, "regions", counter->breakdown.regions);
        set_integer(writer, breakdown, "probes", counter->breakdown.probes);
        set_integer(writer, breakdown, "outside", counter->breakdown.outside);
        set(writer, object, "breakdown", breakdown);
    }
    if (counter->shared_with_count) {
        json_t *names = json_array();
        for (size_t i = 0; i < counter->shared_with_count; i++)
            append(writer, names, tare_json_string(counter->shared_with[i]));
        set(writer, object, "shared_with", names);
    }
    if (counter->sample_count) {
        json_t *samples = json_array();
        for (size_t i = 0; i < counter->sample_count; i++)
            append(writer, samples, json_integer(counter->samples[i]));
        set(writer, object, "samples", samples);
    }
    if (counter->bin_count) {
        json_t *bins = json_array();
        for (size_t i = 0; i < counter->bin_count; i++)
            append(writer, bins,
                   json_pack("[II]", (json_int_t)counter->bins[i].value,
                             (json_int_t)counter->bins[i].count));
        set(writer, object, "histogram", bins);
    }
}

static json_t *counter_value(struct writer *writer, const struct tare_counter *counter)
{
    json_t *object = json_object();
    set_text(writer, object, "event", counter->event);
    set_text(writer, object, "privilege", tare_privilege_names[counter->privilege]);
    set_text(writer, object, "covers", tare_counter_names(counter).covers);
    set_text(writer, object, "source", tare_counter_names(counter).source);
    set_text(writer, object, "status", tare_counter_names(counter).status);
    set_text(writer, object, "unit", tare_counter_names(counter).unit);
    set_text(writer, object, "reason", counter->reason);
    if (counter->status != TARE_STATUS_UNAVAILABLE)
        set_counts(writer, object, counter);
    set_details(writer, object, details_value(writer, &counter->details, tare_counter_fields));
    return object;
}

static json_t *metric_value(struct writer *writer, const struct tare_metric *metric)
{
    json_t *object = json_object();
    set_text(writer, object, "status", tare_metric_status_name(metric));
    set_text(writer, object, "reason", metric->reason);
    if (metric->status != TARE_STATUS_UNAVAILABLE) {
        set_number(writer, object, "value", metric->value);
        set_spread(writer, object, &metric->spread);
    }
    set_text(writer, object, "unit", metric->unit);
    set_text(writer, object, "formula", metric->formula);
    set_text(writer, object, "beside", metric->beside);
    set_details(writer, object, details_value(writer, &metric->details, tare_metric_fields));
    return object;
}

static json_t *row_value(struct writer *writer, const struct tare_scope *scope,
                         const struct tare_row *row)
{
    json_t *object = json_object();
    TARE_FOR_EACH (counter, counter, scope)
        set_integer(writer, object, counter->key, tare_row_value(row, counter));
    return object;
}

static json_t *thread_value(struct writer *writer, const struct tare_scope *scope,
                            const struct tare_thread *thread)
{
    json_t *object = json_object();
    set_integer(writer, object, "pid", thread->pid);
    set_integer(writer, object, "tid", thread->tid);
    set_integer(writer, object, "rank", thread->rank);
    set_integer(writer, object, "cpu", thread->cpu);
    set_text(writer, object, "name", thread->name);
    set_integer(writer, object, "count", thread->count);
    set(writer, object, "totals", row_value(writer, scope, &thread->totals));
    return object;
}

static json_t *slow_call_value(struct writer *writer, const struct tare_scope *scope,
                               const struct tare_slow_call *call)
{
    json_t *object = json_object();
    set_integer(writer, object, "number", call->number);
    set_integer(writer, object, "start", call->start);
    set_integer(writer, object, "end", call->end);
    set_text(writer, object, "track", call->track);
    if (call->tagged && call->tag > INT64_MAX)
        set_text(writer, object, "tag", tare_label("%llu", (unsigned long long)call->tag).text);
    else if (call->tagged)
        set_integer(writer, object, "tag", (int64_t)call->tag);
    set_integer(writer, object, "items", call->items);
    if (call->preempted)
        set(writer, object, "preempted", json_true());
    set(writer, object, "values", row_value(writer, scope, &call->values));
    return object;
}

static json_t *call_value(struct writer *writer, const struct tare_scope *scope,
                          const struct tare_call *call)
{
    json_t *object = json_object();
    set_integer(writer, object, "start", call->start);
    set_integer(writer, object, "end", call->end);
    set_text(writer, object, "track", call->track);
    set_text(writer, object, "name", call->name);
    set(writer, object, "values", row_value(writer, scope, &call->values));
    return object;
}

static json_t *scope_reference(const struct tare_scope *scope)
{
    return scope ? json_integer(scope->id) : json_null();
}

static json_t *comparison_value(struct writer *writer, const struct tare_comparison *comparison)
{
    json_t *object = json_object();
    set(writer, object, "scope", scope_reference(comparison->scope));
    set(writer, object, "baseline", scope_reference(comparison->baseline));
    set_text(writer, object, "counter", comparison->counter);
    set_number(writer, object, "change_percent", comparison->change_percent);
    set_number(writer, object, "low", comparison->low);
    set_number(writer, object, "high", comparison->high);
    set_text(writer, object, "verdict", tare_verdict_names[comparison->verdict]);
    set_details(writer, object,
                details_value(writer, &comparison->details, tare_comparison_fields));
    return object;
}

static json_t *finding_value(struct writer *writer, const struct tare_finding *finding)
{
    json_t *object = json_object();
    set_text(writer, object, "id", finding->id);
    set_text(writer, object, "severity", tare_severity_names[finding->severity]);
    set(writer, object, "scope", scope_reference(finding->scope));
    set_text(writer, object, "message", finding->message);
    set_text(writer, object, "advice", finding->advice);
    return object;
}

static void dump(struct writer *writer, json_t *value)
{
    size_t digits = JSON_REAL_PRECISION(writer->all_digits ? 17 : USUAL_DIGITS);
    writer->failed |= json_dumpf(value, writer->stream, JSON_ENCODE_ANY | digits) < 0;
    json_decref(value);
}

/* `key` is NULL in an array. */
static void start_line(struct writer *writer, const char *key)
{
    fprintf(writer->stream, "%s\n%*s", writer->has_items ? "," : "", 2 * writer->depth, "");
    writer->has_items = true;
    if (key) {
        dump(writer, tare_json_string(key));
        fputs(": ", writer->stream);
    }
}

static void put(struct writer *writer, const char *key, json_t *value)
{
    start_line(writer, key);
    dump(writer, value);
    writer->all_digits = false;
}

static void put_details(struct writer *writer, json_t *details)
{
    if (json_object_size(details))
        put(writer, "details", details);
    else
        json_decref(details);
}

static json_t *profile_details(struct writer *writer, const struct tare_profile *profile)
{
    json_t *details = details_value(writer, &profile->details, tare_profile_fields);
    for (size_t i = 0; i < profile->gate_count; i++) {
        char key[48];
        snprintf(key, sizeof key, "gate_%zu", i + 1);
        set_text(writer, details, key, profile->gates[i].result);
        snprintf(key, sizeof key, "gate_%zu_passed", i + 1);
        set_integer(writer, details, key, profile->gates[i].passed);
    }
    return details;
}

static void open_nest(struct writer *writer, const char *key, char bracket)
{
    start_line(writer, key);
    fputc(bracket, writer->stream);
    writer->depth++;
    writer->has_items = false;
}

static void close_nest(struct writer *writer, char bracket)
{
    writer->depth--;
    if (writer->has_items)
        fprintf(writer->stream, "\n%*s", 2 * writer->depth, "");
    fputc(bracket, writer->stream);
    writer->has_items = true;
}

static void put_rows(struct writer *writer, const struct tare_scope *scope)
{
    if (scope->window_count) {
        open_nest(writer, "windows", '[');
        for (size_t i = 0; i < scope->window_count; i++)
            put(writer, NULL, row_value(writer, scope, &scope->windows[i]));
        close_nest(writer, ']');
    }
    if (scope->thread_count) {
        open_nest(writer, "threads", '[');
        for (size_t i = 0; i < scope->thread_count; i++)
            put(writer, NULL, thread_value(writer, scope, &scope->threads[i]));
        close_nest(writer, ']');
    }
    if (scope->slowest_count) {
        open_nest(writer, "slowest", '[');
        for (size_t i = 0; i < scope->slowest_count; i++)
            put(writer, NULL, slow_call_value(writer, scope, &scope->slowest[i]));
        close_nest(writer, ']');
    }
    if (scope->call_count && writer->with_calls) {
        open_nest(writer, "calls", '[');
        for (size_t i = 0; i < scope->call_count; i++)
            put(writer, NULL, call_value(writer, scope, &scope->calls[i]));
        close_nest(writer, ']');
    }
}

static void set_values(struct writer *writer, json_t *object, const char *key,
                       const int64_t *values, size_t count)
{
    if (!key)
        return;
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        append(writer, array, json_integer(values[i]));
    set(writer, object, key, array);
}

static json_t *graph_row_value(struct writer *writer, const struct tare_graph *graph,
                               enum tare_graph_table table, const struct tare_graph_row *row)
{
    const struct tare_graph_keys *keys = &tare_graph_keys[table];
    json_t *object = json_object();
    if (keys->from)
        set(writer, object, keys->from,
            row->key.from == TARE_GRAPH_NONE ? json_null() : json_integer(row->key.from));
    if (keys->function)
        set_integer(writer, object, keys->function, row->key.function);
    if (keys->text)
        set_text(writer, object, keys->text, tare_graph_text(graph, row->key.text));
    if (table == TARE_GRAPH_FUNCTIONS && row->object != TARE_GRAPH_NONE)
        set_text(writer, object, "object", tare_graph_text(graph, row->object));
    if (keys->line)
        set_integer(writer, object, keys->line, row->key.line);
    if (keys->calls)
        set_integer(writer, object, keys->calls, row->calls);
    size_t count = graph->counter_count;
    set_values(writer, object, keys->self, row->values, count);
    set_values(writer, object, keys->inclusive, row->values + count, count);
    return object;
}

static void put_graph(struct writer *writer, const struct tare_graph *graph)
{
    open_nest(writer, "graph", '{');
    put(writer, "runs", json_integer(graph->runs));
    json_t *counters = json_array();
    for (uint32_t i = 0; i < graph->counter_count; i++)
        append(writer, counters, tare_json_string(tare_graph_text(graph, i)));
    put(writer, "counters", counters);
    for (int table = 0; table < TARE_GRAPH_TABLES; table++) {
        open_nest(writer, tare_graph_keys[table].table, '[');
        for (size_t i = 0; i < graph->tables[table].count; i++)
            put(writer, NULL,
                graph_row_value(writer, graph, table, tare_graph_row(graph, table, i)));
        close_nest(writer, ']');
    }
    close_nest(writer, '}');
}

static void put_scope(struct writer *writer, const struct tare_scope *scope)
{
    open_nest(writer, NULL, '{');
    put(writer, "id", json_integer(scope->id));
    put(writer, "parent", scope_reference(scope->parent));
    put(writer, "kind", json_string(tare_scope_kind_name(scope)));
    put(writer, "name", tare_json_string(scope->name));
    if (scope->count != TARE_ABSENT)
        put(writer, "count", json_integer(scope->count));
    if (scope->start != TARE_ABSENT)
        put(writer, "start", json_integer(scope->start));
    if (scope->end != TARE_ABSENT)
        put(writer, "end", json_integer(scope->end));
    if (scope->start != TARE_ABSENT || scope->call_count || scope->clock != TARE_UNIT_NS)
        put(writer, "clock", json_string(scope->later_clock ?: tare_unit_names[scope->clock]));
    put_details(writer, details_value(writer, &scope->details, tare_scope_fields));

    open_nest(writer, "counters", '{');
    TARE_FOR_EACH (counter, counter, scope)
        put(writer, counter->key, counter_value(writer, counter));
    close_nest(writer, '}');
    open_nest(writer, "metrics", '{');
    TARE_FOR_EACH (metric, metric, scope)
        put(writer, metric->key, metric_value(writer, metric));
    close_nest(writer, '}');
    put_rows(writer, scope);
    if (scope->graph)
        put_graph(writer, scope->graph);
    close_nest(writer, '}');
}

static int write_profile(const struct tare_profile *profile, FILE *stream, bool with_calls)
{
    struct writer writer = {.stream = stream, .depth = 1, .with_calls = with_calls};
    fputc('{', stream);
    put(&writer, "tare", json_integer(TARE_FORMAT_VERSION));
    put(&writer, "host", details_value(&writer, &profile->host, tare_host_fields));
    put_details(&writer, profile_details(&writer, profile));

    open_nest(&writer, "scopes", '[');
    TARE_FOR_EACH (scope, scope, profile)
        put_scope(&writer, scope);
    close_nest(&writer, ']');
    open_nest(&writer, "comparisons", '[');
    TARE_FOR_EACH (comparison, comparison, profile)
        put(&writer, NULL, comparison_value(&writer, comparison));
    close_nest(&writer, ']');
    open_nest(&writer, "findings", '[');
    TARE_FOR_EACH (finding, finding, profile)
        put(&writer, NULL, finding_value(&writer, finding));
    close_nest(&writer, ']');
    fputs("\n}\n", stream);
    return writer.failed ? tare_fail(ENOMEM, "out of memory while writing JSON") : 0;
}

int tare_write_json(const struct tare_profile *profile, FILE *stream)
{
    return write_profile(profile, stream, true);
}

int tare_write_json_summary(const struct tare_profile *profile, FILE *stream)
{
    return write_profile(profile, stream, false);
}
