tare-doctor(1)

# NAME

tare-doctor - check this machine's counters and settings

# SYNOPSIS

*tare doctor* [_options_]

# DESCRIPTION

Reports the PMU, this user's permissions, how many counters really run at once,
the NMI watchdog, hypervisor, frequency governor, boost, SMT and isolated CPUs,
and how counters are read and what that costs. Advice follows the table. It
changes no setting.

The self-test counts a loop of a million instructions, or a thousand page faults
where there is no PMU, and compares the count with the known answer.

# OPTIONS

*--self-test*
	Count such loops in every way that tare can: in user space, by *read*(2), in a
	new thread, as a command, on each core type, and multiplexed. Prints a short
	table for a bug report.

*--spin* _rounds_
	Only run the loop, of two instructions a round, for another tool to count.

*--strict*
	Exit 1 on a warning too, such as a missing PMU.

*--format* _format_
	*text*, *markdown*, *csv* or *json*.

*-o*, *--export* _file_
	Also write _file_. Its extension picks the format.

*-v*, *--verbose*
	Show all the columns, however narrow the terminal.

*--color* _when_
	*auto*, *always* or *never*.

*-h*, *--help*
	Show a summary of the options.

# EXIT STATUS

0; 1 if the self-test read a wrong count; 2 for bad usage or output that could
not be written; 141 if the reader of stdout left early.

# EXAMPLES

Stop a CI job on a runner that cannot count, and keep the reason:

```
tare doctor --strict -o machine.json
```

# SEE ALSO

*tare*(1), *tare-list*(1)
