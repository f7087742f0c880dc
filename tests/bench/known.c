/* Benchmarks with known counts. MORE in the environment stands for an edit to the source. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <tare/bench.h>
#include <time.h>
#include <unistd.h>

#define NOPS(count) __asm__ volatile(".rept " #count "\n\tnop\n\t.endr")

enum { PAGES = 64 };
static size_t page_size, pages_to_touch;
static char *pages;

static void map_pages(void)
{
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    pages =
        mmap(NULL, PAGES * page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void touch(size_t count)
{
    for (size_t i = 0; i < count; i++)
        pages[i * page_size] = 1;
    TARE_KEEP(pages);
}

static void forget(void)
{
    madvise(pages, PAGES * page_size, MADV_DONTNEED);
}

static void fault_in_loop(void)
{
    map_pages();
    TARE_BENCH_LOOP
    {
        forget();
        touch(pages_to_touch);
    }
}

/* These two set one global differently. */
TARE_BENCH(faults, four)
{
    pages_to_touch = 4;
    TARE_ITEMS(2);
    fault_in_loop();
}

TARE_BENCH(faults, five)
{
    pages_to_touch = getenv("MORE") ? 10 : 5;
    fault_in_loop();
    TARE_ITEMS(5);
}

/* Each iteration finds its pages fresh, and those that it touches unmeasured do not count. */
TARE_BENCH_SIZES(fresh, pages, 2, 8, 32)
{
    map_pages();
    TARE_BENCH_LOOP
    {
        TARE_BENCH_FRESH
        {
            touch(PAGES);
            forget();
        }
        touch(TARE_SIZE);
        TARE_ITEMS(TARE_SIZE);
    }
}

/* Its set-up notes each run in the file that SET_UPS names. */
TARE_BENCH(slow, set_up)
{
    const char *path = getenv("SET_UPS");
    int fd = path ? open(path, O_WRONLY | O_APPEND | O_CREAT, 0600) : -1;
    if (fd >= 0 && write(fd, "\n", 1) == 1)
        nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
    map_pages();
    touch(PAGES);
    TARE_BENCH_LOOP
    {
        NOPS(100);
    }
}

TARE_BENCH(nops, hundred)
{
    TARE_BENCH_LOOP
    {
        NOPS(100);
    }
}

TARE_BENCH(nops, more)
{
    if (getenv("MORE")) {
        TARE_BENCH_LOOP
        {
            NOPS(103);
        }
    } else {
        TARE_BENCH_LOOP
        {
            NOPS(102);
        }
    }
}

TARE_BENCH(nops, fresh)
{
    TARE_BENCH_LOOP
    {
        TARE_BENCH_FRESH
        {
            NOPS(1000);
        }
        NOPS(100);
    }
}

static void stall_every(unsigned period)
{
    unsigned count = 0;
    TARE_BENCH_LOOP
    {
        NOPS(100);
        if (++count == period) {
            count = 0;
            nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
        }
    }
}

/* Their typical batches are alike. */
TARE_BENCH(rare, never)
{
    stall_every(0);
}

TARE_BENCH(rare, stalls)
{
    stall_every(100000);
}

TARE_BENCH(removed, unused)
{
    TARE_BENCH_LOOP
    {
        size_t sum = 0;
        for (size_t i = 0; i < 1000; i++)
            sum += i * i;
        (void)sum;
    }
}

/* As many instructions each, but one enters the kernel. */
TARE_BENCH(placed, warm)
{
    map_pages();
    TARE_BENCH_LOOP
    {
        TARE_BENCH_FRESH
        {
            touch(PAGES);
        }
        touch(PAGES);
    }
}

TARE_BENCH(placed, cold)
{
    map_pages();
    TARE_BENCH_LOOP
    {
        TARE_BENCH_FRESH
        {
            forget();
        }
        touch(PAGES);
    }
}

/* As many instructions each in user space, but for `extra`; the kernel does the rest. */
__attribute__((noinline)) static void read_zeros(size_t size, int extra)
{
    static char room[32768];
    int fd = open("/dev/zero", O_RDONLY);
    TARE_KEEP(&size);
    TARE_KEEP(&extra);
    TARE_BENCH_LOOP
    {
        TARE_KEEP(read(fd, room, size));
        if (extra)
            NOPS(10);
    }
}

TARE_BENCH(zeros, few)
{
    read_zeros(getenv("MORE") ? 32768 : 20480, 0);
}

TARE_BENCH(zeros, many)
{
    read_zeros(32768, 0);
}

TARE_BENCH(zeros, padded)
{
    read_zeros(32768, 1);
}

TARE_BENCH(inner, region)
{
    TARE_BENCH_LOOP
    {
        TARE_SCOPE("nops");
        NOPS(100);
    }
}

/* Long enough to lose its CPU to a neighbour. */
TARE_BENCH(waits, works)
{
    TARE_BENCH_LOOP
    {
        for (int i = 0; i < 1000000; i++)
            NOPS(100);
    }
}

TARE_BENCH(waits, sleeps)
{
    TARE_BENCH_LOOP
    {
        for (int i = 0; i < 10; i++)
            nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    }
}

/* The second would find `spoiled` set in the first one's process. */
static int spoiled;

TARE_BENCH(apart, spoils)
{
    spoiled = 1;
    TARE_BENCH_LOOP
    {
        NOPS(10);
    }
}

TARE_BENCH(apart, checks)
{
    if (spoiled)
        abort();
    TARE_BENCH_LOOP
    {
        NOPS(10);
    }
}
