/* Which of a run's layers, operators, records or engines a table shows, and their sums. */
#pragma once

#include "model/model.h"

struct tare_rows {
    const struct tare_scope *run; /* may be NULL */
    const struct tare_scope **items;
    size_t count, shown;             /* the first `shown` get a row; the others are summed */
    bool is_ranked;                  /* by time, and so not in the profile's order */
    const struct tare_counter *time; /* the first one's, for its key and unit */
    int64_t total;                   /* of `time` */
    double longest;
};

/* Lists `first` and its later siblings, if they are of that kind. More than `most` are ranked and
 * cut to that many. Gives false when memory runs out. Free `items` afterwards. */
bool tare_rows_choose(struct tare_rows *rows, const struct tare_scope *first, enum tare_kind kind,
                      size_t most, bool always_rank);

/* A counter's total over some of the rows; TARE_ABSENT if none has it. */
int64_t tare_rows_sum(const struct tare_rows *rows, size_t first, size_t end, const char *key);

/* How many layers from `first` on are fused with each other and with no other; 0 if none. */
size_t tare_rows_fusion(const struct tare_rows *rows, size_t first);
