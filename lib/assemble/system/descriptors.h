/* What descriptors stand for, and each process's table of them. */
#ifndef ASSEMBLE_SYSTEM_DESCRIPTORS_H
#define ASSEMBLE_SYSTEM_DESCRIPTORS_H

#include "assemble/system/connection.h"

enum {
    STANDARD_COUNT = 3,
};

enum handle_kind {
    HANDLE_OTHER,
    HANDLE_INHERITED, /* the first process was started with it */
    HANDLE_FILE,
    HANDLE_PIPE, /* both ends of a pipe or of a socket pair */
    HANDLE_SOCKET,
};

/* Which of the server's standard streams a handle is. */
enum standard_stream {
    STREAM_INPUT = 1 << 0,
    STREAM_OUTPUT = 1 << 1,
    STREAM_ERROR = 1 << 2,
};

/* An open file description, shared by every descriptor that was copied from it. */
struct handle {
    size_t references;
    enum handle_kind kind;
    unsigned streams;

    struct buffer shown; /* what -y prints for it, if that is not `path` */
    struct buffer tail;  /* the last bytes written, since a secret can span two writes */

    /* A file. */
    struct bytes path;
    uint32_t flags;     /* enum system_flag */
    uint64_t read_mark; /* the occasion on which reading it was last noted */
    uint64_t write_mark;
    size_t size_read;
    bool is_sorted;
    enum file_sort sort;
    size_t size_written;
    struct buffer content; /* the names of files that were copied into it without being seen */

    /* A pipe. */
    struct occasion *fed_by;
    struct place copied_at;

    struct socket *socket;
    struct process_id process; /* of a pidfd */
};

/* What the handles of one log share. */
struct handles {
    struct system_log *log;
    struct handle *standard[STANDARD_COUNT];
    size_t slot_count;

    /* Those that the event in hand has met, which last until its end even if they are closed. */
    struct {
        struct handle **items;
        size_t count;
        size_t capacity;
    } pinned;
};

struct descriptor_slot {
    int32_t number;
    bool close_on_exec;
    struct handle *handle;
};

/* In order of number. A process's threads share it, and its children copy it. */
struct descriptor_table {
    struct handles *handles;
    size_t references;
    struct descriptor_slot *items;
    size_t count;
    size_t capacity;
    uint64_t closed; /* a bit for each low number that has been closed */
};

/* With no references yet. `path` is copied, and `socket` is taken over. */
struct handle *handle_new(enum handle_kind kind, struct bytes path);
struct handle *handle_new_socket(struct socket *socket);

/* The kind of thing that -y prints like this. */
enum handle_kind handle_kind_shown(struct bytes shown);

/* Ends an event. */
void handles_unpin(struct handles *handles);
void handles_free(struct handles *handles);

/* A table with the three standard streams. */
struct descriptor_table *descriptors_new(struct handles *handles);
struct descriptor_table *descriptors_copy(const struct descriptor_table *table);
void descriptors_release(struct descriptor_table *table);

/* Gives up the table, and returns the one that the new program has. */
struct descriptor_table *descriptors_close_on_exec(struct descriptor_table *table);

/* NULL if there is none. It lasts until the end of the event. */
struct handle *descriptors_get(struct descriptor_table *table, int32_t number);

/* Adds a descriptor, in place of any with that number. An unknown one is dropped. */
void descriptors_install(struct descriptor_table *table, struct descriptor descriptor,
                         struct handle *handle, bool close_on_exec);

/* Whether the number was closed, and no line has opened it since. */
bool descriptors_is_closed(const struct descriptor_table *table, int32_t number);

/* Takes CLOSE and INHERIT. */
void descriptors_take_range(struct descriptor_table *table, const struct system_event *event);

#endif
