#include "simulate/scratch.h"

#include "base/error.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A program that outlives tare may be adding files meanwhile. */
static void remove_folder(const char *path)
{
    for (int attempt = 0; attempt < 100 && rmdir(path) != 0 && errno == ENOTEMPTY; attempt++) {
        DIR *folder = opendir(path);
        if (!folder)
            return;
        for (struct dirent *entry; (entry = readdir(folder)) != NULL;)
            unlinkat(dirfd(folder), entry->d_name, 0);
        closedir(folder);
    }
}

/* The pipe ends when tare closes it or dies. Every signal is blocked here. */
__attribute__((noreturn)) static void janitor(const char *path, const int pipe_ends[2])
{
    setsid();
    close(pipe_ends[1]);
    char byte;
    while (read(pipe_ends[0], &byte, 1) > 0)
        continue;
    remove_folder(path);
    _exit(0);
}

static int start_janitor(struct tare_scratch *scratch)
{
    int pipe_ends[2];
    if (pipe2(pipe_ends, O_CLOEXEC) != 0)
        return -errno;
    scratch->janitor = fork();
    if (scratch->janitor == 0)
        janitor(scratch->path, pipe_ends);
    int result = scratch->janitor < 0 ? -errno : 0;
    close(pipe_ends[0]);
    scratch->lifeline = pipe_ends[1];
    if (result < 0)
        close(pipe_ends[1]);
    return result;
}

static int make_folder(struct tare_scratch *scratch, const char *parent)
{
    static const char name[] = "/tare-XXXXXX";
    if (!realpath(parent, scratch->path))
        return -errno;
    size_t length = strlen(scratch->path);
    if (length + sizeof name > sizeof scratch->path)
        return -ENAMETOOLONG;
    memcpy(scratch->path + length, name, sizeof name);
    if (!mkdtemp(scratch->path))
        return -errno;
    int result = start_janitor(scratch);
    if (result < 0)
        rmdir(scratch->path);
    return result;
}

int tare_scratch_create(struct tare_scratch *scratch)
{
    const char *parent = secure_getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int result = make_folder(scratch, parent);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (result < 0)
        return tare_fail(-result, "cannot make a temporary folder in %s: %s; set TMPDIR", parent,
                         strerror(-result));
    return 0;
}

void tare_scratch_remove(struct tare_scratch *scratch)
{
    close(scratch->lifeline);
    while (waitpid(scratch->janitor, NULL, 0) < 0 && errno == EINTR)
        continue;
}

int tare_scratch_take(const struct tare_scratch *scratch, const char *name, char **text)
{
    *text = NULL;
    char path[PATH_MAX + NAME_MAX + 2];
    snprintf(path, sizeof path, "%s/%s", scratch->path, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return tare_fail(errno, "cannot read %s: %m", path);
    unlink(path);
    size_t room = 0;
    if (getdelim(text, &room, '\0', file) < 0) {
        free(*text);
        *text = feof(file) ? strdup("") : NULL;
    }
    fclose(file);
    return *text ? 0 : tare_fail(EIO, "cannot read %s", path);
}
