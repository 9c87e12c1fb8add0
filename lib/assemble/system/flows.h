/*
 * Remembers the bytes of files that were read, and finds them again in bytes that are sent. Memory
 * is bounded, and each sort of file has a store of its own, so that others cannot crowd out a key.
 */
#ifndef ASSEMBLE_SYSTEM_FLOWS_H
#define ASSEMBLE_SYSTEM_FLOWS_H

#include "assemble/system/store.h"

enum {
    FLOW_SHORTEST = 8,
};

/* How much it matters where a file's bytes go, the least first. */
enum file_sort {
    SORT_INSTALLED, /* part of the system, a runtime or a package */
    SORT_CODE,      /* any other code */
    SORT_ORDINARY,
    SORT_SETTINGS,
    SORT_HIDDEN,
    SORT_SECRETS,
};

/* What is known about paths is kept with the policy, in a later layer. */
struct file_sorter {
    enum file_sort (*sort)(struct file_sorter *sorter, struct bytes path);
    bool (*is_temporary)(struct file_sorter *sorter, struct bytes path);
    bool (*finds_secret)(struct file_sorter *sorter, struct bytes text);
};

struct flows;

struct flows *flows_new(void);
void flows_free(struct flows *flows);

/* How many bytes of such a file are worth reading each time that it is opened. */
size_t flows_allowance(enum file_sort sort);

/*
 * Remembers bytes that were read, `offset` bytes after the first ones from that file.
 * False if hidden files or files of secrets had to be forgotten to make room.
 */
bool flows_learn(struct flows *flows, enum file_sort sort, struct bytes path, struct bytes data,
                 struct place at, size_t offset);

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
