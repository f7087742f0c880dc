tare-bench(3)

# NAME

TARE_BENCH, TARE_BENCH_SIZES, TARE_BENCH_LOOP, TARE_BENCH_FRESH, TARE_KEEP - paired microbenchmarks

# SYNOPSIS

```
#include <tare/bench.h>

TARE_BENCH(sum, scalar)
{
    fill(data);
    TARE_ITEMS(n);
    TARE_BENCH_LOOP { TARE_KEEP(sum_scalar(data, n)); }
}
```

cc -O2 b.c $(pkg-config --cflags --libs tare-bench)

# DESCRIPTION

The library supplies *main*. It runs a group's variants in short batches of
random order, takes the loop's cost off, and compares each variant with the
first, with the verdicts of *tare-compare*(1).

Each benchmark runs in a process of its own, and its function is called once in
each of up to 24 such processes. Counters cover the thread that runs the loop.

Where times differ and instructions cannot be counted, *tare stat --simulate* is
run from PATH, to tell whether placement alone may be the cause.

*TARE_BENCH*(_group_, _variant_) { ... }
	Defines the benchmark _group_/_variant_. Both are identifiers.

*TARE_BENCH_SIZES*(_group_, _variant_, _size_...) { ... }
	Defines _group_/_variant_/_size_ for each constant, which the body reads as
	*TARE_SIZE*. Equal sizes are compared.

*TARE_BENCH_LOOP* { ... }
	What is measured. There must be exactly one, not left by *break* or *return*.

*TARE_BENCH_FRESH* { ... }
	Inside the loop, a block that is not measured.

*TARE_KEEP*(_value_)
	Makes the compiler produce _value_, and forget what it knew of memory. Given an
	address, it must also take what lies there as read and changed.

*TARE_ITEMS*(_count_)
	Outside the loop, the work of one iteration. Inside it, that of this iteration.

# OPTIONS

*-d*, *--duration* _ms_
	Time for each variant. The default is 500.

*-e*, *--events* _events_
	As in *tare-stat*(1). The first is the headline. They must fit the CPU at once.

*--filter* _glob_
	Run the benchmarks whose name, or its part before a slash, matches.

*--list*
	Name them, and run none.

*--same* _percent_, *--seed* _n_
	As in *tare-compare*(1).

*--iterations* _n_
	How many to count under *tare stat --simulate*. The default is 20.

*-o*, *--export* _file_, *--format* _format_, *-v*, *--verbose*, *--strict*
	As in *tare*(1). *gbench*, or a name that ends in .gbench.json, gives Google
	Benchmark's JSON.

# EXIT STATUS

0 whatever the verdicts; 1 if a benchmark failed, or for a warning under
*--strict*; 2 for bad usage. After SIGINT the finished groups are reported, and
the status is 130.

# EXAMPLES

	./b --filter sort -o sort.md

	tare compare --bench ./old-b ./new-b

	tare stat --simulate -o counts.json -- ./b

# SEE ALSO

*tare-compare*(1), *tare-diff*(1), *tare-regions*(3)
