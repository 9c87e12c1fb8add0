#include "mcpsift/check.h"

#include <ctype.h>

#include "base/file.h"
#include "base/terminal.h"
#include "judge/doubts.h"
#include "judge/policy.h"
#include "mcpsift/pipeline.h"
#include "mcpsift/report.h"
#include "report/document.h"
#include "report/findings.h"
#include "report/model.h"
#include "report/render.h"
#include "step/brief.h"
#include "step/servers.h"

/* Sits before the renderer, to learn the exit status and to add the reasons for a 3. */
struct gate {
    struct sink sink;
    bool only_findings;
    struct doubts *doubts;
    json_t *servers; /* of the run in hand */
    bool has_failed;
    struct step reason;

    /* A policy accepts items, so if it has any the report is built too, from the first step on. */
    size_t steps;
    struct step copy;
    struct sink *reporter;
    json_t *report;
};

static const json_t *manifest_of(const struct gate *gate, const json_t *doubt)
{
    TREE_EACH (server, gate->servers) {
        if (bytes_equal(tree_get_text(server, "server"), tree_get_text(doubt, "server")))
            return json_object_get(server, "manifest");
    }
    return NULL;
}

static void add_last_words(struct step *gap, const json_t *manifest)
{
    json_t *lines = brief_last_words(manifest);

    if (json_array_size(lines))
        step_set_tree(gap, "stderr", lines);
    step_set_tree(gap, "advice", json_object_get(json_object_get(manifest, "ending"), "advice"));
    json_decref(lines);
}

static void put_doubt(struct gate *gate, const json_t *doubt, const json_t *manifest)
{
    struct step *gap = &gate->reason;
    json_t *unlabelled = json_copy((json_t *)doubt);
    struct buffer message = {0};

    json_object_del(unlabelled, "server");
    doubt_write(&message, unlabelled);
    message.data[0] = (char)toupper((unsigned char)message.data[0]);
    buffer_add_byte(&message, '.');

    step_begin(gap, STEP_GAP, tree_get_text(doubt, "run"));
    step_set_string(gap, "kind", "inconclusive");
    step_set_text(gap, "doubt", tree_get_text(doubt, "kind"));
    step_set_text(gap, "message", buffer_bytes(&message));
    step_set_text(gap, "server", tree_get_text(doubt, "server"));
    step_set_text(gap, "at", tree_get_text(doubt, "at"));
    add_last_words(gap, manifest);
    step_set_string(gap, "stage", "check");
    sink_put(gate->sink.next, gap);

    buffer_free(&message);
    json_decref(unlabelled);
}

/* A rule that could not be applied has said so itself. A server's last words are given once. */
static void put_doubts(struct gate *gate)
{
    const json_t *quoted = NULL;

    TREE_EACH (doubt, doubts_of_last_run(gate->doubts)) {
        const json_t *manifest = manifest_of(gate, doubt);

        if (bytes_is(tree_get_text(doubt, "kind"), "unchecked"))
            continue;

        put_doubt(gate, doubt, manifest == quoted ? NULL : manifest);
        quoted = manifest;
    }
}

/* The context, which has the policy's `accept`, follows the `run`. */
static void feed_reporter(struct gate *gate, struct step *step)
{
    if (++gate->steps == 1)
        step_copy(&gate->copy, step);

    if (gate->steps == 2 && step->type == STEP_CONTEXT && step_has(step, "accept")) {
        gate->reporter = report_model_for_check(&gate->report);
        sink_put(gate->reporter, &gate->copy);
    }
    if (gate->reporter) {
        step_copy(&gate->copy, step);
        sink_put(gate->reporter, &gate->copy);
    }
}

static bool accepts_findings(struct gate *gate)
{
    if (gate->reporter)
        sink_close(gate->reporter);

    bool accepts =
        json_object_get(gate->report, "accepted") && !report_has_open_findings(gate->report);

    json_decref(gate->report);
    step_free(&gate->copy);
    return accepts;
}

static void gate_put(struct sink *sink, struct step *step)
{
    struct gate *gate = (struct gate *)sink;

    feed_reporter(gate, step);

    gate->has_failed |= step->type == STEP_FINDING && !step_is(step, "level", "note");
    doubts_take(gate->doubts, step);

    if (step->type == STEP_RUN) {
        json_t *run = step_to_tree(step);

        json_decref(gate->servers);
        gate->servers = servers_of(run);
        json_decref(run);
    } else if (step->type == STEP_END) {
        put_doubts(gate);
    }

    if (!gate->only_findings || findings_include(step))
        sink_put(sink->next, step);
}

static struct sink *renderer_new(struct bytes format, FILE *out, struct error *error)
{
    if (bytes_is(format, "text"))
        return findings_text_new(out, error);

    if (bytes_is(format, "sarif"))
        return findings_sarif_new(out, error);

    return writer_new(out, false, error);
}

enum status check_run(const struct options *options, const char *format,
                      const struct words *operands, FILE *out, struct error *error)
{
    struct gate gate = {
        .sink = {.put = gate_put, .next = renderer_new(bytes_of(format), out, error)},
        .only_findings = bytes_is(bytes_of(format), "json"),
        .doubts = doubts_new(PURPOSE_CHECK),
    };
    unsigned stages = REPORT_STAGES | (bytes_is(bytes_of(format), "steps") ? 0U : STAGE_TALLY);
    enum status status = pipeline_run(options, operands, stages, &gate.sink, error);

    bool is_accepted = accepts_findings(&gate) && gate.has_failed;

    if (status != STATUS_TROUBLE && is_accepted && bytes_is(bytes_of(format), "text") &&
        !file_print(out, BYTES("The policy accepts every error and warning.\n"), error))
        status = STATUS_TROUBLE;

    if (status != STATUS_TROUBLE && gate.has_failed && !is_accepted)
        status = STATUS_REVIEW;
    else if (status != STATUS_TROUBLE && json_array_size(doubts_finish(gate.doubts)))
        status = STATUS_INCONCLUSIVE;

    doubts_free(gate.doubts);
    json_decref(gate.servers);
    step_free(&gate.reason);
    return status;
}

enum status check_list(const struct options *options, const char *format, FILE *out,
                       struct error *error)
{
    struct policy *policy = policy_load(options->context.policy, error);
    struct settings settings = {0};
    struct buffer text = {0};

    if (policy && settings_read(&settings, policy, error)) {
        if (bytes_is(bytes_of(format), "json"))
            rule_list_write_json(&text, &settings);
        else
            rule_list_write_text(&text, &settings, terminal_takes_color(out));

        file_print(out, buffer_bytes(&text), error);
    }

    buffer_free(&text);
    settings_free(&settings);
    policy_free(policy);
    return error_is_set(error) ? STATUS_TROUBLE : STATUS_CLEAN;
}
