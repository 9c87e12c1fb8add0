#include "judge/doubt_finder.h"

#include "base/memory.h"
#include "input/formats.h"
#include "step/brief.h"
#include "step/outcome.h"
#include "step/request.h"
#include "step/step.h"

enum {
    DETAIL_LIMIT = 500,
    DOUBTS_OF_A_KIND = 3,
    SERVER_LIMIT = 5000,
};

static const struct {
    const char *method;
    const char *capability;
} lists[] = {
    {"tools/list", "tools"},
    {"prompts/list", "prompts"},
    {"resources/list", "resources"},
    {"resources/templates/list", "resources"},
};

/* A failure that a later success makes good. Calls are numbered in the order of their requests. */
struct attempts {
    int64_t last_success;
    int64_t last_failure;
    json_t *doubt;
};

struct server_attempts {
    json_t *capabilities; /* NULL until it has declared them */
    struct attempts handshake;
    struct attempts lists[COUNT_OF(lists)];
};

/* Noting doubts */

static json_t *describe(struct doubt_finder *finder, struct step *step)
{
    json_t *doubt = json_object();
    struct buffer detail = {0};

    brief_text(&detail, buffer_bytes(&finder->text), DETAIL_LIMIT);
    if (detail.size)
        tree_set_text(doubt, "detail", buffer_bytes(&detail));
    if (step)
        tree_set_text(doubt, "at",
                      step_call(step)->reply_at.data ? step_call(step)->reply_at
                                                     : step_head(step)->at);

    buffer_clear(&finder->text);
    buffer_free(&detail);
    return doubt;
}

json_t *doubt_find_alike(const json_t *list, const json_t *doubt)
{
    TREE_EACH (other, list) {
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

void doubt_finder_note(struct doubt_finder *finder, enum doubt_kind kind, struct step *step)
{
    keep(&finder->found[kind], describe(finder, step));
}

static void note_text(struct doubt_finder *finder, enum doubt_kind kind, struct bytes detail)
{
    buffer_set(&finder->text, detail);
    doubt_finder_note(finder, kind, NULL);
}

static void note_each(struct doubt_finder *finder, enum doubt_kind kind, const json_t *list)
{
    for (size_t index = 0; index < json_array_size(list); index++)
        keep(&finder->found[kind], json_incref(json_array_get(list, index)));
}

/* The manifest */

static json_t *manifest_part(const struct doubt_finder *finder, const char *section,
                             const char *key)
{
    return json_object_get(json_object_get(finder->manifest, section), key);
}

static bool was_exercised(const struct doubt_finder *finder, const json_t *step)
{
    struct buffer id = {0};
    bool sent_request =
        task_step_write_id(&id, step) && table_find(&finder->senders, buffer_bytes(&id));

    buffer_free(&id);
    return task_step_exercised(step, sent_request);
}

/* A resource that could be read is no ground for passing a server whose tools all refused. */
static void judge_missed_tools(struct doubt_finder *finder, const struct table *exercised)
{
    const char *tool;
    const json_t *reason;

    if (exercised->count && !json_is_true(manifest_part(finder, "task", "require_all")))
        return;

    json_object_foreach (manifest_part(finder, "task", "missed"), tool, reason) {
        if (!table_find(exercised, bytes_of(tool)))
            buffer_printf(&finder->text, "%s%s", finder->text.size ? ", " : "", tool);
    }
    if (finder->text.size)
        doubt_finder_note(finder, DOUBT_UNEXERCISED, NULL);
}

/* A success where the task expected a refusal is for review, and no doubt. */
static void judge_task(struct doubt_finder *finder)
{
    struct table exercised = {0};

    TREE_EACH (step, manifest_part(finder, "task", "steps")) {
        struct bytes tool = tree_get_text(step, "tool");

        if (was_exercised(finder, step)) {
            finder->has_success = true;
            if (tool.data)
                table_put(&exercised, tool);
        } else if (json_is_false(json_object_get(step, "met")) &&
                   !json_object_get(step, "made_up") && !task_step_passed_unexpectedly(step)) {
            doubt_finder_note(finder, DOUBT_TASK, NULL);
        }
    }
    judge_missed_tools(finder, &exercised);
    table_free(&exercised, NULL);
}

void doubt_finder_begin(struct doubt_finder *finder, json_t *manifest)
{
    finder->manifest = json_incref(manifest);

    const json_t *stopped = manifest_part(finder, "capture", "stopped");
    const json_t *problem = manifest_part(finder, "ending", "problem");

    if (stopped || json_is_false(json_object_get(manifest, "complete")))
        note_text(finder, DOUBT_STOPPED, tree_text(stopped));
    if (problem)
        note_text(finder, DOUBT_FAILED, tree_text(problem));
}

/* Calls */

/* Past the limit, servers are judged as one. */
static struct server_attempts *server_of(struct doubt_finder *finder, struct step *step)
{
    struct table *servers = &finder->servers;
    struct bytes label = bytes_head(step_head(step)->server, DETAIL_LIMIT);
    bool has_room = servers->count < SERVER_LIMIT || table_find(servers, label);
    struct table_entry *entry = table_put(servers, has_room ? label : BYTES(""));

    if (!entry->value)
        entry->value = memory_new(sizeof(struct server_attempts));

    return entry->value;
}

static void take_server(struct doubt_finder *finder, struct step *step)
{
    struct server_attempts *server = server_of(finder, step);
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

static void write_fate(struct buffer *out, struct step *step)
{
    const struct call *call = step_call(step);

    buffer_add(out, call_name(call));
    if (call->head.server.size && !bytes_is(call->head.server, "server"))
        buffer_printf(out, " of %.*s", BYTES_PRINTF(call->head.server));

    if (call->outcome == OUTCOME_OK) {
        buffer_add_string(out, " gave no list");
    } else if (!outcome_is_failure(call->outcome)) {
        buffer_add_string(out,
                          call->outcome == OUTCOME_CANCELLED ? " was cancelled" : " got no reply");
    } else {
        buffer_add_string(out, " failed with \"");
        brief_failure(out, step);
        buffer_add_byte(out, '"');
    }
}

static int64_t number_of(const struct call *call)
{
    return call->head.call ? call->head.call : 1;
}

static void note_success(struct attempts *attempts, const struct call *call)
{
    if (number_of(call) > attempts->last_success)
        attempts->last_success = number_of(call);
}

static void note_failure(struct doubt_finder *finder, struct attempts *attempts, struct step *step)
{
    if (number_of(step_call(step)) < attempts->last_failure)
        return;

    write_fate(&finder->text, step);
    json_decref(attempts->doubt);
    attempts->doubt = describe(finder, step);
    attempts->last_failure = number_of(step_call(step));
}

/*
 * Clients ask for lists that a server never declared, and servers forget to declare their tools.
 * Many declare prompts or resources and have no method to list any, which hides nothing.
 */
static bool owes_list(const struct server_attempts *server, size_t list, const struct call *call)
{
    bool is_declared = json_object_get(server->capabilities, lists[list].capability);
    bool is_of_tools = bytes_is(call->method, "tools/list");

    if (bytes_is(call->error_type, "-32601"))
        return is_declared && is_of_tools;
    return is_declared || is_of_tools || !server->capabilities;
}

/* Some SDKs write null for an empty list, which is only suspect for tools. */
static bool holds_no_list(const struct call *call)
{
    return bytes_is(call->method, "tools/list") && call->result_digest.data &&
           call->whole == TRUTH_UNSTATED && call->listed == 0;
}

static void take_list(struct doubt_finder *finder, struct server_attempts *server,
                      struct step *step)
{
    const struct call *call = step_call(step);
    bool was_answered = call->outcome == OUTCOME_OK || call->outcome == OUTCOME_ANSWERED;

    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        if (!bytes_is(call->method, lists[list].method))
            continue;

        if (was_answered && !holds_no_list(call))
            note_success(&server->lists[list], call);
        else if (owes_list(server, list, call))
            note_failure(finder, &server->lists[list], step);
    }
}

/* An excerpt begins after the handshake, so a reply to another request shows that there was one. */
static void take_handshake(struct doubt_finder *finder, struct attempts *handshake,
                           struct step *step)
{
    const struct call *call = step_call(step);
    bool is_initialize = bytes_is(call->method, "initialize");
    bool is_greeting = is_initialize || bytes_is(call->method, "server/discover");
    bool is_silence = call->outcome == OUTCOME_UNANSWERED || call->outcome == OUTCOME_CANCELLED;
    bool is_refusal = call->outcome == OUTCOME_PROTOCOL_ERROR && (is_greeting || handshake->doubt);

    if (!is_silence && !is_refusal)
        note_success(handshake, call);
    else if (is_initialize || (!handshake->last_success && !handshake->doubt))
        note_failure(finder, handshake, step);
}

/* A task's calls are made one at a time, and a call's requests come before its reply. */
static void take_effect(struct doubt_finder *finder, const struct effect *effect)
{
    if (request_does_work(effect) && effect->head.call > finder->last_sender)
        finder->last_sender = effect->head.call;
}

static void note_sender(struct doubt_finder *finder, const struct call *call)
{
    if (call->head.call == finder->last_sender && call->outcome != OUTCOME_OK && call->id.size &&
        finder->senders.count < json_array_size(manifest_part(finder, "task", "steps")))
        table_put(&finder->senders, call->id);
}

static void take_call(struct doubt_finder *finder, struct step *step)
{
    const struct call *call = step_call(step);

    finder->has_calls = true;
    if (step->type == STEP_REQUEST || call->from == SIDE_SERVER)
        return;

    struct server_attempts *server = server_of(finder, step);

    note_sender(finder, call);
    if (!call->audit.data)
        take_handshake(finder, &server->handshake, step);

    if (!method_does_work(call->method)) {
        take_list(finder, server, step);
    } else if (call->outcome == OUTCOME_OK) {
        finder->has_success = true;
    } else if (call->outcome == OUTCOME_UNANSWERED && !finder->found[DOUBT_UNANSWERED] &&
               !task_expected_silence(manifest_part(finder, "task", "steps"))) {
        buffer_add(&finder->text, call_name(call));
        doubt_finder_note(finder, DOUBT_UNANSWERED, step);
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

static void take_process(struct doubt_finder *finder, struct step *step)
{
    const struct process *process = step_process(step);

    if (process->head.phase == PHASE_INSTALL)
        return;

    if (!finder->head)
        finder->head = process->pid;
    if (process->speaks)
        finder->speaker = process->pid;

    bool is_server = process->pid == finder->head || process->pid == finder->speaker;

    if (is_server && !finder->death && process->status != PROCESS_RUNNING &&
        write_bad_ending(&finder->text, process->signal, process->status)) {
        finder->death = describe(finder, step);
        finder->died_first = process->client_left == TRUTH_FALSE;
    }
}

/* A client's log that shortens a long message still shows its call, and quotes no remains. */
static bool is_shortened_message(const struct step *gap)
{
    return step_head(gap)->server.data && !step_has(gap, "from") && !step_has(gap, "payload");
}

static void take_gap(struct doubt_finder *finder, struct step *gap)
{
    struct bytes kind = step_text(gap, "kind");

    if (bytes_is(kind, "unchecked") && step_has(gap, "rule"))
        buffer_printf(&finder->text, "%.*s: ", BYTES_PRINTF(step_text(gap, "rule")));
    buffer_add(&finder->text, step_text(gap, "message"));

    if (bytes_is(kind, "unchecked") && !step_boolean(gap, "minor", false))
        doubt_finder_note(finder, DOUBT_UNCHECKED, gap);
    else if (bytes_is(kind, "limit") && step_head(gap)->at.data)
        doubt_finder_note(finder, DOUBT_UNSEEN, gap);
    else if (bytes_is(kind, "unseen"))
        keep(&finder->blind_spots, describe(finder, gap));
    else if (bytes_is(kind, "not-understood") ||
             (bytes_is(kind, "truncated") && !is_shortened_message(gap)))
        keep(&finder->losses, describe(finder, gap));

    buffer_clear(&finder->text);
}

void doubt_finder_take(struct doubt_finder *finder, struct step *step)
{
    if (step->type == STEP_SERVER)
        take_server(finder, step);
    else if (step->type == STEP_CALL || step->type == STEP_REQUEST)
        take_call(finder, step);
    else if (step->type == STEP_EFFECT)
        take_effect(finder, step_effect(step));
    else if (step->type == STEP_PROCESS)
        take_process(finder, step);
    else if (step->type == STEP_GAP)
        take_gap(finder, step);
}

/* The end of a run */

static void judge_attempts(struct doubt_finder *finder, enum doubt_kind kind,
                           const struct attempts *attempts)
{
    if (attempts->doubt && attempts->last_failure > attempts->last_success)
        keep(&finder->found[kind], json_incref(attempts->doubt));
}

static void judge_servers(struct doubt_finder *finder)
{
    TABLE_EACH (entry, &finder->servers) {
        const struct server_attempts *server = entry->value;

        judge_attempts(finder, DOUBT_HANDSHAKE, &server->handshake);
        for (size_t list = 0; list < COUNT_OF(lists); list++)
            judge_attempts(finder, DOUBT_LIST, &server->lists[list]);
    }

    /* Our own recorder cannot have missed the messages. */
    if (finder->manifest && !finder->has_calls)
        doubt_finder_note(finder, DOUBT_HANDSHAKE, NULL);
}

/* Where we were the client, the manifest's `problem` says whether the server went first. */
static void judge_ending(struct doubt_finder *finder)
{
    if (bytes_is(tree_get_text(finder->manifest, "mode"), "driven"))
        return;

    if (!finder->death &&
        write_bad_ending(&finder->text, tree_text(manifest_part(finder, "ending", "signal")),
                         json_integer_value(manifest_part(finder, "ending", "status"))))
        finder->death = describe(finder, NULL);

    bool left_work =
        finder->found[DOUBT_UNANSWERED] || finder->found[DOUBT_HANDSHAKE] || !finder->has_calls;

    if (finder->death && (finder->died_first || left_work))
        keep(&finder->found[DOUBT_DIED], json_incref(finder->death));
}

/* Such a log is partial at its best, since it holds only the kinds of call that were asked for. */
static bool is_of_whole_machine(const json_t *end)
{
    TREE_EACH (source, json_object_get(end, "sources")) {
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

static void note_unseen(struct doubt_finder *finder, enum aspect aspect, enum extent extent)
{
    note_each(finder, DOUBT_UNSEEN, finder->blind_spots);
    note_each(finder, DOUBT_UNSEEN, finder->losses);
    if (finder->found[DOUBT_UNSEEN])
        return;

    buffer_printf(&finder->text, "its %s coverage is %s", aspect_names[aspect],
                  extent_names[extent]);
    doubt_finder_note(finder, DOUBT_UNSEEN, NULL);
}

/* A transcript never promised effects. A log that shows some of them has to show them all. */
static void judge_coverage(struct doubt_finder *finder, const json_t *end, const json_t *own)
{
    bool sees_effects = false;

    for (enum aspect aspect = ASPECT_PROCESS; aspect < ASPECT_COUNT; aspect++)
        sees_effects |= extent_of(own, aspect) != EXTENT_NONE;

    bool is_trace = sees_effects && !is_of_whole_machine(end);
    bool holds_messages = is_trace && !json_is_true(json_object_get(end, "joined"));

    for (enum aspect aspect = ASPECT_PROCESS; sees_effects && aspect < ASPECT_COUNT; aspect++) {
        enum extent extent = extent_of(own, aspect);

        if (extent == EXTENT_NONE ||
            (extent == EXTENT_PARTIAL && (is_trace || finder->losses || finder->blind_spots)))
            note_unseen(finder, aspect, extent);
    }

    if (extent_of(own, ASPECT_PROTOCOL) == EXTENT_PARTIAL && holds_messages)
        note_unseen(finder, ASPECT_PROTOCOL, EXTENT_PARTIAL);
    else if (extent_of(own, ASPECT_PROTOCOL) == EXTENT_PARTIAL)
        note_each(finder, DOUBT_UNSEEN, finder->losses);

    if (!sees_effects)
        doubt_finder_note(finder, DOUBT_NO_EFFECTS, NULL);
}

void doubt_finder_end(struct doubt_finder *finder, const json_t *end, const json_t *own)
{
    if (json_is_true(json_object_get(own, "empty")))
        doubt_finder_note(finder, DOUBT_EMPTY, NULL);
    if (!finder->has_calls)
        doubt_finder_note(finder, DOUBT_NO_PROTOCOL, NULL);

    judge_task(finder);
    judge_servers(finder);
    judge_ending(finder);
    judge_coverage(finder, end, own);
}

static void free_server(void *value)
{
    struct server_attempts *server = value;

    for (size_t list = 0; list < COUNT_OF(lists); list++)
        json_decref(server->lists[list].doubt);
    json_decref(server->handshake.doubt);
    json_decref(server->capabilities);
    free(server);
}

void doubt_finder_free(struct doubt_finder *finder)
{
    for (enum doubt_kind kind = 0; kind < DOUBT_COUNT; kind++)
        json_decref(finder->found[kind]);

    json_decref(finder->manifest);
    json_decref(finder->death);
    json_decref(finder->losses);
    json_decref(finder->blind_spots);
    table_free(&finder->servers, free_server);
    table_free(&finder->senders, NULL);
    buffer_free(&finder->text);
    *finder = (struct doubt_finder){0};
}
