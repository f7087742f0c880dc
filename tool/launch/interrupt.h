/* Ctrl-C and its kin end a measurement early, not tare. For the command only. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* From now on SIGINT, SIGTERM and SIGHUP are noted. Launching a command calls this too. */
void tare_interrupts_catch(void);
/* And a reader that leaves, as head does, counts as SIGTERM: tare's death would kill the command.
 */
void tare_interrupts_catch_pipe(void);
bool tare_reader_left(void);

/* The first such signal, or 0. It stays set, and no command starts after it. */
int tare_interrupted(void);
/* Lets commands start again, to clean up. */
void tare_interrupts_forget(void);
int tare_interrupt_count(void);
/* The terminal sends its signals to a whole process group, so the command has had this one. */
bool tare_interrupt_was_typed(void);
bool tare_interrupt_was_ignored(int number);

/* In a child: gives every signal the disposition that tare started with. */
void tare_interrupts_restore(void);

/* As pthread_create(), but signals stay with the thread that waits for the command. */
int tare_thread_start(pthread_t *thread, void *(*run)(void *), void *context);

int64_t tare_monotonic_ns(void);

/* Sleeps until `fd` is readable (true) or `other` is, the monotonic clock reaches `deadline`, or
 * there have been more than `known` interrupts. Either descriptor may be -1. */
bool tare_wait_readable(int fd, int other, int64_t deadline, int known);
