#include "table.h"
#include "hooks.h"
#include "serial.h"
#include "state.h"

#if TARE_BARE_TABLE

enum { NAME_WIDTH = 24, CALLS_WIDTH = 8, TOTAL_WIDTH = 13, MEAN_WIDTH = 11 };

static void print_spaces(int count)
{
    while (count-- > 0)
        tare_printer.put(' ');
}

static int length_of(const char *text)
{
    const volatile char *end = text; /* or the compiler would call strlen */
    while (*end)
        end++;
    return (int)(end - text);
}

static void print_name(const char *name)
{
    for (; *name; name++)
        tare_printer.put((unsigned char)*name < ' ' || *name == 0x7f ? '?' : *name);
}

static void print_right(const char *text, int width)
{
    print_spaces(width - length_of(text) - 1);
    tare_printer.put(' ');
    print_name(text);
}

static int64_t mean_of(int64_t total, uint64_t calls)
{
    uint64_t size = tare_mean((total < 0 ? -(uint64_t)total : (uint64_t)total) + calls / 2, calls);
    return total < 0 ? -(int64_t)size : (int64_t)size;
}

static void print_cell(int64_t value, int width)
{
    tare_printer.put(' ');
    tare_print_number(value, width - 1);
}

void tare_table_row(unsigned depth, const char *name, uint64_t calls, const int64_t *totals)
{
    print_spaces(2 * (int)depth);
    print_name(name);
    print_spaces(NAME_WIDTH - 2 * (int)depth - length_of(name));
    print_cell((int64_t)calls, CALLS_WIDTH);
    TARE_EACH_COUNTER(c) {
        if (calls && tare_counter_info[c].health != TARE_HEALTH_STUCK) {
            print_cell(totals[c], TOTAL_WIDTH);
            print_cell(mean_of(totals[c], calls), MEAN_WIDTH);
        } else {
            print_right("n/a", TOTAL_WIDTH);
            print_right("n/a", MEAN_WIDTH);
        }
    }
    TARE_EACH_COUNTER(c) {
        struct tare_bounds bounds;
        tare_bound(&bounds, totals[c], totals[TARE_DOUBT(c)]);
        if (calls && tare_counter_info[c].health != TARE_HEALTH_STUCK)
            tare_print_bounds(tare_counter_info[c].name, totals[c], &bounds);
    }
}

static void print_tree(const struct tare_node_ *parent, unsigned depth)
{
    int64_t totals[TARE_COLUMNS];
    TARE_EACH_COUNTER(c) {
        totals[c] = depth ? tare_region_net(parent, c) : (int64_t)parent->tally.raw[c];
        totals[TARE_DOUBT(c)] = depth ? tare_region_doubt(parent, c) : 0;
    }
    if (depth)
        tare_table_row(depth, parent->name, parent->tally.calls, totals);
    else
        tare_table_row(0, tare_state.name ? tare_state.name : "firmware", 1, totals);
    /* Even where probes have no doubt, their time overlaps with the region's. */
    if (depth && !totals[TARE_DOUBT(0)] && tare_probe_counts(parent, 0) > totals[0] &&
        parent->tally.calls)
        tare_print("  probe-dominates");
#if TARE_BARE_TASKS
    if (parent->tally.away) {
        tare_print("  elapsed ");
        tare_print_number(totals[0] + (int64_t)parent->tally.away, 0);
    }
#endif
    tare_printer.put('\n');
    for (const struct tare_node_ *node = parent; node < tare_state.free; node++)
        if (node->parent == parent && tare_was_entered(node))
            print_tree(node, depth + 1);
}

void tare_table_note(uint32_t count, const char *what)
{
    if (!count)
        return;
    tare_print(what);
    tare_print_number(count, 0);
    tare_printer.put('\n');
}

static void print_notes(void)
{
    static const char *const troubles[] = {
        [TARE_HEALTH_STUCK] = " does not advance\n",
        [TARE_HEALTH_UNTENDED] = " may have wrapped: call tare_bare_tick() in its handler\n",
        [TARE_HEALTH_DISTURBED] = " was reprogrammed during the run\n",
        [TARE_HEALTH_LAPPED] = " may have wrapped unseen: call tare_bare_tick() more often\n",
        [TARE_HEALTH_ZEROED] = " was set back during the run, which lost some counts\n"};
    TARE_EACH_COUNTER(c) {
        const struct tare_counter_info *info = &tare_counter_info[c];
        if (info->replaces) {
            tare_print(info->replaces);
            tare_print(troubles[TARE_HEALTH_STUCK]);
        }
        if (info->health != TARE_HEALTH_GOOD) {
            tare_print(info->origin);
            tare_print(troubles[info->health]);
        }
    }
    uint32_t unbalanced = tare_state.errors.strays;
    for (const struct tare_node_ *node = tare_state.nodes; node < tare_state.free; node++)
        unbalanced += node->tally.unclosed;
    tare_table_note(unbalanced, "begins and ends without a partner: ");
    tare_table_note(tare_state.errors.uncounted[0],
                    "calls dropped because the region table is full: ");
    tare_table_note(tare_state.errors.uncounted[TARE_PAUSE_OFF],
                    "calls made with regions switched off: ");
}

void tare_table_print(void)
{
    tare_printer.put('\n');
    print_right("calls", NAME_WIDTH + CALLS_WIDTH);
    TARE_EACH_COUNTER(c) {
        print_right(tare_counter_info[c].name, TOTAL_WIDTH);
        print_right("mean", MEAN_WIDTH);
    }
    tare_printer.put('\n');
    print_tree(tare_state.nodes, 0);
    TARE_IF_LAYERS(tare_layers_print_rows);
    print_notes();
}

#endif
