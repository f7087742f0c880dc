/* The text and Markdown view of `tare layout`: what changed between the builds, and each build's
 * hot functions with its map of the cache. */
#include "base/ranking.h"
#include "output/document.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 8, LABEL_WIDTH = 12 };

static int64_t total_of(const struct tare_scope *scope, const char *key)
{
    const struct tare_counter *counter = tare_counter_find(scope, key);
    return counter && counter->total > 0 ? counter->total : 0;
}

static int64_t or_zero(int64_t value)
{
    return value == TARE_ABSENT ? 0 : value;
}

static void number_cell(struct tare_document *document, enum tare_style style, int64_t value)
{
    tare_table_cell(document, style, "%s", tare_number_count(value).text);
}

static const char *name_of(const struct tare_scope *function)
{
    return function->details.short_name ?: function->name;
}

/* A function with a weight below 0 is no row. */
static void select_from(struct tare_ranking *selection, const struct tare_scope *build,
                        double (*weight)(const struct tare_scope *))
{
    for (const struct tare_scope *scope = build->first_child; scope; scope = scope->next_sibling)
        if (weight(scope) >= 0)
            tare_ranking_offer(selection, scope, weight(scope));
}

static int by_id(const void *left, const void *right)
{
    return (*(const struct tare_scope *const *)left)->id -
           (*(const struct tare_scope *const *)right)->id;
}

static bool is_hot(const struct tare_scope *function)
{
    return function->details.map;
}

static double conflict_weight(const struct tare_scope *function)
{
    return is_hot(function) ? (double)total_of(function, "conflicting-lines") : -1;
}

/* Hot edits, other edits, hot functions that moved, and the rest. Edits go by their size. */
static double change_weight(const struct tare_scope *function)
{
    enum tare_edit change = function->details.change;
    if (!change)
        return -1;
    if (change == TARE_EDIT_MOVED)
        return is_hot(function);
    int64_t growth = function->details.grown_by;
    double size = fabs((double)(growth == TARE_ABSENT ? total_of(function, "code-size") : growth));
    return 3 + is_hot(function) - 1 / (size + 1);
}

static void note_left_out(struct tare_document *document, const struct tare_ranking *selection)
{
    if (selection->left_out)
        tare_document_note(document, "%zu more are listed by --format json.", selection->left_out);
}

static void sets_cell(struct tare_document *document, const struct tare_scope *function,
                      uint64_t sets)
{
    uint64_t first = (uint64_t)or_zero(function->details.first_set);
    uint64_t lines = (uint64_t)total_of(function, "hot-lines");
    if (lines >= sets)
        tare_table_cell(document, TARE_STYLE_PLAIN, "all");
    else if (lines == 1)
        tare_table_cell(document, TARE_STYLE_PLAIN, "%" PRIu64, first);
    else
        tare_table_cell(document, TARE_STYLE_PLAIN, "%" PRIu64 "-%" PRIu64, first,
                        (first + lines - 1) % sets);
}

static void write_hot_table(struct tare_document *document, const struct tare_ranking *hot,
                            uint64_t sets)
{
    tare_table_begin(document, "rnRrrrr");
    tare_table_header(document, "#|function|address|bytes|sets|lines|over-full");
    for (size_t i = 0; i < hot->count; i++) {
        const struct tare_scope *function = hot->items[i];
        tare_table_row(document);
        tare_table_cell(document, TARE_STYLE_FAINT, "%zu", i + 1);
        tare_table_text(document, name_of(function));
        tare_table_cell(document, TARE_STYLE_PLAIN, "0x%" PRIx64,
                        (uint64_t)or_zero(function->details.address));
        number_cell(document, TARE_STYLE_PLAIN, total_of(function, "code-size"));
        sets_cell(document, function, sets);
        number_cell(document, TARE_STYLE_PLAIN, total_of(function, "hot-lines"));
        number_cell(document, conflict_weight(function) > 0 ? TARE_STYLE_BAD : TARE_STYLE_PLAIN,
                    total_of(function, "conflicting-lines"));
    }
    tare_table_end(document);
    note_left_out(document, hot);
}

/* The start of a name's last word before its arguments, as far as it is plain ASCII. */
static void shorten(char label[LABEL_WIDTH + 1], size_t number, const char *name)
{
    const char *start = name;
    for (int depth = 0; *name && (depth > 0 || !strchr("([", *name) || name == start); name++) {
        depth += (*name == '<' || *name == '(') - (*name == '>' || *name == ')');
        if (depth == 0 && (*name == ':' || (*name == ' ' && name[1] != '[')))
            start = name + 1;
    }
    int length = 0;
    while (start[length] > ' ' && start[length] <= '~' && !strchr("(<", start[length]))
        length++;
    int used = snprintf(label, LABEL_WIDTH + 1, "%2d ", (int)(number % 100));
    snprintf(label + used, LABEL_WIDTH + 1 - (size_t)used, "%.*s", length, start);
}

static void write_map(struct tare_document *document, const struct tare_scope *build,
                      const struct tare_ranking *hot, uint64_t sets)
{
    for (size_t i = 0; i < hot->count; i++) {
        const struct tare_scope *function = hot->items[i];
        char label[LABEL_WIDTH + 1];
        shorten(label, i + 1, name_of(function));
        tare_document_line(document, TARE_STYLE_PLAIN, "  %-*s %s", LABEL_WIDTH, label,
                           function->details.map ?: "");
    }
    const char *ways = build->details.map ?: "";
    tare_document_line(document, TARE_STYLE_STRONG, "  %-*s %s", LABEL_WIDTH, " ways needed", ways);
    uint64_t each = *ways ? sets / strlen(ways) : 1;
    tare_document_note(document, "Each column is %" PRIu64 " set%s: = in use, # over-full.", each,
                       each == 1 ? "" : "s");
}

static void write_order(struct tare_document *document, const char *order)
{
    tare_document_paragraph(document, TARE_STYLE_PLAIN, "Suggested order:");
    for (int row = 0; *order && row < MOST_ROWS; row++) {
        size_t length = strcspn(order, "\n");
        tare_document_line(document, TARE_STYLE_PLAIN, "    %.*s", (int)length, order);
        order += length + (order[length] == '\n');
    }
    if (*order)
        tare_document_note(document, "The rest is in the \"order\" of --format json.");
}

static void write_build(struct tare_document *document, const struct tare_scope *build,
                        uint64_t sets, bool is_alone)
{
    int64_t crowded = total_of(build, "conflicting-sets");
    /* Profiles of release 0.1 do not count loops. */
    bool has_conflict = tare_counter_find(build, "conflicting-loops")
                            ? total_of(build, "conflicting-loops")
                            : crowded;
    struct tare_ranking hot = {.room = MOST_ROWS};
    select_from(&hot, build, conflict_weight);
    qsort(hot.items, hot.count, sizeof(struct tare_scope *), by_id);
    if (hot.count == 0) {
        tare_document_heading(document, "%s: no hot function; name them with --hot", build->name);
        return;
    }
    if (has_conflict)
        tare_document_heading(document, "%s: %" PRId64 " of %" PRIu64 " sets are over-full",
                              build->name, crowded, sets);
    else if (crowded)
        tare_document_heading(
            document, "%s: no conflict; hot code shares sets, but rarely takes turns in them",
            build->name);
    else
        tare_document_heading(document, "%s: the hot code fits", build->name);
    if (!has_conflict && !is_alone)
        return;
    write_hot_table(document, &hot, sets);
    write_map(document, build, &hot, sets);
    if (build->details.order)
        write_order(document, build->details.order);
}

static void signed_cell(struct tare_document *document, int64_t value)
{
    tare_table_cell(document, TARE_STYLE_PLAIN, "%s%s", value > 0 ? "+" : "",
                    value ? tare_number_count(value).text : "");
}

static void write_changes(struct tare_document *document, const struct tare_scope *before,
                          const struct tare_scope *after)
{
    struct tare_ranking changes = {.room = MOST_ROWS};
    select_from(&changes, after, change_weight);
    select_from(&changes, before, change_weight);
    tare_document_heading(document, "From %s to %s%s", before->name, after->name,
                          changes.count ? "" : ": no function changed or moved");
    if (changes.count == 0)
        return;
    tare_table_begin(document, "nlrrr");
    tare_table_header(document, "function|change|bytes|grew by|moved by");
    for (size_t i = 0; i < changes.count; i++) {
        const struct tare_scope *function = changes.items[i];
        tare_table_row(document);
        tare_table_text(document, name_of(function));
        tare_table_text(document, tare_edit_names[function->details.change]);
        number_cell(document, TARE_STYLE_PLAIN, total_of(function, "code-size"));
        signed_cell(document, or_zero(function->details.grown_by));
        signed_cell(document, or_zero(function->details.moved_by));
    }
    tare_table_end(document);
    note_left_out(document, &changes);
}

void tare_section_layout(struct tare_document *document, const struct tare_profile *profile)
{
    uint64_t sets = (uint64_t)or_zero(profile->details.sets);
    const struct tare_scope *first = profile->first_root;
    if (first && first->next_sibling)
        write_changes(document, first, first->next_sibling);
    tare_document_paragraph(document, TARE_STYLE_PLAIN,
                            "Instruction cache %s (size, ways, line): %" PRIu64
                            " sets. Hot functions: %s.",
                            profile->details.icache ?: "", sets, profile->details.hot ?: "");
    for (const struct tare_scope *build = first; build; build = build->next_sibling)
        write_build(document, build, sets, !first->next_sibling);
    tare_document_paragraph(document, TARE_STYLE_FAINT, "%s", profile->details.caveats ?: "");
}
