#include "work.h"

#include "machine.h"
#include "unit.h"

#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

__attribute__((no_sanitize_address)) void touch_pages(int count)
{
    size_t page = (size_t)getpagesize(), size = (size_t)count * page;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        ((volatile char *)memory)[at] = 1;
    munmap(memory, size);
}

void spin(long instructions)
{
    __attribute__((unused)) long left = instructions / 2;
#if defined(__x86_64__)
    __asm__ volatile("1: dec %0\n jnz 1b" : "+r"(left) : : "cc");
#elif defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(left) : : "cc");
#endif
}

struct span span_begin(struct tare_counters_options options)
{
    if (strcmp(options.events, "wall-time") != 0 && !machine_counts(MACHINE_USER))
        skip();
    struct span span = {0};
    options.size = sizeof options;
    if (tare_counters_open(&span.set, &options) < 0)
        fail_msg("%s", tare_last_error());
    if (tare_counters_unavailable(span.set, 0))
        fail_msg("%s", tare_counters_unavailable(span.set, 0));
    assert_int_equal(tare_snapshot_new(&span.before, span.set), 0);
    assert_int_equal(tare_snapshot_new(&span.after, span.set), 0);
    /* The first use of code faults it in. */
    touch_pages(1);
    span_end(&span);
    assert_int_equal(tare_snapshot_take(span.before), 0);
    assert_int_equal(tare_snapshot_take(span.before), 0);
    return span;
}

void span_end(const struct span *span)
{
    assert_int_equal(tare_snapshot_take(span->after), 0);
}

struct tare_count span_count(const struct span *span, int counter)
{
    struct tare_count count = {.size = sizeof count};
    tare_snapshot_subtract(span->after, span->before, counter, &count);
    return count;
}

long span_measured(const struct span *span, int counter)
{
    struct tare_count count = span_count(span, counter);
    assert_string_equal(count.status, "measured");
    return (long)count.value;
}

void span_close(const struct span *span)
{
    tare_snapshot_free(span->before);
    tare_snapshot_free(span->after);
    tare_counters_close(span->set);
}

void pin(int cpu)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    assert_int_equal(sched_setaffinity(0, sizeof cpus, &cpus), 0);
}
