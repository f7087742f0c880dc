#include "experiment/revisions.h"

#include "base/error.h"
#include "launch/launch.h"
#include "launch/streams.h"

#include <limits.h>
#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* In a git hook, variables name the user's own index, and would lead each command there. */
#define SCRIPT "unset $(git rev-parse --local-env-vars); set -e; "
#define ADD_WORKTREE "git -c core.hooksPath=/dev/null worktree add -q --detach "

static const char find_prefix[] =
    SCRIPT "git rev-parse --show-toplevel >/dev/null; git rev-parse --show-prefix";
static const char find_commit[] =
    SCRIPT "commit=$(git rev-parse -q --verify --end-of-options \"$1^{commit}\"); "
           "git log -1 --no-show-signature --format='%H %cI' \"$commit\" --";
static const char add_commit[] = SCRIPT ADD_WORKTREE "\"$1\" \"$2\"";
/* Every file that git tracks or would add, as it is now. tar passes over those that were deleted.
 */
static const char add_working_tree[] = SCRIPT ADD_WORKTREE
    "--no-checkout \"$1\" \"$2\"; git -C \"$1\" read-tree HEAD; "
    "cd \"$(git rev-parse --show-toplevel)\"; "
    "git ls-files -z -c -o --exclude-standard >\"$1.list\"; "
    "tar -c -f \"$1.tar\" --ignore-failed-read --exclude=.git --null -T \"$1.list\"; "
    "tar -x -m -f \"$1.tar\" -C \"$1\"; rm \"$1.tar\"";
static const char remove_all[] =
    SCRIPT "set +e; chmod -R u+w \"$1\"; for tree in \"$1\"/??; do "
           "git worktree remove --force --force \"$tree\"; done; rm -rf \"$1\"";

/* Gives the first line that the script printed, or NULL with the end of its stderr as the error. */
static const char *run(struct tare_revisions *revisions, const char *script, const char *first,
                       const char *second)
{
    struct tare_streams streams;
    struct tare_outcome outcome = {0};
    char line[PATH_MAX] = "";
    int output = memfd_create("git", MFD_CLOEXEC), result = tare_streams_open(&streams, NULL, NULL);
    if (output < 0)
        result = tare_fail(errno, "%s", strerror(errno));
    struct tare_launch launch = {.argv = (char *[]){_PATH_BSHELL, "-c", (char *)script, "sh",
                                                    (char *)first, (char *)second, NULL},
                                 .fds = {streams.null, output, streams.fds[2]},
                                 .own_group = true};
    result = result ?: tare_launch_plain(&launch, &outcome);
    if (result == 0 && outcome.status)
        result =
            tare_fail(EIO, "%.800s",
                      outcome.interrupted ? "interrupted" : tare_streams_errors(&streams).text);
    if (result == 0 && pread(output, line, sizeof line - 1, 0) < 0)
        result = tare_fail(errno, "%s", strerror(errno));
    if (output >= 0)
        close(output);
    tare_streams_close(&streams);
    return result < 0
               ? NULL
               : tare_profile_printf(revisions->memory, "%.*s", (int)strcspn(line, "\n"), line);
}

static int find(struct tare_revisions *revisions, const char *name)
{
    if (revisions->count == TARE_MOST_REVISIONS)
        return tare_fail(E2BIG, "--revs takes at most %d revisions", TARE_MOST_REVISIONS);
    const char *found = run(revisions, find_commit, strcmp(name, ".") ? name : "HEAD", NULL);
    const char *date = found ? strchr(found, ' ') : NULL;
    if (!date)
        return tare_fail(ENOENT, "--revs: git knows no commit '%s' here%s", name,
                         strstr(name, "..") ? "; put a comma between revisions"
                                            : "; a shallow clone may need git fetch");
    revisions->items[revisions->count++] = (struct tare_revision){
        .name = name,
        .commit = tare_profile_printf(revisions->memory, "%.*s", (int)(date - found), found),
        .date = date + 1};
    return 0;
}

int tare_revisions_open(struct tare_revisions *revisions, const char *list)
{
    *revisions = (struct tare_revisions){.memory = tare_profile_new()};
    struct tare_profile *memory = revisions->memory;
    if (!memory)
        return tare_no_memory();
    const char *prefix = run(revisions, find_prefix, NULL, NULL);
    if (!prefix)
        return tare_fail(ENOENT, "--revs needs git and a repository: %s", tare_last_error());
    for (const char *at = list, *end = list; *end || at == list; at = end + 1) {
        end = at + strcspn(at, ",");
        int result = find(revisions, tare_profile_printf(memory, "%.*s", (int)(end - at), at));
        if (result < 0)
            return result;
    }
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    char top[PATH_MAX + 16];
    if (!realpath(parent, top) || (stpcpy(strchr(top, '\0'), "/tare-XXXXXX"), !mkdtemp(top)))
        return tare_fail(errno, "cannot make a folder in %s: %s", parent, strerror(errno));
    revisions->top = tare_profile_text(memory, top);
    for (int i = 0; i < revisions->count; i++)
        revisions->items[i].folder =
            tare_profile_printf(memory, "%s/%02d%s%.*s", top, i + 1, *prefix ? "/" : "",
                                (int)strlen(prefix) - (*prefix != 0), prefix);
    return memory->incomplete ? tare_no_memory() : 0;
}

int tare_revisions_check_out(struct tare_revisions *revisions)
{
    for (int i = 0; i < revisions->count; i++) {
        const struct tare_revision *revision = &revisions->items[i];
        if (!run(revisions, strcmp(revision->name, ".") ? add_commit : add_working_tree,
                 tare_profile_printf(revisions->memory, "%s/%02d", revisions->top, i + 1),
                 revision->commit))
            return tare_fail(EIO, "cannot check out '%s': %s", revision->name, tare_last_error());
        if (access(revision->folder, X_OK) < 0)
            return tare_fail(ENOENT, "'%s' lacks the current folder; run tare from one that it has",
                             revision->name);
    }
    return 0;
}

void tare_revisions_close(struct tare_revisions *revisions)
{
    if (revisions->top && *revisions->top) {
        tare_interrupts_forget();
        run(revisions, remove_all, revisions->top, NULL);
    }
    tare_profile_free(revisions->memory);
}
