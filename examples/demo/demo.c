/* Reads a file, sorts its lines and compresses them, with a region around each step. */
#include <tare.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { BLOCK = 32768 };

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        err(1, "allocating");
    return memory;
}

static char *read_file(const char *path, size_t *size)
{
    TARE_SCOPE("read");
    FILE *file = fopen(path, "r");
    if (!file)
        err(1, "%s", path);
    char *text = NULL;
    size_t room = 0;
    ssize_t length = getdelim(&text, &room, '\0', file);
    if (length <= 0)
        errx(1, "%s: no text to read", path);
    fclose(file);
    *size = (size_t)length;
    return text;
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static size_t sort_lines(char *text, size_t size, char *sorted)
{
    TARE_SCOPE("sort");
    char **lines = allocate(size + 1, sizeof *lines), *end = sorted;
    size_t count = 0;
    for (char *line; (line = strsep(&text, "\n"));)
        lines[count++] = line;
    qsort(lines, count, sizeof *lines, by_text);
    for (size_t i = 0; i < count; i++)
        end = stpcpy(stpcpy(end, lines[i]), "\n");
    free(lines);
    return (size_t)(end - sorted);
}

static size_t compress_block(const char *block, size_t size)
{
    static unsigned char packed[2 * BLOCK];
    uLongf packed_size = sizeof packed;
    TARE_BEGIN("compress");
    int result = compress(packed, &packed_size, (const unsigned char *)block, size);
    TARE_END("compress");
    if (result != Z_OK)
        errx(1, "compressing: %s", zError(result));
    return packed_size;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        errx(2, "usage: demo FILE");
    size_t size, packed = 0;
    char *text = read_file(argv[1], &size), *sorted = allocate(size + 2, 1);
    size_t length = sort_lines(text, size, sorted);
    for (size_t at = 0; at < length; at += BLOCK)
        packed += compress_block(sorted + at, length - at < BLOCK ? length - at : BLOCK);
    printf("%zu bytes sorted and compressed to %zu\n", size, packed);
    free(sorted);
    free(text);
    return 0;
}
