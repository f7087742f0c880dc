/* The text and Markdown view of `tare layout`: what changed between the builds, and each build's
 * hot functions with its map of the cache. */
#include "base/ranking.h"
#include "output/report/report.h"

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
    tare_screen_note_rest(document, hot->left_out, "more function");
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

/* One mark for each `step` of them: the fullest. */
static struct tare_label narrowed(const char *map, size_t step)
{
    static const char by_fullness[] = ".=#123456789+";
    struct tare_label marks = {""};
    for (size_t i = 0; map && map[i] && i / step < sizeof marks.text - 1; i++) {
        char *mark = &marks.text[i / step];
        if (!*mark || strchrnul(by_fullness, map[i]) > strchrnul(by_fullness, *mark))
            *mark = map[i];
    }
    return marks;
}

static void write_map(struct tare_document *document, const struct tare_scope *build,
                      const struct tare_ranking *hot, uint64_t sets)
{
    const char *ways = build->details.map ?: "";
    size_t step = 1;
    while (strlen(ways) / step + LABEL_WIDTH + 3 > (size_t)document->width)
        step *= 2;
    for (size_t i = 0; i < hot->count; i++) {
        const struct tare_scope *function = hot->items[i];
        char label[LABEL_WIDTH + 1];
        shorten(label, i + 1, name_of(function));
        tare_document_line(document, TARE_STYLE_PLAIN, "  %-*s %s", LABEL_WIDTH, label,
                           narrowed(function->details.map, step).text);
    }
    tare_document_line(document, TARE_STYLE_STRONG, "  %-*s %s", LABEL_WIDTH, " ways needed",
                       narrowed(ways, step).text);
    uint64_t each = *ways ? sets / strlen(ways) * step : 1;
    tare_document_note(document, "Each column is %" PRIu64 " set%s: = in use, # over-full.", each,
                       each == 1 ? "" : "s");
}

static void write_order(struct tare_document *document, const char *order)
{
    tare_document_heading(document, "Suggested order:");
    for (size_t row = 0; *order && row < tare_screen_rows(document, MOST_ROWS); row++) {
        size_t length = strcspn(order, "\n");
        tare_document_line(document, TARE_STYLE_PLAIN, "    %.*s", (int)length, order);
        order += length + (order[length] == '\n');
    }
    if (*order)
        tare_document_note(document, "and more, which %s shows",
                           document->brief ?: "the \"order\" in JSON");
}

/* Profiles of release 0.1 do not count loops. */
static bool has_conflict(const struct tare_scope *build)
{
    return total_of(build, tare_counter_find(build, "conflicting-loops") ? "conflicting-loops"
                                                                         : "conflicting-sets");
}

static void write_verdict(struct tare_document *document, const struct tare_scope *build,
                          uint64_t sets)
{
    int64_t crowded = total_of(build, "conflicting-sets");
    struct tare_ranking hot = {.room = 1};
    select_from(&hot, build, conflict_weight);
    struct tare_label over =
        tare_label("%" PRId64 " of %" PRIu64 " sets are over-full", crowded, sets);
    tare_document_item(document, has_conflict(build) ? TARE_STYLE_BAD : TARE_STYLE_STRONG,
                       tare_label("%s:", build->name).text,
                       hot.count == 0        ? "no hot function; name them with --hot"
                       : has_conflict(build) ? over.text
                       : crowded
                           ? "no conflict; hot code shares sets, but rarely takes turns in them"
                           : "the hot code fits",
                       NULL);
}

static void write_build(struct tare_document *document, const struct tare_scope *build,
                        uint64_t sets)
{
    struct tare_ranking hot = {.room = tare_screen_rows(document, MOST_ROWS)};
    select_from(&hot, build, conflict_weight);
    qsort(hot.items, hot.count, sizeof(struct tare_scope *), by_id);
    if (hot.count == 0)
        return;
    tare_document_heading(document, "Hot functions of %s", build->name);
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
    struct tare_ranking changes = {.room = tare_screen_rows(document, MOST_ROWS)};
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
    tare_screen_note_rest(document, changes.left_out, "more function");
}

void tare_section_layout(struct tare_document *document, const struct tare_profile *profile)
{
    uint64_t sets = (uint64_t)or_zero(profile->details.sets);
    const struct tare_scope *first = profile->first_root;
    for (const struct tare_scope *build = first; build; build = build->next_sibling)
        write_verdict(document, build, sets);
    tare_report_warnings(document, profile);
    tare_document_paragraph(document, TARE_STYLE_FAINT,
                            "Instruction cache %s (size, ways, line): %" PRIu64
                            " sets. Hot functions: %s. %s",
                            profile->details.icache ?: "", sets, profile->details.hot ?: "",
                            profile->details.caveats ?: "");
    if (first && first->next_sibling)
        write_changes(document, first, first->next_sibling);
    tare_report_notes(document, profile, 0);
    tare_document_fold(document);
    for (const struct tare_scope *build = first; build; build = build->next_sibling)
        if (has_conflict(build) || !first->next_sibling)
            write_build(document, build, sets);
}
