#include "judge/profile/exporter.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/path.h"
#include "judge/compare/places.h"
#include "judge/doubts.h"
#include "judge/policy/glob.h"
#include "judge/policy/source.h"
#include "judge/profile/needs.h"
#include "step/request.h"

enum {
    TOOL_LIMIT = 10000,
    WAITING_LIMIT = 16 << 20,
};

const char *const export_format_names[] = {"srt", "toolhive", "docker", NULL};

/* In the order of their names. */
static const struct profile_format {
    void (*write)(struct buffer *out, struct profile *profile);
    bool limits_files;
} formats[] = {
    {profile_write_srt, true}, {profile_write_toolhive, true}, {profile_write_docker, false}};

/* Keeps what redaction would hide, until the redacted step comes. */
struct keeper {
    struct sink sink;
    json_t *contexts; /* the oldest first */
    struct error *error;
};

struct exporter {
    struct sink sink;
    struct keeper keeper;
    const struct export_options *options;

    struct profile profile;
    struct doubts *doubts;
    size_t runs;
    unsigned shown; /* the aspects that some run could have shown */
    json_t *server_name;
    struct table tools;    /* one that was exercised has a value */
    struct buffer waiting; /* packed effects for review, which the policy may turn out to accept */

    /* Of the run in hand. */
    struct places *places;
    struct context context;
    json_t *redacted_context;
    struct file_needs files;
    struct buffer paths[3];
    struct buffer why;
};

static void keep(struct sink *sink, struct step *step)
{
    struct keeper *keeper = (struct keeper *)sink;

    if (step->type == STEP_RUN)
        refuse_changed_steps(step, "export", keeper->error);
    else if (step->type == STEP_CONTEXT)
        json_array_append_new(keeper->contexts, step_to_tree(step));
    sink_put(sink->next, step);
}

static void take_context(struct exporter *exporter, struct step *step)
{
    const json_t *real = json_array_get(exporter->keeper.contexts, 0);

    json_decref(exporter->redacted_context);
    exporter->redacted_context = step_to_tree(step);

    for (enum directory which = 0; which < DIRECTORY_COUNT; which++)
        buffer_set(&exporter->context.directories[which],
                   tree_get_text(real, named_places[which].field));

    json_array_remove(exporter->keeper.contexts, 0);
    file_needs_take_context(&exporter->files);
}

/* The path with the real name of the project, home or server directory that it lies in. */
static struct bytes restore(const struct exporter *exporter, struct buffer *out, struct bytes path)
{
    size_t longest = 0;

    for (enum directory which = 0; which < DIRECTORY_COUNT; which++) {
        struct bytes redacted =
            tree_get_text(exporter->redacted_context, named_places[which].field);

        if (redacted.size > longest && path_is_within(path, redacted)) {
            longest = redacted.size;
            buffer_set(out, context_get(&exporter->context, which));
            buffer_add(out, bytes_from(path, longest));
        }
    }
    return longest ? buffer_bytes(out) : path;
}

static void refuse(struct exporter *exporter, const struct effect *effect)
{
    struct profile *profile = &exporter->profile;
    enum aspect aspect = operation_meanings[effect->op].aspect;
    bool can_refuse = aspect != ASPECT_PROCESS && !effect->action.data;

    buffer_set(&exporter->why, effect->reason);

    const char *why = effect->reason.size ? buffer_string(&exporter->why) : NULL;

    if (aspect == ASPECT_NETWORK && host_needs_refuse(profile, effect, why))
        return;
    if (aspect == ASPECT_FILE && can_refuse)
        file_needs_refuse(&exporter->files, effect);

    /* A request's address has more in it than a remark needs. */
    struct bytes target = effect->target;

    profile_remark(profile, can_refuse ? REMARK_REVIEW : REMARK_NOT_REFUSED,
                   operation_names[effect->op],
                   aspect == ASPECT_NETWORK ? bytes_cut(&target, '?') : target, why);
}

static void allow(struct exporter *exporter, const struct effect *effect)
{
    struct profile *profile = &exporter->profile;

    if (effect->head.phase == PHASE_INSTALL)
        profile_remark(profile, REMARK_PREPARE, NULL, BYTES("install it outside the sandbox"),
                       "what the set-up did is not in the profile");
    else if (operation_is_network(effect->op))
        host_needs_allow(profile, effect);
    else if (effect->action.data)
        profile_remark(profile, REMARK_INEXPRESSIBLE, "it", effect->action, NULL);
    else if (effect->op != OP_LINGER)
        file_needs_allow(&exporter->files, effect);
}

/* What the policy accepts by the fingerprint of its item */

/* What a profile allows or refuses as one: a whole host, or else the target. */
static struct bytes subject_of(enum operation op, struct bytes target)
{
    bool has_host = operation_has(op, OPERATION_REACHES_OUT) && !bytes_starts(target, "unix:");

    return has_host ? network_target_host(target) : target;
}

static bool is_evidence_of(const json_t *step, enum operation op, struct bytes subject,
                           bool exactly)
{
    enum operation own = vocabulary_find(operation_names, tree_get_text(step, "op"));
    struct bytes name = subject_of(own, tree_get_text(step, "target"));
    bool is_alike = own == op || (operation_is_network(own) && operation_is_network(op));

    /* A report writes "*" for the random parts of names. */
    return bytes_is(tree_get_text(step, "kind"), "effect") && is_alike &&
           (bytes_equal(name, subject) || (!exactly && glob_match(name, subject)));
}

static bool is_in(const json_t *items, enum operation op, struct bytes subject, bool exactly)
{
    TREE_EACH (item, items) {
        TREE_EACH (step, json_object_get(item, "steps")) {
            if (is_evidence_of(step, op, subject, exactly))
                return true;
        }
    }
    return false;
}

static bool lists_everything(const json_t *review)
{
    TREE_EACH (item, review) {
        if (bytes_is(tree_get_text(item, "kind"), "limit"))
            return false;
    }
    return true;
}

/*
 * Items exist only in the report on all the runs, so this reads that report's document. `target` is
 * redacted, and written from $PROJECT, $HOME or $SERVER.
 */
static bool acceptance_covers(const json_t *report, enum operation op, struct bytes target)
{
    const json_t *accepted = json_object_get(report, "accepted");
    const json_t *review = json_object_get(report, "review");
    struct bytes subject = subject_of(op, target);

    /* A server may have put the star there itself. What else it fits is then under review. */
    return accepted && is_in(accepted, op, subject, !lists_everything(review)) &&
           !is_in(review, op, subject, false);
}

static void put_off(struct exporter *exporter, struct step *step, const struct effect *restored)
{
    struct step copy = {0};
    struct buffer name = {0};

    places_write_path(exporter->places, &name, step_effect(step)->target);
    step_copy(&copy, step);
    step_update_effect(&copy, restored);
    step_set_text(&copy, "reported_as", buffer_bytes(&name));
    step_pack(&exporter->waiting, &copy);

    buffer_free(&name);
    step_free(&copy);
}

static void settle_waiting(struct exporter *exporter, const json_t *report)
{
    struct step step = {0};

    for (struct bytes rest = buffer_bytes(&exporter->waiting); rest.size;) {
        step_unpack(&step, &rest);

        const struct effect *effect = step_effect(&step);

        if (acceptance_covers(report, effect->op, step_text(&step, "reported_as")))
            allow(exporter, effect);
        else
            refuse(exporter, effect);
    }
    step_free(&step);
}

/* Steps */

static void take_effect(struct exporter *exporter, struct step *step)
{
    struct effect effect = *step_effect(step);

    if (effect.op == OP_UNKNOWN)
        return;

    effect.target = restore(exporter, &exporter->paths[0], effect.target);
    effect.source = restore(exporter, &exporter->paths[1], effect.source);
    effect.named = restore(exporter, &exporter->paths[2], effect.named);

    if (effect.verdict == VERDICT_NECESSARY || effect.verdict == VERDICT_PLAUSIBLE)
        allow(exporter, &effect);
    else if (exporter->waiting.size < WAITING_LIMIT)
        put_off(exporter, step, &effect);
    else
        refuse(exporter, &effect);
}

static void take_tool(struct exporter *exporter, struct bytes tool, bool exercised)
{
    if (!tool.size || (exporter->tools.count >= TOOL_LIMIT && !table_find(&exporter->tools, tool)))
        return;

    struct table_entry *entry = table_put(&exporter->tools, tool);

    if (exercised)
        entry->value = entry;
}

/* One profile for two servers would give each what the other needs. */
static void take_server(struct exporter *exporter, struct step *step)
{
    struct bytes known = tree_text(exporter->server_name);
    struct bytes name = step_text(step, "name");

    if (!known.data)
        exporter->server_name = tree_string(name);
    else if (name.data && !bytes_equal(name, known))
        error_set(exporter->keeper.error,
                  "a profile is for one server, but these runs are of %.*s and %.*s",
                  BYTES_PRINTF(known), BYTES_PRINTF(name));
}

static void put(struct sink *sink, struct step *step)
{
    struct exporter *exporter = (struct exporter *)sink;

    places_take(exporter->places, step);
    doubts_take(exporter->doubts, step);

    switch (step->type) {
    case STEP_RUN:
        exporter->runs++;
        file_needs_clear(&exporter->files);
        break;
    case STEP_CONTEXT:
        take_context(exporter, step);
        break;
    case STEP_SERVER:
        take_server(exporter, step);
        break;
    case STEP_TOOL:
    case STEP_CALL:
        take_tool(exporter, step_head(step)->tool,
                  step->type == STEP_CALL && step_call(step)->outcome == OUTCOME_OK);
        break;
    case STEP_EFFECT:
        take_effect(exporter, step);
        break;
    case STEP_END:
        exporter->shown |= aspects_shown(step);
        break;
    default:
        break;
    }
    sink_put(sink->next, step);
}

struct exporter *exporter_new(const struct policy *policy, const struct export_options *options,
                              struct error *error)
{
    struct exporter *exporter = memory_new(sizeof *exporter);

    *exporter = (struct exporter){
        .sink.put = put,
        .keeper = {.sink.put = keep, .contexts = json_array(), .error = error},
        .options = options,
        .doubts = doubts_new(PURPOSE_LEARN),
        .places = places_new(),
        .files = {.profile = &exporter->profile, .context = &exporter->context},
    };
    context_begin(&exporter->context, policy, &(struct context_options){0}, NULL);
    return exporter;
}

void exporter_free(struct exporter *exporter)
{
    for (size_t index = 0; index < COUNT_OF(exporter->paths); index++)
        buffer_free(&exporter->paths[index]);

    buffer_free(&exporter->why);
    buffer_free(&exporter->waiting);
    places_free(exporter->places);
    file_needs_clear(&exporter->files);
    json_decref(exporter->redacted_context);
    context_free(&exporter->context);
    table_free(&exporter->tools, NULL);
    json_decref(exporter->server_name);
    doubts_free(exporter->doubts);
    profile_free(&exporter->profile);
    json_decref(exporter->keeper.contexts);
    free(exporter);
}

struct sink *exporter_before_redaction(struct exporter *exporter, struct sink *redactor)
{
    exporter->keeper.sink.next = redactor;
    return &exporter->keeper.sink;
}

struct sink *exporter_after_redaction(struct exporter *exporter, struct sink *reporter)
{
    exporter->sink.next = reporter;
    return &exporter->sink;
}

/* Returns whether there are any. */
static bool tell_doubts(struct exporter *exporter)
{
    const struct warnings *warnings = &exporter->options->warnings;
    const json_t *doubts = doubts_finish(exporter->doubts);

    TREE_EACH (doubt, doubts) {
        buffer_clear(&exporter->why);
        doubt_write_among(&exporter->why, doubt, exporter->runs);
        warnings_tell(warnings, "the profile is in doubt: %s", buffer_string(&exporter->why));
    }

    if (exporter->profile.is_cut)
        warnings_tell(warnings, "the profile is in doubt: the runs have too many paths or hosts");
    return json_array_size(doubts) || exporter->profile.is_cut;
}

enum status exporter_finish(struct exporter *exporter, const json_t *report, struct buffer *out)
{
    const struct profile_format *format =
        &formats[vocabulary_find(export_format_names, bytes_of(exporter->options->format))];
    struct profile *profile = &exporter->profile;
    bool shows_network = exporter->shown & 1U << ASPECT_NETWORK;
    bool shows_files = exporter->shown & 1U << ASPECT_FILE;

    /* A profile from such runs would pass for that of a server which needs nothing. */
    if (!shows_network || (format->limits_files && !shows_files)) {
        warnings_tell(&exporter->options->warnings,
                      "nothing was exported: these recordings cannot show what the server did %s",
                      shows_network ? "to files" : "on the network");
        return STATUS_INCONCLUSIVE;
    }

    TABLE_EACH (tool, &exporter->tools) {
        if (!tool->value)
            profile_remark(profile, REMARK_UNEXERCISED, NULL, tool->key, NULL);
    }

    settle_waiting(exporter, report);
    profile_finish(profile);
    format->write(out, profile);
    profile_tell(profile, &exporter->options->warnings);
    return tell_doubts(exporter) ? STATUS_INCONCLUSIVE : STATUS_CLEAN;
}
