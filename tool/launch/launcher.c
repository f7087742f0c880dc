#include "launch/launcher.h"

#include "base/error.h"
#include "launch/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Once its pages are gone the launcher has no libc, globals or sanitizer: only its stack, the
 * shared memory, and system calls made by functions with these attributes. */
#if __has_attribute(no_stack_protector)
#define UNGUARDED no_stack_protector
#else
#define UNGUARDED optimize("no-stack-protector")
#endif
#define BARE __attribute__((no_sanitize("address", "thread", "undefined"), UNGUARDED))
#define BARE_INLINE static inline __attribute__((always_inline)) BARE
#define BARE_FUNCTION static __attribute__((noinline, noreturn, section("tare_launcher_code"))) BARE
extern const char __start_tare_launcher_code[] __attribute__((visibility("hidden")));
extern const char __stop_tare_launcher_code[] __attribute__((visibility("hidden")));

#if defined(__x86_64__)
enum { CAN_SHED = true };
BARE_INLINE long call(long number, long a, long b, long c, long d)
{
    register long fourth __asm__("r10") = d;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(fourth)
                     : "rcx", "r11", "memory");
    return number;
}
#elif defined(__aarch64__)
enum { CAN_SHED = true };
BARE_INLINE long call(long number, long a, long b, long c, long d)
{
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c, x3 __asm__("x3") = d;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
    return x0;
}
#else
enum { CAN_SHED = false };
BARE_INLINE long call(long number, long a, long b, long c, long d)
{
    long result = syscall(number, a, b, c, d);
    return result < 0 ? -errno : result;
}
#endif

BARE_INLINE __attribute__((noreturn)) void leave(int status)
{
    for (;;)
        call(SYS_exit_group, status, 0, 0, 0);
}

BARE_INLINE void require(struct tare_launcher *launcher, enum tare_launch_step step, long result)
{
    if (result >= 0)
        return;
    launcher->failed_step = step;
    launcher->error = (int)-result;
    leave(127);
}

/* Runs on the launcher's memory, below its stack frame, as after vfork. */
BARE_FUNCTION void become_command(struct tare_launcher *launcher)
{
    call(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL, 0, 0);
    if (launcher->own_group)
        call(SYS_setpgid, 0, 0, 0, 0);
    if (launcher->pin)
        require(launcher, TARE_STEP_PIN,
                call(SYS_sched_setaffinity, 0, sizeof launcher->cpus, (long)&launcher->cpus, 0));
    for (int fd = 0; fd < 3; fd++)
        if (launcher->fds[fd] >= 0 && launcher->fds[fd] != fd)
            require(launcher, TARE_STEP_REDIRECT, call(SYS_dup3, launcher->fds[fd], fd, 0, 0));
    if (launcher->kept_fd >= 0)
        call(SYS_fcntl, launcher->kept_fd, F_SETFD, 0, 0);
    if (launcher->gate >= 0) {
        launcher->child = (pid_t)call(SYS_getpid, 0, 0, 0, 0);
        call(SYS_write, launcher->gate, (long)&launcher->child, sizeof launcher->child, 0);
        call(SYS_read, launcher->gate, (long)&launcher->error, 1, 0);
    }
    call(SYS_rt_sigprocmask, SIG_SETMASK, (long)&launcher->signal_mask, 0, NSIG / 8);
    call(SYS_clock_gettime, CLOCK_MONOTONIC, (long)&launcher->start, 0, 0);
    require(launcher, TARE_STEP_EXEC,
            call(SYS_execve, (long)launcher->path, (long)launcher->argv, (long)launcher->envp, 0));
    leave(127);
}

/* Gives whether some are still running. */
BARE_INLINE bool reap_orphans(void)
{
    long reaped;
    while ((reaped = call(SYS_wait4, -1, 0, WNOHANG, 0)) > 0)
        continue;
    return reaped == 0;
}

BARE_INLINE void run_command(struct tare_launcher *launcher)
{
    bool had_orphans = reap_orphans();
    long child = call(SYS_clone, (CAN_SHED ? CLONE_VM : 0) | CLONE_VFORK | SIGCHLD, 0, 0, 0);
    if (child == 0)
        become_command(launcher);
    if (child < 0) {
        launcher->failed_step = TARE_STEP_FORK;
        launcher->error = (int)-child;
        return;
    }
    __atomic_store_n(&launcher->child, (pid_t)child, __ATOMIC_RELAXED);
    for (;;) { /* the command's orphans end here too */
        long changed = call(SYS_wait4, -1, (long)&launcher->wait_status, WUNTRACED | WCONTINUED,
                            (long)&launcher->usage);
        int status = launcher->wait_status;
        if (changed != child && changed != -ECHILD)
            continue;
        if (changed != child || (!WIFSTOPPED(status) && !WIFCONTINUED(status)))
            break;
        launcher->was_stopped = true;
        __atomic_store_n(&launcher->stopped_by, WIFSTOPPED(status) ? WSTOPSIG(status) : 0,
                         __ATOMIC_RELAXED);
    }
    call(SYS_clock_gettime, CLOCK_MONOTONIC, (long)&launcher->end, 0, 0);
    __atomic_store_n(&launcher->child, 0, __ATOMIC_RELAXED);
    launcher->left_children = !had_orphans && reap_orphans();
}

struct range {
    uintptr_t start, end;
};

enum { MAX_RANGES = 256, PEAK_RSS_RESET = '5' };

/* The launcher's memory as it was copied from tare. */
struct shedding {
    uintptr_t page_size;
    int count, clear_refs;
    struct range ranges[MAX_RANGES];
};

BARE_INLINE void shed_around(struct range range, struct range kept)
{
    uintptr_t below = range.end < kept.start ? range.end : kept.start;
    uintptr_t above = range.start > kept.end ? range.start : kept.end;
    if (range.start < below)
        call(SYS_madvise, (long)range.start, (long)(below - range.start), MADV_DONTNEED, 0);
    if (above < range.end)
        call(SYS_madvise, (long)above, (long)(range.end - above), MADV_DONTNEED, 0);
}

BARE_INLINE void shed(const struct shedding *shedding)
{
    uintptr_t round = shedding->page_size - 1, frame = (uintptr_t)__builtin_frame_address(0);
    struct range stack = {(frame - 2048) & ~round, (frame + 2048 + round) & ~round};
    struct range code = {(uintptr_t)__start_tare_launcher_code & ~round,
                         ((uintptr_t)__stop_tare_launcher_code + round) & ~round};
    for (int i = 0; i < shedding->count; i++) {
        struct range range = shedding->ranges[i];
        shed_around(range, frame >= range.start && frame < range.end ? stack : code);
    }
    char reset = PEAK_RSS_RESET;
    call(SYS_write, shedding->clear_refs, (long)&reset, 1, 0);
    call(SYS_close, shedding->clear_refs, 0, 0, 0);
}

BARE_FUNCTION void serve(struct tare_launcher *launcher)
{
    shed((const struct shedding *)launcher->space);
    for (;;) {
        uint64_t one = 1;
        call(SYS_write, launcher->done, (long)&one, sizeof one, 0);
        if (call(SYS_read, launcher->go, (long)&one, sizeof one, 0) < 0 || !launcher->path)
            break;
        run_command(launcher);
    }
    reap_orphans();
    leave(0);
}

/* Leaves out shared mappings, ours among them. */
static void list_private_memory(struct shedding *shedding)
{
    FILE *maps = CAN_SHED ? fopen("/proc/self/maps", "re") : NULL;
    if (!maps)
        return;
    char *line = NULL, *rest;
    size_t room = 0;
    while (shedding->count < MAX_RANGES && getline(&line, &room, maps) > 0) {
        struct range range = {.start = strtoull(line, &rest, 16)};
        range.end = strtoull(rest + 1, &rest, 16);
        if (rest[strlen(" rwx")] == 'p')
            shedding->ranges[shedding->count++] = range;
    }
    free(line);
    fclose(maps);
}

static __attribute__((noreturn)) void become_launcher(struct tare_launcher *launcher, pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(0);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_NAME, "tare-launcher");
    tare_interrupts_restore();
    signal(SIGCHLD, SIG_DFL);
    struct shedding *shedding = (struct shedding *)launcher->space;
    shedding->clear_refs = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    serve(launcher);
}

static struct tare_launcher *the_launcher;

static void release(void)
{
    close(the_launcher->go);
    close(the_launcher->done);
    munmap(the_launcher, TARE_LAUNCHER_BYTES);
    the_launcher = NULL;
}

static void stop(void)
{
    if (!the_launcher)
        return;
    the_launcher->path = NULL;
    eventfd_write(the_launcher->go, 1);
    waitpid(the_launcher->pid, NULL, 0);
    release();
}

bool tare_launcher_alive(void)
{
    if (the_launcher && waitpid(the_launcher->pid, NULL, WNOHANG) != 0)
        release();
    return the_launcher;
}

static int start_process(struct tare_launcher *launcher)
{
    launcher->go = eventfd(0, EFD_CLOEXEC);
    launcher->done = eventfd(0, EFD_CLOEXEC);
    if (launcher->go < 0 || launcher->done < 0)
        return -errno;
    struct shedding *shedding = (struct shedding *)launcher->space;
    shedding->page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    list_private_memory(shedding);

    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &launcher->signal_mask);
    pid_t parent = getpid();
    pid_t pid = (pid_t)call(SYS_clone, CLONE_FILES | CLONE_FS | SIGCHLD, 0, 0, 0);
    if (pid == 0)
        become_launcher(launcher, parent);
    sigprocmask(SIG_SETMASK, &launcher->signal_mask, NULL);
    launcher->pid = pid;
    return pid < 0 ? pid : 0;
}

static int start(void)
{
    static bool registered;
    if (!registered)
        registered = atexit(stop) == 0;
    tare_interrupts_catch();
    void *memory = mmap(NULL, TARE_LAUNCHER_BYTES, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return -errno;
    the_launcher = memory;
    int error = start_process(the_launcher);
    if (error) {
        release();
        return error;
    }
    while (!tare_wait_readable(the_launcher->done, -1, tare_monotonic_ns() + 100000000,
                               tare_interrupt_count()))
        if (!tare_launcher_alive())
            return -ECHILD;
    eventfd_read(the_launcher->done, &(eventfd_t){0});
    return 0;
}

int tare_launcher_get(struct tare_launcher **launcher)
{
    int error = the_launcher ? 0 : start();
    if (error)
        return tare_fail(-error, "cannot start a process to launch commands: %s%s",
                         strerror(-error),
                         error == -EMFILE   ? "; raise 'ulimit -n'"
                         : error == -ENOMEM ? "; raise 'ulimit -v'"
                                            : "");
    *launcher = the_launcher;
    return 0;
}
