/*
 * The output of strace, in any spelling that mcpsift-strace(7) lists. This sorts a log's text into
 * strace's own lines and what is mixed in with them, and gives each line to its thread.
 */
#include <ctype.h>

#include "base/path.h"
#include "input/strace/tasks.h"

struct strace {
    struct reader *reader;
    struct strace_tasks tasks;
    struct moment now;       /* the time of the last line */
    struct buffer arguments; /* of the last call, while reading ahead */

    /* The start of a line that other text broke into. */
    struct buffer broken;
    uint64_t broken_line;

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

/* Whole lines of strace's own */

/* Emits a gap for a line, but not its text, since a trace holds the bytes of files. */
static void admit(struct reader *reader, uint64_t line, const char *kind, const char *message)
{
    reader->lines_not_understood++;
    reader_gap(reader, line, kind, BYTES_ABSENT, "%s", message);
}

/* The time of a line with this stamp, if it is the next one. */
static struct moment time_of(const struct strace *strace, struct moment stamp)
{
    if (stamp.clock == CLOCK_KIND_RELATIVE)
        return moment_shift(stamp, strace->now.nanoseconds);

    return stamp.clock == CLOCK_KIND_OF_DAY ? moment_follow_days(strace->now, stamp) : stamp;
}

static bool is_of_file(struct bytes arguments)
{
    int64_t descriptor;

    return bytes_take_integer(&arguments, &descriptor) && bytes_starts(arguments, "</");
}

/*
 * A line is stamped when its call begins, but a read may then wait. Without -T its bytes arrived
 * by the next line. A thread that was silent for longer before the read did its waiting there, in
 * a poll, so the stamp is right. Reading ahead may move the arguments to a copy.
 */
static void time_arrival(struct strace *strace, struct strace_call *call, int64_t silent_since)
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
        buffer_set(&strace->arguments, call->arguments);
        call->arguments = buffer_bytes(&strace->arguments);
    }
    strace_line_parse(bytes_head(source_peek(source, PREFIX_SIZE), PREFIX_SIZE), &next);

    struct moment later = time_of(strace, next.stamp);
    int64_t now = call->when.nanoseconds;

    if (later.clock == call->when.clock && later.nanoseconds > now &&
        later.nanoseconds - now > now - silent_since)
        call->when = later;
}

static void emit_notice(struct strace *strace, uint64_t number, struct system_event notice)
{
    struct event event = reader_event(strace->reader, EVENT_SYSTEM, number);

    event.when = strace->now;
    event.system = notice;
    reader_emit(strace->reader, &event);
}

static void take_exit(struct strace *strace, struct strace_task *task, struct bytes body,
                      uint64_t number)
{
    struct system_event exit = {.action = SYSTEM_EXIT, .pid = task->pid};

    /* A thread that calls execve takes over the first thread's id, and its own id ends. */
    if (bytes_skip(&body, "superseded by execve in pid ") && bytes_take_integer(&body, &exit.pid)) {
        strace_task_abandon(&strace->tasks, task);
        task = table_get(&strace->tasks.by_id, TABLE_KEY(exit.pid));
        if (task)
            strace_task_resume(&strace->tasks, task,
                               &(struct strace_call){.result.ending = ENDING_VALUE});
    } else if (bytes_skip(&body, "killed by ")) {
        exit.text = bytes_cut(&body, ' ');
    } else if (!bytes_skip(&body, "exited with ") || !bytes_take_integer(&body, &exit.number)) {
        admit(strace->reader, number, "not-understood", "not a way for a process to end");
        return;
    }

    if (task)
        strace_tasks_remove(&strace->tasks, task);
    emit_notice(strace, number, exit);
}

static void take_signal(struct strace *strace, const struct strace_task *task, struct bytes body,
                        uint64_t number)
{
    struct system_event signal = {.action = SYSTEM_SIGNAL, .pid = task->pid};
    struct bytes sender = bytes_after(body, "si_pid=");

    bytes_take_integer(&sender, &signal.number);

    signal.text = bytes_cut(&body, ' ');
    emit_notice(strace, number, signal);
}

/* When a thread's execve replaces its process, the notice of that can break into the call's line.
 */
static bool take_superseding(struct strace *strace, struct strace_task *task,
                             struct strace_call *call)
{
    const char *notice = bytes_find(call->arguments, BYTES("+++ superseded by execve in pid "));
    const char *end = bytes_end(call->arguments);

    if (!notice || call->syscall->action != SYSTEM_EXEC || !bytes_ends(call->arguments, " +++"))
        return false;

    call->result.ending = ENDING_VALUE;
    strace_call_emit(call);
    take_exit(strace, task, bytes_between(notice + strlen("+++ "), end), call->line);
    return true;
}

/* False if the line stops before the call's end. */
static bool take_call(struct strace *strace, struct strace_task *task,
                      const struct strace_line *line, const struct syscall *syscall,
                      uint64_t number)
{
    struct strace_call call = {syscall,     strace->reader, task->pid, number,
                               strace->now, line->body,     {0}};

    strace_take_result(&call.arguments, &call.result);

    /* A server's own "main()" on standard error is not the start of some unknown call. */
    if (call.result.ending == ENDING_NONE)
        return !syscall_is_known(line->name) || take_superseding(strace, task, &call);

    bool has_child = syscall->action == SYSTEM_SPAWN && call.result.ending == ENDING_VALUE &&
                     !(line->kind == LINE_RESUMED && task->emitted);
    int64_t child = call.result.value;

    /* A connection goes on being made after a signal. */
    if (call.result.ending == ENDING_RESTARTED && syscall->action == SYSTEM_CONNECT)
        call.result.ending = ENDING_UNKNOWN;

    if (line->kind == LINE_RESUMED) {
        if (task->call.syscall == syscall)
            strace_task_resume(&strace->tasks, task, &call);
        else if (syscall->action != SYSTEM_EXEC)
            admit(strace->reader, number, "not-understood",
                  "the log lacks the first half of this call");
    } else if (call.result.ending == ENDING_UNFINISHED) {
        strace_task_suspend(&strace->tasks, task, &call);
    } else if (call.result.ending != ENDING_RESTARTED &&
               !(syscall->action == SYSTEM_TRANSFER && transfer_is_wakeup(call.arguments))) {
        if (strace_call_transfers(&call, SYSTEM_READS) && call.result.ending == ENDING_VALUE)
            time_arrival(strace, &call, task->last_time);
        strace_call_emit(&call);
    }

    if (has_child)
        strace_tasks_expect(&strace->tasks, child);
    return true;
}

static void admit_detaching(struct reader *reader, uint64_t number)
{
    for (enum aspect aspect = ASPECT_PROCESS; aspect < ASPECT_COUNT; aspect++)
        coverage_lower(&reader->coverage, aspect, EXTENT_PARTIAL);
    reader_gap_once(
        reader, number, "unseen",
        "strace let go of a process that ran on; let it run to the end, without -b execve");
}

/* False if the line stops before its end. `line->body` may move to a copy. */
static bool take_line(struct strace *strace, struct strace_line *line, uint64_t number)
{
    const struct syscall *syscall = strace_syscall_find(line->name);
    struct strace_task *task = strace_tasks_find(&strace->tasks, line);
    int64_t printed = task->printed;

    strace->now = time_of(strace, line->stamp);
    if (bytes_ends(line->body, "<detached ...>"))
        admit_detaching(strace->reader, number);

    if (line->kind == LINE_EXIT)
        take_exit(strace, task, line->body, number);
    else if (line->kind == LINE_SIGNAL)
        take_signal(strace, task, line->body, number);
    else if (syscall && !take_call(strace, task, line, syscall, number))
        return false;

    task = strace->tasks.current;
    if (task && task->printed == printed)
        task->last_time = strace->now.nanoseconds;
    return true;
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
    reader_gap_once(reader, number, "not-understood",
                    "the server's own output is mixed into the log, so it could have written any "
                    "line; record with strace -o FILE");
}

static void give_up_broken(struct reader *reader)
{
    struct strace *strace = reader->state;

    if (!strace->broken.size)
        return;

    admit(reader, strace->broken_line, "not-understood", "this system call has no result");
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

    if (take_line(strace, &line, strace->broken_line))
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
        admit(reader, number, "not-understood", "not a line of strace output");
}

/* Once lines have had times, one without is somebody else's, whatever it looks like. */
static bool is_strace_line(const struct strace *strace, const struct strace_line *line)
{
    return line->kind != LINE_OTHER && (line->stamp.clock || !strace->now.clock);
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
        text = bytes_between(late, bytes_end(text));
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
        admit(reader, number, "not-understood", "not a line of strace output");
        return;
    }

    memcpy(prefix, text.data, prefix_size);
    if (take_line(strace, &line, number))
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

static void begin(struct reader *reader)
{
    struct strace *strace = reader->state;
    struct bytes opening = bytes_head(source_window(reader->source), OPENING_SIZE);
    int64_t pid = pid_in_name(path_name(bytes_of(source_name(reader->source))));

    strace->reader = strace->tasks.reader = reader;
    strace->tasks.unprinted_pid = pid ? pid : pid_in_opening(opening);
    strace->has_color = bytes_contains(bytes_head(opening, 2 * PREFIX_SIZE), "\033[");
}

static bool advance(struct reader *reader)
{
    struct strace *strace = reader->state;
    struct source_line line;

    if (!source_next_line(reader->source, &line))
        return false;

    if (strace->has_color)
        line.text = without_color(line.text, &strace->plain);

    while (line.text.size && isspace((unsigned char)line.text.data[line.text.size - 1]))
        line.text.size--;

    if (line.too_long) {
        admit(reader, line.number, "limit", "this line is too long to read; lower strace's -s");
        coverage_lower_all(&reader->coverage);
    } else if (line.unended && !bytes_ends(line.text, " +++")) {
        admit(reader, line.number, "truncated", "the log stops in the middle of this line");
        coverage_lower_all(&reader->coverage);
    } else if (line.text.size) {
        take_text(reader, line.text, line.number);
    }

    return true;
}

static bool finish(struct reader *reader)
{
    struct strace *strace = reader->state;

    give_up_broken(reader);
    TABLE_EACH (entry, &strace->tasks.by_id)
        strace_task_abandon(&strace->tasks, entry->value);
    return false;
}

static void close_reader(struct reader *reader)
{
    struct strace *strace = reader->state;

    strace_tasks_free(&strace->tasks);
    buffer_free(&strace->arguments);
    buffer_free(&strace->broken);
    buffer_free(&strace->plain);
}

const struct format strace_format = {
    .name = "strace",
    .summary = "a log from strace, or a file of a set from strace -ff",
    .coverage = {{EXTENT_FULL, EXTENT_FULL, EXTENT_FULL, EXTENT_FULL}},
    .recognise = strace_recognise,
    .state_size = sizeof(struct strace),
    .begin = begin,
    .advance = advance,
    .finish = finish,
    .close = close_reader,
};
