#include "judge/contract.h"

#include "base/memory.h"

static const char *const schema_fields[] = {"input_schema", "output_schema", NULL};

/* Keywords whose array is a set. */
static const char *const set_keywords[] = {"required", "enum",  "type",     "allOf",
                                           "anyOf",    "oneOf", "examples", NULL};

/* Keywords that hold instance data, in which an array keeps its order. */
static const char *const data_keywords[] = {"const", "default", "enum", "examples", NULL};

/* Keywords whose keys are the author's names, which may happen to spell a keyword. */
static const char *const map_keywords[] = {
    "properties",       "patternProperties", "$defs",        "definitions",
    "dependentSchemas", "dependentRequired", "dependencies", NULL,
};

/* Keywords that say nothing of where a text stands. */
static const char *const unspoken_keywords[] = {
    "input_schema", "arguments", "properties", "description", "allOf", "anyOf", "oneOf", NULL,
};

static const char *const prose_keywords[] = {"description", "instructions", NULL};

const char *const *contract_fields(enum step_type type)
{
    static const char *const server[] = {"instructions", NULL};
    static const char *const tool[] = {"title",         "description", "input_schema",
                                       "output_schema", "annotations", NULL};
    static const char *const prompt[] = {"title", "description", "arguments", NULL};
    static const char *const resource[] = {"name", "title", "description", "mime_type", NULL};
    static const char *const none[] = {NULL};

    switch (type) {
    case STEP_SERVER:
        return server;
    case STEP_TOOL:
        return tool;
    case STEP_PROMPT:
        return prompt;
    case STEP_RESOURCE:
        return resource;
    default:
        return none;
    }
}

struct bytes contract_name(struct step *step)
{
    return step_text(step, step_has(step, "name") ? "name" : step_type_names[step->type]);
}

struct set_member {
    struct digest digest;
    json_t *value;
};

static int compare_members(const void *left, const void *right)
{
    const struct set_member *first = left;
    const struct set_member *second = right;

    if (json_is_string(first->value) != json_is_string(second->value))
        return json_is_string(first->value) ? -1 : 1;

    if (json_is_string(first->value))
        return bytes_compare(tree_text(first->value), tree_text(second->value));

    return strcmp(first->digest.hex, second->digest.hex);
}

static void sort_set(json_t *set)
{
    size_t count = json_array_size(set);

    if (count < 2)
        return;

    struct set_member *members = memory_new(count * sizeof *members);

    for (size_t index = 0; index < count; index++) {
        members[index].value = json_incref(json_array_get(set, index));
        if (!json_is_string(members[index].value))
            members[index].digest = tree_digest(members[index].value);
    }
    qsort(members, count, sizeof *members, compare_members);

    for (size_t index = 0; index < count; index++)
        json_array_set_new(set, index, members[index].value);
    free(members);
}

static void sort_schema(json_t *schema);

/* An array here lists property names, as under dependentRequired. */
static void sort_map(json_t *map)
{
    const char *name;
    json_t *value;

    json_object_foreach (map, name, value) {
        if (json_is_array(value))
            sort_set(value);
        else
            sort_schema(value);
    }
}

/* Takes a schema or an array of them. The scanner's limit on nesting bounds the recursion. */
static void sort_schema(json_t *schema)
{
    const char *keyword;
    size_t index;
    json_t *value;

    json_array_foreach (schema, index, value)
        sort_schema(value);

    json_object_foreach (schema, keyword, value) {
        if (bytes_among(bytes_of(keyword), map_keywords))
            sort_map(value);
        else if (!bytes_among(bytes_of(keyword), data_keywords))
            sort_schema(value);

        if (bytes_among(bytes_of(keyword), set_keywords))
            sort_set(value);
    }
}

json_t *contract_field(const struct step *step, const char *name)
{
    json_t *value = step_tree(step, name);

    if (bytes_among(bytes_of(name), schema_fields))
        sort_schema(value);

    return value;
}

json_t *contract_declared(const struct step *step)
{
    json_t *declared = json_object();

    for (const char *const *name = contract_fields(step->type); *name; name++) {
        json_t *value = contract_field(step, *name);

        if (value)
            json_object_set_new(declared, *name, value);
    }
    return declared;
}

struct digest contract_digest(const struct step *step)
{
    json_t *declared = contract_declared(step);
    struct digest digest = tree_digest(declared);

    json_decref(declared);
    return digest;
}

/* Texts that share a label, as the branches of a union do, follow each other. */
static void add_text(json_t *texts, struct bytes label, struct bytes text)
{
    struct buffer joined = {0};
    struct bytes earlier = tree_text(json_object_getn(texts, label.data, label.size));

    buffer_add(&joined, earlier);
    buffer_add_string(&joined, earlier.size ? "\n" : "");
    buffer_add(&joined, text);
    if (!bytes_equal(earlier, text))
        json_object_setn_new_nocheck(texts, label.data, label.size,
                                     tree_string(buffer_bytes(&joined)));
    buffer_free(&joined);
}

static void add_to_label(struct buffer *label, struct bytes part)
{
    buffer_add_string(label, label->size ? "." : "");
    buffer_add(label, part);
}

/* A model reads the whole schema, so words in a default or under an unknown key count too. */
static void collect_texts(json_t *texts, struct buffer *label, const char *key, json_t *value,
                          bool keys_are_names)
{
    size_t size = label->size;
    size_t index;
    const char *member;
    json_t *inner;

    /* A parameter that is called "description" must not pass for the item's own. */
    if (keys_are_names && !size && bytes_among(bytes_of(key), prose_keywords))
        add_to_label(label, BYTES("input"));

    if (key && (keys_are_names || !bytes_among(bytes_of(key), unspoken_keywords) ||
                (json_is_string(value) && !label->size)))
        add_to_label(label, bytes_of(key));

    if (tree_text(value).size &&
        (bytes_among(bytes_of(key), prose_keywords) || strpbrk(json_string_value(value), " \n")))
        add_text(texts, buffer_bytes(label), tree_text(value));

    json_array_foreach (value, index, inner) {
        /* A prompt's arguments are a list. */
        struct bytes name = size ? BYTES_ABSENT : tree_get_text(inner, "name");

        collect_texts(texts, label, name.data, inner, name.data != NULL);
    }

    json_object_foreach (value, member, inner)
        collect_texts(texts, label, member, inner,
                      !keys_are_names && bytes_among(bytes_of(key), map_keywords));

    label->size = size;
}

json_t *contract_texts(const json_t *declared)
{
    json_t *texts = json_object();
    struct buffer label = {0};

    collect_texts(texts, &label, NULL, (json_t *)declared, false);
    buffer_free(&label);
    return texts;
}
