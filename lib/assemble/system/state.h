/* What the parts of the system half share. */
#ifndef ASSEMBLE_SYSTEM_STATE_H
#define ASSEMBLE_SYSTEM_STATE_H

#include "assemble/system.h"
#include "assemble/system/descriptors.h"
#include "assemble/system/docket.h"
#include "assemble/system/family.h"
#include "assemble/system/filter.h"
#include "assemble/system/flows.h"
#include "assemble/system/handle.h"
#include "assemble/system/hosts.h"
#include "assemble/system/paths.h"
#include "assemble/system/process.h"
#include "assemble/system/sight.h"
#include "assemble/system/streams.h"

struct system {
    struct block *block;
    struct conversation *conversation;
    struct system_options options;

    struct processes processes;
    struct family family;
    struct handles handles;
    struct paths paths;
    struct streams streams;
    struct hosts hosts;
    struct table connecting; /* the sockets whose `connect` effect is still to be added */
    struct flows *flows;
    json_t *decoys;              /* the text of each, by its path; or NULL */
    struct buffer recent_labels; /* the longest of each of the last DNS queries */
    struct docket docket;
    struct sight sight;
    struct filter filter;
    struct table shared_keys; /* the name of each System V object, by its kind and id */
    bool has_netlink;

    /* Of the event in hand. */
    struct place at;
    struct moment when;

    /* Each is free for one step of the work at a time. */
    struct buffer data;
    struct buffer text;
    struct arena arena;
};

#endif
