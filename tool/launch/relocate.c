#include "launch/relocate.h"

#include "linux/regions/arena.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

static void *take_from_copy(struct tare_allocator *allocator, size_t size)
{
    struct tare_copy *copy = (struct tare_copy *)allocator;
    size = (size + 15) & ~(size_t)15;
    if (size > copy->room - copy->used)
        return NULL;
    copy->used += size;
    return copy->base + copy->used - size;
}

static bool read_used(int fd, off_t position, uint64_t *used)
{
    return pread(fd, used, sizeof *used,
                 position + (off_t)offsetof(struct tare_arena_header, used)) == sizeof *used;
}

static void read_until(struct tare_copy *copy, size_t size)
{
    for (size_t done = copy->size; done < size;) {
        ssize_t length =
            pread(copy->fd, copy->base + done, size - done, copy->position + (off_t)done);
        /* A process has no access to the parts of the store that others took. */
        done += length > 0 ? (size_t)length : 4096;
    }
    copy->size = size;
}

int tare_copy_read(struct tare_copy *copy, int fd, off_t position, size_t most, bool growing)
{
    uint64_t size;
    if (!read_used(fd, position, &size))
        return -ESRCH;
    if (size > most || size < tare_arena_header_size())
        size = tare_arena_header_size();
    size_t limit = growing ? MIN(most, 2 * size + (4 << 20)) : size;
    /* The gap after the copy ends any name that does not end inside it. */
    *copy = (struct tare_copy){.allocator = {take_from_copy},
                               .fd = fd,
                               .position = position,
                               .limit = limit,
                               .used = (limit + 4096) & ~(size_t)15,
                               .room = 8 * size + (16 << 20)};
    /* Under 'ulimit -v', with less room for what draining adds. */
    size_t least = copy->used + limit / TARE_LINE_BYTES + (1 << 20);
    while ((copy->base = mmap(NULL, copy->room, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) == MAP_FAILED) {
        if (copy->room == least)
            return -ENOMEM;
        copy->room = copy->room / 2 > least ? copy->room / 2 : least;
    }
    copy->claimed = take_from_copy(&copy->allocator, limit / TARE_LINE_BYTES + 1);
    read_until(copy, size);
    return 0;
}

void tare_copy_extend(struct tare_copy *copy)
{
    uint64_t size;
    if (read_used(copy->fd, copy->position, &size) && size > copy->size)
        read_until(copy, MIN(size, copy->limit));
}

void tare_copy_free(struct tare_copy *copy)
{
    munmap(copy->base, copy->room);
}

bool tare_copied_mutex_is_free(const pthread_mutex_t *mutex)
{
    static const pthread_mutex_t unlocked = PTHREAD_MUTEX_INITIALIZER;
    return !memcmp((const char *)mutex, (const char *)&unlocked, sizeof unlocked);
}

static bool holds(const struct tare_copy *copy, uint64_t offset, size_t size)
{
    return offset % 8 == 0 && offset < copy->size && size <= copy->size - offset;
}

/* No two things may share memory: one could change the other after it was checked, or a list loop.
 */
static bool claim(const struct tare_copy *copy, uint64_t offset, size_t size)
{
    if (!holds(copy, offset, size))
        return false;
    for (uint64_t line = offset / TARE_LINE_BYTES; line * TARE_LINE_BYTES < offset + size; line++)
        if (copy->claimed[line]++)
            return false;
    return true;
}

/* NULL stays NULL, and so becomes a pointer that fails `check`. */
static bool shift(const struct tare_copy *copy, void *pointer, size_t size,
                  bool (*check)(const struct tare_copy *, uint64_t, size_t))
{
    char *target;
    memcpy(&target, pointer, sizeof target);
    if (!target)
        return true;
    uint64_t offset = (uintptr_t)target - copy->origin;
    target = check(copy, offset, size) ? copy->base + offset : NULL;
    memcpy(pointer, &target, sizeof target);
    return target;
}

/* For the one pointer that owns its target. */
static bool move(const struct tare_copy *copy, void *pointer, size_t size)
{
    return shift(copy, pointer, size, claim);
}

static void make_bool(bool *flag)
{
    unsigned char byte;
    memcpy(&byte, flag, 1);
    *flag = byte != 0;
}

#define END_TEXT(text) ((text)[sizeof(text) - 1] = '\0')

static bool check_event(struct tare_event *event, int column, int columns)
{
    END_TEXT(event->name);
    END_TEXT(event->canonical);
    END_TEXT(event->reason);
    bool *flags[] = {&event->optional,      &event->demoted,  &event->crowded,
                     &event->needs_counter, &event->labelled, &event->doubted};
    for (size_t i = 0; i < TARE_COUNT_OF(flags); i++)
        make_bool(flags[i]);
    return column >= -1 && column < columns && event->turn >= -1 && event->turn < TARE_MAX_EVENTS &&
           (unsigned)event->privilege <= TARE_PRIVILEGE_HYPERVISOR &&
           (unsigned)event->source <= TARE_SOURCE_DEVICE &&
           (unsigned)event->unit < TARE_UNIT_LATER &&
           (unsigned)event->obstacle <= TARE_OBSTACLE_RESOURCES;
}

/* A forked child shares its parent's. */
static bool copy_events(struct tare_copy *copy, struct tare_process_record *process)
{
    size_t size = (size_t)process->event_count * sizeof *process->events;
    void *own = copy->allocator.take(&copy->allocator, size);
    if (!own || !shift(copy, &process->events, size, holds) || !process->events)
        return false;
    process->events = memcpy(own, process->events, size);
    return true;
}

static struct tare_process_record *move_process(struct tare_copy *copy, uint64_t offset)
{
    if (!claim(copy, offset, sizeof(struct tare_process_record)))
        return NULL;
    struct tare_process_record *process = (void *)(copy->base + offset);
    copy->origin = process->origin;
    if (process->event_count < 0 || process->event_count > TARE_MAX_EVENTS ||
        process->ratio_count < 0 || process->ratio_count > TARE_MAX_RATIOS ||
        process->columns.count < 1 || process->columns.count > TARE_MAX_COLUMNS ||
        !copy_events(copy, process) ||
        !move(copy, &process->threads, tare_record_size(process->columns.count)))
        return NULL;
    for (int i = 0; i < process->event_count; i++)
        if (!check_event(&process->events[i], process->columns.of_event[i], process->columns.count))
            return NULL;
    for (int i = 0; i < process->ratio_count; i++)
        END_TEXT(process->ratio_keys[i]);
    END_TEXT(process->complaint);
    make_bool(&process->own_events);
    make_bool(&process->columns.system_calls);
    return process;
}

uint64_t tare_relocate_processes(struct tare_copy *copy, int *damaged)
{
    uint64_t oldest = 0;
    for (uint64_t offset = ((struct tare_arena_header *)copy->base)->last_process; offset;) {
        struct tare_process_record *process = move_process(copy, offset);
        if (!process) {
            ++*damaged;
            break;
        }
        uint64_t older = process->previous;
        process->previous = oldest;
        oldest = offset;
        offset = older;
    }
    return oldest;
}

static bool move_tally(const struct tare_copy *copy, struct tare_tally *tally)
{
    enum { GREATEST_BUCKET = 1 << 14 };
    if (tally->bucket_count == 0)
        return tally->width == 0;
    if (tally->bucket_count < 0 || tally->bucket_count > 2 * GREATEST_BUCKET ||
        tally->first_bucket < -GREATEST_BUCKET || tally->first_bucket > GREATEST_BUCKET)
        return false;
    uint64_t offset = (uintptr_t)tare_tally_bucket(tally, tally->first_bucket) - copy->origin;
    tally->bucket_zero += (uintptr_t)copy->base - copy->origin;
    return claim(copy, offset, (size_t)tally->bucket_count * sizeof(int64_t)) &&
           (tally->width == 0 ||
            (tally->min <= tare_tally_max(tally) &&
             tare_bucket_of(tally->min) >= tally->first_bucket &&
             tare_bucket_of(tare_tally_max(tally)) < tally->first_bucket + tally->bucket_count));
}

static bool is_name(const struct tare_copy *copy, uint64_t tag)
{
    return holds(copy, (tag & ~(uint64_t)TARE_TAG_FLAGS) - copy->origin, 1);
}

static size_t node_size(const struct tare_tracker *tracker)
{
    return sizeof(struct tare_node) + (size_t)tracker->columns * sizeof(struct tare_column);
}

/* Moves a pointer that must lead to one of the first `count` nodes. */
static bool move_to_node(const struct tare_copy *copy, struct tare_node **node,
                         struct tare_node *const *nodes, int count)
{
    return shift(copy, node, sizeof **node, holds) && *node && (*node)->index >= 0 &&
           (*node)->index < count && nodes[(*node)->index] == *node;
}

static bool move_node(const struct tare_copy *copy, const struct tare_tracker *tracker, int ratios,
                      struct tare_node *node)
{
    bool good =
        is_name(copy, node->tag) && node->depth == node->parent->depth + 1 && node->calls >= 0 &&
        shift(copy, &node->begin, (size_t)(1 + tracker->columns) * sizeof(int64_t), holds) &&
        (unsigned)node->next_kept < TARE_KEPT_CALLS && move_tally(copy, &node->quiet) &&
        move(copy, &node->kept, TARE_KEPT_CALLS * tare_kept_size(tracker->columns)) &&
        move(copy, &node->ratios, (size_t)ratios * sizeof *node->ratios);
    for (struct tare_share_sums **share = &node->shares; good && *share; share = &(*share)->next) {
        if (!move(copy, share, tare_share_sums_size(tracker->columns)))
            return false;
        END_TEXT((*share)->name);
    }
    for (int i = 0; good && node->ratios && i < ratios; i++)
        good = move_tally(copy, &node->ratios[i]);
    for (struct tare_column *column = node->columns;
         good && column < node->columns + tracker->columns; column++)
        good = move_tally(copy, &column->exact) &&
               move(copy, &column->partial, sizeof *column->partial) &&
               (!column->partial || move_tally(copy, &column->partial->sampled));
    return good;
}

static bool move_nodes(struct tare_copy *copy, struct tare_thread_record *record, int ratios)
{
    struct tare_tracker *tracker = &record->tracker;
    int most = tracker->node_count, count = 1;
    struct tare_node **nodes =
        most > 0 && most <= TARE_MAX_NODES
            ? copy->allocator.take(&copy->allocator, (size_t)most * sizeof(struct tare_node *))
            : NULL;
    if (!nodes || !move(copy, &tracker->root, node_size(tracker)) || !tracker->root ||
        tracker->root->parent || tracker->root->begin || tracker->root->index != 0 ||
        tracker->root->depth != 0)
        return false;
    struct tare_node *node = nodes[0] = tracker->root;
    for (; node->next; node = nodes[count++] = node->next)
        if (count == most || !move(copy, &node->next, node_size(tracker)) ||
            node->next->index != count || !move_to_node(copy, &node->next->parent, nodes, count) ||
            !move_node(copy, tracker, ratios, node->next))
            return false;
    tracker->last = node;
    tracker->node_count = count;

    size_t call_size = sizeof(struct tare_traced_call) + (size_t)tracker->columns * sizeof(int64_t);
    for (struct tare_traced_call **call = &record->trace; *call; call = &(*call)->next)
        if (!move(copy, call, call_size) || !move_to_node(copy, &(*call)->node, nodes, count))
            return false;
    return move_to_node(copy, &tracker->current, nodes, count);
}

/* The process may have died while draining, so the first record left is found by looking. */
static bool move_log(const struct tare_copy *copy, struct tare_thread_record *record)
{
    int columns = record->tracker.columns;
    tare_record_place_log(record, columns);
    int64_t *end = record->undrained = record->log + tare_log_words(columns) - 1;
    *end = 0;
    for (int64_t *tag = end - (1 + columns); tag >= record->log; tag -= 1 + columns) {
        if (*tag && *tag != TARE_NOTE_ITEMS && *tag != TARE_NOTE_LABEL &&
            !is_name(copy, (uint64_t)*tag))
            return false;
        record->undrained = *tag ? tag : record->undrained;
    }
    return true;
}

/* A drain that was killed may have opened a call and not yet cleared its record. Taken twice, that
 * would put the rest of the log inside a call that never ends. */
static void drop_taken_begin(struct tare_thread_record *record)
{
    const struct tare_node *node = record->tracker.current;
    const int64_t *first = record->undrained;
    if (node->parent && !tare_copied_mutex_is_free(&record->mutex) && !(*first & TARE_TAG_END) &&
        ((uint64_t)*first & ~(uint64_t)TARE_TAG_FLAGS) == node->tag &&
        (node->begin ? node->begin == first
                     : !node->counting || node->columns[0].start == first[1]))
        record->undrained += 1 + record->tracker.columns;
}

bool tare_relocate_thread(struct tare_copy *copy, const struct tare_process_record *process,
                          struct tare_thread_record *record)
{
    struct tare_tracker *tracker = &record->tracker;
    tracker->allocator = &copy->allocator;
    tracker->observe = NULL;
    tracker->scale = NULL;
    END_TEXT(record->name);
    END_TEXT(record->failure);
    END_TEXT(record->others_failure);
    make_bool(&record->watched);
    make_bool(&record->cut_off);
    make_bool(&tracker->costs_vary);
    make_bool(&tracker->follows);
    bool good = move(copy, &record->next, tare_record_size(process->columns.count)) &&
                tracker->columns == process->columns.count && tracker->quiet_from >= 0 &&
                tracker->quiet_from < tracker->columns &&
                move(copy, &tracker->costs, (size_t)tracker->columns * sizeof *tracker->costs) &&
                tracker->costs && move_log(copy, record) &&
                move_nodes(copy, record, process->ratio_count) && tare_tracker_index(tracker);
    if (good)
        drop_taken_begin(record);
    return good;
}
