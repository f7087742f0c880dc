/* A report as headings, paragraphs and tables, rendered as terminal text, Markdown or HTML.
 *
 * All text is taken as plain text: control characters and markup in it are escaped here. Blank
 * lines between blocks are added here too. A failure is kept and given by tare_document_finish().
 */
#pragma once

#include "base/number.h"
#include "output/list.h"
#include "output/write.h"

enum tare_style {
    TARE_STYLE_PLAIN,
    TARE_STYLE_STRONG,
    TARE_STYLE_FAINT,
    TARE_STYLE_GOOD,
    TARE_STYLE_BAD,
    TARE_STYLE_CAUTION, /* warnings, and numbers that were not measured outright */
};

enum tare_block_kind {
    TARE_BLOCK_NONE,
    TARE_BLOCK_HEADING, /* with its notes */
    TARE_BLOCK_LINES,
    TARE_BLOCK_ITEM,
    TARE_BLOCK_OTHER
};

struct tare_document {
    FILE *stream;
    bool markdown, html, color;
    int width;
    const char *brief;   /* as in the options */
    const char *subject; /* a heading for the next block, if there is one */

    enum tare_block_kind last_block;
    enum { TARE_FOLD_NONE, TARE_FOLD_DUE, TARE_FOLD_OPEN } fold;
    struct tare_list omitted;   /* from a brief report, whose last line names them */
    struct tare_screen *screen; /* see screen.h */
    struct tare_table *table;
    bool out_of_memory;
};

#define TARE_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

struct tare_document tare_document_start(FILE *stream, const struct tare_write_options *options);
int tare_document_finish(struct tare_document *document);
/* In Markdown, all that follows is folded away until a reader opens it. */
void tare_document_fold(struct tare_document *document);

TARE_PRINTF(2) void tare_document_heading(struct tare_document *document, const char *format, ...);
/* Wrapped to the width. */
TARE_PRINTF(3)
void tare_document_paragraph(struct tare_document *document, enum tare_style style,
                             const char *format, ...);
/* A faint paragraph that belongs to the block above it, with no blank line between. */
TARE_PRINTF(2) void tare_document_note(struct tare_document *document, const char *format, ...);
/* A list item: a styled label, then text, then `more` (or NULL) on a line of its own.
 * Items in a row have no blank lines between them. */
void tare_document_item(struct tare_document *document, enum tare_style style, const char *label,
                        const char *text, const char *more);
/* One line of a drawing, never wrapped. In Markdown, lines in a row share a code block. */
TARE_PRINTF(3)
void tare_document_line(struct tare_document *document, enum tare_style style, const char *format,
                        ...);

/* `columns` has a letter for each column: l or r to align it left or right; n for names, which are
 * cut in the middle when the table is too wide; L, R or N for a column that gives way, last first,
 * when it is too wide even so: a brief report omits it, and any other goes on in a further table. A
 * last column that is aligned left wraps. The first row is the header. A column with nothing below
 * its header is left out. Text tables start two columns in, and have two between cells. */
void tare_table_begin(struct tare_document *document, const char *columns);
/* Adds to the header from titles with | between them. */
void tare_table_header(struct tare_document *document, const char *titles);
/* Starts a row. Cells that it does not get are empty. */
void tare_table_row(struct tare_document *document);
/* Leading spaces are kept, to draw trees. */
TARE_PRINTF(3)
void tare_table_cell(struct tare_document *document, enum tare_style style, const char *format,
                     ...);
/* A plain cell. */
void tare_table_text(struct tare_document *document, const char *text);
/* A counter's number, marked by its status: ~ if estimated, * if apportioned. The table is then
 * followed by a line that explains the marks. */
void tare_table_number(struct tare_document *document, enum tare_status status,
                       struct tare_number number);
void tare_table_end(struct tare_document *document);
/* `width`, or more if the text and `extra` columns need it. */
int tare_wider(int width, const char *text, int extra);

/* Sections of the text and Markdown report. */

/* For any profile, and for the page too: the conclusion, and what could make it wrong apart from
 * findings. Either may be nothing. */
void tare_section_answer(struct tare_document *document, const struct tare_profile *profile);
void tare_section_caveats(struct tare_document *document, const struct tare_profile *profile);
/* The whole report of a profile with comparisons, or with the view of one. */
void tare_section_comparison(struct tare_document *document, const struct tare_profile *profile);
/* What probes really cost beside what was calibrated, for a profile of `tare stat --observer`. */
void tare_section_observer(struct tare_document *document, const struct tare_profile *profile);
/* Among the scope tables, and among their detail. Nothing for a profile without benchmarks. */
void tare_section_benchmarks(struct tare_document *document, const struct tare_profile *profile);
void tare_section_benchmark_detail(struct tare_document *document,
                                   const struct tare_profile *profile);
/* For a profile that has any layer, operator, engine or record, or any calls: each run's first
 * table of those; then the others, and the timeline. */
void tare_section_device(struct tare_document *document, const struct tare_profile *profile);
void tare_section_device_detail(struct tare_document *document, const struct tare_profile *profile);

/* Draws nothing for a run that has no times. `run` is as in slices.h; `title` may be NULL. */
void tare_draw_timeline(struct tare_document *document, const struct tare_profile *profile,
                        const struct tare_scope *run, const char *title);
/* The whole report, for the view of `tare layout`. */
void tare_section_layout(struct tare_document *document, const struct tare_profile *profile);
