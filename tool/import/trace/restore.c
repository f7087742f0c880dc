/* A trace that tare wrote carries its profile, and each of its events carries one call. */
#include "base/error.h"
#include "import/trace/trace.h"
#include "output/json/read.h"

#include <string.h>

int tare_trace_restore_profile(struct tare_trace *trace, const char *json, size_t size)
{
    if (trace->restored)
        return tare_fail(EINVAL, "the trace holds two profiles");
    trace->restored = true;
    return tare_read_json(trace->profile, "the profile inside", json, size);
}

/* One copy for all the calls that share a track or a name. */
static const char *kept_text(struct tare_trace *trace, uint32_t number)
{
    struct tare_profile *profile = trace->profile;
    profile->incomplete |= number == TARE_NO_NAME;
    while (!profile->incomplete && trace->kept_count <= number) {
        const char *text =
            tare_profile_text(profile, tare_name_text(&trace->label_texts, trace->kept_count));
        profile->incomplete |= TARE_APPEND(trace->kept_texts, trace->kept_count, text) < 0;
    }
    return profile->incomplete ? NULL : trace->kept_texts[number];
}

static bool next_number(const char **text, int64_t *value)
{
    size_t size = strcspn(*text, " ");
    bool is_absent = size == 1 && **text == '-';
    *value = TARE_ABSENT;
    bool read = is_absent || tare_decimal_read(*text, size, 0, value) == TARE_DECIMAL_EXACT;
    *text += size + ((*text)[size] == ' ');
    return read;
}

int tare_trace_restore_call(struct tare_trace *trace, const struct tare_trace_fields *fields)
{
    const char *text = tare_trace_text(fields, TARE_TRACE_CALL);
    const char *name = tare_trace_text(fields, TARE_TRACE_LABEL);
    int64_t id, start, end;
    if (!*text)
        return 0;
    if (!next_number(&text, &id) || id < 1 || (uint64_t)id > trace->profile->scope_count ||
        !next_number(&text, &start) || !next_number(&text, &end) || start == TARE_ABSENT ||
        end < start)
        return tare_fail(EINVAL, "the event's call has no scope, start and end");

    uint32_t track = tare_trace_track(trace, fields);
    struct tare_call *call = tare_call_add(trace->profile, trace->profile->scopes[id - 1]);
    if (!call || track == TARE_NO_NAME)
        return tare_no_memory();
    call->start = start;
    call->end = end;
    call->track = kept_text(trace, trace->labels[track]);
    if (*name)
        call->name = kept_text(trace, tare_name_number(&trace->label_texts, name, strlen(name)));
    for (size_t i = 0; i < call->values.count; i++)
        if (!next_number(&text, &call->values.values[i]))
            return tare_fail(EINVAL, "the event's call lacks a value for each counter");
    return 0;
}
