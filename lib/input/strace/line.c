#include "input/strace/line.h"

#include "base/ascii.h"

/* A bare number at least this large is a time, since no process id is. */
#define EARLIEST_EPOCH INT64_C(100000000)

static bool is_name(char byte)
{
    return (byte >= 'a' && byte <= 'z') || byte == '_' || is_digit(byte);
}

static void skip_spaces(struct bytes *rest)
{
    size_t size = 0;

    while (size < rest->size && rest->data[size] == ' ')
        size++;
    *rest = bytes_from(*rest, size);
}

static void skip_past(struct bytes *rest, char closing)
{
    bytes_cut(rest, closing);
    skip_spaces(rest);
}

static void take_pid(struct bytes *rest, struct strace_line *line)
{
    struct bytes after = *rest;
    int64_t pid = 0;
    size_t digits = 0;

    line->bracketed = bytes_skip(&after, "[pid ");
    skip_spaces(&after);
    while (digits < after.size && pid < EARLIEST_EPOCH && is_digit(after.data[digits]))
        pid = pid * 10 + (after.data[digits++] - '0');
    after = bytes_from(after, digits);

    if (!digits || pid >= EARLIEST_EPOCH)
        return;

    /* -Y adds the command's name. */
    if (bytes_starts(after, "<"))
        bytes_cut(&after, '>');
    if (!bytes_skip(&after, line->bracketed ? "]" : " "))
        return;

    line->pid = pid;
    *rest = after;
}

/* Nearly every line has what -ttt prints, "1790000000.250000 ", which is worth a short cut. */
static bool take_usual_stamp(struct bytes *rest, struct moment *stamp)
{
    enum {
        POINT = 10,
        SIZE = 17
    };
    const char *text = rest->data;
    uint64_t parts[2] = {0};
    bool all_digits = true;

    if (rest->size <= SIZE || text[POINT] != '.' || text[SIZE] != ' ' || text[0] < '1' ||
        text[0] > '8')
        return false;

#pragma GCC unroll 17
    for (size_t index = 0; index < SIZE; index++) {
        unsigned digit = (unsigned char)text[index] - (unsigned)'0';

        if (index != POINT) {
            all_digits &= digit <= 9;
            parts[index > POINT] = parts[index > POINT] * 10 + digit;
        }
    }

    if (all_digits) {
        *stamp = (struct moment){(int64_t)(parts[0] * 1000000 + parts[1]) * 1000, 1000,
                                 CLOCK_KIND_EPOCH};
        *rest = bytes_from(*rest, SIZE);
    }
    return all_digits;
}

static void take_stamp(struct bytes *rest, struct moment *stamp)
{
    if (rest->size < 3 || !is_digit(*rest->data))
        return;

    if (rest->data[2] == ':')
        moment_take_time_of_day(rest, stamp);
    else if (!take_usual_stamp(rest, stamp) && moment_take_seconds(rest, CLOCK_KIND_EPOCH, stamp) &&
             stamp->nanoseconds < EARLIEST_EPOCH * NANOSECONDS_PER_SECOND)
        stamp->clock = CLOCK_KIND_RELATIVE;

    skip_spaces(rest);

    /* -r beside an absolute time. */
    if (bytes_starts(*rest, "(+"))
        skip_past(rest, ')');
}

static struct bytes take_name(struct bytes *rest)
{
    size_t size = 0;

    while (size < rest->size && is_name(rest->data[size]))
        size++;

    return bytes_take(rest, size);
}

static enum line_kind take_kind(struct bytes *rest, struct bytes *name)
{
    *name = take_name(rest);
    if (name->size)
        return bytes_skip(rest, "(") ? LINE_CALL : LINE_OTHER;

    if (bytes_skip(rest, "<... ")) {
        *name = take_name(rest);
        return bytes_skip(rest, " resumed>") ? LINE_RESUMED : LINE_OTHER;
    }

    if (bytes_skip(rest, "+++ "))
        return LINE_EXIT;

    return bytes_starts(*rest, "--- stopped by ") || bytes_starts(*rest, "--- SIG") ? LINE_SIGNAL
                                                                                    : LINE_OTHER;
}

void strace_line_parse(struct bytes text, struct strace_line *line)
{
    *line = (struct strace_line){0};

    take_pid(&text, line);
    skip_spaces(&text);
    take_stamp(&text, &line->stamp);

    /* The call's number, the instruction pointer and the security context. */
    while (bytes_starts(text, "[") && !bytes_starts(text, "[ Process"))
        skip_past(&text, ']');

    line->kind = take_kind(&text, &line->name);
    line->body = line->kind == LINE_SIGNAL ? bytes_from(text, strlen("--- ")) : text;
}

static inline bool drop_suffix(struct bytes *text, const char *suffix)
{
    bool has_it = bytes_ends(*text, suffix);

    text->size -= has_it ? strlen(suffix) : 0;
    return has_it;
}

/* The offset of the last `byte` before `end`, or 0. */
static size_t find_back(struct bytes text, size_t end, char byte)
{
    while (end && text.data[--end] != byte)
        continue;

    return end;
}

/* A socket's path is quoted, and unlike a file's it keeps its angle brackets. */
static size_t skip_back_quoted(struct bytes text, size_t closing)
{
    size_t opening = find_back(text, closing, '"');

    while (opening && text.data[opening - 1] == '\\')
        opening = find_back(text, opening, '"');

    return opening;
}

/* Takes "<...>" off the end of `text`, which ends with ">", and returns what is between. */
static struct bytes drop_angles(struct bytes *text)
{
    size_t closing = text->size - 1;
    struct bytes inner = bytes_head(*text, closing);
    bool is_quoted = drop_suffix(&inner, "\"]");
    size_t from = is_quoted ? skip_back_quoted(*text, inner.size) : closing;
    size_t opening = find_back(*text, from, '<');

    /* A device: </dev/null<char 1:3>> */
    if (!is_quoted && drop_suffix(&inner, ">")) {
        closing = opening;
        opening = find_back(*text, opening, '<');
    }

    if (!opening)
        return BYTES_ABSENT;

    text->size = opening;
    return bytes_between(text->data + opening + 1, text->data + closing);
}

/* Takes what -T and -y print after the value. False if the line has no value. */
static bool drop_decorations(struct bytes *body, struct strace_result *result)
{
    for (int round = 0; round < 2; round++) {
        struct moment duration;

        drop_suffix(body, "(deleted)");
        if (!body->size || body->data[body->size - 1] != '>')
            break;

        struct bytes inner = drop_angles(body);

        if (!drop_suffix(body, " ")) {
            result->shown = inner;
            break;
        }

        if (moment_take_seconds(&inner, CLOCK_KIND_RELATIVE, &duration)) {
            result->duration = duration.nanoseconds;
        } else if (bytes_is(inner, "unfinished ...")) {
            result->ending = ENDING_UNFINISHED;
            return false;
        } else if (bytes_is(inner, "detached ...")) {
            result->ending = ENDING_UNKNOWN;
            return false;
        } else if (bytes_starts(inner, "pid changed to ")) {
            /* Only an execve that has worked does this. */
            result->ending = ENDING_VALUE;
            return false;
        }
    }

    return true;
}

/* Lines carry the id that strace sees, and not the one inside a PID namespace. */
int64_t strace_translated_pid(struct bytes after, int64_t id)
{
    if (bytes_ends(after, " in strace's PID NS */")) {
        bytes_cut(&after, '*');
        if (bytes_skip(&after, " "))
            bytes_take_integer(&after, &id);
    }

    return id;
}

static void read_value(struct bytes text, struct strace_result *result)
{
    if (bytes_skip(&text, "?")) {
        result->ending = bytes_starts(text, " ERESTART") ? ENDING_RESTARTED : ENDING_UNKNOWN;
    } else if (bytes_skip(&text, "-1 ")) {
        result->ending = ENDING_ERROR;
        result->error = bytes_starts(text, "E") ? bytes_cut(&text, ' ') : BYTES_ABSENT;
    } else if (bytes_take_integer(&text, &result->value) && result->value >= 0) {
        result->inner_value = result->value;
        result->value = strace_translated_pid(text, result->value);
        result->ending = ENDING_VALUE;
    }
}

void strace_take_result(struct bytes *body, struct strace_result *result)
{
    struct bytes text = *body;

    *result = (struct strace_result){.duration = -1};
    if (!drop_decorations(&text, result)) {
        *body = text;
        return;
    }

    size_t equals = find_back(text, text.size, '=');
    struct bytes value = bytes_from(text, equals);
    struct bytes arguments = bytes_head(text, equals);

    while (drop_suffix(&arguments, " "))
        continue;

    /* A quote means that this is only text inside a buffer, in a line that was cut. */
    if (!bytes_skip(&value, "= ") || !drop_suffix(&arguments, ")") ||
        memchr(value.data, '"', value.size))
        return;

    read_value(value, result);
    if (result->ending != ENDING_NONE)
        *body = arguments;
}
