#include "assemble/system/files.h"

#include "assemble/system/paths.h"
#include "base/path.h"

static struct effect effect_on(const struct system *system, const struct live_process *process,
                               const struct event *event, enum operation op,
                               const struct resolved *path)
{
    struct effect effect = effect_of_event(event, op);

    effect.target = path->target;
    effect.named = path->named;
    if (op != OP_PROBE)
        effect.listed_in = listed_find(&system->listed, process->pid,
                                       path->named.size ? path->named : path->target);
    effect.directory = event->system.flags & SYSTEM_DIRECTORY;
    return effect;
}

/* One that the process has just had, and that worked. NULL if there is none. */
static struct pending_step *find_effect(struct system *system, struct live_process *process,
                                        enum operation op, struct bytes path)
{
    return pending_find(&system->pending, process_author(process), op, TRUTH_TRUE, path);
}

static struct bytes octal(struct system *system, uint32_t bits)
{
    return arena_printf(&system->log.arena, "%04o", bits);
}

/* Gives an effect that makes a file the mode that was asked for, if the log shows it. */
static void set_mode(struct system *system, const struct live_process *process,
                     const struct system_event *event, struct effect *effect)
{
    if (!(event->flags & SYSTEM_HAS_MODE))
        return;

    effect->mode = octal(system, event->mode);
    if (process->has_own_umask)
        effect->umask = octal(system, process->umask);
}

/* Whether the process has just looked for the path in vain. */
static bool was_absent(struct system *system, struct live_process *process, struct bytes path)
{
    const enum operation attempts[] = {OP_PROBE, OP_READ};

    for (size_t index = 0; index < COUNT_OF(attempts); index++) {
        const struct pending_step *held = pending_find(&system->pending, process_author(process),
                                                       attempts[index], TRUTH_FALSE, path);

        if (held && bytes_is(pending_effect(&system->pending, held).error, "ENOENT"))
            return true;
    }
    return false;
}

/* Opening a file, and using it later */

/* Where an open fails, only its flags tell a database's first try from an attempt to write. */
static bool is_harmless_opening(uint32_t flags, bool worked)
{
    if (flags & (SYSTEM_CREATED | SYSTEM_TRUNCATES | SYSTEM_NAMELESS))
        return false;

    return worked || (flags & SYSTEM_READS && !(flags & SYSTEM_APPENDS));
}

static void add_opening(struct system *system, struct live_process *process,
                        const struct event *event, const struct resolved *path)
{
    uint32_t flags = event->system.flags;
    struct effect effect = effect_on(system, process, event, OP_READ, path);
    bool worked = effect.ok == TRUTH_TRUE;
    bool changes = flags & (SYSTEM_WRITES | SYSTEM_CREATES | SYSTEM_TRUNCATES);

    if (flags & SYSTEM_CREATES && was_absent(system, process, path->target))
        flags |= SYSTEM_CREATED;

    /* A file that is new or was just emptied has nothing in it to read. */
    bool reads =
        flags & SYSTEM_READS && !(flags & (SYSTEM_CREATED | SYSTEM_TRUNCATES | SYSTEM_NAMELESS));

    if (!reads && !changes)
        effect.op = OP_PROBE;
    if (reads || !changes)
        process_add_effect(process, &effect);
    if (!changes)
        return;

    effect.op = OP_WRITE;
    effect.directory = false;
    effect.append = flags & SYSTEM_APPENDS;
    effect.truncate = flags & SYSTEM_TRUNCATES;
    effect.created = worked && flags & (SYSTEM_CREATED | SYSTEM_NAMELESS);
    effect.opened_only = system->filter.has_reads && is_harmless_opening(flags, worked);
    if (flags & (SYSTEM_CREATES | SYSTEM_NAMELESS))
        set_mode(system, process, &event->system, &effect);
    process_add_effect(process, &effect);
}

/* Where the kernel says that an open ended up, which is surer than the links that are known. */
static void correct_by_shown(struct system *system, struct live_process *process,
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
    path->named =
        bytes_equal(named, path->target) || open->flags & SYSTEM_NAMELESS ? BYTES_ABSENT : named;
}

const struct handle *files_take_open(struct system *system, struct live_process *process,
                                     const struct event *event)
{
    const struct system_event *open = &event->system;
    struct system_path name = open->path;

    while (open->flags & SYSTEM_IN_ROOT && bytes_skip(&name.name, "/"))
        continue;

    struct resolved path = paths_resolve(system, process, &name, !(open->flags & SYSTEM_NO_FOLLOW));
    bool close_on_exec = open->flags & SYSTEM_CLOSE_ON_EXEC;

    /* Such as /dev/stdout, which is another descriptor for what the process has already. */
    if (path.via && path.via->kind != HANDLE_FILE && name.name.size) {
        descriptors_install(process->descriptors, open->result, path.via, close_on_exec);
        return NULL;
    }

    if (open->flags & SYSTEM_NAMELESS && path.target.size)
        path.target = arena_printf(&system->log.arena, "%.*s/#0", BYTES_PRINTF(path.target));
    correct_by_shown(system, process, open, &path);

    const struct author *author = path.target.size ? process_author(process) : NULL;

    if (author)
        add_opening(system, process, event, &path);
    if (!open->result.known)
        return NULL;
    if (!path.target.size && process->watched && !(open->flags & SYSTEM_OBSCURE) && open->syscall)
        system_log_admit(&system->log, BLIND_FACILITY, bytes_of(open->syscall));

    struct handle *handle = handle_new(path.target.size ? HANDLE_FILE : HANDLE_OTHER, path.target);

    handle->flags = open->flags;
    handle->read_mark = handle->write_mark = author ? author->occasion.mark : 0;
    if (open->result.shown.size && !bytes_equal(open->result.shown, path.target))
        buffer_set(&handle->shown, bytes_head(open->result.shown, PATH_LIMIT));
    descriptors_install(process->descriptors, open->result, handle, close_on_exec);
    return author ? handle : NULL;
}

struct pending_step *files_note_use(struct system *system, struct live_process *process,
                                    struct handle *handle, const struct event *event, bool written)
{
    uint64_t *mark = written ? &handle->write_mark : &handle->read_mark;

    /* A file in memory is nobody else's to see. */
    if (bytes_starts(handle->path, "/memfd:"))
        return NULL;

    const struct author *author = process_author(process);
    bool is_new = *mark != author->occasion.mark;

    if (!is_new && !written)
        return NULL;

    *mark = author->occasion.mark;

    enum operation op = written ? OP_WRITE : OP_READ;
    struct pending_step *held = find_effect(system, process, op, handle->path);

    if (held) {
        PENDING_SET(&system->pending, held, opened_only, false);
    } else {
        struct effect effect = effect_of_event(event, op);

        effect.target = handle->path;
        effect.reused = is_new;
        effect.append = written && handle->flags & SYSTEM_APPENDS;
        held = process_add_effect(process, &effect);
    }
    return written ? held : NULL;
}

/* Other calls */

static void take_probe(struct system *system, struct live_process *process,
                       const struct event *event, const struct resolved *path)
{
    const struct system_event *probe = &event->system;

    if (probe->path.name.size) {
        struct effect effect = effect_on(system, process, event, OP_PROBE, path);

        /* This is all that shows where a program really is, if a link led to its directory. */
        if (!probe->failed && bytes_is(path->target, "/proc/self/exe") &&
            bytes_starts(probe->text, "/") && !bytes_equal(probe->text, process->image->exe))
            effect.source = bytes_head(probe->text, PATH_LIMIT);

        /* readlink gives this error for a path that is there, and is no link. */
        if (bytes_is(effect.error, "EINVAL") &&
            bytes_starts(bytes_of(probe->syscall), "readlink")) {
            effect.ok = TRUTH_TRUE;
            effect.error = BYTES_ABSENT;
        }

        process_add_effect(process, &effect);
        if (!probe->failed)
            paths_learn_link(system, path->target, probe->text, false);
        return;
    }

    struct pending_step *opening = find_effect(system, process, OP_READ, path->target);

    if (opening && probe->flags & SYSTEM_DIRECTORY)
        PENDING_SET(&system->pending, opening, directory, true);
}

/* What the kernel calls a file that was opened with O_TMPFILE. */
static bool is_nameless(struct bytes path)
{
    struct bytes name = path_name(path);
    int64_t inode;

    return bytes_skip(&name, "#") && bytes_to_integer(name, &inode);
}

/* A name that only stands in for another. Any other file that is renamed mattered as it was. */
static bool is_temporary_for(struct file_sorter *sorter, struct bytes old_path,
                             struct bytes new_path)
{
    static const char *const marks[] = {"tmp",   "temp",          "TMP", ".swp",
                                        ".part", "goutputstream", NULL};
    struct bytes name = path_name(old_path);
    bool is_beside = bytes_equal(path_parent(old_path), path_parent(new_path));

    /* sed -i makes sedXXXXXX. */
    if (is_beside &&
        (bytes_find(name, path_name(new_path)) || (name.size == 9 && bytes_starts(name, "sed"))))
        return true;

    return bytes_contains_any(name, marks) || is_nameless(old_path) ||
           bytes_is(path_name(path_parent(old_path)), "tmp") ||
           (sorter && sorter->is_temporary(sorter, old_path));
}

static void take_over_chmod(struct effect *write, const struct effect *chmod)
{
    if (chmod->mode.size) {
        write->mode = chmod->mode;
        write->umask = BYTES_ABSENT;
    }
    if (chmod->mode.size || !write->change.size)
        write->change = chmod->change;
}

/* A file that was written under a temporary name and renamed is one change to its final name. */
static bool fold_temporary(struct system *system, struct live_process *process,
                           struct effect *rename)
{
    struct pending *pending = &system->pending;
    struct bytes old_path = rename->source;
    struct pending_step *write = find_effect(system, process, OP_WRITE, old_path);
    struct effect written = write ? pending_effect(pending, write) : blank_effect;

    if (!(written.created || written.truncate) || written.temporary.size ||
        !is_temporary_for(system->log.options.sorter, old_path, rename->target))
        return false;

    rename->op = OP_WRITE;
    rename->temporary = old_path;
    rename->source = BYTES_ABSENT;
    rename->created |= was_absent(system, process, rename->target);
    rename->mode = written.mode;
    rename->umask = written.umask;
    rename->holds_secret = written.holds_secret;

    for (struct pending_step *chmod = find_effect(system, process, OP_CHMOD, old_path); chmod;
         chmod = chmod->variant) {
        struct effect change = pending_effect(pending, chmod);

        take_over_chmod(rename, &change);
        chmod->count = 0;
    }

    struct pending_step *folded = process_add_effect(process, rename);

    for (; write; write = write->variant) {
        write->count = 0;
        pending_add_flows(pending, folded, write->flows);
    }
    return true;
}

static void take_rename(struct system *system, struct live_process *process, struct effect *effect,
                        const struct system_event *rename)
{
    struct bytes old_path = paths_resolve(system, process, &rename->source, false).target;

    effect->source = old_path;
    if (effect->ok == TRUTH_TRUE && !(rename->flags & SYSTEM_EXCHANGE)) {
        paths_move_link(system, effect->target, BYTES_ABSENT);
        paths_move_link(system, old_path, effect->target);
        if (fold_temporary(system, process, effect))
            return;
    }

    process_add_effect(process, effect);

    if (rename->flags & SYSTEM_EXCHANGE && old_path.size) {
        effect->source = effect->target;
        effect->named = BYTES_ABSENT;
        effect->target = old_path;
        process_add_effect(process, effect);
    }
}

static void take_link(struct system *system, struct live_process *process, struct effect *effect,
                      const struct system_event *link)
{
    struct system_path source = link->source;
    bool worked = effect->ok == TRUTH_TRUE;
    bool is_mount = link->action == SYSTEM_MOUNT;

    if (link->flags & SYSTEM_SYMBOLIC) {
        effect->symbolic = true;
        if (!bytes_starts(source.name, "/")) {
            path_resolve(&system->text, path_parent(effect->target), source.name);
            effect->source = arena_copy(&system->log.arena, buffer_bytes(&system->text));
        }
    }

    if (!effect->source.size)
        effect->source =
            paths_resolve(system, process, &source, !(link->flags & SYSTEM_NO_FOLLOW)).target;
    effect->mount = is_mount;
    effect->created = worked && !is_mount;

    /* This is how a file that was opened with O_TMPFILE gets its name. */
    if (!worked || !is_nameless(effect->source) || !fold_temporary(system, process, effect))
        process_add_effect(process, effect);

    if (worked && link->flags & SYSTEM_SYMBOLIC)
        paths_learn_link(system, effect->target, source.name, false);
    if (worked && is_mount) {
        paths_learn_link(system, effect->target, effect->source, true);
        system_log_admit(&system->log, BLIND_MOUNT, BYTES_ABSENT);
    }
}

/* The mode that a file was made with says nothing once its writer has set another. */
static void follow_chmod(struct system *system, struct live_process *process, struct effect *chmod)
{
    struct pending_step *write = find_effect(system, process, OP_WRITE, chmod->target);

    for (; write; write = write->variant) {
        chmod->holds_secret |= pending_effect(&system->pending, write).holds_secret;
        PENDING_SET(&system->pending, write, mode_replaced, true);
    }
}

/* Whether the file is one that the program filled without a look at what was there. */
static bool follow_delete(struct system *system, struct live_process *process, struct bytes path)
{
    struct pending_step *write = find_effect(system, process, OP_WRITE, path);
    const struct pending_step *read = find_effect(system, process, OP_READ, path);
    const struct pending_step *probe = find_effect(system, process, OP_PROBE, path);
    struct effect written = write ? pending_effect(&system->pending, write) : blank_effect;

    if (!write || !(written.created || written.truncate) || written.temporary.size ||
        (read && read->at.line < write->at.line) || (probe && probe->at.line < write->at.line))
        return false;

    for (; write; write = write->variant)
        PENDING_SET(&system->pending, write, scratch, true);
    return true;
}

static void take_change(struct system *system, struct live_process *process,
                        const struct event *event, const struct resolved *path)
{
    static const enum operation operations[] = {
        [SYSTEM_TRUNCATE] = OP_WRITE, [SYSTEM_DELETE] = OP_DELETE, [SYSTEM_RENAME] = OP_RENAME,
        [SYSTEM_MKDIR] = OP_MKDIR,    [SYSTEM_CHMOD] = OP_CHMOD,   [SYSTEM_LINK] = OP_LINK,
        [SYSTEM_MOUNT] = OP_LINK,     [SYSTEM_REMOUNT] = OP_CHMOD,
    };
    const struct system_event *change = &event->system;
    struct effect effect = effect_on(system, process, event, operations[change->action], path);
    bool worked = effect.ok == TRUTH_TRUE;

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
        effect.truncate = true;
        break;
    case SYSTEM_MKDIR:
        /* Making sure that a directory is there changes nothing if it is. */
        if (bytes_is(change->error, "EEXIST"))
            effect.op = OP_PROBE;
        else
            set_mode(system, process, change, &effect);
        effect.created = worked;
        break;
    case SYSTEM_DELETE:
        if (worked)
            paths_move_link(system, effect.target, BYTES_ABSENT);
        effect.scratch = worked && follow_delete(system, process, effect.target);
        break;
    case SYSTEM_REMOUNT:
        effect.mount = true;
        effect.change = change->text;
        if (worked)
            system_log_admit(&system->log, BLIND_MOUNT, BYTES_ABSENT);
        break;
    default:
        effect.change = change->text;
        if (change->flags & SYSTEM_HAS_MODE) {
            effect.change = arena_printf(&system->log.arena, "mode %#03o", change->mode);
            effect.mode = octal(system, change->mode);
        }
        if (worked && effect.mode.size)
            follow_chmod(system, process, &effect);
    }

    process_add_effect(process, &effect);
}

static void take_move(struct system *system, struct live_process *process,
                      enum system_action action, struct bytes path)
{
    if (action == SYSTEM_CHDIR) {
        process_set_directory(process, &process->cwd, path);
    } else if (process->watched) {
        process_set_directory(process, &process->root, path);
        system_log_admit(&system->log, BLIND_MOUNT, BYTES_ABSENT);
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
               : arena_printf(&system->log.arena, "/proc/self/fd/%d", descriptor.number);
}

static struct resolved resolve(struct system *system, struct live_process *process,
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
void files_take_control(struct system *system, struct live_process *process,
                        const struct event *event)
{
    const struct system_event *call = &event->system;

    if (call->failed)
        return;

    struct resolved path = resolve(system, process, call);
    struct bytes request = arena_printf(&system->log.arena, "ioctl %.*s", BYTES_PRINTF(call->text));

    if (!bytes_starts(path.target, "/dev/") || bytes_starts(path.target, "/dev/shm/")) {
        system_log_admit(&system->log, BLIND_FACILITY, request);
        return;
    }

    struct effect effect = effect_on(system, process, event, OP_WRITE, &path);

    effect.change = BYTES("ioctl");
    process_add_effect(process, &effect);
}

void files_take(struct system *system, struct live_process *process, const struct event *event)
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

    if (process->watched)
        (call->action == SYSTEM_PROBE ? take_probe : take_change)(system, process, event, &path);
}
