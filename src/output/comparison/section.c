/* The report of a comparison or a diff. The answer comes last on a terminal, where the eye rests,
 * and first in Markdown, where a pull request shows the top. */
#include "output/comparison/view.h"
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

static void write_changes(const struct tare_view *view)
{
    struct tare_span span, of_command = {0};
    for (size_t at = 0; at < view->profile->comparison_count; at += span.count) {
        span = span_at(view->profile, at);
        if (tare_is_top_command(span.items[0]->scope)) {
            tare_view_command_changes(view, of_command = span);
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

static void write_answers(const struct tare_view *view)
{
    struct tare_span span;
    for (size_t at = 0; at < view->profile->comparison_count; at += span.count) {
        span = span_at(view->profile, at);
        if (tare_is_top_command(span.items[0]->scope))
            write_answer(view, span);
    }
    for (size_t i = 0; i < view->profile->gate_count; i++) {
        struct tare_gate_result gate = view->profile->gates[i];
        tare_document_item(view->document, gate.passed ? TARE_STYLE_GOOD : TARE_STYLE_BAD,
                           gate.passed ? "gate passed:" : "gate FAILED:", gate.result, NULL);
    }
}

struct basis {
    bool simulated, sign, few_pairs, unpaired, unjudged, assumed, predicted, thread_only;
};

static struct basis find_basis(const struct tare_profile *profile)
{
    struct basis basis = {0};
    TARE_FOR_EACH (comparison, comparison, profile) {
        enum tare_method method = comparison->details.method;
        const struct tare_counter *counter =
            tare_counter_find(comparison->scope, comparison->counter);
        basis.thread_only |= counter && counter->covers == TARE_COVERS_THREAD;
        const struct tare_counter *partner =
            tare_counter_find(comparison->baseline, comparison->counter);
        bool predicted =
            (counter && counter->details.predicted) || (partner && partner->details.predicted);
        basis.predicted |= predicted;
        basis.assumed |= comparison->details.assumed && !predicted;
        basis.unjudged |= !method && !comparison->details.assumed &&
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

static void write_basis(const struct tare_view *view)
{
    const struct tare_profile_details *details = &view->profile->details;
    struct basis basis = find_basis(view->profile);
    int64_t layouts = details->layouts;
    const char *caveat = basis.sign ? "" : " if noise is normal, which so few cannot show";
    bool is_paired = basis.sign || basis.few_pairs;
    char paired[320] = "";
    if (is_paired && layouts > 0)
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
    for (const struct tare_scope *root = view->profile->first_root; root; root = root->next_sibling)
        tare_view_runs(view, root);
    tare_view_histograms(view);
}

void tare_section_comparison(struct tare_document *document, const struct tare_profile *profile)
{
    const char *before = profile->details.before;
    const char *after = profile->details.after;
    struct tare_view view = {document, profile, .is_diff = profile->details.view == TARE_VIEW_DIFF};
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
    write_basis(&view);
    if (!document->markdown)
        write_answers(&view);
}
