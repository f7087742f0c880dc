#include "simulate/stream.h"

#include "base/array.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct {
    unsigned char numbers;
    bool costs;
} fields[TARE_RECORD_KINDS] = {
    [TARE_RECORD_START] = {4, false},      [TARE_RECORD_TEXT] = {1, false},
    [TARE_RECORD_THREAD] = {3, false},     [TARE_RECORD_COSTS] = {0, true},
    [TARE_RECORD_PROBE] = {1, true},       [TARE_RECORD_BOUNDARY] = {1, true},
    [TARE_RECORD_THREAD_END] = {1, false}, [TARE_RECORD_REHEARSAL] = {2, true},
    [TARE_RECORD_FUNCTION] = {2, false},   [TARE_RECORD_PLACE] = {3, false},
    [TARE_RECORD_CALLS] = {5, true},       [TARE_RECORD_PATH] = {4, true},
    [TARE_RECORD_LINE] = {3, true},        [TARE_RECORD_NOTICE] = {1, false},
    [TARE_RECORD_NOTE] = {2, false},
};

int tare_stream_open(struct tare_stream *stream, const char *folder, const char *name)
{
    char path[PATH_MAX + NAME_MAX + 2];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    off_t size = fd < 0 ? -1 : lseek(fd, 0, SEEK_END);
    void *bytes = size > 0 ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, fd, 0) : NULL;
    int result = size < 0 || bytes == MAP_FAILED ? tare_fail(errno, "cannot read %s: %m", path) : 0;
    if (fd >= 0)
        close(fd);
    *stream = result < 0 ? (struct tare_stream){0}
                         : (struct tare_stream){bytes, (size_t)size, .mapped = bytes};
    return result;
}

void tare_stream_close(struct tare_stream *stream)
{
    if (stream->mapped)
        munmap((void *)stream->bytes, stream->size);
    free(stream->texts);
}

static inline uint64_t read_number(struct tare_stream *stream)
{
    uint64_t number = 0;
    for (int shift = 0; shift < 64 && stream->at < stream->size; shift += 7) {
        unsigned char byte = stream->bytes[stream->at++];
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    stream->damaged = true;
    return 0;
}

static void read_costs(struct tare_stream *stream, struct tare_costs *costs)
{
    *costs = (struct tare_costs){0};
    uint64_t mask = read_number(stream);
    stream->damaged |= mask >> TARE_COSTS;
    for (; mask && !stream->damaged; mask &= mask - 1)
        costs->of[__builtin_ctzll(mask)] = (int64_t)read_number(stream);
}

static void read_text(struct tare_stream *stream, uint64_t number)
{
    const char *text = (const char *)stream->bytes + stream->at;
    size_t length = strnlen(text, stream->size - stream->at);
    stream->at += length + 1;
    stream->damaged |= stream->at > stream->size || number != stream->text_count + 1 ||
                       TARE_APPEND(stream->texts, stream->text_count, text) < 0;
}

bool tare_stream_next(struct tare_stream *stream, struct tare_stream_record *record)
{
    while (!stream->damaged && stream->at < stream->size && stream->bytes[stream->at]) {
        record->kind = stream->bytes[stream->at++];
        stream->damaged = record->kind >= TARE_RECORD_KINDS;
        for (int i = 0; !stream->damaged && i < fields[record->kind].numbers; i++)
            record->numbers[i] = read_number(stream);
        if (!stream->damaged && fields[record->kind].costs)
            read_costs(stream, &record->costs);
        if (record->kind == TARE_RECORD_NEXT_WINDOW)
            stream->at = ((stream->at - 1) / TARE_STREAM_WINDOW + 1) * TARE_STREAM_WINDOW;
        else if (record->kind == TARE_RECORD_TEXT)
            read_text(stream, record->numbers[0]);
        else
            return !stream->damaged;
    }
    return false;
}
