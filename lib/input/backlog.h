/*
 * A bounded buffer that gives things back in order of time, for logs that are written as calls
 * end. Of equal times, the first in is the first out. A zeroed struct is empty.
 */
#ifndef INPUT_BACKLOG_H
#define INPUT_BACKLOG_H

#include "base/moment.h"

enum {
    BACKLOG_COUNT_LIMIT = 4096,
    BACKLOG_SIZE_LIMIT = 8 << 20,
};

struct backlog_item {
    int64_t time;
    uint64_t order; /* among those of one time */
    void *thing;
    size_t size;
};

struct backlog {
    struct backlog_item *items; /* a binary heap */
    size_t count;
    size_t capacity;
    size_t size;
    size_t count_limit; /* 0 for BACKLOG_COUNT_LIMIT */
    uint64_t added;
    int64_t last_added;
    int64_t last_taken;
};

/* `size` is about how much memory `thing` takes. With no time, it follows the one before. */
void backlog_add(struct backlog *backlog, struct moment when, void *thing, size_t size);

/* The same for a caller that has its own rule for equal times. */
void backlog_insert(struct backlog *backlog, struct backlog_item item);

/* Whether something is due: the buffer is past a limit, or the log is being followed. */
bool backlog_is_due(const struct backlog *backlog, bool is_live);

/* Whether something later than `when` has already been taken. */
bool backlog_is_late(const struct backlog *backlog, struct moment when);

/* Whether something is held that is no later than `when`. With no time, whether anything is. */
bool backlog_reaches(const struct backlog *backlog, struct moment when);

/* The earliest thing, or NULL. */
void *backlog_take(struct backlog *backlog);

void backlog_free(struct backlog *backlog, void (*release)(void *thing));

#endif
