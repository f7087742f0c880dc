/* Fails each allocation in turn, alone and with all after it. A call must give -ENOMEM or the whole
 * result, and leak nothing. */
#include "failing_malloc.h"
#include "import/import.h"
#include "unit.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <tare.h>
#include <tare/counters.h>
#include <tare/device.h>
#include <unistd.h>

/* A trial leaves its result in one of these, or in the file at `saved`. */
static struct tare_profile *made;
static char *text;
static char saved[] = "/tmp/tare-memory-XXXXXX";

static const char *subject; /* a path or a format */
static struct tare_profile *loaded;
static FILE *stream;
static struct tare_counters_options options;

static char *as_json(void)
{
    char *json;
    assert_int_equal(tare_profile_json(made, &json), 0);
    return json;
}

/* What stays the same from one measurement to the next. */
static char *as_outline(void)
{
    char outline[4096] = "", *end = outline;
    for (size_t i = 0; i < made->scope_count; i++) {
        const struct tare_scope *scope = made->scopes[i];
        end += sprintf(end, "%s %ld %zu:", scope->name, (long)scope->count, scope->thread_count);
        for (size_t c = 0; c < scope->counter_count; c++)
            end += sprintf(end, " %s %d", scope->counters[c]->key, scope->counters[c]->status);
    }
    return strdup(outline);
}

static char *as_text(void)
{
    return strdup(text);
}

static char *as_saved(void)
{
    char *content = NULL;
    size_t room = 0;
    FILE *file = fopen(saved, "re");
    assert_true(file && getdelim(&content, &room, '\0', file) > 0);
    fclose(file);
    return content;
}

/* Gives NULL if the trial ran out of memory. */
static char *outcome(int result, char *(*describe)(void), long spared)
{
    if (result != 0 && (result != -ENOMEM || !strstr(tare_last_error(), "memory")))
        fail_msg("%s, allocation %ld: error %d: %s", subject, spared, result, tare_last_error());
    assert_true(result == 0 || (!made && !text));
    char *description = result == 0 ? describe() : NULL;
    tare_profile_free(made);
    free(text);
    made = NULL;
    text = NULL;
    return description;
}

static void fail_each(int (*trial)(void), char *(*describe)(void))
{
    char *whole = outcome(trial(), describe, -1);
    assert_non_null(whole);
    long refusals = 0, repeats = 0;
    for (long step = 0, failed = true; failed; step++) {
        long before = live_allocations(), spared = step / 2;
        fail_allocation(spared, step % 2);
        int result = trial();
        failed = stop_failing();
        char *got = outcome(result, describe, spared);
        for (size_t i = 0; got && (got[i] || whole[i]); i++)
            if (got[i] != whole[i])
                fail_msg("%s, allocation %ld: '%.80s', not '%.80s'", subject, spared, got + i,
                         whole + i);
        refusals += !got;
        free(got);
        /* A leak repeats, where a cache of libc's fills once. */
        long grown = live_allocations() - before;
        repeats = grown > 0 ? repeats + 1 : 0;
        if (repeats > 2)
            fail_msg("%s, allocation %ld: %ld leaked", subject, spared, grown);
        step -= repeats > 0;
    }
    assert_true(refusals > 0);
    free(whole);
}

static void fail_each_in_files(const char *pattern, int (*trial)(void))
{
    glob_t found;
    assert_int_equal(glob(pattern, GLOB_BRACE, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        subject = found.gl_pathv[i];
        fail_each(trial, as_json);
    }
    globfree(&found);
}

static int load(void)
{
    return tare_profile_load(&made, subject);
}

static int import(void)
{
    static const struct tare_import_options named = {.columns = "name=op,start=from:us,end=to:us"};
    return tare_import(subject, strstr(subject, "/columns.csv") ? &named : NULL, &made);
}

static int save(void)
{
    unlink(saved);
    return tare_profile_save(loaded, saved, subject);
}

static int print(void)
{
    rewind(stream);
    if (ftruncate(fileno(stream), 0) < 0)
        return -errno;
    return tare_profile_print(loaded, stream, subject);
}

static int get_json(void)
{
    return tare_profile_json(loaded, &text);
}

static void loading(void **state)
{
    (void)state;
    fail_each_in_files("released/version1.json", load);
}

static void importing(void **state)
{
    (void)state;
    fail_each_in_files("fuzz/seeds/{profile_json/"
                       "*.json,{hyperfine,poop,table,ethos_u,perf_stat,records,trace,firmware}/*}",
                       import);
}

static void writing(void **state)
{
    (void)state;
    static const struct {
        const char *path, *format;
        int (*trial)(void);
    } cases[] = {
        {"released/version1.json", "text", print},
        {"released/version1.json", "csv", print},
        {"fuzz/seeds/profile_json/comparison.json", "markdown", print},
        {"fuzz/seeds/profile_json/comparison.json", "html", print},
        {"fuzz/seeds/records/npu.csv", "text", print},
        {"fuzz/seeds/records/npu.csv", "json", get_json},
        {"fuzz/seeds/trace/own.json", "perfetto", print},
        {"fuzz/seeds/trace/own.json", "csv", save},
    };
    for (size_t i = 0; i < TARE_COUNT_OF(cases); i++) {
        assert_int_equal(tare_import(cases[i].path, NULL, &loaded), 0);
        subject = cases[i].format;
        stream = fopen(saved, "we");
        fail_each(cases[i].trial, cases[i].trial == get_json ? as_text : as_saved);
        fclose(stream);
        tare_profile_free(loaded);
    }
}

static int fold(void)
{
    static const char *const layers[] = {"conv", "relu"};
    struct tare_record record = {
        .size = sizeof record, .name = "CONV", .engine = "mac", .layers = layers};
    struct tare_device *device;
    int result = tare_device_new(&device);
    for (; result == 0 && record.layer_count <= 2; record.layer_count++) {
        record.end += 100;
        result = tare_device_add(device, &record);
    }
    result = result ?: tare_device_fold(device, NULL, &made);
    tare_device_free(device);
    return result;
}

static void folding(void **state)
{
    (void)state;
    subject = "device";
    fail_each(fold, as_json);
}

static int take_snapshots(void)
{
    struct tare_counters *set;
    struct tare_snapshot *before = NULL, *after = NULL;
    struct tare_count count = {.size = sizeof count};
    int result = tare_counters_open(&set, &options) ?: tare_snapshot_new(&before, set);
    result = result ?: tare_snapshot_new(&after, set) ?: tare_snapshot_take(before);
    result = result ?: tare_snapshot_take(after) ?: tare_snapshot_subtract(after, before, 0, &count);
    if (result == 0 && options.shares)
        result = tare_snapshot_share(after, before, 0, 0, NULL, &count);
    if (result == 0 || result == -ENODATA)
        result = tare_snapshot_profile(after, before, NULL, &made);
    tare_snapshot_free(before);
    tare_snapshot_free(after);
    tare_counters_close(set);
    return result;
}

static void nothing(void *context)
{
    (void)context;
}

static int measure(void)
{
    return tare_counters_measure(&options, NULL, nothing, NULL, &made);
}

static void counting(void **state)
{
    (void)state;
    subject = "counters";
    for (enum tare_target target = 0; target < TARE_TARGET_CPUS; target++) {
        options = (struct tare_counters_options){
            sizeof options, "wall-time,page-faults,instructions", target, 0, NULL, 0};
        fail_each(measure, as_outline);
        fail_each(take_snapshots, as_outline);
        options.shares = 1;
        fail_each(take_snapshots, as_outline);
    }
}

enum { RIGHT = 10, NONE_FAILED, WRONG };

static int start_regions(long spared, bool lasting)
{
    fail_allocation(spared, lasting);
    struct tare_region *region = tare_region_get("first");
    tare_region_begin(region);
    tare_region_end(region);
    bool failed = stop_failing();
    int result = tare_profile_fetch(&made);
    /* A probe has no result, so the profile says what it lost. */
    bool admitted = result == -ENOMEM || (result == 0 && strstr(as_json(), "Memory ran out"));
    if (failed && admitted)
        return RIGHT;
    bool whole = result == 0 && strcmp(as_outline(), "first 1 1: wall-time 0") == 0;
    return !whole ? WRONG : failed ? RIGHT : NONE_FAILED;
}

/* A process sets its regions up once, so each trial has its own. */
static void starting(void **state)
{
    (void)state;
    for (int step = 0, verdict = RIGHT; verdict != NONE_FAILED; step++) {
        pid_t child = fork();
        if (child == 0)
            _exit(start_regions(step / 2, step % 2));
        assert_int_equal(waitpid(child, &verdict, 0), child);
        verdict = WIFEXITED(verdict) ? WEXITSTATUS(verdict) : WRONG;
        if (verdict != RIGHT && verdict != NONE_FAILED)
            fail_msg("allocation %d", step / 2);
    }
}

static int fetch(void)
{
    int result = tare_profile_reset();
    TARE_BEGIN("outer");
    TARE_BEGIN("inner");
    TARE_END("inner");
    TARE_END("outer");
    return result ?: tare_profile_fetch(&made);
}

static void fetching(void **state)
{
    (void)state;
    subject = "regions";
    fail_each(fetch, as_outline);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loading),  cmocka_unit_test(importing), cmocka_unit_test(writing),
        cmocka_unit_test(folding),  cmocka_unit_test(counting),  cmocka_unit_test(starting),
        cmocka_unit_test(fetching),
    };
    setenv("TARE_OUTPUT", "/dev/null", 1);
    setenv("TARE_EVENTS", "wall-time", 1);
    const char *source = getenv("TARE_SOURCE");
    if (!source || chdir(source) || chdir("tests") || close(mkstemp(saved)))
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(saved);
    return failures;
}
