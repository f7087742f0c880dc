/* The call paths that grew or shrank. */
#include "analysis/compare/paths.h"
#include "output/comparison/view.h"

#include <string.h>

enum { MOST_FRAMES = 8, LONGEST_NAME = 120 };

/* Its last frames, and none from before main. */
static void put_path(struct tare_document *document, const struct tare_graph *graph,
                     struct tare_changed_path changed)
{
    const char *names[MOST_FRAMES];
    size_t count = 0;
    uint32_t path = changed.path;
    while (path != TARE_GRAPH_NONE && count < MOST_FRAMES) {
        struct tare_graph_key key = tare_graph_row(graph, TARE_GRAPH_PATHS, path)->key;
        names[count] = tare_graph_name(graph, key.function);
        path = strcmp(names[count++], "main") == 0 ? TARE_GRAPH_NONE : key.from;
    }
    char text[MOST_FRAMES * (LONGEST_NAME + 8) + 8];
    char *end = stpcpy(text, path == TARE_GRAPH_NONE ? "" : "… > ");
    while (count-- > 0)
        end += sprintf(end, "%.*s%s%s", LONGEST_NAME, names[count],
                       strlen(names[count]) > LONGEST_NAME ? "…" : "", count ? " > " : "");
    tare_document_item(document, changed.change > 0 ? TARE_STYLE_BAD : TARE_STYLE_GOOD,
                       tare_label("%s%s", changed.change > 0 ? "+" : "",
                                  tare_number(changed.change, TARE_UNIT_COUNT).text)
                           .text,
                       text, NULL);
}

void tare_view_paths(const struct tare_view *view, const struct tare_comparison *headline)
{
    const struct tare_graph *before = headline->baseline->graph, *after = headline->scope->graph;
    bool within_noise = headline->low < 0 && headline->high > 0;
    if (!before || !after || within_noise)
        return;
    struct tare_changed_paths changed;
    view->document->out_of_memory |=
        !tare_paths_changed(&changed, before, after, headline->counter);
    if (changed.count)
        tare_document_heading(view->document, "Call paths that %s in %s",
                              changed.items[0].change > 0 ? "grew" : "shrank", headline->counter);
    for (size_t i = 0; i < changed.count; i++)
        put_path(view->document, changed.graph, changed.items[i]);
    tare_graph_free(changed.graph);
}
