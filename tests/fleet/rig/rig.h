/* A model of a machine and of its kernel's perf events, shared by every process under `fleet`.
 *
 * All work is in rounds of tare_spin(). A round takes a nanosecond of its task's time, and adds to
 * each event at the rate that the machine's file gives. So every count has one right answer. */
#pragma once

#include <linux/perf_event.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum { MOST_PMUS = 24, MOST_CODES = 64, MOST_EVENTS = 1024, MOST_TASKS = 128, MOST_GROUPS = 96 };
enum { MOST_MEMBERS = 32, MOST_CPUIDS = 128, FIRST_FIXED_COUNTER = 32, SOFTWARE = -1 };

enum quirk {
    HYPERVISOR = 1 << 0,
    USER_READS = 1 << 1,
    SLOW_USER_READS = 1 << 2,     /* the hypervisor traps rdpmc */
    NO_EXTENDED_TYPE = 1 << 3,    /* a generic event cannot name its PMU */
    NO_EXCLUDE = 1 << 4,          /* the PMU has no privilege filters */
    NEEDS_EXCLUDE_GUEST = 1 << 5, /* or the event is refused */
    UNPRIVILEGED = 1 << 6,        /* an ordinary user, at perf_event_paranoid 2 */
    NO_WIDTH = 1 << 7,            /* the page's pmc_width is 0, and a counter has 64 bits */
};

struct code {
    uint64_t config, counters; /* the mask of those that can count it */
    int rate;                  /* in 100 rounds */
};

struct pmu {
    uint32_t type;
    bool socket;
    uint64_t cpus;
    struct code unknown; /* any config that is not among the codes */
    struct code codes[MOST_CODES];
    struct generic {
        uint32_t type, config;
        int code;
    } generics[MOST_CODES];
    uint64_t held[MOST_MEMBERS]; /* the counter masks of others' pinned events */
    int code_count, generic_count, held_count;
};

enum state { OFF, WAITING, RUNNING, FAILED };

/* Counts and times are the sums over all the tasks that inherited it. */
struct event {
    uint64_t id; /* of the real event that lends it a descriptor; 0 if the place is free */
    struct perf_event_attr attr;
    pid_t owner, tid;
    int cpu, descriptors, pmu;
    struct code code;
    uint64_t hundredths, enabled, running;
    struct event *leader, *members[MOST_MEMBERS];
    int member_count;

    enum state cpu_state; /* where it counts a CPU, whose time is the wall clock's */
    uint64_t cpu_since;

    struct perf_event_mmap_page *page; /* in the owner */
    uint64_t ring_size, since_sample, count_at_start;
    int counter;
};

/* A group as one task has it. */
struct copy {
    struct event *group;
    enum state state;
    bool on_exec;
    uint64_t unsynced; /* the enabled time since the kernel last looked at it */
};

struct task {
    pid_t tid;
    int cpu, copy_count;
    bool stale, crowded; /* it must be scheduled anew; some group found no room */
    uint64_t allowed, time;
    struct copy copies[MOST_GROUPS];
};

/* Mapped at the same address in every process, where AddressSanitizer has nothing. */
#define rig ((struct machine *)0x200000000000)
struct machine {
    pthread_mutex_t lock;
    char root[64], maker[16], brand[52];
    unsigned signature, quirks;
    int cpu_count, pmu_count, event_count, cpuid_count, tasks_started;
    pid_t first;            /* the process that `fleet` started */
    uint64_t rounds[2];     /* of all the others, in user mode and in the kernel */
    uint64_t rdpmcs, reads; /* by everyone */
    struct pmu pmus[MOST_PMUS];
    struct event events[MOST_EVENTS];
    struct task tasks[MOST_TASKS];
    struct cpuid_site {
        dev_t device;
        ino_t inode;
        uintptr_t address; /* in that file */
    } cpuids[MOST_CPUIDS];
};

static inline long real_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}
#define REAL_(number, a, b, c, d, e, f, ...) \
    real_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define REAL(...) REAL_(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

#define FOR_EACH(item, array, count) \
    for (__typeof__ (&(array)[0])(item) = (array); (item) < (array) + (count); (item)++)

/* scheduler.c. All but the first three need the lock. */
void rig_lock(void);
void rig_unlock(void);
enum mode { USER, KERNEL, COLD_USER };
void work(uint64_t rounds, enum mode mode);
uint64_t now_on(clockid_t clock);
struct task *task_of(pid_t tid); /* 0 is the caller; one not met before is added */
void task_start(pid_t parent);
void task_exec(void);
void task_end(void);
int core_pmu_of(int cpu);
bool group_fits_alone(const struct event *group, uint64_t more);
void schedule(struct task *task);
void schedule_cpu(int cpu);
void page_update(struct event *event, bool running);
size_t group_values(const struct event *group, uint64_t *words);

/* events.c: each gives what the system call would, with -errno. */
long event_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd, long flags);
long event_read(int fd, void *buffer, size_t size);
long event_ioctl(int fd, unsigned long request, long argument);
long event_map(void *address, size_t size, int protection, int flags, int fd, off_t offset);
void event_unmap(const void *address);
void event_share(int fd, int change); /* a descriptor of it comes or goes */
void events_release(pid_t owner);

/* cpu.c */
void cpu_take_over(void);
void cpu_mark_cpuids(void); /* again, after a library is loaded */
void cpu_trap_idly(void);
