#include "assemble/system/files.h"
#include "assemble/system/network.h"
#include "assemble/system/outside.h"
#include "assemble/system/planted.h"
#include "assemble/system/state.h"
#include "assemble/system/traffic.h"
#include "base/memory.h"

enum {
    SANDBOXED_PID = 2, /* bubblewrap itself is 1 */
};

static void write_held(void *owner)
{
    struct system *system = owner;

    connections_settle(system);
    docket_write(&system->docket);
}

static void mark_reply(void *owner, struct step *call, const struct wire *reply)
{
    traffic_mark_message(owner, call, reply);
}

struct system *system_new(struct block *block, struct conversation *conversation,
                          const struct system_options *options)
{
    struct system *system = memory_new(sizeof *system);
    const json_t *capture = json_object_get(options->manifest, "capture");

    system->block = block;
    system->conversation = conversation;
    system->options = *options;
    system->flows = flows_new();
    docket_begin(&system->docket, block);
    system->filter.is_inferred = !options->whole_machine && !json_object_get(capture, "strace");
    if (json_is_true(json_object_get(capture, "pid_namespace")))
        system->processes.first_inner_pid = SANDBOXED_PID;

    planted_load(system);
    conversation_observe(conversation, (struct conversation_observer){
                                           .before_change = write_held,
                                           .before_reply = mark_reply,
                                           .owner = system,
                                       });
    return system;
}

/* A log that has no forks repeats with each event what a fork would have passed on. */
static void take_repeated(struct system *system, struct process *process,
                          const struct system_event *event)
{
    if (event->cwd.size)
        paths_learn_cwd(system, process, event->cwd);

    if (!event->exe.size)
        return;

    uint64_t exe = table_hash(event->exe);
    bool is_new = process->logged_exe ? exe != process->logged_exe : !process->image->exe.size;

    /* The log's rules may leave out the execve itself. */
    if (is_new && event->action != SYSTEM_EXEC) {
        image_release(system, process->image);
        process->image = image_new(system, event->exe, event->exe, BYTES_ABSENT);
        process->forked = process->announced = false;
    }
    process->logged_exe = exe;
}

static void take_if_watched(struct system *system, struct process *process,
                            const struct event *event)
{
    const struct system_event *call = &event->system;

    if (call->action == SYSTEM_SIGNAL) {
        streams_take_signal(system, process, call);
    } else if (call->action == SYSTEM_COPY) {
        traffic_take_copy(system, process, event);
    } else if (call->action == SYSTEM_MAP) {
        traffic_take_map(system, process, event);
    } else if (call->action == SYSTEM_CONTROL) {
        files_take_control(system, process, event);
    } else if (call->action != SYSTEM_NOTHING) {
        outside_take(system, process, event);
    }
}

static void take_call(struct system *system, struct process *process, const struct event *event)
{
    const struct system_event *call = &event->system;
    enum system_action action = call->action;

    if (call->flags & SYSTEM_OBSCURE && process->watched)
        sight_admit(system, BLIND_OBSCURE, BYTES_ABSENT);

    if (call->facility && !call->failed && process->watched) {
        system->handles.some_opened_unseen = true;
        sight_admit(system, BLIND_FACILITY, bytes_of(call->facility));
    }

    if (action == SYSTEM_SPAWN || action == SYSTEM_SPAWNED)
        processes_spawn(system, process, call);
    else if (action == SYSTEM_EXEC)
        process_exec(system, process, event);
    else if (action == SYSTEM_EXIT)
        processes_exit(system, call);
    else if (action == SYSTEM_GETCWD)
        paths_learn_cwd(system, process, process->root.size ? BYTES_ABSENT : call->text);
    else if (action == SYSTEM_UMASK)
        process_set_umask(system, process, call);
    else if (action == SYSTEM_OPEN)
        files_take_open(system, process, event);
    else if (action >= SYSTEM_CHDIR && action <= SYSTEM_CHROOT)
        files_take(system, process, event);
    else if (action >= SYSTEM_SOCKET && action <= SYSTEM_LOOKUP)
        network_take(system, process, event);
    else if (action >= SYSTEM_PIPE && action <= SYSTEM_MEMORY)
        handle_take(system, process, call);
    else if (process->watched)
        take_if_watched(system, process, event);
}

static bool lacks_protocol(const struct system *system)
{
    return !system->options.install && !conversation_has_begun(system->conversation);
}

static bool is_due(const struct system *system)
{
    const struct entry *oldest = system->docket.first;

    if (!oldest || !system->options.input->follow)
        return docket_is_full(&system->docket);

    struct moment since = oldest->process ? oldest->process->when : oldest->effect.when;

    return docket_is_full(&system->docket) ||
           system->when.nanoseconds - since.nanoseconds > NANOSECONDS_PER_SECOND;
}

void system_take(struct system *system, const struct event *event)
{
    const struct system_event *call = event->kind == EVENT_SYSTEM ? &event->system : NULL;

    system->at = event->at;
    system->when = event->when;
    arena_reset(&system->arena);
    filter_observe(system, event);

    if (is_due(system)) {
        system->docket.no_protocol = lacks_protocol(system) && !system->filter.has_reads &&
                                     !system->options.protocol_elsewhere;
        docket_write(&system->docket);
        system->docket.no_protocol = false;
    }

    struct process *process = processes_enter(system, call ? call->pid : event->bytes.pid, call);

    if (call)
        take_repeated(system, process, call);
    if (!process->watched)
        family_consider(system, process, call);

    /* A program that is being started may turn out to be the server. */
    bool starts = call && call->action == SYSTEM_EXEC;

    if (!process->watched && !starts)
        family_leave_out(system, process);

    filter_observe_descriptor(system, process, event);
    if (call) {
        take_call(system, process, event);
    } else if (process->watched) {
        netlink_take_bytes(system, process, &event->bytes);
        traffic_take_bytes(system, process, event);
    }

    if (starts && !process->watched)
        family_leave_out(system, process);
    handles_unpin(system);
}

void system_finish(struct system *system, struct step *end)
{
    system->docket.no_protocol = lacks_protocol(system);
    write_held(system);

    processes_finish(system);
    handles_free(system);
    write_held(system);

    streams_finish(system);
    family_finish(system, end);
    filter_finish(system);
    sight_finish(system, end);
    conversation_observe(system->conversation, (struct conversation_observer){0});

    table_free(&system->connecting, NULL);
    table_free(&system->shared_keys, NULL);
    paths_free(&system->paths);
    hosts_free(&system->hosts);
    flows_free(system->flows);
    json_decref(system->decoys);
    docket_free(&system->docket);
    buffer_free(&system->recent_labels);
    buffer_free(&system->data);
    buffer_free(&system->text);
    arena_free(&system->arena);
    free(system);
}
