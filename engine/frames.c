/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "frames.h"

#include "models.h"
#include "stream.h"

struct thread *running;
UWord position;

static struct frame *top(void)
{
    return &running->frames[running->depth];
}

static inline void start_frame(struct frame *frame)
{
    struct function *function = frame->function;
    frame->path = function->path = path_of(running->place, frame[-1].path, function);
    frame->arc = arc_of(running->place, frame[-1].function, function, frame->path);
    function->running++;
    costs_start(frame->arc->costs);
}

static inline void stop_frame(const struct frame *frame)
{
    frame->function->running--;
    costs_stop(frame->arc->costs);
}

static inline void change_path(struct path *from, struct path *to)
{
    if (from)
        costs_stop(from->costs);
    if (to)
        costs_start(to->costs);
}

void frames_stop_sums(void)
{
    if (!settings.functions)
        return;
    change_path(top()->path, NULL);
    for (UInt i = 1; i <= running->depth; i++)
        stop_frame(&running->frames[i]);
}

void frames_start_sums(void)
{
    if (!settings.functions)
        return;
    for (UInt i = 1; i <= running->depth; i++)
        start_frame(&running->frames[i]);
    change_path(NULL, top()->path);
}

static void take_unwritten(struct costs *costs)
{
    for (int i = 0; i < TARE_COSTS; i++)
        costs->of[i] = live.costs.of[i] - running->written.of[i];
    running->written = live.costs;
}

void frames_write_costs(void)
{
    struct costs costs;
    take_unwritten(&costs);
    if (costs.of[TARE_COST_FETCHES])
        stream_write(TARE_RECORD_COSTS, NULL, 0, costs.of);
}

static void open_region(struct thread *thread, UWord region)
{
    if (thread->open_count == MOST_OPEN_REGIONS) {
        thread->too_deep++;
        return;
    }
    thread->open[thread->open_count].region = region;
    thread->open[thread->open_count++].place =
        settings.functions ? place_inside(thread->place, region) : 0;
}

/* As the tracker does, it also ends those inside that never ended. */
static void close_region(struct thread *thread, UWord region)
{
    if (thread->too_deep) {
        thread->too_deep--;
        return;
    }
    for (UInt i = thread->open_count; i-- > 0;) {
        if (thread->open[i].region == region) {
            thread->open_count = i;
            return;
        }
    }
    thread->inherited -= thread->inherited && !thread->open_count;
}

void frames_probe(enum tare_record_kind kind, UWord tag)
{
    struct thread *thread = running;
    struct costs costs;
    models_catch_up();
    take_unwritten(&costs);
    STREAM_WRITE(kind, costs.of, tag);
    (tag & TARE_PROBE_END ? close_region : open_region)(thread, tag & -TARE_PROBE_ALL_THREADS);
    UInt place = thread->open_count ? thread->open[thread->open_count - 1].place : 0;
    if (place == thread->place)
        return;
    frames_stop_sums();
    thread->place = place;
    frames_start_sums();
}

static inline void push(struct function *function, Addr sp, UWord entry, bool is_call)
{
    struct thread *thread = running;
    UInt region = entry >> 1;
    if (UNLIKELY(region))
        frames_probe(TARE_RECORD_BOUNDARY, (UWord)region << TARE_PROBE_FLAG_BITS);
    if (UNLIKELY(++thread->depth == thread->room)) {
        thread->room *= 2;
        thread->frames = VG_(realloc)("frames", thread->frames, thread->room * sizeof *top());
    }
    struct frame *frame = top();
    frame->function = function;
    frame->sp = sp;
    frame->region = region;
    if (!settings.functions)
        return;
    start_frame(frame);
    frame->arc->calls += is_call;
    change_path(frame[-1].path, frame->path);
}

static inline void pop(void)
{
    const struct frame *frame = top();
    running->depth--;
    if (settings.functions) {
        stop_frame(frame);
        change_path(frame->path, frame[-1].path);
    }
    if (UNLIKELY(frame->region))
        frames_probe(TARE_RECORD_BOUNDARY,
                     (UWord)frame->region << TARE_PROBE_FLAG_BITS | TARE_PROBE_END);
}

void frames_unwind(UInt depth)
{
    while (running->depth > depth)
        pop();
}

/* A handler on another stack says nothing of the frames that it interrupted. */
static UInt lowest_depth(Addr sp)
{
    const struct thread *thread = running;
    for (UInt i = 0; i < thread->interruption_count; i++)
        if (thread->interruptions[i].other_stack && sp - VG_(thread_get_altstack_min)(thread->id) <=
                                                        VG_(thread_get_altstack_size)(thread->id))
            return thread->interruptions[i].depth;
    return 0;
}

static inline void pop_below(Addr sp, UInt lowest)
{
    while (top()->sp < sp && running->depth > lowest)
        pop();
}

/* A jump to a function's start is a tail call, which ends when its caller's frame does. Any other
 * goes back to a frame that is there, as after longjmp or a function's cold part. Nameless code has
 * no known starts, so a jump to it ends a named function only if the stack was `unwound`. */
static void jump(struct function *function, Addr sp, UWord entry, UInt lowest, bool unwound)
{
    /* The loader hands over to the program. */
    if (entry && !unwound && running->depth == 1 && !top()->region)
        frames_unwind(lowest);
    for (UInt i = running->depth; i > lowest; i--) {
        const struct frame *frame = &running->frames[i];
        if (entry ? frame->sp > sp : function->nameless && !frame->function->nameless && !unwound)
            break;
        if (frame->function == function) {
            frames_unwind(entry ? i - 1 : i);
            if (!entry)
                return;
            break;
        }
        if (frame->sp > sp)
            break;
    }
    push(function, sp, entry, entry);
}

void frames_arrive(struct function *function, Addr sp, UWord entry)
{
    if (UNLIKELY(!live.visible))
        return;
    if (costs_are_wide() && settings.functions)
        models_catch_up();
#if defined(VGA_arm64)
    /* A call leaves its return address in a register, so the callee starts at its caller's sp. */
    const Addr returned = sp + 1, called = sp;
#else
    const Addr returned = sp, called = sp + 1;
#endif
    UWord from = position;
    position = (UWord)function;
    UInt lowest = UNLIKELY(running->interruption_count) ? lowest_depth(sp) : 0;
    if (from == POSITION_CALLED || from == POSITION_SIGNALLED) {
        if (from == POSITION_CALLED)
            pop_below(called, lowest);
        push(function, sp, entry, true);
        return;
    }
    UInt depth = running->depth;
    pop_below(from == POSITION_RETURNED && depth > 1 ? returned : sp, lowest);
    if (top()->function != function)
        jump(function, running->depth ? sp : sp + 1, entry, lowest,
             from == POSITION_RETURNED || running->depth < depth);
}

void frames_start_thread(struct thread *thread)
{
    thread->room = 64;
    thread->frames = VG_(calloc)("frames", thread->room, sizeof *thread->frames);
    thread->frames[0].sp = (Addr)-1;
}

void frames_leave_thread(void)
{
    running->position = position;
    for (UInt i = 1; settings.functions && i <= running->depth; i++)
        running->frames[i].function->running--;
}

void frames_enter_thread(void)
{
    position = running->position;
    for (UInt i = 1; settings.functions && i <= running->depth; i++) {
        running->frames[i].function->running++;
        running->frames[i].function->path = running->frames[i].path;
    }
}
