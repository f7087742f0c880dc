/* compare_work PAGES [CALLS [extra]]: the region "touch" faults in PAGES pages on each of CALLS
 * calls, "steady" always 20, and "extra" exists only if it is asked for. */
#include <stdlib.h>
#include <sys/mman.h>
#include <tare.h>
#include <unistd.h>

__attribute__((noinline)) static void touch_pages(long pages)
{
    size_t page = (size_t)getpagesize(), size = (size_t)pages * page;
    volatile char *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        exit(1);
    madvise((void *)memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        memory[at] = 1;
    munmap((void *)memory, size);
}

int main(int argc, char **argv)
{
    long pages = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    long calls = argc > 2 ? strtol(argv[2], NULL, 10) : 1;
    touch_pages(1);
    TARE_BEGIN("steady");
    touch_pages(20);
    TARE_END("steady");
    for (long i = 0; i < calls; i++) {
        TARE_BEGIN("touch");
        touch_pages(pages);
        TARE_END("touch");
    }
    if (argc > 3) {
        TARE_BEGIN("extra");
        TARE_END("extra");
    }
    return 0;
}
