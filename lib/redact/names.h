/* Values that are secret because of what they are called: `password`, `X-Api-Key`, `DB_PASS`. */
#ifndef REDACT_NAMES_H
#define REDACT_NAMES_H

#include "redact/cues.h"
#include "redact/marks.h"

/* What a value must look like to be taken for a secret, from hardest to easiest. */
enum suspicion {
    SUSPECT_NEVER,
    SUSPECT_IF_CODE,        /* four or more digits */
    SUSPECT_IF_RANDOM_TEXT, /* random, and neither a UUID, a hash nor a path */
    SUSPECT_IF_RANDOM,
    SUSPECT_UNLESS_PLAIN,
    SUSPECT_ALWAYS, /* anything but a stand-in, such as `$TOKEN`, `<password>` or `true` */
};

struct sense {
    enum suspicion suspicion;
    const char *kind;
};

void names_add_cues(struct cues *cues, const struct words *user_keys);

/* What a key, variable, header or option says about its value. `user_keys` may be NULL. */
struct sense names_sense(struct bytes name, const struct words *user_keys);

/* The same for a label such as "Password field". Nothing unless it ends with a kind of control. */
struct sense names_sense_of_control(struct bytes label);

/* The same for the member `name` of an object whose own name had the sense `outer`. */
struct sense names_inherit(struct sense outer, struct bytes name);

/* Marks `value`, a part of `text`, if it fits the sense. A scheme such as "Bearer" is kept. */
struct mark *names_mark(struct marks *marks, struct bytes text, struct bytes value,
                        struct sense sense);

/* Whether `word` is an HTTP authentication scheme. */
bool names_is_scheme(struct bytes word);

#endif
