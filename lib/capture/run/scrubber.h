/*
 * Keeps secrets out of what is stored. Each secret has a stand-in: random letters and digits in
 * place of its own, with the same punctuation. Each form of the secret that base/forms.h knows,
 * under any escapes, is replaced by the same form of the stand-in. Sizes do not change, so a trace
 * stays true to its byte counts and the stand-in can be followed as the secret could.
 *
 * So is the greater part of a secret, and a long and mixed run of letters and digits in one.
 * Otherwise a secret that is split over two writes, or transformed in another way, is not found.
 *
 * A value that may be no secret, such as an id, is only watched: the recording keeps it. Whatever
 * turns up, stand-in or watched value, is listed in the run, so that redaction knows of it.
 *
 * Any thread may use a scrubber.
 */
#ifndef CAPTURE_RUN_SCRUBBER_H
#define CAPTURE_RUN_SCRUBBER_H

#include "mcpsift/error.h"
#include "mcpsift/options.h"
#include "redact/parts.h"
#include "json/tree.h"

enum {
    /* Anything shorter turns up by chance, so it cannot be followed through a trace. */
    SCRUBBER_TRACKED = 8,
};

struct scrubber;

struct scrubber *scrubber_new(void);
void scrubber_free(struct scrubber *scrubber);

/* Returns the stand-in, which lasts as long as the scrubber. A short secret is watched instead. */
const char *scrubber_add(struct scrubber *scrubber, struct bytes name, struct bytes secret);

void scrubber_watch(struct scrubber *scrubber, struct bytes name, struct bytes value);

/* Whether `secret` has a stand-in, and whether `text` holds any value, replaced or watched. */
bool scrubber_knows(struct scrubber *scrubber, struct bytes secret);
bool scrubber_finds(struct scrubber *scrubber, struct bytes text);

/* Whether `text` holds a value that is replaced. */
bool scrubber_replaces(struct scrubber *scrubber, struct bytes text);

/* Each run that is open has a file that gets a line for each value as it turns up. */
void scrubber_list_in(struct scrubber *scrubber, const char *path);
void scrubber_stop_listing(struct scrubber *scrubber, const char *path);

/* Adds a line of the caller's to those files. */
void scrubber_list(struct scrubber *scrubber, const json_t *note);

/* Replaces the secrets in `size` bytes at `text`. False if the list could not be written. */
bool scrubber_apply(struct scrubber *scrubber, char *text, size_t size);

/* credentials.c teaches a scrubber the credentials in what a server is given. */

/* False if the value is plainly no secret. */
bool credentials_add_variable(struct scrubber *scrubber, struct bytes name, struct bytes value);

/* Inherited variables, as `environ` has them. */
void credentials_add_environment(struct scrubber *scrubber, char *const *settings);

void credentials_add_command(struct scrubber *scrubber, const struct words *command);
void credentials_add_url(struct scrubber *scrubber, struct bytes url);

/* The value of an HTTP header and its parts, unless the header is known to hold no secret. */
void credentials_add_header(struct scrubber *scrubber, struct bytes name, struct bytes value);

#endif
