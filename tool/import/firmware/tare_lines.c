/* "@tare1 RUN PLACE KIND FIELD... *CRC", as docs/firmware.md describes it. Unknown kinds, and
 * fields after the known ones, are for later versions of the firmware to add. */
#include "import/firmware/firmware.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { VERSION = 1, CRC_DIGITS = 8 };
static const char mark[] = "@tare", hex_digits[] = "0123456789abcdef";

struct fields {
    char *rest;
    bool are_bad;
    const char *kind;
};

static char *next_field(struct fields *fields)
{
    static char none[1];
    char *field = strsep(&fields->rest, " ");
    fields->are_bad |= !field || !*field;
    return field ? field : none;
}

static int64_t next_between(struct fields *fields, int64_t least, int64_t most)
{
    char *end;
    errno = 0;
    int64_t value = strtoll(next_field(fields), &end, 10);
    bool is_good = !errno && !*end && value >= least && value <= most;
    fields->are_bad |= !is_good;
    return is_good ? value : least;
}

static int64_t next_number(struct fields *fields)
{
    return next_between(fields, -INT64_MAX, INT64_MAX);
}

static int64_t next_count(struct fields *fields)
{
    return next_between(fields, 0, INT64_MAX);
}

/* "%" alone is empty text. */
static const char *next_text(struct fields *fields)
{
    char *text = next_field(fields), *to = text;
    for (const char *from = text; *from; from++) {
        if (*from != '%') {
            *to++ = *from;
        } else if (strspn(from + 1, hex_digits) >= 2) {
            *to++ = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16);
            from += 2;
        }
    }
    if (*text)
        *to = '\0';
    return text;
}

static const char *next_kept_text(struct tare_log *log, struct fields *fields)
{
    return tare_profile_text(log->memory, next_text(fields));
}

/* The fields of `counter`, `layer-probe` and `perf`. Gives the counter's number. */
static size_t next_counter(struct tare_log *log, struct fields *fields,
                           struct tare_log_counter *counter)
{
    size_t number = (size_t)next_between(fields, 0, TARE_LOG_COUNTERS - 1);
    counter->name = next_kept_text(log, fields);
    int unit = tare_name_index(tare_unit_names, next_text(fields));
    counter->unit = unit < 0 ? TARE_UNIT_COUNT : (enum tare_unit)unit;
    counter->origin = next_kept_text(log, fields);
    counter->replaces = next_kept_text(log, fields);
    counter->health = next_count(fields);
    counter->period = next_number(fields);
    double scale = (double)next_between(fields, 1, INT64_MAX);
    counter->region.inside = (double)next_number(fields) / scale;
    counter->region.pair = (double)next_number(fields) / scale;
    counter->layer = (struct tare_log_cost){NAN, NAN};
    fields->are_bad |= !*counter->name;
    if (!*counter->replaces)
        counter->replaces = NULL;
    return number;
}

static void read_counter(struct tare_log *log, struct tare_log_run *run, struct fields *fields)
{
    struct tare_log_counter counter;
    size_t number = next_counter(log, fields, &counter);
    if (fields->are_bad)
        return;
    counter.layer = run->counters[number].layer;
    if (strcmp(fields->kind, "layer-probe") == 0)
        run->counters[number].layer = counter.region;
    else if (!run->counters[number].name)
        run->counters[number] = counter;
}

/* How many counters there are, then `each` numbers for every one. */
static bool next_values(struct tare_log_run *run, struct fields *fields, size_t each,
                        int64_t *values)
{
    size_t count = (size_t)next_between(fields, 1, TARE_LOG_COUNTERS);
    for (size_t i = 0; i < count * each; i++)
        values[i] = next_number(fields);
    fields->are_bad |= run->counter_count && run->counter_count != count;
    if (!fields->are_bad)
        run->counter_count = count;
    return !fields->are_bad;
}

/* Release 0.1 wrote none, and allowed any other field in its place. */
static int64_t next_doubt(struct fields *fields)
{
    bool were_bad = fields->are_bad;
    int64_t doubt = next_count(fields);
    fields->are_bad = were_bad;
    return doubt;
}

static void set_values(const struct tare_log_run *run, struct tare_log_region *region,
                       const int64_t *values, struct fields *fields)
{
    for (size_t i = 0; i < run->counter_count; i++) {
        region->values[i].raw = values[2 * i];
        region->values[i].net = values[2 * i + 1];
        tare_bound(&region->values[i].bounds, values[2 * i + 1], next_doubt(fields));
    }
}

static void read_run(struct tare_log *log, struct tare_log_run *run, struct fields *fields)
{
    const char *name = next_text(fields);
    int64_t idle = next_count(fields), dropped = next_count(fields), strays = next_count(fields);
    const char *stray = next_text(fields);
    int64_t values[2 * TARE_LOG_COUNTERS] = {0};
    if (!next_values(run, fields, 2, values) || run->total)
        return;
    run->name = tare_profile_text(log->memory, *name ? name : "firmware");
    run->idle = idle;
    run->dropped_calls = dropped;
    run->strays = strays;
    run->stray = tare_profile_text(log->memory, stray);
    if ((run->total = tare_log_new_region(log, run)))
        set_values(run, run->total, values, fields);
}

static void read_region(struct tare_log *log, struct tare_log_run *run, struct fields *fields)
{
    int64_t least = run->last_region ? run->last_region->id + 1 : 1;
    int64_t id = next_between(fields, least, TARE_LOG_REGIONS - 1);
    int64_t parent = next_between(fields, 0, id - 1);
    const char *name = next_text(fields);
    int64_t calls = next_count(fields), unclosed = next_count(fields);
    int64_t values[2 * TARE_LOG_COUNTERS] = {0};
    struct tare_log_region *region =
        next_values(run, fields, 2, values) ? tare_log_add_region(log, run) : NULL;
    if (!region)
        return;
    region->id = id;
    region->parent = parent;
    region->name = tare_profile_text(log->memory, name);
    region->calls = calls;
    region->unclosed = unclosed;
    set_values(run, region, values, fields);
}

static void read_away(struct tare_log *log, struct tare_log_run *run, struct fields *fields)
{
    (void)log;
    int64_t id = next_count(fields), away = next_count(fields), open = next_count(fields);
    struct tare_log_region *region = run->last_region;
    if (fields->are_bad || !region || region->id != id)
        return;
    region->has_tasks = true;
    region->away = away;
    region->open = open;
}

/* Statistics follow their region's line, and are of no use if that was lost. */
static struct tare_log_value *next_series(struct tare_log_run *run, struct fields *fields)
{
    int64_t id = next_count(fields), counter = next_count(fields);
    bool is_known = run->last_region && run->last_region->id == id &&
                    (size_t)counter < run->counter_count && !fields->are_bad;
    return is_known ? &run->last_region->values[counter] : NULL;
}

static void read_spread(struct tare_log *log, struct tare_log_run *run, struct fields *fields)
{
    (void)log;
    struct tare_log_value *value = next_series(run, fields);
    if (!value)
        return;
    struct tare_log_value with_spread = *value;
    with_spread.min = next_number(fields);
    with_spread.max = next_between(fields, with_spread.min, INT64_MAX);
    with_spread.first = next_number(fields);
    with_spread.sum = next_number(fields);
    with_spread.squares = next_number(fields);
    if (!fields->are_bad)
        *value = with_spread;
}

static void read_bins(struct tare_log *log, struct tare_log_run *run, struct fields *fields)
{
    struct tare_log_value *value = next_series(run, fields);
    while (value && fields->rest) {
        struct tare_log_bin *bin = tare_profile_alloc(log->memory, 1, sizeof *bin);
        if (!bin)
            return;
        bin->bin.value = next_number(fields);
        bin->bin.count = next_between(fields, 1, UINT32_MAX);
        if (fields->are_bad)
            return;
        bin->next = value->bins;
        value->bins = bin;
    }
}

static void read_layer(struct tare_log *log, struct tare_log_run *run, struct fields *fields)
{
    bool finished = strcmp(fields->kind, "layer") == 0;
    int64_t number = next_between(fields, run->layer_count + 1, TARE_LOG_LAYERS);
    int64_t parent = next_between(fields, 0, number - 1);
    const char *tag = next_text(fields);
    int64_t start = TARE_ABSENT, end = TARE_ABSENT, values[TARE_LOG_COUNTERS] = {0};
    if (finished) {
        start = next_number(fields);
        end = next_number(fields);
        next_values(run, fields, 1, values);
    }
    if (fields->are_bad || !run->counter_count)
        return;
    struct tare_log_layer *layer = tare_log_add_layer(log, run, number - 1, tag);
    if (!layer)
        return;
    layer->parent = parent - 1;
    layer->start = start;
    layer->end = end;
    layer->doubt = finished ? next_doubt(fields) : 0;
    if (finished)
        memcpy(layer->net, values, run->counter_count * sizeof *values);
}

static void read_layers(struct tare_log *log, struct tare_log_run *run, struct fields *fields)
{
    int64_t count = next_between(fields, run->layer_count, TARE_LOG_LAYERS);
    int64_t dropped = next_count(fields);
    if (fields->are_bad)
        return;
    log->rows += count - run->layer_count;
    run->layer_count = count;
    run->dropped_layers = dropped;
    run->all_layers_seen = true;
}

static void read_end(struct tare_log *log, struct tare_log_run *run, struct fields *fields)
{
    (void)fields;
    run->all_layers_seen |= !run->is_damaged;
    log->tare.run = NULL;
}

static void read_perf_bounds(struct tare_log_run *run, struct fields *fields)
{
    int64_t id = next_between(fields, 0, TARE_LOG_REGIONS) + 1, low = next_count(fields);
    int64_t high = next_between(fields, low, INT64_MAX), may_have_wrapped = next_count(fields);
    for (struct tare_log_region *region = run->regions; region; region = region->next) {
        if (region->id == id && !fields->are_bad) {
            region->values[0].bounds = (struct tare_bounds){low, high};
            region->values[0].may_have_wrapped = may_have_wrapped;
        }
    }
}

/* compat/perf.h's lines follow its table, and say what that table's numbers are. */
static void read_perf(struct tare_log *log, struct fields *fields)
{
    struct tare_log_run *run = log->tflm.run;
    if (run && strcmp(fields->kind, "perf") == 0) {
        struct tare_log_counter counter;
        next_counter(log, fields, &counter);
        if (!fields->are_bad)
            run->counters[0] = counter;
    } else if (run && strcmp(fields->kind, "perf-bounds") == 0) {
        read_perf_bounds(run, fields);
    } else if (run && strcmp(fields->kind, "perf-ignored") == 0) {
        run->ignored = next_count(fields);
        run->perf_counters = next_count(fields);
    }
}

void tare_log_end_tare(struct tare_log *log)
{
    if (log->tare.run && log->last_damage.last > log->tare.line)
        log->tare.run->is_damaged = true;
    else if (log->tare.run)
        tare_log_damage(log, log->tare.run, log->tare.line, log->tare.line);
    log->tare.run = NULL;
}

static struct tare_log_run *run_of_line(struct tare_log *log, int64_t number, int64_t place)
{
    if (!log->tare.run || number != log->tare.number || place <= log->tare.place) {
        tare_log_end_tare(log);
        log->tare.run = tare_log_add_run(log, TARE_LOG_COUNTERS);
        log->tare.number = number;
        log->tare.place = -1;
        log->tare.line = log->line > 2 ? log->line - 2 : 0;
    }
    if (log->tare.run && place - 1 != log->tare.place)
        tare_log_gap(log, log->tare.run, log->tare.line);
    log->tare.place = place;
    log->tare.line = log->line;
    return log->tare.run;
}

static void read_fields(struct tare_log *log, struct fields *fields)
{
    static const struct {
        const char *kind;
        void (*read)(struct tare_log *, struct tare_log_run *, struct fields *);
    } readers[] = {
        {"counter", read_counter}, {"run", read_run},          {"region", read_region},
        {"spread", read_spread},   {"bins", read_bins},        {"layer-probe", read_counter},
        {"layer", read_layer},     {"unfinished", read_layer}, {"layers", read_layers},
        {"end", read_end},         {"away", read_away}};

    int64_t version = next_between(fields, VERSION, INT64_MAX);
    if (version > VERSION) {
        log->newer = version;
        return;
    }
    int64_t number = next_count(fields), place = next_count(fields);
    fields->kind = next_field(fields);
    if (fields->are_bad)
        return;
    if (number == 0) {
        read_perf(log, fields);
        return;
    }
    struct tare_log_run *run = run_of_line(log, number, place);
    for (size_t i = 0; run && i < TARE_COUNT_OF(readers); i++)
        if (strcmp(fields->kind, readers[i].kind) == 0)
            readers[i].read(log, run, fields);
}

/* Gives the " *" before the checksum, if there is one and it is right. */
static char *checked_end(char *start)
{
    char *star = strpbrk(start + 1, "*@"), expected[CRC_DIGITS + 1];
    if (!star || *star != '*' || star[-1] != ' ')
        return NULL;
    snprintf(expected, sizeof expected, "%08x",
             (uint32_t)crc32(0, (const Bytef *)start, (uInt)(star - 1 - start)));
    return strncmp(star + 1, expected, CRC_DIGITS) == 0 ? star - 1 : NULL;
}

static char *next_mark(char *text)
{
    while ((text = strstr(text, mark)) && (text[strlen(mark)] < '0' || text[strlen(mark)] > '9'))
        text++;
    return text;
}

/* A lost newline leaves two on one line. */
bool tare_log_read_tare(struct tare_log *log, char *line)
{
    char *start = next_mark(line);
    bool found = start;
    while (start) {
        char *end = checked_end(start), *next = next_mark(start + 1);
        struct fields fields = {.rest = start + strlen(mark), .are_bad = !end};
        if (end) {
            *end = '\0';
            read_fields(log, &fields);
        }
        if (fields.are_bad)
            tare_log_damage(log, log->tare.run, log->line, log->line);
        start = next;
    }
    return found;
}
