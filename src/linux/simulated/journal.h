/* How a simulated program tells the command about its regions.
 *
 * A program cannot read Callgrind's counts; it can only ask for them to be dumped to a file. So
 * each thread notes its begins and ends in a journal, a mapped file that outlasts a crash or exec,
 * and asks for a dump at those that it measures. The command replays the journal, taking the
 * thread's next dump for each of them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Names the folder for journals. */
#define TARE_SIMULATE_VARIABLE "TARE_SIMULATE"
/* A journal's file name, which also labels its dumps, starts with this. */
#define TARE_JOURNAL_PREFIX "tare1."
/* The label of a dump that says that some thread's regions could not be recorded. */
#define TARE_JOURNAL_LOST TARE_JOURNAL_PREFIX "lost"

enum {
    TARE_EXACT_CALLS = 1000, /* of each region under each parent, in each process */
    TARE_SAMPLE_ONE_IN = 100,
    TARE_JOURNAL_MAX_NAME = 1024, /* with its NUL */
    TARE_JOURNAL_MAX_REGIONS = 1 << 16,
};

struct tare_journal_name {
    char text[32];
};

struct tare_journal_header {
    struct tare_journal_name rehearsal; /* the label of the dumps that calibrate its probes */
    int32_t pid, tid;
    int32_t inherited; /* regions that were open when the process was forked */
};

/* The ways to a probe that cost more than a macro's usual one. */
enum tare_detour {
    TARE_DETOUR_FIRST_BEGIN,
    TARE_DETOUR_FIRST_END,
    TARE_DETOUR_FUNCTION,
    TARE_DETOURS
};

/* Rehearsals, with a dump at each probe: empty regions, then for each detour one in which the
 * second probe takes it. Release 0.1 has no functions, and so one rehearsal fewer. */
enum {
    TARE_REHEARSED_EMPTY = 8,
    TARE_REHEARSED_DETOUR = 2,
    TARE_REHEARSAL_DUMPS = 2 * (TARE_REHEARSED_EMPTY + TARE_DETOURS * TARE_REHEARSED_DETOUR),
    TARE_LEAST_REHEARSAL_DUMPS = TARE_REHEARSAL_DUMPS - 2 * TARE_REHEARSED_DETOUR,
};

/* After the header come 32-bit words: a kind in the low bits and a value above. */
enum { TARE_ENTRY_BITS = 3 };
enum tare_entry {
    TARE_ENTRY_NOTHING, /* padding, or not written yet */
    TARE_ENTRY_DETOUR,  /* the value is the one that the next probe took */

    /* The value of these is a region's number. */
    TARE_ENTRY_NAME, /* the name follows, with 1 to 4 NULs to fill its last word */
    TARE_ENTRY_BEGIN_SKIPPED,
    TARE_ENTRY_END_SKIPPED,
    /* These three have a dump. */
    TARE_ENTRY_BEGIN_EXACT,
    TARE_ENTRY_BEGIN_SAMPLED,
    TARE_ENTRY_END,
};

/* The writer's side. Each call gives false if it could not be done, and may change errno. */
struct tare_journal {
    struct tare_journal_name name;
    const char *folder;
    uint32_t *words; /* the part of the file that is mapped */
    size_t used, room, parts;
};

/* Takes a name that no other journal of the run has. */
bool tare_journal_reserve(struct tare_journal_name *name, const char *folder);
bool tare_journal_open(struct tare_journal *journal, const char *folder,
                       const struct tare_journal_header *header);
bool tare_journal_add(struct tare_journal *journal, enum tare_entry kind, uint32_t value);
bool tare_journal_add_name(struct tare_journal *journal, uint32_t region, const char *name);
void tare_journal_close(struct tare_journal *journal);
