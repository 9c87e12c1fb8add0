#include "assemble/system/outside.h"

#include <inttypes.h>
#include <stdlib.h>

#include "assemble/system/paths.h"

enum {
    SHARED_LIMIT = 4096,
    NETLINK_REQUEST_LIMIT = 1 << 16,
    NETLINK_HEADER_SIZE = 16,
    NETLINK_FIRST_REQUEST = 16, /* the types below it only end or pad a message */
    NETLINK_LAST_DIAGNOSIS = 20,
};

static void add_effect(struct system *system, struct live_process *process,
                       const struct event *event, enum operation operation, struct bytes target)
{
    const struct system_event *call = &event->system;
    struct effect effect = effect_of_event(event, operation);
    const char *number = bytes_starts(call->signal, "SIG") ? "" : "signal ";

    effect.target = bytes_head(target, PATH_LIMIT);
    effect.syscall = bytes_of(call->syscall);
    effect.action = call->signal.size
                        ? arena_printf(&system->log.arena, "sends %s%.*s to another process",
                                       number, BYTES_PRINTF(call->signal))
                        : call->text;
    process_add_effect(process, &effect);
}

static enum operation operation_of(const struct system_event *call)
{
    return call->flags & SYSTEM_WRITES ? OP_WRITE : OP_READ;
}

/* A pidfd that no line shows being opened came with a clone, and so is a child's. */
static struct process_id process_behind(struct system *system, struct live_process *process,
                                        struct descriptor descriptor)
{
    const struct handle *handle = paths_handle(system, process, descriptor);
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

static void reach(struct system *system, struct live_process *process, const struct event *event,
                  struct process_id id)
{
    const struct system_event *call = &event->system;
    struct bytes file = call->path.name;

    if (id.logged <= 0 || family_find(&system->family, id.logged) == process)
        return;

    enum kinship kinship =
        call->flags & SYSTEM_INTRUDES ? KIN_STRANGER : family_kinship(&system->family, id.logged);

    if (kinship == KIN_STRANGER)
        add_effect(system, process, event, operation_of(call),
                   arena_printf(&system->log.arena, "/proc/%" PRId64 "%s%.*s", id.inner,
                                file.size ? "/" : "", BYTES_PRINTF(file)));
    else if (kinship == KIN_UNKNOWN && !call->failed)
        system_log_admit(&system->log, BLIND_KINSHIP, bytes_of(call->syscall));
}

static void take_reach(struct system *system, struct live_process *process,
                       const struct event *event)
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
        paths_take_descriptors(
            system, process,
            &(struct system_event){SYSTEM_DUP, SYSTEM_CLOSE_ON_EXEC, .result = call->result});
}

/* Keys are kept as table values, with one added so that none is NULL. 0 is the family's own. */
static struct bytes shared_name(struct system *system, struct bytes kind, uintptr_t kept)
{
    if (!kept)
        return kind;

    return kept == 1
               ? arena_printf(&system->log.arena, "%.*s/own", BYTES_PRINTF(kind))
               : arena_printf(&system->log.arena, "%.*s/%#" PRIxPTR, BYTES_PRINTF(kind), kept - 1);
}

/* An object is named by the key that it was asked for with. Later calls give only its id. */
static void take_share(struct system *system, struct live_process *process,
                       const struct event *event)
{
    const struct system_event *call = &event->system;
    struct table *keys = &system->shared_keys;
    bool by_key = call->flags & SYSTEM_BY_KEY;
    int64_t id = by_key ? call->result.number : call->number;
    struct bytes object =
        arena_printf(&system->log.arena, "%.*s%" PRId64, BYTES_PRINTF(call->path.name), id);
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

static void take_pidfd(struct live_process *process, const struct system_event *call)
{
    struct handle *handle = handle_new(HANDLE_OTHER, BYTES_ABSENT);

    handle->process = call->target;
    descriptors_install(process->descriptors, call->result, handle, true);
}

void outside_take(struct system *system, struct live_process *process, const struct event *event)
{
    const struct system_event *call = &event->system;

    if (call->action == SYSTEM_REACH)
        take_reach(system, process, event);
    else if (call->action == SYSTEM_SHARE)
        take_share(system, process, event);
    else if (call->action == SYSTEM_PIDFD)
        take_pidfd(process, call);
    else
        add_effect(system, process, event, operation_of(call), call->path.name);
}

/*
 * Programs list interfaces, routes and sockets over netlink, and with privileges they can change
 * nearly any setting of the kernel the same way. Only the questions are told apart.
 */

/* Routing types come in fours: new, delete, get and set. */
static bool is_question(uint32_t flags, unsigned long type)
{
    return type < NETLINK_FIRST_REQUEST || (flags & SYSTEM_ROUTING && type % 4 == 2) ||
           (flags & SYSTEM_DIAGNOSING && type <= NETLINK_LAST_DIAGNOSIS);
}

/* strace decodes the headers of what is sent, with a name for each type that it can place. */
static bool are_decoded_questions(uint32_t flags, struct bytes printed)
{
    while ((printed = bytes_after(printed, "nlmsg_type=")).data) {
        struct bytes type = bytes_cut(&printed, ',');
        char digits[8] = "";

        memcpy(digits, type.data, bytes_head(type, sizeof digits - 1).size);
        if (bytes_starts(type, "0")
                ? !is_question(flags, strtoul(digits, NULL, 0))
                : !bytes_contains(type, "_GET") && !bytes_starts(type, "NLMSG_") &&
                      !bytes_is(type, "SOCK_DIAG_BY_FAMILY"))
            return false;
    }

    return true;
}

/* A header starts with the message's size and type, here in little-endian order. */
static bool are_raw_questions(uint32_t flags, struct bytes data)
{
    while (data.size >= NETLINK_HEADER_SIZE) {
        const uint8_t *header = (const uint8_t *)data.data;
        size_t size = header[0] | (size_t)header[1] << 8;

        if (size < NETLINK_HEADER_SIZE || !is_question(flags, header[4] | (unsigned)header[5] << 8))
            return false;
        data = bytes_from(data, (size + 3) / 4 * 4);
    }

    return true;
}

void outside_take_netlink(struct system *system, const struct socket *socket,
                          const struct bytes_event *bytes)
{
    struct bytes data = system_decode(system, bytes, NETLINK_REQUEST_LIMIT);
    bool asks = bytes_contains(bytes_head(bytes->printed, 32), "{nlmsg_len=")
                    ? are_decoded_questions(socket->flags, bytes->printed)
                    : bytes->size <= data.size && are_raw_questions(socket->flags, data);

    if (!asks && !bytes->failed)
        system_log_admit(&system->log, BLIND_FACILITY,
                         BYTES("a netlink request that is not a question"));
}
