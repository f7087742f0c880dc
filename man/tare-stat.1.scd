tare-stat(1)

# NAME

tare-stat - count a command and its regions, a process, a thread or a CPU

# SYNOPSIS

*tare stat* [_options_] [*--*] _command_ [_arguments_]

*tare stat* [_options_] *-p* _pids_ | *-t* _tids_ | *-C* _cpus_ | *-a* [*--* _command_]

# DESCRIPTION

Counts _command_ from exec to exit, with its threads and children, and reports
on stderr. Wall time, user and system time and peak RSS are always given.
Regions marked with *TARE_BEGIN* and *TARE_END* appear under the command, and
its counts are split into regions, probes and outside.

Without *-e* or *-M* it counts task-clock, context switches and migrations;
faults, instructions and cycles as user, kernel and total; and branch and cache
misses as far as they fit. That set never multiplexes.

What cannot be counted is marked unavailable, and a finding says why.

# OPTIONS

*-e*, *--event* _events_
	Events as *perf*(1) names them, with commas between. May be repeated. A name
	without *:u* or *:k* means user plus kernel. See *tare-list*(1).

*-M*, *--metrics* _metrics_
	Sets, metrics or _name_=_formula_. The events that they need are counted. The
	sets are core, branch, cache, tlb, stalls, topdown, power, memory, pcm and all.

*--topdown*
	The same as *-M topdown*.

*-d*, *--detailed*
	Add L1 data and LLC events; twice, L1 instruction and TLB events; three times,
	prefetches. Without *-e* or *-M* they join perf's default events.

*-r*, *--repeat* _n_
	Run _n_ times. From 2 on, events that do not fit at once are counted in
	further launches, so that all are measured. A single run estimates them, with
	a 95% interval, or withholds them if it is too short.

*--all-user*, *--all-kernel*
	Give names without a modifier *:u*, or *:k*.

*--pin* _cpu_
	Run the command on this CPU only.

*--pre* _command_, *--post* _command_
	Run _command_ in a shell before, or after, each launch. It is not counted. If
	it fails, so does tare.

*--region* _function_
	Make a region of each call of a function in the command or its libraries,
	with no rebuild. Repeatable. It uses uprobes, which need root or
	CAP_SYS_ADMIN, unless *--simulate* is given. With uprobes, a C++ exception
	that leaves the function aborts the program.

*--observer*
	Run 20 pairs, or as many as *-r* says, with the probes on and off. Report
	their real cost beside the calibrated one.

*-p*, *--pid* _pids_
	Count running processes, with their present and future threads. If one uses
	libtare and you may trace it, show the calls of its regions that ended
	meanwhile.

*-t*, *--tid* _tids_
	Count running threads.

*-C*, *--cpu* _cpus_
	Count all that runs on these CPUs, such as 0,2-3.

*-a*, *--all-cpus*
	Count all that runs on the machine. With any of these four, counting ends
	with _command_, or without one at Ctrl-C or when the tasks have exited.

*--per-thread*
	With those four, also give each thread's or CPU's share.

*-A*, *--no-aggr*, *--per-core*, *--per-socket*
	With *-a* or *-C*, give each CPU's, core's or socket's share.

*-G*, *--cgroup* _names_
	With *-a* or *-C*, count only in these cgroups, named by their paths under the
	cgroup mount. One name covers all events before it. Several go to those events
	in order, and an empty one stands for the whole machine.

*-D*, *--delay* _ms_
	Count from _ms_ milliseconds after the start, or in ranges such as
	10-20,30-40. With -1, wait for *--control* to enable counting.

*--control* *fd:*_ctl_[,_ack_] | *fifo:*_ctl_[,_ack_]
	Read the lines *enable*, *disable* and *ping* from _ctl_, and answer each on
	_ack_ as perf does. With this or *-D*, every figure covers only the time that
	was counted; regions, user and system time and peak RSS are left out.

*--timeout* _ms_
	End after _ms_ milliseconds, at least 10. The command gets SIGTERM, and the
	status is 0.

*--interval-count* _n_
	With *-I*, end likewise after _n_ intervals.

*-I*, *--interval-print* _ms_
	Also print the counts of every _ms_ milliseconds, and each region's calls
	with their mean, median, p99 and maximum.

*-x*, *--field-separator* _sep_
	Print the columns of *perf stat -x*: time (with *-I*), thread or CPUs (with
	a share), value, unit, event, cgroup (with *-G*),
	variance (with *-r*), run time, percent running, metric value, metric name.
	They go to the first text or CSV file named with *-o*, or else to stderr.

*-j*, *--json-output*
	Print the lines of *perf stat -j*, to the first file named with *-o*, or else
	to stderr.

*--append*
	Add to the files of *-o*, which must hold text or the rows of *-x* or *-j*.

*--simulate*
	Count on tare's own simulator, which needs no PMU.

*--functions*
	With *--simulate*, count by function, caller, call path and source line, for
	the command and for each region.

*--fixed-random*
	With *--simulate*, give the program the same random bytes in every run. Never
	use it on a program that makes keys.

*--icache*, *--dcache*, *--llcache* _size_,_ways_,_line_
	With *--simulate*, the caches to model.

*-o*, *--export* _file_
	Also write _file_, in the format of its extension: .json, .csv, .md, .html or
	.trace.json. May be repeated.

*--format* _format_
	*text*, *markdown*, *csv*, *json*, *html*, *perfetto*, or with *--functions*
	*callgrind* or *folded*: of the files, or
	without *-o* of what is printed.

*-v*, *--verbose*
	Show all the tables, rows and advice. See *tare*(1).

*--color* _when_
	*auto*, *always* or *never*.

*--strict*
	Exit with 124 if there is a warning.

*-h*, *--help*
	Print a summary of the options.

# SIGNALS

SIGINT, SIGTERM and SIGHUP end the command, and what was gathered is reported.
After a typed Ctrl-C, tare waits for the command until a second one. A signal
sent to tare alone is passed on, and SIGKILL follows after two seconds. Whatever
the command left running is then killed. Tasks named with *-p* or *-t* are never
signalled.

Ctrl-Z stops tare and the command. A run that was stopped and continued gets a
warning.

# EXIT STATUS

That of the command, or 128 plus its signal; with *-r*, that of the first run
that failed. 124 for a warning under *--strict*, 125 for tare's own errors, 126
if the command could not run, and 127 if it was not found.

# EXAMPLES

Ten runs, saved for *tare diff*:

	tare stat -r 10 -e cycles,instructions:u -o run.json -- ./app input

A server, every second until Ctrl-C:

	tare stat -p "$(pidof server)" -I 1000

One core, with a command pinned to it:

	tare stat -C 2 --pin 2 -- ./app

# SEE ALSO

*tare*(1), *tare-compare*(1), *tare-diff*(1), *tare-list*(1), *perf-stat*(1)
