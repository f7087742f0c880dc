/* tare: count what a region of code does.
 *
 *     TARE_BEGIN("parse");                        no set-up call; any thread; regions nest
 *     parse(message);
 *     TARE_END("parse");
 *
 *     { TARE_SCOPE("reply"); reply(message); }    ends with the block
 *
 * TARE_BEGIN_ALL, TARE_END_ALL and TARE_SCOPE_ALL count every thread of the process.
 *
 * All those take string literals. A name made at run time is first turned into a handle:
 *
 *     struct tare_region *region = TARE_REGION(name);
 *     TARE_BEGIN_REGION(region);
 *     TARE_END_REGION(region);                    or TARE_SCOPE_REGION(region);
 *
 * Inside a region, and about its innermost open call:
 *
 *     TARE_ITEMS(rows);                           adds to its work, for costs per item and rates
 *     TARE_TAG(request_id);                       kept with it, if it is among the ten slowest
 *
 * Other languages call the functions named tare_region_*() instead.
 *
 * Build with `cc app.c $(pkg-config --cflags --libs tare)`. A table appears on stderr at exit, or
 * the regions join the profile of `tare stat`. With -DTARE_DISABLE the macros evaluate no argument
 * and nothing needs linking. Names that end in an underscore serve the macros: do not use them. */
#ifndef TARE_H
#define TARE_H

#define TARE_JOIN2_(a, b) a##b
#define TARE_JOIN_(a, b) TARE_JOIN2_(a, b)

#if defined(TARE_DISABLE)

struct tare_region;
#if defined(__cplusplus) && __cplusplus >= 201103L
#define TARE_NO_REGION_ static_cast<tare_region *>(nullptr)
#else
#define TARE_NO_REGION_ ((struct tare_region *)0)
#endif
#define TARE_BEGIN(name) ((void)sizeof("" name))
#define TARE_END(name) ((void)sizeof("" name))
#define TARE_SCOPE(name) ((void)sizeof("" name))
#define TARE_REGION(name) ((void)sizeof(!(name)), TARE_NO_REGION_)
#define TARE_BEGIN_REGION(region) ((void)sizeof(!(region)))
#define TARE_END_REGION(region) ((void)sizeof(!(region)))
#define TARE_SCOPE_REGION(region) ((void)sizeof(!(region)))
#if defined(TARE_BARE) || !__STDC_HOSTED__ || !defined(__linux__)
#include "tare/bare.h"
#endif

#elif defined(TARE_BARE) || !__STDC_HOSTED__ || !defined(__linux__)

#include "tare/bare.h"

#else

#include "tare/api.h"

/* One use of a macro. Its first call puts the fastest probe for this process in `probe`. */
struct tare_site_ {
    void (*probe)(struct tare_site_ *);
    unsigned long tag;
    const char *name;
    void (*rehearse)(const struct tare_site_ *, int);
};

struct tare_region {
    struct tare_site_ begin_, end_;
};

TARE_API void tare_first_begin_(struct tare_site_ *site);
TARE_API void tare_first_end_(struct tare_site_ *site);
TARE_API void tare_begin_all_(struct tare_site_ *site);
TARE_API void tare_end_all_(struct tare_site_ *site);
TARE_API struct tare_region *tare_region_(const char *name,
                                          void (*rehearse)(const struct tare_site_ *, int));
/* For bindings. On the first call, `rehearse` runs so many empty regions as their users would. */
TARE_API struct tare_region *tare_binding_region_(const char *name,
                                                  void (*rehearse)(struct tare_region *, int));

/* `site` is evaluated once, so that unoptimised scopes and handles cost what was calibrated. */
#define TARE_PROBE_(site)                                        \
    do {                                                         \
        struct tare_site_ *tare_at_ = (site);                    \
        void (*tare_probe_)(struct tare_site_ *) =               \
            __atomic_load_n(&tare_at_->probe, __ATOMIC_RELAXED); \
        if (__builtin_expect(!!tare_probe_, 1))                  \
            tare_probe_(tare_at_);                               \
    } while (0)

/* Empty regions for calibration. It is compiled with the caller's compiler and flags, so that the
 * instructions around each probe are the ones that the caller's regions have. */
__attribute__((unused)) static void tare_rehearse_(const struct tare_site_ *sites, int calls)
{
    static struct tare_site_ begin, end;
    begin = sites[0];
    end = sites[1];
    do {
        TARE_PROBE_(&begin);
        TARE_PROBE_(&end);
        TARE_PROBE_(&begin);
        TARE_PROBE_(&end);
    } while ((calls -= 2) > 0);
}

static __inline__ __attribute__((always_inline)) void tare_leave_(struct tare_site_ **end)
{
    TARE_PROBE_(*end);
}

#define TARE_SITE_(first, name)                                                    \
    do {                                                                           \
        static struct tare_site_ tare_here_ = {first, 0, "" name, tare_rehearse_}; \
        TARE_PROBE_(&tare_here_);                                                  \
    } while (0)

#define TARE_SCOPE_(begin_probe, end_probe, name, end)                                         \
    static struct tare_site_ end = {end_probe, 0, "" name, tare_rehearse_};                    \
    __attribute__((cleanup(tare_leave_), unused)) struct tare_site_ *TARE_JOIN_(end, guard_) = \
        &(end);                                                                                \
    TARE_SITE_(begin_probe, name)

#define TARE_SCOPE_REGION_(region, handle)                                                        \
    struct tare_region *const handle = (region);                                                  \
    __attribute__((cleanup(tare_leave_), unused)) struct tare_site_ *TARE_JOIN_(handle, guard_) = \
        &(handle)->end_;                                                                          \
    TARE_BEGIN_REGION(handle)

/* The three macros for a handle as functions, whose own cost is taken off likewise. Handles and
 * calls of both kinds mix freely. A NULL name or region counts nothing. */
TARE_API struct tare_region *tare_region_get(const char *name);
TARE_API void tare_region_begin(struct tare_region *region);
TARE_API void tare_region_end(struct tare_region *region);
/* TARE_ITEMS and TARE_TAG. Outside any region they do nothing. */
TARE_API void tare_region_items(__UINT64_TYPE__ count);
TARE_API void tare_region_tag(__UINT64_TYPE__ tag);

#define TARE_BEGIN(name) TARE_SITE_(tare_first_begin_, name)
#define TARE_END(name) TARE_SITE_(tare_first_end_, name)
#define TARE_SCOPE(name) \
    TARE_SCOPE_(tare_first_begin_, tare_first_end_, name, TARE_JOIN_(tare_scope_, __COUNTER__))

/* Each pair takes some microseconds, and may call malloc. */
#define TARE_BEGIN_ALL(name) TARE_SITE_(tare_begin_all_, name)
#define TARE_END_ALL(name) TARE_SITE_(tare_end_all_, name)
#define TARE_SCOPE_ALL(name) \
    TARE_SCOPE_(tare_begin_all_, tare_end_all_, name, TARE_JOIN_(tare_scope_, __COUNTER__))

/* The name is copied. Equal names give the same region, as a literal does. The handle is never
 * NULL, needs no freeing and works on any thread. */
#define TARE_REGION(name) tare_region_(name, tare_rehearse_)
#define TARE_BEGIN_REGION(region) TARE_PROBE_(&(region)->begin_)
#define TARE_END_REGION(region) TARE_PROBE_(&(region)->end_)
#define TARE_SCOPE_REGION(region) TARE_SCOPE_REGION_(region, TARE_JOIN_(tare_scope_, __COUNTER__))

#endif

/* So that the macros are calibrated with the caller's flags, also where this call comes first. */
#define tare_region_get(name) TARE_REGION(name)
#if defined(TARE_DISABLE) || defined(TARE_BARE) || !__STDC_HOSTED__ || !defined(__linux__)
#define tare_region_begin(region) TARE_BEGIN_REGION(region)
#define tare_region_end(region) TARE_END_REGION(region)
#define tare_region_items(count) ((void)sizeof(!(count)))
#define tare_region_tag(tag) ((void)sizeof(!(tag)))
#define TARE_BEGIN_ALL(name) TARE_BEGIN(name)
#define TARE_END_ALL(name) TARE_END(name)
#define TARE_SCOPE_ALL(name) TARE_SCOPE(name)
#else
/* Through a pointer that is set at load: a region would count a first call's lazy binding. */
#define TARE_CALL_(function, type, argument)                       \
    __extension__({                                                \
        static void (*const volatile tare_call_)(type) = function; \
        tare_call_(argument);                                      \
    })
#define tare_region_begin(region) TARE_CALL_(tare_region_begin, struct tare_region *, region)
#define tare_region_end(region) TARE_CALL_(tare_region_end, struct tare_region *, region)
#define tare_region_items(count) TARE_CALL_(tare_region_items, __UINT64_TYPE__, count)
#define tare_region_tag(tag) TARE_CALL_(tare_region_tag, __UINT64_TYPE__, tag)
#endif

/* In firmware these two evaluate nothing and do nothing. */
#define TARE_ITEMS(count) tare_region_items(count)
#define TARE_TAG(tag) tare_region_tag(tag)

#endif
