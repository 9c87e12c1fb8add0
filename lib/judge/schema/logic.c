/* The keywords that apply other schemas to the same value. */
#include "judge/schema/model.h"

enum schema_verdict check_reference(const struct visit *visit, const struct clause *clause)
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

enum schema_verdict check_all_of(const struct visit *visit, const struct clause *clause)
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

enum schema_verdict check_any_of(const struct visit *visit, const struct clause *clause)
{
    struct tally tally = try_alternatives(visit, clause, visit->marks ? SIZE_MAX : 1);

    if (tally.matching)
        return SCHEMA_VALID;

    return tally.undecided ? SCHEMA_UNDECIDED : fail_alternatives(visit, clause, &tally);
}

enum schema_verdict check_one_of(const struct visit *visit, const struct clause *clause)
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

enum schema_verdict check_not(const struct visit *visit, const struct clause *clause)
{
    enum schema_verdict verdict = visit_part(visit, clause->node, visit->value);

    if (verdict == SCHEMA_UNDECIDED)
        return verdict;

    return verdict == SCHEMA_VALID ? visit_fail(visit, clause) : SCHEMA_VALID;
}

enum schema_verdict check_if(const struct visit *visit, const struct clause *clause)
{
    enum schema_verdict condition = visit_again(visit, clause->node);

    if (condition == SCHEMA_UNDECIDED)
        return condition;

    const struct clause *branch =
        clause_sibling(clause, condition == SCHEMA_VALID ? "then" : "else");

    return branch && branch->node ? visit_again(visit, branch->node) : SCHEMA_VALID;
}
