tare-regions(3)

# NAME

TARE_BEGIN, TARE_END, TARE_SCOPE, TARE_BEGIN_ALL, TARE_END_ALL, TARE_SCOPE_ALL, TARE_REGION,
TARE_BEGIN_REGION, TARE_END_REGION, TARE_SCOPE_REGION, TARE_ITEMS, TARE_TAG, tare_region_get,
tare_region_begin, tare_region_end, tare_region_items, tare_region_tag - count what a region of code does

# SYNOPSIS

```
#include <tare.h>

TARE_BEGIN("name");
TARE_END("name");
TARE_SCOPE("name");

TARE_BEGIN_ALL("name");
TARE_END_ALL("name");
TARE_SCOPE_ALL("name");

struct tare_region *region = TARE_REGION(const char *name);
TARE_BEGIN_REGION(region);
TARE_END_REGION(region);
TARE_SCOPE_REGION(region);

TARE_ITEMS(uint64_t count);
TARE_TAG(uint64_t tag);

struct tare_region *tare_region_get(const char *name);
void tare_region_begin(struct tare_region *region);
void tare_region_end(struct tare_region *region);
void tare_region_items(uint64_t count);
void tare_region_tag(uint64_t tag);

const char *tare_last_error(void);
```

Build with *pkg-config --cflags --libs tare*.

# DESCRIPTION

A region counts its calling thread, net of the probes' own cost. Regions nest and recurse, on any
thread, with no set-up call. The profile goes to stderr at exit, to *TARE_OUTPUT*, or into that of
*tare-stat*(1). Probes do not change _errno_, and are not for signal handlers.

*TARE_BEGIN*, *TARE_END*
	Begin and end a region on one thread. The name is a string literal.

*TARE_SCOPE*
	Begins a region that ends with the block. In C89 it goes right after the block's declarations.

*TARE_BEGIN_ALL*, *TARE_END_ALL*, *TARE_SCOPE_ALL*
	The same three, for a region that counts every thread of the process, and gives each one's
	share. They take some microseconds, and call *malloc*(3).

*TARE_REGION*
	Gives the handle for a name made at run time. The name is copied, and equal names are one
	region. The handle is never NULL, needs no freeing and works on any thread.

*TARE_BEGIN_REGION*, *TARE_END_REGION*, *TARE_SCOPE_REGION*
	The same three, for a handle.

*tare_region_get*, *tare_region_begin*, *tare_region_end*
	The macros for a handle as exported functions, for other languages. Their own cost is taken
	off likewise, and the two kinds mix freely. A NULL name or region counts nothing. With
	*-DTARE_DISABLE* and in firmware the names stand for the macros.

*TARE_ITEMS*, *tare_region_items*
	Adds to the work of the thread's innermost open call. The report gives costs for each item,
	and items a second.

*TARE_TAG*, *tare_region_tag*
	Gives that call a number, which is kept if the call is among its region's ten slowest. These
	and the items do nothing outside a region, or in firmware.

*tare_last_error*
	Gives in words why the calling thread's last failed tare call failed.

With *-DTARE_DISABLE* the macros evaluate no argument, and nothing needs linking. Names that end in
an underscore serve the macros and are not for direct use.

# ENVIRONMENT

*TARE_EVENTS*, *TARE_METRICS*
	As *-e* and *-M* of *tare-stat*(1). Wall time is always counted.

*TARE_OUTPUT*
	Where the profile goes at exit. The extension picks the format. *%p* is the pid, and
	without it a child process adds its own. *%r* is the MPI rank. An earlier profile of the same
	run is kept beside the file, with a number before the extension.

*TARE_TRACE*=_N_
	Also keep the first _N_ calls of each thread.

*TARE_SAMPLE*=_N_
	Measure one call in _N_, at random. Totals become estimates.

*TARE_READ*=syscall
	Read counters with *read*(2), even where there is a cheaper way.

*TARE_READ*=clock
	Never call *perf_event_open*(2), on which a seccomp filter may kill the program.

*TARE_REGIONS*=off
	Leave the probes idle.

# SEE ALSO

*tare*(1), *tare-profile*(3), *tare-counters*(3), *tare-bare*(3)
