#include "capture/plan/manifest.h"

#include <ctype.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#include "capture/http/headers.h"
#include "capture/process/program.h"
#include "capture/process/system.h"

enum {
    /* Node prints its message above ten frames and a dump of the error. */
    TAIL_LINES = 40,
    TAIL_SIZE = 4000,
    LONGEST_WORD = 512,
};

json_t *manifest_words(const struct words *words)
{
    json_t *array = json_array();

    EACH_WORD (word, words)
        json_array_append_new(array, tree_string(bytes_of(word)));
    return array;
}

static void set_string(json_t *object, const char *key, const char *text)
{
    tree_set_text(object, key, bytes_of(text));
}

/* Whether `value` is the end of `word` itself, as getopt hands it out, and not a copy. */
static bool is_value_in(const char *word, const char *value)
{
    return value && strlen(value) <= strlen(word) && word + strlen(word) - strlen(value) == value;
}

/* The word without the value of a header or a secret. */
static struct bytes without_secret(struct plan *plan, const char *word)
{
    const struct capture_options *options = plan->options;
    const struct words *settings[] = {&options->variables, &options->secrets};

    EACH_WORD (header, &options->headers) {
        if (is_value_in(word, header))
            return arena_printf(&plan->arena, "%.*s: ...", (int)strcspn(word, ":"), word);
    }

    for (size_t kind = 0; kind < COUNT_OF(settings); kind++) {
        for (size_t index = 0; index < settings[kind]->count; index++) {
            const char *setting = settings[kind]->items[index];
            size_t size = strcspn(setting, "=");

            if (is_value_in(word, setting) && json_object_getn(plan->secrets, setting, size))
                return bytes_between(word, setting + size);
        }
    }
    return bytes_of(word);
}

/* Leaves out -o, since that directory is taken now. */
static json_t *reproduction(struct plan *plan)
{
    const struct words *words = &plan->options->invocation;
    json_t *command = json_pack("[s]", "mcpsift");

    EACH_WORD (word, words) {
        if (word == plan->options->output)
            json_array_remove(command, json_array_size(command) - 1);
        else if (!is_value_in(word, plan->options->output))
            json_array_append_new(command, tree_string(without_secret(plan, word)));
    }
    return command;
}

static void add_command(struct run *run, const struct plan *plan, const struct launch *launch)
{
    json_t *given = manifest_words(&plan->command);
    json_t *launched = manifest_words(&launch->command);
    json_t *context = run_section(run, "context");

    json_object_set(run->manifest, "command", given);
    if (!json_equal(given, launched))
        json_object_set(run->manifest, "launched", launched);
    json_decref(given);
    json_decref(launched);

    set_string(run->manifest, "directory", launch->directory);
    set_string(context, "project", launch->project);
    set_string(context, "home", launch->home);
    set_string(context, "server_dir", launch->server_directory);

    TREE_EACH_MEMBER (name, value, plan->variables) {
        if (!json_object_get(plan->secrets, name))
            json_object_set_nocheck(run_section(run, "environment"), name, value);
    }
}

static void add_address(struct run *run, const struct plan *plan)
{
    json_t *names = json_array();
    struct bytes name;
    struct bytes value;

    EACH_WORD (header, &plan->headers) {
        header_split(bytes_of(header), &name, &value);
        json_array_append_new(names, tree_string(name));
    }

    /* A URL's password and query are where credentials go. */
    struct bytes url = arena_printf(
        &run->arena, "%.*s://%.*s%.*s", BYTES_PRINTF(plan->address.scheme),
        BYTES_PRINTF(plan->address.address), BYTES_PRINTF(url_web_path(&plan->address)));

    json_object_set_new(run->manifest, "http",
                        json_pack("{so si sb so}", "url", tree_string(url), "port",
                                  url_port(&plan->address), "remote", !plan->command.count,
                                  "headers", names));
}

static bool add_secrets(struct run *run, const struct plan *plan, struct error *error)
{
    json_t *names = json_array();
    json_t *stand_ins = json_object();

    TREE_EACH_MEMBER (name, value, plan->secrets) {
        json_array_append_new(names, tree_string(bytes_of(name)));
        if (json_is_string(value))
            json_object_set_nocheck(stand_ins, name, value);
    }

    json_object_set_new(run->manifest, "secrets",
                        json_pack("{so ss}", "names", names, "file", RUN_SECRETS));
    bool written = run_write(run, RUN_SECRETS, stand_ins, error);

    json_decref(stand_ins);
    return written;
}

/* A trace never shows the bytes of a file that is read through mmap. */
static bool add_decoys(struct run *run, const struct launch *launch, struct error *error)
{
    json_t *paths = json_array();

    TREE_EACH_MEMBER (path, text, launch->decoy_texts)
        json_array_append_new(paths, json_string(path));

    json_object_set_new(run_section(run, "sandbox"), "decoys", paths);
    set_string(run_section(run, "sandbox"), "decoy_file", RUN_DECOYS);
    return run_write(run, RUN_DECOYS, launch->decoy_texts, error);
}

bool manifest_begin(struct run *run, struct plan *plan, const struct launch *launch,
                    const char *mode, struct error *error)
{
    struct utsname machine;

    set_string(run->manifest, "mode", mode);
    set_string(run->manifest, "transport", plan->url ? "http" : "stdio");
    if (plan->command.count)
        add_command(run, plan, launch);
    if (plan->url)
        add_address(run, plan);

    json_t *description = json_deep_copy(launch->description);

    json_object_update_recursive(run->manifest, description);
    json_decref(description);

    set_string(run_section(run, "versions"), "mcpsift", MCPSIFT_VERSION);
    if (uname(&machine) == 0)
        set_string(run_section(run, "versions"), "kernel", machine.release);
    if (plan->options->invocation.count)
        json_object_set_new(run->manifest, "reproduce", reproduction(plan));

    return (!json_object_size(plan->secrets) || add_secrets(run, plan, error)) &&
           (!launch->decoy_texts || add_decoys(run, launch, error));
}

json_t *manifest_ending(const struct server_process *server)
{
    json_t *ending = json_object();
    int status = server_status(server);

    if (WIFSIGNALED(status))
        set_string(ending, "signal", signals_name(WTERMSIG(status)).text);
    else
        json_object_set_new(ending, "status", json_integer(WEXITSTATUS(status)));

    if (server->was_terminated)
        set_string(ending, "by", "signal");
    if (server->signalled)
        json_object_set_new(ending, "stopped", json_true());
    if (server->outlived_input)
        json_object_set_new(ending, "outlived_input", json_true());
    if (server->left_running)
        json_object_set_new(ending, "left_running", json_integer((json_int_t)server->left_running));
    return ending;
}

void manifest_add_ending(struct run *run, const struct server_process *server)
{
    json_object_update_new(run_section(run, "ending"), manifest_ending(server));
}

void manifest_add_problem(struct run *run, const char *problem, int status)
{
    struct bytes sentence = bytes_of(problem);

    if (WIFSIGNALED(status))
        sentence = arena_printf(&run->arena, "%s; it was killed by %s", problem,
                                signals_name(WTERMSIG(status)).text);
    else if (status)
        sentence =
            arena_printf(&run->arena, "%s; its exit status was %d", problem, WEXITSTATUS(status));
    tree_set_text(run_section(run, "ending"), "problem", sentence);
}

void manifest_add_identity(struct run *run, struct bytes name, struct bytes version)
{
    json_object_set_new(
        run_section(run, "versions"), "server",
        json_pack("{so* so*}", "name", tree_string(name), "version", tree_string(version)));
}

void manifest_tell_cut(const struct plan *plan, const struct run *run)
{
    const char *stopped = tree_get_text(json_object_get(run->manifest, "capture"), "stopped").data;

    if (stopped)
        plan_tell(plan, "the recording is cut: %s", stopped);
}

static struct bytes last_lines(struct bytes text)
{
    size_t start = text.size;

    for (size_t lines = 0; start > 0 && text.size - start < TAIL_SIZE; start--) {
        if (text.data[start - 1] == '\n' && ++lines == TAIL_LINES)
            break;
    }

    /* The end of a secret would not be known for one. */
    for (size_t next = start; start && next < text.size && next < start + LONGEST_WORD; next++) {
        if (isspace((unsigned char)text.data[next - 1]))
            return bytes_from(text, next);
    }

    return bytes_from(text, start);
}

static void name_secret(struct buffer *text, const char *name, struct bytes stand_in)
{
    struct buffer named = {0};
    struct bytes rest = buffer_bytes(text);

    for (const char *found; stand_in.size && (found = bytes_find(rest, stand_in));) {
        buffer_printf(&named, "%.*s$%s", BYTES_PRINTF(bytes_between(rest.data, found)), name);
        rest = bytes_from(rest, (size_t)(found - rest.data) + stand_in.size);
    }

    buffer_add(&named, rest);
    buffer_free(text);
    *text = named;
}

char *manifest_tail(const struct plan *plan, const struct server_process *server)
{
    struct buffer text = {0};

    buffer_set(&text, buffer_bytes(&server->pump.tail));
    TREE_EACH_MEMBER (name, stand_in, plan->secrets)
        name_secret(&text, name, tree_text(stand_in));

    char *tail = bytes_duplicate(last_lines(bytes_trim(buffer_bytes(&text))));

    buffer_free(&text);
    return tail;
}
