#include "judge/compare/incidental.h"

#include <math.h>

#include "base/ascii.h"
#include "base/memory.h"
#include "base/moment.h"
#include "base/pattern.h"

enum {
    WORD_LIMIT = 64,
    CONTEXT_SIZE = 32,
    MINUTE_SIZE = sizeof "16:23" - 1,

    /* A smaller number is as likely a count. */
    UNLABELLED_PID_MINIMUM = 100,

    /* In seconds. */
    MINUTE = 60,
    ZONE_STEP = 15 * MINUTE,
    DAY = 24 * 60 * MINUTE,
    YEAR = 366 * DAY,
    LEAST_SLACK = 5,
};

/* A pattern sees the word between these marks, with some of the text around it. */
#define OPEN "\x01"
#define CLOSE "\x02"
#define LABELS "\\W{1,4}" OPEN

/* Both words must match one row. Its first group is a fixed part, which must be the same. */
static const struct excuse {
    enum leniency needs;
    const char *pattern;
} excuses[] = {
    /* A process id that is called one. */
    {LENIENCY_BY_EVIDENCE, "(?:Pid|(?i:(?<![a-z])p?pid|process.?id))s?" LABELS "\\d+" CLOSE},

    /* A UUID of a random or timed version. Those of versions 3 and 5 stand for a name. */
    {LENIENCY_BY_LOOKS, "(?i)" OPEN "([\\w-]*?)[0-9a-f]{8}(-?)[0-9a-f]{4}\\2[1467][0-9a-f]{3}\\2"
                        "[89ab][0-9a-f]{3}\\2[0-9a-f]{12}" CLOSE},

    /* The id of a request or a trace, which an ordinary word is not. */
    {LENIENCY_BY_LOOKS, "(?i:(?:request|trace|span|correlation).?id)" LABELS
                        "(?:[\\w-]*(?:\\d|[a-z][A-Z])|[a-f]+" CLOSE ")"},

    /* A jumble that is called an id, unless it has the length of a digest of some content. */
    {LENIENCY_BY_LOOKS, "(?:(?<![a-z])id|Id|ID)" LABELS "(?![0-9a-f]{40,}" CLOSE ")(?=[\\w-]{8})"
                        "([a-z]{3,}_)?+[\\w-]*(?:\\d[A-Za-z]|[a-z][A-Z]{2})"},

    /* The same once redaction has replaced it. */
    {LENIENCY_BY_LOOKS,
     "(?:(?<![a-z])id|Id|ID)\\W{1,4}\\[" OPEN "([a-z0-9-]+-)[0-9a-f]+" CLOSE "]"},

    /* How long something took, and not "took 3 files". */
    {LENIENCY_BY_LOOKS,
     "(?i)(?:elapsed|took|latency|uptime|duration_?ms|"
     "(?:execution|processing|query|response)_?time)\\w*" LABELS "[\\d.]+([mun]?s)?" CLOSE
     "(?(1)|(?! (?![mun]?s\\b|(?:milli|micro|nano|m)?sec|min)[a-z]))"},
    {LENIENCY_BY_LOOKS, "\\bin " OPEN "[\\d.]+(?:(?:[mun]s|\\.\\d+s)" CLOSE "|" CLOSE " ms\\b)"},

    /* A port that the kernel chose. */
    {LENIENCY_BY_LOOKS,
     "(?:localhost|127\\.0\\.0\\.1|\\[::1]):" OPEN "(?:32[7-9]|3[3-9]\\d|[4-6]\\d\\d)\\d\\d" CLOSE},

    /* A name from mkstemp and its like. */
    {LENIENCY_BY_LOOKS, "/tmp/(?:tmp\\." OPEN "|" OPEN "tmp)\\w{6,}" CLOSE},
    {LENIENCY_BY_LOOKS, "/tmp/" OPEN "([A-Za-z-]+[-_])(?=\\w{6})\\w*(?:\\d[A-Za-z]|[a-z][A-Z])"},
};

struct incidental {
    const struct names *names;
    struct pattern *patterns[COUNT_OF(excuses)]; /* each is compiled when it is first needed */
    struct buffer texts[2];
    struct buffer subjects[2];
};

/* A place in one side's text. */
struct word_cursor {
    const struct occurrence *occurrence;
    struct bytes text;
    struct bytes rest;
    struct bytes word;
    struct moment moment; /* if the word is a date and time, or a time of day */
};

struct incidental *incidental_new(const struct names *names)
{
    struct incidental *incidental = memory_new(sizeof *incidental);

    incidental->names = names;
    return incidental;
}

void incidental_free(struct incidental *incidental)
{
    for (size_t row = 0; row < COUNT_OF(excuses); row++)
        pattern_free(incidental->patterns[row]);

    for (size_t side = 0; side < 2; side++) {
        buffer_free(&incidental->texts[side]);
        buffer_free(&incidental->subjects[side]);
    }
    free(incidental);
}

static bool continues_word(struct bytes text, size_t place)
{
    char byte = text.data[place];

    if (byte == '.')
        return place && place + 1 < text.size && is_digit(text.data[place - 1]) &&
               is_digit(text.data[place + 1]);

    return is_alphanumeric(byte) || byte == '_' || byte == '-';
}

/* "16:23", as ls prints it, at the front of `text`: its seconds since midnight, or else NAN. */
static double minute_at(struct bytes text)
{
    int64_t hour, minute;

    if (text.size < MINUTE_SIZE || text.data[2] != ':' ||
        (text.size > MINUTE_SIZE && is_digit(text.data[MINUTE_SIZE])) ||
        !bytes_to_integer(bytes_head(text, 2), &hour) ||
        !bytes_to_integer(bytes_from(bytes_head(text, MINUTE_SIZE), 3), &minute))
        return NAN;

    return (double)(hour * 60 + minute) * MINUTE;
}

/* Takes a time, a word or else one byte. */
static void advance(struct word_cursor *cursor)
{
    struct bytes start = cursor->rest;
    size_t size = 0;

    cursor->moment = (struct moment){0};
    if (is_digit(start.data[0]) && (moment_take_date_time(&cursor->rest, &cursor->moment) ||
                                    moment_take_time_of_day(&cursor->rest, &cursor->moment))) {
        cursor->word = bytes_head(start, start.size - cursor->rest.size);
        return;
    }

    if (!isnan(minute_at(start)))
        size = MINUTE_SIZE;
    while (size < start.size && continues_word(start, size))
        size++;

    cursor->word = bytes_head(start, size ? size : 1);
    cursor->rest = bytes_from(start, cursor->word.size);
}

static double seconds_of(struct moment moment)
{
    return (double)moment.nanoseconds / (double)NANOSECONDS_PER_SECOND;
}

/* A bare number is a time only if, counted from the epoch, it lies near the run. */
static struct moment moment_of(const struct word_cursor *cursor)
{
    struct moment moment = cursor->moment;

    if (!moment.clock && moment_parse(cursor->word, &moment) &&
        !(fabs(seconds_of(moment) - cursor->occurrence->time) < YEAR))
        return (struct moment){0};

    return moment;
}

/* A result may have been made at any time in its run. */
static double slack_of(const struct word_cursor pair[2])
{
    return LEAST_SLACK +
           fmin(fmax(pair[0].occurrence->run_length, pair[1].occurrence->run_length), MINUTE);
}

/*
 * The two times are as far apart as the two calls, whatever the zone, and also if they lie ahead as
 * an expiry does. With no clock in the recordings, they only have to look like readings of one.
 */
static bool are_clock_readings(const struct word_cursor pair[2], enum leniency leniency)
{
    const struct occurrence *first = pair[0].occurrence;
    const struct occurrence *second = pair[1].occurrence;
    struct moment left = moment_of(&pair[0]);
    struct moment right = moment_of(&pair[1]);
    double shift = seconds_of(right) - seconds_of(left);
    double drift = shift - (second->time - first->time);

    if (!left.clock || left.clock != right.clock)
        return false;

    if (isnan(drift))
        return leniency == LENIENCY_BY_LOOKS && fabs(shift) < DAY &&
               (left.nanoseconds % (MINUTE * NANOSECONDS_PER_SECOND) ||
                right.nanoseconds % (MINUTE * NANOSECONDS_PER_SECOND));

    if (left.clock == CLOCK_KIND_OF_DAY)
        drift = remainder(drift, DAY);

    return fabs(drift) <= slack_of(pair);
}

/* Whole minutes are too coarse to compare by their distance, so each must be its call's own. */
static bool are_current_minutes(const struct word_cursor pair[2])
{
    double offsets[2];

    for (size_t side = 0; side < 2; side++) {
        if (pair[side].word.size != MINUTE_SIZE)
            return false;
        offsets[side] = minute_at(pair[side].word) + MINUTE / 2.0 - pair[side].occurrence->time;
    }

    double zone = offsets[0] - remainder(offsets[0], ZONE_STEP);
    double reach = MINUTE / 2.0 + slack_of(pair);

    return fabs(offsets[0] - zone) <= reach && fabs(remainder(offsets[1] - zone, DAY)) <= reach;
}

static bool is_own_pid(const struct word_cursor *cursor)
{
    int64_t pid;

    return bytes_to_integer(cursor->word, &pid) && pid >= UNLABELLED_PID_MINIMUM &&
           table_find(cursor->occurrence->pids, TABLE_KEY(pid));
}

static void write_subject(struct buffer *subject, const struct word_cursor *cursor)
{
    struct bytes before = bytes_between(cursor->text.data, cursor->word.data);

    buffer_set(subject,
               bytes_from(before, before.size > CONTEXT_SIZE ? before.size - CONTEXT_SIZE : 0));
    buffer_add_string(subject, OPEN);
    buffer_add(subject, cursor->word);
    buffer_add_string(subject, CLOSE);
    buffer_add(subject, bytes_head(cursor->rest, CONTEXT_SIZE));
}

static bool fit_row(struct incidental *incidental, size_t row)
{
    struct bytes fixed[2];

    if (!incidental->patterns[row]) {
        struct error error = {0};

        incidental->patterns[row] =
            memory_require(pattern_new(bytes_of(excuses[row].pattern), 0, &error));
    }

    for (size_t side = 0; side < 2; side++) {
        if (pattern_search(incidental->patterns[row], buffer_bytes(&incidental->subjects[side]),
                           0) != PATTERN_MATCH)
            return false;

        fixed[side] = pattern_group(incidental->patterns[row], 1);
    }
    return bytes_equal(fixed[0], fixed[1]);
}

static bool is_excused(struct incidental *incidental, const struct word_cursor pair[2],
                       enum leniency leniency)
{
    if (pair[0].word.size > WORD_LIMIT || pair[1].word.size > WORD_LIMIT)
        return false;

    if (are_clock_readings(pair, leniency) || are_current_minutes(pair) ||
        (is_own_pid(&pair[0]) && is_own_pid(&pair[1])))
        return true;

    for (size_t side = 0; side < 2; side++)
        write_subject(&incidental->subjects[side], &pair[side]);

    for (size_t row = 0; row < COUNT_OF(excuses); row++) {
        if (leniency >= excuses[row].needs && fit_row(incidental, row))
            return true;
    }
    return false;
}

/* The key goes before the value, as a label would in prose. */
static struct word_cursor begin(const struct names *names, struct buffer *text, struct bytes key,
                                const struct occurrence *occurrence)
{
    buffer_set(text, bytes_head(key, WORD_LIMIT));
    buffer_add_string(text, ": ");

    size_t start = text->size;

    if (json_is_number(occurrence->value))
        tree_write(text, occurrence->value, 0);
    else
        names_write(names, text, tree_text(occurrence->value));

    return (struct word_cursor){
        .occurrence = occurrence,
        .text = buffer_bytes(text),
        .rest = bytes_from(buffer_bytes(text), start),
    };
}

/* A text that holds the marks could pass any word off as another. */
static bool holds_mark(const struct word_cursor *cursor)
{
    return bytes_contains(cursor->text, OPEN);
}

bool incidental_explains(struct incidental *incidental, struct bytes key,
                         const struct occurrence sides[2], enum leniency leniency)
{
    bool strings = json_is_string(sides[0].value) && json_is_string(sides[1].value);
    bool numbers = json_is_number(sides[0].value) && json_is_number(sides[1].value);

    if (leniency == LENIENCY_NONE || !(strings || numbers))
        return false;

    struct word_cursor pair[] = {
        begin(incidental->names, &incidental->texts[0], key, &sides[0]),
        begin(incidental->names, &incidental->texts[1], key, &sides[1]),
    };

    if (holds_mark(&pair[0]) || holds_mark(&pair[1]))
        return false;

    while (pair[0].rest.size && pair[1].rest.size) {
        advance(&pair[0]);
        advance(&pair[1]);
        if (!bytes_equal(pair[0].word, pair[1].word) && !is_excused(incidental, pair, leniency))
            return false;
    }
    return !pair[0].rest.size && !pair[1].rest.size;
}
