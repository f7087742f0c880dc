/* Streams a trace's JSON, keeping only the fields of one event at a time. */
#include "base/ascii.h"
#include "base/error.h"
#include "import/json_stream.h"
#include "import/trace/trace.h"
#include "output/perfetto.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 16, MAX_DEPTH = 256, LONGEST_ESCAPE = 6, LONGEST_MEMBER = 64 };

/* Stands for a backslash that starts no escape, on its way through YAJL. UTF-8 has no such byte. */
#define STRAY_BACKSLASH '\xF9'

/* What the next value is, beside the fields of an event. */
enum { KEY_OTHER = TARE_TRACE_FIELDS, KEY_ARGUMENTS, KEY_IDS, KEY_EVENTS, KEY_PROFILE };

struct parser {
    struct tare_trace *trace;
    yajl_handle yajl;
    int error;
    int depth;
    int event_depth; /* of an event's members; 0 outside the array of events */
    bool in_arguments, in_ids, has_events, has_mended;
    int key;
    struct tare_trace_fields fields;

    unsigned char *chunk;
    size_t counted, line; /* newlines are counted up to that byte of the chunk */
    size_t tokens;
};

#define KEY(text, key)              \
    {                               \
        text, sizeof(text) - 1, key \
    }
struct key {
    const char *text;
    size_t size;
    int key;
};

static const struct key event_keys[] = {
    KEY("ph", TARE_TRACE_PHASE),
    KEY("name", TARE_TRACE_NAME),
    KEY("cat", TARE_TRACE_CATEGORY),
    KEY("pid", TARE_TRACE_PID),
    KEY("tid", TARE_TRACE_TID),
    KEY("ts", TARE_TRACE_TIME),
    KEY("dur", TARE_TRACE_DURATION),
    KEY("args", KEY_ARGUMENTS),
    KEY("id", TARE_TRACE_ID),
    KEY("id2", KEY_IDS),
    {NULL, 0, KEY_OTHER},
};
static const struct key argument_keys[] = {
    KEY("External id", TARE_TRACE_EXTERNAL_ID),
    KEY("correlation", TARE_TRACE_CORRELATION),
    KEY("external id", TARE_TRACE_EXTERNAL_ID),
    KEY("name", TARE_TRACE_LABEL),
    KEY("op_name", TARE_TRACE_OPERATOR),
    KEY("op", TARE_TRACE_NODE_TYPE),
    KEY("avg ms", TARE_TRACE_AVERAGE),
    KEY("parent_name", TARE_TRACE_PARENT),
    KEY("bytes", TARE_TRACE_COPIED),
    KEY("activation_size", TARE_TRACE_INPUT),
    KEY("parameter_size", TARE_TRACE_PARAMETERS),
    KEY("output_size", TARE_TRACE_OUTPUT),
    KEY(TARE_PERFETTO_CALL, TARE_TRACE_CALL),
    {NULL, 0, KEY_OTHER},
};
static const struct key id_keys[] = {{NULL, 0, TARE_TRACE_ID}};
static const struct key outer_keys[] = {
    KEY("traceEvents", KEY_EVENTS), KEY(TARE_PERFETTO_PROFILE, KEY_PROFILE), {NULL, 0, KEY_OTHER}};

static size_t line_at(struct parser *parser, size_t offset)
{
    while (parser->counted < offset) {
        const unsigned char *newline =
            memchr(parser->chunk + parser->counted, '\n', offset - parser->counted);
        parser->line += newline != NULL;
        parser->counted = newline ? (size_t)(newline + 1 - parser->chunk) : offset;
    }
    return parser->line;
}

/* Gives what YAJL wants of a callback: whether to go on. */
static int go_on(struct parser *parser, int error, size_t line)
{
    if (error)
        parser->error =
            tare_fail(-error, "%s:%zu: %s", parser->trace->input->name, line, tare_last_error());
    return !error;
}

static int go_on_here(struct parser *parser, int error)
{
    return !error || go_on(parser, error, line_at(parser, yajl_get_bytes_consumed(parser->yajl)));
}

static int on_key(void *context, const unsigned char *text, size_t size)
{
    struct parser *parser = context;
    const struct key *keys = NULL;
    if (parser->depth == parser->event_depth)
        keys = event_keys;
    else if (parser->in_arguments && parser->depth == parser->event_depth + 1)
        keys = argument_keys;
    else if (parser->in_ids && parser->depth == parser->event_depth + 1)
        keys = id_keys;
    else if (!parser->event_depth && parser->depth <= 2)
        keys = outer_keys;
    while (keys && keys->text && (keys->size != size || memcmp(keys->text, text, size) != 0))
        keys++;
    parser->key = keys ? keys->key : KEY_OTHER;
    return 1;
}

static int take_key(struct parser *parser)
{
    int key = parser->key;
    parser->key = KEY_OTHER;
    parser->tokens++;
    return key;
}

static int on_text(void *context, const char *text, size_t size)
{
    struct parser *parser = context;
    int key = take_key(parser);
    if (key == KEY_PROFILE && !parser->has_events)
        return go_on_here(parser, tare_trace_restore_profile(parser->trace, text, size));
    if (parser->depth + 1 == parser->event_depth)
        return go_on_here(parser, tare_fail(EINVAL, "an event must be an object"));
    if (key >= TARE_TRACE_FIELDS)
        return 1;
    struct tare_trace_text *field = &parser->fields.of[key];
    if (size >= field->room && !tare_array_reserve(&field->text, &field->room, size + 1, 1))
        return go_on_here(parser, tare_no_memory());
    *(char *)mempcpy(field->text, text, size) = '\0';
    field->size = size;
    for (char *at = field->text; parser->has_mended && (at = strchr(at, STRAY_BACKSLASH));) {
        *at = '\\';
        parser->fields.has_bad_escape = true;
    }
    return 1;
}

static int on_string(void *context, const unsigned char *text, size_t size)
{
    return on_text(context, (const char *)text, size);
}

static int descend(struct parser *parser)
{
    return ++parser->depth <= MAX_DEPTH ||
           go_on_here(parser, tare_fail(EINVAL, "JSON nested more than %d deep", MAX_DEPTH));
}

static int on_object(void *context)
{
    struct parser *parser = context;
    int key = take_key(parser);
    parser->in_arguments |= key == KEY_ARGUMENTS;
    parser->in_ids |= key == KEY_IDS;
    if (parser->depth + 1 == parser->event_depth) {
        for (size_t i = 0; i < TARE_TRACE_FIELDS; i++)
            parser->fields.of[i].size = 0;
        parser->fields.has_bad_escape = false;
        parser->fields.line = line_at(parser, yajl_get_bytes_consumed(parser->yajl));
    }
    return descend(parser);
}

static int on_object_end(void *context)
{
    struct parser *parser = context;
    take_key(parser);
    int depth = parser->depth--;
    parser->in_arguments &= depth > parser->event_depth + 1;
    parser->in_ids &= depth > parser->event_depth + 1;
    return depth != parser->event_depth ||
           go_on(parser, tare_trace_take_event(parser->trace, &parser->fields),
                 parser->fields.line);
}

static int on_array(void *context)
{
    struct parser *parser = context;
    if ((take_key(parser) == KEY_EVENTS && parser->depth == 1) || parser->depth == 0) {
        parser->event_depth = parser->depth + 2;
        parser->has_events = true;
    } else if (parser->depth + 1 == parser->event_depth) {
        return go_on_here(parser, tare_fail(EINVAL, "an event must be an object"));
    }
    return descend(parser);
}

static int on_array_end(void *context)
{
    struct parser *parser = context;
    if (parser->depth-- + 1 == parser->event_depth)
        parser->event_depth = 0;
    return 1;
}

static int refuse_json(struct parser *parser, bool at_end)
{
    if (parser->error)
        return parser->error;
    size_t line = at_end ? parser->line : line_at(parser, yajl_get_bytes_consumed(parser->yajl));
    unsigned char *message = yajl_get_error(parser->yajl, 0, NULL, 0);
    const char *cause = message ? strchr((const char *)message, ':') : NULL;
    cause = at_end ? "the file ends too soon" : cause ? cause + 2 : "out of memory";
    tare_set_error("%s:%zu: broken JSON: %.*s", parser->trace->input->name, line,
                   (int)strcspn(cause, ".\n"), cause);
    yajl_free_error(parser->yajl, message);
    return -EINVAL;
}

static bool starts_escape(const unsigned char *text, size_t size)
{
    if (size < 2 || text[1] != 'u')
        return size < 2 || (text[1] && strchr("\"\\/bfnrt", text[1]));
    for (size_t i = 2; i < LONGEST_ESCAPE && i < size; i++)
        if (!isxdigit(text[i]))
            return false;
    return true;
}

/* Gives the chunk's new size: it grows up to the next comma, so as not to end inside a member. */
static long finish_member(struct parser *parser, size_t *room, size_t size)
{
    if (!tare_array_reserve(&parser->chunk, room, size + LONGEST_MEMBER + 1, 1))
        return -ENOMEM;
    long more = 1;
    for (size_t end = size + LONGEST_MEMBER;
         more > 0 && size < end && parser->chunk[size - 1] != ','; size += (size_t)more)
        if ((more = tare_input_read(parser->trace->input, parser->chunk + size, 1)) < 0)
            return more;
    parser->chunk[size] = '\0';
    return (long)size;
}

/* Python and printf write numbers that JSON lacks. They become empty strings. */
static void blank_non_numbers(char *text)
{
    static const char *const words[] = {"Infinity", "inf", "NaN", "nan"};
    for (char *at = text; (at = strchr(at, ':')); at++) {
        char *value = at + 1 + (at[1] == ' '), *word = value + (*value == '-');
        if (!isalpha((unsigned char)*word) || at < text + 2 || at[-1] != '"' || at[-2] == '\\')
            continue;
        for (size_t i = 0; i < TARE_COUNT_OF(words); i++) {
            if (!tare_starts_with(word, words[i]) || !strchr(",} \r\n", word[strlen(words[i])]))
                continue;
            memset(value, ' ', (size_t)(word - value) + strlen(words[i]));
            memset(value, '"', 2);
        }
    }
}

/* Tracers print names as they are, with tabs and Windows paths. Gives the chunk's new size: it
 * grows so as not to end inside an escape. */
static long mend_chunk(struct parser *parser, size_t *room, size_t size)
{
    for (size_t at = 0; at < size;) {
        const unsigned char *backslash = memchr(parser->chunk + at, '\\', size - at);
        if (!backslash)
            break;
        at = (size_t)(backslash - parser->chunk);
        for (long more = 1; more && size - at < LONGEST_ESCAPE; size += (size_t)more) {
            if (!tare_array_reserve(&parser->chunk, room, size + 1, 1))
                return -ENOMEM;
            if ((more = tare_input_read(parser->trace->input, parser->chunk + size, 1)) < 0)
                return more;
        }
        if (starts_escape(parser->chunk + at, size - at)) {
            at += 2;
        } else {
            parser->chunk[at] = (unsigned char)STRAY_BACKSLASH;
            parser->has_mended = true;
        }
    }
    unsigned char *bytes = parser->chunk;
    for (size_t i = 0; i < size; i++)
        bytes[i] = bytes[i] < ' ' && bytes[i] != '\n' ? ' ' : bytes[i];
    return (long)size;
}

/* Many tracers put a comma after every event, even the last. Nothing after the events is needed. */
static bool has_spare_comma(const struct parser *parser)
{
    size_t consumed = yajl_get_bytes_consumed(parser->yajl);
    return !parser->error && parser->depth + 1 == parser->event_depth && consumed &&
           parser->chunk[consumed - 1] == ']';
}

enum { ENDED = 1 };

static int parse_chunks(struct parser *parser)
{
    /* YAJL scans an unfinished token again with each chunk, so chunks grow while one lasts. */
    for (size_t wanted = CHUNK_BYTES, room = 0;; wanted *= parser->tokens ? 1 : 2) {
        if (!tare_array_reserve(&parser->chunk, &room, wanted, 1))
            return -ENOMEM;
        long size = tare_input_read(parser->trace->input, parser->chunk, wanted);
        size = size > 0 ? finish_member(parser, &room, (size_t)size) : size;
        if (size > 0)
            blank_non_numbers((char *)parser->chunk);
        size = size > 0 ? mend_chunk(parser, &room, (size_t)size) : size;
        if (size <= 0)
            return (int)size;
        parser->counted = parser->tokens = 0;
        if (yajl_parse(parser->yajl, parser->chunk, (size_t)size) != yajl_status_ok)
            return has_spare_comma(parser) ? ENDED : refuse_json(parser, false);
        line_at(parser, (size_t)size);
    }
}

static int parse(yajl_handle yajl, void *context)
{
    struct parser *parser = context;
    parser->yajl = yajl;
    yajl_config(yajl, yajl_dont_validate_strings, 1);
    int error = parse_chunks(parser);
    if (error)
        return error == ENDED ? 0 : error;
    /* A writer that is killed stops anywhere. tare's own trace is a profile, whole or not at all.
     */
    parser->trace->cut_short = parser->has_events && parser->depth > 0 && !parser->trace->restored;
    if (!parser->trace->cut_short && yajl_complete_parse(yajl) != yajl_status_ok)
        return refuse_json(parser, true);
    if (!parser->has_events)
        return tare_fail(EINVAL, "%s: the JSON has no array \"traceEvents\"",
                         parser->trace->input->name);
    return 0;
}

int tare_trace_parse(struct tare_trace *trace)
{
    static const yajl_callbacks callbacks = {.yajl_number = on_text,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_object,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_object_end,
                                             .yajl_start_array = on_array,
                                             .yajl_end_array = on_array_end};
    struct parser parser = {.trace = trace, .key = KEY_OTHER, .line = 1};
    int error = tare_json_stream(&callbacks, &parser, parse);
    free(parser.chunk);
    for (size_t i = 0; i < TARE_TRACE_FIELDS; i++)
        free(parser.fields.of[i].text);
    return error;
}
