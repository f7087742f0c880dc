tare-diff(1)

# NAME

tare-diff - compare two stored results, or gate CI on them

# SYNOPSIS

*tare diff* [_options_] _before_ _after_

# DESCRIPTION

Reads all that *tare-report*(1) reads, including the output of *perf stat*, *poop*
and *hyperfine*, and tables of layers. One of the files may be - for stdin.

Scopes match by kind, path and position; a single command on each side matches
whatever its name. Regions, layers and functions are sorted by what they add to
one run, and those that one side lacks are listed.

Counters match by event, privilege and what they cover. Unlike ones, such as
user-only and user plus kernel, or simulated and measured, are not subtracted
and raise *scope-mismatch*. Different machines raise *host-mismatch*, and added
probes that change the result by more than they cost raise *observer-effect*.

Where both sides have cycles and instructions, each change of cycles is split
into instructions and cycles per instruction, and the report says which it was.

An interval needs three runs on each side. Stored runs were not paired, so it
allows for drift, and is wider than that of *tare-compare*(1).

# OPTIONS

*--fail-above* _counter_[._figure_]=_percent_
	Fail if the counter rose by more than _percent_: its mean, and for a region its
	total in a run as well. A _figure_ picks one of *mean*, *total*, *min*, *median*,
	*p99*, *p999* and *max*. New gated scopes count against the total of them all.
	An estimate is judged at the worse end of its interval. Fail also if the counter
	is missing, unavailable, mismatched or sampled with no interval, if a gated scope
	has gone or has a call that never ended, or if the command failed in _after_
	only. A bare name takes the fullest privilege that both sides share. May be
	repeated.

*--gate-scope* _pattern_
	Gate the scopes whose name or path (outer/inner) matches this shell pattern, in
	place of the outermost ones. May be repeated.

*--same* _percent_
	The band for the verdict *same*. The default is 1, or a gated counter's limit if
	that is lower.

*-o*, *--export* _file_, *--format* _format_, *-v*, *--verbose*, *--color* _when_, *--strict*
	As in *tare*(1). Markdown starts with the result, to suit a pull request.

*--max-size* _size_, *--max-rows* _n_, *--tick-cycles* _n_, *--level* _level_, *--columns* _list_
	As in *tare-report*(1).

# EXIT STATUS

0; 1 for a failed gate, or a warning under *--strict*; 2 for bad usage or input.

141, with no message, if the reader of stdout left early.

# EXAMPLES

Catch a regression of 0.1% on a machine with no PMU:

```
tare stat --simulate --functions -o before.json -- ./old input
tare stat --simulate --functions -o after.json -- ./new input
tare diff --fail-above instructions=0.05% -o comment.md before.json after.json
```

# SEE ALSO

*tare*(1), *tare-compare*(1), *tare-report*(1), *tare-layout*(1)
