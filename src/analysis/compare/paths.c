#include "analysis/compare/paths.h"

#include <math.h>

/* Adds one side's paths to the joint graph, as `before` or `after`. Gives its total. */
static double add_side(struct tare_graph *joint, const struct tare_graph *side, int counter,
                       bool is_after)
{
    size_t count = side->tables[TARE_GRAPH_PATHS].count;
    uint32_t *places = calloc(count + 1, sizeof *places);
    joint->incomplete |= !places;
    double total = 0;
    for (size_t i = 0; places && i < count && !joint->incomplete; i++) {
        struct tare_graph_key key = tare_graph_row(side, TARE_GRAPH_PATHS, i)->key;
        int64_t values[2] = {0};
        values[is_after] =
            tare_graph_per_run(side, tare_graph_inclusive(side, TARE_GRAPH_PATHS, i)[counter]);
        total += key.from == TARE_GRAPH_NONE ? (double)values[is_after] : 0;
        key.from = key.from == TARE_GRAPH_NONE ? key.from : places[key.from];
        key.function = tare_graph_function(joint, tare_graph_name(side, key.function), NULL);
        places[i] = tare_graph_place(joint, TARE_GRAPH_PATHS, key);
        tare_graph_add(joint, TARE_GRAPH_PATHS, places[i], 0, NULL, values);
    }
    free(places);
    return total;
}

static void offer(struct tare_changed_paths *changed, struct tare_changed_path path)
{
    size_t place = changed->count;
    changed->count += place < TARE_MOST_CHANGED_PATHS;
    for (; place > 0 && fabs(changed->items[place - 1].change) < fabs(path.change); place--)
        if (place < TARE_MOST_CHANGED_PATHS)
            changed->items[place] = changed->items[place - 1];
    if (place < TARE_MOST_CHANGED_PATHS)
        changed->items[place] = path;
}

bool tare_paths_changed(struct tare_changed_paths *changed, const struct tare_graph *before,
                        const struct tare_graph *after, const char *counter)
{
    *changed = (struct tare_changed_paths){0};
    int in_before = tare_graph_counter(before, counter),
        in_after = tare_graph_counter(after, counter);
    if (in_before < 0 || in_after < 0)
        return true;
    struct tare_graph *joint = changed->graph =
        tare_graph_new((const char *[]){"before", "after"}, 2);
    if (!joint)
        return false;
    double total = add_side(joint, before, in_before, false);
    double whole = add_side(joint, after, in_after, true) - total;
    size_t count = joint->tables[TARE_GRAPH_PATHS].count;
    double *listed = joint->incomplete ? NULL : calloc(count + 1, sizeof *listed);
    if (!listed)
        return false;
    /* A path near the least size may be kept on one side only, and seem to be new. */
    double least = fmax(fabs(whole) / 4, 1.5 * total / TARE_GRAPH_LEAST_PATH_ONE_IN);
    for (uint32_t i = (uint32_t)count; whole != 0 && i-- > 0;) {
        const int64_t *values = tare_graph_inclusive(joint, TARE_GRAPH_PATHS, i);
        double change = (double)values[1] - (double)values[0] - listed[i];
        if ((whole > 0 ? change : -change) >= least) {
            offer(changed, (struct tare_changed_path){i, change});
            listed[i] += change;
        }
        uint32_t parent = tare_graph_row(joint, TARE_GRAPH_PATHS, i)->key.from;
        if (parent != TARE_GRAPH_NONE)
            listed[parent] += listed[i];
    }
    free(listed);
    return true;
}
