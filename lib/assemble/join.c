#include "assemble/join.h"

#include "assemble/clocks.h"
#include "base/memory.h"
#include "input/backlog.h"
#include "input/formats.h"

enum {
    /* How many messages of the other log may pass while a reply waits for its request. */
    PATIENCE = 1000,
};

struct joined_log {
    struct event_sink sink;
    struct event_sink *destination;
    struct reader *reader;
    bool is_system_log;

    /* The events of the record that was read last. */
    struct event *items;
    size_t count;
    size_t capacity;
    size_t passed;
    struct arena arena;

    struct moment latest; /* as printed; an event with no time goes with the one before it */
    size_t number;
    size_t waited;
};

struct join {
    struct conversation *conversation;
    struct clocks clocks;
    struct error *error;
    struct joined_log *next; /* whose first event is due */

    struct backlog by_time; /* the other logs that have an event, if they are read by time */
    struct joined_log **items;
    size_t count;
    size_t capacity;
};

static void hold(struct event_sink *sink, const struct event *event)
{
    struct joined_log *log = (struct joined_log *)sink;

    LIST_ADD(log, *event);
    event_keep(&log->items[log->count - 1], &log->arena);
}

/* The log's next event, or NULL. */
static struct event *head_of(struct joined_log *log)
{
    while (log->passed == log->count) {
        log->passed = log->count = 0;
        arena_reset(&log->arena);
        if (!reader_advance(log->reader) && !log->count)
            return NULL;
    }
    return &log->items[log->passed];
}

static void pass_head(struct joined_log *log)
{
    log->waited = 0;
    log->destination->put(log->destination, &log->items[log->passed++]);
}

/* Reads ahead to the first event that is not a gap, passing those on, and returns its time. */
static struct moment first_time_of(struct joined_log *log)
{
    const struct event *event;

    while ((event = head_of(log)) && event->kind == EVENT_GAP && !event->when.clock)
        pass_head(log);
    return event ? event->when : (struct moment){0};
}

/* By time */

/* Moves the log's next event onto the common clock, and finds its place. */
static void schedule(struct join *join, struct joined_log *log)
{
    struct event *event = head_of(log);

    if (!event)
        return;
    if (event->when.clock)
        log->latest = clocks_adjust(&join->clocks, log->is_system_log, event);

    /* A system event waits for every message that could be within a tick of it. */
    int64_t delay = log->is_system_log ? clocks_tolerance(&join->clocks) : 0;

    backlog_insert(&join->by_time,
                   (struct backlog_item){log->latest.nanoseconds + delay, log->number, log});
}

/* Without times */

/* Lower goes first: what was asked is answered before more is asked. */
static int urgency_of(struct join *join, struct joined_log *log)
{
    const struct event *event = head_of(log);

    if (event->kind != EVENT_MESSAGE || log->waited++ > PATIENCE)
        return 0;

    return (int)conversation_readiness(join->conversation, event);
}

static struct joined_log *most_urgent(struct join *join)
{
    struct joined_log *chosen = NULL;
    int lowest = 0;

    for (size_t index = 0; index < join->count; index++) {
        struct joined_log *log = join->items[index];
        int urgency = head_of(log) ? urgency_of(join, log) : -1;

        if (urgency >= 0 && (!chosen || urgency < lowest)) {
            chosen = log;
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
    struct joined_log *log = memory_new(sizeof *log);

    *log = (struct joined_log){
        .sink = {hold},
        .destination = reader->sink,
        .reader = reader,
        .is_system_log = is_system_log,
        .number = join->count,
    };
    reader->sink = &log->sink;
    LIST_ADD(join, log);
}

void join_start(struct join *join)
{
    for (size_t index = 0; index < join->count; index++) {
        struct joined_log *log = join->items[index];
        struct moment first = first_time_of(log);

        if (head_of(log))
            clocks_add_log(&join->clocks, source_name(log->reader->source), log->is_system_log,
                           first);
    }

    if (!clocks_settle(&join->clocks, join->error) || join->clocks.untimed)
        return;

    for (size_t index = 0; index < join->count; index++)
        schedule(join, join->items[index]);
}

bool join_peek(struct join *join, struct moment *when)
{
    if (error_is_set(join->error))
        return false;

    join->next = join->clocks.untimed ? most_urgent(join) : backlog_take(&join->by_time);
    if (join->next)
        *when = join->next->latest;
    return join->next != NULL;
}

void join_pass(struct join *join)
{
    if (join->clocks.untimed) {
        pass_head(join->next);
        return;
    }

    conversation_set_tolerance(join->conversation, clocks_tolerance(&join->clocks));
    pass_head(join->next);
    schedule(join, join->next);
}

void join_run(struct join *join)
{
    /* Most runs have one log, whose events need not be copied and held. */
    if (join->count == 1 && !join->clocks.offset) {
        join->items[0]->reader->sink = join->items[0]->destination;
        while (reader_advance(join->items[0]->reader))
            continue;
        return;
    }

    join_start(join);
    for (struct moment when; join_peek(join, &when);)
        join_pass(join);
}

void join_finish(struct join *join)
{
    if (!error_is_set(join->error))
        clocks_check_overlap(&join->clocks, join->error);

    for (size_t index = 0; index < join->count; index++) {
        join->items[index]->reader->sink = join->items[index]->destination;
        free(join->items[index]->items);
        arena_free(&join->items[index]->arena);
        free(join->items[index]);
    }

    free(join->by_time.items);
    free(join->items);
    free(join);
}
