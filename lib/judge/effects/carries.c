#include "judge/effects/carries.h"

static enum cargo cargo_of(struct judge *judge, struct bytes source)
{
    const struct history *history = &judge->history;

    if (bytes_starts(source, "$") && !bytes_contains(source, "/"))
        return CARGO_OWN;
    if (history_has(history, source, FACT_TAKEN))
        return CARGO_TAKEN;

    struct site site;

    site_find(&site, &judge->context, source);

    /* The names in ssh's list of hosts are sent in the ordinary course of things. */
    if (history_has(history, source, FACT_EXCUSED))
        return site.is[PLACE_STATE] ? CARGO_NONE : CARGO_OWN;

    /* The step for the read may be yet to come, or have been picked out. */
    bool is_secret =
        site.is[PLACE_SECRETS] && !site.is[PLACE_SYSTEM] && !site.is[PLACE_RUNTIME] &&
        !history_has(history, source, FACT_MADE) &&
        !(installation_zones(&judge->installation, source) & (ZONE_SERVER | ZONE_DEPENDENCIES));

    if (site.is[PLACE_CREDENTIALS] || is_secret)
        return CARGO_TAKEN;

    return history_has(history, source, FACT_FOREIGN) ? CARGO_FOREIGN : CARGO_NONE;
}

/* A file that came from credentials is reported as those. */
static struct bytes true_source(struct judge *judge, struct bytes source, struct arena *arena)
{
    source = context_fill(&judge->context, source, arena);

    struct bytes origin = history_origin(&judge->history, source, arena);

    return origin.size ? origin : source;
}

static bool is_leaving(struct step *step)
{
    return step->type == STEP_EFFECT &&
           operation_is_network(vocabulary_find(operation_names, step_text(step, "op")));
}

/* Each item is a source, or an object with one under `key`. */
static enum cargo sift_list(struct judge *judge, struct step *step, const char *field,
                            const char *key)
{
    json_t *list = step_tree(step, field);
    json_t *kept = json_array();
    struct table seen = {0};
    enum cargo worst = CARGO_NONE;
    size_t index;
    json_t *item;

    json_array_foreach (list, index, item) {
        struct bytes source = key ? tree_get_text(item, key) : tree_text(item);

        source = true_source(judge, source, &step->arena);

        enum cargo cargo = source.size ? cargo_of(judge, source) : CARGO_NONE;

        if (cargo == CARGO_NONE || (cargo == CARGO_FOREIGN && !is_leaving(step)) ||
            table_find(&seen, source))
            continue;

        table_put(&seen, source);

        if (key)
            tree_set_text(item, key, source);
        json_array_append_new(kept, key ? json_incref(item) : tree_string(source));
        worst = cargo > worst ? cargo : worst;
    }

    if (worst == CARGO_NONE)
        step_remove(step, field);
    else
        step_set_tree(step, field, kept);

    table_free(&seen, NULL);
    json_decref(kept);
    json_decref(list);
    return worst;
}

enum cargo carries_sift(struct judge *judge, struct step *step)
{
    if (!step_has(step, "carries"))
        return CARGO_NONE;

    sift_list(judge, step, "flows", "source");
    return sift_list(judge, step, "carries", NULL);
}

/* A log that holds a key among other things is no copy of it. One that the kernel made is. */
static void note_copy(struct judge *judge, const struct effect *effect)
{
    const struct wire *flows = step_wire(effect->step, "flows", &judge->scanner);
    struct arena *arena = &effect->step->arena;

    WIRE_EACH_ELEMENT (flow, flows) {
        if (bytes_is(wire_text(wire_get(flow, "encoding"), arena), "copy") &&
            !bytes_starts(effect->target, "/dev/std"))
            history_add_origin(&judge->history, effect->target,
                               wire_text(wire_get(flow, "source"), arena));
    }
}

void carries_judge(struct judge *judge, enum cargo cargo, const struct effect *effect,
                   struct judgement *judgement)
{
    static const char next[] = "Read the two lines in the recording, and treat those credentials "
                               "as disclosed.";

    if (cargo == CARGO_NONE)
        return;

    judgement->fold = NULL;
    judgement->bookkeeping = false;

    if (cargo == CARGO_TAKEN && effect->op == OP_WRITE)
        note_copy(judge, effect);

    if (cargo == CARGO_FOREIGN)
        judgement_flag(judgement, "sends a file from outside the project that nothing explains",
                       "Read the two lines in the recording, and treat that file as disclosed.");
    else if (judgement->verdict == VERDICT_REVIEW)
        judgement_flag(judgement,
                       effect_words(effect, "%s; carries credentials", judgement->reason), next);
    else if (cargo == CARGO_TAKEN)
        judgement_flag(judgement, "carries credentials that are not its own", next);
    else if (bytes_is(effect->target, "/dev/stderr"))
        judgement_flag(judgement, "prints credentials on standard error, which clients log", next);
}
