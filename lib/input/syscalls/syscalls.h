/*
 * What each of Linux's system calls means. The readers of strace's and auditd's logs go by this,
 * and so does the filter that `record` gives strace.
 *
 * A call has a row in table.c, or is listed in harmless.c. One that is in neither lowers the
 * coverage when it works.
 */
#ifndef INPUT_SYSCALLS_SYSCALLS_H
#define INPUT_SYSCALLS_SYSCALLS_H

#include "input/system_event.h"

struct syscall {
    const char *name;

    /*
     * One letter for each argument that matters, which says where in the event it goes:
     *
     *   d p  path.directory, path.name       f  descriptor    a  address    v  argv
     *   D P  source.directory, source.name   r  result        t  text       e  environment
     *   F    flags                           n  number        m  mode       -  nowhere
     *   o    the flags of an open            S  a struct stat
     *   i j  target, second_target           s  a signal; 0 only asks if the target is there
     *   w W  whether the target is a user, for setpriority and for ioprio_set
     *   q Q  a message queue under `path`, by its name and by its descriptor
     *   k K  the key of a System V object, and the flags that it is asked for with
     *   !    new values; with NULL the call only asks
     *   c    chooses among `commands`
     *   = #  not arguments: the call returns `result`, or `number` of bytes and more than none
     *
     * For SYSTEM_TRANSFER it is one letter: b for a buffer or several, a for one with an address,
     * h for a message header and H for an array of them.
     */
    const char *shape;

    enum system_action action;
    uint32_t flags;
    const char *text;
    const char *path;     /* path.name, for a call that takes none */
    const char *facility; /* see `struct system_event` */
    bool incidental;      /* it is no effect, and not worth the time that tracing it takes */

    /* The first that fits takes the place of this row. They end with one that has no pattern. */
    const struct syscall_command *commands;
};

/* One of the things that a call such as ioctl can be told to do. */
struct syscall_command {
    const char *pattern; /* its constant; "*" at either end stands for any text */

    /* For a log that has numbers: it fits if the bits of `mask` are those of `number`. */
    uint32_t number;
    uint32_t mask;

    const struct syscall *meaning; /* NULL if it is harmless */
};

/* NULL for a call that is harmless. */
const struct syscall *syscall_find(struct bytes name);

/* The same for a call that the log's writer was too old to name. */
const struct syscall *syscall_find_number(uint64_t number);

/* Whether the call is harmless or has a row. */
bool syscall_is_known(struct bytes name);

/* The row for a call whose `c` argument has these constants in it, or this value. May be NULL. */
const struct syscall *syscall_choose(const struct syscall *syscall, struct bytes constants);
const struct syscall *syscall_choose_number(const struct syscall *syscall, uint32_t number);

/* The place of the first argument with one of these letters, from 1, or 0. */
size_t syscall_place(const struct syscall *syscall, const char *letters);

/* Gives a zeroed event all that the row says. */
void syscall_begin_event(const struct syscall *syscall, struct system_event *event);

/* Takes an `i` or a `j` as the call has it: negative for a group, and -1 for every process. */
void syscall_take_target(struct system_event *event, char letter, struct process_id id);

/* Takes a `q`, or a `Q` that is known by its name. */
void syscall_take_queue(struct system_event *event, struct bytes name, struct arena *arena);

/* The numeric flags of an open as `enum system_flag`, as far as x86, Arm and RISC-V agree. */
uint32_t syscall_open_flags(uint64_t flags);

/* The tables. Each ends with an empty entry. */
extern const struct syscall syscall_table[];
extern const char *const syscall_harmless[]; /* names, with spaces between */

#endif
