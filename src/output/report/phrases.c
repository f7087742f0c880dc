/* What a report says in words. */
#include "output/report/report.h"

#include <string.h>

struct tare_number tare_number_error(const struct tare_counter *counter)
{
    double total = tare_real(counter->total);
    double widest = fmax(total - tare_real(counter->low), tare_real(counter->high) - total);
    if (counter->status != TARE_STATUS_ESTIMATED || isnan(widest))
        return (struct tare_number){""};
    /* Rounded up, so that a small error never reads as none. */
    double thousandths = ceil(1000 * widest / fabs(total) - 1e-9);
    return tare_number_printf("±%.40s", thousandths < 10000
                                            ? tare_number_share(thousandths, 1000).text
                                            : tare_number(widest, counter->unit).text);
}

struct tare_number tare_counter_mark(const struct tare_counter *counter)
{
    static const char *const marks[] = {"", " (user)", " (kernel)", " (hypervisor)"};
    if (counter->covers == TARE_COVERS_SOCKET)
        return (struct tare_number){" (socket)"};
    bool says_so = strpbrk(counter->key, ":/") || counter->unit == TARE_UNIT_NS;
    bool has_unit = counter->unit == TARE_UNIT_LATER;
    return tare_number_printf("%s%.24s%s", has_unit ? " in " : "",
                              has_unit ? tare_counter_names(counter).unit : "",
                              says_so ? "" : marks[counter->privilege]);
}

static bool is_firmware(const struct tare_scope *scope)
{
    return tare_scope_top(scope)->details.system == TARE_SYSTEM_FIRMWARE;
}

/* Time and memory have no privilege, nor has a device, and a part adds nothing to its whole. */
static bool tells_privilege(const struct tare_scope *scope, const struct tare_counter *counter)
{
    const struct tare_counter *whole = tare_counter_find(scope, counter->event);
    bool is_part = whole && whole != counter && whole->status != TARE_STATUS_UNAVAILABLE;
    return !tare_unit_is_quantity(counter->unit) && counter->covers != TARE_COVERS_SOCKET &&
           counter->covers != TARE_COVERS_DEVICE && !(is_part && strchr(counter->key, ':'));
}

static const char *covers_phrase(const struct tare_scope *scope, enum tare_covers covers)
{
    switch (covers) {
    case TARE_COVERS_THREAD:
        return scope->kind == TARE_KIND_REGION || scope->kind == TARE_KIND_BENCHMARK
                   ? "calling thread only"
                   : "one thread only";
    case TARE_COVERS_PROCESS:
        return "whole process";
    case TARE_COVERS_CPU:
        return is_firmware(scope) ? "whole core, interrupts included"
                                  : "all tasks on the counted CPUs";
    case TARE_COVERS_SOCKET:
        return "whole sockets where marked";
    default:
        return "whole device";
    }
}

static const char *privilege_phrase(unsigned privileges)
{
    switch (privileges) {
    case 0:
        return NULL;
    case 1 << TARE_PRIVILEGE_ALL:
        return "user and kernel";
    case 1 << TARE_PRIVILEGE_USER:
        return "user space only";
    case 1 << TARE_PRIVILEGE_KERNEL:
        return "kernel only";
    default:
        return "user and kernel unless marked";
    }
}

void tare_describe_coverage(struct tare_list *phrase, const struct tare_scope *scope)
{
    unsigned covers = 0, privileges = 0;
    bool simulated = false;
    TARE_FOR_EACH (counter, counter, scope) {
        if (counter->status == TARE_STATUS_UNAVAILABLE)
            continue;
        covers |= 1U << counter->covers;
        simulated |= counter->source == TARE_SOURCE_SIMULATOR;
        if (tells_privilege(scope, counter))
            privileges |= 1U << counter->privilege;
    }
    if (simulated)
        tare_list_add(phrase, "simulated");
    for (int i = 0; i < TARE_COVERS_LATER; i++)
        if (covers >> i & 1)
            tare_list_add(phrase, "%s", covers_phrase(scope, (enum tare_covers)i));
    if (privilege_phrase(privileges) && !is_firmware(scope))
        tare_list_add(phrase, "%s", privilege_phrase(privileges));
    TARE_FOR_EACH (counter, counter, scope) {
        if (counter->later && counter->later->covers)
            tare_list_add(phrase, "%s covers %s", counter->key, counter->later->covers);
        if (counter->later && counter->later->source)
            tare_list_add(phrase, "%s from %s", counter->key, counter->later->source);
        if (counter->status == TARE_STATUS_LATER)
            tare_list_add(phrase, "%s is %s", counter->key, tare_counter_names(counter).status);
    }
}

static const char *reason_of(const char *reason)
{
    return reason ? reason : "no reason given";
}

/* NULL if there is nothing to say of it. */
static const char *counter_gap(const struct tare_scope *scope, const struct tare_counter *counter,
                               const struct tare_scope *said)
{
    if (counter->status != TARE_STATUS_UNAVAILABLE)
        return NULL;
    const struct tare_counter *known = tare_counter_find(said, counter->key);
    /* "cycles" speaks for cycles:u and cycles:k. */
    const struct tare_counter *whole = tare_counter_find(scope, counter->event);
    bool is_implied = whole && whole != counter && whole->status == TARE_STATUS_UNAVAILABLE &&
                      strncmp(counter->key, whole->key, strlen(whole->key)) == 0 &&
                      !strcmp(reason_of(whole->reason), reason_of(counter->reason));
    return is_implied || (known && known->status == TARE_STATUS_UNAVAILABLE)
               ? NULL
               : reason_of(counter->reason);
}

static const char *metric_gap(const struct tare_metric *metric, const struct tare_scope *said)
{
    if (metric->status != TARE_STATUS_UNAVAILABLE || !metric->details.asked)
        return NULL;
    const struct tare_metric *known = tare_metric_find(said, metric->key);
    if (known && known->status == TARE_STATUS_UNAVAILABLE)
        return NULL;
    const char *reason = reason_of(metric->reason);
    return strstr(reason, " is unavailable") || strstr(reason, "were not counted")
               ? "their events were not counted"
               : reason;
}

/* The id of the finding that gives this reason, or NULL. */
static const char *explained_by(const struct tare_profile *profile, const char *reason)
{
    TARE_FOR_EACH (finding, finding, profile)
        if (!strcmp(finding->id, "no-pmu")       ? strstr(reason, "has no hardware counters")
            : !strcmp(finding->id, "permission") ? strstr(finding->message, reason)
                                                 : NULL)
            return finding->id;
    return NULL;
}

void tare_note_unavailable(struct tare_document *document, const struct tare_profile *profile,
                           const struct tare_scope *scope, const struct tare_scope *said)
{
    struct {
        const char *reason;
        struct tare_list keys;
    } groups[6] = {0};
    size_t count = 0;
    for (size_t i = 0; i < scope->counter_count + scope->metric_count; i++) {
        bool is_counter = i < scope->counter_count;
        const struct tare_metric *metric =
            is_counter ? NULL : scope->metrics[i - scope->counter_count];
        const char *reason =
            is_counter ? counter_gap(scope, scope->counters[i], said) : metric_gap(metric, said);
        if (!reason)
            continue;
        size_t group = 0;
        while (group < count && strcmp(groups[group].reason, reason) != 0)
            group++;
        if (group == TARE_COUNT_OF(groups))
            groups[--group].reason = "several reasons, given in the JSON";
        else if (group == count)
            groups[count++].reason = reason;
        tare_list_add(&groups[group].keys, "%s",
                      is_counter ? scope->counters[i]->key : metric->key);
    }
    for (size_t i = 0; i < count; i++) {
        const char *id = explained_by(profile, groups[i].reason);
        if (!id || !document->brief)
            tare_document_note(document, "unavailable: %s (%s%s)", tare_list_text(&groups[i].keys),
                               id ? "see " : "", id ?: groups[i].reason);
    }
}
