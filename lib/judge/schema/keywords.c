/* The keywords of both dialects. */
#include <float.h>
#include <math.h>

#include "base/utf8.h"
#include "judge/schema/model.h"
#include "json/canonical.h"

#define NEW SCHEMA_2020_12
#define OLD SCHEMA_DRAFT_07
#define BOTH (NEW | OLD)

const char *const schema_type_names[] = {"null",   "boolean", "integer", "number",
                                         "string", "array",   "object",  NULL};

/* The keywords about a value's type, identity, magnitude and size. */

static enum schema_verdict require(const struct visit *visit, const struct clause *clause,
                                   bool holds)
{
    return holds ? SCHEMA_VALID : visit_fail(visit, clause);
}

/* An object stands only for a block of base64, which was a string if nothing more is asked. */
static bool stands_for_any_string(const struct visit *visit, const struct clause *clause)
{
    bool (*is_stand_in)(const struct wire *) = visit->validation->report->is_stand_in;
    const struct wire *source = clause->owner->source;

    return clause->types & TYPE_STRING && visit->value->type == WIRE_OBJECT && is_stand_in &&
           is_stand_in(visit->value) && visit_spend(visit, source->count) &&
           !wire_get(source, "pattern") && !wire_get(source, "minLength") &&
           !wire_get(source, "maxLength");
}

static enum schema_verdict check_type(const struct visit *visit, const struct clause *clause)
{
    if (clause->types & value_types(visit->value) || stands_for_any_string(visit, clause))
        return SCHEMA_VALID;

    /* Validators disagree about OpenAPI's `nullable`, which neither dialect has. */
    const struct wire *source = clause->owner->source;

    if (visit->value->type == WIRE_NULL && visit_spend(visit, source->count) &&
        wire_type_of(wire_get(source, "nullable")) == WIRE_TRUE)
        return visit_doubt(visit, clause, "forbids null, which OpenAPI's \"nullable\" allows");

    return visit_fail(visit, clause);
}

static enum schema_verdict check_among(const struct visit *visit, const struct clause *clause)
{
    struct buffer *canonical = &visit->validation->schema->canonical;

    if (!visit_spend(visit, visit->value->extent + visit->value->size / 16))
        return SCHEMA_UNDECIDED;

    buffer_clear(canonical);
    canonical_write(canonical, visit->value);
    return require(visit, clause, table_find(clause->index, buffer_bytes(canonical)));
}

/* A number, or else how many elements, members or code points there are. */
static double measure(const struct visit *visit)
{
    double amount = NAN;

    if (visit->value->type == WIRE_NUMBER) {
        wire_real(visit->value, &amount);
        return amount;
    }

    if (visit->value->type != WIRE_STRING)
        return visit->value->count;

    struct bytes text = visit_text(visit, visit->value);
    size_t count = 0;

    for (size_t index = 0; index < text.size; index++)
        count += !utf8_is_continuation(text.data[index]);

    return (double)count;
}

/* Decimal fractions are not exact in binary, so 0.3 / 0.1 is allowed its rounding error. */
static enum schema_verdict check_multiple_of(const struct visit *visit, const struct clause *clause)
{
    double number = measure(visit);
    double quotient = number / clause->number;

    if (clause->number == floor(clause->number) || isinf(quotient))
        return require(visit, clause, fmod(number, clause->number) == 0);

    return require(visit, clause,
                   fabs(quotient - round(quotient)) <= 4 * DBL_EPSILON * fabs(quotient));
}

static enum schema_verdict check_minimum(const struct visit *visit, const struct clause *clause)
{
    return require(visit, clause, measure(visit) >= clause->number);
}

static enum schema_verdict check_maximum(const struct visit *visit, const struct clause *clause)
{
    return require(visit, clause, measure(visit) <= clause->number);
}

static enum schema_verdict check_exclusive_minimum(const struct visit *visit,
                                                   const struct clause *clause)
{
    return require(visit, clause, measure(visit) > clause->number);
}

static enum schema_verdict check_exclusive_maximum(const struct visit *visit,
                                                   const struct clause *clause)
{
    return require(visit, clause, measure(visit) < clause->number);
}

static enum schema_verdict check_pattern(const struct visit *visit, const struct clause *clause)
{
    enum schema_verdict verdict =
        expression_test(visit, clause, clause->expression, visit_text(visit, visit->value));

    return verdict == SCHEMA_INVALID ? visit_fail(visit, clause) : verdict;
}

/* The keywords that apply other schemas to the same value. */

static enum schema_verdict check_reference(const struct visit *visit, const struct clause *clause)
{
    const struct node *target = clause->node;
    const struct scope *scope = clause->dynamic_anchor.size ? visit->validation->scope : NULL;

    /* The outermost resource that has the dynamic anchor wins. */
    for (; scope && visit_spend(visit, 1 + clause->dynamic_anchor.size / 16);
         scope = scope->outer) {
        const struct node *anchored =
            table_get(&scope->resource->dynamic_anchors, clause->dynamic_anchor);

        if (anchored)
            target = anchored;
    }

    return visit_again(visit, target);
}

static enum schema_verdict check_all_of(const struct visit *visit, const struct clause *clause)
{
    enum schema_verdict verdict = SCHEMA_VALID;

    for (size_t index = 0; index < clause->branch_count && verdict != SCHEMA_INVALID; index++)
        verdict = verdict_both(verdict, visit_again(visit, clause->branches[index].node));

    return verdict;
}

/* How the alternatives of a union fared. */
struct tally {
    size_t matching;
    size_t undecided;
    size_t near_misses;
    struct fault near_miss;
};

/* An alternative for another type, or with another tag, is not the one that was meant. */
static bool is_near_miss(const struct visit *visit, const struct fault *fault)
{
    enum shape shape = fault->clause ? fault->clause->keyword->shape : SHAPE_ANY;
    bool is_tag =
        shape == SHAPE_VALUE || (shape == SHAPE_VALUES && fault->clause->value->count == 1);

    return !is_tag && !(shape == SHAPE_TYPES && fault->value == visit->value);
}

/* Stops at `enough` matches. */
static struct tally try_alternatives(const struct visit *visit, const struct clause *clause,
                                     size_t enough)
{
    struct tally tally = {0};

    for (size_t index = 0; index < clause->branch_count && tally.matching < enough; index++) {
        enum schema_verdict verdict = visit_again(visit, clause->branches[index].node);

        tally.matching += verdict == SCHEMA_VALID;
        tally.undecided += verdict == SCHEMA_UNDECIDED;

        if (verdict == SCHEMA_INVALID && is_near_miss(visit, &visit->validation->failure)) {
            tally.near_misses++;
            tally.near_miss = visit->validation->failure;
        }
    }

    return tally;
}

/* If only one alternative came close, its fault says more than "matches none". */
static enum schema_verdict fail_alternatives(const struct visit *visit, const struct clause *clause,
                                             const struct tally *tally)
{
    if (tally->near_misses != 1)
        return visit_fail(visit, clause);

    visit->validation->failure = tally->near_miss;
    return SCHEMA_INVALID;
}

static enum schema_verdict check_any_of(const struct visit *visit, const struct clause *clause)
{
    struct tally tally = try_alternatives(visit, clause, visit->marks ? SIZE_MAX : 1);

    if (tally.matching)
        return SCHEMA_VALID;

    return tally.undecided ? SCHEMA_UNDECIDED : fail_alternatives(visit, clause, &tally);
}

static enum schema_verdict check_one_of(const struct visit *visit, const struct clause *clause)
{
    struct tally tally = try_alternatives(visit, clause, 2);

    if (tally.matching > 1) {
        visit->validation->failure = (struct fault){
            .value = visit->value, .reason = "matches more than one alternative of \"oneOf\""};
        return SCHEMA_INVALID;
    }

    if (tally.undecided)
        return SCHEMA_UNDECIDED;

    return tally.matching ? SCHEMA_VALID : fail_alternatives(visit, clause, &tally);
}

static enum schema_verdict check_not(const struct visit *visit, const struct clause *clause)
{
    enum schema_verdict verdict = visit_part(visit, clause->node, visit->value);

    if (verdict == SCHEMA_UNDECIDED)
        return verdict;

    return verdict == SCHEMA_VALID ? visit_fail(visit, clause) : SCHEMA_VALID;
}

static enum schema_verdict check_if(const struct visit *visit, const struct clause *clause)
{
    enum schema_verdict condition = visit_again(visit, clause->node);

    if (condition == SCHEMA_UNDECIDED)
        return condition;

    const struct clause *branch =
        clause_sibling(clause, condition == SCHEMA_VALID ? "then" : "else");

    return branch && branch->node ? visit_again(visit, branch->node) : SCHEMA_VALID;
}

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

    {"minLength", BOTH, SHAPE_COUNT, TYPE_STRING, check_minimum, "has fewer characters than "},
    {"maxLength", BOTH, SHAPE_COUNT, TYPE_STRING, check_maximum, "has more characters than "},
    {"pattern", BOTH, SHAPE_PATTERN, TYPE_STRING, check_pattern, "does not match "},

    {"minItems", BOTH, SHAPE_COUNT, TYPE_ARRAY, check_minimum, "has fewer items than "},
    {"maxItems", BOTH, SHAPE_COUNT, TYPE_ARRAY, check_maximum, "has more items than "},
    {"prefixItems", NEW, SHAPE_SCHEMAS, TYPE_ARRAY, .each = check_prefix_item},
    {"items", NEW, SHAPE_SCHEMA, TYPE_ARRAY, .each = check_item},
    {"items", OLD, SHAPE_SCHEMA_OR_SCHEMAS, TYPE_ARRAY, .each = check_item},
    {"additionalItems", OLD, SHAPE_SCHEMA, TYPE_ARRAY, .each = check_additional_item},
    {"contains", BOTH, SHAPE_SCHEMA, TYPE_ARRAY, check_contains, "has no item that matches "},
    {"minContains", NEW, SHAPE_COUNT, TYPE_ARRAY, NULL, "has fewer matching items than "},
    {"maxContains", NEW, SHAPE_COUNT, TYPE_ARRAY, NULL, "has more matching items than "},
    {"uniqueItems", BOTH, SHAPE_BOOLEAN, TYPE_ARRAY, check_unique_items, "has an item twice"},

    {"properties", BOTH, SHAPE_NAMED_SCHEMAS, TYPE_OBJECT, .each = check_property},
    {"required", BOTH, SHAPE_NAMES, TYPE_OBJECT, check_required, NULL},
    {"minProperties", BOTH, SHAPE_COUNT, TYPE_OBJECT, check_minimum, "has fewer properties than "},
    {"maxProperties", BOTH, SHAPE_COUNT, TYPE_OBJECT, check_maximum, "has more properties than "},
    {"patternProperties", BOTH, SHAPE_PATTERNED_SCHEMAS, TYPE_OBJECT,
     .each = check_pattern_property},
    {"additionalProperties", BOTH, SHAPE_SCHEMA, TYPE_OBJECT, .each = check_additional_property},
    {"propertyNames", BOTH, SHAPE_SCHEMA, TYPE_OBJECT, NULL, "has a name that does not match ",
     check_property_name},
    {"dependentRequired", NEW, SHAPE_DEPENDENCIES, TYPE_OBJECT, .each = check_dependency},
    {"dependentSchemas", NEW, SHAPE_DEPENDENCIES, TYPE_OBJECT, .each = check_dependency},
    {"dependencies", BOTH, SHAPE_DEPENDENCIES, TYPE_OBJECT, .each = check_dependency},

    {"$ref", BOTH, SHAPE_REFERENCE, TYPE_ANY, check_reference, NULL},
    {"$dynamicRef", NEW, SHAPE_REFERENCE, TYPE_ANY, check_reference, NULL},
    {"allOf", BOTH, SHAPE_SCHEMAS, TYPE_ANY, check_all_of, NULL},
    {"anyOf", BOTH, SHAPE_SCHEMAS, TYPE_ANY, check_any_of, "matches none of "},
    {"oneOf", BOTH, SHAPE_SCHEMAS, TYPE_ANY, check_one_of, "matches none of "},
    {"not", BOTH, SHAPE_SCHEMA, TYPE_ANY, check_not, "must not match "},
    {"if", BOTH, SHAPE_SCHEMA, TYPE_ANY, check_if, NULL},
    {"then", BOTH, SHAPE_SCHEMA, TYPE_ANY, NULL, NULL},
    {"else", BOTH, SHAPE_SCHEMA, TYPE_ANY, NULL, NULL},

    {"unevaluatedItems", NEW, SHAPE_SCHEMA, TYPE_ARRAY, check_unevaluated, NULL},
    {"unevaluatedProperties", NEW, SHAPE_SCHEMA, TYPE_OBJECT, check_unevaluated, NULL},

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
