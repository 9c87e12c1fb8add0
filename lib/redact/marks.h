/* The stretches of one text that are to be replaced, and the replacing. */
#ifndef REDACT_MARKS_H
#define REDACT_MARKS_H

#include "base/unescape.h"
#include "redact/secrets.h"
#include "redact/settings.h"

struct mark {
    const char *start;
    const char *end;
    struct secret *secret;
    uint32_t order;

    /* A JSON number becomes a string. Its quotes lie this many strings deep, from 1; else 0. */
    uint32_t quoting;
};

struct marks {
    struct mark *items;
    size_t count;
    size_t capacity;

    struct secrets *secrets;
    const struct redact_settings *settings;
};

/*
 * Marks `place`, a part of `text`, as standing for `secret`. Returns the mark, or NULL if the place
 * is part of a placeholder already.
 */
struct mark *marks_add(struct marks *marks, struct bytes text, struct bytes place,
                       struct secret *secret);

/* The same for a value that is found just now, unless the user keeps it. */
struct mark *marks_add_new(struct marks *marks, struct bytes text, struct bytes value,
                           const char *kind, unsigned traits);

/* Remembers the random words in a longer secret, since each may turn up alone. */
void marks_learn_words(struct marks *marks, struct bytes value, const char *kind);

/* Moves the marks from `first` on from `plain`, which was made of `text`, into `text`. */
void marks_move_out(struct marks *marks, size_t first, struct bytes plain, struct bytes text,
                    enum escaping escaping);

/* Appends `text` with a placeholder for each mark. */
void marks_apply(struct marks *marks, struct bytes text, struct buffer *out);

#endif
