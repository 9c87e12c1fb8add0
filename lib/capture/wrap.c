#include "capture/wrap.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/drive.h"
#include "capture/http/proxy.h"
#include "capture/plan/manifest.h"
#include "capture/process/system.h"
#include "capture/run/transcript.h"
#include "step/step.h"

/* A server introduces itself early or never, and a client is waiting for us to end. */
enum {
    STEP_LIMIT = 20000,
};

struct message_search {
    struct sink sink;
    struct run *run;
    size_t steps;
    struct error over; /* ends the reading */
};

static void look_at(struct sink *sink, struct step *step)
{
    struct message_search *search = (struct message_search *)sink;

    if (step->type == STEP_SERVER && step_has(step, "name")) {
        manifest_add_identity(search->run, step_text(step, "name"), step_text(step, "version"));
        search->steps = STEP_LIMIT;
    }

    if (++search->steps > STEP_LIMIT)
        error_set(&search->over, "enough has been read");
}

/* For a server that has ended while its client was there: notes that, unless it ended well. */
static void note_early_end(struct run *run, const struct server_process *server)
{
    if (server_status(server) != 0)
        manifest_add_problem(run, "the server ended before its client", server_status(server));
}

/* How the server ended, with its last words if it failed. */
static void note_ending(struct run *run, const struct plan *plan,
                        const struct server_process *server)
{
    char *tail = manifest_tail(plan, server);

    manifest_add_ending(run, server);
    if (server_status(server) != 0 && !server->signalled && *tail)
        tree_set_text(run_section(run, "ending"), "stderr_tail", bytes_of(tail));
    free(tail);
}

/* Finds what the server called itself in the recording, and completes the manifest. */
static bool wrap_finish(const struct plan *plan, struct run *run, struct error *error)
{
    struct message_search search = {{.put = look_at}, .run = run};

    run_read_back(run, &(struct options){0}, 0, &search.sink, &search.over);

    if (!run_finish(run, error))
        return false;

    if (json_object_get(json_object_get(run->manifest, "ending"), "stderr_tail"))
        concealer_read(plan->concealer, run);
    return true;
}

/* As a proxy */

static void serve(struct plan *plan, struct log_file *log, struct server_process *server,
                  const char *port, struct error *error)
{
    struct endpoint endpoint = {plan->url, .headers = &plan->headers};
    struct transcript transcript;
    uint16_t bound;

    transcript_begin(&transcript, log, "http");
    struct proxy *proxy = proxy_start(port, &endpoint, &transcript, plan->scrubber, &bound, error);

    if (proxy) {
        plan_tell(plan, "point the client at http://127.0.0.1:%u%.*s and end with Ctrl-C", bound,
                  BYTES_PRINTF(url_web_path(&plan->address)));
        while (!signals_interrupted() && !(server && server_has_ended(server)))
            clock_nap(5 * CLOCK_TICK_MILLISECONDS);
        proxy_stop(proxy);
    }
    transcript_free(&transcript);
}

bool wrap_http(struct plan *plan, struct launch *launch, struct run *run, const char *port,
               struct error *error)
{
    struct server_options options = {.streams = SERVER_DETACHED, .tracing = TRACING_WRAPPED};
    struct log_file *log = run_add_log(run, RUN_TRANSCRIPT, error);
    struct server_process *server = NULL;
    struct error problem = {0};

    if (!log || !manifest_begin(run, plan, launch, "proxy", error) ||
        !run_write(run, RUN_MANIFEST, run->manifest, error))
        return false;
    if (plan->command.count && (!drive_check_port(plan, launch, error) ||
                                !(server = server_start(launch, options, run, error))))
        return false;

    if (!server || drive_await_port(plan, launch, server, &problem))
        serve(plan, log, server, port, error);
    if (server && server_has_ended(server) && !signals_interrupted())
        note_early_end(run, server);

    if (server) {
        server_stop(server);
        note_ending(run, plan, server);
        server_check_capture(server, error);
    }
    if (error_is_set(&problem))
        error_set(error, "%s; see %s/stderr.txt", problem.message, run->path);

    server_free(server);
    run_check_writes(run, error);
    return wrap_finish(plan, run, error) && !error_is_set(error);
}

/* Around standard input and output */

/* Without strace, a thread for each direction copies the bytes and notes the messages. */
struct stdio_relay {
    struct transcript *transcript;
    enum side from;
    int source;
    int destination;
    int stop; /* readable when the server has ended */
    pthread_t thread;
    bool running;
    bool saw_end; /* its source was closed */
};

enum {
    /* Enough to empty a pipe. */
    LAST_READS = 4,
};

static void *run_relay(void *state)
{
    struct stdio_relay *relay = state;
    struct buffer pending = {0};
    struct buffer chunk = {0};

    for (int reads_left = LAST_READS; reads_left;) {
        struct pollfd ready[] = {{relay->source, POLLIN, 0}, {relay->stop, POLLIN, 0}};
        size_t searched = pending.size;

        poll(ready, COUNT_OF(ready), -1);
        reads_left -= ready[1].revents != 0;
        buffer_clear(&chunk);
        relay->saw_end = ready[0].revents && descriptor_read(relay->source, &chunk) <= 0;
        if (!chunk.size)
            break;

        /* Noted first, so that a reply never comes before its request. */
        buffer_add(&pending, buffer_bytes(&chunk));
        transcript_add_lines(relay->transcript, relay->from, &pending, searched, false);
        if (!descriptor_write(relay->destination, buffer_bytes(&chunk)))
            break;
    }

    transcript_add_lines(relay->transcript, relay->from, &pending, 0, true);
    descriptor_close(&relay->source);
    descriptor_close(&relay->destination);
    buffer_free(&pending);
    buffer_free(&chunk);
    return NULL;
}

/* Leaves `stream` on /dev/null, so that its other end sees it close when its new holder does. */
static int take_stream(int stream)
{
    int taken = fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);

    dup2(nothing, stream);
    descriptor_close(&nothing);
    return taken;
}

static bool hand_over_streams(struct server_process *server, struct transcript *transcript,
                              int stop, struct stdio_relay relays[2], struct error *error)
{
    int input = take_stream(STDIN_FILENO);
    int output = take_stream(STDOUT_FILENO);

    if (server->traced) {
        descriptor_close(&input);
        descriptor_close(&output);
        return true;
    }

    relays[0] = (struct stdio_relay){transcript, SIDE_CLIENT, input, server->input, .stop = stop};
    relays[1] = (struct stdio_relay){transcript, SIDE_SERVER, server->output, output, .stop = stop};
    server->input = server->output = -1;

    for (size_t index = 0; index < 2; index++) {
        errno = pthread_create(&relays[index].thread, NULL, run_relay, &relays[index]);
        relays[index].running = errno == 0;
        if (!relays[index].running)
            return error_set_system(error, "cannot start a thread");
    }
    return true;
}

/* All that can be caught, but those that only say what our own writes and children did. */
static sigset_t passed_signals(void)
{
    static const int kept[] = {SIGCHLD, SIGPIPE, SIGXFSZ, SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};
    sigset_t passed;

    sigfillset(&passed);
    for (size_t index = 0; index < COUNT_OF(kept); index++)
        sigdelset(&passed, kept[index]);
    return passed;
}

/* Returns whether one of them asked the server to end. */
static bool pass_signals_until_end(struct server_process *server, const sigset_t *passed)
{
    bool was_asked = false;
    int signals = signalfd(-1, passed, SFD_CLOEXEC);
    struct signalfd_siginfo arrived;

    while (!server_has_ended(server)) {
        /* A signal waits until there is a server to take it. */
        bool present = !server->traced || server->pump.tracer.server_started;
        struct pollfd news[] = {{present ? signals : -1, POLLIN, 0},
                                {server->supervisor.line, POLLIN, 0}};

        poll(news, COUNT_OF(news), 10 * CLOCK_TICK_MILLISECONDS);
        if (news[0].revents && read(signals, &arrived, sizeof arrived) > 0) {
            int number = (int)arrived.ssi_signo;

            was_asked |= number == SIGTERM || number == SIGINT || number == SIGHUP;
            kill(server_pid(server), number);
        }
    }

    descriptor_close(&signals);
    return was_asked;
}

static void finish_run(struct plan *plan, struct run *run, const struct server_process *server)
{
    struct error trouble = {0};

    note_ending(run, plan, server);
    if (!wrap_finish(plan, run, &trouble))
        plan_tell(plan, "%s", trouble.message);
    manifest_tell_cut(plan, run);
}

int wrap_stdio(struct plan *plan, struct launch *launch, struct run *run, const sigset_t *mask,
               struct error *error)
{
    struct log_file *log = launch->strace ? NULL : run_add_log(run, RUN_TRANSCRIPT, error);
    struct server_options options = {
        .streams = launch->strace ? SERVER_INHERITED : SERVER_PIPED,
        .tracing = TRACING_WRAPPED,
        .wrapped_mask = mask,
    };
    struct pipe_ends stop = PIPE_CLOSED;
    struct stdio_relay relays[2] = {0};
    struct transcript transcript;
    struct server_process *server = NULL;
    sigset_t passed = passed_signals();

    pthread_sigmask(SIG_BLOCK, &passed, NULL);
    if (error_is_set(error) || !manifest_begin(run, plan, launch, "wrapped", error) ||
        !pipe_open(&stop, error) || !(server = server_start(launch, options, run, error))) {
        pipe_close(&stop);
        return -1;
    }

    transcript_begin(&transcript, log, "stdio");

    bool was_asked = false;

    if (hand_over_streams(server, &transcript, stop.reading, relays, error))
        was_asked = pass_signals_until_end(server, &passed);
    else
        server_stop(server);

    descriptor_close(&stop.writing);
    for (size_t index = 0; index < COUNT_OF(relays); index++) {
        if (relays[index].running)
            pthread_join(relays[index].thread, NULL);
    }

    if (!error_is_set(error)) {
        server_release(server);

        /* A trace shows for itself who left first. */
        if (!server->traced && !was_asked && !relays[0].saw_end)
            note_early_end(run, server);
        finish_run(plan, run, server);
        server_check_capture(server, error);
    }

    int status = error_is_set(error) ? -1 : server_status(server);

    transcript_free(&transcript);
    server_free(server);
    pipe_close(&stop);
    return status;
}
