#include "capture/process/warden.h"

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

#include "capture/process/clock.h"
#include "capture/process/descriptor.h"
#include "capture/process/family.h"
#include "capture/process/tracer.h"

enum {
    STATUS_NOT_STARTED = 127,
};

static void disinherit(int kept)
{
    sigset_t none;

    descriptor_close_from(STDERR_FILENO + 1, kept);
    syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, NULL);

    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static _Noreturn void become_program(const struct launch *launch)
{
    setsid();
    for (int stream = 0; stream < 3; stream++)
        dup2(launch->streams[stream], stream);
    if (launch->extra >= 0)
        fcntl(launch->extra, F_SETFD, 0);

    if (launch->inherited_mask)
        sigprocmask(SIG_SETMASK, launch->inherited_mask, NULL);
    else
        disinherit(launch->extra);

    environ = (char **)launch->environment;
    if (chdir(launch->directory) == 0 && (!launch->old_calls_only || tracer_close_new_calls()))
        execvp(launch->command[0], (char *const *)launch->command);

    dprintf(STDERR_FILENO, "mcpsift: %s: %s\n", launch->command[0], strerror(errno));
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

static _Noreturn void become_warden(const struct launch *launch, int line)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    signal(SIGCHLD, SIG_DFL);
    setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    pid_t program = fork();
    if (program == 0)
        become_program(launch);

    descriptor_close_from(0, line);
    tell(line, program);

    /* The children of those that are killed become ours, and are next. */
    if (!keep_watch(line, program)) {
        while (reap(line, program)) {
            family_kill_children();
            clock_nap(1);
        }
    }
    _exit(0);
}

static bool hear(const struct warden *warden, int *number)
{
    return TEMP_FAILURE_RETRY(read(warden->line, number, sizeof *number)) == sizeof *number;
}

bool warden_start(struct warden *warden, const struct launch *launch, struct error *error)
{
    int pair[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0)
        return error_set_system(error, "cannot start %s", launch->command[0]);

    *warden = (struct warden){.pid = fork(), .line = pair[0]};
    if (warden->pid == 0)
        become_warden(launch, pair[1]);

    close(pair[1]);
    if (warden->pid > 0 && hear(warden, &warden->program) && warden->program > 0)
        return true;

    warden_dismiss(warden, false);
    return error_set(error, "cannot start %s: no room for another process", launch->command[0]);
}

void warden_listen(struct warden *warden, int milliseconds)
{
    while (!warden->all_ended && descriptor_is_ready(warden->line, milliseconds)) {
        warden->all_ended = !hear(warden, &warden->status);
        warden->program_ended = true;
        milliseconds = 0;
    }
}

void warden_dismiss(struct warden *warden, bool spared)
{
    if (spared)
        send(warden->line, "", 1, MSG_NOSIGNAL);
    shutdown(warden->line, SHUT_WR);

    while (!warden->all_ended)
        warden_listen(warden, -1);

    descriptor_close(&warden->line);
    if (warden->pid > 0)
        TEMP_FAILURE_RETRY(waitpid(warden->pid, NULL, 0));
}
