/* tare list: the events that really open here. */
#include "base/error.h"
#include "cli/commands.h"
#include "cli/listing.h"
#include "linux/events/names.h"

#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: tare list [OPTIONS] [WORD...]\n\n"
    "Shows the events that open on this machine, for this user. Words search names,\n"
    "families and descriptions, vendors' events and tracepoints included.\n\n"
    "  -a, --all               also show events that do not open, and why\n"
    "      --names             print only the names, one on each line\n";

static const char examples[] = "\nExamples:\n"
                               "  tare list\n"
                               "  tare list l2 miss\n"
                               "  tare list tracepoint sched\n"
                               "  tare list --all cache\n";

static const struct {
    const char *name, *title;
} families[] = {
    {"hardware", "Hardware"},      {"cache", "Caches"},    {"software", "Software"},
    {"tool", "tare's own"},        {"pmu", "PMU aliases"}, {"vendor", "Vendor (libpfm4)"},
    {"tracepoint", "Tracepoints"},
};

struct search {
    struct tare_listing listing; /* first, so that show() finds the rest */
    char **words;
    bool all, names;
    int hidden;
    char hidden_reason[160];
    bool tried_tracepoint;
    struct tare_event tracepoint;
};

/* Such as "cs" for context-switches. */
static bool is_spelling_of(const char *word, const char *name)
{
    struct tare_event event = {0};
    return tare_generic_resolve(&event, word, &(struct tare_core_types){.known = true}) == 0 &&
           !strcmp(event.canonical, name);
}

static bool matches(const struct search *search, const char *family, const char *name,
                    const char *description)
{
    for (char **word = search->words; *word; word++)
        if (!strcasestr(name, *word) && !strcasestr(description, *word) &&
            strcasecmp(family, *word) != 0 && !is_spelling_of(*word, name))
            return false;
    return true;
}

static const struct tare_event *try_name(struct search *search, const char *family,
                                         const char *name)
{
    /* Closing a tracepoint takes milliseconds and there are thousands, so one stands for all. */
    bool tracepoint = !strcmp(family, "tracepoint");
    if (tracepoint && search->tried_tracepoint)
        return &search->tracepoint;
    static struct tare_events scratch;
    struct tare_event *event = scratch.items;
    scratch.count = 0;
    if (tare_events_parse(&scratch, name, TARE_PRIVILEGE_ALL) < 0) {
        tare_event_obstruct(event, TARE_OBSTACLE_NO_SUCH_EVENT, "%s", tare_last_error());
        return event;
    }
    tare_events_check(&scratch);
    tare_event_check_socket(event);
    if (tracepoint) {
        search->tracepoint = *event;
        search->tried_tracepoint = true;
    }
    return event;
}

static void consider(void *context, const char *family, const char *name, const char *description)
{
    struct search *search = context;
    if (!matches(search, family, name, description))
        return;
    const struct tare_event *event = try_name(search, family, name);
    if (event->obstacle && !search->all) {
        if (!search->hidden++)
            memcpy(search->hidden_reason, event->reason, sizeof search->hidden_reason);
        return;
    }
    const char *status = event->obstacle  ? "unavailable"
                         : event->doubted ? "unproven"
                         : event->demoted ? "user-only"
                         : event->cpus[0] ? "cpus-only"
                                          : "available";
    json_array_append_new(search->listing.rows,
                          json_pack("{ss ss ss ss* ss*}", "name", name, "family", family, "status",
                                    status, "reason", event->obstacle ? event->reason : NULL,
                                    "description", *description ? description : NULL));
}

static void show_row(struct tare_document *document, const json_t *row, bool in_table)
{
    const char *name = tare_listing_text(row, "name"), *status = tare_listing_text(row, "status");
    const char *reason = tare_listing_text(row, "reason");
    const char *about = *reason ? reason : tare_listing_text(row, "description");
    const char *limit = strcmp(status, "available") != 0 ? status : "";
    enum tare_style style = *reason ? TARE_STYLE_FAINT : TARE_STYLE_PLAIN;
    if (!in_table) {
        tare_document_item(document, style, name, limit, about);
        return;
    }
    tare_table_row(document);
    tare_table_cell(document, style, "%s", name);
    tare_table_cell(document, TARE_STYLE_CAUTION, "%s", limit);
    tare_table_cell(document, TARE_STYLE_FAINT, "%s", about);
}

static void show_family(struct tare_document *document, const json_t *rows, size_t family)
{
    /* Vendors' names and descriptions are too long to stand side by side. */
    bool begun = false, table = strcmp(families[family].name, "vendor") != 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (strcmp(tare_listing_text(row, "family"), families[family].name) != 0)
            continue;
        if (!begun)
            tare_document_heading(document, "%s", families[family].title);
        if (!begun && table) {
            tare_table_begin(document, "lll");
            tare_table_header(document, "event|limit|description");
        }
        begun = true;
        show_row(document, row, table);
    }
    if (begun && table)
        tare_table_end(document);
}

static void show(struct tare_document *document, const struct tare_listing *listing)
{
    const struct search *search = (const struct search *)listing;
    if (search->names) {
        for (size_t i = 0; i < json_array_size(listing->rows); i++)
            fprintf(document->stream, "%s\n",
                    tare_listing_text(json_array_get(listing->rows, i), "name"));
        return;
    }
    for (size_t family = 0; family < TARE_COUNT_OF(families); family++)
        show_family(document, listing->rows, family);
    if (search->hidden)
        tare_document_paragraph(document, TARE_STYLE_PLAIN,
                                "%d %s not open (%s). --all shows each, and 'tare doctor' says "
                                "what to do.",
                                search->hidden, search->hidden == 1 ? "event does" : "events do",
                                search->hidden_reason);
    else if (!json_array_size(listing->rows))
        tare_document_paragraph(document, TARE_STYLE_PLAIN, "No event matches%s.",
                                tare_vendor_library_loads() && !tare_vendor_library_knows_cpu()
                                    ? ", and " TARE_NO_VENDOR_TABLE
                                    : "");
    if (!*search->words)
        tare_document_paragraph(document, TARE_STYLE_PLAIN,
                                "There are more: 'tare list vendor', 'tare list tracepoint', raw "
                                "events (r01c2), PMU terms (cpu/event=0xc2,umask=1/) and "
                                "breakpoints (mem:0x601040/8:w).");
}

static int by_name(const void *one, const void *other)
{
    return strcmp(tare_listing_text(*(json_t *const *)one, "name"),
                  tare_listing_text(*(json_t *const *)other, "name"));
}

/* Folders list in no useful order. */
static void add_sorted(struct search *search, void (*names)(tare_name_visitor *, void *))
{
    json_t *rows = search->listing.rows;
    size_t first = json_array_size(rows);
    names(consider, search);
    size_t count = json_array_size(rows) - first;
    json_t **found = calloc(count, sizeof(json_t *));
    if (!found)
        return;
    for (size_t i = 0; i < count; i++)
        found[i] = json_incref(json_array_get(rows, first + i));
    qsort(found, count, sizeof(json_t *), by_name);
    for (size_t i = 0; i < count; i++)
        json_array_set_new(rows, first + i, found[i]);
    free(found);
}

static int list(struct search *search, const struct tare_output *output)
{
    static const char *const columns[] = {"name",   "family",      "status",
                                          "reason", "description", NULL};
    search->listing = (struct tare_listing){"events", columns, json_array(), show};
    tare_generic_names(consider, search);
    tare_socket_names(consider, search);
    add_sorted(search, tare_alias_names);
    if (*search->words || search->names) {
        add_sorted(search, tare_vendor_names);
        add_sorted(search, tare_tracepoint_names);
    }
    int result = tare_listing_write(output, &search->listing);
    json_decref(search->listing.rows);
    return result < 0 ? tare_cli_fail(2) : 0;
}

int tare_cli_list(int argc, char **argv)
{
    struct tare_shared_options shared = {0};
    struct search search = {0};
    const struct tare_option options[] = {
        {"all", 'a', .flag = &search.all}, {"names", .flag = &search.names}, {0}};
    struct tare_syntax syntax = {usage, examples, options, &shared,
                                 .output_help = tare_listing_help};
    if (tare_options_parse(&syntax, argc, argv) < 0)
        return tare_cli_fail(2);
    search.words = argv + optind;
    return list(&search, &shared.output);
}
