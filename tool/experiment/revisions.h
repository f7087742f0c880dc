/* Git revisions, each checked out in a temporary worktree. All paths are of one length. */
#pragma once

#include "experiment/contenders.h"

struct tare_revisions {
    struct tare_revision items[TARE_MOST_REVISIONS];
    int count;
    const char *top;             /* the folder that holds the worktrees, once it is made */
    struct tare_profile *memory; /* owns the text */
};

/* Finds the commits of a list with commas, in which "." is the working tree, and names their
 * folders. Close them even after a failure. */
int tare_revisions_open(struct tare_revisions *revisions, const char *list);
int tare_revisions_check_out(struct tare_revisions *revisions);
void tare_revisions_close(struct tare_revisions *revisions);
