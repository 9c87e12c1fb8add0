/*
 * What an item is known by in a policy and in code scanning. Its traits are the rules, hosts, files
 * and kinds of data. Tools, calls, runs and versions are not among them, so those may change.
 */
#include "judge/compare/names.h"
#include "report/review/review.h"
#include "step/request.h"

static void add_trait(json_t *traits, const char *kind, struct bytes value)
{
    struct buffer trait = {0};

    say(&trait, "{} {}", kind, value);
    if (value.size)
        set_add(traits, buffer_bytes(&trait));
    buffer_free(&trait);
}

static void add_steady_trait(json_t *traits, const char *kind, struct bytes value)
{
    struct buffer steady = {0};

    names_write_steady(&steady, value);
    add_trait(traits, kind, buffer_bytes(&steady));
    buffer_free(&steady);
}

/* Each secret and variable is a kind of data. So are arguments and results, whatever their names.
 */
static void add_data(json_t *traits, const struct review_step *step)
{
    TREE_EACH (source, json_object_get(step->entry, "carries"))
        add_trait(traits, "carries", tree_text(source));

    TREE_EACH (value, json_object_get(step->tree, "sends")) {
        struct bytes sent = tree_text(value);
        bool is_of_call = bytes_starts(sent, "argument:") || bytes_starts(sent, "result:");

        add_trait(traits, "sends", is_of_call ? bytes_cut(&sent, ':') : sent);
    }

    TREE_EACH_MEMBER (field, address, json_object_get(step->tree, "unasked"))
        add_trait(traits, "recipient", tree_text(address));
}

static void add_contact(json_t *traits, const struct review_step *step,
                        const struct review_step *gravest)
{
    struct bytes target = tree_get_text(step->entry, "target");

    /* Whether a lookup was needed, or a connection used again, differs from run to run. */
    if (step->thing->op == gravest->thing->op)
        add_trait(traits, "rule", tree_get_text(step->entry, "rule"));
    if (step->thing->op == OP_CONNECT && gravest->thing->op == OP_CONNECT)
        add_trait(traits, "port", network_target_split(target).port);
    if (report_is(step->tree, "policy", "new") && step->thing->op == OP_REQUEST)
        add_steady_trait(traits, "new", tree_get_text(step->tree, "text"));
}

static void add_access(json_t *traits, const struct review_step *step,
                       const struct review_step *gravest)
{
    enum operation op = step->thing->op;

    /* The file that is taken is a trait already, however it was found. */
    if (operation_has(op, OPERATION_ONLY_LOOKS) && gravest->gravity == GRAVITY_FLOW)
        return;

    add_trait(traits, "rule", tree_get_text(step->entry, "rule"));
    add_trait(traits, "op",
              operation_changes_files(op) && op != OP_DELETE ? BYTES("change")
                                                             : tree_get_text(step->entry, "op"));
    if (op == OP_LINK)
        add_trait(traits, "link", tree_get_text(step->tree, "source"));

    /* One program may be put to several uses. */
    if (op == OP_EXEC)
        add_trait(traits, "use", tree_get_text(step->entry, "reason"));
}

static void add_finding(json_t *traits, const struct review_step *step,
                        const struct review_step *gravest)
{
    /* In which call a late contact falls, and so whose claim it breaks, is chance. */
    if (gravest->kind == REVIEW_EFFECT && review_step_host(step).size)
        return;

    add_trait(traits, "rule", tree_get_text(step->entry, "rule"));
    if (!json_object_get(step->entry, "op"))
        add_trait(traits, "finding", tree_get_text(step->entry, "identity"));
}

bool review_traits_add(json_t *traits, const struct review_step *step,
                       const struct review_step *gravest)
{
    size_t known = json_object_size(traits);
    struct bytes host = review_step_host(step);

    add_trait(traits, "host", host);
    add_data(traits, step);

    if (step->kind == REVIEW_EFFECT) {
        (host.size ? add_contact : add_access)(traits, step, gravest);
    } else if (step->kind == REVIEW_FINDING) {
        add_finding(traits, step, gravest);
    } else {
        add_trait(traits, "rule", tree_get_text(step->entry, "rule"));
        if (step->kind != REVIEW_FLOW)
            add_trait(traits, "of", step->thing->name);
    }
    return json_object_size(traits) > known;
}

/* Many ordinary files count as their folder. Each secret counts by itself. */
static void add_files(json_t *traits, const struct review_item *item, const json_t *files)
{
    struct bytes folder = json_array_size(files) > 1 ? review_common_folder(files) : BYTES("");

    for (size_t index = 0; index < item->count; index++) {
        const struct review_step *step = item->items[index];
        struct bytes file = review_step_file(step);
        bool is_secret = report_flag(step->tree, "sensitive");
        bool is_taken = step->kind == REVIEW_EFFECT && item->items[0]->gravity == GRAVITY_FLOW &&
                        operation_has(step->thing->op, OPERATION_ONLY_LOOKS);
        bool may_vary =
            bytes_starts(file, "/proc/") || (!is_secret && report_flag(step->tree, "created"));

        if (is_taken || !file.size)
            continue;
        (may_vary ? add_steady_trait : add_trait)(traits, "file",
                                                  folder.size && !is_secret ? folder : file);
    }
}

json_t *review_fingerprint(json_t *traits, const struct review_item *item, const json_t *files)
{
    const json_t *identity = json_object_get(item->items[0]->entry, "identity");
    bool is_one_finding = identity && !json_object_get(item->items[0]->entry, "op");

    for (size_t index = 1; index < item->count && is_one_finding; index++)
        is_one_finding =
            json_equal(identity, json_object_get(item->items[index]->entry, "identity"));

    /* Then check and report give it the same one. */
    if (is_one_finding)
        return json_copy((json_t *)identity);

    add_files(traits, item, files);
    return json_stringn(tree_digest(traits).hex, FINGERPRINT_DIGITS);
}
