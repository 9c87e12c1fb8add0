#include "capture/task/player.h"

#include <string.h>

#include "base/path.h"
#include "base/url.h"
#include "capture/task/placeholders.h"
#include "capture/task/task.h"

enum {
    FAILURE_SIZE_LIMIT = 4000,
    DEFAULT_ATTEMPTS = 30,
    DEFAULT_POLL_SECONDS = 1,
};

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

json_t *player_new_account(const json_t *task)
{
    json_t *account = json_array();
    json_t *step;
    size_t index;

    json_array_foreach (json_object_get(task, "steps"), index, step) {
        const struct action *action = task_action(step);

        if (action)
            json_array_append_new(account,
                                  json_pack("{ss sO s[] so sb}", "method", action->method,
                                            action->noun, json_object_get(step, action->key), "ids",
                                            "expected", task_expected(step), "met", false));
    }
    return account;
}

static bool is_read_only(const json_t *tools, const json_t *name)
{
    json_t *tool;
    size_t index;

    json_array_foreach (tools, index, tool) {
        if (json_equal(json_object_get(tool, "name"), name))
            return json_is_true(
                json_object_get(json_object_get(tool, "annotations"), "readOnlyHint"));
    }
    return false;
}

const char *player_first_writer(const json_t *task, const json_t *tools)
{
    json_t *step;
    size_t index;

    json_array_foreach (json_object_get(task, "steps"), index, step) {
        const json_t *name = json_object_get(step, "call");

        if (name && !is_read_only(tools, name))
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

static void note_failure(struct buffer *failures, const struct client_reply *reply)
{
    const json_t *first = json_array_get(json_object_get(reply->result, "content"), 0);
    struct bytes text =
        reply->error ? tree_get_text(reply->error, "message") : tree_get_text(first, "text");

    buffer_printf(failures, "%.*s\n", BYTES_PRINTF(bytes_head(text, FAILURE_SIZE_LIMIT)));
}

/* False if there was no reply. */
static bool play_step(struct player *player, const json_t *step, json_t *entry,
                      struct error *problem)
{
    struct error unmet = {0};
    json_t *params = params_of(step, player->names, &unmet);
    const char *name = tree_get_text(step, "name").data;
    bool answered = true;

    if (params) {
        struct client_reply reply = ask_until(player->client, step, params, entry, &unmet);
        bool met = task_expects(step, reply.outcome) && !error_is_set(&unmet);

        json_object_set_new(entry, "outcome", json_string(outcome_names[reply.outcome]));
        json_object_set_new(entry, "met", json_boolean(met));
        if (name)
            json_object_set_new(player->names, name, sources_of(&reply));

        if (!met)
            note_failure(player->failures, &reply);

        answered = reply.outcome != OUTCOME_UNANSWERED;
        if (!answered && !met)
            error_set(problem, "%s", reply.silence.message);
        reply_free(&reply);
    }

    if (error_is_set(&unmet))
        tree_set_text(entry, "problem", bytes_of(unmet.message));
    json_decref(params);
    return answered;
}

bool player_play(struct player *player, json_t *account, struct error *problem)
{
    struct client *client = player->client;
    double timeout = client->timeout;
    size_t entries = 0;
    json_t *step;
    size_t index;

    json_array_foreach (json_object_get(player->task, "steps"), index, step) {
        if (!task_action(step)) {
            client_idle(client, task_number(step, "wait", 0));
            continue;
        }

        /* What the server is still doing would otherwise be put down to this call. */
        client_await_quiet(client, player->settle);
        if (client_hindrance(client))
            return error_set(problem, "%s", client_hindrance(client));
        if (!client_refresh(client, problem))
            return false;

        client->timeout = task_number(step, "timeout", timeout);
        client->has_own_timeout = json_object_get(step, "timeout") != NULL;

        bool answered = play_step(player, step, json_array_get(account, entries++), problem);

        client->timeout = timeout;
        client->has_own_timeout = false;
        if (!answered)
            return !error_is_set(problem);
    }

    client_idle(client, player->settle);
    return (client->server && server_has_ended(client->server)) || client_refresh(client, problem);
}
