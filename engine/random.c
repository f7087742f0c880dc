/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "random.h"

#include "stream.h"

enum { AT_RANDOM = 25, AT_RANDOM_BYTES = 16, GRND_NONBLOCK = 1 };
enum { DEV_RANDOM = 0x108, DEV_URANDOM = 0x109 };

static ULong state;

/* SplitMix64. */
static ULong next(void)
{
    ULong value = state += 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

static void fix(Addr start, SizeT size)
{
    for (SizeT i = 0; settings.fixed_random && i < size; i++)
        ((UChar *)start)[i] = next();
}

static void draw(Addr start, SizeT size)
{
    if (size && !settings.fixed_random)
        stream_notice_once(TARE_NOTICE_RANDOM);
    fix(start, size);
}

void random_start(void)
{
    for (const UWord *pair = VG_(client_auxv); pair[0]; pair += 2)
        if (pair[0] == AT_RANDOM)
            fix(pair[1], AT_RANDOM_BYTES);
}

void random_forked(bool child)
{
    ULong seed = next();
    if (child)
        state = seed;
}

static bool is_random_device(UWord fd)
{
    struct vg_stat status;
    return VG_(fstat)((Int)fd, &status) == 0 && VKI_S_ISCHR(status.mode) &&
           (status.rdev == DEV_RANDOM || status.rdev == DEV_URANDOM);
}

/* glibc's malloc draws a key once, which changes no count. */
static bool is_malloc_key(const UWord *arguments)
{
    static bool seen;
    if (seen || arguments[1] != sizeof(UWord) || arguments[2] != GRND_NONBLOCK)
        return false;
    return seen = true;
}

static void draw_scattered(const struct vki_iovec *part, SizeT size)
{
    for (SizeT length; size; size -= length, part++) {
        length = part->iov_len < size ? part->iov_len : size;
        draw((Addr)part->iov_base, length);
    }
}

void random_after_syscall(UInt number, const UWord *arguments, UWord result)
{
    if (number == __NR_getrandom)
        (is_malloc_key(arguments) ? fix : draw)(arguments[0], result);
    else if ((number == __NR_read || number == __NR_pread64) && is_random_device(arguments[0]))
        draw(arguments[1], result);
    else if ((number == __NR_readv || number == __NR_preadv || number == __NR_preadv2) &&
             is_random_device(arguments[0]))
        draw_scattered((const struct vki_iovec *)arguments[1], result);
}

ULong random_instruction(void)
{
    UInt value = 0;
    bool drawn = settings.fixed_random ||
                 system_call(__NR_getrandom, (UWord)&value, sizeof value, 0, 0) == sizeof value;
    draw((Addr)&value, sizeof value);
    return (ULong)drawn << 32 | value;
}
