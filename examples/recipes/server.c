/* Stands in for a server: a thousand requests a second, of which a few are slow in two ways. */
#include <tare.h>

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CACHE_PAGES = 4000 };

static void rebuild_cache(void)
{
    size_t page = (size_t)getpagesize(), size = CACHE_PAGES * page;
    char *cache = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (cache == MAP_FAILED)
        exit(1);
    madvise(cache, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        cache[at] = 1;
    munmap(cache, size);
}

static void wait_for_disk(void)
{
    usleep(40000);
}

static void handle(unsigned id)
{
    TARE_SCOPE("request");
    TARE_TAG(id);
    for (volatile int work = 0; work < 20000; work++)
        ;
    if (id % 1000 == 100)
        rebuild_cache();
    if (id % 1000 == 200)
        wait_for_disk();
}

int main(int argc, char **argv)
{
    unsigned last = argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : -1U;
    for (unsigned id = 1; id <= last; id++) {
        handle(id);
        usleep(1000);
    }
    return 0;
}
