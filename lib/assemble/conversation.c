#include "assemble/conversation.h"

#include "base/memory.h"
#include "json/frame.h"

/* One direction of the server's standard input and output. */
struct message_channel {
    struct buffer pending;
    struct place began;
    int64_t announced_length;
    bool discarding; /* inside a message whose start is lost */
};

struct conversation {
    struct requests requests;
    struct pairing pairing;
    struct message_channel channels[SIDE_UNKNOWN];
    struct wire_scanner scanner;
};

struct conversation *conversation_new(struct block *block, bool eager)
{
    struct conversation *conversation = memory_new(sizeof *conversation);

    conversation->requests.block = block;
    conversation->pairing.requests = &conversation->requests;
    conversation->pairing.eager = eager;
    block->before_step = requests_announce;
    block->owner = &conversation->requests;
    return conversation;
}

void conversation_observe(struct conversation *conversation, struct conversation_observer observer)
{
    conversation->requests.observer = observer;
}

void conversation_take_message(struct conversation *conversation, const struct event *event)
{
    pairing_take_message(&conversation->pairing, event);
}

enum readiness conversation_readiness(struct conversation *conversation, const struct event *event)
{
    return pairing_readiness(&conversation->pairing, event);
}

static void set_own_fields(struct step *step, const struct wire *fields)
{
    WIRE_EACH_MEMBER (key, fields)
        step_set_payload(step, arena_copy(&step->arena, wire_text(key, &step->arena)).data,
                         key + 1);
}

void conversation_take_call(struct conversation *conversation, const struct event *event)
{
    const struct call_event *call = &event->call;
    struct bytes method = call->method.size ? call->method : BYTES("tools/call");
    struct request *request =
        request_open(&conversation->requests,
                     requests_connect(&conversation->requests, event, call->server, BYTES_ABSENT),
                     call->from == SIDE_SERVER ? SIDE_SERVER : SIDE_CLIENT, method, event);
    bool digests_only = conversation->requests.block->digests_only;
    struct keeping asked = {call->arguments_altered ? CONTENT_ALTERED : CONTENT_WHOLE,
                            digests_only};
    const struct reply reply = {
        call->result, call->error, call->outcome, call->error_type, {call->content, digests_only},
    };

    conversation->pairing.messages++;
    step_set_payload(&request->step, "id", call->id);
    step_set_text(&request->step, "tool", call->tool);

    if (!bytes_is(method, "tools/call"))
        call_set_params(&request->step, false, call->arguments, asked);
    else if (call->arguments)
        call_set_arguments(&request->step, call->arguments, asked);
    set_own_fields(&request->step, call->fields);

    request_enter_flight(&conversation->requests, request);
    request_answer(&conversation->requests, request, &reply, event);
}

void conversation_hang_up(struct conversation *conversation)
{
    if (conversation->requests.flights.hung_up)
        return;

    requests_notice_change(&conversation->requests);
    conversation->requests.flights.hung_up = true;
}

void conversation_set_tolerance(struct conversation *conversation, int64_t nanoseconds)
{
    conversation->requests.flights.tolerance = nanoseconds;
    conversation->requests.flights.attribution_holds = false;
}

const struct attribution *conversation_attribute(struct conversation *conversation,
                                                 struct moment when)
{
    return flights_attribute(&conversation->requests.flights, when);
}

bool conversation_has_begun(const struct conversation *conversation)
{
    return conversation->pairing.messages > 0;
}

/* Messages from the bytes on the server's standard input and output */

static struct event event_of(const struct message_channel *channel, enum side from,
                             struct moment when)
{
    return (struct event){
        .kind = EVENT_MESSAGE,
        .at = channel->began,
        .when = when,
        .message = {.from = from, .transport = BYTES("stdio")},
    };
}

/* Text that comes once the client has gone, and waits for no reply, cannot confuse it. */
static bool is_farewell(struct conversation *conversation, const struct event *like,
                        const struct frame *frame)
{
    return like->message.from == SIDE_SERVER && !frame_hides_a_message(frame) &&
           conversation_attribute(conversation, like->when)->phase == PHASE_SHUTDOWN &&
           conversation->requests.flights.last_call;
}

static void report(struct conversation *conversation, const struct event *like,
                   const struct frame *frame)
{
    const struct gap_event gap = {
        .kind = is_farewell(conversation, like, frame) ? "farewell" : frame->kind,
        .message = bytes_of(frame->cause),
        .payload = frame->text,
        .server = requests_connect(&conversation->requests, like, BYTES_ABSENT, BYTES_ABSENT)
                      ->server->label,
        .from = bytes_of(side_names[like->message.from]),
    };

    if (frame_hides_a_message(frame))
        coverage_lower(&conversation->requests.block->ceiling, ASPECT_PROTOCOL, EXTENT_PARTIAL);
    block_gap(conversation->requests.block, like->at, like->when, &gap);
}

static void take_line(struct conversation *conversation, enum side from, struct bytes line,
                      struct moment when)
{
    struct message_channel *channel = &conversation->channels[from];
    struct event event = event_of(channel, from, when);
    struct frame frame;

    while (line.size) {
        struct bytes before = line;

        if (!frame_take(&line, &conversation->scanner, &frame)) {
            if (frame_announced_length(before) > 0)
                channel->announced_length = frame_announced_length(before);
        } else if (frame.value) {
            channel->announced_length = 0;
            event.message.value = frame.value;
            conversation_take_message(conversation, &event);
        } else {
            report(conversation, &event, &frame);
        }
    }
}

static void take_pending(struct conversation *conversation, enum side from, struct moment when)
{
    struct message_channel *channel = &conversation->channels[from];

    take_line(conversation, from, buffer_bytes(&channel->pending), when);
    buffer_clear(&channel->pending);
}

/*
 * The value of a key among the members that a cut scan got through. A
 * container that the cut is in has no size yet, and nothing follows it.
 */
static const struct wire *find_before_cut(const struct wire_scanner *scanner,
                                          const struct wire *object, const char *name)
{
    const struct wire *end = scanner->values + scanner->count;

    if (!object || object->type != WIRE_OBJECT || object->size)
        return wire_get(object, name);

    for (const struct wire *key = object + 1; key + 1 < end; key += 1 + key[1].extent) {
        if (wire_is(key, name))
            return key + 1;
        if (!key[1].size)
            break;
    }
    return NULL;
}

static struct bytes whole_scalar(const struct wire *value, struct bytes text)
{
    bool is_whole = value && value->size && value->data + value->size < bytes_end(text);

    return is_whole ? wire_source(value) : BYTES_ABSENT;
}

/* Some SDKs put the id last. If only one request is open, the reply can only be to that one. */
static struct bytes only_open_id(const struct conversation *conversation, enum side replier)
{
    const struct request *request = conversation->requests.oldest;

    if (conversation->requests.open_count != 1 || request->from == replier)
        return BYTES_ABSENT;
    return step_json(&request->step, "id");
}

/* Writes a message that says no more than the start of a cut one does. */
static void write_stand_in(struct conversation *conversation, enum side from, struct bytes text,
                           struct buffer *out)
{
    struct wire_scanner *scanner = &conversation->scanner;
    size_t stop;

    if (wire_scan(scanner, text, &stop) != WIRE_CUT || !scanner->count)
        return;

    const struct wire *root = scanner->values;
    const struct wire *params = find_before_cut(scanner, root, "params");
    struct bytes id = whole_scalar(find_before_cut(scanner, root, "id"), text);
    struct bytes method = wire_source(find_before_cut(scanner, root, "method"));
    struct bytes name = whole_scalar(find_before_cut(scanner, params, "name"), text);

    if (method.size && id.size) {
        buffer_printf(out, "{\"id\":%.*s,\"method\":%.*s,\"params\":{%s%.*s}}", BYTES_PRINTF(id),
                      BYTES_PRINTF(method), name.size ? "\"name\":" : "", BYTES_PRINTF(name));
    } else if (find_before_cut(scanner, root, "result") ||
               find_before_cut(scanner, root, "error")) {
        id = id.size ? id : only_open_id(conversation, from);
        buffer_printf(out, "{\"id\":%.*s,\"%s\":{}}", BYTES_PRINTF(id),
                      find_before_cut(scanner, root, "result") ? "result" : "error");
    }
}

static void take_cut(struct conversation *conversation, enum side from, struct moment when,
                     const char *kind, const char *cause)
{
    struct message_channel *channel = &conversation->channels[from];
    struct event event = event_of(channel, from, when);
    const struct frame frame = {NULL, buffer_bytes(&channel->pending), kind, cause};
    struct buffer stand_in = {0};

    report(conversation, &event, &frame);
    write_stand_in(conversation, from, frame.text, &stand_in);

    event.message.value = wire_parse(&conversation->scanner, buffer_bytes(&stand_in));
    event.message.content = CONTENT_OMITTED;
    if (event.message.value) {
        conversation_take_message(conversation, &event);
    } else if (from == SIDE_CLIENT) {
        requests_notice_change(&conversation->requests);
        conversation->requests.flights.lost_request = true;
    }

    buffer_free(&stand_in);
    buffer_clear(&channel->pending);
    channel->discarding = true;
}

static void take_piece(struct conversation *conversation, enum side from, struct bytes piece,
                       bool ends_line, struct moment when)
{
    struct message_channel *channel = &conversation->channels[from];

    if (channel->discarding) {
        channel->discarding = !ends_line;
    } else if (ends_line && !channel->pending.size) {
        take_line(conversation, from, piece, when);
    } else {
        buffer_add(&channel->pending, piece);

        size_t size = channel->pending.size;

        if (ends_line || (channel->announced_length && size >= (size_t)channel->announced_length &&
                          bytes_ends(piece, "}")))
            take_pending(conversation, from, when);
        else if (size > WIRE_SIZE_LIMIT)
            take_cut(conversation, from, when, "limit", "a message is past the limit of 128 MiB");
    }
}

void conversation_take_bytes(struct conversation *conversation, enum side from, struct bytes data,
                             size_t lost, struct place at, struct moment when)
{
    struct message_channel *channel = &conversation->channels[from];

    conversation->pairing.in_wire_order = true;

    /* The bytes that the log left out most likely ended their message. */
    if (channel->discarding && bytes_starts(data, "{\""))
        channel->discarding = false;

    while (data.size) {
        size_t size = data.size;
        struct bytes piece = bytes_cut(&data, '\n');

        if (!channel->pending.size)
            channel->began = at;
        take_piece(conversation, from, piece, piece.size < size, when);
    }

    if (!lost || channel->discarding)
        return;

    if (!channel->pending.size)
        channel->began = at;
    take_cut(conversation, from, when, "truncated",
             "the log shows only the start of a message; record with strace -s 1048576");
}

void conversation_restart(struct conversation *conversation, struct moment when)
{
    struct requests *requests = &conversation->requests;

    for (enum side from = SIDE_CLIENT; from < SIDE_UNKNOWN; from++) {
        take_pending(conversation, from, when);
        conversation->channels[from].discarding = false;
    }

    while (requests->oldest)
        request_give_up(requests, requests->oldest, OUTCOME_UNANSWERED, (struct moment){0});

    requests_notice_change(requests);
    requests->flights.hung_up = requests->flights.lost_request = false;
    requests->flights.last_call = 0;
}

void conversation_finish(struct conversation *conversation)
{
    for (enum side from = SIDE_CLIENT; from < SIDE_UNKNOWN; from++) {
        take_pending(conversation, from, (struct moment){0});
        buffer_free(&conversation->channels[from].pending);
    }

    pairing_finish(&conversation->pairing);
    requests_finish(&conversation->requests);
    conversation->requests.block->before_step = NULL;
    wire_scanner_free(&conversation->scanner);
    free(conversation);
}
