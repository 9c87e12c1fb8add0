#include "capture/task/draft.h"

#include "base/escape.h"
#include "base/utf8.h"
#include "capture/task/task.h"

enum {
    SUMMARY_SIZE = 100,
};

static const struct {
    const char *type;
    const char *example;
} examples[] = {
    {"number", "0"}, {"integer", "0"}, {"boolean", "false"}, {"array", "[]"}, {"null", "null"},
};

static json_t *example_of(const json_t *schema);

/* Only what is required, which is the smallest call that can succeed. */
static json_t *example_object(const json_t *schema)
{
    json_t *object = json_object();
    json_t *name;
    size_t index;

    json_array_foreach (json_object_get(schema, "required"), index, name) {
        const char *key = json_string_value(name);
        const json_t *properties = json_object_get(schema, "properties");

        if (key && !json_object_get(object, key))
            json_object_set_new(object, key, example_of(json_object_get(properties, key)));
    }
    return object;
}

static json_t *example_of(const json_t *schema)
{
    const json_t *given = json_object_get(schema, "default");
    const json_t *type = json_object_get(schema, "type");
    const json_t *items = json_object_get(schema, "items");
    struct bytes name = tree_text(json_is_array(type) ? json_array_get(type, 0) : type);

    given = given ? given : json_array_get(json_object_get(schema, "enum"), 0);
    if (given)
        return json_deep_copy(given);
    if (bytes_is(name, "object"))
        return example_object(schema);
    if (bytes_is(name, "array") && items)
        return json_pack("[o]", example_of(items));

    for (size_t index = 0; index < COUNT_OF(examples); index++) {
        if (bytes_is(name, examples[index].type))
            return tree_parse(bytes_of(examples[index].example));
    }
    return json_string("");
}

static json_t *prompt_arguments(const json_t *prompt)
{
    json_t *arguments = json_object();
    json_t *argument;
    size_t index;

    json_array_foreach (json_object_get(prompt, "arguments"), index, argument) {
        if (json_is_true(json_object_get(argument, "required")))
            json_object_set_new(arguments, tree_get_text(argument, "name").data, json_string(""));
    }
    return arguments;
}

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

/* Takes over `arguments`. */
static void add_step(json_t *steps, const json_t *item, const char *action, const char *key,
                     json_t *arguments)
{
    if (tree_get_text(item, key).data)
        json_array_append_new(steps, json_pack("{sO sb so sO*}", action, json_object_get(item, key),
                                               "skip", true, "description", summary_of(item),
                                               "arguments", arguments));
    json_decref(arguments);
}

json_t *draft_task(const json_t *contract)
{
    json_t *steps = json_array();
    json_t *item;
    size_t index;

    json_array_foreach (json_object_get(contract, "tools"), index, item)
        add_step(steps, item, "call", "name", example_object(json_object_get(item, "inputSchema")));
    json_array_foreach (json_object_get(contract, "resources"), index, item)
        add_step(steps, item, "read", "uri", NULL);
    json_array_foreach (json_object_get(contract, "prompts"), index, item)
        add_step(steps, item, "prompt", "name", prompt_arguments(item));

    return json_pack("{ss so}", "description",
                     "Fill in the steps that you want, and remove their \"skip\".", "steps", steps);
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
