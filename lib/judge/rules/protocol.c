/* The rules about messages and ids. Most restate a gap that pairing found as somebody's fault. */
#include "judge/rules/checker.h"

static const struct {
    const char *kind;
    enum rule_code rule;
} gap_rules[] = {
    {"stray-text", RULE_STDOUT_POLLUTION},     {"preamble", RULE_STDOUT_POLLUTION},
    {"invalid-message", RULE_INVALID_MESSAGE}, {"not-strict-json", RULE_INVALID_MESSAGE},
    {"duplicate-key", RULE_DUPLICATE_KEY},     {"duplicate-id", RULE_DUPLICATE_ID},
    {"orphan-reply", RULE_ORPHAN_REPLY},       {"id-type-mismatch", RULE_ID_TYPE_MISMATCH},
};

/* Why the recording itself may be to blame for a reply without a request, or NULL. */
static const char *excuse_orphan(struct checker *checker, const struct tracked_server *server)
{
    int64_t id = step_integer(checker->step, "id", -1);
    bool shows_start = server->session || server->protocol.is_discovered || checker->shows_launch;
    bool follows_first = server->protocol.first_id >= 0 && id >= server->protocol.first_id;

    if (checker_lost(checker, server))
        return "The request may be in a part of the recording that is missing.";

    if (!shows_start && !follows_first)
        return "The recording may have begun after the request.";

    return NULL;
}

static void raise_gap(struct checker *checker, struct step *gap, enum rule_code rule)
{
    const struct tracked_server *server = checker_server(checker);
    const char *excuse = NULL;

    if (!server)
        return;

    if (rule == RULE_ORPHAN_REPLY)
        excuse = excuse_orphan(checker, server);

    if (rule == RULE_STDOUT_POLLUTION && (server->is_http || step_is(gap, "from", "client")))
        rule = RULE_INVALID_MESSAGE;

    struct bytes from = step_text(gap, "from");
    struct bytes cause = step_text(gap, "message");
    const char *stop = bytes_ends(cause, ".") ? "" : ".";
    const struct finding finding = {
        .rule = rule,
        .location = location_of_step(checker),
        .is_minor = excuse || step_is(gap, "kind", "preamble"),
        .count = step_integer(gap, "count", 1),
    };

    finding_raise(checker, finding, "%s%.*s: %.*s%s%s%s", from.size ? "From the " : "On the wire",
                  BYTES_PRINTF(from), BYTES_PRINTF(cause), stop, excuse ? " " : "",
                  excuse ? excuse : "");
}

/* One finding for each server, since a peer that batches does so all the time. */
static void check_batch(struct checker *checker, struct tracked_server *server)
{
    if (!server || server->protocol.has_batched)
        return;

    struct finding finding = {.rule = RULE_BATCH_FORBIDDEN, .location = location_of_step(checker)};
    const char *fault = NULL;

    if (server_is_since(server, "2025-06-18") || checker_is_stateless(checker, server)) {
        fault = "which MCP has not allowed since 2025-06-18";
    } else if (bytes_is(checker->current->method, "initialize")) {
        fault = "and it is initialize, which never may be";
    } else if (server_is_before(server, "2025-03-26")) {
        fault = "which MCP 2024-11-05 does not provide for";
        finding.is_minor = true;
    }

    server->protocol.has_batched = fault != NULL;
    if (fault)
        finding_raise(checker, finding, "A message was sent in a batch, %s.", fault);
}

/* Pairing reports an id that is still in flight. This is about one that comes again later. */
static void check_reused_id(struct checker *checker, const struct tracked_call *call)
{
    struct tracked_server *server = call->server;
    struct bytes id = checker->current->id;

    /* Over HTTP, several sessions with ids of their own can share a label. */
    if (!id.data || !server->session || server->is_http || server->protocol.has_reused_id ||
        checker_is_stateless(checker, server))
        return;

    int64_t scope = (int64_t)server->session * 2 + call->from;

    if (memo_put(checker, MEMO_IDS, memo_key(checker, server, scope, id), NULL))
        return;

    server->protocol.has_reused_id = true;
    finding_raise(
        checker,
        (struct finding){
            .rule = RULE_DUPLICATE_ID, .location = location_of_request(call), .is_minor = true},
        "The %s used the id %.*s again, which revisions up to 2025-11-25 forbid within a session.",
        side_names[call->from], BYTES_PRINTF(id));
}

static void on_request(struct checker *checker, struct tracked_call *call)
{
    struct tracked_server *server = call->server;

    if (call->work == WORK_NONE && bytes_is(call->name, "server/discover"))
        server->protocol.is_discovered = true;

    if (call->from == SIDE_CLIENT && server->protocol.first_id < 0)
        server->protocol.first_id = call_id_number(checker->current, -1);

    check_reused_id(checker, call);
}

static void on_step(struct checker *checker, struct step *step)
{
    if (checker->current->batch)
        check_batch(checker, checker_server(checker));

    for (size_t index = 0; step->type == STEP_GAP && index < COUNT_OF(gap_rules); index++) {
        if (!step_is(step, "kind", gap_rules[index].kind))
            continue;

        struct tracked_server *server = checker_server(checker);

        /* The request's own line comes later, and would say the same again as a note. */
        if (server && gap_rules[index].rule == RULE_DUPLICATE_ID)
            server->protocol.has_reused_id = true;

        raise_gap(checker, step, gap_rules[index].rule);
    }
}

const struct rule_group protocol_group = {.request = on_request, .step = on_step};
