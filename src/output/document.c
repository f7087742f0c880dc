#include "output/document.h"

#include "base/array.h"
#include "base/error.h"
#include "base/utf8.h"
#include "output/markup.h"

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COLUMNS = 32, MARGIN = 2, GAP = 2, ROOMY_NAME = 24, NARROWEST_NAME = 14 };
enum { ROOMY_TEXT = 26, NARROWEST_TEXT = 21 };

struct cell {
    char *text;
    size_t row;
    int column;
    enum tare_style style;
};

struct tare_table {
    char kinds[MAX_COLUMNS + 1];
    int widths[MAX_COLUMNS]; /* 0 for a column that is left out */
    bool filled[MAX_COLUMNS];
    struct cell *cells;
    size_t count, room, rows;
    int next_column;
    bool titled[MAX_COLUMNS]; /* one that is not only draws its neighbour */
    bool marked[TARE_STATUS_UNAVAILABLE + 1];
};

static const char *const style_classes[] = {"", "strong", "faint", "good", "bad", "caution"};

struct tare_document tare_document_start(FILE *stream, const struct tare_write_options *options)
{
    bool markdown = options->format == TARE_FORMAT_MARKDOWN;
    int width = options->width <= 0 ? 80 : options->width < 40 ? 40 : options->width;
    return (struct tare_document){.stream = stream,
                                  .markdown = markdown,
                                  .html = options->format == TARE_FORMAT_HTML,
                                  .color = options->color && !markdown,
                                  .width = width,
                                  .brief =
                                      options->format == TARE_FORMAT_HTML ? NULL : options->brief};
}

static void end_code_block(struct tare_document *document)
{
    if (document->markdown && document->last_block == TARE_BLOCK_LINES)
        fputs("```\n", document->stream);
}

static void put_omitted(struct tare_document *document)
{
    const char *list = tare_list_text(&document->omitted);
    int width = MARGIN + tare_text_width(document->brief) + tare_text_width(" shows more: .") +
                tare_text_width(list);
    if (width <= document->width && !document->markdown)
        fputc('\n', document->stream);
    tare_document_note(document, "%s shows more: %s.", document->brief, list);
}

int tare_document_finish(struct tare_document *document)
{
    if (document->omitted.count)
        put_omitted(document);
    end_code_block(document);
    if (document->fold == TARE_FOLD_OPEN)
        fputs("\n</details>\n", document->stream);
    return document->out_of_memory ? tare_no_memory() : 0;
}

void tare_document_fold(struct tare_document *document)
{
    if (document->markdown && document->fold == TARE_FOLD_NONE)
        document->fold = TARE_FOLD_DUE;
}

static void start_block(struct tare_document *document, bool attached)
{
    if (document->subject) {
        const char *subject = document->subject;
        document->subject = NULL;
        tare_document_heading(document, "More on %.400s", subject);
    }
    end_code_block(document);
    if (document->fold == TARE_FOLD_DUE) {
        fputs("\n<details><summary>Details</summary>\n", document->stream);
        document->fold = TARE_FOLD_OPEN;
    }
    if (document->last_block != TARE_BLOCK_NONE && (document->markdown || !attached))
        fputc('\n', document->stream);
    document->last_block = TARE_BLOCK_OTHER;
}

static char *printable(struct tare_document *document, const char *text)
{
    char *copy = tare_text_printable(text);
    document->out_of_memory |= !copy;
    return copy;
}

__attribute__((format(printf, 2, 0))) static char *
printable_vprintf(struct tare_document *document, const char *format, va_list arguments)
{
    char *raw;
    if (vasprintf(&raw, format, arguments) < 0) {
        document->out_of_memory = true;
        return NULL;
    }
    char *text = printable(document, raw);
    free(raw);
    return text;
}

#define FORMATTED(document, format)                                       \
    ({                                                                    \
        va_list arguments;                                                \
        va_start(arguments, format);                                      \
        char *formatted = printable_vprintf(document, format, arguments); \
        va_end(arguments);                                                \
        formatted;                                                        \
    })

static void put_terminal(struct tare_document *document, enum tare_style style, const char *text,
                         size_t size)
{
    static const char *const codes[] = {"", "1", "2", "32", "31", "33"};
    bool colored = document->color && style != TARE_STYLE_PLAIN && size > 0;
    if (colored)
        fprintf(document->stream, "\033[%sm", codes[style]);
    fwrite(text, 1, size, document->stream);
    if (colored)
        fputs("\033[0m", document->stream);
}

static bool is_markup(const char *text, const char *at)
{
    if (*at == '_') /* inside a word it is only a character */
        return at == text || !isalnum((unsigned char)at[-1]) || !isalnum((unsigned char)at[1]);
    return strchr("\\`*[]<>|~&#$@", *at);
}

static void put_markdown(struct tare_document *document, enum tare_style style, const char *text)
{
    for (; *text == ' '; text++)
        fputs("&nbsp;", document->stream);
    size_t size = strlen(text);
    while (size > 0 && text[size - 1] == ' ')
        size--;
    bool strong = style == TARE_STYLE_STRONG || style == TARE_STYLE_GOOD || style == TARE_STYLE_BAD;
    const char *emphasis = strong && size > 0 ? "**" : "";
    fputs(emphasis, document->stream);
    for (const char *at = text; at < text + size; at++) {
        if (is_markup(text, at))
            fputc('\\', document->stream);
        fputc(*at, document->stream);
    }
    fputs(emphasis, document->stream);
}

/* The cursor is at `column`; later lines start at `indent`. A long word is never broken, so that a
 * path or a command can be copied. */
static void put_wrapped(struct tare_document *document, enum tare_style style, const char *text,
                        int column, int indent)
{
    do {
        size_t size = tare_text_fitting(text, document->width - column);
        if (text[size]) {
            const char *space = memrchr(text, ' ', size + 1);
            size = space ? (size_t)(space - text) : column > indent ? 0 : strcspn(text, " ");
        }
        put_terminal(document, style, text, size);
        text += size + strspn(text + size, " ");
        column = indent;
        fprintf(document->stream, "\n%*s", *text ? indent : 0, "");
    } while (*text);
}

/* Takes the text. */
static void put_block(struct tare_document *document, enum tare_style style, char *text, int indent)
{
    if (document->html) {
        bool is_heading = document->last_block == TARE_BLOCK_HEADING;
        tare_markup_element(document->stream, is_heading ? "h3" : "p", style_classes[style], text);
    } else if (text && document->markdown) {
        size_t digits = strspn(text, "0123456789");
        bool starts_list =
            text[digits] && strchr(digits ? ".)" : "-+", text[digits]) && text[digits + 1] == ' ';
        if (starts_list)
            fprintf(document->stream, "%.*s\\", (int)digits, text);
        put_markdown(document, style, text + (starts_list ? digits : 0));
        fputc('\n', document->stream);
    } else if (text) {
        fprintf(document->stream, "%*s", indent, "");
        put_wrapped(document, style, text, indent, indent);
    }
    free(text);
}

void tare_document_heading(struct tare_document *document, const char *format, ...)
{
    start_block(document, false);
    if (document->markdown)
        fputs("### ", document->stream);
    document->last_block = TARE_BLOCK_HEADING;
    put_block(document, document->markdown ? TARE_STYLE_PLAIN : TARE_STYLE_STRONG,
              FORMATTED(document, format), 0);
}

void tare_document_paragraph(struct tare_document *document, enum tare_style style,
                             const char *format, ...)
{
    start_block(document, document->last_block == TARE_BLOCK_HEADING);
    put_block(document, style, FORMATTED(document, format), MARGIN);
}

void tare_document_note(struct tare_document *document, const char *format, ...)
{
    bool of_heading = document->last_block == TARE_BLOCK_HEADING;
    start_block(document, true);
    put_block(document, TARE_STYLE_FAINT, FORMATTED(document, format), MARGIN);
    if (of_heading)
        document->last_block = TARE_BLOCK_HEADING;
}

void tare_document_item(struct tare_document *document, enum tare_style style, const char *label,
                        const char *text, const char *more)
{
    if (document->last_block != TARE_BLOCK_ITEM || document->fold == TARE_FOLD_DUE)
        start_block(document, document->last_block == TARE_BLOCK_HEADING);
    document->last_block = TARE_BLOCK_ITEM;
    char *head = printable(document, label), *body = printable(document, text);
    if (document->html) {
        fprintf(document->stream, "<p class=\"item %s\">", style_classes[style]);
        tare_markup_element(document->stream, "b", "", head);
        fputc(' ', document->stream);
        tare_markup_element(document->stream, "span", "", body);
        fputs("</p>", document->stream);
    } else if (head && body && document->markdown) {
        fputs("- ", document->stream);
        put_markdown(document, TARE_STYLE_STRONG, head);
        fputc(' ', document->stream);
        put_markdown(document, TARE_STYLE_PLAIN, body);
        fputs(more && *more ? "<br>" : "\n", document->stream);
    } else if (head && body) {
        put_terminal(document, style, head, strlen(head));
        fputc(' ', document->stream);
        put_wrapped(document, TARE_STYLE_PLAIN, body, tare_text_width(head) + 1, MARGIN);
    }
    if (more && *more)
        put_block(document, TARE_STYLE_FAINT, printable(document, more), MARGIN);
    free(head);
    free(body);
}

void tare_document_line(struct tare_document *document, enum tare_style style, const char *format,
                        ...)
{
    if (document->last_block != TARE_BLOCK_LINES) {
        start_block(document, document->last_block == TARE_BLOCK_HEADING);
        if (document->markdown)
            fputs("```text\n", document->stream);
    }
    document->last_block = TARE_BLOCK_LINES;
    char *text = FORMATTED(document, format);
    if (!text)
        return;
    /* Four spaces in, backquotes cannot close the block. */
    if (document->markdown && text[strspn(text, " ")] == '`')
        fputs("    ", document->stream);
    if (document->html)
        tare_markup_element(document->stream, "pre", style_classes[style], text);
    else
        put_terminal(document, style, text, strlen(text));
    fputc('\n', document->stream);
    free(text);
}

void tare_table_begin(struct tare_document *document, const char *columns)
{
    document->table = calloc(1, sizeof *document->table);
    if (document->table)
        snprintf(document->table->kinds, sizeof document->table->kinds, "%s", columns);
    else
        document->out_of_memory = true;
}

void tare_table_row(struct tare_document *document)
{
    if (!document->table)
        return;
    document->table->rows++;
    document->table->next_column = 0;
}

void tare_table_header(struct tare_document *document, const char *titles)
{
    for (;; titles++) {
        int size = (int)strcspn(titles, "|");
        tare_table_cell(document, TARE_STYLE_FAINT, "%.*s", size, titles);
        titles += size;
        if (!*titles)
            break;
    }
}

void tare_table_cell(struct tare_document *document, enum tare_style style, const char *format, ...)
{
    struct tare_table *table = document->table;
    if (!table || !table->kinds[table->next_column])
        return;
    if (table->rows == 0)
        tare_table_row(document);
    int column = table->next_column++;
    char *text = FORMATTED(document, format);
    if (!text ||
        !tare_array_reserve(&table->cells, &table->room, table->count + 1, sizeof *table->cells)) {
        document->out_of_memory = true;
        free(text);
        return;
    }
    table->cells[table->count++] = (struct cell){text, table->rows - 1, column, style};
    table->widths[column] = tare_wider(table->widths[column], text, 0);
    table->filled[column] |= table->rows > 1 && *text;
    table->titled[column] |= table->rows == 1 && *text;
}

void tare_table_text(struct tare_document *document, const char *text)
{
    tare_table_cell(document, TARE_STYLE_PLAIN, "%s", text);
}

void tare_table_number(struct tare_document *document, enum tare_status status,
                       struct tare_number number)
{
    static const char *const marks[] = {[TARE_STATUS_APPORTIONED] = "*",
                                        [TARE_STATUS_ESTIMATED] = "~",
                                        [TARE_STATUS_LATER] = "?",
                                        [TARE_STATUS_UNAVAILABLE] = NULL};
    const char *mark = *number.text ? marks[status] : NULL;
    if (mark && document->table)
        document->table->marked[status] = true;
    tare_table_cell(document, mark ? TARE_STYLE_CAUTION : TARE_STYLE_PLAIN, "%s%s",
                    mark ? mark : "", number.text);
}

int tare_wider(int width, const char *text, int extra)
{
    int needed = tare_text_width(text) + extra;
    return needed > width ? needed : width;
}

static bool is_name(const struct tare_table *table, int column)
{
    return table->kinds[column] == 'n' || table->kinds[column] == 'N';
}

static int last_column(const struct tare_table *table)
{
    int last = (int)strlen(table->kinds) - 1;
    while (last > 0 && table->widths[last] == 0)
        last--;
    return last;
}

/* With names cut to `name_limit`, and a last text wrapped to `text_limit`. */
static int table_width(const struct tare_table *table, int name_limit, int text_limit)
{
    int sum = MARGIN - GAP, last = last_column(table);
    for (int i = 0; table->kinds[i]; i++) {
        int limit = is_name(table, i)                     ? name_limit
                    : i == last && table->kinds[i] == 'l' ? text_limit
                                                          : INT_MAX;
        sum += table->widths[i] ? GAP + (table->widths[i] > limit ? limit : table->widths[i]) : 0;
    }
    return sum;
}

/* Columns up to `kept` do not give way. */
static void fit_columns(struct tare_table *table, int width, int kept)
{
    for (int i = last_column(table); i > kept; i--)
        if (isupper((unsigned char)table->kinds[i]) &&
            table_width(table, table->kinds[i] == 'N' ? NARROWEST_NAME : ROOMY_NAME, ROOMY_TEXT) >
                width)
            table->widths[i] = 0;
    int last = last_column(table), excess = table_width(table, ROOMY_NAME, INT_MAX) - width;
    if (table->kinds[last] == 'l' && excess > 0 && table->widths[last] > NARROWEST_TEXT)
        table->widths[last] = (int)fmax(NARROWEST_TEXT, table->widths[last] - excess);
    /* When nothing else helps, any figure but the first gives way. */
    for (int i = last; i > kept && i > 1; i--)
        if (table->kinds[i] == 'r' && table_width(table, NARROWEST_NAME, INT_MAX) > width)
            table->widths[i] = 0;
    int limit = width;
    while (limit > NARROWEST_NAME && table_width(table, limit, INT_MAX) > width)
        limit--;
    for (int i = 0; table->kinds[i]; i++)
        if (is_name(table, i) && table->widths[i] > limit)
            table->widths[i] = limit;
}

static bool is_right_aligned(const struct tare_table *table, int column)
{
    return table->kinds[column] == 'r' || table->kinds[column] == 'R';
}

/* Names often differ only at their end, so the middle goes. Gives the width written. */
static int put_shortened(struct tare_document *document, const struct cell *cell, int width)
{
    int room = width - (int)strspn(cell->text, " ") - 1;
    const char *slash = strrchr(cell->text, '/');
    /* Of a path, the last name says most. */
    int tail_width = slash && tare_text_width(slash) <= room
                         ? (int)fmax(tare_text_width(slash), room / 2.0)
                         : room / 3;
    const char *tail =
        cell->text + tare_text_fitting(cell->text, tare_text_width(cell->text) - tail_width);
    if (tail_width < 1)
        tail = "";
    size_t head = tare_text_fitting(cell->text, width - 1 - tare_text_width(tail));
    put_terminal(document, cell->style, cell->text, head);
    put_terminal(document, cell->style, "…", strlen("…"));
    put_terminal(document, cell->style, tail, strlen(tail));
    return tare_text_width(cell->text) - tare_text_width(cell->text + head) + 1 +
           tare_text_width(tail);
}

static void put_terminal_row(struct tare_document *document, const struct cell *cells, size_t count)
{
    const struct tare_table *table = document->table;
    int start = MARGIN, cursor = 0;
    for (const struct cell *cell = cells; cell < cells + count; cell++) {
        int room = table->widths[cell->column], width = tare_text_width(cell->text);
        if (room == 0)
            continue;
        if (width > 0) {
            int place = start + (is_right_aligned(table, cell->column) ? room - width : 0);
            fprintf(document->stream, "%*s", place - cursor, "");
            if (width > room && table->kinds[cell->column] == 'l') {
                put_wrapped(document, cell->style, cell->text, place, place);
                return;
            }
            if (width > room)
                width = put_shortened(document, cell, room);
            else
                put_terminal(document, cell->style, cell->text, strlen(cell->text));
            cursor = place + width;
        }
        start += room + GAP;
    }
    fputc('\n', document->stream);
}

static void put_markdown_row(struct tare_document *document, const struct cell *cells, size_t count,
                             bool is_header)
{
    const struct tare_table *table = document->table;
    for (size_t i = 0; table->kinds[i]; i++) {
        if (table->widths[i] == 0)
            continue;
        fputs("| ", document->stream);
        if (i < count)
            put_markdown(document, cells[i].style, cells[i].text);
        fputc(' ', document->stream);
    }
    fputs("|\n", document->stream);
    if (!is_header)
        return;
    for (int i = 0; table->kinds[i]; i++)
        if (table->widths[i])
            fputs(is_right_aligned(table, i) ? "|--:" : "|:--", document->stream);
    fputs("|\n", document->stream);
}

static void put_html_row(struct tare_document *document, const struct cell *cells, size_t count,
                         bool is_header)
{
    const struct tare_table *table = document->table;
    fputs("<tr>", document->stream);
    for (int i = 0; table->kinds[i]; i++) {
        struct cell cell = (size_t)i < count ? cells[i] : (struct cell){.text = ""};
        struct tare_label classes = tare_label("%s%s", is_right_aligned(table, i) ? "" : "text ",
                                               style_classes[cell.style]);
        if (table->widths[i])
            tare_markup_element(document->stream, is_header ? "th" : "td", classes.text, cell.text);
    }
    fputs("</tr>\n", document->stream);
}

static void put_rows(struct tare_document *document)
{
    const struct tare_table *table = document->table;
    start_block(document, document->last_block == TARE_BLOCK_HEADING);
    if (document->html)
        fputs("<table>", document->stream);
    for (size_t row = 0, first = 0, end = 0; row < table->rows; row++, first = end) {
        while (end < table->count && table->cells[end].row == row)
            end++;
        if (document->html)
            put_html_row(document, table->cells + first, end - first, row == 0);
        else if (document->markdown)
            put_markdown_row(document, table->cells + first, end - first, row == 0);
        else
            put_terminal_row(document, table->cells + first, end - first);
    }
    if (document->html)
        fputs("</table>", document->stream);
}

static void put_fitted(struct tare_document *document)
{
    struct tare_table *table = document->table;
    int due[MAX_COLUMNS], names = (int)strcspn(table->kinds, "n");
    memcpy(due, table->widths, sizeof due);
    for (int first = -1; first < MAX_COLUMNS;) {
        fit_columns(table, document->width, first);
        put_rows(document);
        first = MAX_COLUMNS;
        for (int i = MAX_COLUMNS - 1; i >= 0; i--) {
            if (i != names && (table->widths[i] || !table->titled[i]))
                due[i] = 0;
            table->widths[i] = due[i];
            first = due[i] && i != names ? i : first;
        }
        if (first < MAX_COLUMNS && document->brief) {
            tare_list_add_once(&document->omitted, "more columns");
            return;
        }
    }
}

static void put_table(struct tare_document *document)
{
    struct tare_table *table = document->table;
    for (int i = 0; table->kinds[i]; i++)
        if (!table->filled[i])
            table->widths[i] = 0;
    if (document->markdown || document->html)
        put_rows(document);
    else
        put_fitted(document);
    bool estimated = table->marked[TARE_STATUS_ESTIMATED];
    bool apportioned = table->marked[TARE_STATUS_APPORTIONED];
    if (estimated || apportioned)
        tare_document_note(document, "%s%s%s", estimated ? "~ estimated" : "",
                           estimated && apportioned ? "; " : "",
                           apportioned ? "* apportioned: a share of a joint record" : "");
    if (table->marked[TARE_STATUS_LATER])
        tare_document_note(document, "? has a status that only a later tare knows");
}

void tare_table_end(struct tare_document *document)
{
    struct tare_table *table = document->table;
    if (!table)
        return;
    if (table->rows > 1 && table->cells && !document->out_of_memory)
        put_table(document);
    for (size_t i = 0; table->cells && i < table->count; i++)
        free(table->cells[i].text);
    free(table->cells);
    free(table);
    document->table = NULL;
}
