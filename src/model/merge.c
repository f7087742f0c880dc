#include "model/merge.h"

#include "base/ascii.h"
#include "base/error.h"
#include "model/graph.h"
#include "model/merge_counter.h"
#include "model/siblings.h"
#include "model/slowest.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_THREAD_ROWS = 1024, MAX_FINDINGS_OF_A_KIND = 3 };

/* Two scopes being joined. */
struct join {
    struct tare_profile *profile;
    struct tare_scope *into;
    const struct tare_scope *from;
    bool is_new;                    /* `into` is empty, so this is a copy */
    struct tare_counter **counters; /* in `into`, for each counter of `from` */
};

static const char *difference(const struct tare_counter *a, const struct tare_counter *b)
{
    if (a->status == TARE_STATUS_UNAVAILABLE || b->status == TARE_STATUS_UNAVAILABLE)
        return NULL;
    if ((a->source == TARE_SOURCE_SIMULATOR) != (b->source == TARE_SOURCE_SIMULATOR))
        return "is simulated in only one of them";
    if (a->privilege != b->privilege)
        return "was counted at different privileges";
    if (a->status == TARE_STATUS_LATER || b->status == TARE_STATUS_LATER)
        return "has a status that only a later tare knows";
    if (strcmp(tare_counter_names(a).covers, tare_counter_names(b).covers) != 0)
        return "covers different things in them";
    if (strcmp(tare_counter_names(a).unit, tare_counter_names(b).unit) != 0 ||
        strcmp(a->event, b->event) != 0)
        return "names different events in them";
    return NULL;
}

static struct tare_counter *counter_like(const struct tare_scope *scope,
                                         const struct tare_counter *counter)
{
    bool in_place = counter->index < scope->counter_count &&
                    !strcmp(scope->counters[counter->index]->key, counter->key);
    return in_place ? scope->counters[counter->index] : tare_counter_find(scope, counter->key);
}

static int match_counters(struct join *join)
{
    for (size_t i = 0; i < join->from->counter_count; i++) {
        const struct tare_counter *from = join->from->counters[i];
        struct tare_counter *into = join->is_new ? NULL : counter_like(join->into, from);
        const char *obstacle = into ? difference(into, from) : NULL;
        if (obstacle)
            return tare_fail(EINVAL, "cannot merge profiles: %s %s", from->key, obstacle);
        if (!into) {
            into = tare_counter_add(join->profile, join->into, tare_counter_identity(from));
            if (!join->is_new)
                tare_counter_withhold(join->profile, into,
                                      "counted in only some of the merged profiles");
        }
        if (!into)
            return tare_no_memory();
        join->counters[i] = into;
    }
    return 0;
}

static bool has_regions(const struct tare_scope *scope)
{
    const struct tare_scope *child = scope->first_child;
    while (child && child->kind != TARE_KIND_REGION)
        child = child->next_sibling;
    return child;
}

static void join_counters(const struct join *join)
{
    struct tare_merge_sides sides = {.into_count = join->into->count,
                                     .from_count = join->from->count,
                                     .are_runs = join->from->kind == TARE_KIND_COMMAND,
                                     .into_has_regions = has_regions(join->into),
                                     .from_has_regions = has_regions(join->from)};
    for (size_t i = 0; i < join->into->counter_count; i++) {
        struct tare_counter *into = join->into->counters[i];
        if (join->is_new)
            tare_counter_copy(join->profile, into, join->from->counters[i]);
        else
            tare_counter_merge(join->profile, into, counter_like(join->from, into), sides);
    }
}

/* Fills a row that was just added. */
static void copy_row(const struct join *join, struct tare_row *into, const struct tare_row *from)
{
    for (size_t i = 0; i < join->from->counter_count; i++)
        into->values[join->counters[i]->index] = tare_row_value(from, join->from->counters[i]);
}

static void add_row(const struct join *join, struct tare_row *into, const struct tare_row *from)
{
    for (size_t i = 0; i < into->count && i < join->into->counter_count; i++) {
        const struct tare_counter *counter = counter_like(join->from, join->into->counters[i]);
        into->values[i] = tare_add_or_absent(into->values[i],
                                             counter ? tare_row_value(from, counter) : TARE_ABSENT);
    }
}

static size_t count_values(const struct tare_row *row)
{
    size_t count = 0;
    for (size_t i = 0; i < row->count; i++)
        count += row->values[i] != TARE_ABSENT;
    return count;
}

static bool hold_same_counters(const struct join *join, const struct tare_row *into,
                               const struct tare_row *from)
{
    for (size_t i = 0; i < join->from->counter_count; i++)
        if ((tare_row_value(into, join->counters[i]) == TARE_ABSENT) !=
            (tare_row_value(from, join->from->counters[i]) == TARE_ABSENT))
            return false;
    return count_values(into) == count_values(from);
}

/* Gives the window's number in `into`. */
static int join_window(const struct join *join, const struct tare_row *from)
{
    struct tare_scope *scope = join->into;
    for (size_t i = 0; !join->is_new && i < scope->window_count; i++) {
        if (hold_same_counters(join, &scope->windows[i], from)) {
            add_row(join, &scope->windows[i], from);
            return (int)i + 1;
        }
    }
    struct tare_row *row = tare_window_add(join->profile, scope);
    if (row)
        copy_row(join, row, from);
    return (int)scope->window_count;
}

/* A counter whose company changed between runs gets an empty window to itself. Its total is then
 * divided by no other, and its ratios come from the windows that it did share. */
static void place_in_window(const struct join *join, struct tare_counter *counter, int window)
{
    struct tare_scope *scope = join->into;
    bool is_alone = counter->window > 0 && (size_t)counter->window <= scope->window_count &&
                    count_values(&scope->windows[counter->window - 1]) == 0;
    if (join->is_new)
        counter->window = window;
    else if (counter->window != window && !is_alone && tare_window_add(join->profile, scope))
        counter->window = (int)scope->window_count;
}

static void join_windows(const struct join *join)
{
    const struct tare_scope *from = join->from;
    for (size_t i = 0; i < from->window_count; i++) {
        int window = join_window(join, &from->windows[i]);
        for (size_t j = 0; j < from->counter_count; j++)
            if ((size_t)from->counters[j]->window == i + 1)
                place_in_window(join, join->counters[j], window);
    }
    /* A window may have a number and no row. */
    for (size_t i = 0; i < from->counter_count; i++)
        if ((size_t)from->counters[i]->window > from->window_count)
            place_in_window(join, join->counters[i], from->counters[i]->window);
}

static struct tare_thread *find_thread(const struct tare_scope *scope,
                                       const struct tare_thread *like)
{
    for (struct tare_thread *thread = scope->threads; thread < scope->threads + scope->thread_count;
         thread++)
        if (thread->tid == like->tid && thread->pid == like->pid && thread->cpu == like->cpu &&
            thread->rank == like->rank &&
            (like->tid != TARE_ABSENT || tare_same_text(thread->name, like->name)))
            return thread;
    return NULL;
}

/* Every run brings new threads, so past a limit they share a row. */
static void join_thread(const struct join *join, struct tare_thread from)
{
    struct tare_thread *into = NULL;
    if (!join->is_new && join->into->thread_count) {
        into = find_thread(join->into, &from);
        if (!into && join->into->thread_count >= MAX_THREAD_ROWS) {
            from.pid = from.tid = from.cpu = TARE_ABSENT;
            from.name = "other threads";
            into = find_thread(join->into, &from);
        }
    }
    if (into) {
        into->count = tare_add_or_absent(into->count, from.count);
        add_row(join, &into->totals, &from.totals);
    } else if ((into = tare_thread_add(join->profile, join->into))) {
        const char *name = tare_profile_text(join->profile, from.name);
        *into = (struct tare_thread){from.pid,  from.tid, from.cpu,    from.count,
                                     from.rank, name,     into->totals};
        copy_row(join, &into->totals, &from.totals);
    }
}

/* Neighbouring calls mostly share their text. */
static const char *text_like(struct tare_profile *profile, const char *text, const char *last)
{
    return tare_same_text(text, last) ? last : tare_profile_text(profile, text);
}

static void join_calls(const struct join *join)
{
    /* A device's clock starts again with each run, so the first run's timeline stands for all. */
    if (!join->is_new && join->from->kind != TARE_KIND_REGION)
        return;
    const char *track = NULL, *name = NULL;
    for (size_t i = 0; i < join->from->call_count; i++) {
        const struct tare_call *from = &join->from->calls[i];
        struct tare_call *into = tare_call_add(join->profile, join->into);
        if (!into)
            return;
        track = text_like(join->profile, from->track, track);
        name = text_like(join->profile, from->name, name);
        *into = (struct tare_call){from->start, from->end, track, name, into->values};
        copy_row(join, &into->values, &from->values);
    }
}

static void join_slowest(const struct join *join)
{
    if (join->from->slowest_count == 0)
        return;
    struct tare_row row = tare_scratch_row(join->profile, join->into);
    for (size_t i = 0; row.values && i < join->from->slowest_count; i++) {
        struct tare_slow_call call = join->from->slowest[i];
        copy_row(join, &row, &call.values);
        call.values = row;
        tare_slow_call_offer(join->profile, join->into, &call);
    }
    free(row.values);
}

static void join_metric(const struct join *join, const struct tare_metric *from)
{
    struct tare_profile *profile = join->profile;
    struct tare_metric *into = tare_metric_find(join->into, from->key);
    bool is_first = !into;
    if (!into && !(into = tare_metric_add(profile, join->into, from->key)))
        return;
    if (is_first || (from->formula && !into->formula)) {
        into->unit = tare_profile_text(profile, from->unit);
        into->formula = tare_profile_text(profile, from->formula);
        into->beside = tare_profile_text(profile, from->beside);
    }
    tare_details_merge(profile, &into->details, &from->details, tare_metric_fields);
    if (join->is_new || join->into->count == 0) {
        into->status = from->status;
        into->later_status = tare_profile_text(profile, from->later_status);
        into->reason = tare_profile_text(profile, from->reason);
        into->value = from->value;
        into->spread = from->spread;
        return;
    }
    if (join->from->count == 0)
        return;
    into->spread = tare_spread_merge(into->spread, (double)join->into->count, from->spread,
                                     (double)join->from->count);
    /* Averaging two ratios would be wrong. Settling works the value out again from the sums. */
    if (into->value != from->value && !(isnan(into->value) && isnan(from->value))) {
        into->value = NAN;
        into->status = TARE_STATUS_UNAVAILABLE;
        into->reason = "it differs between the merged profiles";
    }
}

static int join_scopes(struct tare_profile *profile, struct tare_scope *into,
                       const struct tare_scope *from, bool is_new)
{
    struct join join = {profile, into, from, is_new,
                        calloc(from->counter_count + 1, sizeof(struct tare_counter *))};
    int result = into && join.counters ? match_counters(&join) : tare_no_memory();
    if (result == 0) {
        join_counters(&join);
        join_windows(&join);
        for (size_t i = 0; i < from->thread_count; i++)
            join_thread(&join, from->threads[i]);
        join_calls(&join);
        join_slowest(&join);
        profile->incomplete |= !tare_graph_merge(&into->graph, from->graph, INT64_MIN);
        TARE_FOR_EACH (metric, metric, from)
            join_metric(&join, metric);
        tare_details_merge(profile, &into->details, &from->details, tare_scope_fields);
        into->count = is_new ? from->count : tare_add_or_absent(into->count, from->count);
    }
    if (result == 0 && is_new) {
        into->start = from->start;
        into->end = from->end;
        into->clock = from->clock;
        into->later_kind = tare_profile_text(profile, from->later_kind);
        into->later_clock = tare_profile_text(profile, from->later_clock);
    }
    free(join.counters);
    return result;
}

/* `items` is NULL if memory ran out. */
static struct tare_siblings siblings_from(struct tare_scope *first)
{
    size_t count = 0;
    for (const struct tare_scope *scope = first; scope; scope = scope->next_sibling)
        count++;
    struct tare_siblings siblings = {calloc(count, sizeof(struct tare_scope *)), 0};
    for (; siblings.items && first; first = first->next_sibling)
        siblings.items[siblings.count++] = first;
    return siblings;
}

/* `partners` is by id in `from`. Runs of one program mostly match in order. */
static int match_siblings(struct tare_scope *into, struct tare_scope *from,
                          struct tare_scope **partners)
{
    for (; into && from && tare_scope_order(into, from) == 0; from = from->next_sibling) {
        partners[from->id] = into;
        into = into->next_sibling;
    }
    if (!into || !from)
        return 0;
    struct tare_siblings intos = siblings_from(into), froms = siblings_from(from);
    int result = intos.items && froms.items ? 0 : tare_no_memory();
    if (result == 0)
        tare_siblings_match(froms, intos, partners);
    free(intos.items);
    free(froms.items);
    return result;
}

static bool differ_only_in_numbers(const char *a, const char *b)
{
    static const char numeric[] = "0123456789.,";
    for (;; a++, b++) {
        a += strspn(a, numeric);
        b += strspn(b, numeric);
        if (!*a || *a != *b)
            return *a == *b;
    }
}

static void join_finding(struct tare_profile *into, struct tare_scope *scope,
                         const struct tare_finding *from)
{
    int of_its_kind = 0;
    TARE_FOR_EACH (finding, known, into) {
        if (known->scope != scope || known->severity < from->severity ||
            strcmp(known->id, from->id) != 0)
            continue;
        if (differ_only_in_numbers(known->message, from->message) ||
            ++of_its_kind == MAX_FINDINGS_OF_A_KIND)
            return;
    }
    tare_finding_copy(into, from, scope, from->message);
}

static void join_hosts(struct tare_profile *into, const struct tare_profile *from)
{
    const char *ours = into->host.cpu, *theirs = from->host.cpu;
    if (ours && theirs && strcmp(ours, theirs) != 0)
        tare_finding_add(into, TARE_FINDING_MERGED_HOSTS, NULL,
                         "The merged profiles come from different CPUs: %s and %s.", ours, theirs);
    tare_details_merge(into, &into->host, &from->host, tare_host_fields);
}

/* Runs of one command, simulated in one profile and not in the other, or on other caches. */
static int check_simulation(const struct tare_scope *into, const struct tare_scope *from)
{
    for (size_t i = 0; i < TARE_CACHES; i++) {
        const char *ours = into->details.caches[i], *theirs = from->details.caches[i];
        if (!ours != !theirs)
            return tare_fail(EINVAL, "simulated and measured runs of '%s' cannot be merged",
                             from->name);
        if (ours && strcmp(ours, theirs) != 0)
            return tare_fail(EINVAL, "runs of '%s' with --%s %s and %s cannot be merged",
                             from->name, tare_cache_names[i], ours, theirs);
    }
    return 0;
}

int tare_profile_merge(struct tare_profile *into, const struct tare_profile *from)
{
    struct tare_scope **partners = calloc(from->scope_count + 1, sizeof(struct tare_scope *));
    if (!partners)
        return tare_no_memory();
    int result = match_siblings(into->first_root, from->first_root, partners);
    for (const struct tare_scope *root = from->first_root; root; root = root->next_sibling)
        if (result == 0 && partners[root->id])
            result = check_simulation(partners[root->id], root);
    for (size_t i = 0; i < from->scope_count && result == 0; i++) {
        const struct tare_scope *scope = from->scopes[i];
        struct tare_scope **partner = &partners[scope->id];
        bool is_new = !*partner;
        if (is_new)
            *partner = tare_scope_add(into, scope->parent ? partners[scope->parent->id] : NULL,
                                      scope->kind, scope->name);
        result = join_scopes(into, *partner, scope, is_new);
        if (result == 0 && *partner)
            result = match_siblings((*partner)->first_child, scope->first_child, partners);
    }
    for (size_t i = 0; i < from->finding_count && result == 0; i++) {
        const struct tare_finding *finding = from->findings[i];
        join_finding(into, finding->scope ? partners[finding->scope->id] : NULL, finding);
    }
    free(partners);
    join_hosts(into, from);
    tare_details_merge(into, &into->details, &from->details, tare_profile_fields);
    into->incomplete |= from->incomplete;
    return result == 0 && into->incomplete ? tare_no_memory() : result;
}

struct tare_scope *tare_scope_copy(struct tare_profile *into, struct tare_scope *parent,
                                   const struct tare_profile *from, const struct tare_scope *scope)
{
    struct tare_scope *copy = tare_scope_add(into, parent, scope->kind, scope->name);
    into->incomplete |= join_scopes(into, copy, scope, true) < 0;
    if (into->incomplete)
        return NULL;
    TARE_FOR_EACH (finding, finding, from)
        if (finding->scope == scope)
            join_finding(into, copy, finding);
    for (const struct tare_scope *child = scope->first_child; child; child = child->next_sibling)
        tare_scope_copy(into, copy, from, child);
    return copy;
}
