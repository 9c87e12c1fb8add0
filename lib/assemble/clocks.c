#include "assemble/clocks.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/buffer.h"

enum {
    /* A system log may hold only the start-up, which ends just before the first message. */
    OVERLAP_SLACK_SECONDS = 5,

    /* Time zones lie whole quarters of an hour apart, and at most 26 hours. */
    ZONE_STEP_SECONDS = 900,
    ZONE_SPAN_SECONDS = 26 * 3600,
};

static bool has_date(struct moment moment)
{
    return moment.clock == CLOCK_KIND_EPOCH || moment.clock == CLOCK_KIND_LOCAL;
}

bool clocks_agree(struct moment first, struct moment second)
{
    return (has_date(first) && has_date(second)) || (first.clock && first.clock == second.clock);
}

static bool has_both_kinds(const struct clocks *clocks)
{
    return clocks->transcripts.name && clocks->system.name;
}

void clocks_add_log(struct clocks *clocks, const char *name, bool is_system_log,
                    struct moment first)
{
    struct clock_range *range = is_system_log ? &clocks->system : &clocks->transcripts;

    clocks->log_count++;
    if (first.clock == CLOCK_KIND_NONE)
        clocks->untimed = name;
    if (!range->name)
        *range = (struct clock_range){.name = name, .first = first, .tick = first.tick};
}

/* A time of day falls on whichever day puts it nearest to the other log. */
static void borrow_date(struct clock_range *range, const struct clock_range *other)
{
    if (range->first.clock != CLOCK_KIND_OF_DAY || !has_date(other->first))
        return;

    int64_t distance =
        other->first.nanoseconds + other->shift - range->first.nanoseconds - range->shift;

    range->shift +=
        (distance + NANOSECONDS_PER_DAY / 2) / NANOSECONDS_PER_DAY * NANOSECONDS_PER_DAY;
}

bool clocks_settle(struct clocks *clocks, struct error *error)
{
    struct clock_range *transcripts = &clocks->transcripts;
    struct clock_range *system = &clocks->system;

    if (clocks->untimed && system->name && clocks->log_count > 1)
        return error_set(error,
                         "%s: has no times, so it cannot be put in order with the other logs of "
                         "its run\nRecord with times (strace -ttt), or read each file by itself.",
                         clocks->untimed);

    transcripts->shift = clocks->offset ? *clocks->offset : 0;
    if (!has_both_kinds(clocks))
        return true;

    bool is_relative = system->first.clock == CLOCK_KIND_RELATIVE;

    if (!clocks->offset && is_relative != (transcripts->first.clock == CLOCK_KIND_RELATIVE))
        return error_set(
            error,
            "%s: its times count from an unknown start, so it cannot be joined with "
            "%s\nGive --clock-offset SECONDS, which is added to the transcript's times.",
            is_relative ? system->name : transcripts->name,
            is_relative ? transcripts->name : system->name);

    borrow_date(system, transcripts);
    borrow_date(transcripts, system);
    return true;
}

struct moment clocks_adjust(struct clocks *clocks, bool is_system_log, struct event *event)
{
    struct clock_range *range = is_system_log ? &clocks->system : &clocks->transcripts;

    event->when = moment_shift(event->when, range->shift);
    if (event->kind == EVENT_CALL)
        event->call.ended = moment_shift(event->call.ended, range->shift);
    if (event->when.clock == CLOCK_KIND_NONE)
        return event->when;

    int64_t begins = event->when.nanoseconds;
    int64_t ends = event->kind == EVENT_CALL && event->call.ended.nanoseconds > begins
                       ? event->call.ended.nanoseconds
                       : begins;

    if (!range->has_events || begins < range->earliest)
        range->earliest = begins;
    if (!range->has_events || ends > range->latest)
        range->latest = ends;
    if (event->when.tick < range->tick)
        range->tick = event->when.tick;

    range->has_events = true;
    return event->when;
}

int64_t clocks_tolerance(const struct clocks *clocks)
{
    int32_t transcripts = clocks->transcripts.tick;
    int32_t coarser = transcripts > clocks->system.tick ? transcripts : clocks->system.tick;

    if (!has_both_kinds(clocks))
        return 0;
    return coarser > 0 ? coarser : 1;
}

static void suggest_offset(struct buffer *advice, int64_t apart, int64_t given)
{
    int64_t half_step = apart < 0 ? -ZONE_STEP_SECONDS / 2 : ZONE_STEP_SECONDS / 2;
    int64_t zone = (apart + given + half_step) / ZONE_STEP_SECONDS * ZONE_STEP_SECONDS;

    if (zone && zone != given && llabs(zone) <= ZONE_SPAN_SECONDS)
        buffer_printf(advice,
                      "That is likely a time-zone difference of %c%02lld:%02lld. If so, give "
                      "--clock-offset %" PRId64 ".",
                      zone < 0 ? '-' : '+', llabs(zone) / 3600, llabs(zone) / 60 % 60, zone);
    else
        buffer_printf(advice,
                      "No time-zone difference fits. If they are of one run, give about "
                      "--clock-offset %" PRId64 ", which is added to the transcript's times.",
                      apart + given);
}

bool clocks_check_overlap(const struct clocks *clocks, struct error *error)
{
    const struct clock_range *transcripts = &clocks->transcripts;
    const struct clock_range *system = &clocks->system;
    const int64_t slack = OVERLAP_SLACK_SECONDS * NANOSECONDS_PER_SECOND;

    if (!has_both_kinds(clocks) || (transcripts->has_events && system->has_events &&
                                    transcripts->earliest - system->latest <= slack &&
                                    system->earliest - transcripts->latest <= slack))
        return true;

    int64_t apart = (system->earliest - transcripts->earliest) / NANOSECONDS_PER_SECOND;
    struct buffer advice = {0};

    suggest_offset(&advice, apart, clocks->offset ? *clocks->offset / NANOSECONDS_PER_SECOND : 0);
    error_set(error, "the clocks of %s and %s do not overlap: they begin %lld seconds apart\n%s",
              transcripts->name, system->name, llabs(apart), buffer_string(&advice));
    buffer_free(&advice);
    return false;
}
