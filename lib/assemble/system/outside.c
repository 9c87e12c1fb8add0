#include "assemble/system/outside.h"

#include <inttypes.h>

#include "assemble/system/state.h"

enum {
    SHARED_LIMIT = 4096,
};

static void add_effect(struct system *system, struct process *process, const struct event *event,
                       enum operation operation, struct bytes target)
{
    const struct system_event *call = &event->system;
    struct effect effect = effect_begin(process_actor(system, process), event, operation);
    const char *number = bytes_starts(call->signal, "SIG") ? "" : "signal ";

    effect.target = bytes_head(target, PATH_LIMIT);
    effect.texts[EFFECT_SYSCALL] = bytes_of(call->syscall);
    effect.texts[EFFECT_ACTION] =
        call->signal.size ? arena_printf(&system->arena, "sends %s%.*s to another process", number,
                                         BYTES_PRINTF(call->signal))
                          : call->text;
    docket_add(&system->docket, &effect);
}

static enum operation operation_of(const struct system_event *call)
{
    return call->flags & SYSTEM_WRITES ? OP_WRITE : OP_READ;
}

/* A pidfd that no line shows being opened came with a clone, and so is a child's. */
static struct process_id process_behind(struct system *system, struct process *process,
                                        struct descriptor descriptor)
{
    const struct handle *handle = handle_find(system, process, descriptor);
    struct bytes name = descriptor.shown;
    int64_t id = 0;

    if (handle && handle->process.inner)
        return handle->process;

    /* A process's directory serves as a pidfd too. */
    if (handle && handle->kind == HANDLE_FILE)
        name = handle->path;
    if (bytes_skip(&name, "pid:") || bytes_skip(&name, "/proc/"))
        bytes_take_integer(&name, &id);

    return (struct process_id){id, id};
}

static bool is_caller(const struct system *system, const struct process *process, int64_t id)
{
    const struct task *task = table_get(&system->processes.tasks, TABLE_KEY(id));

    return id <= 0 || (task && task->process == process);
}

static void reach(struct system *system, struct process *process, const struct event *event,
                  struct process_id id)
{
    const struct system_event *call = &event->system;
    struct bytes file = call->path.name;

    if (is_caller(system, process, id.logged))
        return;

    enum kinship kinship =
        call->flags & SYSTEM_INTRUDES ? KIN_STRANGER : family_kinship(system, id.logged);

    if (kinship == KIN_STRANGER)
        add_effect(system, process, event, operation_of(call),
                   arena_printf(&system->arena, "/proc/%" PRId64 "%s%.*s", id.inner,
                                file.size ? "/" : "", BYTES_PRINTF(file)));
    else if (kinship == KIN_UNKNOWN && !call->failed)
        sight_admit(system, BLIND_KINSHIP, bytes_of(call->syscall));
}

static void take_reach(struct system *system, struct process *process, const struct event *event)
{
    const struct system_event *call = &event->system;

    if (call->flags & SYSTEM_EVERYONE) {
        add_effect(system, process, event, operation_of(call), BYTES("/proc/*"));
        return;
    }

    reach(system, process, event,
          call->descriptor.known ? process_behind(system, process, call->descriptor)
                                 : call->target);
    reach(system, process, event, call->second_target);

    /* What pidfd_getfd took is known only by what the log shows beside it. */
    if (call->result.known)
        handle_take(
            system, process,
            &(struct system_event){SYSTEM_DUP, SYSTEM_CLOSE_ON_EXEC, .result = call->result});
}

/* Keys are kept as table values, with one added so that none is NULL. 0 is the family's own. */
static struct bytes shared_name(struct system *system, struct bytes kind, uintptr_t kept)
{
    if (!kept)
        return kind;

    return kept == 1
               ? arena_printf(&system->arena, "%.*s/own", BYTES_PRINTF(kind))
               : arena_printf(&system->arena, "%.*s/%#" PRIxPTR, BYTES_PRINTF(kind), kept - 1);
}

/* An object is named by the key that it was asked for with. Later calls give only its id. */
static void take_share(struct system *system, struct process *process, const struct event *event)
{
    const struct system_event *call = &event->system;
    struct table *keys = &system->shared_keys;
    bool by_key = call->flags & SYSTEM_BY_KEY;
    int64_t id = by_key ? call->result.number : call->number;
    struct bytes object =
        arena_printf(&system->arena, "%.*s%" PRId64, BYTES_PRINTF(call->path.name), id);
    uintptr_t kept = by_key && call->failed ? 0 : (uintptr_t)table_get(keys, object);

    if (by_key && !kept)
        kept = call->flags & SYSTEM_CREATED && !call->failed
                   ? 1
                   : (uintptr_t)(uint32_t)call->number + 1;
    if (by_key && call->result.known)
        table_put(keys, object)->value = (void *)kept;
    if (keys->count > SHARED_LIMIT)
        table_remove(keys, keys->oldest);

    add_effect(system, process, event, OP_WRITE, shared_name(system, call->path.name, kept));
}

static void take_pidfd(struct system *system, struct process *process,
                       const struct system_event *call)
{
    struct handle *handle = handle_new(HANDLE_OTHER, BYTES_ABSENT);

    handle->process = call->target;
    handle_install(system, process, call->result, handle, true);
}

void outside_take(struct system *system, struct process *process, const struct event *event)
{
    const struct system_event *call = &event->system;

    if (call->action == SYSTEM_REACH)
        take_reach(system, process, event);
    else if (call->action == SYSTEM_SHARE)
        take_share(system, process, event);
    else if (call->action == SYSTEM_PIDFD)
        take_pidfd(system, process, call);
    else
        add_effect(system, process, event, operation_of(call), call->path.name);
}
