#include "capture/sandbox/layouts.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <openssl/evp.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/path.h"
#include "capture/process/program.h"
#include "capture/process/supervisor.h"
#include "capture/process/system.h"
#include "capture/run/run.h"

#define SYSTEM_SETTINGS                                                                            \
    "{ld.so.*,alternatives,os-release,protocols,services,mime.types,gai.conf,fonts,java*,"         \
    "python3*,php,ca-certificates,crypto-policies,pki/{ca-trust,java},"                            \
    "{ssl,pki/tls}/{certs,cert.pem,ca-bundle.pem,openssl.cnf}}"

/* Beside its `bin`, a runtime's installation has one of these. */
#define RUNTIME_MARKS                                                                              \
    "{pyvenv.cfg,conda-meta,include/node,lib/{node_modules,python3*,pypy3*,ruby,modules}}"

/* Not `etc`, where npm keeps tokens. */
#define RUNTIME_PARTS "{bin,lib,lib64,libexec,include,share,conf,ssl,release,pyvenv.cfg}"

/* In the home or ~/.local, `bin` and `share` are the user's own. */
#define PERSONAL_RUNTIME_PARTS "lib/{node_modules,python3*}"

/* A checkout's history, and what its developer's own tools keep there. */
#define PRIVATE_PARTS                                                                              \
    "{.git,.hg,.svn,.envrc,.npmrc,.pypirc,.netrc,.mcp.json,.vscode,.cursor,.claude,.idea}"

enum {
    PACKAGE_LIST_LIMIT = 64 << 20,
    SETTING_SIZE_LIMIT = 1 << 20,
    SHIPPED_LIMIT = 200,
};

const char *const layout_system_directories[] = {
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", NULL,
};

/* A program in one of these needs libraries from all over it. */
static const char *const stores[][2] = {
    {"/nix/store"}, {"/gnu/store"}, {"/home/linuxbrew/.linuxbrew"}};

/* Each answers `MANAGER which NAME`. */
static const struct {
    const char *shims;
    const char *manager;
} version_managers[] = {
    {"pyenv/shims", "pyenv"}, {"rbenv/shims", "rbenv"}, {"nodenv/shims", "nodenv"},
    {"asdf/shims", "asdf"},   {"mise/shims", "mise"},   {"volta/bin", "volta"},
};

/* A directory that could not be listed for lack of memory must not pass for one with no secrets. */
static int check_listing(const char *directory, int cause)
{
    (void)directory;
    if (cause == ENOMEM)
        memory_require(NULL);
    return 0;
}

const char *const *layout_matches(struct arena *arena, const char *directory, const char *pattern)
{
    struct buffer full = {0};

    glob_t found = {0};

    for (const char *next = directory; *next; next++)
        buffer_printf(&full, "%s%c", strchr("*?[]{},\\", *next) ? "\\" : "", *next);
    buffer_printf(&full, "/%s", pattern);

    if (glob(buffer_string(&full), GLOB_BRACE, check_listing, &found) == GLOB_NOSPACE)
        memory_require(NULL);

    const char **paths = arena_new(arena, (found.gl_pathc + 1) * sizeof *paths);

    for (size_t index = 0; index < found.gl_pathc; index++)
        paths[index] = program_path(arena, "/", found.gl_pathv[index]);

    globfree(&found);
    buffer_free(&full);
    return paths;
}

bool layout_has(struct arena *arena, const char *directory, const char *pattern)
{
    return *layout_matches(arena, directory, pattern) != NULL;
}

bool layout_holds_home(const char *directory, const char *home)
{
    return strcmp(directory, "/") == 0 || program_is_within(home, directory);
}

const char *const *layout_system_settings(struct arena *arena)
{
    return layout_matches(arena, "/etc", SYSTEM_SETTINGS);
}

const char *layout_interpreter(struct arena *arena, const char *script)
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

/* Whether `name` in /etc is NAME or NAME.d, for a script /usr/bin/NAME. */
static bool is_folder_of_script(struct arena *arena, const char *root, struct bytes name)
{
    name.size -= bytes_ends(name, ".d") ? strlen(".d") : 0;
    return layout_interpreter(
        arena, arena_printf(arena, "%s/usr/bin/%.*s", root, BYTES_PRINTF(name)).data);
}

static bool has_md5(const char *path, struct bytes wanted)
{
    struct buffer text = {0};
    struct buffer hex = {0};
    unsigned char digest[EVP_MAX_MD_SIZE];
    size_t size = 0;

    if (file_is_regular(path) && file_read(path, SETTING_SIZE_LIMIT, &text, &(struct error){0}) &&
        EVP_Q_digest(NULL, "MD5", NULL, text.data, text.size, digest, &size))
        hex_encode(&hex, (struct bytes){(const char *)digest, size});

    bool is_same = hex.size && bytes_equal(buffer_bytes(&hex), wanted);

    buffer_free(&text);
    buffer_free(&hex);
    return is_same;
}

/* dpkg lists each file of settings that it installed as " PATH MD5". */
void layout_add_shipped_settings(struct arena *arena, const char *root, struct words *files)
{
    struct buffer text = {0};
    struct bytes rest = program_read(arena_printf(arena, "%s/var/lib/dpkg/status", root).data,
                                     PACKAGE_LIST_LIMIT, &text);

    while (rest.size && files->count < SHIPPED_LIMIT) {
        struct bytes line = bytes_cut(&rest, '\n');

        if (!bytes_skip(&line, " /etc/"))
            continue;

        struct bytes name = bytes_cut(&line, ' ');
        struct bytes below = name;
        const char *path = arena_printf(arena, "%s/etc/%.*s", root, BYTES_PRINTF(name)).data;

        if (is_folder_of_script(arena, root, bytes_cut(&below, '/')) &&
            has_md5(path, bytes_cut(&line, ' ')))
            words_add(files, path);
    }
    buffer_free(&text);
}

const char *const *layout_runtime(struct arena *arena, const char *program, const char *home)
{
    static const char *const none[] = {NULL};
    const char *directory = program_parent(arena, program);
    const char *prefix = program_parent(arena, directory);

    for (size_t index = 0; index < COUNT_OF(stores); index++) {
        if (program_is_within(program, stores[index][0]))
            return stores[index];
    }
    if (!bytes_ends(bytes_of(directory), "/bin") || !layout_has(arena, prefix, RUNTIME_MARKS))
        return none;

    bool personal = layout_holds_home(prefix, home) || bytes_ends(bytes_of(prefix), "/.local");

    return layout_matches(arena, prefix, personal ? PERSONAL_RUNTIME_PARTS : RUNTIME_PARTS);
}

const char *layout_behind_shim(struct arena *arena, const char *program)
{
    const char *directory = program_parent(arena, program);
    const char *name = strrchr(program, '/') + 1;

    for (size_t index = 0; index < COUNT_OF(version_managers); index++) {
        const char *manager = version_managers[index].manager;

        /* Only a shim that the user's own PATH leads to, since its manager is about to be run. */
        if (!bytes_ends(bytes_of(directory), version_managers[index].shims) ||
            !bytes_is(bytes_of(program_find(arena, "/", name)), program))
            continue;

        const char *beside = arena_printf(arena, "%s/../bin/%s", directory, manager).data;
        const char *real = supervisor_ask(
            arena, WORDS(program_is_executable(beside) ? beside : manager, "which", name));

        if (real && *real == '/' && program_is_executable(real))
            return real;
    }
    return program;
}

bool layout_holds_dependencies(struct arena *arena, const char *directory)
{
    return bytes_among(path_name(bytes_of(directory)), WORDS("node_modules", "site-packages")) ||
           layout_has(arena, directory, "{pyvenv.cfg,conda-meta}");
}

bool layout_holds_no_settings(struct arena *arena, const char *directory)
{
    return bytes_ends(bytes_of(directory), "/.git/objects") ||
           layout_holds_dependencies(arena, directory);
}

const char *const *layout_shared_modules(struct arena *arena, const char *path)
{
    const char **directories = arena_new(arena, (strlen(path) + 1) * sizeof *directories);

    for (size_t count = 0; strcmp(path, "/") != 0; count++) {
        path = program_parent(arena, path);
        directories[count] = program_path(arena, path, "node_modules");
    }
    return directories;
}

void layout_add_private_parts(struct arena *arena, const char *package, struct words *parts)
{
    words_add_all(parts, layout_matches(arena, package, PRIVATE_PARTS));
    EACH_STRING (below, layout_matches(arena, package, "{*,*/*}/")) {
        if (run_is_recording(AT_FDCWD, below))
            words_add(parts, below);
    }
}
