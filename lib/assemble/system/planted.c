#include "assemble/system/planted.h"

#include "assemble/known.h"
#include "assemble/system/state.h"
#include "base/file.h"

enum {
    FILE_LIMIT = 1 << 20,
};

/* The object in the file that a part of the manifest names, or NULL. */
static json_t *load_named(struct system *system, const char *part, const char *key)
{
    struct bytes name = tree_get_text(json_object_get(system->options.manifest, part), key);

    if (!name.size || !system->options.directory)
        return NULL;

    struct bytes path = arena_printf(&system->arena, "%s/%s", system->options.directory, name.data);
    struct error error = {0};
    bool is_read = !bytes_contains(name, "/") && file_is_regular(path.data) &&
                   file_read(path.data, FILE_LIMIT, &system->text, &error);
    json_t *object = is_read ? tree_parse(buffer_bytes(&system->text)) : NULL;

    if (!json_is_object(object))
        sight_admit(system, BLIND_SECRET,
                    arena_printf(&system->arena, "%s is missing or damaged", path.data));
    return object;
}

static void learn_secret(struct system *system, const char *name, struct bytes value)
{
    struct bytes source = arena_printf(&system->arena, "$%s", name);

    if (value.size >= FLOW_SHORTEST)
        flows_learn_secret(system->flows, source, value);
    else
        sight_admit(system, BLIND_SECRET,
                    arena_printf(&system->arena, "%s is shorter than %d bytes", source.data,
                                 FLOW_SHORTEST));
}

void planted_load(struct system *system)
{
    json_t *secrets = load_named(system, "secrets", "file");
    const char *name;
    json_t *value;

    known_tell_watching(system->block);
    json_object_foreach (secrets, name, value)
        learn_secret(system, name, tree_text(value));
    json_decref(secrets);

    system->decoys = load_named(system, "sandbox", "decoy_file");
}

void planted_take_read(struct system *system, struct bytes path, struct bytes data, size_t offset)
{
    if (!data.size)
        return;

    if (!flows_learn(system->flows, path, data, system->at, offset))
        sight_admit(system, BLIND_FLOWS, BYTES_ABSENT);
    if (flows_may_hold_settings(path))
        known_tell_read(system->block, path, data, offset, flows_is_named_secret(path));
}

void planted_take_open(struct system *system, struct bytes path)
{
    planted_take_read(system, path,
                      tree_text(json_object_getn(system->decoys, path.data, path.size)), 0);
}
