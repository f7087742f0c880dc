/* Cuts a line into cells, at a delimiter or by their places under the header. */
#include "import/table/table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* How far from its title's edge an aligned number's edge may be. */
enum { SLACK = 3, LONGEST_TITLE = 255 };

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
    cells->end = size ? mempcpy(cells->end, text, size) : cells->end;
    *cells->end++ = '\0';
}

int tare_cells_split(struct tare_cells *cells, const char *line, size_t size)
{
    /* An aligned line's words, and then room to join them for each column of text. */
    if (!tare_array_reserve(&cells->text, &cells->room, (1 + TARE_TABLE_TIME) * (size + 2), 1))
        return -ENOMEM;
    cells->count = 0;
    cells->end = cells->text;
    if (cells->delimiter != ' ') {
        csv_set_delim(&cells->parser, (unsigned char)cells->delimiter);
        bool parsed = csv_parse(&cells->parser, line, size, add_cell, NULL, cells) == size;
        csv_fini(&cells->parser, add_cell, NULL, cells);
        return parsed ? 0 : -ENOMEM;
    }
    for (size_t at = 0, end = 0; at < size && cells->count < TARE_MOST_CELLS; at = ++end) {
        while (end < size && line[end] != ' ')
            end++;
        if (end == at)
            continue;
        add_cell((char *)line + at, end - at, cells);
        cells->items[cells->count - 1].start = at;
        cells->items[cells->count - 1].end = end;
    }
    return 0;
}

static bool joins_next(const struct tare_cells *cells, size_t index)
{
    return cells->delimiter == ' ' && index + 1 < cells->count &&
           cells->items[index].end + 1 == cells->items[index + 1].start;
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

static const char *aligned_at(struct tare_cells *row, struct tare_place place, bool is_phrase)
{
    size_t first = 0;
    while (first < row->count && row->items[first].end <= place.start)
        first++;
    if (first == row->count || row->items[first].start >= place.end)
        return "";
    const struct tare_cell *cell = &row->items[first];
    size_t last = first;
    /* A wide cell pushes later ones out of place, where they must not pass for others. */
    if (!is_phrase)
        return is_near(cell->start, place.start) || is_near(cell->end, place.end) ? cell->text
                                                                                  : "?";
    while (cell->start != place.start && first && joins_next(row, first - 1))
        first--;
    while (joins_next(row, last))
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
