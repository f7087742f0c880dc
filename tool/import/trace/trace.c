/* Chrome traces: which events are work, by ONNX Runtime's and PyTorch's conventions. */
#include "import/trace/trace.h"

#include "base/ascii.h"
#include "base/error.h"
#include "base/number.h"
#include "base/utf8.h"
#include "output/perfetto.h"

#include <stdlib.h>
#include <string.h>

/* Differences of times then fit 64 bits. It is the year 2116. */
#define MAX_TIME (INT64_MAX / 2)

#define AMOUNT(name, of, from, in)                                                            \
    {                                                                                         \
        .key = (name), .covers = TARE_COVERS_##of, .source = TARE_SOURCE_##from, .unit = (in) \
    }

static const struct tare_identity amounts[TARE_MAX_AMOUNTS] = {
    AMOUNT("wall-time", PROCESS, CLOCK, TARE_UNIT_NS),
    AMOUNT("gpu-kernel-time", DEVICE, DEVICE, TARE_UNIT_NS),
    AMOUNT("gpu-kernels", DEVICE, DEVICE, TARE_UNIT_COUNT),
    AMOUNT("gpu-copy-time", DEVICE, DEVICE, TARE_UNIT_NS),
    AMOUNT("gpu-copy-bytes", DEVICE, DEVICE, TARE_UNIT_BYTES),
    AMOUNT("input-bytes", PROCESS, SOFTWARE, TARE_UNIT_BYTES),
    AMOUNT("parameter-bytes", PROCESS, SOFTWARE, TARE_UNIT_BYTES),
    AMOUNT("output-bytes", PROCESS, SOFTWARE, TARE_UNIT_BYTES),
};

/* Older versions of PyTorch use the capitalised ones. */
static const struct category {
    const char *name;
    enum tare_trace_role role;
    bool is_pytorch;
} categories[] = {
    {"cpu_op", TARE_ROLE_OPERATOR, true},
    {"cuda_runtime", TARE_ROLE_LAUNCH, true},
    {"kernel", TARE_ROLE_KERNEL, true},
    {"python_function", TARE_ROLE_IGNORED, true},
    {"user_annotation", TARE_ROLE_ANNOTATION, true},
    {"cuda_driver", TARE_ROLE_LAUNCH, true},
    {"xpu_runtime", TARE_ROLE_LAUNCH, true},
    {"xpu_driver", TARE_ROLE_LAUNCH, true},
    {"mtia_runtime", TARE_ROLE_LAUNCH, true},
    {"privateuse1_runtime", TARE_ROLE_LAUNCH, true},
    {"privateuse1_driver", TARE_ROLE_LAUNCH, true},
    {"mtia_ccp_events", TARE_ROLE_KERNEL, true},
    {"gpu_memcpy", TARE_ROLE_COPY, true},
    {"gpu_memset", TARE_ROLE_COPY, true},
    {"cuda_sync", TARE_ROLE_IGNORED, true},
    {"gpu_user_annotation", TARE_ROLE_IGNORED, true},
    {"cuda_profiler_range", TARE_ROLE_IGNORED, true},
    {"Session", TARE_ROLE_SESSION, false},
    {"Runtime", TARE_ROLE_LAUNCH, false},
    {"Kernel", TARE_ROLE_KERNEL, false},
    {"Memcpy", TARE_ROLE_COPY, false},
    {"Memset", TARE_ROLE_COPY, false},
    {NULL, TARE_ROLE_OPERATOR, false},
};

void tare_trace_note(struct tare_trace_faults *faults, const char *name, size_t line,
                     const char *fault)
{
    if (faults->count++ < 2)
        faults->first = tare_label("%s%s'%.*s' on line %zu %s", faults->first.text,
                                   faults->count > 1 ? "; " : "", (int)tare_text_fitting(name, 32),
                                   name, line, fault);
}

/* Numbers the texts together, with NULs between them. The list ends with NULL. */
static uint32_t number_of_texts(struct tare_trace *trace, struct tare_name_table *table,
                                const char *const *texts)
{
    size_t size = 0;
    for (; *texts; texts++) {
        size_t length = strlen(*texts) + 1;
        if (!tare_array_reserve(&trace->scratch, &trace->scratch_room, size + length, 1))
            return TARE_NO_NAME;
        memcpy(trace->scratch + size, *texts, length);
        size += length;
    }
    return tare_name_number(table, trace->scratch, size - 1);
}

/* With no `tid`, the process itself. */
static uint32_t number_track(struct tare_trace *trace, const char *pid, const char *tid)
{
    uint32_t track = number_of_texts(trace, &trace->tracks, (const char *[]){pid, tid, NULL});
    if (track != trace->label_count)
        return track;
    if (TARE_APPEND(trace->labels, trace->label_count, TARE_NO_NAME) ||
        TARE_APPEND(trace->processes, trace->process_count, track))
        return TARE_NO_NAME;
    return track;
}

static uint32_t number_thread(struct tare_trace *trace, const char *pid, const char *tid)
{
    uint32_t track = number_track(trace, pid, tid);
    if (track == TARE_NO_NAME || trace->processes[track] != track)
        return track;
    uint32_t process = number_track(trace, pid, NULL);
    trace->processes[track] = process;
    return process == TARE_NO_NAME ? process : track;
}

uint32_t tare_trace_track(struct tare_trace *trace, const struct tare_trace_fields *fields)
{
    return number_thread(trace, tare_trace_text(fields, TARE_TRACE_PID),
                         tare_trace_text(fields, TARE_TRACE_TID));
}

static int take_metadata(struct tare_trace *trace, const struct tare_trace_fields *fields)
{
    const char *name = tare_trace_text(fields, TARE_TRACE_NAME);
    const char *label = tare_trace_text(fields, TARE_TRACE_LABEL);
    bool names_process = strcmp(name, "process_name") == 0;
    if (!*label || (!names_process && strcmp(name, "thread_name") != 0))
        return 0;
    uint32_t track = names_process
                         ? number_track(trace, tare_trace_text(fields, TARE_TRACE_PID), NULL)
                         : tare_trace_track(trace, fields);
    if (track == TARE_NO_NAME)
        return tare_no_memory();
    trace->labels[track] = tare_name_number(&trace->label_texts, label, strlen(label));
    return trace->labels[track] == TARE_NO_NAME ? tare_no_memory() : 0;
}

static enum tare_trace_role role_of(struct tare_trace *trace,
                                    const struct tare_trace_fields *fields)
{
    const char *name = tare_trace_text(fields, TARE_TRACE_NAME);
    const char *text = tare_trace_text(fields, TARE_TRACE_CATEGORY);
    const struct category *category = categories;
    while (category->name && (*category->name != *text || strcmp(category->name, text) != 0))
        category++;
    bool is_tied =
        fields->of[TARE_TRACE_CORRELATION].size || fields->of[TARE_TRACE_EXTERNAL_ID].size;
    trace->from_pytorch |= category->is_pytorch && is_tied;

    if (category->role == TARE_ROLE_IGNORED || tare_starts_with(name, "PyTorch Profiler ("))
        return TARE_ROLE_IGNORED;
    if (fields->of[TARE_TRACE_AVERAGE].size && tare_starts_with(name, "Total ")) {
        trace->repeats++;
        return TARE_ROLE_IGNORED;
    }
    /* MTIA has one category for all that its device does, waiting too. */
    if (category->role == TARE_ROLE_KERNEL && !strcmp(name, "dma_request"))
        return TARE_ROLE_COPY;
    if (category->role == TARE_ROLE_KERNEL &&
        (tare_starts_with(name, "event_record") || !strcmp(name, "event_wait")))
        return TARE_ROLE_IGNORED;
    if (tare_starts_with(name, "ProfilerStep#"))
        return TARE_ROLE_RUN;
    if (category->role == TARE_ROLE_SESSION) {
        trace->from_onnx |= !strcmp(name, "model_run") || !strcmp(name, "session_initialization");
        return strcmp(name, "model_run") == 0 ? TARE_ROLE_RUN : TARE_ROLE_SESSION;
    }
    if (!strcmp(text, "Node")) {
        trace->from_onnx |= tare_ends_with(name, "_kernel_time");
        if (tare_ends_with(name, "_fence_before") || tare_ends_with(name, "_fence_after"))
            return TARE_ROLE_IGNORED;
    }
    /* Any program may call a category of its own "Runtime". */
    return category->role == TARE_ROLE_LAUNCH && !is_tied ? TARE_ROLE_OPERATOR : category->role;
}

static int read_time(const struct tare_trace_fields *fields, enum tare_trace_field field,
                     const char *key, int64_t *ns)
{
    const char *text = tare_trace_text(fields, field);
    if (!*text)
        return tare_fail(EINVAL, "has no number \"%s\"", key);
    enum tare_decimal result = tare_decimal_read(text, fields->of[field].size, 3, ns);
    if (result == TARE_DECIMAL_INVALID)
        return tare_fail(EINVAL, "has a \"%s\" of \"%.20s\", not a number", key, text);
    if (result == TARE_DECIMAL_TOO_LARGE || *ns > MAX_TIME || *ns < -MAX_TIME)
        return tare_fail(EOVERFLOW, "has a \"%s\" of %.20s µs, which overflows", key, text);
    return 0;
}

static int read_times(const struct tare_trace_fields *fields, struct tare_trace_event *event)
{
    int64_t duration = 0;
    int error = read_time(fields, TARE_TRACE_TIME, "ts", &event->start);
    if (!error && event->phase == 'X')
        error = read_time(fields, TARE_TRACE_DURATION, "dur", &duration);
    if (error)
        return error;
    if (duration < 0)
        return tare_fail(EINVAL, "has a \"dur\" of %.20s",
                         tare_trace_text(fields, TARE_TRACE_DURATION));
    event->end = event->start + duration;
    return event->end > MAX_TIME ? tare_fail(EOVERFLOW, "has an end that overflows") : 0;
}

/* Arguments are anyone's to fill, so one that is not a count is merely absent. */
static int64_t count_of(const struct tare_trace_fields *fields, enum tare_trace_field field)
{
    const struct tare_trace_text *text = &fields->of[field];
    int64_t count;
    bool read = text->size && !tare_decimal_read(text->text, text->size, 0, &count);
    return read && count >= 0 ? count : TARE_ABSENT;
}

static bool number_name(struct tare_name_table *table, const char *name, uint32_t *number)
{
    static const char ending[] = "_kernel_time";
    size_t size = strlen(name);
    if (size > strlen(ending) && tare_ends_with(name, ending))
        size -= strlen(ending);
    *number = size ? tare_name_number(table, name, size) : TARE_NO_NAME;
    return !size || *number != TARE_NO_NAME;
}

/* An operator is a layer. Anything else is a record, which finds its layer later. */
static bool number_names(struct tare_device *device, const struct tare_trace_fields *fields,
                         struct tare_trace_event *event)
{
    const char *name = tare_trace_text(fields, TARE_TRACE_NAME);
    bool is_layer = event->role < TARE_ROLE_LAUNCH || event->role == TARE_ROLE_SESSION;
    if (event->role == TARE_ROLE_RUN || event->role == TARE_ROLE_IGNORED || event->phase == 'E')
        return true;
    /* TensorFlow names an event for its type, and has the node among the arguments. */
    if (is_layer && fields->of[TARE_TRACE_NODE_TYPE].size && fields->of[TARE_TRACE_LABEL].size &&
        !strcmp(tare_trace_text(fields, TARE_TRACE_CATEGORY), "Op"))
        return number_name(&device->layers, tare_trace_text(fields, TARE_TRACE_LABEL),
                           &event->layer) &&
               number_name(&device->names, name, &event->name);
    return number_name(&device->layers,
                       is_layer ? name : tare_trace_text(fields, TARE_TRACE_PARENT),
                       &event->layer) &&
           number_name(&device->names,
                       is_layer ? tare_trace_text(fields, TARE_TRACE_OPERATOR) : name,
                       &event->name);
}

/* Async events need not nest with a thread's, so each category has a track of its own. Clang's are
 * the files that its one thread includes. */
static bool find_track(struct tare_trace *trace, const struct tare_trace_fields *fields,
                       bool is_async, struct tare_trace_event *event)
{
    const char *pid = tare_trace_text(fields, TARE_TRACE_PID);
    const char *category = tare_trace_text(fields, TARE_TRACE_CATEGORY);
    event->track = is_async && strcmp(category, "Source") != 0
                       ? number_thread(trace, pid, tare_label("async %s", category).text)
                       : tare_trace_track(trace, fields);
    if (event->phase == 'X' || event->track == TARE_NO_NAME)
        return event->track != TARE_NO_NAME;
    const char *name = tare_trace_text(fields, TARE_TRACE_NAME);
    const char *id = tare_trace_text(fields, TARE_TRACE_ID);
    const char *tid = tare_trace_text(fields, TARE_TRACE_TID);
    event->half.name = tare_name_number(&trace->half_names, name, strlen(name));
    event->half.group = number_of_texts(
        trace, &trace->half_groups,
        (const char *[]){pid, is_async ? category : tid, is_async ? id : NULL, NULL});
    return event->half.name != TARE_NO_NAME && event->half.group != TARE_NO_NAME;
}

static bool is_utf8(const char *text)
{
    for (size_t size = 1; *text; text += size, size = 1)
        if (*text & 0x80 && tare_utf8_decode(text, &size) == TARE_NOT_UTF8)
            return false;
    return true;
}

int tare_trace_take_event(struct tare_trace *trace, const struct tare_trace_fields *fields)
{
    static const char phases[] = "XBEbeSF", meanings[] = "XBEBEBE";
    const char *phase = tare_trace_text(fields, TARE_TRACE_PHASE);
    const char *name = tare_trace_text(fields, TARE_TRACE_NAME);
    if (!strcmp(phase, "M"))
        return take_metadata(trace, fields);
    if (trace->restored)
        return tare_trace_restore_call(trace, fields);
    const char *known = *phase && !phase[1] ? strchr(phases, *phase) : NULL;
    if (!known)
        return 0;

    struct tare_trace_event event = {.phase = meanings[known - phases],
                                     .role = role_of(trace, fields),
                                     .line = fields->line,
                                     .layer = TARE_NO_NAME,
                                     .name = TARE_NO_NAME,
                                     .correlation = count_of(fields, TARE_TRACE_CORRELATION),
                                     .external_id = count_of(fields, TARE_TRACE_EXTERNAL_ID)};
    if (event.role == TARE_ROLE_IGNORED && event.phase == 'X')
        return 0;
    if (read_times(fields, &event)) {
        tare_trace_note(&trace->untimed, name, fields->line, tare_last_error());
        return 0;
    }
    if (fields->has_bad_escape || !is_utf8(name))
        tare_trace_note(&trace->misspelled, name, fields->line,
                        fields->has_bad_escape ? "has a stray backslash" : "is not UTF-8");
    for (size_t i = 0; i < TARE_COUNT_OF(event.bytes); i++)
        event.bytes[i] = count_of(fields, TARE_TRACE_COPIED + i);
    if (!find_track(trace, fields, *phase != event.phase, &event) ||
        !number_names(trace->device, fields, &event))
        return tare_no_memory();
    return TARE_APPEND(trace->events, trace->event_count, event);
}

static void report_faults(const struct tare_trace *trace, enum tare_finding_kind kind,
                          const struct tare_trace_faults *faults, const char *what)
{
    if (faults->count)
        tare_finding_add(trace->profile, kind, trace->profile->last_root, "%s %s: %s%s.",
                         tare_number_of((int64_t)faults->count, "event").text, what,
                         faults->first.text, faults->count > 2 ? "; and more" : "");
}

static int fold_trace(struct tare_trace *trace)
{
    int error = tare_trace_make_records(trace);
    free(trace->events);
    trace->events = NULL;
    if (error)
        return error;
    const char *fault = (trace->untimed.count ? &trace->untimed : &trace->unfinished)->first.text;
    if (trace->device->record_count == 0)
        return tare_fail(EINVAL, "%s: the trace has no operators: %s", trace->input->name,
                         *fault             ? fault
                         : trace->cut_short ? "the file ends too soon"
                                            : "no X events, or B with E");

    struct tare_fold_options options = tare_import_fold_options(trace->input);
    options.name = trace->from_onnx ? "ONNX Runtime" : trace->from_pytorch ? "PyTorch" : "trace";
    error = tare_import_fold(trace->input, trace->device, &options, trace->profile);
    if (error)
        return error;
    report_faults(trace, TARE_FINDING_UNPAIRED_EVENTS, &trace->unfinished,
                  "left out as unfinished");
    report_faults(trace, TARE_FINDING_EVENTS_UNREAD, &trace->untimed,
                  "left out for want of a time");
    report_faults(trace, TARE_FINDING_INPUT_SET_ASIDE, &trace->misspelled,
                  "kept in spite of bad text");
    if (trace->repeats)
        tare_finding_add(trace->profile, TARE_FINDING_INPUT_SET_ASIDE, trace->profile->last_root,
                         "Left out as summaries or second views of other events: %s.",
                         tare_number_of((int64_t)trace->repeats, "event").text);
    if (trace->cut_short)
        tare_finding_add(trace->profile, TARE_FINDING_TRACE_CUT_SHORT, trace->profile->last_root,
                         "The trace is never closed, so later events may be missing.");
    return 0;
}

static int read_trace(struct tare_input *input, struct tare_profile *profile)
{
    struct tare_trace trace = {.input = input,
                               .profile = profile,
                               .device = tare_device_with_amounts(amounts, TARE_COUNT_OF(amounts))};
    int error = trace.device ? tare_trace_parse(&trace) : tare_no_memory();
    if (!error && !trace.restored)
        error = fold_trace(&trace);
    tare_device_free(trace.device);
    tare_name_table_free(&trace.tracks);
    tare_name_table_free(&trace.label_texts);
    free(trace.events);
    free(trace.labels);
    free(trace.processes);
    tare_name_table_free(&trace.half_groups);
    tare_name_table_free(&trace.half_names);
    free(trace.kept_texts);
    free(trace.scratch);
    return error;
}

static int recognizes_trace(const struct tare_input *input)
{
    const char *text = input->head + strspn(input->head, " \t\r\n");
    if (*text == '{')
        return strstr(text, "\"traceEvents\"") || strstr(text, "\"" TARE_PERFETTO_PROFILE "\"");
    if (*text != '[')
        return false;
    /* A log may start with a time in brackets. */
    text += 1 + strspn(text + 1, " \t\r\n");
    return *text == '{' || *text == ']' || *text == '\0';
}

const struct tare_importer tare_import_trace = {recognizes_trace, read_trace, .streams = true};
