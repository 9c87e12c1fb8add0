#include "judge/effects.h"

#include "base/memory.h"
#include "judge/effects/carries.h"
#include "judge/effects/expectations.h"
#include "judge/effects/learning.h"
#include "judge/effects/namesakes.h"
#include "judge/effects/network.h"
#include "judge/effects/survey.h"
#include "judge/effects/verdicts.h"
#include "step/servers.h"

enum block_progress {
    BLOCK_NONE,
    BLOCK_OPENED, /* the steps after `run` will show whether the block was judged before */
    BLOCK_JUDGING,
    BLOCK_PASSING,
};

/* A run has one, unless it was merged from servers that each have their own surroundings. */
struct judged_server {
    struct bytes label;
    struct judge judge;
    struct namesakes namesakes;
    struct step earlier_context; /* while the block is only opened */
};

struct effects_stage {
    struct sink sink;
    const struct options *options;
    const struct policy *policy;

    enum block_progress state;
    struct buffer run;
    bool redacted;
    struct table servers;         /* by label */
    struct judged_server *server; /* of the current step */
    struct expectations *expectations;

    struct step context_step;

    /* Notes on the policy go in the last block, so an `end` waits to see what follows it. */
    struct step held_end;
    bool holds_end;
};

static void pass(struct effects_stage *stage, struct step *step)
{
    sink_put(stage->sink.next, step);
}

static void announce_context(struct effects_stage *stage)
{
    struct context *context = &stage->server->judge.context;

    if (!context->changed || stage->state != BLOCK_JUDGING)
        return;

    context->changed = false;
    step_begin(&stage->context_step, STEP_CONTEXT, buffer_bytes(&stage->run));
    step_set_text(&stage->context_step, "server", stage->server->label);
    context_write(context, &stage->context_step);
    expectations_take_context(stage->expectations, &stage->context_step);
    pass(stage, &stage->context_step);
}

static bool lacks_project(struct bytes path)
{
    return path.size && path.data[0] == '$';
}

static void fill_effect(const struct context *context, struct step *step)
{
    const struct effect *own = step_effect(step);

    /* This runs for every effect, and few hold the word. */
    if (!lacks_project(own->target) && !lacks_project(own->named) && !lacks_project(own->source) &&
        !lacks_project(own->temporary) && !lacks_project(own->program) && !lacks_project(own->exe))
        return;

    struct effect effect = *own;
    struct bytes *paths[] = {&effect.target,    &effect.named,   &effect.source,
                             &effect.temporary, &effect.program, &effect.exe};

    for (size_t index = 0; index < COUNT_OF(paths); index++)
        *paths[index] = context_fill(context, *paths[index], &step->arena);
    step_update_effect(step, &effect);
}

static void fill_process(const struct context *context, struct step *step)
{
    struct process process = *step_process(step);

    process.program = context_fill(context, process.program, &step->arena);
    process.exe = context_fill(context, process.exe, &step->arena);
    process.cwd = context_fill(context, process.cwd, &step->arena);
    step_update_process(step, &process);
}

static void examine_file(struct facts *facts)
{
    if (learn_installation(facts))
        context_find_places(&facts->judge->context, facts->path, &facts->places);
    survey_file(facts);
}

/* Moving a file takes it from where it was, and linking to it is a way of reading it. */
static bool judge_source(const struct facts *facts, struct judgement *judgement)
{
    struct judge *judge = facts->judge;
    struct step *step = facts->step;
    bool has_source = facts->op == OP_RENAME || facts->op == OP_LINK;
    struct bytes path = has_source ? facts->effect->source : BYTES_ABSENT;
    struct facts source;

    if (!path.size)
        return false;

    struct bytes origin = history_origin(&judge->history, path, &step->arena);

    facts_begin(&source, judge, step, facts->actor, facts->op == OP_RENAME ? OP_DELETE : OP_READ,
                origin.size ? origin : path);
    source.is_source = true;
    examine_file(&source);

    *judgement = verdicts_decide(judge->context.policy->verdicts, &source);
    learn_source(&source, judgement);
    return true;
}

static void write_verdict(const struct effects_stage *stage, const struct judgement *judgement,
                          struct facts *facts)
{
    verdicts_write(judgement, facts);
    if (stage->options->explain)
        verdicts_explain(stage->policy->verdicts, judgement, facts);
}

/* Holds the judged effect back if its verdict would be another, should no call use its host. */
static bool wait_for_a_call(struct effects_stage *stage, struct facts *facts,
                            struct contact *contact, const struct judgement *judgement)
{
    struct step if_used = {0};

    contact->is_own_service = false;
    facts_forget_answers(facts);

    struct judgement if_unused = verdicts_decide(stage->policy->verdicts, facts);

    if (if_unused.row == judgement->row)
        return false;

    step_copy(&if_used, facts->step);
    write_verdict(stage, &if_unused, facts);
    namesakes_hold(&stage->server->namesakes, facts->contact->party.domain, &if_used, facts->step,
                   stage->expectations);
    step_free(&if_used);
    return true;
}

/* The facts, the table, and what the effect teaches about later ones. False if it has to wait. */
static bool judge_effect(struct effects_stage *stage, struct step *step, enum carried_kind carried)
{
    const struct effect *effect = step_effect(step);
    struct judge *judge = &stage->server->judge;
    struct facts facts;
    struct contact contact;
    struct judgement source;

    judge_turn_to(judge, effect);
    facts_begin(&facts, judge, step, actor_of_effect(judge, step), effect->op, effect->target);
    if (facts.subject == SUBJECT_FILE)
        examine_file(&facts);
    else if (facts.subject == SUBJECT_HOST)
        network_survey(&facts, &contact);

    announce_context(stage);
    facts.carried = carried;
    facts.source = facts.subject == SUBJECT_FILE && judge_source(&facts, &source) ? &source : NULL;
    facts.entry = expectations_find_entry(stage->expectations, &facts, &facts.unlisted);

    /* Whoever expects a connection expects the host, but has said nothing of what it is sent. */
    if (facts.op == OP_REQUEST && facts.contact && facts.entry && facts.entry->expected)
        contact.service = SERVICE_EXPECTED;

    struct judgement judgement = verdicts_decide(stage->policy->verdicts, &facts);

    write_verdict(stage, &judgement, &facts);

    learn_effect(&facts, &judgement);
    if (!facts.contact || !facts.contact->is_own_service)
        return true;

    if (!party_is_used(judge, &facts.contact->party))
        return !wait_for_a_call(stage, &facts, &contact, &judgement);

    namesakes_release(&stage->server->namesakes, facts.contact->party.domain, stage->expectations);
    return true;
}

/* Returns false if the step has nothing left to say, or is held back. */
static bool take_effect(struct effects_stage *stage, struct step *step)
{
    struct judge *judge = &stage->server->judge;
    const struct effect *effect = step_effect(step);

    if (effect->verdict != VERDICT_UNKNOWN)
        verdicts_erase(step);

    fill_effect(&judge->context, step);

    bool had_flows = effect->head.carries.data != NULL;
    enum carried_kind carried = had_flows ? carries_sift(judge, step) : CARRIED_NOTHING;

    /* Standard error shows only for what it holds. */
    if (had_flows && carried == CARRIED_NOTHING && !effect->holds_secret &&
        bytes_is(effect->target, "/dev/stderr"))
        return false;

    return judge_effect(stage, step, carried);
}

static void judge_step(struct effects_stage *stage, struct step *step)
{
    if (step->type == STEP_CONTEXT || expectations_is_finding(step))
        return;

    if (step->type == STEP_PROCESS) {
        fill_process(&stage->server->judge.context, step);
        actors_take(&stage->server->judge, step);
    } else if (step->type == STEP_REQUEST || step->type == STEP_CALL) {
        mentions_take_call(&stage->server->judge.mentions, step);
    } else if (step->type == STEP_SERVER || step->type == STEP_TOOL) {
        learn_declaration(&stage->server->judge, step);
    }

    if (step->type != STEP_EFFECT)
        carries_sift(&stage->server->judge, step);
    else if (!take_effect(stage, step))
        return;

    announce_context(stage);
    expectations_pass(stage->expectations, step);
}

static void server_free(void *pointer)
{
    struct judged_server *server = pointer;

    judge_free(&server->judge);
    step_free(&server->earlier_context);
    free(server);
}

static void release_namesakes(struct effects_stage *stage)
{
    TABLE_EACH (entry, &stage->servers)
        namesakes_end(&((struct judged_server *)entry->value)->namesakes, stage->expectations);
}

static void close_block(struct effects_stage *stage)
{
    release_namesakes(stage);
    table_free(&stage->servers, server_free);
    stage->state = BLOCK_NONE;
}

/* `run` has this server's manifest. */
static void add_server(struct effects_stage *stage, struct bytes label, struct step *run)
{
    struct table_entry *entry = table_put(&stage->servers, label.size ? label : BYTES(""));

    if (entry->value)
        return;

    stage->server = entry->value = memory_new(sizeof *stage->server);
    stage->server->label = label.size ? entry->key : BYTES_ABSENT;
    judge_begin(&stage->server->judge, stage->policy, &stage->options->context, run);
    actors_begin(&stage->server->judge);
}

static void add_merged_servers(struct effects_stage *stage, const struct step *run)
{
    json_t *tree = step_to_tree(run);
    json_t *servers = servers_of(tree);
    struct step own = {0};

    TREE_EACH (server, servers) {
        step_copy(&own, run);
        step_set_tree(&own, "manifest", json_object_get(server, "manifest"));
        add_server(stage, tree_get_text(server, "server"), &own);
    }

    step_free(&own);
    json_decref(servers);
    json_decref(tree);
}

static void open_block(struct effects_stage *stage, struct step *run)
{
    close_block(stage);
    stage->state = BLOCK_OPENED;
    stage->redacted = step_has(run, "redaction");
    buffer_set(&stage->run, step_head(run)->run);
    expectations_begin(stage->expectations, run);

    if (step_has(run, "servers"))
        add_merged_servers(stage, run);
    else
        add_server(stage, BYTES_ABSENT, run);
}

/* Servers that have only a transcript share the last judge, which has no label. */
static void turn_to_server_of(struct effects_stage *stage, struct step *step)
{
    if (stage->servers.count == 1)
        return;

    stage->server = table_get(&stage->servers, step_head(step)->server);
    if (!stage->server)
        stage->server = stage->servers.newest->value;
    if (step->type != STEP_CONTEXT)
        expectations_take_context(stage->expectations, step);
}

/* Returns whether the server was judged before in the same context. */
static bool adopt_earlier_context(struct judged_server *server, bool redacted)
{
    if (!server->earlier_context.field_count)
        return false;

    json_t *earlier = step_to_tree(&server->earlier_context);
    bool is_same = context_is_in_step(&server->judge.context, earlier, redacted);

    context_adopt(&server->judge.context, earlier, redacted);
    json_decref(earlier);
    return is_same;
}

/* Verdicts that were given in the same context stand, since redaction may since have hidden why. */
static void settle_block(struct effects_stage *stage)
{
    stage->state = stage->options->explain ? BLOCK_JUDGING : BLOCK_PASSING;
    TABLE_EACH (entry, &stage->servers) {
        if (!adopt_earlier_context(entry->value, stage->redacted))
            stage->state = BLOCK_JUDGING;
    }

    TABLE_EACH (entry, &stage->servers) {
        stage->server = entry->value;
        judge_prepare(&stage->server->judge);
        announce_context(stage);
        if (stage->state == BLOCK_PASSING)
            pass(stage, &stage->server->earlier_context);
    }
}

/* Holds each server's first context. False for the step that follows those. */
static bool hold_context(struct effects_stage *stage, struct step *step)
{
    turn_to_server_of(stage, step);
    if (step->type != STEP_CONTEXT || stage->server->earlier_context.field_count)
        return false;

    step_copy(&stage->server->earlier_context, step);
    return true;
}

static void release_end(struct effects_stage *stage)
{
    if (stage->holds_end)
        pass(stage, &stage->held_end);
    stage->holds_end = false;
}

static void take_end(struct effects_stage *stage, struct step *end)
{
    release_namesakes(stage);
    if (stage->state == BLOCK_JUDGING && expectations_end(stage->expectations)) {
        step_copy(&stage->held_end, end);
        stage->holds_end = true;
    } else {
        pass(stage, end);
    }
    close_block(stage);
}

static void put(struct sink *sink, struct step *step)
{
    struct effects_stage *stage = (struct effects_stage *)sink;

    release_end(stage);

    if (step->type == STEP_RUN || stage->state == BLOCK_NONE)
        open_block(stage, step);

    if (step->type == STEP_RUN) {
        pass(stage, step);
        return;
    }

    if (stage->state == BLOCK_OPENED && hold_context(stage, step))
        return;
    if (stage->state == BLOCK_OPENED)
        settle_block(stage);

    turn_to_server_of(stage, step);
    if (step->type == STEP_END)
        take_end(stage, step);
    else if (stage->state == BLOCK_JUDGING ||
             (step->type == STEP_EFFECT && step_effect(step)->verdict == VERDICT_UNKNOWN))
        judge_step(stage, step);
    else
        pass(stage, step);
}

static void close_stage(struct sink *sink)
{
    struct effects_stage *stage = (struct effects_stage *)sink;

    if (stage->holds_end)
        expectations_note_unused(stage->expectations);
    release_end(stage);
    close_block(stage);

    expectations_free(stage->expectations);
    step_free(&stage->held_end);
    step_free(&stage->context_step);
    buffer_free(&stage->run);
    free(stage);
}

struct sink *effects_stage_new(const struct options *options, const struct policy *policy,
                               struct sink *next, struct error *error)
{
    if (!context_check_options(&options->context, error))
        return NULL;

    struct effects_stage *stage = memory_new(sizeof *stage);

    stage->sink = (struct sink){.put = put, .close = close_stage, .next = next};
    stage->options = options;
    stage->policy = policy;
    stage->expectations = expectations_new(policy, next);
    return &stage->sink;
}
