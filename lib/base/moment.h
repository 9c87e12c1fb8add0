/* A time as a log printed it: on which clock, and how finely. A zeroed struct is no time. */
#ifndef BASE_MOMENT_H
#define BASE_MOMENT_H

#include "mcpsift/bytes.h"

#define NANOSECONDS_PER_SECOND INT64_C(1000000000)
#define NANOSECONDS_PER_DAY (86400 * NANOSECONDS_PER_SECOND)

enum clock_kind {
    CLOCK_KIND_NONE,
    CLOCK_KIND_EPOCH,    /* the only kind that steps show as `time` */
    CLOCK_KIND_LOCAL,    /* a date and time with no zone, counted as if it were UTC */
    CLOCK_KIND_OF_DAY,   /* since some midnight */
    CLOCK_KIND_RELATIVE, /* since some start, such as boot */
};

/* `nanoseconds` is never negative, so the difference of two cannot overflow. */
struct moment {
    int64_t nanoseconds;
    int32_t tick; /* the nanoseconds that the last printed digit stands for */
    enum clock_kind clock;
};

/* Each takes a time from the front of `rest`, or returns false and leaves `rest` as it was. */

/* "1790000000.25", in seconds, on the given clock. */
bool moment_take_seconds(struct bytes *rest, enum clock_kind clock, struct moment *moment);

/* "14:13:20.250" */
bool moment_take_time_of_day(struct bytes *rest, struct moment *moment);

/* "2026-09-21T14:13:20.250+02:00", with a space for the T, slashes, or no zone. */
bool moment_take_date_time(struct bytes *rest, struct moment *moment);

/* A date and time, or a count since the epoch whose size tells seconds from ms, us and ns. */
bool moment_parse(struct bytes text, struct moment *moment);

/* Later or earlier by `nanoseconds`. No time if that leaves the range. */
struct moment moment_shift(struct moment moment, int64_t nanoseconds);

/* A time of day, moved past the midnights that keep it within half a day of `last` or later. */
struct moment moment_follow_days(struct moment last, struct moment time_of_day);

/* Seconds on this machine's steady clock, for measuring waits. */
double moment_steady(void);

#endif
