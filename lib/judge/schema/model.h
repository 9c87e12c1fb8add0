/* A compiled schema, and the state of one validation. Private to this folder. */
#ifndef JUDGE_SCHEMA_MODEL_H
#define JUDGE_SCHEMA_MODEL_H

#include "base/pattern.h"
#include "base/table.h"
#include "judge/schema/schema.h"

/* A schema with a base URI of its own: the root, or one that has `$id`. */
struct resource {
    struct bytes uri;
    const struct wire *root;
    enum schema_dialect dialect;
    struct table anchors;         /* name to node */
    struct table dynamic_anchors; /* name to node */
};

/* A schema or subschema. Its clauses are in the order of the keyword table. */
struct node {
    const struct wire *source;
    struct resource *resource;
    struct clause *clauses;
    size_t clause_count;
    const char *flaw;           /* why nothing can be decided here */
    const struct wire *unknown; /* a key that is no keyword */
    bool wants_marks;           /* it has an unevaluated* keyword */
};

/* An element or member of a keyword's value. */
struct branch {
    struct bytes name;
    struct node *node;        /* a subschema, or else */
    const struct wire *names; /* a list of property names */
    struct expression *expression;
};

/* A regular expression, compiled when it is first used. */
struct expression {
    struct bytes source;
    struct pattern *pattern;
    bool is_broken;
};

/* One keyword of a node. Which of the fields are set depends on the keyword's shape. */
struct clause {
    const struct keyword *keyword;
    const struct wire *value;
    const struct node *owner;
    const char *flaw; /* what is wrong with the keyword, to follow its name */

    double number;
    unsigned types;
    struct node *node; /* the one subschema, or the target of a reference */
    struct bytes dynamic_anchor;
    struct expression *expression;
    struct branch *branches;
    size_t branch_count;
    struct table *index; /* names to branches, or canonical values to anything */
};

struct schema {
    struct arena arena;
    struct wire_scanner scanner;
    struct node *root;
    struct node **nodes;      /* by the place of their source in the scanner */
    struct table resources;   /* URI to resource */
    struct table expressions; /* source to expression */
    struct {
        struct table **items;
        size_t count;
        size_t capacity;
    } tables;
    struct {
        struct clause **items;
        size_t count;
        size_t capacity;
    } references;
    size_t clause_count;

    /* Room that each validation uses again. */
    struct arena texts;
    struct buffer canonical;
};

/* What a keyword's value has to be. */
enum shape {
    SHAPE_ANY,
    SHAPE_BOOLEAN,
    SHAPE_NUMBER,
    SHAPE_COUNT,
    SHAPE_DIVISOR,
    SHAPE_TYPES,
    SHAPE_VALUE,
    SHAPE_VALUES,
    SHAPE_NAMES,
    SHAPE_PATTERN,
    SHAPE_REFERENCE,
    SHAPE_SCHEMA,
    SHAPE_SCHEMAS,
    SHAPE_SCHEMA_OR_SCHEMAS,
    SHAPE_NAMED_SCHEMAS,
    SHAPE_PATTERNED_SCHEMAS,
    SHAPE_DEPENDENCIES,
};

/* The types of JSON Schema, as bits in the order of `schema_type_names`. */
enum {
    TYPE_NULL = 1 << 0,
    TYPE_BOOLEAN = 1 << 1,
    TYPE_INTEGER = 1 << 2,
    TYPE_NUMBER = 1 << 3,
    TYPE_STRING = 1 << 4,
    TYPE_ARRAY = 1 << 5,
    TYPE_OBJECT = 1 << 6,
    TYPE_ANY = (1 << 7) - 1,
};

extern const char *const schema_type_names[];

/* Which elements or members of a value some keyword has evaluated. */
struct evaluated {
    bool *seen;
    bool are_uncertain; /* an undecided keyword might have evaluated more */
};

/* Why a value failed or was left undecided. It becomes text only if it is the one reported. */
struct fault {
    const struct wire *value;
    const struct clause *clause; /* NULL for a node as a whole */
    const struct wire *name;     /* the property that is missing */
    const char *reason;          /* in place of the keyword's usual complaint */
};

/* The resources that evaluation has entered, innermost first. */
struct scope {
    const struct resource *resource;
    const struct scope *outer;
};

struct validation {
    struct schema *schema;
    struct schema_report *report;
    const struct scope *scope;
    size_t depth;
    int64_t budget;
    struct fault failure;
    struct fault doubt;
    const struct wire *unknown;
};

/* One value before one node. */
struct visit {
    struct validation *validation;
    const struct wire *value;
    struct evaluated *marks; /* NULL when nothing will ask */
};

/* An element or member of the visited value. */
struct schema_part {
    const struct wire *key; /* NULL in an array */
    const struct wire *value;
    size_t place;
};

typedef enum schema_verdict keyword_check(const struct visit *visit, const struct clause *clause);
typedef enum schema_verdict part_check(const struct visit *visit, const struct clause *clause,
                                       struct schema_part part);

struct keyword {
    const char *name;
    unsigned dialects;
    enum shape shape;
    unsigned types;        /* the values that it applies to */
    keyword_check *check;  /* NULL if it only annotates, or a sibling reads it */
    const char *complaint; /* a trailing space asks for the keyword's value after it */
    part_check *each;      /* in place of `check`, for each element or member */
};

/* keywords.c: NULL if the dialect has no such keyword. */
const struct keyword *keyword_find(const struct wire *name, enum schema_dialect dialect);
const struct clause *clause_sibling(const struct clause *clause, const char *name);

/* compile.c: the node for a schema within `resource`, compiled if it has not been. */
struct node *node_compile(struct schema *schema, const struct wire *source,
                          struct resource *resource);

/* reference.c */
struct resource *resource_new(struct schema *schema, struct bytes uri, const struct wire *root,
                              enum schema_dialect dialect);
void node_identify(struct schema *schema, struct node *node);
void references_resolve(struct schema *schema);

/* Replaces `out` with `reference` as seen from `base` (RFC 3986, 5.2). Neither has a fragment. */
void uri_resolve(struct buffer *out, struct bytes base, struct bytes reference);

/* expression.c: NULL past the limit on their number. */
struct expression *expression_intern(struct schema *schema, struct bytes source);
enum schema_verdict expression_test(const struct visit *visit, const struct clause *clause,
                                    struct expression *expression, struct bytes text);

/* validate.c: a node against a part of the visited value, or against that value itself. */
enum schema_verdict visit_part(const struct visit *visit, const struct node *node,
                               const struct wire *part);
enum schema_verdict visit_again(const struct visit *visit, const struct node *node);

/* Each notes the fault and returns the verdict. */
enum schema_verdict visit_fail(const struct visit *visit, const struct clause *clause);
enum schema_verdict visit_doubt(const struct visit *visit, const struct clause *clause,
                                const char *reason);

/* Takes from the budget. False once it is spent, after which every node is undecided. */
bool visit_spend(const struct visit *visit, size_t cost);

struct bytes visit_text(const struct visit *visit, const struct wire *string);
unsigned value_types(const struct wire *value);

/* The verdict of two that must both hold. */
static inline enum schema_verdict verdict_both(enum schema_verdict left, enum schema_verdict right)
{
    return left == SCHEMA_INVALID || right == SCHEMA_VALID ? left : right;
}

/* parts.c */
enum schema_verdict visit_each_part(const struct visit *visit, const struct clause *clause,
                                    part_check *check);

keyword_check check_contains, check_unique_items, check_required, check_unevaluated;
part_check check_prefix_item, check_item, check_additional_item, check_property,
    check_pattern_property, check_additional_property, check_property_name, check_dependency;

#endif
