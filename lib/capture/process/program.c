#include "capture/process/program.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/path.h"
#include "json/tree.h"

static const char *const script_endings[] = {
    ".js",  ".mjs", ".cjs", ".ts",   ".mts", ".py",  ".pyz", ".rb",
    ".jar", ".sh",  ".php", ".phar", ".pl",  ".dll", ".exs", ".lua",
};

void words_add_all(struct words *words, const char *const *more)
{
    for (; *more; more++)
        words_add(words, *more);
}

void words_add_from(struct words *words, const struct words *more, size_t first)
{
    for (size_t index = first; index < more->count; index++)
        words_add(words, more->items[index]);
}

const char *const *words_list(struct words *words)
{
    words_add(words, NULL);
    words->count--;
    return words->items;
}

const char *program_path(struct arena *arena, const char *directory, const char *path)
{
    struct buffer resolved = {0};

    path_resolve(&resolved, bytes_of(directory), bytes_of(path));
    return arena_adopt(arena, &resolved).data;
}

const char *program_parent(struct arena *arena, const char *path)
{
    return program_path(arena, path, "..");
}

const char *program_real_path(struct arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    char *real = realpath(path, resolved);

    /* What cannot be resolved is not hidden in a sandbox, so this must not pass for "missing". */
    if (!real && errno == ENOMEM)
        memory_require(NULL);
    return arena_copy(arena, bytes_of(real)).data;
}

bool program_is_within(const char *path, const char *directory)
{
    return path_is_within(bytes_of(path), bytes_of(directory));
}

struct bytes program_read(const char *path, size_t limit, struct buffer *room)
{
    if (!path || !file_is_regular(path) || !file_read(path, limit, room, &(struct error){0}))
        buffer_clear(room);

    struct bytes text = buffer_bytes(room);

    bytes_skip(&text, "\xEF\xBB\xBF");
    return text;
}

json_t *program_read_json(const char *path)
{
    struct buffer room = {0};
    json_t *value = tree_parse(program_read(path, WIRE_SIZE_LIMIT, &room));

    buffer_free(&room);
    return value;
}

bool program_is_executable(const char *path)
{
    return file_is_regular(path) && access(path, X_OK) == 0;
}

bool program_is_script(const char *path)
{
    for (size_t index = 0; index < COUNT_OF(script_endings); index++) {
        if (bytes_ends(bytes_of(path), script_endings[index]))
            return true;
    }
    return false;
}

const char *program_find(struct arena *arena, const char *directory, const char *name)
{
    const char *search = getenv("PATH");
    struct bytes rest = bytes_of(strchr(name, '/') ? "." : search ? search : "/usr/bin:/bin");

    while (rest.size) {
        const char *entry = arena_copy(arena, bytes_cut(&rest, ':')).data;
        const char *path = program_path(arena, program_path(arena, directory, entry), name);

        if (program_is_executable(path))
            return path;
    }
    return NULL;
}
