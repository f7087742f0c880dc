/* The grammar of an event list.
 *
 *     list  = item {"," item}
 *     item  = event | "{" events "}" [":" modifiers] | "(" events ")" [":" modifiers]
 *     event = name [":" modifiers] | name "/" terms "/" [[":"] modifiers]
 */
#include "base/error.h"
#include "linux/events/names.h"

#include <stdio.h>
#include <string.h>

#define BLANKS " \t\r\n"

enum { LONGEST_EVENT = 150, MOST_TERMS = 16, UNSTATED = -1 };

struct parser {
    struct tare_events *events;
    const char *at;
    const char *fault; /* where in the text the error is */
    enum tare_privilege bare;
    struct tare_core_types cores;
};

/* One event's text, in a copy that is cut into pieces. */
struct mention {
    const char *start;
    char copy[LONGEST_EVENT + 1];
    const char *label; /* from name= */
    int stem;          /* the length before its modifiers */
    int privilege;     /* or UNSTATED */
};

static int parse_modifiers(const char *letters, size_t length, int *privilege)
{
    bool user = false, kernel = false, hypervisor = false;
    for (size_t i = 0; i < length; i++) {
        user |= letters[i] == 'u';
        kernel |= letters[i] == 'k';
        hypervisor |= letters[i] == 'h';
        /* Precision (p, P) concerns samples, and changes no count. */
        if (!strchr("ukhpP:", letters[i]))
            return tare_fail(EINVAL,
                             "unknown modifier '%.*s'; tare takes u (user), k (kernel) and h "
                             "(hypervisor)",
                             (int)length - (*letters == ':'), letters + (*letters == ':'));
    }
    if (length && letters[length - 1] == ':')
        return tare_fail(EINVAL, "a modifier (u, k or h) must follow ':'");
    if (hypervisor && user != kernel)
        return tare_fail(EINVAL, "count ':h' as an event of its own, or use no modifier for all");
    if (user || kernel)
        *privilege = !kernel ? TARE_PRIVILEGE_USER
                     : user  ? TARE_PRIVILEGE_ALL
                             : TARE_PRIVILEGE_KERNEL;
    else if (hypervisor)
        *privilege = TARE_PRIVILEGE_HYPERVISOR;
    return 0;
}

static char *trim(char *text)
{
    text += strspn(text, BLANKS);
    for (size_t length = strlen(text); length && strchr(BLANKS, text[length - 1]);)
        text[--length] = '\0';
    return text;
}

static void blame(struct parser *parser, const struct mention *mention, const char *piece)
{
    parser->fault = mention->start + (piece - mention->copy);
}

/* Takes name= out, and gives how many terms are left. */
static int split_terms(struct parser *parser, struct mention *mention, char *text,
                       struct tare_term *terms)
{
    int count = 0;
    for (char *value; (value = strsep(&text, ","));) {
        const char *key = trim(strsep(&value, "="));
        blame(parser, mention, key);
        value = value ? trim(value) : NULL;
        if (!*key && !value)
            continue;
        if (!*key || *key == '.' || (value && !*value))
            return tare_fail(EINVAL, "a term is written KEY or KEY=VALUE");
        if (count == MOST_TERMS)
            return tare_fail(EINVAL, "an event takes at most %d terms", MOST_TERMS);
        if (strcmp(key, "name") != 0 || !value) {
            terms[count++] = (struct tare_term){key, value};
            continue;
        }
        size_t length = strlen(value);
        if (length > 2 && strchr("'\"", *value) && value[length - 1] == *value) {
            value[length - 1] = '\0';
            value++;
        }
        mention->label = value;
    }
    return count;
}

/* An alias may be typed without its PMU. */
static void visit_bare_alias(void *nearest, const char *family, const char *name, const char *about)
{
    char alias[LONGEST_EVENT];
    name = strchr(name, '/') + 1;
    snprintf(alias, sizeof alias, "%.*s", (int)strcspn(name, "/"), name);
    tare_nearest_visit(nearest, family, alias, about);
}

static int unknown_name(const char *name)
{
    struct tare_nearest nearest = {.typed = name};
    tare_generic_names(tare_nearest_visit, &nearest);
    tare_socket_names(tare_nearest_visit, &nearest);
    tare_alias_names(visit_bare_alias, &nearest);
    if (strchr(name, ':'))
        tare_tracepoint_names(tare_nearest_visit, &nearest);
    tare_vendor_names(tare_nearest_visit, &nearest);
    const char *otherwise = tare_vendor_library_knows_cpu() ? "; 'tare list' shows the events here"
                            : tare_vendor_library_loads()
                                ? "; 'tare list' shows the events here, but " TARE_NO_VENDOR_TABLE
                                : "; vendors' names need libpfm4, which is not installed";
    return tare_fail(EINVAL, "unknown event '%s'%s", name,
                     nearest.name[0] ? tare_nearest_hint(&nearest) : otherwise);
}

static int resolve_name(struct parser *parser, struct tare_event *event, const char *name)
{
    if (!strncmp(name, "mem:", 4))
        return tare_breakpoint_resolve(event, name + 4);
    int result = tare_generic_resolve(event, name, &parser->cores);
    if (result == TARE_NOT_MINE)
        result = tare_socket_resolve(event, name);
    if (result == TARE_NOT_MINE)
        result = tare_tracepoint_resolve(event, name);
    if (result == TARE_NOT_MINE)
        result = tare_alias_resolve(event, name, &parser->cores);
    if (result == TARE_NOT_MINE)
        result = tare_vendor_resolve(event, name, &parser->cores);
    if (result == TARE_NOT_MINE)
        result = tare_tracepoint_assume(event, name);
    return result == TARE_NOT_MINE ? unknown_name(name) : result;
}

static int take_modifiers(struct parser *parser, struct mention *mention, char *modifiers)
{
    mention->stem = (int)(modifiers - mention->copy);
    blame(parser, mention, modifiers + (*modifiers == ':'));
    int result = parse_modifiers(modifiers, strlen(modifiers), &mention->privilege);
    *modifiers = '\0';
    if (result == 0)
        parser->fault = mention->start;
    return result;
}

static int resolve_with_terms(struct parser *parser, struct mention *mention,
                              struct tare_event *event, char *slash)
{
    struct tare_term terms[MOST_TERMS];
    char *closing = strchr(slash + 1, '/');
    blame(parser, mention, slash);
    if (!closing)
        return tare_fail(EINVAL, "this '/' is never closed");
    *slash = *closing = '\0';
    int fault, count = split_terms(parser, mention, slash + 1, terms);
    int result = count < 0 ? count : take_modifiers(parser, mention, closing + 1);
    if (result < 0)
        return result;
    if (!mention->copy[0] || mention->copy[0] == '.')
        return tare_fail(EINVAL, "a PMU's name must come before '/'");
    if (!count && mention->label && !tare_pmu_is_core(mention->copy))
        return resolve_name(parser, event, mention->copy);
    result = tare_pmu_resolve(event, mention->copy, terms, count, &parser->cores, &fault);
    if (result < 0 && fault >= 0)
        blame(parser, mention, terms[fault].key);
    return result;
}

/* Colons also part tracepoints, unit masks and breakpoints, so modifiers are told by their letters,
 * except after a generic name, where nothing else can follow. */
static char *find_modifiers(char *name)
{
    char *end = name + strlen(name), *colon = strchr(name, ':');
    if (colon) {
        struct tare_event scratch = {0};
        *colon = '\0';
        int result = tare_generic_resolve(&scratch, name, &(struct tare_core_types){.known = true});
        *colon = ':';
        if (result == 0)
            return colon;
    }
    while ((colon = memrchr(name, ':', (size_t)(end - name))) &&
           colon + 1 + strspn(colon + 1, "ukhpP") == end)
        end = colon;
    return end;
}

/* The slash that opens a list of terms, not the one before a breakpoint's length. */
static const char *find_terms(const char *text, size_t length)
{
    const char *slash = memchr(text, '/', length);
    if (slash && !strncmp(text, "mem:", 4) && slash[1] >= '0' && slash[1] <= '9')
        return memchr(slash + 1, '/', length - (size_t)(slash + 1 - text));
    return slash;
}

static int take_mention(struct parser *parser, struct mention *mention)
{
    const char *start = parser->fault = parser->at;
    const char *end = start + strcspn(start, ",{}()" BLANKS);
    const char *slash = find_terms(start, (size_t)(end - start));
    const char *closing = slash ? strchr(slash + 1, '/') : NULL;
    if (closing)
        end = closing + strcspn(closing, ",{}()" BLANKS);
    if (end == start)
        return tare_fail(EINVAL, *start == '{' || *start == '(' ? "groups do not nest"
                                                                : "an event's name is missing");
    if (end - start > LONGEST_EVENT)
        return tare_fail(EINVAL, "an event is at most %d characters long", LONGEST_EVENT);
    *mention = (struct mention){.start = start, .privilege = UNSTATED};
    memcpy(mention->copy, start, (size_t)(end - start));
    parser->at = end;
    return 0;
}

/* Gives the event its key and privilege. `outer` comes from its group's modifiers. */
static int qualify(const struct parser *parser, const struct mention *mention,
                   struct tare_event *event, int outer)
{
    static const char suffixes[][3] = {"", ":u", ":k", ":h"};
    int privilege = event->privilege ? (int)event->privilege : mention->privilege;
    int length = (int)(parser->at - mention->start);
    const char *suffix = "";
    if (privilege != UNSTATED && event->kind != TARE_EVENT_PERF)
        return tare_fail(EINVAL, "%s takes no modifier", event->canonical);
    if (privilege == UNSTATED) {
        bool splits = !tare_event_ignores_privilege(event) && !tare_event_is_kernel_work(event) &&
                      !event->cpus[0] && !tare_unit_is_quantity(event->unit);
        privilege = !splits ? TARE_PRIVILEGE_ALL : outer == UNSTATED ? (int)parser->bare : outer;
        if (privilege != TARE_PRIVILEGE_ALL && !(mention->label && outer != UNSTATED)) {
            suffix = suffixes[privilege];
            length = mention->stem;
        }
    }
    event->labelled = mention->label != NULL;
    event->stem = mention->label ? (int)strlen(mention->label) : mention->stem;
    snprintf(event->name, sizeof event->name, "%.*s%s", mention->label ? event->stem : length,
             mention->label ? mention->label : mention->start, suffix);
    tare_event_restrict(event, (enum tare_privilege)privilege);
    if (tare_event_is_kernel_work(event) && event->attrs[0].type == PERF_TYPE_SOFTWARE &&
        event->attrs[0].exclude_kernel)
        tare_event_obstruct(event, TARE_OBSTACLE_NO_SUCH_EVENT,
                            "it happens in the kernel and would read 0; leave out the modifier");
    return 0;
}

static int append(struct tare_events *events, const struct tare_event *event)
{
    for (int i = 0; i < events->count; i++) {
        struct tare_event *earlier = &events->items[i];
        if (tare_event_repeats(earlier, event)) {
            tare_events_join(events, earlier, event);
            return 0;
        }
        if (!strcmp(earlier->name, event->name))
            return tare_fail(EINVAL, "two different events are named '%s'", event->name);
    }
    if (events->count == TARE_MAX_EVENTS)
        return tare_fail(E2BIG, "tare counts at most %d events at once", TARE_MAX_EVENTS);
    events->items[events->count++] = *event;
    return 0;
}

static int parse_event(struct parser *parser, int together, int outer)
{
    struct mention mention;
    struct tare_event event = {.core_types = 1, .together = together};
    event.groups = together > 0 && together <= 64 ? (uint64_t)1 << (together - 1) : 0;
    int result = take_mention(parser, &mention);
    if (result < 0)
        return result;
    const char *slash = find_terms(mention.copy, strlen(mention.copy));
    if (slash)
        result = resolve_with_terms(parser, &mention, &event, &mention.copy[slash - mention.copy]);
    else if ((result = take_modifiers(parser, &mention, find_modifiers(mention.copy))) == 0)
        result = resolve_name(parser, &event, mention.copy);
    if (result < 0)
        return result;
    parser->fault = mention.start;
    if (event.kind == TARE_EVENT_PERF && tare_event_ignores_privilege(&event))
        event.unit = TARE_UNIT_NS; /* a clock, however it was spelt */
    event.turn = event.needs_counter && !event.obstacle ? 0 : -1;
    result = qualify(parser, &mention, &event, outer);
    return result < 0 ? result : append(parser->events, &event);
}

static void skip_blanks(struct parser *parser)
{
    parser->at += strspn(parser->at, BLANKS);
}

static bool take_comma(struct parser *parser)
{
    skip_blanks(parser);
    if (*parser->at != ',')
        return false;
    parser->at++;
    skip_blanks(parser);
    return true;
}

static int unexpected(struct parser *parser)
{
    parser->fault = parser->at;
    return strchr("})", *parser->at) ? tare_fail(EINVAL, "this '%c' closes no group", *parser->at)
                                     : tare_fail(EINVAL, "a comma is missing");
}

static int parse_group(struct parser *parser)
{
    const char *closing = strchr(parser->at, *parser->at == '{' ? '}' : ')');
    parser->fault = parser->at;
    if (!closing)
        return tare_fail(EINVAL, "this '%c' is never closed", *parser->at);
    size_t length = closing[1] == ':' ? strcspn(closing + 1, ",{}()" BLANKS) : 0;
    int outer = UNSTATED, together = 1;
    parser->fault = closing + 1 + (length > 0);
    int result = parse_modifiers(closing + 1, length, &outer);
    if (result < 0)
        return result;
    for (int i = 0; i < parser->events->count; i++)
        if (parser->events->items[i].together >= together)
            together = parser->events->items[i].together + 1;

    parser->at++;
    skip_blanks(parser);
    do {
        result = parse_event(parser, together, outer);
    } while (result == 0 && take_comma(parser));
    if (result < 0)
        return result;
    if (parser->at != closing) {
        parser->fault = parser->at;
        return tare_fail(EINVAL, "a comma or '%c' is missing", *closing);
    }
    parser->at += 1 + length;
    return 0;
}

int tare_events_parse(struct tare_events *events, const char *text, enum tare_privilege bare)
{
    struct parser parser = {.events = events, .at = text, .bare = bare};
    int result, count = events->count;
    if (!count) {
        events->turns = 0;
        events->crowded = false;
    }
    skip_blanks(&parser);
    do {
        bool group = *parser.at == '{' || *parser.at == '(';
        result = group ? parse_group(&parser) : parse_event(&parser, 0, UNSTATED);
    } while (result == 0 && take_comma(&parser) && *parser.at);
    if (result == 0 && *parser.at)
        result = unexpected(&parser);
    if (result == 0)
        return 0;
    events->count = count;
    return tare_fail(-result, "events, column %td: %s", parser.fault - text + 1, tare_last_error());
}
