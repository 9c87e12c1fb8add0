/* Turns one system call, with its halves joined, into events. */
#ifndef INPUT_STRACE_CALL_H
#define INPUT_STRACE_CALL_H

#include "input/reader.h"
#include "input/strace/line.h"

struct strace_call {
    const struct syscall *syscall;
    struct reader *reader;
    int64_t pid;
    uint64_t line;
    struct moment when;
    struct bytes arguments; /* those that have not been taken yet */
    struct strace_result result;
};

/* How a system call is read. */
struct syscall {
    const char *name;

    /*
     * One letter for each argument that matters, which says where in the event it goes:
     *
     *   d p  path.directory, path.name       f  descriptor    a  address    v  argv
     *   D P  source.directory, source.name   r  result        t  text       e  environment
     *   F    flags                           n  number        m  a mode     -  nowhere
     *   =    not an argument: the call returns `result`
     */
    const char *shape;

    enum system_action action;
    uint32_t flags;
    const char *text;

    /* Reads what the shape cannot say. False if the event is of no interest. May be NULL. */
    bool (*refine)(struct strace_call *call, struct system_event *event);

    /* In place of all the above, for a call that moves bytes; `flags` says which way. */
    void (*transfer)(struct strace_call *call);
};

enum {
    SYSCALL_SLOTS = 1024,
};

/* Finds calls by name. */
struct syscall_index {
    const struct syscall *slots[SYSCALL_SLOTS];
};

void syscall_index_build(struct syscall_index *index);

/* NULL for a call that has no effect of the kinds that steps show. */
const struct syscall *syscall_find(const struct syscall_index *index, struct bytes name);

static inline struct place strace_call_place(const struct strace_call *call)
{
    return (struct place){source_name(call->reader->source), call->line};
}

void strace_call_emit(struct strace_call *call);

/* Whether a call that moves bytes is known from its first argument to be of no interest. */
bool transfer_is_wakeup(struct bytes arguments);

/* Emits notice of a write that has not returned, since its reader may be heard from first. */
void strace_call_announce_write(struct strace_call call);

/* What the table's rows refer to. */
bool refine_spawn(struct strace_call *call, struct system_event *event);
bool refine_exit(struct strace_call *call, struct system_event *event);
bool refine_open(struct strace_call *call, struct system_event *event);
bool refine_stat(struct strace_call *call, struct system_event *event);
bool refine_link(struct strace_call *call, struct system_event *event);
bool refine_mount(struct strace_call *call, struct system_event *event);
bool refine_socket(struct strace_call *call, struct system_event *event);
bool refine_socket_error(struct strace_call *call, struct system_event *event);
bool refine_pipe(struct strace_call *call, struct system_event *event);
bool refine_close_range(struct strace_call *call, struct system_event *event);
bool refine_fcntl(struct strace_call *call, struct system_event *event);
bool refine_ioctl(struct strace_call *call, struct system_event *event);
bool refine_copy(struct strace_call *call, struct system_event *event);
bool refine_map(struct strace_call *call, struct system_event *event);
void transfer_plain(struct strace_call *call);
void transfer_addressed(struct strace_call *call);
void transfer_message(struct strace_call *call);
void transfer_messages(struct strace_call *call);

#endif
