#include "output/json/batches.h"

#include "base/array.h"
#include "output/json/parse.h"

#include <stdio.h>
#include <string.h>

/* A cut array leaves a string of this and its number. */
#define CUT_MARK "\x7f"

enum { BATCH_BYTES = 1 << 14, MARK_BYTES = 16 };

static size_t string_end(const char *text, size_t at, size_t end)
{
    for (at++; at < end && text[at] != '"'; at++)
        at += text[at] == '\\';
    return at < end ? at + 1 : end;
}

/* Gives the place of the comma or bracket that ends the item at `at`, or `end`. */
static size_t item_end(const char *text, size_t at, size_t end)
{
    for (size_t depth = 0; at < end; at++) {
        char letter = text[at];
        if (letter == '"')
            at = string_end(text, at, end) - 1;
        else if (letter == '[' || letter == '{')
            depth++;
        else if (letter == ']' || letter == '}' ? depth-- == 0 : letter == ',' && depth == 0)
            break;
    }
    return at;
}

static bool is_among(const char *key, size_t size, const char *const *keys)
{
    for (; *keys; keys++)
        if (strlen(*keys) == size && memcmp(key, *keys, size) == 0)
            return true;
    return false;
}

static int cut_long_arrays(struct tare_json_text *json, size_t at, size_t end)
{
    static const char *const long_arrays[] = {"scopes",  "comparisons", "calls",     "threads",
                                              "samples", "histogram",   "functions", "paths",
                                              "lines",   NULL};
    static const char *const passed_on[] = {"details", "host", NULL};
    const char *text = json->text;
    while (at < end) {
        const char *quote = memchr(text + at, '"', end - at);
        if (!quote)
            break;
        at = string_end(text, (size_t)(quote - text), end);
        size_t size = (size_t)(text + at - quote) - 2;
        bool is_key = false;
        for (; at < end && text[at] && strchr(": \t\r\n", text[at]); at++)
            is_key |= text[at] == ':';
        if (!is_key || at == end)
            continue;
        if (text[at] == '{' && is_among(quote + 1, size, passed_on))
            at = item_end(text, at, end);
        if (at == end || text[at] != '[' || !is_among(quote + 1, size, long_arrays))
            continue;
        struct tare_json_cut cut = {.start = at};
        do {
            at = item_end(text, at + 1, end);
            cut.count++;
        } while (at < end && text[at] == ',');
        cut.end = at = at < end ? at + 1 : end;
        if (cut.end - cut.start > BATCH_BYTES && TARE_APPEND(json->cuts, json->cut_count, cut) < 0)
            return -ENOMEM;
    }
    return 0;
}

static int refuse(const struct tare_json_text *json, size_t offset, const char *cause)
{
    size_t line = 1, column = 0;
    for (size_t i = 0; i < offset && i < json->size; i++) {
        line += json->text[i] == '\n';
        column = json->text[i] == '\n' ? 0 : column + ((json->text[i] & 0xC0) != 0x80);
    }
    return tare_fail(EINVAL, "%s:%zu:%zu: %s", json->name, line, column, cause);
}

/* Parses the text from `start` to `end`, less its long arrays, and in brackets if it is a batch. */
static int parse_piece(struct tare_json_text *json, size_t start, size_t end, bool is_batch,
                       json_t **root)
{
    size_t first = json->cut_count, size = end - start;
    *root = NULL;
    if (size > BATCH_BYTES && cut_long_arrays(json, start, end) < 0)
        return -ENOMEM;
    for (size_t i = first; i < json->cut_count; i++)
        size -= json->cuts[i].end - json->cuts[i].start - MARK_BYTES;
    char *piece = malloc(size + 3), *at = piece;
    if (!piece)
        return -ENOMEM;
    at = stpcpy(at, is_batch ? "[" : "");
    size_t from = start;
    for (size_t i = first; i < json->cut_count; from = json->cuts[i++].end) {
        at = mempcpy(at, json->text + from, json->cuts[i].start - from);
        at += snprintf(at, MARK_BYTES + 1, "\"" CUT_MARK "%013u\"", (unsigned)i);
    }
    at = stpcpy(mempcpy(at, json->text + from, end - from), is_batch ? "]" : "");

    json_error_t error;
    int result = tare_json_parse(root, piece, (size_t)(at - piece), JSON_REJECT_DUPLICATES, &error);
    free(piece);
    if (result != -EINVAL)
        return result;
    size_t offset = start + (size_t)error.position - is_batch;
    for (size_t i = first; i < json->cut_count && offset > json->cuts[i].start; i++)
        offset += json->cuts[i].end - json->cuts[i].start - MARK_BYTES;
    return refuse(json, offset, error.text);
}

int tare_json_parse_outline(struct tare_json_text *text, json_t **root)
{
    return parse_piece(text, 0, text->size, false, root);
}

bool tare_json_items_start(struct tare_json_items *items, struct tare_json_text *text,
                           json_t *value)
{
    *items = (struct tare_json_items){.text = text};
    if (json_is_array(value)) {
        items->batch = json_incref(value);
        items->count = json_array_size(value);
        return true;
    }
    const char *mark = json_string_value(value);
    size_t number = mark && *mark == *CUT_MARK ? strtoul(mark + 1, NULL, 10) : text->cut_count;
    if (number >= text->cut_count || text->cuts[number].is_taken)
        return false;
    struct tare_json_cut *cut = &text->cuts[number];
    cut->is_taken = true;
    items->count = cut->count;
    items->at = cut->start + 1;
    items->end = cut->end;
    return true;
}

static int take_batch(struct tare_json_items *items)
{
    const char *text = items->text->text;
    size_t start = items->at, end = item_end(text, start, items->end);
    while (end < items->end && text[end] == ',' && end - start < BATCH_BYTES / 2)
        end = item_end(text, end + 1, items->end);
    json_decref(items->batch);
    items->next = 0;
    items->at = end + 1;
    int result = parse_piece(items->text, start, end, true, &items->batch);
    if (result < 0)
        return result;
    if (end == items->end || text[end] == '}')
        return refuse(items->text, items->at, "']' expected");
    bool is_alone = text[start - 1] == '[' && text[end] == ']';
    return json_array_size(items->batch) || is_alone
               ? 0
               : refuse(items->text, items->at, "an item is missing");
}

json_t *tare_json_items_next(struct tare_json_items *items)
{
    if (!items->error && items->next >= json_array_size(items->batch) && items->at < items->end)
        items->error = take_batch(items);
    return items->error ? NULL : json_array_get(items->batch, items->next++);
}

int tare_json_items_end(struct tare_json_items *items)
{
    json_decref(items->batch);
    return items->error;
}
