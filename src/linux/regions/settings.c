/* The TARE_ variables. A bad one cannot stop the host program, so it becomes a finding. */
#include "base/ascii.h"
#include "base/error.h"
#include "linux/events/cpu.h"
#include "linux/regions/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const char default_events[] = "{instructions:u,cycles:u},branch-misses:u,cache-misses:u,"
                                     "task-clock,page-faults,context-switches";

static const char *setting(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

static bool is_off(const char *value)
{
    return value && (!strcasecmp(value, "off") || !strcmp(value, "0"));
}

enum tare_mode tare_process_mode(void)
{
    static enum tare_mode known;
    enum tare_mode mode = __atomic_load_n(&known, __ATOMIC_RELAXED);
    if (mode == TARE_MODE_UNKNOWN) {
        mode = is_off(setting("TARE_REGIONS")) ? TARE_MODE_OFF
               : setting("TARE_SIMULATE")      ? TARE_MODE_SIMULATED
                                               : TARE_MODE_COUNTING;
        __atomic_store_n(&known, mode, __ATOMIC_RELAXED);
    }
    return mode;
}

static void complain(struct tare_process *process, const char *name, const char *cause)
{
    char *text = process->model.complaint;
    size_t used = strlen(text);
    snprintf(text + used, sizeof process->model.complaint - used, "%s%s: %s", used ? "; " : "",
             name, cause);
}

static int64_t whole_number(struct tare_process *process, const char *name, int64_t least)
{
    const char *text = setting(name);
    if (!text)
        return least;
    char *end;
    long long value = strtoll(text, &end, 10);
    if (!*end && value >= least && value <= 1000000000)
        return value;
    tare_set_error("'%s' is not a whole number from %d to 1000000000", text, (int)least);
    complain(process, name, tare_last_error());
    return least;
}

static bool has_value(struct tare_process *process, const char *name, const char *usual,
                      const char *other)
{
    const char *text = setting(name);
    if (text && strcasecmp(text, usual) != 0 && strcasecmp(text, other) != 0) {
        tare_set_error("'%s' is neither %s nor %s", text, usual, other);
        complain(process, name, tare_last_error());
    }
    return text && !strcasecmp(text, other);
}

static void choose_events(struct tare_process *process, struct tare_events *events)
{
    const char *text = setting("TARE_EVENTS");
    if (text && tare_events_parse(events, text, TARE_PRIVILEGE_ALL) < 0) {
        complain(process, "TARE_EVENTS", tare_last_error());
        text = NULL;
    }
    const char *needed = process->metrics ? tare_metrics_events(process->metrics) : "";
    if (*needed && tare_events_parse(events, needed, TARE_PRIVILEGE_ALL) < 0)
        complain(process, "TARE_METRICS", tare_last_error());
    if (!text && events->count == 0 &&
        tare_events_parse(events, default_events, TARE_PRIVILEGE_ALL) == 0)
        for (int i = 0; i < events->count; i++)
            events->items[i].optional = true;
    tare_events_check(events);
    tare_events_plan(events, 1);
}

static void take_events(const struct tare_arena_header *header, struct tare_events *events)
{
    memcpy(events, &header->events,
           offsetof(struct tare_events, items) +
               (size_t)header->events.count * sizeof events->items[0]);
    if (header->user != geteuid())
        tare_events_check(events);
}

static void bind_ratios(struct tare_process *process)
{
    struct tare_process_record *model = &process->model;
    struct tare_identity columns[TARE_MAX_COLUMNS] = {{"wall-time", "wall-time", TARE_PRIVILEGE_ALL,
                                                       TARE_COVERS_THREAD, TARE_SOURCE_CLOCK,
                                                       TARE_UNIT_NS, NULL}};
    for (int i = 1; i < model->columns.count; i++)
        columns[i] =
            tare_event_identity(&model->events[model->columns.event[i]], TARE_COVERS_THREAD);
    model->ratio_count = (int)tare_metrics_bind(
        process->metrics, columns, (size_t)model->columns.count, process->ratios, TARE_MAX_RATIOS);
    for (int i = 0; i < model->ratio_count; i++)
        memcpy(model->ratio_keys[i], process->ratios[i].key, sizeof model->ratio_keys[i]);
}

bool tare_settings_read(struct tare_process *process)
{
    const struct tare_arena_header *header = process->arena.header;
    struct tare_process_record *model = &process->model;
    struct tare_events *events = malloc(sizeof *events);
    if (!events)
        return false;
    memset(events, 0, offsetof(struct tare_events, items));

    const char *metrics = header->metrics[0] ? header->metrics : setting("TARE_METRICS");
    if (metrics && tare_metrics_parse(&process->metrics, metrics) < 0)
        complain(process, "TARE_METRICS", tare_last_error());
    if (header->has_events)
        take_events(header, events);
    else
        choose_events(process, events);
    model->own_events = !header->has_events || header->user != geteuid();
    tare_columns_assign(&model->columns, events);
    model->columns.pinned = header->pinned;
    model->columns.system_calls = has_value(process, "TARE_READ", "auto", "syscall");
    has_value(process, "TARE_REGIONS", "on", "1");
    process->trace_calls = whole_number(process, "TARE_TRACE", 0);
    process->sample_one_in = whole_number(process, "TARE_SAMPLE", 1);

    size_t size = (size_t)events->count * sizeof events->items[0];
    model->event_count = events->count;
    model->events = tare_arena_take(&process->arena, size + 1);
    if (model->events) {
        memcpy(model->events, events->items, size);
        bind_ratios(process);
    }
    free(events);
    return model->events;
}

static char *output; /* absolute, since the program may change directory */
static pid_t output_owner;

/* The first process to load tare with this TARE_OUTPUT owns the name. Its children learn that from
 * the environment, which is only safe to change now, before the program has threads. */
__attribute__((constructor(101))) static void claim_output(void)
{
    const char *path = setting("TARE_OUTPUT"), *claim = setting("TARE_OUTPUT_OWNER");
    if (!path)
        return;
    int error = errno;
    char *directory = path[0] == '/' ? NULL : get_current_dir_name(), *text;
    if (asprintf(&output, "%s%s%s", directory ? directory : "", directory ? "/" : "", path) < 0)
        output = NULL;
    free(directory);

    char *rest = NULL;
    output_owner = claim ? (pid_t)strtol(claim, &rest, 10) : 0;
    if (!rest || *rest != ':' || strcmp(rest + 1, path) != 0) {
        output_owner = getpid();
        if (asprintf(&text, "%d:%s", output_owner, path) >= 0) {
            setenv("TARE_OUTPUT_OWNER", text, 1);
            free(text);
        }
    }
    errno = error;
}

/* Where the extension starts, which is two dots back in ".trace.json". */
static const char *extension_of(const char *path)
{
    const char *name = strrchr(path, '/'), *dot = strrchr(name ? name : path, '.');
    size_t length = strlen(path), trace = strlen(".trace.json");
    if (length > trace && !strcasecmp(path + length - trace, ".trace.json"))
        return path + length - trace;
    return dot ? dot : path + length;
}

char *tare_settings_output(void)
{
    /* A program may set the variable itself, after it was loaded. */
    const char *now = setting("TARE_OUTPUT"), *pattern = output;
    if (now && !(output && tare_ends_with(output, now)))
        pattern = now;
    char *path = NULL;
    size_t size;
    FILE *stream = pattern ? open_memstream(&path, &size) : NULL;
    if (!stream)
        return NULL;

    pid_t owner = pattern == output ? output_owner : (pid_t)tare_process.model.pid;
    bool adds_pid =
        owner != getpid() && !strstr(pattern, "%p") && !tare_starts_with(pattern, "/dev/");
    const char *extension = extension_of(pattern);
    for (const char *next = pattern;; next++) {
        if (next == extension && adds_pid)
            fprintf(stream, ".%d", getpid());
        if (!*next)
            break;
        if (next[0] == '%' && next[1] == 'p')
            next++, fprintf(stream, "%d", getpid());
        else
            fputc(*next, stream);
    }
    fclose(stream);
    return path;
}
