#include "judge/rules/settings.h"

#include <math.h>

#include "base/spelling.h"
#include "step/vocabulary.h"

/* In the order of `enum level`, so that "off" is LEVEL_OFF. */
static const char *const level_choices[] = {"error", "warning", "note", "off", NULL};

static const char *const default_envelope[] = {"request_id", "idempotency_key", "requested_by",
                                               "actor_type", "reason"};

struct settings_reader {
    struct settings *settings;
    const struct document *document;
    struct error *error;
};

/* Both leave the number alone if the key is not there. */
static bool read_seconds(const struct settings_reader *reader, const json_t *object,
                         const char *key, double *seconds)
{
    const json_t *value = json_object_get(object, key);

    if (value && json_number_value(value) <= 0)
        return document_fail(reader->document, object, key, reader->error,
                             "\"%s\" must be a number of seconds above zero", key);
    if (value)
        *seconds = json_number_value(value);
    return true;
}

static bool read_count(const struct settings_reader *reader, const json_t *object, const char *key,
                       int64_t *count)
{
    const json_t *value = json_object_get(object, key);
    double number = json_number_value(value);

    if (value && (number < 1 || number > 1e9 || number != floor(number)))
        return document_fail(reader->document, object, key, reader->error,
                             "\"%s\" must be a whole number from 1 to 1000000000", key);
    if (value)
        *count = (int64_t)number;
    return true;
}

static void read_words(const json_t *object, const char *key, struct words *words)
{
    const json_t *list = json_object_get(object, key);

    if (list)
        words->count = 0;

    TREE_EACH (word, list)
        words_add(words, json_string_value(word));
}

static bool read_limits(const struct settings_reader *reader, const json_t *limits)
{
    static const struct document_key keys[] = {
        {"tool_timeout", DOCUMENT_NUMBER},
        {"fan_out", DOCUMENT_NUMBER},
        {"concurrency", DOCUMENT_NUMBER},
        {0},
    };
    struct settings *settings = reader->settings;

    return document_check(reader->document, limits, keys, reader->error) &&
           read_seconds(reader, limits, "tool_timeout", &settings->tool_timeout) &&
           read_count(reader, limits, "fan_out", &settings->fan_out) &&
           read_count(reader, limits, "concurrency", &settings->concurrency);
}

static bool read_controlled_writes(const struct settings_reader *reader, const json_t *section)
{
    static const struct document_key keys[] = {
        {"tools", DOCUMENT_STRINGS},
        {"except", DOCUMENT_STRINGS},
        {"envelope", DOCUMENT_STRINGS},
        {"audit_logs", DOCUMENT_STRINGS},
        {0},
    };

    if (!document_check(reader->document, section, keys, reader->error))
        return false;

    reader->settings->describes_writes = true;
    read_words(section, "tools", &reader->settings->controlled_tools);
    read_words(section, "except", &reader->settings->exempt_tools);
    read_words(section, "envelope", &reader->settings->envelope);
    read_words(section, "audit_logs", &reader->settings->audit_logs);
    return true;
}

static bool read_selector(const struct settings_reader *reader, const json_t *object,
                          const char *key, struct selector **selector)
{
    *selector =
        selector_from_document(reader->document, json_object_get(object, key), reader->error);

    if (*selector && (selector_has(*selector, "rule") || selector_has(*selector, "level")))
        return document_fail(reader->document, object, key, reader->error,
                             "a rule cannot select findings; to make one count for more, give "
                             "its \"id\" a \"level\"");

    return *selector != NULL;
}

static bool read_must_match(const struct settings_reader *reader, const json_t *object,
                            struct custom_rule *rule)
{
    static const struct document_key keys[] = {
        {"trigger", DOCUMENT_OBJECT | DOCUMENT_REQUIRED},
        {"response", DOCUMENT_OBJECT | DOCUMENT_REQUIRED},
        {"within_seconds", DOCUMENT_NUMBER},
        {"within_steps", DOCUMENT_NUMBER},
        {"downstream", DOCUMENT_BOOLEAN},
        {0},
    };

    rule->downstream = json_is_true(json_object_get(object, "downstream"));

    return document_check(reader->document, object, keys, reader->error) &&
           read_selector(reader, object, "trigger", &rule->trigger) &&
           read_selector(reader, object, "response", &rule->response) &&
           read_seconds(reader, object, "within_seconds", &rule->within_seconds) &&
           read_count(reader, object, "within_steps", &rule->within_steps);
}

static enum level level_in(const json_t *entry)
{
    struct bytes name = tree_get_text(entry, "level");

    return name.data ? (enum level)vocabulary_find(level_choices, name) : LEVEL_ERROR;
}

static bool is_taken(const struct settings *settings, struct bytes id)
{
    for (size_t index = 0; index < settings->custom_count; index++) {
        if (bytes_is(id, settings->custom[index].id))
            return true;
    }

    return rule_find(id) != NULL;
}

static bool read_custom_rule(const struct settings_reader *reader, const json_t *entry)
{
    struct settings *settings = reader->settings;
    struct bytes id = tree_get_text(entry, "id");
    const json_t *must_match = json_object_get(entry, "must_match");

    if (must_match && json_object_get(entry, "never"))
        return document_fail(reader->document, entry, "never", reader->error,
                             "a rule has either \"must_match\" or \"never\", not both");
    if (!id.size || is_taken(settings, id))
        return document_fail(reader->document, entry, "id", reader->error,
                             "a rule needs an id of its own, and \"%s\" is not one", id.data);
    if (settings->custom_count == CUSTOM_RULE_LIMIT)
        return document_fail(reader->document, entry, "id", reader->error,
                             "a policy can add at most %d rules", CUSTOM_RULE_LIMIT);

    struct custom_rule *rule = &settings->custom[settings->custom_count++];

    rule->id = id.data;
    rule->description = tree_get_text(entry, "description").data;
    rule->level = level_in(entry);

    return must_match ? read_must_match(reader, must_match, rule)
                      : read_selector(reader, entry, "never", &rule->trigger);
}

static bool read_level_change(const struct settings_reader *reader, const json_t *entry)
{
    struct bytes id = tree_get_text(entry, "id");
    const struct rule *rule = rule_find(id);
    const char *ids[RULE_COUNT + 1] = {0};

    for (size_t code = 0; code < RULE_COUNT; code++)
        ids[code] = rule_catalog[code].id;

    if (!rule)
        return document_fail(reader->document, entry, "id", reader->error,
                             "\"%s\" needs \"must_match\" or \"never\", since it is not built in; "
                             "the nearest built-in rule is \"%s\"",
                             id.data, spelling_nearest(id, ids));
    if (!json_object_get(entry, "level"))
        return document_fail(reader->document, entry, "id", reader->error,
                             "\"%s\" is built in, so this entry needs a \"level\"", id.data);

    reader->settings->levels[rule - rule_catalog] = level_in(entry);
    return true;
}

static bool read_rule(const struct settings_reader *reader, const json_t *entry)
{
    static const struct document_key keys[] = {
        {"id", DOCUMENT_STRING | DOCUMENT_REQUIRED},
        {"level", DOCUMENT_STRING},
        {"description", DOCUMENT_STRING},
        {"must_match", DOCUMENT_OBJECT},
        {"never", DOCUMENT_OBJECT},
        {0},
    };

    if (!document_check(reader->document, entry, keys, reader->error) ||
        !document_check_choice(reader->document, entry, "level", level_choices, reader->error))
        return false;

    if (json_object_get(entry, "must_match") || json_object_get(entry, "never"))
        return read_custom_rule(reader, entry);

    return read_level_change(reader, entry);
}

bool settings_read(struct settings *settings, const struct policy *policy, struct error *error)
{
    const struct document *document = policy_user_document(policy);
    const struct settings_reader reader = {settings, document, error};
    const json_t *root = document ? document_root(document) : NULL;
    const json_t *limits = json_object_get(root, "limits");
    const json_t *writes = json_object_get(root, "controlled_writes");
    const json_t *rules = json_object_get(root, "rules");

    settings->tool_timeout = 30;
    settings->fan_out = 10;
    settings->concurrency = 5;

    for (size_t code = 0; code < RULE_COUNT; code++)
        settings->levels[code] = rule_catalog[code].level;

    for (size_t index = 0; index < COUNT_OF(default_envelope); index++)
        words_add(&settings->envelope, default_envelope[index]);

    if (rules && !json_is_array(rules))
        return document_fail(document, root, "rules", error, "\"rules\" must be an array");

    TREE_EACH (rule, rules) {
        if (!read_rule(&reader, rule))
            return false;
    }

    settings->steering = steering_read(policy_builtin_document(), document, error);

    return settings->steering && (!limits || read_limits(&reader, limits)) &&
           (!writes || read_controlled_writes(&reader, writes));
}

void settings_free(struct settings *settings)
{
    for (size_t index = 0; index < settings->custom_count; index++) {
        selector_free(settings->custom[index].trigger);
        selector_free(settings->custom[index].response);
    }

    steering_free(settings->steering);
    free(settings->controlled_tools.items);
    free(settings->exempt_tools.items);
    free(settings->audit_logs.items);
    free(settings->envelope.items);
}
