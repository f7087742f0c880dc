/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "maps.h"

#define MAPS "/proc/self/maps"

/* The last copy that the program was given. */
static Int copy_fd = -1;
static struct vg_stat copy_status;

static bool is_programs(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    return segment && segment->kind & (SkAnonC | SkFileC | SkShmC);
}

static bool shows_programs_memory(const HChar *line)
{
    HChar *dash;
    Addr start = VG_(strtoull16)(line, &dash);
    return is_programs(start) || is_programs(VG_(strtoull16)(dash + 1, NULL) - 1);
}

static bool fill(Int copy)
{
    static HChar text[8 * VKI_PATH_MAX];
    Int source = VG_(fd_open)(MAPS, VKI_O_RDONLY, 0), held = 0, size = -1;
    Word written = 0;
    bool whole = source >= 0;
    while (whole && (size = VG_(read)(source, text + held, (Int)sizeof text - 1 - held)) > 0) {
        text[held += size] = '\0';
        HChar *line = text;
        for (HChar *end; (end = VG_(strchr)(line, '\n')); line = end + 1) {
            Word length = end + 1 - line;
            if (!shows_programs_memory(line))
                continue;
            whole &= system_call(__NR_pwrite64, copy, (UWord)line, length, written) == length;
            written += length;
        }
        held -= (Int)(line - text);
        VG_(memmove)(text, line, held);
    }
    if (source >= 0)
        VG_(close)(source);
    return whole && size == 0 && system_call(__NR_ftruncate, copy, written, 0, 0) == 0;
}

/* Where no copy can be made, the program keeps the file that it opened. */
void maps_after_syscall(UInt number, const UWord *arguments, UWord result)
{
    if (number != __NR_openat || VG_(strcmp)((const HChar *)arguments[1], MAPS) != 0)
        return;
    Int copy = (Int)system_call(__NR_memfd_create, (UWord) "maps", 0, 0, 0);
    if (copy < 0)
        return;
    enum { CLOSE_ON_EXEC = 02000000 };
    if (fill(copy) && VG_(fstat)(copy, &copy_status) == 0)
        copy_fd = (Int)system_call(__NR_dup3, copy, result, arguments[2] & CLOSE_ON_EXEC, 0);
    VG_(close)(copy);
}

/* A program that goes back to the start expects the mappings of that moment. */
void maps_before_syscall(UInt number, const UWord *arguments)
{
    struct vg_stat status;
    bool rewinds = (number == __NR_lseek && arguments[1] == 0 && arguments[2] == VKI_SEEK_SET) ||
                   (number == __NR_pread64 && arguments[3] == 0);
    if (rewinds && (Int)arguments[0] == copy_fd && VG_(fstat)(copy_fd, &status) == 0 &&
        status.dev == copy_status.dev && status.ino == copy_status.ino)
        fill(copy_fd);
}
