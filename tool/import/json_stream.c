/* YAJL never checks an allocation, so a failed one must not return to it. */
#include "import/json_stream.h"

#include "base/error.h"

#include <setjmp.h>
#include <stdlib.h>

/* Twice what a parser holds: itself, a lexer, a stack, a message and two buffers in two parts. */
enum { MOST_BLOCKS = 16 };

struct blocks {
    void *volatile held[MOST_BLOCKS];
    jmp_buf escape;
};

static void *volatile *place_of(struct blocks *blocks, const void *block)
{
    for (int i = 0; i < MOST_BLOCKS; i++)
        if (blocks->held[i] == block)
            return &blocks->held[i];
    longjmp(blocks->escape, 1);
}

static void *resize(void *blocks, void *block, size_t size)
{
    void *volatile *place = place_of(blocks, block);
    void *resized = realloc(block, size);
    if (!resized)
        longjmp(((struct blocks *)blocks)->escape, 1);
    return *place = resized;
}

static void *allocate(void *blocks, size_t size)
{
    return resize(blocks, NULL, size);
}

static void release(void *blocks, void *block)
{
    *place_of(blocks, block) = NULL;
    free(block);
}

int tare_json_stream(const yajl_callbacks *callbacks, void *context,
                     int (*parse)(yajl_handle yajl, void *context))
{
    struct blocks blocks = {0};
    yajl_alloc_funcs allocator = {allocate, resize, release, &blocks};
    int result;
    if (setjmp(blocks.escape) == 0)
        result = parse(yajl_alloc(callbacks, &allocator, context), context);
    else
        result = tare_no_memory();
    for (int i = 0; i < MOST_BLOCKS; i++)
        free(blocks.held[i]);
    return result;
}
