#include "model/details.h"

#include <string.h>

static const char *const view_names[] = {"", "compare", "diff", "observer", "layout", NULL};
static const char *const random_names[] = {"", "drawn", "fixed", NULL};
static const char *const system_names[] = {"", "firmware", NULL};
static const char *const cause_names[] = {"", "instructions", "cpi", "both", NULL};
static const char *const method_names[] = {"",         "sign",    "student", "range",
                                           "unpaired", "sampled", NULL};
const char *const tare_side_names[] = {"", "before", "after", NULL};
const char *const tare_match_names[] = {"", "added", "removed", NULL};
const char *const tare_bound_names[] = {"", "compute", "memory", NULL};
const char *const tare_edit_names[] = {"", "new", "removed", "moved", "resized", "changed", NULL};
const char *const tare_cache_names[] = {"icache", "dcache", "llcache"};

/* clang-format off */
#define KEYED(key, name, type) {key, offsetof(struct OWNER, name), TARE_FIELD_##type, NULL}
#define CHOICE(name, names) {#name, offsetof(struct OWNER, name), TARE_FIELD_CHOICE, names}
#define TEXT(name) KEYED(#name, name, TEXT)
#define INTEGER(name) KEYED(#name, name, INTEGER)
#define SUM(name) KEYED(#name, name, SUM)
#define NUMBER(name) KEYED(#name, name, NUMBER)
#define FLAG(name) KEYED(#name, name, FLAG)

#define OWNER tare_host
const struct tare_field tare_host_fields[] = {
    TEXT(cpu), TEXT(kernel), TEXT(architecture), INTEGER(cpus), {0}};
#undef OWNER

#define OWNER tare_profile_details
const struct tare_field tare_profile_fields[] = {
    CHOICE(view, view_names), TEXT(before), TEXT(after), TEXT(headline), INTEGER(rounds),
    NUMBER(same_percent), INTEGER(layouts), INTEGER(seed), TEXT(events), NUMBER(round_ns),
    TEXT(pinned), TEXT(time_unit), TEXT(date), TEXT(commit),
    TEXT(icache), INTEGER(sets), TEXT(hot), TEXT(caveats), {0}};
#undef OWNER

#define OWNER tare_scope_details
const struct tare_field tare_scope_fields[] = {
    CHOICE(system, system_names), INTEGER(exit_status), SUM(failed_runs), TEXT(simulator),
    KEYED("icache", caches[0], TEXT), KEYED("dcache", caches[1], TEXT),
    KEYED("llcache", caches[2], TEXT), CHOICE(random, random_names),
    TEXT(revision), TEXT(commit), TEXT(family), TEXT(parameter), NUMBER(parameter_value),
    TEXT(commit_date), INTEGER(repetitions), INTEGER(processes), SUM(waited_ns), SUM(items),
    SUM(preempted_calls), SUM(migrated_calls), SUM(unclosed_calls), SUM(idle_calls),
    SUM(open_calls), FLAG(parallel),
    INTEGER(outside_layers), SUM(outside_runs), NUMBER(clock_hz), TEXT(ignored_columns),
    NUMBER(peak_macs), NUMBER(peak_bandwidth),
    INTEGER(index), INTEGER(records), SUM(operator_calls), INTEGER(gathered),
    KEYED("operator", operator_name, TEXT), TEXT(engine), TEXT(work), INTEGER(sequence),
    KEYED("layers", layer_count, INTEGER), KEYED("layers", layer_names, TEXT),
    FLAG(unclassified), FLAG(shared_with_more), CHOICE(bound, tare_bound_names),
    INTEGER(gaps), INTEGER(longest_gap), INTEGER(longest_gap_start), INTEGER(overlapping_records),
    TEXT(short_name), INTEGER(address), INTEGER(first_set), TEXT(map), TEXT(order),
    CHOICE(change, tare_edit_names), INTEGER(moved_by), INTEGER(grown_by),
    CHOICE(side, tare_side_names), CHOICE(match, tare_match_names), {0}};
#undef OWNER

#define OWNER tare_counter_details
const struct tare_field tare_counter_fields[] = {
    NUMBER(probe_pair), INTEGER(resolution), NUMBER(standard_error_percent), NUMBER(scale),
    SUM(at_least), SUM(at_most), TEXT(scale_unit), FLAG(predicted), FLAG(clock_checked), {0}};
#undef OWNER

#define OWNER tare_metric_details
const struct tare_field tare_metric_fields[] = {FLAG(asked), {0}};
#undef OWNER

#define OWNER tare_comparison_details
const struct tare_field tare_comparison_fields[] = {
    NUMBER(before), NUMBER(after), NUMBER(difference), CHOICE(method, method_names),
    INTEGER(pairs), NUMBER(pairs_needed), FLAG(means_differ), FLAG(of_medians), FLAG(assumed), FLAG(on_cpu),
    TEXT(baseline_counter),
    NUMBER(from_instructions), NUMBER(from_cpi), NUMBER(instructions_percent), NUMBER(cpi_before),
    NUMBER(cpi_after), CHOICE(cause, cause_names),
    NUMBER(contribution), NUMBER(difference_low), NUMBER(difference_high), NUMBER(calibrated), {0}};
/* clang-format on */

void tare_details_clear(void *details, const struct tare_field *fields)
{
    for (const struct tare_field *field = fields; field->key; field++) {
        if (field->type == TARE_FIELD_INTEGER || field->type == TARE_FIELD_SUM)
            TARE_DETAIL(int64_t, details, field) = TARE_ABSENT;
        else if (field->type == TARE_FIELD_NUMBER)
            TARE_DETAIL(double, details, field) = NAN;
    }
}

const struct tare_detail *tare_detail_find(const struct tare_detail *others, const char *key)
{
    while (others && strcmp(others->key, key) != 0)
        others = others->next;
    return others;
}
