/* What a comparison rests on, and so what could make it wrong. Each sentence starts with a space.
 */
#include "output/comparison/view.h"
#include "output/report/report.h"

#include <inttypes.h>
#include <string.h>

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
        basis.on_cpu |= comparison->details.on_cpu && tare_is_top_command(comparison->scope);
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
    return tare_label(" Simulated counts, of user code only%s; they say nothing of time.%s",
                      named.text, fixed ? " Random bytes were fixed." : "");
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
        " Batches ran in random order (--seed %" PRId64 "), in %.24s%" PRId64 " process%s each.%s",
        profile->details.seed, range.text, most, most > 1 ? "es" : "",
        counted ? ""
                : " Placement alone can change time: tare stat --simulate shows whether "
                  "instructions differ.");
}

static const struct tare_scope *first_rival(const struct tare_profile *profile)
{
    enum tare_kind kind =
        tare_profile_has_benchmarks(profile) ? TARE_KIND_BENCHMARK : TARE_KIND_COMMAND;
    TARE_FOR_EACH (scope, scope, profile)
        if (scope->kind == kind && scope->counter_count)
            return scope;
    return NULL;
}

static void tell_coverage(FILE *words, const struct tare_profile *profile,
                          const struct tare_scope *rival, const struct basis *basis)
{
    struct tare_list phrase = {0};
    if (rival && !basis->simulated)
        tare_describe_coverage(&phrase, rival);
    if (rival && profile->details.pinned)
        tare_list_add(&phrase, "pinned to CPU %.100s", profile->details.pinned);
    if (phrase.count)
        fprintf(words, " Covers: %s.", tare_list_text(&phrase));
    if (basis->thread_only)
        fputs(" Regions count the calling thread only.", words);
    if (rival && rival->kind == TARE_KIND_BENCHMARK && rival->counters[0]->overhead >= 0)
        fputs(" The loop's own cost is taken off.", words);
}

static void tell_waiting(FILE *words, const struct tare_profile *profile)
{
    double waited = 0, measured = 0;
    TARE_FOR_EACH (scope, scope, profile) {
        const struct tare_counter *wall = tare_counter_find(scope, "wall-time");
        waited += fmax(0, tare_real(scope->details.waited_ns));
        measured += wall ? fmax(0, tare_real(wall->raw)) : 0;
    }
    if (waited > measured / 100)
        fprintf(words, " Waiting while others had the CPU, %s of the time, is left out.",
                tare_number_share(waited, waited + measured).text);
}

static void tell_pairing(FILE *words, const struct tare_profile *profile, const struct basis *basis)
{
    if (!basis->sign && !basis->few_pairs)
        return;
    struct tare_label batches = describe_batches(profile);
    if (*batches.text)
        fputs(batches.text, words);
    else if (profile->details.layouts > 0)
        fprintf(words, " Each of %" PRId64 " layouts is one sample.", profile->details.layouts);
    else if (profile->details.seed == TARE_ABSENT)
        fputs(" Runs of one build each were paired in random order.", words);
    else
        fprintf(words, " Runs of one build each were paired in random order (--seed %" PRId64 ").",
                profile->details.seed);
    fprintf(words, " The intervals hold together at 95%%%s.",
            basis->sign ? "" : " if noise is normal, which so few cannot show");
}

static void tell_doubts(FILE *words, const struct basis *basis)
{
    if (basis->on_cpu)
        fputs(" The machine was busy, so the change in wall-time leaves out waits for a CPU.",
              words);
    if (basis->unpaired)
        fputs(" These runs were not paired, so the intervals allow for drift, and may still miss a "
              "change in the machine.",
              words);
    if (basis->unjudged)
        fputs(" A change with no verdict has too few runs to tell it from noise.", words);
    if (basis->assumed)
        fputs(" An estimate (~) with no verdict only assumes that what was not counted is like the "
              "rest.",
              words);
    if (basis->predicted)
        fputs(" A figure with ~ is a compiler's prediction, in its device's cycles, and gets no "
              "verdict.",
              words);
}

void tare_section_caveats(struct tare_document *document, const struct tare_profile *profile)
{
    const struct tare_scope *rival =
        profile->details.view == TARE_VIEW_DIFF ? NULL : first_rival(profile);
    struct basis basis = find_basis(profile);
    char text[2048] = "";
    FILE *words = fmemopen(text, sizeof text, "w");
    if (!words) {
        document->out_of_memory = true;
        return;
    }
    if (basis.simulated && profile->first_root)
        fputs(describe_simulation(profile).text, words);
    tell_coverage(words, profile, rival, &basis);
    tell_waiting(words, profile);
    tell_pairing(words, profile, &basis);
    tell_doubts(words, &basis);
    fclose(words);
    if (*text)
        tare_document_paragraph(document, TARE_STYLE_FAINT, "%s", text + 1);
    if (rival && profile->details.events)
        tare_note_unavailable(document, profile, rival, NULL);
}
