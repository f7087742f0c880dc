#include "bench/stamp.h"

#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void find_commit(struct tare_profile *profile)
{
    int ends[2];
    posix_spawn_file_actions_t actions;
    if (pipe2(ends, O_CLOEXEC) < 0)
        return;
    pid_t git = 0;
    posix_spawn_file_actions_init(&actions);
    bool failed =
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) ||
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) ||
        posix_spawnp(&git, "git", &actions, NULL,
                     (char *[]){"git", "rev-parse", "--verify", "HEAD", NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    char text[80] = "";
    if (!failed && read(ends[0], text, sizeof text - 1) > 0)
        profile->details.commit =
            tare_profile_printf(profile, "%.*s", (int)strcspn(text, "\n"), text);
    close(ends[0]);
    if (!failed)
        waitpid(git, NULL, 0);
}

void tare_profile_stamp(struct tare_profile *profile)
{
    char date[32];
    struct tm now;
    if (gmtime_r(&(time_t){time(NULL)}, &now) && strftime(date, sizeof date, "%FT%T+00:00", &now))
        profile->details.date = tare_profile_text(profile, date);
    find_commit(profile);
}
