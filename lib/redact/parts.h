/*
 * The parts of a variable, a command line or a file that are not plainly no secret. Elsewhere a
 * secret needs a shape or a name to be found. Here, where secrets are kept, the doubt goes the
 * other way. Redaction, the recorder and the sandbox's decoys all ask here.
 */
#ifndef REDACT_PARTS_H
#define REDACT_PARTS_H

#include "mcpsift/bytes.h"

#define KIND_PRIVATE_KEY "private-key"

/* Spans into what was searched, which is not unescaped. */
struct secret_part {
    struct bytes name; /* may be empty */
    struct bytes text;
    const char *kind;
    bool is_certain; /* its name or its place says so, and not only its looks */
};

/* In order, and with no overlap. A zeroed struct is empty, and the owner frees `items`. */
struct secret_parts {
    struct secret_part *items;
    size_t count;
    size_t capacity;
};

/* Each adds to `parts`. */
void parts_of_variable(struct secret_parts *parts, struct bytes name, struct bytes value);

/* Its password, the secrets in its query, and any component of its path that looks like a key. */
void parts_of_url(struct secret_parts *parts, struct bytes name, struct bytes url);

/* One word of a server's command line, after the word `before`. */
void parts_of_argument(struct secret_parts *parts, struct bytes before, struct bytes word);

/* Settings in any of the usual forms, keys, logins, or one bare token. `path` is only a name. */
void parts_of_file(struct secret_parts *parts, struct bytes path, struct bytes text);

/* The same for JSON, which may be cut, or escaped once more. */
void parts_of_json(struct secret_parts *parts, struct bytes name, struct bytes text);

/* The PEM block of a private key at the front of `text`, as far as it goes. Else absent. */
struct bytes parts_private_key(struct bytes text);

/* Whether it is a secret in any file, and not only in a file of secrets. */
bool part_is_evident(const struct secret_part *part);

#endif
