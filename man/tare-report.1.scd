tare-report(1)

# NAME

tare-report - show, merge and audit profiles, logs, traces and device records

# SYNOPSIS

*tare report* [_options_] _file_...

# DESCRIPTION

Reads each _file_, works out metrics, audits the result and prints it. The
content picks the reader: a tare profile, the output of *perf stat* or *poop*,
the JSON of hyperfine or Google Benchmark, a Chrome trace, device records as CSV,
a firmware or Ethos-U
log, or a table of layers from Vela, OpenVINO, TensorRT, TensorFlow Lite, RKNN,
ST Edge AI, Nsight Systems or rocprof.
Gzip is unpacked, and *-* is stdin.

Several files are merged. Scopes match by kind, name and position. Their counts
add up, and metrics and the findings on regions and layers come from the new
sums. Counters that cover different things are refused, as are simulated and
measured runs of one command.

# OPTIONS

*-M*, *--metrics* _list_
	Also work out these metrics from the stored counters: sets (*core*, *branch*,
	*cache*, *tlb*, *stalls*, *pcm*, *all*), single metrics, or _name_=_formula_,
	with commas between.

*-o*, *--export* _file_
	Also write _file_. Its extension picks the format: .json, .csv, .md, .html or
	.trace.json. Any other gets text, except those of formats that tare does not
	write, such as .gz and .pdf. May be repeated; *-* is stdout.

*--format* text|markdown|csv|json|html|perfetto|gbench|callgrind|folded
	The format of the files, or without *-o* of what is printed.

*--color* auto|always|never
	The default is colour on a terminal.

*-v*, *--verbose*
	Show all the tables, rows and advice. See *tare*(1).

*--strict*
	Exit with status 1 if there is a warning.

*--max-size* _size_
	Refuse input larger than this once unpacked. The default is 1G.

*--max-rows* _n_
	How many layers or records get a scope of their own. The default is 10000.

*--tick-cycles* _n_
	The cycles in one tick of a firmware log.

*--level* layer|record|engine
	How to show device records or a trace. A stored profile keeps the level that
	it was made at.

*--columns* _role_=_title_[:_unit_],...
	Read any table of layers. It needs *name*, and *time* in *ns*, *us*, *ms*, *s* or
	*cycles*. Other roles are *operator*, *engine*, *start*, *end*, *mean*, *calls*, *macs*
	and *bytes*. *estimated* marks a prediction. *clock*=_hertz_ gives the clock, and alone
	applies to a table that tare knows.

*--peak-macs* _n_, *--peak-bandwidth* _n_
	The most multiply-accumulates, and bytes, in one cycle of the device. Layers
	get their share of that roof, and are ranked by the cycles that could be won.

# ENVIRONMENT

*COLUMNS*
	The width of the text, in place of the terminal's, or of 80.

*NO_COLOR*
	Turns off automatic colour.

# EXIT STATUS

0; 1 for a warning under *--strict*; 2 for bad usage or input; 141, with no
message, if the reader of stdout left early, as *head*(1) does.

# EXAMPLES

```
tare report run.json -o run.html
tare report worker-*.json
tare report -M 'faults-per-ms=1e6 * page-faults / wall-time' run.json
tare report --peak-macs 256 model_per-layer.csv
perf stat -x, -o perf.csv ./app && tare report --strict perf.csv
```

# SEE ALSO

*tare*(1), *tare-diff*(1), *tare-profile*(3), and profile.md, imports.md,
metrics.md and findings.md in the manual.
