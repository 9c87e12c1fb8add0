/*
 * Remembers the bytes of files that were read, and finds them again in bytes that are sent. It
 * knows no policy: any file that is not plainly code is a candidate. Memory is bounded, and files
 * that are named like secrets have a store of their own, which other files cannot crowd.
 */
#ifndef ASSEMBLE_SYSTEM_FLOWS_H
#define ASSEMBLE_SYSTEM_FLOWS_H

#include "assemble/system/store.h"

enum {
    FLOW_SHORTEST = 8,
};

struct flows;

struct flows *flows_new(void);
void flows_free(struct flows *flows);

/* How many bytes of the file at `path` are worth remembering each time that it is opened. */
size_t flows_allowance(struct bytes path);

/*
 * Remembers bytes that were read, `offset` bytes after the first ones from that file.
 * False if files that are named like secrets had to be forgotten to make room.
 */
bool flows_learn(struct flows *flows, struct bytes path, struct bytes data, struct place at,
                 size_t offset);

/* Whether the file's own name says that it holds secrets, and whether its kind often does. */
bool flows_is_named_secret(struct bytes path);
bool flows_may_hold_settings(struct bytes path);

/* Remembers for good a value that the user called secret, under a name such as "$API_KEY". */
void flows_learn_secret(struct flows *flows, struct bytes name, struct bytes value);

bool flows_is_empty(const struct flows *flows);

/*
 * A search covers any number of texts that were sent at one place, and finds each source once.
 * What it has found lasts until the flows next learn or begin a search.
 */
const struct flow_list *flows_begin_search(struct flows *flows, struct place sent_at);
void flows_search(struct flows *flows, struct bytes text);

#endif
