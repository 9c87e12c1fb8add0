#include "assemble/system/files.h"

#include "assemble/system/state.h"
#include "base/path.h"

static struct effect effect_on(const struct actor *actor, const struct event *event,
                               enum operation operation, const struct resolved *path)
{
    struct effect effect = effect_begin(actor, event, operation);

    effect.target = path->target;
    effect.texts[EFFECT_NAMED] = path->named;
    if (event->system.flags & SYSTEM_DIRECTORY)
        effect.marks = MARK_DIRECTORY;

    return effect;
}

static bool was_absent(struct docket *docket, const struct actor *actor, struct bytes path)
{
    const enum operation attempts[] = {OP_PROBE, OP_READ};

    for (size_t i = 0; i < COUNT_OF(attempts); i++) {
        const struct entry *entry = docket_find(docket, actor, attempts[i], RESULT_FAILED, path);

        if (entry && bytes_is(entry->effect.texts[EFFECT_ERRNO], "ENOENT"))
            return true;
    }

    return false;
}

static void add_opening_write(struct system *system, struct effect *effect, uint32_t flags)
{
    bool worked = effect->result == RESULT_OK;

    effect->operation = OP_WRITE;
    effect->marks = (flags & SYSTEM_APPENDS ? MARK_APPEND : 0) |
                    (flags & SYSTEM_TRUNCATES ? MARK_TRUNCATE : 0);

    if (worked && flags & (SYSTEM_CREATED | SYSTEM_NAMELESS))
        effect->marks |= MARK_CREATED;
    else if (worked && flags & SYSTEM_READS && !(flags & SYSTEM_TRUNCATES) &&
             system->sight.has_reads)
        effect->marks |= MARK_OPENED_ONLY;

    docket_add(&system->docket, effect);
}

static void add_opening(struct system *system, const struct actor *actor, const struct event *event,
                        const struct resolved *path)
{
    uint32_t flags = event->system.flags;
    struct effect effect = effect_on(actor, event, OP_READ, path);
    bool changes = flags & (SYSTEM_WRITES | SYSTEM_CREATES | SYSTEM_TRUNCATES);

    if (flags & SYSTEM_CREATES && was_absent(&system->docket, actor, path->target))
        flags |= SYSTEM_CREATED;

    /* A file that is new or was just emptied has nothing in it to read. */
    bool reads = flags & SYSTEM_READS &&
                 !(flags & (SYSTEM_CREATED | SYSTEM_TRUNCATES | SYSTEM_NAMELESS));

    if (!reads && !changes)
        effect.operation = OP_PROBE;
    if (reads || !changes)
        docket_add(&system->docket, &effect);
    if (changes)
        add_opening_write(system, &effect, flags);
}

/* Where the kernel says that an open ended up, which is surer than the links that are known. */
static void correct_by_shown(struct system *system, struct process *process,
                             const struct system_event *open, struct resolved *path)
{
    struct bytes shown = bytes_head(open->result.shown, PATH_LIMIT);

    /* In a PID namespace, the number that stands for "self" is not the log's. */
    if (!bytes_starts(shown, "/") || bytes_equal(shown, path->target) ||
        (bytes_starts(shown, "/proc/") && bytes_starts(path->target, "/proc/self")))
        return;

    struct bytes named = path->named.size ? path->named : path->target;
    struct bytes relative = named;

    if (bytes_skip(&relative, "$PROJECT") && relative.size < shown.size &&
        bytes_equal(bytes_from(shown, shown.size - relative.size), relative)) {
        paths_learn_cwd(system, process, bytes_head(shown, shown.size - relative.size));
        named = shown;
    }

    path->target = paths_shown(system, process, shown);
    path->named = bytes_equal(named, path->target) || open->flags & SYSTEM_NAMELESS ? BYTES_ABSENT
                                                                                   : named;
}

static void take_open(struct system *system, struct process *process, const struct event *event)
{
    const struct system_event *open = &event->system;
    struct system_path name = open->path;

    while (open->flags & SYSTEM_IN_ROOT && bytes_skip(&name.name, "/"))
        continue;

    struct resolved path = paths_resolve(system, process, &name, !(open->flags & SYSTEM_NO_FOLLOW));
    bool close_on_exec = open->flags & SYSTEM_CLOSE_ON_EXEC;

    /* Such as /dev/stdout, which is another descriptor for what the process has already. */
    if (path.via && path.via->kind != HANDLE_FILE && name.name.size) {
        handle_install(system, process, open->result, path.via, close_on_exec);
        return;
    }

    if (open->flags & SYSTEM_NAMELESS && path.target.size)
        path.target = arena_printf(&system->arena, "%.*s/#0", BYTES_PRINTF(path.target));
    correct_by_shown(system, process, open, &path);

    const struct actor *actor = path.target.size ? process_actor(system, process) : NULL;

    if (actor)
        add_opening(system, actor, event, &path);
    if (!open->result.known)
        return;

    struct handle *handle = handle_new(path.target.size ? HANDLE_FILE : HANDLE_OTHER, path.target);

    handle->flags = open->flags;
    handle->read_mark = handle->write_mark = actor ? actor->occasion.mark : 0;
    if (open->result.shown.size && !bytes_equal(open->result.shown, path.target))
        buffer_set(&handle->shown, bytes_head(open->result.shown, PATH_LIMIT));
    handle_install(system, process, open->result, handle, close_on_exec);
}

struct entry *files_note_use(struct system *system, struct process *process, struct handle *handle,
                             const struct event *event, bool written)
{
    uint64_t *mark = written ? &handle->write_mark : &handle->read_mark;

    /* A file in memory is nobody else's to see. */
    if (bytes_starts(handle->path, "/memfd:"))
        return NULL;

    const struct actor *actor = process_actor(system, process);
    bool is_new = *mark != actor->occasion.mark;

    if (!is_new && !written)
        return NULL;

    *mark = actor->occasion.mark;

    enum operation operation = written ? OP_WRITE : OP_READ;
    struct entry *entry = docket_find(&system->docket, actor, operation, RESULT_OK, handle->path);

    if (!entry) {
        struct effect effect = effect_begin(actor, event, operation);

        effect.target = handle->path;
        effect.marks = (is_new ? MARK_REUSED : 0) |
                       (written && handle->flags & SYSTEM_APPENDS ? MARK_APPEND : 0);
        entry = docket_add(&system->docket, &effect);
    }

    entry->effect.marks &= ~(uint32_t)MARK_OPENED_ONLY;
    return written ? entry : NULL;
}

static void take_probe(struct system *system, const struct actor *actor, const struct event *event,
                       const struct resolved *path)
{
    const struct system_event *probe = &event->system;

    if (probe->path.name.size) {
        struct effect effect = effect_on(actor, event, OP_PROBE, path);

        docket_add(&system->docket, &effect);
        if (!probe->failed)
            paths_learn_link(&system->paths, path->target, probe->text, false);
        return;
    }

    struct entry *opening = docket_find(&system->docket, actor, OP_READ, RESULT_OK, path->target);

    if (opening && probe->flags & SYSTEM_DIRECTORY)
        opening->effect.marks |= MARK_DIRECTORY;
}

/* What the kernel calls a file that was opened with O_TMPFILE. */
static bool is_nameless(struct bytes path)
{
    struct bytes name = path_name(path);
    int64_t inode;

    return bytes_skip(&name, "#") && bytes_to_integer(name, &inode);
}

/* A name that only stands in for another. Any other file that is renamed mattered as it was. */
static bool is_temporary_for(struct bytes old_path, struct bytes new_path)
{
    static const char *const marks[] = {"tmp", "temp", "TMP", ".swp", ".part", "goutputstream"};
    struct bytes name = path_name(old_path);
    bool is_beside = bytes_equal(path_parent(old_path), path_parent(new_path));

    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (bytes_contains(name, marks[i]))
            return true;

    /* sed -i makes sedXXXXXX. */
    if (is_beside && (bytes_find(name, path_name(new_path)) ||
                      (name.size == 9 && bytes_starts(name, "sed"))))
        return true;

    return is_nameless(old_path) || bytes_starts(old_path, "/tmp/") || bytes_starts(old_path, "/var/tmp/") ||
           bytes_ends(path_parent(old_path), "/tmp");
}

/* A file that was written under a temporary name and renamed is one change to its final name. */
static bool fold_temporary(struct system *system, struct effect *rename)
{
    struct docket *docket = &system->docket;
    struct bytes old_path = rename->texts[EFFECT_SOURCE];
    struct entry *write = docket_find(docket, rename->actor, OP_WRITE, RESULT_OK, old_path);

    if (!write || !(write->effect.marks & (MARK_CREATED | MARK_TRUNCATE)) ||
        write->effect.texts[EFFECT_TEMPORARY].size || !is_temporary_for(old_path, rename->target))
        return false;

    struct entry *chmod = docket_find(docket, rename->actor, OP_CHMOD, RESULT_OK, old_path);

    rename->operation = OP_WRITE;
    rename->texts[EFFECT_TEMPORARY] = old_path;
    rename->texts[EFFECT_SOURCE] = BYTES_ABSENT;
    if (was_absent(docket, rename->actor, rename->target))
        rename->marks |= MARK_CREATED;
    for (; chmod; chmod = chmod->variant) {
        if (!bytes_starts(rename->texts[EFFECT_CHANGE], "mode"))
            rename->texts[EFFECT_CHANGE] = chmod->effect.texts[EFFECT_CHANGE];
        chmod->count = 0;
    }

    write->count = 0;
    docket_add_flows(docket, docket_add(docket, rename), &write->flows);
    return true;
}

static void take_rename(struct system *system, struct process *process, struct effect *effect,
                        const struct system_event *rename)
{
    struct bytes old_path = paths_resolve(system, process, &rename->source, false).target;

    effect->texts[EFFECT_SOURCE] = old_path;
    if (effect->result == RESULT_OK && !(rename->flags & SYSTEM_EXCHANGE)) {
        paths_move_link(&system->paths, effect->target, BYTES_ABSENT);
        paths_move_link(&system->paths, old_path, effect->target);
        if (fold_temporary(system, effect))
            return;
    }

    docket_add(&system->docket, effect);

    if (rename->flags & SYSTEM_EXCHANGE && old_path.size) {
        effect->texts[EFFECT_SOURCE] = effect->target;
        effect->texts[EFFECT_NAMED] = BYTES_ABSENT;
        effect->target = old_path;
        docket_add(&system->docket, effect);
    }
}

static void take_link(struct system *system, struct process *process, struct effect *effect,
                      const struct system_event *link)
{
    struct system_path source = link->source;
    bool worked = effect->result == RESULT_OK;
    bool is_mount = link->action == SYSTEM_MOUNT;

    if (link->flags & SYSTEM_SYMBOLIC) {
        effect->marks |= MARK_SYMBOLIC;
        if (!bytes_starts(source.name, "/")) {
            path_resolve(&system->text, path_parent(effect->target), source.name);
            effect->texts[EFFECT_SOURCE] = arena_copy(&system->arena, buffer_bytes(&system->text));
        }
    }

    if (!effect->texts[EFFECT_SOURCE].size)
        effect->texts[EFFECT_SOURCE] =
            paths_resolve(system, process, &source, !(link->flags & SYSTEM_NO_FOLLOW)).target;
    effect->marks |= is_mount ? MARK_MOUNT : worked ? MARK_CREATED : 0;

    /* This is how a file that was opened with O_TMPFILE gets its name. */
    if (!worked || !is_nameless(effect->texts[EFFECT_SOURCE]) || !fold_temporary(system, effect))
        docket_add(&system->docket, effect);

    if (worked && link->flags & SYSTEM_SYMBOLIC)
        paths_learn_link(&system->paths, effect->target, source.name, false);
    if (worked && is_mount) {
        paths_learn_link(&system->paths, effect->target, effect->texts[EFFECT_SOURCE], true);
        sight_admit(system, BLIND_MOUNT, BYTES_ABSENT);
    }
}

static void take_change(struct system *system, struct process *process, const struct actor *actor,
                        const struct event *event, const struct resolved *path)
{
    static const enum operation operations[] = {
        [SYSTEM_TRUNCATE] = OP_WRITE, [SYSTEM_DELETE] = OP_DELETE, [SYSTEM_RENAME] = OP_RENAME,
        [SYSTEM_MKDIR] = OP_MKDIR,    [SYSTEM_CHMOD] = OP_CHMOD,   [SYSTEM_LINK] = OP_LINK,
        [SYSTEM_MOUNT] = OP_LINK,
    };
    const struct system_event *change = &event->system;
    struct effect effect = effect_on(actor, event, operations[change->action], path);
    bool worked = effect.result == RESULT_OK;

    switch (change->action) {
    case SYSTEM_RENAME:
        take_rename(system, process, &effect, change);
        return;
    case SYSTEM_LINK:
    case SYSTEM_MOUNT:
        take_link(system, process, &effect, change);
        return;
    case SYSTEM_TRUNCATE:
        if (path->via && worked) {
            files_note_use(system, process, path->via, event, true);
            return;
        }
        effect.marks |= MARK_TRUNCATE;
        break;
    case SYSTEM_MKDIR:
        /* Making sure that a directory is there changes nothing if it is. */
        if (bytes_is(change->error, "EEXIST"))
            effect.operation = OP_PROBE;
        effect.marks |= worked ? MARK_CREATED : 0;
        break;
    case SYSTEM_DELETE:
        if (worked)
            paths_move_link(&system->paths, effect.target, BYTES_ABSENT);
        break;
    default:
        effect.texts[EFFECT_CHANGE] = change->text;
    }

    docket_add(&system->docket, &effect);
}

static bool follows_links(const struct system_event *event)
{
    enum system_action action = event->action;

    return !(event->flags & SYSTEM_NO_FOLLOW) && action != SYSTEM_DELETE &&
           action != SYSTEM_RENAME && action != SYSTEM_MKDIR && action != SYSTEM_LINK;
}

void files_take(struct system *system, struct process *process, const struct event *event)
{
    const struct system_event *call = &event->system;

    if (call->action == SYSTEM_OPEN) {
        take_open(system, process, event);
        return;
    }

    struct resolved path = paths_resolve(system, process, &call->path, follows_links(call));

    if (!path.target.size)
        return;

    if (call->action == SYSTEM_CHDIR || call->action == SYSTEM_CHROOT) {
        bool is_root = call->action == SYSTEM_CHROOT;

        if (!call->failed && (!is_root || process->watched))
            buffer_set(is_root ? &process->root : &process->cwd, path.target);
        if (!call->failed && is_root && process->watched)
            sight_admit(system, BLIND_MOUNT, BYTES_ABSENT);
        return;
    }

    const struct actor *actor = process_actor(system, process);

    if (actor && call->action == SYSTEM_PROBE)
        take_probe(system, actor, event, &path);
    else if (actor)
        take_change(system, process, actor, event, &path);
}
