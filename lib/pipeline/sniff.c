#include "pipeline/sniff.h"

#include "base/path.h"
#include "input/formats.h"
#include "pipeline/stream.h"

enum {
    HEAD_SIZE = 256 << 10,

    /* A banner, or one long message whose "jsonrpc" comes last, may fill the first head. */
    LONG_HEAD_SIZE = 16 << 20,
};

static const char *const request_marks[] = {
    "\"initialize\"",
    "\"server/discover\"",
    "\"tools/call\"",
    "\"tools/list\"",
    "\"resources/read\"",
    "\"prompts/get\"",
    NULL,
};

static const char *const reply_marks[] = {
    "\"serverInfo\"", "\"isError\"", "\"inputSchema\"", "\"content\":[", "\"content\": [", NULL,
};

static bool refuse_with_formats(struct error *error, const char *name, const char *problem)
{
    struct buffer list = {0};

    for (const struct format *const *format = formats; *format; format++)
        buffer_printf(&list, "  %-15s %s\n", (*format)->name, (*format)->summary);

    error_set(error, "%s: %s. The formats are:\n%s  %-15s %s", name, problem, buffer_string(&list),
              "steps", "the output of another mcpsift tool");
    buffer_free(&list);
    return false;
}

bool sniff_refuse(const char *name, struct error *error)
{
    return refuse_with_formats(error, name, "not a recording that mcpsift knows");
}

/* The files of strace -ff are called NAME.PID, and their lines do not begin with a process id. */
static size_t set_prefix_size(struct bytes path, struct bytes head)
{
    struct bytes name = path_name(path);
    struct bytes first_word = bytes_cut(&head, ' ');
    int64_t number;

    if (bytes_ends(name, ".gz") || bytes_ends(name, ".zst"))
        name.size -= bytes_ends(name, ".gz") ? 3 : 4;

    size_t digits = 0;

    while (digits < name.size &&
           bytes_to_integer(bytes_from(name, name.size - digits - 1), &number))
        digits++;

    name.size -= digits;
    first_word = bytes_cut(&first_word, '<');
    if (!digits || !bytes_ends(name, ".") || bytes_to_integer(first_word, &number))
        return 0;
    return (size_t)(name.data - path.data) + name.size;
}

static struct sniffed describe(struct source *source, const struct format *format,
                               struct bytes head)
{
    struct sniffed sniffed = {.kind = format ? FILE_RECORDING : FILE_UNKNOWN, .format = format};

    if (format && strcmp(format->name, "strace") == 0) {
        sniffed.set_prefix_size = set_prefix_size(bytes_of(source_name(source)), head);
    } else {
        sniffed.has_requests = bytes_contains_any(head, request_marks);
        sniffed.has_replies = bytes_contains_any(head, reply_marks);
    }
    return sniffed;
}

static bool holds_byte(struct source *source, char byte)
{
    struct bytes head = bytes_head(source_window(source), HEAD_SIZE);

    return memchr(head.data, byte, head.size) != NULL;
}

static struct bytes peek_line(struct source *source)
{
    while (!holds_byte(source, '\n') && source_window(source).size < HEAD_SIZE &&
           source_fill(source))
        continue;

    /* A database has NULs. */
    if (!holds_byte(source, '\n') && holds_byte(source, '\r') && !holds_byte(source, '\0'))
        source_end_lines_at_returns(source);
    return source_window(source);
}

/* A growing log has to be told from what there is, as soon as that is enough. */
static struct bytes peek_head(struct source *source)
{
    if (!source_is_followed(source))
        return bytes_head(source_peek(source, HEAD_SIZE), HEAD_SIZE);

    while (source_window(source).size < HEAD_SIZE &&
           !(bytes_ends(source_window(source), "\n") && format_recognise(source_window(source))) &&
           source_fill(source))
        continue;
    return source_window(source);
}

static bool is_log_line(struct bytes line)
{
    return format_recognise(line) != NULL;
}

struct sniffed sniff_source(struct source *source, const char *from, struct error *error)
{
    const struct format *format = from ? format_named(from) : NULL;
    bool is_named_steps = from && strcmp(from, "steps") == 0;

    if (from && !format && !is_named_steps) {
        refuse_with_formats(error, from, "no such format");
        return (struct sniffed){0};
    }

    /* Steps may come down a live pipe, so their first line has to be enough. */
    if (!from && stream_recognise(peek_line(source)))
        return (struct sniffed){.kind = FILE_STEPS};

    (from ? peek_line : peek_head)(source);
    source_unwrap_excerpt(source, is_log_line);

    struct bytes head = from ? peek_line(source) : peek_head(source);

    if (!bytes_trim(head).size && !bytes_trim(source_peek(source, LONG_HEAD_SIZE)).size)
        return (struct sniffed){
            .kind = FILE_EMPTY,
            .set_prefix_size = set_prefix_size(bytes_of(source_name(source)), BYTES("")),
        };

    head = bytes_head(source_window(source), HEAD_SIZE);
    if (is_named_steps || (!from && stream_recognise(head)))
        return (struct sniffed){.kind = FILE_STEPS};

    if (!format)
        format = format_recognise(head);
    if (!format && !source_is_followed(source)) {
        head = bytes_head(source_peek(source, LONG_HEAD_SIZE), LONG_HEAD_SIZE);
        format = format_recognise(head);
    }
    return describe(source, format, head);
}
