#include "judge/graph/inference.h"

#include <ctype.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/table.h"
#include "base/utf8.h"
#include "judge/graph/origins.h"
#include "judge/graph/values.h"

enum {
    CONTRACT_WORD_LIMIT = 50000,
    SHORTEST_CODE = 5,
    ECHO_SEARCH_SIZE = 1024,
    SAMPLE_SIZE = 1024,
};

struct inference {
    struct origins origins;
    struct table contract; /* the hashes of its values */
    struct value_finder finder;
    int64_t serials;
    bool partial;

    /* Of the payload being read. */
    struct payload_context context;
    struct causes *causes;
};

struct inference *inference_new(int64_t window)
{
    struct inference *inference = memory_new(sizeof *inference);

    inference->origins.window = window;
    inference->finder.owner = inference;
    return inference;
}

void inference_free(struct inference *inference)
{
    origins_free(&inference->origins);
    table_free(&inference->contract, NULL);
    value_finder_free(&inference->finder);
    free(inference);
}

bool inference_is_partial(const struct inference *inference)
{
    return inference->partial || inference->origins.has_forgotten;
}

/* A document is told by its size and both ends. Its lines are values of their own. */
static uint64_t hash_of(struct bytes text)
{
    if (text.size <= 2 * SAMPLE_SIZE)
        return table_hash(text);

    const uint64_t parts[] = {text.size, table_hash(bytes_head(text, SAMPLE_SIZE)),
                              table_hash(bytes_from(text, text.size - SAMPLE_SIZE))};

    return table_hash((struct bytes){(const char *)parts, sizeof parts});
}

static void read_payload(struct inference *inference, const struct wire *payload,
                         bool (*visit)(void *owner, const struct found_value *value))
{
    inference->finder.visit = visit;
    if (!values_find(&inference->finder, payload))
        inference->partial = true;
}

static bool visit_contract(void *owner, const struct found_value *value)
{
    struct inference *inference = owner;
    uint64_t hash = hash_of(value->text);

    if (value->relation == RELATION_ITSELF && inference->contract.count < CONTRACT_WORD_LIMIT)
        table_put(&inference->contract, TABLE_KEY(hash));

    return false;
}

void inference_take_contract(struct inference *inference, const struct wire *contract)
{
    read_payload(inference, contract, visit_contract);
}

static void copy_place(char *copy, struct bytes place)
{
    size_t room = PLACE_SIZE - sizeof "…";
    size_t size = place.size > room ? utf8_head(place, room).size : place.size;

    memcpy(copy, place.data, size);
    if (size < place.size)
        memcpy(copy + size, "…", sizeof "…");
    else
        copy[size] = '\0';
}

/* Whether a value that a result showed is rare enough, in this use, to have been copied. */
static bool is_convincing(const struct value_origin *origin, const struct found_value *use)
{
    if (use->covered || use->relation == RELATION_PARENT || use->role == ROLE_GROUPING)
        return false;

    /* Two paths that only end alike name two files. */
    if (origin->is_tail && use->relation == RELATION_TAIL)
        return false;

    if (use->distinction == DISTINCTION_WORD)
        return use->whole && use->role == ROLE_IDENTIFIER && origin->is_identifier;
    if (use->distinction == DISTINCTION_NAME)
        return use->whole && use->role != ROLE_CATEGORY;

    return true;
}

static void add_cause(struct inference *inference, struct value_origin *origin,
                      const struct found_value *use)
{
    char place[PLACE_SIZE];

    if (!origin->serial)
        origin->serial = ++inference->serials;

    struct cause cause = {
        .call = origin->call,
        .grade = GRADE_INFERRED,
        .via = "result",
        .value = origin->serial,
        .weight = 2 * (int)use->distinction + use->whole,
    };

    copy_place(place, use->place);
    snprintf(cause.evidence, sizeof cause.evidence, "result %s → argument %s%s", origin->place,
             place, origin->shown_again ? " (a later result showed it too)" : "");
    causes_add(inference->causes, &cause);
}

static bool visit_use(void *owner, const struct found_value *use)
{
    struct inference *inference = owner;
    struct payload_context now = inference->context;
    uint64_t hash = hash_of(use->text);
    bool is_new = false;
    struct value_origin *origin = origins_put(&inference->origins, hash, &is_new);

    /* Logs of finished calls are not in the order of their requests. */
    bool came_first =
        origin->call && origin->call < now.call && (now.time <= 0 || origin->time <= now.time);
    bool links = came_first && is_convincing(origin, use) &&
                 !table_find(&inference->contract, TABLE_KEY(hash));

    if (links)
        add_cause(inference, origin, use);

    origin->used = true;
    return links;
}

void inference_take_use(struct inference *inference, struct payload_context context,
                        const struct wire *arguments, struct causes *causes)
{
    origins_tick(&inference->origins);
    inference->context = context;
    inference->causes = causes;
    read_payload(inference, arguments, visit_use);
}

/* "id" for "content[0].text.id": most results are one text block, so that part says nothing. */
static struct bytes inside_text_block(struct bytes place)
{
    struct bytes rest = place;

    bytes_skip(&rest, "content");
    if (!bytes_skip(&rest, "[0].text"))
        return place;

    bytes_skip(&rest, ".");
    return rest.size ? rest : BYTES("text");
}

/* A booking code may be all letters, in a list whose key says nothing. */
static bool is_identifier(const struct found_value *shown)
{
    bool is_code = shown->whole && shown->role == ROLE_PLAIN && shown->text.size >= SHORTEST_CODE;

    for (size_t index = 0; is_code && index < shown->text.size; index++)
        is_code = isupper((unsigned char)shown->text.data[index]);

    return is_code || shown->role == ROLE_IDENTIFIER;
}

static bool could_link(const struct found_value *shown)
{
    if (shown->relation == RELATION_PARENT)
        return false;
    if (shown->distinction == DISTINCTION_WORD)
        return is_identifier(shown);

    return shown->distinction == DISTINCTION_UNIQUE || shown->role != ROLE_CATEGORY;
}

static bool visit_result(void *owner, const struct found_value *shown)
{
    struct inference *inference = owner;
    struct payload_context now = inference->context;
    bool is_new = false;

    if (!could_link(shown))
        return false;

    struct value_origin *origin = origins_put(&inference->origins, hash_of(shown->text), &is_new);

    if (origin->used)
        return false;

    /* The call's own arguments may hold it in the middle of a phrase or a name. */
    if (shown->role == ROLE_GROUPING ||
        (is_new && bytes_find(bytes_head(now.arguments, ECHO_SEARCH_SIZE), shown->text))) {
        origin->call = 0;
        origin->used = true;
    } else if (is_new || (origin->is_tail && shown->relation == RELATION_ITSELF)) {
        origin->call = now.call;
        origin->time = now.time;
        origin->is_tail = shown->relation == RELATION_TAIL;
        origin->is_identifier = is_identifier(shown);
        origin->shown_again = false;
        copy_place(origin->place, inside_text_block(shown->place));
    } else if (origin->call != now.call) {
        origin->shown_again = true;
    }

    return false;
}

void inference_take_result(struct inference *inference, struct payload_context context,
                           const struct wire *result)
{
    inference->context = context;
    read_payload(inference, result, visit_result);
}
