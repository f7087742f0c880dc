/* The order of the text and Markdown report, and its findings. */
#include "output/report/report.h"

#include <string.h>

enum { MOST_COMMANDS = 20, MOST_FINDINGS = 30 };

static void put_children(struct tare_document *document, const struct tare_scope *first)
{
    tare_report_regions(document, first);
    tare_report_functions(document, first);
    tare_report_intervals(document, first);
}

static bool is_for_device_section(const struct tare_scope *scope)
{
    return scope->call_count || scope->kind == TARE_KIND_LAYER ||
           scope->kind == TARE_KIND_OPERATOR || scope->kind == TARE_KIND_ENGINE ||
           scope->kind == TARE_KIND_RECORD;
}

static void put_scopes(struct tare_document *document, const struct tare_profile *profile)
{
    int64_t commands = 0;
    bool has_device = false;
    TARE_FOR_EACH (scope, scope, profile) {
        has_device |= is_for_device_section(scope);
        /* A later release's kind is shown as a command is, with all its counters. */
        bool stands_alone = scope->kind == TARE_KIND_COMMAND || scope->kind == TARE_KIND_LATER;
        if (!stands_alone || commands++ >= MOST_COMMANDS)
            continue;
        tare_report_command(document, scope);
        tare_report_threads(document, scope);
        put_children(document, scope->first_child);
    }
    if (commands > MOST_COMMANDS)
        tare_document_paragraph(document, TARE_STYLE_FAINT, "and %s in CSV and JSON",
                                tare_number_of(commands - MOST_COMMANDS, "more command").text);
    put_children(document, profile->first_root);
    tare_section_benchmarks(document, profile);
    tare_report_items(document, profile);
    if (has_device)
        tare_section_device(document, profile);
    if (profile->scope_count == 0)
        tare_document_paragraph(document, TARE_STYLE_PLAIN, "Nothing was counted.");
}

/* A region's name may be any common word, so it counts only in quotes. */
static bool names_scope(const char *message, const struct tare_scope *scope)
{
    struct tare_label quoted = tare_label("\"%s\"", scope->name);
    return strstr(message, scope->kind == TARE_KIND_REGION ? quoted.text : scope->name);
}

static void put_finding(struct tare_document *document, const struct tare_profile *profile,
                        const struct tare_finding *finding)
{
    const struct tare_scope *scope = finding->scope, *root = scope ? tare_scope_top(scope) : NULL;
    /* The two sides of a diff often have one name. */
    const char *side = root && root->details.side ? tare_side_names[root->details.side] : NULL;
    bool is_obvious = !scope || (!side && names_scope(finding->message, scope)) ||
                      (!scope->parent && profile->first_root == profile->last_root);
    char label[96], text[2048];
    snprintf(label, sizeof label, "%s[%.64s]:", tare_severity_names[finding->severity],
             finding->id);
    if (!is_obvious)
        snprintf(text, sizeof text, "in \"%.80s\"%s%.16s%s: %s", scope->name, side ? " (" : "",
                 side ? side : "", side ? ")" : "", finding->message);
    tare_document_item(document,
                       finding->severity == TARE_SEVERITY_WARNING ? TARE_STYLE_CAUTION
                                                                  : TARE_STYLE_STRONG,
                       label, is_obvious ? finding->message : text, finding->advice);
}

static void put_findings(struct tare_document *document, const struct tare_profile *profile)
{
    int64_t count = 0;
    for (int severity = TARE_SEVERITY_WARNING; severity >= TARE_SEVERITY_NOTE; severity--)
        TARE_FOR_EACH (finding, finding, profile)
            if ((int)finding->severity == severity && count++ < MOST_FINDINGS)
                put_finding(document, profile, finding);
    if (count > MOST_FINDINGS)
        tare_document_paragraph(document, TARE_STYLE_FAINT, "and %s in JSON",
                                tare_number_of(count - MOST_FINDINGS, "more finding").text);
}

int tare_write_report(const struct tare_profile *profile, FILE *stream,
                      const struct tare_write_options *options)
{
    struct tare_document document = tare_document_start(stream, options);
    bool compares = profile->details.view == TARE_VIEW_COMPARE ||
                    profile->details.view == TARE_VIEW_DIFF ||
                    (profile->comparison_count && profile->details.view != TARE_VIEW_OBSERVER);
    if (profile->details.view == TARE_VIEW_LAYOUT)
        tare_section_layout(&document, profile);
    else if (compares)
        tare_section_comparison(&document, profile);
    else
        put_scopes(&document, profile);
    if (profile->details.view == TARE_VIEW_OBSERVER)
        tare_report_observer(&document, profile);
    put_findings(&document, profile);
    return tare_document_finish(&document);
}
