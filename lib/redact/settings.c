#include "redact/settings.h"

#include "base/file.h"
#include "base/memory.h"
#include "redact/cues.h"
#include "step/placeholder.h"

enum {
    KEY_MINIMUM = 16,
    KEY_FILE_LIMIT = 64 << 10,
    NAME_COUNT_LIMIT = 1000,
};

static const struct document_key section_keys[] = {
    {"patterns", DOCUMENT_ARRAY},
    {"keys", DOCUMENT_STRINGS},
    {"keep", DOCUMENT_STRINGS},
    {0},
};

static const struct document_key pattern_keys[] = {
    {"name", DOCUMENT_STRING | DOCUMENT_REQUIRED},
    {"pattern", DOCUMENT_STRING | DOCUMENT_REQUIRED},
    {"note", DOCUMENT_STRING},
    {0},
};

static struct pattern *compile(const struct document *policy, const json_t *source, bool whole,
                               struct error *error)
{
    struct error cause = {0};
    struct pattern *pattern = pattern_new(tree_text(source), PATTERN_UTF8, &cause);

    /* Compiled as written first, so that a mistake is reported at its own offset. */
    if (pattern && whole) {
        struct buffer anchored = {0};

        buffer_printf(&anchored, "\\A(?:%.*s)\\z", BYTES_PRINTF(tree_text(source)));
        pattern_free(pattern);
        pattern = pattern_new(buffer_bytes(&anchored), PATTERN_UTF8, &cause);
        buffer_free(&anchored);
    }

    if (!pattern)
        document_fail(policy, source, NULL, error, "%s", cause.message);

    return pattern;
}

static bool load_pattern(struct redact_settings *settings, const struct document *policy,
                         const json_t *entry, struct error *error)
{
    if (!document_check(policy, entry, pattern_keys, error))
        return false;

    struct bytes name = tree_get_text(entry, "name");

    if (!placeholder_is_kind(name))
        return document_fail(policy, entry, "name", error,
                             "a name goes into placeholders, so it must be three lower-case "
                             "letters and then such letters, digits or hyphens, %d at most",
                             PLACEHOLDER_KIND_LIMIT);

    struct pattern *pattern = compile(policy, json_object_get(entry, "pattern"), false, error);

    if (pattern)
        LIST_ADD(&settings->patterns, (struct user_pattern){name.data, pattern});

    return pattern != NULL;
}

static bool load_section(struct redact_settings *settings, const struct document *policy,
                         const json_t *section, struct error *error)
{
    if (!document_check(policy, section, section_keys, error))
        return false;

    TREE_EACH (entry, json_object_get(section, "patterns")) {
        if (!load_pattern(settings, policy, entry, error))
            return false;
    }

    TREE_EACH (entry, json_object_get(section, "keep")) {
        struct pattern *pattern = compile(policy, entry, true, error);

        if (!pattern)
            return false;
        LIST_ADD(&settings->keep, (struct user_pattern){NULL, pattern});
    }

    TREE_EACH (entry, json_object_get(section, "keys")) {
        if (strlen(json_string_value(entry)) < CUE_MINIMUM ||
            settings->keys.count == NAME_COUNT_LIMIT)
            return document_fail(policy, entry, NULL, error,
                                 "\"keys\" takes up to %d names of at least %d characters",
                                 NAME_COUNT_LIMIT, CUE_MINIMUM);
        words_add(&settings->keys, json_string_value(entry));
    }

    return true;
}

static bool load_key(struct buffer *key, const char *path, struct error *error)
{
    if (!file_read(path, KEY_FILE_LIMIT, key, error))
        return false;

    /* An editor or a CI secret may add or change the line end. */
    while (key->size && (key->data[key->size - 1] == '\n' || key->data[key->size - 1] == '\r'))
        key->size--;
    if (bytes_starts(buffer_bytes(key), "\xEF\xBB\xBF"))
        buffer_drop(key, 3);

    if (key->size < KEY_MINIMUM)
        return error_set(error,
                         "%s: a key of fewer than %d bytes can be guessed; make one with "
                         "`openssl rand -hex 32`",
                         path, KEY_MINIMUM);

    return true;
}

bool redact_settings_load(struct redact_settings *settings, const struct document *policy,
                          const char *key_path, struct error *error)
{
    const json_t *section = policy ? json_object_get(document_root(policy), "redact") : NULL;

    if (section && !load_section(settings, policy, section, error))
        return false;

    return !key_path || load_key(&settings->key, key_path, error);
}

bool redact_settings_keep(const struct redact_settings *settings, struct bytes value)
{
    for (size_t index = 0; index < settings->keep.count; index++) {
        if (pattern_search(settings->keep.items[index].pattern, value, 0) == PATTERN_MATCH)
            return true;
    }

    return table_find(&settings->names, value) != NULL;
}

static void free_patterns(struct user_patterns *patterns)
{
    for (size_t index = 0; index < patterns->count; index++)
        pattern_free(patterns->items[index].pattern);
    free(patterns->items);
}

void redact_settings_free(struct redact_settings *settings)
{
    free_patterns(&settings->patterns);
    free_patterns(&settings->keep);
    free(settings->keys.items);
    buffer_free(&settings->key);
    table_free(&settings->names, NULL);
}
