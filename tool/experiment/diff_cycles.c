#include "experiment/diff_cycles.h"

#include "analysis/compare/comparisons.h"

#include <string.h>

/* A part is the cause if it is this many times the other, or the other pulls against it. */
enum { DOMINANCE = 3 };

/* Those counted over the same code and the same time as the cycles, in one run; or NAN. */
static double instructions_beside(const struct tare_scope *scope, const struct tare_counter *cycles)
{
    TARE_FOR_EACH (counter, counter, scope)
        if (strcmp(counter->event, "instructions") == 0 && tare_counter_has_number(counter) &&
            counter->privilege == cycles->privilege && counter->covers == cycles->covers &&
            counter->source == cycles->source && counter->status == cycles->status &&
            counter->window == cycles->window)
            return tare_real(counter->total) / tare_scope_runs(scope);
    return NAN;
}

static bool has_changed(const struct tare_sides *sides, const struct tare_comparison *comparison)
{
    if (comparison->verdict == TARE_VERDICT_UNRESOLVED && !isfinite(comparison->low))
        return fabs(comparison->change_percent) > sides->options->same_percent;
    return tare_has_changed(comparison);
}

static enum tare_factor cause_of(double instructions, double cpi)
{
    double ratio = instructions * cpi < 0 ? 1 : DOMINANCE;
    return fabs(instructions) > ratio * fabs(cpi)   ? TARE_FACTOR_INSTRUCTIONS
           : fabs(cpi) > ratio * fabs(instructions) ? TARE_FACTOR_CPI
                                                    : TARE_FACTOR_BOTH;
}

/* Each factor's change is weighed by the mean of the other, so the parts add up exactly, and a diff
 * the other way round gives their negatives. */
static bool split(struct tare_comparison *comparison, const struct tare_counter *after)
{
    const struct tare_scope *scope = comparison->scope, *baseline = comparison->baseline;
    const struct tare_counter *before = tare_counter_partner(scope, after, baseline);
    double had = instructions_beside(baseline, before), has = instructions_beside(scope, after);
    double was = tare_real(before->total) / tare_scope_runs(baseline) / had;
    double is = tare_real(after->total) / tare_scope_runs(scope) / has;
    if (!(had > 0 && has > 0 && was > 0 && is > 0))
        return false;
    struct tare_comparison_details *details = &comparison->details;
    details->cpi_before = was;
    details->cpi_after = is;
    details->instructions_percent = 100 * (has / had - 1);
    details->from_instructions = (has - had) * (was + is) / 2;
    details->from_cpi = (is - was) * (had + has) / 2;
    return true;
}

static struct tare_label signed_cycles(double cycles)
{
    return tare_label("%s%s", cycles > 0 ? "+" : "",
                      tare_number(round(cycles) + 0.0, TARE_UNIT_CYCLES).text);
}

static void explain(struct tare_profile *profile, const struct tare_comparison *comparison)
{
    static const enum tare_finding_kind kinds[] = {[TARE_FACTOR_INSTRUCTIONS] =
                                                       TARE_FINDING_INSTRUCTIONS_CHANGED,
                                                   [TARE_FACTOR_CPI] = TARE_FINDING_CPI_CHANGED,
                                                   [TARE_FACTOR_BOTH] = TARE_FINDING_BOTH_CHANGED};
    static const char *const causes[] = {[TARE_FACTOR_INSTRUCTIONS] = "the number of instructions",
                                         [TARE_FACTOR_CPI] = "the cycles per instruction",
                                         [TARE_FACTOR_BOTH] = "twofold"};
    const struct tare_comparison_details *details = &comparison->details;
    tare_finding_add(profile, kinds[details->cause], comparison->scope,
                     "The cause is %s: %s from instructions (%s), and %s from "
                     "cycles per instruction (%s to %s).",
                     causes[details->cause], signed_cycles(details->from_instructions).text,
                     tare_percent_label(details->instructions_percent).text,
                     signed_cycles(details->from_cpi).text,
                     tare_number_ratio(details->cpi_before, "").text,
                     tare_number_ratio(details->cpi_after, "").text);
}

static bool lacks_instructions(const struct tare_scope *command)
{
    return command->details.system == TARE_SYSTEM_FIRMWARE &&
           !tare_counter_has_number(tare_counter_find(command, "instructions"));
}

static bool is_predicted(const struct tare_scope *scope)
{
    const struct tare_counter *cycles = tare_counter_find(scope, "cycles");
    return cycles && cycles->details.predicted;
}

void tare_sides_split_cycles(const struct tare_sides *sides)
{
    bool before_lacks = false, after_lacks = false, has_split = false;
    TARE_FOR_EACH (comparison, comparison, sides->profile) {
        const struct tare_counter *counter =
            tare_counter_find(comparison->scope, comparison->counter);
        bool is_cycles = strcmp(counter->event, "cycles") == 0;
        bool is_split = is_cycles && split(comparison, counter);
        has_split |= is_split;
        if (!has_changed(sides, comparison))
            continue;
        if (is_split) {
            comparison->details.cause =
                cause_of(comparison->details.from_instructions, comparison->details.from_cpi);
            if (tare_is_top_command(comparison->scope))
                explain(sides->profile, comparison);
        } else if ((is_cycles || counter->unit == TARE_UNIT_TICKS) &&
                   !is_predicted(comparison->scope) && !is_predicted(comparison->baseline)) {
            before_lacks |= lacks_instructions(tare_scope_top(comparison->baseline));
            after_lacks |= lacks_instructions(tare_scope_top(comparison->scope));
        }
    }
    /* Beside tare's lines, a log may have CFU Playground's total for the same work. */
    if ((before_lacks || after_lacks) && !has_split)
        tare_finding_add(sides->profile, TARE_FINDING_NO_INSTRUCTIONS, NULL,
                         "%s, so there is no telling whether other code ran or the same code ran "
                         "at another speed.",
                         !before_lacks  ? "The second log does not count instructions"
                         : !after_lacks ? "The first log does not count instructions"
                                        : "Neither log counts instructions");
}
