/* What a client says in its own log, and what it leaves of the messages that it quotes. */
#ifndef INPUT_COMMON_REMARK_H
#define INPUT_COMMON_REMARK_H

#include "input/reader.h"

/* "TIME [LEVEL] TEXT", a line of an output channel of VS Code or of an editor made from it. */
struct log_remark {
    struct moment when;
    struct bytes level; /* absent, like the time, if the line lacks it */
    struct bytes text;
};

/*
 * The next line, without a terminal's colours, and with plain spaces for the no-break ones that a
 * web page puts in. JSON is left as it is, but for colours. The text may lie in the reader's arena.
 */
bool remark_next_line(struct reader *reader, struct source_line *line);

struct log_remark remark_parse(struct bytes line);

/* Whether the text starts with one of these phrases, a list that ends with NULL. */
bool remark_is_among(struct bytes text, const char *const *phrases);

/* What precedes the words with which JavaScript refuses text that is not JSON, or absent. */
struct bytes remark_find_parse_error(struct bytes text);

/*
 * Emits the gap for a client's word that a line of the server's standard output was no message.
 * `like` is a message event with the place, the time and the server.
 */
void remark_emit_stray(struct reader *reader, const struct event *like, struct bytes payload);

/*
 * Emits a gap, and what can be saved of a message from its `start` and its `end`, which may be
 * absent. `like` is a message event that lacks only its value.
 */
void remark_emit_shortened(struct reader *reader, const struct event *like, struct bytes start,
                           struct bytes end);

#endif
