/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A turn ends after a fixed number of blocks, or at a system call that may block. What differs from
 * run to run is when threads come back from the kernel. So the next turn is given only when every
 * thread that is away has come back or is asleep, as /proc tells; a wake-up shows there before the
 * waker's call returns. Those that came back join the queue in a fixed order. */
#include "turns.h"

enum { FUTEX_COMMAND = 127, NAP_NS = 50000, MOST_NAPS = 20000 };

struct player {
    enum { UNUSED, PLAYING, AWAY, BACK, QUEUED } state;
    Int tid, stat_fd;
    enum call { CALL_NONE, CALL_GO, CALL_CHOOSE } call; /* a futex */
    Addr futex;                                         /* that it went to wait on, or 0 */
    bool asleep; /* on that futex, and nothing that could wake it has happened since */
    bool ending;
    struct player *next;
};

static struct turns {
    Int guard;
    bool threaded;
    bool taken; /* a thread is playing or choosing */
    struct player *players, *owner, *last, *first_queued, *last_queued;
    UInt count, expected;
    Int arrivals; /* a futex */
    bool chooser_naps;
} turns;

static void lock(void)
{
    while (__atomic_exchange_n(&turns.guard, 1, __ATOMIC_ACQUIRE))
        system_call(__NR_sched_yield, 0, 0, 0, 0);
}

static void unlock(void)
{
    __atomic_store_n(&turns.guard, 0, __ATOMIC_RELEASE);
}

static void wake(void *futex)
{
    system_call(__NR_futex, (UWord)futex, VKI_FUTEX_WAKE | VKI_FUTEX_PRIVATE_FLAG, 1, 0);
}

static void sleep_while(void *futex, Int value, const struct vki_timespec *limit)
{
    system_call(__NR_futex, (UWord)futex, VKI_FUTEX_WAIT | VKI_FUTEX_PRIVATE_FLAG, value,
                (UWord)limit);
}

/* The files of /proc stay open above the descriptors that the program may use. */
static void reserve_descriptors(void)
{
    static bool done;
    struct vki_rlimit limit;
    if (done || VG_(getrlimit)(VKI_RLIMIT_NOFILE, &limit) != 0)
        return;
    done = true;
    limit.rlim_cur += VG_N_THREADS;
    if (limit.rlim_cur <= limit.rlim_max) {
        VG_(setrlimit)(VKI_RLIMIT_NOFILE, &limit);
    } else if (VG_(fd_hard_limit) >= 2 * (Int)VG_N_THREADS) {
        VG_(fd_hard_limit) -= (Int)VG_N_THREADS;
        if (VG_(fd_soft_limit) > VG_(fd_hard_limit))
            VG_(fd_soft_limit) = VG_(fd_hard_limit);
    }
}

static void open_stat(struct player *player)
{
    Int fd = player->stat_fd < 0 ? VG_(fd_open)("/proc/thread-self/stat", VKI_O_RDONLY, 0) : -1;
    if (fd < 0)
        return;
    player->stat_fd = (Int)system_call(__NR_fcntl, fd, VKI_F_DUPFD_CLOEXEC, VG_(fd_hard_limit), 0);
    VG_(close)(fd);
}

static void close_stat(struct player *player)
{
    if (player->stat_fd >= 0)
        VG_(close)(player->stat_fd);
    player->stat_fd = -1;
}

static bool is_busy_in_kernel(const struct player *player)
{
    HChar text[64];
    Word size = system_call(__NR_pread64, player->stat_fd, (UWord)text, sizeof text - 1, 0);
    text[size > 0 ? size : 0] = '\0';
    const HChar *name_end = VG_(strrchr)(text, ')');
    return name_end && (name_end[2] == 'R' || name_end[2] == 'D');
}

static bool has_gone(const struct player *player)
{
    return system_call(__NR_tgkill, VG_(getpid)(), player->tid, 0, 0) < 0;
}

static bool is_away(const struct player *player)
{
    return __atomic_load_n(&player->state, __ATOMIC_SEQ_CST) == AWAY;
}

/* Until a thread arrives, or a moment has passed. */
static void nap(Int arrivals)
{
    __atomic_store_n(&turns.chooser_naps, true, __ATOMIC_SEQ_CST);
    sleep_while(&turns.arrivals, arrivals, &(struct vki_timespec){0, NAP_NS});
    __atomic_store_n(&turns.chooser_naps, false, __ATOMIC_SEQ_CST);
}

/* True if it had to wait. The wait has an end, as the kernel may be waiting for another thread. */
static bool await_player(struct player *player)
{
    int naps = 0;
    for (; naps < MOST_NAPS; naps++) {
        Int arrivals = __atomic_load_n(&turns.arrivals, __ATOMIC_SEQ_CST);
        if (!is_away(player) || player->asleep || !is_busy_in_kernel(player))
            break;
        nap(arrivals);
    }
    lock();
    if (player->state == AWAY && player->ending && has_gone(player)) {
        close_stat(player);
        player->state = UNUSED;
    }
    player->asleep = player->state == AWAY && (player->futex || naps == MOST_NAPS);
    unlock();
    return naps > 0;
}

static void await_others(void)
{
    while (__atomic_load_n(&turns.expected, __ATOMIC_SEQ_CST))
        nap(turns.arrivals);
    await_player(turns.last);
    for (bool waited = true; waited;) {
        waited = false;
        for (UInt i = 0; i < turns.count; i++)
            waited |= is_away(&turns.players[i]) && await_player(&turns.players[i]);
    }
}

/* The thread that played last goes behind the others. */
static void queue_arrivals(void)
{
    for (UInt i = 1; i <= turns.count; i++) {
        struct player *player = &turns.players[(turns.last - turns.players + i) % turns.count];
        if (player->state != BACK)
            continue;
        player->state = QUEUED;
        player->next = NULL;
        *(turns.first_queued ? &turns.last_queued->next : &turns.first_queued) = player;
        turns.last_queued = player;
    }
}

static void call(struct player *player, enum call what)
{
    __atomic_store_n(&player->call, what, __ATOMIC_RELEASE);
    wake(&player->call);
}

static struct player *choose(void)
{
    await_others();
    lock();
    queue_arrivals();
    struct player *chosen = turns.first_queued;
    turns.first_queued = chosen->next;
    chosen->state = PLAYING;
    unlock();
    return chosen;
}

static struct player *player_of(Int tid)
{
    struct player *unused = NULL;
    for (UInt i = turns.count; i-- > 0;) {
        struct player *player = &turns.players[i];
        if (player->state == UNUSED)
            unused = player;
        else if (player->tid == tid)
            return player;
    }
    unused = unused ?: &turns.players[turns.count++];
    *unused = (struct player){.tid = tid, .stat_fd = -1};
    return unused;
}

REPLACE(void, vgModuleLocal_acquire_sched_lock, void *unused)
{
    (void)unused;
    if (!turns.threaded && turns.count) {
        turns.owner = turns.players;
        return;
    }
    Int tid = VG_(gettid)();
    lock();
    struct player *self = player_of(tid);
    bool is_new = self->state == UNUSED, first = !turns.last, chooses = !turns.taken;
    self->state = BACK;
    self->futex = 0;
    self->asleep = false;
    self->call = chooses ? CALL_CHOOSE : CALL_NONE;
    turns.taken = true;
    turns.last = turns.last ?: self;
    __atomic_fetch_sub(&turns.expected, is_new && !first, __ATOMIC_SEQ_CST);
    unlock();
    __atomic_fetch_add(&turns.arrivals, 1, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&turns.chooser_naps, __ATOMIC_SEQ_CST))
        wake(&turns.arrivals);

    for (enum call what;
         (what = __atomic_exchange_n(&self->call, 0, __ATOMIC_ACQUIRE)) != CALL_GO;) {
        if (what == CALL_NONE) {
            sleep_while(&self->call, CALL_NONE, NULL);
            continue;
        }
        struct player *chosen = choose();
        if (chosen == self)
            break;
        call(chosen, CALL_GO);
    }
    turns.owner = self;
    if (is_new && !first)
        open_stat(self);
}

REPLACE(void, vgModuleLocal_release_sched_lock, void *unused)
{
    (void)unused;
    struct player *self = turns.owner;
    turns.owner = NULL;
    if (!turns.threaded)
        return;
    lock();
    self->state = AWAY;
    turns.last = self;
    struct player *chooser = turns.first_queued;
    for (UInt i = 0; !chooser && i < turns.count; i++)
        chooser = turns.players[i].state == BACK ? &turns.players[i] : NULL;
    turns.taken = chooser;
    unlock();
    if (chooser)
        call(chooser, CALL_CHOOSE);
}

REPLACE(int, vgModuleLocal_get_sched_lock_owner, void *unused)
{
    (void)unused;
    return turns.owner ? turns.owner->tid : 0;
}

/* Also in a forked child. Threads that have ended keep their places for a moment. */
REPLACE(void *, vgModuleLocal_create_sched_lock, void)
{
    for (UInt i = 0; i < turns.count; i++)
        close_stat(&turns.players[i]);
    turns = (struct turns){
        .players =
            turns.players ?: VG_(calloc)("turns", 2UL * VG_N_THREADS, sizeof(struct player))};
    return &turns;
}

REPLACE(void, vgModuleLocal_destroy_sched_lock, void *unused)
{
    (void)unused;
}

void turns_expect_thread(void)
{
    turns.threaded = true;
    reserve_descriptors();
    open_stat(turns.owner);
    __atomic_fetch_add(&turns.expected, 1, __ATOMIC_SEQ_CST);
}

/* 0 stands for any futex. */
static void may_wake(Addr futex)
{
    lock();
    for (UInt i = 0; i < turns.count; i++)
        if (!futex || turns.players[i].futex == futex)
            turns.players[i].asleep = false;
    unlock();
}

void turns_thread_ends(ThreadId id)
{
    if (id != VG_(get_running_tid)()) {
        __atomic_fetch_sub(&turns.expected, turns.expected > 0, __ATOMIC_SEQ_CST);
        return;
    }
    turns.owner->ending = true;
    may_wake(0);
}

void turns_before_syscall(UInt number, const UWord *arguments)
{
    if (!turns.threaded)
        return;
    UWord command = arguments[1] & FUTEX_COMMAND;
    turns.owner->futex = 0;
    if (number == __NR_futex && (command == VKI_FUTEX_WAIT || command == VKI_FUTEX_WAIT_BITSET))
        turns.owner->futex = arguments[0];
    else if (number == __NR_futex)
        may_wake(command == VKI_FUTEX_WAKE || command == VKI_FUTEX_WAKE_BITSET ? arguments[0] : 0);
    else if (number == __NR_tgkill || number == __NR_tkill || number == __NR_kill ||
             number == __NR_exit_group)
        may_wake(0);
}
