/* Reading a Chrome trace. parse.c streams its JSON into events, trace.c keeps those that are
 * work, halves.c pairs begins with ends, lanes.c finds devices, and records.c nests the events and
 * makes records to fold. restore.c takes over for a trace that tare wrote. */
#pragma once

#include "import/folding.h"

/* The members of an event that are read, and then those of its "args". */
enum tare_trace_field {
    TARE_TRACE_PHASE,
    TARE_TRACE_NAME,
    TARE_TRACE_CATEGORY,
    TARE_TRACE_PID,
    TARE_TRACE_TID,
    TARE_TRACE_TIME,
    TARE_TRACE_DURATION,
    TARE_TRACE_ID,

    TARE_TRACE_LABEL, /* the name that metadata gives */
    TARE_TRACE_CORRELATION,
    TARE_TRACE_EXTERNAL_ID,
    TARE_TRACE_OPERATOR,
    TARE_TRACE_NODE_TYPE, /* TensorFlow's */
    TARE_TRACE_AVERAGE,   /* of Clang's summaries */
    TARE_TRACE_PARENT,
    TARE_TRACE_COPIED, /* these four are sizes, in the order of an event's `bytes` */
    TARE_TRACE_INPUT,
    TARE_TRACE_PARAMETERS,
    TARE_TRACE_OUTPUT,
    TARE_TRACE_CALL, /* in tare's own traces */
    TARE_TRACE_FIELDS
};

/* Strings and numbers alike, as text. A field that the event lacks is "". */
struct tare_trace_fields {
    struct tare_trace_text {
        char *text;
        size_t size, room;
    } of[TARE_TRACE_FIELDS];
    size_t line;
    bool has_bad_escape;
};

static inline const char *tare_trace_text(const struct tare_trace_fields *fields,
                                          enum tare_trace_field field)
{
    return fields->of[field].size ? fields->of[field].text : "";
}

/* Where events start and end together, the earlier role is the outer one. */
enum tare_trace_role {
    TARE_ROLE_RUN,
    TARE_ROLE_ANNOTATION,
    TARE_ROLE_OPERATOR,
    TARE_ROLE_LAUNCH, /* a call of the GPU's runtime, which is part of the operator around it */
    TARE_ROLE_KERNEL,
    TARE_ROLE_COPY,
    TARE_ROLE_SESSION, /* ONNX Runtime's bookkeeping, or an operator in any other trace */
    TARE_ROLE_IGNORED,
};

struct tare_trace_event {
    int64_t start, end; /* in ns */
    int64_t correlation, external_id, bytes[4];
    union {
        int64_t own_time;
        struct {
            uint32_t group, name; /* in the trace's half_groups and half_names */
        } half;                   /* of a begin or an end, until they are paired */
    };
    size_t line;
    uint32_t track, layer, name, run;
    unsigned char role;
    char phase;
    bool is_on_lane; /* a device's work, known by the name of its process */
    bool nests;      /* such work that holds other work, as a loop does */
};

/* Events with something wrong, and the first few of them in words. */
struct tare_trace_faults {
    size_t count;
    struct tare_label first;
};

void tare_trace_note(struct tare_trace_faults *faults, const char *name, size_t line,
                     const char *fault);

struct tare_trace {
    struct tare_input *input;
    struct tare_profile *profile;
    struct tare_device *device;
    struct tare_trace_event *events; /* in the order of the file */
    size_t event_count;
    bool from_onnx, from_pytorch, cut_short, restored;
    struct tare_trace_faults unfinished, untimed, misspelled;
    size_t repeats; /* events that sum others up, or show them again */
    struct tare_name_table half_groups, half_names;

    /* A track is "PID\0TID", and a process is the track "PID". Labels are their names, and both
     * arrays go by the number of the track. */
    struct tare_name_table tracks, label_texts;
    uint32_t *labels, *processes;
    size_t label_count, process_count;
    const char **kept_texts; /* the restored profile's copies of label_texts */
    size_t kept_count;
    char *scratch;
    size_t scratch_room;
};

/* Calls the two below. Its errors name the file and the line. */
int tare_trace_parse(struct tare_trace *trace);
int tare_trace_take_event(struct tare_trace *trace, const struct tare_trace_fields *fields);
int tare_trace_restore_profile(struct tare_trace *trace, const char *json, size_t size);
int tare_trace_restore_call(struct tare_trace *trace, const struct tare_trace_fields *fields);

/* TARE_NO_NAME when memory runs out. */
uint32_t tare_trace_track(struct tare_trace *trace, const struct tare_trace_fields *fields);

const char *tare_trace_process_name(const struct tare_trace *trace, uint32_t track);

/* `scratch` has room for every event. */
int tare_trace_pair_halves(struct tare_trace *trace, struct tare_trace_event **scratch);
int tare_trace_place_lanes(struct tare_trace *trace);
int tare_trace_make_records(struct tare_trace *trace);

enum {
    TARE_AMOUNT_KERNEL_TIME = TARE_AMOUNT_TIME + 1,
    TARE_AMOUNT_KERNELS,
    TARE_AMOUNT_COPY_TIME,
    TARE_AMOUNT_TRACE_BYTES, /* the first of four */
};
