/* What a name says about its value: `password`, `X-Api-Key`, `DB_PASS`. */
#ifndef REDACT_NAMES_H
#define REDACT_NAMES_H

#include "mcpsift/options.h"
#include "redact/cues.h"

/* What a value must look like to be taken for a secret, from hardest to easiest. */
enum suspicion {
    SUSPECT_NEVER,
    SUSPECT_IF_CODE,        /* four or more digits */
    SUSPECT_IF_RANDOM_TEXT, /* random, and neither a UUID, a hash nor a path */
    SUSPECT_IF_RANDOM,
    SUSPECT_UNLESS_PLAIN,
    SUSPECT_UNLESS_COUNT, /* as in `pass: 120` */
    SUSPECT_ALWAYS,       /* anything but a stand-in, such as `$TOKEN`, `<password>` or `true` */
};

/* What a name, or a place, says about a value: how secret it is, and of what kind. */
struct secrecy {
    enum suspicion suspicion;
    const char *kind;
};

static inline bool secrecy_is(struct secrecy secrecy, const char *kind)
{
    return secrecy.suspicion && strcmp(secrecy.kind, kind) == 0;
}

static inline struct secrecy secrecy_at_most(struct secrecy secrecy, enum suspicion most)
{
    return (struct secrecy){secrecy.suspicion < most ? secrecy.suspicion : most, secrecy.kind};
}

static inline struct secrecy secrecy_stronger(struct secrecy left, struct secrecy right)
{
    return right.suspicion > left.suspicion ? right : left;
}

void names_add_cues(struct cues *cues, const struct words *user_keys);

/* What a key, variable, header or option says about its value. `user_keys` may be NULL. */
struct secrecy names_secrecy(struct bytes name, const struct words *user_keys);

/* The same for a label such as "Password field". Nothing unless it ends with a kind of control. */
struct secrecy names_secrecy_of_control(struct bytes label);

/* The same for the member `name` of an object whose own name had the secrecy `outer`. */
struct secrecy names_inherit(struct secrecy outer, struct bytes name);

struct bytes names_last_word(struct bytes name);

/* Whether it says what else its value is, as `DB_HOST`, `logLevel` and `TOKEN_FILE` do. */
bool names_is_setting(struct bytes name);

/* Whether the value is meant to be several words, as that of `passphrase` is. */
bool names_is_phrase(struct bytes name);

#endif
