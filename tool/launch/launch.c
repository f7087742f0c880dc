#include "launch/launch.h"

#include "base/error.h"
#include "launch/interrupt.h"
#include "launch/launcher.h"
#include "launch/orphans.h"

#include <fcntl.h>
#include <limits.h>
#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SECOND INT64_C(1000000000)
#define GRACE (2 * SECOND)
#define NEVER INT64_MAX

/* As a shell does. Gives 0, or why nothing there can run. */
static int search_path(const char *name, char path[PATH_MAX])
{
    if (strchr(name, '/'))
        return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX ? 0 : ENAMETOOLONG;
    const char *folder = getenv("PATH");
    int error = ENOENT;
    for (folder = folder ? folder : _PATH_DEFPATH;; folder++) {
        int length = (int)strcspn(folder, ":");
        struct stat file;
        if (snprintf(path, PATH_MAX, "%.*s%s%s", length, folder, length ? "/" : "", name) <
                PATH_MAX &&
            stat(path, &file) == 0 && S_ISREG(file.st_mode)) {
            if (access(path, X_OK) == 0)
                return 0;
            error = EACCES;
        }
        folder += length;
        if (!*folder)
            return error;
    }
}

static size_t length_of(char *const *list)
{
    size_t length = 0;
    while (list && list[length])
        length++;
    return length;
}

static bool same_variable(const char *entry, const char *other)
{
    return *entry == *other && strncmp(entry, other, strcspn(other, "=") + 1) == 0;
}

static bool is_replaced(const char *entry, char *const *additions, const char *last)
{
    for (; additions && *additions; additions++)
        if (same_variable(entry, *additions))
            return true;
    return last && same_variable(entry, last);
}

/* Lays lists of strings out in the launcher's space. */
struct packer {
    char **slot, *text, *end;
    bool full;
};

static void pack(struct packer *packer, const char *text)
{
    size_t size = strlen(text) + 1;
    packer->full |= packer->end - packer->text < (ptrdiff_t)size;
    if (packer->full)
        return;
    *packer->slot++ = memcpy(packer->text, text, size);
    packer->text += size;
}

static bool pack_order(struct tare_launcher *launcher, const struct tare_launch *launch,
                       const char *variable, const char *path, bool through_shell)
{
    size_t slots = length_of(launch->argv) + length_of(environ) + length_of(launch->environment);
    struct packer packer = {launcher->space, (char *)(launcher->space + slots + 5),
                            (char *)launcher + TARE_LAUNCHER_BYTES, false};
    pack(&packer, through_shell ? _PATH_BSHELL : path);
    launcher->path = launcher->space[0];

    launcher->argv = packer.slot;
    if (through_shell)
        pack(&packer, _PATH_BSHELL);
    pack(&packer, through_shell ? path : launch->argv[0]);
    for (char *const *argument = launch->argv + 1; *argument; argument++)
        pack(&packer, *argument);
    *packer.slot++ = NULL;

    launcher->envp = packer.slot;
    for (char **entry = environ; entry && *entry; entry++)
        if (!is_replaced(*entry, launch->environment, variable))
            pack(&packer, *entry);
    for (char *const *entry = launch->environment; entry && *entry; entry++)
        if (!is_replaced(*entry, entry + 1, variable))
            pack(&packer, *entry);
    if (variable)
        pack(&packer, variable);
    *packer.slot = NULL;
    return !packer.full;
}

/* Outside tare's process group, a command would be stopped for touching the terminal, and would
 * miss Ctrl-Z. */
static bool has_terminal(void)
{
    static int known = -1;
    if (known < 0) {
        int fd = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        known = fd >= 0;
        if (fd >= 0)
            close(fd);
    }
    return known;
}

static void set_surroundings(struct tare_launcher *launcher, const struct tare_launch *launch,
                             const struct tare_watch *watch)
{
    memcpy(launcher->fds, launch->fds, sizeof launcher->fds);
    launcher->kept_fd = watch->kept_fd;
    launcher->gate = watch->gate ? *watch->gate : -1;
    launcher->own_group = launch->own_group && !has_terminal();
    launcher->stopped_by = 0;
    launcher->was_stopped = false;
    launcher->pin = launch->pin;
    CPU_ZERO(&launcher->cpus);
    if (launch->pin && launch->cpu >= 0)
        CPU_SET((size_t)launch->cpu, &launcher->cpus);
    launcher->failed_step = TARE_STEP_NONE;
}

static bool signal_command(const struct tare_launcher *launcher, int number)
{
    pid_t child = __atomic_load_n(&launcher->child, __ATOMIC_RELAXED);
    if (child > 0)
        kill(launcher->own_group ? -child : child, number);
    return child > 0;
}

/* How far the ending of a command has got. */
struct ending {
    bool wanted, asked;
    bool patient; /* the command is the user's own, and no run of a series that is being dropped */
    int64_t kill_at;
};

/* The command is asked first, so that it can finish its own output. After a typed Ctrl-C it may
 * take its time, as it could without tare, until a second one. */
static void press_ending(const struct tare_launcher *launcher, struct ending *ending, int64_t now)
{
    int number = tare_interrupted();
    bool typed = tare_interrupt_was_typed();
    if (!ending->asked && typed && !launcher->own_group) {
        ending->asked = true;
        ending->kill_at = ending->patient ? NEVER : now + GRACE;
    } else if (!ending->asked) {
        bool heard = number && !tare_interrupt_was_ignored(number);
        ending->asked = signal_command(launcher, heard ? number : SIGTERM);
        ending->kill_at = now + GRACE;
    }
    if (__atomic_load_n(&launcher->stopped_by, __ATOMIC_RELAXED))
        signal_command(launcher, SIGCONT);
    if (now >= ending->kill_at || (typed && tare_interrupt_count() > 1))
        signal_command(launcher, SIGKILL);
}

/* Gives the signal, once, when the command has stood still for a while and tare has not. After
 * Ctrl-Z both stop, and the launcher may be the last to hear that they go on. */
static int newly_stuck(const struct tare_launcher *launcher, int64_t *tell_at, int64_t now)
{
    int number = __atomic_load_n(&launcher->stopped_by, __ATOMIC_RELAXED);
    if (!number || !*tell_at)
        *tell_at = number ? now + SECOND / 2 : 0;
    if (!number || now < *tell_at)
        return 0;
    *tell_at = NEVER;
    return number;
}

static int await_command(struct tare_launcher *launcher, const struct tare_launch *launch,
                         const struct tare_watch *watch, struct tare_outcome *outcome)
{
    struct ending ending = {.kill_at = NEVER, .patient = !launch->own_group};
    int64_t tell_at = 0;
    int stuck = 0;
    int64_t tick_at = watch->tick ? 0 : NEVER, start = tare_monotonic_ns();
    for (bool first = true;; first = false) {
        int known = tare_interrupt_count();
        int64_t now = tare_monotonic_ns();
        if (watch->tick && !outcome->timed_out && (now >= tick_at || watch->wake_fd)) {
            int64_t pause = watch->tick(watch->context, now - start);
            outcome->timed_out = pause < 0;
            tick_at = pause < 0 ? NEVER : now + pause;
        }
        if (first)
            eventfd_write(launcher->go, 1);
        int stop = newly_stuck(launcher, &tell_at, now);
        if (stop && !ending.patient)
            stuck = stop;
        else if (stop)
            fprintf(stderr, "tare: the command is stopped; 'kill -CONT %d' lets it go on\n",
                    launcher->child);
        ending.wanted |= known > 0 || outcome->timed_out || stuck;
        if (ending.wanted)
            press_ending(launcher, &ending, now);
        int64_t check_at = now + (ending.wanted ? SECOND / 50 : SECOND);
        int wake_fd = watch->wake_fd && !outcome->timed_out ? *watch->wake_fd : -1;
        if (tare_wait_readable(launcher->done, wake_fd, tick_at < check_at ? tick_at : check_at,
                               known))
            break;
        if (!tare_launcher_alive())
            return tare_fail(ECHILD, "the process that launches commands was killed");
    }
    eventfd_read(launcher->done, &(eventfd_t){0});
    if (ending.wanted || tare_interrupted())
        tare_orphans_kill(launcher->pid);
    if (stuck)
        return tare_fail(
            EINTR,
            "'%s' was stopped by signal %d, and a run that waits to be continued cannot be timed",
            launch->name ? launch->name : launch->argv[0], stuck);
    return 0;
}

static int did_not_start(struct tare_outcome *outcome, const char *name, int error, bool found)
{
    outcome->status = error == ENOENT ? 127 : 126;
    if (error == ENOENT && found)
        tare_set_error("cannot run '%s': its interpreter or dynamic loader is missing", name);
    else if (error == ENOENT && !strchr(name, '/'))
        tare_set_error("cannot run '%s': command not found", name);
    else
        tare_set_error("cannot run '%s': %s", name, strerror(error));
    return 0;
}

static int read_result(const struct tare_launcher *launcher, const struct tare_launch *launch,
                       struct tare_outcome *outcome, struct tare_usage *usage)
{
    int error = launcher->error, status = launcher->wait_status;
    switch (launcher->failed_step) {
    case TARE_STEP_FORK:
        return tare_fail(error, "cannot start a process: %s", strerror(error));
    case TARE_STEP_PIN:
        return tare_fail(error, "cannot pin to CPU %d: it is absent, offline or not allowed here",
                         launch->cpu);
    case TARE_STEP_REDIRECT:
        return tare_fail(error, "cannot redirect the command: %s", strerror(error));
    case TARE_STEP_EXEC:
        return did_not_start(outcome, launch->argv[0], error, access(launcher->path, F_OK) == 0);
    case TARE_STEP_NONE:
        break;
    }
    outcome->started = true;
    outcome->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    if (outcome->timed_out)
        outcome->status = 0; /* as in perf: the signal was tare's */
    outcome->was_stopped = launcher->was_stopped;
    outcome->left_children = launcher->left_children;
    outcome->sleeps = launcher->usage.ru_nvcsw;
    usage->wall_ns = (launcher->end.tv_sec - launcher->start.tv_sec) * SECOND +
                     (launcher->end.tv_nsec - launcher->start.tv_nsec);
    usage->rusage = launcher->usage;
    return 0;
}

/* A file without #! goes to the shell, unless it is a program for another machine. */
static bool needs_shell(const struct tare_launcher *launcher)
{
    if (launcher->failed_step != TARE_STEP_EXEC || launcher->error != ENOEXEC)
        return false;
    char start[80];
    FILE *file = fopen(launcher->path, "re");
    if (!file)
        return false;
    bool text = !memchr(start, '\0', fread(start, 1, sizeof start, file));
    fclose(file);
    return text;
}

int tare_launch_watched(const struct tare_launch *launch, const struct tare_watch *watch,
                        struct tare_outcome *outcome, struct tare_usage *usage)
{
    watch = watch ? watch : &(struct tare_watch){.kept_fd = -1};
    *outcome = (struct tare_outcome){0};
    struct tare_launcher *launcher;
    int error = tare_launcher_get(&launcher);
    if (error)
        return error;
    if (tare_interrupted()) {
        *outcome = (struct tare_outcome){.status = 128 + tare_interrupted(), .interrupted = true};
        tare_orphans_kill(launcher->pid);
        tare_set_error("interrupted");
        return 0;
    }
    char path[PATH_MAX];
    error = search_path(launch->argv[0], path);
    if (error)
        return did_not_start(outcome, launch->argv[0], error, false);

    for (int attempt = 0; attempt == 0 || (attempt == 1 && needs_shell(launcher)); attempt++) {
        if (!pack_order(launcher, launch, watch->variable, path, attempt == 1))
            return did_not_start(outcome, launch->argv[0], E2BIG, true);
        set_surroundings(launcher, launch, watch);
        error = await_command(launcher, launch, watch, outcome);
        if (error)
            return error;
    }
    outcome->interrupted = tare_interrupted();
    return read_result(launcher, launch, outcome, usage);
}

int tare_launch_plain(const struct tare_launch *launch, struct tare_outcome *outcome)
{
    return tare_launch_watched(launch, NULL, outcome, &(struct tare_usage){0});
}

void tare_outcome_explain(const struct tare_outcome *outcome, struct tare_profile *profile)
{
    if (outcome->was_stopped)
        tare_finding_add(profile, TARE_FINDING_COMMAND_STOPPED, profile->first_root,
                         "The command was stopped and continued, and wall-time includes the wait.");
    if (outcome->left_children && !outcome->timed_out && !outcome->interrupted)
        tare_finding_add(
            profile, TARE_FINDING_CHILDREN_UNFINISHED, profile->first_root,
            "Processes that the command started were still running when it ended. "
            "Their later work is not counted, nor any of it in user-time and system-time.");
    if (outcome->timed_out)
        tare_finding_add(
            profile, TARE_FINDING_RUN_INTERRUPTED, NULL,
            "tare ended the command at the time limit: this covers it as far as it got.");
}

static char *append_quoted(char *end, const char *word)
{
    bool plain = *word;
    for (const char *c = word; *c; c++)
        plain &= (unsigned char)*c > ' ' && !strchr("!\"#$&'()*;<>?[\\]`{|}~", *c);
    if (plain)
        return stpcpy(end, word);
    *end++ = '\'';
    for (; *word; word++)
        end = *word == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, word, 1);
    return stpcpy(end, "'");
}

const char *tare_launch_name(struct tare_profile *profile, const struct tare_launch *launch)
{
    if (launch->name)
        return launch->name;
    size_t room = 1;
    for (char *const *word = launch->argv; *word; word++)
        room += strlen(*word) * strlen("'\\''") + strlen(" ''");
    char *name = tare_profile_alloc(profile, room, 1), *end = name;
    for (char *const *word = launch->argv; name && *word; word++)
        end = append_quoted(word == launch->argv ? end : stpcpy(end, " "), *word);
    return name ? name : "";
}
