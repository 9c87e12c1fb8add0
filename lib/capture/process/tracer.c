#include "capture/process/tracer.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "capture/process/program.h"
#include "capture/process/system.h"
#include "input/syscalls/syscalls.h"

/* New calls have the same numbers on nearly every architecture, up to where x32 has its own. */
enum {
    FIRST_NEW_CALL = 452, /* fchmodat2 */
    LAST_NEW_CALL = 511,
    X32_MARK = 1 << 30,
};

/* What process 1 does while nobody has tampered with it. */
static const char *const reaper_lines[] = {
    "wait4(", "exit_group(", "<... ", "--- ", "+++ ",
};

/*
 * Every call that the reader has a row for. "?" lets an architecture or a version of strace lack
 * one, and the classes bring in those that are newer than the table.
 */
static const char *traced_calls(struct arena *arena)
{
    struct buffer list = {0};

    buffer_add_string(&list, "trace=%file,%process,%network");
    for (const struct syscall *row = syscall_table; row->name; row++) {
        if (!row->incidental)
            buffer_printf(&list, ",?%s", row->name);
    }

    return arena_adopt(arena, &list).data;
}

void tracer_add_options(struct words *words, struct arena *arena, enum tracing tracing,
                        bool sandboxed)
{
    words_add_all(words, WORDS("-f", "-q", "-ttt", "-T", "-yy", "-e", traced_calls(arena)));
    words_add_all(words, WORDS("-s", tracing == TRACING_SETUP ? "4096" : "8388608"));

    /* Work that is queued on a ring makes no system call. Runtimes do without one. */
    words_add_all(words, WORDS("-e", "inject=?io_uring_setup:error=ENOSYS"));

    /*
     * With the filter, calls that are not traced cost nothing, and a child that escapes strace
     * can make none of the traced ones. A filter with a listener, which only seccomp() can add,
     * would overrule it.
     */
    if (tracing != TRACING_WRAPPED)
        words_add_all(words, WORDS("--seccomp-bpf", "-e", "inject=seccomp:error=ENOSYS"));

    /* No namespace hides the user's keyrings from a process that has the user's id. */
    if (sandboxed)
        words_add_all(words, WORDS("--pidns-translation", "-e",
                                   "inject=keyctl,add_key,request_key:error=ENOSYS"));
}

bool tracer_close_new_calls(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, ~(unsigned)X32_MARK),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, FIRST_NEW_CALL, 0, 2),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, LAST_NEW_CALL, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };

    /* Under a tracer, a set-user-ID program gains nothing in any case. */
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                 &(struct sock_fprog){COUNT_OF(steps), steps}) == 0;
}

static bool is_reaper_routine(struct bytes call)
{
    for (size_t index = 0; index < COUNT_OF(reaper_lines); index++) {
        if (bytes_starts(call, reaper_lines[index]))
            return true;
    }

    struct bytes descriptor = bytes_cut(&call, ',');

    return bytes_starts(descriptor, "write(") && bytes_contains(descriptor, "eventfd");
}

static bool is_successful_exec(struct bytes call)
{
    const char *equals = memrchr(call.data, '=', call.size);

    return equals && bytes_starts(bytes_between(equals, call.data + call.size), "= 0") &&
           (bytes_starts(call, "execve(") || bytes_starts(call, "<... execve resumed>"));
}

static void note_end(struct tracer *tracer, struct bytes call)
{
    int64_t code;

    if (bytes_skip(&call, "+++ exited with ") && bytes_take_integer(&call, &code)) {
        tracer->status = W_EXITCODE((int)(code & 0xFF), 0);
        tracer->server_ended = true;
    } else if (bytes_skip(&call, "+++ killed by ")) {
        char *name = bytes_duplicate(bytes_cut(&call, ' '));

        tracer->status = W_EXITCODE(0, signals_number(name));
        tracer->server_ended = true;
        free(name);
    }
}

static bool take_server_line(struct tracer *tracer, struct bytes call)
{
    tracer->server_reached_exec |= bytes_starts(call, "execve(");
    if (!tracer->server_started && is_successful_exec(call))
        tracer->server_started = true;
    if (!tracer->server_ended)
        note_end(tracer, call);

    return tracer->server_reached_exec;
}

/* bubblewrap forks twice, so the server is the third process to appear. */
static void note_process(struct tracer *tracer, pid_t pid)
{
    if (tracer->server || pid == tracer->monitor || pid == tracer->reaper)
        return;

    if (tracer->sandboxed && !tracer->monitor)
        tracer->monitor = pid;
    else if (tracer->sandboxed && !tracer->reaper)
        tracer->reaper = pid;
    else
        tracer->server = pid;
}

bool tracer_take(struct tracer *tracer, struct bytes line)
{
    int64_t number;

    if (!bytes_take_integer(&line, &number) || number <= 0)
        return true;

    pid_t pid = (pid_t)number;
    struct bytes call = bytes_trim(line);

    bytes_cut(&call, ' ');
    note_process(tracer, pid);

    if (pid == tracer->server)
        return take_server_line(tracer, call);

    if (pid == tracer->reaper) {
        tracer->reaper_waits |= bytes_starts(call, "wait4(");
        return tracer->reaper_waits && !is_reaper_routine(call);
    }
    return pid != tracer->monitor;
}
