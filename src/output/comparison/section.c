/* The report of a comparison or a diff. The answer comes last on a terminal, where the eye rests,
 * and first in Markdown, where a pull request shows the top. */
#include "output/comparison/view.h"
#include "output/report/report.h"
#include "stats/change.h"

#include <inttypes.h>
#include <string.h>

static bool same_table(const struct tare_comparison *a, const struct tare_comparison *b)
{
    if (tare_is_top_command(a->scope) || tare_is_top_command(b->scope))
        return a->scope == b->scope;
    const struct tare_scope *top_a = tare_scope_top(a->scope), *top_b = tare_scope_top(b->scope);
    return a->scope->kind == b->scope->kind &&
           (top_a == top_b || (!tare_is_top_command(top_a) && !tare_is_top_command(top_b)));
}

static struct tare_span span_at(const struct tare_profile *profile, size_t at)
{
    struct tare_span span = {profile->comparisons + at, 1};
    while (at + span.count < profile->comparison_count &&
           same_table(span.items[0], span.items[span.count]))
        span.count++;
    return span;
}

/* Commands that differ by their parameters get a row each, in place of three tables. */
static bool is_scan(const struct tare_view *view)
{
    const struct tare_scope *last = view->profile->last_root;
    return !view->is_diff && last && tare_is_top_command(last) && last->details.parameter &&
           tare_view_number(view, last) > 2;
}

/* One program's benchmarks, compared with each other. */
static bool has_variants(const struct tare_view *view)
{
    const struct tare_scope *first = view->profile->first_root;
    return !view->is_diff && first && first->kind == TARE_KIND_BENCHMARK;
}

/* The whole of a benchmark program is mostly set-up. */
static bool has_own_tables(const struct tare_view *view, const struct tare_scope *scope)
{
    return tare_is_top_command(scope) && !tare_has_benchmarks(scope) && !is_scan(view);
}

static void write_changes(const struct tare_view *view)
{
    struct tare_span span, of_command = {0};
    for (size_t at = 0; at < view->profile->comparison_count; at += span.count) {
        span = span_at(view->profile, at);
        const struct tare_scope *scope = span.items[0]->scope;
        if (tare_is_top_command(scope)) {
            of_command = span;
            if (has_own_tables(view, scope))
                tare_view_command_changes(view, span);
        } else if (scope->kind == TARE_KIND_BENCHMARK) {
            if (!has_variants(view))
                tare_view_benchmark_changes(view, span);
        } else {
            tare_view_inner_changes(view, span, of_command);
            tare_view_causes(view, span);
        }
    }
    tare_view_unmatched(view);
}

static const struct tare_comparison *find_headline(const struct tare_view *view,
                                                   struct tare_span span)
{
    const struct tare_comparison *headline = NULL;
    int best = 0;
    for (size_t i = 0; i < span.count; i++) {
        const struct tare_counter *counter =
            tare_counter_find(span.items[i]->scope, span.items[i]->counter);
        if (counter && (!headline || tare_counter_rank(view->profile, counter) < best)) {
            headline = span.items[i];
            best = tare_counter_rank(view->profile, counter);
        }
    }
    return headline;
}

static void write_paths(const struct tare_view *view)
{
    struct tare_span span;
    for (size_t at = 0; at < view->profile->comparison_count; at += span.count) {
        span = span_at(view->profile, at);
        const struct tare_comparison *headline = find_headline(view, span);
        if (headline && tare_is_top_command(headline->scope))
            tare_view_paths(view, headline);
    }
}

static struct tare_label rough_duration(double seconds)
{
    if (seconds < 100)
        return tare_label("%.0f s", ceil(seconds));
    return seconds < 6000 ? tare_label("%.0f min", ceil(seconds / 60))
                          : tare_label("%.0f h", ceil(seconds / 3600));
}

/* Up to two significant digits. */
static double round_up(double count)
{
    double step = pow(10, fmax(0, floor(log10(count)) - 1));
    return ceil(count / step) * step;
}

static struct tare_label how_to_resolve(const struct tare_view *view,
                                        const struct tare_comparison *comparison)
{
    const struct tare_profile_details *details = &view->profile->details;
    double needed = round_up(comparison->details.pairs_needed);
    double seconds = needed * details->round_ns / 1e9;
    if (comparison->details.means_differ)
        return tare_label("Typical runs are alike but the means are not: look at the outliers.");
    if (needed > 0 && details->layouts > 0)
        return tare_label("About %.0f layouts would resolve it.", needed);
    if (seconds > 0)
        return tare_label("Resolving it would take about %s: -r %.0f.",
                          rough_duration(seconds).text, needed);
    bool is_unpaired = isfinite(comparison->low) && comparison->details.pairs < 0;
    return tare_label("%s", is_unpaired ? "Paired runs with tare compare may resolve it." : "");
}

/* The other counters of this command that are known to have changed. */
static struct tare_label other_changes(const struct tare_view *view, struct tare_span span,
                                       const struct tare_comparison *headline)
{
    struct tare_label label = {""};
    for (size_t i = 0; i < span.count && strlen(label.text) < sizeof label.text / 2; i++) {
        const struct tare_comparison *other = span.items[i];
        const struct tare_counter *counter = tare_counter_find(other->scope, other->counter);
        if (other == headline || tare_verdict_style(other->verdict) == TARE_STYLE_PLAIN ||
            !counter || tare_view_is_minor(view, other->scope, counter))
            continue;
        struct tare_label change = tare_percent_label(other->change_percent);
        label = tare_label("%s%s%.64s %.32s", label.text,
                           *label.text ? ", " : " Changed: ", other->counter,
                           *change.text ? change.text : tare_verdict_names[other->verdict]);
    }
    return *label.text ? tare_label("%s.", label.text) : label;
}

static void write_answer(const struct tare_view *view, struct tare_span span)
{
    const struct tare_comparison *headline = find_headline(view, span);
    if (!headline)
        return;
    const struct tare_counter *counter = tare_counter_find(headline->scope, headline->counter);
    struct tare_label interval = tare_interval_label(headline);
    struct tare_label change = tare_percent_label(headline->change_percent), others = {""};
    bool changed = tare_verdict_style(headline->verdict) != TARE_STYLE_PLAIN;
    if (!changed)
        others = other_changes(view, span, headline);
    bool judged = headline->verdict != TARE_VERDICT_UNRESOLVED || !view->is_diff || *interval.text;
    char label[32], text[1024];
    snprintf(label, sizeof label, "%s:", judged ? tare_verdict_names[headline->verdict] : "change");
    snprintf(text, sizeof text, "%s%.100s %.32s%s%.80s%s in '%.200s'%s%.200s%s.%.256s",
             counter->source == TARE_SOURCE_SIMULATOR ? "simulated " : "", headline->counter,
             *change.text ? change.text : "from zero", *interval.text ? " (" : "", interval.text,
             *interval.text ? ")" : "", headline->scope->name, view->is_diff ? "" : " against '",
             view->is_diff ? "" : headline->baseline->name, view->is_diff ? "" : "'", others.text);
    struct tare_label advice = {""};
    if (headline->verdict == TARE_VERDICT_UNRESOLVED)
        advice = how_to_resolve(view, headline);
    tare_document_item(view->document,
                       changed ? tare_verdict_style(headline->verdict) : TARE_STYLE_STRONG, label,
                       text, advice.text);
}

static void write_benchmark_answers(const struct tare_view *view, struct tare_span span)
{
    static const enum tare_verdict verdicts[] = {TARE_VERDICT_MORE, TARE_VERDICT_LESS,
                                                 TARE_VERDICT_UNRESOLVED, TARE_VERDICT_SAME};
    const struct tare_scope *program = span.items[0]->scope->parent;
    for (size_t i = 0; i < TARE_COUNT_OF(verdicts); i++) {
        struct tare_list names = {0};
        enum tare_style style = tare_verdict_style(verdicts[i]);
        for (size_t j = 0; j < span.count; j++)
            if (span.items[j]->verdict == verdicts[i] && tare_view_leads(view, span.items[j]))
                tare_list_add(&names, "%s %s", span.items[j]->scope->name,
                              tare_percent_label(span.items[j]->change_percent).text);
        if (names.count == 0)
            continue;
        struct tare_number count =
            tare_number_of((int64_t)(names.count + names.left_out), "benchmark");
        char text[1024];
        bool named = program && !view->is_diff, plain = style == TARE_STYLE_PLAIN;
        snprintf(text, sizeof text, "%s%s%.200s%s%s%s.", count.text, named ? " in '" : "",
                 named ? program->name : "", named ? "'" : "", plain ? "" : ": ",
                 plain ? "" : tare_list_text(&names));
        tare_document_item(view->document, plain ? TARE_STYLE_STRONG : style,
                           tare_label("%s:", tare_verdict_names[verdicts[i]]).text, text, NULL);
    }
}

static void write_answers(const struct tare_view *view)
{
    struct tare_span span;
    for (size_t at = 0; at < view->profile->comparison_count; at += span.count) {
        span = span_at(view->profile, at);
        if (has_own_tables(view, span.items[0]->scope))
            write_answer(view, span);
        else if (span.items[0]->scope->kind == TARE_KIND_BENCHMARK && !has_variants(view))
            write_benchmark_answers(view, span);
    }
    for (size_t i = 0; i < view->profile->gate_count; i++) {
        struct tare_gate_result gate = view->profile->gates[i];
        tare_document_item(view->document, gate.passed ? TARE_STYLE_GOOD : TARE_STYLE_BAD,
                           gate.passed ? "gate passed:" : "gate FAILED:", gate.result, NULL);
    }
}

struct basis {
    bool on_cpu, simulated, sign, few_pairs, unpaired, unjudged, assumed, predicted, thread_only;
};

static struct basis find_basis(const struct tare_profile *profile)
{
    struct basis basis = {0};
    TARE_FOR_EACH (comparison, comparison, profile) {
        enum tare_method method = comparison->details.method;
        const struct tare_counter *counter =
            tare_counter_find(comparison->scope, comparison->counter);
        basis.thread_only |= counter && counter->covers == TARE_COVERS_THREAD &&
                             comparison->scope->kind == TARE_KIND_REGION;
        basis.on_cpu |= comparison->details.on_cpu;
        const struct tare_counter *partner =
            tare_counter_find(comparison->baseline, comparison->counter);
        bool predicted =
            (counter && counter->details.predicted) || (partner && partner->details.predicted);
        basis.predicted |= predicted;
        basis.assumed |= comparison->details.assumed && !predicted;
        basis.unjudged |= !method && !comparison->details.assumed &&
                          !isnan(comparison->change_percent) &&
                          comparison->verdict == TARE_VERDICT_UNRESOLVED;
        basis.sign |= method == TARE_METHOD_SIGN;
        basis.few_pairs |= method == TARE_METHOD_STUDENT;
        basis.unpaired |= method == TARE_METHOD_UNPAIRED;
    }
    for (const struct tare_scope *root = profile->first_root; root; root = root->next_sibling)
        for (size_t i = 0; i < root->counter_count; i++)
            basis.simulated |= root->counters[i]->source == TARE_SOURCE_SIMULATOR &&
                               tare_counter_has_number(root->counters[i]);
    return basis;
}

/* The caches are named if all commands share them; `scope-mismatch` names those that differ. */
static struct tare_label describe_simulation(const struct tare_profile *profile)
{
    const char *const *models = profile->first_root->details.caches;
    bool shared = true;
    for (const struct tare_scope *root = profile->first_root; root; root = root->next_sibling)
        for (size_t i = 0; i < TARE_CACHES; i++)
            shared =
                shared && root->details.caches[i] && !strcmp(root->details.caches[i], models[i]);
    struct tare_label named = {""};
    if (shared)
        named = tare_label(", with I1 %.32s, D1 %.32s, LL %.32s", models[0], models[1], models[2]);
    bool fixed = profile->last_root->details.random == TARE_RANDOM_FIXED;
    return tare_label("Simulated counts, of user code only%s; they say nothing of time. %s",
                      named.text, fixed ? "Random bytes were fixed. " : "");
}

/* How benchmarks were paired, or "". */
static struct tare_label describe_batches(const struct tare_profile *profile)
{
    int64_t least = INT64_MAX, most = 0;
    bool counted = false;
    TARE_FOR_EACH (scope, scope, profile) {
        if (scope->details.processes <= 0)
            continue;
        least = scope->details.processes < least ? scope->details.processes : least;
        most = scope->details.processes > most ? scope->details.processes : most;
        TARE_FOR_EACH (counter, counter, scope)
            counted |= !strcmp(counter->event, "instructions") && tare_counter_has_number(counter);
    }
    if (most == 0)
        return (struct tare_label){""};
    struct tare_label range =
        least < most ? tare_label("%" PRId64 " to ", least) : (struct tare_label){""};
    return tare_label(
        "Batches ran in random order (--seed %" PRId64 "), in %.24s%" PRId64 " process%s each. %s",
        profile->details.seed, range.text, most, most > 1 ? "es" : "",
        counted ? ""
                : "Placement alone can change time: tare stat --simulate shows whether "
                  "instructions differ. ");
}

static void write_basis(const struct tare_view *view)
{
    const struct tare_profile_details *details = &view->profile->details;
    struct basis basis = find_basis(view->profile);
    int64_t layouts = details->layouts;
    const char *caveat = basis.sign ? "" : " if noise is normal, which so few cannot show";
    bool is_paired = basis.sign || basis.few_pairs;
    char paired[512] = "";
    struct tare_label batches = describe_batches(view->profile);
    if (is_paired && *batches.text)
        snprintf(paired, sizeof paired, "%sThe intervals hold together at 95%%%s. ", batches.text,
                 caveat);
    else if (is_paired && layouts > 0)
        snprintf(paired, sizeof paired,
                 "Each of %" PRId64
                 " layouts is one sample. The intervals hold together at 95%%%s. ",
                 layouts, caveat);
    else if (is_paired)
        snprintf(paired, sizeof paired,
                 "A change is that of a typical pair of runs, in random order (--seed %" PRId64
                 "), of one build each. The intervals hold together at 95%%%s. ",
                 details->seed, caveat);
    char text[1024];
    int size = snprintf(
        text, sizeof text, "%s%s%s%s%s%s%s",
        basis.simulated ? describe_simulation(view->profile).text : "", paired,
        basis.unpaired ? "These runs were not paired, so the intervals allow for drift, and may "
                         "still miss a change in the machine. "
                       : "",
        basis.unjudged ? "A change with no verdict has too few runs to tell it from noise. " : "",
        basis.assumed ? "An estimate (~) with no verdict only assumes that what was not counted is "
                        "like the rest. "
                      : "",
        basis.predicted ? "A figure with ~ is a compiler's prediction, in its device's cycles, and "
                          "gets no verdict. "
                        : "",
        basis.thread_only ? "Regions count the calling thread only. " : "");
    if (size > 0)
        tare_document_paragraph(view->document, TARE_STYLE_FAINT, "%.*s", size - 1, text);
}

static void write_commands(const struct tare_view *view)
{
    const struct tare_profile *profile = view->profile;
    if (is_scan(view))
        tare_view_standings(view, TARE_KIND_COMMAND);
    for (const struct tare_scope *root = profile->first_root; root; root = root->next_sibling) {
        if (has_own_tables(view, root) && root->counter_count)
            tare_view_runs(view, root);
        else if (tare_is_top_command(root) && !is_scan(view))
            tare_document_line(view->document, TARE_STYLE_STRONG, "%d: %s%s%.10s",
                               tare_view_number(view, root), root->name,
                               *tare_view_commit(root) ? ", " : "", tare_view_commit(root));
    }
    if (!is_scan(view))
        tare_view_histograms(view);
    if (tare_profile_has_benchmarks(profile) &&
        (has_variants(view) || !profile->comparison_count)) {
        tare_view_standings(view, TARE_KIND_BENCHMARK);
        tare_report_items(view->document, profile);
    }
    if (is_scan(view) || has_variants(view))
        tare_view_growth(view);
}

static struct tare_view view_of(struct tare_document *document, const struct tare_profile *profile)
{
    return (struct tare_view){document, profile,
                              .is_diff = profile->details.view == TARE_VIEW_DIFF};
}

void tare_section_answer(struct tare_document *document, const struct tare_profile *profile)
{
    struct tare_view view = view_of(document, profile);
    write_answers(&view);
}

void tare_section_caveats(struct tare_document *document, const struct tare_profile *profile)
{
    struct tare_view view = view_of(document, profile);
    if (!view.is_diff)
        tare_view_coverage(&view, tare_profile_has_benchmarks(profile) ? TARE_KIND_BENCHMARK
                                                                       : TARE_KIND_COMMAND);
    write_basis(&view);
}

void tare_section_comparison(struct tare_document *document, const struct tare_profile *profile)
{
    const char *before = profile->details.before;
    const char *after = profile->details.after;
    struct tare_view view = view_of(document, profile);
    if (before && after)
        tare_document_heading(document, "From %s to %s", before, after);
    if (document->markdown)
        write_answers(&view);
    else if (!view.is_diff)
        write_commands(&view);
    write_changes(&view);
    write_paths(&view);
    if (document->markdown && !view.is_diff)
        write_commands(&view);
    tare_section_caveats(document, profile);
    if (!document->markdown)
        write_answers(&view);
}
