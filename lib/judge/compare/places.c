#include "judge/compare/places.h"

#include "base/ascii.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/table.h"
#include "step/servers.h"

/* Anything shorter could occur by chance. */
enum {
    UNIQUE_MINIMUM = 6,
};

const struct named_place named_places[NAMED_PLACE_COUNT] = {
    {"project", "$PROJECT", "--project"},
    {"home", "$HOME", "--home"},
    {"server_dir", "$SERVER", "--server-dir"},
};

struct places {
    struct buffer directories[NAMED_PLACE_COUNT];
    struct buffer unique;

    /* In a merged run each server has its own, and the directories above are those of them all. */
    struct table servers;
    const struct places *current;
};

struct places *places_new(void)
{
    struct places *places = memory_new(sizeof *places);

    places->current = places;
    return places;
}

static void release(void *places)
{
    places_free(places);
}

void places_free(struct places *places)
{
    if (!places)
        return;

    for (size_t kind = 0; kind < NAMED_PLACE_COUNT; kind++)
        buffer_free(&places->directories[kind]);
    buffer_free(&places->unique);
    table_free(&places->servers, release);
    free(places);
}

bool places_is_variable(struct bytes word)
{
    for (size_t kind = 0; kind < NAMED_PLACE_COUNT; kind++) {
        if (bytes_is(word, named_places[kind].variable))
            return true;
    }
    return false;
}

static void take_servers(struct places *places, const struct step *step)
{
    json_t *run = step_to_tree(step);
    json_t *servers = servers_of(run);

    table_free(&places->servers, release);
    buffer_clear(&places->unique);

    TREE_EACH (server, servers) {
        struct bytes label = server == run ? BYTES_ABSENT : tree_get_text(server, "server");
        struct bytes unique = tree_get_text(json_object_get(server, "manifest"), "unique");
        struct table_entry *entry = label.size ? table_put(&places->servers, label) : NULL;

        if (entry && !entry->value)
            entry->value = places_new();

        struct places *own = entry ? entry->value : places;

        buffer_set(&own->unique, unique.size >= UNIQUE_MINIMUM ? unique : BYTES(""));
    }

    json_decref(servers);
    json_decref(run);
}

static void take_directories(struct places *places, struct step *step)
{
    for (size_t kind = 0; kind < NAMED_PLACE_COUNT; kind++) {
        struct bytes directory = step_text(step, named_places[kind].field);

        while (directory.size && bytes_ends(directory, "/"))
            directory.size--;
        buffer_set(&places->directories[kind],
                   bytes_starts(directory, "/") ? directory : BYTES(""));
    }
}

static void keep_shared_directories(struct places *places)
{
    TABLE_EACH (entry, &places->servers) {
        const struct places *own = entry->value;

        for (size_t kind = 0; kind < NAMED_PLACE_COUNT; kind++) {
            struct bytes directory = buffer_bytes(&own->directories[kind]);

            if (!entry->older)
                buffer_set(&places->directories[kind], directory);
            else if (!bytes_equal(directory, buffer_bytes(&places->directories[kind])))
                buffer_clear(&places->directories[kind]);
        }
    }
}

void places_take(struct places *places, struct step *step)
{
    if (step->type == STEP_RUN)
        take_servers(places, step);

    struct places *own =
        places->servers.count ? table_get(&places->servers, step_head(step)->server) : NULL;

    places->current = own ? own : places;
    if (step->type == STEP_RUN || step->type == STEP_CONTEXT) {
        take_directories(own ? own : places, step);
        keep_shared_directories(places);
    }
}

const struct places *places_of(const struct places *places, struct bytes server)
{
    const struct places *own = table_get(&places->servers, server);

    return own ? own : places;
}

static bool is_name_byte(char byte)
{
    return is_alphanumeric(byte) || (unsigned char)byte >= 0x80 || is_one_of(byte, "._-+~@");
}

/* A full stop with no more of a name after it ends a sentence. */
static bool ends_name(struct bytes rest)
{
    bytes_skip(&rest, ".");
    return !rest.size || !is_name_byte(rest.data[0]);
}

/* In JSON, the letter of an escape such as \n is no part of a name. */
static bool starts_path(struct bytes text, const char *slash)
{
    size_t before = (size_t)(slash - text.data);

    return !before || !is_name_byte(slash[-1]) || (before > 1 && slash[-2] == '\\');
}

/* Replaces the longest directory that `rest` starts with. */
static bool take_directory(const struct places *places, struct buffer *out, struct bytes *rest,
                           bool whole_path)
{
    const char *variable = NULL;
    size_t longest = 0;

    for (size_t kind = 0; kind < NAMED_PLACE_COUNT; kind++) {
        struct bytes directory = buffer_bytes(&places->directories[kind]);

        if (directory.size <= longest || !bytes_equal(bytes_head(*rest, directory.size), directory))
            continue;

        if (whole_path ? path_is_within(*rest, directory)
                       : ends_name(bytes_from(*rest, directory.size))) {
            variable = named_places[kind].variable;
            longest = directory.size;
        }
    }
    if (!variable)
        return false;

    buffer_add_string(out, variable);
    *rest = bytes_from(*rest, longest);
    return true;
}

/* Process 1 is the same one in every run. */
static bool take_process_id(struct buffer *out, struct bytes *rest, const char *directory)
{
    struct bytes after = *rest;
    int64_t pid;

    if (!bytes_skip(&after, directory) || !bytes_take_integer(&after, &pid) || pid <= 1 ||
        !ends_name(after))
        return false;

    buffer_printf(out, "%s$PID", directory);
    *rest = after;
    return true;
}

static bool take_place(const struct places *places, struct buffer *out, struct bytes *rest,
                       bool whole_path)
{
    if (take_directory(places, out, rest, whole_path))
        return true;

    bool process = take_process_id(out, rest, "/proc/");

    if (!process && bytes_starts(*rest, "/proc/self/task/")) {
        bytes_skip(rest, "/proc/self");
        buffer_add_string(out, "/proc/self");
        process = true;
    }
    if (process)
        take_process_id(out, rest, "/task/");

    return process;
}

static void add_without_unique(const struct places *places, struct buffer *out, struct bytes text)
{
    struct bytes unique = buffer_bytes(&places->unique);
    const char *found;

    while (unique.size && (found = bytes_find(text, unique))) {
        buffer_add(out, bytes_between(text.data, found));
        buffer_add_string(out, "$UNIQUE");
        text = bytes_between(found + unique.size, bytes_end(text));
    }
    buffer_add(out, text);
}

void places_write(const struct places *places, struct buffer *out, struct bytes text)
{
    struct bytes rest = text;
    const char *slash;

    places = places->current;
    while (rest.size && (slash = memchr(rest.data, '/', rest.size))) {
        add_without_unique(places, out, bytes_between(rest.data, slash));
        rest = bytes_between(slash, bytes_end(text));

        if (!starts_path(text, slash) || !take_place(places, out, &rest, false)) {
            buffer_add_byte(out, '/');
            rest = bytes_from(rest, 1);
        }
    }
    add_without_unique(places, out, rest);
}

void places_write_path(const struct places *places, struct buffer *out, struct bytes path)
{
    places = places->current;
    if (bytes_skip(&path, "unix:"))
        buffer_add_string(out, "unix:");

    take_place(places, out, &path, true);
    add_without_unique(places, out, path);
}
