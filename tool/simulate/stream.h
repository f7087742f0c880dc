/* Reads the records that the engine wrote for one program. linux/simulated/protocol.h has them. */
#pragma once

#include "linux/simulated/protocol.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct tare_costs {
    int64_t of[TARE_COSTS];
};

static inline void tare_costs_add(struct tare_costs *sum, const struct tare_costs *more,
                                  int64_t times)
{
    for (int i = 0; i < TARE_COSTS; i++)
        sum->of[i] = (int64_t)((uint64_t)sum->of[i] + (uint64_t)more->of[i] * (uint64_t)times);
}

struct tare_stream_record {
    enum tare_record_kind kind;
    uint64_t numbers[5];
    struct tare_costs costs;
};

/* Set `bytes` and `size` in a zeroed one, or open a file. */
struct tare_stream {
    const unsigned char *bytes;
    size_t size, at;
    const char **texts; /* by their numbers, less 1 */
    size_t text_count;
    bool mapped, damaged;
};

int tare_stream_open(struct tare_stream *stream, const char *folder, const char *name);
void tare_stream_close(struct tare_stream *stream);

/* False at the end, or where the stream is damaged. Texts are kept, and not passed on. */
bool tare_stream_next(struct tare_stream *stream, struct tare_stream_record *record);

/* NULL if there is none of that number. */
static inline const char *tare_stream_text(const struct tare_stream *stream, uint64_t number)
{
    return number - 1 < stream->text_count ? stream->texts[number - 1] : NULL;
}
