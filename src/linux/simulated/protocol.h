/* What libtare, the command and the engine agree on. It needs no C library. */
#pragma once

enum tare_cost {
    TARE_COST_FETCHES,
    TARE_COST_READS,
    TARE_COST_WRITES,
    TARE_COST_L1_FETCH_MISSES,
    TARE_COST_L1_READ_MISSES,
    TARE_COST_L1_WRITE_MISSES,
    TARE_COST_LL_FETCH_MISSES,
    TARE_COST_LL_READ_MISSES,
    TARE_COST_LL_WRITE_MISSES,
    TARE_COST_CONDITIONALS,
    TARE_COST_INDIRECTS,
    TARE_COST_BRANCH_MISSES,
    TARE_COSTS
};

/* libtare's client requests. Programs link these in, so they never change their meaning. */
enum tare_request {
    /* (function): the engine takes a reading at each call of it, and counts none of it. Its
     * argument is a site, whose second word is the tag. */
    TARE_REQUEST_PROBE = 'T' << 24 | 'A' << 16,
    /* (function, landing): nothing is counted from its entry to its return, which is led through
     * `landing`, an address in code that never runs. */
    TARE_REQUEST_HIDE,
    /* (name): gives the region's tag, without flags. Given NULL, it gives 1. */
    TARE_REQUEST_REGION,
    /* (enum tare_rehearsed), in a hidden function: the next four probes are two empty regions. */
    TARE_REQUEST_REHEARSE,
    TARE_REQUEST_REHEARSED,
    /* (1 for TARE_ITEMS or 3 for TARE_TAG, value), in a hidden function. */
    TARE_REQUEST_NOTE,
};

enum tare_rehearsed { TARE_REHEARSED_MACROS, TARE_REHEARSED_FUNCTIONS, TARE_REHEARSED_KINDS };

/* A tag is a text's number above these flags. From TARE_PROBE_ALL_THREADS up, it names a region. */
enum { TARE_PROBE_END = 1, TARE_PROBE_ALL_THREADS = 128, TARE_PROBE_FLAG_BITS = 8 };

/* Each program that a process runs writes a stream, the file PREFIX + "PID.N". */
#define TARE_STREAM_PREFIX "counts."
enum { TARE_STREAM_WINDOW = 1 << 16, TARE_STREAM_MAX_TEXT = 1 << 14 };

/* A record is one of these bytes, written last, and its fields. None crosses a window's end.
 * A number is LEB128. Text ends with a NUL. Costs are a bit mask, then a number for each bit.
 * Texts, threads, places and paths are known by numbers from 1, and 0 stands for none. */
enum tare_record_kind {
    TARE_RECORD_NOTHING,     /* the stream ends */
    TARE_RECORD_NEXT_WINDOW, /* the rest of this one is unused */
    TARE_RECORD_START,       /* pid, 1 if forked, Valgrind's major and minor version */
    TARE_RECORD_TEXT,        /* number, text */

    /* Costs here are the running thread's since its last such record. */
    TARE_RECORD_THREAD,     /* number, tid, regions inherited: it runs from now on */
    TARE_RECORD_COSTS,      /* costs */
    TARE_RECORD_PROBE,      /* tag, costs */
    TARE_RECORD_BOUNDARY,   /* the same where a --region function begins or ends, with no probe */
    TARE_RECORD_THREAD_END, /* number, which may be used again */
    TARE_RECORD_REHEARSAL,  /* enum tare_rehearsed, 0 for inside a region or 1 for a pair, costs */

    /* With --functions. A place is a path of open regions. */
    TARE_RECORD_FUNCTION, /* name, object */
    TARE_RECORD_PLACE,    /* number, parent, tag */
    TARE_RECORD_CALLS,    /* place, caller, callee, 1 if the callee was running, calls, costs */
    TARE_RECORD_PATH,     /* number, place, parent, function, its own costs */
    TARE_RECORD_LINE,     /* function, file, line, costs */

    TARE_RECORD_NOTICE, /* enum tare_notice */
    TARE_RECORD_NOTE,   /* as TARE_REQUEST_NOTE, by the running thread */
    TARE_RECORD_KINDS
};

enum tare_notice {
    TARE_NOTICE_EXIT,
    TARE_NOTICE_EXEC, /* all is written, as at an exit */
    TARE_NOTICE_EXEC_FAILED,
    TARE_NOTICE_FORK,
    TARE_NOTICE_RANDOM,
    TARE_NOTICE_OLD_LIBRARY,
    TARE_NOTICE_TOO_MANY_MAPPINGS,
    TARE_NOTICE_TOO_MANY_PATHS,
    TARE_NOTICE_NO_LINES,
    TARE_NOTICES
};
