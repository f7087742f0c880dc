/* More events than counters: which group runs when. This is the one place where counters are
 * switched, and only while no region is open on the thread. */
#include "core/random.h"
#include "linux/regions/thread.h"

/* A turn lasts this many times as long as switching to it took. */
enum { TURN_PER_SWITCH = 130 };

/* Each round gives every turn a go, in a new order, so as not to follow a periodic workload. */
static int next_turn(struct tare_turns *turns, int count)
{
    if (turns->left == 0) {
        tare_random_order(&turns->random, turns->order, count);
        turns->left = count;
    }
    return turns->order[--turns->left];
}

static void take_next_turn(struct tare_self *self)
{
    struct tare_turns *turns = &self->turns;
    struct tare_reader *reader = &self->reader;
    int turn = next_turn(turns, reader->columns->turns);
    bool usual = !turns->shared && reader->turn != &reader->turns[turn];
    tare_long_calls_stop(self, false);
    turns->shared = false;
    self->record->tracker.turn++;

    int64_t start = tare_reader_clock(reader);
    tare_reader_choose(reader, turn);
    int64_t took = tare_reader_clock(reader) - start;
    /* One switch may be preempted: the estimate rises only slowly. */
    if (usual)
        turns->switch_time = turns->switch_time && took > turns->switch_time
                                 ? turns->switch_time + turns->switch_time / 16
                                 : took;
}

bool tare_turns_consider(struct tare_self *self, uint64_t tag, bool first_use)
{
    struct tare_turns *turns = &self->turns;
    const struct tare_tracker *tracker = &self->record->tracker;
    bool begins_outermost = tag && !(tag & TARE_TAG_END) && self->choices.depth == 0;
    bool due = begins_outermost && (tare_reader_clock(&self->reader) >= self->choices.next_turn ||
                                    self->choices.next_turn == INT64_MAX);
    bool switched = false;

    if (due || (begins_outermost && first_use)) {
        /* A region's first call may be its only one, and last as long as the program. No switch
         * could be made inside it, so for that call the kernel rotates all the turns. */
        const struct tare_node *node = tare_node_find(
            tracker->table, tracker->table_shift, tracker->root, tag & ~(uint64_t)TARE_TAG_FLAGS);
        bool first_call = !node || node->calls == 0;
        switched = first_call ? !turns->shared : due;
        if (switched && first_call) {
            tare_long_calls_start(self);
            tare_reader_choose(&self->reader, -1);
            turns->shared = true;
        } else if (switched) {
            take_next_turn(self);
        }
        int64_t least = (int64_t)(200000 / tare_timer_scale());
        int64_t length = TURN_PER_SWITCH * turns->switch_time;
        self->choices.next_turn =
            tare_reader_clock(&self->reader) + (length > least ? length : least);
    }
    if (turns->shared)
        tare_long_calls_feed(self, first_use || switched);
    return switched;
}
