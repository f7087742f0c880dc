/* Cuts a line into cells, at a delimiter or by their places under the header. */
#include "import/table/table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* How far from its title's edge an aligned number's edge may be. */
enum { SLACK = 3, LONGEST_TITLE = 255 };

/* Stands for a delimiter between brackets, on its way through libcsv. */
#define HIDDEN_DELIMITER '\x1F'

void tare_cells_start(struct tare_cells *cells)
{
    csv_init(&cells->parser, 0);
    csv_set_blk_size(&cells->parser, 1 << 16);
}

void tare_cells_free(struct tare_cells *cells)
{
    csv_free(&cells->parser);
    free(cells->text);
}

static void add_cell(void *field, size_t size, void *context)
{
    struct tare_cells *cells = context;
    const char *text = field;
    for (; size && isblank((unsigned char)*text); size--)
        text++;
    while (size && isblank((unsigned char)text[size - 1]))
        size--;
    if (cells->count == TARE_MOST_CELLS)
        return;
    cells->items[cells->count++] = (struct tare_cell){.text = cells->end};
    for (size_t i = 0; i < size; i++)
        *cells->end++ = text[i] == HIDDEN_DELIMITER ? cells->delimiter : text[i];
    *cells->end++ = '\0';
}

static int split_delimited(struct tare_cells *cells, const char *line, size_t size)
{
    cells->count = 0;
    cells->end = cells->text;
    csv_set_delim(&cells->parser, (unsigned char)cells->delimiter);
    bool parsed = csv_parse(&cells->parser, line, size, add_cell, NULL, cells) == size;
    csv_fini(&cells->parser, add_cell, NULL, cells);
    return parsed ? 0 : -ENOMEM;
}

/* Some writers never quote, even "Convolution (NHWC, F32)". */
static void hide_bracketed(char *line, char delimiter)
{
    for (size_t depth = 0; *line; line++) {
        depth += *line == '(' || *line == '[';
        depth -= depth && (*line == ')' || *line == ']');
        if (depth && *line == delimiter)
            *line = HIDDEN_DELIMITER;
    }
}

static void split_words(struct tare_cells *cells, char *line, size_t size)
{
    cells->count = 0;
    cells->end = cells->text;
    for (size_t at = 0, end = 0; at < size && cells->count < TARE_MOST_CELLS; at = ++end) {
        while (end < size && line[end] != ' ')
            end++;
        if (end == at)
            continue;
        add_cell(line + at, end - at, cells);
        cells->items[cells->count - 1].start = at;
        cells->items[cells->count - 1].end = end;
    }
}

static bool joins_next(const struct tare_cells *cells, size_t index)
{
    return cells->delimiter == ' ' && index + 1 < cells->count &&
           cells->items[index].end + 1 == cells->items[index + 1].start;
}

/* How many of the header's columns a word lies under, up to two. */
static size_t columns_above(const struct tare_cells *row, const struct tare_cell *word)
{
    size_t low = 0, high = row->column_count, count = 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (row->columns[middle].end <= word->start)
            low = middle + 1;
        else
            high = middle;
    }
    while (count < 2 && low + count < row->column_count &&
           row->columns[low + count].start < word->end)
        count++;
    return count;
}

static void join_phrases(struct tare_cells *row)
{
    size_t count = 0;
    for (size_t i = 0; i < row->count; i++) {
        row->items[count++] = row->items[i];
        for (; joins_next(row, i); i++)
            row->items[i + 1].text[-1] = ' ';
    }
    row->count = count;
}

/* A cell that is too wide pushes later ones out of place. They go back if there is a word, or a
 * phrase, for each column. */
static void realign(struct tare_cells *row)
{
    size_t phrases = 0;
    bool is_pushed = false, has_column = false;
    for (size_t i = row->count; i-- > 0;) {
        size_t above = columns_above(row, &row->items[i]);
        row->sound_end = above > 1 ? row->items[i].end : row->sound_end;
        has_column |= above > 0;
        if (i && joins_next(row, i - 1))
            continue;
        phrases++;
        is_pushed |= !has_column;
        has_column = false;
    }
    if (!is_pushed && row->sound_end == SIZE_MAX)
        return;
    if (phrases == row->column_count)
        join_phrases(row);
    if (row->count != row->column_count)
        return;
    for (size_t i = 0; i < row->count; i++) {
        row->items[i].start = row->columns[i].start;
        row->items[i].end = row->columns[i].end;
    }
    row->sound_end = SIZE_MAX;
}

int tare_cells_split(struct tare_cells *cells, char *line)
{
    size_t size = strlen(line);
    /* An aligned line's words, and then room to join them for each column of text. */
    if (!tare_array_reserve(&cells->text, &cells->room, (1 + TARE_TABLE_TIME) * (size + 2), 1))
        return -ENOMEM;
    cells->sound_end = SIZE_MAX;
    if (cells->delimiter == ' ') {
        split_words(cells, line, size);
        if (cells->column_count)
            realign(cells);
        return 0;
    }
    int error = split_delimited(cells, line, size);
    if (error || !cells->width || cells->count <= cells->width)
        return error;
    hide_bracketed(line, cells->delimiter);
    return split_delimited(cells, line, size);
}

static void take_dashes(struct tare_cells *header, const char *rule)
{
    if (strspn(rule, "- ") < strcspn(rule, "\r\n"))
        return;
    for (size_t at = strspn(rule, " ");
         rule[at] == '-' && header->column_count < TARE_MOST_CELLS;) {
        size_t end = at + strspn(rule + at, "-");
        header->columns[header->column_count++] = (struct tare_extent){at, end};
        at = end + strspn(rule + end, " ");
    }
}

void tare_cells_take_header(struct tare_cells *cells, const char *below, struct tare_place *places)
{
    cells->width = cells->count;
    if (cells->delimiter != ' ')
        return;
    take_dashes(cells, below);
    if (cells->column_count < 2) {
        cells->column_count = 0;
        for (size_t i = 0; i < cells->count; i++) {
            if (i == 0 || !joins_next(cells, i - 1))
                cells->columns[cells->column_count++].start = cells->items[i].start;
            cells->columns[cells->column_count - 1].end = cells->items[i].end;
        }
        return;
    }
    for (struct tare_place *place = places; place < places + TARE_TABLE_ROLES; place++) {
        for (size_t i = 0; place->is_found && i < cells->column_count; i++) {
            if (cells->columns[i].start <= place->start && place->end <= cells->columns[i].end) {
                place->start = cells->columns[i].start;
                place->end = cells->columns[i].end;
            }
        }
    }
}

/* Gives 1 + the last cell of the title if it starts at `first`, or 0. */
static size_t match(const struct tare_cells *header, size_t first, const char *title)
{
    for (size_t i = first;; i++) {
        char word[LONGEST_TITLE + 1];
        size_t size = tare_squeeze(word, header->items[i].text,
                                   strnlen(header->items[i].text, LONGEST_TITLE));
        if ((i == first && !size) || strncmp(word, title, size) != 0)
            return 0;
        title += size;
        /* "Time" is not the start of "Time (ms)". */
        if (!*title)
            return joins_next(header, i) && *header->items[i + 1].text == '(' ? 0 : i + 1;
        if (!joins_next(header, i))
            return 0;
    }
}

struct tare_place tare_cells_find(const struct tare_cells *header, const char *titles)
{
    for (size_t size; *titles; titles += size + (titles[size] == '|')) {
        char title[LONGEST_TITLE + 1];
        size = strcspn(titles, "|");
        tare_squeeze(title, titles, size < LONGEST_TITLE ? size : LONGEST_TITLE);
        struct tare_place best = {0};
        for (size_t first = 0, end; first < header->count; first++) {
            if (!(end = match(header, first, title)))
                continue;
            /* "Time (ms)" may also end "Avg. Time (ms)", so one that stands alone is better. */
            bool is_alone = first == 0 || !joins_next(header, first - 1);
            if (is_alone || !best.is_found)
                best = (struct tare_place){first,
                                           end - 1,
                                           header->items[first].start,
                                           header->items[end - 1].end,
                                           true,
                                           memchr(titles, '/', size)};
            if (is_alone)
                break;
        }
        if (best.is_found)
            return best;
    }
    return (struct tare_place){0};
}

static bool is_near(size_t a, size_t b)
{
    return a <= b + SLACK && b <= a + SLACK;
}

static bool is_elsewhere(const struct tare_cells *row, size_t index, struct tare_place place)
{
    const struct tare_cell *word = &row->items[index];
    return (word->end <= place.start || word->start >= place.end) && columns_above(row, word);
}

static const char *aligned_at(struct tare_cells *row, struct tare_place place, bool is_phrase)
{
    size_t first = 0;
    while (first < row->count && row->items[first].end <= place.start)
        first++;
    if (first == row->count || row->items[first].start >= place.end)
        return "";
    const struct tare_cell *cell = &row->items[first];
    size_t last = first;
    /* A number that is out of place must not pass for another column's. */
    bool is_in_place = cell->end < row->sound_end &&
                       (is_near(cell->start, place.start) || is_near(cell->end, place.end));
    if (!is_phrase)
        return is_in_place ? cell->text : "?";
    while (first && joins_next(row, first - 1) && !is_elsewhere(row, first - 1, place))
        first--;
    while (joins_next(row, last) && !is_elsewhere(row, last + 1, place))
        last++;
    char *phrase = row->end;
    for (size_t i = first; i <= last; i++)
        row->end = stpcpy(stpcpy(row->end, i > first ? " " : ""), row->items[i].text);
    row->end++;
    return phrase;
}

const char *tare_cells_at(struct tare_cells *row, struct tare_place place, bool is_phrase)
{
    const char *text = !place.is_found            ? ""
                       : row->delimiter == ' '    ? aligned_at(row, place, is_phrase)
                       : place.first < row->count ? row->items[place.first].text
                                                  : "";
    const char *slash = place.has_parts && !is_phrase ? strrchr(text, '/') : NULL;
    return slash ? slash + 1 : text;
}
