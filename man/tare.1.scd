tare(1)

# NAME

tare - performance counters that say what they cover and what they cost

# SYNOPSIS

*tare* _command_ [_options_]

*tare* *--help* | *--version*

# DESCRIPTION

tare counts cycles, instructions, cache misses and time for a whole command, for
regions of code marked with *TARE_BEGIN* and *TARE_END*, for firmware, and for a
network's layers. Every source gives one kind of profile, which is audited and
can be shown, saved or compared.

Each number says what it covers: user code, the kernel or both, and a thread, a
process, a CPU or a device. It also has a status:

*measured*
	Counted throughout.

*estimated*
	Counted part of the time. Shown with *~*, and with an interval where the data
	supports one.

*apportioned*
	A share of a record that several layers have in common. Shown with *\**.

*unavailable*
	Not counted. It has a reason, and no number.

Findings say what may make a number misleading, with the evidence and what to do
next. A clean measurement has no warnings.

# COMMANDS

*stat*
	Count a command and its regions, a process or a CPU. See *tare-stat*(1).

*compare*
	Run commands in turn and say whether they differ. See *tare-compare*(1).

*report*
	Show and audit profiles, logs, traces and device records. See
	*tare-report*(1).

*diff*
	Compare two stored results, or gate CI on them. See *tare-diff*(1).

*layout*
	Tell changed code from moved code, and find cache conflicts. See
	*tare-layout*(1).

*list*
	Show the events that open on this machine. See *tare-list*(1).

*doctor*
	Check this machine's counters and settings. See *tare-doctor*(1).

*tare* _command_ *--help* lists a command's options, with examples.

# OUTPUT

*stat* prints to stderr, and the others to stdout. Where a command gives a
profile, it takes these options:

*-o*, *--export* _file_
	Also write _file_, which is replaced whole or not at all. Its extension picks
	the format: .json, .csv, .md, .html, or .trace.json for Perfetto.

*--format* _format_
	*text*, *markdown*, *csv*, *json*, *html*, *perfetto*, *gbench*, or with *--functions*
	*callgrind* or *folded*: of the files, or
	without *-o* of what is printed.

*-v*, *--verbose*
	Show all the tables, advice and columns, and up to 500 rows of a table. Without
	it, text gives the answer, every warning and the main tables, then the detail
	that fits in 40 lines, and its last line names the rest.

*--color* _when_
	*auto*, *always* or *never*.

*--strict*
	Fail if there is a warning.

# ENVIRONMENT

*NO_COLOR*
	Turns colour off, unless *--color always* is given.

*COLUMNS*
	The width of text output.

*TMPDIR*
	Where temporary files go.

The variables that start with *TARE\_* are read by programs that have regions.
See *tare-regions*(3).

# EXIT STATUS

*stat* exits as its command did; see *tare-stat*(1). The others exit with 0, with
1 for a failed gate or command, or with 2 for bad usage or input.

# EXAMPLES

Count a command:

	tare stat -- gzip -k notes.txt

See whether a change helped, and keep a page that shows it:

	tare compare -o change.html './old input' './new input'

Fail CI on a regression, on a machine with no hardware counters:

	tare stat --simulate -o after.json -- ./app

	tare diff --fail-above instructions=2% before.json after.json

# SEE ALSO

*tare-regions*(3), *tare-bench*(3), *perf-stat*(1), *perf_event_open*(2)

The manual is installed in share/doc/tare/docs.
