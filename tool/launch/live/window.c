#include "launch/live/window.h"

#include <math.h>
#include <sys/param.h>

bool tare_tracker_follows(const struct tare_tracker *later, const struct tare_tracker *earlier)
{
    const struct tare_node *new = later->root, *old = earlier->root;
    while ((old = old->next))
        if (!(new = new->next) || new->tag != old->tag || new->calls < old->calls)
            return false;
    return later->columns == earlier->columns;
}

static int64_t bucketed(const struct tare_tally *tally)
{
    return tare_tally_count(tally) - tally->usual_calls;
}

static long double squares_about(const struct tare_tally *tally, int64_t origin)
{
    long double count = bucketed(tally), shift = (long double)tally->min - origin;
    return tally->squares + shift * (2 * (tally->sum - count * tally->min) + count * shift);
}

static bool take_from_bucket(struct tare_tally *tally, int64_t bucket, int64_t calls)
{
    return !calls ||
           (bucket >= tally->first_bucket && bucket < tally->first_bucket + tally->bucket_count &&
            (*tare_tally_bucket(tally, bucket) -= calls) >= 0);
}

/* An extreme that is not new in the window is known to its bucket, as quantiles are. */
static void narrow(struct tare_tally *tally, const struct tare_tally *earlier)
{
    int64_t first = tally->first_bucket, last = first + tally->bucket_count - 1;
    int64_t count = bucketed(tally), min = tally->min, max = tare_tally_max(tally);
    if (count <= 0) {
        tally->width = 0;
        return;
    }
    while (!*tare_tally_bucket(tally, first))
        first++;
    while (!*tare_tally_bucket(tally, last))
        last--;
    int64_t mean = llroundl((long double)tally->sum / count);
    if ((earlier->width && min >= earlier->min) || tare_bucket_of(min) != first)
        min = first == last ? mean : MIN(MAX(tare_bucket_middle(first), tally->min), mean);
    if ((earlier->width && max <= tare_tally_max(earlier)) || tare_bucket_of(max) != last)
        max = first == last ? mean : MAX(MIN(tare_bucket_middle(last), max), mean);
    tally->squares = (double)squares_about(tally, min);
    tally->min = min;
    tally->width = (uint64_t)MAX(max, min) - (uint64_t)min + 1;
}

static bool subtract_tally(struct tare_tally *tally, const struct tare_tally *earlier,
                           struct tare_allocator *allocator)
{
    bool good = true;
    if (tally->usual == earlier->usual && tally->usual_calls >= earlier->usual_calls) {
        tally->usual_calls -= earlier->usual_calls;
    } else if (earlier->usual_calls) {
        /* Another value has become the usual one, and that one's calls went into the buckets. */
        long double distance = (long double)earlier->usual - tally->min;
        int64_t moved = earlier->usual_calls;
        if (tally->usual == earlier->usual) {
            moved -= tally->usual_calls;
            tally->usual_calls = 0;
        }
        good = take_from_bucket(tally, tare_bucket_of(earlier->usual), moved);
        tally->sum -= earlier->usual * moved;
        tally->squares -= (double)(distance * distance * moved);
    }
    if (bucketed(earlier) && tally->usual_calls && tally->usual != earlier->usual) {
        good &= tare_tally_widen(tally, tally->usual, tally->usual_calls, allocator);
        tally->usual_calls = 0;
    }
    tally->squares -= (double)squares_about(earlier, tally->min);
    tally->sum -= earlier->sum;
    for (int i = earlier->first_bucket; i < earlier->first_bucket + earlier->bucket_count; i++)
        good &= take_from_bucket(tally, i, *tare_tally_bucket(earlier, i));
    if (good)
        narrow(tally, earlier);
    return good;
}

static bool subtract_partial(struct tare_partial *later, struct tare_partial earlier,
                             struct tare_allocator *allocator)
{
    tare_partial_close_turn(later);
    tare_partial_close_turn(&earlier);
    later->turns -= earlier.turns;
    later->sum_squares -= earlier.sum_squares;
    later->sum_products -= earlier.sum_products;
    later->call_squares -= earlier.call_squares;
    later->missed_time = MAX(0, later->missed_time - earlier.missed_time);
    later->scaled_calls -= earlier.scaled_calls;
    later->scaled_time -= earlier.scaled_time;
    later->scaled.total -= earlier.scaled.total;
    later->scaled.low -= earlier.scaled.low;
    later->scaled.high -= earlier.scaled.high;
    later->scaled.coverage -= earlier.scaled.coverage;
    return subtract_tally(&later->sampled, &earlier.sampled, allocator);
}

static bool subtract_node(struct tare_tracker *tracker, struct tare_node *node,
                          const struct tare_node *earlier)
{
    node->calls -= earlier->calls;
    node->nested -= earlier->nested;
    node->notes -= earlier->notes;
    node->items -= earlier->items;
    node->preempted -= earlier->preempted;
    node->migrated -= earlier->migrated;
    node->unclosed -= earlier->unclosed;
    node->stray -= earlier->stray;
    node->others_time -= earlier->others_time;
    for (int i = 0; node->kept && i < TARE_KEPT_CALLS; i++)
        if (tare_kept_at(tracker, node, i)->number <= earlier->calls)
            tare_kept_at(tracker, node, i)->number = 0;
    bool good = subtract_tally(&node->quiet, &earlier->quiet, tracker->allocator);
    for (int i = 0; good && i < tracker->columns; i++) {
        struct tare_column *column = &node->columns[i];
        const struct tare_column *old = &earlier->columns[i];
        column->removed -= old->removed;
        good =
            subtract_tally(&column->exact, &old->exact, tracker->allocator) &&
            (!old->partial || (column->partial && subtract_partial(column->partial, *old->partial,
                                                                   tracker->allocator)));
    }
    return good;
}

bool tare_tracker_subtract(struct tare_tracker *later, const struct tare_tracker *earlier)
{
    bool good = !earlier || tare_tracker_follows(later, earlier);
    const struct tare_node *old = earlier ? earlier->root : NULL;
    for (struct tare_node *node = later->root->next; good && node; node = node->next) {
        node->ratios = NULL;
        if (old && (old = old->next))
            good = subtract_node(later, node, old);
    }
    later->untracked -= earlier ? earlier->untracked : 0;
    later->current = later->root;
    return good;
}
