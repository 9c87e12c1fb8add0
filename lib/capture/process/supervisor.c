#include "capture/process/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/keyctl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/process/descendants.h"
#include "capture/process/system.h"
#include "capture/process/tracer.h"

enum {
    STATUS_NOT_STARTED = 127,
};

static void disinherit(int stream_count)
{
    sigset_t none;

    closefrom(stream_count);
    syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, NULL);

    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static _Noreturn void become_program(const struct invocation *invocation)
{
    int count = STANDARD_STREAMS + invocation->extra_streams;
    int copies[STREAM_LIMIT];

    setsid();

    /* One may have the number that another is to get. */
    for (int stream = 0; stream < count; stream++)
        copies[stream] = invocation->streams[stream] < count
                             ? fcntl(invocation->streams[stream], F_DUPFD_CLOEXEC, count)
                             : invocation->streams[stream];
    for (int stream = 0; stream < count; stream++)
        dup2(copies[stream], stream);

    if (invocation->inherited_mask)
        sigprocmask(SIG_SETMASK, invocation->inherited_mask, NULL);
    else
        disinherit(count);

    environ = (char **)invocation->environment;
    if (chdir(invocation->directory) == 0 &&
        (!invocation->old_calls_only || tracer_close_new_calls()))
        execvp(invocation->command[0], (char *const *)invocation->command);

    dprintf(STDERR_FILENO, "mcpsift: %s: %s\n", invocation->command[0], strerror(errno));
    _exit(STATUS_NOT_STARTED);
}

static void tell(int line, int number)
{
    send(line, &number, sizeof number, MSG_NOSIGNAL);
}

/* False when there are no children left. */
static bool reap(int line, pid_t program)
{
    int status;
    pid_t pid;

    while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
        if (pid == program)
            tell(line, status);
    }
    return pid == 0;
}

/* Returns whether the family is to be spared. Any byte on the line says so; its end says not. */
static bool keep_watch(int line, pid_t program)
{
    struct signalfd_siginfo death;
    sigset_t deaths;
    char byte;

    sigemptyset(&deaths);
    sigaddset(&deaths, SIGCHLD);

    struct pollfd news[] = {{line, POLLIN, 0}, {signalfd(-1, &deaths, 0), POLLIN, 0}};

    while (reap(line, program) && poll(news, COUNT_OF(news), -1) > 0) {
        if (news[0].revents)
            return read(line, &byte, 1) == 1;
        if (read(news[1].fd, &death, sizeof death) < 0)
            break;
    }
    return false;
}

static _Noreturn void become_supervisor(const struct invocation *invocation, int line)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    signal(SIGCHLD, SIG_DFL);
    setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    pid_t program = fork();
    if (program == 0)
        become_program(invocation);

    descriptor_close_from(0, line);
    tell(line, program);

    /* The children of those that are killed become ours, and are next. */
    if (!keep_watch(line, program)) {
        while (reap(line, program)) {
            descendants_kill_children();
            clock_nap(1);
        }
    }
    _exit(0);
}

static bool hear(const struct supervisor *supervisor, int *number)
{
    return TEMP_FAILURE_RETRY(read(supervisor->line, number, sizeof *number)) == sizeof *number;
}

bool supervisor_start(struct supervisor *supervisor, const struct invocation *invocation,
                      struct error *error)
{
    int pair[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0)
        return error_set_system(error, "cannot start %s", invocation->command[0]);

    *supervisor = (struct supervisor){.pid = fork(), .line = pair[0]};
    if (supervisor->pid == 0)
        become_supervisor(invocation, pair[1]);

    close(pair[1]);
    if (supervisor->pid > 0 && hear(supervisor, &supervisor->program) && supervisor->program > 0)
        return true;

    supervisor_dismiss(supervisor, false);
    return error_set(error, "cannot start %s: no room for another process", invocation->command[0]);
}

void supervisor_listen(struct supervisor *supervisor, int milliseconds)
{
    while (!supervisor->all_ended && descriptor_is_ready(supervisor->line, milliseconds)) {
        supervisor->all_ended = !hear(supervisor, &supervisor->status);
        supervisor->program_ended = true;
        milliseconds = 0;
    }
}

void supervisor_dismiss(struct supervisor *supervisor, bool spared)
{
    if (spared)
        send(supervisor->line, "", 1, MSG_NOSIGNAL);
    shutdown(supervisor->line, SHUT_WR);

    while (!supervisor->all_ended)
        supervisor_listen(supervisor, -1);

    descriptor_close(&supervisor->line);
    if (supervisor->pid > 0)
        TEMP_FAILURE_RETRY(waitpid(supervisor->pid, NULL, 0));
}

const char *supervisor_ask(struct arena *arena, const char *const *command)
{
    struct pipe_ends output = PIPE_CLOSED;
    struct buffer text = {0};
    struct error ignored = {0};
    struct supervisor supervisor = {0};
    const char *answer = NULL;
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    bool piped = pipe_open(&output, &ignored);
    struct invocation invocation = {
        .command = command,
        .environment = (const char *const *)environ,
        .directory = "/",
        .streams = {nothing, output.writing, nothing},
    };

    if (piped && supervisor_start(&supervisor, &invocation, &ignored)) {
        descriptor_close(&output.writing);
        while (descriptor_read(output.reading, &text) > 0)
            continue;
        while (!supervisor.program_ended)
            supervisor_listen(&supervisor, -1);
        supervisor_dismiss(&supervisor, false);

        struct bytes rest = buffer_bytes(&text);

        if (supervisor.status == 0)
            answer = arena_copy(arena, bytes_cut(&rest, '\n')).data;
    }

    descriptor_close(&nothing);
    pipe_close(&output);
    buffer_free(&text);
    return answer;
}
