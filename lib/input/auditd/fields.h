/* The records of one audit event, read through libauparse. */
#ifndef INPUT_AUDITD_FIELDS_H
#define INPUT_AUDITD_FIELDS_H

#include "input/reader.h"

enum {
    AUDIT_PATH_LIMIT = 8,
    AUDIT_ARGUMENT_COUNT = 4,
};

struct audit_path {
    struct bytes name; /* absent if the call took a descriptor */
    bool is_parent;
    bool is_created;
    bool is_directory;
};

/* Its text lies in the reader's arena. */
struct audit_fields {
    struct bytes call; /* absent if the event has no SYSCALL record */
    int64_t call_number;
    bool is_ring_operation; /* there is a URINGOP record, which has no arguments */
    int64_t ring_operation;
    uint64_t arguments[AUDIT_ARGUMENT_COUNT];
    uint64_t open_flags; /* of openat2, whose arguments do not show them */
    bool has_open_flags;

    bool failed;
    int64_t result;
    struct bytes error;

    int64_t pid;
    int64_t parent;
    int64_t user;
    int64_t session; /* 0 if the record does not say */
    struct bytes exe;
    struct bytes cwd;

    struct audit_path paths[AUDIT_PATH_LIMIT]; /* by item number */
    size_t path_count;
    struct bytes argv;    /* words, each followed by a NUL */
    struct bytes address; /* a struct sockaddr */
};

struct audit_parser;

/* NULL, with the reader's error set, if the build lacks libauparse. */
struct audit_parser *audit_parser_new(struct reader *reader);
void audit_parser_free(struct audit_parser *parser);

/* `lines` are those of one event, each with its newline. */
struct audit_fields audit_parser_read(struct audit_parser *parser, struct arena *arena,
                                      struct bytes lines);

#endif
