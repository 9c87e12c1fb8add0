/* The keywords about an object's members. */
#include "judge/schema/model.h"

/* One member of the visited object. */
struct member {
    const struct wire *key;
    size_t place;
};

typedef enum schema_verdict member_check(const struct visit *visit, const struct clause *clause,
                                         struct member member);

static enum schema_verdict each_member(const struct visit *visit, const struct clause *clause,
                                       member_check *check)
{
    enum schema_verdict verdict = SCHEMA_VALID;
    size_t place = 0;

    WIRE_EACH_MEMBER (key, visit->value) {
        if (!visit_spend(visit, 1))
            return SCHEMA_UNDECIDED;

        verdict = verdict_both(verdict, check(visit, clause, (struct member){key, place++}));
        if (verdict == SCHEMA_INVALID)
            break;
    }

    return verdict;
}

static enum schema_verdict evaluate(const struct visit *visit, const struct node *node,
                                    struct member member)
{
    if (visit->marks)
        visit->marks->seen[member.place] = true;

    return visit_part(visit, node, member.key + 1);
}

static const struct branch *branch_named(const struct visit *visit, const struct clause *clause,
                                         struct member member)
{
    return table_get(clause->index, visit_text(visit, member.key));
}

static enum schema_verdict name_matches(const struct visit *visit, const struct clause *clause,
                                        size_t index, struct member member)
{
    return expression_test(visit, clause, clause->branches[index].expression,
                           visit_text(visit, member.key));
}

static enum schema_verdict check_named(const struct visit *visit, const struct clause *clause,
                                       struct member member)
{
    const struct branch *branch = branch_named(visit, clause, member);

    return branch ? evaluate(visit, branch->node, member) : SCHEMA_VALID;
}

static enum schema_verdict check_patterned(const struct visit *visit, const struct clause *clause,
                                           struct member member)
{
    enum schema_verdict verdict = SCHEMA_VALID;

    for (size_t index = 0; index < clause->branch_count && verdict == SCHEMA_VALID; index++) {
        enum schema_verdict match = name_matches(visit, clause, index, member);

        if (match == SCHEMA_VALID)
            verdict = evaluate(visit, clause->branches[index].node, member);
        else if (match == SCHEMA_UNDECIDED)
            verdict = SCHEMA_UNDECIDED;
    }

    return verdict;
}

static enum schema_verdict check_additional(const struct visit *visit, const struct clause *clause,
                                            struct member member)
{
    const struct clause *named = clause_sibling(clause, "properties");
    const struct clause *patterned = clause_sibling(clause, "patternProperties");

    if ((named && named->flaw) || (patterned && patterned->flaw))
        return SCHEMA_UNDECIDED;

    if (named && branch_named(visit, named, member))
        return SCHEMA_VALID;

    for (size_t index = 0; patterned && index < patterned->branch_count; index++) {
        enum schema_verdict match = name_matches(visit, patterned, index, member);

        if (match != SCHEMA_INVALID)
            return match;
    }

    return evaluate(visit, clause->node, member);
}

static enum schema_verdict check_name(const struct visit *visit, const struct clause *clause,
                                      struct member member)
{
    enum schema_verdict verdict = visit_part(visit, clause->node, member.key);

    if (verdict == SCHEMA_INVALID)
        visit->validation->failure = (struct fault){.value = member.key, .clause = clause};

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

static enum schema_verdict check_dependent(const struct visit *visit, const struct clause *clause,
                                           struct member member)
{
    const struct branch *branch = branch_named(visit, clause, member);

    if (!branch)
        return SCHEMA_VALID;

    return branch->names ? check_present(visit, clause, branch->names)
                         : visit_again(visit, branch->node);
}

static enum schema_verdict check_unseen(const struct visit *visit, const struct clause *clause,
                                        struct member member)
{
    return visit->marks->seen[member.place] ? SCHEMA_VALID : evaluate(visit, clause->node, member);
}

enum schema_verdict check_properties(const struct visit *visit, const struct clause *clause)
{
    return each_member(visit, clause, check_named);
}

enum schema_verdict check_pattern_properties(const struct visit *visit, const struct clause *clause)
{
    return each_member(visit, clause, check_patterned);
}

enum schema_verdict check_additional_properties(const struct visit *visit,
                                                const struct clause *clause)
{
    return each_member(visit, clause, check_additional);
}

enum schema_verdict check_property_names(const struct visit *visit, const struct clause *clause)
{
    return each_member(visit, clause, check_name);
}

enum schema_verdict check_required(const struct visit *visit, const struct clause *clause)
{
    return check_present(visit, clause, clause->value);
}

enum schema_verdict check_dependencies(const struct visit *visit, const struct clause *clause)
{
    return each_member(visit, clause, check_dependent);
}

enum schema_verdict check_unevaluated_properties(const struct visit *visit,
                                                 const struct clause *clause)
{
    enum schema_verdict verdict = each_member(visit, clause, check_unseen);

    return visit->marks->are_uncertain ? SCHEMA_UNDECIDED : verdict;
}
