#include <ctype.h>
#include <stdlib.h>

#include "base/file.h"
#include "capture/audit/installer.h"
#include "capture/process/program.h"

/* In the home. */
#define TOOLS ".local/share/uv/tools"

static const struct launcher_flag flags[] = {
    {"-q", LAUNCHER_DROPPED},
    {"--quiet", LAUNCHER_DROPPED},
    {"--isolated", LAUNCHER_DROPPED},
    {"--refresh", LAUNCHER_DROPPED},
    {"--no-cache", LAUNCHER_DROPPED},
    {"--", LAUNCHER_DROPPED},
    {"--offline", LAUNCHER_PASSED},
    {"--no-index", LAUNCHER_PASSED},
    {"--native-tls", LAUNCHER_PASSED},
    {"--with", LAUNCHER_PASSED_WITH_VALUE},
    {"-p", LAUNCHER_PASSED_WITH_VALUE},
    {"--python", LAUNCHER_PASSED_WITH_VALUE},
    {"--index", LAUNCHER_PASSED_WITH_VALUE},
    {"--index-url", LAUNCHER_PASSED_WITH_VALUE},
    {"--default-index", LAUNCHER_PASSED_WITH_VALUE},
    {"--extra-index-url", LAUNCHER_PASSED_WITH_VALUE},
    {"--find-links", LAUNCHER_PASSED_WITH_VALUE},
    {"--prerelease", LAUNCHER_PASSED_WITH_VALUE},
    {"--from", LAUNCHER_PACKAGE},
    {0},
};

static bool add_install_words(struct installer *installer)
{
    words_add_all(&installer->install,
                  WORDS("tool", "install", "--no-cache", "--link-mode", "copy"));
    return true;
}

/* In a tool's name, "-" stands for any of "-_." in its files' names, and case does not count. */
static bool skip_name(struct bytes *rest, const char *name)
{
    for (; *name && rest->size; name++, *rest = bytes_from(*rest, 1)) {
        if (*name == '-' ? !strchr("-_.", *rest->data)
                         : tolower((unsigned char)*rest->data) != *name)
            return false;
    }
    return !*name;
}

/* The rest of the first name in a directory of the home that is `start`...`end`, or NULL. */
static const char *find_entry(struct installer *installer, const char *directory, const char *start,
                              const char *end)
{
    const char *path = installer_locate(installer, directory);
    const char *found = NULL;
    struct words names = {0};
    struct error unreadable = {0};

    if (path)
        file_list(path, installer->arena, &names, &unreadable);

    for (size_t index = 0; index < names.count && !found; index++) {
        struct bytes rest = bytes_of(names.items[index]);

        if (!bytes_starts(rest, ".") && skip_name(&rest, start) && bytes_ends(rest, end))
            found = arena_copy(installer->arena, bytes_head(rest, rest.size - strlen(end))).data;
    }

    free(names.items);
    return found;
}

static const char *installed_version(struct installer *installer, const char *name)
{
    struct arena *arena = installer->arena;
    const char *library = arena_printf(arena, TOOLS "/%s/lib", name).data;
    const char *python = find_entry(installer, library, "", "");

    if (!python)
        return NULL;

    return find_entry(installer, arena_printf(arena, "%s/%s/site-packages", library, python).data,
                      arena_printf(arena, "%s-", name).data, ".dist-info");
}

/* A wheel has no install scripts. What a build from source runs is in the set-up's trace. */
static bool inspect(struct installer *installer, json_t *described, json_t *scripts)
{
    struct arena *arena = installer->arena;
    const char *name = find_entry(installer, TOOLS, "", "");

    (void)scripts;
    if (!name)
        return false;

    const char *asked = installer->program_name ? installer->program_name : installer->requested;
    const char *path =
        arena_printf(arena, TOOLS "/%s/bin/%.*s", name, (int)strcspn(asked, "@=<>~!["), asked).data;

    tree_set_text(described, "name", bytes_of(name));
    tree_set_text(described, "version", bytes_of(installed_version(installer, name)));

    installer->directory = arena_printf(arena, "%s/" TOOLS "/%s", installer->home.path, name).data;
    installer->program = program_path(arena, installer->home.path, path);
    return installer_locate(installer, path) != NULL;
}

const struct manager manager_uv = {"uv", "uvx", flags, add_install_words, inspect};
