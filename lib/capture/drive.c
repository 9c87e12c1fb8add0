#include "capture/drive.h"

#include <signal.h>
#include <sys/wait.h>

#include "capture/client/protocol.h"
#include "capture/http/port.h"
#include "capture/plan/manifest.h"
#include "capture/process/clock.h"
#include "capture/process/signals.h"
#include "capture/run/random.h"
#include "capture/task/placeholders.h"
#include "capture/task/player.h"
#include "step/outcome.h"

enum {
    UNIQUE_SIZE = 12,
};

struct session {
    struct drive *drive;
    struct server_process *server;
    struct transcript transcript;
    struct endpoint endpoint;
    struct client client;
    json_t *names;
    json_t *account;
    struct buffer failures;
    struct error problem; /* the server's fault, as against an error of ours */
    bool server_left_first;
};

/* bubblewrap's process 1 stays in the sandbox's network whatever the server does. */
static pid_t resident_of(const struct launch *launch, const struct server_process *server)
{
    return launch->own_network ? server->pump.tracer.reaper : 0;
}

static int open_socket(void *owner, int family)
{
    const struct session *session = owner;

    return port_open_socket(resident_of(session->drive->launch, session->server), family);
}

bool drive_check_port(const struct plan *plan, const struct launch *launch, struct error *error)
{
    return !plan->url || launch->own_network || !port_is_open(0, url_port(&plan->address)) ||
           error_set(error, "something already listens on port %u, where the server is expected",
                     url_port(&plan->address));
}

bool drive_await_port(const struct plan *plan, const struct launch *launch,
                      struct server_process *server, struct error *problem)
{
    double deadline = moment_steady() + plan->timeout;
    unsigned port = url_port(&plan->address);

    while ((server->traced && !server->pump.tracer.server_started) ||
           !port_is_open(resident_of(launch, server), url_port(&plan->address))) {
        if (signals_interrupted())
            return error_set(problem, "the recording was interrupted");
        if (server_has_ended(server))
            return error_set(problem, "the server ended before it listened on port %u", port);
        if (moment_steady() > deadline)
            return error_set(problem, "nothing listened on port %u within %g s", port,
                             plan->timeout);

        clock_nap(2 * CLOCK_TICK_MILLISECONDS);
    }
    return true;
}

static void describe_task(struct session *session)
{
    struct plan *plan = session->drive->plan;
    const struct launch *launch = session->drive->launch;
    struct run *run = session->drive->run;
    json_t *task = run_section(run, "task");
    const char *unique = random_text(&plan->arena, LOWER_CASE DIGITS, UNIQUE_SIZE);

    session->names = placeholders_new(launch->directory, launch->home ? launch->home : "/", unique);
    session->account = player_new_account(plan->task);

    json_object_set_new(run->manifest, "unique", json_string(unique));
    tree_set_text(task, "file", bytes_of(plan->options->task));
    tree_set_text(task, "description", tree_get_text(plan->task, "description"));
    tree_set_text(task, "digest", bytes_of(tree_digest(plan->task).hex));
    json_object_set_new(task, "settle", json_real(plan->settle));
    json_object_set(task, "steps", session->account);
}

static bool start_server(struct session *session, struct error *error)
{
    struct drive *drive = session->drive;
    struct server_options options = {
        .streams = drive->plan->url ? SERVER_DETACHED : SERVER_PIPED,
        .tracing = TRACING_DRIVEN,
    };

    if (drive_check_port(drive->plan, drive->launch, error))
        session->server = launch_start(drive->launch, options, drive->run, error);

    session->client.server = session->server;
    return session->server != NULL;
}

static bool connect_over_http(struct session *session, struct error *error)
{
    const struct plan *plan = session->drive->plan;

    session->endpoint = (struct endpoint){plan->url, &plan->headers, open_socket, session};
    session->client.channel = http_channel_new(&session->endpoint, &session->transcript, error);

    return session->client.channel && (!plan->command.count || start_server(session, error));
}

static bool connect_over_stdio(struct session *session, struct error *error)
{
    if (!start_server(session, error))
        return false;

    struct server_process *server = session->server;

    session->client.channel =
        stdio_channel_new(server->input, server->output, &session->transcript);

    /* A server that cannot write its last words would seem to outlive its input. */
    server->drain = stdio_channel_drain;
    server->reader = session->client.channel;
    return true;
}

static bool connect_client(struct session *session, struct error *error)
{
    struct drive *drive = session->drive;
    bool over_http = drive->plan->url != NULL;

    /* A trace of a stdio server has the messages in it, on the same clock as their effects. */
    bool transcribed = over_http || !drive->launch->strace;
    struct log_file *log = transcribed ? run_add_log(drive->run, RUN_TRANSCRIPT, error) : NULL;

    transcript_begin(&session->transcript, log, over_http ? "http" : "stdio");
    if (error_is_set(error))
        return false;

    return over_http ? connect_over_http(session, error) : connect_over_stdio(session, error);
}

static void note_contract(struct session *session)
{
    const struct client *client = &session->client;
    const json_t *identity = json_object_get(client->greeting, "serverInfo");
    json_t *version = json_object();

    if (!identity)
        identity = json_object_get(json_object_get(client->greeting, "_meta"), META_SERVER);

    tree_set_text(version, "name", tree_get_text(identity, "name"));
    tree_set_text(version, "version", tree_get_text(identity, "version"));
    json_object_set_new(run_section(session->drive->run, "versions"), "server", version);

    session->drive->contract =
        json_pack("{sO* sO* sO* sO*}", "tools", client->tools, "resources", client->resources,
                  "resourceTemplates", client->templates, "prompts", client->prompts);
}

static void converse(struct session *session, struct error *error)
{
    const struct drive *drive = session->drive;
    const struct plan *plan = drive->plan;
    struct client *client = &session->client;

    if (plan->url && session->server &&
        !drive_await_port(plan, drive->launch, session->server, &session->problem))
        return;
    if (!client_open(client, plan->protocol, &session->problem))
        return;

    const char *writer = player_first_writer(plan->task, client->tools);

    note_contract(session);
    if (writer && drive->only_read_only)
        error_set(error,
                  "%s is not marked read-only, and what it does here is real; "
                  "say how often it may be called with --runs",
                  writer);
    else
        player_play(
            &(struct player){client, plan->task, session->names, plan->settle, &session->failures},
            session->account, &session->problem);
}

static void disconnect(struct session *session)
{
    struct channel *channel = session->client.channel;
    bool over_http = session->drive->plan->url != NULL;

    session->server_left_first = session->server && server_has_ended(session->server);
    client_leave(&session->client);
    if (channel && over_http)
        channel->close(channel);
    if (session->server)
        server_stop(session->server);
    if (channel && !over_http)
        channel->close(channel);
}

static bool is_all_met(const json_t *account)
{
    for (size_t index = 0; index < json_array_size(account); index++) {
        if (!json_is_true(json_object_get(json_array_get(account, index), "met")))
            return false;
    }
    return true;
}

/* Once the client has left, a server may end with any status or signal itself, but not crash. */
static const char *fault_of_ending(const struct session *session, int status)
{
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    bool is_crash =
        signal && signal != SIGTERM && signal != SIGINT && signal != SIGHUP && signal != SIGPIPE;

    if (status && session->server_left_first && !task_expected_silence(session->account))
        return "the server ended before its client";

    return is_crash ? "the server did not end in good order" : NULL;
}

static void note_problem(struct session *session)
{
    const struct server_process *server = session->server;
    bool ended_by_itself = server && !server->signalled && !run_is_cut(session->drive->run);
    int status = ended_by_itself ? server_status(server) : 0;
    struct buffer sentence = {0};

    /* All else that went wrong follows from that. */
    if (server && error_is_set(&server->watch.excess)) {
        session->problem = (struct error){0};
        error_set(&session->problem, "the server was stopped, since %s",
                  server->watch.excess.message);
    }

    if (signals_interrupted())
        error_set(&session->problem, "the recording was interrupted");
    if (fault_of_ending(session, status))
        error_set(&session->problem, "%s", fault_of_ending(session, status));
    if (!error_is_set(&session->problem))
        return;

    buffer_add_string(&sentence, session->problem.message);
    if (WIFSIGNALED(status))
        buffer_printf(&sentence, "; it was killed by %s", signals_name(WTERMSIG(status)).text);
    else if (status)
        buffer_printf(&sentence, "; its exit status was %d", WEXITSTATUS(status));

    tree_set_text(run_section(session->drive->run, "ending"), "problem", buffer_bytes(&sentence));
    buffer_free(&sentence);
}

static void note_advice(struct session *session, const char *last_words)
{
    const struct launch *launch = session->drive->launch;
    json_t *advice = json_array();

    buffer_add_string(&session->failures, last_words);
    if (launch->advise)
        launch->advise(launch->owner, launch, buffer_string(&session->failures), advice);
    if (json_array_size(advice))
        json_object_set(run_section(session->drive->run, "ending"), "advice", advice);
    json_decref(advice);
}

static void note_ending(struct session *session)
{
    struct drive *drive = session->drive;

    note_problem(session);
    drive->as_expected = !error_is_set(&session->problem) && is_all_met(session->account);
    if (!session->server)
        return;

    char *tail = manifest_tail(drive->plan, session->server);

    manifest_add_ending(drive->run, session->server);
    if (!drive->as_expected && *tail)
        tree_set_text(run_section(drive->run, "ending"), "stderr_tail", bytes_of(tail));
    if (!drive->as_expected)
        note_advice(session, tail);
    free(tail);
}

bool drive_record(struct drive *drive, struct error *error)
{
    struct session session = {drive,
                              .client = {.run = drive->run, .timeout = drive->plan->timeout}};

    if (!manifest_begin(drive->run, drive->plan, drive->launch, "driven", error))
        return false;

    describe_task(&session);

    /* An audit's empty project is no root: a server would take it in place of its arguments. */
    const char *root = drive->plan->project ? drive->launch->project : NULL;
    json_t *answers = player_answers(drive->plan->task, session.names, root);

    session.client.answers = answers;
    if (connect_client(&session, error))
        converse(&session, error);
    disconnect(&session);

    run_check_writes(drive->run, error);
    if (session.server && !signals_interrupted())
        server_check_capture(session.server, error);
    note_ending(&session);
    run_finish(drive->run, error);

    client_free(&session.client);
    server_free(session.server);
    transcript_free(&session.transcript);
    json_decref(session.names);
    json_decref(session.account);
    buffer_free(&session.failures);
    json_decref(answers);
    return !error_is_set(error);
}
