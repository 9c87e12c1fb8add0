/*
 * What the parts that take events share. Each layer uses only those before it:
 *
 *   log, flows, pending   where the reading is, bytes that were read, and steps not yet written
 *   listed, connection    paths in files of settings, and sockets
 *   descriptors, process  what each process has open, runs and acts for
 *   filter, family        which calls the log shows, and which processes are the server's
 *   paths, shown          what a path or a descriptor in a call stands for
 *   exec, files, streams, network, web, outside, traffic
 *                         one kind of event each
 */
#ifndef ASSEMBLE_SYSTEM_STATE_H
#define ASSEMBLE_SYSTEM_STATE_H

#include "assemble/system/family.h"
#include "assemble/system/listed.h"

struct system {
    struct system_log log;
    struct flows *flows;
    struct pending pending;
    struct connections connections;
    struct handles handles;
    struct live_processes processes;
    struct filter filter;
    struct family family;
    struct listed_paths listed;

    struct web *web;             /* for web */
    struct links *links;         /* for paths */
    struct streams *streams;     /* for streams */
    struct table shared_keys;    /* for outside: each System V object's key, by its kind and id */
    json_t *decoys;              /* for traffic: the text of each, by its path; or NULL */
    struct buffer recent_labels; /* for traffic: the longest of each of the last DNS queries */

    /* Each is free for one step of the work at a time. */
    struct buffer data;
    struct buffer text;
};

/* At most `limit` of an event's bytes, which lie in `data`. */
static inline struct bytes system_decode(struct system *system, const struct bytes_event *bytes,
                                         size_t limit)
{
    buffer_clear(&system->data);
    bytes_event_decode(bytes, limit, &system->data);
    return buffer_bytes(&system->data);
}

#endif
