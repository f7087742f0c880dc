#include "linux/regions/destination.h"

#include "base/ascii.h"
#include "base/descriptor.h"
#include "base/error.h"
#include "linux/reader/timer.h"
#include "linux/regions/process.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/file.h>
#include <sys/stat.h>

enum { NS = 1000000000, STAMPS = 1000, LOCK_WAIT_MS = 10000 };

static struct stat streams[STDERR_FILENO + 1];
static int64_t loaded; /* when the owner of the name was, in ns of the real-time clock */
static char *output;   /* absolute, since the program may change directory */
static pid_t output_owner;

/* The first process to load tare with this TARE_OUTPUT owns the name. Its children learn that from
 * the environment, which is only safe to change now, before the program has threads. */
void tare_destination_claim(void)
{
    /* One that closes on exec was not inherited: the program opened it before it loaded tare. */
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) == 0)
            fstat(fd, &streams[fd]);
    loaded = tare_clock_ns(CLOCK_REALTIME);
    const char *path = tare_setting("TARE_OUTPUT"), *claim = tare_setting("TARE_OUTPUT_OWNER");
    if (!path)
        return;
    char *directory = path[0] == '/' ? NULL : get_current_dir_name(), *text;
    if (asprintf(&output, "%s%s%s", directory ? directory : "", directory ? "/" : "", path) < 0)
        output = NULL;
    free(directory);

    char *rest = NULL;
    output_owner = claim ? (pid_t)strtol(claim, &rest, 10) : 0;
    if (!rest || *rest != ':' || strcmp(rest + 1, path) != 0) {
        output_owner = getpid();
        if (asprintf(&text, "%d:%s", output_owner, path) >= 0) {
            setenv("TARE_OUTPUT_OWNER", text, 1);
            free(text);
        }
        char since[24];
        snprintf(since, sizeof since, "%" PRId64, loaded);
        setenv("TARE_OUTPUT_SINCE", since, 1);
    } else if (tare_setting("TARE_OUTPUT_SINCE")) {
        loaded = strtoll(tare_setting("TARE_OUTPUT_SINCE"), NULL, 10);
    }
}

bool tare_destination_is_inherited(int stream)
{
    struct stat now;
    return fstat(stream, &now) == 0 &&
           ((now.st_dev == streams[stream].st_dev && now.st_ino == streams[stream].st_ino) ||
            isatty(stream));
}

/* Where the extension starts, which is two dots back in ".trace.json". */
static const char *extension_of(const char *path)
{
    const char *name = strrchr(path, '/'), *dot = strrchr(name ? name : path, '.');
    size_t length = strlen(path), trace = strlen(".trace.json");
    if (length > trace && !strcasecmp(path + length - trace, ".trace.json"))
        return path + length - trace;
    return dot ? dot : path + length;
}

char *tare_destination_path(int64_t user)
{
    /* A program may set the variable itself, after it was loaded. */
    const char *now = tare_setting("TARE_OUTPUT"), *pattern = output;
    if (now && !(output && tare_ends_with(output, now)))
        pattern = now;
    char *path = NULL;
    size_t size;
    FILE *stream = pattern ? open_memstream(&path, &size) : NULL;
    if (!stream)
        return NULL;

    pid_t owner = pattern == output ? output_owner : (pid_t)user;
    bool adds_pid =
        owner != getpid() && !strstr(pattern, "%p") && !tare_starts_with(pattern, "/dev/");
    const char *extension = extension_of(pattern);
    for (const char *next = pattern;; next++) {
        if (next == extension && adds_pid)
            fprintf(stream, ".%d", getpid());
        if (!*next)
            break;
        if (next[0] == '%' && next[1] == 'p')
            next++, fprintf(stream, "%d", getpid());
        else if (next[0] == '%' && next[1] == 'r')
            next++, fprintf(stream, "%" PRId64, tare_rank() == TARE_ABSENT ? 0 : tare_rank());
        else
            fputc(*next, stream);
    }
    fclose(stream);
    return path;
}

/* The processes below the outermost one that was started with this TARE_OUTPUT: make, or mpirun. */
struct run {
    long leader;   /* 0 if no ancestor was */
    int64_t start; /* the leader's, rounded down to a tick */
    int64_t tick;
};

static FILE *open_about(long pid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/%s", pid, name);
    int fd = tare_off_standard_streams(open(path, O_RDONLY | O_CLOEXEC));
    FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
    if (!file && fd >= 0)
        close(fd);
    return file;
}

static bool started_with(long pid, const char *value)
{
    static const char name[] = "TARE_OUTPUT=";
    FILE *file = open_about(pid, "environ");
    char *entry = NULL;
    size_t room = 0;
    bool found = false;
    while (file && !found && getdelim(&entry, &room, '\0', file) > 0)
        found = tare_starts_with(entry, name) && !strcmp(entry + strlen(name), value);
    free(entry);
    if (file)
        fclose(file);
    return found;
}

/* Gives its parent, or 0. */
static long read_start(long pid, int64_t *ticks)
{
    enum { PARENT_FIELD = 4, START_FIELD = 22 };
    char text[1024];
    FILE *file = open_about(pid, "stat");
    if (!file)
        return 0;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    long parent = 0;
    const char *at = strrchr(text, ')');
    for (int field = 3; at && (at = strchr(at + 1, ' ')); field++) {
        if (field == PARENT_FIELD)
            parent = strtol(at, NULL, 10);
        if (field == START_FIELD)
            *ticks = strtoll(at, NULL, 10);
    }
    return parent;
}

static struct run find_run(void)
{
    struct run run = {.tick = NS / sysconf(_SC_CLK_TCK)};
    const char *value = tare_setting("TARE_OUTPUT");
    int64_t ticks = 0;
    for (long pid = getppid(); value && pid > 0 && started_with(pid, value);
         pid = read_start(pid, &ticks))
        run.leader = pid;
    run.start = tare_clock_ns(CLOCK_REALTIME);
    run.start += ticks * run.tick - tare_clock_ns(CLOCK_BOOTTIME);
    return run;
}

/* A tick is too coarse to tell this run's first file from the last of the run before, so the last
 * digits of a file's time are those of its run's leader. */
static void stamp(const char *path, const struct run *run)
{
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
    clock_gettime(CLOCK_REALTIME, &times[1]);
    times[1].tv_nsec += run->leader % STAMPS - times[1].tv_nsec % STAMPS;
    utimensat(AT_FDCWD, path, times, 0);
}

static bool is_of_run(const struct stat *file, const struct run *run)
{
    int64_t written = file->st_mtim.tv_sec * NS + file->st_mtim.tv_nsec;
    if (file->st_size == 0 || written > tare_clock_ns(CLOCK_REALTIME) + 60 * (int64_t)NS)
        return false;
    return written >= loaded ||
           (run->leader && written >= run->start &&
            (written >= run->start + 2 * run->tick || written % STAMPS == run->leader % STAMPS));
}

/* Gives a descriptor of the file now at `path`, locked if it can be, or -1. */
static int lock_file(const char *path, struct stat *status)
{
    for (int waited = 0;;) {
        struct stat named;
        int fd = tare_off_standard_streams(open(path, O_WRONLY | O_CLOEXEC | O_NONBLOCK));
        if (fd < 0)
            return -1;
        while (flock(fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK && waited++ < LOCK_WAIT_MS)
            usleep(1000);
        if (fstat(fd, status) < 0 || stat(path, &named) < 0 || named.st_ino == status->st_ino)
            return fd;
        close(fd);
    }
}

static int keep_aside(const char *path, uintmax_t number)
{
    const char *extension = extension_of(path);
    char name[PATH_MAX + 32];
    for (;; number++) {
        snprintf(name, sizeof name, "%.*s.%ju%s", (int)(extension - path), path, number, extension);
        if (link(path, name) == 0 || (errno != EEXIST && rename(path, name) == 0))
            return 0;
        if (errno != EEXIST)
            return tare_fail(errno, "cannot keep the profile that is in %s: %m", path);
    }
}

/* 1 if another process made the file first. */
static int place(struct tare_profile *profile, const char *path, const char *draft,
                 int (*write)(const struct tare_profile *profile, const char *path))
{
    struct run run = find_run();
    struct stat old;
    int lock = lock_file(path, &old);
    if (lock < 0 && errno != ENOENT)
        return write(profile, path);
    bool shared = lock >= 0 && is_of_run(&old, &run);
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    if (shared)
        tare_finding_add(profile, TARE_FINDING_SHARED_OUTPUT, NULL,
                         "Other profiles of this run were written to %s first. They are kept "
                         "beside it, with a number before the extension.",
                         name);
    int result = write(profile, draft);
    if (result < 0) {
        result = shared ? result : write(profile, path);
    } else if (lock < 0) {
        stamp(draft, &run);
        if (link(draft, path) < 0)
            result = errno == EEXIST ? 1 : write(profile, path);
    } else {
        chmod(draft, old.st_mode & 0777);
        stamp(draft, &run);
        result = shared ? keep_aside(path, old.st_ino) : 0;
        if (result == 0 && rename(draft, path) < 0)
            result = tare_fail(errno, "cannot write %s: %m", path);
    }
    unlink(draft);
    if (lock >= 0)
        close(lock);
    return result;
}

int tare_destination_write(struct tare_profile *profile, const char *path,
                           int (*write)(const struct tare_profile *profile, const char *path))
{
    struct stat status;
    bool exists = lstat(path, &status) == 0;
    if (exists && (stat(path, &status) < 0 || !S_ISREG(status.st_mode)))
        return write(profile, path);
    char *real = exists ? realpath(path, NULL) : NULL, *draft;
    const char *target = real ? real : path, *slash = strrchr(target, '/');
    /* With the time, since processes on other hosts may have the same pid. */
    if (asprintf(&draft, "%.*s.tare-%d-%" PRId64 "%s", slash ? (int)(slash - target) + 1 : 0,
                 target, getpid(), tare_clock_ns(CLOCK_REALTIME), extension_of(path)) < 0) {
        free(real);
        return tare_no_memory();
    }
    int result = place(profile, target, draft, write);
    if (result == 1)
        result = place(profile, target, draft, write);
    free(draft);
    free(real);
    return result == 1 ? write(profile, path) : result;
}
