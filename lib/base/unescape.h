/*
 * One layer of escaping, undone so that text can be searched as it was meant, with the way back
 * from a place in the result to the same place in the original.
 */
#ifndef BASE_UNESCAPE_H
#define BASE_UNESCAPE_H

#include "base/buffer.h"

/* Each is the byte that begins its escapes. */
enum escaping {
    ESCAPING_NONE,
    ESCAPING_BACKSLASH = '\\', /* as in JSON, C, Python and strace */
    ESCAPING_PERCENT = '%',
    ESCAPING_MARKUP = '&',   /* the entities that HTML and XML need */
    ESCAPING_COLOR = '\033', /* a terminal's, which stand for nothing */
};

/* Replaces `out`, unless `text` has no such escape. What is not a valid escape stays. */
bool unescape_layer(struct buffer *out, struct bytes text, enum escaping escaping);

/* The same for the escaping that was most likely applied last, which it returns. */
enum escaping unescape_outermost(struct buffer *out, struct bytes text);

struct escape {
    struct bytes source; /* empty if there is none */
    int32_t value;
    size_t size; /* of what it stands for */
};

/* Goes forwards through a text and the plain text that was made of it. */
struct unescape_cursor {
    struct escape next;
    const char *plain; /* where the meaning of `next` is */
    const char *text_end;
    enum escaping escaping;
};

struct unescape_cursor unescape_cursor_of(struct bytes text, enum escaping escaping,
                                          const char *plain);

/*
 * Where `place` in the plain text is in the original. Places must come in order. One that is inside
 * a character moves to its start, or if it `is_end` to its end.
 */
const char *unescape_cursor_move(struct unescape_cursor *cursor, const char *place, bool is_end);

/*
 * `changed` is `plain` with some letters and digits replaced. Replaces them in `copy` as well,
 * which has the size of `text`, and keeps every escape.
 */
void unescape_carry_back(char *copy, struct bytes text, enum escaping escaping, struct bytes plain,
                         const char *changed);

#endif
