#include "input/strace/clock.h"

/* The time of a line with this stamp, if it is the next one. */
static struct moment time_of(const struct strace_clock *clock, struct moment stamp)
{
    if (stamp.clock == CLOCK_KIND_RELATIVE)
        return moment_shift(stamp, clock->now.nanoseconds);

    return stamp.clock == CLOCK_KIND_OF_DAY ? moment_follow_days(clock->now, stamp) : stamp;
}

void strace_clock_advance(struct strace_clock *clock, struct moment stamp)
{
    clock->now = time_of(clock, stamp);
}

static bool is_of_file(struct bytes arguments)
{
    int64_t descriptor;

    return bytes_take_integer(&arguments, &descriptor) && bytes_starts(arguments, "</");
}

/*
 * A line is stamped when its call begins, but a read may then wait. Without -T its bytes arrived
 * by the next line. A thread that was silent for longer before the read did its waiting there, in
 * a poll, so the stamp is right.
 */
void strace_clock_time_arrival(struct strace_clock *clock, struct strace_call *call,
                               int64_t silent_since)
{
    struct source *source = call->reader->source;
    struct strace_line next;

    if (call->result.duration >= 0) {
        call->when = moment_shift(call->when, call->result.duration);
        return;
    }

    if (!call->when.clock || is_of_file(call->arguments))
        return;

    if (source_window(source).size < PREFIX_SIZE) {
        buffer_set(&clock->copy, call->arguments);
        call->arguments = buffer_bytes(&clock->copy);
    }
    strace_line_parse(bytes_head(source_peek(source, PREFIX_SIZE), PREFIX_SIZE), &next);

    struct moment later = time_of(clock, next.stamp);
    int64_t now = call->when.nanoseconds;

    if (later.clock == call->when.clock && later.nanoseconds > now &&
        later.nanoseconds - now > now - silent_since)
        call->when = later;
}
