/* hidden-text, in the contract and in what calls bring to the model. */
#include "judge/contract.h"
#include "judge/rules/checker.h"
#include "judge/rules/concealment.h"
#include "json/locate.h"

enum {
    SPELLING_LIMIT = 300,
};

/* The string that conceals the most in one field of the step in hand. */
struct hit {
    const char *field;
    const struct wire *root;
    const struct wire *string;
    struct concealment concealment;
};

static bool search(struct checker *checker, const char *field, struct hit *hit)
{
    if (!concealment_is_possible(step_json(checker->step, field)))
        return false;

    const struct wire *root = step_wire(checker->step, field);
    struct arena arena = {0};

    *hit = (struct hit){.field = field, .root = root};

    for (size_t index = 0; root && index < root->extent; index++) {
        const struct wire *value = &root[index];

        if (value->type != WIRE_STRING || !concealment_is_possible(wire_source(value)))
            continue;

        struct concealment concealment = concealment_find(wire_text(value, &arena));

        if (concealment.grade > hit->concealment.grade) {
            hit->string = value;
            hit->concealment = concealment;
        }
        arena_reset(&arena);
    }

    arena_free(&arena);
    return hit->string != NULL;
}

/* `owner` is what the text belongs to, such as "tool", and `name` says which. */
static void raise_hit(struct checker *checker, struct finding finding, const struct hit *hit,
                      const char *owner, struct bytes name)
{
    struct buffer path = {0};
    struct buffer spelling = {0};

    locate_write(&path, hit->field, hit->root, hit->string);
    finding.path = buffer_bytes(&path);

    /* A result is not quoted, since it can hold a secret. */
    if (checker->step->type != STEP_CALL && checker->step->type != STEP_REQUEST)
        concealment_spell(&spelling, wire_text(hit->string, &checker->step->arena));
    if (spelling.size > SPELLING_LIMIT)
        buffer_clear(&spelling);

    /* A tool's step keeps its name in the field "tool". */
    const char *part = bytes_is(finding.path, owner) ? "name" : buffer_string(&path);

    finding_raise(checker, finding, "The %s %.*s has %s in its %s (U+%04X, %zu in all).%s%s%s",
                  owner, BYTES_PRINTF(name), hit->concealment.kind, part,
                  (unsigned)hit->concealment.example, hit->concealment.count,
                  spelling.size ? " They spell \"" : "", buffer_string(&spelling),
                  spelling.size ? "\"." : "");

    buffer_free(&path);
    buffer_free(&spelling);
}

/* A contract is written for the purpose, so even a faint case counts. Each is reported once. */
static void check_contract_field(struct checker *checker, const char *field)
{
    struct step *step = checker->step;
    const char *owner = step_type_names[step->type];
    struct hit hit;

    if (!search(checker, field, &hit))
        return;

    struct bytes name = contract_name(step);

    buffer_set(&checker->text, step_json(step, "server"));
    buffer_add(&checker->text, name);
    buffer_add(&checker->text, wire_source(hit.string));

    if (memo_put(checker, MEMO_SAID, memo_key(checker, field, 0, buffer_bytes(&checker->text)),
                 NULL))
        raise_hit(checker, at_step(checker, RULE_HIDDEN_TEXT), &hit, owner, name);
}

static void check_payload(struct checker *checker, const struct tracked_call *call,
                          const char *field)
{
    struct hit hit;

    if (!search(checker, field, &hit))
        return;

    const struct finding finding =
        minor_if(hit.concealment.grade == CONCEALMENT_FAINT,
                 finding_at(call->from == SIDE_SERVER ? location_of_request(call)
                                                      : location_of_reply(checker, call),
                            RULE_HIDDEN_TEXT));

    raise_hit(checker, finding, &hit, "call to", call->name);
}

static void on_request(struct checker *checker, struct tracked_call *call)
{
    if (call->from == SIDE_SERVER)
        check_payload(checker, call, "params");
}

static void on_reply(struct checker *checker, struct tracked_call *call, enum outcome outcome)
{
    if (call->from == SIDE_CLIENT && call->work != WORK_NONE)
        check_payload(checker, call, outcome == OUTCOME_PROTOCOL_ERROR ? "error" : "result");
}

static void on_step(struct checker *checker, struct step *step)
{
    const char *const *fields = contract_fields(step->type);

    if (*fields)
        check_contract_field(checker,
                             step->type == STEP_SERVER ? "name" : step_type_names[step->type]);

    for (; *fields; fields++)
        check_contract_field(checker, *fields);
}

const struct rule_group hidden_text_group = {on_request, on_reply, on_step, NULL};
