#include "json/frame.h"

static bool take_header(struct bytes *line, const char *name)
{
    struct bytes rest = *line;

    if (!bytes_is_ignoring_case(bytes_cut(&rest, ':'), name))
        return false;

    *line = bytes_trim(rest);
    return true;
}

int64_t frame_announced_length(struct bytes line)
{
    int64_t length;

    return take_header(&line, "Content-Length") && bytes_to_integer(line, &length) ? length : -1;
}

static bool is_header(struct bytes line)
{
    return frame_announced_length(line) >= 0 ||
           (take_header(&line, "Content-Type") && bytes_starts(line, "application/"));
}

/* "[1] started" is a log line that happens to begin with an array. */
static bool may_be_json(struct bytes text)
{
    if (bytes_skip(&text, "["))
        text = bytes_trim(text);
    return bytes_starts(text, "{") || bytes_is(text, "]");
}

static void describe(struct frame *frame, enum wire_status status)
{
    bool is_protocol = bytes_contains(frame->text, "\"jsonrpc\"");

    if (status == WIRE_PAST_LIMIT) {
        frame->kind = "limit";
        frame->cause = "a message is past the limits on nesting (250 levels) or size (128 MiB)";
    } else if (status == WIRE_CUT && (is_protocol || bytes_starts(frame->text, "{\""))) {
        frame->kind = "truncated";
        frame->cause = "a message ends before its JSON is complete";
    } else if (is_protocol && may_be_json(frame->text)) {
        frame->kind = "invalid-message";
        frame->cause = "a message is not valid JSON";
    } else {
        frame->kind = "stray-text";
        frame->cause = is_protocol ? "a message shares its line with other text, so it was not read"
                                   : "text that is not JSON-RPC";
    }
}

bool frame_hides_a_message(const struct frame *frame)
{
    return strcmp(frame->kind, "stray-text") != 0;
}

bool frame_take(struct bytes *rest, struct wire_scanner *scanner, struct frame *frame)
{
    enum wire_status status = WIRE_MALFORMED;
    size_t stop = 0;

    *rest = bytes_trim(*rest);
    if (!rest->size)
        return false;

    if (may_be_json(*rest))
        status = wire_scan(scanner, *rest, &stop);

    if (status == WIRE_OK) {
        *frame = (struct frame){.value = scanner->values, .text = bytes_head(*rest, stop)};
        *rest = bytes_from(*rest, stop);
        return true;
    }

    *frame = (struct frame){.text = bytes_trim(bytes_cut(rest, '\n'))};
    describe(frame, status);
    return !is_header(frame->text);
}
