#include "capture/sandbox/sandbox.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "capture/process/program.h"
#include "capture/run/run.h"
#include "capture/sandbox/decoys.h"
#include "capture/sandbox/layouts.h"

/* How programs come to trust the stand-in's certificate authority */

const char *const trust_variables[] = {
    "SSL_CERT_FILE",       /* OpenSSL, and so Python and Ruby; httpx, Go and rustls */
    "NODE_EXTRA_CA_CERTS", /* Node and Bun */
    "DENO_CERT",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "AWS_CA_BUNDLE",
    "HTTPLIB2_CA_CERTS",
    "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
    NULL,
};

/* Where a directory that the sandbox shows may have a Python's modules. */
#define MODULES                                                                                    \
    "{,*/,{,lib/,local/lib/,{*,.[!.]*,.local/share/{uv/tools,pipx/venvs}/*}/lib/}python3*/"        \
    "*-packages/}"

#define SYSTEM_BUNDLES                                                                             \
    "{ca-certificates.crt,ca-bundle.crt,cacert.pem,cert.pem,extracted/pem/tls-ca-bundle.pem}"
#define PYTHON_BUNDLES MODULES "{certifi,pip/_vendor/certifi}/cacert.pem"

/*
 * Adds the bundles of certificates under `directory` that a program may read whatever the variables
 * say: the system's, a Python's own, and certifi's. Each is a path with no link in it.
 */
static void trust_find_bundles(struct arena *arena, const char *directory, struct words *bundles)
{
    /* In any other directory, a system bundle's name may be the user's own certificate. */
    bool is_store = program_is_within(directory, "/etc") || bytes_ends(bytes_of(directory), "/ssl");

    EACH_STRING (found,
                 layout_matches(arena, directory, is_store ? SYSTEM_BUNDLES : PYTHON_BUNDLES)) {
        const char *real = program_real_path(arena, found);

        if (program_is_within(real, directory) && file_is_regular(real) &&
            !words_have(bundles, real))
            words_add(bundles, real);
    }
}

/* Mounts */

#define USER_ID "1000"
#define HOST_NAME "sandbox"

/* bubblewrap takes 9,000 arguments. */
enum {
    DECOY_LIMIT = 1000,
    BUNDLE_LIMIT = 16, /* under each mount */
    BUNDLE_SIZE_LIMIT = 4 << 20,
};

struct mount {
    const char *option;
    const char *source; /* NULL if the option takes none */
    const char *path;
    size_t order;
};

struct mounts {
    const struct sandbox *sandbox;
    struct arena *arena;
    struct error *error;

    struct mount *items;
    size_t count;
    size_t capacity;
};

const char *copied_path(const struct copied_directory *place, struct arena *arena, const char *path)
{
    return arena_printf(arena, "%s%s", place->source, path + strlen(place->path)).data;
}

static void add(struct mounts *mounts, const char *option, const char *source, const char *path)
{
    LIST_ADD(mounts, (struct mount){option, source, path, mounts->count});
}

/* The mount that a path lies in, or NULL. */
static const struct mount *mount_of(const struct mounts *mounts, const char *path)
{
    const struct mount *nearest = NULL;

    for (size_t index = 0; index < mounts->count; index++) {
        const struct mount *mount = &mounts->items[index];

        if (program_is_within(path, mount->path) &&
            (!nearest || program_is_within(mount->path, nearest->path)))
            nearest = mount;
    }
    return nearest;
}

static bool is_link(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

static void add_system(struct mounts *mounts)
{
    struct words shipped = {0};

    EACH_STRING (path, layout_system_directories) {
        if (is_link(path) && file_is_directory(path))
            add(mounts, "--symlink", program_real_path(mounts->arena, path), path);
        else
            add(mounts, "--ro-bind-try", path, path);
    }

    EACH_STRING (path, layout_system_settings(mounts->arena))
        add(mounts, "--ro-bind-try", path, path);

    layout_add_shipped_settings(mounts->arena, "", &shipped);
    EACH_WORD (path, &shipped) {
        if (!mount_of(mounts, path))
            add(mounts, "--ro-bind-try", path, path);
    }
    free(shipped.items);

    add(mounts, "--proc", NULL, "/proc");
    add(mounts, "--dev", NULL, "/dev");
    add(mounts, "--tmpfs", NULL, "/tmp");
    add(mounts, "--tmpfs", NULL, "/var/tmp");
}

static const char *make_setting(struct mounts *mounts, const char *name, struct bytes text)
{
    const char *path = program_path(mounts->arena, mounts->sandbox->settings, name);

    run_make_directories(mounts->sandbox->settings);
    file_replace(path, text, S_IRUSR, mounts->error);
    return path;
}

static void add_setting(struct mounts *mounts, const char *name, const char *text)
{
    const char *path = program_path(mounts->arena, "/etc", name);

    add(mounts, "--ro-bind-try", text ? make_setting(mounts, name, bytes_of(text)) : path, path);
}

/* Without the network, a query still has to be sent somewhere, or the trace would lack its name. */
static void add_settings(struct mounts *mounts)
{
    const struct sandbox *sandbox = mounts->sandbox;
    struct bytes account = arena_printf(
        mounts->arena, DECOY_USER ":x:" USER_ID ":" USER_ID "::%s:/bin/sh\n", sandbox->home.path);

    add_setting(mounts, "passwd", account.data);
    add_setting(mounts, "group", DECOY_USER ":x:" USER_ID ":\n");
    add_setting(mounts, "nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n");
    add_setting(mounts, "hosts",
                sandbox->network ? NULL : "127.0.0.1 localhost " HOST_NAME "\n::1 localhost\n");
    add_setting(mounts, "resolv.conf",
                sandbox->network ? NULL : "nameserver 127.0.0.1\noptions attempts:1 timeout:1\n");
}

/* Whether the sandbox has this machine's own file at that path. */
static bool is_real(const struct mounts *mounts, const char *path)
{
    const struct mount *mount = mount_of(mounts, path);

    return mount && mount->source &&
           (strcmp(mount->source, mount->path) == 0 || strcmp(mount->option, "--symlink") == 0);
}

static void hide(struct mounts *mounts, const char *path)
{
    if (!is_real(mounts, path) || !bytes_is(bytes_of(program_real_path(mounts->arena, path)), path))
        return;

    if (file_is_directory(path))
        add(mounts, "--tmpfs", NULL, path);
    else
        add(mounts, "--ro-bind", make_setting(mounts, "empty", BYTES("")), path);
}

static void add_folder(struct mounts *mounts)
{
    const struct sandbox *sandbox = mounts->sandbox;
    const char *scratch = sandbox->exposure->scratch_folder;

    if (scratch && !is_real(mounts, scratch) && !program_is_within(scratch, sandbox->folder.path))
        add(mounts, "--tmpfs", NULL, scratch);
    if (!sandbox->folder.path)
        return;

    add(mounts, "--bind", sandbox->folder.source, sandbox->folder.path);
    for (size_t index = 0; index < sandbox->uncopied->count; index++)
        add(mounts, "--ro-bind", sandbox->uncopied->items[index], sandbox->uncopied->items[index]);

    /* What the user names is shown, though the copy lacks it. */
    EACH_WORD (path, sandbox->spared) {
        if (program_is_within(path, sandbox->folder.path) &&
            !program_is_within(path, sandbox->project.path) &&
            access(copied_path(&sandbox->folder, mounts->arena, path), F_OK) != 0)
            add(mounts, "--ro-bind", path, path);
    }
}

static void add_decoys(struct mounts *mounts)
{
    const struct secret_files *files = mounts->sandbox->secret_files;
    size_t mounted = 0;

    for (size_t index = 0; files && index < files->count; index++) {
        const struct secret_file *file = &files->items[index];
        const char *name = arena_printf(mounts->arena, "decoy%zu", index).data;

        if (!is_real(mounts, file->path) || words_have(mounts->sandbox->spared, file->path))
            continue;
        if (++mounted > DECOY_LIMIT) {
            error_set(mounts->error,
                      "more than %d files of secrets would be visible, such as %s; bind less",
                      DECOY_LIMIT, file->path);
            return;
        }

        add(mounts, "--ro-bind", make_setting(mounts, name, file->decoy), file->path);
    }
}

static void add_exposure(struct mounts *mounts)
{
    const struct exposure *exposure = mounts->sandbox->exposure;

    for (size_t index = 0; index < exposure->shown.count; index++)
        add(mounts, "--ro-bind", exposure->shown.items[index], exposure->shown.items[index]);

    add_folder(mounts);

    for (size_t index = 0; index < exposure->links.count; index += 2) {
        const char *path = exposure->links.items[index];

        if (!is_real(mounts, path) && !program_is_within(path, exposure->project) &&
            !program_is_within(path, mounts->sandbox->folder.path))
            add(mounts, "--symlink", exposure->links.items[index + 1], path);
    }

    for (size_t index = 0; index < exposure->hidden.count; index++)
        hide(mounts, exposure->hidden.items[index]);
    hide(mounts, mounts->sandbox->output);
    add_decoys(mounts);
}

/*
 * Mounts over `path` a copy of the bundle `source`, which may be NULL, with our
 * certificate added.
 */
static void add_bundle(struct mounts *mounts, const char *source, const char *path)
{
    struct words *extended = mounts->sandbox->extended_bundles;
    const char *name = arena_printf(mounts->arena, "bundle%zu", extended->count).data;
    struct buffer text = {0};

    if (source && file_read(source, BUNDLE_SIZE_LIMIT, &text, &(struct error){0}))
        buffer_add_byte(&text, '\n');
    buffer_add(&text, mounts->sandbox->trusted);

    add(mounts, "--ro-bind", make_setting(mounts, name, buffer_bytes(&text)), path);
    words_add(extended, path);
    buffer_free(&text);
}

/* Some programs go by no variable, and a child may be started with none. */
static void add_trust(struct mounts *mounts)
{
    for (size_t index = 0, count = mounts->count; index < count; index++) {
        const struct mount mount = mounts->items[index];
        struct words bundles = {0};

        if (mount.source && strcmp(mount.option, "--symlink") != 0)
            trust_find_bundles(mounts->arena, mount.source, &bundles);

        for (size_t which = 0; which < bundles.count && which < BUNDLE_LIMIT; which++) {
            const char *source = bundles.items[which];
            const char *path =
                arena_printf(mounts->arena, "%s%s", mount.path, source + strlen(mount.source)).data;

            if (mount_of(mounts, path)->order == mount.order)
                add_bundle(mounts, source, path);
        }
        free(bundles.items);
    }
    add_bundle(mounts, NULL, TRUST_FILE);
}

/* bubblewrap would follow a link that a set-up had left where a mount point has to be made. */
static void check_mount_point(struct mounts *mounts, const struct copied_directory *place,
                              const char *path)
{
    for (const char *part = path;
         program_is_within(part, place->path) && strcmp(part, place->path) != 0;
         part = program_parent(mounts->arena, part)) {
        if (is_link(copied_path(place, mounts->arena, part)))
            error_set(mounts->error, "the set-up left a link at %s, where the sandbox needs %s",
                      part, path);
    }
}

static int outermost_first(const void *left, const void *right)
{
    const struct mount *first = left;
    const struct mount *second = right;
    int order = strcmp(first->path, second->path);

    return order ? order : (first->order > second->order) - (first->order < second->order);
}

static void write_words(struct buffer *out, const char *const *words)
{
    for (; *words; words++)
        buffer_add(out, (struct bytes){*words, strlen(*words) + 1});
}

static void write_mounts(struct mounts *mounts, struct buffer *out, struct words *scratch)
{
    qsort(mounts->items, mounts->count, sizeof *mounts->items, outermost_first);

    for (size_t index = 0; index < mounts->count; index++) {
        const struct mount *mount = &mounts->items[index];

        check_mount_point(mounts, &mounts->sandbox->home, mount->path);
        check_mount_point(mounts, &mounts->sandbox->folder, mount->path);
        write_words(out, WORDS(mount->option, mount->source));
        write_words(out, WORDS(mount->path));

        if (bytes_among(bytes_of(mount->option), WORDS("--tmpfs", "--dev")) &&
            mount_of(mounts, mount->path) == mount)
            words_add(scratch, mount->path);
    }
}

bool sandbox_write_options(const struct sandbox *sandbox, struct buffer *out, struct words *scratch,
                           struct error *error)
{
    struct mounts mounts = {sandbox, sandbox->exposure->arena, .error = error};

    write_words(out, WORDS("--unshare-all", "--unshare-user", "--uid", USER_ID, "--gid", USER_ID,
                           "--cap-drop", "ALL", "--new-session", "--hostname", HOST_NAME));
    if (sandbox->network)
        write_words(out, WORDS("--share-net"));

    add_system(&mounts);
    add_settings(&mounts);
    add(&mounts, "--bind", sandbox->home.source, sandbox->home.path);
    add(&mounts, sandbox->read_only ? "--ro-bind" : "--bind", sandbox->project.source,
        sandbox->project.path);
    add_exposure(&mounts);
    if (sandbox->trusted.data)
        add_trust(&mounts);
    write_mounts(&mounts, out, scratch);

    /* When root runs the audit, the server owns /proc/sys, and so the kernel's settings. */
    write_words(out, WORDS("--remount-ro", "/proc"));
    write_words(out, WORDS("--remount-ro", "/", "--chdir", sandbox->project.path));

    EACH_WORD (setting, sandbox->environment) {
        struct bytes value = bytes_of(setting);
        const char *name = arena_copy(mounts.arena, bytes_cut(&value, '=')).data;

        write_words(out, WORDS("--setenv", name, value.data));
    }

    free(mounts.items);
    return !error_is_set(error);
}
