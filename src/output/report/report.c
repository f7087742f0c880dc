/* The order of the text and Markdown report: the answer, the warnings, the main tables, the notes,
 * and then as much detail as there is room for. */
#include "output/report/report.h"
#include "analysis/compare/comparisons.h"

enum { MOST_COMMANDS = 20, LINES_FOR_DETAIL = 8 };

static bool is_for_device_section(const struct tare_scope *scope)
{
    return scope->call_count || scope->kind == TARE_KIND_LAYER ||
           scope->kind == TARE_KIND_OPERATOR || scope->kind == TARE_KIND_ENGINE ||
           scope->kind == TARE_KIND_RECORD;
}

/* A later release's kind is shown as a command is, with all its counters. */
static bool stands_alone(const struct tare_scope *scope)
{
    return scope->kind == TARE_KIND_COMMAND || scope->kind == TARE_KIND_LATER;
}

/* The whole of a benchmark program is mostly set-up, and --observer's second command is only there
 * to be subtracted. */
static bool is_background(const struct tare_profile *profile, const struct tare_scope *command)
{
    return tare_has_benchmarks(command) ||
           (profile->details.view == TARE_VIEW_OBSERVER && command != profile->first_root);
}

struct contents {
    size_t commands;
    bool has_device, has_regions;
};

static struct contents contents_of(const struct tare_profile *profile)
{
    struct contents contents = {0};
    TARE_FOR_EACH (scope, scope, profile) {
        contents.commands += stands_alone(scope) && !is_background(profile, scope);
        contents.has_device |= is_for_device_section(scope);
        contents.has_regions |= scope->kind == TARE_KIND_REGION;
    }
    return contents;
}

static void put_children(struct tare_document *document, const struct tare_profile *profile,
                         const struct tare_scope *first)
{
    tare_report_regions(document, profile, first);
    tare_report_functions(document, first);
    tare_report_intervals(document, first);
}

static void put_main_tables(struct tare_document *document, const struct tare_profile *profile,
                            struct contents contents)
{
    size_t shown = 0, most = tare_screen_rows(document, MOST_COMMANDS);
    if (profile->details.view == TARE_VIEW_OBSERVER)
        tare_section_observer(document, profile);
    tare_section_benchmarks(document, profile);
    TARE_FOR_EACH (scope, scope, profile) {
        if (!stands_alone(scope) || is_background(profile, scope) || shown == most)
            continue;
        tare_report_command(document, profile, scope);
        if (shown++ == 0)
            tare_report_warnings(document, profile);
        tare_report_threads(document, scope);
        put_children(document, profile, scope->first_child);
    }
    tare_screen_note_rest(document, contents.commands - shown, "more command");
    put_children(document, profile, profile->first_root);
    if (contents.has_device)
        tare_section_device(document, profile);
    if (profile->scope_count == 0)
        tare_document_paragraph(document, TARE_STYLE_PLAIN, "Nothing was counted.");
    if (shown == 0)
        tare_report_warnings(document, profile);
}

static void put_particulars(struct tare_document *document, const struct tare_scope *first)
{
    tare_report_function_detail(document, first);
    tare_report_region_detail(document, first);
}

static void put_statistics(struct tare_document *document, const struct tare_scope *first)
{
    tare_report_region_statistics(document, first);
    if (first && first->parent)
        TARE_IF_UNLIMITED(document, "where it went",
                          tare_report_breakdown(document, first->parent));
}

/* `put` is given the first child of each command, and the first root. */
static void put_for_each(struct tare_document *document, const struct tare_profile *profile,
                         struct contents contents,
                         void (*put)(struct tare_document *, const struct tare_scope *))
{
    size_t shown = 0, most = tare_screen_rows(document, MOST_COMMANDS);
    TARE_FOR_EACH (scope, scope, profile) {
        if (!stands_alone(scope) || shown++ >= most)
            continue;
        document->subject = contents.commands > 1 ? scope->name : NULL;
        put(document, scope->first_child);
        document->subject = NULL;
    }
    put(document, profile->first_root);
}

static void put_background(struct tare_document *document, const struct tare_profile *profile)
{
    for (const struct tare_scope *root = profile->first_root; root; root = root->next_sibling) {
        if (!stands_alone(root) || !is_background(profile, root))
            continue;
        TARE_IF_UNLIMITED(document, tare_has_benchmarks(root) ? "the whole program" : "probes off",
                          tare_report_command(document, profile, root));
        put_children(document, profile, root->first_child);
    }
}

static void put_detail(struct tare_document *document, const struct tare_profile *profile,
                       struct contents contents)
{
    put_for_each(document, profile, contents, put_particulars);
    TARE_IF_ROOM(document, "per item", tare_report_items(document, profile));
    put_for_each(document, profile, contents, put_statistics);
    tare_section_benchmark_detail(document, profile);
    put_background(document, profile);
    if (contents.has_device)
        tare_section_device_detail(document, profile);
}

static void put_scopes(struct tare_document *document, const struct tare_profile *profile)
{
    struct contents contents = contents_of(profile);
    put_main_tables(document, profile, contents);
    tare_report_notes(document, profile, contents.has_regions ? LINES_FOR_DETAIL : 0);
    tare_document_fold(document);
    put_detail(document, profile, contents);
}

int tare_write_report(const struct tare_profile *profile, FILE *stream,
                      const struct tare_write_options *options)
{
    struct tare_document document = tare_document_start(stream, options);
    bool compares = profile->details.view == TARE_VIEW_COMPARE ||
                    profile->details.view == TARE_VIEW_DIFF ||
                    (profile->comparison_count && profile->details.view != TARE_VIEW_OBSERVER);
    tare_screen_begin(&document);
    if (profile->details.view == TARE_VIEW_LAYOUT)
        tare_section_layout(&document, profile);
    else if (compares)
        tare_section_comparison(&document, profile);
    else
        put_scopes(&document, profile);
    tare_screen_end(&document);
    return tare_document_finish(&document);
}
