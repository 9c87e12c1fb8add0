/* The keywords of both dialects. */
#include "judge/schema/model.h"

#define NEW SCHEMA_2020_12
#define OLD SCHEMA_DRAFT_07
#define BOTH (NEW | OLD)

const char *const schema_type_names[] = {"null",   "boolean", "integer", "number",
                                         "string", "array",   "object",  NULL};

/*
 * A node's keywords are checked in this order. `type` is first and `properties` precedes
 * `required`, so that the alternative of a union that was meant is the one that fails last. The
 * unevaluated* keywords need what all the others found.
 */
static const struct keyword keywords[] = {
    {"type", BOTH, SHAPE_TYPES, TYPE_ANY, check_type, NULL},
    {"const", BOTH, SHAPE_VALUE, TYPE_ANY, check_among, "is not the constant "},
    {"enum", BOTH, SHAPE_VALUES, TYPE_ANY, check_among, "is not one of "},

    {"multipleOf", BOTH, SHAPE_DIVISOR, TYPE_NUMBER, check_multiple_of, "is not a multiple of "},
    {"minimum", BOTH, SHAPE_NUMBER, TYPE_NUMBER, check_minimum, "is below the minimum of "},
    {"maximum", BOTH, SHAPE_NUMBER, TYPE_NUMBER, check_maximum, "is above the maximum of "},
    {"exclusiveMinimum", BOTH, SHAPE_NUMBER, TYPE_NUMBER, check_exclusive_minimum, "is not above "},
    {"exclusiveMaximum", BOTH, SHAPE_NUMBER, TYPE_NUMBER, check_exclusive_maximum, "is not below "},

    {"minLength", BOTH, SHAPE_COUNT, TYPE_STRING, check_min_size, "has fewer characters than "},
    {"maxLength", BOTH, SHAPE_COUNT, TYPE_STRING, check_max_size, "has more characters than "},
    {"pattern", BOTH, SHAPE_PATTERN, TYPE_STRING, check_pattern, "does not match "},

    {"minItems", BOTH, SHAPE_COUNT, TYPE_ARRAY, check_min_size, "has fewer items than "},
    {"maxItems", BOTH, SHAPE_COUNT, TYPE_ARRAY, check_max_size, "has more items than "},
    {"prefixItems", NEW, SHAPE_SCHEMAS, TYPE_ARRAY, check_prefix_items, NULL},
    {"items", NEW, SHAPE_SCHEMA, TYPE_ARRAY, check_items, NULL},
    {"items", OLD, SHAPE_SCHEMA_OR_SCHEMAS, TYPE_ARRAY, check_items, NULL},
    {"additionalItems", OLD, SHAPE_SCHEMA, TYPE_ARRAY, check_additional_items, NULL},
    {"contains", BOTH, SHAPE_SCHEMA, TYPE_ARRAY, check_contains, "has no item that matches "},
    {"minContains", NEW, SHAPE_COUNT, TYPE_ARRAY, NULL, "has fewer matching items than "},
    {"maxContains", NEW, SHAPE_COUNT, TYPE_ARRAY, NULL, "has more matching items than "},
    {"uniqueItems", BOTH, SHAPE_BOOLEAN, TYPE_ARRAY, check_unique_items, "has an item twice"},

    {"properties", BOTH, SHAPE_NAMED_SCHEMAS, TYPE_OBJECT, check_properties, NULL},
    {"required", BOTH, SHAPE_NAMES, TYPE_OBJECT, check_required, NULL},
    {"minProperties", BOTH, SHAPE_COUNT, TYPE_OBJECT, check_min_size, "has fewer properties than "},
    {"maxProperties", BOTH, SHAPE_COUNT, TYPE_OBJECT, check_max_size, "has more properties than "},
    {"patternProperties", BOTH, SHAPE_PATTERNED_SCHEMAS, TYPE_OBJECT, check_pattern_properties,
     NULL},
    {"additionalProperties", BOTH, SHAPE_SCHEMA, TYPE_OBJECT, check_additional_properties, NULL},
    {"propertyNames", BOTH, SHAPE_SCHEMA, TYPE_OBJECT, check_property_names,
     "has a name that does not match "},
    {"dependentRequired", NEW, SHAPE_DEPENDENCIES, TYPE_OBJECT, check_dependencies, NULL},
    {"dependentSchemas", NEW, SHAPE_DEPENDENCIES, TYPE_OBJECT, check_dependencies, NULL},
    {"dependencies", BOTH, SHAPE_DEPENDENCIES, TYPE_OBJECT, check_dependencies, NULL},

    {"$ref", BOTH, SHAPE_REFERENCE, TYPE_ANY, check_reference, NULL},
    {"$dynamicRef", NEW, SHAPE_REFERENCE, TYPE_ANY, check_reference, NULL},
    {"allOf", BOTH, SHAPE_SCHEMAS, TYPE_ANY, check_all_of, NULL},
    {"anyOf", BOTH, SHAPE_SCHEMAS, TYPE_ANY, check_any_of, "matches none of "},
    {"oneOf", BOTH, SHAPE_SCHEMAS, TYPE_ANY, check_one_of, "matches none of "},
    {"not", BOTH, SHAPE_SCHEMA, TYPE_ANY, check_not, "must not match "},
    {"if", BOTH, SHAPE_SCHEMA, TYPE_ANY, check_if, NULL},
    {"then", BOTH, SHAPE_SCHEMA, TYPE_ANY, NULL, NULL},
    {"else", BOTH, SHAPE_SCHEMA, TYPE_ANY, NULL, NULL},

    {"unevaluatedItems", NEW, SHAPE_SCHEMA, TYPE_ARRAY, check_unevaluated_items, NULL},
    {"unevaluatedProperties", NEW, SHAPE_SCHEMA, TYPE_OBJECT, check_unevaluated_properties, NULL},

    /* Generators use either name with either dialect. */
    {"$defs", BOTH, SHAPE_NAMED_SCHEMAS, 0, NULL, NULL},
    {"definitions", BOTH, SHAPE_NAMED_SCHEMAS, 0, NULL, NULL},
    {"contentSchema", NEW, SHAPE_SCHEMA, 0, NULL, NULL},
};

/* Names that assert nothing. The last few come from OpenAPI and from MCP's own schemas. */
static const char *const annotation_names[] = {
    "description",      "title",    "default",       "$schema",    "$id",     "$anchor",
    "$dynamicAnchor",   "$comment", "$vocabulary",   "examples",   "format",  "contentEncoding",
    "contentMediaType", "readOnly", "writeOnly",     "deprecated", "example", "externalDocs",
    "enumDescriptions", "nullable", "discriminator", "enumNames",
};

const struct keyword *keyword_find(const struct wire *name, enum schema_dialect dialect)
{
    static const struct keyword annotation = {"", BOTH, SHAPE_ANY, 0, NULL, NULL};

    for (size_t index = 0; index < COUNT_OF(keywords); index++) {
        if (keywords[index].dialects & dialect && wire_is(name, keywords[index].name))
            return &keywords[index];
    }

    for (size_t index = 0; index < COUNT_OF(annotation_names); index++) {
        if (wire_is(name, annotation_names[index]))
            return &annotation;
    }

    return bytes_starts(wire_source(name), "\"x-") ? &annotation : NULL;
}

const struct clause *clause_sibling(const struct clause *clause, const char *name)
{
    const struct node *node = clause->owner;

    for (size_t index = 0; index < node->clause_count; index++) {
        if (strcmp(node->clauses[index].keyword->name, name) == 0)
            return &node->clauses[index];
    }

    return NULL;
}
