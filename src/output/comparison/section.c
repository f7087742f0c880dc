/* The order of a comparison's or a diff's report: the answer, what could make it wrong, the main
 * tables, the notes, and then as much detail as there is room for. */
#include "output/comparison/view.h"
#include "output/report/report.h"

enum { MOST_COUNTERS = 14, MOST_BESIDE_SCOPES = 5, LINES_FOR_RUNS = 4 };
/* A table's blank line and its two of header; a blank line and the start of the fold. */
enum { LINES_AROUND_LARGEST = 5, LEAST_LARGEST = 3 };

static bool is_inner(struct tare_span span)
{
    return span.count && !tare_is_top_command(span.items[0]->scope) &&
           span.items[0]->scope->kind != TARE_KIND_BENCHMARK;
}

/* The first kind of scope in a command is its main one: layers, say, and not their operators. */
static bool is_main_kind(const struct tare_view *view, struct tare_span span)
{
    return span.items == view->profile->comparisons || tare_is_top_command(span.items[-1]->scope) ||
           span.items[0]->scope->kind == TARE_KIND_LAYER;
}

static bool has_standings(const struct tare_view *view)
{
    return tare_profile_has_benchmarks(view->profile) &&
           (tare_view_has_variants(view) || !view->profile->comparison_count);
}

static void write_names(const struct tare_view *view)
{
    for (const struct tare_scope *root = view->profile->first_root; root; root = root->next_sibling)
        if (tare_is_top_command(root) && tare_has_benchmarks(root))
            tare_document_line(view->document, TARE_STYLE_STRONG, "%d: %s%s%.10s",
                               tare_view_number(view, root), root->name,
                               *tare_view_commit(root) ? ", " : "", tare_view_commit(root));
}

static void write_runs(const struct tare_view *view)
{
    for (const struct tare_scope *root = view->profile->first_root; root; root = root->next_sibling)
        if (tare_view_has_own_tables(view, root) && root->counter_count)
            tare_view_runs(view, root);
    tare_view_histograms(view);
}

static void write_main_tables(const struct tare_view *view)
{
    if (tare_view_is_scan(view))
        tare_view_standings(view, TARE_KIND_COMMAND);
    else if (!view->is_diff)
        write_names(view);
    if (has_standings(view))
        tare_view_standings(view, TARE_KIND_BENCHMARK);
    if (tare_view_is_scan(view) || tare_view_has_variants(view))
        tare_view_growth(view);
    TARE_FOR_EACH_SPAN(span, view)
    {
        const struct tare_scope *scope = span.items[0]->scope;
        if (tare_view_has_own_tables(view, scope))
            tare_view_command_changes(
                view, span,
                is_inner(tare_view_span_after(view, span)) ? MOST_BESIDE_SCOPES : MOST_COUNTERS);
        else if (scope->kind == TARE_KIND_BENCHMARK && !tare_view_has_variants(view))
            tare_view_benchmark_changes(view, span);
        else if (is_inner(span) && is_main_kind(view, span) && !tare_view_is_scan(view))
            tare_view_inner_changes(view, span);
    }
    tare_view_unmatched(view);
}

static void write_explanations(const struct tare_view *view)
{
    struct tare_document *document = view->document;
    TARE_FOR_EACH_SPAN(span, view)
    {
        const struct tare_comparison *headline = tare_view_headline(view, span);
        if (is_inner(span))
            TARE_IF_ROOM(document, "why cycles changed", tare_view_causes(view, span));
        else if (headline && tare_is_top_command(headline->scope))
            TARE_IF_ROOM(document, "call paths", tare_view_paths(view, headline));
    }
}

static void write_further_changes(const struct tare_view *view)
{
    struct tare_span of_command = {0};
    TARE_FOR_EACH_SPAN(span, view)
    {
        const struct tare_scope *scope = span.items[0]->scope;
        if (tare_is_top_command(scope))
            of_command = span;
        if (!is_inner(span))
            continue;
        if (!is_main_kind(view, span) || tare_view_is_scan(view))
            TARE_IF_ROOM(view->document, tare_label("%ss", tare_scope_kind_name(scope)).text,
                         tare_view_inner_changes(view, span));
        tare_view_further_changes(view, span, of_command);
    }
}

static void write_detail(const struct tare_view *view)
{
    struct tare_document *document = view->document;
    write_explanations(view);
    if (tare_view_is_scan(view)) {
        TARE_IF_ROOM(document, "more counters", tare_view_other_standings(view, TARE_KIND_COMMAND));
    } else if (!view->is_diff && view->profile->comparison_count) {
        if (tare_screen_is_limited(document))
            TARE_IF_ROOM(document, NULL, tare_view_runs_in_short(view));
        TARE_IF_UNLIMITED(document, "each command's runs", write_runs(view));
    }
    if (has_standings(view)) {
        TARE_IF_ROOM(document, "per item", tare_report_items(document, view->profile));
        tare_section_benchmark_detail(document, view->profile);
    }
    write_further_changes(view);
    TARE_IF_ROOM(document, "gates", tare_view_counted_gates(view));
}

/* With nothing to compare, the figures themselves are the answer. */
static void write_lone(const struct tare_view *view)
{
    struct tare_document *document = view->document;
    const struct tare_scope *first = view->profile->first_root;
    if (!view->is_diff && !tare_view_is_scan(view))
        write_runs(view);
    write_main_tables(view);
    tare_report_warnings(document, view->profile);
    tare_section_caveats(document, view->profile);
    bool is_alone = first && !first->next_sibling;
    if (is_alone)
        tare_report_regions(document, view->profile, first->first_child);
    tare_report_notes(document, view->profile, 0);
    tare_document_fold(document);
    if (is_alone) {
        tare_report_region_detail(document, first->first_child);
        tare_report_region_statistics(document, first->first_child);
    }
}

static void write_comparison(const struct tare_view *view)
{
    struct tare_document *document = view->document;
    tare_report_warnings(document, view->profile);
    if (document->markdown) {
        int room = TARE_COMMENT_LINES - LINES_AROUND_LARGEST - tare_screen_lines(document);
        tare_view_largest_changes(view, (size_t)fmax(room, LEAST_LARGEST));
        tare_document_fold(document);
    }
    tare_section_caveats(document, view->profile);
    write_main_tables(view);
    tare_report_notes(document, view->profile, view->is_diff ? 0 : LINES_FOR_RUNS);
}

void tare_section_comparison(struct tare_document *document, const struct tare_profile *profile)
{
    struct tare_view view = tare_view_of(document, profile);
    if (profile->details.before && profile->details.after)
        tare_document_heading(document, "From %s to %s", profile->details.before,
                              profile->details.after);
    tare_section_answer(document, profile);
    if (profile->comparison_count)
        write_comparison(&view);
    else
        write_lone(&view);
    write_detail(&view);
}
