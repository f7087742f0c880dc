/* What comparing commands and comparing stored profiles have in common. */
#pragma once

#include "model/model.h"

static inline bool tare_has_changed(const struct tare_comparison *comparison)
{
    return comparison->verdict == TARE_VERDICT_MORE || comparison->verdict == TARE_VERDICT_LESS;
}

/* An interval, or a region's calls in one: the command's own scopes have them too. */
static inline bool tare_is_of_interval(const struct tare_scope *scope)
{
    while (scope && scope->kind != TARE_KIND_INTERVAL)
        scope = scope->parent;
    return scope;
}

static inline bool tare_is_top_command(const struct tare_scope *scope)
{
    return !scope->parent && scope->kind == TARE_KIND_COMMAND;
}

static inline bool tare_counter_has_number(const struct tare_counter *counter)
{
    return counter && counter->status != TARE_STATUS_UNAVAILABLE &&
           (!isnan(counter->spread.mean) || counter->total != TARE_ABSENT);
}

bool tare_has_benchmarks(const struct tare_scope *command);
bool tare_profile_has_benchmarks(const struct tare_profile *profile);

/* How many runs of its command a scope's totals cover. */
double tare_scope_runs(const struct tare_scope *scope);
double tare_scope_calls_per_run(const struct tare_scope *scope);

/* "outer/inner", without the command. Layers whose names repeat get their place: "2 CONV_2D". */
struct tare_label tare_scope_label(const struct tare_scope *scope);
/* The same without places, in time that does not grow with the scope's siblings. */
struct tare_label tare_scope_plain_label(const struct tare_scope *scope);

/* "+2.1%", "-0.043%" or "174×"; "" if it is undefined. */
struct tare_label tare_percent_label(double percent);

/* The lower, the more a counter says about a change. The headline's event comes first. */
int tare_counter_rank(const struct tare_profile *profile, const struct tare_counter *counter);
/* The available counter that ranks first, or NULL. */
const struct tare_counter *tare_scope_lead(const struct tare_profile *profile,
                                           const struct tare_scope *scope);

/* Wall time and CPU time are listed before the rest of a command's counters. */
bool tare_is_listed_first(const char *key);

/* Orders comparisons by command; then by kind of scope and counter; then by the size of their
 * contribution. */
void tare_comparisons_sort(struct tare_profile *profile);

/* Runs more than 1.5 interquartile ranges, and more than 1%, outside the quartiles. */
struct tare_outliers {
    size_t count;
    double low, high; /* the least and greatest runs that are not outliers */
};
struct tare_outliers tare_outliers_of(const struct tare_counter *counter);
