#include "model/merge_counter.h"

#include "model/summary.h"

#include <string.h>

static void merge_field(struct tare_profile *profile, void *into, const void *from,
                        const struct tare_field *field)
{
    if (field->type == TARE_FIELD_TEXT) {
        const char **text = &TARE_DETAIL(const char *, into, field);
        *text = *text ?: tare_profile_text(profile, TARE_DETAIL(const char *, from, field));
    } else if (field->type == TARE_FIELD_NUMBER) {
        double *number = &TARE_DETAIL(double, into, field);
        *number = isnan(*number) ? TARE_DETAIL(double, from, field) : *number;
    } else if (field->type == TARE_FIELD_FLAG) {
        TARE_DETAIL(bool, into, field) |= TARE_DETAIL(bool, from, field);
    } else if (field->type == TARE_FIELD_CHOICE) {
        unsigned *choice = &TARE_DETAIL(unsigned, into, field);
        *choice = *choice ?: TARE_DETAIL(unsigned, from, field);
    } else {
        int64_t *integer = &TARE_DETAIL(int64_t, into, field),
                more = TARE_DETAIL(int64_t, from, field);
        if (*integer == TARE_ABSENT)
            *integer = more;
        else if (field->type == TARE_FIELD_SUM && more != TARE_ABSENT)
            *integer = tare_add_or_absent(*integer, more);
    }
}

void tare_details_merge(struct tare_profile *profile, void *into, const void *from,
                        const struct tare_field *fields)
{
    for (const struct tare_field *field = fields; field->key; field++)
        merge_field(profile, into, from, field);
    for (const struct tare_detail *other = TARE_OTHERS(from); other; other = other->next)
        if (!tare_detail_find(TARE_OTHERS(into), other->key))
            tare_detail_set(profile, &TARE_OTHERS(into), *other);
}

void tare_counter_copy(struct tare_profile *profile, struct tare_counter *into,
                       const struct tare_counter *from)
{
    struct tare_counter copy = *from;
    copy.key = into->key;
    copy.event = strcmp(into->event, from->event) != 0 ? tare_profile_text(profile, from->event)
                                                       : into->event;
    copy.index = into->index;
    copy.window = into->window;
    copy.details = into->details;
    copy.later = tare_counter_names_copy(profile, from->later);
    copy.reason = tare_profile_text(profile, from->reason);
    copy.samples = NULL;
    copy.sample_count = copy.bin_count = copy.bin_room = copy.shared_with_count = 0;
    copy.bins = tare_profile_alloc(profile, from->bin_count, sizeof *copy.bins);
    for (size_t i = 0; copy.bins && i < from->bin_count; i++)
        copy.bins[copy.bin_count++] = from->bins[i];
    copy.shared_with = tare_profile_alloc(profile, from->shared_with_count, sizeof(char *));
    for (size_t i = 0; copy.shared_with && i < from->shared_with_count; i++)
        copy.shared_with[copy.shared_with_count++] =
            tare_profile_text(profile, from->shared_with[i]);
    *into = copy;
    for (size_t i = 0; i < from->sample_count; i++)
        tare_sample_add(profile, into, from->samples[i]);
    tare_details_merge(profile, &into->details, &from->details, tare_counter_fields);
}

/* Each run scales its timer a little differently, so bins within 0.2% of each other are joined. */
static bool are_close(int64_t a, int64_t b)
{
    return fabs((double)a - (double)b) * 512 <= fabs((double)a);
}

/* A profile's memory is freed only as a whole, so a histogram that thousands of runs add to grows
 * by doubling. */
static bool make_bin_room(struct tare_profile *profile, struct tare_counter *counter, size_t needed)
{
    if (counter->bin_room >= needed)
        return true;
    struct tare_bin *bins = tare_profile_alloc(profile, 2 * needed, sizeof *bins);
    if (!bins)
        return false;
    counter->bins = memcpy(bins, counter->bins, counter->bin_count * sizeof *bins);
    counter->bin_room = 2 * needed;
    return true;
}

static void merge_bins(struct tare_profile *profile, struct tare_counter *into,
                       const struct tare_counter *from)
{
    size_t old_count = into->bin_count, count = 0;
    if (!old_count || !from->bin_count ||
        !make_bin_room(profile, into, old_count + from->bin_count)) {
        into->bin_count = 0;
        return;
    }
    /* Old bins move up to make way. They keep their values, so errors do not pile up. */
    const struct tare_bin *old =
        memmove(into->bins + from->bin_count, into->bins, old_count * sizeof *old);
    const struct tare_bin *old_end = old + old_count;
    for (const struct tare_bin *bin = from->bins; bin < from->bins + from->bin_count; bin++) {
        while (old < old_end && (old->value <= bin->value || are_close(old->value, bin->value))) {
            into->bins[count++] = *old++;
            if (are_close(into->bins[count - 1].value, bin->value))
                break;
        }
        struct tare_bin *last = count ? &into->bins[count - 1] : NULL;
        if (!last || !are_close(last->value, bin->value))
            into->bins[count++] = *bin;
        else if (__builtin_add_overflow(last->count, bin->count, &last->count))
            last->count = INT64_MAX;
    }
    while (old < old_end)
        into->bins[count++] = *old++;
    into->bin_count = count;
}

/* A single run's total is a sample, even where its source did not say so. */
static bool is_lone_sample(const struct tare_counter *counter, int64_t count,
                           struct tare_merge_sides sides)
{
    return sides.are_runs && count == 1 && !counter->sample_count && counter->total != TARE_ABSENT;
}

static void merge_samples(struct tare_profile *profile, struct tare_counter *into,
                          const struct tare_counter *from, struct tare_merge_sides sides)
{
    if (is_lone_sample(into, sides.into_count, sides))
        tare_sample_add(profile, into, into->total);
    if (into->sample_count && is_lone_sample(from, sides.from_count, sides))
        tare_sample_add(profile, into, from->total);
    else if (!from->sample_count)
        into->sample_count = 0;
    for (size_t i = 0; into->sample_count && i < from->sample_count; i++)
        tare_sample_add(profile, into, from->samples[i]);
}

static double error_to(const struct tare_counter *counter, int64_t bound)
{
    return counter->status == TARE_STATUS_ESTIMATED ? tare_real(bound) - tare_real(counter->total)
                                                    : 0;
}

static double coverage_of(const struct tare_counter *counter)
{
    return counter->status == TARE_STATUS_ESTIMATED ? counter->coverage : 1;
}

/* Separate runs err independently, so their errors add in squares. */
static void merge_estimates(struct tare_counter *into, double into_weight,
                            const struct tare_counter *from, double from_weight)
{
    if (into->status != TARE_STATUS_ESTIMATED && from->status != TARE_STATUS_ESTIMATED)
        return;
    double total = tare_real(into->total) + tare_real(from->total);
    double below = hypot(error_to(into, into->low), error_to(from, from->low));
    double above = hypot(error_to(into, into->high), error_to(from, from->high));
    /* Not so firmware's probes, which cost the same in every run. */
    if (into->details.at_most != TARE_ABSENT && from->details.at_most != TARE_ABSENT) {
        below = total - tare_real(into->details.at_least) - tare_real(from->details.at_least);
        above = tare_real(into->details.at_most) + tare_real(from->details.at_most) - total;
    }
    into->low = tare_whole(floor(total - below));
    into->high = tare_whole(ceil(total + above));
    into->coverage =
        tare_weighted_mean(coverage_of(into), into_weight, coverage_of(from), from_weight);
}

/* A run that met no region spent everything outside. */
static void merge_breakdown(struct tare_counter *into, const struct tare_counter *from,
                            struct tare_merge_sides sides)
{
    __typeof__(into->breakdown) a = into->breakdown, b = from->breakdown;
    if (sides.into_has_regions && !sides.from_has_regions)
        b = (__typeof__(b)){0, 0, from->total};
    if (sides.from_has_regions && !sides.into_has_regions)
        a = (__typeof__(a)){0, 0, into->total};
    into->breakdown.regions = tare_add_or_absent(a.regions, b.regions);
    into->breakdown.probes = tare_add_or_absent(a.probes, b.probes);
    into->breakdown.outside = tare_add_or_absent(a.outside, b.outside);
}

static double weight_of(int64_t count)
{
    return count > 0 ? (double)count : 1;
}

static void add_numbers(struct tare_profile *profile, struct tare_counter *into,
                        const struct tare_counter *from, struct tare_merge_sides sides)
{
    double into_weight = weight_of(sides.into_count), from_weight = weight_of(sides.from_count);
    merge_samples(profile, into, from, sides);
    merge_bins(profile, into, from);
    merge_estimates(into, into_weight, from, from_weight);
    merge_breakdown(into, from, sides);
    into->raw = tare_add_or_absent(into->raw, from->raw);
    into->total = tare_add_or_absent(into->total, from->total);
    into->self = tare_add_or_absent(into->self, from->self);
    into->overhead = tare_weighted_mean(into->overhead, into_weight, from->overhead, from_weight);
    into->spread = tare_spread_merge(into->spread, into_weight, from->spread, from_weight);
    if (from->status > into->status)
        into->status = from->status;
    tare_details_merge(profile, &into->details, &from->details, tare_counter_fields);
}

/* Runs of one command stand in for each other. Calls in different processes may not. */
static void cover_missing_runs(struct tare_profile *profile, struct tare_counter *counter,
                               int64_t counted, int64_t missed, bool are_runs)
{
    if (!are_runs || !counter->sample_count) {
        tare_counter_withhold(profile, counter, "counted in only some of the merged profiles");
        return;
    }
    double share = weight_of(counted) / (weight_of(counted) + weight_of(missed));
    counter->coverage = coverage_of(counter) * share;
    counter->status = TARE_STATUS_ESTIMATED;
    counter->total = tare_whole(tare_real(counter->total) / share);
    counter->raw = counter->self = counter->low = counter->high = TARE_ABSENT;
    counter->breakdown.regions = counter->breakdown.probes = TARE_ABSENT;
    counter->breakdown.outside = TARE_ABSENT;
}

void tare_counter_merge(struct tare_profile *profile, struct tare_counter *into,
                        const struct tare_counter *from, struct tare_merge_sides sides)
{
    bool into_counted = into->status != TARE_STATUS_UNAVAILABLE;
    bool from_counted = from && from->status != TARE_STATUS_UNAVAILABLE;
    if (into_counted && from_counted) {
        add_numbers(profile, into, from, sides);
    } else if (into_counted && sides.from_count != 0) {
        cover_missing_runs(profile, into, sides.into_count, sides.from_count, sides.are_runs);
    } else if (from_counted && (sides.into_count == 0 || sides.are_runs)) {
        tare_counter_copy(profile, into, from);
        if (sides.into_count != 0)
            cover_missing_runs(profile, into, sides.from_count, sides.into_count, true);
    }
}

void tare_counter_settle(struct tare_profile *profile, struct tare_counter *counter)
{
    if (counter->sample_count) {
        int64_t total = counter->total;
        tare_counter_summarize(profile, counter);
        counter->total = total;
    } else if (counter->bin_count) {
        struct tare_spread *spread = &counter->spread;
        double *const figures[] = {&spread->median, &spread->p99, &spread->p999};
        static const double fractions[] = {0.5, 0.99, 0.999};
        for (size_t i = 0; i < TARE_COUNT_OF(figures); i++) {
            double value = tare_bins_quantile(counter->bins, counter->bin_count, fractions[i]);
            *figures[i] = fmin(fmax(value, spread->min), spread->max);
        }
    }
}
