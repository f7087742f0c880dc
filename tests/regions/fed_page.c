/* The x86-64 read path on a fed page. Without a PMU rdpmc faults, and a handler answers for it. */
#include "linux/kernel.h"
#include "linux/reader/reader.h"
#include "unit.h"

#if defined(__x86_64__)
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

static struct perf_event_mmap_page *page;
static volatile struct {
    uint64_t raw, selector, value, running;
    int rdpmcs, reads, read_microseconds;
    bool off_pmu;
    bool overflows; /* during the next rdpmc */
} fed;

static void answer_rdpmc(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const unsigned char *code = (const unsigned char *)registers[REG_RIP];
    if (code[0] != 0x0f || code[1] != 0x33)
        abort();
    fed.rdpmcs++;
    fed.selector = (uint32_t)registers[REG_RCX];
    if (fed.overflows) {
        fed.overflows = false;
        fed.raw = 0;
        page->offset = 5000;
        page->lock += 2;
    }
    registers[REG_RAX] = (uint32_t)fed.raw;
    registers[REG_RDX] = (greg_t)(fed.raw >> 32);
    registers[REG_RIP] += 2;
}

static int open_event(struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd)
{
    (void)attr, (void)pid, (void)cpu, (void)group_fd;
    return open("/dev/null", O_RDONLY);
}

static ssize_t read_event(int fd, void *buffer, size_t size)
{
    (void)fd;
    uint64_t *words = buffer;
    fed.reads++;
    fed.running += fed.off_pmu ? 0 : 1000;
    if (fed.read_microseconds)
        usleep((useconds_t)fed.read_microseconds);
    words[0] = 1;
    words[1] = words[2] = fed.running;
    words[3] = fed.value;
    words[4] = 0;
    return (ssize_t)size;
}

static int control_event(int fd, unsigned long request, unsigned long argument)
{
    (void)fd, (void)request, (void)argument;
    return 0;
}

static void *map_event(int fd, size_t size, int protection)
{
    (void)fd, (void)protection;
    page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *page = (struct perf_event_mmap_page){.index = 3, .offset = 116, .pmc_width = 48};
    page->cap_user_rdpmc = 1;
    return page;
}

static struct tare_reader reader;

static struct tare_events events = {
    .count = 1, .turns = 1, .items = {{.name = "fed", .core_types = 1}}};

static void open_reader(int read_microseconds)
{
    static struct tare_columns columns;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = answer_rdpmc, .sa_flags = SA_SIGINFO},
              NULL);
    fed.rdpmcs = 0;
    tare_pmc_read(0);
    if (fed.rdpmcs == 0) {
        print_message("rdpmc runs here, so it cannot be fed\n");
        _exit(77);
    }
    tare_kernel = (struct tare_kernel){open_event, read_event, control_event, map_event, ""};
    fed.read_microseconds = read_microseconds;
    tare_columns_assign(&columns, &events);
    assert_int_equal(tare_reader_open(&reader, &columns, events.items), 0);
    fed.read_microseconds = fed.rdpmcs = fed.reads = 0;
}

static int64_t count(uint64_t lost)
{
    int64_t values[2] = {0, -1};
    assert_int_equal(tare_reader_read(&reader, values), lost);
    return values[1];
}

static void reads_the_page(void **state)
{
    (void)state;
    open_reader(5000);
    fed.raw = 0xFFFFFFFFFFF0;
    assert_int_equal(count(0), 100);
    assert_true(fed.selector == 2 && fed.rdpmcs == 1 && fed.reads == 0);

    fed.overflows = true;
    assert_int_equal(count(0), 5000);

    page->pmc_width = 0;
    page->lock += 2;
    fed.raw = (uint64_t)-7;
    assert_int_equal(count(0), 4993);

    /* Off the PMU, rdpmc is not run, and the column is void until it is back. */
    page->index = 0;
    fed.off_pmu = true;
    page->lock += 2;
    fed.rdpmcs = 0;
    count(2);
    assert_true(fed.rdpmcs == 0 && reader.live == 1);
    page->index = 0x40000001;
    fed.off_pmu = false;
    page->lock += 2;
    assert_int_equal(count(2), 4993);
    assert_int_equal(fed.selector, 0x40000000);

    /* It was away and came back between two readings. */
    page->time_enabled += 4000000;
    page->lock += 2;
    count(2);
    assert_int_equal(count(0), 4993);

    page->cap_user_rdpmc = 0;
    page->lock += 2;
    fed.value = 777;
    fed.rdpmcs = 0;
    assert_int_equal(count(2), 777);
    assert_int_equal(fed.rdpmcs, 0);
    tare_reader_close(&reader, false);
}

static void prefers_read_to_a_trapped_rdpmc(void **state)
{
    (void)state;
    open_reader(0);
    fed.value = 42;
    assert_int_equal(count(0), 42);
    assert_true(fed.rdpmcs == 0 && fed.reads == 1);
    tare_reader_close(&reader, false);
}

/* A process decides once which way is faster, so each test has its own. */
int main(void)
{
    int status;
    if (fork() == 0)
        return cmocka_run_group_tests(((struct CMUnitTest[]){cmocka_unit_test(reads_the_page)}),
                                      NULL, NULL);
    if (wait(&status) < 0 || status != 0)
        return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
    const struct CMUnitTest tests[] = {cmocka_unit_test(prefers_read_to_a_trapped_rdpmc)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#else
int main(void)
{
    print_message("only x86-64 has rdpmc\n");
    return 77;
}
#endif
