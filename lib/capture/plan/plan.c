#include "capture/plan/plan.h"

#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "capture/http/headers.h"
#include "capture/process/program.h"
#include "capture/task/task.h"
#include "redact/suspects.h"

enum {
    DEFAULT_SETTLE_SECONDS = 1,
    WHOLE_SETTLE_SECONDS = 15,
    DEFAULT_TIMEOUT_SECONDS = 60,
    DEFAULT_SIZE_LIMIT_MIB = 4096,
    LARGEST_SIZE_LIMIT_MIB = 1 << 30,
};

void plan_quote(struct buffer *out, struct bytes lines)
{
    while (lines.size) {
        buffer_add_string(out, "\n| ");
        buffer_add(out, bytes_cut(&lines, '\n'));
    }
}

void plan_tell(const struct plan *plan, const char *format, ...)
{
    struct buffer quoted = {0};
    struct error told;
    va_list arguments;

    va_start(arguments, format);
    error_format(&told, format, arguments);
    va_end(arguments);
    concealer_apply_to_error(plan->concealer, &told);

    struct bytes rest = bytes_of(told.message);

    buffer_add(&quoted, bytes_cut(&rest, '\n'));
    plan_quote(&quoted, rest);
    if (plan->options->tell)
        plan->options->tell(plan->options->listener, buffer_string(&quoted));
    buffer_free(&quoted);
}

bool plan_split_setting(struct plan *plan, const char *option, const char *setting,
                        const char **name, const char **value, struct error *error)
{
    const char *equals = strchr(setting, '=');

    *name = equals ? arena_copy(&plan->arena, bytes_between(setting, equals)).data : setting;
    *value = equals ? equals + 1 : getenv(setting);

    if (!**name)
        return error_set(error, "%s takes NAME=VALUE, or a NAME that is set here", option);
    return *value || error_set(error, "%s %s: that variable is not set here", option, *name);
}

void plan_hide_variable(struct plan *plan, const char *name)
{
    struct bytes value = tree_get_text(plan->variables, name);
    const char *stand_in =
        suspects_is_common(value) ? NULL : scrubber_add(plan->scrubber, bytes_of(name), value);
    bool is_tracked = stand_in && value.size >= SCRUBBER_TRACKED;

    json_object_set_new_nocheck(plan->secrets, name,
                                is_tracked ? json_string_nocheck(stand_in) : json_null());
}

/* As against a value with a secret in it, such as a URL, whose host a report has to know. */
static bool is_all_secret(struct plan *plan, const char *name, const char *value)
{
    struct secret_parts parts = {0};

    parts_of_variable(&parts, bytes_of(name), bytes_of(value));

    bool is_named = parts.count == 1 && parts.items[0].is_certain &&
                    parts.items[0].name.data == name && !bytes_contains(bytes_of(value), "://");

    free(parts.items);

    /* The path of a key is no secret, and a stand-in for it would garble the trace. */
    return (is_named && access(value, F_OK) != 0) ||
           scrubber_knows(plan->scrubber, bytes_of(value));
}

bool plan_set_variable(struct plan *plan, const char *setting, bool secret, struct error *error)
{
    const char *name;
    const char *value;

    if (!plan_split_setting(plan, secret ? "--secret" : "--env", setting, &name, &value, error))
        return false;

    json_object_set_new_nocheck(plan->variables, name, json_string_nocheck(value));
    if (secret && strlen(value) < SCRUBBER_TRACKED)
        return error_set(error,
                         "--secret %s: a value of under %d bytes cannot be told from other text",
                         name, SCRUBBER_TRACKED);

    if (secret || json_object_get(plan->secrets, name) || is_all_secret(plan, name, value))
        plan_hide_variable(plan, name);
    if (access(value, F_OK) != 0)
        credentials_add_variable(plan->scrubber, bytes_of(name), bytes_of(value));
    return true;
}

static bool read_variables(struct plan *plan, struct error *error)
{
    const struct capture_options *options = plan->options;

    for (size_t index = 0; index < options->variables.count; index++)
        plan_set_variable(plan, options->variables.items[index], false, error);
    EACH_WORD (setting, &options->secrets)
        plan_set_variable(plan, setting, true, error);

    return !error_is_set(error);
}

static bool read_address(struct plan *plan, struct error *error)
{
    struct bytes name;
    struct bytes value;

    words_add_from(&plan->headers, &plan->options->headers, 0);
    if (!plan->url)
        return !plan->headers.count || error_set(error, "--header needs --url");

    plan->address = url_split(bytes_of(plan->url));
    if (!url_is_web(&plan->address))
        return error_set(error, "--url takes an address such as http://127.0.0.1:3001/mcp");
    if (plan->command.count && !url_is_loopback(&plan->address))
        return error_set(error, "a server that is started here has a URL on localhost, "
                                "127.0.0.1 or [::1]");

    credentials_add_url(plan->scrubber, bytes_of(plan->url));
    EACH_WORD (header, &plan->headers) {
        if (!header_split(bytes_of(header), &name, &value))
            return error_set(error, "--header takes one line of the form 'Name: value'");
        credentials_add_header(plan->scrubber, name, value);
    }
    return true;
}

static bool read_server(struct plan *plan, struct error *error)
{
    const struct capture_options *options = plan->options;

    if (options->server && !options->config)
        return error_set(error, "--server names an entry in a --config file");
    if (options->config && options->command.count)
        return error_set(error, "give either --config or a command");
    if (options->config && !plan_apply_config(plan, error))
        return false;

    words_add_from(&plan->command, &options->command, 0);
    credentials_add_command(plan->scrubber, &plan->command);
    plan->url = options->url ? options->url : plan->url;

    return plan->command.count || plan->url ||
           error_set(error, "name the server: its command after --, or --url, or --config");
}

static bool read_project(struct plan *plan, struct error *error)
{
    const char *named = plan->options->project ? plan->options->project : plan->project;

    plan->project = named ? program_real_path(&plan->arena, named) : NULL;
    if (named && !plan->project)
        return error_set_system(error, "the project %s", named);

    return !named || file_is_directory(plan->project) ||
           error_set(error, "the project %s is not a directory", named);
}

static bool read_task(struct plan *plan, struct error *error)
{
    const struct capture_options *options = plan->options;

    if ((options->task != NULL) + (options->calls.count > 0) + options->list > 1)
        return error_set(error, "give only one of --call, --task and --list");

    if (options->task)
        plan->task = task_load(options->task, error);
    else if (options->calls.count || options->list)
        plan->task = task_from_calls(&options->calls, error);

    double settle = task_number(plan->task, "settle", options->list ? 0 : DEFAULT_SETTLE_SECONDS);
    double timeout = task_number(plan->task, "timeout", DEFAULT_TIMEOUT_SECONDS);

    plan->settle = options->settle >= 0 ? options->settle : settle;
    plan->timeout = options->timeout >= 0 ? options->timeout : timeout;
    plan->protocol =
        options->protocol ? options->protocol : tree_get_text(plan->task, "protocol").data;
    return !error_is_set(error);
}

void plan_call_everything(struct plan *plan)
{
    json_t *task = json_pack("{si ss}", "settle", WHOLE_SETTLE_SECONDS, "ending", "both");

    /* With no answer to give, a tool that asks the client's model could not work. */
    if (!json_array_size(json_object_get(plan->task, "steps")))
        json_object_set_new(task, "replies",
                            json_pack("{s{ss ss s{ss ss}}}", "sampling/createMessage", "role",
                                      "assistant", "model", "none", "content", "type", "text",
                                      "text", "A made-up reply."));

    json_object_update(task, plan->task);
    if (!plan->task)
        json_object_set_new(task, "steps", json_array());
    if (plan->options->settle < 0 && !plan->options->list)
        plan->settle = task_number(task, "settle", 0);

    json_decref(plan->task);
    plan->task = task;
    plan->is_incomplete = true;
}

bool plan_open(struct plan *plan, const struct capture_options *options, struct scrubber *scrubber,
               struct concealer *concealer, struct error *error)
{
    const char *home = getenv("HOME");
    long limit = options->size_limit ? options->size_limit : DEFAULT_SIZE_LIMIT_MIB;

    *plan = (struct plan){
        .options = options,
        .scrubber = scrubber,
        .concealer = concealer,
        .variables = json_object(),
        .secrets = json_object(),
        .size_limit = (size_t)(limit < LARGEST_SIZE_LIMIT_MIB ? limit : LARGEST_SIZE_LIMIT_MIB)
                      << 20,
    };
    plan->home = home ? program_real_path(&plan->arena, home) : NULL;
    plan->origin = program_real_path(&plan->arena, ".");
    if (!plan->origin)
        return error_set_system(error, "the working directory");

    return read_variables(plan, error) && read_server(plan, error) && read_project(plan, error) &&
           read_address(plan, error) && read_task(plan, error);
}

void plan_close(struct plan *plan)
{
    json_decref(plan->variables);
    json_decref(plan->secrets);
    json_decref(plan->task);
    free(plan->command.items);
    free(plan->headers.items);
    arena_free(&plan->arena);
}

static const char *place_word(struct plan *plan, const char *directory, const char *word)
{
    const char *here = program_path(&plan->arena, plan->origin, word);
    const char *there = program_path(&plan->arena, directory, word);
    bool is_path =
        strchr(word, '/') || program_is_script(word) || program_is_within(here, plan->project);

    if (!*word || *word == '/' || strcmp(there, directory) == 0 || access(there, F_OK) == 0)
        return word;

    return is_path && access(here, F_OK) == 0 ? here : word;
}

void plan_place_command(struct plan *plan, const char *directory, struct words *command)
{
    for (size_t index = 0; index < plan->command.count; index++) {
        const char *word = plan->command.items[index];
        bool on_path = index == 0 && !strchr(word, '/');

        words_add(command, on_path ? word : place_word(plan, directory, word));
    }
}

bool plan_launch_here(struct plan *plan, struct launch *launch, bool traced, struct error *error)
{
    *launch = (struct launch){
        .directory = plan->project ? plan->project : plan->origin,
        .project = plan->project,
        .home = plan->home,
        .description = json_object(),
    };
    if (!plan->command.count)
        return true;

    plan_place_command(plan, launch->directory, &launch->command);
    words_add_all(&launch->environment, (const char *const *)environ);
    credentials_add_environment(plan->scrubber, environ);
    launch_set_all(launch, &plan->arena, plan->variables);

    const char *program = program_find(&plan->arena, launch->directory, launch->command.items[0]);

    if (!program && !json_object_get(plan->variables, "PATH"))
        return error_set(error, "%s: no such program", launch->command.items[0]);
    if (traced && !(launch->strace = diagnosis_find_strace(&plan->arena, error)))
        return false;

    launch_describe_program(launch, &plan->arena, program, NULL);
    return true;
}
