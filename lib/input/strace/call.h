/* Turns one system call, with its halves joined, into events. */
#ifndef INPUT_STRACE_CALL_H
#define INPUT_STRACE_CALL_H

#include "input/reader.h"
#include "input/strace/line.h"
#include "input/syscalls/syscalls.h"

struct strace_call {
    const struct syscall *syscall;
    struct reader *reader;
    int64_t pid;
    uint64_t line;
    struct moment when;
    struct bytes arguments; /* those that have not been taken yet */
    struct strace_result result;
};

/* The row for a name on a line. NULL for a call that is harmless. */
const struct syscall *strace_syscall_find(struct bytes name);

static inline struct place strace_call_place(const struct strace_call *call)
{
    return (struct place){source_name(call->reader->source), call->line};
}

/* Whether it is a call that moves bytes, with SYSTEM_READS or SYSTEM_WRITES for which way. */
static inline bool strace_call_transfers(const struct strace_call *call, uint32_t ways)
{
    return call->syscall->action == SYSTEM_TRANSFER && call->syscall->flags & ways;
}

void strace_call_emit(struct strace_call *call);

/* Whether a call that moves bytes is known from its first argument to be of no interest. */
bool transfer_is_wakeup(struct bytes arguments);

/* Emits notice of a write that has not returned, since its reader may be heard from first. */
void strace_call_announce_write(struct strace_call call);

/* What strace_call_emit does for a call that moves bytes. */
void strace_call_emit_transfer(struct strace_call *call);

#endif
