#include "capture/task/task.h"

#include <stdlib.h>

#include "base/pattern.h"
#include "base/spelling.h"
#include "capture/task/placeholders.h"
#include "mcpsift/capture.h"
#include "json/document.h"

static const struct action actions[] = {
    {"call", "tools/call", "name", "tool"},
    {"read", "resources/read", "uri", "uri"},
    {"prompt", "prompts/get", "name", "prompt"},
};

static const struct document_key task_keys[] = {
    {"$schema", DOCUMENT_STRING},
    {"description", DOCUMENT_STRING},
    {"protocol", DOCUMENT_STRING},
    {"roots", DOCUMENT_STRINGS},
    {"replies", DOCUMENT_OBJECT},
    {"settle", DOCUMENT_NUMBER},
    {"ending", DOCUMENT_STRING},
    {"timeout", DOCUMENT_NUMBER},
    {"steps", DOCUMENT_ARRAY | DOCUMENT_REQUIRED},
    {0},
};

static const struct document_key step_keys[] = {
    {"call", DOCUMENT_STRING},
    {"read", DOCUMENT_STRING},
    {"prompt", DOCUMENT_STRING},
    {"wait", DOCUMENT_NUMBER},
    {"arguments", DOCUMENT_OBJECT},
    {"name", DOCUMENT_STRING},
    {"take", DOCUMENT_OBJECT},
    {"made_up", DOCUMENT_BOOLEAN},
    {"expect", DOCUMENT_STRING | DOCUMENT_STRINGS},
    {"until", DOCUMENT_OBJECT},
    {"timeout", DOCUMENT_NUMBER},
    {"skip", DOCUMENT_BOOLEAN},
    {"description", DOCUMENT_STRING},
    {0},
};

static const struct document_key until_keys[] = {
    {"pointer", DOCUMENT_STRING | DOCUMENT_REQUIRED},
    {"in", DOCUMENT_ARRAY | DOCUMENT_REQUIRED},
    {"every", DOCUMENT_NUMBER},
    {"attempts", DOCUMENT_NUMBER},
    {0},
};

static const char *const number_keys[] = {"settle", "timeout", "wait", "every", "attempts"};

static const char *const expectations[] = {
    "ok", "refused", "tool_error", "protocol_error", "input_required", "unanswered", "any", NULL,
};

static const char *const endings[] = {"input", "signal", "both", NULL};

bool task_is_made_up(const json_t *step)
{
    return json_is_true(json_object_get(step, "made_up"));
}

bool task_has_made_up_steps(const json_t *task)
{
    TREE_EACH (step, json_object_get(task, "steps")) {
        if (task_is_made_up(step))
            return true;
    }
    return false;
}

bool task_ends_by_signal(const json_t *task, long run_number)
{
    struct bytes ending = tree_get_text(task, "ending");

    return bytes_is(ending, "signal") || (bytes_is(ending, "both") && run_number % 2 == 0);
}

const struct action *task_action(const json_t *step)
{
    for (size_t index = 0; index < COUNT_OF(actions); index++) {
        if (json_object_get(step, actions[index].key))
            return &actions[index];
    }
    return NULL;
}

double task_number(const json_t *object, const char *key, double otherwise)
{
    const json_t *number = json_object_get(object, key);

    if (tree_literal(number).data)
        return strtod(tree_literal(number).data, NULL);

    return json_is_number(number) ? json_number_value(number) : otherwise;
}

/* A step's `expect`, always as a new array. */
static json_t *expect_words(const json_t *step)
{
    json_t *expect = json_object_get(step, "expect");

    if (json_is_array(expect))
        return json_incref(expect);

    return expect ? json_pack("[O]", expect) : json_pack("[s]", "ok");
}

/* To a user, a call is refused whichever of the three ways the server chooses to say so. */
static bool word_allows(struct bytes word, enum outcome outcome)
{
    if (bytes_is(word, "any"))
        return outcome != OUTCOME_UNANSWERED;
    if (bytes_is(word, "refused") &&
        (outcome == OUTCOME_TOOL_ERROR || outcome == OUTCOME_PROTOCOL_ERROR))
        return true;

    return bytes_is(word, outcome_names[outcome]);
}

bool task_expects(const json_t *step, enum outcome outcome)
{
    json_t *words = expect_words(step);
    bool allowed = false;

    for (size_t index = 0; index < json_array_size(words); index++)
        allowed |= word_allows(tree_text(json_array_get(words, index)), outcome);

    json_decref(words);
    return allowed;
}

json_t *task_expected(const json_t *step)
{
    json_t *names = json_array();

    for (enum outcome outcome = 0; outcome < OUTCOME_UNKNOWN; outcome++) {
        if (bytes_among(bytes_of(outcome_names[outcome]), expectations) &&
            task_expects(step, outcome))
            json_array_append_new(names, json_string(outcome_names[outcome]));
    }
    return names;
}

struct task_reader {
    const struct document *document;
    json_t *names; /* those that a placeholder may use so far */
    struct error *error;
};

static bool check_object(struct task_reader *reader, const json_t *object,
                         const struct document_key *keys)
{
    if (!document_check(reader->document, object, keys, reader->error))
        return false;

    for (size_t index = 0; index < COUNT_OF(number_keys); index++) {
        if (task_number(object, number_keys[index], 0) < 0)
            return document_fail(reader->document, object, number_keys[index], reader->error,
                                 "\"%s\" cannot be negative", number_keys[index]);
    }
    return true;
}

static bool check_expect(struct task_reader *reader, const json_t *step)
{
    json_t *words = expect_words(step);

    if (!json_array_size(words))
        document_fail(reader->document, step, "expect", reader->error, "\"expect\" is empty");

    for (size_t index = 0; index < json_array_size(words); index++) {
        struct bytes word = tree_text(json_array_get(words, index));

        if (!bytes_among(word, expectations))
            document_fail(reader->document, step, "expect", reader->error,
                          "\"%s\" is no outcome; did you mean \"%s\"?", word.data,
                          spelling_nearest(word, expectations));
    }

    json_decref(words);
    return !error_is_set(reader->error);
}

static bool check_until(struct task_reader *reader, const json_t *until)
{
    struct bytes pointer = tree_get_text(until, "pointer");

    if (!check_object(reader, until, until_keys))
        return false;

    return !pointer.size || bytes_starts(pointer, "/") ||
           document_fail(reader->document, until, "pointer", reader->error,
                         "a JSON Pointer starts with a slash: \"/%s\"", pointer.data);
}

static bool check_take(struct task_reader *reader, json_t *take)
{
    TREE_EACH_MEMBER (key, source, take) {
        struct error cause = {0};

        if (json_is_string(source))
            pattern_free(pattern_new(tree_text(source), 0, &cause));
        if (!bytes_contains(tree_text(source), "("))
            error_set(&cause, "write a pattern with a group, such as \"id: ([0-9]+)\"");
        if (error_is_set(&cause))
            return document_fail(reader->document, take, key, reader->error, "%s", cause.message);
    }
    return true;
}

static bool check_placeholders(struct task_reader *reader, const json_t *object, const char *key)
{
    struct error cause = {0};

    return placeholders_check(json_object_get(object, key), reader->names, &cause) ||
           document_fail(reader->document, object, key, reader->error, "%s", cause.message);
}

static bool check_name(struct task_reader *reader, const json_t *step)
{
    const char *name = tree_get_text(step, "name").data;

    if (name && (!*name || strpbrk(name, "/}") || json_object_get(reader->names, name)))
        return document_fail(reader->document, step, "name", reader->error,
                             "the name \"%s\" is taken, is empty or holds / or }", name);
    if (name)
        json_object_set_new(reader->names, name, json_true());
    return true;
}

static bool check_step(struct task_reader *reader, const json_t *step)
{
    const json_t *until = json_object_get(step, "until");
    size_t count = json_object_get(step, "wait") != NULL;

    if (!check_object(reader, step, step_keys))
        return false;

    for (size_t index = 0; index < COUNT_OF(actions); index++)
        count += json_object_get(step, actions[index].key) != NULL;
    if (count != 1)
        return document_fail(
            reader->document, step, NULL, reader->error,
            "a step has exactly one of \"call\", \"read\", \"prompt\" and \"wait\"");

    if (!check_expect(reader, step) || (until && !check_until(reader, until)) ||
        !check_take(reader, json_object_get(step, "take")))
        return false;
    if (!task_action(step) || json_is_true(json_object_get(step, "skip")))
        return true;

    return check_placeholders(reader, step, task_action(step)->key) &&
           check_placeholders(reader, step, "arguments") && check_name(reader, step);
}

static bool check_task(struct task_reader *reader, const json_t *task)
{
    const json_t *steps = json_object_get(task, "steps");

    if (!check_object(reader, task, task_keys) || !check_placeholders(reader, task, "roots") ||
        !check_placeholders(reader, task, "replies") ||
        !document_check_choice(reader->document, task, "ending", endings, reader->error) ||
        !document_check_choice(reader->document, task, "protocol", capture_protocols,
                               reader->error))
        return false;

    for (size_t index = 0; index < json_array_size(steps); index++) {
        if (!check_step(reader, json_array_get(steps, index)))
            return false;
    }
    return true;
}

static void remove_skipped(json_t *steps)
{
    for (size_t index = json_array_size(steps); index-- > 0;) {
        if (json_is_true(json_object_get(json_array_get(steps, index), "skip")))
            json_array_remove(steps, index);
    }
}

json_t *task_load(const char *path, struct error *error)
{
    struct document *document = document_load(path, error);

    if (!document)
        return NULL;

    struct task_reader reader = {document, placeholders_new("", "", ""), error};
    json_t *task =
        check_task(&reader, document_root(document)) ? document_literally(document) : NULL;

    remove_skipped(json_object_get(task, "steps"));
    json_decref(reader.names);
    document_free(document);
    return task;
}

static json_t *step_from_call(const char *tool, const char *text, struct error *error)
{
    json_t *arguments = tree_parse_literally(bytes_of(text));
    json_t *names = placeholders_new("", "", "");
    json_t *step = NULL;
    struct error cause = {0};

    if (!json_is_object(arguments))
        error_set(error,
                  "--call %s: the arguments must be a JSON object, such as '{}' or "
                  "'{\"path\":\"notes.txt\"}'",
                  tool);
    else if (!placeholders_check(arguments, names, &cause))
        error_set(error, "--call %s: %s", tool, cause.message);
    else
        step = json_pack("{so sO}", "call", tree_string(bytes_of(tool)), "arguments", arguments);

    json_decref(arguments);
    json_decref(names);
    return step;
}

json_t *task_from_calls(const struct words *calls, struct error *error)
{
    json_t *steps = json_array();

    for (size_t index = 0; index + 1 < calls->count; index += 2) {
        json_t *step = step_from_call(calls->items[index], calls->items[index + 1], error);

        if (!step) {
            json_decref(steps);
            return NULL;
        }
        json_array_append_new(steps, step);
    }
    return json_pack("{so}", "steps", steps);
}
