/* Reading a hardware counter in user space, through the page that the kernel maps for it. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__)
#define TARE_HAS_PMC 1

static inline uintptr_t tare_pmc_selector(uint32_t index)
{
    return index - 1;
}

static inline uint64_t tare_pmc_read(uintptr_t selector)
{
    uint32_t low, high;
    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"((uint32_t)selector) : "memory");
    return (uint64_t)high << 32 | low;
}
#elif defined(__aarch64__)
#define TARE_HAS_PMC 1

/* Each counter has an instruction of its own, so the selector is the address of one. */
extern __attribute__((visibility("hidden"))) const char tare_pmc_stubs[32][16];

static inline uintptr_t tare_pmc_selector(uint32_t index)
{
    return (uintptr_t)tare_pmc_stubs[(index - 1) & 31];
}

static inline uint64_t tare_pmc_read(uintptr_t selector)
{
    register uint64_t value __asm__("x15");
    __asm__ volatile("blr %1" : "=r"(value) : "r"(selector) : "x30", "memory");
    return value;
}
#else
#define TARE_HAS_PMC 0

static inline uintptr_t tare_pmc_selector(uint32_t index)
{
    return index;
}

static inline uint64_t tare_pmc_read(uintptr_t selector)
{
    return selector;
}
#endif

/* What a page said, which holds for as long as its lock does not change. */
struct tare_pmc {
    uintptr_t selector;
    int64_t offset;
    const volatile struct perf_event_mmap_page *page;
    uint64_t unused_bits;
};

/* On arm64 a counter is this wide unless its event asks otherwise, and knowing so saves shifts. */
#if defined(__aarch64__)
#define TARE_USUAL_UNUSED_BITS(pmc) 32
#else
#define TARE_USUAL_UNUSED_BITS(pmc) (pmc)->unused_bits
#endif

static inline int64_t tare_pmc_count(const struct tare_pmc *pmc, uint64_t unused_bits)
{
    uint64_t offset = (uint64_t)pmc->offset;
    int64_t raw = (int64_t)(tare_pmc_read(pmc->selector) << (unused_bits & 63));
    return (int64_t)(offset + (uint64_t)(raw >> (unused_bits & 63)));
}

/* Takes what the page says now. False if the counter may not be read: check the lock afterwards. */
static inline bool tare_pmc_learn(struct tare_pmc *pmc)
{
    uint32_t index = pmc->page->index;
    pmc->selector = tare_pmc_selector(index);
    pmc->unused_bits = 64 - (uint64_t)pmc->page->pmc_width;
    pmc->offset = pmc->page->offset;
    return TARE_HAS_PMC && pmc->page->cap_user_rdpmc && index != 0;
}

/* The count, whatever has changed. Off the PMU, the page's offset is all of it. */
int64_t tare_page_count(const volatile struct perf_event_mmap_page *page);
