/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "stream.h"

#include "table.h"

#include <valgrind.h>

enum { LONGEST_NUMBERS = 256 };

struct text {
    struct entry entry;
    HChar bytes[];
};

static struct table texts;
static Int fd = -1;
static Off64T size;
static UChar *window, *next;
static UInt noticed;

static void unmap_window(void)
{
    if (window)
        VG_(am_munmap_valgrind)((Addr)window, TARE_STREAM_WINDOW);
    window = NULL;
}

/* The zeros are written, so that a full disk ends the stream here and is no SIGBUS later. */
static void map_window(void)
{
    static UChar zeros[TARE_STREAM_WINDOW];
    unmap_window();
    if (VG_(write)(fd, zeros, sizeof zeros) != sizeof zeros)
        return;
    SysRes mapped = VG_(am_shared_mmap_file_float_valgrind)(
        TARE_STREAM_WINDOW, VKI_PROT_READ | VKI_PROT_WRITE, fd, size);
    size += TARE_STREAM_WINDOW;
    window = next = sr_isError(mapped) ? NULL : (UChar *)sr_Res(mapped);
}

/* Gives where the fields go, or NULL. */
static UChar *begin_record(SizeT room)
{
    if (window && next + room >= window + TARE_STREAM_WINDOW) {
        *next = TARE_RECORD_NEXT_WINDOW;
        map_window();
    }
    return window ? next + 1 : NULL;
}

static void end_record(enum tare_record_kind kind, UChar *end)
{
    __atomic_store_n(next, kind, __ATOMIC_RELEASE);
    next = end;
}

static UChar *put_number(UChar *at, ULong number)
{
    for (; number >= 0x80; number >>= 7)
        *at++ = number | 0x80;
    *at++ = number;
    return at;
}

static UChar *put_costs(UChar *at, const ULong *costs)
{
    UInt mask = 0, count = costs_size() / sizeof *costs;
    for (UInt i = 0; i < count; i++)
        mask |= (costs[i] != 0) << i;
    for (at = put_number(at, mask); mask; mask &= mask - 1)
        at = put_number(at, costs[__builtin_ctz(mask)]);
    return at;
}

void stream_write(enum tare_record_kind kind, const ULong *numbers, SizeT count, const ULong *costs)
{
    UChar *at = begin_record(LONGEST_NUMBERS);
    if (!at)
        return;
    for (SizeT i = 0; i < count; i++)
        at = put_number(at, numbers[i]);
    end_record(kind, costs ? put_costs(at, costs) : at);
}

void stream_notice(enum tare_notice notice)
{
    STREAM_WRITE(TARE_RECORD_NOTICE, NULL, notice);
}

void stream_notice_once(enum tare_notice notice)
{
    if (!(noticed >> notice & 1))
        stream_notice(notice);
    noticed |= 1U << notice;
}

static void write_text(const struct text *text)
{
    SizeT length = text->entry.key[2];
    UChar *at = begin_record(LONGEST_NUMBERS + length);
    if (!at)
        return;
    at = put_number(at, text->entry.number);
    VG_(memcpy)(at, text->bytes, length + 1);
    end_record(TARE_RECORD_TEXT, at + length + 1);
}

UInt text_number(const HChar *bytes)
{
    UWord hash = 0, length = 0;
    for (; bytes[length] && length < TARE_STREAM_MAX_TEXT; length++)
        hash = (hash ^ (UChar)bytes[length]) * 0x100000001b3 + (hash >> 29);
    for (UWord attempt = 0;; attempt++) {
        struct text *text = table_find(&texts, hash, attempt, length);
        if (!text) {
            text = table_add(&texts, hash, attempt, length, sizeof *text + length + 1);
            VG_(memcpy)(text->bytes, bytes, length);
            write_text(text);
        }
        if (VG_(memcmp)(text->bytes, bytes, length) == 0)
            return text->entry.number;
    }
}

/* The programs that this process ran before an exec have taken the first numbers. */
static Int create_file(void)
{
    for (UInt number = 0;; number++) {
        HChar path[VKI_PATH_MAX + 64];
        VG_(snprintf)
        (path, sizeof path, "%s/" TARE_STREAM_PREFIX "%d.%u", settings.folder, VG_(getpid)(),
         number);
        SysRes opened = VG_(open)(path, VKI_O_RDWR | VKI_O_CREAT | VKI_O_EXCL, 0600);
        if (!sr_isError(opened))
            return VG_(safe_fd)((Int)sr_Res(opened));
        if (sr_Err(opened) != VKI_EEXIST)
            return -1;
    }
}

void stream_open(bool forked)
{
    if (fd >= 0)
        VG_(close)(fd);
    fd = create_file();
    size = 0;
    noticed = 0;
    map_window();
    STREAM_WRITE(TARE_RECORD_START, NULL, VG_(getpid)(), forked, __VALGRIND_MAJOR__,
                 __VALGRIND_MINOR__);
    for (UInt number = 1; number <= texts.count; number++)
        write_text(table_at(&texts, number));
}
