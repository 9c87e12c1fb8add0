/*
 * Where the values in a request came from: the recent arguments and results, the settings and the
 * replies. It forgets the oldest, and does no work until it is asked. A zeroed struct is ready.
 */
#ifndef ASSEMBLE_HTTP_PROVENANCE_H
#define ASSEMBLE_HTTP_PROVENANCE_H

#include "assemble/http/parts.h"
#include "base/searcher.h"
#include "json/tree.h"

/* What the values of some calls are known as, such as "argument:city". */
struct value_labels {
    struct table by_value;
    struct searcher searcher;
    struct arena arena;
};

struct provenance {
    struct buffer unread; /* "LABEL\0JSON\0" for each that has not been indexed */

    struct value_labels settings;
    struct value_labels calls[2]; /* the newer, and those before them */

    /* E-mail addresses, and the hosts of URLs, in lower case. */
    struct table addresses;
    struct buffer text;
};

void provenance_add_setting(struct provenance *provenance, struct bytes name, struct bytes value);

/* Either value may be NULL. */
void provenance_add_arguments(struct provenance *provenance, const struct wire *arguments);
void provenance_add_result(struct provenance *provenance, struct bytes tool,
                           const struct wire *result);

/* Any other text that may give the server an address to use. */
void provenance_add_addresses(struct provenance *provenance, struct bytes text);

/* Sets a member of `labels` for each known value in the part. */
void provenance_find(struct provenance *provenance, const struct request_part *part,
                     json_t *labels);

/* A target with "{NAME}" for each known value in its path and "{id}" for each id. Else absent. */
struct bytes provenance_route(struct provenance *provenance, struct arena *arena,
                              struct bytes target);

/* An e-mail address, or the URL of a callback, that nothing gave, in a part of a request to `path`.
 * Else absent. */
struct bytes provenance_find_unasked(struct provenance *provenance, struct bytes path,
                                     const struct request_part *part);

void provenance_free(struct provenance *provenance);

#endif
