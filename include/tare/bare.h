/* tare on firmware: no libc, heap or floating point. It brings in the macros of tare.h.
 *
 *     tare_bare_start("kws");          optional: the first probe starts a run too
 *     TARE_BEGIN("filter");
 *     filter(samples);
 *     TARE_END("filter");
 *     tare_bare_report(uart_put);      a table, and lines for `tare report`
 *
 * Balanced regions may be used in interrupt handlers. Counters and table sizes are chosen when
 * tare's own files are compiled: see tare-bare(3). Names that end in an underscore serve the
 * macros: do not use them. */
#ifndef TARE_BARE_H
#define TARE_BARE_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A counter that the firmware reads itself. */
struct tare_bare_counter {
    const char *name; /* such as "cycles" or "bus-stalls" */
    const char *unit; /* "cycles", "ticks", "ns", "bytes" or "count" */
    unsigned bits;    /* it counts up and wraps at this width, 1 to 64 */
};

/* An event for one of RISC-V's mhpmcounters. */
struct tare_bare_event {
    const char *name;
    unsigned long selector; /* for mhpmevent, from the core's manual */
};

/* With TARE_BARE_USER_SOURCE, the firmware defines TARE_BARE_COUNTERS counters and their reader. */
extern const struct tare_bare_counter tare_bare_counters[];
uint64_t tare_bare_read(unsigned counter);

/* On RISC-V with TARE_BARE_COUNTERS above 2, the firmware defines the events from the third on. */
extern const struct tare_bare_event tare_bare_events[];

#ifdef TARE_DISABLE

#define tare_bare_start(name) ((void)sizeof(!(name)))
#define tare_bare_report(put) ((void)sizeof(0 ? (put) : 0))
#define tare_bare_enable_regions(on) ((void)sizeof(!(on)))
#define tare_bare_enable_layers(on) ((void)sizeof(!(on)))
#define tare_bare_tick() ((void)0)
#define tare_bare_switch(task, name) ((void)sizeof(!(task)), (void)sizeof(!(name)))
#define tare_bare_layer_begin(tag) ((void)sizeof(!(tag)), (uint32_t)0)
#define tare_bare_layer_end(handle) ((void)sizeof(handle))

#else

/* Forgets what was counted and begins a run. The first call also checks the counters and calibrates
 * the probes. The name is not copied; NULL keeps the last one. */
void tare_bare_start(const char *name);

/* Ends the run, prints it through `put`, and begins the next. */
void tare_bare_report(void (*put)(char));

/* Idle probes stay where they are, so that runs with and without them share one code layout. */
void tare_bare_enable_regions(bool on);
void tare_bare_enable_layers(bool on);

/* Keeps a narrow counter's wraps. Call it first thing in SysTick_Handler; for other counters, from
 * anywhere, at least once between wraps. */
void tare_bare_tick(void);

/* With TARE_BARE_TASKS, the kernel calls this as it switches to a task, which then has regions of
 * its own. `task` is any address that tells it from the others. The name is copied. */
void tare_bare_switch(const void *task, const char *name);

/* One event with its start and end. The tag is not copied. */
uint32_t tare_bare_layer_begin(const char *tag);
void tare_bare_layer_end(uint32_t handle);

/* One use of a macro, or a handle: its name and the table entry that it found last. */
struct tare_region {
    const char *name_;
    struct tare_node_ *node_;
};

extern struct tare_node_ tare_bare_aside_;
void tare_bare_begin_(struct tare_region *site);
void tare_bare_end_(const struct tare_region *site);
struct tare_region *tare_bare_region_(const char *name);

#if defined(__riscv) && !defined(__riscv_vector) && !defined(__PIC__)

#define TARE_CLOBBERS_E_ "memory", "ra", "t0", "t1", "t2", "a0", "a1", "a2", "a3", "a4", "a5"
#define TARE_CLOBBERS_I_ TARE_CLOBBERS_E_, "a6", "a7", "t3", "t4", "t5", "t6"
#if defined(__riscv_32e)
#define TARE_CLOBBERS_ TARE_CLOBBERS_E_
#elif !defined(__riscv_flen)
#define TARE_CLOBBERS_ TARE_CLOBBERS_I_
#else
#define TARE_CLOBBERS_                                                                             \
    TARE_CLOBBERS_I_, "f0", "f1", "f2", "f3", "f4", "f5", "f6", "f7", "f8", "f9", "f10", "f11",    \
        "f12", "f13", "f14", "f15", "f16", "f17", "f18", "f19", "f20", "f21", "f22", "f23", "f24", \
        "f25", "f26", "f27", "f28", "f29", "f30", "f31"
#endif

/* Each call is the same four instructions whatever the compiler, its flags and the linker do, so
 * that one calibration holds for all of them. */
#define TARE_CALL_(function, load, kind, site)                                                     \
    __asm__ volatile(".option push\n.option norelax\n" load "\ncall %1\n.option pop" ::kind(site), \
                     "i"(function)                                                                 \
                     : TARE_CLOBBERS_)
#define TARE_CALL_SITE_(function, site) TARE_CALL_(function, "lla a0, %0", "i", site)
#define TARE_CALL_HANDLE_(function, handle) TARE_CALL_(function, "mv a0, %0\nnop", "r", handle)

/* Optimised, a scope's site is a constant again. Otherwise, fetching it stands in for loading it.
 */
#if defined(__OPTIMIZE__) && !defined(__clang__)
#define TARE_LEAVE_(site)                                                                       \
    TARE_CALL_(tare_bare_end_, ".ifc %i0x,ix\nlla a0, %0\n.else\nmv a0, %0\nnop\n.endif", "ri", \
               site)
#elif defined(__OPTIMIZE__)
#define TARE_LEAVE_(site) TARE_CALL_(tare_bare_end_, "mv a0, %0", "r", site)
#elif __riscv_xlen == 32
#define TARE_LEAVE_(site) TARE_CALL_(tare_bare_end_, "lw a0, %0", "m", site)
#else
#define TARE_LEAVE_(site) TARE_CALL_(tare_bare_end_, "ld a0, %0", "m", site)
#endif

#else

#define TARE_CALL_SITE_(function, site) function(site)
#define TARE_CALL_HANDLE_(function, handle) function(handle)
#define TARE_LEAVE_(site) tare_bare_end_(site)

#endif

static inline __attribute__((always_inline)) void tare_leave_(const struct tare_region *const *site)
{
    TARE_LEAVE_(*site);
}

/* Not do-while, whose jumps an unoptimised build would count. */
#define TARE_BEGIN(name)                                                     \
    __extension__({                                                          \
        static struct tare_region tare_here_ = {"" name, &tare_bare_aside_}; \
        TARE_CALL_SITE_(tare_bare_begin_, &tare_here_);                      \
    })

#define TARE_END(name)                                                             \
    __extension__({                                                                \
        static const struct tare_region tare_here_ = {"" name, &tare_bare_aside_}; \
        TARE_CALL_SITE_(tare_bare_end_, &tare_here_);                              \
    })

#define TARE_SCOPE_(name, site)                                         \
    static struct tare_region site = {"" name, &tare_bare_aside_};      \
    __attribute__((cleanup(tare_leave_), unused))                       \
    const struct tare_region *const TARE_JOIN_(site, guard_) = &(site); \
    TARE_CALL_SITE_(tare_bare_begin_, &(site))

#define TARE_SCOPE_REGION_(region, handle)                                 \
    struct tare_region *const handle = (region);                           \
    __attribute__((cleanup(tare_leave_), unused))                          \
    const struct tare_region *const TARE_JOIN_(handle, guard_) = (handle); \
    TARE_BEGIN_REGION(handle)

#define TARE_SCOPE(name) TARE_SCOPE_(name, TARE_JOIN_(tare_scope_, __COUNTER__))

/* The name is copied, and equal names give the same region. The handle is never NULL: when there is
 * no room for the name, its calls are reported as dropped. */
#define TARE_REGION(name) tare_bare_region_(name)
#define TARE_BEGIN_REGION(region) TARE_CALL_HANDLE_(tare_bare_begin_, region)
#define TARE_END_REGION(region) TARE_CALL_HANDLE_(tare_bare_end_, region)
#define TARE_SCOPE_REGION(region) TARE_SCOPE_REGION_(region, TARE_JOIN_(tare_scope_, __COUNTER__))

#endif

#ifdef __cplusplus
}
#endif

/* Included on its own, this header still chooses the firmware macros. */
#ifndef TARE_H
#ifndef TARE_BARE
#define TARE_BARE 1
#endif
#include "../tare.h"
#endif

#endif
