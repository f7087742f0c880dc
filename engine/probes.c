/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "probes.h"

#include "frames.h"
#include "marks.h"
#include "models.h"
#include "stream.h"

#include <callgrind.h>

static struct rehearsal {
    bool done;
    struct costs inside, pair;
} rehearsals[TARE_REHEARSED_KINDS];

void probes_set_visibility(void)
{
    live.visible = !running->hiding.return_address && !running->rehearsing;
}

void probes_rewind(void)
{
    if (running->rehearsing)
        live.costs = running->before_rehearsal.costs;
    else if (running->hiding.return_address)
        live.costs = running->hiding.costs;
}

Addr probes_hide(Addr return_address, Addr landing)
{
    if (running->hiding.return_address)
        return return_address;
    models_catch_up();
    running->hiding.return_address = return_address;
    running->hiding.costs = live.costs;
    probes_set_visibility();
    return landing;
}

Addr probes_land(void)
{
    models_catch_up();
    Addr address = running->hiding.return_address;
    live.costs = running->hiding.costs;
    running->hiding.return_address = 0;
    probes_set_visibility();
    return address;
}

void probes_read(const UWord *site)
{
    struct thread *thread = running;
    models_catch_up();
    if (thread->hiding.return_address)
        live.costs = thread->hiding.costs;
    if (!thread->rehearsing)
        frames_probe(TARE_RECORD_PROBE, site[1]);
    else if (thread->reading_count < COUNT_OF(thread->readings))
        thread->readings[thread->reading_count++] = live.costs;
}

void probes_write_rehearsals(void)
{
    for (UInt kind = 0; kind < TARE_REHEARSED_KINDS; kind++) {
        if (!rehearsals[kind].done)
            continue;
        STREAM_WRITE(TARE_RECORD_REHEARSAL, rehearsals[kind].inside.of, kind, 0);
        STREAM_WRITE(TARE_RECORD_REHEARSAL, rehearsals[kind].pair.of, kind, 1);
    }
}

static void begin_rehearsal(struct thread *thread, enum tare_rehearsed kind)
{
    if (!thread->hiding.return_address)
        thread->hiding.costs = live.costs;
    thread->before_rehearsal = thread->hiding;
    thread->hiding.return_address = 0;
    thread->rehearsing = true;
    thread->rehearsed = kind;
    thread->reading_count = 0;
}

/* A rehearsal says nothing of misses, which depend on what ran before. */
static void end_rehearsal(struct thread *thread)
{
    probes_rewind();
    thread->hiding = thread->before_rehearsal;
    thread->rehearsing = false;
    struct rehearsal *rehearsal = &rehearsals[thread->rehearsed];
    if (rehearsal->done || thread->reading_count < COUNT_OF(thread->readings))
        return;
    rehearsal->done = true;
    for (int i = 0; i < TARE_COST_BRANCH_MISSES; i++) {
        rehearsal->inside.of[i] = thread->readings[1].of[i] - thread->readings[0].of[i];
        rehearsal->pair.of[i] = thread->readings[2].of[i] - thread->readings[0].of[i];
    }
    probes_write_rehearsals();
}

Bool probes_request(ThreadId id, UWord *words, UWord *result)
{
    (void)id;
    *result = 1;
    switch (words[0]) {
    case TARE_REQUEST_PROBE:
        marks_add((struct mark){words[1], MARK_PROBE, words[1]});
        return True;
    case TARE_REQUEST_HIDE:
        marks_add((struct mark){words[1], MARK_HIDDEN, words[2]});
        marks_add((struct mark){words[2], MARK_LANDING, words[2]});
        return True;
    case TARE_REQUEST_REGION:
        if (words[1])
            *result = (UWord)text_number((const HChar *)words[1]) << TARE_PROBE_FLAG_BITS;
        return True;
    case TARE_REQUEST_REHEARSE:
        begin_rehearsal(running, words[1] % TARE_REHEARSED_KINDS);
        probes_set_visibility();
        return True;
    case TARE_REQUEST_REHEARSED:
        end_rehearsal(running);
        probes_set_visibility();
        return True;
    case TARE_REQUEST_NOTE:
        STREAM_WRITE(TARE_RECORD_NOTE, NULL, words[1], words[2]);
        return True;
    case VG_USERREQ__DUMP_STATS_AT: /* how libtare 0.1 took a reading */
        if (words[1] && VG_(strncmp)((const HChar *)words[1], "tare1.", 6) == 0)
            stream_notice_once(TARE_NOTICE_OLD_LIBRARY);
        return False;
    default:
        return False;
    }
}
