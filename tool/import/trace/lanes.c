/* TensorFlow, JAX and rocprof tell devices from the host only by the names of processes and
 * threads, and some show the same work on several lanes. */
#include "base/ascii.h"
#include "import/trace/trace.h"

#include <ctype.h>
#include <stdlib.h>

/* Of one device's lanes, only those of the last kind that it has are counted. */
enum lane { HOST, DERIVED, ALL_STREAMS, COPIES, XLA_OPERATORS, STREAM };

struct view {
    enum lane lane;
    uint32_t device;
};

const char *tare_trace_process_name(const struct tare_trace *trace, uint32_t track)
{
    const char *name = tare_name_text(&trace->label_texts, trace->labels[trace->processes[track]]);
    /* rocprof numbers its sections. */
    size_t number = strspn(name, "0123456789");
    return number && name[number] == ' ' ? name + number + 1 : name;
}

/* `size` is how much of the process's name is the device's. */
static enum lane lane_of(const char *process, const char *thread, size_t *size)
{
    *size = strlen(process);
    const char *digits = tare_starts_with(process, "GPU") ? process + 3 + (process[3] == ' ') : "";
    if (isdigit((unsigned char)*digits) && !digits[strspn(digits, "0123456789")])
        return STREAM;
    if (strcmp(process, "COPY") == 0)
        return COPIES;

    const char *stream = strstr(process, "/stream:"), *copies = strstr(process, "/memcpy");
    if (*process == '/' && (stream || copies)) {
        *size = (size_t)((stream ?: copies) - process);
        return copies ? COPIES : tare_starts_with(stream, "/stream:all") ? ALL_STREAMS : STREAM;
    }
    /* A TensorFlow device's own lane has the host's launches. */
    if (!tare_starts_with(process, "/device:") || tare_starts_with(process, "/device:CPU") ||
        tare_ends_with(process, " Compute"))
        return HOST;
    return tare_starts_with(thread, "Stream #") ? STREAM
           : strcmp(thread, "XLA Ops") == 0     ? XLA_OPERATORS
                                                : DERIVED;
}

static void place_event(struct tare_trace *trace, struct tare_trace_event *event, enum lane lane,
                        enum lane best)
{
    /* Without streams, the copies are not among the kernels. */
    if (lane != best && !(lane == ALL_STREAMS && best == COPIES)) {
        event->role = TARE_ROLE_IGNORED;
        trace->repeats++;
        return;
    }
    const char *name = tare_name_text(&trace->device->layers, event->layer);
    const char *kind = tare_name_text(&trace->device->names, event->name);
    bool copies = lane == COPIES || strcasestr(kind, "memcpy") || !strncasecmp(name, "memcpy", 6) ||
                  !strncasecmp(name, "memset", 6);
    event->role = copies ? TARE_ROLE_COPY : TARE_ROLE_KERNEL;
    event->correlation = event->external_id = TARE_ABSENT;
    event->is_on_lane = true;
    event->nests = lane == XLA_OPERATORS || lane == DERIVED;
}

int tare_trace_place_lanes(struct tare_trace *trace)
{
    struct tare_name_table devices = {0};
    struct view *views = calloc(trace->tracks.count + 1, sizeof *views);
    enum lane *best = calloc(trace->tracks.count + 1, sizeof *best);
    int error = views && best ? 0 : -ENOMEM;
    for (size_t i = 0; !error && i < trace->event_count; i++) {
        uint32_t track = trace->events[i].track;
        struct view *view = &views[track];
        if (view->device)
            continue;
        size_t size;
        const char *process = tare_trace_process_name(trace, track);
        view->lane =
            lane_of(process, tare_name_text(&trace->label_texts, trace->labels[track]), &size);
        view->device = 1 + tare_name_number(&devices, process, size);
        if (!view->device)
            error = -ENOMEM;
        else if (view->lane > best[view->device])
            best[view->device] = view->lane;
    }
    for (size_t i = 0; !error && i < trace->event_count; i++) {
        struct tare_trace_event *event = &trace->events[i];
        struct view view = views[event->track];
        if (view.lane != HOST && event->role == TARE_ROLE_OPERATOR)
            place_event(trace, event, view.lane, best[view.device]);
    }
    tare_name_table_free(&devices);
    free(views);
    free(best);
    return error;
}
