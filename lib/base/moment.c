#include "base/moment.h"
#include "base/ascii.h"

#include <ctype.h>
#include <time.h>

/* The year 2223. With any shift that a user would give, it stays far from overflow. */
#define LATEST_SECOND INT64_C(8000000000)

static bool starts_with_digit(struct bytes text)
{
    return text.size && isdigit((unsigned char)text.data[0]);
}

/* Takes exactly `width` digits. */
static bool take_field(struct bytes *rest, size_t width, int highest, int *field)
{
    int64_t value;

    if (rest->size < width || !starts_with_digit(*rest) ||
        !bytes_to_integer(bytes_head(*rest, width), &value) || value > highest)
        return false;

    *field = (int)value;
    *rest = bytes_from(*rest, width);
    return true;
}

/* Makes a moment of `seconds` and of the fraction at the front of `rest`, if there is one. */
static struct moment take_fraction(struct bytes *rest, int64_t seconds, enum clock_kind clock,
                                   const char *marks)
{
    /* By the number of digits. Every line of a trace has a time, and division is slow. */
    static const int32_t ticks[] = {1000000000, 100000000, 10000000, 1000000, 100000,
                                    10000,      1000,      100,      10,      1};
    struct bytes digits = bytes_from(*rest, 1);
    int64_t fraction = 0;
    size_t count = 0;

    if (starts_with_digit(digits) && is_one_of(rest->data[0], marks)) {
        for (; starts_with_digit(digits); digits = bytes_from(digits, 1)) {
            if (count + 1 < COUNT_OF(ticks)) {
                fraction = 10 * fraction + (digits.data[0] - '0');
                count++;
            }
        }
        *rest = digits;
    }
    return (struct moment){seconds * NANOSECONDS_PER_SECOND + fraction * ticks[count], ticks[count],
                           clock};
}

bool moment_take_seconds(struct bytes *rest, enum clock_kind clock, struct moment *moment)
{
    struct bytes text = *rest;
    int64_t seconds;

    if (!starts_with_digit(text) || !bytes_take_integer(&text, &seconds) || seconds > LATEST_SECOND)
        return false;

    *moment = take_fraction(&text, seconds, clock, ".");
    *rest = text;
    return true;
}

bool moment_take_time_of_day(struct bytes *rest, struct moment *moment)
{
    struct bytes text = *rest;
    int hour, minute, second;

    if (!take_field(&text, 2, 23, &hour) || !bytes_skip(&text, ":") ||
        !take_field(&text, 2, 59, &minute) || !bytes_skip(&text, ":") ||
        !take_field(&text, 2, 60, &second))
        return false;

    /* Python's logging and ISO 8601 allow a comma. */
    *moment = take_fraction(&text, hour * 3600 + minute * 60 + second, CLOCK_KIND_OF_DAY, ".,");
    *rest = text;
    return true;
}

static bool take_date(struct bytes *rest, int64_t *seconds)
{
    struct tm date = {0};

    if (!take_field(rest, 4, 2200, &date.tm_year) ||
        !(bytes_skip(rest, "-") || bytes_skip(rest, "/")) ||
        !take_field(rest, 2, 12, &date.tm_mon) ||
        !(bytes_skip(rest, "-") || bytes_skip(rest, "/")) ||
        !take_field(rest, 2, 31, &date.tm_mday))
        return false;

    date.tm_year -= 1900;
    date.tm_mon -= 1;
    *seconds = timegm(&date);
    return *seconds >= 0;
}

/* Gives the seconds by which the zone is ahead of UTC. */
static bool take_zone(struct bytes *rest, int64_t *offset)
{
    struct bytes text = *rest;
    int hours, minutes = 0;

    *offset = 0;
    if (bytes_skip(rest, "Z") || bytes_skip(rest, "z") || bytes_skip(rest, " UTC"))
        return true;

    bytes_skip(&text, " ");

    bool behind = bytes_skip(&text, "-");

    if (!(behind || bytes_skip(&text, "+")) || !take_field(&text, 2, 14, &hours))
        return false;

    struct bytes after_hours = text;

    bytes_skip(&text, ":");
    *rest = take_field(&text, 2, 59, &minutes) ? text : after_hours;
    *offset = (behind ? -1 : 1) * (int64_t)(hours * 3600 + minutes * 60);
    return true;
}

bool moment_take_date_time(struct bytes *rest, struct moment *moment)
{
    struct bytes text = *rest;
    struct moment time;
    int64_t midnight, offset;

    if (!take_date(&text, &midnight) || !(bytes_skip(&text, "T") || bytes_skip(&text, " ")) ||
        !moment_take_time_of_day(&text, &time))
        return false;

    time.clock = take_zone(&text, &offset) ? CLOCK_KIND_EPOCH : CLOCK_KIND_LOCAL;
    *moment = moment_shift(time, (midnight - offset) * NANOSECONDS_PER_SECOND);
    *rest = text;
    return true;
}

static bool parse_count(struct bytes text, struct moment *moment)
{
    int64_t count;
    int64_t per_second = 1;

    if (!starts_with_digit(text) || !bytes_take_integer(&text, &count))
        return false;

    while (count / per_second > LATEST_SECOND && per_second < NANOSECONDS_PER_SECOND)
        per_second *= 1000;

    struct moment fraction = take_fraction(&text, 0, CLOCK_KIND_EPOCH, ".");
    int64_t tick = fraction.tick / per_second;

    if (text.size || count / per_second > LATEST_SECOND)
        return false;

    *moment = (struct moment){
        count * (NANOSECONDS_PER_SECOND / per_second) + fraction.nanoseconds / per_second,
        tick ? (int32_t)tick : 1,
        CLOCK_KIND_EPOCH,
    };
    return true;
}

bool moment_parse(struct bytes text, struct moment *moment)
{
    text = bytes_trim(text);
    return moment_take_date_time(&text, moment) || parse_count(text, moment);
}

struct moment moment_shift(struct moment moment, int64_t nanoseconds)
{
    if (moment.clock == CLOCK_KIND_NONE ||
        __builtin_add_overflow(moment.nanoseconds, nanoseconds, &moment.nanoseconds) ||
        moment.nanoseconds < 0)
        return (struct moment){0};

    return moment;
}

struct moment moment_follow_days(struct moment last, struct moment time_of_day)
{
    int64_t behind = last.nanoseconds - time_of_day.nanoseconds;
    int64_t days = (behind / (NANOSECONDS_PER_DAY / 2) + 1) / 2;

    return moment_shift(time_of_day, days * NANOSECONDS_PER_DAY);
}

double moment_steady(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / NANOSECONDS_PER_SECOND;
}
