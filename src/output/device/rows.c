#include "output/device/rows.h"

#include "analysis/layers/layers.h"

#include <stdlib.h>
#include <string.h>

int64_t tare_rows_sum(const struct tare_rows *rows, size_t first, size_t end, const char *key)
{
    int64_t sum = TARE_ABSENT;
    for (size_t i = first; i < end; i++) {
        int64_t total = tare_layer_total(rows->items[i], key);
        if (sum == TARE_ABSENT)
            sum = total;
        else if (total != TARE_ABSENT && __builtin_add_overflow(sum, total, &sum))
            return TARE_ABSENT;
    }
    return sum;
}

/* The row that folding gathered small ones in goes last. */
static int64_t weight_of(const struct tare_scope *scope, const char *key)
{
    return scope->details.gathered > 0 ? TARE_ABSENT : tare_layer_total(scope, key);
}

static int heaviest_first(const void *left, const void *right, void *key)
{
    const struct tare_scope *a = *(const struct tare_scope *const *)left;
    const struct tare_scope *b = *(const struct tare_scope *const *)right;
    int64_t of_a = weight_of(a, key), of_b = weight_of(b, key);
    return of_a == of_b ? a->id - b->id : of_a < of_b ? 1 : -1;
}

static void rank(struct tare_rows *rows, size_t first, size_t end, const char *key)
{
    qsort_r(rows->items + first, end - first, sizeof(struct tare_scope *), heaviest_first,
            (void *)key);
}

/* A slow host must not push the operators that used the GPU off the table. */
static void keep_heaviest(struct tare_rows *rows, size_t most)
{
    static const char on_gpu[] = "gpu-kernel-time";
    rows->is_ranked = true;
    rank(rows, 0, rows->count, rows->time->key);
    if (rows->count <= most + 1)
        return;
    rows->shown = most / 2;
    rank(rows, rows->shown, rows->count, on_gpu);
    while (rows->shown < most && weight_of(rows->items[rows->shown], on_gpu) > 0)
        rows->shown++;
    rank(rows, rows->shown, rows->count, rows->time->key);
    rows->shown = most;
    rank(rows, 0, rows->shown, rows->time->key);
}

bool tare_rows_choose(struct tare_rows *rows, const struct tare_scope *first, enum tare_kind kind,
                      size_t most, bool always_rank)
{
    *rows = (struct tare_rows){.run = first ? first->parent : NULL, .total = TARE_ABSENT};
    size_t count = 0;
    for (const struct tare_scope *scope = first; scope; scope = scope->next_sibling)
        count += scope->kind == kind;
    if (count == 0)
        return true;
    rows->items = calloc(count, sizeof(struct tare_scope *));
    if (!rows->items)
        return false;

    for (const struct tare_scope *scope = first; scope; scope = scope->next_sibling) {
        if (scope->kind != kind)
            continue;
        rows->items[rows->count++] = scope;
        rows->time = rows->time ?: tare_layer_time(scope);
        if (rows->time)
            rows->longest = fmax(rows->longest, tare_real(weight_of(scope, rows->time->key)));
    }
    rows->shown = count;
    if (rows->time)
        rows->total = tare_rows_sum(rows, 0, count, rows->time->key);
    if (rows->time && (always_rank || count > most + 1))
        keep_heaviest(rows, most);
    return true;
}

static const struct tare_counter *shared_time(const struct tare_rows *rows, size_t index)
{
    const struct tare_counter *time = tare_layer_time(rows->items[index]);
    bool names_all = !rows->items[index]->details.shared_with_more;
    return time && time->shared_with_count && names_all ? time : NULL;
}

size_t tare_rows_fusion(const struct tare_rows *rows, size_t first)
{
    const struct tare_counter *head = rows->is_ranked ? NULL : shared_time(rows, first);
    size_t partners = head ? head->shared_with_count : 0;
    if (!head || first + partners >= rows->shown)
        return 0;
    for (size_t i = 1; i <= partners; i++) {
        const struct tare_counter *time = shared_time(rows, first + i);
        if (!time || time->shared_with_count != partners ||
            strcmp(head->shared_with[i - 1], rows->items[first + i]->name) != 0)
            return 0;
    }
    return partners + 1;
}
