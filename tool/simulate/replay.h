/* Plays one program's stream into a tracker for each of its threads. */
#pragma once

#include "model/regions.h"
#include "simulate/counters.h"

/* What else the stream said. */
struct tare_program {
    int64_t pid;
    bool forked;
    unsigned valgrind[2];
    enum { TARE_PROGRAM_CUT_OFF, TARE_PROGRAM_REPLACED, TARE_PROGRAM_EXITED } end;
    int64_t notices[TARE_NOTICES];
    struct tare_costs totals; /* of all its threads; during the replay, up to the present record */
};

int tare_replay(struct tare_stream *stream, const struct tare_simulated_counters *counters,
                struct tare_regions *regions, struct tare_program *program);
