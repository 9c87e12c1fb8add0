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

struct digest contract_digest(const struct step *step)
{
    json_t *contract = json_object();

    for (const char *const *name = contract_fields(step->type); *name; name++) {
        json_t *value = contract_field(step, *name);

        if (value)
            json_object_set_new(contract, *name, value);
    }

    struct digest digest = tree_digest(contract);

    json_decref(contract);
    return digest;
}
