#include "report.h"
#include "hooks.h"
#include "regions.h"
#include "serial.h"
#include "statistics.h"
#include "table.h"
#include "tasks.h"

void tare_print_counter_line(const char *kind, unsigned counter, enum tare_cost inside)
{
    const struct tare_counter_info *info = &tare_counter_info[counter];
    tare_line_begin(kind);
    tare_line_count(counter);
    tare_line_text(info->name);
    tare_line_text(info->unit);
    tare_line_text(info->origin);
    tare_line_text(info->replaces);
    tare_line_count(info->health);
    tare_line_number((int64_t)info->period);
    tare_line_count(TARE_REHEARSALS);
    tare_line_number(tare_state.costs[inside][counter]);
#if TARE_PROBES_TIME_THEMSELVES
    tare_line_number(tare_state.pair_total[inside / 2][counter]);
#else
    tare_line_number(tare_state.costs[inside + 1][counter]);
#endif
    tare_line_end();
}

static void print_values(const struct tare_node_ *node)
{
    tare_line_count(TARE_BARE_COUNTERS);
    TARE_EACH_COUNTER(c) {
        tare_line_number((int64_t)node->tally.raw[c]);
        tare_line_number(tare_region_net(node, c));
    }
    TARE_EACH_COUNTER(c)
        tare_line_number(tare_region_doubt(node, c));
    tare_line_end();
}

/* Everything else depends on these lines, so they come both first and last. */
static void print_run(void)
{
    TARE_EACH_COUNTER(c)
        tare_print_counter_line("counter", c, TARE_COST_INSIDE);
    tare_line_begin("run");
    tare_line_text(tare_state.name);
    tare_line_count(tare_state.errors.uncounted[TARE_PAUSE_OFF]);
    tare_line_count(tare_state.errors.uncounted[0]);
    tare_line_count(tare_state.errors.strays);
    tare_line_text(tare_state.errors.stray);
    print_values(tare_state.nodes);
}

static void print_region(const struct tare_node_ *node)
{
    tare_line_begin("region");
    tare_line_count((uint32_t)(node - tare_state.nodes));
    tare_line_count((uint32_t)(node->parent - tare_state.nodes));
    tare_line_text(node->name);
    tare_line_number((int64_t)node->tally.calls);
    tare_line_count(node->tally.unclosed);
    print_values(node);
#if TARE_BARE_TASKS
    tare_line_begin("away");
    tare_line_count((uint32_t)(node - tare_state.nodes));
    tare_line_number((int64_t)node->tally.away);
    tare_line_count(node->tally.is_open);
    tare_line_end();
#endif
#if TARE_BARE_STATISTICS
    tare_statistics_print(node);
#endif
}

void tare_bare_report(void (*put)(char))
{
    struct tare_node_ *run = tare_state.nodes;
    tare_ensure_started();
    tare_pause(tare_state.paused | TARE_PAUSE_BUSY);
#if TARE_BARE_TASKS
    tare_tasks_end_run();
#else
    for (struct tare_node_ *open = tare_state.innermost; open->parent; open = open->parent)
        open->tally.unclosed++;
#endif
    tare_snapshot(run->tally.raw);
    tare_charge_inline_probes();
    TARE_EACH_COUNTER(c)
        run->tally.raw[c] -= run->start[c];

    tare_print_to(put, ++tare_state.runs);
#if TARE_BARE_TABLE
    tare_table_print();
#endif
    print_run();
    for (const struct tare_node_ *node = run + 1; node < tare_state.free; node++)
        if (tare_was_entered(node))
            print_region(node);
    TARE_IF_LAYERS(tare_layers_print_lines);
    print_run();
    tare_line_begin("end");
    tare_line_end();
    tare_bare_start(NULL);
}
