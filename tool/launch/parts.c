#include "launch/parts.h"

#include "linux/events/sysfs.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct member {
    int64_t place[3]; /* members with the same place make one part */
    const struct tare_share *share;
};

/* Where the kernel does not know, as for dies on Arm, perf says 0. */
static int64_t topology(int cpu, const char *file)
{
    int64_t id = 0;
    tare_sysfs_integer(&id, "/sys/devices/system/cpu/cpu%d/topology/%s", cpu, file);
    return id < 0 ? 0 : id;
}

static struct member member_of(const struct tare_share *share, int index, enum tare_grain grain)
{
    struct member member = {{index}, share};
    if (grain >= TARE_BY_CORE)
        member.place[0] = topology(share->cpu, "physical_package_id");
    if (grain == TARE_BY_CORE) {
        member.place[1] = topology(share->cpu, "die_id");
        member.place[2] = topology(share->cpu, "core_id");
    }
    return member;
}

static int by_place(const void *one, const void *other)
{
    const struct member *a = one, *b = other;
    for (int i = 0; i < 3; i++)
        if (a->place[i] != b->place[i])
            return a->place[i] < b->place[i] ? -1 : 1;
    return 0;
}

static const char *name_of(const struct member *member, enum tare_grain grain,
                           struct tare_profile *profile)
{
    const int64_t *place = member->place;
    if (grain == TARE_BY_CORE)
        return tare_profile_printf(profile, "S%" PRId64 "-D%" PRId64 "-C%" PRId64, place[0],
                                   place[1], place[2]);
    if (grain == TARE_BY_SOCKET)
        return tare_profile_printf(profile, "S%" PRId64, place[0]);
    if (grain == TARE_BY_CPU)
        return tare_profile_printf(profile, "CPU%d", member->share->cpu);
    return tare_profile_printf(profile, "%s-%d", member->share->name, member->share->tid);
}

static bool is_read_on(const struct tare_event *event, int cpu)
{
    struct tare_cpus cpus;
    return !event->cpus[0] || cpu < 0 ||
           (!tare_cpus_parse(&cpus, event->cpus) && tare_cpus_have(&cpus, cpu));
}

static struct tare_estimate sum_over(const struct member *members, int count,
                                     const struct tare_event *event, int place)
{
    struct tare_estimate sum = tare_measured(0);
    double coverage = 0;
    int added = 0;
    for (int i = 0; i < count; i++) {
        struct tare_estimate one = members[i].share->counts[place];
        if (!is_read_on(event, members[i].share->cpu))
            continue;
        if (one.status == TARE_STATUS_UNAVAILABLE)
            return one;
        if (one.status != TARE_STATUS_MEASURED)
            sum.status = one.status;
        sum.total += one.total;
        sum.low += one.low;
        sum.high += one.high;
        coverage += one.coverage;
        sum.coverage = coverage / ++added;
    }
    return added ? sum : members->share->counts[place];
}

static void add_row(const struct tare_scope *part, struct tare_profile *profile,
                    struct tare_scope *whole)
{
    struct tare_thread *row = tare_thread_add(profile, whole);
    if (!row)
        return;
    row->name = tare_profile_text(profile, part->name);
    for (size_t i = 0; i < part->counter_count && i < row->totals.count; i++)
        if (whole->counters[i]->status != TARE_STATUS_UNAVAILABLE &&
            strcmp(part->counters[i]->key, "wall-time") != 0)
            row->totals.values[i] = part->counters[i]->total;
}

void tare_parts_add(struct tare_meter *meter, const struct tare_meter_reading *before,
                    const struct tare_meter_reading *after, enum tare_grain grain,
                    struct tare_profile *profile, struct tare_scope *whole,
                    struct tare_profile *parts)
{
    const struct tare_events *events = tare_meter_events(meter);
    struct tare_share *shares;
    int count = tare_meter_shares(meter, before, after, &shares);
    struct member *members = count < 0 ? NULL : calloc((size_t)count + 1, sizeof *members);
    profile->incomplete |= !members;
    for (int i = 0; members && i < count; i++)
        members[i] = member_of(&shares[i], i, grain);
    if (members)
        qsort(members, (size_t)count, sizeof *members, by_place);
    if (grain >= TARE_BY_CORE)
        whole->thread_count = 0;

    for (int first = 0, end = 0; members && first < count; first = end) {
        while (end < count && !by_place(&members[first], &members[end]))
            end++;
        struct tare_scope *part =
            tare_scope_add(parts, NULL, whole->kind, name_of(&members[first], grain, parts));
        if (!part)
            break;
        part->count = 1;
        tare_detail_set_integer(parts, &part->details.others, "cpus", end - first);
        for (int i = 0; i < events->count; i++) {
            const struct tare_event *event = &events->items[i];
            struct tare_estimate sum = event->kind == TARE_EVENT_PERF
                                           ? sum_over(members + first, end - first, event, i)
                                           : tare_meter_total(meter, before, after, i);
            if (whole->counters[i]->status == TARE_STATUS_UNAVAILABLE)
                sum = tare_unavailable(whole->counters[i]->reason);
            tare_span_counter(parts, part, event, whole->counters[i]->covers, sum);
            if (sum.status == TARE_STATUS_ESTIMATED && !parts->incomplete)
                part->counters[i]->window = event->turn + 1;
        }
        if (grain >= TARE_BY_CORE)
            add_row(part, profile, whole);
    }
    profile->incomplete |= parts->incomplete;
    free(members);
    free(shares);
}

static void add_sum(struct tare_profile *profile, struct tare_scope *scope,
                    const struct tare_counter *user, const struct tare_counter *kernel)
{
    struct tare_identity identity = tare_counter_identity(user);
    identity.key = identity.event;
    identity.privilege = TARE_PRIVILEGE_ALL;
    struct tare_counter *sum = tare_counter_add(profile, scope, identity);
    if (!sum || user->status != TARE_STATUS_MEASURED || kernel->status != TARE_STATUS_MEASURED) {
        tare_counter_withhold(profile, sum,
                              kernel->reason ? kernel->reason : "its parts were not counted whole");
        return;
    }
    sum->total = user->total + kernel->total;
    double total = (double)sum->total;
    sum->spread = (struct tare_spread){total, NAN, total, total, total, total, NAN};
    if (user->sample_count)
        tare_sample_add(profile, sum, sum->total);
}

void tare_sums_add(struct tare_profile *profile, struct tare_scope *scope)
{
    for (size_t i = 1, count = scope->counter_count; i < count; i++) {
        const struct tare_counter *user = scope->counters[i - 1], *kernel = scope->counters[i];
        if (user->privilege == TARE_PRIVILEGE_USER && kernel->privilege == TARE_PRIVILEGE_KERNEL &&
            !strcmp(user->event, kernel->event))
            add_sum(profile, scope, user, kernel);
    }
}
