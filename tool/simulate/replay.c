#include "simulate/replay.h"

#include "base/array.h"
#include "simulate/all_threads.h"

enum { MOST_THREADS = 1 << 16 };

struct thread {
    struct tare_allocator allocator;
    struct tare_pool pool; /* holds the tracker */
    bool out_of_memory;
    struct tare_tracker tracker; /* started at its first region */
    int64_t tid;
    int inherited;
    struct tare_costs costs;
};

struct replay {
    struct tare_stream *stream;
    struct tare_regions *regions;
    struct tare_program *program;
    const struct tare_simulated_counters *counters;
    struct tare_region_counter region_counters[TARE_MAX_EVENTS];

    /* By column: inside an empty region, and from one's begin to the next one's. */
    int64_t rehearsed[TARE_REHEARSED_KINDS][2][TARE_MAX_COLUMNS];
    struct thread **threads, *running;
    size_t thread_count;
    struct tare_costs turn; /* the running thread's, since it took over */
    struct tare_all_call *all_calls;
};

static void *take(struct tare_allocator *allocator, size_t size)
{
    struct thread *thread = (struct thread *)allocator;
    void *memory = tare_pool_take(&thread->pool, 1, size);
    thread->out_of_memory |= !memory;
    return memory;
}

static void calibrate(const struct replay *replay, struct tare_tracker *tracker)
{
    for (int i = 0; i < tracker->columns; i++) {
        struct tare_overhead of[TARE_REHEARSED_KINDS];
        for (int kind = 0; kind < TARE_REHEARSED_KINDS; kind++)
            of[kind] = (struct tare_overhead){replay->rehearsed[kind][0][i],
                                              replay->rehearsed[kind][1][i]};
        struct tare_overhead macros = of[TARE_REHEARSED_MACROS];
        struct tare_overhead functions = of[TARE_REHEARSED_FUNCTIONS];
        tare_tracker_set_cost(tracker, i, macros, macros.pair);
        tracker->costs[i].note = functions.inside; /* either way, a call of a hidden function */
        int64_t end = functions.inside - macros.inside;
        tracker->costs[i].function[0] = functions.pair - macros.pair - end;
        tracker->costs[i].function[TARE_TAG_END] = end;
    }
}

static bool start_tracker(const struct replay *replay, struct thread *thread)
{
    int columns = replay->counters->column_count;
    thread->tracker = (struct tare_tracker){.allocator = &thread->allocator,
                                            .columns = columns,
                                            .live = tare_all_columns(columns),
                                            .inherited = thread->inherited};
    if (!tare_tracker_start(&thread->tracker))
        return false;
    calibrate(replay, &thread->tracker);
    return true;
}

/* The tracker takes a probe's cost off every call, and a function's boundary has none. */
static void refund(struct tare_tracker *tracker, bool inside)
{
    int64_t costs[TARE_MAX_COLUMNS];
    for (int i = 0; i < tracker->columns; i++) {
        struct tare_overhead probe = tracker->costs[i].probe;
        costs[i] = inside ? -probe.inside : probe.inside - probe.pair;
    }
    if (tracker->costs[0].probe.pair)
        tare_tracker_pause(tracker, costs);
}

static void play_probe(struct replay *replay, const struct tare_stream_record *record)
{
    struct thread *thread = replay->running;
    uint64_t tag = record->numbers[0];
    replay->stream->damaged |= !tare_stream_text(replay->stream, tag >> TARE_PROBE_FLAG_BITS);
    if (replay->stream->damaged || thread->out_of_memory ||
        (!thread->tracker.root && !start_tracker(replay, thread)))
        return;
    int64_t readings[TARE_MAX_COLUMNS];
    tare_simulated_columns(replay->counters, &thread->costs, readings);
    bool refunds = record->kind == TARE_RECORD_BOUNDARY && tag & TARE_TAG_END;
    if (refunds)
        refund(&thread->tracker, true);
    if (tag & TARE_PROBE_ALL_THREADS)
        thread->out_of_memory |=
            !tare_all_calls_event(&replay->all_calls, &thread->tracker, tag, readings);
    else
        tare_tracker_event(&thread->tracker, tag, readings);
    if (refunds)
        refund(&thread->tracker, false);
}

static void take_rehearsal(struct replay *replay, const struct tare_stream_record *record)
{
    tare_simulated_columns(
        replay->counters, &record->costs,
        replay->rehearsed[record->numbers[0] % TARE_REHEARSED_KINDS][record->numbers[1] % 2]);
    for (size_t i = 0; i < replay->thread_count; i++)
        if (replay->threads[i] && replay->threads[i]->tracker.table)
            calibrate(replay, &replay->threads[i]->tracker);
}

static void end_turn(struct replay *replay)
{
    struct thread *thread = replay->running;
    if (thread && replay->all_calls && replay->turn.of[TARE_COST_FETCHES]) {
        int64_t counts[TARE_MAX_COLUMNS];
        tare_simulated_columns(replay->counters, &replay->turn, counts);
        thread->out_of_memory |=
            !tare_all_calls_add(replay->all_calls, &thread->tracker, thread->tid, counts);
    }
    replay->turn = (struct tare_costs){0};
    replay->running = NULL;
}

static int switch_thread(struct replay *replay, const uint64_t *numbers)
{
    end_turn(replay);
    size_t number = numbers[0] % MOST_THREADS;
    while (replay->thread_count <= number)
        if (TARE_APPEND(replay->threads, replay->thread_count, NULL) < 0)
            return -ENOMEM;
    struct thread **thread = &replay->threads[number];
    if (!*thread && (*thread = malloc(sizeof **thread)))
        **thread = (struct thread){
            .allocator = {take}, .tid = (int32_t)numbers[1], .inherited = (int)numbers[2]};
    replay->running = *thread;
    return *thread ? 0 : tare_no_memory();
}

static const char *name_of(const void *stream, uint64_t tag)
{
    return tare_stream_text(stream, tag >> TARE_PROBE_FLAG_BITS);
}

static int end_thread(struct replay *replay, size_t number)
{
    struct thread *thread = number < replay->thread_count ? replay->threads[number] : NULL;
    if (!thread)
        return 0;
    if (replay->running == thread)
        end_turn(replay);
    tare_all_calls_forget(&replay->all_calls, &thread->tracker);
    int result = thread->out_of_memory ? tare_no_memory() : 0;
    if (result == 0 && thread->tracker.root) {
        tare_tracker_abandon(&thread->tracker);
        tare_regions_add(
            replay->regions, &thread->tracker,
            &(struct tare_region_source){.counters = replay->region_counters,
                                         .counter_count = (size_t)thread->tracker.columns,
                                         .name_of = name_of,
                                         .context = replay->stream,
                                         .pid = replay->program->pid,
                                         .tid = thread->tid});
    }
    replay->threads[number] = NULL;
    tare_pool_free(&thread->pool);
    free(thread);
    return result;
}

static void take_notice(struct tare_program *program, uint64_t notice)
{
    if (notice < TARE_NOTICES)
        program->notices[notice]++;
    if (notice == TARE_NOTICE_EXIT)
        program->end = TARE_PROGRAM_EXITED;
    if (notice == TARE_NOTICE_EXEC || notice == TARE_NOTICE_EXEC_FAILED)
        program->end = notice == TARE_NOTICE_EXEC ? TARE_PROGRAM_REPLACED : TARE_PROGRAM_CUT_OFF;
}

static int play(struct replay *replay, const struct tare_stream_record *record)
{
    struct tare_program *program = replay->program;
    const uint64_t *numbers = record->numbers;
    switch (record->kind) {
    case TARE_RECORD_START:
        program->pid = (int32_t)numbers[0];
        program->forked = numbers[1];
        program->valgrind[0] = (unsigned)numbers[2];
        program->valgrind[1] = (unsigned)numbers[3];
        return 0;
    case TARE_RECORD_THREAD:
        return switch_thread(replay, numbers);
    case TARE_RECORD_COSTS:
    case TARE_RECORD_PROBE:
    case TARE_RECORD_BOUNDARY:
        replay->stream->damaged |= !replay->running;
        if (!replay->running)
            return 0;
        tare_costs_add(&replay->running->costs, &record->costs, 1);
        tare_costs_add(&replay->turn, &record->costs, 1);
        tare_costs_add(&program->totals, &record->costs, 1);
        if (record->kind != TARE_RECORD_COSTS)
            play_probe(replay, record);
        return 0;
    case TARE_RECORD_THREAD_END:
        return end_thread(replay, numbers[0]);
    case TARE_RECORD_REHEARSAL:
        take_rehearsal(replay, record);
        return 0;
    case TARE_RECORD_NOTE:
        if (replay->running && replay->running->tracker.table)
            tare_tracker_note(&replay->running->tracker, numbers[0], (int64_t)numbers[1]);
        return 0;
    case TARE_RECORD_NOTICE:
        take_notice(program, numbers[0]);
        return 0;
    default:
        return 0;
    }
}

int tare_replay(struct tare_stream *stream, const struct tare_simulated_counters *counters,
                struct tare_regions *regions, struct tare_program *program)
{
    *program = (struct tare_program){0};
    struct replay replay = {stream, regions, program, counters, .thread_count = 0};
    for (int i = 0; i < counters->column_count; i++)
        replay.region_counters[i] = (struct tare_region_counter){
            .identity =
                tare_simulated_identity(counters, counters->column_events[i], TARE_COVERS_THREAD),
            .column = i};
    int result = 0;
    for (struct tare_stream_record record; result == 0 && tare_stream_next(stream, &record);)
        result = play(&replay, &record);
    for (size_t i = 0; i < replay.thread_count; i++)
        result = end_thread(&replay, i) ?: result;
    free(replay.threads);
    if (stream->damaged)
        program->end = TARE_PROGRAM_CUT_OFF;
    return result;
}
