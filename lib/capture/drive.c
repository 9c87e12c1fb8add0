#include "capture/drive.h"

#include <signal.h>
#include <sys/wait.h>

#include "base/memory.h"
#include "capture/client/protocol.h"
#include "capture/http/port.h"
#include "capture/plan/manifest.h"
#include "capture/process/system.h"
#include "capture/task/placeholders.h"
#include "capture/task/player.h"
#include "capture/task/task.h"
#include "step/outcome.h"

enum {
    UNIQUE_SIZE = 12,
    LEAVING_SECONDS = 1, /* from closing its output to its end */
};

struct session {
    struct drive *drive;
    struct server_process *server;
    struct transcript transcript;
    struct endpoint endpoint;
    struct client client;
    json_t *answers;
    struct player player;
    struct buffer failures;
    struct error problem;         /* the server's fault, as against an error of ours */
    struct error earlier_problem; /* of a server that was started again */
    bool was_played;              /* to its end */
    bool server_left_first;
    char *crash_tail; /* the last words of the first server that had to be started again */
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

static bool start_server(struct session *session, struct error *error)
{
    struct drive *drive = session->drive;
    struct server_options options = {
        .streams = drive->plan->url ? SERVER_DETACHED : SERVER_PIPED,
        .tracing = TRACING_DRIVEN,
    };

    if (drive_check_port(drive->plan, drive->launch, error))
        session->server = server_start(drive->launch, options, drive->run, error);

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

    /* Ids go on from those of an earlier server, so that each means one request in the run. */
    session->client = (struct client){.run = drive->run,
                                      .answers = session->answers,
                                      .timeout = drive->plan->timeout,
                                      .last_id = session->client.last_id};

    return drive->plan->url ? connect_over_http(session, error)
                            : connect_over_stdio(session, error);
}

static bool open_transcript(struct session *session, struct error *error)
{
    struct drive *drive = session->drive;
    bool over_http = drive->plan->url != NULL;

    /* A trace of a stdio server has the messages in it, on the same clock as their effects. */
    bool transcribed = over_http || !drive->launch->strace;
    struct log_file *log = transcribed ? run_add_log(drive->run, RUN_TRANSCRIPT, error) : NULL;

    transcript_begin(&session->transcript, log, over_http ? "http" : "stdio");
    return !error_is_set(error);
}

static void note_contract(struct session *session)
{
    const struct client *client = &session->client;
    const json_t *identity = json_object_get(client->greeting, "serverInfo");

    if (!identity)
        identity = json_object_get(json_object_get(client->greeting, "_meta"), META_SERVER);

    manifest_add_identity(session->drive->run, tree_get_text(identity, "name"),
                          tree_get_text(identity, "version"));

    session->drive->contract = json_copy(client->contract);
}

static bool greet(struct session *session, struct error *problem)
{
    const struct plan *plan = session->drive->plan;

    return (!plan->url || !session->server ||
            drive_await_port(plan, session->drive->launch, session->server, problem)) &&
           client_open(&session->client, plan->protocol, problem);
}

static void converse(struct session *session, struct error *error)
{
    if (!greet(session, &session->problem))
        return;

    const char *writer = player_first_writer(session->player.task, client_tools(&session->client));

    note_contract(session);
    if (writer && session->drive->only_read_only)
        error_set(error,
                  "%s is not marked read-only, and what it does here is real; "
                  "say how often it may be called with --runs",
                  writer);
    else
        session->was_played = player_play(&session->player, &session->problem);
}

static void disconnect(struct session *session, bool by_signal)
{
    struct channel *channel = session->client.channel;
    bool over_http = session->drive->plan->url != NULL;

    session->server_left_first = client_server_has_ended(&session->client);
    client_leave(&session->client);
    if (by_signal && session->server && !session->server_left_first)
        server_terminate(session->server);
    if (channel && over_http)
        channel->close(channel);
    if (session->server)
        server_stop(session->server);
    if (channel && !over_http)
        channel->close(channel);
    session->client.channel = NULL;
}

/* `or_made_up` excuses the steps that nobody wrote. */
static bool is_all_met(const json_t *account, bool or_made_up)
{
    TREE_EACH (entry, account) {
        if (!json_is_true(json_object_get(entry, "met")) && !(or_made_up && task_is_made_up(entry)))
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

    if (status && session->server_left_first && !task_expected_silence(session->player.account))
        return "the server ended before its client";

    return is_crash ? "the server did not end in good order" : NULL;
}

static void note_problem(struct session *session)
{
    const struct server_process *server = session->server;
    bool ended_by_itself = server && !server->signalled && !run_is_cut(session->drive->run);
    int status = ended_by_itself ? server_status(server) : 0;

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
    if (error_is_set(&session->earlier_problem))
        error_set(&session->problem, "%s", session->earlier_problem.message);
    if (error_is_set(&session->problem))
        manifest_add_problem(session->drive->run, session->problem.message, status);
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
    const json_t *account = session->player.account;

    note_problem(session);
    drive->as_expected = !error_is_set(&session->problem) && is_all_met(account, true);
    if (!session->server)
        return;

    char *tail = manifest_tail(drive->plan, session->server);
    const char *last_words = drive->as_expected ? session->crash_tail : tail;

    manifest_add_ending(drive->run, session->server);
    if (last_words && *last_words)
        tree_set_text(run_section(drive->run, "ending"), "stderr_tail", bytes_of(last_words));
    if (!drive->as_expected || !is_all_met(account, false))
        note_advice(session, last_words ? last_words : "");
    free(tail);
}

/*
 * The account has what a call did to the server. What else went wrong is the whole run's
 * problem.
 */
static void note_restart(struct session *session)
{
    struct run *run = session->drive->run;
    struct server_process *server = session->server;
    const json_t *last = json_array_get(session->player.account, session->player.played - 1);

    if (!json_object_get(run->manifest, "restarts"))
        json_object_set_new(run->manifest, "restarts", json_array());

    json_t *restart = server ? manifest_ending(server) : json_object();

    json_object_set_new(restart, "after", json_integer(session->client.last_id));
    json_array_append_new(json_object_get(run->manifest, "restarts"), restart);
    if (!server)
        return;

    if (error_is_set(&server->watch.excess))
        error_set(&session->earlier_problem, "the server was stopped, since %s",
                  server->watch.excess.message);
    if (server_status(server) && !bytes_is(tree_get_text(last, "outcome"), "unanswered"))
        error_set(&session->earlier_problem,
                  "the server ended before its client, between two calls");
    if (!session->crash_tail && server_status(server) && !server->signalled)
        session->crash_tail = manifest_tail(session->drive->plan, server);
}

static bool restart(void *owner, struct error *problem)
{
    struct session *session = owner;
    struct error cause = {0};

    disconnect(session, true);
    note_restart(session);
    client_free(&session->client);
    server_free(session->server);
    session->server = NULL;

    return (connect_client(session, &cause) && greet(session, &cause)) ||
           error_set(problem, "the server did not start again: %s", cause.message);
}

static void open_task(struct session *session)
{
    const struct drive *drive = session->drive;
    struct plan *plan = drive->plan;
    const struct launch *launch = drive->launch;
    struct run *run = drive->run;
    json_t *task = run_section(run, "task");
    const char *unique = random_text(&plan->arena, LOWER_CASE DIGITS, UNIQUE_SIZE);

    session->player = (struct player){
        .client = &session->client,
        .task = plan->task,
        .names = placeholders_new(launch->directory, launch->home ? launch->home : "/", unique),
        .account = player_new_account(plan->task),
        .settle = plan->settle,
        .has_chosen_timeout = plan->options->timeout >= 0 || json_object_get(plan->task, "timeout"),
        .failures = &session->failures,
        .progress = drive->progress,
        .agenda = drive->project ? agenda_new(plan->task, drive->project) : NULL,
        .restart = restart,
        .owner = session,
    };

    json_object_set_new(run->manifest, "unique", json_string(unique));
    tree_set_text(task, "file", bytes_of(plan->options->task));
    tree_set_text(task, "description", tree_get_text(plan->task, "description"));
    json_object_set_new(task, "settle", json_real(plan->settle));
    if (drive->requires_all)
        json_object_set_new(task, "require_all", json_true());
    json_object_set(task, "steps", session->player.account);
}

void drive_play(struct drive *drive, struct error *error)
{
    struct session *session = drive->session = memory_new(sizeof *session);
    const struct plan *plan = drive->plan;

    session->drive = drive;
    manifest_begin(drive->run, drive->plan, drive->launch, "driven", error);
    open_task(session);

    /* An audit's empty project is no root: a server would take it in place of its arguments. */
    const char *root = plan->project || plan->has_sample_project ? drive->launch->project : NULL;

    session->answers = player_answers(plan->task, session->player.names, root);
    if (open_transcript(session, error) && connect_client(session, error))
        converse(session, error);

    tree_set_text(run_section(drive->run, "task"), "digest", bytes_of(tree_digest(plan->task).hex));
    if (drive->project || drive->requires_all || task_has_made_up_steps(plan->task))
        json_object_set_new(run_section(drive->run, "task"), "missed",
                            player_missed(&session->player, client_tools(&session->client)));

    agenda_free(session->player.agenda);
    session->player.agenda = NULL;
}

/* A server need not say that its contract has changed. One that is leaving owes no list. */
static void list_again(struct session *session)
{
    struct client *client = &session->client;
    struct error failure = {0};

    if (client_server_has_ended(client) ||
        (session->player.played ? client_list_again : client_refresh)(client, &failure))
        return;

    client_idle(client, session->server ? LEAVING_SECONDS : 0);
    if (!client_server_has_ended(client))
        error_set(&session->problem, "%s", failure.message);
}

void drive_linger(struct drive *drive)
{
    struct session *session = drive->session;

    if (session->was_played) {
        client_idle(&session->client, session->player.settle);
        if (!client_hindrance(&session->client))
            list_again(session);
    }
    disconnect(session, drive->ends_by_signal);
}

bool drive_finish(struct drive *drive, struct error *error)
{
    struct session *session = drive->session;

    run_check_writes(drive->run, error);
    if (session->server && !signals_interrupted())
        server_check_capture(session->server, error);
    note_ending(session);
    run_finish(drive->run, error);

    client_free(&session->client);
    server_free(session->server);
    transcript_free(&session->transcript);
    json_decref(session->player.names);
    json_decref(session->player.account);
    json_decref(session->answers);
    buffer_free(&session->failures);
    free(session->crash_tail);
    free(session);
    drive->session = NULL;
    return !error_is_set(error);
}
