/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A branch on a hit or a miss would be mispredicted about as often as the program misses. So each
 * step marks the accesses that the next one must see, and only the loops branch. */
#include "caches_avx2.h"

#if defined(VGA_amd64)
#include <immintrin.h>

#define WIDE __attribute__((target("avx2,bmi,bmi2")))
#define INLINE static inline WIDE __attribute__((always_inline))

enum { LINE_SIZE = 1 << USUAL_LINE_BITS, BATCH = 1024, WORD_BITS = 64 };

/* Of both caches. A line goes by the address of its last byte. */
static _Alignas(64) Addr sets[2 * USUAL_SETS][USUAL_WAYS];
static Addr recent[2 * USUAL_SETS];

static bool is_usual(const struct cache *cache)
{
    return !cache->lines || (cache->ways == USUAL_WAYS && cache->line_bits == USUAL_LINE_BITS &&
                             cache->set_mask == USUAL_SETS - 1);
}

bool caches_avx2_apply(void)
{
    const UInt needed = VEX_HWCAPS_AMD64_AVX2 | VEX_HWCAPS_AMD64_BMI;
    VexArchInfo host;
    VG_(machine_get_VexArchInfo)(NULL, &host);
    return (host.hwcaps & needed) == needed && is_usual(&caches[ICACHE]) &&
           is_usual(&caches[DCACHE]);
}

INLINE UWord set_of(const struct access *access, Addr address)
{
    return access->first_set + _bextr_u64(address, USUAL_LINE_BITS, __builtin_ctz(USUAL_SETS));
}

/* Nothing changes if it lies in the most recently used line of its set. None spans three lines. */
INLINE void mark_change(const struct access *access, bool *changes)
{
    Addr address = access->address, line = address | (LINE_SIZE - 1);
    Addr *latest = &recent[set_of(access, address)];
    *changes = *latest != line;
    *latest = line;
    if (UNLIKELY(address + access->beyond > line)) {
        recent[set_of(access, line + 1)] = line + LINE_SIZE;
        *changes = true;
    }
}

INLINE bool misses_line(Addr *set, Addr line)
{
    /* From way N's distance to the last way on, these pick ways 0 to N. */
    static const Long moving[2 * USUAL_WAYS] = {-1, -1, -1, -1, -1, -1, -1, -1};
    enum { LAST = USUAL_WAYS - 1, ROTATE = _MM_SHUFFLE(2, 1, 0, 3), FIRST_WORD = 3 };
    __m256i *halves = (__m256i *)set, low = halves[0], high = halves[1];
    __m256i sought = _mm256_set1_epi64x((Long)line);
    UInt hits = _mm256_movemask_pd((__m256d)_mm256_cmpeq_epi64(low, sought)) |
                _mm256_movemask_pd((__m256d)_mm256_cmpeq_epi64(high, sought)) << 4;
    const __m256i *moves = (const __m256i *)(moving + LAST - __builtin_ctz(hits | 1 << LAST));
    __m256i low_back = _mm256_permute4x64_epi64(low, ROTATE);
    __m256i high_back = _mm256_permute4x64_epi64(high, ROTATE);
    halves[0] = _mm256_blendv_epi8(low, _mm256_blend_epi32(low_back, sought, FIRST_WORD),
                                   _mm256_loadu_si256(moves));
    halves[1] = _mm256_blendv_epi8(high, _mm256_blend_epi32(high_back, low_back, FIRST_WORD),
                                   _mm256_loadu_si256(moves + 1));
    return !hits;
}

INLINE bool misses(const struct access *access)
{
    Addr address = access->address, line = address | (LINE_SIZE - 1);
    bool missed = misses_line(sets[set_of(access, address)], line);
    if (UNLIKELY(address + access->beyond > line))
        missed |= misses_line(sets[set_of(access, line + 1)], line + LINE_SIZE);
    return missed;
}

/* Of the first 64 at most. */
INLINE UWord bits_of(const bool *flags, UWord count)
{
    const __m256i *halves = (const __m256i *)flags;
    UWord bits = (UInt)_mm256_movemask_epi8(_mm256_slli_epi16(halves[0], 7)) |
                 (UWord)_mm256_movemask_epi8(_mm256_slli_epi16(halves[1], 7)) << 32;
    return count < WORD_BITS ? _bzhi_u64(bits, count) : bits;
}

INLINE void run_batch(const struct access *batch, UWord count, bool probed)
{
    static _Alignas(64) bool changes[BATCH];
    UWord missing[BATCH / WORD_BITS];
#pragma GCC unroll 4
    for (UWord i = 0; i < count; i++) {
        if (probed && reads_probe(&batch[i]))
            changes[i] = false;
        else
            mark_change(&batch[i], &changes[i]);
    }
    for (UWord first = 0; first < count; first += WORD_BITS) {
        UWord missed = 0;
        for (UWord bits = bits_of(changes + first, count - first); bits; bits &= bits - 1)
            missed |= (UWord)misses(&batch[first + _tzcnt_u64(bits)]) << _tzcnt_u64(bits);
        missing[first / WORD_BITS] = missed;
    }
    for (UWord first = 0; first < count; first += WORD_BITS)
        for (UWord bits = missing[first / WORD_BITS]; bits; bits &= bits - 1)
            caches_take_miss(&batch[first + _tzcnt_u64(bits)]);
}

WIDE void caches_avx2_run(const struct access *accesses, UWord count)
{
    for (UWord first = 0; first < count; first += BATCH) {
        UWord length = count - first < BATCH ? count - first : BATCH;
        if (marks.count)
            run_batch(accesses + first, length, true);
        else
            run_batch(accesses + first, length, false);
    }
}
#endif
