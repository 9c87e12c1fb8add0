#include "input/source.h"

#include "base/memory.h"
#include "input/excerpt.h"

enum {
    FIRST_READ_SIZE = 16 << 10,
    READ_SIZE = 128 << 10,
    MARK_SIZE = 4,

    /* How far to look for the end of a line before scanning what there is. */
    SCAN_AHEAD_SIZE = 1 << 20,

    /* The largest message, and room for what a log puts around it. */
    WINDOW_LIMIT = WIRE_SIZE_LIMIT + (1 << 20),
    LONG_LINE_HEAD_SIZE = 1 << 10,
};

struct source {
    struct supply supply;
    struct feed *feed;
    bool prepared;
    bool ended;
    bool returns_end_lines;

    /* The window is the part of `text` from `start` on. Its first `clear` bytes hold no newline. */
    struct buffer text;
    size_t start;
    size_t clear;

    uint64_t line;
    bool inside_line;
    struct buffer long_line_head;
};

static struct source *source_new(const char *name, bool follow, struct error *error)
{
    struct source *source = memory_new(sizeof *source);

    source->supply = (struct supply){.name = name, .error = error, .follow = follow};
    source->line = 1;
    hasher_begin(&source->supply.hasher);
    return source;
}

struct source *source_open(const char *path, bool follow, struct error *error)
{
    struct source *source = source_new(path, follow, error);

    source->feed = feed_open_file(&source->supply);
    if (source->feed)
        return source;

    free(source);
    return NULL;
}

struct source *source_open_text(const char *name, struct bytes text, struct error *error)
{
    struct source *source = source_new(name, false, error);

    source->feed = feed_open_text(&source->supply, text);
    return source;
}

void source_close(struct source *source)
{
    if (!source)
        return;

    feed_close(source->feed);
    buffer_free(&source->text);
    buffer_free(&source->long_line_head);
    free(source);
}

const char *source_name(const struct source *source)
{
    return source->supply.name;
}

bool source_is_followed(const struct source *source)
{
    return source->supply.follow;
}

void source_on_wait(struct source *source, void (*notice)(void *owner), void *owner)
{
    source->supply.notice_wait = notice;
    source->supply.owner = owner;
}

uint64_t source_line_number(const struct source *source)
{
    return source->line;
}

struct bytes source_window(const struct source *source)
{
    return bytes_from(buffer_bytes(&source->text), source->start);
}

static void replace_returns(char *text, size_t size)
{
    for (size_t index = 0; index < size; index++) {
        if (text[index] == '\r')
            text[index] = '\n';
    }
}

void source_end_lines_at_returns(struct source *source)
{
    source->returns_end_lines = true;
    source->clear = 0;
    replace_returns(source->text.data, source->text.size);
}

static bool read_more(struct source *source)
{
    struct buffer *text = &source->text;

    /* A set of strace -ff files is open all at once, and most of them are small. */
    size_t room = source->supply.size < FIRST_READ_SIZE ? FIRST_READ_SIZE : READ_SIZE;

    if (source->ended || error_is_set(source->supply.error))
        return false;

    if (source->start >= text->size - source->start) {
        buffer_drop(text, source->start);
        source->start = 0;
    }

    size_t got = source->feed->read(source->feed, buffer_reserve(text, room), room);

    if (source->returns_end_lines)
        replace_returns(text->data + text->size, got);

    text->size += got;
    source->ended = got == 0;
    return got > 0;
}

static struct bytes read_mark(struct source *source)
{
    while (source->text.size < MARK_SIZE && read_more(source))
        continue;
    return source_window(source);
}

static void decode_with(struct source *source, struct feed *decoder)
{
    if (!decoder)
        return;

    source->feed = decoder;
    source->ended = false;
    source->start = source->clear = 0;
    buffer_clear(&source->text);
}

void source_unwrap_excerpt(struct source *source, bool (*is_log_line)(struct bytes line))
{
    decode_with(source, excerpt_open(source->feed, source_window(source), is_log_line));
}

static void prepare(struct source *source)
{
    source->prepared = true;
    decode_with(source, feed_decompress(source->feed, read_mark(source)));
    decode_with(source, feed_from_utf16(source->feed, read_mark(source)));
    if (bytes_starts(read_mark(source), "\xef\xbb\xbf"))
        source->start = 3;
}

bool source_fill(struct source *source)
{
    if (!source->prepared) {
        prepare(source);
        if (source_window(source).size && !error_is_set(source->supply.error))
            return true;
    }
    return source_window(source).size < WINDOW_LIMIT && read_more(source);
}

struct bytes source_peek(struct source *source, size_t size)
{
    while (source_window(source).size < size && source_fill(source))
        continue;
    return source_window(source);
}

/* Whether the window has a newline, which is then at offset `clear`. */
static inline bool find_newline(struct source *source)
{
    struct bytes rest = bytes_from(source_window(source), source->clear);
    const char *newline = memchr(rest.data, '\n', rest.size);

    source->clear += newline ? (size_t)(newline - rest.data) : rest.size;
    return newline != NULL;
}

static inline void pass_newline(struct source *source)
{
    source->start += source->clear + 1;
    source->clear = 0;
    source->line++;
    source->inside_line = false;
}

void source_consume(struct source *source, size_t size)
{
    while (size > source->clear && find_newline(source) && size > source->clear) {
        size -= source->clear + 1;
        pass_newline(source);
    }

    size = size < source->clear ? size : source->clear;
    source->start += size;
    source->clear -= size;
    if (size)
        source->inside_line = true;
}

static void skip_long_line(struct source *source, struct source_line *line)
{
    buffer_set(&source->long_line_head, bytes_head(source_window(source), LONG_LINE_HEAD_SIZE));
    line->text = buffer_bytes(&source->long_line_head);
    line->too_long = true;

    do {
        source_consume(source, source->clear);
        line->unended = !source_fill(source);
    } while (!line->unended && !find_newline(source));

    if (!line->unended)
        pass_newline(source);
}

bool source_next_line(struct source *source, struct source_line *line)
{
    bool ended_by_newline;

    while (!(ended_by_newline = find_newline(source)) && source_fill(source))
        continue;

    *line = (struct source_line){
        .text = bytes_head(source_window(source), source->clear),
        .number = source->line,
        .unended = !ended_by_newline,
    };

    if (error_is_set(source->supply.error) || (line->unended && !line->text.size))
        return false;

    if (ended_by_newline)
        pass_newline(source);
    else if (line->text.size >= WINDOW_LIMIT)
        skip_long_line(source, line);
    else
        source_consume(source, line->text.size);

    while (line->text.size && line->text.data[line->text.size - 1] == '\r')
        line->text.size--;
    return true;
}

int source_skip_space(struct source *source)
{
    do {
        struct bytes window = source_window(source);
        size_t size = 0;

        while (size < window.size && wire_is_space(window.data[size]))
            size++;

        source_consume(source, size);
        if (size < window.size)
            return (unsigned char)window.data[size];
    } while (source_fill(source));

    return -1;
}

/* Doubling keeps the rescans linear. A live log cannot wait for that. */
static bool read_on(struct source *source)
{
    size_t size = source_window(source).size;

    if (source->supply.follow)
        return source_fill(source);
    return source_peek(source, 2 * size + 1).size > size;
}

/* Most values are a message without white space, whose line then need not be searched. */
static bool scan_compact(struct source *source, struct wire_scanner *scanner, size_t *stop)
{
    if (wire_scan(scanner, source_window(source), stop) != WIRE_OK ||
        scanner->values->type == WIRE_NUMBER)
        return false;

    if (!(scanner->values->traits & WIRE_SPACED) && *stop == scanner->values->size &&
        source->clear < *stop)
        source->clear = *stop;
    return true;
}

enum wire_status source_scan(struct source *source, struct wire_scanner *scanner, size_t *stop)
{
    if (scan_compact(source, scanner, stop))
        return WIRE_OK;

    while (!source->supply.follow && source_window(source).size < SCAN_AHEAD_SIZE &&
           !find_newline(source) && source_fill(source))
        continue;

    for (;;) {
        enum wire_status status = wire_scan(scanner, source_window(source), stop);

        /* A number that touches the end of the window may go on. */
        bool open_ended = status == WIRE_OK && scanner->values->type == WIRE_NUMBER &&
                          *stop == source_window(source).size;

        if (status != WIRE_CUT && !open_ended)
            return status;

        /* Reading may move the window even when it finds nothing. */
        if (!read_on(source))
            return wire_scan(scanner, source_window(source), stop);
    }
}

struct source_summary source_finish(struct source *source)
{
    source->supply.follow = false;
    do
        source_consume(source, source_window(source).size);
    while (source_fill(source));

    /* Damage stops a decoder early, and the digest is of the whole file. */
    struct feed *file = source->feed;

    while (file->inner)
        file = file->inner;
    while (source->supply.damage && !error_is_set(source->supply.error) &&
           file->read(file, buffer_reserve(&source->text, READ_SIZE), READ_SIZE))
        continue;

    struct hasher hasher = source->supply.hasher;

    return (struct source_summary){
        .size = source->supply.size,
        .digest = hasher_end(&hasher),
        .lines = source->line - !source->inside_line,
        .damage = source->supply.damage,
    };
}
