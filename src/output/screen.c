#include "output/screen.h"

#include "base/array.h"

#include <limits.h>
#include <string.h>

/* Those that name what was omitted: a blank line and one more, or two. */
enum { FOOTER_LINES = 2 };

struct tare_screen {
    FILE *destination;
    char *text;
    size_t size, room;
    int lines;
    bool out_of_memory;
};

static ssize_t hold(void *cookie, const char *bytes, size_t size)
{
    struct tare_screen *screen = cookie;
    if (!tare_array_reserve(&screen->text, &screen->room, screen->size + size, 1)) {
        screen->out_of_memory = true;
        return (ssize_t)size;
    }
    memcpy(screen->text + screen->size, bytes, size);
    screen->size += size;
    for (size_t i = 0; i < size; i++)
        screen->lines += bytes[i] == '\n';
    return (ssize_t)size;
}

void tare_screen_begin(struct tare_document *document)
{
    struct tare_screen *screen = calloc(1, sizeof *screen);
    FILE *held = screen ? fopencookie(screen, "w", (cookie_io_functions_t){.write = hold}) : NULL;
    if (!held) {
        document->out_of_memory = true;
        free(screen);
        return;
    }
    screen->destination = document->stream;
    document->stream = held;
    document->screen = screen;
}

void tare_screen_end(struct tare_document *document)
{
    struct tare_screen *screen = document->screen;
    if (!screen)
        return;
    fclose(document->stream);
    if (screen->size)
        fwrite(screen->text, 1, screen->size, screen->destination);
    document->stream = screen->destination;
    document->out_of_memory |= screen->out_of_memory;
    document->screen = NULL;
    free(screen->text);
    free(screen);
}

int tare_screen_lines(const struct tare_document *document)
{
    fflush(document->stream);
    return document->screen ? document->screen->lines : 0;
}

int tare_screen_room(const struct tare_document *document)
{
    return tare_screen_is_limited(document)
               ? TARE_SCREEN_LINES - FOOTER_LINES - tare_screen_lines(document)
               : INT_MAX / 2;
}

size_t tare_screen_rows(const struct tare_document *document, size_t usual)
{
    return document->brief ? usual : TARE_MOST_ROWS;
}

void tare_screen_note_rest(struct tare_document *document, size_t count, const char *noun)
{
    if (count)
        tare_document_note(document, "and %s, which %s shows",
                           tare_number_of((int64_t)count, noun).text, document->brief ?: "JSON");
}

void tare_screen_omit(struct tare_document *document, const char *what)
{
    tare_list_add_once(&document->omitted, what);
}

struct tare_screen_mark tare_screen_mark(struct tare_document *document)
{
    int lines = tare_screen_lines(document);
    return (struct tare_screen_mark){document->screen ? document->screen->size : 0, lines,
                                     document->last_block, document->subject, document->omitted};
}

bool tare_screen_keep(struct tare_document *document, const struct tare_screen_mark *mark,
                      int spare, const char *what)
{
    if (tare_screen_room(document) >= spare || !document->screen ||
        document->screen->size == mark->size)
        return true;
    document->screen->size = mark->size;
    document->screen->lines = mark->lines;
    document->last_block = mark->last_block;
    document->subject = mark->subject;
    document->omitted = mark->omitted;
    if (what)
        tare_screen_omit(document, what);
    return false;
}
