#include "simulate/engine.h"

#include "base/array.h"
#include "launch/launch.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LOG_PREFIX "log."
#define UNLOADABLE                                                                             \
    "a program that is not a 64-bit one for this machine's CPU, or has over 1.8 GB of static " \
    "data, which it should take from malloc instead"

static const char *const fixed_options[] = {
    "--tool=tare",
    "--command-line-only=yes", /* no .valgrindrc or VALGRIND_OPTS, so that machines agree */
    "--quiet",
    "--sigill-diagnostics=yes",
    "--vgdb=no", /* it would leave pipes in /tmp after a kill */
    "--trace-children=yes",
    "--show-below-main=yes",
    "--main-stacksize=1073741824", /* Valgrind would stop at 16 MB, whatever the program's limit */
    "--sim-hints=fallback-llsc",   /* counting between an exclusive load and store would fail it */
};

int tare_engine_find(struct tare_engine *engine)
{
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        return tare_fail(errno, "--simulate needs /proc: %m");
    snprintf(engine->path, sizeof engine->path, "%.*s/" TARE_ENGINE,
             (int)(strrchr(self, '/') - self), self);
    if (access(engine->path, X_OK) == 0)
        return 0;
    return tare_fail(ENOENT,
                     "--simulate needs %s, which is built only where Valgrind's development files "
                     "are, on x86-64 and arm64; install them ('apt install valgrind', or "
                     "valgrind-tools-devel) and build tare again",
                     engine->path);
}

struct words {
    char **items;
    size_t count;
    bool failed;
};

__attribute__((format(printf, 2, 3))) static void add(struct words *words, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *word;
    if (vasprintf(&word, format, arguments) < 0)
        word = NULL;
    va_end(arguments);
    if (word && TARE_APPEND(words->items, words->count, word) == 0)
        return;
    free(word);
    words->failed = true;
}

/* Valgrind expands % in a file's name. */
static void add_log(struct words *words, const char *folder)
{
    char escaped[2 * PATH_MAX], *end = escaped;
    for (; *folder; folder++)
        end = *folder == '%' ? stpcpy(end, "%%") : mempcpy(end, folder, 1);
    add(words, "--log-file=%.*s/" LOG_PREFIX "%%p", (int)(end - escaped), escaped);
}

/* A cache is modelled only if an event depends on it. */
static void add_models(struct words *words, const struct tare_engine *engine)
{
    static const unsigned last_level =
        TARE_COST(LL_FETCH_MISSES) | TARE_COST(LL_READ_MISSES) | TARE_COST(LL_WRITE_MISSES);
    static const unsigned needs[TARE_CACHES] = {
        TARE_COST(L1_FETCH_MISSES) | last_level,
        TARE_COST(L1_READ_MISSES) | TARE_COST(L1_WRITE_MISSES) | last_level, last_level};
    unsigned costs = 0;
    for (int i = 0; i < engine->counters.events.count; i++)
        costs |= engine->counters.costs[i];
    add(words, "--costs=%u", costs);
    for (int i = 0; i < TARE_CACHES; i++)
        if (costs & needs[i])
            add(words, "--%s=%s", tare_cache_names[i], tare_geometry_text(engine->caches[i]).text);
}

int tare_engine_launch(const struct tare_engine *engine, const struct tare_scratch *scratch,
                       const struct tare_launch *launch, struct tare_outcome *outcome)
{
    const struct tare_simulation_options *options = &engine->options;
    struct words argv = {0};
    add(&argv, "%s", engine->path);
    for (size_t i = 0; i < TARE_COUNT_OF(fixed_options); i++)
        add(&argv, "%s", fixed_options[i]);
    add_log(&argv, scratch->path);
    add(&argv, "--folder=%s", scratch->path);
    add_models(&argv, engine);
    if (options->functions)
        add(&argv, "--functions");
    if (options->fixed_random)
        add(&argv, "--fixed-random");
    for (size_t i = 0; i < options->region_count; i++)
        add(&argv, "--region=%s", options->regions[i]);
    add(&argv, "--");
    for (char *const *word = launch->argv; *word; word++)
        add(&argv, "%s", *word);

    int result = argv.failed ? tare_no_memory() : TARE_APPEND(argv.items, argv.count, NULL);
    struct tare_launch inner = *launch;
    inner.argv = argv.items;
    /* libtare 0.1 takes the value for a folder, and says that it could not use it. */
    struct tare_watch watch = {.variable = "TARE_SIMULATE=/dev/null", .kept_fd = -1};
    if (result == 0)
        result = tare_launch_watched(&inner, &watch, outcome, &(struct tare_usage){0});
    for (size_t i = 0; i < argv.count; i++)
        free(argv.items[i]);
    free(argv.items);
    return result == 0 && !outcome->started && !outcome->interrupted ? -ENOEXEC : result;
}

/* What Valgrind's messages mean for someone who never asked for it by name. */
static const struct {
    const char *sign, *second_sign, *cause;
} known_failures[] = {
    {"unhandled instruction", "(SIGILL)",
     "it uses an instruction that Valgrind does not know, such as AVX-512 or SVE; build it "
     "without -march=native"},
    {"debuginfo reader", "Giving up",
     "it cannot read the program's debug information; build it with -gdwarf-4, or use "
     "'strip --strip-debug'"},
    {"Can't execute setuid", "", "it starts a set-user-ID, set-group-ID or setcap program"},
    {"Max number of threads", "", "it has more than 500 threads at once"},
    {"out of memory", "Valgrind's memory management", "Valgrind ran out of memory"},
};

static const char *known_cause(const char *log)
{
    for (size_t i = 0; i < TARE_COUNT_OF(known_failures); i++)
        if (strstr(log, known_failures[i].sign) && strstr(log, known_failures[i].second_sign))
            return known_failures[i].cause;
    return NULL;
}

/* The first line that says something, without its "==PID==". Lines from "--PID--" are chatter. */
static const char *first_message(char *log)
{
    for (char *line; (line = strsep(&log, "\n")) != NULL;) {
        char *text = line + strspn(line, "=0123456789 ");
        if (*text && *text != '-')
            return text;
    }
    return NULL;
}

int tare_engine_judge(const struct tare_scratch *scratch, const struct tare_program *program,
                      const char *command, bool must_finish)
{
    char *log = NULL;
    int result =
        tare_scratch_take(scratch, tare_label(LOG_PREFIX "%" PRId64, program->pid).text, &log);
    if (result < 0 && result != -ENOENT)
        return result;
    const char *cause = log ? known_cause(log) : NULL;
    if (program->notices[TARE_NOTICE_TOO_MANY_MAPPINGS])
        cause = "it has more memory mappings at once than Valgrind can hold, about 30,000; give it "
                "a smaller input, or have it map fewer and larger pieces";
    if (!cause && must_finish && program->end == TARE_PROGRAM_REPLACED)
        cause = "it calls exec on " UNLOADABLE;
    if (!cause && must_finish && program->end == TARE_PROGRAM_CUT_OFF)
        cause = first_message(log)
                    ?: "it ended without writing its counts; is the disk that holds TMPDIR full?";
    result = cause ? tare_fail(ENOTSUP, "Valgrind cannot run '%s': %s", command, cause) : 0;
    free(log);
    return result;
}

/* Valgrind has said more on the command's stderr: its log was not open yet. */
int tare_engine_judge_start(const char *command, struct tare_outcome *outcome)
{
    if (outcome->status != 126 && outcome->status != 127)
        return tare_fail(ENOEXEC, "Valgrind cannot run '%s': it is " UNLOADABLE, command);
    outcome->started = false;
    tare_set_error("cannot run '%s': %s", command,
                   outcome->status == 127
                       ? "command not found"
                       : "it is not an executable program for this machine's CPU, or is "
                         "set-user-ID or set-group-ID, which Valgrind refuses");
    return 0;
}
