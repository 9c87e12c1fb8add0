#include "capture/made_up/arguments.h"

#include <math.h>

#include "capture/made_up/phrases.h"
#include "capture/task/placeholders.h"
#include "capture/task/task.h"
#include "judge/schema/schema.h"
#include "json/tree.h"

enum {
    REPAIR_LIMIT = 12,
    WORK_LIMIT = 3000, /* schemas looked at for one set of arguments */
    DEPTH_LIMIT = 24,
    OPTIONAL_DEPTH = 4,
};

struct argument_maker {
    const struct materials *materials;
    const struct arguments_request *request;
    struct argument_choices *choices;
    size_t work;
};

/* A place in the arguments. An element has the name of its array. */
struct argument_place {
    const char *name;
    const char *seed;
    struct bytes description;
    size_t rank;    /* what a union has left of its choice */
    size_t element; /* its place in an array, which sets it off from the others */
    int depth;
    bool is_optional;
};

/* One schema out of references, allOf and unions */

static bool is_null_schema(const json_t *schema)
{
    return bytes_is(tree_get_text(schema, "type"), "null") || json_is_false(schema) ||
           (json_object_size(schema) == 1 && json_is_object(json_object_get(schema, "not")));
}

/* Uses up a part of `rank`. Null is no value to try, unless it is the only one. */
static json_t *pick_branch(const json_t *branches, size_t *rank)
{
    json_t *real = json_array();
    json_t *branch;
    size_t index;

    json_array_foreach (branches, index, branch) {
        if (!is_null_schema(branch) && !json_is_null(branch) &&
            !bytes_is(tree_text(branch), "null"))
            json_array_append(real, branch);
    }

    size_t count = json_array_size(real);

    branch = count ? json_array_get(real, *rank % count) : json_array_get(branches, 0);
    *rank /= count ? count : 1;
    json_decref(real);
    return branch;
}

static void merge_keyword(json_t *flat, const char *keyword, json_t *value)
{
    json_t *earlier = json_object_get(flat, keyword);

    if (!earlier) {
        json_object_set_new(flat, keyword, json_copy(value));
    } else if (strcmp(keyword, "required") == 0) {
        json_array_extend(earlier, value);
    } else if (strcmp(keyword, "properties") == 0) {
        TREE_EACH_MEMBER (name, property, value) {
            json_t *other = json_object_get(earlier, name);

            json_object_set_new(earlier, name,
                                other ? json_pack("{s[OO]}", "allOf", property, other)
                                      : json_incref(property));
        }
    }
}

static void merge(struct argument_maker *maker, json_t *flat, json_t *schema, size_t *rank,
                  int depth)
{
    struct bytes reference = tree_get_text(schema, "$ref");

    if (!json_is_object(schema) || depth > DEPTH_LIMIT || ++maker->work > WORK_LIMIT)
        return;

    TREE_EACH_MEMBER (keyword, value, schema)
        merge_keyword(flat, keyword, value);

    if (bytes_skip(&reference, "#")) {
        json_t *root = json_pack("[O]", maker->request->schema);

        merge(maker, flat, placeholders_look_up(root, reference), rank, depth + 1);
        json_decref(root);
    }

    TREE_EACH (value, json_object_get(schema, "allOf"))
        merge(maker, flat, value, rank, depth + 1);
    merge(maker, flat, pick_branch(json_object_get(schema, "anyOf"), rank), rank, depth + 1);
    merge(maker, flat, pick_branch(json_object_get(schema, "oneOf"), rank), rank, depth + 1);
}

/* A new object. */
static json_t *flatten(struct argument_maker *maker, json_t *schema, size_t *rank)
{
    json_t *flat = json_object();

    merge(maker, flat, schema, rank, 0);
    if (json_is_array(json_object_get(flat, "type")))
        json_object_set(flat, "type", pick_branch(json_object_get(flat, "type"), rank));
    return flat;
}

static struct bytes type_of(const json_t *flat)
{
    static const struct {
        const char *keyword;
        const char *type;
    } signs[] = {
        {"properties", "object"}, {"required", "object"}, {"items", "array"},
        {"prefixItems", "array"}, {"minimum", "number"},  {"maximum", "number"},
    };

    for (size_t index = 0; !json_object_get(flat, "type") && index < COUNT_OF(signs); index++) {
        if (json_object_get(flat, signs[index].keyword))
            return bytes_of(signs[index].type);
    }
    return tree_get_text(flat, "type");
}

/* Values */

static json_t *make(struct argument_maker *maker, json_t *schema, struct argument_place place);

static struct parameter parameter_at(const struct argument_maker *maker,
                                     const struct argument_place *place)
{
    struct parameter parameter = maker->request->tool;

    parameter.name = phrase_of(maker->materials->arena, bytes_of(place->name));
    parameter.description = phrase_of(maker->materials->arena, place->description);
    return parameter;
}

static bool avoids_default(const struct argument_maker *maker, const struct argument_place *place)
{
    return place->is_optional && maker->choices->avoids_defaults;
}

static json_t *make_choice(struct argument_maker *maker, const json_t *flat,
                           const struct argument_place *place)
{
    const json_t *values = json_object_get(flat, "enum");
    const json_t *given = json_object_get(flat, "default");
    size_t count = json_array_size(values);
    size_t first = 0;

    if (!count)
        return json_null();

    for (size_t index = 0; given && index < count; index++) {
        if (json_equal(json_array_get(values, index), given))
            first = index;
    }

    size_t rank = first + avoids_default(maker, place) + place->rank + place->element;

    return placeholders_quote(json_array_get(values, rank % count));
}

static json_t *make_flag(struct argument_maker *maker, const json_t *flat,
                         const struct argument_place *place)
{
    const struct argument_choice *choice = choices_get(maker->choices, bytes_of(place->name));
    bool given = json_is_true(json_object_get(flat, "default"));
    bool value;

    if (name_fixes_flag(parameter_at(maker, place).name, &value))
        return json_boolean(value != (choice->rank > 0 && !maker->choices->guesses));

    value = given != (avoids_default(maker, place) || choice->is_added);
    return json_boolean(value != (place->rank + place->element) % 2);
}

static json_t *make_scalar(struct argument_maker *maker, const json_t *flat,
                           const struct argument_place *place)
{
    struct argument_choice *choice = choices_get(maker->choices, bytes_of(place->name));
    struct bytes type = type_of(flat);
    bool is_number = bytes_is(type, "number") || bytes_is(type, "integer");
    struct value_request request = {
        flat,
        parameter_at(maker, place),
        place->description,
        place->seed,
        choice->suggested,
        place->rank + (is_number ? place->element : 0),
        avoids_default(maker, place),
    };
    json_t *value = is_number
                        ? value_make_number(maker->materials, &request, bytes_is(type, "integer"))
                        : value_make_text(maker->materials, &request);

    if (!choice->sent)
        choice->sent = placeholders_fill(value, maker->materials->names, &(struct error){0});
    return value;
}

static json_t *schema_of_element(const json_t *flat, size_t index)
{
    json_t *items = json_object_get(flat, "items");
    json_t *own =
        json_array_get(json_is_array(items) ? items : json_object_get(flat, "prefixItems"), index);

    return own                                 ? own
           : json_object_get(flat, "contains") ? json_object_get(flat, "contains")
                                               : items;
}

static json_t *make_array(struct argument_maker *maker, const json_t *flat,
                          struct argument_place place)
{
    size_t listed = json_array_size(json_object_get(flat, "prefixItems")) +
                    json_array_size(json_object_get(flat, "items"));
    double wanted = fmax(listed ? (double)listed : place.depth <= 2 * OPTIONAL_DEPTH,
                         task_number(flat, "minItems", 0));
    double count = fmin(wanted, task_number(flat, "maxItems", INFINITY));
    const char *seed = place.seed;
    json_t *array = json_array();

    place.depth++;
    for (size_t index = 0; (double)index < count && maker->work < WORK_LIMIT; index++) {
        place.seed = arena_printf(maker->materials->arena, "%s/%zu", seed, index).data;
        place.element = index;
        json_array_append_new(array, make(maker, schema_of_element(flat, index), place));
    }
    return array;
}

/* The least breadth at which an optional parameter is worth a value. Past the last for never. */
static unsigned breadth_for(struct argument_maker *maker, const json_t *flat,
                            const struct argument_place *place)
{
    struct parameter parameter = parameter_at(maker, place);
    const json_t *given = json_object_get(flat, "default");
    bool is_flag = bytes_is(type_of(flat), "boolean");
    bool avoids_defaults = maker->choices->avoids_defaults;
    bool value;

    if (is_flag && name_fixes_flag(parameter.name, &value))
        return value == json_is_true(given) ? BREADTH_ALL + 1 : BREADTH_REQUIRED;
    if (name_is_incidental(parameter.name) || place->depth > OPTIONAL_DEPTH)
        return BREADTH_ALL + 1;
    if (is_flag || json_object_get(flat, "enum"))
        return avoids_defaults || (!is_flag && !given) ? BREADTH_SWITCHES : BREADTH_ALL + 1;
    if (meaning_of_text(&parameter).is_place)
        return BREADTH_PLACES;

    /* A default is better than a guess. */
    return json_integer_value(given) || json_string_length(given) ? BREADTH_ALL + 1 : BREADTH_ALL;
}

static bool is_wanted(struct argument_maker *maker, json_t *schema, struct argument_place place)
{
    const struct argument_choice *choice = choices_get(maker->choices, bytes_of(place.name));
    json_t *flat = flatten(maker, schema, &place.rank);

    place.description = tree_get_text(flat, "description");

    bool wanted = choice->fixed || (choice->is_added && place.depth <= 2 * OPTIONAL_DEPTH) ||
                  (!choice->is_dropped && !json_is_false(schema) &&
                   !json_is_true(json_object_get(flat, "deprecated")) &&
                   breadth_for(maker, flat, &place) <= maker->choices->breadth);

    json_decref(flat);
    return wanted;
}

static void add_member(struct argument_maker *maker, json_t *object, const json_t *flat,
                       const struct argument_place *outer, const char *name, bool is_optional)
{
    if (!name || json_object_get(object, name) || maker->work >= WORK_LIMIT)
        return;

    json_t *declared = json_object_get(json_object_get(flat, "properties"), name);
    json_t *schema = declared ? declared : json_object_get(flat, "additionalProperties");
    struct argument_choice *choice = choices_get(maker->choices, bytes_of(name));
    struct argument_place place = {
        name,
        arena_printf(maker->materials->arena, "%s/%s", outer->seed, name).data,
        .rank = choice->rank,
        .depth = outer->depth + 1,
        .is_optional = is_optional,
    };

    choice->is_optional |= is_optional && !choice->is_present;
    if (is_optional && !is_wanted(maker, schema, place))
        return;

    choice->is_present = true;
    json_object_set_new(object, name,
                        choice->fixed && !outer->depth ? placeholders_quote(choice->fixed)
                                                       : make(maker, schema, place));
}

static void add_required(struct argument_maker *maker, json_t *object, const json_t *flat,
                         const struct argument_place *place, const json_t *names)
{
    for (size_t index = 0; index < json_array_size(names); index++)
        add_member(maker, object, flat, place, tree_text(json_array_get(names, index)).data, false);
}

static json_t *make_object(struct argument_maker *maker, const json_t *flat,
                           const struct argument_place *place)
{
    json_t *properties = json_object_get(flat, "properties");
    json_t *object = json_object();

    /* An empty object inside the arguments asks for nothing. */
    double fewest = task_number(
        flat, "minProperties", place->depth && !place->is_optional && json_object_size(properties));

    add_required(maker, object, flat, place, json_object_get(flat, "required"));
    TREE_EACH_MEMBER (name, value, properties)
        add_member(maker, object, flat, place, name,
                   (double)json_object_size(object) >= fewest || place->depth > OPTIONAL_DEPTH);

    TREE_EACH_MEMBER (name, value, json_object_get(flat, "dependentRequired"))
        add_required(maker, object, flat, place, json_object_get(object, name) ? value : NULL);
    TREE_EACH_MEMBER (name, value, json_object_get(flat, "dependencies"))
        add_required(maker, object, flat, place, json_object_get(object, name) ? value : NULL);

    for (size_t count = json_object_size(object);
         !json_object_size(properties) && (double)count < fewest && count < WORK_LIMIT; count++) {
        const char *seed = arena_printf(maker->materials->arena, "%s/%zu", place->seed, count).data;

        add_member(maker, object, flat, place, value_marker(maker->materials->arena, seed).data,
                   false);
    }
    return object;
}

static json_t *make_flat(struct argument_maker *maker, const json_t *flat,
                         const struct argument_place *place)
{
    struct bytes type = place->depth ? type_of(flat) : BYTES("object");

    if (place->depth && json_object_get(flat, "const"))
        return placeholders_quote(json_object_get(flat, "const"));
    if (place->depth && json_is_array(json_object_get(flat, "enum")))
        return make_choice(maker, flat, place);
    if (bytes_is(type, "null") || place->depth > DEPTH_LIMIT)
        return json_null();
    if (bytes_is(type, "object"))
        return make_object(maker, flat, place);
    if (bytes_is(type, "array"))
        return make_array(maker, flat, *place);

    return bytes_is(type, "boolean") ? make_flag(maker, flat, place)
                                     : make_scalar(maker, flat, place);
}

static json_t *make(struct argument_maker *maker, json_t *schema, struct argument_place place)
{
    json_t *flat = flatten(maker, schema, &place.rank);

    maker->work++;
    if (!place.description.size)
        place.description = tree_get_text(flat, "description");

    json_t *value = make_flat(maker, flat, &place);

    json_decref(flat);
    return value;
}

/* Checking */

/* What cannot be decided is sent. Otherwise the validator is heard like any server. */
static bool check(const struct argument_maker *maker, struct schema *schema, const json_t *written)
{
    json_t *arguments = placeholders_fill(written, maker->materials->names, &(struct error){0});
    struct schema_report report = {0};
    struct wire_scanner scanner = {0};
    struct buffer text = {0};

    if (arguments)
        tree_write(&text, arguments, 0);

    const struct wire *value = wire_parse(&scanner, buffer_bytes(&text));
    bool passes = value && schema_validate(schema, value, &report) != SCHEMA_INVALID;

    if (!passes) {
        buffer_printf(&report.path, " %s", buffer_string(&report.reason));
        choices_repair(maker->choices, buffer_bytes(&report.path));
    }

    json_decref(arguments);
    schema_report_free(&report);
    wire_scanner_free(&scanner);
    buffer_free(&text);
    return passes;
}

json_t *arguments_make(const struct materials *materials, const struct arguments_request *request,
                       struct argument_choices *choices)
{
    struct buffer text = {0};
    json_t *arguments = NULL;

    tree_write(&text, request->schema, 0);

    struct schema *schema = schema_new(buffer_bytes(&text), SCHEMA_2020_12);

    for (int repairs = 0; !arguments && repairs <= REPAIR_LIMIT; repairs++) {
        struct argument_maker maker = {materials, request, choices};

        choices_forget_arguments(choices);
        arguments = make(&maker, request->schema,
                         (struct argument_place){"", request->seed,
                                                 .rank = choices_get(choices, BYTES(""))->rank});
        if (!check(&maker, schema, arguments)) {
            json_decref(arguments);
            arguments = NULL;
        }
    }

    schema_free(schema);
    buffer_free(&text);
    return arguments;
}

json_t *arguments_actions(json_t *schema, struct arena *arena, const char **name)
{
    struct argument_maker maker = {.request = &(struct arguments_request){schema}};
    json_t *property;

    json_object_foreach (json_object_get(schema, "properties"), *name, property) {
        if (!name_chooses_action(phrase_of(arena, bytes_of(*name))))
            continue;

        json_t *flat = flatten(&maker, property, &(size_t){0});
        json_t *values = json_incref(json_object_get(flat, "enum"));

        json_decref(flat);
        if (json_array_size(values) > 1)
            return values;
        json_decref(values);
    }
    return NULL;
}
