/* What uprobes add to each column, from a rehearsal on functions of tare's own. */
#pragma once

#include "launch/uprobes/hits.h"

struct tare_uprobe_costs {
    bool known;
    struct tare_overhead call[TARE_MAX_COLUMNS];
    int64_t entry[TARE_MAX_COLUMNS]; /* of a hit that no return follows */
};

/* For functions that start in this way. Gives 0 or -errno. */
int tare_uprobes_rehearse(const struct tare_hit_columns *columns, enum tare_start start,
                          struct tare_uprobe_costs *costs);
/* Whether uprobes open at all: 0 or -errno. */
int tare_uprobes_try(void);
