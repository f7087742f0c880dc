/* When its token buffer cannot grow, Jansson 2.14 drops a character and goes on, and then gives
 * wrong text, aborts or reads out of bounds. Its allocator belongs to the program, not to us. So it
 * is given ["   ...",TEXT]: the spaces grow the buffer beforehand, where a failure does no harm. */
#include "output/json/parse.h"

#include "base/error.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>

enum { OPENING, SPACES, COMMA, TEXT, CLOSING, PIECES };

struct feed {
    struct piece {
        const char *bytes;
        size_t size;
    } pieces[PIECES];
    int place;
};

static size_t feed_parser(void *buffer, size_t room, void *context)
{
    struct feed *feed = context;
    while (feed->place < PIECES && feed->pieces[feed->place].size == 0)
        feed->place++;
    if (feed->place == PIECES || (feed->place <= COMMA && errno == ENOMEM))
        return 0;
    struct piece *piece = &feed->pieces[feed->place];
    size_t size = piece->size < room ? piece->size : room;
    piece->size -= size;
    if (feed->place == SPACES) {
        memset(buffer, ' ', size);
    } else {
        memcpy(buffer, piece->bytes, size);
        piece->bytes += size;
    }
    return size;
}

static size_t room_for_line(const char *text, size_t size, size_t spaces)
{
    bool quoted = false;
    for (size_t i = 0, start = 0; i < size; i++) {
        if (text[i] == '\\')
            i++;
        else if (text[i] == '"')
            quoted = !quoted;
        else if (text[i] == ',' && !quoted)
            start = i;
        if (i - start >= spaces)
            spaces *= 2;
    }
    return spaces;
}

/* At least as long as any token, and a power of two, so that the closing quote needs no growth. */
static size_t spaces_for(const char *text, size_t size)
{
    size_t spaces = size < 4096 ? 16 : 512;
    for (size_t at = 0, length; at < size; at += length + 1) {
        length = (size_t)(((const char *)memchr(text + at, '\n', size - at) ?: text + size) -
                          (text + at));
        if (length >= spaces)
            spaces = room_for_line(text + at, length, spaces);
    }
    return spaces;
}

int tare_json_parse(json_t **root, const char *text, size_t size, size_t flags, json_error_t *error)
{
    struct feed feed = {
        .pieces = {{"[\"", 2}, {NULL, spaces_for(text, size)}, {"\",", 2}, {text, size}, {"]", 1}}};
    errno = 0;
    json_t *pair =
        json_load_callback(feed_parser, &feed, flags & ~(size_t)JSON_DISABLE_EOF_CHECK, error);
    json_t *second = json_array_size(pair) == 2 ? json_array_get(pair, 1) : NULL;
    *root = json_is_object(second) || json_is_array(second) ? json_incref(second) : NULL;
    bool starved = !pair && errno == ENOMEM;
    json_decref(pair);
    /* Only the text alone gives the right place and words for a fault. */
    if (!*root && !starved) {
        errno = 0;
        *root = json_loadb(text, size, flags, error);
    }
    return *root ? 0 : starved || errno == ENOMEM ? tare_no_memory() : -EINVAL;
}
