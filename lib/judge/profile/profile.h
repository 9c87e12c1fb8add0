/*
 * What a sandbox has to allow so that a server can do again what it was seen to do, and what it
 * should refuse, in no format yet. Paths are absolute, and each stands for all that lies under it.
 */
#ifndef JUDGE_PROFILE_PROFILE_H
#define JUDGE_PROFILE_PROFILE_H

#include "base/buffer.h"
#include "base/table.h"
#include "judge/effects/endpoint.h"
#include "mcpsift/policy.h"

enum access {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_COUNT,
};

enum grant_trait {
    GRANT_OF_USER = 1 << 0,   /* no code or cache, of which a container has its own */
    GRANT_DIRECTORY = 1 << 1, /* known to be one */
    GRANT_MADE = 1 << 2,      /* the server may have created it */
    GRANT_FILLED = 1 << 3,    /* it did more there than make directories */
};

struct grant {
    struct bytes path;
    unsigned traits;
};

struct destination {
    struct host_port address; /* without its port */
    uint16_t port;            /* 0 if only a lookup was seen */
    bool is_web;
};

/* What the user has to know of a profile, in the order in which it is told. */
enum profile_heading {
    REMARK_REVIEW_HOST,
    REMARK_REVIEW,
    REMARK_CREDENTIALS,
    REMARK_NOT_REFUSED,
    REMARK_INEXPRESSIBLE,
    REMARK_WIDER,
    REMARK_UNEXERCISED,
    REMARK_NAMED_HOST,
    REMARK_ASSUMED,
    REMARK_PREPARE,
    REMARK_COUNT,
};

/* A zeroed struct is empty. */
struct profile {
    struct buffer home;
    struct buffer project; /* empty if it is too broad to be allowed whole */

    struct table allowed[ACCESS_COUNT];  /* of struct grant */
    struct table refused[ACCESS_COUNT];  /* paths under review */
    struct table withheld[ACCESS_COUNT]; /* credentials that a helper used */
    struct table credentials;            /* the known stores in the home directory */
    struct table destinations;           /* of struct destination */
    struct table refused_hosts;
    bool uses_temporary_files;
    bool is_cut; /* a table was full */

    struct table remarks[REMARK_COUNT]; /* subject -> why, or NULL */
};

void profile_free(struct profile *profile);

/* Adds a key to one of its tables. NULL, and the profile is cut, if that is full. */
struct table_entry *profile_put(struct profile *profile, struct table *table, struct bytes key);

void profile_allow(struct profile *profile, enum access access, struct bytes path, unsigned traits);
void profile_allow_destination(struct profile *profile, const struct destination *destination);

/* After the last of those: drops what is both allowed and refused, and sorts the rest. */
void profile_finish(struct profile *profile);

/* The outermost grant that holds `path` and has all these traits, or NULL. */
const struct grant *profile_find(const struct profile *profile, enum access access,
                                 struct bytes path, unsigned traits);

/* Whether some grant is `path` or lies under it. */
bool profile_allows_within(const struct profile *profile, enum access access, struct bytes path);

/* Appends the host, in brackets if need be, and the port unless that is 0. */
void destination_write(struct buffer *out, const struct destination *destination, uint16_t port);

/* Its port. Where only a lookup was seen, that of HTTPS, with a remark. */
uint16_t destination_port(struct profile *profile, const struct destination *destination);

/* Each subject is told once. `verb` and `why` may be NULL. */
void profile_remark(struct profile *profile, enum profile_heading remark, const char *verb,
                    struct bytes subject, const char *why);
void profile_tell(const struct profile *profile, const struct warnings *warnings);

/* "read" and "write". */
extern const char *const access_names[ACCESS_COUNT];

/* Each appends a finished profile, and remarks on what its format cannot say. See exporter.c. */
void profile_write_srt(struct buffer *out, struct profile *profile);
void profile_write_toolhive(struct buffer *out, struct profile *profile);
void profile_write_docker(struct buffer *out, struct profile *profile);

#endif
