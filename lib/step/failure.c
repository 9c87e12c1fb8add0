/* What a failed call or a failed server said. */
#include <ctype.h>

#include "step/brief.h"
#include "step/outcome.h"
#include "step/step.h"

enum {
    TEXT_LIMIT = 16 << 10,
    REASON_LIMIT = 240,
    LAST_LINES = 12,
    LAST_LINE_LIMIT = 300,
    FRAMES_SHOWN = 2,
    ERROR_LINES = 3, /* after the first */
};

/* Words that say only that something failed. One of them alone, in any markup, is a heading. */
static const char *const empty_words[] = {
    "a",      "an",      "call",      "calling",    "code",      "command",   "details",
    "error",  "errors",  "exception", "executing",  "execution", "exit",      "exited",
    "failed", "failure", "has",       "internal",   "mcp",       "occurred",  "operation",
    "output", "request", "result",    "running",    "server",    "something", "status",
    "stderr", "the",     "tool",      "unexpected", "was",       "went",      "while",
    "with",   "wrong",   "there",     "problem",    "input",     "you",       "provided",
    "it",     "looks",   "like",      "sorry",
};

/* After a line with one of these, the reason takes several more: pydantic's and Node's ways. */
static const char *const list_openings[] = {"validation error", "Command failed:"};

/* How an error begins, if not with its name. */
static const char *const error_openings[] = {
    "An error occurred",
    "An unexpected error",
    "Error occurred",
    "Error during",
    "Error while",
    "Failed to ",
    "Unable to ",
    "Could not ",
    "Unexpected error",
    "Something went wrong",
    "Traceback (most recent call last)",
};

/* How the lines of a stack trace begin, after their indentation. */
static const char *const frame_openings[] = {"at ", "File \"", "from /"};

static const char *const message_keys[] = {"message", "error",  "detail", "details",
                                           "reason",  "errors", "code"};

/* Finding the text */

struct failure_reader {
    struct outcome_scratch scratch;
    struct arena *arena;
    struct buffer text;
};

static void add_text(struct failure_reader *reader, struct bytes text)
{
    text = bytes_trim(text);
    if (text.size && reader->text.size)
        buffer_add_byte(&reader->text, '\n');
    buffer_add(&reader->text, text);
}

/* The string that an error in JSON has for people, or NULL. */
static const struct wire *message_in(const struct wire *value)
{
    if (wire_type_of(value) == WIRE_ARRAY)
        return message_in(wire_first(value, WIRE_ARRAY));

    for (size_t index = 0; wire_type_of(value) == WIRE_OBJECT && index < COUNT_OF(message_keys);
         index++) {
        const struct wire *found = message_in(wire_get(value, message_keys[index]));

        if (found)
            return found;
    }
    return wire_type_of(value) == WIRE_STRING ? value : NULL;
}

/* With `whole`, JSON is kept as it is. Otherwise only its message is. */
static void add_value(struct failure_reader *reader, const struct wire *value, bool whole)
{
    if (whole && wire_is_set(value) && value->type != WIRE_STRING)
        add_text(reader, wire_source(value));
    else
        add_text(reader, wire_text(message_in(value), reader->arena));
}

static void read_result(struct failure_reader *reader, const struct wire *result, bool whole)
{
    const struct wire *refusal = outcome_refusal(result, &reader->scratch);
    const struct wire *data = refusal ? refusal : outcome_data(result, &reader->scratch);
    const struct wire *content = wire_get(result, "content");

    if (refusal || (!whole && wire_type_of(data) == WIRE_OBJECT))
        add_value(reader, data, whole);
    if (refusal || reader->text.size)
        return;

    WIRE_EACH_ELEMENT (block, content)
        add_text(reader, wire_text(wire_get(block, "text"), reader->arena));
    if (!reader->text.size)
        add_value(reader, data, true);
}

/* The caller frees it. */
static struct buffer text_of(struct step *step, bool whole)
{
    const struct call *call = step_call(step);
    struct failure_reader reader = {.arena = &step->arena};

    if (call->failure.data) {
        add_text(&reader, call->failure);
    } else if (call->error.data) {
        const struct wire *error = step_scan(step, call->error);

        add_value(&reader, wire_type_of(error) == WIRE_OBJECT ? wire_get(error, "message") : error,
                  whole);
        add_value(&reader, wire_get(error, "data"), whole);
    } else if (call->result.data) {
        read_result(&reader, step_scan(step, call->result), whole);
    }

    outcome_scratch_free(&reader.scratch);
    return reader.text;
}

void brief_failure_text(struct buffer *out, struct step *call)
{
    struct buffer text = text_of(call, true);

    brief_text(out, buffer_bytes(&text), TEXT_LIMIT);
    buffer_free(&text);
}

/* Finding the reason in it */

static bool is_wordy(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

static bool is_empty_word(struct bytes word)
{
    for (size_t index = 0; index < COUNT_OF(empty_words); index++) {
        if (bytes_is_ignoring_case(word, empty_words[index]))
            return true;
    }
    return isdigit((unsigned char)word.data[0]);
}

struct word_counts {
    size_t empty;
    size_t telling;
};

static struct word_counts count_words(struct bytes line)
{
    struct word_counts counts = {0};

    for (size_t size = 0; line.size; line = bytes_from(line, size + 1)) {
        for (size = 0; size < line.size && is_wordy(line.data[size]);)
            size++;

        if (size)
            *(is_empty_word(bytes_head(line, size)) ? &counts.empty : &counts.telling) += 1;
    }
    return counts;
}

static bool is_heading(struct bytes line)
{
    struct word_counts words = count_words(line);
    bool is_bold = bytes_starts(line, "**") && bytes_ends(line, "**");

    return (!words.telling && (words.empty < 2 || is_bold)) || bytes_starts(line, "```");
}

/* "Could not save:", "Something went wrong" and "Error executing tool save" announce the reason. */
static bool only_announces(struct bytes line)
{
    struct word_counts words = count_words(line);

    return bytes_ends(line, ":") || bytes_starts(line, "#") || 3 * words.telling <= words.empty;
}

static bool opens_list(struct bytes line)
{
    for (size_t index = 0; index < COUNT_OF(list_openings); index++) {
        if (bytes_contains(line, list_openings[index]))
            return true;
    }
    return bytes_ends(line, "[") || bytes_ends(line, "{");
}

static bool is_indented(struct bytes line)
{
    return bytes_starts(line, " ") || bytes_starts(line, "\t");
}

static bool is_frame(struct bytes line)
{
    for (size_t index = 0; is_indented(line) && index < COUNT_OF(frame_openings); index++) {
        if (bytes_starts(bytes_trim(line), frame_openings[index]))
            return bytes_contains(line, ":") || bytes_contains(line, "(") ||
                   bytes_contains(line, ", line ");
    }
    return false;
}

/* Python gives the error after its last traceback, and Node after the source line and a caret. */
static struct bytes after_preamble(struct bytes text)
{
    struct bytes start = text;
    bool in_preamble = false;

    for (struct bytes rest = text; rest.size;) {
        struct bytes here = rest;
        struct bytes line = bytes_cut(&rest, '\n');

        if (bytes_contains(line, "Traceback (most recent call last)") ||
            (bytes_is(bytes_trim(line), "^") && bytes_starts(rest, "\n"))) {
            in_preamble = true;
        } else if (in_preamble && !is_indented(line) && bytes_trim(line).size) {
            in_preamble = false;
            start = here;
        }
    }
    return start;
}

/* Zod, which most servers for Node check with, gives a list of faults with the path of each. */
static void add_fault(struct buffer *reason, const struct wire *fault, struct arena *arena)
{
    const struct wire *path = wire_get(fault, "path");

    WIRE_EACH_ELEMENT (part, path) {
        buffer_add(reason, part->type == WIRE_STRING ? wire_text(part, arena) : wire_source(part));
        buffer_add_string(reason, wire_after(path, part) ? "." : ": ");
    }
    buffer_add(reason, wire_text(message_in(fault), arena));
}

/* For text that goes on with an error in JSON, over many lines. False if it does not. */
static bool add_laid_out_error(struct buffer *reason, struct bytes text, struct arena *arena)
{
    struct bytes rest = text;
    struct bytes line = bytes_trim(bytes_cut(&rest, '\n'));
    struct wire_scanner scanner = {0};
    size_t stop;

    if (!bytes_ends(line, "[") && !bytes_ends(line, "{"))
        return false;

    struct bytes json = bytes_between(bytes_end(line) - 1, bytes_end(text));
    bool is_error = wire_scan(&scanner, json, &stop) == WIRE_OK && message_in(scanner.values);

    if (is_error) {
        buffer_add(reason, bytes_head(line, line.size - 1));
        if (scanner.values->type == WIRE_OBJECT)
            add_fault(reason, scanner.values, arena);

        WIRE_EACH_ELEMENT (fault, scanner.values) {
            add_fault(reason, fault, arena);
            buffer_add_string(reason, wire_after(scanner.values, fault) ? "; " : "");
        }
    }

    wire_scanner_free(&scanner);
    return is_error;
}

/* What follows the reason is left out, since it may be a file's contents. */
static void join_lines(struct buffer *reason, struct bytes text)
{
    bool in_list = false;

    while (text.size && reason->size <= REASON_LIMIT) {
        struct bytes indented = bytes_cut(&text, '\n');
        struct bytes line = bytes_trim(indented);
        struct bytes words = line;

        if (is_frame(indented) || (is_heading(line) && (!in_list || !line.size)))
            continue;

        while (bytes_skip(&words, "#"))
            continue;
        buffer_add_string(reason, reason->size ? " " : "");
        buffer_add(reason, bytes_trim(words));

        in_list |= opens_list(line);
        if (!in_list && !only_announces(line))
            return;
    }
}

void brief_failure(struct buffer *out, struct step *call)
{
    struct buffer text = text_of(call, false);
    struct buffer reason = {0};
    struct bytes all = buffer_bytes(&text);

    /* A reason that was kept in place of its payload is ready as it is. */
    if (!step_call(call)->failure.data && !add_laid_out_error(&reason, all, &call->arena))
        join_lines(&reason, after_preamble(all));
    if (!reason.size)
        buffer_add(&reason, bytes_cut(&all, '\n'));

    brief_text(out, buffer_bytes(&reason), REASON_LIMIT);
    buffer_free(&reason);
    buffer_free(&text);
}

/* Telling an error from an answer */

/* "KeyError", "java.io.IOException" and "ERROR". */
static bool names_error(struct bytes word)
{
    return bytes_ends(word, "Error") || bytes_ends(word, "Exception") ||
           bytes_is_ignoring_case(word, "error") || bytes_is_ignoring_case(word, "failed");
}

/* "Error page shows the old logo" only mentions one. */
static bool opens_error(struct bytes line)
{
    while (line.size && !isalpha((unsigned char)line.data[0]))
        line = bytes_from(line, 1);

    for (size_t index = 0; index < COUNT_OF(error_openings); index++) {
        if (bytes_starts(line, error_openings[index]))
            return true;
    }

    size_t size = 0;

    while (size < line.size && (is_wordy(line.data[size]) || line.data[size] == '.'))
        size++;

    struct bytes rest = bytes_from(line, size);
    struct bytes after_space = bytes_from(rest, bytes_starts(rest, " "));
    struct bytes second = bytes_cut(&after_space, ' ');
    bool is_label = !rest.size || strchr(":]*!", rest.data[0]);

    /* "Error fetching the page: ..." and "Error 404: ..." */
    bool says_what = second.size &&
                     (bytes_ends(second, "ing") || isdigit((unsigned char)second.data[0])) &&
                     bytes_contains(rest, ":");

    return names_error(bytes_head(line, size)) && (is_label || says_what);
}

/* A long text that begins with an error is more likely a log, but for the frames of a stack. */
bool brief_reads_as_error(struct bytes text)
{
    size_t lines = 0;

    text = bytes_trim(text);
    if (bytes_starts(text, "{") || bytes_starts(text, "[{") || bytes_starts(text, "[\"") ||
        !opens_error(bytes_cut(&text, '\n')))
        return false;

    while (text.size) {
        struct bytes line = bytes_cut(&text, '\n');

        lines += bytes_trim(line).size && !is_indented(line);
    }
    return lines <= ERROR_LINES;
}

/* Several lines */

static void add_line(json_t *lines, struct bytes line, size_t limit)
{
    struct buffer text = {0};

    /* Stack traces are often indented with tabs, which would be shown as escapes. */
    while (bytes_skip(&line, "\t"))
        buffer_add_string(&text, "    ");

    line.size -= bytes_ends(line, "\r");
    brief_text(&text, line, limit);
    json_array_append_new(lines, tree_adopt(&text));
}

json_t *brief_lines(struct bytes text)
{
    json_t *lines = json_array();

    while (text.size)
        add_line(lines, bytes_cut(&text, '\n'), SIZE_MAX);
    return lines;
}

/* A long stack trace must not push out the error that stands above it. */
json_t *brief_last_words(const json_t *manifest)
{
    struct bytes tail = tree_get_text(json_object_get(manifest, "ending"), "stderr_tail");
    json_t *lines = json_array();
    size_t frames = 0;

    for (tail = bytes_trim(tail); tail.size;) {
        struct bytes line = bytes_cut(&tail, '\n');

        frames = is_frame(line) ? frames + 1 : 0;
        if (frames <= FRAMES_SHOWN + 1)
            add_line(lines, frames > FRAMES_SHOWN ? BYTES("    …") : line, LAST_LINE_LIMIT);
        if (json_array_size(lines) > LAST_LINES)
            json_array_remove(lines, 0);
    }
    return lines;
}
