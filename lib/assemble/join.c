#include "assemble/join.h"

#include "assemble/clocks.h"
#include "base/memory.h"

enum {
    /* How many messages of the other log may pass while a reply waits for its request. */
    PATIENCE = 1000,
};

struct held {
    struct event event;
    struct arena arena;
    struct held *next;
};

struct lane {
    struct event_sink sink;
    struct event_sink *destination;
    struct reader *reader;
    struct join *join;
    bool is_system_log;
    bool exhausted;

    struct held *first;
    struct held *last;
    struct moment latest; /* as printed; an event with no time goes with the one before it */
    size_t number;
    int64_t order;
    size_t waited;
};

struct join {
    struct conversation *conversation;
    struct clocks clocks;
    struct error *error;
    struct held *spare;
    struct lane *next; /* whose first event is due */

    /* While the logs are read by time, a heap with the earliest first. */
    struct lane **items;
    size_t count;
    size_t capacity;
};

static void hold(struct event_sink *sink, const struct event *event)
{
    struct lane *lane = (struct lane *)sink;
    struct held *held = lane->join->spare ? lane->join->spare : memory_new(sizeof *held);

    lane->join->spare = held->next;
    arena_reset(&held->arena);
    held->event = *event;
    held->next = NULL;
    event_keep(&held->event, &held->arena);

    *(lane->last ? &lane->last->next : &lane->first) = held;
    lane->last = held;
}

static bool read_on(struct lane *lane)
{
    if (!lane->exhausted)
        lane->exhausted = !reader_advance(lane->reader);
    return !lane->exhausted;
}

/* The lane's next event, or NULL. */
static struct event *head_of(struct lane *lane)
{
    while (!lane->first && read_on(lane))
        continue;
    return lane->first ? &lane->first->event : NULL;
}

static void pass_head(struct lane *lane)
{
    struct held *held = lane->first;

    lane->first = held->next;
    if (!lane->first)
        lane->last = NULL;
    lane->waited = 0;

    lane->destination->put(lane->destination, &held->event);
    held->next = lane->join->spare;
    lane->join->spare = held;
}

/* Reads ahead to the first event that is not a gap, passing those on, and returns its time. */
static struct moment first_time_of(struct lane *lane)
{
    const struct event *event;

    while ((event = head_of(lane)) && event->kind == EVENT_GAP && !event->when.clock)
        pass_head(lane);
    return event ? event->when : (struct moment){0};
}

/* By time */

static bool is_before(const struct lane *left, const struct lane *right)
{
    return left->order != right->order ? left->order < right->order : left->number < right->number;
}

static void sift_down(struct join *join, size_t count, size_t index)
{
    for (size_t child; (child = 2 * index + 1) < count; index = child) {
        struct lane *parent = join->items[index];

        if (child + 1 < count && is_before(join->items[child + 1], join->items[child]))
            child++;
        if (!is_before(join->items[child], parent))
            return;

        join->items[index] = join->items[child];
        join->items[child] = parent;
    }
}

/* Moves the lane's next event onto the common clock, and finds its place. An ended lane is last. */
static void schedule(struct join *join, struct lane *lane)
{
    struct event *event = head_of(lane);

    if (!event) {
        lane->order = INT64_MAX;
        return;
    }

    if (event->when.clock)
        lane->latest = clocks_adjust(&join->clocks, lane->is_system_log, event);
    lane->order = lane->latest.nanoseconds;

    /* A system event waits for every message that could be within a tick of it. */
    if (lane->is_system_log)
        lane->order += clocks_tolerance(&join->clocks);
}

static void start_by_time(struct join *join)
{
    for (size_t index = 0; index < join->count; index++)
        schedule(join, join->items[index]);
    for (size_t index = join->count; index-- > 0;)
        sift_down(join, join->count, index);
}

static void pass_earliest(struct join *join)
{
    conversation_set_tolerance(join->conversation, clocks_tolerance(&join->clocks));
    pass_head(join->items[0]);
    schedule(join, join->items[0]);
    sift_down(join, join->count, 0);
}

/* Without times */

/* Lower goes first: what was asked is answered before more is asked. */
static int urgency_of(struct join *join, struct lane *lane)
{
    const struct event *event = &lane->first->event;

    if (event->kind != EVENT_MESSAGE || lane->waited++ > PATIENCE)
        return 0;

    return (int)conversation_readiness(join->conversation, event);
}

static struct lane *most_urgent(struct join *join)
{
    struct lane *chosen = NULL;
    int lowest = 0;

    for (size_t index = 0; index < join->count; index++) {
        struct lane *lane = join->items[index];
        int urgency = head_of(lane) ? urgency_of(join, lane) : -1;

        if (urgency >= 0 && (!chosen || urgency < lowest)) {
            chosen = lane;
            lowest = urgency;
        }
    }
    return chosen;
}

struct join *join_new(struct conversation *conversation, const int64_t *offset, struct error *error)
{
    struct join *join = memory_new(sizeof *join);

    join->conversation = conversation;
    join->clocks.offset = offset;
    join->error = error;
    return join;
}

void join_add(struct join *join, struct reader *reader, bool is_system_log)
{
    struct lane *lane = memory_new(sizeof *lane);

    *lane = (struct lane){
        .sink = {hold},
        .destination = reader->sink,
        .reader = reader,
        .join = join,
        .is_system_log = is_system_log,
        .number = join->count,
    };
    reader->sink = &lane->sink;
    LIST_ADD(join, lane);
}

void join_start(struct join *join)
{
    for (size_t index = 0; index < join->count; index++) {
        struct lane *lane = join->items[index];
        struct moment first = first_time_of(lane);

        if (lane->first)
            clocks_add_log(&join->clocks, source_name(lane->reader->source), lane->is_system_log,
                           first);
    }

    if (clocks_settle(&join->clocks, join->error) && !join->clocks.untimed)
        start_by_time(join);
}

bool join_peek(struct join *join, struct moment *when)
{
    if (!join->count || error_is_set(join->error))
        return false;

    join->next = join->clocks.untimed ? most_urgent(join) : join->items[0];
    if (!join->next || !join->next->first)
        return false;

    *when = join->next->latest;
    return true;
}

void join_pass(struct join *join)
{
    if (join->clocks.untimed)
        pass_head(join->next);
    else
        pass_earliest(join);
}

void join_run(struct join *join)
{
    /* Most runs have one log, whose events need not be copied and held. */
    if (join->count == 1 && !join->clocks.offset) {
        join->items[0]->reader->sink = join->items[0]->destination;
        while (read_on(join->items[0]))
            continue;
        return;
    }

    join_start(join);
    for (struct moment when; join_peek(join, &when);)
        join_pass(join);
}

static void free_held(struct held *held)
{
    while (held) {
        struct held *next = held->next;

        arena_free(&held->arena);
        free(held);
        held = next;
    }
}

void join_finish(struct join *join)
{
    if (!error_is_set(join->error))
        clocks_check_overlap(&join->clocks, join->error);

    for (size_t index = 0; index < join->count; index++) {
        join->items[index]->reader->sink = join->items[index]->destination;
        free_held(join->items[index]->first);
        free(join->items[index]);
    }

    free_held(join->spare);
    free(join->items);
    free(join);
}
