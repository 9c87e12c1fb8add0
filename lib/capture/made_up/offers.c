#include "capture/made_up/offers.h"

#include "base/ascii.h"
#include "capture/made_up/phrases.h"
#include "capture/task/placeholders.h"

static const struct {
    const char *list;
    const char *key;
    const char *action;
} kinds[OFFER_KIND_COUNT] = {
    [OFFER_TOOL] = {"tools", "name", "call"},
    [OFFER_RESOURCE] = {"resources", "uri", "read"},
    [OFFER_TEMPLATE] = {"resourceTemplates", "uriTemplate", "read"},
    [OFFER_PROMPT] = {"prompts", "name", "prompt"},
};

json_t *offers_listed(const json_t *contract, enum offer_kind kind)
{
    return json_object_get(contract, kinds[kind].list);
}

struct bytes offer_name(enum offer_kind kind, const json_t *item)
{
    return tree_get_text(item, kinds[kind].key);
}

const char *offer_action(enum offer_kind kind)
{
    return kinds[kind].action;
}

static void add_property(json_t *schema, struct bytes name, json_t *description, bool is_required)
{
    json_object_setn_new(json_object_get(schema, "properties"), name.data, name.size,
                         json_pack("{ss sO*}", "type", "string", "description", description));
    if (is_required)
        json_array_append_new(json_object_get(schema, "required"), tree_string(name));
}

/* An expression of RFC 6570, such as {/owner,name*}. A query is optional, and is left out. */
struct uri_expression {
    struct bytes before;
    char sign;
    struct bytes variables;
};

static struct uri_expression take_expression(struct bytes *rest)
{
    struct uri_expression expression = {bytes_cut(rest, '{')};
    struct bytes inside = bytes_cut(rest, '}');

    if (inside.size && is_one_of(*inside.data, "+#./;?&"))
        expression.sign = *inside.data;
    if (!is_one_of(expression.sign, "?&"))
        expression.variables = bytes_from(inside, expression.sign != '\0');
    return expression;
}

static struct bytes take_variable(struct bytes *variables)
{
    struct bytes variable = bytes_cut(variables, ',');

    variable = bytes_cut(&variable, ':');
    return bytes_cut(&variable, '*');
}

static json_t *schema_of(const struct offer *offer)
{
    json_t *own = json_object_get(offer->item, "inputSchema");

    if (offer->kind == OFFER_TOOL && json_is_object(own))
        return json_incref(own);

    json_t *schema = json_pack("{s{} s[]}", "properties", "required");

    TREE_EACH (argument, json_object_get(offer->item, "arguments")) {
        if (offer->kind == OFFER_PROMPT && tree_get_text(argument, "name").size)
            add_property(schema, tree_get_text(argument, "name"),
                         json_object_get(argument, "description"),
                         json_is_true(json_object_get(argument, "required")));
    }

    for (struct bytes rest = offer->name; offer->kind == OFFER_TEMPLATE && rest.size;) {
        for (struct bytes variables = take_expression(&rest).variables; variables.size;)
            add_property(schema, take_variable(&variables), NULL, true);
    }
    return schema;
}

/* The name decides, then the first word of the description, and then what the tool claims. */
static enum verb verb_of_offer(const struct offer *offer)
{
    const json_t *hints = json_object_get(offer->item, "annotations");
    enum verb verb = verb_of(offer->meaning.tool);

    if (offer->kind != OFFER_TOOL)
        return VERB_READ;
    if (verb == VERB_OTHER)
        verb = verb_of(phrase_first_word(offer->meaning.tool_description));
    if (verb == VERB_OTHER && json_is_true(json_object_get(hints, "readOnlyHint")))
        return VERB_READ;

    return verb == VERB_OTHER && json_is_true(json_object_get(hints, "destructiveHint"))
               ? VERB_CHANGE
               : verb;
}

struct offer offer_read(enum offer_kind kind, json_t *item, struct arena *arena)
{
    struct offer offer = {kind, json_incref(item), offer_name(kind, item)};

    offer.schema = schema_of(&offer);
    offer.meaning.tool = phrase_of(arena, offer.name);
    offer.meaning.tool_description = phrase_of(arena, tree_get_text(item, "description"));
    offer.meaning.verb = verb_of_offer(&offer);
    return offer;
}

void offer_free(struct offer *offer)
{
    json_decref(offer->item);
    json_decref(offer->schema);
}

static json_t *fill_template(struct bytes rest, const json_t *arguments)
{
    struct buffer uri = {0};

    while (rest.size) {
        struct uri_expression expression = take_expression(&rest);
        bool has_prefix = is_one_of(expression.sign, "#./;");

        buffer_add(&uri, expression.before);
        for (bool is_first = true; expression.variables.size; is_first = false) {
            struct bytes name = take_variable(&expression.variables);
            struct bytes value = tree_text(json_object_getn(arguments, name.data, name.size));

            if (has_prefix || !is_first)
                buffer_add_byte(&uri, (char)(has_prefix ? expression.sign : ','));

            /* The project's path brings its own slash. */
            uri.size -= bytes_starts(value, "${project}") && bytes_ends(buffer_bytes(&uri), "///");
            buffer_add(&uri, value);
        }
    }

    return tree_adopt(&uri);
}

json_t *offer_step(const struct offer *offer, json_t *arguments)
{
    const char *action = offer_action(offer->kind);

    if (offer->kind == OFFER_TEMPLATE)
        return json_pack("{so}", action, fill_template(offer->name, arguments));

    return json_pack("{so sO*}", action,
                     placeholders_quote(json_object_get(offer->item, kinds[offer->kind].key)),
                     "arguments", offer->kind == OFFER_RESOURCE ? NULL : arguments);
}
