#include "simulate/replay.h"

#include "base/array.h"
#include "base/ascii.h"
#include "linux/simulated/journal.h"
#include "model/regions.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>

struct calibration {
    struct tare_costs inside, pair, detours[TARE_DETOURS];
};

/* One thread's journal being played into a tracker. */
struct replay {
    struct tare_allocator allocator;
    struct tare_profile *memory; /* holds the tracker and the names */
    struct tare_tracker tracker;
    const struct tare_simulated_counters *counters;
    struct tare_region_counter region_counters[TARE_MAX_EVENTS];
    int column_events[TARE_MAX_EVENTS];

    FILE *file;
    struct calibration calibration;
    const struct tare_readings *readings;
    size_t readings_used;
    const char **names;
    size_t name_count;
};

static void *take(struct tare_allocator *allocator, size_t size)
{
    return tare_profile_alloc(((struct replay *)allocator)->memory, 1, size);
}

static int64_t step(const struct tare_costs *readings, int from, int to, int cost)
{
    return (int64_t)((uint64_t)readings[to].of[cost] - (uint64_t)readings[from].of[cost]);
}

/* The least over the rounds, when caches and predictors are warm. A round is two regions. */
static int64_t least_step(const struct tare_costs *readings, int probes, int cost)
{
    int64_t least = INT64_MAX;
    for (int begin = 0; begin < 2 * TARE_REHEARSED_EMPTY; begin += 4)
        if (step(readings, begin, begin + probes, cost) < least)
            least = step(readings, begin, begin + probes, cost);
    return least;
}

static struct calibration calibrate(const struct tare_readings *rehearsal)
{
    const struct tare_costs *readings = rehearsal->items;
    struct calibration found = {0};
    for (int cost = 0; cost < TARE_COSTS; cost++) {
        found.inside.of[cost] = least_step(readings, 1, cost);
        found.pair.of[cost] = least_step(readings, 2, cost);
    }
    /* A detour's misses depend on what ran before it, so the rehearsal says nothing of them. */
    static const enum tare_cost repeatable[] = {TARE_COST_FETCHES, TARE_COST_READS,
                                                TARE_COST_WRITES, TARE_COST_CONDITIONALS,
                                                TARE_COST_INDIRECTS};
    for (int detour = 0; detour < TARE_DETOURS; detour++) {
        int begin = 2 * (TARE_REHEARSED_EMPTY + detour * TARE_REHEARSED_DETOUR);
        for (size_t i = 0; i < TARE_COUNT_OF(repeatable) && (size_t)begin < rehearsal->count; i++)
            found.detours[detour].of[repeatable[i]] =
                step(readings, begin, begin + 1, repeatable[i]) - found.inside.of[repeatable[i]];
    }
    return found;
}

static void to_columns(const struct replay *replay, const struct tare_costs *costs, int64_t *values)
{
    for (int column = 0; column < replay->tracker.columns; column++)
        values[column] =
            tare_simulated_value(replay->counters, replay->column_events[column], costs);
}

static bool start_tracker(struct replay *replay, int inherited)
{
    const struct tare_simulated_counters *counters = replay->counters;
    struct tare_tracker *tracker = &replay->tracker;
    *tracker = (struct tare_tracker){.allocator = &replay->allocator, .inherited = inherited};
    for (int i = 0; i < counters->events.count; i++) {
        if (!counters->costs[i])
            continue;
        replay->region_counters[tracker->columns] = (struct tare_region_counter){
            .identity = tare_simulated_identity(counters, i, TARE_COVERS_THREAD),
            .column = tracker->columns};
        replay->column_events[tracker->columns++] = i;
    }
    tracker->live = tare_all_columns(tracker->columns);
    if (!tare_tracker_start(tracker))
        return false;

    int64_t inside[TARE_MAX_COLUMNS] = {0}, pair[TARE_MAX_COLUMNS] = {0};
    to_columns(replay, &replay->calibration.inside, inside);
    to_columns(replay, &replay->calibration.pair, pair);
    for (int column = 0; column < tracker->columns; column++)
        tare_tracker_set_cost(tracker, column, (struct tare_overhead){inside[column], pair[column]},
                              pair[column]);
    return true;
}

static uint64_t tag_of(uint32_t region)
{
    return ((uint64_t)region + 1) * (TARE_TAG_FLAGS + 1);
}

static const char *name_of(const void *context, uint64_t tag)
{
    const struct replay *replay = context;
    return replay->names[tag / (TARE_TAG_FLAGS + 1) - 1];
}

static bool read_name(struct replay *replay, uint32_t region)
{
    char name[TARE_JOURNAL_MAX_NAME];
    size_t size = 0;
    do {
        if (size == sizeof name || fread(name + size, sizeof(uint32_t), 1, replay->file) != 1)
            return false;
        size += sizeof(uint32_t);
    } while (name[size - 1]);
    if (region >= TARE_JOURNAL_MAX_REGIONS)
        return false;
    while (replay->name_count <= region)
        if (TARE_APPEND(replay->names, replay->name_count, NULL) < 0)
            return false;
    replay->names[region] = tare_profile_text(replay->memory, name);
    return true;
}

static bool play_probe(struct replay *replay, enum tare_entry kind, uint32_t region)
{
    static const unsigned flags[1 << TARE_ENTRY_BITS] = {
        [TARE_ENTRY_BEGIN_SKIPPED] = TARE_TAG_SKIPPED,
        [TARE_ENTRY_END_SKIPPED] = TARE_TAG_SKIPPED | TARE_TAG_END,
        [TARE_ENTRY_BEGIN_SAMPLED] = TARE_TAG_SAMPLED,
        [TARE_ENTRY_END] = TARE_TAG_END,
    };
    if (region >= replay->name_count || !replay->names[region])
        return false;
    int64_t values[TARE_MAX_COLUMNS];
    bool dumped = kind >= TARE_ENTRY_BEGIN_EXACT;
    if (dumped) {
        if (!replay->readings || replay->readings_used == replay->readings->count)
            return false;
        to_columns(replay, &replay->readings->items[replay->readings_used++], values);
    }
    tare_tracker_event(&replay->tracker, tag_of(region) | flags[kind], dumped ? values : NULL);
    return true;
}

/* False where the journal cannot be followed further, as when its writer was killed in a probe. */
static bool play_entry(struct replay *replay, uint32_t word)
{
    enum tare_entry kind = word & ((1 << TARE_ENTRY_BITS) - 1);
    uint32_t value = word >> TARE_ENTRY_BITS;
    int64_t cost[TARE_MAX_COLUMNS];
    switch (kind) {
    case TARE_ENTRY_NOTHING:
        return true;
    case TARE_ENTRY_DETOUR:
        to_columns(replay, &replay->calibration.detours[value % TARE_DETOURS], cost);
        tare_tracker_pause(&replay->tracker, cost);
        return true;
    case TARE_ENTRY_NAME:
        return read_name(replay, value);
    default:
        return play_probe(replay, kind, value);
    }
}

/* False if regions were left out. A rehearsal's journal is empty: it only reserves a name. */
static bool play_journal(struct replay *replay, const struct tare_dump_sums *sums,
                         struct tare_regions *regions)
{
    struct tare_journal_header header;
    if (fread(&header, sizeof header, 1, replay->file) != 1)
        return true;
    header.rehearsal.text[sizeof header.rehearsal.text - 1] = '\0';
    const struct tare_readings *rehearsal = tare_dump_sums_readings(sums, header.rehearsal.text);
    if (!rehearsal || (rehearsal->count != TARE_REHEARSAL_DUMPS &&
                       rehearsal->count != TARE_LEAST_REHEARSAL_DUMPS))
        return false;
    replay->calibration = calibrate(rehearsal);
    if (!start_tracker(replay, header.inherited))
        return false;

    bool whole = true;
    for (uint32_t word; whole && fread_unlocked(&word, sizeof word, 1, replay->file) == 1;)
        whole = play_entry(replay, word);
    tare_tracker_abandon(&replay->tracker);
    tare_regions_add(regions, &replay->tracker,
                     &(struct tare_region_source){.counters = replay->region_counters,
                                                  .counter_count = (size_t)replay->tracker.columns,
                                                  .name_of = name_of,
                                                  .context = replay,
                                                  .pid = header.pid,
                                                  .tid = header.tid});
    return whole && !replay->memory->incomplete;
}

static bool play_file(const char *folder, const char *name, const struct tare_dump_sums *sums,
                      const struct tare_simulated_counters *counters, struct tare_regions *regions)
{
    char path[PATH_MAX + NAME_MAX + 2];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    struct replay replay = {.allocator = {take},
                            .memory = tare_profile_new(),
                            .counters = counters,
                            .file = fopen(path, "re"),
                            .readings = tare_dump_sums_readings(sums, name)};
    bool whole = replay.memory && replay.file && play_journal(&replay, sums, regions);
    if (replay.file)
        fclose(replay.file);
    tare_profile_free(replay.memory);
    free(replay.names);
    return whole;
}

static int is_journal(const struct dirent *entry)
{
    return tare_starts_with(entry->d_name, TARE_JOURNAL_PREFIX);
}

int tare_replay_regions(const char *folder, const struct tare_dump_sums *sums,
                        const struct tare_simulated_counters *counters,
                        struct tare_profile *profile, struct tare_scope *command)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_journal, versionsort);
    if (count < 0)
        return tare_fail(errno, "cannot read %s: %m", folder);
    const struct tare_readings *lost = tare_dump_sums_readings(sums, TARE_JOURNAL_LOST);
    size_t broken = lost ? lost->count : 0;
    struct tare_regions *regions = count ? tare_regions_start(profile, command) : NULL;
    for (int i = 0; i < count; i++) {
        broken += !play_file(folder, entries[i]->d_name, sums, counters, regions);
        free(entries[i]);
    }
    free(entries);
    tare_regions_finish(regions);
    if (broken)
        tare_finding_add(profile, TARE_FINDING_SIMULATED_REGIONS_LOST, command,
                         "The regions of %zu thread%s were not recorded to the end, so calls are "
                         "missing.",
                         broken, broken == 1 ? "" : "s");
    return 0;
}
