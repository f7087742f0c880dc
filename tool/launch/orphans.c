#include "launch/orphans.h"

#include <dirent.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_living_child(pid_t pid, pid_t parent)
{
    char text[256];
    snprintf(text, sizeof text, "/proc/%d/stat", pid);
    FILE *file = fopen(text, "re");
    if (!file)
        return false;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    /* "pid (name) state parent", where the name may hold anything. */
    const char *after_name = strrchr(text, ')');
    return after_name && strlen(after_name) > 4 && after_name[2] != 'Z' &&
           strtol(after_name + 4, NULL, 10) == parent;
}

static int kill_children(pid_t parent)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return 0;
    int killed = 0;
    for (struct dirent *entry; (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && is_living_child(pid, parent))
            killed += kill(pid, SIGKILL) == 0;
    }
    closedir(processes);
    return killed;
}

void tare_orphans_kill(pid_t reaper)
{
    /* Each death hands the next generation to the reaper, perhaps behind a scan's back. One that is
     * stuck in the kernel must not hold tare for ever. */
    for (int round = 0, quiet = 0; round < 500 && quiet < 2; round++) {
        quiet = kill_children(reaper) ? 0 : quiet + 1;
        usleep(1000);
    }
}
