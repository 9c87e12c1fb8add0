#include "capture/audit/installer.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "capture/process/program.h"
#include "capture/sandbox/layouts.h"
#include "capture/sandbox/package.h"

/* Where each installs, in the home. The first is beside where npx would put it. */
#define PREFIX ".npm/_npx/mcpsift"
#define TOOLS ".local/share/uv/tools"

/* Each list ends with NULL. */
struct manager {
    const char *name;
    const char *launcher;

    /* The launcher's flags, by what becomes of them. */
    const char *const *dropped;
    const char *const *passed;
    const char *const *passed_with_value;
    const char *const *package; /* the first operand is then the program */

    /* Adds the words that follow the manager's name. False if there is nothing to install. */
    bool (*prepare)(struct installer *installer);
    bool (*inspect)(struct installer *installer, json_t *package, json_t *scripts);
};

/* Our path for a file that the set-up left in the home, or NULL if it is missing or leads out. */
static const char *installer_locate(struct installer *installer, const char *path)
{
    const char *home = installer->home.source;
    const char *real =
        program_real_path(installer->arena, program_path(installer->arena, home, path));

    return real && program_is_within(real, home) ? real : NULL;
}

/* npm */

static const char *const install_events[] = {"preinstall", "install", "postinstall"};

static bool project_has(const struct installer *installer, const char *directory)
{
    struct bytes path = arena_printf(installer->arena, "%s/%s/%s", installer->project, directory,
                                     installer->requested);

    return access(path.data, F_OK) == 0;
}

static bool prepare_npm(struct installer *installer)
{
    const char *prefix = program_path(installer->arena, installer->home.path, PREFIX);

    /* The cache and its logs name the user's registry, so they go where no run will see them. */
    words_add_all(&installer->install,
                  WORDS("install", "--prefix", prefix, "--cache", "/tmp/npm-cache", "--no-audit",
                        "--no-fund", "--install-links", "--foreground-scripts"));

    /* npx prefers what the project has installed. */
    return strchr("./", *installer->requested) ||
           !(project_has(installer, "node_modules") || project_has(installer, "node_modules/.bin"));
}

/* A JSON file in a folder of the installation, or NULL. */
static json_t *load(struct installer *installer, const char *folder, const char *name)
{
    return program_read_json(installer_locate(
        installer, arena_printf(installer->arena, PREFIX "/%s/%s", folder, name).data));
}

static void add_scripts(struct installer *installer, const char *folder, json_t *scripts)
{
    json_t *package = load(installer, folder, "package.json");
    const json_t *declared = json_object_get(package, "scripts");
    json_t *entry = json_object();
    size_t before = json_array_size(scripts);

    tree_set_text(entry, "package", bytes_of(folder + strlen("node_modules/")));
    tree_set_text(entry, "version", tree_get_text(package, "version"));

    for (size_t index = 0; index < COUNT_OF(install_events); index++) {
        struct bytes script = tree_get_text(declared, install_events[index]);

        tree_set_text(entry, "event", bytes_of(install_events[index]));
        tree_set_text(entry, "script", script);
        if (script.data)
            json_array_append_new(scripts, json_copy(entry));
    }

    /* A package with a binding.gyp has this script without saying so. */
    if (json_array_size(scripts) == before) {
        tree_set_text(entry, "event", BYTES("install"));
        tree_set_text(entry, "script", BYTES("node-gyp rebuild"));
        json_array_append(scripts, entry);
    }

    json_decref(entry);
    json_decref(package);
}

static void list_scripts(struct installer *installer, json_t *scripts)
{
    json_t *lock = load(installer, ".", "package-lock.json");

    TREE_EACH_MEMBER (folder, entry, json_object_get(lock, "packages")) {
        if (json_is_true(json_object_get(entry, "hasInstallScript")) &&
            bytes_starts(bytes_of(folder), "node_modules/"))
            add_scripts(installer, folder, scripts);
    }
    json_decref(lock);
}

/* The name under which the request was installed. It may have been a file or a URL. */
static const char *installed_name(struct installer *installer)
{
    json_t *root = load(installer, ".", "package.json");
    const char *chosen = NULL;

    TREE_EACH_MEMBER (name, range, json_object_get(root, "dependencies")) {
        if (!chosen || bytes_starts(bytes_of(installer->requested), name))
            chosen = arena_copy(installer->arena, bytes_of(name)).data;
    }
    json_decref(root);
    return chosen;
}

/* As npx chooses: the only program, or else the one that has the package's name. */
static const char *choose_program(json_t *programs, struct bytes package)
{
    const json_t *first = json_object_iter_value(json_object_iter(programs));
    const char *only = json_object_iter_key(json_object_iter(programs));

    TREE_EACH_MEMBER (name, file, programs)
        only = json_equal(file, first) ? only : NULL;

    return only ? only : path_name(package).data;
}

static bool inspect_npm(struct installer *installer, json_t *described, json_t *scripts)
{
    struct arena *arena = installer->arena;
    const char *name = installed_name(installer);

    if (!name)
        return false;

    json_t *package =
        load(installer, arena_printf(arena, "node_modules/%s", name).data, "package.json");
    const char *program = installer->program_name
                              ? installer->program_name
                              : choose_program(json_object_get(package, "bin"), bytes_of(name));
    const char *path = arena_printf(arena, PREFIX "/node_modules/.bin/%s", program).data;

    tree_set_text(described, "name", bytes_of(name));
    tree_set_text(described, "version", tree_get_text(package, "version"));
    list_scripts(installer, scripts);
    json_decref(package);

    installer->directory = program_path(arena, installer->home.path, PREFIX);
    installer->program = program_path(arena, installer->home.path, path);
    return installer_locate(installer, path) != NULL;
}

/* uv */

static bool prepare_uv(struct installer *installer)
{
    installer->runtime = "python3";
    words_add_all(&installer->install,
                  WORDS("tool", "install", "--no-cache", "--link-mode", "copy"));
    return true;
}

static struct bytes installed_version(struct arena *arena, const char *folder, struct bytes tool)
{
    struct bytes name;
    struct bytes version;

    EACH_STRING (path, layout_matches(arena, folder, "lib/*/site-packages/*")) {
        if (package_read_label(path_name(bytes_of(path)), &name, &version) &&
            package_is_same_name(name, tool))
            return version;
    }
    return BYTES_ABSENT;
}

/* A wheel has no install scripts. What a build from source runs is in the set-up's trace. */
static bool inspect_uv(struct installer *installer, json_t *described, json_t *scripts)
{
    struct arena *arena = installer->arena;
    const char *tools = installer_locate(installer, TOOLS);
    const char *folder = tools ? *layout_matches(arena, tools, "*") : NULL;

    (void)scripts;
    if (!folder)
        return false;

    const char *name = path_name(bytes_of(folder)).data;

    const char *asked = installer->program_name ? installer->program_name : installer->requested;
    const char *path =
        arena_printf(arena, TOOLS "/%s/bin/%.*s", name, (int)strcspn(asked, "@=<>~!["), asked).data;

    tree_set_text(described, "name", bytes_of(name));
    tree_set_text(described, "version", installed_version(arena, folder, bytes_of(name)));

    installer->directory = arena_printf(arena, "%s/" TOOLS "/%s", installer->home.path, name).data;
    installer->program = program_path(arena, installer->home.path, path);
    return installer_locate(installer, path) != NULL;
}

/* Either */

static const struct manager managers[] = {
    {
        "npm",
        "npx",
        .dropped = WORDS("-y", "--yes", "-q", "--quiet", "-s", "--silent", "--", "--prefer-online",
                         "--prefer-offline"),
        .passed = WORDS("--ignore-scripts"),
        .passed_with_value = WORDS("--registry"),
        .package = WORDS("-p", "--package"),
        prepare_npm,
        inspect_npm,
    },
    {
        "uv",
        "uvx",
        .dropped = WORDS("-q", "--quiet", "--isolated", "--refresh", "--no-cache", "--"),
        .passed = WORDS("--offline", "--no-index", "--native-tls"),
        .passed_with_value =
            WORDS("--with", "-p", "--python", "--index", "--index-url", "--default-index",
                  "--extra-index-url", "--find-links", "--prerelease"),
        .package = WORDS("--from"),
        prepare_uv,
        inspect_uv,
    },
};

/* Reads the flag at `*index`, and its value. */
static bool read_flag(struct installer *installer, const struct words *command, size_t *index,
                      struct words *passed)
{
    const struct manager *manager = installer->manager;
    struct bytes joined = bytes_of(command->items[*index]);
    struct bytes name = bytes_cut(&joined, '=');

    if (bytes_among(name, manager->passed))
        words_add(passed, command->items[*index]);
    if (bytes_among(name, manager->passed) || bytes_among(name, manager->dropped))
        return true;
    if (!bytes_among(name, manager->passed_with_value) && !bytes_among(name, manager->package))
        return false;
    if (!joined.size && ++*index == command->count)
        return false;

    const char *value = joined.size ? joined.data : command->items[*index];

    if (bytes_among(name, manager->passed_with_value))
        words_add_all(passed, WORDS(arena_copy(installer->arena, name).data, value));
    else if (installer->requested)
        words_add(passed, value);
    else
        installer->requested = value;
    return true;
}

static void compose(struct installer *installer, const struct words *command, size_t operand,
                    const struct words *passed)
{
    const char *launcher = command->items[0];
    int directory_size = (int)(strlen(launcher) - strlen(installer->manager->launcher));

    if (installer->requested)
        installer->program_name = command->items[operand];
    else
        installer->requested = command->items[operand];
    words_add_from(&installer->arguments, command, operand + 1);

    /* The manager is installed beside its launcher. */
    words_add(&installer->install, arena_printf(installer->arena, "%.*s%s", directory_size,
                                                launcher, installer->manager->name)
                                       .data);
    if (!installer->manager->prepare(installer))
        installer->manager = NULL;

    words_add_from(&installer->install, passed, 0);
    words_add(&installer->install, installer->requested);
}

bool installer_read(struct installer *installer, const struct words *command, struct error *error)
{
    struct words passed = {0};
    size_t index = 1;

    for (size_t which = 0; which < COUNT_OF(managers); which++) {
        if (bytes_is(path_name(bytes_of(command->items[0])), managers[which].launcher))
            installer->manager = &managers[which];
    }
    if (!installer->manager)
        return true;

    while (index < command->count && *command->items[index] == '-' &&
           read_flag(installer, command, &index, &passed))
        index++;

    if (index < command->count && *command->items[index] != '-')
        compose(installer, command, index, &passed);
    else
        error_set(error,
                  "cannot tell what this %s command installs; install it with --setup, and "
                  "give the installed program as the command",
                  installer->manager->launcher);

    free(passed.items);
    return !error_is_set(error);
}

bool installer_inspect(struct installer *installer, json_t *setup, struct error *error)
{
    json_t *package = json_pack("{ss so}", "manager", installer->manager->name, "requested",
                                tree_string(bytes_of(installer->requested)));
    json_t *scripts = json_array();

    json_object_set_new(setup, "package", package);
    json_object_set_new(setup, "install_scripts", scripts);

    return installer->manager->inspect(installer, package, scripts) ||
           error_set(error,
                     "%s was installed, but it is not clear which program it runs; name it "
                     "with `npx -p PACKAGE PROGRAM` or `uvx --from PACKAGE PROGRAM`",
                     installer->requested);
}

void installer_free(struct installer *installer)
{
    free(installer->install.items);
    free(installer->arguments.items);
    *installer = (struct installer){0};
}
