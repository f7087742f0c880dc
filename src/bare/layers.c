/* Single events with a start and an end, such as a network's layers. Both probes are slow paths. */
#include "hooks.h"
#include "report.h"
#include "run.h"
#include "serial.h"
#include "table.h"

#if TARE_BARE_LAYERS

#define NO_LAYER UINT32_MAX

static struct layer {
    const char *tag;
    uint16_t parent; /* 1 + its place; 0 for none */
    bool finished;
    uint64_t start, end;       /* on the first counter */
    int64_t net[TARE_COLUMNS]; /* and doubts; while it is open, the run's at its start */
} layers[TARE_BARE_LAYERS];

static uint32_t count, dropped, innermost;
static bool off;

/* The run's count without any probe so far, in the scale of costs. */
static int64_t net_now(const uint64_t *now, unsigned counter)
{
    const struct tare_node_ *run = tare_state.nodes;
    return (int64_t)(((now[counter] - run->start[counter]) << TARE_COST_BITS) -
                     tare_probe_cost(run, counter));
}

void tare_bare_enable_layers(bool on)
{
    off = !on;
}

__attribute__((noinline)) uint32_t tare_bare_layer_begin(const char *tag)
{
    tare_ensure_started();
    if (off || tare_state.paused & TARE_PAUSE_BUSY)
        return NO_LAYER;
    uint64_t now[TARE_BARE_COUNTERS];
    unsigned long state = tare_lock();
    if (count == TARE_BARE_LAYERS) {
        dropped++;
        tare_unlock(state);
        return NO_LAYER;
    }
    tare_read_all(now);
    tare_charge_inline_probes();
    uint32_t handle = count++;
    struct layer *layer = &layers[handle];
    layer->tag = tag ? tag : "(null)";
    layer->parent = (uint16_t)innermost;
    layer->finished = false;
    innermost = count;
    TARE_EACH_COUNTER(c) {
        layer->net[c] = net_now(now, c);
        layer->net[TARE_DOUBT(c)] = tare_probe_cost(tare_state.nodes, TARE_DOUBT(c));
    }
    layer->start = tare_source_read(0);
    tare_charge(tare_innermost(), now, TARE_COST_NONE);
    tare_unlock(state);
    return handle;
}

__attribute__((noinline)) void tare_bare_layer_end(uint32_t handle)
{
    if (handle >= count || layers[handle].finished)
        return;
    uint64_t now[TARE_BARE_COUNTERS];
    unsigned long state = tare_lock();
    tare_read_all(now);
    tare_charge_inline_probes();
    struct layer *layer = &layers[handle];
    layer->end = now[0];
    layer->finished = true;
    const int32_t *inside = tare_state.costs[TARE_COST_LAYER_INSIDE];
    TARE_EACH_COUNTER(c) {
        unsigned doubt = TARE_DOUBT(c);
        layer->net[c] = tare_unscale(net_now(now, c) - layer->net[c] - inside[c]);
        layer->net[doubt] = tare_unscale(tare_probe_cost(tare_state.nodes, doubt) -
                                         layer->net[doubt] + inside[doubt]);
    }
    while (innermost && layers[innermost - 1].finished)
        innermost = layers[innermost - 1].parent;
    tare_charge(tare_innermost(), now, TARE_COST_LAYER);
    tare_unlock(state);
}

void tare_layers_clear(void)
{
    count = dropped = innermost = 0;
}

/* Callers put the handle away and fetch it again, in about two instructions. So does this. */
#ifdef __OPTIMIZE__
#define KEPT volatile
#else
#define KEPT register
#endif

static void rehearse(enum tare_cost inside, unsigned calls, int32_t *inner)
{
    (void)inside;
    bool was_off = off;
    off = false;
    tare_clear(inner, TARE_BARE_COUNTERS * sizeof *inner);
    while (calls--) {
        tare_layers_clear();
        TARE_AROUND_BEGIN();
        KEPT uint32_t handle = tare_bare_layer_begin("layer");
        tare_bare_layer_end(handle);
        TARE_AROUND_END();
        TARE_EACH_COUNTER(c)
            inner[c] += (int32_t)layers[0].net[c];
    }
    off = was_off;
}

void tare_layers_calibrate(void)
{
    tare_calibrate(TARE_COST_LAYER_INSIDE, rehearse);
}

void tare_layers_print_lines(void)
{
    if (!count)
        return;
    TARE_EACH_COUNTER(c)
        tare_print_counter_line("layer-probe", c, TARE_COST_LAYER_INSIDE);
    for (uint32_t i = 0; i < count; i++) {
        const struct layer *layer = &layers[i];
        tare_line_begin(layer->finished ? "layer" : "unfinished");
        tare_line_count(i + 1);
        tare_line_count(layer->parent);
        tare_line_text(layer->tag);
        if (layer->finished) {
            tare_line_number((int64_t)(layer->start - tare_state.nodes[0].start[0]));
            tare_line_number((int64_t)(layer->end - tare_state.nodes[0].start[0]));
            tare_line_count(TARE_BARE_COUNTERS);
            for (unsigned column = 0; column < TARE_COLUMNS; column++)
                tare_line_number(layer->net[column]);
        }
        tare_line_end();
    }
    tare_line_begin("layers");
    tare_line_count(count);
    tare_line_count(dropped);
    tare_line_end();
}

#if TARE_BARE_TABLE
void tare_layers_print_rows(void)
{
    if (count)
        tare_print("layers\n");
    for (const struct layer *layer = layers; layer < layers + count; layer++) {
        unsigned depth = 1;
        for (uint32_t above = layer->parent; above; above = layers[above - 1].parent)
            depth++;
        tare_table_row(depth, layer->tag, layer->finished, layer->net);
        tare_print("\n");
    }
    tare_table_note(dropped, "layers dropped because their table is full: ");
}
#endif

#else

void tare_bare_enable_layers(bool on)
{
    (void)on;
}

uint32_t tare_bare_layer_begin(const char *tag)
{
    (void)tag;
    return 0;
}

void tare_bare_layer_end(uint32_t handle)
{
    (void)handle;
}

#endif
