/*
 * The text of one recording, read once from front to back, from a file or a pipe. gzip, zstd, a
 * byte-order mark and UTF-16 are undone on the way. Spans last until the source next reads.
 */
#ifndef INPUT_SOURCE_H
#define INPUT_SOURCE_H

#include "base/digest.h"
#include "json/wire.h"

struct source;

/*
 * "-" is standard input. With `follow`, the end of a regular file means "wait for more". NULL if it
 * cannot be opened. `path` and `error` are borrowed until the source is closed.
 */
struct source *source_open(const char *path, bool follow, struct error *error);

/* The same over text in memory, which is borrowed. */
struct source *source_open_text(const char *name, struct bytes text, struct error *error);

void source_close(struct source *source);

const char *source_name(const struct source *source);
bool source_is_followed(const struct source *source);

/* `notice` is called each time that the source is about to wait for a pipe or a growing file. */
void source_on_wait(struct source *source, void (*notice)(void *owner), void *owner);

/* The number of the line that the next unread byte is on, from 1. */
uint64_t source_line_number(const struct source *source);

struct source_line {
    struct bytes text; /* without its LF or CRLF */
    uint64_t number;
    bool unended;  /* the input stopped before a newline */
    bool too_long; /* past the limit: `text` is only its start, and the rest was skipped */
};

/* Takes the next line. False at the end of the input, or on an error. */
bool source_next_line(struct source *source, struct source_line *line);

/* From here on a carriage return ends a line, as in files from old Macs. */
void source_end_lines_at_returns(struct source *source);

/* Before anything is consumed: if the window shows a pasted log, leaves out what is around it. */
void source_unwrap_excerpt(struct source *source, bool (*is_log_line)(struct bytes line));

/* What has been read and not yet consumed. */
struct bytes source_window(const struct source *source);

/* Reads more into the window. False at the end, on an error, or if the window is at its limit. */
bool source_fill(struct source *source);

/* The window, filled until it has `size` bytes or the input ends. */
struct bytes source_peek(struct source *source, size_t size);

/* Moves past the first `size` bytes of the window. */
void source_consume(struct source *source, size_t size);

/* Moves past white space and returns the next byte without taking it, or -1 at the end. */
int source_skip_space(struct source *source);

/*
 * Scans the JSON value at the front, reading on until it is whole, in linear time. Consumes
 * nothing: `stop` is as for wire_scan, for the caller to pass to source_consume.
 */
enum wire_status source_scan(struct source *source, struct wire_scanner *scanner, size_t *stop);

struct source_summary {
    uint64_t size; /* of the bytes as stored */
    struct digest digest;
    uint64_t lines;
    const char *damage; /* why the text stopped early, such as a cut gzip stream, or NULL */
};

/* Reads whatever is left, and describes the whole. */
struct source_summary source_finish(struct source *source);

#endif
