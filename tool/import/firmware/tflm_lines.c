/* What TensorFlow Lite Micro's profiler and CFU Playground print. Lines are matched from their end,
 * so timestamps and log prefixes do not matter. They have no checksum, but rows are numbered and
 * many numbers are printed twice, which shows most damage. */
#include "import/firmware/firmware.h"

#include <errno.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

enum {
    CFU_TICK_CYCLES = 1024,
    CFU_INSIDE = 3, /* cycles that a start and stop add to their own counter */
    CFU_PAIR = 11,  /* and to the program */
    NS_IN_US = 1000,
    LONGEST_MATCH = 256,
    MOST_GROUPS = 8,
    MOST_DIGITS = 18,
};
#define UNFINISHED_TICKS 4294967295
#define WRAP (INT64_C(1) << 32)

#define AFTER_PREFIX "(^|[] >])"
#define NUMBER "([0-9]+)"
#define ROUNDED "([0-9]+[kM]?)"
#define SIGNED "(-?[0-9]+)"
#define TAG "([A-Za-z_][ -+./0-~-]*)"
#define WORD "([A-Za-z_][A-Za-z0-9_:.-]*)"

enum pattern { EVENT, TOOK, BY_TAG, COUNTER, TOTAL, BARE_TOTAL, ROUNDED_TOTAL, RUNNING };
static const char *const patterns[] = {
    [EVENT] = AFTER_PREFIX NUMBER " *, *" TAG ", *" SIGNED " *(, *[0-9.]+%?)?$",
    [TOOK] = AFTER_PREFIX "([A-Za-z_][A-Za-z0-9_:.-]*(\\([0-9]*\\))?) took " SIGNED
                          " (ticks \\(-?[0-9]+ ms\\)|cycles|(us|µs)( \\([0-9.]+ ms\\))?)\\.?$",
    [BY_TAG] = AFTER_PREFIX WORD ", *" SIGNED "$",
    [COUNTER] = AFTER_PREFIX NUMBER " +\\| *" ROUNDED " *\\| *" NUMBER
                                    " *\\| *(n/a|[0-9]+[kM]?) *\\| *" NUMBER "$",
    [TOTAL] = AFTER_PREFIX ROUNDED " *\\( *" NUMBER " *\\) *cycles total$",
    [BARE_TOTAL] = AFTER_PREFIX "([0-9]+[kM] +)?" NUMBER " +cycles total$",
    [ROUNDED_TOTAL] = AFTER_PREFIX NUMBER "([kM]) +cycles total$",
    [RUNNING] = AFTER_PREFIX "Running ([ -~]+)$",
};

static regex_t compiled[TARE_COUNT_OF(patterns)];

/* Part 1 is what ended the prefix; the pattern's own begin at 2. */
struct match {
    char parts[MOST_GROUPS][LONGEST_MATCH + 1];
};

static bool matches(struct tare_log *log, enum pattern pattern, const char *line,
                    struct match *match)
{
    size_t size = strlen(line), skipped = size > LONGEST_MATCH ? size - LONGEST_MATCH : 0;
    regmatch_t groups[MOST_GROUPS];
    line += skipped;
    errno = 0;
    int missed = regexec(&compiled[pattern], line, MOST_GROUPS, groups, skipped ? REG_NOTBOL : 0);
    /* glibc reports a failed allocation as no match. */
    log->memory->incomplete |= missed && errno == ENOMEM;
    if (missed)
        return false;
    for (int i = 0; i < MOST_GROUPS; i++) {
        const char *part = line + (groups[i].rm_so < 0 ? 0 : groups[i].rm_so);
        size_t length = (size_t)(groups[i].rm_eo - groups[i].rm_so);
        while (length && part[length - 1] == ' ')
            length--;
        *(char *)mempcpy(match->parts[i], part, length) = '\0';
        if (i > 1 && strspn(match->parts[i] + (*part == '-' && length), "0123456789") > MOST_DIGITS)
            return false;
    }
    return true;
}

static int64_t number_in(const char *text)
{
    return strtoll(text, NULL, 10);
}

static int64_t rounding_of(const char *text)
{
    return strchr(text, 'M') ? 1000000 : strchr(text, 'k') ? 1000 : 1;
}

static bool rounds_to(int64_t exact, const char *rounded)
{
    int64_t unit = rounding_of(rounded), whole = (exact + unit / 2) / unit;
    /* Older versions round in 32 bits, which wraps just below 2^32. */
    return whole == number_in(rounded) || (exact < WRAP && exact + unit / 2 >= WRAP);
}

static void damaged(struct tare_log *log)
{
    tare_log_damage(log, log->tflm.run, log->line, log->line);
}

/* What follows the events shows that they are over, unless the last of them was damaged. */
static void end_events(struct tare_log *log)
{
    if (log->tflm.run && log->tflm.stage != TARE_LOG_AT_TABLE)
        log->tflm.run->all_layers_seen = log->last_damage.last <= log->tflm.line &&
                                         (log->tflm.run->last_layer || !log->damage_count);
}

static void end_run(struct tare_log *log)
{
    end_events(log);
    log->tflm.run = NULL;
}

static struct tare_log_run *begin_run(struct tare_log *log, unsigned stage)
{
    end_run(log);
    struct tare_log_run *run = log->tflm.run = tare_log_add_run(log, 1);
    log->tflm.stage = stage;
    log->tflm.line = log->line - 1;
    log->tflm.next_counter = 0;
    if (run) {
        run->format = stage == TARE_LOG_AT_TAGS ? TARE_LOG_TFLM_BY_TAG : TARE_LOG_TFLM;
        run->counter_count = 1;
        run->name = log->tflm.name;
    }
    return run;
}

static bool is_at(const struct tare_log *log, unsigned stage)
{
    return log->tflm.run && log->tflm.stage == stage;
}

static struct tare_log_run *run_at(struct tare_log *log, unsigned stage)
{
    return is_at(log, stage) ? log->tflm.run : begin_run(log, stage);
}

static void add_event(struct tare_log *log, struct tare_log_run *run, int64_t index,
                      const char *tag, int64_t ticks)
{
    if (index >= TARE_LOG_LAYERS) {
        damaged(log);
        return;
    }
    struct tare_log_layer *layer = tare_log_add_layer(log, run, index, tag);
    /* Some ports print the 32-bit difference as signed. */
    ticks += ticks < 0 && ticks >= INT32_MIN ? WRAP : 0;
    if (layer && ticks != UNFINISHED_TICKS && ticks >= 0)
        layer->net[0] = ticks;
    log->tflm.line = log->line;
}

static bool is_operator(const char *tag)
{
    return strlen(tag) > 1 && !tag[strspn(tag, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
}

/* A row whose index jumped ahead, and is now contradicted, was itself the damage. */
static bool take_back_jump(struct tare_log_run *run, int64_t index)
{
    struct tare_log_layer *before = run->last_layer ? run->last_layer->previous : NULL;
    int64_t count = before ? before->index + 1 : 0;
    if (!run->last_layer || index >= run->layer_count || index < count ||
        run->last_layer->index == count)
        return false;
    run->last_layer = before;
    run->layer_count = count;
    return true;
}

static bool read_event(struct tare_log *log, const char *line)
{
    struct match match;
    bool in_events = is_at(log, TARE_LOG_AT_EVENTS);
    const char *comma = strchr(line, ',');
    if (!comma || !strchr(comma + 1, ',') || !matches(log, EVENT, line, &match))
        return false;
    /* Without its header, only a row that names an operator is taken for an event. */
    if (!in_events && !is_operator(match.parts[3]))
        return false;
    int64_t index = number_in(match.parts[2]);
    if (in_events && index == 0 && log->tflm.run->layer_count)
        end_run(log);
    struct tare_log_run *run = run_at(log, TARE_LOG_AT_EVENTS);
    if (!run)
        return true;
    bool explains_gap = take_back_jump(run, index);
    if (index < run->layer_count || log->line_is_cut) {
        damaged(log);
        return true;
    }
    if (index > run->layer_count && !explains_gap)
        tare_log_gap(log, run, log->tflm.line);
    add_event(log, run, index, match.parts[3], number_in(match.parts[4]));
    return true;
}

/* Any firmware may print `took N us`, and TFLM's first profiler printed its ticks as `took N
 * cycles`. Such runs get these very pointers as their counter's name. */
static const char loose_time[] = "wall-time", loose_ticks[] = "ticks";

static const char *loose_counter(const struct tare_log_run *run)
{
    const char *name = run->counters[0].name;
    return name == loose_time || name == loose_ticks ? name : NULL;
}

static bool has_operator(const struct tare_log_run *run)
{
    const struct tare_log_layer *layer = run->last_layer;
    while (layer && !is_operator(layer->tag))
        layer = layer->previous;
    return layer;
}

static struct tare_log_run *took_run(struct tare_log *log, const char *loose)
{
    if (is_at(log, TARE_LOG_AT_TOOK) && loose_counter(log->tflm.run) == loose)
        return log->tflm.run;
    struct tare_log_run *run = begin_run(log, TARE_LOG_AT_TOOK);
    if (run && loose) {
        run->counters[0].name = loose;
        run->counters[0].unit = loose == loose_time ? TARE_UNIT_NS : TARE_UNIT_TICKS;
        run->layer_tick = loose == loose_time ? NS_IN_US : 1;
    }
    return run;
}

static void set_total(struct tare_log *log, struct tare_log_run *run, const char *name,
                      int64_t ticks)
{
    run->name = tare_profile_text(log->memory, name);
    ticks += ticks < 0 && ticks >= INT32_MIN ? WRAP : 0;
    if ((run->total = tare_log_new_region(log, run))) {
        run->total->name = run->name;
        run->total->values[0].raw = ticks;
    }
}

/* TFLM's benchmarks print "NameIterations(N) took" before the layers of the last iteration, and
 * others print it after them. The total of several iterations is not that of those layers. */
static void add_benchmark(struct tare_log *log, const char *loose, const char *name, int64_t ticks)
{
    const char *iterations = strchr(name, '(');
    bool is_one = !iterations || strcmp(iterations, "(1)") == 0;
    struct tare_log_run *run = took_run(log, loose);
    if (!run)
        return;
    bool is_set_up = run->layer_count == 1 && run->last_layer && !has_operator(run);
    if (is_set_up && !run->total && run->last_layer->net[0] != TARE_ABSENT)
        set_total(log, run, run->last_layer->tag, run->last_layer->net[0]);
    bool closes = is_one && run->layer_count && !run->total;
    if (!closes && (run->layer_count || run->total)) {
        end_run(log);
        run = took_run(log, loose);
    }
    if (run)
        set_total(log, run, name, ticks);
    if (closes || !is_one)
        end_run(log);
}

static bool add_took(struct tare_log *log, const struct match *match)
{
    const char *tag = match->parts[2], *unit = match->parts[5];
    const char *loose = *unit == 't' ? NULL : *unit == 'c' ? loose_ticks : loose_time;
    int64_t ticks = number_in(match->parts[4]);
    bool is_total = *match->parts[3] || strcmp(tag, "Invoke") == 0 || strcmp(tag, "Inference") == 0;
    if (loose && log->tflm.run && loose_counter(log->tflm.run) != loose && !is_operator(tag))
        return false;
    if (is_total && (*match->parts[3] || loose)) {
        add_benchmark(log, loose, tag, ticks);
        return true;
    }
    struct tare_log_run *run = took_run(log, loose);
    if (run)
        add_event(log, run, run->layer_count, tag, ticks);
    return true;
}

static bool read_took(struct tare_log *log, const char *line)
{
    struct match match;
    bool has_words = strstr(line, " took ") || strstr(line, " ticks (");
    if (has_words && matches(log, TOOK, line, &match))
        return add_took(log, &match);
    if (!is_at(log, TARE_LOG_AT_TOOK) || !has_words)
        return false;
    const char *loose = loose_counter(log->tflm.run);
    const char *unit = !loose ? " ticks (" : loose == loose_time ? " us" : " cycles";
    if ((!strstr(line, unit) && !log->line_is_cut) || (loose && !has_operator(log->tflm.run)))
        return false;
    damaged(log);
    log->tflm.run->layer_count += log->tflm.run->layer_count < TARE_LOG_LAYERS;
    return true;
}

static bool read_by_tag(struct tare_log *log, const char *line)
{
    struct match match;
    struct tare_log_run *run = log->tflm.run;
    if (!is_at(log, TARE_LOG_AT_TAGS))
        return false;
    if (strstr(line, "total number of ticks"))
        end_run(log);
    else if (!strchr(line, ','))
        return false;
    else if (!log->line_is_cut && matches(log, BY_TAG, line, &match))
        add_event(log, run, run->layer_count, match.parts[2], number_in(match.parts[3]));
    else
        damaged(log);
    return true;
}

static struct tare_log_run *begin_table(struct tare_log *log)
{
    log->is_cfu = true;
    if (!log->tflm.run || log->tflm.stage == TARE_LOG_AT_TABLE ||
        log->tflm.stage == TARE_LOG_AT_TAGS || log->tflm.run->total || loose_counter(log->tflm.run))
        begin_run(log, TARE_LOG_AT_EVENTS);
    end_events(log);
    log->tflm.stage = TARE_LOG_AT_TABLE;
    log->tflm.line = log->line;
    return log->tflm.run;
}

static bool read_counter(struct tare_log *log, const char *line)
{
    struct match match;
    if (!strchr(line, '|') || !matches(log, COUNTER, line, &match))
        return false;
    int64_t counter = number_in(match.parts[2]), starts = number_in(match.parts[4]);
    int64_t net = number_in(match.parts[6]);
    bool goes_on = is_at(log, TARE_LOG_AT_TABLE) && (counter > 0 || log->tflm.next_counter == 0);
    struct tare_log_run *run = goes_on ? log->tflm.run : begin_table(log);
    if (!run)
        return true;
    if (!rounds_to(net, match.parts[3]) || counter < log->tflm.next_counter ||
        counter >= TARE_LOG_REGIONS - 1 ||
        (starts ? !rounds_to(net / starts, match.parts[5]) : match.parts[5][0] != 'n')) {
        damaged(log);
        return true;
    }
    if (counter > log->tflm.next_counter && log->tflm.next_counter < 8)
        tare_log_gap(log, run, log->tflm.line);
    log->tflm.next_counter = counter + 1;
    log->tflm.line = log->line;
    run->has_cfu_table = true;

    struct tare_log_region *region = starts ? tare_log_add_region(log, run) : NULL;
    if (region) {
        region->id = counter + 1;
        region->name = tare_profile_printf(log->memory, "counter %d", (int)counter);
        region->calls = starts;
        region->values[0].net = net;
    }
    return true;
}

static bool parse_total(struct tare_log *log, const char *line, int64_t *total, int64_t *rounding)
{
    struct match match;
    if (matches(log, TOTAL, line, &match) || matches(log, BARE_TOTAL, line, &match)) {
        /* What is left of a damaged total with parentheses can look like one without. */
        const char *bracket = strrchr(line, '(');
        if (bracket && !strchr(bracket, ')'))
            return false;
        *total = number_in(match.parts[3]);
        return !*match.parts[2] || rounds_to(*total, match.parts[2]);
    }
    if (!matches(log, ROUNDED_TOTAL, line, &match))
        return false;
    *rounding = rounding_of(match.parts[3]);
    *total = tare_log_scale(number_in(match.parts[2]), *rounding);
    return *total != TARE_ABSENT;
}

static bool read_total(struct tare_log *log, const char *line)
{
    const char *words = strstr(line, " cycles total");
    if (!words || strcmp(words, " cycles total") != 0)
        return false;
    int64_t total, rounding = 0;
    bool is_whole = parse_total(log, line, &total, &rounding);
    if (!is_whole && !log->tflm.run && !strpbrk(line, "()"))
        return false;
    struct tare_log_run *run = is_at(log, TARE_LOG_AT_TABLE) ? log->tflm.run : begin_table(log);
    if (!is_whole) {
        damaged(log);
    } else if (run && (run->total = tare_log_new_region(log, run))) {
        run->total->values[0].raw = total;
        run->total_rounding = rounding;
    }
    end_run(log);
    return true;
}

static bool read_heading(struct tare_log *log, const char *line)
{
    struct match match;
    if (strstr(line, "\"Event\",\"Tag\",\"Ticks\"") || strstr(line, "Event,Tag,Ticks")) {
        log->is_cfu |= log->tflm.after_dots;
        begin_run(log, TARE_LOG_AT_EVENTS);
        log->tflm.line = log->line;
    } else if (strstr(line, "\"Unique Tag\",")) {
        begin_run(log, TARE_LOG_AT_TAGS);
    } else if (strstr(line, "| Starts | Average |") || strstr(line, "Perf counters not enabled.")) {
        begin_table(log);
    } else if (strstr(line, "Running ") && matches(log, RUNNING, line, &match)) {
        if (!log->tflm.name || strcmp(log->tflm.name, match.parts[2]) != 0)
            log->tflm.name = tare_profile_text(log->memory, match.parts[2]);
        if (log->tflm.stage == TARE_LOG_AT_TOOK)
            end_run(log);
    } else {
        return false;
    }
    return true;
}

static bool ends_with(const char *line, const char *characters)
{
    return strchr(characters, line[strlen(line) - 1]);
}

/* Other output may come between rows, so only what still resembles one counts as damage. */
static void read_other(struct tare_log *log, const char *line)
{
    const char *comma = strchr(line, ',');
    if (!log->tflm.run)
        return;
    if (log->tflm.stage == TARE_LOG_AT_TOOK)
        end_run(log);
    else if (log->tflm.stage == TARE_LOG_AT_TABLE
                 ? strchr(line, '|') != strrchr(line, '|') || strstr(line, "M ( ")
                 : comma && comma[1] != ' ' && !ends_with(line, ".:") &&
                       log->line == log->tflm.line + 1 && log->tflm.stage == TARE_LOG_AT_EVENTS)
        damaged(log);
}

void tare_log_read_tflm(struct tare_log *log, const char *line)
{
    if (!read_heading(log, line) && !read_by_tag(log, line) && !read_event(log, line) &&
        !read_took(log, line) && !read_counter(log, line) && !read_total(log, line))
        read_other(log, line);
    /* CFU Playground prints a dot for each layer as it runs. */
    log->tflm.after_dots = ends_with(line, ".") && strstr(line, "....");
    log->is_cfu |= strstr(line, "CFU Playground") != NULL;
}

bool tare_log_prepare_tflm(void)
{
    static size_t ready;
    while (ready < TARE_COUNT_OF(patterns) &&
           !regcomp(&compiled[ready], patterns[ready], REG_EXTENDED))
        ready++;
    return ready == TARE_COUNT_OF(patterns);
}

/* CFU Playground's own table has 3 a start taken off in 32 bits, so a small count underflows. */
static void undo_cfu_overhead(struct tare_log_run *run)
{
    run->counters[0].region = (struct tare_log_cost){CFU_INSIDE, CFU_PAIR};
    for (struct tare_log_region *region = run->regions; region; region = region->next) {
        struct tare_log_value *value = &region->values[0];
        value->raw = value->net + CFU_INSIDE * region->calls;
        if (value->net < WRAP && value->raw >= WRAP) {
            value->net -= WRAP;
            value->raw -= WRAP;
        }
    }
}

static void describe_counter(const struct tare_log *log, struct tare_log_run *run)
{
    struct tare_log_counter *counter = &run->counters[0];
    if (!counter->name) {
        counter->name = log->is_cfu ? "cycles" : "ticks";
        counter->unit = log->is_cfu ? TARE_UNIT_CYCLES : TARE_UNIT_TICKS;
        if (run->has_cfu_table) {
            counter->period = WRAP;
            undo_cfu_overhead(run);
        }
    }
    if (counter->unit == TARE_UNIT_CYCLES)
        run->layer_tick = run->tick_cycles > 0 ? run->tick_cycles : CFU_TICK_CYCLES;
    bool is_in_ticks = run->total && run->total->name; /* as a benchmark's is */
    if (is_in_ticks)
        run->total->values[0].raw = tare_log_scale(run->total->values[0].raw, run->layer_tick);
}

void tare_log_end_tflm(struct tare_log *log)
{
    /* CFU Playground follows its events with a table or a total, and its table has eight rows. */
    const struct tare_log_run *last = log->tflm.run;
    bool in_table = log->tflm.stage == TARE_LOG_AT_TABLE;
    if (last && log->is_cfu && log->last_damage.last <= log->tflm.line &&
        (in_table ? last->last_layer || (last->has_cfu_table && log->tflm.next_counter < 8)
                  : log->tflm.stage == TARE_LOG_AT_EVENTS))
        tare_log_damage(log, log->tflm.run, log->line, log->line);

    for (struct tare_log_run *run = log->first_run; run; run = run->next) {
        if (run->format == TARE_LOG_TARE)
            continue;
        describe_counter(log, run);
        bool is_benchmark = run->total && run->name && strpbrk(run->name, "123456789");
        if (loose_counter(run) && !has_operator(run) && !is_benchmark)
            run->counters[0].name = NULL; /* it was other output */
    }
}
