#include "assemble/system/paths.h"

#include "base/memory.h"
#include "base/path.h"

enum {
    LINKS_LIMIT = 8 << 20,
    LINK_SIZE_LIMIT = 4096,
    LINK_OVERHEAD = 96,
    HOP_LIMIT = 40,
};

struct link {
    bool mount;
    size_t size;
    char content[];
};

struct links {
    struct table by_path;
    size_t size;
    bool has_mounts;

    /* The lengths of the links' paths and how they end, which spare most looks in the table. */
    size_t size_count;
    uint16_t sizes[LINK_SIZE_LIMIT];
    uint64_t endings[LINK_SIZE_LIMIT + 1];

    struct buffer walked;
    struct buffer ahead;
};

/* Links */

struct links *links_new(void)
{
    return memory_new(sizeof(struct links));
}

static uint64_t ending_bit(struct bytes path)
{
    const unsigned char *end = (const unsigned char *)bytes_end(path);

    return UINT64_C(1) << (end[-1] + end[path.size > 1 ? -2 : -1] * 7u) % 64;
}

static const struct link *link_at(const struct links *links, struct bytes path)
{
    if (!path.size || path.size > LINK_SIZE_LIMIT)
        return NULL;

    return links->endings[path.size] & ending_bit(path) ? table_get(&links->by_path, path) : NULL;
}

/* The caller frees it. */
static struct link *remove_link(struct links *links, struct table_entry *held)
{
    const struct link *link = held->value;

    links->size -= LINK_OVERHEAD + held->key.size + link->size;
    return table_remove(&links->by_path, held);
}

void paths_learn_link(struct system *system, struct bytes path, struct bytes content, bool mount)
{
    struct links *links = system->links;

    /* Those under /proc mean something else to each process. */
    if (!path.size || !content.size || path.size > LINK_SIZE_LIMIT ||
        content.size > LINK_SIZE_LIMIT || bytes_starts(path, "/proc/") ||
        bytes_starts(path, "/dev/fd") || bytes_equal(path, content))
        return;

    struct table_entry *old = table_find(&links->by_path, path);
    struct link *link = memory_new(sizeof *link + content.size);

    link->mount = mount;
    link->size = content.size;
    memcpy(link->content, content.data, content.size);

    if (old)
        free(remove_link(links, old));
    table_put(&links->by_path, path)->value = link;
    links->size += LINK_OVERHEAD + path.size + content.size;

    while (links->size > LINKS_LIMIT) {
        free(remove_link(links, links->by_path.oldest));
        system_log_admit(&system->log, BLIND_LINKS, BYTES_ABSENT);
    }

    if (!links->endings[path.size])
        links->sizes[links->size_count++] = (uint16_t)path.size;
    links->endings[path.size] |= ending_bit(path);
    links->has_mounts |= mount;
}

void paths_move_link(struct system *system, struct bytes path, struct bytes new_path)
{
    struct links *links = system->links;

    if (!link_at(links, path))
        return;

    struct link *link = remove_link(links, table_find(&links->by_path, path));

    paths_learn_link(system, new_path, (struct bytes){link->content, link->size}, link->mount);
    free(link);
}

void links_free(struct links *links)
{
    table_free(&links->by_path, free);
    buffer_free(&links->walked);
    buffer_free(&links->ahead);
    free(links);
}

/* Walking a path */

void paths_learn_cwd(struct system *system, struct live_process *process, struct bytes cwd)
{
    struct bytes known = buffer_bytes(&process->cwd);

    if (!bytes_starts(cwd, "/") || bytes_equal(known, cwd))
        return;

    cwd = bytes_head(cwd, PATH_LIMIT);
    if (bytes_is(known, "$PROJECT") && !system->pending.project.size && process->watched)
        buffer_set(&system->pending.project, cwd);
    process_set_directory(process, &process->cwd, cwd);
}

/* Whether a slash is followed by a dot or a slash, which differ in one bit. Eight at a time. */
static bool may_have_dots(struct bytes path)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t found = 0;

    if (path.size <= sizeof found)
        return true;

    for (size_t at = 0; at < path.size - 1; at += sizeof found) {
        const char *start =
            path.data + (at + sizeof found < path.size ? at : path.size - 1 - sizeof found);
        uint64_t first;
        uint64_t second;

        memcpy(&first, start, sizeof first);
        memcpy(&second, start + 1, sizeof second);

        uint64_t differences = (first ^ ones * '/') | ((second | ones) ^ ones * '/');

        found |= (differences - ones) & ~differences & ones << 7;
    }

    return found;
}

static bool has_dots(struct bytes path)
{
    if (!may_have_dots(path))
        return false;

    for (path = bytes_from(path, 1); path.size;) {
        struct bytes name = bytes_cut(&path, '/');

        if (!name.size || bytes_is(name, ".") || bytes_is(name, ".."))
            return true;
    }

    return false;
}

/* Whether an absolute path has nothing in it that a walk would change. */
static bool is_plain(const struct links *links, struct bytes path)
{
    if (bytes_starts(path, "/proc/") || bytes_starts(path, "/dev/") ||
        (path.size > 1 && path.data[path.size - 1] == '/') || has_dots(path))
        return false;

    for (size_t index = 0; index < links->size_count; index++) {
        size_t size = links->sizes[index];

        if ((size == path.size || (size < path.size && path.data[size] == '/')) &&
            link_at(links, bytes_head(path, size)))
            return false;
    }

    return true;
}

/* One walk from the root to the end of a path. */
struct path_walk {
    struct system *system;
    struct live_process *process;
    bool follow;
    bool only_mounts;
    struct handle *via;
};

/* The process whose directory under /proc `rest` begins with, or NULL. Moves `rest` past it. */
static struct live_process *take_proc(const struct path_walk *walk, struct bytes *rest)
{
    struct bytes name = bytes_cut(rest, '/');
    int64_t pid;

    if (bytes_is(name, "self") || bytes_is(name, "thread-self"))
        return walk->process;

    return bytes_to_integer(name, &pid) ? family_find_in_proc(&walk->system->family, pid) : NULL;
}

/* What a name under /proc stands for, or absent. */
static struct bytes proc_link(struct path_walk *walk, struct bytes rest, bool follow)
{
    bool is_self = bytes_is(rest, "self");
    struct live_process *process = take_proc(walk, &rest);
    int64_t number;

    if (!rest.size)
        return process == walk->process && !is_self ? BYTES("/proc/self") : BYTES_ABSENT;
    if (process == walk->process && bytes_skip(&rest, "task/") && bytes_to_integer(rest, &number))
        return BYTES("/proc/self");

    if (!follow || walk->only_mounts)
        return BYTES_ABSENT;
    if (bytes_is(rest, "root"))
        return BYTES("/");
    if (!process)
        return BYTES_ABSENT;

    if (bytes_is(rest, "cwd"))
        return buffer_bytes(&process->cwd);
    if (bytes_is(rest, "exe"))
        return process->image->exe;
    if (!bytes_skip(&rest, "fd/") || !bytes_to_integer(rest, &number) || number > INT32_MAX)
        return BYTES_ABSENT;

    walk->via = descriptors_get(process->descriptors, (int32_t)number);
    return walk->via && walk->via->kind == HANDLE_FILE ? walk->via->path : BYTES_ABSENT;
}

static struct bytes link_content(struct path_walk *walk, struct bytes path, bool is_last)
{
    static const char *const standard[][2] = {
        {"/dev/fd", "/proc/self/fd"},
        {"/dev/stdin", "/proc/self/fd/0"},
        {"/dev/stdout", "/proc/self/fd/1"},
        {"/dev/stderr", "/proc/self/fd/2"},
    };
    const struct link *link = link_at(walk->system->links, path);
    bool follow = (walk->follow || !is_last) && !walk->only_mounts;

    if (link && (link->mount || follow))
        return (struct bytes){link->content, link->size};

    for (size_t index = 0; follow && index < COUNT_OF(standard); index++) {
        if (bytes_is(path, standard[index][0]))
            return bytes_of(standard[index][1]);
    }

    return bytes_skip(&path, "/proc/") ? proc_link(walk, path, follow) : BYTES_ABSENT;
}

/* Starts from the root, or from "$PROJECT" if the path does. */
static void restart(struct buffer *walked, struct bytes *rest)
{
    buffer_set(walked, bytes_cut(rest, '/'));
}

static void climb(struct buffer *walked)
{
    struct bytes path = buffer_bytes(walked);

    if (bytes_is(path, "$PROJECT") || bytes_ends(path, "/.."))
        buffer_add_string(walked, "/..");
    else if (path.size)
        walked->size -= path_name(path).size + 1;
}

static struct bytes walk_path(struct path_walk *walk, struct bytes rest)
{
    struct arena *arena = &walk->system->log.arena;
    struct buffer *walked = &walk->system->links->walked;
    struct buffer *ahead = &walk->system->links->ahead;

    restart(walked, &rest);
    for (int hops = 0; rest.size;) {
        struct bytes name = bytes_cut(&rest, '/');

        if (bytes_is(name, ".."))
            climb(walked);
        if (!name.size || bytes_is(name, ".") || bytes_is(name, ".."))
            continue;

        walk->via = NULL;
        buffer_add_byte(walked, '/');
        buffer_add(walked, name);

        struct bytes content = link_content(walk, buffer_bytes(walked), !rest.size);

        if (!content.size || ++hops > HOP_LIMIT || content.size + rest.size > PATH_LIMIT)
            continue;

        buffer_set(ahead, content);
        buffer_add_byte(ahead, '/');
        buffer_add(ahead, rest);
        rest = arena_copy(arena, bytes_head(buffer_bytes(ahead), ahead->size - !rest.size));

        if (bytes_starts(rest, "/") || bytes_starts(rest, "$PROJECT"))
            restart(walked, &rest);
        else
            climb(walked);
    }

    return walked->size ? arena_copy(arena, bytes_head(buffer_bytes(walked), PATH_LIMIT))
                        : BYTES("/");
}

struct bytes paths_shown(struct system *system, struct live_process *process, struct bytes shown)
{
    struct path_walk walk = {system, process, .only_mounts = true};

    if (!system->links->has_mounts && !bytes_starts(shown, "/proc/"))
        return shown;

    return walk_path(&walk, shown);
}

/* Paths */

static struct bytes directory_of(struct system *system, struct live_process *process,
                                 struct descriptor directory)
{
    if (!directory.known || directory.number == DESCRIPTOR_CWD) {
        struct bytes cwd = buffer_bytes(&process->cwd);

        return bytes_is(cwd, "$PROJECT") && system->pending.project.size
                   ? buffer_bytes(&system->pending.project)
                   : cwd;
    }

    const struct handle *handle = paths_handle(system, process, directory);

    if (handle && handle->kind == HANDLE_FILE)
        return handle->path;
    if (bytes_starts(directory.shown, "/"))
        return directory.shown;

    return arena_printf(&system->log.arena, "/proc/self/fd/%d", directory.number);
}

/* The name under its directory, with ".." still in it. */
static struct bytes spell(struct system *system, struct bytes directory, struct bytes name)
{
    char *text = arena_reserve(&system->log.arena, directory.size + name.size + 2);
    size_t size = bytes_is(directory, "/") ? 0 : directory.size;

    if (size)
        memcpy(text, directory.data, size);

    while (name.size) {
        struct bytes component = bytes_cut(&name, '/');

        if (!component.size || bytes_is(component, "."))
            continue;

        text[size++] = '/';
        memcpy(text + size, component.data, component.size);
        size += component.size;
    }

    return size ? (struct bytes){text, size} : BYTES("/");
}

struct resolved paths_resolve(struct system *system, struct live_process *process,
                              const struct system_path *path, bool follow)
{
    struct bytes name = bytes_head(path->name, PATH_LIMIT);
    bool absolute = bytes_starts(name, "/");

    if (path->directory.known && path->directory.number == DESCRIPTOR_CWD)
        paths_learn_cwd(system, process, path->directory.shown);

    if (!name.size) {
        struct handle *via = paths_handle(system, process, path->directory);

        return (struct resolved){via && via->kind == HANDLE_FILE ? via->path : BYTES_ABSENT,
                                 .via = via};
    }

    if (absolute && !process->root.size && is_plain(system->links, name))
        return (struct resolved){.target = name};

    struct bytes directory =
        absolute ? buffer_bytes(&process->root) : directory_of(system, process, path->directory);
    struct bytes named = spell(system, bytes_head(directory, PATH_LIMIT), name);
    struct path_walk walk = {system, process, follow, false, NULL};
    struct bytes target = walk_path(&walk, named);

    return (struct resolved){target, bytes_equal(named, target) ? BYTES_ABSENT : named, walk.via};
}
