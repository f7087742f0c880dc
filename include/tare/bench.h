/* Microbenchmarks that say whether one way is faster than another.
 *
 *     TARE_BENCH(sum, scalar)             group, variant: a group is compared with its first
 *     {
 *         fill(data);                     not measured
 *         TARE_ITEMS(n);                  the work of one iteration, if you like
 *         TARE_BENCH_LOOP { TARE_KEEP(sum_scalar(data, n)); }
 *     }
 *
 *     TARE_BENCH_SIZES(sort, quick, 100, 10000)
 *     {
 *         TARE_BENCH_LOOP {
 *             TARE_BENCH_FRESH { shuffle(data, TARE_SIZE); }      not measured either
 *             sort(data, TARE_SIZE);
 *         }
 *     }
 *
 * Build with `cc -O2 b.c $(pkg-config --cflags --libs tare-bench)`, which supplies main. Each
 * benchmark runs in a process of its own, so set-ups do not disturb each other's globals. It needs
 * C99 or C++11. Names that end in an underscore serve the macros: do not use them. */
#ifndef TARE_BENCH_H
#define TARE_BENCH_H

#include <stddef.h>
#include <tare.h>

#ifdef __cplusplus
extern "C" {
#endif

struct tare_bench_ {
    const char *group, *variant, *file;
    int line, optimized;
    void (*function)(size_t size);
    void (*rehearse)(int fresh);
    const size_t *sizes;
    size_t size_count;
};

void tare_bench_add_(const struct tare_bench_ *bench);
size_t tare_bench_next_(void);
void tare_bench_pause_(void);
void tare_bench_resume_(void);
extern long long tare_bench_items_;

#ifdef __cplusplus
}
#define TARE_CAST_(type, value) static_cast<type>(value)
#else
#define TARE_CAST_(type, value) ((type)(value))
#endif

/* Makes the compiler produce `value`, and forget what it knew of memory. Given an address, it must
 * also take what lies there as read and changed. */
#if defined(__cplusplus)
extern "C++" {
template <bool scalar> struct tare_keeper_ {
    template <class T> static inline __attribute__((always_inline)) void keep(const T &value)
    {
        __asm__ __volatile__(""
                             :
                             : "r"(&reinterpret_cast<const volatile char &>(value))
                             : "memory");
    }
};
template <> struct tare_keeper_<true> {
    template <class T> static inline __attribute__((always_inline)) void keep(T value)
    {
        __asm__ __volatile__("" : : "r"(value) : "memory");
    }
};
template <class T> static inline __attribute__((always_inline)) void tare_keep_(const T &value)
{
    tare_keeper_<!__is_class(T) && !__is_union(T) && sizeof(T) <= sizeof(void *)>::keep(value);
}
}
#define TARE_KEEP(...) tare_keep_(__VA_ARGS__)
#else
/* What fits a register stays in one. Classes from 12 are structs and unions. */
#define TARE_KEEP(...)                                                             \
    do {                                                                           \
        __extension__ __auto_type tare_kept_ = ((void)0, (__VA_ARGS__));           \
        enum {                                                                     \
            tare_in_memory_ = sizeof(__typeof__(tare_kept_)) > sizeof(void *) ||   \
                              __builtin_classify_type(tare_kept_) >= 12            \
        };                                                                         \
        __asm__ __volatile__(                                                      \
            ""                                                                     \
            :                                                                      \
            : "r"(__builtin_choose_expr(tare_in_memory_, &tare_kept_, tare_kept_)) \
            : "memory");                                                           \
    } while (0)
#endif

/* Outside the loop, the items of one iteration. Inside it, those of this iteration. */
#undef TARE_ITEMS
#define TARE_ITEMS(count) ((void)(tare_bench_items_ += TARE_CAST_(long long, count)))

/* The compiler cannot see the count, so it neither joins iterations nor drops them. */
#define TARE_BENCH_LOOP                                                      \
    for (size_t tare_left_ = tare_bench_next_(); tare_left_; __extension__({ \
             __asm__ __volatile__("" : "+r"(tare_left_));                    \
             if (__builtin_expect(!--tare_left_, 0))                         \
                 tare_left_ = tare_bench_next_();                            \
         }))

#define TARE_BENCH_FRESH                                          \
    for (int tare_fresh_ = (tare_bench_pause_(), 1); tare_fresh_; \
         tare_fresh_ = (tare_bench_resume_(), 0))

/* In TARE_BENCH_SIZES, the size in hand. */
#define TARE_SIZE (tare_size_ + 0)

/* Empty loops, compiled with the caller's flags, whose cost is taken off. */
__attribute__((unused, noinline, aligned(64))) static void tare_bench_rehearse_(int fresh)
{
    if (!fresh) {
        TARE_BENCH_LOOP
        {
        }
    } else {
        TARE_BENCH_LOOP
        {
            TARE_BENCH_FRESH
            {
            }
        }
    }
}

#ifdef __OPTIMIZE__
#define TARE_OPTIMIZED_ 1
#else
#define TARE_OPTIMIZED_ 0
#endif

/* The alignment gives equal variants equal places in their cache lines. */
#define TARE_BENCH_(id, group, variant, count, ...)                                         \
    __attribute__((noinline, aligned(64))) static void id(size_t);                          \
    __attribute__((constructor)) static void id##_add_(void)                                \
    {                                                                                       \
        static const size_t sizes[] = {__VA_ARGS__};                                        \
        static const struct tare_bench_ bench = {group,                                     \
                                                 variant,                                   \
                                                 __FILE__,                                  \
                                                 __LINE__,                                  \
                                                 TARE_OPTIMIZED_,                           \
                                                 id,                                        \
                                                 tare_bench_rehearse_,                      \
                                                 sizes,                                     \
                                                 (count) * sizeof sizes / sizeof sizes[0]}; \
        tare_bench_add_(&bench);                                                            \
    }                                                                                       \
    static void id(__attribute__((unused)) size_t tare_size_)

#define TARE_BENCH(group, variant) \
    TARE_BENCH_(tare_bench_##group##_0_##variant, #group, #variant, 0, 0)
/* One benchmark for each size, named group/variant/size. Equal sizes are compared. */
#define TARE_BENCH_SIZES(group, variant, ...) \
    TARE_BENCH_(tare_bench_##group##_0_##variant, #group, #variant, 1, __VA_ARGS__)

#endif
