/* From a schema's text to nodes and clauses. The scanner's nesting limit bounds the recursion. */
#include <math.h>

#include "base/memory.h"
#include "judge/schema/model.h"
#include "step/vocabulary.h"
#include "json/canonical.h"

enum {
    CLAUSE_LIMIT = 50000,
    VALUE_LIMIT = 200000,
    KEYWORDS_IN_NODE = 64,
};

static struct table *index_new(struct schema *schema)
{
    struct table *table = arena_new(&schema->arena, sizeof *table);

    LIST_ADD(&schema->tables, table);
    return table;
}

static bool is_schema(const struct wire *value)
{
    return value->type == WIRE_OBJECT || value->type == WIRE_TRUE || value->type == WIRE_FALSE;
}

static bool is_names(const struct wire *value)
{
    WIRE_EACH_ELEMENT (name, value) {
        if (name->type != WIRE_STRING)
            return false;
    }

    return value->type == WIRE_ARRAY;
}

static bool take_type(struct schema *schema, struct clause *clause, const struct wire *name)
{
    unsigned place = vocabulary_find(schema_type_names, wire_text(name, &schema->arena));

    clause->types |= 1U << place;
    return schema_type_names[place] != NULL;
}

static bool take_types(struct schema *schema, struct clause *clause)
{
    WIRE_EACH_ELEMENT (name, clause->value) {
        if (!take_type(schema, clause, name))
            return false;
    }

    return clause->types || take_type(schema, clause, clause->value);
}

static void take_value(struct schema *schema, struct clause *clause, const struct wire *value)
{
    buffer_clear(&schema->canonical);
    canonical_write(&schema->canonical, value);
    table_put(clause->index, buffer_bytes(&schema->canonical));
}

static bool take_values(struct schema *schema, struct clause *clause)
{
    clause->index = index_new(schema);

    if (clause->keyword->shape == SHAPE_VALUE) {
        take_value(schema, clause, clause->value);
        return true;
    }

    WIRE_EACH_ELEMENT (value, clause->value)
        take_value(schema, clause, value);

    return clause->value->type == WIRE_ARRAY;
}

static bool take_schema(struct schema *schema, struct clause *clause)
{
    if (is_schema(clause->value))
        clause->node = node_compile(schema, clause->value, clause->owner->resource);

    return clause->node != NULL;
}

static bool take_schemas(struct schema *schema, struct clause *clause)
{
    if (clause->value->type != WIRE_ARRAY)
        return false;

    clause->branches = arena_new(&schema->arena, clause->value->count * sizeof *clause->branches);

    WIRE_EACH_ELEMENT (source, clause->value)
        clause->branches[clause->branch_count++].node =
            node_compile(schema, source, clause->owner->resource);

    return true;
}

static bool take_members(struct schema *schema, struct clause *clause)
{
    enum shape shape = clause->keyword->shape;

    if (clause->value->type != WIRE_OBJECT)
        return false;

    clause->branches = arena_new(&schema->arena, clause->value->count * sizeof *clause->branches);
    clause->index = index_new(schema);

    WIRE_EACH_MEMBER (key, clause->value) {
        struct branch *branch = &clause->branches[clause->branch_count++];

        branch->name = wire_text(key, &schema->arena);
        table_put(clause->index, branch->name)->value = branch;

        if (shape == SHAPE_PATTERNED_SCHEMAS)
            branch->expression = expression_intern(schema, branch->name);

        if (shape == SHAPE_DEPENDENCIES && is_names(key + 1))
            branch->names = key + 1;
        else
            branch->node = node_compile(schema, key + 1, clause->owner->resource);
    }

    return true;
}

/* False if the keyword's value does not have its shape. */
static bool take_clause(struct schema *schema, struct clause *clause)
{
    const struct wire *value = clause->value;
    double *number = &clause->number;

    switch (clause->keyword->shape) {
    case SHAPE_BOOLEAN:
        return value->type == WIRE_TRUE || value->type == WIRE_FALSE;
    case SHAPE_NUMBER:
        return wire_real(value, number);
    case SHAPE_COUNT:
        return wire_real(value, number) && *number >= 0 && *number == floor(*number);
    case SHAPE_DIVISOR:
        return wire_real(value, number) && *number > 0;
    case SHAPE_TYPES:
        return take_types(schema, clause);
    case SHAPE_VALUE:
    case SHAPE_VALUES:
        return take_values(schema, clause);
    case SHAPE_NAMES:
        return is_names(value);
    case SHAPE_PATTERN:
        clause->expression = expression_intern(schema, wire_text(value, &schema->arena));
        return value->type == WIRE_STRING;
    case SHAPE_REFERENCE:
        if (value->type == WIRE_STRING)
            LIST_ADD(&schema->references, clause);
        return value->type == WIRE_STRING;
    case SHAPE_SCHEMA:
        return take_schema(schema, clause);
    case SHAPE_SCHEMAS:
        return take_schemas(schema, clause);
    case SHAPE_SCHEMA_OR_SCHEMAS:
        return take_schema(schema, clause) || take_schemas(schema, clause);
    default:
        return take_members(schema, clause);
    }
}

/* The keys of a node's keywords, in the order of the table. Of equal keys the last counts. */
struct found_keywords {
    const struct keyword *keywords[KEYWORDS_IN_NODE];
    const struct wire *values[KEYWORDS_IN_NODE];
    size_t count;
};

static void found_add(struct found_keywords *found, const struct keyword *keyword,
                      const struct wire *value)
{
    size_t place = 0;

    while (place < found->count && found->keywords[place] < keyword)
        place++;

    if (place == found->count || found->keywords[place] != keyword) {
        for (size_t index = found->count++; index > place; index--) {
            found->keywords[index] = found->keywords[index - 1];
            found->values[index] = found->values[index - 1];
        }
    }

    found->keywords[place] = keyword;
    found->values[place] = value;
}

static void find_clauses(struct schema *schema, struct node *node)
{
    enum schema_dialect dialect = node->resource->dialect;
    bool only_refers = dialect == SCHEMA_DRAFT_07 && wire_get(node->source, "$ref");
    struct found_keywords found = {0};

    WIRE_EACH_MEMBER (key, node->source) {
        const struct keyword *keyword = keyword_find(key, dialect);

        /* In draft-07 a reference silences its siblings, though it may point into them. */
        if (only_refers && (!keyword || (keyword->types && keyword->shape != SHAPE_REFERENCE)))
            continue;

        if (!keyword)
            node->unknown = key;
        else if (keyword->shape != SHAPE_ANY)
            found_add(&found, keyword, key + 1);
    }

    schema->clause_count += found.count;
    node->clause_count = found.count;
    node->clauses = arena_new(&schema->arena, found.count * sizeof *node->clauses);

    for (size_t index = 0; index < found.count; index++)
        node->clauses[index] = (struct clause){
            .keyword = found.keywords[index], .value = found.values[index], .owner = node};
}

struct node *node_compile(struct schema *schema, const struct wire *source,
                          struct resource *resource)
{
    struct node **slot = &schema->nodes[source - schema->scanner.values];

    if (*slot)
        return *slot;

    struct node *node = arena_new(&schema->arena, sizeof *node);

    *slot = node;
    node->source = source;
    node->resource = resource;

    if (!is_schema(source))
        node->flaw = "its schema is neither an object nor a boolean";
    else if (schema->clause_count > CLAUSE_LIMIT)
        node->flaw = "the schema has more than 50,000 keywords";
    else
        node_identify(schema, node);

    if (node->flaw)
        return node;

    find_clauses(schema, node);

    for (size_t index = 0; index < node->clause_count; index++) {
        struct clause *clause = &node->clauses[index];

        if (!take_clause(schema, clause))
            clause->flaw = "has a value that this dialect does not allow";

        node->wants_marks |= clause->keyword->check == check_unevaluated;
    }

    return node;
}

struct schema *schema_new(struct bytes text, enum schema_dialect dialect)
{
    struct schema *schema = memory_new(sizeof *schema);
    const struct wire *source = NULL;

    if (text.size <= SCHEMA_SIZE_LIMIT)
        source = wire_parse(&schema->scanner, arena_copy(&schema->arena, text));

    if (!source || source->extent > VALUE_LIMIT) {
        schema->root = arena_new(&schema->arena, sizeof *schema->root);
        schema->root->flaw = "the schema is not JSON of at most 1 MiB and 200,000 values";
        return schema;
    }

    schema->nodes = arena_new(&schema->arena, source->extent * sizeof *schema->nodes);
    schema->root =
        node_compile(schema, source, resource_new(schema, BYTES("schema:/"), source, dialect));
    references_resolve(schema);
    return schema;
}

size_t schema_weight(const struct schema *schema)
{
    const struct wire *source = schema->root->source;

    /* Even the smallest schema has tables and an arena, and a pattern becomes machine code. */
    return (source ? source->size : 0) + 1024 + schema->expressions.count * 2048;
}

void schema_free(struct schema *schema)
{
    if (!schema)
        return;

    TABLE_EACH (entry, &schema->expressions)
        pattern_free(((struct expression *)entry->value)->pattern);

    for (size_t index = 0; index < schema->tables.count; index++)
        table_free(schema->tables.items[index], NULL);

    free(schema->tables.items);
    free(schema->references.items);
    table_free(&schema->expressions, NULL);
    table_free(&schema->resources, NULL);
    buffer_free(&schema->canonical);
    wire_scanner_free(&schema->scanner);
    arena_free(&schema->texts);
    arena_free(&schema->arena);
    free(schema);
}
