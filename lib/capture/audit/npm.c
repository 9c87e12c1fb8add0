#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "capture/audit/installer.h"
#include "capture/process/program.h"

/* In the home, beside where npx would put it. */
#define PREFIX ".npm/_npx/mcpsift"

static const struct launcher_flag flags[] = {
    {"-y", LAUNCHER_DROPPED},
    {"--yes", LAUNCHER_DROPPED},
    {"-q", LAUNCHER_DROPPED},
    {"--quiet", LAUNCHER_DROPPED},
    {"-s", LAUNCHER_DROPPED},
    {"--silent", LAUNCHER_DROPPED},
    {"--", LAUNCHER_DROPPED},
    {"--prefer-online", LAUNCHER_DROPPED},
    {"--prefer-offline", LAUNCHER_DROPPED},
    {"--ignore-scripts", LAUNCHER_PASSED},
    {"--registry", LAUNCHER_PASSED_WITH_VALUE},
    {"-p", LAUNCHER_PACKAGE},
    {"--package", LAUNCHER_PACKAGE},
    {0},
};

static const char *const install_events[] = {"preinstall", "install", "postinstall"};

static bool project_has(const struct installer *installer, const char *directory)
{
    struct bytes path = arena_printf(installer->arena, "%s/%s/%s", installer->project, directory,
                                     installer->requested);

    return access(path.data, F_OK) == 0;
}

static bool add_install_words(struct installer *installer)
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
    const char *path = installer_locate(
        installer, arena_printf(installer->arena, PREFIX "/%s/%s", folder, name).data);
    struct buffer text = {0};
    struct error unreadable = {0};
    bool read =
        path && file_is_regular(path) && file_read(path, WIRE_SIZE_LIMIT, &text, &unreadable);
    json_t *value = read ? tree_parse(buffer_bytes(&text)) : NULL;

    buffer_free(&text);
    return value;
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
    const char *folder;
    json_t *entry;

    json_object_foreach (json_object_get(lock, "packages"), folder, entry) {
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
    const char *name;
    json_t *range;

    json_object_foreach (json_object_get(root, "dependencies"), name, range) {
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
    const char *name;
    json_t *file;

    json_object_foreach (programs, name, file)
        only = json_equal(file, first) ? only : NULL;

    return only ? only : path_name(package).data;
}

static bool inspect(struct installer *installer, json_t *described, json_t *scripts)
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

const struct manager manager_npm = {"npm", "npx", flags, add_install_words, inspect};
