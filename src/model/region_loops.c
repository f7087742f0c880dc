#include "model/region_state.h"
#include "model/regions.h"

#include <search.h>
#include <string.h>

static int by_name(const void *left, const void *right)
{
    const struct tare_path *a = left, *b = right;
    return strcmp(a->name, b->name);
}

void tare_loop_offer(struct tare_regions *regions, struct tare_path *region,
                     const struct tare_node *node, const struct tare_region_source *source)
{
    const struct tare_node *around = node->parent;
    if (!source->timed || node->depth < 2 || node->shares || !region->scope || !node->calls ||
        (region->loop_end && region->loop_pid == source->pid))
        return;
    struct tare_path **first =
        region->loop_end ? NULL : tsearch(region, &regions->in_loops, by_name);
    if (first && *first != region) {
        region->next_in_loop = (*first)->next_in_loop;
        (*first)->next_in_loop = region;
    }
    region->loop_pid = source->pid;
    region->loop_start = around->calls ? around->first_start : around->columns[0].start;
    region->loop_end = around->calls ? around->first_end : INT64_MAX;
    region->loop_source = regions->sources;
    /* The loop ran in a later call. Those between are taken as part of the first. */
    if (node->first_end > region->loop_end)
        region->loop_end = node->first_end;
}

struct tare_path *tare_loop_find(struct tare_regions *regions, const struct tare_node *node,
                                 const struct tare_region_source *source, const char *name)
{
    struct tare_path **first =
        node->depth == 1 && node->calls && !node->shares
            ? tfind(&(struct tare_path){.name = name}, &regions->in_loops, by_name)
            : NULL;
    struct tare_path *known = NULL;
    for (struct tare_path *region = first ? *first : NULL; region; region = region->next_in_loop) {
        if (region->loop_pid != source->pid || region->loop_source == regions->sources)
            continue;
        if (node->first_start >= region->loop_start && node->first_start <= region->loop_end) {
            region->scope->details.parallel = true;
            return region;
        }
        known = region->scope->details.parallel ? region : known;
    }
    return known;
}
