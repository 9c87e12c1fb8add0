#include "capture/sandbox/exposure.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "capture/process/program.h"
#include "capture/process/system.h"
#include "capture/sandbox/layouts.h"
#include "capture/sandbox/package.h"

#define SITE_PACKAGES "{local/,}lib/python3*/{site,dist}-packages"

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
    EACH_STRING (directory, layout_system_directories) {
        if (program_is_within(path, directory))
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

static void show_mixed(struct exposure *exposure, const char *path)
{
    size_t count = exposure->shown.count;

    show(exposure, path);
    if (exposure->shown.count > count)
        words_add(&exposure->mixed, path);
}

static void show_all(struct exposure *exposure, const char *const *paths)
{
    EACH_STRING (path, paths)
        show(exposure, path);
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
        show_mixed(exposure, route.end);
        reveal(exposure, route.end);
        words_add_from(&exposure->links, &route.links, 0);
    }
    free(route.links.items);
    return route.end != NULL;
}

static bool is_shared(const struct exposure *exposure, const char *directory)
{
    return layout_holds_home(directory, exposure->home) ||
           context_place(exposure->context, bytes_of(directory), PLACE_SHARED);
}

/* `root` is where the server is installed, and `folder` the part of it that is its own code. */
static void claim(struct exposure *exposure, const char *root, const char *folder)
{
    if (!exposure->server_directory)
        exposure->server_directory = root;
    if (!exposure->own_folder && !program_is_within(folder, exposure->project))
        exposure->own_folder = folder;
}

static void show_checkout(struct exposure *exposure, const char *directory)
{
    if (!exposure_covers(exposure, directory))
        layout_add_private_parts(exposure->arena, directory, &exposure->hidden);

    show_mixed(exposure, directory);
    show_all(exposure, layout_shared_modules(exposure->arena, directory));
    claim(exposure, directory, directory);
}

/* Node reads the nearest package.json to learn what kind of module a file is. */
static void show_lone_script(struct exposure *exposure, const char *script, const char *near)
{
    struct arena *arena = exposure->arena;
    const char *directory = program_parent(arena, script);

    if (!exposure->scratch_folder && !exposure_covers(exposure, script) &&
        !layout_holds_home(directory, exposure->home))
        exposure->scratch_folder = directory;

    struct words code = package_imports(arena, script, near ? near : directory);

    if (near && !bytes_ends(bytes_of(script), ".py"))
        words_add_all(&code, WORDS(program_path(arena, near, "package.json"),
                                   program_path(arena, near, "tsconfig.json")));
    EACH_WORD (path, &code)
        show_mixed(exposure, path);
    free(code.items);

    show_all(exposure, layout_shared_modules(arena, script));
}

static bool is_servers(const struct exposure *exposure, const char *directory, const char *script)
{
    return directory && !is_shared(exposure, directory) &&
           (words_have(exposure->bound, directory) ||
            package_names(exposure->arena, directory, script));
}

static void show_package(struct exposure *exposure, const char *script)
{
    struct arena *arena = exposure->arena;
    const char *modules = package_modules_around(arena, script);
    const char *near = package_near(arena, script, exposure->home);
    const char *directory = program_parent(arena, script);
    const char *module = package_entry_module(arena, script);

    /* The project is all that a script in it was given, whatever lies above. */
    if (program_is_within(script, exposure->project) && program_is_within(exposure->project, near))
        near = NULL;

    if (modules) {
        show(exposure, modules);
        show_all(exposure, layout_shared_modules(arena, modules));
        claim(exposure, modules, arena_copy(arena, package_installed_around(script)).data);
    } else if (module && exposure_covers(exposure, script)) {
        exposure_add_module(exposure, script, module);
        if (layout_has(arena, directory, "../pyvenv.cfg"))
            claim(exposure, program_parent(arena, directory), NULL);
    } else if (program_is_within(script, exposure->project)) {
        show_all(exposure, layout_shared_modules(arena, script));
        claim(exposure, near, NULL);
    } else if (is_servers(exposure, near, script) || is_servers(exposure, directory, script)) {
        show_checkout(exposure, is_servers(exposure, near, script) ? near : directory);
    } else {
        show_lone_script(exposure, script, near);
    }

    show(exposure, script);
    if (module && !exposure_covers(exposure, directory))
        exposure_add_module(exposure, script, module);
}

/* The module's directory or file in `place`, which may be that directory itself. Else NULL. */
static const char *module_in(struct arena *arena, const char *place, const char *module)
{
    const char *directory = program_path(arena, place, module);
    const char *file = arena_printf(arena, "%s.py", directory).data;

    if (file_is_directory(directory) || file_is_regular(file))
        return file_is_directory(directory) ? directory : file;

    return bytes_is(path_name(bytes_of(place)), module) ? place : NULL;
}

/* The module that runs comes with its checkout. Of any other source, only its packages come. */
static void show_editable(struct exposure *exposure, const char *source, const char *module,
                          bool shows_others)
{
    struct arena *arena = exposure->arena;
    const char *code = module ? module_in(arena, source, module) : NULL;
    const char *checkout = code ? package_near(arena, code, exposure->home) : NULL;

    if (checkout && !is_shared(exposure, checkout))
        show_checkout(exposure, checkout);
    else if (code)
        show_mixed(exposure, code);

    if (!shows_others)
        return;

    EACH_STRING (mark, layout_matches(arena, source, "{.,*}/__init__.py"))
        show_mixed(exposure, program_parent(arena, mark));
}

static void show_site_packages(struct exposure *exposure, const char *site, const char *module,
                               bool is_virtual)
{
    struct arena *arena = exposure->arena;
    const char *installed = module ? program_path(arena, site, module) : NULL;
    struct words sources = package_editable_sources(arena, site);

    /* An environment that came with the server or the project cannot choose what else is shown. */
    const char *boundary = program_is_within(site, exposure->project)      ? exposure->project
                           : program_is_within(site, exposure->own_folder) ? exposure->own_folder
                                                                           : "/";

    if (installed && file_is_directory(installed) &&
        bytes_is(bytes_of(program_real_path(arena, installed)), installed)) {
        show(exposure, site);
        claim(exposure, NULL, installed);
    }

    EACH_WORD (source, &sources) {
        if (program_is_within(source, boundary))
            show_editable(exposure, source, module, is_virtual);
    }
    free(sources.items);
}

void exposure_add_module(struct exposure *exposure, const char *python, const char *module)
{
    struct arena *arena = exposure->arena;
    const char *prefix = program_real_path(arena, program_path(arena, python, "../.."));
    bool is_virtual = prefix && layout_has(arena, prefix, "pyvenv.cfg");

    EACH_STRING (site, layout_matches(arena, prefix ? prefix : "/usr", SITE_PACKAGES))
        show_site_packages(exposure, site, module, is_virtual);
    if (is_virtual)
        return;

    EACH_STRING (site, layout_matches(arena, exposure->home, ".local/" SITE_PACKAGES))
        show_site_packages(exposure, site, module, false);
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

    if (!words_have(&exposure->search, directory))
        words_add(&exposure->search, directory);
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
        const char *interpreter = layout_interpreter(exposure->arena, route.end);

        if (chosen && interpreter)
            show_package(exposure, route.end);
        show(exposure, route.end);
        words_add_from(&exposure->links, &route.links, 0);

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

void exposure_add_folder(struct exposure *exposure, const char *directory)
{
    struct route route = follow(exposure, directory);

    if (route.end && !is_shared(exposure, route.end) &&
        (!route.through_project || program_is_within(route.end, exposure->project))) {
        const char *python = program_path(exposure->arena, route.end, ".venv/bin/python");

        if (strcmp(route.end, exposure->project) != 0)
            show_checkout(exposure, route.end);
        words_add_from(&exposure->links, &route.links, 0);
        add_program(exposure, python, 1);
    }
    free(route.links.items);
}

void exposure_add_argument(struct exposure *exposure, const char *word)
{
    const char *path = program_path(exposure->arena, exposure->project, word);

    if (!file_is_regular(path))
        return;

    struct route route = follow(exposure, path);
    bool is_code =
        route.end &&
        (program_is_script(route.end) ||
         (program_is_executable(route.end) && layout_interpreter(exposure->arena, route.end)));

    if (is_code && (!route.through_project || program_is_within(route.end, exposure->project))) {
        show_package(exposure, route.end);
        words_add_from(&exposure->links, &route.links, 0);
    }
    free(route.links.items);
}

void exposure_copy(struct exposure *copy, const struct exposure *exposure)
{
    *copy = *exposure;
    copy->shown = copy->mixed = copy->hidden = copy->links = copy->search = (struct words){0};

    words_add_from(&copy->mixed, &exposure->mixed, 0);
    words_add_from(&copy->shown, &exposure->shown, 0);
    words_add_from(&copy->hidden, &exposure->hidden, 0);
    words_add_from(&copy->links, &exposure->links, 0);
    words_add_from(&copy->search, &exposure->search, 0);
}

void exposure_free(struct exposure *exposure)
{
    free(exposure->shown.items);
    free(exposure->mixed.items);
    free(exposure->hidden.items);
    free(exposure->links.items);
    free(exposure->search.items);
    *exposure = (struct exposure){0};
}
