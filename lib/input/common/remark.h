/* What a client says in its own log, as opposed to what it quotes from the wire. */
#ifndef INPUT_COMMON_REMARK_H
#define INPUT_COMMON_REMARK_H

#include "input/reader.h"

/* "TIME [LEVEL] TEXT", a line of an output channel of VS Code or of an editor made from it. */
struct remark {
    struct moment when;
    struct bytes level; /* absent, like the time, if the line lacks it */
    struct bytes text;
};

struct remark remark_parse(struct bytes line);

/* Whether the text starts with one of these phrases, a list that ends with NULL. */
bool remark_is_among(struct bytes text, const char *const *phrases);

/* What precedes the words with which JavaScript refuses text that is not JSON, or absent. */
struct bytes remark_find_parse_error(struct bytes text);

/*
 * Emits the gap for a client's word that a line of the server's standard output was no message.
 * `like` is a message event with the place, the time and the server.
 */
void remark_emit_stray(struct reader *reader, const struct event *like, struct bytes payload);

#endif
