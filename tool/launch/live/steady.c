/* Only a drain changes tallies, and it holds the record's mutex. If none came between the copy and
 * a second look, the copy stands, log and all. Otherwise the thread has just emptied its log, and
 * each node is read again by itself. */
#include "launch/live/steady.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { QUICK_TRIES = 1000, PATIENT_TRIES = 400, PATIENCE_US = 500 };

struct thread {
    struct tare_copy *copy;
    struct tare_thread_record *record;
    int columns;
    size_t node_size;
    struct tare_node *again, *once_more; /* scratch */
};

/* The place in the copy of one of the process's addresses, or NULL. */
static void *place_of(struct tare_copy *copy, const void *address, size_t size)
{
    uint64_t offset = (uintptr_t)address - copy->origin;
    if (offset >= copy->size || size > copy->size - offset)
        tare_copy_extend(copy);
    return offset % 8 == 0 && offset < copy->size && size <= copy->size - offset
               ? copy->base + offset
               : NULL;
}

/* Reads what is now at a place of the copy. */
static bool fetch(const struct tare_copy *copy, void *into, const void *place, size_t size)
{
    return place && pread(copy->fd, into, size,
                          copy->position + ((const char *)place - copy->base)) == (ssize_t)size;
}

/* A reading is whole if its tag was there at the first look. */
static bool stood_still(const struct thread *thread, struct tare_thread_record *now)
{
    struct tare_thread_record *record = thread->record;
    size_t size = tare_record_size(thread->columns), stride = 1 + (size_t)thread->columns;
    size_t to_paused = sizeof *record + (size_t)thread->columns * sizeof(int64_t);
    if (!tare_copied_mutex_is_free(&record->mutex) ||
        memcmp((char *)record, (char *)now, to_paused) != 0)
        return false;
    int64_t *end = (int64_t *)((char *)record + size) - 1;
    int64_t *tag = place_of(thread->copy, record->undrained, sizeof *tag);
    if (!tag || tag < end + 1 - tare_log_words(thread->columns) || tag > end)
        return false;
    while (tag < end && *tag)
        tag += stride;
    size_t whole = (size_t)((char *)(tag < end ? tag : end) - (char *)record);
    /* A drain since the second look began would have cleared tags of it. */
    struct tare_thread_record last;
    if (!fetch(thread->copy, &last, record, sizeof last) ||
        memcmp((char *)record, (char *)&last, sizeof last) != 0)
        return false;
    memcpy(record, now, whole);
    memset((char *)record + whole, 0, size - whole);
    return true;
}

static int64_t *buckets_of(struct tare_copy *copy, const struct tare_tally *tally)
{
    return tally->bucket_count <= 0 ? NULL
                                    : place_of(copy, tare_tally_bucket(tally, tally->first_bucket),
                                               (size_t)tally->bucket_count * sizeof(int64_t));
}

static bool fetch_buckets(struct tare_copy *copy, const struct tare_tally *tally)
{
    int64_t *buckets = buckets_of(copy, tally);
    return !tally->bucket_count ||
           fetch(copy, buckets, buckets, (size_t)tally->bucket_count * sizeof *buckets);
}

static int64_t calls_in(struct tare_copy *copy, const struct tare_tally *tally)
{
    const int64_t *buckets = buckets_of(copy, tally);
    int64_t calls = tally->usual_calls;
    for (int i = 0; buckets && i < tally->bucket_count; i++)
        calls += buckets[i];
    return calls;
}

/* The buckets were read a moment before the sums. Adds calls that have joined them since, until
 * there are as many as the sums hold. */
static bool top_up(struct tare_copy *copy, const struct tare_tally *tally, int64_t calls)
{
    int64_t *buckets = buckets_of(copy, tally), missing = calls - calls_in(copy, tally);
    if (missing <= 0 || !buckets || !tally->width)
        return true;
    int64_t *later = calloc((size_t)tally->bucket_count + 1, sizeof *later);
    bool good = later && fetch(copy, later, buckets, (size_t)tally->bucket_count * sizeof *later);
    for (int i = 0; good && i < tally->bucket_count; i++) {
        if (tally->first_bucket + i < tare_bucket_of(tally->min) ||
            tally->first_bucket + i > tare_bucket_of(tare_tally_max(tally)))
            continue;
        int64_t more = later[i] - buckets[i] < missing ? later[i] - buckets[i] : missing;
        buckets[i] += more;
        missing -= more;
    }
    free(later);
    return good;
}

/* A node's tallies: one for each column, and last the quiet one. */
static struct tare_tally *tally_of(const struct thread *thread, struct tare_node *node, int place)
{
    return place < thread->columns ? &node->columns[place].exact : &node->quiet;
}

/* The node without its buckets, as it stood between two drains. */
static bool fetch_sums(const struct thread *thread, const struct tare_node *node)
{
    for (int attempt = 0; attempt < QUICK_TRIES + PATIENT_TRIES; attempt++) {
        pthread_mutex_t mutex;
        if (!fetch(thread->copy, thread->again, node, thread->node_size) ||
            !fetch(thread->copy, &mutex, &thread->record->mutex, sizeof mutex) ||
            !fetch(thread->copy, thread->once_more, node, thread->node_size))
            return false;
        if (tare_copied_mutex_is_free(&mutex) &&
            !memcmp((char *)thread->again, (char *)thread->once_more, thread->node_size))
            return true;
        if (attempt >= QUICK_TRIES)
            usleep(PATIENCE_US);
    }
    return false;
}

static bool complete_tallies(const struct thread *thread, struct tare_node *node)
{
    struct tare_copy *copy = thread->copy;
    int quiet_from = thread->record->tracker.quiet_from;
    int64_t stirred = 0; /* the calls that were not quiet, at the least */
    for (int i = 0; i < thread->columns; i++)
        if (i == 0 || i >= quiet_from)
            stirred = MAX(stirred, calls_in(copy, &node->columns[i].exact));
    bool good = top_up(copy, &node->quiet, node->calls - stirred);
    for (int i = 0; good && i < thread->columns; i++) {
        struct tare_column *column = &node->columns[i];
        struct tare_partial *partial =
            column->partial ? place_of(copy, column->partial, sizeof *partial) : NULL;
        int64_t quiet = i == 0 || i >= quiet_from ? calls_in(copy, &node->quiet) : 0;
        good = column->partial ? fetch(copy, partial, partial, sizeof *partial) &&
                                     fetch_buckets(copy, &partial->sampled)
                               : top_up(copy, &column->exact, node->calls - quiet);
    }
    return good;
}

/* Frees the places that are being written, or whose calls are later than the node's sums. */
static bool fetch_kept(const struct thread *thread, const struct tare_node *node)
{
    size_t size = tare_kept_size(thread->columns), all = TARE_KEPT_CALLS * size;
    char *kept = place_of(thread->copy, node->kept, all), *again = malloc(all);
    bool good =
        again && fetch(thread->copy, kept, kept, all) && fetch(thread->copy, again, kept, all);
    for (size_t at = 0; good && at < all; at += size) {
        struct tare_kept_call *call = (void *)(kept + at);
        if (call->number > node->calls || memcmp(kept + at, again + at, size) != 0)
            call->number = 0;
    }
    free(again);
    return good;
}

static bool fetch_node(const struct thread *thread, struct tare_node *node)
{
    for (int attempt = 0; attempt < 8; attempt++) {
        bool good = true, moved = false;
        for (int i = 0; i <= thread->columns; i++)
            good &= fetch_buckets(thread->copy, tally_of(thread, node, i));
        if (!fetch_sums(thread, node))
            return false;
        for (int i = 0; i <= thread->columns; i++) {
            const struct tare_tally *old = tally_of(thread, node, i);
            const struct tare_tally *new = tally_of(thread, thread->again, i);
            moved |= old->bucket_zero != new->bucket_zero ||
                     old->first_bucket != new->first_bucket ||
                     old->bucket_count != new->bucket_count;
        }
        memcpy(node, thread->again, thread->node_size);
        if (!moved)
            return good && complete_tallies(thread, node) &&
                   (!node->kept || fetch_kept(thread, node));
    }
    return false;
}

static bool fetch_nodes(const struct thread *thread)
{
    struct tare_thread_record *record = thread->record, now;
    struct tare_tracker *tracker = &record->tracker;
    size_t log_bytes = tare_log_words(thread->columns) * sizeof(int64_t);
    memset((char *)record + tare_record_size(thread->columns) - log_bytes, 0, log_bytes);
    tracker->current = tracker->root;
    struct tare_node *node = place_of(thread->copy, tracker->root, thread->node_size);
    for (int count = 1; node && node->next && count < MIN(tracker->node_count, TARE_MAX_NODES);
         count++) {
        node = place_of(thread->copy, node->next, thread->node_size);
        if (!node || !fetch_node(thread, node))
            return false;
        node->begin = NULL;
        node->ratios = NULL;
    }
    if (node)
        node->next = NULL;
    return node && fetch(thread->copy, &now, record, sizeof now) && now.resets == record->resets;
}

bool tare_steady_thread(struct tare_copy *copy, const struct tare_process_record *process,
                        struct tare_thread_record *record)
{
    int columns = process->columns.count;
    size_t node_size = sizeof(struct tare_node) + (size_t)columns * sizeof(struct tare_column);
    struct thread thread = {copy, record, columns, node_size, malloc(node_size), malloc(node_size)};
    struct tare_thread_record *now = malloc(tare_record_size(columns));
    tare_copy_extend(copy);
    bool good = now && thread.again && thread.once_more &&
                fetch(copy, now, record, tare_record_size(columns)) &&
                (stood_still(&thread, now) || fetch_nodes(&thread));
    tare_copy_extend(copy);
    record->trace = NULL;
    free(now);
    free(thread.again);
    free(thread.once_more);
    return good;
}

bool tare_has_names(const struct tare_copy *copy, const struct tare_tracker *tracker)
{
    for (const struct tare_node *node = tracker->root->next; node; node = node->next) {
        const char *name = copy->base + ((node->tag & ~(uint64_t)TARE_TAG_FLAGS) - copy->origin);
        char now = 0;
        if (!*name && (!fetch(copy, &now, name, 1) || now))
            return false;
    }
    return true;
}
