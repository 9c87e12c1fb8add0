#include "capture/task/player.h"

#include <string.h>

#include "base/path.h"
#include "base/terminal.h"
#include "base/url.h"
#include "capture/client/protocol.h"
#include "capture/task/placeholders.h"
#include "capture/task/task.h"

enum {
    FAILURE_SIZE_LIMIT = 4000,
    MISSED_LIMIT = 2000,
    DEFAULT_ATTEMPTS = 30,
    DEFAULT_POLL_SECONDS = 1,

    /* A made-up call is given up when the server has done nothing for so long, or at the latest. */
    QUIET_SECONDS = 10,
    LATEST_SECONDS = 30,

    /* Once so many have hung, the next is likely to as well. */
    PATIENT_HANGS = 3,
    IMPATIENT_SECONDS = 3,
};

/* Seconds without a traced call, after which a server is taken to have finished its work. */
static const double quiet_time = 0.05;

/* Some servers are never quiet, and a whole audit has many steps. */
static const double made_up_quiet_time = 0.03;
static const double made_up_settle = 0.3;

static json_t *root_of(struct bytes path, const json_t *names)
{
    struct buffer absolute = {0};
    struct buffer uri = {0};
    const json_t *project = json_array_get(json_object_get(names, "project"), 0);

    path_resolve(&absolute, tree_text(project), path);
    buffer_add_string(&uri, "file://");

    struct bytes rest = bytes_from(buffer_bytes(&absolute), 1);

    do {
        buffer_add_byte(&uri, '/');
        url_escape(&uri, bytes_cut(&rest, '/'));
    } while (rest.size);

    json_t *root = json_pack("{ss so}", "uri", buffer_string(&uri), "name",
                             tree_string(path_name(buffer_bytes(&absolute))));

    buffer_free(&absolute);
    buffer_free(&uri);
    return root;
}

json_t *player_answers(const json_t *task, const json_t *names, const char *project)
{
    struct error checked = {0};
    json_t *answers = json_pack("{s{}}", "ping");
    json_t *paths = placeholders_fill(json_object_get(task, "roots"), names, &checked);
    json_t *roots = json_array();

    if (!paths && project)
        json_array_append_new(roots, root_of(bytes_of(project), names));
    for (size_t index = 0; index < json_array_size(paths); index++)
        json_array_append_new(roots, root_of(tree_text(json_array_get(paths, index)), names));
    if (json_array_size(roots))
        json_object_set_new(answers, "roots/list", json_pack("{sO}", "roots", roots));

    json_object_update_new(answers,
                           placeholders_fill(json_object_get(task, "replies"), names, &checked));
    json_decref(paths);
    json_decref(roots);
    return answers;
}

static json_t *new_entry(const json_t *step)
{
    const struct action *action = task_action(step);

    return json_pack("{ss sO s[] so sb so*}", "method", action->method, action->noun,
                     json_object_get(step, action->key), "ids", "expected", task_expected(step),
                     "met", false, "made_up", task_is_made_up(step) ? json_true() : NULL);
}

json_t *player_new_account(const json_t *task)
{
    json_t *account = json_array();

    TREE_EACH (step, json_object_get(task, "steps")) {
        if (task_action(step))
            json_array_append_new(account, new_entry(step));
    }
    return account;
}

const char *player_first_writer(const json_t *task, const json_t *tools)
{
    TREE_EACH (step, json_object_get(task, "steps")) {
        const json_t *name = json_object_get(step, "call");
        const json_t *hints = json_object_get(protocol_find_tool(tools, name), "annotations");

        if (name && !json_is_true(json_object_get(hints, "readOnlyHint")))
            return json_string_value(name);
    }
    return NULL;
}

/* Where a pointer into a reply is looked up. */
static json_t *sources_of(const struct client_reply *reply)
{
    return json_pack("[O* O* O*]", reply->data, reply->result, reply->error);
}

static bool is_reached(const json_t *until, const struct client_reply *reply)
{
    json_t *sources = sources_of(reply);
    const json_t *value = placeholders_look_up(sources, tree_get_text(until, "pointer"));
    const json_t *wanted = json_object_get(until, "in");
    bool reached = false;

    /* By digest, to which 1.5 and 1.50 are the same. */
    for (size_t index = 0; value && index < json_array_size(wanted); index++)
        reached |= !strcmp(tree_digest(value).hex, tree_digest(json_array_get(wanted, index)).hex);

    json_decref(sources);
    return reached;
}

/* Asks until the step's condition, if it has one, holds. */
static struct client_reply ask_until(struct client *client, const json_t *step, json_t *params,
                                     json_t *entry, struct error *unmet)
{
    const json_t *until = json_object_get(step, "until");

    for (long attempt = 1;; attempt++) {
        struct client_reply reply =
            client_call(client, task_action(step)->method, params, json_object_get(entry, "ids"));

        if (!until || is_reached(until, &reply) || !task_expects(step, reply.outcome) ||
            reply.outcome == OUTCOME_UNANSWERED)
            return reply;

        if ((double)attempt >= task_number(until, "attempts", DEFAULT_ATTEMPTS)) {
            error_set(unmet, "%s had none of the awaited values after %ld attempts",
                      tree_get_text(until, "pointer").data, attempt);
            return reply;
        }

        client_idle(client, task_number(until, "every", DEFAULT_POLL_SECONDS));
        if (client_hindrance(client)) {
            error_set(unmet, "%s", client_hindrance(client));
            return reply;
        }
        reply_free(&reply);
    }
}

static json_t *params_of(const json_t *step, const json_t *names, struct error *unmet)
{
    const struct action *action = task_action(step);
    json_t *written = json_pack("{sO sO*}", action->parameter, json_object_get(step, action->key),
                                "arguments", json_object_get(step, "arguments"));

    if (json_object_get(step, "call") && !json_object_get(step, "arguments"))
        json_object_set_new(written, "arguments", json_object());

    json_t *params = placeholders_fill(written, names, unmet);

    json_decref(written);
    return params;
}

static void note_failure(struct buffer *failures, const json_t *sources)
{
    size_t end = failures->size + FAILURE_SIZE_LIMIT;

    placeholders_write_text(failures, sources);
    failures->size = failures->size < end ? failures->size : end;
    buffer_add_byte(failures, '\n');
}

static size_t count_requests(const struct client *client)
{
    return client->server ? stand_in_requests(client->server->stand_in) : 0;
}

static bool restart(struct player *player, struct error *problem)
{
    if (client_hindrance(player->client))
        return error_set(problem, "%s", client_hindrance(player->client));
    if (player->agenda)
        agenda_note_restart(player->agenda);

    return player->restart(player->owner, problem);
}

static struct client_reply ask_once_in_time(struct player *player, const json_t *step,
                                            json_t *params, json_t *entry, struct error *unmet)
{
    struct client *client = player->client;
    double timeout = client->timeout;

    client->has_own_timeout = json_object_get(step, "timeout") != NULL;
    client->timeout = task_number(step, "timeout", timeout);
    if (task_is_made_up(step) && !client->has_own_timeout && !player->has_chosen_timeout) {
        client->quiet_timeout = player->hangs < PATIENT_HANGS ? QUIET_SECONDS : IMPATIENT_SECONDS;
        client->timeout = player->hangs < PATIENT_HANGS ? LATEST_SECONDS : QUIET_SECONDS;
    }

    size_t before = count_requests(client);
    struct client_reply reply = ask_until(client, step, params, entry, unmet);
    size_t requests = count_requests(client) - before;

    if (requests)
        json_object_set_new(entry, "requests", json_integer((json_int_t)requests));

    client->timeout = timeout;
    client->quiet_timeout = 0;
    player->hangs += reply.timed_out;
    client->has_own_timeout = false;
    return reply;
}

/* A server that was already on its way out never read the request, so the next one gets it. */
static struct client_reply ask_in_time(struct player *player, const json_t *step, json_t *params,
                                       json_t *entry, struct error *unmet)
{
    struct client_reply reply = ask_once_in_time(player, step, params, entry, unmet);
    const struct server_process *server = player->client->server;

    if (!task_is_made_up(step) || reply.outcome != OUTCOME_UNANSWERED || reply.timed_out ||
        !server || !server_has_unread_input(server) || !restart(player, unmet))
        return reply;

    reply_free(&reply);
    return ask_once_in_time(player, step, params, entry, unmet);
}

static enum step_fate fate_of(const struct client_reply *reply, const json_t *entry)
{
    if (reply->outcome == OUTCOME_UNANSWERED)
        return FATE_BROKE_SERVER;
    if (reply->outcome == OUTCOME_OK)
        return FATE_SUCCEEDED;

    return json_object_get(entry, "requests") ? FATE_SENT_REQUEST : FATE_REJECTED;
}

/* False, with the `silence` unless that was expected, if there was no reply. */
static bool play_step(struct player *player, json_t *step, json_t *entry, struct error *silence)
{
    struct error unmet = {0};
    json_t *params = params_of(step, player->names, &unmet);
    bool answered = true;

    if (params) {
        struct client_reply reply = ask_in_time(player, step, params, entry, &unmet);
        bool met = task_expects(step, reply.outcome) && !error_is_set(&unmet);
        json_t *sources = sources_of(&reply);

        json_object_set_new(entry, "outcome", json_string(outcome_names[reply.outcome]));
        json_object_set_new(entry, "met", json_boolean(met));

        placeholders_name_reply(player->names, step, sources);
        if (player->agenda)
            agenda_take(player->agenda, step, fate_of(&reply, entry), sources);
        if (!met)
            note_failure(player->failures, sources);

        answered = reply.outcome != OUTCOME_UNANSWERED;
        if (!answered && !met)
            error_set(silence, "%s", reply.silence.message);
        json_decref(sources);
        reply_free(&reply);
    }

    if (error_is_set(&unmet))
        tree_set_text(entry, "problem", bytes_of(unmet.message));
    json_decref(params);
    return answered;
}

/* A tool that breaks the server costs only itself. */
static bool play_made_up_step(struct player *player, json_t *step, json_t *entry,
                              struct error *problem)
{
    struct error silence = {0};

    if (play_step(player, step, entry, &silence))
        return true;

    tree_set_text(entry, "problem", bytes_of(error_is_set(&silence) ? silence.message : NULL));
    return restart(player, problem);
}

/* What the server is still doing would otherwise be put down to the next call. */
static bool prepare(struct player *player, bool is_made_up, struct error *problem)
{
    struct client *client = player->client;

    if (is_made_up && player->settle > 0)
        client_await_quiet(client, made_up_settle, made_up_quiet_time);
    else
        client_await_quiet(client, player->settle, quiet_time);

    if (client_hindrance(client))
        return error_set(problem, "%s", client_hindrance(client));

    struct error failure = {0};
    bool is_ready =
        !(is_made_up && client_server_has_ended(client)) && client_refresh(client, &failure);

    return is_ready || (is_made_up && client_server_has_ended(client)
                            ? restart(player, problem)
                            : error_set(problem, "%s", failure.message));
}

/* NULL at the end. */
static json_t *make_up_step(struct player *player)
{
    json_t *step = agenda_next(player->agenda, player->client->contract, player->names);

    json_array_append_new(json_object_get(player->task, "steps"), step);
    if (task_action(step))
        json_array_append_new(player->account, new_entry(step));
    return step;
}

static void show_progress(const struct player *player, const json_t *step)
{
    struct buffer line = {0};

    if (!player->progress)
        return;

    buffer_printf(&line, "%s: call %zu", player->progress, player->played);
    if (!player->agenda)
        buffer_printf(&line, " of %zu", json_array_size(player->account));

    buffer_printf(&line, ", %s",
                  json_object_get(step, "read") ? "a resource"
                                                : tree_get_text(step, task_action(step)->key).data);
    terminal_progress(buffer_bytes(&line));
    buffer_free(&line);
}

bool player_play(struct player *player, struct error *problem)
{
    const json_t *steps = json_object_get(player->task, "steps");

    for (size_t index = 0; index < json_array_size(steps) || player->agenda; index++) {
        json_t *step = json_array_get(steps, index);
        bool is_made_up = !step || task_is_made_up(step);

        if ((!step || task_action(step)) && !prepare(player, is_made_up, problem))
            return false;
        if (!step && !(step = make_up_step(player)))
            break;

        if (!task_action(step)) {
            client_idle(player->client, task_number(step, "wait", 0));
            continue;
        }

        json_t *entry = json_array_get(player->account, player->played++);

        show_progress(player, step);
        if (!(is_made_up ? play_made_up_step : play_step)(player, step, entry, problem))
            return false;
    }
    return true;
}

/* `entries` are those of the account that name the tool. NULL if one ended as expected. */
static json_t *reason_for(const json_t *entries)
{
    const json_t *problem = NULL;
    size_t rejected = 0;

    TREE_EACH (entry, entries) {
        if (json_is_true(json_object_get(entry, "met")))
            return NULL;

        if (json_object_get(entry, "problem"))
            problem = json_object_get(entry, "problem");
        else
            rejected += json_object_get(entry, "outcome") != NULL;
    }

    if (problem)
        return json_deep_copy(problem);

    return rejected ? json_sprintf("it rejected %zu call%s", rejected, rejected == 1 ? "" : "s")
                    : json_string("the run ended before it was called");
}

json_t *player_missed(const struct player *player, const json_t *tools)
{
    json_t *missed = json_object();
    json_t *by_tool = json_object();

    TREE_EACH (entry, player->account) {
        const char *tool = tree_get_text(entry, "tool").data;

        if (tool && !json_object_get(by_tool, tool))
            json_object_set_new(by_tool, tool, json_array());
        json_array_append(json_object_get(by_tool, tool), entry);
    }

    TREE_EACH (listed, tools) {
        struct bytes tool = tree_get_text(listed, "name");
        const json_t *entries = json_object_get(by_tool, tool.data);
        const char *excuse =
            player->agenda ? agenda_excuse(player->agenda, tool) : "the task has no call to it";

        if (json_object_size(missed) < MISSED_LIMIT)
            json_object_set_new(missed, tool.data,
                                !entries && excuse ? json_string(excuse) : reason_for(entries));
    }

    json_decref(by_tool);
    return missed;
}
