/* Warnings, which are always shown whole, and notes, which get the room that there is. */
#include "output/report/report.h"

#include <string.h>

enum { MOST_NOTES = 30, LINES_OF_NOTE = 2 };

/* A region's name may be any common word, so it counts only in quotes. */
static bool names_scope(const char *message, const struct tare_scope *scope)
{
    struct tare_label quoted = tare_label("\"%s\"", scope->name);
    return strstr(message, scope->kind == TARE_KIND_REGION ? quoted.text : scope->name);
}

/* The two sides of a diff often have the same thing to say of a scope. */
static const struct tare_finding *twin_of(const struct tare_profile *profile,
                                          const struct tare_finding *finding)
{
    if (profile->details.view != TARE_VIEW_DIFF || !finding->scope)
        return NULL;
    TARE_FOR_EACH (finding, other, profile)
        if (other->scope &&
            tare_scope_top(other->scope)->details.side !=
                tare_scope_top(finding->scope)->details.side &&
            other->severity == finding->severity && !strcmp(other->id, finding->id) &&
            !strcmp(other->message, finding->message) &&
            !strcmp(other->scope->name, finding->scope->name))
            return other;
    return NULL;
}

static bool is_listed(const struct tare_profile *profile, const struct tare_finding *finding,
                      enum tare_severity severity)
{
    return finding->severity == severity &&
           !(twin_of(profile, finding) &&
             tare_scope_top(finding->scope)->details.side == TARE_SIDE_AFTER);
}

/* NULL if an earlier finding gave the same. */
static const char *new_advice(const struct tare_profile *profile,
                              const struct tare_finding *finding)
{
    TARE_FOR_EACH (finding, other, profile) {
        if (other == finding)
            break;
        if (other->advice && finding->advice && !strcmp(other->advice, finding->advice) &&
            is_listed(profile, other, finding->severity))
            return NULL;
    }
    return finding->advice && *finding->advice ? finding->advice : NULL;
}

static struct tare_label label_of(const struct tare_finding *finding)
{
    return tare_label("%s[%.64s]", tare_severity_names[finding->severity], finding->id);
}

static void put_finding(struct tare_document *document, const struct tare_profile *profile,
                        const struct tare_finding *finding, const char *advice)
{
    const struct tare_scope *scope = finding->scope, *root = scope ? tare_scope_top(scope) : NULL;
    /* The two sides of a diff often have one name. */
    const char *side = root && root->details.side ? tare_side_names[root->details.side] : NULL;
    if (side && twin_of(profile, finding))
        side = "both sides";
    bool is_obvious = !scope || (!side && names_scope(finding->message, scope)) ||
                      (!scope->parent && profile->first_root == profile->last_root);
    char text[2048];
    if (!is_obvious)
        snprintf(text, sizeof text, "in \"%.80s\"%s%.16s%s: %s", scope->name, side ? " (" : "",
                 side ? side : "", side ? ")" : "", finding->message);
    tare_document_item(document,
                       finding->severity == TARE_SEVERITY_WARNING ? TARE_STYLE_CAUTION
                                                                  : TARE_STYLE_STRONG,
                       tare_label("%s:", label_of(finding).text).text,
                       is_obvious ? finding->message : text, advice);
}

void tare_report_warnings(struct tare_document *document, const struct tare_profile *profile)
{
    TARE_FOR_EACH (finding, finding, profile)
        if (is_listed(profile, finding, TARE_SEVERITY_WARNING))
            put_finding(document, profile, finding, new_advice(profile, finding));
}

/* The words on what the counters cover have said so. */
static bool is_of_simulator(const struct tare_finding *finding)
{
    const char *advice = tare_finding_of(TARE_FINDING_SIMULATED_USER_ONLY).advice;
    return finding->advice && !strcmp(finding->advice, advice);
}

/* Such a note stands in for a list of unavailable counters, so it is never omitted. */
static bool explains_gaps(const struct tare_finding *finding)
{
    return !strcmp(finding->id, "no-pmu") || !strcmp(finding->id, "permission");
}

static void put_note(struct tare_document *document, const struct tare_profile *profile,
                     const struct tare_finding *note, int spare, bool is_kept)
{
    const char *advice = new_advice(profile, note);
    struct tare_screen_mark mark = tare_screen_mark(document);
    put_finding(document, profile, note, advice);
    if (tare_screen_keep(document, &mark, spare, NULL))
        return;
    put_finding(document, profile, note, NULL);
    if ((is_kept || tare_screen_keep(document, &mark, 0, label_of(note).text)) && advice)
        tare_screen_omit(document, "advice");
}

void tare_report_notes(struct tare_document *document, const struct tare_profile *profile,
                       int spare)
{
    size_t count = 0, shown = 0, most = tare_screen_rows(document, MOST_NOTES);
    TARE_FOR_EACH (finding, finding, profile)
        count += is_listed(profile, finding, TARE_SEVERITY_NOTE);
    /* Nothing is won by omitting notes from a report that is too long without them. */
    bool overflows = tare_screen_room(document) < -LINES_OF_NOTE;
    for (int first = 1; first >= 0; first--) {
        TARE_FOR_EACH (finding, note, profile) {
            if (shown == most || explains_gaps(note) != first ||
                !is_listed(profile, note, TARE_SEVERITY_NOTE))
                continue;
            int later = (int)fmin((double)(count - ++shown), MOST_NOTES);
            if (tare_screen_is_limited(document) && is_of_simulator(note))
                tare_screen_omit(document, "advice");
            else
                put_note(document, profile, note, spare + LINES_OF_NOTE * later,
                         first || overflows || shown == 1);
        }
    }
    tare_screen_note_rest(document, count - shown, "more note");
}
