/* One node against one value, under the limits on depth and work. */
#include <math.h>

#include "base/memory.h"
#include "judge/schema/model.h"
#include "json/locate.h"

enum {
    DEPTH_LIMIT = 600,

    /* A unit of work is about one keyword on one value. */
    BUDGET_FLOOR = 50000,
    BUDGET_FOR_VALUE = 200,
    BUDGET_FOR_BYTE = 4,

    QUOTE_LIMIT = 120,
};

enum schema_verdict visit_fail(const struct visit *visit, const struct clause *clause)
{
    visit->validation->failure = (struct fault){.value = visit->value, .clause = clause};
    return SCHEMA_INVALID;
}

enum schema_verdict visit_doubt(const struct visit *visit, const struct clause *clause,
                                const char *reason)
{
    visit->validation->doubt =
        (struct fault){.value = visit->value, .clause = clause, .reason = reason};
    return SCHEMA_UNDECIDED;
}

bool visit_spend(const struct visit *visit, size_t cost)
{
    visit->validation->budget -= (int64_t)cost;
    return visit->validation->budget >= 0;
}

struct bytes visit_text(const struct visit *visit, const struct wire *string)
{
    struct arena *texts = &visit->validation->schema->texts;

    /* Only the last text is ever in use. */
    if (string->traits & WIRE_ESCAPED)
        arena_reset(texts);

    visit_spend(visit, string->size / 16);
    return wire_text(string, texts);
}

unsigned value_types(const struct wire *value)
{
    double number;

    switch (value->type) {
    case WIRE_NULL:
        return TYPE_NULL;
    case WIRE_NUMBER:
        return wire_real(value, &number) && number == floor(number) ? TYPE_NUMBER | TYPE_INTEGER
                                                                    : TYPE_NUMBER;
    case WIRE_STRING:
        return TYPE_STRING;
    case WIRE_ARRAY:
        return TYPE_ARRAY;
    case WIRE_OBJECT:
        return TYPE_OBJECT;
    default:
        return TYPE_BOOLEAN;
    }
}

static enum schema_verdict check_clauses(const struct visit *visit, const struct node *node)
{
    unsigned types = value_types(visit->value);
    enum schema_verdict verdict = SCHEMA_VALID;

    for (size_t index = 0; index < node->clause_count && verdict != SCHEMA_INVALID; index++) {
        const struct clause *clause = &node->clauses[index];

        if (!(clause->keyword->types & types))
            continue;

        if (clause->flaw)
            verdict = visit_doubt(visit, clause, clause->flaw);
        else if (clause->keyword->check)
            verdict = verdict_both(verdict, clause->keyword->check(visit, clause));
        else if (clause->keyword->each)
            verdict = verdict_both(verdict, visit_each_part(visit, clause, clause->keyword->each));

        if (verdict == SCHEMA_UNDECIDED && visit->marks)
            visit->marks->are_uncertain = true;
    }

    return verdict;
}

/* What a schema evaluated counts only if it did not fail, so each gets marks of its own. */
static enum schema_verdict check_with_marks(const struct visit *visit, const struct node *node)
{
    size_t count = visit->value->count;

    if (!visit_spend(visit, count / 8))
        return SCHEMA_UNDECIDED;

    struct evaluated own = {.seen = memory_new(count + 1)};
    enum schema_verdict verdict =
        check_clauses(&(struct visit){visit->validation, visit->value, &own}, node);

    if (visit->marks && verdict != SCHEMA_INVALID) {
        for (size_t index = 0; index < count; index++)
            visit->marks->seen[index] |= own.seen[index];
        visit->marks->are_uncertain |= own.are_uncertain;
    }

    free(own.seen);
    return verdict;
}

static enum schema_verdict check_node(const struct visit *visit, const struct node *node)
{
    struct validation *validation = visit->validation;
    const struct scope *outer = validation->scope;
    const struct scope scope = {node->resource, outer};
    bool is_container = visit->value->type == WIRE_ARRAY || visit->value->type == WIRE_OBJECT;

    if (!outer || outer->resource != node->resource)
        validation->scope = &scope;
    validation->depth++;

    enum schema_verdict verdict = is_container && (visit->marks || node->wants_marks)
                                      ? check_with_marks(visit, node)
                                      : check_clauses(visit, node);

    validation->depth--;
    validation->scope = outer;
    return verdict;
}

enum schema_verdict visit_again(const struct visit *visit, const struct node *node)
{
    struct validation *validation = visit->validation;
    size_t digits = visit->value->type == WIRE_NUMBER ? visit->value->size : 0;

    if (validation->depth >= DEPTH_LIMIT)
        validation->budget = -1;

    if (!visit_spend(visit, 1 + node->clause_count + digits / 16))
        return SCHEMA_UNDECIDED;

    if (node->flaw) {
        if (visit->marks)
            visit->marks->are_uncertain = true;
        return visit_doubt(visit, NULL, node->flaw);
    }

    if (node->source->type == WIRE_FALSE)
        return visit_fail(visit, NULL);

    if (node->unknown)
        validation->unknown = node->unknown;

    enum schema_verdict verdict = check_node(visit, node);
    bool (*is_stand_in)(const struct wire *) = validation->report->is_stand_in;

    if (verdict == SCHEMA_INVALID && is_stand_in && visit_spend(visit, visit->value->size / 1024) &&
        is_stand_in(visit->value))
        return visit_doubt(visit, NULL, "the steps hold only a stand-in for its value");

    return verdict;
}

enum schema_verdict visit_part(const struct visit *visit, const struct node *node,
                               const struct wire *part)
{
    return visit_again(&(struct visit){visit->validation, part, NULL}, node);
}

/* A fault in words. It may quote the schema, but never the value, which can hold a secret. */

static void add_types(struct buffer *out, unsigned types)
{
    static const char *const phrases[] = {"null",     "a boolean", "an integer", "a number",
                                          "a string", "an array",  "an object"};
    const char *separator = "";

    for (unsigned place = 0; place < COUNT_OF(phrases); place++) {
        if (types & 1U << place) {
            buffer_printf(out, "%s%s", separator, phrases[place]);
            separator = " or ";
        }
    }
}

static void add_complaint(struct buffer *out, const struct clause *clause)
{
    struct bytes complaint = bytes_of(clause->keyword->complaint);

    buffer_add(out, complaint);

    if (!bytes_ends(complaint, " "))
        return;

    if (clause->value->size <= QUOTE_LIMIT)
        buffer_add(out, wire_source(clause->value));
    else
        buffer_printf(out, "what \"%s\" gives", clause->keyword->name);
}

static void add_reason(struct buffer *out, const struct fault *fault)
{
    const struct clause *clause = fault->clause;
    unsigned types = value_types(fault->value);

    if (!clause) {
        buffer_add_string(out, fault->reason ? fault->reason : "is not allowed");
    } else if (fault->reason) {
        buffer_printf(out, "\"%s\" %s", clause->keyword->name, fault->reason);
    } else if (fault->name) {
        buffer_printf(out, "lacks the required %.*s", BYTES_PRINTF(wire_source(fault->name)));
    } else if (clause->types) {
        buffer_add_string(out, "is ");
        add_types(out, types & TYPE_INTEGER ? TYPE_INTEGER : types);
        buffer_add_string(out, ", not ");
        add_types(out, clause->types);
    } else {
        add_complaint(out, clause);
    }
}

static void fault_explain(const struct fault *fault, const struct wire *root,
                          struct schema_report *report)
{
    locate_write(&report->path, "$", root, fault->value);
    add_reason(&report->reason, fault);
}

enum schema_verdict schema_validate(struct schema *schema, const struct wire *value,
                                    struct schema_report *report)
{
    struct validation validation = {
        .schema = schema,
        .report = report,
        .budget = BUDGET_FLOOR + (int64_t)value->extent * BUDGET_FOR_VALUE +
                  (int64_t)value->size * BUDGET_FOR_BYTE,
    };
    const struct visit visit = {&validation, value, NULL};
    enum schema_verdict verdict = visit_again(&visit, schema->root);

    if (validation.budget < 0)
        verdict = visit_doubt(&visit, NULL,
                              "the schema refers to itself without end, or asks for too much work");

    report->unknown_keyword = wire_source(validation.unknown);
    buffer_clear(&report->path);
    buffer_clear(&report->reason);

    if (verdict != SCHEMA_VALID)
        fault_explain(verdict == SCHEMA_INVALID ? &validation.failure : &validation.doubt, value,
                      report);

    /* A schema is kept for long, and one large value should not stay with it. */
    buffer_free(&schema->canonical);
    arena_free(&schema->texts);
    return verdict;
}

void schema_report_free(struct schema_report *report)
{
    buffer_free(&report->path);
    buffer_free(&report->reason);
}
