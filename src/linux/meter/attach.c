/* Opening counters on every target thread or CPU. */
#include "base/error.h"
#include "linux/events/sysfs.h"
#include "linux/meter/state.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { ATTEMPTS = 8, PATIENCE_STEPS = 5, PATIENCE_STEP_NS = 1000000, MOST_SHARES = 4096 };

static void close_post(const struct tare_meter *meter, struct tare_post *post)
{
    for (int i = 0; post->gauges && i < meter->bundle_count; i++)
        tare_group_close(&post->gauges[i].group);
    tare_activity_close(&post->activity, meter->owner != getpid());
    free(post->gauges);
    post->gauges = NULL;
}

void tare_meter_detach(struct tare_meter *meter)
{
    while (meter->post_count)
        close_post(meter, &meter->posts[--meter->post_count]);
}

static int make_room(struct tare_meter *meter)
{
    if (meter->post_count < meter->post_room)
        return 0;
    size_t room = 2 * (size_t)meter->post_room + 1, events = (size_t)meter->events.count;
    struct tare_post *posts = reallocarray(meter->posts, room, sizeof *posts);
    if (posts)
        meter->posts = posts;
    struct tare_estimator *sums =
        posts ? reallocarray(meter->sums, room * events + 1, sizeof *sums) : NULL;
    if (!sums)
        return tare_no_memory();
    memset(sums + meter->post_room * events, 0, (room - meter->post_room) * events * sizeof *sums);
    meter->sums = sums;
    meter->post_room = (int)room;
    return 0;
}

/* Readies the next post, which counts as one only when the caller raises post_count. */
static struct tare_post *begin_post(struct tare_meter *meter, struct tare_task task, int cpu)
{
    if (make_room(meter) < 0)
        return NULL;
    struct tare_post *post = &meter->posts[meter->post_count];
    *post = (struct tare_post){.pid = task.pid, .tid = task.tid, .cpu = cpu};
    if ((meter->options.per_thread || meter->options.skips_idle) && cpu < 0)
        tare_sysfs_text(post->name, sizeof post->name, "/proc/%d/comm", task.tid);
    post->gauges = calloc((size_t)meter->bundle_count + 1, sizeof *post->gauges);
    return post->gauges ? post : NULL;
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
    bool inherit = meter->options.target == TARE_METER_PROCESSES && !meter->total_posts;
    struct tare_group_options options = {.pid = post->tid,
                                         .cpu = post->cpu,
                                         .inherit = inherit,
                                         .enable_on_exec = meter->options.from_exec,
                                         .threads_only = !meter->options.children,
                                         .guest = meter->options.guest};
    if (meter->options.cgroup) {
        options.pid = *meter->options.cgroup;
        options.cgroup = true;
    }
    int result = tare_group_open(&gauge->group, events, bundle->count, &options);
    if (result == -EMFILE && !options.guest && raise_descriptor_limit())
        result = tare_group_open(&gauge->group, events, bundle->count, &options);
    if (result == -EINVAL && inherit && options.threads_only && !meter->post_count) {
        options.threads_only = false; /* before Linux 5.13 */
        result = tare_group_open(&gauge->group, events, bundle->count, &options);
        meter->options.children = result == 0;
    }
    return result < 0 || options.enable_on_exec ? result : tare_group_enable(&gauge->group, true);
}

static int denied(const struct tare_post *post, int error)
{
    if (post->cpu >= 0)
        return tare_fail(error, "not allowed to count whole CPUs; run as root, or 'sudo sysctl "
                                "kernel.perf_event_paranoid=0'");
    return tare_fail(error, "not allowed to count task %d; run as its owner or as root", post->tid);
}

/* A failure that concerns only some events becomes their obstacle, on the last attempt. */
static int add_post(struct tare_meter *meter, struct tare_task task, int cpu, int wanted,
                    bool last_attempt)
{
    struct tare_post *post = begin_post(meter, task, cpu);
    if (!post)
        return tare_no_memory();
    if (meter->options.skips_idle && meter->bundle_count)
        tare_activity_open(&post->activity, post->tid);
    int result = 0;
    for (int i = 0; result == 0 && i < meter->bundle_count; i++) {
        result = open_gauge(meter, post, i);
        if (result == -EACCES || result == -EPERM) {
            result = denied(post, -result);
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
        close_post(meter, post);
    else
        meter->post_count++;
    return result == -ESRCH ? 0 : result;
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

    for (int cpu = 0; result == 0 && cpu < TARE_MAX_CPUS; cpu++)
        if (tare_cpus_have(&chosen, cpu))
            result = tare_cpus_have(&online, cpu)
                         ? add_post(meter, (struct tare_task){-1, -1}, cpu, count, true)
                         : tare_fail(ENODEV, "CPU %d does not exist or is offline", cpu);
    if (result == 0)
        obstruct_unopened(meter);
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
        tare_meter_detach(meter);
        for (int i = 0; result == 0 && i < tasks.count; i++)
            result = add_post(meter, tasks.items[i], -1, tasks.count, attempt == ATTEMPTS);
        result = result ?: count_doubtful(meter, &tasks);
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
    int result =
        meter->options.target == TARE_METER_CPUS ? attach_cpus(meter, cpus) : attach_tasks(meter);
    meter->total_posts = meter->post_count;
    return result;
}

static int add_share_post(struct tare_meter *meter, struct tare_task task)
{
    struct tare_post *post = begin_post(meter, task, -1);
    if (!post)
        return tare_no_memory();
    for (int i = 0; i < meter->bundle_count; i++)
        if (open_gauge(meter, post, i) < 0) {
            close_post(meter, post);
            return 0;
        }
    meter->post_count++;
    return 0;
}

int tare_meter_greet_threads(struct tare_meter *meter)
{
    struct tare_tasks last = meter->listed;
    meter->listed = meter->seen;
    meter->seen = last;
    int result = tare_tasks_list(&meter->listed, meter);
    if (result < 0) {
        meter->seen = meter->listed;
        meter->listed = last;
        return result == -ENOMEM ? result : 0;
    }
    for (int i = 0; i < meter->listed.count; i++)
        if (!tare_tasks_have(&meter->seen, meter->listed.items[i].tid) &&
            meter->post_count - meter->total_posts < MOST_SHARES)
            result = add_share_post(meter, meter->listed.items[i]) ?: result;
    return result;
}

void tare_meter_dismiss_threads(struct tare_meter *meter)
{
    for (int i = meter->total_posts; i < meter->post_count; i++) {
        struct tare_post *post = &meter->posts[i];
        if (!post->gone && !tare_tasks_have(&meter->listed, post->tid)) {
            close_post(meter, post);
            post->gone = meter->readings;
        }
    }
}
