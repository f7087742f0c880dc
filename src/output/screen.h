/* Keeping a brief report to one screen. What does not fit is taken back, and named at the end. */
#pragma once

#include "base/ranking.h"
#include "output/document.h"

enum { TARE_SCREEN_LINES = 40, TARE_COMMENT_LINES = 15, TARE_MOST_ROWS = TARE_RANKING_ROOM };

/* It is text, and brief. Markdown folds its detail instead. */
static inline bool tare_screen_is_limited(const struct tare_document *document)
{
    return document->brief && !document->markdown;
}

/* How many more lines fit, which may be fewer than none. */
int tare_screen_room(const struct tare_document *document);

/* `usual` in a brief report, else TARE_MOST_ROWS. */
size_t tare_screen_rows(const struct tare_document *document, size_t usual);
/* Says under a table how many rows it lacks, if any, and where they are. */
void tare_screen_note_rest(struct tare_document *document, size_t count, const char *noun);
/* Names something for the last line, which says how to ask for it. */
void tare_screen_omit(struct tare_document *document, const char *what);

/* What is written between a mark and its end stays only if it leaves `spare` lines of the screen.
 * If it goes, false is given, and `what` is omitted unless it is NULL. Marks nest. */
struct tare_screen_mark {
    size_t size;
    int lines;
    enum tare_block_kind last_block;
    const char *subject;
    struct tare_list omitted;
};
struct tare_screen_mark tare_screen_mark(struct tare_document *document);
bool tare_screen_keep(struct tare_document *document, const struct tare_screen_mark *mark,
                      int spare, const char *what);

#define TARE_IF_ROOM(document, what, ...)                           \
    ({                                                              \
        struct tare_screen_mark mark_ = tare_screen_mark(document); \
        __VA_ARGS__;                                                \
        tare_screen_keep(document, &mark_, 0, what);                \
    })
/* For what a brief report has said in a shorter way. */
#define TARE_IF_UNLIMITED(document, what, ...)                       \
    ({                                                               \
        struct tare_screen_mark mark_ = tare_screen_mark(document);  \
        __VA_ARGS__;                                                 \
        tare_screen_keep(document, &mark_, TARE_SCREEN_LINES, what); \
    })

/* Holds back what the document writes, so that it can be counted and taken back, until the end. */
void tare_screen_begin(struct tare_document *document);
void tare_screen_end(struct tare_document *document);
/* How many lines have been written since. */
int tare_screen_lines(const struct tare_document *document);
