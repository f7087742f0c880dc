/* The tracker and the statistics behind regions, on readings that the test makes up. */
#include "core/random.h"
#include "model/regions.h"
#include "model/slowest.h"
#include "model/summary.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

enum { COLUMNS = 2, INSIDE = 30, PAIR = 70, OUTER = 16, INNER = 32 };

struct rig {
    struct tare_allocator allocator;
    struct tare_profile *profile;
    size_t taken;
    struct tare_tracker tracker;
    int64_t now[COLUMNS];
    /* Events go through a log of this many records, or straight in if it is 0. */
    int room, logged;
    int64_t log[64 * (1 + COLUMNS) + 1];
};

static void *take(struct tare_allocator *allocator, size_t size)
{
    struct rig *rig = (struct rig *)allocator;
    rig->taken += size;
    return tare_profile_alloc(rig->profile, 1, size);
}

static void start(struct rig *rig, int room)
{
    *rig = (struct rig){.allocator = {take}, .profile = tare_profile_new(), .room = room};
    rig->tracker =
        (struct tare_tracker){.allocator = &rig->allocator, .columns = COLUMNS, .live = 3};
    assert_true(tare_tracker_start(&rig->tracker));
    for (int i = 0; i < COLUMNS; i++)
        tare_tracker_set_cost(&rig->tracker, i, (struct tare_overhead){INSIDE, PAIR}, 0);
}

static void work(struct rig *rig, int64_t amount)
{
    rig->now[0] += amount;
    rig->now[1] += amount;
}

static void flush(struct rig *rig)
{
    assert_ptr_equal(tare_tracker_drain(&rig->tracker, rig->log),
                     rig->log + rig->logged * (1 + COLUMNS));
    rig->logged = 0;
    work(rig, 5000);
    tare_tracker_pause(&rig->tracker, (int64_t[]){5000, 5000});
}

static void probe(struct rig *rig, uint64_t tag)
{
    if (rig->room && rig->logged == rig->room)
        flush(rig);
    bool end = tag & TARE_TAG_END;
    work(rig, end ? INSIDE / 2 : (PAIR - INSIDE) / 2);
    if (rig->room) {
        int64_t *record = rig->log + rig->logged++ * (1 + COLUMNS);
        record[0] = (int64_t)tag;
        memcpy(record + 1, rig->now, sizeof rig->now);
    } else {
        tare_tracker_event(&rig->tracker, tag, rig->now);
    }
    work(rig, end ? (PAIR - INSIDE) / 2 : INSIDE / 2);
}

static void note(struct rig *rig, enum tare_note kind, int64_t value, int64_t cost)
{
    if (rig->room && rig->logged == rig->room)
        flush(rig);
    work(rig, cost);
    if (rig->room)
        memcpy(rig->log + rig->logged++ * (1 + COLUMNS), (int64_t[]){kind, value},
               2 * sizeof value);
    else
        tare_tracker_event(&rig->tracker, kind, &value);
}

static void call(struct rig *rig, uint64_t tag, int64_t amount)
{
    probe(rig, tag);
    work(rig, amount);
    probe(rig, tag | TARE_TAG_END);
}

static const char *name_of(const void *context, uint64_t tag)
{
    (void)context;
    return tag == OUTER ? "outer" : "inner";
}

/* Gives the first region's second counter. */
static const struct tare_counter *finish(struct rig *rig)
{
    static const struct tare_region_counter counters[] = {
        {.identity.key = "wall-time"}, {.identity.key = "work", .column = 1, .window = 1}};
    flush(rig);
    struct tare_regions *regions = tare_regions_start(rig->profile, NULL);
    tare_regions_add(
        regions, &rig->tracker,
        &(struct tare_region_source){
            .counters = counters, .counter_count = 2, .name_of = name_of, .timed = true});
    tare_regions_finish(regions);
    return rig->profile->scopes[0]->counters[1];
}

static void probes_come_off_wherever_the_log_ends(void **state)
{
    (void)state;
    for (int room = 0; room <= 64; room++) {
        struct rig rig;
        start(&rig, room);
        for (int i = 0; i < 50; i++) {
            probe(&rig, OUTER);
            work(&rig, 1000);
            for (int j = 0; j < 3; j++)
                call(&rig, INNER, 100 + j);
            probe(&rig, OUTER | TARE_TAG_END);
        }
        const struct tare_counter *outer = finish(&rig),
                                  *inner = rig.profile->scopes[1]->counters[1];
        assert_int_equal(outer->total, 50 * 1303);
        assert_int_equal(outer->self, 50 * 1000);
        assert_true(outer->spread.min == 1303 && outer->spread.max == 1303 &&
                    outer->overhead == INSIDE);
        assert_int_equal((outer->raw - 50 * (1303 + INSIDE + 3 * PAIR)) % 5000, 0);
        assert_int_equal(inner->total, 50 * 303);
        assert_int_equal(outer->total + tare_tracker_spent(&rig.tracker, 1), rig.now[1]);
        tare_profile_free(rig.profile);
    }
}

/* Column 1 follows the clock, but not through a wait. */
static void slowest_calls_and_items_survive_any_log(void **state)
{
    (void)state;
    enum { CALLS = 400, NOTE = 9, WAIT = 7 };
    for (int room = 0; room <= 64; room++) {
        struct rig rig;
        start(&rig, room);
        rig.tracker.quiet_from = room % 2;
        rig.tracker.follows = true;
        rig.tracker.costs[0].note = rig.tracker.costs[1].note = NOTE;
        int order[CALLS];
        tare_random_order(&(uint64_t){(uint64_t)room}, order, CALLS);
        for (int i = 0; i < CALLS; i++) {
            probe(&rig, OUTER);
            work(&rig, 100 * order[i]);
            rig.now[0] += order[i] % 2 * WAIT;
            note(&rig, TARE_NOTE_ITEMS, 2, NOTE);
            if (order[i] != CALLS - 2)
                note(&rig, TARE_NOTE_LABEL, order[i], NOTE);
            probe(&rig, INNER);
            note(&rig, TARE_NOTE_ITEMS, 5, NOTE);
            probe(&rig, INNER | TARE_TAG_END);
            note(&rig, TARE_NOTE_ITEMS, order[i], NOTE);
            probe(&rig, OUTER | TARE_TAG_END);
        }
        int64_t sum = CALLS * (CALLS - 1) / 2;
        assert_int_equal(finish(&rig)->total, 100 * sum);
        const struct tare_scope *outer = rig.profile->scopes[0], *inner = rig.profile->scopes[1];
        assert_int_equal(outer->counters[0]->total, 100 * sum + CALLS / 2 * WAIT);
        assert_int_equal(outer->threads[0].totals.values[1], 100 * sum);
        assert_int_equal(100 * sum + tare_tracker_spent(&rig.tracker, 1), rig.now[1]);
        assert_int_equal(outer->details.items, 2 * CALLS + sum);
        assert_int_equal(inner->details.items, 5 * CALLS);
        assert_int_equal(inner->counters[1]->total, 0);
        assert_int_equal(outer->slowest_count, 10);
        for (int i = 0; i < 10; i++) {
            const struct tare_slow_call *call = &outer->slowest[i];
            int size = CALLS - 1 - i;
            assert_int_equal(order[call->number - 1], size);
            assert_int_equal(call->values.values[1], 100 * size);
            assert_int_equal(call->items, 2 + size);
            assert_true(i == 1 ? !call->tagged : call->tagged && call->tag == (uint64_t)size);
        }
        tare_profile_free(rig.profile);
    }
}

static void statistics_match_those_of_every_value(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 60; seed++) {
        struct rig rig;
        start(&rig, 64);
        struct tare_counter *all = tare_counter_add(rig.profile, &(struct tare_scope){0},
                                                    (struct tare_identity){.key = "all"});
        /* Narrow spreads far from zero, wide ones, and negative values. */
        uint64_t random = seed;
        int64_t base = seed % 3 == 0 ? 1000000000000 : seed % 3 == 1 ? 0 : -500;
        for (int i = 0; i < 2001; i++) {
            int64_t value = base + (int64_t)(tare_random(&random) >>
                                             (63 - tare_random_below(&random, 1 + seed / 2)));
            call(&rig, OUTER, value);
            tare_sample_add(rig.profile, all, value);
        }
        tare_counter_summarize(rig.profile, all);
        const struct tare_counter *counter = finish(&rig);
        struct tare_spread got = counter->spread, truth = all->spread;
        assert_int_equal(counter->total, all->total);
        assert_true(got.min == truth.min && got.max == truth.max);
        assert_true(fabs(got.stddev - truth.stddev) <= 1e-6 * truth.stddev);
        assert_true(fabs(got.median - truth.median) <= 0.01 * fabs(truth.median));
        assert_true(fabs(got.p99 - truth.p99) <= 0.01 * fabs(truth.p99));
        tare_profile_free(rig.profile);
    }
}

static void memory_does_not_grow_with_calls(void **state)
{
    (void)state;
    struct rig rig;
    start(&rig, 64);
    size_t early = 0;
    for (int i = 0; i < 1000000; i++) {
        call(&rig, OUTER, i % 1000 * 997);
        early = i == 2000 ? rig.taken : early;
        if (i % 100000 == 99999)
            tare_tracker_reset(&rig.tracker, 0);
    }
    assert_int_equal(rig.taken, early);
    tare_profile_free(rig.profile);
}

static int64_t uneven(uint64_t *random, uint64_t seed, int place)
{
    int64_t usual = 1000 + tare_random_below(random, 1000);
    switch (seed % 4) {
    case 0:
        return tare_random_below(random, 50) ? usual : 60 * usual; /* rare giants */
    case 1:
        return usual * (1 + place / 40); /* a trend */
    case 2:
        return place / 25 % 2 ? 8 * usual : usual; /* phases */
    default:
        return usual << tare_random_below(random, 7); /* skewed */
    }
}

/* The clock tells how long the missed calls were only roughly: each has a speed of its own. */
static void intervals_hold_the_truth(void **state)
{
    (void)state;
    enum { WORKLOADS = 200, GROUPS = 3 };
    int held = 0, given = 0;
    for (uint64_t seed = 0; seed < WORKLOADS; seed++) {
        struct rig rig;
        start(&rig, 0);
        rig.tracker.rotating = 2;
        uint64_t random = seed;
        int order[GROUPS], turn_length = 1 + (int)(seed / 4 % 5);
        int64_t truth = 0;
        for (int i = 0; i < 240; i++) {
            int turn = i / turn_length;
            if (i % (turn_length * GROUPS) == 0)
                tare_random_order(&random, order, GROUPS);
            rig.tracker.turn = turn;
            rig.tracker.live = order[turn % GROUPS] == 0 ? 3 : 1;
            int64_t amount = uneven(&random, seed, i);
            probe(&rig, OUTER);
            rig.now[0] += amount * (1 + tare_random_below(&random, 4));
            rig.now[1] += amount;
            probe(&rig, OUTER | TARE_TAG_END);
            truth += amount;
        }
        const struct tare_counter *counter = finish(&rig);
        assert_int_equal(counter->status, TARE_STATUS_ESTIMATED);
        assert_true(fabs(counter->coverage - 1.0 / GROUPS) < 0.01);
        if (counter->low != TARE_ABSENT) {
            assert_true(counter->high - counter->low < 4 * truth);
            given++;
            held += counter->low <= truth && truth <= counter->high;
        }
        tare_profile_free(rig.profile);
    }
    print_message("%d of %d intervals held the truth\n", held, given);
    assert_in_range(given, WORKLOADS * 8 / 10, WORKLOADS);
    assert_in_range(held, given * 95 / 100, given);
}

static void a_column_that_stopped_gives_no_number(void **state)
{
    (void)state;
    struct rig rig;
    start(&rig, 0);
    probe(&rig, OUTER);
    tare_tracker_disturb(&rig.tracker, 0, 2);
    probe(&rig, OUTER | TARE_TAG_END);
    const struct tare_counter *counter = finish(&rig);
    assert_int_equal(counter->status, TARE_STATUS_UNAVAILABLE);
    assert_true(counter->total == TARE_ABSENT && isnan(counter->spread.mean));
    assert_string_equal(rig.profile->findings[0]->id, "window-too-short");
    tare_profile_free(rig.profile);
}

static void student_t_matches_the_tables(void **state)
{
    (void)state;
    assert_true(fabs(tare_student_t(0.95, 1) - 12.706) < 0.001);
    assert_true(fabs(tare_student_t(0.95, 10) - 2.228) < 0.001);
    assert_true(fabs(tare_student_t(0.99, 30) - 2.750) < 0.001);
    assert_true(fabs(tare_student_t(0.95, 1e9) - 1.960) < 0.001);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(probes_come_off_wherever_the_log_ends),
                                       cmocka_unit_test(slowest_calls_and_items_survive_any_log),
                                       cmocka_unit_test(statistics_match_those_of_every_value),
                                       cmocka_unit_test(memory_does_not_grow_with_calls),
                                       cmocka_unit_test(intervals_hold_the_truth),
                                       cmocka_unit_test(a_column_that_stopped_gives_no_number),
                                       cmocka_unit_test(student_t_matches_the_tables)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
