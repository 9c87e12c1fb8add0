/*
 * The output of strace, in any spelling that mcpsift-strace(7) lists. This sorts a log's text into
 * strace's own lines and what is mixed in with them.
 */
#include <ctype.h>

#include "base/path.h"
#include "input/strace/dispatch.h"

struct strace {
    struct dispatcher dispatcher;

    /* The start of a line that other text broke into. */
    struct buffer broken;
    uint64_t broken_line;
    bool has_mixed_text;

    bool in_summary;
    bool has_color;
    struct buffer plain;
};

/* What the start of a log, and its name, tell about it */

enum {
    OPENING_SIZE = 16384,
    LINE_LIMIT = 200,
    CERTAIN_WITHIN = 20,
};

static bool is_whole_call(const struct strace_line *line)
{
    struct bytes body = line->body;
    struct strace_result result;

    strace_take_result(&body, &result);
    return line->kind == LINE_CALL && result.ending != ENDING_NONE;
}

static enum likeness strace_recognise(struct bytes head)
{
    for (int count = 0; count < LINE_LIMIT && head.size; count++) {
        struct bytes text = bytes_trim(bytes_cut(&head, '\n'));
        struct strace_line line;

        strace_line_parse(text, &line);
        if (is_whole_call(&line) || (line.kind == LINE_CALL && bytes_is(line.name, "execve")) ||
            bytes_starts(text, "strace: ") ||
            bytes_contains(bytes_head(text, 80), "mexecve\033[0m("))
            return count < CERTAIN_WITHIN ? LIKENESS_CERTAIN : LIKENESS_STRONG;

        if (line.kind == LINE_EXIT && bytes_ends(line.body, " +++"))
            return LIKENESS_STRONG;
    }

    return LIKENESS_NONE;
}

/* strace -ff names each file NAME.PID. */
static int64_t pid_in_name(struct bytes name)
{
    int64_t pid = 0;

    bytes_cut(&name, '.');
    while (name.size) {
        struct bytes part = bytes_cut(&name, '.');

        if (!bytes_is(part, "gz") && !bytes_is(part, "zst") && !bytes_to_integer(part, &pid))
            pid = 0;
    }

    return pid > 0 ? pid : 0;
}

/* The C library asks for the id as it starts. */
static int64_t pid_in_opening(struct bytes opening)
{
    while (opening.size) {
        struct strace_line line;
        struct strace_result result;

        strace_line_parse(bytes_trim(bytes_cut(&opening, '\n')), &line);
        if (line.pid || !opening.size)
            break;

        strace_take_result(&line.body, &result);
        if (bytes_is(line.name, "set_tid_address"))
            return result.value;
    }

    return 0;
}

/* The id of the process whose lines have none, or 0. Consumes nothing. */
static int64_t unprinted_pid(const struct source *source)
{
    int64_t pid = pid_in_name(path_name(bytes_of(source_name(source))));

    return pid ? pid : pid_in_opening(bytes_head(source_window(source), OPENING_SIZE));
}

/* Sorting the text */

/* Where strace's own notice begins at the end of the text, or the text's size. */
static size_t notice_offset(struct bytes text)
{
    size_t from = text.size > PREFIX_SIZE ? text.size - PREFIX_SIZE : 0;
    const char *notice = bytes_find(bytes_from(text, from), BYTES("strace: Process "));

    return notice ? (size_t)(notice - text.data) : text.size;
}

static void admit_mixed_text(struct reader *reader, uint64_t number)
{
    struct strace *strace = reader->state;

    if (!strace->has_mixed_text)
        reader_gap(reader, number, "not-understood", BYTES_ABSENT,
                   "the server's own output is mixed into the log, so it could have written any "
                   "line; record with strace -o FILE");
    strace->has_mixed_text = true;
}

static void give_up_broken(struct reader *reader)
{
    struct strace *strace = reader->state;

    if (!strace->broken.size)
        return;

    strace_admit(reader, strace->broken_line, "not-understood", "this system call has no result");
    coverage_lower_all(&reader->coverage);
    buffer_clear(&strace->broken);
}

/* Joins a broken line to this text if that ends it. Anything between is not strace's. */
static void mend_broken(struct reader *reader, struct bytes text, uint64_t number)
{
    struct strace *strace = reader->state;
    struct bytes arguments = text;
    struct strace_result result;
    struct strace_line line;

    strace_take_result(&arguments, &result);
    if (result.ending == ENDING_NONE) {
        if (notice_offset(text) == text.size)
            admit_mixed_text(reader, number);
        return;
    }

    buffer_add(&strace->broken, text);
    strace_line_parse(buffer_bytes(&strace->broken), &line);
    if (line.stamp.clock == CLOCK_KIND_RELATIVE)
        line.stamp.nanoseconds = 0;

    if (dispatcher_take(&strace->dispatcher, &line, strace->broken_line))
        buffer_clear(&strace->broken);
}

/* Notices, the table of -c, stack traces of -k and dumps of -e read. */
static bool is_commentary(struct strace *strace, struct bytes text)
{
    if (bytes_starts(text, "% time") || bytes_starts(text, "System call usage summary"))
        strace->in_summary = true;

    return strace->in_summary || bytes_starts(text, " > ") || bytes_starts(text, " | ") ||
           bytes_starts(text, " * ") || bytes_ends(text, " bit mode. ]") ||
           bytes_ends(text, " x32 mode. ]") || notice_offset(text) < text.size;
}

static void take_other_text(struct reader *reader, struct bytes text, uint64_t number)
{
    struct strace *strace = reader->state;

    if (strace->broken.size)
        mend_broken(reader, text, number);
    else if (is_commentary(strace, text))
        return;
    else if (bytes_starts(text, "strace: "))
        reader_gap(reader, number, "unseen", BYTES_ABSENT, "%.*s",
                   BYTES_PRINTF(bytes_head(text, 200)));
    else
        strace_admit(reader, number, "not-understood", "not a line of strace output");
}

/* Once lines have had times, one without is somebody else's, whatever it looks like. */
static bool is_strace_line(const struct strace *strace, const struct strace_line *line)
{
    return line->kind != LINE_OTHER && (line->stamp.clock || !strace->dispatcher.now.clock);
}

static void take_text(struct reader *reader, struct bytes text, uint64_t number)
{
    struct strace *strace = reader->state;
    struct strace_line line;

    strace_line_parse(text, &line);

    /* Output that lacks a newline runs on into strace's next line. */
    const char *late = is_strace_line(strace, &line) || strace->broken.size
                           ? NULL
                           : bytes_find(text, BYTES("[pid "));

    if (late && late > text.data) {
        text = bytes_between(late, text.data + text.size);
        strace_line_parse(text, &line);
    }

    if (!is_strace_line(strace, &line)) {
        take_other_text(reader, text, number);
        return;
    }

    give_up_broken(reader);
    strace->in_summary = false;

    /* Taking the line may read ahead, so what a broken one needs is decided first. */
    size_t prefix_size = (size_t)(line.body.data - text.data);
    char prefix[4 * PREFIX_SIZE];

    if (prefix_size > sizeof prefix) {
        strace_admit(reader, number, "not-understood", "not a line of strace output");
        return;
    }

    memcpy(prefix, text.data, prefix_size);
    if (dispatcher_take(&strace->dispatcher, &line, number))
        return;

    if (notice_offset(line.body) == line.body.size && (!line.pid || line.bracketed))
        admit_mixed_text(reader, number);
    buffer_set(&strace->broken, (struct bytes){prefix, prefix_size});
    buffer_add(&strace->broken, bytes_head(line.body, notice_offset(line.body)));
    strace->broken_line = number;
}

/* strace escapes the traced program's own escapes, so each of these is from --color. */
static struct bytes without_color(struct bytes text, struct buffer *plain)
{
    buffer_set(plain, bytes_cut(&text, '\033'));
    while (text.size) {
        struct bytes piece = bytes_cut(&text, '\033');

        bytes_cut(&piece, 'm');
        buffer_add(plain, piece);
    }

    return buffer_bytes(plain);
}

static bool advance(struct reader *reader)
{
    struct strace *strace = reader->state;
    struct source_line line;

    if (!strace->dispatcher.reader) {
        strace->dispatcher.reader = strace->dispatcher.tasks.reader = reader;
        strace->dispatcher.tasks.unprinted_pid = unprinted_pid(reader->source);
        strace->has_color =
            bytes_contains(bytes_head(source_window(reader->source), 2 * PREFIX_SIZE), "\033[");
    }

    if (!source_next_line(reader->source, &line)) {
        give_up_broken(reader);
        dispatcher_finish(&strace->dispatcher);
        return false;
    }

    if (strace->has_color)
        line.text = without_color(line.text, &strace->plain);

    while (line.text.size && isspace((unsigned char)line.text.data[line.text.size - 1]))
        line.text.size--;

    if (line.too_long) {
        strace_admit(reader, line.number, "limit",
                     "this line is too long to read; lower strace's -s");
        coverage_lower_all(&reader->coverage);
    } else if (line.unended && !bytes_ends(line.text, " +++")) {
        strace_admit(reader, line.number, "truncated", "the log stops in the middle of this line");
        coverage_lower_all(&reader->coverage);
    } else if (line.text.size) {
        take_text(reader, line.text, line.number);
    }

    return true;
}

static void close_reader(struct reader *reader)
{
    struct strace *strace = reader->state;

    dispatcher_free(&strace->dispatcher);
    buffer_free(&strace->broken);
    buffer_free(&strace->plain);
}

const struct format strace_format = {
    .name = "strace",
    .summary = "a log from strace, or a file of a set from strace -ff",
    .coverage = {{EXTENT_FULL, EXTENT_FULL, EXTENT_FULL, EXTENT_FULL}},
    .recognise = strace_recognise,
    .state_size = sizeof(struct strace),
    .advance = advance,
    .close = close_reader,
};
