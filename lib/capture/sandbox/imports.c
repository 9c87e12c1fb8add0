/* Follows a script's imports by their text. What is imported in another way needs --bind. */
#include "base/file.h"

#include "base/path.h"
#include "base/table.h"
#include "capture/process/program.h"
#include "capture/sandbox/layouts.h"
#include "capture/sandbox/package.h"
#include "redact/looks.h"
#include <limits.h>
#include <stdlib.h>

enum {
    SOURCE_LIMIT = 16 << 20,
    FILE_LIMIT = 1000,
    KEYWORD_REACH = 32,
};

/* What a relative import may leave out. TypeScript names a .ts file by its .js. */
static const char *const endings[] = {
    "", ".js", ".mjs", ".cjs", ".ts", ".mts", ".json", ".rb", "/index.js", "/index.ts",
};

struct import_search {
    struct arena *arena;
    const char *root; /* the script's directory, where Python looks first */
    const char *boundary;
    struct words found;
    struct words unread;
    struct table seen;
};

/* A link could lead to any file of the user's. */
static bool is_new(struct import_search *search, const char *path)
{
    if (search->seen.count == FILE_LIMIT || table_find(&search->seen, bytes_of(path)) ||
        !program_is_within(path, search->boundary) ||
        !bytes_is(bytes_of(program_real_path(search->arena, path)), path))
        return false;

    table_put(&search->seen, bytes_of(path));
    return true;
}

static void add_file(struct import_search *search, const char *path)
{
    if (!file_is_regular(path) || !is_new(search, path))
        return;

    words_add(&search->found, path);
    words_add(&search->unread, path);
}

/* Python */

static void add_package(struct import_search *search, const char *directory)
{
    if (!is_new(search, directory))
        return;

    struct words modules = layout_matches(search->arena, directory, "{*,*/*,*/*/*}.py");

    words_add(&search->found, directory);
    for (size_t index = 0; index < modules.count; index++) {
        if (is_new(search, modules.items[index]))
            words_add(&search->unread, modules.items[index]);
    }
    free(modules.items);
}

/* A directory with no __init__.py may be anything, so only the modules that are named come. */
static void add_module(struct import_search *search, struct bytes dotted)
{
    for (const char *path = search->root; dotted.size && *dotted.data != '.';) {
        struct bytes name = bytes_cut(&dotted, '.');

        path = arena_printf(search->arena, "%s/%.*s", path, BYTES_PRINTF(name)).data;
        add_file(search, arena_printf(search->arena, "%s.py", path).data);
        if (file_is_regular(program_path(search->arena, path, "__init__.py"))) {
            add_package(search, path);
            return;
        }
    }
}

static void read_python(struct import_search *search, struct bytes text)
{
    while (text.size) {
        struct bytes line = bytes_trim(bytes_cut(&text, '\n'));
        struct bytes parent = bytes_skip(&line, "from ") ? bytes_cut(&line, ' ') : BYTES("");

        if (!bytes_skip(&line, "import "))
            continue;

        add_module(search, parent);
        while (line.size) {
            struct bytes name = bytes_cut(&line, ',');

            looks_skip_any(&name, " (");
            add_module(search, arena_printf(search->arena, "%.*s%s%.*s", BYTES_PRINTF(parent),
                                            parent.size ? "." : "",
                                            BYTES_PRINTF(looks_take_word(name, "_."))));
        }
    }
}

/* Other languages */

static void add_relative(struct import_search *search, const char *directory, struct bytes name)
{
    struct arena *arena = search->arena;
    const char *path = program_path(arena, directory, arena_copy(arena, name).data);

    for (size_t index = 0; index < COUNT_OF(endings); index++) {
        const char *whole = arena_printf(arena, "%s%s", path, endings[index]).data;

        if (program_is_script(whole) || bytes_ends(bytes_of(whole), ".json"))
            add_file(search, whole);
    }

    if (bytes_ends(name, ".js"))
        add_file(search,
                 arena_printf(arena, "%.*sts", (int)(strlen(path) - strlen("js")), path).data);
}

static bool follows_keyword(struct bytes text, const char *quote)
{
    struct bytes before = looks_line_before(text, quote, KEYWORD_REACH);

    while (before.size && is_one_of(bytes_end(before)[-1], " \t("))
        before.size--;

    return looks_listed(looks_last_word(before, "_"),
                        " from import include require require_once require_relative source ");
}

static void read_other(struct import_search *search, const char *path, struct bytes text)
{
    const char *directory = program_parent(search->arena, path);

    for (const char *quote = text.data; quote < bytes_end(text); quote++) {
        struct bytes rest = bytes_between(quote + 1, bytes_end(text));

        if (is_one_of(*quote, "\"'") && follows_keyword(text, quote) &&
            (bytes_starts(rest, ".") || bytes_ends(bytes_of(path), ".rb")))
            add_relative(search, directory, looks_take_word(bytes_head(rest, PATH_MAX), "_-./@ "));
    }
}

struct words package_imports(struct arena *arena, const char *script, const char *boundary)
{
    struct import_search search = {arena, program_parent(arena, script), .boundary = boundary};
    struct buffer text = {0};

    add_file(&search, script);
    while (search.unread.count) {
        const char *path = search.unread.items[--search.unread.count];
        struct error unreadable = {0};

        if (!file_is_regular(path) || !file_read(path, SOURCE_LIMIT, &text, &unreadable))
            continue;

        struct bytes source = buffer_bytes(&text);
        struct bytes rest = source;

        bytes_skip(&source, "\xEF\xBB\xBF");
        if (bytes_ends(bytes_of(path), ".py") ||
            (bytes_starts(source, "#!") && bytes_contains(bytes_cut(&rest, '\n'), "python")))
            read_python(&search, source);
        else
            read_other(&search, path, source);
    }

    buffer_free(&text);
    free(search.unread.items);
    table_free(&search.seen, NULL);
    return search.found;
}
