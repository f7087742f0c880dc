#include "output/json/read.h"

#include "base/ascii.h"
#include "base/error.h"
#include "base/name_table.h"
#include "model/slowest.h"
#include "model/summary.h"
#include "output/json/fields.h"
#include "output/json/graph.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COUNTERS = 1024, MAX_WINDOWS = 4096, MAX_FINDINGS = 10000, MAX_DEPTH = 2048 };

struct reader {
    struct tare_json_reader json;
    struct tare_name_table ids; /* numbered as `known` is */
    struct known_scope {
        int place, depth;
    } * known;
    size_t known_count;
    struct tare_scope *scope;
    size_t spare_cells;
};

static bool is_going(const struct reader *reader)
{
    return !reader->json.error && !reader->json.profile->incomplete;
}

static void read_array(struct reader *reader, json_t *object, const char *key, size_t most,
                       void (*read)(struct reader *, json_t *))
{
    struct tare_json_items items;
    tare_json_open(&reader->json, object, key, most, &items);
    tare_json_enter(&reader->json, key, 0);
    json_t *item;
    for (size_t i = 0; (item = tare_json_next(&reader->json, &items)); i++) {
        tare_json_enter(&reader->json, NULL, i);
        if (tare_json_is_object(&reader->json, item))
            read(reader, item);
        tare_json_leave(&reader->json);
    }
    tare_json_leave(&reader->json);
    tare_json_close(&reader->json, &items);
}

static void read_members(struct reader *reader, json_t *object, const char *key,
                         void (*read)(struct reader *, const char *, json_t *))
{
    json_t *items = tare_json_nest(&reader->json, object, key, JSON_OBJECT, MAX_COUNTERS), *item;
    const char *name;
    tare_json_enter(&reader->json, key, 0);
    json_object_foreach (items, name, item) {
        tare_json_enter(&reader->json, name, 0);
        if (tare_json_is_object(&reader->json, item) && is_going(reader))
            read(reader, name, item);
        tare_json_leave(&reader->json);
    }
    tare_json_leave(&reader->json);
}

static const char *kept_text(struct reader *reader, json_t *object, const char *key)
{
    return tare_profile_text(reader->json.profile, tare_json_text(&reader->json, object, key));
}

static const char *needed_text(struct tare_json_reader *json, json_t *object, const char *key)
{
    const char *text = tare_json_text(json, object, key);
    if (!text)
        tare_json_refuse(json, key, "missing");
    return text ? text : "";
}

/* A name that is not among `names` gives `later`, and is kept in `name`. */
static int open_choice(struct reader *reader, json_t *object, const char *key,
                       const char *const *names, int otherwise, int later, const char **name)
{
    const char *text = tare_json_text(&reader->json, object, key);
    int index = text ? tare_name_index(names, text) : otherwise;
    if (index >= 0 && index != later)
        return index;
    *name = tare_profile_text(reader->json.profile, text);
    return later;
}

static struct tare_spread read_spread(struct tare_json_reader *json, json_t *object)
{
    return (struct tare_spread){
        tare_json_number(json, object, "mean"), tare_json_number(json, object, "stddev"),
        tare_json_number(json, object, "min"),  tare_json_number(json, object, "median"),
        tare_json_number(json, object, "p99"),  tare_json_number(json, object, "max"),
        tare_json_number(json, object, "p999")};
}

/* A profile written by hand may leave out what a counter's key already says. */
static struct tare_identity implied_identity(struct reader *reader, const char *key)
{
    struct tare_identity identity = {.key = key, .event = key};
    if (tare_ends_with(key, ":u") || tare_ends_with(key, ":k")) {
        identity.privilege =
            tare_ends_with(key, ":u") ? TARE_PRIVILEGE_USER : TARE_PRIVILEGE_KERNEL;
        identity.event =
            tare_profile_printf(reader->json.profile, "%.*s", (int)strlen(key) - 2, key);
    }
    const char *event = identity.event;
    if (tare_ends_with(event, "-time") || tare_ends_with(event, "-clock"))
        identity.unit = TARE_UNIT_NS;
    if (tare_ends_with(event, "-bytes") || tare_ends_with(event, "-rss"))
        identity.unit = TARE_UNIT_BYTES;
    if (tare_ends_with(event, "-faults") || tare_ends_with(event, "-switches") ||
        tare_ends_with(event, "-migrations") || tare_ends_with(event, "-clock") ||
        tare_ends_with(event, "-rss"))
        identity.source = TARE_SOURCE_SOFTWARE;
    if (tare_ends_with(event, "-time"))
        identity.source = TARE_SOURCE_CLOCK;
    enum tare_kind kind = reader->scope->kind;
    identity.covers = kind == TARE_KIND_REGION  ? TARE_COVERS_THREAD
                      : kind == TARE_KIND_LAYER ? TARE_COVERS_DEVICE
                                                : TARE_COVERS_PROCESS;
    return identity;
}

static void read_samples(struct reader *reader, json_t *object, struct tare_counter *counter)
{
    struct tare_json_items items;
    size_t count = tare_json_open(&reader->json, object, "samples", SIZE_MAX, &items);
    tare_samples_reserve(reader->json.profile, counter, count);
    for (json_t *item;
         counter->sample_count < count && (item = tare_json_next(&reader->json, &items));) {
        int64_t sample = tare_json_whole(item);
        if (sample == TARE_ABSENT)
            tare_json_refuse(&reader->json, "samples", "entry %zu: expected %s",
                             counter->sample_count, tare_json_whole_wanted(item));
        counter->samples[counter->sample_count++] = sample;
    }
    tare_json_close(&reader->json, &items);
}

static void read_histogram(struct reader *reader, json_t *object, struct tare_counter *counter)
{
    struct tare_json_items items;
    size_t room = tare_json_open(&reader->json, object, "histogram", SIZE_MAX, &items), count = 0;
    counter->bins = tare_profile_alloc(reader->json.profile, room, sizeof *counter->bins);
    for (json_t *pair; count < room && (pair = tare_json_next(&reader->json, &items)); count++) {
        counter->bins[count] = (struct tare_bin){tare_json_whole(json_array_get(pair, 0)),
                                                 tare_json_whole(json_array_get(pair, 1))};
        if (counter->bins[count].value == TARE_ABSENT || counter->bins[count].count < 0)
            tare_json_refuse(&reader->json, "histogram", "entry %zu is not [value, count]", count);
    }
    tare_json_close(&reader->json, &items);
    if (is_going(reader))
        counter->bin_count = tare_bins_normalize(counter->bins, count);
}

static void read_shared_with(struct tare_json_reader *json, json_t *object,
                             struct tare_counter *counter)
{
    json_t *names = tare_json_nest(json, object, "shared_with", JSON_ARRAY, SIZE_MAX);
    counter->shared_with =
        tare_profile_alloc(json->profile, json_array_size(names), sizeof(char *));
    for (size_t i = 0; counter->shared_with && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (name)
            counter->shared_with[counter->shared_with_count++] =
                tare_profile_text(json->profile, name);
        else
            tare_json_refuse(json, "shared_with", "entry %zu is not a string", i);
    }
}

static void read_breakdown(struct tare_json_reader *json, json_t *object,
                           struct tare_counter *counter)
{
    json_t *breakdown = tare_json_nest(json, object, "breakdown", JSON_OBJECT, SIZE_MAX);
    tare_json_enter(json, "breakdown", 0);
    counter->breakdown.regions = tare_json_integer(json, breakdown, "regions");
    counter->breakdown.probes = tare_json_integer(json, breakdown, "probes");
    counter->breakdown.outside = tare_json_integer(json, breakdown, "outside");
    tare_json_leave(json);
}

static void read_counts(struct reader *reader, json_t *object, struct tare_counter *counter)
{
    struct tare_json_reader *json = &reader->json;
    counter->raw = tare_json_integer(json, object, "raw");
    counter->overhead = tare_json_number(json, object, "overhead");
    counter->total = tare_json_integer(json, object, "total");
    counter->self = tare_json_integer(json, object, "self");
    counter->low = tare_json_integer(json, object, "low");
    counter->high = tare_json_integer(json, object, "high");
    counter->coverage = tare_json_number(json, object, "coverage");
    counter->spread = read_spread(json, object);
    int64_t window = tare_json_count(json, object, "window");
    if (window > MAX_WINDOWS)
        tare_json_refuse(json, "window", "there is no such window");
    counter->window = window > 0 && window <= MAX_WINDOWS ? (int)window : 0;
    read_breakdown(json, object, counter);
    read_samples(reader, object, counter);
    read_histogram(reader, object, counter);
    read_shared_with(json, object, counter);
}

/* Gates and comparisons use the mean, which samples or a total imply. */
static void imply_figures(struct reader *reader, struct tare_counter *counter)
{
    if (!isnan(counter->spread.mean) || !is_going(reader))
        return;
    int64_t total = counter->total;
    tare_counter_summarize(reader->json.profile, counter);
    if (total != TARE_ABSENT)
        counter->total = total;
    if (isnan(counter->spread.mean) && total != TARE_ABSENT && reader->scope->count > 0 &&
        reader->scope->kind <= TARE_KIND_REGION)
        counter->spread.mean = (double)total / (double)reader->scope->count;
}

static void read_counter(struct reader *reader, const char *key, json_t *object)
{
    struct tare_json_reader *json = &reader->json;
    struct tare_identity identity = implied_identity(reader, key);
    identity.event = tare_json_text(json, object, "event") ?: identity.event;
    identity.privilege =
        tare_json_choice(json, object, "privilege", tare_privilege_names, identity.privilege);
    struct tare_counter_names later = {0};
    identity.covers = open_choice(reader, object, "covers", tare_covers_names, identity.covers,
                                  TARE_COVERS_LATER, &later.covers);
    identity.source = open_choice(reader, object, "source", tare_source_names, identity.source,
                                  TARE_SOURCE_LATER, &later.source);
    identity.unit = open_choice(reader, object, "unit", tare_unit_names, identity.unit,
                                TARE_UNIT_LATER, &later.unit);
    enum tare_status status = open_choice(reader, object, "status", tare_status_names,
                                          TARE_STATUS_MEASURED, TARE_STATUS_LATER, &later.status);
    identity.later = later.covers || later.source || later.unit || later.status ? &later : NULL;

    struct tare_counter *counter = tare_counter_add(json->profile, reader->scope, identity);
    if (!counter)
        return;
    counter->status = status;
    counter->reason = kept_text(reader, object, "reason");
    tare_json_details(json, object, "details", &counter->details, tare_counter_fields);
    if (counter->status != TARE_STATUS_UNAVAILABLE) {
        read_counts(reader, object, counter);
        imply_figures(reader, counter);
    }
}

static void read_metric(struct reader *reader, const char *key, json_t *object)
{
    struct tare_json_reader *json = &reader->json;
    struct tare_metric *metric = tare_metric_add(json->profile, reader->scope, key);
    if (!metric)
        return;
    metric->status = open_choice(reader, object, "status", tare_status_names, TARE_STATUS_MEASURED,
                                 TARE_STATUS_LATER, &metric->later_status);
    metric->reason = kept_text(reader, object, "reason");
    metric->unit = kept_text(reader, object, "unit") ?: "";
    metric->formula = kept_text(reader, object, "formula");
    metric->beside = kept_text(reader, object, "beside");
    tare_json_details(json, object, "details", &metric->details, tare_metric_fields);
    if (metric->status != TARE_STATUS_UNAVAILABLE) {
        metric->value = tare_json_number(json, object, "value");
        metric->spread = read_spread(json, object);
    }
}

/* A row has a cell for every counter, so a small file of empty rows could ask for any memory. */
static void read_row(struct reader *reader, json_t *object, struct tare_row *row)
{
    reader->spare_cells += 64 * (1 + json_object_size(object));
    if (__builtin_sub_overflow(reader->spare_cells, row->count, &reader->spare_cells))
        tare_json_refuse(&reader->json, NULL, "too many rows that leave out nearly every counter");
    for (size_t i = 0; i < row->count; i++)
        row->values[i] = tare_json_integer(&reader->json, object, reader->scope->counters[i]->key);
}

static void read_named_row(struct reader *reader, json_t *object, const char *key,
                           struct tare_row *row)
{
    json_t *values = tare_json_nest(&reader->json, object, key, JSON_OBJECT, SIZE_MAX);
    tare_json_enter(&reader->json, key, 0);
    read_row(reader, values, row);
    tare_json_leave(&reader->json);
}

static void read_window(struct reader *reader, json_t *object)
{
    struct tare_row *row = tare_window_add(reader->json.profile, reader->scope);
    if (row)
        read_row(reader, object, row);
}

static void read_thread(struct reader *reader, json_t *object)
{
    struct tare_json_reader *json = &reader->json;
    struct tare_thread *thread = tare_thread_add(json->profile, reader->scope);
    if (!thread)
        return;
    thread->pid = tare_json_integer(json, object, "pid");
    thread->tid = tare_json_integer(json, object, "tid");
    thread->rank = tare_json_integer(json, object, "rank");
    thread->cpu = tare_json_integer(json, object, "cpu");
    thread->count = tare_json_count(json, object, "count");
    thread->name = kept_text(reader, object, "name");
    read_named_row(reader, object, "totals", &thread->totals);
}

/* Neighbouring calls mostly share their text. */
static const char *text_like(struct reader *reader, json_t *object, const char *key,
                             const char *last)
{
    const char *text = tare_json_text(&reader->json, object, key);
    return text && last && !strcmp(text, last) ? last
                                               : tare_profile_text(reader->json.profile, text);
}

static void read_call(struct reader *reader, json_t *object)
{
    struct tare_json_reader *json = &reader->json;
    struct tare_call *call = tare_call_add(json->profile, reader->scope);
    if (!call)
        return;
    const struct tare_call *last = reader->scope->call_count > 1 ? call - 1 : call;
    call->start = tare_json_integer(json, object, "start");
    call->end = tare_json_integer(json, object, "end");
    if (call->end != TARE_ABSENT && call->end < call->start)
        tare_json_refuse(json, "end", "comes before the start");
    call->track = text_like(reader, object, "track", last->track);
    call->name = text_like(reader, object, "name", last->name);
    read_named_row(reader, object, "values", &call->values);
}

/* Gives `known_count` for an id that no scope has had. */
static size_t number_of_id(struct reader *reader, int64_t id)
{
    uint32_t number = tare_name_number(&reader->ids, &id, sizeof id);
    reader->json.profile->incomplete |= number == TARE_NO_NAME;
    return number < reader->known_count ? number : reader->known_count;
}

/* Past the range of an integer, a tag is its digits as text. */
static void read_tag(struct tare_json_reader *json, json_t *object, struct tare_slow_call *call)
{
    const char *digits = json_string_value(json_object_get(object, "tag"));
    if (!digits) {
        int64_t tag = tare_json_count(json, object, "tag");
        call->tagged = tag != TARE_ABSENT;
        call->tag = (uint64_t)tag;
        return;
    }
    errno = 0;
    call->tagged = true;
    call->tag = strtoull(digits, NULL, 10);
    if (errno || !*digits || digits[strspn(digits, "0123456789")])
        tare_json_refuse(json, "tag", "is not a 64-bit number");
}

static void read_slow_call(struct reader *reader, json_t *object)
{
    struct tare_json_reader *json = &reader->json;
    struct tare_slow_call call = {.preempted = json_is_true(json_object_get(object, "preempted")),
                                  .values = tare_scratch_row(json->profile, reader->scope)};
    call.number = tare_json_count(json, object, "number");
    call.start = tare_json_integer(json, object, "start");
    call.end = tare_json_integer(json, object, "end");
    call.items = tare_json_count(json, object, "items");
    call.track = tare_json_text(json, object, "track");
    read_tag(json, object, &call);
    read_named_row(reader, object, "values", &call.values);
    tare_slow_call_offer(json->profile, reader->scope, &call);
    free(call.values.values);
}

static struct tare_scope *scope_named_by(struct reader *reader, json_t *object, const char *key,
                                         int *depth)
{
    int64_t id = tare_json_integer(&reader->json, object, key);
    if (id == TARE_ABSENT)
        return NULL;
    size_t number = number_of_id(reader, id);
    if (number == reader->known_count) {
        tare_json_refuse(&reader->json, key, "no earlier scope has the id %" PRId64, id);
        return NULL;
    }
    if (depth)
        *depth = reader->known[number].depth;
    return reader->json.profile->scopes[reader->known[number].place];
}

static void remember_scope(struct reader *reader, json_t *object, int depth)
{
    int64_t id = tare_json_integer(&reader->json, object, "id");
    if (depth > MAX_DEPTH)
        tare_json_refuse(&reader->json, NULL, "scopes nest more than %d deep", MAX_DEPTH);
    if (id == TARE_ABSENT)
        return;
    if (number_of_id(reader, id) < reader->known_count)
        tare_json_refuse(&reader->json, "id", "another scope has the id %" PRId64, id);
    else if (TARE_APPEND(reader->known, reader->known_count,
                         (struct known_scope){reader->scope->id - 1, depth}) < 0)
        reader->json.profile->incomplete = true;
}

static void read_scope(struct reader *reader, json_t *object)
{
    struct tare_json_reader *json = &reader->json;
    int depth = 0;
    struct tare_scope *parent = scope_named_by(reader, object, "parent", &depth);
    const char *later_kind = NULL;
    enum tare_kind kind = open_choice(reader, object, "kind", tare_kind_names, TARE_KIND_REGION,
                                      TARE_KIND_LATER, &later_kind);
    struct tare_scope *scope =
        tare_scope_add(json->profile, parent, kind, needed_text(json, object, "name"));
    if (!scope)
        return;
    scope->later_kind = later_kind;
    reader->scope = scope;
    remember_scope(reader, object, depth + 1);
    scope->count = tare_json_count(json, object, "count");
    scope->start = tare_json_integer(json, object, "start");
    scope->end = tare_json_integer(json, object, "end");
    if (scope->end != TARE_ABSENT && scope->end < scope->start)
        tare_json_refuse(json, "end", "comes before the start");
    scope->clock = open_choice(reader, object, "clock", tare_unit_names, TARE_UNIT_NS,
                               TARE_UNIT_LATER, &scope->later_clock);
    tare_json_details(json, object, "details", &scope->details, tare_scope_fields);
    read_members(reader, object, "counters", read_counter);
    read_members(reader, object, "metrics", read_metric);
    read_array(reader, object, "windows", MAX_WINDOWS, read_window);
    read_array(reader, object, "threads", SIZE_MAX, read_thread);
    read_array(reader, object, "slowest", SIZE_MAX, read_slow_call);
    read_array(reader, object, "calls", SIZE_MAX, read_call);
    tare_json_graph(json, object, scope);
}

static void read_comparison(struct reader *reader, json_t *object)
{
    struct tare_json_reader *json = &reader->json;
    struct tare_scope *scope = scope_named_by(reader, object, "scope", NULL);
    struct tare_scope *baseline = scope_named_by(reader, object, "baseline", NULL);
    if (!scope || !baseline)
        tare_json_refuse(json, scope ? "baseline" : "scope", "missing");
    struct tare_comparison *comparison =
        tare_comparison_add(json->profile, scope, baseline, needed_text(json, object, "counter"));
    if (!comparison)
        return;
    comparison->change_percent = tare_json_number(json, object, "change_percent");
    comparison->low = tare_json_number(json, object, "low");
    comparison->high = tare_json_number(json, object, "high");
    comparison->verdict =
        tare_json_choice(json, object, "verdict", tare_verdict_names, TARE_VERDICT_UNRESOLVED);
    tare_json_details(json, object, "details", &comparison->details, tare_comparison_fields);
}

static void read_finding(struct reader *reader, json_t *object)
{
    struct tare_json_reader *json = &reader->json;
    struct tare_finding finding = {
        .id = needed_text(json, object, "id"),
        .severity =
            tare_json_choice(json, object, "severity", tare_severity_names, TARE_SEVERITY_WARNING),
        .advice = tare_json_text(json, object, "advice") ?: ""};
    tare_finding_copy(json->profile, &finding, scope_named_by(reader, object, "scope", NULL),
                      tare_json_text(json, object, "message") ?: "");
}

/* Gates are stored among the details: "gate_1", "gate_1_passed", "gate_2" and so on. */
static void take_gates(struct tare_profile *profile, json_t *details)
{
    for (size_t number = 1;; number++) {
        char key[32], passed[48];
        snprintf(key, sizeof key, "gate_%zu", number);
        snprintf(passed, sizeof passed, "%s_passed", key);
        const char *result = json_string_value(json_object_get(details, key));
        if (!result)
            return;
        tare_gate_add(profile, result, json_integer_value(json_object_get(details, passed)) == 1);
        json_object_del(details, key);
        json_object_del(details, passed);
    }
}

static void read_profile(struct reader *reader, json_t *root)
{
    struct tare_json_reader *json = &reader->json;
    int64_t version = tare_json_whole(json_object_get(root, "tare"));
    if (version < 1)
        tare_json_refuse(json, NULL, "not a tare profile: it has no \"tare\" version number");
    else if (version > TARE_FORMAT_VERSION)
        tare_json_refuse(json, NULL,
                         "a version %" PRId64
                         " profile needs a newer tare; this one reads version %d",
                         version, TARE_FORMAT_VERSION);
    if (!json_object_get(root, "scopes"))
        tare_json_refuse(json, "scopes", "missing");
    tare_json_details(json, root, "host", &json->profile->host, tare_host_fields);
    take_gates(json->profile, json_object_get(root, "details"));
    tare_json_details(json, root, "details", &json->profile->details, tare_profile_fields);
    read_array(reader, root, "scopes", INT32_MAX, read_scope);
    read_array(reader, root, "comparisons", SIZE_MAX, read_comparison);
    read_array(reader, root, "findings", MAX_FINDINGS, read_finding);
}

int tare_read_json(struct tare_profile *profile, const char *name, const char *text, size_t size)
{
    struct reader reader = {.json = {.profile = profile,
                                     .name = name,
                                     .text = {.name = name, .text = text, .size = size}},
                            .spare_cells = 1 << 20};
    json_t *root;
    int result = tare_json_parse_outline(&reader.json.text, &root);
    if (result == 0)
        read_profile(&reader, root);
    json_decref(root);
    tare_name_table_free(&reader.ids);
    free(reader.known);
    free(reader.json.text.cuts);
    if (result == -ENOMEM || profile->incomplete)
        return tare_fail(ENOMEM, "%s: out of memory", name);
    return result ?: reader.json.error;
}

int tare_read_json_file(struct tare_profile *profile, const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return tare_fail(errno, "%s: %s", path, strerror(errno));
    char *text = NULL;
    size_t room = 0;
    /* JSON has no NUL. What does not begin as JSON is refused by its first line. */
    int first = ungetc(getc(file), file);
    ssize_t size = getdelim(&text, &room, strchr("{[ \t\r\n", first) ? '\0' : '\n', file);
    int result = ferror(file) || (size < 0 && !feof(file))
                     ? tare_fail(errno, "%s: %s", path, strerror(errno))
                     : tare_read_json(profile, path, text ?: "", size < 0 ? 0 : (size_t)size);
    fclose(file);
    free(text);
    return result;
}
