/* Adds up the dumps of a run, so that every instruction counts once across forks and execs. */
#pragma once

#include "base/name_table.h"
#include "simulate/dump.h"

/* Valgrind's options that make the dumps that the sums need, ending with NULL. */
extern const char *const tare_dump_sums_options[];

struct tare_function_costs {
    char *name;
    char *object; /* its file's name; NULL if several files have such a function */
    struct tare_costs costs;
};

/* One thread's running totals at each dump that its journal asked for. */
struct tare_readings {
    char *journal;
    struct tare_costs *items;
    size_t count;
};

/* How many processes' counts are not whole, by cause. */
struct tare_gaps {
    int unfinished;    /* killed, or still running */
    int threaded_exec; /* other threads' counts were lost at an exec */
    int unseen;        /* a fork or exec came without a dump */
};

struct tare_dump_sums {
    bool keep_functions;
    char creator[64];
    struct tare_costs totals;
    struct tare_function_costs *functions;
    size_t function_count;

    /* In order of appearance: the first is the command's own. */
    struct tare_process *processes;
    size_t process_count;

    struct tare_gaps earlier_gaps;
    struct tare_fork *forks;
    size_t fork_count;
    struct tare_name_table pids, function_names; /* number the processes and functions */
    void *readings_tree;
};

/* Start with zeroed sums. These say that a process began, that a program began in it, that it
 * left a dump unfinished, and that it dumped. */
int tare_dump_sums_process(struct tare_dump_sums *sums, int64_t pid);
int tare_dump_sums_program(struct tare_dump_sums *sums, int64_t pid);
int tare_dump_sums_spoil(struct tare_dump_sums *sums, int64_t pid);
int tare_dump_sums_add(struct tare_dump_sums *sums, struct tare_dump *dump);
void tare_dump_sums_clear(struct tare_dump_sums *sums);

int64_t tare_dump_sums_pid(const struct tare_dump_sums *sums, size_t process);
bool tare_dump_sums_finished(const struct tare_dump_sums *sums, size_t process);
struct tare_gaps tare_dump_sums_gaps(const struct tare_dump_sums *sums);
struct tare_readings *tare_dump_sums_readings(const struct tare_dump_sums *sums,
                                              const char *journal);
