/* A comparison's conclusion in words: the verdicts, and then the gates. */
#include "output/comparison/view.h"

#include <string.h>

enum { MOST_NAMED = 3, MOST_PASSED_GATES = 2, LONG_NAME = 24 };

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

static struct tare_label change_of(const char *name, const struct tare_comparison *comparison)
{
    struct tare_label change = tare_percent_label(comparison->change_percent);
    return tare_label("%.120s %.32s", name,
                      *change.text ? change.text : tare_verdict_names[comparison->verdict]);
}

/* The other counters of this command that are known to have changed. */
static struct tare_label other_changes(const struct tare_view *view, struct tare_span span,
                                       const struct tare_comparison *headline)
{
    struct tare_list list = {0};
    for (size_t i = 0; i < span.count; i++) {
        const struct tare_comparison *other = span.items[i];
        const struct tare_counter *counter = tare_counter_find(other->scope, other->counter);
        if (other == headline || !tare_has_changed(other) || !counter ||
            tare_view_is_minor(view, other->scope, counter))
            continue;
        if (list.count < MOST_NAMED)
            tare_list_add(&list, "%s", change_of(other->counter, other).text);
        else
            list.left_out++;
    }
    return list.count ? tare_label(" Changed: %s.", tare_list_text(&list)) : tare_label("%s", "");
}

/* Its cost in one run, if it is like the scopes of `like` and only one side has it; else 0. */
static double cost_if_unmatched(const struct tare_scope *scope, const struct tare_comparison *like)
{
    if (!scope->details.match || scope->kind != like->scope->kind)
        return 0;
    const struct tare_scope *top = tare_scope_top(scope);
    const struct tare_counter *counter = tare_counter_find(scope, like->counter);
    bool is_of_pair = !tare_is_top_command(top) || top == tare_scope_top(like->scope) ||
                      top == tare_scope_top(like->baseline);
    return counter && is_of_pair ? tare_real(counter->total) / tare_scope_runs(scope) : 0;
}

/* `span` is of the scopes of one kind. */
static struct tare_label largest_change(const struct tare_view *view, struct tare_span span)
{
    struct tare_ranking largest = {.room = 1};
    tare_view_rank(view, tare_span_of_counter(span), tare_may_be_news, &largest);
    const struct tare_comparison *change = largest.count ? largest.items[0] : NULL;
    const char *kind = tare_scope_kind_name(span.items[0]->scope);
    const struct tare_scope *unmatched = NULL;
    double most = change ? fabs(change->details.contribution) : 0;
    TARE_FOR_EACH (scope, scope, view->profile) {
        if (cost_if_unmatched(scope, span.items[0]) > most) {
            most = cost_if_unmatched(scope, span.items[0]);
            unmatched = scope;
        }
    }
    if (unmatched)
        return tare_label("The %s that changed most: %.120s, which was %s.", kind,
                          tare_scope_label(unmatched).text,
                          tare_match_names[unmatched->details.match]);
    return change ? tare_label("The %s that changed most: %s.", kind,
                               change_of(tare_scope_label(change->scope).text, change).text)
                  : tare_label("%s", "");
}

static struct tare_label basis_of(const struct tare_comparison *comparison)
{
    int64_t pairs = comparison->details.pairs;
    if (pairs > 1)
        return tare_label(", the %s of %s", tare_statistic_of_pairs(comparison),
                          tare_number_of(pairs, "pair").text);
    return tare_label("%s", tare_statistic_of(comparison) ? ", by the mean run" : "");
}

/* A long command, without the words at its end that its rival has too. Its table names it whole. */
static struct tare_label short_name(const char *name, const char *rival)
{
    const char *end = strchr(name, '\0'), *cut = end, *other = strchr(rival, '\0');
    for (const char *at = end; at > name && other > rival && *--at == *--other;)
        cut = *at == ' ' ? at : cut;
    bool is_cut = end - name > LONG_NAME && end - cut > LONG_NAME / 2 && strcmp(name, rival) != 0;
    return is_cut ? tare_label("%.*s …", (int)fmin(200, (double)(cut - name)), name)
                  : tare_label("%.200s", name);
}

static void write_answer(const struct tare_view *view, struct tare_span span)
{
    const struct tare_comparison *headline = tare_view_headline(view, span);
    if (!headline)
        return;
    const struct tare_counter *counter = tare_counter_find(headline->scope, headline->counter);
    struct tare_label interval = tare_interval_label(headline), others = {""}, inner = {""};
    struct tare_label change = tare_percent_label(headline->change_percent), advice = {""};
    if (!tare_has_changed(headline))
        others = other_changes(view, span, headline);
    struct tare_span next = tare_view_span_after(view, span);
    if (next.count && tare_scope_top(next.items[0]->scope) == headline->scope &&
        !strcmp(next.items[0]->counter, headline->counter))
        inner = largest_change(view, next);
    if (headline->verdict == TARE_VERDICT_UNRESOLVED)
        advice = how_to_resolve(view, headline);
    bool judged = headline->verdict != TARE_VERDICT_UNRESOLVED || !view->is_diff || *interval.text;
    const char *name = headline->scope->name, *rival = headline->baseline->name;
    char text[1536];
    snprintf(text, sizeof text, "%s%.100s %.32s%s%.80s%s in '%.200s'%s%.200s%s%.64s.%.256s%s%.256s",
             counter->source == TARE_SOURCE_SIMULATOR ? "simulated " : "",
             tare_label("%s%s", headline->counter, tare_waits_mark(headline)).text,
             *change.text ? change.text : "from zero", *interval.text ? " (" : "", interval.text,
             *interval.text ? ")" : "", short_name(name, view->is_diff ? name : rival).text,
             view->is_diff ? "" : " against '", view->is_diff ? "" : short_name(rival, name).text,
             view->is_diff ? "" : "'", basis_of(headline).text, others.text, *inner.text ? " " : "",
             inner.text);
    tare_document_item(
        view->document,
        tare_has_changed(headline) ? tare_verdict_style(headline->verdict) : TARE_STYLE_STRONG,
        tare_label("%s:", judged ? tare_verdict_names[headline->verdict] : "change").text, text,
        advice.text);
}

/* For rivals that have no whole to speak for them: how many got each verdict. */
static void write_tally(const struct tare_view *view, struct tare_span span)
{
    static const enum tare_verdict verdicts[] = {TARE_VERDICT_MORE, TARE_VERDICT_LESS,
                                                 TARE_VERDICT_UNRESOLVED, TARE_VERDICT_SAME};
    const struct tare_scope *first = span.items[0]->scope, *program = first->parent;
    bool named = program && first->kind == TARE_KIND_BENCHMARK && !view->is_diff;
    for (size_t i = 0; i < TARE_COUNT_OF(verdicts); i++) {
        struct tare_ranking largest = {.room = MOST_NAMED};
        for (size_t j = 0; j < span.count; j++)
            if (span.items[j]->verdict == verdicts[i] &&
                span.items[j]->scope->kind == first->kind && tare_view_leads(view, span.items[j]))
                tare_ranking_offer(&largest, span.items[j], fabs(span.items[j]->change_percent));
        if (largest.count == 0)
            continue;
        struct tare_list names = {0};
        enum tare_style style = tare_verdict_style(verdicts[i]);
        for (size_t j = 0; j < largest.count; j++) {
            const struct tare_comparison *comparison = largest.items[j];
            tare_list_add(
                &names, "%s",
                change_of(short_name(comparison->scope->name, comparison->baseline->name).text,
                          comparison)
                    .text);
        }
        names.left_out += largest.left_out;
        struct tare_number count = tare_number_of((int64_t)(largest.count + largest.left_out),
                                                  tare_scope_kind_name(first));
        char text[1024];
        bool plain = style == TARE_STYLE_PLAIN;
        snprintf(text, sizeof text, "%s%s%.200s%s%s%s.", count.text, named ? " in '" : "",
                 named ? program->name : "", named ? "'" : "", plain ? "" : ": ",
                 plain ? "" : tare_list_text(&names));
        tare_document_item(view->document, plain ? TARE_STYLE_STRONG : style,
                           tare_label("%s:", tare_verdict_names[verdicts[i]]).text, text, NULL);
    }
}

static size_t count_passed(const struct tare_view *view)
{
    size_t passed = 0;
    for (size_t i = 0; i < view->profile->gate_count; i++)
        passed += view->profile->gates[i].passed;
    return passed;
}

static bool only_counts_passed(const struct tare_view *view)
{
    return view->document->brief && count_passed(view) > MOST_PASSED_GATES;
}

static void write_gates(const struct tare_view *view, bool passed)
{
    for (size_t i = 0; i < view->profile->gate_count; i++)
        if (view->profile->gates[i].passed == passed)
            tare_document_item(
                view->document, passed ? TARE_STYLE_GOOD : TARE_STYLE_BAD,
                passed ? "gate passed:" : "gate FAILED:", view->profile->gates[i].result, NULL);
}

void tare_view_counted_gates(const struct tare_view *view)
{
    if (only_counts_passed(view))
        write_gates(view, true);
}

static void write_verdicts(const struct tare_view *view)
{
    const struct tare_profile *profile = view->profile;
    if (tare_view_is_scan(view) && profile->comparison_count)
        write_tally(view, (struct tare_span){profile->comparisons, profile->comparison_count});
    TARE_FOR_EACH_SPAN(span, view)
    {
        const struct tare_scope *scope = span.items[0]->scope;
        if (tare_view_has_own_tables(view, scope)) {
            write_answer(view, span);
        } else if (scope->kind == TARE_KIND_BENCHMARK) {
            write_tally(view, span);
        } else if (span.items == profile->comparisons && !tare_is_top_command(scope)) {
            struct tare_label largest = largest_change(view, span);
            if (!*largest.text)
                largest =
                    tare_label("No %s is known to have changed.", tare_scope_kind_name(scope));
            tare_document_item(view->document, TARE_STYLE_STRONG,
                               tare_label("%s:", span.items[0]->counter).text, largest.text, NULL);
        }
    }
}

void tare_section_answer(struct tare_document *document, const struct tare_profile *profile)
{
    struct tare_view view = tare_view_of(document, profile);
    write_verdicts(&view);
    write_gates(&view, false);
    if (only_counts_passed(&view))
        tare_document_item(document, TARE_STYLE_GOOD, "gates passed:",
                           tare_label("%zu of %zu", count_passed(&view), profile->gate_count).text,
                           NULL);
    else
        write_gates(&view, true);
}
