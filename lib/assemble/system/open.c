/* Opening a file, and using it later. */
#include "assemble/system/files.h"

#include "assemble/system/planted.h"
#include "assemble/system/state.h"

static void add_opening_write(struct system *system, struct effect *effect, uint32_t flags)
{
    bool worked = effect->result == RESULT_OK;

    effect->operation = OP_WRITE;
    effect->marks =
        (flags & SYSTEM_APPENDS ? MARK_APPEND : 0) | (flags & SYSTEM_TRUNCATES ? MARK_TRUNCATE : 0);

    if (worked && flags & (SYSTEM_CREATED | SYSTEM_NAMELESS))
        effect->marks |= MARK_CREATED;
    else if (worked && flags & SYSTEM_READS && !(flags & SYSTEM_TRUNCATES) &&
             system->filter.has_reads)
        effect->marks |= MARK_OPENED_ONLY;

    docket_add(&system->docket, effect);
}

static void add_opening(struct system *system, struct process *process, const struct event *event,
                        const struct resolved *path)
{
    const struct actor *actor = &process->actor;
    uint32_t flags = event->system.flags;
    struct effect effect = files_effect(actor, event, OP_READ, path);
    bool changes = flags & (SYSTEM_WRITES | SYSTEM_CREATES | SYSTEM_TRUNCATES);

    if (flags & SYSTEM_CREATES && files_was_absent(&system->docket, actor, path->target))
        flags |= SYSTEM_CREATED;

    /* A file that is new or was just emptied has nothing in it to read. */
    bool reads =
        flags & SYSTEM_READS && !(flags & (SYSTEM_CREATED | SYSTEM_TRUNCATES | SYSTEM_NAMELESS));

    if (!reads && !changes)
        effect.operation = OP_PROBE;
    if (reads || !changes)
        docket_add(&system->docket, &effect);
    if (flags & (SYSTEM_CREATES | SYSTEM_NAMELESS))
        files_set_mode(system, process, &event->system, &effect);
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
    path->named =
        bytes_equal(named, path->target) || open->flags & SYSTEM_NAMELESS ? BYTES_ABSENT : named;
}

void files_take_open(struct system *system, struct process *process, const struct event *event)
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
        add_opening(system, process, event, &path);
    if (!open->result.known)
        return;
    if (!path.target.size && process->watched && !(open->flags & SYSTEM_OBSCURE) && open->syscall)
        sight_admit(system, BLIND_FACILITY, bytes_of(open->syscall));
    if (actor && system->decoys && open->flags & SYSTEM_READS)
        planted_take_open(system, path.target);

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
