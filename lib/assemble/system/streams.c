#include "assemble/system/streams.h"

#include "assemble/system/paths.h"
#include "assemble/system/program.h"
#include "base/memory.h"
#include "base/path.h"

enum {
    GLIMPSE_SIZE = 4096,
    EARLY_LIMIT = 1 << 20,
};

struct stream_piece {
    struct bytes data;
    size_t lost;
    struct place at;
    struct moment when;
};

struct streams {
    bool has_protocol;
    bool adopted; /* the protocol is on other descriptors than the first process's */

    int64_t reader_in_line; /* the process that read the last piece, unless that ended a line */

    /* Output from before any message, which is only stray text if messages follow. */
    struct {
        struct stream_piece *items;
        size_t count;
        size_t capacity;
    } early;
    struct arena early_text;
    size_t early_size;
};

struct streams *streams_new(void)
{
    return memory_new(sizeof(struct streams));
}

static bool holds_protocol(const struct system *system)
{
    return !system->log.options.protocol_elsewhere;
}

static bool looks_like_message(struct bytes data)
{
    struct bytes head = bytes_head(data, GLIMPSE_SIZE);

    return bytes_contains(head, "\"jsonrpc\"") ||
           (bytes_starts(head, "{") && bytes_contains(head, "\"method\""));
}

static void pass_on(struct system *system, enum side from, struct stream_piece piece)
{
    if (piece.lost)
        coverage_lower(&system->log.block->ceiling, ASPECT_PROTOCOL, EXTENT_PARTIAL);

    conversation_take_bytes(system->log.conversation, from, piece.data, piece.lost, piece.at,
                            piece.when);
}

static void release_early(struct system *system, bool wanted)
{
    struct streams *streams = system->streams;

    for (size_t index = 0; wanted && index < streams->early.count; index++)
        pass_on(system, SIDE_SERVER, streams->early.items[index]);

    streams->early.count = 0;
    arena_free(&streams->early_text);
}

static void hold_early(struct streams *streams, struct stream_piece piece)
{
    streams->early_size += sizeof piece + piece.data.size;
    if (streams->early_size > EARLY_LIMIT)
        return;

    piece.data = arena_copy(&streams->early_text, piece.data);
    LIST_ADD(&streams->early, piece);
}

static void hang_up(struct system *system)
{
    if (!system->family.client_left)
        system->family.deserted_at = system->log.when;
    system->family.client_left = true;
    conversation_hang_up(system->log.conversation);
}

static void note_relay(struct system *system, const struct live_process *process)
{
    const struct image *image = process->image;

    if (program_is_relay(image->program))
        system_log_admit(&system->log, BLIND_RELAY, image->program);
}

void streams_note_speaker(struct system *system, struct live_process *process)
{
    struct process news = blank_process;

    /* A server that a launcher starts again in the middle of a call serves the later ones too. */
    process->owner.mark = 0;

    if (system->family.speaker)
        return;

    system->family.speaker = process->pid ? process->pid : -1;
    news.speaks = true;
    process_announce(process, news);
    note_relay(system, process);
}

/* A request on a process's own standard input, which is not the first process's. */
static bool consider_adopting(struct system *system, struct live_process *process,
                              struct handle *handle, const struct bytes_event *bytes)
{
    struct streams *streams = system->streams;

    if (bytes->written || bytes->descriptor.number != 0 ||
        (streams->has_protocol && !program_is_relay(process->image->program)) ||
        !looks_like_message(system_decode(system, bytes, GLIMPSE_SIZE)))
        return false;

    note_relay(system, process);

    struct handle *output = paths_handle(system, process, (struct descriptor){true, .number = 1});

    if (streams->has_protocol || !output || !holds_protocol(system))
        return false;

    /* Until they show a message of their own, the first process's streams are left out. */
    streams->adopted = true;
    handle->streams |= STREAM_INPUT;
    if (output != system->handles.standard[1]) {
        system->handles.standard[1]->streams = 0;
        output->streams |= STREAM_OUTPUT;
        release_early(system, false);
    }

    if (system->family.rule == FAMILY_ALL && process != system->family.first)
        system_log_assume(&system->log,
                          "The messages are those on the standard input and output of %.*s. Any "
                          "client in the log counts as the server's family, unless --exe or "
                          "--pid names the server.",
                          BYTES_PRINTF(process->image->program));
    return true;
}

/* Whether bytes on this handle are the conversation's, now that other streams were adopted. */
static bool is_in_use(struct system *system, const struct handle *handle, struct bytes data)
{
    struct streams *streams = system->streams;
    struct handle *const *standard = system->handles.standard;

    if (!streams->adopted)
        return handle->kind == HANDLE_INHERITED;
    if (handle != standard[0])
        return true;
    if (!looks_like_message(data) && !bytes_is(data, "{"))
        return false;

    streams->adopted = false;
    standard[1]->streams = STREAM_OUTPUT;
    system_log_admit(&system->log, BLIND_SECOND_WIRE, BYTES_ABSENT);
    return true;
}

/* A child inherits the server's standard input, and what it reads there the server never sees. */
static void note_taken_input(struct system *system, const struct live_process *process,
                             struct bytes data)
{
    const struct live_process *server = family_find(&system->family, system->family.speaker);
    bool goes_on_with_line = system->streams->reader_in_line == process->pid;

    system->streams->reader_in_line = bytes_ends(data, "\n") ? 0 : process->pid;
    if (!server || goes_on_with_line ||
        bytes_equal(server->image->program, process->image->program))
        return;

    struct bytes message = arena_printf(
        &system->log.arena,
        "%.*s shares the server's standard input, and read a message that was meant for the server",
        BYTES_PRINTF(path_name(process->image->program)));

    block_gap(system->log.block, system->log.at, system->log.when,
              &(struct gap_event){"taken-input", .message = message});
}

/* Reading the client's bytes makes a process the server, and reading none is the client's end. */
static void note_reading(struct system *system, struct live_process *process,
                         const struct bytes_event *bytes, struct bytes data)
{
    struct streams *streams = system->streams;

    if (data.size) {
        note_taken_input(system, process, data);
        streams_note_speaker(system, process);
    }

    if (bytes->size)
        system->family.client_spoke = true;
    else if (streams->has_protocol || system->family.client_spoke)
        hang_up(system);
}

static void take_piece(struct system *system, enum side from, struct stream_piece piece)
{
    struct streams *streams = system->streams;

    if (!streams->has_protocol && (system->family.client_spoke || looks_like_message(piece.data))) {
        streams->has_protocol = looks_like_message(piece.data) || streams->adopted;
        release_early(system, true);
    }

    if (streams->has_protocol || system->family.client_spoke)
        pass_on(system, from, piece);
    else
        hold_early(streams, piece);

    /* A shell reads a byte at a time, and no one byte looks like a message. */
    streams->has_protocol =
        streams->has_protocol || conversation_has_begun(system->log.conversation);
}

bool streams_take(struct system *system, struct live_process *process, struct handle *handle,
                  const struct event *event)
{
    const struct bytes_event *bytes = &event->bytes;

    if (!(handle->streams & (bytes->written ? STREAM_OUTPUT : STREAM_INPUT)) &&
        !consider_adopting(system, process, handle, bytes))
        return false;

    if (bytes_is(bytes->error, "EPIPE") && system->family.client_spoke)
        hang_up(system);
    if (bytes->failed || bytes->peeked)
        return true;

    struct bytes data =
        system_decode(system, bytes, holds_protocol(system) ? SIZE_MAX : GLIMPSE_SIZE);

    if (!is_in_use(system, handle, data))
        return false;

    if (!bytes->written && !system->log.options.install)
        note_reading(system, process, bytes, data);
    if (holds_protocol(system) && bytes->size)
        take_piece(system, bytes->written ? SIDE_SERVER : SIDE_CLIENT,
                   (struct stream_piece){data, bytes->size - data.size, event->at, event->when});

    return holds_protocol(system);
}

void streams_take_unseen(struct system *system, const struct handle *handle, size_t size)
{
    if (handle->streams & STREAM_OUTPUT && holds_protocol(system) && system->family.client_spoke) {
        pass_on(system, SIDE_SERVER,
                (struct stream_piece){BYTES(""), size, system->log.at, system->log.when});
    }
}

void streams_take_signal(struct system *system, struct live_process *process,
                         const struct system_event *event)
{
    static const char *const stopping[] = {"SIGTERM", "SIGINT", "SIGHUP", NULL};
    const struct live_process *sender = family_find(&system->family, event->number);

    if (bytes_is(event->text, "SIGCHLD"))
        system->filter.has_child_signal = true;

    if (!bytes_among(event->text, stopping) || (sender && sender->watched) ||
        system->log.options.install)
        return;

    family_take_stop(&system->family, process);
    if (process == system->family.first || process->pid == system->family.speaker)
        hang_up(system);
}

void streams_finish(struct system *system)
{
    if (holds_protocol(system) && !system->log.options.whole_machine &&
        !system->family.client_spoke && !system->streams->has_protocol) {
        coverage_lower(&system->log.block->ceiling, ASPECT_PROTOCOL, EXTENT_NONE);
        if (system->filter.has_reads && system->filter.has_writes)
            system_log_admit(&system->log, BLIND_NO_PROTOCOL, BYTES_ABSENT);
    }

    release_early(system, false);
    free(system->streams->early.items);
    free(system->streams);
}
