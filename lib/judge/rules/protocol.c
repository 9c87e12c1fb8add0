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
    {"farewell", RULE_STDOUT_POLLUTION},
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

static void raise_gap(struct checker *checker, struct step *gap,
                      const struct tracked_server *server, enum rule_code rule)
{
    const char *excuse = NULL;

    if (step_is(gap, "kind", "farewell"))
        excuse = "The client had already gone.";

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

    struct finding finding = at_step(checker, RULE_BATCH_FORBIDDEN);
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
        checker, minor_if(true, at_request(call, RULE_DUPLICATE_ID)),
        "The %s used the id %.*s again, which revisions up to 2025-11-25 forbid within a session.",
        side_names[call->from], BYTES_PRINTF(id));
}

/*
 * An error with no id is the proper answer to a message that could not be read. Once every request
 * has a reply of its own, and all were well-formed, it can only have answered a notification.
 */
static void check_unaddressed(struct checker *checker, struct tracked_server *server)
{
    struct finding finding = finding_at(NOWHERE, RULE_NOTIFICATION_REPLY);

    if (!server->protocol.unaddressed_at.data || server->protocol.open ||
        server->protocol.is_unaddressed_known || checker_lost(checker, server) ||
        checker->is_picked)
        return;

    server->protocol.is_unaddressed_known = true;
    finding.location.at = server->protocol.unaddressed_at;
    finding.location.server = server->label;
    finding_raise(checker, finding,
                  "The server answered a notification, with a reply that has no id.");
}

static void take_gap(struct checker *checker, struct step *gap, struct tracked_server *server)
{
    if (step_is(gap, "from", "client")) {
        server->protocol.is_unaddressed_known = true;
    } else if (step_is(gap, "kind", "unaddressed-reply") && server->protocol.was_notified &&
               !server->protocol.unaddressed_at.data && !server->is_http) {
        server->protocol.unaddressed_at = arena_copy(&checker->arena, step_head(gap)->at);
        check_unaddressed(checker, server);
    }

    for (size_t index = 0; index < COUNT_OF(gap_rules); index++) {
        if (!step_is(gap, "kind", gap_rules[index].kind))
            continue;

        /* The request's own line comes later, and would say the same again as a note. */
        server->protocol.has_reused_id |= gap_rules[index].rule == RULE_DUPLICATE_ID;
        raise_gap(checker, gap, server, gap_rules[index].rule);
    }
}

static void on_reply(struct checker *checker, struct tracked_call *call, enum outcome outcome)
{
    struct tracked_server *server = call->server;

    if (call->from != SIDE_CLIENT || outcome == OUTCOME_UNANSWERED || outcome == OUTCOME_CANCELLED)
        return;

    server->protocol.open--;
    check_unaddressed(checker, server);
}

static void on_request(struct checker *checker, struct tracked_call *call)
{
    struct tracked_server *server = call->server;

    server->protocol.open += call->from == SIDE_CLIENT;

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

    bool is_notification = step->type == STEP_NOTIFY && step_call(step)->from == SIDE_CLIENT;
    struct tracked_server *server =
        is_notification || step->type == STEP_GAP ? checker_server(checker) : NULL;

    if (server && is_notification)
        server->protocol.was_notified = true;
    else if (server)
        take_gap(checker, step, server);
}

const struct rule_group protocol_group = {on_request, on_reply, on_step, NULL};
