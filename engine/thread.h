/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the engine keeps for a thread. */
#pragma once

#include "graph.h"

enum { MOST_OPEN_REGIONS = 256, MOST_NESTED_SIGNALS = 16 };

struct frame {
    struct function *function;
    Addr sp;     /* at its entry */
    UInt region; /* that its return ends */
    struct arc *arc;
    struct path *path;
};

/* A call of one of tare's functions. */
struct hiding {
    Addr return_address; /* 0 outside one */
    struct costs costs;  /* at its entry */
};

struct interruption {
    Addr sp, hidden_return;
    UWord position;
    UInt depth;
    bool other_stack;
};

struct thread {
    ThreadId id;
    Int tid;
    struct costs costs;   /* while another thread runs */
    struct costs written; /* how far the stream has got */
    UWord position;       /* while another thread runs */

    struct frame *frames; /* the first is a stop, with no function */
    UInt depth, room;

    struct {
        UWord region; /* its tag */
        UInt place;
    } open[MOST_OPEN_REGIONS];
    UInt open_count, too_deep, inherited, place;

    struct hiding hiding, before_rehearsal;
    bool rehearsing;
    enum tare_rehearsed rehearsed;
    UInt reading_count;
    struct costs readings[3];

    struct interruption interruptions[MOST_NESTED_SIGNALS];
    UInt interruption_count;
};

extern struct thread *running;
