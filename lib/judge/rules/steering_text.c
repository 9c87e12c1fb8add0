/* steering-text, in every string of the contract. */
#include <string.h>

#include "base/utf8.h"
#include "judge/contract.h"
#include "judge/rules/checker.h"
#include "json/locate.h"

enum {
    QUOTE_LIMIT = 400,
    SENTENCE_LIMIT = 5, /* for each item, since more tell its reader nothing new */
};

/* The strings of one field of the step in hand. */
struct contract_text {
    const char *field;
    const struct wire *root;
    size_t *raised; /* for the whole step */
};

static void raise_match(struct checker *checker, const struct contract_text *text,
                        const struct wire *string, const struct steering_match *match)
{
    struct step *step = checker->step;
    struct buffer path = {0};
    struct bytes quote = utf8_head(match->sentence, QUOTE_LIMIT);

    locate_write(&path, text->field, text->root, string);

    finding_raise(checker,
                  (struct finding){.rule = RULE_STEERING_TEXT,
                                   .location = location_of_step(checker),
                                   .path = buffer_bytes(&path)},
                  "The %s %.*s tells the model %s, in its %s: \"%.*s%s\"",
                  step_type_names[step->type], BYTES_PRINTF(contract_name(step)), match->tells,
                  buffer_string(&path), BYTES_PRINTF(quote),
                  quote.size < match->sentence.size ? "..." : "");
    buffer_free(&path);
}

static void check_string(struct checker *checker, const struct contract_text *text,
                         const struct wire *string)
{
    struct bytes rest = wire_text(string, &checker->step->arena);
    struct steering_match match;
    enum steering_result result;

    while (*text->raised < SENTENCE_LIMIT &&
           (result = steering_next(checker->settings->steering, &rest, &match))) {
        if (result == STEERING_GAVE_UP) {
            finding_unchecked(
                checker,
                (struct finding){.rule = RULE_STEERING_TEXT, .location = location_of_step(checker)},
                "A sentence in the contract is too involved to search.");
            return;
        }

        buffer_set(&checker->text, contract_name(checker->step));
        buffer_add(&checker->text, match.sentence);

        if (memo_put(checker, MEMO_SAID,
                     memo_key(checker, checker_server(checker), RULE_STEERING_TEXT,
                              buffer_bytes(&checker->text)),
                     NULL)) {
            raise_match(checker, text, string, &match);
            ++*text->raised;
        }
    }
}

/* Servers are listed over and over, and the same item need not be read again. */
static bool is_new(struct checker *checker, const struct step *step)
{
    struct bytes digest = step_json(step, "digest");

    return !digest.data ||
           memo_put(checker, MEMO_SAID,
                    memo_key(checker, checker_server(checker), RULE_STEERING_TEXT, digest), NULL);
}

/* Most strings of a schema are single words. */
static bool may_be_sentence(const struct wire *string)
{
    return (string->traits & WIRE_ESCAPED) || memchr(string->data, ' ', string->size);
}

static void on_step(struct checker *checker, struct step *step)
{
    const char *const *fields = contract_fields(step->type);
    size_t raised = 0;

    if (!*fields || checker->settings->levels[RULE_STEERING_TEXT] == LEVEL_OFF ||
        !is_new(checker, step))
        return;

    for (; *fields; fields++) {
        const struct wire *root = step_wire(step, *fields, &checker->scanner);
        const struct contract_text text = {*fields, root, &raised};

        for (size_t index = 0; root && index < root->extent; index++) {
            if (root[index].type == WIRE_STRING && may_be_sentence(&root[index]))
                check_string(checker, &text, &root[index]);
        }
    }
}

const struct rule_group steering_text_group = {.step = on_step};
