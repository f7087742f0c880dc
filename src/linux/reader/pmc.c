#include "linux/reader/pmc.h"

#if defined(__aarch64__)
#if defined(__ARM_FEATURE_BTI_DEFAULT)
#define LANDING_PAD "bti c\n"
#else
#define LANDING_PAD ""
#endif

__asm__(".pushsection .text\n"
        ".global tare_pmc_stubs\n"
        ".hidden tare_pmc_stubs\n"
        ".balign 16\n"
        "tare_pmc_stubs:\n"
        ".irp "
        "n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,"
        "30\n" LANDING_PAD "mrs x15, pmevcntr\\n\\()_el0\n"
        "ret\n"
        ".balign 16\n"
        ".endr\n" LANDING_PAD "mrs x15, pmccntr_el0\n"
        "ret\n"
        ".popsection");
#endif

int64_t tare_page_count(const volatile struct perf_event_mmap_page *page)
{
    /* A debugger that steps through here changes the lock every time. */
    enum { ATTEMPTS = 16 };
    struct tare_pmc pmc = {.page = page};
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        uint32_t lock = page->lock;
        int64_t count = tare_pmc_learn(&pmc) ? tare_pmc_count(&pmc, pmc.unused_bits) : pmc.offset;
        if (page->lock == lock)
            return count;
    }
    return pmc.offset;
}
