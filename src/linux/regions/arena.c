#include "linux/regions/arena.h"
#include "base/descriptor.h"

#include "linux/regions/records.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_BYTES = 65536, LEAST_BYTES = 1 << 20 };

/* Raise it when a record changes meaning without changing size. */
enum { RECORDS_VERSION = 3 };

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

uint64_t tare_arena_layout(void)
{
    const size_t sizes[] = {sizeof(struct tare_arena_header),  sizeof(struct tare_process_record),
                            sizeof(struct tare_thread_record), sizeof(struct tare_node),
                            sizeof(struct tare_column),        sizeof(struct tare_partial)};
    uint64_t layout = RECORDS_VERSION;
    for (size_t i = 0; i < TARE_COUNT_OF(sizes); i++)
        layout = layout * 1000003 + sizes[i];
    return layout;
}

size_t tare_arena_header_size(void)
{
    return round_up(sizeof(struct tare_arena_header), CHUNK_BYTES);
}

void tare_arena_format(struct tare_arena_header *header, size_t size)
{
    header->magic = TARE_ARENA_MAGIC;
    header->layout = tare_arena_layout();
    header->size = size;
    header->used = tare_arena_header_size();
}

/* Inaccessible until a chunk is taken, so that mlockall() and strict overcommit do not count it. */
static bool reserve(struct tare_arena *arena, size_t size, int fd)
{
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur / 8 < size)
        size = round_up(space.rlim_cur / 8, LEAST_BYTES);
    int flags = (fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED) | MAP_NORESERVE;
    void *memory;
    while ((memory = mmap(NULL, size, PROT_NONE, flags, fd, 0)) == MAP_FAILED)
        if ((size /= 2) < LEAST_BYTES)
            return false;
    madvise(memory, size, MADV_DONTDUMP);
    if (mprotect(memory, tare_arena_header_size(), PROT_READ | PROT_WRITE) < 0) {
        munmap(memory, size);
        return false;
    }
    arena->header = memory;
    arena->reserved = size;
    return true;
}

static bool map_store(struct tare_arena *arena, int fd, unsigned long inode)
{
    struct stat status;
    if (fstat(fd, &status) < 0 || status.st_ino != inode || !S_ISREG(status.st_mode) ||
        (size_t)status.st_size < tare_arena_header_size() ||
        !reserve(arena, (size_t)status.st_size, fd))
        return false;
    struct tare_arena_header *header = arena->header;
    if (header->magic == TARE_ARENA_MAGIC && header->layout == tare_arena_layout())
        return true;
    if (header->magic == TARE_ARENA_MAGIC)
        __atomic_fetch_add(&header->strangers, 1, __ATOMIC_RELAXED);
    munmap(header, arena->reserved);
    return false;
}

/* The variable is DESCRIPTOR:PID:INODE. */
struct address {
    long fd, pid;
    unsigned long inode;
};

static struct address address_of(const char *store)
{
    char *rest;
    long fd = strtol(store, &rest, 10), pid = strtol(rest + !!*rest, &rest, 10);
    return (struct address){fd, pid, strtoul(rest + !!*rest, NULL, 10)};
}

/* Through tare's own descriptor if ours was closed on the way here. */
static int open_anew(struct address address)
{
    char paths[2][64];
    snprintf(paths[0], sizeof paths[0], "/proc/self/fd/%ld", address.fd);
    snprintf(paths[1], sizeof paths[1], "/proc/%ld/fd/%ld", address.pid, address.fd);
    for (size_t i = 0; i < TARE_COUNT_OF(paths); i++) {
        struct stat status;
        if (stat(paths[i], &status) == 0 && status.st_ino == address.inode &&
            S_ISREG(status.st_mode) && (size_t)status.st_size >= tare_arena_header_size())
            return tare_off_standard_streams(open(paths[i], O_RDWR | O_CLOEXEC));
    }
    return -1;
}

static bool join_store(struct tare_arena *arena, const char *store)
{
    struct address address = address_of(store);
    if (map_store(arena, (int)address.fd, address.inode))
        return true;
    int own = open_anew(address);
    if (own < 0)
        return false;
    bool joined = map_store(arena, own, address.inode);
    close(own);
    return joined;
}

/* The mapping keeps the lock, through forks and the closing of descriptors, until exec or exit. */
const struct tare_arena_header *tare_arena_announce(const char *store)
{
    int fd = open_anew(address_of(store));
    if (fd < 0)
        return NULL;
    fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK});
    const struct tare_arena_header *header =
        mmap(NULL, offsetof(struct tare_arena_header, events), PROT_READ, MAP_SHARED, fd, 0);
    close(fd);
    return header != MAP_FAILED && header->magic == TARE_ARENA_MAGIC &&
                   header->layout == tare_arena_layout()
               ? header
               : NULL;
}

static void *take(struct tare_allocator *allocator, size_t size)
{
    return tare_arena_take((struct tare_arena *)allocator, size);
}

bool tare_arena_open(struct tare_arena *arena, const char *store)
{
    *arena = (struct tare_arena){.allocator = {take}, .mutex = PTHREAD_MUTEX_INITIALIZER};
    arena->shared = store && join_store(arena, store);
    if (arena->shared)
        return true;
    if (!reserve(arena, TARE_ARENA_BYTES, -1))
        return false;
    tare_arena_format(arena->header, arena->reserved);
    return true;
}

static bool take_chunk(struct tare_arena *arena, size_t size)
{
    uint64_t offset = __atomic_load_n(&arena->header->used, __ATOMIC_RELAXED);
    do {
        if (offset + size > arena->reserved)
            return false;
    } while (!__atomic_compare_exchange_n(&arena->header->used, &offset, offset + size, true,
                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    char *chunk = (char *)arena->header + offset;
    if (mprotect(chunk, size, PROT_READ | PROT_WRITE) < 0)
        return false;
    if (chunk != arena->end)
        arena->free = chunk;
    arena->end = chunk + size;
    return true;
}

void *tare_arena_take(struct tare_arena *arena, size_t size)
{
    void *memory = NULL;
    size = round_up(size, TARE_LINE_BYTES);
    pthread_mutex_lock(&arena->mutex);
    if ((size_t)(arena->end - arena->free) >= size ||
        take_chunk(arena, round_up(size, CHUNK_BYTES))) {
        memory = arena->free;
        arena->free += size;
    }
    pthread_mutex_unlock(&arena->mutex);
    return memory;
}

void tare_arena_forked(struct tare_arena *arena)
{
    if (arena->shared)
        arena->free = arena->end = NULL;
}
