#include "import/firmware/firmware.h"

static void *new_row(struct tare_log *log, size_t size)
{
    return ++log->rows > TARE_LOG_ROWS ? NULL : tare_profile_alloc(log->memory, 1, size);
}

struct tare_log_run *tare_log_add_run(struct tare_log *log, size_t counter_room)
{
    struct tare_log_run *run = new_row(log, sizeof *run);
    struct tare_log_counter *counters = new_row(log, counter_room * sizeof *counters);
    if (!run || !counters)
        return NULL;
    for (size_t i = 0; i < counter_room; i++)
        counters[i].region = counters[i].layer = (struct tare_log_cost){NAN, NAN};
    run->counters = counters;
    run->layer_tick = 1;
    run->tick_cycles = log->tick_cycles;
    *(log->last_run ? &log->last_run->next : &log->first_run) = run;
    return log->last_run = run;
}

struct tare_log_region *tare_log_new_region(struct tare_log *log, const struct tare_log_run *run)
{
    struct tare_log_region *region =
        new_row(log, sizeof *region + run->counter_count * sizeof region->values[0]);
    for (size_t i = 0; region && i < run->counter_count; i++)
        region->values[i] = (struct tare_log_value){
            .raw = TARE_ABSENT, .net = TARE_ABSENT, .min = TARE_ABSENT, .max = TARE_ABSENT};
    return region;
}

struct tare_log_region *tare_log_add_region(struct tare_log *log, struct tare_log_run *run)
{
    struct tare_log_region *region = tare_log_new_region(log, run);
    if (!region)
        return NULL;
    *(run->last_region ? &run->last_region->next : &run->regions) = region;
    return run->last_region = region;
}

struct tare_log_layer *tare_log_add_layer(struct tare_log *log, struct tare_log_run *run,
                                          int64_t index, const char *tag)
{
    /* A gap costs memory too: each lost layer keeps its place. */
    log->rows += index > run->layer_count ? index - run->layer_count : 0;
    struct tare_log_layer *layer =
        new_row(log, sizeof *layer + run->counter_count * sizeof layer->net[0]);
    if (!layer)
        return NULL;
    layer->previous = run->last_layer;
    layer->index = index;
    layer->parent = -1;
    layer->tag = tare_profile_text(log->memory, tag);
    layer->start = layer->end = TARE_ABSENT;
    for (size_t i = 0; i < run->counter_count; i++)
        layer->net[i] = TARE_ABSENT;
    run->layer_count = index + 1;
    return run->last_layer = layer;
}

void tare_log_damage(struct tare_log *log, struct tare_log_run *run, int64_t first, int64_t last)
{
    if (run)
        run->is_damaged = true;
    if (log->damage_count && first <= log->last_damage.last + 1) {
        if (last > log->last_damage.last)
            log->last_damage.last = last;
    } else {
        log->last_damage = (struct tare_log_place){first, last};
        log->damage_count++;
    }
    if (log->damage_count <= TARE_LOG_PLACES)
        log->damage[log->damage_count - 1] = log->last_damage;
}

void tare_log_gap(struct tare_log *log, struct tare_log_run *run, int64_t previous)
{
    if (log->damage_count && log->last_damage.last > previous)
        run->is_damaged = true; /* the damaged line has been named */
    else if (previous + 1 < log->line)
        tare_log_damage(log, run, previous + 1, log->line - 1);
    else
        tare_log_damage(log, run, log->line, log->line);
}
