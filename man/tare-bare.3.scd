tare-bare(3)

# NAME

tare-bare - count regions and layers in firmware

# SYNOPSIS

```
#include <tare/bare.h>

void tare_bare_start(const char *name);
void tare_bare_report(void (*put)(char));
void tare_bare_enable_regions(bool on);
void tare_bare_enable_layers(bool on);
void tare_bare_tick(void);
void tare_bare_switch(const void *task, const char *name);
uint32_t tare_bare_layer_begin(const char *tag);
void tare_bare_layer_end(uint32_t handle);

#include <tare/tflm.h>           tare::LayerProfiler<Interface>
#include <tare/freertos.h>       the switch hook, for FreeRTOSConfig.h
#include <tare/compat/perf.h>    CFU Playground's perf_ calls
```

# DESCRIPTION

The macros of *tare-regions*(3) on RISC-V, Cortex-M or any processor with a counter. No
libc, heap or floating point is used. Compile _src/bare/\*.c_ from
_PREFIX/share/tare/firmware_ with its _include_ folder on the path, or in CMake
add that _src/bare_ as a subdirectory and link *tare::bare*.

*tare_bare_start*(_name_)
	Forgets what was counted and begins a run. The first call also checks that
	the counters advance and calibrates the probes; the first probe makes it if
	nothing else has. _name_ is not copied, and NULL keeps the last one.

*tare_bare_report*(_put_)
	Ends the run, prints a table and checksummed lines for *tare-report*(1)
	through _put_, and begins the next run. Regions still open are reported as
	unbalanced.

*tare_bare_enable_regions*(_on_), *tare_bare_enable_layers*(_on_)
	Switch probes without moving any code. A region that began while they were
	on is counted to its end. The *perf\_* counters follow the regions.

*tare_bare_tick*()
	Keeps a narrow counter's wraps. If the firmware runs SysTick, call it first
	thing in *SysTick_Handler*, and nowhere else. For other counters, call it
	from anywhere at least once between wraps.

*tare_bare_switch*(_task_, _name_)
	With *TARE_BARE_TASKS*, the kernel calls this when it has chosen the next
	task. _task_ is any address that tells it from the others, and _name_ is
	copied. Each task has regions of its own, which count its running time and
	also give their elapsed time.

*tare_bare_layer_begin*(_tag_), *tare_bare_layer_end*(_handle_)
	One event, kept with its start and end. _tag_ is not copied. The handle is
	valid until the run ends, even if the event was dropped.

*tare::LayerProfiler*<_Interface_>
	Has *BeginEvent*(_tag_) and *EndEvent*(_handle_), which call those two. Give
	*tflite::MicroProfilerInterface* as its base, or none.

Regions and layers that begin and end in an interrupt handler are safe there,
and so is *tare_bare_tick*(). The other calls are not. Use tare on one core.

On a core with caches, a count that its probes could have moved by more than 3%
is printed with its bounds.

# WHAT THE FIRMWARE MAY DEFINE

const struct tare_bare_event *tare_bare_events*[]
	On RISC-V with more than two counters: a _name_ and an _mhpmevent_ _selector_
	for each one from the third.

const struct tare_bare_counter *tare_bare_counters*[]
	With *TARE_BARE_USER_SOURCE*: each counter's _name_, _unit_ ("cycles",
	"ticks", "ns", "bytes" or "count") and width in _bits_.

uint64_t *tare_bare_read*(unsigned _counter_)
	With *TARE_BARE_USER_SOURCE*: that counter's value, which counts up. It is
	called with interrupts masked, and should take the same time on every call.

# OPTIONS

These are macros for compiling tare's files, with their defaults.

*TARE_BARE_COUNTERS* (2 on RISC-V, else 1)
	Counters that a probe reads, up to 8.

*TARE_BARE_STATISTICS* (0), *TARE_BARE_BINS* (256)
	Also keep min, max, standard deviation and histograms, in that many bins.

*TARE_BARE_REGIONS* (32), *TARE_BARE_DEPTH* (12), *TARE_BARE_LAYERS* (128)
	Sizes of the tables. What does not fit is reported.

*TARE_BARE_TASKS* (0)
	Tasks that *tare_bare_switch*() can tell apart.

*TARE_BARE_HANDLES* (16), *TARE_BARE_NAME_BYTES* (256)
	Room for the names given to *TARE_REGION*().

*TARE_BARE_TABLE* (1)
	0 leaves the readable table out.

*TARE_BARE_USER_SOURCE*, *TARE_BARE_SYSTICK*, *TARE_BARE_ESP32C3*, *TARE_BARE_CFU*=_N_
	Read the firmware's own counters, SysTick, Espressif's _mpccr_, or CFU
	Playground's counter _N_.

*TARE_BARE_LOCK*(), *TARE_BARE_UNLOCK*(_state_)
	Mask and restore interrupts, where tare's way does not apply.

*TARE_BARE_CONFIG*
	The quoted name of a header that sets the others.

# CFU PLAYGROUND'S CALLS

There are *NUM_PERF_COUNTERS* counters. They are the core's own eight if LiteX
defines *CONFIG_CPU_PERF_CSRS* or *TARE_PERF_CFU* is 1, and otherwise 64 sums of
tare's first counter. Defining *TARE_PERF_COUNTERS* asks for that many sums.
Other numbers are ignored and reported. Text goes to *putchar*, or to the
function that *TARE_PERF_PUTCHAR* names. Outside a LiteX build, *NPROFILE*
compiles the probes out.

*perf_enable_counter*(_n_), *perf_disable_counter*(_n_), *perf_set_counter_enable*(_n_, _on_)
	Start and stop counter _n_. Counters may overlap.

*perf_get_counter_enable*(_n_)
	Whether it is running.

*perf_get_counter64*(_n_), *perf_get_counter*(_n_)
	Its count, net of probes and never below 0. The second stops at 4294967295.

*perf_set_counter*(_n_, _cycles_)
	Sets its count.

*perf_get_start_count*(_n_), *perf_zero_start_counts*()
	How often it was started, and setting all of those to 0.

*perf_reset_all_counters*()
	Stops and clears every counter.

*perf_get_mcycle64*(), *perf_get_mcycle*(), *perf_set_mcycle*(_cycles_)
	tare's first counter, its low half, and moving what those two read. The
	first also keeps the wraps of the core's own counters.

*perf_reset_litex_timer*(), *perf_get_litex_timer*()
	With *USE_LITEX_TIMER*: start LiteX's timer at 4294967295, and read it. It
	counts down.

*perf_print_all_counters*()
	Stops every counter, and prints the first eight and any others in use.

*perf_print_human*(_value_), *perf_print_value*(_value_)
	Print a number rounded to k or M, and the second its exact value too.

*perf_test_menu*()
	Prints what a start and stop cost.

# SEE ALSO

*tare-regions*(3), *tare-report*(1), *tare-diff*(1), and _firmware.md_ in tare's manual
