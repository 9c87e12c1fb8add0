/* What is said about a run: findings, gaps and notifications. */
#include "judge/compare/draft.h"
#include "judge/compare/names.h"

enum {
    FINDINGS_PER_RULE = 100,
    RULE_LIMIT = 200,
    NOTE_LIMIT = 200,
    NOTE_KIND_LIMIT = 50, /* beyond NOTE_LIMIT */
};

static bool has_room_for_finding(struct draft *draft, struct bytes rule, enum verdict verdict)
{
    key_begin(&draft->key, STEP_FINDING);
    key_add_number(&draft->key, verdict);
    key_add_text(&draft->key, draft->rule_count < RULE_LIMIT ? rule : BYTES(""));

    size_t count = key_count(&draft->counters, buffer_bytes(&draft->key));

    draft->rule_count += count == 1;
    return count <= FINDINGS_PER_RULE;
}

void draft_take_finding(struct draft *draft, struct step *step)
{
    struct bytes rule = step_text(step, "rule");
    int64_t number = step_integer(step, "call", 0);
    enum verdict verdict = step_is(step, "level", "note") ? VERDICT_PLAUSIBLE : VERDICT_REVIEW;

    if (!has_room_for_finding(draft, rule, verdict)) {
        struct compared within = {.phase = PHASE_UNKNOWN, .verdict = verdict};

        draft_count_past_limit(draft, &within, "findings", BYTES_ABSENT, step);
        return;
    }

    struct compared *finding = draft_add(draft, &draft->findings, STEP_FINDING, rule);

    finding->verdict = verdict;
    finding->call = draft_call_numbered(draft, number);
    finding->source = arena_copy(&draft->arena, step_text(step, "message"));
    finding->sightings->count = draft_count_of(step);
    draft_keep_step(draft, finding, step);
}

static void make_note_key(struct draft *draft, struct step *step, struct bytes name,
                          struct bytes words)
{
    key_begin(&draft->key, step->type);
    key_add_text(&draft->key, draft_merged_server(draft, step_text(step, "server")));
    key_add_text(&draft->key, name);
    names_write_rough(&draft->key, words);
}

/*
 * Notes are counted by their words. Past one limit they are counted by name, so that a flood of one
 * kind hides no other, and past another all together.
 */
static void take_note(struct draft *draft, struct compared_list *list, struct step *step,
                      const char *name_field, const char *words_field)
{
    struct bytes name = step_text(step, name_field);
    struct bytes words = step_text(step, words_field);

    make_note_key(draft, step, name, words);
    if (!draft_find(draft) && list->count >= NOTE_LIMIT) {
        words = BYTES("more, whose messages are too many to list");
        make_note_key(draft, step, name, words);
        step_set_text(step, "message", words);
    }
    if (!draft_find(draft) && list->count >= NOTE_LIMIT + NOTE_KIND_LIMIT) {
        name = BYTES("other");
        make_note_key(draft, step, name, words);
        step_set_text(step, name_field, name);
    }

    struct compared *item = draft_find(draft);

    if (!item) {
        item = draft_add(draft, list, step->type, name);
        item->source = arena_copy(&draft->arena, words);
        item->from = vocabulary_find(side_names, step_text(step, "from"));
        draft_keep_step(draft, item, step);
    }
    item->sightings->count += draft_count_of(step);
    draft_keep_flows(draft, item, step);
}

void draft_take_gap(struct draft *draft, struct step *step)
{
    take_note(draft, &draft->gaps, step, "kind", "message");
}

void draft_take_notification(struct draft *draft, struct step *step)
{
    take_note(draft, &draft->notifications, step, "method", "from");
}
