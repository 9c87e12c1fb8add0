#include "capture/audit/set.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <wordexp.h>

#include "capture/process/program.h"
#include "capture/run/scrubber.h"
#include "capture/sandbox/directory.h"
#include "capture/task/task.h"

/* Permissions */

static bool needs_stand_in(const struct audit_options *options)
{
    return options->allowed_hosts.count || options->replies.count;
}

static bool read_permissions(struct permissions *permissions, const struct audit_options *options,
                             struct error *error)
{
    *permissions = (struct permissions){
        options->network      ? NETWORK_REAL
        : options->no_network ? NETWORK_NONE
                              : NETWORK_STAND_IN,
        options->read_only,
    };
    words_add_from(&permissions->binds, &options->binds, 0);
    words_add_from(&permissions->allowed_hosts, &options->allowed_hosts, 0);

    if (options->network && options->no_network)
        return error_set(error, "give --net or --no-net, and not both");

    return permissions->network == NETWORK_STAND_IN || !needs_stand_in(options) ||
           error_set(error, "--allow-host and --replies need the stand-in, so leave out %s",
                     options->network ? "--net" : "--no-net");
}

/* Once the permissions are final: prepares the stand-in, if the server gets one. */
static bool open_stand_in(struct permissions *permissions, const struct audit_options *options,
                          const struct plan *plan, struct error *error)
{
    bool is_asked_for = needs_stand_in(options) || permissions->allowed_hosts.count;

    if (options->no_sandbox || !plan->command.count)
        return !(is_asked_for || options->no_network) ||
               error_set(error, "--no-net, --allow-host and --replies need the sandbox");

    if (permissions->network != NETWORK_STAND_IN)
        return true;
    if (HAS_STAND_IN || is_asked_for)
        return network_open(&permissions->stand_in, &permissions->allowed_hosts, &options->replies,
                            error);

    plan_tell(plan, STAND_IN_MISSING "; until then lookups fail, as with --no-net");
    permissions->network = NETWORK_NONE;
    return true;
}

bool set_has_real_effects(const struct set *set)
{
    const struct permissions *permissions = &set->permissions;

    return permissions->network == NETWORK_REAL ||
           (permissions->network == NETWORK_STAND_IN && permissions->allowed_hosts.count);
}

static enum walk_answer stop_at_socket(void *unused, const char *path, const struct stat *status)
{
    (void)unused;
    (void)path;
    return S_ISSOCK(status->st_mode) ? WALK_STOP : WALK_ON;
}

/* A directory that cannot be searched may hold one. */
bool set_binds_a_socket(struct set *set)
{
    EACH_WORD (given, &set->permissions.binds) {
        const char *real = program_real_path(&set->plan.arena, given);

        if (real && !walk_tree(real, stop_at_socket, NULL, &(struct error){0}))
            return true;
    }
    return false;
}

/* The one change between the two sets of an audit, as KIND:CHANGE */

#define NO_CHANGE "that is no change"

/* `which` is empty, a step's number, or what the step calls. */
static bool is_meant(const json_t *step, size_t index, struct bytes which, const char *name)
{
    const struct action *action = task_action(step);
    int64_t number;

    if (!action)
        return false;
    if (!which.size)
        return json_object_get(json_object_get(step, "arguments"), name) != NULL;
    if (bytes_to_integer(which, &number))
        return (size_t)number == index + 1;

    return bytes_equal(tree_get_text(step, action->key), which);
}

static json_t *find_step(const json_t *task, struct bytes which, const char *name)
{
    json_t *found = NULL;
    json_t *step;
    size_t index;
    size_t count = 0;

    json_array_foreach (json_object_get(task, "steps"), index, step) {
        if (is_meant(step, index, which, name)) {
            found = step;
            count++;
        }
    }
    return count == 1 ? found : NULL;
}

static bool vary_argument(struct plan *plan, struct bytes change, struct error *cause)
{
    struct bytes text = change;
    struct bytes place = bytes_cut(&text, '=');
    const char *dot = memrchr(place.data, '.', place.size);
    struct bytes which = bytes_between(place.data, dot ? dot : place.data);
    const char *name = arena_copy(&plan->arena, bytes_from(place, dot ? which.size + 1 : 0)).data;
    json_t *step = find_step(plan->task, which, name);

    if (place.size == change.size || !step)
        return error_set(cause, "write argument:NAME=VALUE for an argument that just one step has, "
                                "or put that step's tool or number and a dot before NAME");

    if (!json_object_get(step, "arguments"))
        json_object_set_new(step, "arguments", json_object());

    json_t *arguments = json_object_get(step, "arguments");
    const json_t *before = json_object_get(arguments, name);
    json_t *value = tree_text(before).data ? NULL : tree_parse_literally(text);

    value = value ? value : tree_string(text);
    bool same = json_equal(value, before);

    /* What the task expected was about the other value. */
    json_object_del(step, "expect");
    json_object_set_new(arguments, name, value);
    return !same || error_set(cause, NO_CHANGE);
}

static bool vary_variable(struct plan *plan, struct bytes change, struct error *cause)
{
    struct bytes value = change;
    const char *name = arena_copy(&plan->arena, bytes_cut(&value, '=')).data;
    struct bytes before = tree_get_text(plan->variables, name);

    if (!bytes_contains(change, "=")) {
        json_object_del(plan->secrets, name);
        return json_object_del(plan->variables, name) == 0 || error_set(cause, NO_CHANGE);
    }

    if (before.data && bytes_equal(before, value))
        return error_set(cause, NO_CHANGE);
    return plan_set_variable(plan, change.data, false, cause);
}

static bool switch_to(bool *setting, bool value, struct error *cause)
{
    bool same = *setting == value;

    *setting = value;
    return !same || error_set(cause, NO_CHANGE);
}

static bool vary_permission(struct permissions *permissions, struct bytes change,
                            struct error *cause)
{
    static const char *const networks[] = {
        [NETWORK_STAND_IN] = "stand-in", [NETWORK_NONE] = "no-net", [NETWORK_REAL] = "net"};
    enum network_kind before = permissions->network;

    for (enum network_kind kind = 0; kind < COUNT_OF(networks); kind++) {
        if (bytes_is(change, networks[kind])) {
            permissions->network = kind;
            return kind != before || error_set(cause, NO_CHANGE);
        }
    }
    if (bytes_is(change, "read-only") || bytes_is(change, "writable"))
        return switch_to(&permissions->read_only, bytes_is(change, "read-only"), cause);

    bool is_host = bytes_skip(&change, "allow-host=");
    struct words *list = is_host ? &permissions->allowed_hosts : &permissions->binds;

    if (!is_host && !bytes_skip(&change, "bind="))
        return error_set(cause, "the permissions are net, no-net, stand-in, allow-host=HOST, "
                                "read-only, writable and bind=PATH");
    if (is_host && before != NETWORK_STAND_IN)
        return error_set(cause, "only the stand-in lets a host through");
    if (words_have(list, change.data))
        return error_set(cause, NO_CHANGE);

    words_add(list, change.data);
    return true;
}

static bool vary_command(struct plan *plan, struct bytes change, struct error *cause)
{
    wordexp_t expansion;

    if (!plan->command.count)
        return error_set(cause, "this server has no command");
    if (wordexp(change.data, &expansion, WRDE_NOCMD) != 0)
        return error_set(cause, "write the command as for a shell, with no operators");

    plan->command.count = 0;
    for (size_t index = 0; index < expansion.we_wordc; index++)
        words_add(&plan->command,
                  arena_copy(&plan->arena, bytes_of(expansion.we_wordv[index])).data);

    wordfree(&expansion);
    credentials_add_command(plan->scrubber, &plan->command);
    return plan->command.count || error_set(cause, "the command is empty");
}

/* With less, or other, than it had, the server may rightly refuse. */
static void expect_any(json_t *task)
{
    TREE_EACH (step, json_object_get(task, "steps")) {
        if (!json_object_get(step, "expect") && !task_is_made_up(step))
            json_object_set_new(step, "expect", json_string("any"));
    }
}

/* A change that changes nothing fails. One to an argument waits for the task. */
static bool vary(struct set *set, struct error *error)
{
    struct bytes change = bytes_of(set->varied);
    struct bytes kind = bytes_cut(&change, ':');
    struct error cause = {0};

    if (bytes_is(kind, "variable"))
        vary_variable(&set->plan, change, &cause);
    else if (bytes_is(kind, "permission"))
        vary_permission(&set->permissions, change, &cause);
    else if (bytes_is(kind, "command"))
        vary_command(&set->plan, change, &cause);
    else if (!bytes_is(kind, "argument"))
        error_set(&cause, "start with argument:, variable:, permission: or command:");

    return !error_is_set(&cause) ||
           error_set(error, "--vary %.*s: %s", BYTES_PRINTF(kind), cause.message);
}

bool set_vary_task(struct set *set, struct error *error)
{
    struct bytes change = bytes_of(set->varied);
    struct bytes kind = bytes_cut(&change, ':');
    struct error cause = {0};

    if (bytes_is(kind, "argument"))
        vary_argument(&set->plan, change, &cause);
    if (!bytes_is(kind, "command"))
        expect_any(set->plan.task);

    return !error_is_set(&cause) || error_set(error, "--vary argument: %s", cause.message);
}

/* The set */

static bool check_options(const struct audit_options *options, const struct plan *plan,
                          struct error *error)
{
    bool confined = options->binds.count || options->read_only ||
                    bytes_starts(bytes_of(options->vary), "permission:");

    if (!plan->command.count && (confined || options->setup || options->no_sandbox))
        return error_set(error, "a server that is already running has no sandbox or set-up");
    if (options->no_sandbox && confined)
        return error_set(error, "--bind, --read-only and permissions need the sandbox");
    return !options->capture.list || !options->vary || error_set(error, "--list takes no --vary");
}

bool set_open(struct set *set, const struct audit_options *options, struct scrubber *scrubber,
              struct concealer *concealer, struct error *error)
{
    return plan_open(&set->plan, &options->capture, scrubber, concealer, error) &&
           read_permissions(&set->permissions, options, error) &&
           check_options(options, &set->plan, error) && (!set->varied || vary(set, error)) &&
           open_stand_in(&set->permissions, options, &set->plan, error);
}

void set_close(struct set *set)
{
    plan_close(&set->plan);
    network_free(&set->permissions.stand_in);
    free(set->permissions.allowed_hosts.items);
    free(set->permissions.binds.items);
}
