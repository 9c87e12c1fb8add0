
#include "base/escape.h"
#include "base/utf8.h"
#include "capture/made_up/offers.h"
#include "capture/task/placeholders.h"
#include "capture/task/task.h"
#include "step/outcome.h"
#include "json/tree.h"

enum {
    SUMMARY_SIZE = 100,
};

/* The first sentence of its description, after what it claims about writing. */
static json_t *summary_of(const json_t *item)
{
    const json_t *annotations = json_object_get(item, "annotations");
    struct bytes rest = bytes_trim(tree_get_text(item, "description"));
    struct bytes line = bytes_cut(&rest, '\n');
    const char *stop = bytes_find(line, BYTES(". "));
    struct bytes sentence = stop ? bytes_between(line.data, stop + 1) : line;
    struct buffer text = {0};

    if (json_is_true(json_object_get(annotations, "readOnlyHint")))
        buffer_add_string(&text, "(says read-only) ");
    buffer_add(&text, utf8_head(sentence, SUMMARY_SIZE));
    buffer_add_string(&text, sentence.size > SUMMARY_SIZE ? "..." : "");

    json_t *summary = tree_string(bytes_trim(buffer_bytes(&text)));

    buffer_free(&text);
    return summary;
}

static json_t *draft_step(const struct materials *materials, enum offer_kind kind, json_t *item)
{
    struct offer offer = offer_read(kind, item, materials->arena);
    struct argument_choices choices = {0};
    json_t *arguments = arguments_make(
        materials, &(struct arguments_request){offer.schema, offer.meaning, offer.name.data},
        &choices);
    json_t *step = offer_step(&offer, arguments);

    json_object_set_new(step, "skip", json_true());
    json_object_set_new(step, "description", summary_of(item));

    json_decref(arguments);
    choices_free(&choices);
    offer_free(&offer);
    return step;
}

json_t *draft_task(const json_t *contract)
{
    struct arena arena = {0};
    struct project empty = {.live = {"", ""}};
    struct ids none = {0};
    struct materials materials = {&empty, &none, placeholders_new("/project", "/home", ""), &arena};
    json_t *steps = json_array();

    for (enum offer_kind kind = 0; kind < OFFER_KIND_COUNT; kind++) {
        TREE_EACH (item, offers_listed(contract, kind)) {
            if (offer_name(kind, item).data)
                json_array_append_new(steps, draft_step(&materials, kind, item));

            arena_reset(&arena);
            empty.count = 0;
        }
    }

    json_decref(materials.names);
    project_free(&empty);
    arena_free(&arena);
    return json_pack("{ss so}", "description",
                     "Fill in the steps that you want, and remove their \"skip\".", "steps", steps);
}

static bool ask_the_same(const json_t *step, const json_t *other)
{
    const char *key = task_action(step)->key;

    return json_equal(json_object_get(step, key), json_object_get(other, key));
}

static const json_t *find_alike(const json_t *steps, const json_t *step)
{
    for (size_t index = 0; index < json_array_size(steps); index++) {
        if (ask_the_same(step, json_array_get(steps, index)))
            return json_array_get(steps, index);
    }
    return NULL;
}

/* Of the attempts that failed, only a first one is kept, and only if no other worked. */
static bool is_worth_keeping(const json_t *steps, const json_t *account, size_t which)
{
    bool is_bettered = false;

    for (size_t index = 0; index < json_array_size(steps); index++) {
        bool is_met = task_step_exercised(json_array_get(account, index), true);

        if (is_met && index == which)
            return true;
        is_bettered |= (is_met || index < which) &&
                       ask_the_same(json_array_get(steps, which), json_array_get(steps, index));
    }
    return !is_bettered;
}

json_t *draft_from_settled(const json_t *draft, const json_t *settled, const json_t *account)
{
    const json_t *drafted = json_object_get(draft, "steps");
    json_t *task = json_deep_copy(settled);
    json_t *played = json_array(); /* as in the account, which has no waits */
    json_t *steps = json_array();
    size_t place = 0;

    TREE_EACH (step, json_object_get(task, "steps")) {
        if (task_action(step))
            json_array_append(played, step);
    }

    TREE_EACH (step, json_object_get(task, "steps")) {
        if (!task_action(step)) {
            json_array_append(steps, step);
        } else if (is_worth_keeping(played, account, place++)) {
            json_object_set(step, "description",
                            json_object_get(find_alike(drafted, step), "description"));
            json_array_append(steps, step);
        }
    }

    TREE_EACH (step, drafted) {
        if (json_object_get(step, "call") && !find_alike(played, step))
            json_array_append(steps, step);
    }

    json_object_set_new(task, "steps", steps);
    json_decref(played);
    return task;
}

void draft_describe(struct buffer *out, const json_t *step)
{
    const struct action *action = task_action(step);
    struct buffer name = {0};

    escape_terminal(&name, tree_get_text(step, action->key));
    buffer_printf(out, "%-6s %-28s ", action->noun, buffer_string(&name));
    escape_terminal(out, tree_get_text(step, "description"));
    buffer_free(&name);
}
