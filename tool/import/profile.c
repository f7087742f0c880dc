/* tare's own JSON. */
#include "import/import.h"
#include "import/json_stream.h"
#include "output/json/read.h"

#include <string.h>

struct sniff {
    const struct tare_input *input;
    int depth;
    bool is_profile;
};

static int enter(void *context)
{
    ((struct sniff *)context)->depth++;
    return true;
}

static int leave(void *context)
{
    ((struct sniff *)context)->depth--;
    return true;
}

static bool is_key(const unsigned char *key, size_t size, const char *name)
{
    return size == strlen(name) && memcmp(key, name, size) == 0;
}

/* With its keys sorted, a large profile has its version beyond the head. */
static int look_at_key(void *context, const unsigned char *key, size_t size)
{
    struct sniff *sniff = context;
    if (sniff->depth != 1)
        return true;
    sniff->is_profile = is_key(key, size, "tare") || is_key(key, size, "scopes") ||
                        is_key(key, size, "comparisons");
    return !sniff->is_profile && !is_key(key, size, "traceEvents");
}

static int sniff_head(yajl_handle yajl, void *context)
{
    struct sniff *sniff = context;
    yajl_parse(yajl, (const unsigned char *)sniff->input->head, sniff->input->head_size);
    return sniff->is_profile;
}

static int recognizes(const struct tare_input *input)
{
    static const yajl_callbacks callbacks = {
        .yajl_start_map = enter, .yajl_map_key = look_at_key, .yajl_end_map = leave};
    if (input->head[strspn(input->head, " \t\r\n")] != '{')
        return false;
    return tare_json_stream(&callbacks, &(struct sniff){.input = input}, sniff_head);
}

static int read_profile(struct tare_input *input, struct tare_profile *profile)
{
    return tare_read_json(profile, input->name, input->text, input->size);
}

const struct tare_importer tare_import_profile = {.recognizes = recognizes, .read = read_profile};
