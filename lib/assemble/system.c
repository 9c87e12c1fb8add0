#include "assemble/system.h"

#include "assemble/system/exec.h"
#include "assemble/system/files.h"
#include "assemble/system/network.h"
#include "assemble/system/outside.h"
#include "assemble/system/paths.h"
#include "assemble/system/streams.h"
#include "assemble/system/traffic.h"
#include "assemble/system/web.h"
#include "base/memory.h"

enum {
    SANDBOXED_PID = 2, /* bubblewrap itself is 1 */
};

static void write_pending(struct system *system, bool lacks_protocol)
{
    connections_settle(&system->connections);
    web_settle(system);
    pending_write(&system->pending, lacks_protocol);
}

static void before_change(void *owner)
{
    write_pending(owner, false);
}

static void mark_reply(void *owner, struct step *step, const struct event *message)
{
    traffic_mark_message(owner, step, message);
    web_take_result(owner, step, message->message.value);
}

static void note_arguments(void *owner, const struct wire *arguments)
{
    web_take_arguments(owner, arguments);
}

struct system *system_new(struct block *block, struct conversation *conversation,
                          const struct system_options *options)
{
    struct system *system = memory_new(sizeof *system);
    struct system_log *log = &system->log;
    const json_t *capture = json_object_get(options->manifest, "capture");

    *log = (struct system_log){block, conversation, *options};
    system->flows = flows_new();
    pending_begin(&system->pending, log);
    system->connections.pending = &system->pending;
    system->handles.log = log;
    system->processes =
        (struct live_processes){log, &system->pending, &system->handles, system->flows};
    system->filter.log = log;
    system->family = (struct family){log, &system->processes, &system->filter};
    system->web = web_new(options);
    system->links = links_new();
    system->streams = streams_new();

    system->filter.is_inferred = !options->whole_machine && !json_object_get(capture, "strace");
    if (json_is_true(json_object_get(capture, "pid_namespace")))
        system->family.first_inner_pid = SANDBOXED_PID;

    traffic_begin(system);
    conversation_observe(conversation, (struct conversation_observer){before_change, mark_reply,
                                                                      note_arguments, system});
    return system;
}

/* A log that has no forks repeats with each event what a fork would have passed on. */
static void take_repeated(struct system *system, struct live_process *process,
                          const struct system_event *event)
{
    if (event->cwd.size)
        paths_learn_cwd(system, process, event->cwd);

    if (!event->exe.size)
        return;

    uint64_t exe = table_hash(event->exe);
    bool is_new = process->logged_exe ? exe != process->logged_exe : !process->image->exe.size;

    /* The log's rules may leave out the execve itself. */
    if (is_new && event->action != SYSTEM_EXEC)
        process_set_program(process, event->exe, event->exe, BYTES_ABSENT);
    process->logged_exe = exe;
}

static void take_if_watched(struct system *system, struct live_process *process,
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

static void take_call(struct system *system, struct live_process *process,
                      const struct event *event)
{
    const struct system_event *call = &event->system;
    enum system_action action = call->action;

    if (call->flags & SYSTEM_OBSCURE && process->watched)
        system_log_admit(&system->log, BLIND_OBSCURE, BYTES_ABSENT);

    if (call->facility && !call->failed && process->watched) {
        system->log.has_unseen_opens = true;
        system_log_admit(&system->log, BLIND_FACILITY, bytes_of(call->facility));
    }

    if (action == SYSTEM_SPAWN || action == SYSTEM_SPAWNED)
        family_take_spawn(&system->family, process, call);
    else if (action == SYSTEM_EXEC)
        exec_take(system, process, event);
    else if (action == SYSTEM_EXIT)
        family_take_exit(&system->family, call);
    else if (action == SYSTEM_GETCWD)
        paths_learn_cwd(system, process, process->root.size ? BYTES_ABSENT : call->text);
    else if (action == SYSTEM_UMASK)
        process_take_umask(process, call);
    else if (action == SYSTEM_OPEN)
        traffic_take_opened(system, files_take_open(system, process, event));
    else if (action >= SYSTEM_CHDIR && action <= SYSTEM_CHROOT)
        files_take(system, process, event);
    else if (action >= SYSTEM_SOCKET && action <= SYSTEM_LOOKUP)
        network_take(system, process, event);
    else if (action >= SYSTEM_PIPE && action <= SYSTEM_MEMORY)
        paths_take_descriptors(system, process, call);
    else if (process->watched)
        take_if_watched(system, process, event);
}

static bool lacks_protocol(const struct system *system)
{
    return !system->log.options.install && !conversation_has_begun(system->log.conversation);
}

static bool is_due(const struct system *system)
{
    const struct pending_step *oldest = system->pending.first;

    return pending_is_full(&system->pending) ||
           (oldest && system->log.options.input->follow &&
            system->log.when.nanoseconds - oldest->when.nanoseconds > NANOSECONDS_PER_SECOND);
}

/* An audit starts a server again after a crash, and so does a client under `strace -A`. */
static void restart(struct system *system)
{
    write_pending(system, false);
    family_restart(&system->family);
    handles_free(&system->handles);
    system->handles = (struct handles){.log = &system->log};
    conversation_restart(system->log.conversation, system->log.when);
}

void system_take(struct system *system, const struct event *event)
{
    const struct system_event *call = event->kind == EVENT_SYSTEM ? &event->system : NULL;

    system->log.at = event->at;
    system->log.when = event->when;
    arena_reset(&system->log.arena);
    if (event->kind == EVENT_HTTP) {
        web_take_logged(system, &event->http);
        if (pending_is_full(&system->pending))
            pending_write(&system->pending, false);
        return;
    }

    filter_observe(&system->filter, event);

    if (is_due(system))
        pending_write(&system->pending, lacks_protocol(system) && !system->filter.has_reads &&
                                            !system->log.options.protocol_elsewhere);

    if (call && family_begins_again(&system->family, call))
        restart(system);

    struct live_process *process =
        family_enter(&system->family, call ? call->pid : event->bytes.pid, call);

    if (call)
        take_repeated(system, process, call);
    if (!process->watched)
        family_consider(&system->family, process, call);

    /* A program that is being started may turn out to be the server. */
    bool starts = call && call->action == SYSTEM_EXEC;

    if (!process->watched && !starts)
        family_leave_out(&system->family, process, call);

    filter_observe_descriptor(&system->filter, process, event);
    if (call)
        take_call(system, process, event);
    else if (process->watched)
        traffic_take_bytes(system, process, event);

    if (starts && !process->watched)
        family_leave_out(&system->family, process, call);
    handles_unpin(&system->handles);
}

void system_finish(struct system *system, struct step *end)
{
    write_pending(system, lacks_protocol(system));
    family_end_all(&system->family);
    handles_free(&system->handles);
    write_pending(system, lacks_protocol(system));

    streams_finish(system);
    family_finish(&system->family, end);
    if (system->log.options.has_processes)
        filter_finish(&system->filter);
    system_log_finish(&system->log, end);
    conversation_observe(system->log.conversation, (struct conversation_observer){0});

    flows_free(system->flows);
    pending_free(&system->pending);
    listed_free(&system->listed);
    connections_free(&system->connections);
    web_free(system->web);
    links_free(system->links);
    table_free(&system->shared_keys, NULL);
    json_decref(system->decoys);
    buffer_free(&system->recent_labels);
    buffer_free(&system->data);
    buffer_free(&system->text);
    free(system);
}
