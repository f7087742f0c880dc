/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "threads.h"

#include "frames.h"
#include "probes.h"
#include "stream.h"

static struct thread **threads;

void threads_start(void)
{
    threads = VG_(calloc)("threads", VG_N_THREADS, sizeof(struct thread *));
}

static void announce(void)
{
    STREAM_WRITE(TARE_RECORD_THREAD, NULL, running->id, running->tid, running->inherited);
}

/* What a hidden function has counted is dropped at its end, and a rehearsal needs it until then. */
static void leave(void)
{
    running->costs = live.costs;
    probes_rewind();
    frames_write_costs();
    frames_leave_thread();
    running = NULL;
}

void threads_switch(ThreadId id)
{
    if (LIKELY(running && running->id == id))
        return;
    if (running)
        leave();
    if (!threads[id]) {
        threads[id] = VG_(calloc)("threads", 1, sizeof(struct thread));
        threads[id]->id = id;
        threads[id]->tid = VG_(gettid)();
        frames_start_thread(threads[id]);
    }
    running = threads[id];
    live.costs = running->costs;
    frames_enter_thread();
    probes_set_visibility();
    announce();
}

static void forget(ThreadId id)
{
    VG_(free)(threads[id]->frames);
    VG_(free)(threads[id]);
    threads[id] = NULL;
}

void threads_end(ThreadId id)
{
    if (!threads[id])
        return;
    threads_switch(id);
    probes_rewind();
    frames_unwind(0);
    leave();
    STREAM_WRITE(TARE_RECORD_THREAD_END, NULL, id);
    forget(id);
}

void threads_end_all(void)
{
    for (ThreadId id = 1; id < VG_N_THREADS; id++)
        threads_end(id);
}

/* A handler is the program's code, also where it interrupts tare's. */
void threads_interrupt(ThreadId id, bool other_stack)
{
    threads_switch(id);
    struct thread *thread = running;
    if (thread->interruption_count == MOST_NESTED_SIGNALS) /* handlers that left by longjmp */
        VG_(memmove)
    (thread->interruptions, thread->interruptions + 1,
     --thread->interruption_count * sizeof *thread->interruptions);
    thread->interruptions[thread->interruption_count++] = (struct interruption){
        VG_(get_SP)(id), thread->hiding.return_address, position, thread->depth, other_stack};
    probes_rewind();
    thread->hiding.return_address = 0;
    probes_set_visibility();
    position = POSITION_SIGNALLED;
}

void threads_resume(ThreadId id)
{
    threads_switch(id);
    struct thread *thread = running;
    UInt count = thread->interruption_count;
    while (count && thread->interruptions[count - 1].sp != VG_(get_SP)(id))
        count--;
    position = POSITION_JUMPED;
    if (!count) /* the handler chose another place to go on */
        return;
    const struct interruption *interruption = &thread->interruptions[count - 1];
    thread->interruption_count = count - 1;
    frames_unwind(interruption->depth);
    if (interruption->position <= POSITION_SIGNALLED)
        position = interruption->position;
    thread->hiding = (struct hiding){interruption->hidden_return, live.costs};
    probes_set_visibility();
}

static void for_each_thread(void (*work)(void))
{
    ThreadId before = running ? running->id : 0;
    for (ThreadId id = 1; id < VG_N_THREADS; id++) {
        if (!threads[id])
            continue;
        threads_switch(id);
        probes_rewind();
        work();
    }
    if (before)
        threads_switch(before);
}

static void stop_thread(void)
{
    frames_write_costs();
    frames_stop_sums();
    frames_enter_thread();
}

static void start_thread(void)
{
    frames_leave_thread();
    frames_start_sums();
}

void threads_write(void)
{
    if (running)
        running->position = position;
    for_each_thread(stop_thread);
    if (settings.functions)
        graph_write();
    for_each_thread(start_thread);
}

void threads_forked(ThreadId id)
{
    for (ThreadId other = 1; other < VG_N_THREADS; other++)
        if (other != id && threads[other])
            forget(other);
    struct thread *thread = running;
    probes_rewind();
    thread->tid = VG_(gettid)();
    thread->written = live.costs;
    thread->inherited += thread->open_count + thread->too_deep;
    thread->open_count = thread->too_deep = thread->place = 0;
    frames_stop_sums();
    graph_clear();
    frames_start_sums();
    announce();
}
