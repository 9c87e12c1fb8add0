#include "assemble/system/files.h"

#include "assemble/system/state.h"
#include "base/path.h"

struct effect files_effect(const struct actor *actor, const struct event *event,
                           enum operation operation, const struct resolved *path)
{
    struct effect effect = effect_begin(actor, event, operation);

    effect.target = path->target;
    effect.texts[EFFECT_NAMED] = path->named;
    if (event->system.flags & SYSTEM_DIRECTORY)
        effect.marks = MARK_DIRECTORY;

    return effect;
}

static struct bytes octal(struct system *system, uint32_t bits)
{
    return arena_printf(&system->arena, "%04o", bits);
}

void files_set_mode(struct system *system, const struct process *process,
                    const struct system_event *event, struct effect *effect)
{
    if (!(event->flags & SYSTEM_HAS_MODE))
        return;

    effect->texts[EFFECT_MODE] = octal(system, event->mode);
    if (process->has_own_umask)
        effect->texts[EFFECT_UMASK] = octal(system, process->umask);
}

bool files_was_absent(struct docket *docket, const struct actor *actor, struct bytes path)
{
    const enum operation attempts[] = {OP_PROBE, OP_READ};

    for (size_t index = 0; index < COUNT_OF(attempts); index++) {
        const struct entry *entry =
            docket_find(docket, actor, attempts[index], RESULT_FAILED, path);

        if (entry && bytes_is(entry->effect.texts[EFFECT_ERRNO], "ENOENT"))
            return true;
    }

    return false;
}

static void take_probe(struct system *system, const struct actor *actor, const struct event *event,
                       const struct resolved *path)
{
    const struct system_event *probe = &event->system;

    if (probe->path.name.size) {
        struct effect effect = files_effect(actor, event, OP_PROBE, path);

        docket_add(&system->docket, &effect);
        if (!probe->failed)
            paths_learn_link(system, path->target, probe->text, false);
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

    for (size_t index = 0; index < COUNT_OF(marks); index++) {
        if (bytes_contains(name, marks[index]))
            return true;
    }

    /* sed -i makes sedXXXXXX. */
    if (is_beside &&
        (bytes_find(name, path_name(new_path)) || (name.size == 9 && bytes_starts(name, "sed"))))
        return true;

    return is_nameless(old_path) || bytes_starts(old_path, "/tmp/") ||
           bytes_starts(old_path, "/var/tmp/") || bytes_ends(path_parent(old_path), "/tmp");
}

static void take_over_chmod(struct effect *write, const struct effect *chmod)
{
    if (chmod->texts[EFFECT_MODE].size) {
        write->texts[EFFECT_MODE] = chmod->texts[EFFECT_MODE];
        write->texts[EFFECT_UMASK] = BYTES_ABSENT;
    }
    if (chmod->texts[EFFECT_MODE].size || !write->texts[EFFECT_CHANGE].size)
        write->texts[EFFECT_CHANGE] = chmod->texts[EFFECT_CHANGE];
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
    if (files_was_absent(docket, rename->actor, rename->target))
        rename->marks |= MARK_CREATED;
    rename->texts[EFFECT_MODE] = write->effect.texts[EFFECT_MODE];
    rename->texts[EFFECT_UMASK] = write->effect.texts[EFFECT_UMASK];
    for (; chmod; chmod = chmod->variant) {
        take_over_chmod(rename, &chmod->effect);
        chmod->count = 0;
    }

    struct entry *folded = docket_add(docket, rename);

    for (; write; write = write->variant) {
        write->count = 0;
        docket_add_flows(docket, folded, &write->flows);
    }
    return true;
}

static void take_rename(struct system *system, struct process *process, struct effect *effect,
                        const struct system_event *rename)
{
    struct bytes old_path = paths_resolve(system, process, &rename->source, false).target;

    effect->texts[EFFECT_SOURCE] = old_path;
    if (effect->result == RESULT_OK && !(rename->flags & SYSTEM_EXCHANGE)) {
        paths_move_link(system, effect->target, BYTES_ABSENT);
        paths_move_link(system, old_path, effect->target);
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
        paths_learn_link(system, effect->target, source.name, false);
    if (worked && is_mount) {
        paths_learn_link(system, effect->target, effect->texts[EFFECT_SOURCE], true);
        sight_admit(system, BLIND_MOUNT, BYTES_ABSENT);
    }
}

static void set_change(struct system *system, const struct system_event *change,
                       struct effect *effect)
{
    effect->texts[EFFECT_CHANGE] = change->text;

    if (change->flags & SYSTEM_HAS_MODE) {
        effect->texts[EFFECT_CHANGE] = arena_printf(&system->arena, "mode %#03o", change->mode);
        effect->texts[EFFECT_MODE] = octal(system, change->mode);
    }
}

static void take_change(struct system *system, struct process *process, const struct actor *actor,
                        const struct event *event, const struct resolved *path)
{
    static const enum operation operations[] = {
        [SYSTEM_TRUNCATE] = OP_WRITE, [SYSTEM_DELETE] = OP_DELETE, [SYSTEM_RENAME] = OP_RENAME,
        [SYSTEM_MKDIR] = OP_MKDIR,    [SYSTEM_CHMOD] = OP_CHMOD,   [SYSTEM_LINK] = OP_LINK,
        [SYSTEM_MOUNT] = OP_LINK,     [SYSTEM_REMOUNT] = OP_CHMOD,
    };
    const struct system_event *change = &event->system;
    struct effect effect = files_effect(actor, event, operations[change->action], path);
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
        if (path->via && path->via->kind == HANDLE_FILE && worked) {
            files_note_use(system, process, path->via, event, true);
            return;
        }
        effect.marks |= MARK_TRUNCATE;
        break;
    case SYSTEM_MKDIR:
        /* Making sure that a directory is there changes nothing if it is. */
        if (bytes_is(change->error, "EEXIST"))
            effect.operation = OP_PROBE;
        else
            files_set_mode(system, process, change, &effect);
        effect.marks |= worked ? MARK_CREATED : 0;
        break;
    case SYSTEM_DELETE:
        if (worked)
            paths_move_link(system, effect.target, BYTES_ABSENT);
        break;
    case SYSTEM_REMOUNT:
        effect.marks |= MARK_MOUNT;
        effect.texts[EFFECT_CHANGE] = change->text;
        if (worked)
            sight_admit(system, BLIND_MOUNT, BYTES_ABSENT);
        break;
    default:
        set_change(system, change, &effect);
    }

    docket_add(&system->docket, &effect);
}

static void take_move(struct system *system, struct process *process, enum system_action action,
                      struct bytes path)
{
    if (action == SYSTEM_CHDIR) {
        process_set_directory(system, &process->cwd, path);
    } else if (process->watched) {
        process_set_directory(system, &process->root, path);
        sight_admit(system, BLIND_MOUNT, BYTES_ABSENT);
    }
}

static bool follows_links(const struct system_event *event)
{
    enum system_action action = event->action;

    return !(event->flags & SYSTEM_NO_FOLLOW) && action != SYSTEM_DELETE &&
           action != SYSTEM_RENAME && action != SYSTEM_MKDIR && action != SYSTEM_LINK;
}

/* A descriptor that the server was started with, or that the log never showed being opened. */
static struct bytes unopened_file(struct system *system, const struct system_event *call,
                                  const struct handle *handle)
{
    struct descriptor descriptor = call->path.directory;

    if (call->action == SYSTEM_PROBE || call->action == SYSTEM_CHDIR || !descriptor.known ||
        bytes_is(call->error, "EBADF") ||
        (handle && (handle->kind == HANDLE_PIPE || handle->socket)))
        return BYTES_ABSENT;

    if (descriptor.shown.size)
        return bytes_starts(descriptor.shown, "/") ? bytes_head(descriptor.shown, PATH_LIMIT)
                                                   : BYTES_ABSENT;

    return descriptor.number == DESCRIPTOR_CWD
               ? BYTES_ABSENT
               : arena_printf(&system->arena, "/proc/self/fd/%d", descriptor.number);
}

static struct resolved resolve(struct system *system, struct process *process,
                               const struct system_event *call)
{
    struct system_path name = call->path;

    /* With AT_EMPTY_PATH, no name at all is the working directory. */
    if (name.name.data && !name.name.size && name.directory.number == DESCRIPTOR_CWD &&
        call->action == SYSTEM_CHMOD && !call->failed)
        name.name = BYTES(".");

    struct resolved path = paths_resolve(system, process, &name, follows_links(call));

    if (!path.target.size)
        path.target = unopened_file(system, call, path.via);
    return path;
}

/* A device does with a request whatever its driver does, and the device is the effect. */
void files_take_control(struct system *system, struct process *process, const struct event *event)
{
    const struct system_event *call = &event->system;

    if (call->failed)
        return;

    struct resolved path = resolve(system, process, call);
    struct bytes request = arena_printf(&system->arena, "ioctl %.*s", BYTES_PRINTF(call->text));

    if (!bytes_starts(path.target, "/dev/") || bytes_starts(path.target, "/dev/shm/")) {
        sight_admit(system, BLIND_FACILITY, request);
        return;
    }

    struct effect effect = files_effect(process_actor(system, process), event, OP_WRITE, &path);

    effect.texts[EFFECT_CHANGE] = BYTES("ioctl");
    docket_add(&system->docket, &effect);
}

void files_take(struct system *system, struct process *process, const struct event *event)
{
    const struct system_event *call = &event->system;
    struct resolved path = resolve(system, process, call);

    if (!path.target.size)
        return;

    if (call->action == SYSTEM_CHDIR || call->action == SYSTEM_CHROOT) {
        if (!call->failed)
            take_move(system, process, call->action, path.target);
        return;
    }

    const struct actor *actor = process_actor(system, process);

    if (actor && call->action == SYSTEM_PROBE)
        take_probe(system, actor, event, &path);
    else if (actor)
        take_change(system, process, actor, event, &path);
}
