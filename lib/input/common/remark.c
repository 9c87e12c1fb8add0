#include "input/common/remark.h"

#include "base/ascii.h"

#define NO_BREAK_SPACE "\xc2\xa0"

bool remark_next_line(struct reader *reader, struct source_line *line)
{
    if (!reader_next_line(reader, line))
        return false;
    if (!bytes_contains(line->text, "\033[") && !bytes_contains(line->text, NO_BREAK_SPACE))
        return true;

    struct bytes rest = line->text;
    char *plain = arena_reserve(&reader->arena, rest.size);
    size_t size = 0;
    bool in_json = false;

    while (rest.size) {
        in_json = in_json || bytes_starts(rest, "{\"");

        if (bytes_skip(&rest, "\033[")) {
            while (rest.size && !is_letter(bytes_take(&rest, 1).data[0]))
                continue;
        } else if (!in_json &&
                   (bytes_skip(&rest, NO_BREAK_SPACE " ") || bytes_skip(&rest, NO_BREAK_SPACE))) {
            plain[size++] = ' ';
        } else {
            plain[size++] = bytes_take(&rest, 1).data[0];
        }
    }

    line->text = (struct bytes){plain, size};
    return true;
}

struct log_remark remark_parse(struct bytes line)
{
    static const char *const levels[] = {"trace", "debug", "info", "warning", "error", NULL};
    struct log_remark remark = {.text = bytes_trim(line)};

    moment_take_date_time(&remark.text, &remark.when);
    remark.text = bytes_trim(remark.text);

    struct bytes rest = remark.text;
    struct bytes level = bytes_skip(&rest, "[") ? bytes_cut(&rest, ']') : BYTES_ABSENT;

    if (bytes_among(level, levels)) {
        remark.level = level;
        remark.text = bytes_trim(rest);
    }
    return remark;
}

bool remark_is_among(struct bytes text, const char *const *phrases)
{
    while (*phrases && !bytes_starts(text, *phrases))
        phrases++;
    return *phrases != NULL;
}

struct bytes remark_find_parse_error(struct bytes text)
{
    const char *words = bytes_find(text, BYTES(" is not valid JSON"));

    if (!words)
        words = bytes_find(text, BYTES(" JSON at position "));
    return words ? bytes_between(text.data, words) : BYTES_ABSENT;
}

void remark_emit_stray(struct reader *reader, const struct event *like, struct bytes payload)
{
    struct event event = reader_event(reader, EVENT_GAP, like->at.line);

    event.when = like->when;
    event.gap = (struct gap_event){
        .kind = "stray-text",
        .message = BYTES("the client could not parse a line of the server's standard output"),
        .payload = payload,
        .server = like->message.server,
        .from = BYTES("server"),
    };
    reader_emit(reader, &event);
}
