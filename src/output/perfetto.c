/* A profile as Chrome trace JSON, for ui.perfetto.dev: a process for each run, and a track for each
 * engine or thread. */
#include "output/perfetto.h"

#include "analysis/layers/layers.h"
#include "base/error.h"
#include "output/json/text.h"
#include "output/slices.h"
#include "output/write.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

/* Slices of one track must nest, so those that only overlap go to further lanes. */
enum { MAX_LANES = 32 };

struct writer {
    FILE *stream;
    bool has_events, failed;
    int pid;
    int64_t origin;
    long double ns_per_tick;
};

static void put_text(struct writer *writer, const char *text)
{
    const char *plain = text;
    while (*plain >= ' ' && *plain <= '~' && *plain != '"' && *plain != '\\')
        plain++;
    if (!*plain) {
        fprintf(writer->stream, "\"%s\"", text);
        return;
    }
    json_t *value = tare_json_string(text);
    writer->failed |= !value;
    json_dumpf(value, writer->stream, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(value);
}

/* Quoting JSON takes only these three escapes. */
static ssize_t write_quoted(void *stream, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '"' || bytes[i] == '\\' || bytes[i] == '\n')
            fputc('\\', stream);
        fputc(bytes[i] == '\n' ? 'n' : bytes[i], stream);
    }
    return (ssize_t)size;
}

static int put_profile(const struct tare_profile *profile, FILE *stream)
{
    FILE *quoted = fopencookie(stream, "w", (cookie_io_functions_t){.write = write_quoted});
    if (!quoted)
        return tare_fail(ENOMEM, "out of memory while writing a trace");
    fputs("\"otherData\": {\"" TARE_PERFETTO_PROFILE "\": \"", stream);
    int error = tare_write_json_summary(profile, quoted);
    fclose(quoted);
    fputs("\"},\n", stream);
    return error;
}

static void start_event(struct writer *writer, char phase, uint64_t tid, const char *name)
{
    fprintf(writer->stream, "%s\n{\"ph\": \"%c\", \"pid\": %d, \"tid\": %" PRIu64 ", \"name\": ",
            writer->has_events ? "," : "", phase, writer->pid, tid);
    put_text(writer, name);
    writer->has_events = true;
}

static void put_label(struct writer *writer, const char *kind, uint64_t tid, const char *label)
{
    start_event(writer, 'M', tid, kind);
    fputs(", \"args\": {\"name\": ", writer->stream);
    put_text(writer, label);
    fputs("}}", writer->stream);
}

static long double ns_at(const struct writer *writer, int64_t time)
{
    return roundl(((long double)time - (long double)writer->origin) * writer->ns_per_tick);
}

static void put_time(struct writer *writer, const char *key, long double ns)
{
    long double fraction = fmodl(ns, 1000);
    fprintf(writer->stream, ", \"%s\": %.*Lf", key, fraction == 0 ? 0 : 3, ns / 1000);
}

static void put_counters(struct writer *writer, const struct tare_scope *scope,
                         const struct tare_call *call)
{
    fputs(", \"args\": {\"kind\": ", writer->stream);
    put_text(writer, tare_scope_kind_name(scope));
    TARE_FOR_EACH (counter, counter, scope) {
        int64_t value = call ? tare_row_value(&call->values, counter) : counter->total;
        if (value == TARE_ABSENT)
            continue;
        fputs(", ", writer->stream);
        put_text(writer, counter->key);
        fprintf(writer->stream, ": %" PRId64, value);
    }
}

static void put_call(struct writer *writer, const struct tare_scope *scope,
                     const struct tare_call *call)
{
    if (call->name) {
        fputs(", \"name\": ", writer->stream);
        put_text(writer, call->name);
    }
    fprintf(writer->stream, ", \"" TARE_PERFETTO_CALL "\": \"%d %" PRId64 " %" PRId64, scope->id,
            call->start, call->end);
    TARE_FOR_EACH (counter, counter, scope) {
        int64_t value = tare_row_value(&call->values, counter);
        if (value == TARE_ABSENT)
            fputs(" -", writer->stream);
        else
            fprintf(writer->stream, " %" PRId64, value);
    }
    fputc('"', writer->stream);
}

static uint64_t tid_of(uint32_t track, uint32_t lane)
{
    return 1 + (uint64_t)track * MAX_LANES + lane;
}

static void put_slice(struct writer *writer, const struct tare_slice *slice)
{
    const struct tare_scope *scope = slice->scope;
    const struct tare_call *call = slice->call;
    bool goes_by_call = call && call->name && scope->kind != TARE_KIND_LAYER;
    start_event(writer, 'X', tid_of(slice->track, slice->lane),
                goes_by_call ? call->name : scope->name);
    put_time(writer, "ts", ns_at(writer, slice->start));
    put_time(writer, "dur", ns_at(writer, slice->end) - ns_at(writer, slice->start));
    put_counters(writer, scope, call);
    if (call)
        put_call(writer, scope, call);
    fputs("}}", writer->stream);
}

/* A device's layer from its first record to its last. Layers overlap, as async slices may. */
static void put_layer_span(struct writer *writer, const struct tare_scope *layer)
{
    for (const char *phase = "be"; *phase; phase++) {
        start_event(writer, *phase, 0, layer->name);
        fprintf(writer->stream, ", \"cat\": \"layer\", \"id2\": {\"local\": \"%#x\"}",
                (unsigned)layer->id);
        put_time(writer, "ts", ns_at(writer, *phase == 'b' ? layer->start : layer->end));
        if (*phase == 'b')
            put_counters(writer, layer, NULL);
        fputs(*phase == 'b' ? "}}" : "}", writer->stream);
    }
}

static int pointed_order(const void *left, const void *right)
{
    return tare_slice_order(*(struct tare_slice *const *)left, *(struct tare_slice *const *)right);
}

/* `order` holds one track's slices. Each lane is a stack of open slices, linked by `around`. */
static uint32_t choose_lanes(struct tare_slice **order, size_t count, size_t *around)
{
    size_t innermost[MAX_LANES];
    uint32_t lanes = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t lane = 0;
        for (;; lane++) {
            if (lane == lanes)
                innermost[lanes++] = SIZE_MAX;
            size_t *open = &innermost[lane];
            while (*open != SIZE_MAX && order[*open]->end <= order[i]->start)
                *open = around[*open];
            if (*open == SIZE_MAX || order[*open]->end >= order[i]->end || lane == MAX_LANES - 1)
                break;
        }
        around[i] = innermost[lane];
        innermost[lane] = i;
        order[i]->lane = lane;
    }
    return lanes;
}

static void put_tracks(struct writer *writer, struct tare_slices *slices)
{
    struct tare_slice **order = calloc(slices->count, sizeof(struct tare_slice *));
    size_t *around = calloc(slices->count, sizeof *around);
    size_t count = order && around ? slices->count : 0;
    writer->failed |= count == 0;
    for (size_t i = 0; i < count; i++)
        order[i] = &slices->items[i];
    if (count)
        qsort(order, count, sizeof(struct tare_slice *), pointed_order);

    for (size_t first = 0, end = 0; first < count; first = end) {
        uint32_t track = order[first]->track;
        while (end < count && order[end]->track == track)
            end++;
        uint32_t lanes = choose_lanes(order + first, end - first, around);
        for (uint32_t lane = 0; lane < lanes; lane++)
            put_label(writer, "thread_name", tid_of(track, lane),
                      tare_name_text(&slices->tracks, track));
    }
    free(order);
    free(around);
}

static const struct tare_counter *length_of(const struct tare_scope *scope)
{
    const struct tare_counter *wall = tare_counter_find(scope, "wall-time");
    const struct tare_counter *time = wall && wall->total >= 0 ? wall : tare_layer_time(scope);
    return time && time->total >= 0 && scope->kind <= TARE_KIND_LAYER ? time : NULL;
}

/* With no times to go by, each scope starts where its sibling ended, or with its parent. `free_at`
 * holds that place for each scope's children, by its id. */
static bool lay_end_to_end(struct tare_slices *slices, const struct tare_profile *profile,
                           const struct tare_scope *run, int64_t *free_at)
{
    free_at[0] = 0;
    for (const struct tare_scope *scope = NULL;
         (scope = tare_run_next_scope(profile, run, scope));) {
        const struct tare_counter *length = length_of(scope);
        int64_t *next = &free_at[scope->parent ? scope->parent->id : 0];
        struct tare_slice slice = {.start = free_at[scope->id] = *next, .scope = scope};
        if (!length || __builtin_add_overflow(*next, length->total, &slice.end))
            continue;
        bool in_ns = length->unit == TARE_UNIT_NS;
        enum tare_unit clock = length->unit == TARE_UNIT_COUNT ? TARE_UNIT_CYCLES : length->unit;
        if (slices->count && in_ns != (slices->clock == TARE_UNIT_NS))
            continue;
        slices->clock = clock;
        *next = slice.end;
        if (!tare_slices_add(slices, slice, "totals, laid end to end"))
            return false;
    }
    return true;
}

/* Viewers read times as doubles, so those in ns count from the run's start. */
static void put_process(struct writer *writer, const struct tare_slices *slices,
                        const struct tare_scope *run)
{
    double hertz = run ? run->details.clock_hz : NAN;
    bool in_ns = slices->clock == TARE_UNIT_NS;
    bool has_rate = slices->clock == TARE_UNIT_CYCLES && hertz >= 1;
    writer->pid++;
    writer->origin = in_ns || slices->start < 0 ? slices->start : 0;
    writer->ns_per_tick = in_ns ? 1 : has_rate ? 1e9L / hertz : 1000;

    const char *scale = in_ns || has_rate                   ? ""
                        : slices->clock == TARE_UNIT_CYCLES ? " (1 us is 1 cycle)"
                                                            : " (1 us is 1 tick)";
    char *label;
    if (asprintf(&label, "%s%s", run ? run->name : "program", scale) < 0) {
        writer->failed = true;
        return;
    }
    put_label(writer, "process_name", 0, label);
    free(label);
}

static void put_run(struct writer *writer, const struct tare_profile *profile,
                    const struct tare_scope *run, int64_t *free_at)
{
    struct tare_slices slices;
    writer->failed |= !tare_slices_gather(&slices, profile, run) ||
                      (!slices.count && !lay_end_to_end(&slices, profile, run, free_at));
    if (slices.count && !writer->failed) {
        put_process(writer, &slices, run);
        put_tracks(writer, &slices);
        for (size_t i = 0; i < slices.count && !ferror(writer->stream); i++)
            put_slice(writer, &slices.items[i]);
        bool has_spans = run && slices.are_calls && tare_counter_find(run, "engine-cycles");
        for (const struct tare_scope *layer = has_spans ? run->first_child : NULL; layer;
             layer = layer->next_sibling)
            if (layer->kind == TARE_KIND_LAYER && layer->start != TARE_ABSENT &&
                layer->end >= layer->start)
                put_layer_span(writer, layer);
    }
    tare_slices_free(&slices);
}

int tare_write_perfetto(const struct tare_profile *profile, FILE *stream)
{
    fputs("{\"displayTimeUnit\": \"ns\",\n", stream);
    int error = put_profile(profile, stream);
    if (error)
        return error;

    int64_t *free_at = calloc(profile->scope_count + 1, sizeof *free_at);
    struct writer writer = {.stream = stream, .failed = !free_at};
    fputs("\"traceEvents\": [", stream);
    for (const struct tare_scope *run = profile->first_root; free_at && run;
         run = run->next_sibling)
        if (run->kind == TARE_KIND_COMMAND)
            put_run(&writer, profile, run, free_at);
    if (free_at)
        put_run(&writer, profile, NULL, free_at);
    fputs("\n]}\n", stream);
    free(free_at);
    return writer.failed ? tare_fail(ENOMEM, "out of memory while writing a trace") : 0;
}
