#include "capture/process/launch.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "capture/process/program.h"
#include "capture/process/supervisor.h"

/* strace and bubblewrap */

#define PTRACE_REMEDY                                                                              \
    "in a container, add --cap-add=SYS_PTRACE and a seccomp profile that allows ptrace; "          \
    "elsewhere, check that the sysctl kernel.yama.ptrace_scope is 0 or 1, and that mcpsift is "    \
    "not itself being traced"

#define NAMESPACE_REMEDY                                                                           \
    "it needs user namespaces. On Ubuntu 24.04 and later, AppArmor limits them: give bwrap a "     \
    "profile with the `userns` rule, or run "                                                      \
    "`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`. In a container, add "           \
    "--security-opt seccomp=unconfined, apparmor=unconfined and systempaths=unconfined. "          \
    "Elsewhere, check the sysctl user.max_user_namespaces. `audit --no-sandbox` runs the server "  \
    "with no isolation"

/* The first row whose sign is in a line of the complaint explains it. */
static const struct {
    const char *sign;
    const char *what;
    const char *remedy;
} causes[] = {
    {"bwrap: execvp", "the program cannot be started in the sandbox",
     "if it needs an interpreter or libraries from another directory, add that with --bind"},
    {"bwrap: Can't find source", "the sandbox cannot start", "check the paths given to --bind"},
    {"bwrap: ", "the sandbox cannot start", NAMESPACE_REMEDY},
    {"PTRACE_", "strace may not trace here", PTRACE_REMEDY},
    {"ptrace", "strace may not trace here", PTRACE_REMEDY},
    {"unrecognized option", "strace is too old", "install strace 5.9 or later"},
    {"strace: ", "the program cannot be started", "check the server's command"},
};

static const char *find(struct arena *arena, const char *name, const char *package,
                        const char *otherwise, struct error *error)
{
    const char *path = program_find(arena, program_real_path(arena, "."), name);

    if (!path)
        error_set(error, "%s is not on PATH; install it (on Debian: apt install %s), or %s", name,
                  package, otherwise);
    return path;
}

const char *diagnosis_find_strace(struct arena *arena, struct error *error)
{
    return find(arena, "strace", "strace", "record the messages alone with --protocol-only", error);
}

const char *diagnosis_find_bubblewrap(struct arena *arena, struct error *error)
{
    return find(arena, "bwrap", "bubblewrap", "audit with no isolation with --no-sandbox", error);
}

const char *diagnosis_version(struct arena *arena, const char *program)
{
    const char *line = program ? supervisor_ask(arena, WORDS(program, "--version")) : NULL;
    const char *space = line ? strrchr(line, ' ') : NULL;

    return space ? space + 1 : NULL;
}

bool diagnosis_explain(struct bytes complaint, struct error *error)
{
    for (size_t index = 0; index < COUNT_OF(causes); index++) {
        for (struct bytes rest = complaint; rest.size;) {
            struct bytes line = bytes_cut(&rest, '\n');

            if (bytes_contains(line, causes[index].sign))
                return error_set(error, "%s (%.*s); %s", causes[index].what,
                                 BYTES_PRINTF(bytes_head(line, 400)), causes[index].remedy);
        }
    }

    return error_set(error,
                     "strace recorded nothing, so capture does not work here; "
                     "check that `strace -f true` prints calls, then run `mcpsift selftest`");
}

/* The launch */

const char *launch_get(const struct launch *launch, struct bytes name)
{
    EACH_WORD (setting, &launch->environment) {
        struct bytes value = bytes_of(setting);

        if (bytes_equal(bytes_cut(&value, '='), name))
            return value.size ? value.data : "";
    }
    return NULL;
}

void launch_set(struct launch *launch, struct arena *arena, const char *name, const char *value)
{
    struct words *environment = &launch->environment;
    const char *setting = arena_printf(arena, "%s=%s", name, value).data;

    for (size_t index = 0; index < environment->count; index++) {
        if (strncmp(environment->items[index], setting, strlen(name) + 1) == 0) {
            environment->items[index] = setting;
            return;
        }
    }
    words_add(environment, setting);
}

void launch_set_all(struct launch *launch, struct arena *arena, json_t *variables)
{
    TREE_EACH_MEMBER (name, value, variables)
        launch_set(launch, arena, name, json_string_value(value));
}

static void set_digest(json_t *object, const char *key, const char *path)
{
    struct digest digest;

    if (file_digest(path, &digest))
        tree_set_text(object, key, bytes_of(digest.hex));
}

static const char *locate(const struct locator *locator, const char *path)
{
    return locator && path ? locator->locate(locator->owner, path) : path;
}

void launch_describe_program(struct launch *launch, struct arena *arena, const char *program,
                             const struct locator *locator)
{
    json_t *described = json_object();
    json_t *versions = json_object();

    tree_set_text(described, "path", bytes_of(program));
    set_digest(described, "digest", locate(locator, program));

    for (size_t index = 1; index < launch->command.count; index++) {
        const char *script = program_path(arena, launch->directory, launch->command.items[index]);

        if (program_is_script(script)) {
            tree_set_text(described, "script", bytes_of(script));
            set_digest(described, "script_digest", locate(locator, script));
            break;
        }
    }

    tree_set_text(versions, "strace", bytes_of(diagnosis_version(arena, launch->strace)));
    tree_set_text(versions, "bubblewrap", bytes_of(diagnosis_version(arena, launch->bubblewrap)));
    json_object_set_new(launch->description, "program", described);
    json_object_set_new(launch->description, "versions", versions);
}

void launch_free(struct launch *launch)
{
    free(launch->command.items);
    free(launch->environment.items);
    buffer_free(&launch->bubblewrap_options);
    free(launch->limits.scratch.items);
    free(launch->trusted_files.items);
    free(launch->stand_in.followed.items);
    json_decref(launch->stand_in.settings);
    json_decref(launch->description);
    json_decref(launch->decoy_texts);
    *launch = (struct launch){0};
}
