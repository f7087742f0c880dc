#include "bench/registry.h"

#include "base/array.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

static struct tare_benchmark *benchmarks;
static size_t count;
static bool starved, too_long;

void tare_bench_add_(const struct tare_bench_ *bench)
{
    for (size_t i = 0; i == 0 || i < bench->size_count; i++) {
        struct tare_bench_entry entry = {.version = TARE_WORKER_VERSION,
                                         .optimized = bench->optimized != 0,
                                         .size = TARE_ABSENT};
        struct tare_number suffix = {""};
        if (bench->size_count) {
            entry.size = (int64_t)bench->sizes[i];
            suffix = tare_number_printf("/%zu", bench->sizes[i]);
        }
        snprintf(entry.group, sizeof entry.group, "%s", bench->group);
        too_long |= snprintf(entry.name, sizeof entry.name, "%s/%s%s", bench->group, bench->variant,
                             suffix.text) >= (int)sizeof entry.name;
        starved |= TARE_APPEND(benchmarks, count, (struct tare_benchmark){bench, entry}) < 0;
    }
}

/* Constructors run in no promised order. */
static int by_place(const void *left, const void *right)
{
    const struct tare_benchmark *a = left, *b = right;
    return strcmp(a->defined->file, b->defined->file)
               ?: (a->defined->line - b->defined->line)
               ?: (a->entry.size > b->entry.size) - (a->entry.size < b->entry.size);
}

static bool matches(const char *filter, const struct tare_benchmark *benchmark)
{
    return !filter || fnmatch(filter, benchmark->entry.name, FNM_LEADING_DIR) == 0;
}

int tare_benchmarks_choose(const char *filter)
{
    if (starved)
        return tare_no_memory();
    if (too_long)
        return tare_fail(E2BIG, "a benchmark's name is over %d bytes", TARE_BENCH_NAME_SIZE - 1);
    if (count == 0)
        return tare_fail(ENOENT, "this program has no TARE_BENCH");
    /* Benchmarks that one macro defines share a line, and glibc's sort keeps their order. */
    qsort(benchmarks, count, sizeof *benchmarks, by_place);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (!matches(filter, &benchmarks[i]))
            continue;
        for (size_t j = 0; j < kept; j++)
            if (strcmp(benchmarks[j].entry.name, benchmarks[i].entry.name) == 0)
                return tare_fail(EEXIST, "%s:%d: %s is defined twice", benchmarks[i].defined->file,
                                 benchmarks[i].defined->line, benchmarks[i].entry.name);
        benchmarks[kept++] = benchmarks[i];
    }
    count = kept;
    return count ? 0 : tare_fail(ENOENT, "no benchmark matches '%s'; --list names them", filter);
}

const struct tare_benchmark *tare_benchmark_at(size_t place)
{
    return place < count ? &benchmarks[place] : NULL;
}
