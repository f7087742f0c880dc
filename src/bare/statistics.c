#include "statistics.h"

#include "../core/histogram.h"
#include "serial.h"

#if TARE_BARE_STATISTICS

enum { BUCKET_BITS = 13, BUCKET_BIAS = 1 << (BUCKET_BITS - 1), MOST_TRIES = 32, BINS_A_LINE = 6 };

/* Sums are of differences from the first call, which keeps their squares small. */
static struct spread {
    int64_t min, max, first, sum;
    int64_t squares; /* -1 once they no longer fit */
} spreads[TARE_BARE_REGIONS + 1][TARE_BARE_COUNTERS];

static struct bin {
    uint32_t key, count; /* free while the count is 0 */
} bins[TARE_BARE_BINS];

static uint32_t series_of(const struct tare_node_ *node, unsigned counter)
{
    return (uint32_t)(node - tare_state.nodes) * TARE_BARE_COUNTERS + counter;
}

/* A value that finds no room is left out, and the reader then gives no quantiles. */
static void add_to_bin(uint32_t series, int64_t value)
{
    uint32_t key = series << BUCKET_BITS | (uint32_t)(tare_bucket_of(value) + BUCKET_BIAS);
    uint32_t place = key * 0x9E3779B1 >> 12;
    for (uint32_t tries = 0; tries < MOST_TRIES; tries++) {
        struct bin *bin = &bins[(place + tries) % TARE_BARE_BINS];
        if (bin->count == 0 || (bin->key == key && bin->count < UINT32_MAX)) {
            bin->key = key;
            bin->count++;
            return;
        }
    }
}

void tare_statistics_add(const struct tare_node_ *node, unsigned counter, int64_t value)
{
    struct spread *spread = &spreads[node - tare_state.nodes][counter];
    if (node->tally.calls == 1) {
        spread->min = spread->max = spread->first = value;
        spread->sum = spread->squares = 0;
    }
    if (value < spread->min)
        spread->min = value;
    if (value > spread->max)
        spread->max = value;

    int32_t difference;
    if (spread->squares < 0 || __builtin_sub_overflow(value, spread->first, &difference) ||
        __builtin_add_overflow(spread->squares, (int64_t)difference * difference, &spread->squares))
        spread->squares = -1;
    else
        spread->sum += difference;
    add_to_bin(series_of(node, counter), value);
}

void tare_statistics_clear(void)
{
    tare_clear(bins, sizeof bins);
}

static void begin_line(const char *kind, const struct tare_node_ *node, unsigned counter)
{
    tare_line_begin(kind);
    tare_line_count((uint32_t)(node - tare_state.nodes));
    tare_line_count(counter);
}

static void print_bins(const struct tare_node_ *node, unsigned counter)
{
    unsigned printed = 0;
    for (const struct bin *bin = bins; bin < bins + TARE_BARE_BINS; bin++) {
        if (!bin->count || bin->key >> BUCKET_BITS != series_of(node, counter))
            continue;
        if (printed == 0)
            begin_line("bins", node, counter);
        tare_line_number(
            tare_bucket_middle((int64_t)(bin->key % (1 << BUCKET_BITS)) - BUCKET_BIAS));
        tare_line_count(bin->count);
        if (++printed == BINS_A_LINE) {
            tare_line_end();
            printed = 0;
        }
    }
    if (printed)
        tare_line_end();
}

void tare_statistics_print(const struct tare_node_ *node)
{
    if (!node->tally.calls || !tare_is_region(node))
        return;
    TARE_EACH_COUNTER(c) {
        const struct spread *spread = &spreads[node - tare_state.nodes][c];
        begin_line("spread", node, c);
        tare_line_number(spread->min);
        tare_line_number(spread->max);
        tare_line_number(spread->first);
        tare_line_number(spread->sum);
        tare_line_number(spread->squares);
        tare_line_end();
        print_bins(node, c);
    }
}

#endif
