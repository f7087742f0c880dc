tare-list(1)

# NAME

tare-list - show the events that open on this machine

# SYNOPSIS

*tare list* [_options_] [_word_...]

# DESCRIPTION

Tries each event as the calling user, and shows those that open. With words, it
shows events whose name, family or description has every one of them, and
searches vendors' events and tracepoints too. The families are *hardware*,
*cache*, *software*, *tool*, *pmu*, *vendor* and *tracepoint*.

# OPTIONS

*-a*, *--all*
	Also show events that do not open, and why.

*--names*
	Print only the names, of every family, one on each line.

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

# EVENTS

An event list has commas between events and groups.

*cycles*, *L1-dcache-load-misses*, *page-faults*, *wall-time*
	Generic, cache and software events, and tare's own.

*r01c2*
	A raw code, in hexadecimal.

_pmu_/_term_=_value_,.../ and _pmu_/_alias_/
	An event that sysfs describes.

*MEM_LOAD_RETIRED:L2_HIT*
	A vendor's name, through libpfm4.

*mem:*_address_[/_length_][:_access_]
	A breakpoint. The access is *r*, *w*, *rw* or *x*.

_system_:_name_
	A tracepoint.

_event_:u, _event_:k, _event_:h
	User, kernel or hypervisor only. A bare name means user plus kernel; where
	only user counts are allowed it becomes _event_:u, and a finding says so.

{_a_,_b_}:u or (_a_,_b_):u
	A group, counted at the same time where the hardware allows.

_event_/name=_label_/u
	A counter with a key of its own. Different labels count separately.

# EXIT STATUS

0; 2 for bad usage or output that could not be written; 141 if the reader of
stdout left early.

# EXAMPLES

```
tare list l2 miss
tare list --all cache
```

# SEE ALSO

*tare*(1), *tare-doctor*(1), *tare-stat*(1), *perf_event_open*(2)
