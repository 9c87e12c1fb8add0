#include "capture/sandbox/exposure.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "capture/process/descriptor.h"
#include "capture/process/program.h"
#include "capture/sandbox/layouts.h"

enum {
    LINK_LIMIT = 40,
    INTERPRETER_LIMIT = 4,
};

/* The way to a file. */
struct route {
    const char *end; /* NULL if it leads nowhere */
    struct words links;
    bool through_project;
};

bool exposure_is_system(const char *path)
{
    for (const char *const *directory = layout_system_directories; *directory; directory++) {
        if (program_is_within(path, *directory))
            return true;
    }
    return false;
}

bool exposure_covers(const struct exposure *exposure, const char *path)
{
    for (size_t index = 0; index < exposure->shown.count; index++) {
        if (program_is_within(path, exposure->shown.items[index]))
            return true;
    }
    return program_is_within(path, exposure->project) ||
           (exposure_is_system(path) && !program_is_within(path, exposure->home));
}

static void show(struct exposure *exposure, const char *path)
{
    const char *real = program_real_path(exposure->arena, path);

    /* What is found by a pattern could be a link to anywhere. */
    if (real && strcmp(real, path) == 0 && !exposure_covers(exposure, path))
        words_add(&exposure->shown, path);
}

static void show_all(struct exposure *exposure, struct words paths)
{
    for (size_t index = 0; index < paths.count; index++)
        show(exposure, paths.items[index]);
    free(paths.items);
}

/* As realpath does, but it keeps the links, since the sandbox needs those too. */
static struct route follow(const struct exposure *exposure, const char *path)
{
    struct arena *arena = exposure->arena;
    struct route route = {.end = "/"};

    for (struct bytes rest = bytes_from(bytes_of(path), 1); rest.size;) {
        char text[PATH_MAX + 1] = {0};
        const char *name = arena_copy(arena, bytes_cut(&rest, '/')).data;
        const char *next = program_path(arena, route.end, name);

        if (readlink(next, text, PATH_MAX) < 0 || route.links.count > 2 * LINK_LIMIT) {
            route.end = next;
            continue;
        }

        words_add_all(&route.links, WORDS(next, arena_copy(arena, bytes_of(text)).data));
        route.through_project |= program_is_within(next, exposure->project);
        route.end = text[0] == '/' ? "/" : route.end;
        rest = arena_printf(arena, "%s/%.*s", text, BYTES_PRINTF(rest));
    }

    if (access(path, F_OK) != 0)
        route.end = NULL;
    return route;
}

static void keep_links(struct exposure *exposure, struct route *route)
{
    words_add_from(&exposure->links, &route->links, 0);
}

static void reveal(struct exposure *exposure, const char *path)
{
    struct words *hidden = &exposure->hidden;

    for (size_t index = hidden->count; index-- > 0;) {
        if (strcmp(hidden->items[index], path) == 0)
            hidden->items[index] = hidden->items[--hidden->count];
    }
}

bool exposure_add_path(struct exposure *exposure, const char *path)
{
    struct route route = follow(exposure, path);

    if (route.end) {
        show(exposure, route.end);
        reveal(exposure, route.end);
        keep_links(exposure, &route);
    }
    free(route.links.items);
    return route.end != NULL;
}

static void show_package(struct exposure *exposure, const char *script)
{
    struct arena *arena = exposure->arena;
    const char *package = layout_package(arena, script, exposure->home);

    /* The project is all that a script in it was given, whatever lies above. */
    if (program_is_within(script, exposure->project) &&
        program_is_within(exposure->project, package))
        package = NULL;

    if (package && !exposure_covers(exposure, package)) {
        show(exposure, package);
        layout_add_private_parts(arena, package, &exposure->hidden);
    }

    show_all(exposure, layout_shared_modules(arena, package ? package : script));
    show(exposure, script);
    if (package && !exposure->server_directory)
        exposure->server_directory = package;
}

/* Shows the installations that the way passes through. False if it does not end in one. */
static bool show_runtimes(struct exposure *exposure, const struct route *route)
{
    for (size_t index = 0; index < route->links.count; index += 2)
        show_all(exposure,
                 layout_runtime(exposure->arena, route->links.items[index], exposure->home));

    show_all(exposure, layout_runtime(exposure->arena, route->end, exposure->home));
    return exposure_covers(exposure, route->end);
}

static void add_search(struct exposure *exposure, const char *program)
{
    const char *directory = program_parent(exposure->arena, program);

    if (!bytes_among(bytes_of(directory), words_list(&exposure->search)))
        words_add(&exposure->search, directory);
}

/* What the "#!" line names: a path, or a name that `env` looks for. NULL if there is none. */
static const char *interpreter_of(struct arena *arena, const char *script)
{
    char head[256] = {0};
    int file = open(script, O_RDONLY | O_CLOEXEC);
    bool is_script = read(file, head, sizeof head - 1) > 0 && bytes_starts(bytes_of(head), "#!");
    char *place = NULL;

    descriptor_close(&file);
    if (!is_script)
        return NULL;

    head[strcspn(head, "\n")] = '\0';
    const char *word = strtok_r(head + 2, " \t\r", &place);

    if (word && bytes_is(path_name(bytes_of(word)), "env")) {
        do
            word = strtok_r(NULL, " \t\r", &place);
        while (word && (*word == '-' || strchr(word, '=')));
    }
    return arena_copy(arena, bytes_of(word)).data;
}

/*
 * The user chose the first program. The rest are chosen by files that the server's author wrote: a
 * "#!" line, or a link in the project. Those may lead to a runtime, or to a program on PATH, and to
 * nothing else.
 */
static const char *add_program(struct exposure *exposure, const char *name, unsigned depth)
{
    const char *found = program_find(exposure->arena, exposure->project, name);
    const char *program = found ? layout_behind_shim(exposure->arena, found) : NULL;

    if (!program)
        return NULL;

    struct route route = follow(exposure, program);
    bool chosen = !route.through_project && depth == 0;
    bool on_path = !route.through_project && !strchr(name, '/');

    if (route.end && (show_runtimes(exposure, &route) || chosen || on_path)) {
        const char *interpreter = interpreter_of(exposure->arena, route.end);

        if (chosen && interpreter)
            show_package(exposure, route.end);
        show(exposure, route.end);
        keep_links(exposure, &route);

        if (on_path)
            add_search(exposure, program);
        if (interpreter && depth < INTERPRETER_LIMIT)
            add_program(exposure, interpreter, depth + 1);
    }

    free(route.links.items);
    return program;
}

const char *exposure_add_program(struct exposure *exposure, const char *name)
{
    return add_program(exposure, name, 0);
}

void exposure_add_argument(struct exposure *exposure, const char *word)
{
    const char *path = program_path(exposure->arena, exposure->project, word);

    if (!file_is_regular(path))
        return;

    struct route route = follow(exposure, path);
    bool is_code =
        route.end && (program_is_script(route.end) || (program_is_executable(route.end) &&
                                                       interpreter_of(exposure->arena, route.end)));

    if (is_code && (!route.through_project || program_is_within(route.end, exposure->project))) {
        show_package(exposure, route.end);
        keep_links(exposure, &route);
    }
    free(route.links.items);
}

void exposure_copy(struct exposure *copy, const struct exposure *exposure)
{
    *copy = (struct exposure){exposure->arena, exposure->home, exposure->project,
                              .server_directory = exposure->server_directory};
    words_add_from(&copy->shown, &exposure->shown, 0);
    words_add_from(&copy->hidden, &exposure->hidden, 0);
    words_add_from(&copy->links, &exposure->links, 0);
    words_add_from(&copy->search, &exposure->search, 0);
}

void exposure_free(struct exposure *exposure)
{
    free(exposure->shown.items);
    free(exposure->hidden.items);
    free(exposure->links.items);
    free(exposure->search.items);
    *exposure = (struct exposure){0};
}
