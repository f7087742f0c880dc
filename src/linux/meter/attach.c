/* Opening counters on every target thread or CPU. */
#include "linux/events/sysfs.h"
#include "linux/meter/state.h"
#include "profile/error.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

enum { ATTEMPTS = 8, PATIENCE_STEPS = 5, PATIENCE_STEP_NS = 1000000 };

static void close_post(const struct tare_meter *meter, struct tare_post *post)
{
    for (int i = 0; post->gauges && i < meter->bundle_count; i++) {
        tare_exits_unwatch(&post->gauges[i]);
        tare_group_close(&post->gauges[i].group);
    }
    free(post->gauges);
}

void tare_meter_detach(struct tare_meter *meter)
{
    while (meter->post_count)
        close_post(meter, &meter->posts[--meter->post_count]);
    free(meter->posts);
    meter->posts = NULL;
}

static bool raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) < 0 || limit.rlim_cur == limit.rlim_max)
        return false;
    limit.rlim_cur = limit.rlim_max;
    return setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

/* A socket's counter opens on any of its CPUs, and would then be counted once for each. */
static bool applies(const struct tare_event *event, int cpu)
{
    struct tare_cpus cpus;
    return !event->obstacle && (!event->cpus[0] || (!tare_cpus_parse(&cpus, event->cpus) &&
                                                    tare_cpus_have(&cpus, cpu)));
}

static int open_gauge(struct tare_meter *meter, struct tare_post *post, int bundle_place)
{
    const struct tare_bundle *bundle = &meter->bundles[bundle_place];
    struct tare_gauge *gauge = &post->gauges[bundle_place];
    const struct tare_event *events[TARE_GROUP_MAX];
    if (!applies(&meter->events.items[bundle->places[0]], post->cpu))
        return 0;
    for (int i = 0; i < bundle->count; i++)
        events[i] = &meter->events.items[bundle->places[i]];
    bool inherit = meter->options.target == TARE_METER_PROCESSES;
    struct tare_group_options options = {.pid = post->tid,
                                         .cpu = post->cpu,
                                         .inherit = inherit,
                                         .threads_only = !meter->options.children,
                                         .exit_records = meter->options.per_thread,
                                         .guest = meter->options.guest};
    int result = tare_group_open(&gauge->group, events, bundle->count, &options);
    if (result == -EMFILE && !options.guest && raise_descriptor_limit())
        result = tare_group_open(&gauge->group, events, bundle->count, &options);
    if (result == -EINVAL && inherit && options.threads_only && !meter->post_count) {
        options.threads_only = false; /* before Linux 5.13 */
        result = tare_group_open(&gauge->group, events, bundle->count, &options);
        meter->options.children = result == 0;
    }
    if (result < 0)
        return result;
    if (inherit && options.exit_records)
        tare_exits_watch(gauge, post->tid);
    return tare_group_enable(&gauge->group, true);
}

static int denied(const struct tare_post *post, int error)
{
    if (post->cpu >= 0)
        return tare_fail(error, "not allowed to count whole CPUs; run as root, or 'sudo sysctl "
                                "kernel.perf_event_paranoid=0'");
    return tare_fail(error, "not allowed to count task %d; run as its owner or as root", post->tid);
}

/* A failure that concerns only some events becomes their obstacle, on the last attempt. */
static int add_post(struct tare_meter *meter, struct tare_post post, int wanted, bool last_attempt)
{
    post.gauges = calloc((size_t)meter->bundle_count + 1, sizeof *post.gauges);
    int result = post.gauges ? 0 : tare_fail(ENOMEM, "out of memory");
    for (int i = 0; result == 0 && i < meter->bundle_count; i++) {
        result = open_gauge(meter, &post, i);
        if (result == -EACCES || result == -EPERM) {
            result = denied(&post, -result);
        } else if (result == -EMFILE || result == -ENFILE) {
            result = tare_fail(-result,
                               "out of file descriptors after %d of %d threads or CPUs; raise "
                               "'ulimit -n' or count fewer events",
                               meter->post_count, wanted);
        } else if (result == -EINVAL && !last_attempt) {
            result = -EAGAIN; /* the thread started another while its group was half open */
        } else if (result < 0 && result != -ESRCH && result != -ENOMEM) {
            for (int member = 0; member < meter->bundles[i].count; member++)
                tare_event_refused(&meter->events.items[meter->bundles[i].places[member]], -result);
            result = 0;
        }
    }
    if (result < 0)
        close_post(meter, &post);
    else
        meter->posts[meter->post_count++] = post;
    return result == -ESRCH ? 0 : result;
}

static int make_room(struct tare_meter *meter, int posts)
{
    tare_meter_detach(meter);
    meter->posts = calloc((size_t)posts + 1, sizeof *meter->posts);
    return meter->posts ? 0 : tare_fail(ENOMEM, "out of memory");
}

static void obstruct_unopened(struct tare_meter *meter)
{
    for (int i = 0; i < meter->bundle_count; i++) {
        struct tare_event *event = &meter->events.items[meter->bundles[i].places[0]];
        bool opened = event->obstacle != TARE_OBSTACLE_NONE;
        for (int post = 0; post < meter->post_count; post++)
            opened |= meter->posts[post].gauges[i].group.count > 0;
        if (!opened)
            tare_event_obstruct(event, TARE_OBSTACLE_NO_SUCH_EVENT,
                                "it counts a whole socket, and is read on CPU %s", event->cpus);
    }
}

static int attach_cpus(struct tare_meter *meter, const char *list)
{
    struct tare_cpus online, chosen;
    int result = tare_cpus_online(&online);
    chosen = online;
    if (result == 0 && list)
        result = tare_cpus_parse(&chosen, list);
    if (result < 0)
        return result;
    int count = CPU_COUNT_S(sizeof chosen, chosen.sets);
    result = make_room(meter, count);
    for (int cpu = 0; result == 0 && cpu < TARE_MAX_CPUS; cpu++)
        if (tare_cpus_have(&chosen, cpu))
            result = tare_cpus_have(&online, cpu)
                         ? add_post(meter, (struct tare_post){.pid = -1, .tid = -1, .cpu = cpu},
                                    count, true)
                         : tare_fail(ENODEV, "CPU %d does not exist or is offline", cpu);
    if (result == 0)
        obstruct_unopened(meter);
    return result;
}

static int attach_listed(struct tare_meter *meter, const struct tare_tasks *tasks,
                         bool last_attempt)
{
    int result = make_room(meter, tasks->count);
    for (int i = 0; result == 0 && i < tasks->count; i++) {
        struct tare_post post = {.pid = tasks->items[i].pid, .tid = tasks->items[i].tid, .cpu = -1};
        if (meter->options.per_thread)
            tare_sysfs_text(post.name, sizeof post.name, "/proc/%d/comm", post.tid);
        result = add_post(meter, post, tasks->count, last_attempt);
    }
    return result;
}

/* A thread that started while counters were being opened has inherited all, some or none of them,
 * and nothing tells which. Gives how many such threads are left after a short wait. */
static int count_doubtful(const struct tare_meter *meter, const struct tare_tasks *attached)
{
    struct tare_tasks first = {0}, later = {0};
    int doubtful = tare_tasks_list(&first, meter);
    for (int step = 0; doubtful >= 0; step++) {
        doubtful = 0;
        for (int i = 0; i < first.count; i++)
            doubtful += !tare_tasks_have(attached, first.items[i].tid) &&
                        (!step || tare_tasks_have(&later, first.items[i].tid));
        if (!doubtful || step == PATIENCE_STEPS)
            break;
        nanosleep(&(struct timespec){.tv_nsec = PATIENCE_STEP_NS}, NULL);
        doubtful = tare_tasks_list(&later, meter);
    }
    free(first.items);
    free(later.items);
    return doubtful;
}

static int attach_tasks(struct tare_meter *meter)
{
    struct tare_tasks tasks = {0};
    int result = -EAGAIN;
    for (int attempt = 1; attempt <= ATTEMPTS && (result == -EAGAIN || result > 0); attempt++) {
        result = tare_tasks_list(&tasks, meter);
        if (result == 0)
            result = attach_listed(meter, &tasks, attempt == ATTEMPTS);
        if (result == 0)
            result = count_doubtful(meter, &tasks);
    }
    free(tasks.items);
    if (result < 0)
        return result;
    meter->doubtful = result;
    if (!meter->post_count || (!meter->bundle_count && tare_meter_ended(meter)))
        return tare_fail(ESRCH, "there is no %s %d",
                         meter->options.target == TARE_METER_THREADS ? "thread" : "process",
                         meter->options.ids[0]);
    return 0;
}

int tare_meter_attach(struct tare_meter *meter, const char *cpus)
{
    return meter->options.target == TARE_METER_CPUS ? attach_cpus(meter, cpus)
                                                    : attach_tasks(meter);
}
