/* A program of release 0.1: every function, macro and struct field of its hosted headers.
 *
 *     released_program regions|device|counters|cpus */
#include <tare.h>
#include <tare/counters.h>
#include <tare/device.h>
#include <tare/profile.h>

#include <err.h>
#include <errno.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define REQUIRE(condition) \
    ((condition) ? (void)0 : errx(1, "line %d: %s (%s)", __LINE__, #condition, tare_last_error()))
#define OK(call) REQUIRE((call) == 0)

enum { PAGES = 2000, SLACK = 200 /* for the faults of a sanitizer */ };

/* A copy that ends where memory does, so that touching a later release's fields faults. */
static void *at_edge(const void *object, size_t size)
{
    size_t page = (size_t)getpagesize();
    char *memory = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    OK(mprotect(memory + page, page, PROT_NONE));
    return memcpy(memory + page - size, object, size);
}
#define SIZED(type, ...) ((type *)at_edge(&(type){.size = sizeof(type), __VA_ARGS__}, sizeof(type)))

__attribute__((no_sanitize("address"))) static void touch_pages(void *count)
{
    size_t page = (size_t)getpagesize(), size = page * *(int *)count;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        ((volatile char *)memory)[at] = 1;
    munmap(memory, size);
}

static double value_of(const struct tare_profile *profile, const char *scope, const char *counter,
                       const char *figure)
{
    double value;
    OK(tare_profile_value(profile, scope, counter, figure, &value, NULL));
    return value;
}

static void regions(void)
{
    TARE_BEGIN("outer");
    TARE_END("outer");
    OK(tare_profile_reset());

    struct tare_region *handle = TARE_REGION("handle");
    for (int i = 0; i < 3; i++) {
        TARE_BEGIN("outer");
        for (int j = 0; j < 2; j++) {
            TARE_SCOPE("scope");
            TARE_BEGIN_REGION(handle);
            TARE_END_REGION(handle);
        }
        {
            TARE_SCOPE_REGION(handle);
            usleep(1000);
        }
        TARE_END("outer");
    }

    struct tare_profile *profile;
    OK(tare_profile_fetch(&profile));
    OK(tare_profile_save(profile, "regions.json", NULL));
    tare_profile_free(profile);
    OK(tare_profile_load(&profile, "regions.json"));
    REQUIRE(value_of(profile, "outer", NULL, "count") == 3);
    REQUIRE(value_of(profile, "scope/handle", NULL, "count") == 6);
    REQUIRE(value_of(profile, "outer/handle", NULL, "count") == 3);
    REQUIRE(value_of(profile, "outer/handle", "wall-time", "min") > 900e3);
    double value;
    REQUIRE(tare_profile_value(profile, "handle", NULL, "count", &value, NULL) == -ENOTUNIQ);
    REQUIRE(tare_profile_value(profile, "absent", NULL, "count", &value, NULL) == -ENOENT);
    REQUIRE(isnan(value) && strstr(tare_last_error(), "absent"));
    OK(tare_profile_print(profile, stdout, "csv"));
    tare_profile_free(profile);
}

static void device(void)
{
    struct tare_device *npu;
    OK(tare_device_new(&npu));
    const char *fused[] = {"conv", "relu"};
    const uint64_t weights[] = {3, 1};
    OK(tare_device_add(npu, SIZED(struct tare_record, .name = "LOAD", .engine = "dma",
                                  .work = TARE_WORK_TRANSFER, .start = 0, .end = 100,
                                  .dram_read_bytes = 4096, .sram_write_bytes = 2048, .sequence = 1,
                                  .layers = fused, .layer_count = 1)));
    OK(tare_device_add(npu, SIZED(struct tare_record, .name = "CONV", .engine = "mac",
                                  .work = TARE_WORK_COMPUTE, .start = 100, .end = 1100,
                                  .dram_write_bytes = 400, .sram_read_bytes = 800, .sequence = 2,
                                  .layers = fused, .weights = weights, .layer_count = 2)));
    REQUIRE(tare_device_add(
                npu, SIZED(struct tare_record, .engine = "mac", .start = 2, .end = 1)) == -EINVAL);

    static const char *const files[] = {[TARE_LEVEL_LAYER] = "layers.json",
                                        [TARE_LEVEL_RECORD] = "records.json",
                                        [TARE_LEVEL_ENGINE] = "engines.json"};
    for (enum tare_level level = TARE_LEVEL_LAYER; level <= TARE_LEVEL_ENGINE; level++) {
        struct tare_profile *profile;
        OK(tare_device_fold(npu,
                            SIZED(struct tare_fold_options, .name = "npu", .level = level,
                                  .total_cycles = 1200, .clock_hz = 1e9, .max_rows = 10),
                            &profile));
        OK(tare_profile_save(profile, files[level], "json"));
        if (level == TARE_LEVEL_LAYER) {
            double value;
            const char *status;
            OK(tare_profile_value(profile, "relu", "cycles", "total", &value, &status));
            REQUIRE(value == 250 && !strcmp(status, "apportioned"));
        }
        tare_profile_free(profile);
    }
    tare_device_free(npu);
}

static void count_faults(enum tare_target target, int id, const char *cpus)
{
    const struct tare_counters_options *options =
        SIZED(struct tare_counters_options, .events = "page-faults:u,wall-time", .target = target,
              .id = id, .cpus = cpus, .shares = target == TARE_TARGET_PROCESS || cpus);
    /* Others fault on a CPU too. */
    double most = cpus ? INFINITY : PAGES + SLACK;
    struct tare_counters *set;
    OK(tare_counters_open(&set, options));
    REQUIRE(!strcmp(tare_counters_name(set, 0), "page-faults:u") && !tare_counters_name(set, 2));
    REQUIRE(!tare_counters_unavailable(set, 0));

    struct tare_snapshot *before, *after;
    OK(tare_snapshot_new(&before, set));
    OK(tare_snapshot_new(&after, set));
    OK(tare_snapshot_take(before));
    touch_pages(&(int){PAGES});
    OK(tare_snapshot_take(after));

    struct tare_count *count = SIZED(struct tare_count, .reason = "unset");
    OK(tare_snapshot_subtract(after, before, 0, count));
    double faults = count->value;
    REQUIRE(faults >= PAGES && faults <= most && count->low == faults && count->high == faults);
    REQUIRE(count->coverage == 1 && !strcmp(count->status, "measured") && !count->reason);
    REQUIRE(count->size == sizeof *count);
    REQUIRE(tare_snapshot_subtract(before, after, 0, count) == -EINVAL);
    if (options->shares) {
        int owner;
        OK(tare_snapshot_share(after, before, 0, 0, &owner, count));
        REQUIRE(owner == (cpus ? sched_getcpu() : getpid()));
        REQUIRE(count->value >= PAGES && count->value <= most);
        REQUIRE(tare_snapshot_share(after, before, 2, 0, &owner, count) == -ENOENT);
    }

    struct tare_profile *profile;
    OK(tare_snapshot_profile(after, before, "span", &profile));
    REQUIRE(value_of(profile, "span", "page-faults:u", "total") == faults);
    tare_profile_free(profile);
    tare_snapshot_free(before);
    tare_snapshot_free(after);
    tare_counters_close(set);
}

static void counters(void)
{
    count_faults(TARE_TARGET_CALLING_THREAD, 0, NULL);
    count_faults(TARE_TARGET_PROCESS, getpid(), NULL);
    count_faults(TARE_TARGET_THREAD, gettid(), NULL);

    struct tare_profile *profile;
    OK(tare_counters_measure(SIZED(struct tare_counters_options, .events = "page-faults:u"),
                             "touch", touch_pages, &(int){PAGES}, &profile));
    REQUIRE(fabs(value_of(profile, "touch", "page-faults:u", "total") - PAGES) <= SLACK);
    tare_profile_free(profile);
}

static void one_cpu(void)
{
    int cpu = sched_getcpu();
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    OK(sched_setaffinity(0, sizeof only, &only));
    char list[16];
    snprintf(list, sizeof list, "%d", cpu);
    count_faults(TARE_TARGET_CPUS, 0, list);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } parts[] = {
        {"regions", regions}, {"device", device}, {"counters", counters}, {"cpus", one_cpu}};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (argc == 2 && !strcmp(argv[1], parts[i].name)) {
            parts[i].run();
            return 0;
        }
    errx(2, "usage: released_program regions|device|counters|cpus");
}
