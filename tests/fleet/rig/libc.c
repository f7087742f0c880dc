/* The C library's functions that lead to the model, when this library is preloaded. */
#undef _FORTIFY_SOURCE
#include "rig.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))
#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))
#define LOCKED(statement) (rig_lock(), (statement), rig_unlock())

enum { START_ROUNDS = 1000000, EXEC_ROUNDS = 200000 };

static bool started;
static __thread pid_t forking_thread;

static long result_of(long raw)
{
    if (raw >= 0 || raw < -4095)
        return raw;
    errno = (int)-raw;
    return -1;
}

#define TAKE_ARGUMENTS(last, words)                           \
    va_list list;                                             \
    va_start(list, last);                                     \
    for (size_t i = 0; i < sizeof(words) / sizeof(long); i++) \
        (words)[i] = va_arg(list, long);                      \
    va_end(list)

EXPORT long syscall(long number, ...)
{
    long a[6];
    TAKE_ARGUMENTS(number, a);
    if (started && number == SYS_perf_event_open)
        return result_of(event_open((void *)a[0], (pid_t)a[1], (int)a[2], (int)a[3], a[4]));
    if (started && number == SYS_read)
        return result_of(event_read((int)a[0], (void *)a[1], (size_t)a[2]));
    return result_of(REAL(number, a[0], a[1], a[2], a[3], a[4], a[5]));
}

EXPORT int ioctl(int fd, unsigned long request, ...)
{
    long a[1];
    TAKE_ARGUMENTS(request, a);
    return (int)result_of(event_ioctl(fd, request, a[0]));
}

EXPORT int fcntl(int fd, int command, ...)
{
    long a[1];
    TAKE_ARGUMENTS(command, a);
    long result = REAL(SYS_fcntl, fd, command, a[0]);
    if (started && result >= 0 && (command == F_DUPFD || command == F_DUPFD_CLOEXEC))
        event_share(fd, 1);
    return (int)result_of(result);
}

EXPORT int close(int fd)
{
    if (started)
        event_share(fd, -1);
    return (int)result_of(REAL(SYS_close, fd));
}

EXPORT void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    return (void *)result_of(event_map(address, size, protection, flags, fd, offset));
}

EXPORT int munmap(void *address, size_t size)
{
    if (started)
        event_unmap(address);
    return (int)result_of(REAL(SYS_munmap, address, size));
}

static const char *on_the_machine(const char *path, char moved[PATH_MAX])
{
    static const char *const modelled[] = {
        "/sys/bus/event_source", "/sys/devices/system/cpu", "/sys/class/dmi",
        "/sys/hypervisor",       "/proc/sys/kernel/perf_",  "/proc/sys/kernel/nmi_watchdog",
        "/proc/cpuinfo"};
    FOR_EACH (start, modelled, started ? sizeof modelled / sizeof *modelled : 0)
        if (!strncmp(path, *start, strlen(*start))) {
            snprintf(moved, PATH_MAX, "%s%s", rig->root, path);
            return moved;
        }
    return path;
}

/* tare counts forks by its last word, and the host's are not the model's. */
static int open_loadavg(void)
{
    char text[40];
    int length = snprintf(text, sizeof text, "0.00 0.00 0.00 1/1 %d\n", rig->tasks_started);
    long fd = REAL(SYS_memfd_create, "loadavg", MFD_CLOEXEC);
    REAL(SYS_pwrite64, fd, text, length, 0);
    return (int)result_of(fd);
}

EXPORT int open(const char *path, int flags, ...)
{
    if (started && !strcmp(path, "/proc/loadavg"))
        return open_loadavg();
    long a[1];
    TAKE_ARGUMENTS(flags, a);
    return (int)result_of(REAL(SYS_open, on_the_machine(path, (char[PATH_MAX]){0}), flags, a[0]));
}

int __open_2(const char *path, int flags);
EXPORT int __open_2(const char *path, int flags)
{
    return open(path, flags, 0);
}

EXPORT int access(const char *path, int mode)
{
    return (int)result_of(REAL(SYS_access, on_the_machine(path, (char[PATH_MAX]){0}), mode));
}

EXPORT FILE *fopen(const char *path, const char *mode)
{
    return NEXT(fopen)(on_the_machine(path, (char[PATH_MAX]){0}), mode);
}

EXPORT DIR *opendir(const char *path)
{
    return NEXT(opendir)(on_the_machine(path, (char[PATH_MAX]){0}));
}

EXPORT int scandir(const char *path, struct dirent ***entries, int (*keep)(const struct dirent *),
                   int (*compare)(const struct dirent **, const struct dirent **))
{
    return NEXT(scandir)(on_the_machine(path, (char[PATH_MAX]){0}), entries, keep, compare);
}

EXPORT void *dlopen(const char *name, int flags)
{
    void *library = NEXT(dlopen)(name, flags);
    cpu_mark_cpuids();
    return library;
}

EXPORT long sysconf(int name)
{
    return started && (name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF)
               ? rig->cpu_count
               : NEXT(sysconf)(name);
}

EXPORT int sched_getcpu(void)
{
    int cpu;
    LOCKED(cpu = task_of(0)->cpu);
    return cpu;
}

EXPORT int sched_getaffinity(pid_t tid, size_t size, cpu_set_t *cpus)
{
    memset(cpus, 0, size);
    LOCKED(memcpy(cpus, &task_of(tid)->allowed, sizeof(uint64_t)));
    return 0;
}

EXPORT int sched_setaffinity(pid_t tid, size_t size, const cpu_set_t *cpus)
{
    (void)size;
    uint64_t allowed;
    memcpy(&allowed, cpus, sizeof allowed);
    if (!(allowed &= ~0ULL >> (64 - rig->cpu_count)))
        return (int)result_of(-EINVAL);
    rig_lock();
    struct task *task = task_of(tid);
    task->allowed = allowed;
    task->cpu = allowed >> task->cpu & 1 ? task->cpu : __builtin_ctzll(allowed);
    task->stale = true;
    rig_unlock();
    return 0;
}

struct thread {
    void *(*function)(void *), *argument;
    pid_t parent;
};

static pthread_key_t thread_key;

/* It asks for a second turn, so as to come after tare's own destructors. */
static void end_thread(void *turn)
{
    if (turn == &thread_key)
        pthread_setspecific(thread_key, &started);
    else
        LOCKED(task_end());
}

static void *run_thread(void *given)
{
    struct thread thread = *(struct thread *)given;
    free(given);
    LOCKED(task_start(thread.parent));
    pthread_setspecific(thread_key, &thread_key);
    sigset_t traps;
    sigemptyset(&traps);
    sigaddset(&traps, SIGSEGV);
    pthread_sigmask(SIG_UNBLOCK, &traps, NULL);
    return thread.function(thread.argument);
}

EXPORT int pthread_create(pthread_t *id, const pthread_attr_t *attr, void *(*function)(void *),
                          void *argument)
{
    struct thread *thread = malloc(sizeof *thread);
    if (!thread)
        return EAGAIN;
    *thread = (struct thread){function, argument, gettid()};
    return NEXT(pthread_create)(id, attr, run_thread, thread);
}

static void before_fork(void)
{
    forking_thread = gettid();
}

static void after_fork(void)
{
    LOCKED(task_start(forking_thread));
}

static void end_process(int status, void *unused)
{
    (void)status, (void)unused;
    LOCKED((events_release(getpid()), task_end()));
}

EXPORT void _exit(int status)
{
    if (started)
        end_process(status, NULL);
    for (;;)
        REAL(SYS_exit_group, status);
}

/* It runs before every other constructor, and so before getenv() works. */
__attribute__((constructor)) static void start_process(int argc, char **argv, char **environment)
{
    static const char key[] = "FLEET_STATE=";
    (void)argc, (void)argv;
    while (*environment && strncmp(*environment, key, strlen(key)) != 0)
        environment++;
    int fd = *environment ? open(*environment + strlen(key), O_RDWR) : -1;
    if (REAL(SYS_mmap, rig, sizeof *rig, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED_NOREPLACE,
             fd) != (long)rig)
        abort();
    close(fd);
    started = true;
    cpu_take_over();
    pthread_key_create(&thread_key, end_thread);
    pthread_atfork(before_fork, NULL, after_fork);
    on_exit(end_process, NULL); /* unlike a destructor, it runs after every library's */
    LOCKED((task_start(getppid()), task_exec()));
    work(EXEC_ROUNDS, KERNEL);
    work(START_ROUNDS, COLD_USER);
}
