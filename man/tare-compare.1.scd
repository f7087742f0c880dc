tare-compare(1)

# NAME

tare-compare - run commands side by side and say whether they differ

# SYNOPSIS

*tare compare* [_options_] '_command_' ['_command_'...]

# DESCRIPTION

Runs each command once in every round, in random order, and compares each with
the first, or with its like under *-L* or *--revs*: wall time, CPU time, peak RSS, counters and regions. The report goes
to stdout, and progress to stderr if that is a terminal.

Each change has an interval and a verdict: *same* if the interval lies within
±1%, else *more* or *less* if it excludes zero, else *unresolved*, with about
how long resolving it would take. A report's intervals hold together with at
least 95% confidence.

Commands run without a shell. Quotes, variables, ~ and wildcards work.

On a busy machine, the change in wall time leaves out waits for a CPU, if the
commands neither sleep nor run threads side by side. The report says so.

# OPTIONS

*-e*, *--events* _events_
	Count these, as in *tare-stat*(1), in place of the default counters. The first
	becomes the headline in place of wall time. May be repeated.

*-M*, *--metrics* _metrics_
	As in *tare-stat*(1).

*-d*, *--duration* _ms_
	Time to spend on each command, with at least 3 runs. The default is 5000, with
	at least 10.

*-r*, *--runs* _n_
	Run each command _n_ times, or until *-d* is up if that is given too. With
	*--layouts*, _n_ is rounded up so that every layout runs equally often.

*-m*, *--min-runs* _n_, *--max-runs* _n_
	Bounds on the runs that *-d* leads to. *--max-runs* has no letter.

*-w*, *--warmup* _n_
	Runs of each command and layout to discard first. The default is 1.

*-f*, *--allow-failures*, *-i*, *--ignore-failure*
	Go on when a command fails. Failed runs are counted and marked. Otherwise the
	first failure ends the comparison and shows the command's stderr.

*--seed* _n_
	Repeat the order and the offsets of an earlier comparison.

*--same* _percent_
	The band for the verdict *same*. The default is 1.

*-n*, *--command-name* _name_
	Name the next command. May be repeated.

*-L*, *--parameter-list* _var_ _values_
	Put each of the comma-separated _values_ for {_var_} in the commands, names and
	hooks. \\, is a comma. Several lists give every combination, up to 256 commands.
	Several commands are compared with the first at each value, and a single one
	with its first value. Numeric values also show how cost grows.

*-P*, *--parameter-scan* _var_ _min_ _max_, *-D*, *--parameter-step-size* _step_
	As *-L*, for the numbers from _min_ to _max_. The default step is 1.

*--reference* _command_
	Put this command first, and compare the others with it. Unless it names a
	parameter, it is one command for all values.

*-S*, *--shell* _shell_
	Run commands and hooks through _shell_ *-c*. The shell's own time is counted.
	*none* and *-N* ask for the default.

*-s*, *--setup* _script_
	Run before any command does, once for each different text that *-L* gives.

*-p*, *--prepare* _script_
	Run before every run. Give it once, or once for each command.

*-C*, *--conclude* _script_
	Run after every run. Give it once, or once for each command.

*-c*, *--cleanup* _script_
	Run at the end, also after a failure or Ctrl-C.

*--input* *null*|_file_
	The commands' stdin. Each run reads it from the start.

*--output* *null*|*pipe*|*inherit*|_file_
	The commands' stdout. A file holds the last run's. For the report, see *-o*.

*--show-output*
	The same as *--output inherit*, which shows stderr too.

*--pin* _cpus_
	Run the commands on these CPUs, such as 2 or 0-3,8. Builds are not pinned.

*-u*, *--time-unit* *ns*|*us*|*ms*|*s*
	Show the tables' times in this unit. hyperfine's names work too.

*--bench*
	The commands are builds of a *tare-bench*(3) program. Benchmarks of one name
	take turns in short batches, for *-d* each (default 500), in 10 to 24 new
	processes.

*--revs* _revision_,... [*--build* _script_]
	Check each git revision out in a temporary worktree, run _script_ there, and run
	the hooks and commands there. *.* is a copy of the working tree: the files that
	git tracks or would add. Each command is compared with itself in the first
	revision.

*--fail-above* _counter_[._figure_]=_percent_, *--gate-scope* _name_
	As in *tare-diff*(1). A mean that was not simulated, or depends on random
	bytes, passes only if the whole
	interval of its change is within the limit.

*--layouts* _n_ *--build* _script_
	Run _script_ with {seed} from 1 to _n_, and take each build as one sample. The
	commands name their build with {seed} too. *layout-sensitive* is raised when
	layouts differ as much as the commands do.

*--region* _function_
	As in *tare-stat*(1).

*--simulate*, *--functions*, *--fixed-random*, *--icache*, *--dcache*, *--llcache*
	As in *tare-stat*(1). The default is then one run and no warm-up, and there are
	no times.

*-o*, *--export* _file_, *--format* _format_, *-v*, *--verbose*, *--color* _when_, *--strict*
	As in *tare*(1).

# ENVIRONMENT

Commands get *TARE_PADDING*, whose length moves their stack. It varies from round
to round, equally for all commands.

# EXIT STATUS

0 whatever the verdict; 1 if a command, a hook, a benchmark or a gate failed, or for a warning under
*--strict*; 2 for bad usage. After SIGINT, SIGTERM or SIGHUP the runs so far are
reported, nothing is left running, and the status is 128 plus the signal.

141, with no message, if the reader of stdout left early.

# EXAMPLES

	tare compare './old input' './new input'

	tare compare -L level 1,6,9 'gzip -{level} -c notes.txt'

	tare compare --revs main,. --build make --simulate --fail-above instructions=1% ./app

	tare compare --layouts 12 --build 'make SEED={seed}' ./old-{seed} ./new-{seed}

# SEE ALSO

*tare*(1), *tare-diff*(1), *tare-stat*(1), *tare-layout*(1), *tare-bench*(3)
