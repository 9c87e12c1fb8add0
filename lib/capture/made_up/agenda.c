#include "capture/made_up/agenda.h"

#include <stdlib.h>

#include "base/digest.h"
#include "base/memory.h"
#include "capture/made_up/offers.h"
#include "capture/made_up/phrases.h"
#include "capture/task/placeholders.h"
#include "capture/task/task.h"
#include "json/tree.h"

enum {
    OFFER_LIMIT = 2000,
    RESOURCE_KIND_LIMIT = 20,
    ACTION_LIMIT = 12,

    FIRST_ATTEMPTS = 5,
    FURTHER_ATTEMPTS = 3,
    FREE_ADDITIONS = 3,
    IDLE_GUESS_LIMIT = 4,

    /* For a server that limits its rate: how often to wait a second, for one goal and in all. */
    PAUSES_OF_A_GOAL = 2,
    PAUSE_LIMIT = 40,
};

/* An offer, and how it has fared. */
struct tracked_offer {
    struct offer offer;
    struct goal *first;
    size_t needed_ids;
    bool fits_nothing; /* our validator rejected the last arguments that were made */
    bool works;
    bool breaks_server;
    size_t successes_before; /* of all steps, when it was last asked */
};

enum goal_kind {
    GOAL_FIRST,    /* the smallest call that works */
    GOAL_ACTION,   /* the same for a further value of a parameter such as "action" */
    GOAL_OPTIONS,  /* the call that worked, with optional arguments */
    GOAL_RELIST,   /* a list, once something has been created */
    GOAL_LAST_TRY, /* what failed, once other calls have prepared the ground */
    GOAL_REPEAT,   /* what was done before a restart */
};

struct goal {
    struct tracked_offer *subject;
    enum goal_kind kind;
    unsigned stage;
    enum verb verb;
    struct argument_choices choices;
    size_t attempts_left;
    size_t additions;
    size_t pauses;
    bool broke_server;
    size_t restarts_before;
    size_t size;                /* the number of values in its last call */
    size_t plain_size;          /* and in the one that worked, or 0 */
    enum breadth plain_breadth; /* of that one */
    const char *seed;
    json_t *tried; /* the digests of its steps */
    struct digest last_tried;
};

struct agenda {
    struct arena arena;
    struct arena scratch;
    struct project *project;
    struct ids ids;

    json_t *lists[OFFER_KIND_COUNT]; /* as they were last read */
    struct table subjects;           /* by action and name; NULL for one that is not ours to ask */
    size_t resource_kinds;
    struct {
        struct goal **items;
        size_t count;
        size_t capacity;
    } goals;
    struct goal *current;
    struct goal *last; /* whose step was the last to be read */

    size_t successes;
    size_t restarts;
    size_t pauses;
    bool is_pause_due;
    bool has_created;
    bool is_repeating;
};

static struct bytes key_of(struct arena *arena, const char *action, struct bytes name)
{
    return arena_printf(arena, "%s %.*s", action, BYTES_PRINTF(name));
}

struct agenda *agenda_new(const json_t *task, struct project *project)
{
    struct agenda *agenda = memory_new(sizeof *agenda);

    agenda->project = project;
    TREE_EACH (step, json_object_get(task, "steps")) {
        const struct action *action = task_action(step);

        if (action)
            table_put(&agenda->subjects,
                      key_of(&agenda->scratch, action->key, tree_get_text(step, action->key)));
    }
    return agenda;
}

/* Goals */

/* Each verb has a stage, and one after it for going back to earlier tools. */
static unsigned stage_of(enum verb verb)
{
    return 2 * verb;
}

static struct goal *add_goal(struct agenda *agenda, struct tracked_offer *subject,
                             enum goal_kind kind, unsigned stage)
{
    struct goal *goal = arena_new(&agenda->arena, sizeof *goal);

    *goal = (struct goal){
        subject,
        kind,
        stage,
        subject->offer.meaning.verb,
        .attempts_left = kind == GOAL_FIRST    ? FIRST_ATTEMPTS
                         : kind == GOAL_ACTION ? FURTHER_ATTEMPTS
                                               : 1,
        .seed = key_of(&agenda->arena, offer_action(subject->offer.kind), subject->offer.name).data,
        .tried = json_object(),
    };
    LIST_ADD(&agenda->goals, goal);
    return goal;
}

/* So that what it creates is new again. */
static void change_seed(struct agenda *agenda, struct goal *goal, struct bytes addition)
{
    goal->seed = key_of(&agenda->arena, goal->seed, addition).data;
}

static void add_actions(struct agenda *agenda, struct goal *first)
{
    struct tracked_offer *subject = first->subject;
    const char *name;
    json_t *actions = arguments_actions(subject->offer.schema, &agenda->scratch, &name);

    for (size_t index = 0; index < json_array_size(actions) && index < ACTION_LIMIT; index++) {
        json_t *action = json_array_get(actions, index);
        enum verb verb = verb_of(phrase_of(&agenda->scratch, tree_text(action)));
        struct goal *goal = index ? add_goal(agenda, subject, GOAL_ACTION, 0) : first;

        goal->verb = verb == VERB_OTHER ? subject->offer.meaning.verb : verb;
        goal->stage = stage_of(goal->verb);
        choices_get(&goal->choices, bytes_of(name))->fixed = action;
        change_seed(agenda, goal, tree_text(action));
    }
    json_decref(actions);
}

static size_t count_needed_ids(struct agenda *agenda, const json_t *schema)
{
    size_t count = 0;

    TREE_EACH (name, json_object_get(schema, "required"))
        count += word_is_id(phrase_last_word(phrase_of(&agenda->scratch, tree_text(name))));
    return count;
}

static void add_goals(struct agenda *agenda, struct tracked_offer *subject)
{
    enum verb verb = subject->offer.meaning.verb;

    subject->needed_ids = count_needed_ids(agenda, subject->offer.schema);

    bool is_plain_list = verb == VERB_LIST && !subject->needed_ids;

    subject->first = add_goal(agenda, subject, GOAL_FIRST,
                              stage_of(verb == VERB_LIST && !is_plain_list ? VERB_OTHER : verb));
    add_actions(agenda, subject->first);
    if (is_plain_list)
        add_goal(agenda, subject, GOAL_RELIST, stage_of(VERB_CREATE) + 1);

    add_goal(agenda, subject, GOAL_LAST_TRY, stage_of(verb > VERB_CHANGE ? verb : VERB_CHANGE) + 1);
}

/* One resource stands for all with its scheme and media type. */
static bool is_new_kind(struct agenda *agenda, const json_t *resource)
{
    struct bytes uri = offer_name(OFFER_RESOURCE, resource);
    struct bytes scheme = bytes_cut(&uri, ':');
    size_t before = agenda->subjects.count;

    if (agenda->resource_kinds < RESOURCE_KIND_LIMIT)
        table_put(&agenda->subjects,
                  arena_printf(&agenda->scratch, "kind %.*s %.*s", BYTES_PRINTF(scheme),
                               BYTES_PRINTF(tree_get_text(resource, "mimeType"))));

    agenda->resource_kinds += agenda->subjects.count - before;
    return agenda->subjects.count > before;
}

static void read_list(struct agenda *agenda, enum offer_kind kind, json_t *list)
{
    json_decref(agenda->lists[kind]);
    agenda->lists[kind] = json_incref(list);

    TREE_EACH (item, list) {
        arena_reset(&agenda->scratch);

        struct bytes name = offer_name(kind, item);
        struct bytes key = key_of(&agenda->scratch, offer_action(kind), name);

        if (!name.data || agenda->subjects.count >= OFFER_LIMIT ||
            (kind == OFFER_RESOURCE && !is_new_kind(agenda, item)) ||
            table_find(&agenda->subjects, key))
            continue;

        struct tracked_offer *subject = arena_new(&agenda->arena, sizeof *subject);

        subject->offer = offer_read(kind, item, &agenda->arena);
        table_put(&agenda->subjects, key)->value = subject;
        add_goals(agenda, subject);
    }
}

static bool is_worth_pursuing(const struct agenda *agenda, const struct goal *goal)
{
    const struct tracked_offer *subject = goal->subject;

    if (goal->broke_server ||
        (subject->breaks_server && goal->kind > GOAL_OPTIONS && !goal->plain_size))
        return false;
    if (goal->kind == GOAL_RELIST)
        return agenda->has_created && subject->works;

    return goal->kind != GOAL_LAST_TRY ||
           (!subject->works && agenda->successes > subject->successes_before);
}

static bool comes_before(const struct goal *goal, const struct goal *other)
{
    if (goal->stage != other->stage)
        return goal->stage < other->stage;

    /* Servers list a thing before its parts, and it is removed after them. */
    if (goal->verb == VERB_REMOVE && other->verb == VERB_REMOVE)
        return goal->subject->needed_ids >= other->subject->needed_ids;

    return goal->subject->needed_ids < other->subject->needed_ids;
}

static struct goal *first_open_goal(const struct agenda *agenda)
{
    struct goal *first = NULL;

    for (size_t index = 0; index < agenda->goals.count; index++) {
        struct goal *goal = agenda->goals.items[index];

        if (goal->attempts_left && (!first || comes_before(goal, first)))
            first = goal;
    }
    return first;
}

/* Once, so that the server that stays to the end has had every call that it can take. */
static void repeat_after_restarts(struct agenda *agenda)
{
    agenda->is_repeating = true;
    ids_note_removal(&agenda->ids, NULL);

    for (size_t index = 0; index < agenda->goals.count; index++) {
        struct goal *goal = agenda->goals.items[index];
        bool has_failed =
            goal->kind == GOAL_FIRST && !goal->subject->works && goal->subject->needed_ids;

        /* What failed may have wanted an id that the restart had lost. */
        if (has_failed)
            choices_free(&goal->choices);
        else if (!goal->plain_size ||
                 (goal->restarts_before == agenda->restarts && goal->verb > VERB_CREATE))
            continue;

        goal->choices.breadth = goal->plain_breadth;
        goal->choices.avoids_defaults = false;
        goal->kind = GOAL_REPEAT;
        goal->attempts_left = 1;
        json_object_clear(goal->tried);
        change_seed(agenda, goal, BYTES("again"));
    }
}

/* Steps */

static size_t count_values(json_t *value)
{
    size_t count = 1;

    TREE_EACH (part, value)
        count += count_values(part);
    TREE_EACH_MEMBER (key, part, value)
        count += count_values(part);
    return count;
}

/* NULL if its choices give nothing that has not been tried. */
static json_t *make_step(struct agenda *agenda, struct goal *goal, json_t *names)
{
    const struct offer *offer = &goal->subject->offer;
    struct materials materials = {agenda->project, &agenda->ids, names, &agenda->scratch};
    struct arguments_request request = {offer->schema, offer->meaning, goal->seed};

    arena_reset(&agenda->scratch);
    request.tool.verb = goal->verb;

    json_t *arguments = arguments_make(&materials, &request, &goal->choices);
    json_t *step = arguments ? offer_step(offer, arguments) : NULL;

    goal->size = count_values(arguments);
    goal->subject->fits_nothing = !arguments;
    json_decref(arguments);
    if (!step)
        return NULL;

    struct digest digest = tree_digest(step);

    if (json_object_get(goal->tried, digest.hex) ||
        (goal->kind == GOAL_OPTIONS && goal->size <= goal->plain_size)) {
        json_decref(step);
        return NULL;
    }

    goal->last_tried = digest;
    json_object_set_new(goal->tried, digest.hex, json_true());
    json_object_set_new(step, "made_up", json_true());
    return step;
}

/* What the tool's earlier calls were told that they lacked. */
static void inherit_additions(struct goal *goal)
{
    TABLE_EACH (entry, &goal->subject->first->choices.by_name) {
        if (((const struct argument_choice *)entry->value)->is_added)
            choices_get(&goal->choices, entry->key)->is_added = true;
    }
}

static json_t *pursue(struct agenda *agenda, struct goal *goal, json_t *names)
{
    json_t *step = NULL;

    inherit_additions(goal);

    for (int guesses = 0; guesses < IDLE_GUESS_LIMIT && is_worth_pursuing(agenda, goal);
         guesses++) {
        if ((step = make_step(agenda, goal, names)))
            break;
        choices_guess(&goal->choices);
    }

    goal->attempts_left = step ? goal->attempts_left - 1 : 0;
    return step;
}

json_t *agenda_next(struct agenda *agenda, const json_t *contract, json_t *names)
{
    json_t *step = NULL;

    if (agenda->is_pause_due) {
        agenda->is_pause_due = false;
        return json_pack("{si}", "wait", 1);
    }

    for (enum offer_kind kind = 0; kind < OFFER_KIND_COUNT; kind++) {
        if (offers_listed(contract, kind) != agenda->lists[kind])
            read_list(agenda, kind, offers_listed(contract, kind));
    }

    if (!agenda->current || !agenda->current->attempts_left)
        agenda->current = first_open_goal(agenda);

    while (agenda->current && !(step = pursue(agenda, agenda->current, names)))
        agenda->current = first_open_goal(agenda);

    if (step || !agenda->restarts || agenda->is_repeating)
        return step;

    repeat_after_restarts(agenda);
    return agenda_next(agenda, contract, names);
}

/* Replies */

static void take_success(struct agenda *agenda, struct goal *goal)
{
    goal->subject->works = true;
    goal->attempts_left = 0;
    if (goal->kind == GOAL_OPTIONS || goal->kind == GOAL_RELIST)
        return;

    goal->plain_size = goal->size;
    goal->plain_breadth = goal->choices.breadth;
    if (goal->kind != GOAL_FIRST && goal->kind != GOAL_LAST_TRY)
        return;

    goal->kind = GOAL_OPTIONS;
    goal->attempts_left = FURTHER_ATTEMPTS;
    goal->choices.breadth = BREADTH_ALL;
    goal->choices.avoids_defaults = true;
    change_seed(agenda, goal, BYTES("options"));
}

/* "Call open_project first." */
static void promote_named_tool(struct agenda *agenda, const struct goal *rejected,
                               struct bytes complaint)
{
    for (size_t index = 0; index < agenda->goals.count; index++) {
        struct goal *goal = agenda->goals.items[index];
        struct bytes name = goal->subject->offer.meaning.tool;

        if (goal->kind == GOAL_FIRST && goal->subject != rejected->subject &&
            goal->verb < VERB_REMOVE && bytes_contains(name, " ") && phrase_has(complaint, name))
            goal->stage = stage_of(VERB_OPEN);
    }
}

/* Has the same call made again after a wait, at no cost in attempts. False past the limits. */
static bool pause_and_repeat(struct agenda *agenda, struct goal *goal)
{
    if (goal->pauses == PAUSES_OF_A_GOAL || agenda->pauses == PAUSE_LIMIT)
        return false;

    goal->pauses++;
    goal->attempts_left++;
    json_object_del(goal->tried, goal->last_tried.hex);
    agenda->pauses++;
    return agenda->is_pause_due = true;
}

static void take_rejection(struct agenda *agenda, struct goal *goal, json_t *reply,
                           bool sent_request)
{
    struct buffer text = {0};

    placeholders_write_text(&text, reply);

    struct bytes complaint = arena_copy(&agenda->scratch, buffer_bytes(&text));
    struct bytes phrase = phrase_of(&agenda->scratch, complaint);

    buffer_free(&text);
    if (!sent_request && complaint_is_about_rate(phrase) && pause_and_repeat(agenda, goal))
        return;

    enum remedy remedy = choices_heed(&goal->choices, complaint, sent_request);

    /* The request may have been telemetry, so a plain complaint is heeded all the same. */
    goal->subject->works |= sent_request;
    if (remedy == REMEDY_NONE && sent_request)
        take_success(agenda, goal);
    else if (remedy == REMEDY_NONE)
        choices_guess(&goal->choices);

    /* Being told what is lacking is progress, and costs no attempt. */
    if (remedy == REMEDY_ADDITION && goal->additions++ < FREE_ADDITIONS)
        goal->attempts_left++;
    else if (complaint_is_hopeless(phrase) && goal->attempts_left > 1)
        goal->attempts_left = 1;

    promote_named_tool(agenda, goal, phrase);
}

static void learn(struct agenda *agenda, const struct goal *goal, json_t *step, json_t *reply)
{
    struct bytes tool = phrase_of(&agenda->scratch, tree_get_text(step, task_action(step)->key));
    enum verb verb = goal ? goal->verb : verb_of(tool);

    agenda->successes++;
    agenda->has_created |= verb == VERB_CREATE;
    if (json_object_get(step, "call"))
        ids_learn(&agenda->ids, step, reply, tool, verb);

    if (goal && verb == VERB_REMOVE) {
        TABLE_EACH (entry, &goal->choices.by_name) {
            const struct argument_choice *choice = entry->value;

            if (choice->sent)
                ids_note_removal(&agenda->ids, choice->sent);
        }
    }
}

void agenda_take(struct agenda *agenda, json_t *step, enum step_fate fate, json_t *reply)
{
    struct goal *goal = agenda->current;

    if (fate == FATE_SUCCEEDED)
        learn(agenda, goal, step, reply);
    if (!goal)
        return;

    goal->restarts_before = agenda->restarts;
    goal->subject->successes_before = agenda->successes;
    agenda->last = goal;

    if (fate == FATE_SUCCEEDED)
        take_success(agenda, goal);
    else if (fate != FATE_BROKE_SERVER)
        take_rejection(agenda, goal, reply, fate == FATE_SENT_REQUEST);
}

void agenda_note_restart(struct agenda *agenda)
{
    agenda->restarts++;
    if (agenda->last)
        agenda->last->broke_server = agenda->last->subject->breaks_server = true;
}

const char *agenda_excuse(const struct agenda *agenda, struct bytes tool)
{
    struct arena arena = {0};
    const struct table_entry *entry = table_find(&agenda->subjects, key_of(&arena, "call", tool));
    const struct tracked_offer *subject = entry ? entry->value : NULL;

    arena_free(&arena);
    if (!entry && agenda->subjects.count >= OFFER_LIMIT)
        return "the server offers more than 2,000 things";

    return subject && subject->fits_nothing ? "no arguments were found that its schema accepts"
                                            : NULL;
}

void agenda_free(struct agenda *agenda)
{
    if (!agenda)
        return;

    for (size_t index = 0; index < agenda->goals.count; index++) {
        choices_free(&agenda->goals.items[index]->choices);
        json_decref(agenda->goals.items[index]->tried);
    }

    TABLE_EACH (entry, &agenda->subjects) {
        if (entry->value)
            offer_free(&((struct tracked_offer *)entry->value)->offer);
    }

    for (enum offer_kind kind = 0; kind < OFFER_KIND_COUNT; kind++)
        json_decref(agenda->lists[kind]);

    free(agenda->goals.items);
    table_free(&agenda->subjects, NULL);
    ids_free(&agenda->ids);
    arena_free(&agenda->scratch);
    arena_free(&agenda->arena);
    free(agenda);
}
