/* Keeps track of a block's servers and calls, and shows each step to every group of rules. */
#include "judge/rules/checker.h"

#include "step/step.h"

enum {
    SERVER_LIMIT = 5000,
    OPEN_CALL_LIMIT = 20000,
};

/* In this order, since later groups read what earlier ones note on a call. */
static const struct rule_group *const groups[] = {
    &handshake_group,   &protocol_group,    &completion_group,    &listing_group, &shapes_group,
    &conformance_group, &hidden_text_group, &steering_text_group, &writes_group,  &claims_group,
    &refusals_group,    &audit_group,       &custom_group,
};

static bool has_made_up_calls(const struct step *run)
{
    const struct wire *steps = wire_get(wire_get(step_wire(run, "manifest"), "task"), "steps");

    WIRE_EACH_ELEMENT (step, steps) {
        if (wire_get(step, "made_up"))
            return true;
    }
    return false;
}

/* A log of the server's own requests, as the stand-in's, adds no message to the trace. */
static bool is_traced(struct step *run)
{
    WIRE_EACH_ELEMENT (format, step_wire(run, "formats")) {
        if (!wire_is(format, "strace") && !wire_is(format, "http"))
            return false;
    }
    return step_is(run, "format", "strace");
}

void checker_begin(struct checker *checker, struct step *run)
{
    checker->run = arena_copy(&checker->arena, step_head(run)->run);
    checker->is_followed = step_boolean(run, "follow", false);
    checker->is_picked = step_has(run, "picked");
    checker->is_unordered = step_boolean(run, "unordered", false);
    checker->is_traced = is_traced(run);
    checker->times_include_approval = step_is(run, "format", "claude-code");
    checker->is_made_up = has_made_up_calls(run);
    checker->window_is_deadline |= checker->is_followed;
}

struct tracked_server *checker_server(struct checker *checker)
{
    struct bytes label = step_head(checker->step)->server;

    if (!label.data)
        label = BYTES("server");

    /* Most recordings have one server, and comparing is cheaper than hashing. */
    struct tracked_server *server = checker->servers.newest ? checker->servers.newest->value : NULL;

    if (server && bytes_equal(server->label, label))
        return server;

    struct bytes key = memo_key(checker, NULL, 0, label);

    server = table_get(&checker->servers, key);
    if (server)
        return server;

    if (checker->servers.count == SERVER_LIMIT) {
        finding_unchecked(checker, finding_at(NOWHERE, SEVERAL_RULES),
                          "Only the first %d servers of a run are checked.", SERVER_LIMIT);
        return NULL;
    }

    server = memo_pack(sizeof *server, &label, 1);
    server->label = label;
    server->is_unordered = checker->is_unordered;
    server->protocol.first_id = -1;
    table_put(&checker->servers, key)->value = server;
    return server;
}

uint64_t checker_lost(const struct checker *checker, const struct tracked_server *server)
{
    return checker->lost > server->lost ? checker->lost : server->lost;
}

bool server_is_since(const struct tracked_server *server, const char *revision)
{
    return strcmp(server->revision, revision) >= 0;
}

bool server_is_before(const struct tracked_server *server, const char *revision)
{
    return server->revision[0] && !server_is_since(server, revision);
}

bool checker_is_stateless(const struct checker *checker, const struct tracked_server *server)
{
    return server_is_since(server, "2026-07-28") ||
           bytes_contains(checker->current->meta, "/protocolVersion\"");
}

struct tracked_call *checker_call(const struct checker *checker, int64_t number)
{
    struct tracked_call *call = table_get(&checker->open_calls, TABLE_KEY(number));

    return call ? call : memo_get(checker, MEMO_ENDED_CALLS, TABLE_KEY(number));
}

/* An audit record has only a summary, and a digest is made only of what the log kept whole. */
bool checker_knows_arguments(const struct checker *checker)
{
    const struct call *call = checker->current;

    if (!call->arguments.data)
        return bytes_is(call->argument_keys, "[]");

    return !call->audit.data && (call->arguments_digest.data || !call->content.data);
}

const struct wire *checker_arguments(struct checker *checker)
{
    struct bytes json = checker->current->arguments;

    if (!checker_knows_arguments(checker))
        return NULL;

    return step_scan(checker->step, json.data && !bytes_is(json, "null") ? json : BYTES("{}"));
}

bool checker_is_span(const struct checker *checker)
{
    const struct call *call = checker->current;

    return !call->reply_at.data && call->duration.literal.data && call->head.time.literal.data;
}

const struct wire *checker_result(struct checker *checker)
{
    return step_scan(checker->step, checker->current->result);
}

/* `room` has space for all that are taken. Only earlier calls count, so there are no cycles. */
static void take_causes(struct checker *checker, struct tracked_call *call,
                        const struct wire *causes, int64_t *room)
{
    call->causes = room;

    WIRE_EACH_ELEMENT (cause, causes) {
        int64_t number;

        if (call->cause_count == CAUSE_LIMIT || !wire_integer(wire_get(cause, "call"), &number) ||
            number >= call->number)
            continue;

        if (!call->cause_count)
            call->grade = grade_of(wire_text(wire_get(cause, "grade"), &checker->step->arena));
        if (wire_is(wire_get(cause, "via"), "result"))
            call->fed_by |= UINT64_C(1) << call->cause_count;
        room[call->cause_count++] = number;
    }
}

static struct tracked_call *call_new(struct checker *checker, struct tracked_server *server,
                                     int64_t number)
{
    const struct call *current = checker->current;
    struct bytes method = current->method;
    struct bytes tool = current->head.tool;
    bool is_tool = bytes_is(method, "tools/call") && tool.data;
    struct bytes texts[] = {is_tool ? tool : method.data ? method : BYTES(""), current->head.at};
    const struct wire *causes = step_scan(checker->step, current->causes);
    size_t cause_room = !causes ? 0 : causes->count < CAUSE_LIMIT ? causes->count : CAUSE_LIMIT;
    struct tracked_call *call =
        memo_pack(sizeof *call + cause_room * sizeof(int64_t), texts, COUNT_OF(texts));

    call->number = number;
    call->server = server;
    call->from = current->from == SIDE_SERVER ? SIDE_SERVER : SIDE_CLIENT;
    call->work = is_tool ? WORK_TOOL : method_does_work(method) ? WORK_OTHER : WORK_NONE;
    call->name = texts[0];
    call->at = texts[1];
    call->time = seconds_value(current->head.time);
    call->begun = checker->position;
    take_causes(checker, call, causes, (int64_t *)(call + 1));

    server->has_spoken |= call->from == SIDE_SERVER;
    return call;
}

/* The call must be in a table by now, so that a finding can follow its chain. */
static void show_request(struct checker *checker, struct tracked_call *call)
{
    for (size_t index = 0; index < COUNT_OF(groups); index++) {
        if (groups[index]->request)
            groups[index]->request(checker, call);
    }
}

static void take_request(struct checker *checker, struct tracked_server *server, int64_t number)
{
    struct table *open = &checker->open_calls;

    if (table_find(open, TABLE_KEY(number)))
        return;

    struct tracked_call *call = call_new(checker, server, number);

    table_put(open, TABLE_KEY(number))->value = call;
    show_request(checker, call);

    if (open->count > OPEN_CALL_LIMIT) {
        finding_unchecked(checker, at_request(call, SEVERAL_RULES),
                          "More than %d calls are open, so the oldest are forgotten.",
                          OPEN_CALL_LIMIT);
        free(table_remove(open, open->oldest));
    }
}

static void take_call(struct checker *checker, struct tracked_server *server, int64_t number)
{
    struct table *open = &checker->open_calls;
    struct table_entry *entry = table_find(open, TABLE_KEY(number));
    bool is_new = entry == NULL;
    struct tracked_call *call =
        is_new ? call_new(checker, server, number) : table_remove(open, entry);
    enum outcome outcome = checker->current->outcome;

    memo_put(checker, MEMO_ENDED_CALLS, TABLE_KEY(number), call);
    if (is_new)
        show_request(checker, call);

    call->ended = checker->position;
    server->has_spoken |= outcome != OUTCOME_UNANSWERED && outcome != OUTCOME_CANCELLED;

    for (size_t index = 0; index < COUNT_OF(groups); index++) {
        if (groups[index]->reply)
            groups[index]->reply(checker, call, outcome);
    }
}

static void take_server(struct tracked_server *server, struct step *step)
{
    struct bytes revision = step_text(step, "protocol");

    if (revision.size == sizeof server->revision - 1 && bytes_starts(revision, "20"))
        memcpy(server->revision, revision.data, revision.size);

    if (step_has(step, "transport"))
        server->is_http = !step_is(step, "transport", "stdio");
}

static void take_protocol(struct checker *checker, struct step *step)
{
    struct tracked_server *server = checker_server(checker);

    if (!server)
        return;

    if (step->type == STEP_REQUEST)
        take_request(checker, server, checker->current->head.call);
    else if (step->type == STEP_CALL)
        take_call(checker, server, checker->current->head.call);
    else if (step->type == STEP_SERVER)
        take_server(server, step);
    else
        server->has_spoken |= step_call(step)->from == SIDE_SERVER;
}

static void take_gap(struct checker *checker, struct step *gap)
{
    static const char *const losses[] = {"truncated", "limit", NULL};

    /* A transcript's broken line may have been a message, unless it stands above them all. */
    bool is_broken_line =
        step_is(gap, "kind", "not-understood") && !checker->is_traced && checker->servers.count;

    if (!is_broken_line && !bytes_among(step_text(gap, "kind"), losses))
        return;

    /* A line that could not be read may not have shown its label, and gets the default. */
    bool is_labelled = step_head(gap)->server.data && !bytes_is(step_head(gap)->server, "server");
    struct tracked_server *server = is_labelled ? checker_server(checker) : NULL;

    *(server ? &server->lost : &checker->lost) = checker->position;
}

void checker_take(struct checker *checker, struct step *step)
{
    checker->step = step;
    checker->current = step_call(step);
    checker->position++;

    switch (step->type) {
    case STEP_REQUEST:
    case STEP_CALL:
    case STEP_SERVER:
    case STEP_NOTIFY:
        take_protocol(checker, step);
        break;
    case STEP_PROCESS:
        checker->shows_launch |= checker->is_traced && !checker->servers.count &&
                                 step_process(step)->argv.data && !step_process(step)->parent;
        break;
    case STEP_GAP:
        take_gap(checker, step);
        break;
    default:
        break;
    }

    for (size_t index = 0; index < COUNT_OF(groups); index++) {
        if (groups[index]->step)
            groups[index]->step(checker, step);
    }
}

void checker_finish(struct checker *checker)
{
    for (size_t index = 0; index < COUNT_OF(groups); index++) {
        if (groups[index]->finish)
            groups[index]->finish(checker);
    }
}

void checker_free(struct checker *checker)
{
    for (size_t memo = 0; memo < MEMO_COUNT; memo++)
        table_free(&checker->memos[memo], free);

    free(checker->forgotten.slots);
    table_free(&checker->open_calls, free);
    table_free(&checker->servers, free);
    outcome_scratch_free(&checker->outcome);
    schema_report_free(&checker->report);
    step_free(&checker->finding);
    buffer_free(&checker->found);
    buffer_free(&checker->key);
    buffer_free(&checker->text);
    arena_free(&checker->arena);
}
