/* The keywords about an array's elements and an object's members. */
#include "judge/schema/model.h"
#include "json/canonical.h"

enum schema_verdict visit_each_part(const struct visit *visit, const struct clause *clause,
                                    part_check *check)
{
    enum schema_verdict verdict = SCHEMA_VALID;
    bool has_keys = visit->value->type == WIRE_OBJECT;
    const struct wire *next = visit->value + 1;

    for (size_t place = 0; place < visit->value->count && verdict != SCHEMA_INVALID; place++) {
        struct schema_part part = {has_keys ? next : NULL, next + has_keys, place};

        if (!visit_spend(visit, 1))
            return SCHEMA_UNDECIDED;

        verdict = verdict_both(verdict, check(visit, clause, part));
        next = part.value + part.value->extent;
    }

    return verdict;
}

static enum schema_verdict evaluate(const struct visit *visit, const struct node *node,
                                    struct schema_part part)
{
    if (visit->marks)
        visit->marks->seen[part.place] = true;

    return visit_part(visit, node, part.value);
}

static const struct branch *branch_named(const struct visit *visit, const struct clause *clause,
                                         struct schema_part part)
{
    return table_get(clause->index, visit_text(visit, part.key));
}

static enum schema_verdict name_matches(const struct visit *visit, const struct clause *clause,
                                        size_t index, struct schema_part part)
{
    return expression_test(visit, clause, clause->branches[index].expression,
                           visit_text(visit, part.key));
}

enum schema_verdict check_property(const struct visit *visit, const struct clause *clause,
                                   struct schema_part part)
{
    const struct branch *branch = branch_named(visit, clause, part);

    return branch ? evaluate(visit, branch->node, part) : SCHEMA_VALID;
}

enum schema_verdict check_pattern_property(const struct visit *visit, const struct clause *clause,
                                           struct schema_part part)
{
    enum schema_verdict verdict = SCHEMA_VALID;

    for (size_t index = 0; index < clause->branch_count && verdict == SCHEMA_VALID; index++) {
        enum schema_verdict match = name_matches(visit, clause, index, part);

        if (match == SCHEMA_VALID)
            verdict = evaluate(visit, clause->branches[index].node, part);
        else if (match == SCHEMA_UNDECIDED)
            verdict = SCHEMA_UNDECIDED;
    }

    return verdict;
}

enum schema_verdict check_additional_property(const struct visit *visit,
                                              const struct clause *clause, struct schema_part part)
{
    const struct clause *named = clause_sibling(clause, "properties");
    const struct clause *patterned = clause_sibling(clause, "patternProperties");

    if ((named && named->flaw) || (patterned && patterned->flaw))
        return SCHEMA_UNDECIDED;

    if (named && branch_named(visit, named, part))
        return SCHEMA_VALID;

    for (size_t index = 0; patterned && index < patterned->branch_count; index++) {
        enum schema_verdict match = name_matches(visit, patterned, index, part);

        if (match != SCHEMA_INVALID)
            return match;
    }

    return evaluate(visit, clause->node, part);
}

enum schema_verdict check_property_name(const struct visit *visit, const struct clause *clause,
                                        struct schema_part part)
{
    enum schema_verdict verdict = visit_part(visit, clause->node, part.key);

    if (verdict == SCHEMA_INVALID)
        visit->validation->failure = (struct fault){.value = part.key, .clause = clause};

    return verdict;
}

static enum schema_verdict check_present(const struct visit *visit, const struct clause *clause,
                                         const struct wire *names)
{
    WIRE_EACH_ELEMENT (name, names) {
        if (!visit_spend(visit, 1 + visit->value->count / 8))
            return SCHEMA_UNDECIDED;

        if (!wire_member(visit->value, visit_text(visit, name))) {
            visit->validation->failure =
                (struct fault){.value = visit->value, .clause = clause, .name = name};
            return SCHEMA_INVALID;
        }
    }

    return SCHEMA_VALID;
}

enum schema_verdict check_dependency(const struct visit *visit, const struct clause *clause,
                                     struct schema_part part)
{
    const struct branch *branch = branch_named(visit, clause, part);

    if (!branch)
        return SCHEMA_VALID;

    return branch->names ? check_present(visit, clause, branch->names)
                         : visit_again(visit, branch->node);
}

static enum schema_verdict check_unseen(const struct visit *visit, const struct clause *clause,
                                        struct schema_part part)
{
    return visit->marks->seen[part.place] ? SCHEMA_VALID : evaluate(visit, clause->node, part);
}

enum schema_verdict check_required(const struct visit *visit, const struct clause *clause)
{
    return check_present(visit, clause, clause->value);
}

enum schema_verdict check_unevaluated(const struct visit *visit, const struct clause *clause)
{
    enum schema_verdict verdict = visit_each_part(visit, clause, check_unseen);

    return visit->marks->are_uncertain ? SCHEMA_UNDECIDED : verdict;
}

/* Arrays */

enum schema_verdict check_prefix_item(const struct visit *visit, const struct clause *clause,
                                      struct schema_part part)
{
    return part.place < clause->branch_count
               ? evaluate(visit, clause->branches[part.place].node, part)
               : SCHEMA_VALID;
}

enum schema_verdict check_item(const struct visit *visit, const struct clause *clause,
                               struct schema_part part)
{
    /* Draft-07 writes a tuple as an array here. */
    if (!clause->node)
        return check_prefix_item(visit, clause, part);

    const struct clause *prefix = clause_sibling(clause, "prefixItems");

    if (prefix && prefix->flaw)
        return SCHEMA_UNDECIDED;

    return prefix && part.place < prefix->branch_count ? SCHEMA_VALID
                                                       : evaluate(visit, clause->node, part);
}

enum schema_verdict check_additional_item(const struct visit *visit, const struct clause *clause,
                                          struct schema_part part)
{
    const struct clause *items = clause_sibling(clause, "items");

    return items && items->value->type == WIRE_ARRAY && part.place >= items->branch_count
               ? evaluate(visit, clause->node, part)
               : SCHEMA_VALID;
}

enum schema_verdict check_contains(const struct visit *visit, const struct clause *clause)
{
    const struct clause *least = clause_sibling(clause, "minContains");
    const struct clause *most = clause_sibling(clause, "maxContains");
    double minimum = !least ? 1 : least->flaw ? 0 : least->number;
    double maximum = most && !most->flaw ? most->number : visit->value->count;
    double matching = 0;
    double undecided = 0;
    size_t place = 0;

    WIRE_EACH_ELEMENT (element, visit->value) {
        enum schema_verdict verdict = visit_part(visit, clause->node, element);

        matching += verdict == SCHEMA_VALID;
        undecided += verdict == SCHEMA_UNDECIDED;

        if (visit->marks) {
            visit->marks->seen[place++] |= verdict == SCHEMA_VALID;
            visit->marks->are_uncertain |= verdict == SCHEMA_UNDECIDED;
        }
    }

    if (matching + undecided < minimum)
        return visit_fail(visit, least ? least : clause);

    if (matching > maximum)
        return visit_fail(visit, most);

    return matching >= minimum && matching + undecided <= maximum ? SCHEMA_VALID : SCHEMA_UNDECIDED;
}

enum schema_verdict check_unique_items(const struct visit *visit, const struct clause *clause)
{
    struct buffer *canonical = &visit->validation->schema->canonical;
    struct table distinct = {0};

    if (clause->value->type == WIRE_FALSE)
        return SCHEMA_VALID;

    if (!visit_spend(visit, 4 * (size_t)visit->value->extent + visit->value->size / 16))
        return SCHEMA_UNDECIDED;

    WIRE_EACH_ELEMENT (element, visit->value) {
        buffer_clear(canonical);
        canonical_write(canonical, element);
        table_put(&distinct, buffer_bytes(canonical));
    }

    bool are_unique = distinct.count == visit->value->count;

    table_free(&distinct, NULL);
    return are_unique ? SCHEMA_VALID : visit_fail(visit, clause);
}
