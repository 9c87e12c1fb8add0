#include "input/excerpt.h"

#include "base/ascii.h"

enum {
    LINE_START_SIZE = 4096, /* how much of a line is looked at */
    PROSE_LINE_LIMIT = 500,
    MARGIN_LIMIT = 64,
};

enum excerpt_part {
    EXCERPT_PROSE,
    EXCERPT_FENCE_OPENED,
    EXCERPT_FENCED,
    EXCERPT_UNFENCED,
};

struct excerpt_feed {
    struct feed feed;
    bool (*is_log_line)(struct bytes line);
    const char *margin_marks;

    enum excerpt_part part;
    size_t margin_size;
    bool inside_line;
    bool drops_line;
};

static size_t margin_size(struct bytes line, const char *marks)
{
    size_t size = 0;

    while (size < line.size && size < MARGIN_LIMIT && is_one_of(line.data[size], marks))
        size++;
    return size;
}

static bool is_fence(struct bytes text)
{
    text = bytes_trim(text);
    return (bytes_starts(text, "```") || bytes_starts(text, "~~~")) &&
           bytes_has_only(text, "`~ +-_" LOWER_CASE UPPER_CASE DIGITS);
}

static bool begins_log(const struct excerpt_feed *excerpt, struct bytes text)
{
    text = bytes_trim(text);
    return bytes_starts(text, "{") || bytes_ends(text, "{") || bytes_ends(text, "[") ||
           (text.size && excerpt->is_log_line(text));
}

/* Decides what becomes of the line at the front, and moves past its margin. */
static void begin_line(struct excerpt_feed *excerpt)
{
    struct feed *feed = &excerpt->feed;
    struct bytes start = bytes_head(feed->unused, LINE_START_SIZE);
    struct bytes line = bytes_cut(&start, '\n');
    size_t margin = margin_size(line, excerpt->margin_marks);
    struct bytes text = bytes_from(line, margin);
    bool is_fenced = excerpt->part == EXCERPT_FENCE_OPENED || excerpt->part == EXCERPT_FENCED;

    excerpt->drops_line = is_fence(text);
    if (excerpt->drops_line) {
        excerpt->part = is_fenced ? EXCERPT_PROSE : EXCERPT_FENCE_OPENED;
    } else if (excerpt->part == EXCERPT_FENCE_OPENED && bytes_trim(text).size) {
        excerpt->part = EXCERPT_FENCED;
        excerpt->margin_size = margin;
    } else if (excerpt->part == EXCERPT_PROSE && begins_log(excerpt, text)) {
        excerpt->part = EXCERPT_UNFENCED;
        excerpt->margin_size = margin;
    } else if (margin < excerpt->margin_size && begins_log(excerpt, text)) {
        /* The excerpt began among lines that the log itself indents. */
        excerpt->margin_size = margin;
    }

    if (bytes_trim(text).size && margin > excerpt->margin_size)
        margin = excerpt->margin_size;

    feed->unused = bytes_from(feed->unused, margin);
    excerpt->drops_line |= excerpt->part == EXCERPT_PROSE;
    excerpt->inside_line = true;
}

/* Takes as much of the present line as there is room for, and returns how much it wrote. */
static size_t copy_line(struct excerpt_feed *excerpt, char *out, size_t room)
{
    struct feed *feed = &excerpt->feed;
    struct bytes piece = bytes_head(feed->unused, room);
    const char *newline = bytes_find(piece, BYTES("\n"));

    piece = bytes_take(&feed->unused, newline ? (size_t)(newline + 1 - piece.data) : piece.size);
    excerpt->inside_line = !newline;
    if (excerpt->drops_line)
        piece = newline ? BYTES("\n") : BYTES("");

    memcpy(out, piece.data, piece.size);
    return piece.size;
}

static bool has_enough(const struct excerpt_feed *excerpt)
{
    struct bytes unused = excerpt->feed.unused;

    return excerpt->inside_line ? unused.size > 0
                                : unused.size >= LINE_START_SIZE || bytes_contains(unused, "\n");
}

static size_t read_excerpt(struct feed *feed, char *out, size_t room)
{
    struct excerpt_feed *excerpt = (struct excerpt_feed *)feed;
    size_t size = 0;

    /* What is ready does not wait for a live log to grow. */
    while (size < room && (!size || has_enough(excerpt))) {
        while (!has_enough(excerpt) && feed_refill(feed))
            continue;
        if (!feed->unused.size)
            break;

        if (!excerpt->inside_line)
            begin_line(excerpt);
        size += copy_line(excerpt, out + size, room - size);
    }
    return size;
}

/* Beside "<" and a message, ">" is an arrow. */
static bool has_arrows(struct bytes head)
{
    while (head.size) {
        struct bytes line = bytes_trim(bytes_cut(&head, '\n'));

        if (bytes_starts(line, "<") && bytes_contains(line, "{"))
            return true;
    }
    return false;
}

/* Whether a fence comes before the log's first line, or that line has a margin. */
static bool is_wrapped(struct excerpt_feed *excerpt, struct bytes head)
{
    for (int count = 0; count < PROSE_LINE_LIMIT && head.size; count++) {
        struct bytes line = bytes_head(bytes_cut(&head, '\n'), LINE_START_SIZE);
        size_t margin = margin_size(line, excerpt->margin_marks);

        if (is_fence(bytes_from(line, margin)))
            return true;
        if (begins_log(excerpt, bytes_from(line, margin))) {
            excerpt->part = EXCERPT_UNFENCED;
            excerpt->margin_size = margin;
            return margin > 0;
        }
    }
    return false;
}

struct feed *excerpt_open(struct feed *inner, struct bytes head,
                          bool (*is_log_line)(struct bytes line))
{
    struct excerpt_feed found = {
        .is_log_line = is_log_line,
        .margin_marks = has_arrows(head) ? " \t" : " \t>",
    };

    /* A database has NULs. */
    if (bytes_find(bytes_head(head, LINE_START_SIZE), BYTES("\0")) || !is_wrapped(&found, head))
        return NULL;

    struct excerpt_feed *excerpt = feed_wrap(sizeof *excerpt, inner, head);

    found.feed = excerpt->feed;
    found.feed.read = read_excerpt;
    *excerpt = found;
    return &excerpt->feed;
}
