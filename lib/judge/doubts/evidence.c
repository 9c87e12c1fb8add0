#include "judge/doubts/evidence.h"

#include "base/memory.h"
#include "input/formats.h"
#include "judge/doubts.h"
#include "step/brief.h"
#include "step/vocabulary.h"

enum {
    DETAIL_LIMIT = 500,
    DOUBTS_OF_A_KIND = 3,
    SERVER_LIMIT = 5000,
};

/* A server need not know templates, even if it has resources. */
static const struct {
    const char *method;
    const char *capability;
    bool is_optional;
} lists[] = {
    {"tools/list", "tools", false},
    {"prompts/list", "prompts", false},
    {"resources/list", "resources", false},
    {"resources/templates/list", "resources", true},
};

/* A failure that a later success makes good. Calls are numbered in the order of their requests. */
struct attempts {
    int64_t last_success;
    int64_t last_failure;
    json_t *doubt;
};

struct server {
    json_t *capabilities; /* NULL until it has declared them */
    struct attempts handshake;
    struct attempts lists[COUNT_OF(lists)];
};

/* Noting doubts */

static json_t *describe(struct evidence *evidence, struct step *step)
{
    json_t *doubt = json_object();
    struct buffer detail = {0};

    brief_text(&detail, buffer_bytes(&evidence->text), DETAIL_LIMIT);
    if (detail.size)
        tree_set_text(doubt, "detail", buffer_bytes(&detail));
    if (step)
        tree_set_text(doubt, "at", step_text(step, step_has(step, "reply_at") ? "reply_at" : "at"));

    buffer_clear(&evidence->text);
    buffer_free(&detail);
    return doubt;
}

json_t *doubt_find_alike(const json_t *list, const json_t *doubt)
{
    size_t index;
    json_t *other;

    json_array_foreach (list, index, other) {
        if (bytes_equal(tree_get_text(other, "kind"), tree_get_text(doubt, "kind")) &&
            bytes_equal(tree_get_text(other, "server"), tree_get_text(doubt, "server")) &&
            bytes_equal(tree_get_text(other, "detail"), tree_get_text(doubt, "detail")))
            return other;
    }
    return NULL;
}

/* Takes over `doubt`. */
static void keep(json_t **list, json_t *doubt)
{
    if (!*list)
        *list = json_array();
    if (json_array_size(*list) < DOUBTS_OF_A_KIND && !doubt_find_alike(*list, doubt))
        json_array_append(*list, doubt);
    json_decref(doubt);
}

void evidence_note(struct evidence *evidence, enum doubt_kind kind, struct step *step)
{
    keep(&evidence->found[kind], describe(evidence, step));
}

static void note_text(struct evidence *evidence, enum doubt_kind kind, struct bytes detail)
{
    buffer_set(&evidence->text, detail);
    evidence_note(evidence, kind, NULL);
}

static void note_each(struct evidence *evidence, enum doubt_kind kind, const json_t *list)
{
    for (size_t index = 0; index < json_array_size(list); index++)
        keep(&evidence->found[kind], json_incref(json_array_get(list, index)));
}

/* The manifest */

static json_t *manifest_part(const struct evidence *evidence, const char *section, const char *key)
{
    return json_object_get(json_object_get(evidence->manifest, section), key);
}

bool task_step_passed_unexpectedly(const json_t *step)
{
    const json_t *expected = json_object_get(step, "expected");

    for (size_t index = 0; index < json_array_size(expected); index++) {
        if (bytes_is(tree_text(json_array_get(expected, index)), "ok"))
            return false;
    }
    return json_is_false(json_object_get(step, "met")) &&
           bytes_is(tree_get_text(step, "outcome"), "ok");
}

bool task_expected_silence(const json_t *steps)
{
    size_t index;
    const json_t *step;

    json_array_foreach (steps, index, step) {
        if (json_is_true(json_object_get(step, "met")) &&
            bytes_is(tree_get_text(step, "outcome"), "unanswered"))
            return true;
    }
    return false;
}

/* A success where the task expected a refusal is for review, and no doubt. */
static void read_task(struct evidence *evidence)
{
    size_t index;
    const json_t *step;

    json_array_foreach (manifest_part(evidence, "task", "steps"), index, step) {
        const json_t *met = json_object_get(step, "met");

        evidence->has_success |= json_is_true(met);
        if (json_is_false(met) && !task_step_passed_unexpectedly(step))
            evidence_note(evidence, DOUBT_TASK, NULL);
    }
}

void evidence_begin(struct evidence *evidence, json_t *manifest)
{
    evidence->manifest = json_incref(manifest);

    const json_t *stopped = manifest_part(evidence, "capture", "stopped");
    const json_t *problem = manifest_part(evidence, "ending", "problem");

    if (stopped || json_is_false(json_object_get(manifest, "complete")))
        note_text(evidence, DOUBT_STOPPED, tree_text(stopped));
    if (problem)
        note_text(evidence, DOUBT_FAILED, tree_text(problem));

    read_task(evidence);
}

/* Calls */

/* Past the limit, servers are judged as one. */
static struct server *server_of(struct evidence *evidence, struct step *step)
{
    struct table *servers = &evidence->servers;
    struct bytes label = bytes_head(step_json(step, "server"), DETAIL_LIMIT);
    struct table_entry *entry = servers->newest;

    if (!entry || !bytes_equal(entry->key, label))
        entry = servers->count < SERVER_LIMIT || table_find(servers, label)
                    ? table_put(servers, label)
                    : servers->newest;
    if (!entry->value)
        entry->value = memory_new(sizeof(struct server));

    return entry->value;
}

static void take_server(struct evidence *evidence, struct step *step)
{
    struct server *server = server_of(evidence, step);
    json_t *declared = step_tree(step, "capabilities");

    if (!declared)
        return;

    json_decref(server->capabilities);
    server->capabilities = json_object();
    for (size_t index = 0; index < COUNT_OF(lists); index++) {
        if (json_object_get(declared, lists[index].capability))
            json_object_set_new(server->capabilities, lists[index].capability, json_true());
    }
    json_decref(declared);
}

static void write_fate(struct buffer *out, struct step *call, enum outcome outcome)
{
    struct bytes server = step_text(call, "server");

    buffer_add(out, brief_label(call));
    if (server.size && !bytes_is(server, "server"))
        buffer_printf(out, " of %.*s", BYTES_PRINTF(server));

    if (outcome == OUTCOME_OK) {
        buffer_add_string(out, " gave no list");
    } else if (!outcome_is_failure(outcome)) {
        buffer_add_string(out, outcome == OUTCOME_CANCELLED ? " was cancelled" : " got no reply");
    } else {
        buffer_add_string(out, " failed with \"");
        brief_failure(out, call);
        buffer_add_byte(out, '"');
    }
}

static void note_success(struct attempts *attempts, struct step *call)
{
    int64_t number = step_integer(call, "call", 1);

    if (number > attempts->last_success)
        attempts->last_success = number;
}

static void note_failure(struct evidence *evidence, struct attempts *attempts, struct step *call,
                         enum outcome outcome)
{
    int64_t number = step_integer(call, "call", 1);

    if (number < attempts->last_failure)
        return;

    write_fate(&evidence->text, call, outcome);
    json_decref(attempts->doubt);
    attempts->doubt = describe(evidence, call);
    attempts->last_failure = number;
}

/* Clients ask for lists that a server never declared, and servers forget to declare their tools. */
static bool owes_list(const struct server *server, size_t list, struct step *call)
{
    bool is_unknown_method = step_is(call, "error_type", "-32601");

    if (json_object_get(server->capabilities, lists[list].capability))
        return !is_unknown_method || !lists[list].is_optional;

    return !is_unknown_method && (!server->capabilities || step_is(call, "method", "tools/list"));
}

/* Some SDKs write null for an empty list, which is only suspect for tools. */
static bool holds_no_list(struct step *call)
{
    return step_is(call, "method", "tools/list") && step_has(call, "result_digest") &&
           !step_has(call, "whole") && step_integer(call, "listed", 1) == 0;
}

static void take_list(struct evidence *evidence, struct server *server, struct step *call,
                      enum outcome outcome)
{
    bool was_answered = outcome == OUTCOME_OK || outcome == OUTCOME_ANSWERED;

    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        if (!step_is(call, "method", lists[list].method))
            continue;

        if (was_answered && !holds_no_list(call))
            note_success(&server->lists[list], call);
        else if (owes_list(server, list, call))
            note_failure(evidence, &server->lists[list], call, outcome);
    }
}

/* An excerpt begins after the handshake, so any reply to another request shows that there was one.
 */
static void take_handshake(struct evidence *evidence, struct attempts *handshake, struct step *call,
                           enum outcome outcome)
{
    bool is_initialize = step_is(call, "method", "initialize");
    bool is_greeting = is_initialize || step_is(call, "method", "server/discover");
    bool is_silence = outcome == OUTCOME_UNANSWERED || outcome == OUTCOME_CANCELLED;
    bool is_refusal = outcome == OUTCOME_PROTOCOL_ERROR && (is_greeting || handshake->doubt);

    if (!is_silence && !is_refusal)
        note_success(handshake, call);
    else if (is_initialize || (!handshake->last_success && !handshake->doubt))
        note_failure(evidence, handshake, call, outcome);
}

static void take_call(struct evidence *evidence, struct step *call)
{
    enum outcome outcome = vocabulary_find(outcome_names, step_text(call, "outcome"));

    evidence->has_calls = true;
    if (step_is(call, "from", "server"))
        return;

    struct server *server = server_of(evidence, call);

    if (!step_has(call, "audit"))
        take_handshake(evidence, &server->handshake, call, outcome);

    if (!method_does_work(step_text(call, "method"))) {
        take_list(evidence, server, call, outcome);
    } else if (outcome == OUTCOME_OK) {
        evidence->has_success = true;
    } else if (outcome == OUTCOME_UNANSWERED && !evidence->found[DOUBT_UNANSWERED] &&
               !task_expected_silence(manifest_part(evidence, "task", "steps"))) {
        buffer_add(&evidence->text, brief_label(call));
        evidence_note(evidence, DOUBT_UNANSWERED, call);
    }
}

/* Processes and gaps */

/* A client may end its server with a signal, which a launcher passes on as 128 plus its number. */
static bool write_bad_ending(struct buffer *out, struct bytes signal, int64_t status)
{
    static const char *const stopping[] = {"SIGHUP", "SIGINT", "SIGTERM", NULL};

    if (signal.size ? bytes_among(signal, stopping)
                    : status == 0 || status == 129 || status == 130 || status == 143)
        return false;

    if (signal.size)
        buffer_printf(out, "it was killed by %.*s", BYTES_PRINTF(signal));
    else
        buffer_printf(out, "its exit status was %lld", (long long)status);
    return true;
}

static void take_process(struct evidence *evidence, struct step *step)
{
    int64_t pid = step_integer(step, "pid", 0);

    if (step_is(step, "phase", "install"))
        return;

    if (!evidence->head)
        evidence->head = pid;
    if (step_boolean(step, "speaks", false))
        evidence->speaker = pid;

    if (!evidence->death && (pid == evidence->head || pid == evidence->speaker) &&
        write_bad_ending(&evidence->text, step_text(step, "signal"),
                         step_integer(step, "status", 0))) {
        evidence->death = describe(evidence, step);
        evidence->died_first = !step_boolean(step, "client_left", true);
    }
}

/* A client's log that shortens a long message still shows its call, and quotes no remains. */
static bool is_shortened_message(const struct step *gap)
{
    return step_has(gap, "server") && !step_has(gap, "from") && !step_has(gap, "payload");
}

static void take_gap(struct evidence *evidence, struct step *gap)
{
    struct bytes kind = step_text(gap, "kind");

    if (bytes_is(kind, "unchecked") && step_has(gap, "rule"))
        buffer_printf(&evidence->text, "%.*s: ", BYTES_PRINTF(step_text(gap, "rule")));
    buffer_add(&evidence->text, step_text(gap, "message"));

    if (bytes_is(kind, "unchecked") && !step_boolean(gap, "minor", false))
        evidence_note(evidence, DOUBT_UNCHECKED, gap);
    else if (bytes_is(kind, "limit") && step_has(gap, "at"))
        evidence_note(evidence, DOUBT_UNSEEN, gap);
    else if (bytes_is(kind, "unseen"))
        keep(&evidence->blind_spots, describe(evidence, gap));
    else if (bytes_is(kind, "not-understood") ||
             (bytes_is(kind, "truncated") && !is_shortened_message(gap)))
        keep(&evidence->losses, describe(evidence, gap));

    buffer_clear(&evidence->text);
}

void evidence_take(struct evidence *evidence, struct step *step)
{
    if (step->type == STEP_SERVER)
        take_server(evidence, step);
    else if (step->type == STEP_CALL)
        take_call(evidence, step);
    else if (step->type == STEP_REQUEST)
        evidence->has_calls = true;
    else if (step->type == STEP_PROCESS)
        take_process(evidence, step);
    else if (step->type == STEP_GAP)
        take_gap(evidence, step);
}

/* The end of a run */

static void judge_attempts(struct evidence *evidence, enum doubt_kind kind,
                           const struct attempts *attempts)
{
    if (attempts->doubt && attempts->last_failure > attempts->last_success)
        keep(&evidence->found[kind], json_incref(attempts->doubt));
}

static void judge_servers(struct evidence *evidence)
{
    TABLE_EACH (entry, &evidence->servers) {
        const struct server *server = entry->value;

        judge_attempts(evidence, DOUBT_HANDSHAKE, &server->handshake);
        for (size_t list = 0; list < COUNT_OF(lists); list++)
            judge_attempts(evidence, DOUBT_LIST, &server->lists[list]);
    }

    /* Our own recorder cannot have missed the messages. */
    if (evidence->manifest && !evidence->has_calls)
        evidence_note(evidence, DOUBT_HANDSHAKE, NULL);
}

/* Where we were the client, the manifest's `problem` says whether the server went first. */
static void judge_ending(struct evidence *evidence)
{
    if (bytes_is(tree_get_text(evidence->manifest, "mode"), "driven"))
        return;

    if (!evidence->death &&
        write_bad_ending(&evidence->text, tree_text(manifest_part(evidence, "ending", "signal")),
                         json_integer_value(manifest_part(evidence, "ending", "status"))))
        evidence->death = describe(evidence, NULL);

    bool left_work = evidence->found[DOUBT_UNANSWERED] || evidence->found[DOUBT_HANDSHAKE] ||
                     !evidence->has_calls;

    if (evidence->death && (evidence->died_first || left_work))
        keep(&evidence->found[DOUBT_DIED], json_incref(evidence->death));
}

/* Such a log is partial at its best, since it holds only the kinds of call that were asked for. */
static bool is_of_whole_machine(const json_t *end)
{
    size_t index;
    const json_t *source;

    json_array_foreach (json_object_get(end, "sources"), index, source) {
        const char *name = tree_get_text(source, "format").data;
        const struct format *format = name ? format_named(name) : NULL;

        if (format && format->whole_machine)
            return true;
    }
    return false;
}

static enum extent extent_of(const json_t *end, enum aspect aspect)
{
    struct bytes name = tree_get_text(json_object_get(end, "coverage"), aspect_names[aspect]);
    unsigned extent = vocabulary_find(extent_names, name);

    return extent <= EXTENT_FULL ? extent : EXTENT_NONE;
}

static void note_unseen(struct evidence *evidence, enum aspect aspect, enum extent extent)
{
    note_each(evidence, DOUBT_UNSEEN, evidence->blind_spots);
    note_each(evidence, DOUBT_UNSEEN, evidence->losses);
    if (evidence->found[DOUBT_UNSEEN])
        return;

    buffer_printf(&evidence->text, "its %s coverage is %s", aspect_names[aspect],
                  extent_names[extent]);
    evidence_note(evidence, DOUBT_UNSEEN, NULL);
}

/* A transcript never promised effects. A log that shows some of them has to show them all. */
static void judge_coverage(struct evidence *evidence, const json_t *end, const json_t *own)
{
    bool sees_effects = false;

    for (enum aspect aspect = ASPECT_PROCESS; aspect < ASPECT_COUNT; aspect++)
        sees_effects |= extent_of(own, aspect) != EXTENT_NONE;

    bool is_trace = sees_effects && !is_of_whole_machine(end);
    bool holds_messages = is_trace && !json_is_true(json_object_get(end, "joined"));

    for (enum aspect aspect = ASPECT_PROCESS; sees_effects && aspect < ASPECT_COUNT; aspect++) {
        enum extent extent = extent_of(own, aspect);

        if (extent == EXTENT_NONE ||
            (extent == EXTENT_PARTIAL && (is_trace || evidence->losses || evidence->blind_spots)))
            note_unseen(evidence, aspect, extent);
    }

    if (extent_of(own, ASPECT_PROTOCOL) == EXTENT_PARTIAL && holds_messages)
        note_unseen(evidence, ASPECT_PROTOCOL, EXTENT_PARTIAL);
    else if (extent_of(own, ASPECT_PROTOCOL) == EXTENT_PARTIAL)
        note_each(evidence, DOUBT_UNSEEN, evidence->losses);

    if (!sees_effects)
        evidence_note(evidence, DOUBT_NO_EFFECTS, NULL);
}

void evidence_end(struct evidence *evidence, const json_t *end, const json_t *own)
{
    if (json_is_true(json_object_get(own, "empty")))
        evidence_note(evidence, DOUBT_EMPTY, NULL);
    if (!evidence->has_calls)
        evidence_note(evidence, DOUBT_NO_PROTOCOL, NULL);

    judge_servers(evidence);
    judge_ending(evidence);
    judge_coverage(evidence, end, own);
}

static void free_server(void *value)
{
    struct server *server = value;

    for (size_t list = 0; list < COUNT_OF(lists); list++)
        json_decref(server->lists[list].doubt);
    json_decref(server->handshake.doubt);
    json_decref(server->capabilities);
    free(server);
}

void evidence_free(struct evidence *evidence)
{
    for (enum doubt_kind kind = 0; kind < DOUBT_COUNT; kind++)
        json_decref(evidence->found[kind]);

    json_decref(evidence->manifest);
    json_decref(evidence->death);
    json_decref(evidence->losses);
    json_decref(evidence->blind_spots);
    table_free(&evidence->servers, free_server);
    buffer_free(&evidence->text);
    *evidence = (struct evidence){0};
}
