#include "judge/profile/acceptance.h"

#include "judge/policy/glob.h"
#include "step/request.h"

/* What a profile allows or refuses as one: a whole host, or else the target. */
static struct bytes subject_of(enum operation op, struct bytes target)
{
    bool has_host = operation_has(op, OPERATION_REACHES_OUT) && !bytes_starts(target, "unix:");

    return has_host ? network_target_host(target) : target;
}

static bool is_evidence_of(const json_t *step, enum operation op, struct bytes subject,
                           bool exactly)
{
    enum operation own = vocabulary_find(operation_names, tree_get_text(step, "op"));
    struct bytes name = subject_of(own, tree_get_text(step, "target"));
    bool is_alike = own == op || (operation_is_network(own) && operation_is_network(op));

    /* A report writes "*" for the random parts of names. */
    return bytes_is(tree_get_text(step, "kind"), "effect") && is_alike &&
           (bytes_equal(name, subject) || (!exactly && glob_match(name, subject)));
}

static bool is_in(const json_t *items, enum operation op, struct bytes subject, bool exactly)
{
    TREE_EACH (item, items) {
        TREE_EACH (step, json_object_get(item, "steps")) {
            if (is_evidence_of(step, op, subject, exactly))
                return true;
        }
    }
    return false;
}

static bool lists_everything(const json_t *review)
{
    TREE_EACH (item, review) {
        if (bytes_is(tree_get_text(item, "kind"), "limit"))
            return false;
    }
    return true;
}

bool acceptance_covers(const json_t *report, enum operation op, struct bytes target)
{
    const json_t *accepted = json_object_get(report, "accepted");
    const json_t *review = json_object_get(report, "review");
    struct bytes subject = subject_of(op, target);

    /* A server may have put the star there itself. What else it fits is then under review. */
    return accepted && is_in(accepted, op, subject, !lists_everything(review)) &&
           !is_in(review, op, subject, false);
}
