#include "import/import.h"

#include "base/error.h"
#include "base/number.h"

#include <fcntl.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

/* Those with the surest signs come first. */
static const struct tare_importer *const importers[] = {
    &tare_import_profile, &tare_import_gbench,   &tare_import_hyperfine, &tare_import_table,
    &tare_import_trace,   &tare_import_poop,     &tare_import_perf_stat, &tare_import_records,
    &tare_import_ethos_u, &tare_import_firmware,
};

enum { HEAD_BYTES = 1 << 20, DEFAULT_MAX_BYTES = 1 << 30 };

struct tare_input_state {
    gzFile file;
    int64_t limit, unpacked;
    char *head;
    size_t given; /* how much tare_input_read() has handed out */
    bool has_ended;
};

static int too_large(const struct tare_input *input)
{
    return tare_fail(EFBIG, "%s: larger than the limit of %s; raise it with --max-size",
                     input->name, tare_number((double)input->state->limit, TARE_UNIT_BYTES).text);
}

static long unpack(struct tare_input *input, void *buffer, size_t size)
{
    struct tare_input_state *state = input->state;
    if (state->has_ended)
        return 0;
    size = size < HEAD_BYTES ? size : HEAD_BYTES;
    int count = gzread(state->file, buffer, (unsigned)size), cause;
    gzerror(state->file, &cause);
    if (cause == Z_ERRNO)
        return tare_fail(errno, "%s: %s", input->name, strerror(errno));
    if (cause == Z_MEM_ERROR)
        return -ENOMEM;
    if (count < 0 || cause != Z_OK)
        return tare_fail(EINVAL, "%s: the gzip data is %s", input->name,
                         cause == Z_BUF_ERROR ? "cut short" : "damaged");
    state->has_ended = (size_t)count < size;
    state->unpacked += count;
    return state->unpacked > state->limit ? too_large(input) : count;
}

long tare_input_read(struct tare_input *input, void *buffer, size_t size)
{
    struct tare_input_state *state = input->state;
    const char *held = input->text ? input->text : input->head;
    size_t held_size = input->text ? input->size : input->head_size;
    if (state->given >= held_size)
        return unpack(input, buffer, size);
    size = size < held_size - state->given ? size : held_size - state->given;
    memcpy(buffer, held + state->given, size);
    state->given += size;
    return (long)size;
}

static int read_text(struct tare_input *input)
{
    if (input->text)
        return 0;
    size_t room = 0;
    input->size = input->head_size;
    for (long count = 1; count > 0; input->size += (size_t)count) {
        if (room <= input->size + HEAD_BYTES) {
            room = input->size + input->size / 2 + HEAD_BYTES + 1;
            char *grown = realloc(input->text, room);
            if (!grown)
                return -ENOMEM;
            input->text = input->text ? grown : memcpy(grown, input->head, input->head_size);
        }
        count = unpack(input, input->text + input->size, HEAD_BYTES);
        if (count < 0)
            return (int)count;
    }
    input->text[input->size] = '\0';
    return 0;
}

/* Windows shells and spreadsheets save text as UTF-16, with a byte-order mark. */
static int convert_from_utf16(struct tare_input *input)
{
    int result = read_text(input);
    if (result < 0)
        return result;
    size_t left = input->size, room = left / 2 * 3;
    char *wide = input->text, *text = malloc(room + 1), *end = text;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    bool starved = !text || (converter == (iconv_t)-1 && errno == ENOMEM);
    bool converted = text && converter != (iconv_t)-1 &&
                     iconv(converter, &wide, &left, &end, &room) != (size_t)-1;
    if (converter != (iconv_t)-1)
        iconv_close(converter);
    free(input->text);
    input->text = text;
    if (starved)
        return -ENOMEM;
    if (!converted)
        return tare_fail(EINVAL, "%s: cannot be read as UTF-16; save it as UTF-8", input->name);
    *end = '\0';
    input->size = (size_t)(end - text);
    input->head_size = input->size < HEAD_BYTES ? input->size : HEAD_BYTES;
    *(char *)mempcpy(input->state->head, text, input->head_size) = '\0';
    return 0;
}

static int read_head(struct tare_input *input)
{
    char *head = input->state->head;
    long size = unpack(input, head, HEAD_BYTES);
    if (size < 0)
        return (int)size;
    head[size] = '\0';
    size_t mark = strncmp(head, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    input->head = head + mark;
    input->head_size = (size_t)size - mark;
    if (!strncmp(head, "\xFF\xFE", 2) || !strncmp(head, "\xFE\xFF", 2))
        return convert_from_utf16(input);
    return 0;
}

static int open_input(struct tare_input *input, const char *path)
{
    struct tare_input_state *state = input->state;
    int descriptor = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                            : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return tare_fail(errno, "%s: %s", input->name, strerror(errno));
    state->file = gzdopen(descriptor, "rb");
    state->head = malloc(HEAD_BYTES + 1);
    if (!state->file)
        close(descriptor);
    if (!state->file || !state->head)
        return -ENOMEM;
    gzbuffer(state->file, 1 << 16);
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > state->limit)
        return too_large(input);
    return read_head(input);
}

static bool starts_with(const char *text, const char *start)
{
    return strncasecmp(text, start, strlen(start)) == 0;
}

static bool is_final_output(const struct tare_input *input)
{
    return starts_with(input->head, "id,parent,kind,scope,") ||
           starts_with(input->head, "id,scope,call,thread,") ||
           (starts_with(input->head, "<!doctype html") && strstr(input->head, "id=\"profile\""));
}

static bool has_kind(const struct tare_profile *profile, enum tare_kind kind)
{
    TARE_FOR_EACH (scope, scope, profile)
        if (scope->kind == kind)
            return true;
    return false;
}

static bool has_ticks(const struct tare_profile *profile)
{
    TARE_FOR_EACH (scope, scope, profile)
        if (tare_counter_find(scope, "ticks"))
            return true;
    return false;
}

/* These options work on the original input. A stored profile's findings still suggest them. */
static int check_options(const struct tare_input *input, const struct tare_importer *importer,
                         const struct tare_profile *profile)
{
    const char *level = input->options->level;
    int kind = level ? tare_name_index(tare_kind_names, level) : -1;
    if (kind >= 0 && !has_kind(profile, (enum tare_kind)kind))
        return tare_fail(EINVAL,
                         "%s: it has no %ss; --level needs the device's own records or trace",
                         input->name, level);
    if (input->options->tick_cycles && importer != &tare_import_firmware && has_ticks(profile))
        return tare_fail(EINVAL, "%s: --tick-cycles needs the firmware's own log", input->name);
    return 0;
}

static int read_by_content(struct tare_input *input, struct tare_profile *profile)
{
    if (strspn(input->head, " \t\r\n") == input->head_size)
        return tare_fail(EINVAL, "%s: the input is empty", input->name);
    if (is_final_output(input))
        return tare_fail(EINVAL, "%s: tare does not read its CSV or HTML back; keep the .json",
                         input->name);
    for (size_t i = 0; i < TARE_COUNT_OF(importers); i++) {
        int result = importers[i]->recognizes(input);
        if (result == 0)
            continue;
        if (result > 0 && !importers[i]->streams)
            result = read_text(input);
        result = result < 0 ? result : importers[i]->read(input, profile);
        if (profile->incomplete)
            return -ENOMEM;
        return result < 0 ? result : check_options(input, importers[i], profile);
    }
    if (strlen(input->head) < input->head_size)
        return tare_fail(EINVAL, "%s: byte %zu is NUL, and tare reads only text", input->name,
                         strlen(input->head));
    return tare_fail(EINVAL,
                     "%s: not a tare profile, perf stat's, poop's or hyperfine's output, "
                     "Google Benchmark's JSON, a Chrome trace, device records, a firmware log or a "
                     "known table of layers; for "
                     "another table, give --columns",
                     input->name);
}

int tare_import(const char *path, const struct tare_import_options *options,
                struct tare_profile **profile)
{
    static const struct tare_import_options defaults;
    options = options ? options : &defaults;
    struct tare_input_state state = {.limit = options->max_bytes > 0 ? options->max_bytes
                                                                     : DEFAULT_MAX_BYTES};
    struct tare_input input = {.name = strcmp(path, "-") == 0 ? "stdin" : path,
                               .head = "",
                               .options = options,
                               .state = &state};

    *profile = tare_profile_new();
    int result = *profile ? open_input(&input, path) : -ENOMEM;
    if (result == 0)
        result = read_by_content(&input, *profile);
    if (result == -EINVAL && options->columns && !strstr(tare_last_error(), "--columns:") &&
        tare_import_table.recognizes(&input) == 0)
        tare_set_error("%s: no header has all the titles of --columns", input.name);
    if (result == -ENOMEM)
        tare_set_error("%s: out of memory", input.name);
    gzclose(state.file);
    free(state.head);
    free(input.text);
    if (result < 0) {
        tare_profile_free(*profile);
        *profile = NULL;
    }
    return result;
}
