#include "assemble/system/filter.h"

#include "base/path.h"

static void observe_loading(struct filter *filter, const struct system_event *call)
{
    struct bytes name = path_name(call->path.name);
    bool opens = call->action == SYSTEM_OPEN && !call->failed;

    /* Libraries may come first, through LD_LIBRARY_PATH. Anything else is the program's work. */
    if (opens && bytes_is(call->path.name, "/etc/ld.so.cache"))
        filter->loading = LOADING_LACKS_PRELOAD;
    else if (bytes_ends(name, ".so.preload") || (opens && !bytes_contains(name, ".so")))
        filter->loading = LOADING_NO_SIGN;
}

static void observe_call(struct filter *filter, const struct system_event *call)
{
    filter->seen[call->action] = true;
    filter->has_socket_pair |= call->action == SYSTEM_PIPE && call->flags & SYSTEM_TWO_WAY;

    if (call->action == SYSTEM_EXIT && !call->text.size)
        *(call->flags & SYSTEM_NO_RESULT ? &filter->has_exit_call : &filter->has_exit_line) = true;

    if (!filter->loading)
        observe_loading(filter, call);
}

void filter_observe(struct filter *filter, const struct event *event)
{
    bool is_system = event->kind == EVENT_SYSTEM;
    int64_t task = is_system ? event->system.pid : event->bytes.pid;

    if (!filter->has_events) {
        filter->has_events = true;
        filter->first_task = task;

        if (!filter->log->options.whole_machine &&
            !(is_system && event->system.action == SYSTEM_EXEC)) {
            filter->log->has_unseen_opens = true;
            system_log_admit(filter->log, BLIND_ATTACHED, BYTES_ABSENT);
        }
    }

    filter->has_two_tasks |= task != filter->first_task;
    if (is_system)
        observe_call(filter, &event->system);
    else
        *(event->bytes.written ? &filter->has_writes : &filter->has_reads) = true;
}

/* -yy prints "TCP:[INODE]", "TCP:[ADDRESS:PORT]" or "TCP:[ADDRESS:PORT->ADDRESS:PORT]". */
static void observe_addresses(struct filter *filter, struct bytes shown)
{
    bool is_stream = bytes_starts(shown, "TCP");

    if (!is_stream && !bytes_starts(shown, "UDP"))
        return;

    bytes_cut(&shown, '[');
    filter->has_connected_socket |= bytes_contains(shown, "->");
    filter->has_bound_socket |= is_stream && bytes_contains(shown, ":");
}

void filter_observe_descriptor(struct filter *filter, struct live_process *process,
                               const struct event *event)
{
    const struct system_event *call = event->kind == EVENT_SYSTEM ? &event->system : NULL;
    const struct descriptor *descriptor = call ? &call->descriptor : &event->bytes.descriptor;

    /* The number of that descriptor is not read. */
    if (call && call->flags & SYSTEM_PIDFD_TOO)
        process->descriptors->closed = 0;

    if (!filter->is_inferred || !process->watched || descriptor->number < STANDARD_COUNT ||
        bytes_starts(descriptor->shown, "/") || (call && call->action == SYSTEM_PIPE))
        return;

    /* Without -y, only a call that works shows that a descriptor is open. */
    bool worked = call ? !call->failed && !(call->flags & SYSTEM_NO_RESULT) && !call->number
                       : !event->bytes.failed;
    bool may_be_socket =
        descriptor->shown.size ? handle_kind_shown(descriptor->shown) == HANDLE_SOCKET : worked;

    if (may_be_socket && descriptors_is_closed(process->descriptors, descriptor->number))
        filter->has_unmade_socket = true;
    observe_addresses(filter, descriptor->shown);
}

/* strace itself can lose a thread that its process's exit cuts off at birth, so this trusts a
 * recorder. */
bool filter_shows_every_thread(const struct filter *filter)
{
    return filter->is_inferred && filter->has_exit_line;
}

static bool is_broad(const struct filter *filter)
{
    return filter->seen[SYSTEM_EXEC] && filter->seen[SYSTEM_OPEN] && filter->has_reads &&
           filter->has_writes;
}

static void infer_processes(const struct filter *filter)
{
    if (filter->seen[SYSTEM_SPAWN])
        return;

    /* execve is among the calls on files too, so it alone does not show %process. */
    if (!filter->seen[SYSTEM_EXEC])
        system_log_admit(filter->log, BLIND_NO_EXECS, BYTES_ABSENT);
    else if (filter->has_exit_line && !filter->has_exit_call)
        system_log_admit(filter->log, BLIND_SOME_EXECS, BYTES_ABSENT);
}

static void infer_files(const struct filter *filter)
{
    if (!filter->seen[SYSTEM_OPEN])
        system_log_admit(filter->log, BLIND_NO_FILES, BYTES_ABSENT);
    else if (filter->loading == LOADING_LACKS_PRELOAD)
        system_log_admit(filter->log, BLIND_DROPPED_LINES, BYTES_ABSENT);
    else if (!filter->seen[SYSTEM_PROBE] && !is_broad(filter))
        system_log_admit(filter->log, BLIND_SOME_FILES, BYTES_ABSENT);
}

/* A server that uses no socket leaves no network call. If closes are logged, one that did would
 * show. */
static void infer_network(const struct filter *filter)
{
    const bool *seen = filter->seen;
    bool has_peers = seen[SYSTEM_CONNECT] || seen[SYSTEM_ACCEPT];
    bool has_own_end = has_peers || seen[SYSTEM_BIND] || seen[SYSTEM_LISTEN];
    bool has_calls = has_own_end || seen[SYSTEM_SOCKET] || filter->has_socket_pair;
    bool hides_calls = (filter->has_unmade_socket && !seen[SYSTEM_SOCKET]) ||
                       (filter->has_connected_socket && !has_peers) ||
                       (filter->has_bound_socket && !has_own_end);

    if (!has_calls && !(is_broad(filter) && (seen[SYSTEM_CLOSE] || hides_calls)))
        system_log_admit(filter->log, BLIND_NO_SOCKETS, BYTES_ABSENT);
    else if (hides_calls)
        system_log_admit(filter->log, BLIND_SOME_SOCKETS, BYTES_ABSENT);
}

static void infer(const struct filter *filter)
{
    infer_processes(filter);
    infer_files(filter);
    infer_network(filter);

    if (!filter->has_reads || !filter->has_writes)
        system_log_admit(filter->log, BLIND_NO_BYTES, BYTES_ABSENT);
    if (is_broad(filter))
        system_log_assume(filter->log,
                          "The log does not record its filter. It is taken to hold every call "
                          "that it shows no sign of leaving out.");
}

void filter_finish(const struct filter *filter)
{
    if (!filter->has_events) {
        for (enum aspect aspect = ASPECT_PROCESS; aspect < ASPECT_COUNT; aspect++)
            coverage_lower(&filter->log->block->ceiling, aspect, EXTENT_NONE);
    } else if (filter->is_inferred) {
        infer(filter);
    }

    if (filter->has_child_signal && !filter->has_two_tasks)
        system_log_admit(filter->log, BLIND_UNFOLLOWED, BYTES_ABSENT);
}
