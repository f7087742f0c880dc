#include "linux/simulated/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t part_bytes(void)
{
    size_t page = (size_t)getpagesize();
    return page > 16384 ? page : 16384;
}

static int open_file(const char *folder, const struct tare_journal_name *name, int flags)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name->text);
    return open(path, O_RDWR | O_CLOEXEC | flags, 0600);
}

/* A program that this process ran before an exec may have taken the first numbers. */
bool tare_journal_reserve(struct tare_journal_name *name, const char *folder)
{
    static unsigned taken;
    int fd;
    do {
        snprintf(name->text, sizeof name->text, TARE_JOURNAL_PREFIX "%d.%u", getpid(),
                 __atomic_fetch_add(&taken, 1, __ATOMIC_RELAXED));
        fd = open_file(folder, name, O_CREAT | O_EXCL);
    } while (fd < 0 && errno == EEXIST);
    return fd >= 0 && close(fd) == 0;
}

void tare_journal_close(struct tare_journal *journal)
{
    if (journal->words)
        munmap(journal->words, part_bytes());
    journal->words = NULL;
}

/* The blocks are allocated first, so that a full disk is a failure here and not a SIGBUS later. */
static bool map_next_part(struct tare_journal *journal)
{
    tare_journal_close(journal);
    int fd = open_file(journal->folder, &journal->name, 0);
    if (fd < 0)
        return false;
    size_t size = part_bytes();
    off_t offset = (off_t)(journal->parts++ * size);
    void *part = posix_fallocate(fd, offset, (off_t)size) == 0
                     ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset)
                     : MAP_FAILED;
    close(fd);
    journal->words = part == MAP_FAILED ? NULL : part;
    journal->used = 0;
    journal->room = size / sizeof *journal->words;
    return journal->words;
}

static uint32_t *take(struct tare_journal *journal, size_t count)
{
    if (!journal->words || (journal->used + count > journal->room && !map_next_part(journal)))
        return NULL;
    journal->used += count;
    return journal->words + journal->used - count;
}

bool tare_journal_open(struct tare_journal *journal, const char *folder,
                       const struct tare_journal_header *header)
{
    *journal = (struct tare_journal){.folder = folder};
    if (!tare_journal_reserve(&journal->name, folder) || !map_next_part(journal))
        return false;
    memcpy(journal->words, header, sizeof *header);
    journal->used = sizeof *header / sizeof *journal->words;
    return true;
}

bool tare_journal_add(struct tare_journal *journal, enum tare_entry kind, uint32_t value)
{
    uint32_t *word = take(journal, 1);
    if (word)
        *word = value << TARE_ENTRY_BITS | kind;
    return word;
}

bool tare_journal_add_name(struct tare_journal *journal, uint32_t region, const char *name)
{
    size_t length = strlen(name);
    uint32_t *words = take(journal, 2 + length / sizeof *words);
    if (!words)
        return false;
    words[0] = region << TARE_ENTRY_BITS | TARE_ENTRY_NAME;
    memcpy(words + 1, name, length + 1);
    return true;
}
