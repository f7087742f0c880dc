tare-counters(3)

# NAME

tare-counters - open a set of counters, take snapshots and subtract them

# SYNOPSIS

```
#include <tare/counters.h>

int tare_counters_open(struct tare_counters **set,
                       const struct tare_counters_options *options);
void tare_counters_close(struct tare_counters *set);
const char *tare_counters_name(const struct tare_counters *set, int counter);
const char *tare_counters_unavailable(const struct tare_counters *set,
                                      int counter);

int tare_snapshot_new(struct tare_snapshot **snapshot,
                      struct tare_counters *set);
void tare_snapshot_free(struct tare_snapshot *snapshot);
int tare_snapshot_take(struct tare_snapshot *snapshot);
int tare_snapshot_subtract(const struct tare_snapshot *after,
                           const struct tare_snapshot *before,
                           int counter, struct tare_count *count);
int tare_snapshot_share(struct tare_snapshot *after,
                        const struct tare_snapshot *before, int share,
                        int counter, int *id, struct tare_count *count);
int tare_snapshot_profile(const struct tare_snapshot *after,
                          const struct tare_snapshot *before,
                          const char *name, struct tare_profile **profile);

int tare_counters_measure(const struct tare_counters_options *options,
                          const char *name, void (*function)(void *context),
                          void *context, struct tare_profile **profile);
```

Compile and link with *pkg-config --cflags --libs tare*.

# OPTIONS

Set _size_ to the struct's size. Zero or NULL leaves another field at its
default. See *tare-profile*(3) for structs from other releases.

_events_
	As in *tare-list*(1). By default: wall-time, task-clock, page-faults and
	context-switches, then instructions, cycles, branches and cache misses as far
	as they fit at once.

_target_
	*TARE_TARGET_CALLING_THREAD*; *TARE_TARGET_THREAD*, the thread _id_;
	*TARE_TARGET_PROCESS*, the present and later threads of process _id_; or
	*TARE_TARGET_CPUS*. An _id_ of 0 is the caller.

_cpus_
	A list such as "0-3,8". By default, all.

_shares_
	If not 0, keep each thread's or CPU's share. A process then needs each event
	twice.

# DESCRIPTION

*tare_counters_open*
	Starts counting. An event that this machine cannot count keeps its place. If
	the events do not fit at once, the set starts a thread that reads
	sub-windows, from which estimates get their intervals.

*tare_counters_close*
	Stops counting. The set's snapshots can then only be freed. A forked child may
	call it without harm to the parent.

*tare_counters_name*
	Gives a counter's name, or NULL past the last one. Counters are numbered from
	0 in the order named, without repeats. A name gains ":u" where only user counts
	are allowed.

*tare_counters_unavailable*
	Gives the reason why a counter cannot count here, or NULL.

*tare_snapshot_new*, *tare_snapshot_free*
	Make and free a snapshot, which can be taken any number of times. Several
	threads may use one set, but not one snapshot, at once.

*tare_snapshot_take*
	Reads every counter. If it fails, the snapshot holds nothing.

*tare_snapshot_subtract*
	Fills _count_, whose _size_ the caller sets, with what was counted between two
	snapshots, their own work included. Its _status_ is "measured"; "estimated",
	with a 95% interval from _low_ to _high_ and the _coverage_; or "unavailable",
	with a _reason_ and NaN for a _value_.

*tare_snapshot_share*
	Does the same for one thread or CPU, and puts its number in _id_. A process
	has a share for each thread that was alive at _before_, and a last one with id
	0 for all that started later. That one is the total less the others, and can be
	slightly negative.

*tare_snapshot_profile*
	Makes a profile with one scope, its metrics, shares and findings. See
	*tare-profile*(3).

*tare_counters_measure*
	Calls _function_ once for each group of events that fits at once, and makes a
	profile in which nothing is scaled. Clocks and software events come from the
	first call. For the calling thread, the cost of an empty call is taken off.

# RETURN VALUE

0 or a negative error number. *tare_last_error*() gives the cause in words.

*-EINVAL*
	A faulty event list or option; a needed argument that is NULL; or snapshots
	that are untaken, out of order or of different sets.

*-E2BIG*
	Options from a newer header set a field that this library lacks.

*-ENODATA*
	That number was not counted.

*-ENOENT*
	There is no such share.

*-EPERM*
	A snapshot in a forked child, or on a thread other than the one that a
	calling-thread set counts.

*-EACCES*, *-ESRCH*, *-ENODEV*
	The target may not be counted, is gone, or is an offline CPU.

*-EMFILE*
	There are not enough descriptors for every thread or CPU.

*-EBADF*
	The program closed one of the set's descriptors.

# SEE ALSO

*tare-regions*(3), *tare-profile*(3), *tare-list*(1), *perf_event_open*(2)
