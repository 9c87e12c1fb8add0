#include "capture/audit/installer.h"

#include <stdlib.h>

#include "base/path.h"
#include "capture/process/program.h"

static const struct manager *const managers[] = {&manager_npm, &manager_uv};

const char *installer_locate(struct installer *installer, const char *path)
{
    const char *home = installer->home.source;
    const char *real =
        program_real_path(installer->arena, program_path(installer->arena, home, path));

    return real && program_is_within(real, home) ? real : NULL;
}

/* Reads the flag at `*index`, and its value. */
static bool read_flag(struct installer *installer, const struct words *command, size_t *index,
                      struct words *passed)
{
    struct bytes joined = bytes_of(command->items[*index]);
    struct bytes name = bytes_cut(&joined, '=');
    const struct launcher_flag *flag = installer->manager->flags;

    while (flag->name && !bytes_is(name, flag->name))
        flag++;
    if (!flag->name)
        return false;

    if (flag->kind == LAUNCHER_PASSED)
        words_add(passed, command->items[*index]);
    if (flag->kind == LAUNCHER_PASSED || flag->kind == LAUNCHER_DROPPED)
        return true;
    if (!joined.size && ++*index == command->count)
        return false;

    const char *value = joined.size ? joined.data : command->items[*index];

    if (flag->kind == LAUNCHER_PASSED_WITH_VALUE)
        words_add_all(passed, WORDS(flag->name, value));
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
    if (!installer->manager->add_install_words(installer))
        installer->manager = NULL;

    words_add_from(&installer->install, passed, 0);
    words_add(&installer->install, installer->requested);
}

bool installer_read(struct installer *installer, const struct words *command, struct error *error)
{
    struct words passed = {0};
    size_t index = 1;

    for (size_t which = 0; which < COUNT_OF(managers); which++) {
        if (bytes_is(path_name(bytes_of(command->items[0])), managers[which]->launcher))
            installer->manager = managers[which];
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
