#include "input/strace/opening.h"

#include "base/path.h"
#include "input/strace/line.h"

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

enum likeness strace_recognise(struct bytes head)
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

int64_t strace_unprinted_pid(const struct source *source)
{
    int64_t pid = pid_in_name(path_name(bytes_of(source_name(source))));

    return pid ? pid : pid_in_opening(bytes_head(source_window(source), OPENING_SIZE));
}
