/* From a trace's events to records: each instant of a thread goes to its innermost operator, and
 * each piece of GPU work to the operator that launched it. */
#include "base/ascii.h"
#include "base/error.h"
#include "import/trace/trace.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Events stay in the order of the file, and lists of pointers to them are sorted. */
struct list {
    struct tare_trace_event **items;
    size_t count;
};

#define EVENT(item) (*(const struct tare_trace_event *const *)(item))

static void select_events(const struct tare_trace *trace, struct list *list,
                          bool (*wanted)(const struct tare_trace_event *),
                          int (*order)(const void *, const void *))
{
    list->count = 0;
    for (size_t i = 0; i < trace->event_count; i++)
        if (wanted(&trace->events[i]))
            list->items[list->count++] = &trace->events[i];
    qsort(list->items, list->count, sizeof(struct tare_trace_event *), order);
}

/* Takes the first track's events off a list that is sorted by track. */
static struct list take_track(struct list *list)
{
    struct list track = {list->items, 0};
    for (; list->count && (*list->items)->track == (*track.items)->track;
         list->count--, list->items++)
        track.count++;
    return track;
}

static bool is_on_thread(const struct tare_trace_event *event)
{
    return event->role <= TARE_ROLE_LAUNCH || event->nests;
}

/* PyTorch numbers and writes an outer operator before an inner one. */
static int outermost_first(const void *left, const void *right)
{
    const struct tare_trace_event *a = EVENT(left), *b = EVENT(right);
    int order = ORDER(a->track, b->track) ?: ORDER(a->start, b->start) ?: ORDER(b->end, a->end);
    return order ?: ORDER(a->role, b->role) ?: ORDER(a->external_id, b->external_id) ?: ORDER(a, b);
}

/* Gives the time from `now` to `until` to the innermost open events, closing those that end. */
static void spend(struct list *open, int64_t now, int64_t until)
{
    for (; open->count; open->count--) {
        struct tare_trace_event *inner = open->items[open->count - 1];
        int64_t end = inner->end < until ? inner->end : until;
        if (end > now) {
            inner->own_time += end - now;
            now = end;
        }
        if (inner->end > until)
            return;
    }
}

/* `events` are of one track. A launch inside an operator keeps no time of its own. */
static void nest(struct list events, struct list open)
{
    struct tare_trace_event *run = NULL;
    int64_t now = 0;
    for (size_t i = 0; i < events.count; i++) {
        struct tare_trace_event *event = events.items[i];
        spend(&open, now, event->start);
        now = event->start;
        if (event->role == TARE_ROLE_RUN) {
            run = event;
            continue;
        }
        event->run = run && event->start < run->end ? run->run : 0;
        if (event->role == TARE_ROLE_LAUNCH && open.count) {
            event->layer = open.items[open.count - 1]->layer;
            event->own_time = TARE_ABSENT;
        } else {
            open.items[open.count++] = event;
        }
    }
    spend(&open, now, INT64_MAX);
}

static bool is_run(const struct tare_trace_event *event)
{
    return event->role == TARE_ROLE_RUN;
}

static int by_time(const void *left, const void *right)
{
    const struct tare_trace_event *a = EVENT(left), *b = EVENT(right);
    return ORDER(a->start, b->start) ?: ORDER(b->end, a->end) ?: ORDER(a, b);
}

static int find_runs(struct tare_trace *trace, struct list *list)
{
    struct tare_device *device = trace->device;
    select_events(trace, list, is_run, by_time);
    if (list->count > TARE_MAX_RUNS)
        return tare_fail(EFBIG, "%s:%zu: too many runs", trace->input->name,
                         list->items[TARE_MAX_RUNS]->line);
    if (!(device->runs = calloc(list->count + 1, sizeof *device->runs)))
        return -ENOMEM;
    for (size_t i = 0; i < list->count; i++) {
        struct tare_trace_event *event = list->items[i];
        device->runs[device->run_count++] = (struct tare_time_range){event->start, event->end};
        event->run = (uint32_t)device->run_count;
    }
    return 0;
}

/* For work on another thread than its run's. */
static uint32_t run_at(const struct tare_device *device, int64_t time)
{
    size_t low = 0, high = device->run_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (device->runs[middle].start <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low && time <= device->runs[low - 1].end ? (uint32_t)low : 0;
}

static bool is_launch(const struct tare_trace_event *event)
{
    return event->role == TARE_ROLE_LAUNCH && event->correlation != TARE_ABSENT;
}

static bool is_launcher(const struct tare_trace_event *event)
{
    return (event->role == TARE_ROLE_OPERATOR || event->role == TARE_ROLE_ANNOTATION) &&
           event->external_id != TARE_ABSENT;
}

static bool is_on_gpu(const struct tare_trace_event *event)
{
    return event->role == TARE_ROLE_KERNEL || event->role == TARE_ROLE_COPY;
}

static int by_correlation(const void *left, const void *right)
{
    return ORDER(EVENT(left)->correlation, EVENT(right)->correlation);
}

static int by_external_id(const void *left, const void *right)
{
    return ORDER(EVENT(left)->external_id, EVENT(right)->external_id);
}

static const struct tare_trace_event *find(struct list list, const struct tare_trace_event *like,
                                           int (*order)(const void *, const void *))
{
    const void *found =
        bsearch(&like, list.items, list.count, sizeof(struct tare_trace_event *), order);
    return found ? EVENT(found) : NULL;
}

/* The launch comes first: some versions of PyTorch put the correlation in "External id" too, where
 * it would match the wrong operator. */
static void attribute(struct tare_trace *trace, struct list launches, struct list launchers)
{
    select_events(trace, &launches, is_launch, by_correlation);
    select_events(trace, &launchers, is_launcher, by_external_id);
    for (size_t i = 0; i < trace->event_count; i++) {
        struct tare_trace_event *event = &trace->events[i];
        const struct tare_trace_event *cause = NULL;
        if (is_on_gpu(event) && !event->nests) {
            event->own_time = event->end - event->start;
            cause = find(launches, event, by_correlation) ?: find(launchers, event, by_external_id);
        }
        if (cause)
            event->layer = cause->layer;
        cause = cause ?: event;
        event->run = cause->run ?: run_at(trace->device, cause->start);
    }
}

/* Thread ids change from run to run, so names leave them out, and a diff can match engines. */
static char *name_track(struct tare_trace *trace, const struct tare_trace_event *event,
                        size_t *unnamed)
{
    const char *pid = tare_name_text(&trace->tracks, event->track), *tid = pid + strlen(pid) + 1;
    const char *label = tare_name_text(&trace->label_texts, trace->labels[event->track]);
    bool says_id = !strncmp(label, "thread ", 7) && *tid && !strncmp(label + 7, tid, strlen(tid));
    bool tid_is_name = tid[strspn(tid, "-.0123456789")];
    char *name;
    int size;
    const char *process = tare_trace_process_name(trace, event->track);
    if (event->is_on_lane)
        size = asprintf(&name, "%.*s %s",
                        (int)strlen(process) - 8 * tare_ends_with(process, " Compute"), process,
                        *label ? label : tid);
    else if (is_on_gpu(event) && event->correlation != TARE_ABSENT)
        size = asprintf(&name, "GPU %s %s%s", pid, tid_is_name ? "" : "stream ", tid);
    else if ((*label && !says_id) || tid_is_name)
        size = asprintf(&name, "%s", *label && !says_id ? label : tid);
    else
        size = asprintf(&name, "%s %zu", is_on_gpu(event) ? "GPU stream" : "thread", ++*unnamed);
    return size < 0 ? NULL : name;
}

static uint32_t add_engine(struct tare_trace *trace, const struct tare_trace_event *event,
                           size_t *unnamed)
{
    struct tare_device *device = trace->device;
    const char *pid = tare_name_text(&trace->tracks, event->track);
    char *name = name_track(trace, event, unnamed), *origin = NULL;
    uint32_t engine = TARE_NO_NAME, next = (uint32_t)device->engines.count;
    if (name && asprintf(&origin, "pid %s, tid %s", pid, pid + strlen(pid) + 1) < 0)
        origin = NULL;
    while (origin && (engine = tare_name_number(&device->engines, name, strlen(name))) < next) {
        char *taken = name;
        if (asprintf(&name, "%s (%u)", taken, next + 1) < 0) {
            name = taken;
            engine = TARE_NO_NAME;
            break;
        }
        free(taken);
    }
    if (engine != TARE_NO_NAME &&
        tare_name_number(&device->origins, origin, strlen(origin)) == TARE_NO_NAME)
        engine = TARE_NO_NAME;
    free(name);
    free(origin);
    return engine;
}

static int store(struct tare_trace *trace, const struct tare_trace_event *event, uint32_t engine)
{
    bool is_kernel = event->role == TARE_ROLE_KERNEL, is_copy = event->role == TARE_ROLE_COPY;
    struct tare_stored_record record = {
        .start = event->start,
        .end = event->end,
        .name = event->name,
        .engine = engine,
        .layers = event->layer,
        .run = event->run,
        .work = is_kernel ? TARE_WORK_COMPUTE
                : is_copy ? TARE_WORK_TRANSFER
                          : TARE_WORK_HOST,
    };
    int64_t amounts[TARE_MAX_AMOUNTS] = {
        [TARE_AMOUNT_TIME] = event->own_time,
        [TARE_AMOUNT_KERNEL_TIME] = is_kernel ? event->own_time : 0,
        [TARE_AMOUNT_KERNELS] = is_kernel,
        [TARE_AMOUNT_COPY_TIME] = is_copy ? event->own_time : 0,
    };
    for (size_t i = is_copy ? 0 : 1; i < TARE_COUNT_OF(event->bytes); i++) {
        if (event->bytes[i] == TARE_ABSENT)
            continue;
        amounts[TARE_AMOUNT_TRACE_BYTES + i] = event->bytes[i];
        trace->device->counted |= 1U << (TARE_AMOUNT_TRACE_BYTES + i);
    }
    int error = tare_device_store(trace->device, &record, amounts);
    return error
               ? tare_fail(-error, "%s:%zu: %s", trace->input->name, event->line, tare_last_error())
               : 0;
}

static bool is_record(const struct tare_trace_event *event)
{
    return event->role != TARE_ROLE_RUN && event->role != TARE_ROLE_IGNORED &&
           event->own_time != TARE_ABSENT;
}

static int store_all(struct tare_trace *trace, struct list *list)
{
    uint32_t *engines = calloc(trace->tracks.count + 1, sizeof *engines);
    if (!engines)
        return -ENOMEM;
    memset(engines, 0xff, trace->tracks.count * sizeof *engines);
    select_events(trace, list, is_record, by_time);
    size_t unnamed = 0;
    int error = 0;
    for (size_t i = 0; !error && i < list->count; i++) {
        const struct tare_trace_event *event = list->items[i];
        uint32_t *engine = &engines[event->track];
        if (*engine == TARE_NO_NAME)
            *engine = add_engine(trace, event, &unnamed);
        error = *engine == TARE_NO_NAME ? -ENOMEM : store(trace, event, *engine);
    }
    free(engines);
    return error;
}

static void settle_roles(struct tare_trace *trace)
{
    for (size_t i = 0; i < trace->event_count; i++) {
        struct tare_trace_event *event = &trace->events[i];
        event->own_time = 0;
        if (event->role == TARE_ROLE_SESSION && trace->from_onnx)
            event->role = TARE_ROLE_IGNORED;
        else if (event->role == TARE_ROLE_SESSION)
            event->role = TARE_ROLE_OPERATOR;
    }
}

static int make_records(struct tare_trace *trace, struct list list, struct list spare)
{
    int error = tare_trace_pair_halves(trace, list.items);
    settle_roles(trace);
    error = error ?: tare_trace_place_lanes(trace) ?: find_runs(trace, &list);
    if (error)
        return error;
    select_events(trace, &list, is_on_thread, outermost_first);
    for (struct list rest = list; rest.count;)
        nest(take_track(&rest), spare);
    attribute(trace, list, spare);
    return store_all(trace, &list);
}

int tare_trace_make_records(struct tare_trace *trace)
{
    struct list list = {calloc(trace->event_count + 1, sizeof(struct tare_trace_event *)), 0};
    struct list spare = {calloc(trace->event_count + 1, sizeof(struct tare_trace_event *)), 0};
    int error = list.items && spare.items ? make_records(trace, list, spare) : -ENOMEM;
    free(list.items);
    free(spare.items);
    return error;
}
