/* What a JSON value's name, and the members and elements beside it, say about it. */
#ifndef REDACT_MEMBERS_H
#define REDACT_MEMBERS_H

#include "redact/columns.h"
#include "json/wire.h"

/* Both are borrowed. */
struct vocabulary {
    const struct cues *cues;
    const struct words *user_keys;
};

/* What some members of an object say about the others. */
struct siblings {
    struct sense outer;    /* the object's own name */
    struct sense labelled; /* a member names the `value` */
    struct sense typed;    /* a member names the control that gets the `text` */
    bool is_web_key;
    bool is_cluster_secret;
    const struct wire *headings; /* of rows in another member, or NULL */
};

/* A string as it is written, or nothing for another value. */
static inline struct bytes members_inside_quotes(const struct wire *value)
{
    return wire_type_of(value) == WIRE_STRING ? (struct bytes){value->data + 1, value->size - 2}
                                              : BYTES("");
}

struct siblings members_read_siblings(const struct vocabulary *vocabulary,
                                      const struct wire *object, struct sense outer);
struct sense members_sense(const struct vocabulary *vocabulary, const struct siblings *siblings,
                           const struct wire *key);

/* What an element of a list says about the next, if it is a name. */
struct sense members_sense_of_next(const struct vocabulary *vocabulary, const struct wire *element);

/* Fills `columns` from a list of names, or of objects that have one. */
void members_read_headings(const struct vocabulary *vocabulary, const struct wire *headings,
                           struct columns *columns);

#endif
