/* The keywords about an array's elements. */
#include "judge/schema/model.h"
#include "json/canonical.h"

static enum schema_verdict check_element(const struct visit *visit, const struct node *node,
                                         const struct wire *element, size_t place)
{
    if (visit->marks)
        visit->marks->seen[place] = true;

    return visit_part(visit, node, element);
}

static enum schema_verdict check_elements_from(const struct visit *visit, const struct node *node,
                                               size_t first)
{
    enum schema_verdict verdict = SCHEMA_VALID;
    size_t place = 0;

    WIRE_EACH_ELEMENT (element, visit->value) {
        if (place >= first)
            verdict = verdict_both(verdict, check_element(visit, node, element, place));
        if (verdict == SCHEMA_INVALID)
            break;
        place++;
    }

    return verdict;
}

enum schema_verdict check_prefix_items(const struct visit *visit, const struct clause *clause)
{
    enum schema_verdict verdict = SCHEMA_VALID;
    size_t place = 0;

    WIRE_EACH_ELEMENT (element, visit->value) {
        if (place == clause->branch_count || verdict == SCHEMA_INVALID)
            break;

        verdict = verdict_both(verdict,
                               check_element(visit, clause->branches[place].node, element, place));
        place++;
    }

    return verdict;
}

enum schema_verdict check_items(const struct visit *visit, const struct clause *clause)
{
    /* Draft-07 writes a tuple as an array here. */
    if (!clause->node)
        return check_prefix_items(visit, clause);

    const struct clause *prefix = clause_sibling(clause, "prefixItems");

    if (prefix && prefix->flaw)
        return SCHEMA_UNDECIDED;

    return check_elements_from(visit, clause->node, prefix ? prefix->branch_count : 0);
}

enum schema_verdict check_additional_items(const struct visit *visit, const struct clause *clause)
{
    const struct clause *items = clause_sibling(clause, "items");

    if (!items || items->value->type != WIRE_ARRAY)
        return SCHEMA_VALID;

    return check_elements_from(visit, clause->node, items->branch_count);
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

enum schema_verdict check_unevaluated_items(const struct visit *visit, const struct clause *clause)
{
    enum schema_verdict verdict = SCHEMA_VALID;
    size_t place = 0;

    WIRE_EACH_ELEMENT (element, visit->value) {
        if (!visit->marks->seen[place])
            verdict = verdict_both(verdict, check_element(visit, clause->node, element, place));
        if (verdict == SCHEMA_INVALID)
            break;
        place++;
    }

    return visit->marks->are_uncertain ? SCHEMA_UNDECIDED : verdict;
}
