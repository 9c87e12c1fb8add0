#include "judge/compare/values.h"

#include "base/hash_map.h"
#include "base/memory.h"
#include "judge/compare/abridge.h"
#include "judge/contract.h"
#include "step/brief.h"
#include "json/canonical.h"

enum {
    PAYLOAD_LIMIT = 1 << 20,
    PAYLOAD_BUDGET = 20 << 20,

    /* Past that, for abridged arguments and the first lines of failures. */
    BRIEF_BUDGET = 2 << 20,

    /* Results that are never quoted are kept only to see whether they differ incidentally. */
    UNQUOTED_LIMIT = 256 << 10,
    UNQUOTED_BUDGET = 8 << 20,

    ABRIDGED_STRING_LIMIT = 400,
    ABRIDGED_SIZE_LIMIT = 1500,
};

/* What a server says of itself, beside its contract. */
static const char *const server_fields[] = {"name",      "version",      "protocol",
                                            "transport", "capabilities", NULL};

struct values {
    bool keep_payloads;
    size_t kept;
    size_t kept_briefly;
    struct hash_map meanings; /* and declarations by their text, which saves a tree for each run */

    struct arena arena;

    struct wire_scanner scanner;
    struct buffer text;
    struct buffer scratch;
};

struct values *values_new(bool keep_payloads)
{
    struct values *values = memory_new(sizeof *values);

    values->keep_payloads = keep_payloads;
    return values;
}

void values_close(struct values *values)
{
    hash_map_free(&values->meanings);
}

void values_free(struct values *values)
{
    if (!values)
        return;

    values_close(values);
    arena_free(&values->arena);
    wire_scanner_free(&values->scanner);
    buffer_free(&values->text);
    buffer_free(&values->scratch);
    free(values);
}

/* `_meta` holds progress tokens, trace ids and timings, which no two runs share. */
static struct bytes without_meta(struct values *values, struct bytes json)
{
    const struct wire *object =
        bytes_contains(json, "\"_meta\"") ? wire_parse(&values->scanner, json) : NULL;

    if (!object || !wire_get(object, "_meta"))
        return json;

    buffer_set(&values->scratch, BYTES("{"));
    WIRE_EACH_MEMBER (key, object) {
        if (wire_is(key, "_meta"))
            continue;
        if (values->scratch.size > 1)
            buffer_add_byte(&values->scratch, ',');
        buffer_add(&values->scratch, bytes_between(key->data, key[1].data + key[1].size));
    }
    buffer_add_byte(&values->scratch, '}');
    return buffer_bytes(&values->scratch);
}

/* Leaves it in `values->text`. */
static struct bytes normalise(struct values *values, const struct places *places, struct bytes json)
{
    buffer_clear(&values->text);
    places_write(places, &values->text, without_meta(values, json));
    return buffer_bytes(&values->text);
}

static struct bytes reply_of(const struct call *call)
{
    return call->result.data ? call->result : call->error;
}

void values_note_meaning(struct values *values, const struct places *places, struct step *call)
{
    struct bytes reply = reply_of(step_call(call));
    struct bytes portable = normalise(values, places, reply);
    const struct wire *value =
        bytes_equal(portable, reply) ? NULL : wire_parse(&values->scanner, portable);

    if (value)
        step_set_string(call, "portable_digest", canonical_digest(value).hex);
}

/* Leaves the normalised payload in `values->text`, and finds or adds the value that it means. */
static struct compared_value *intern(struct values *values, const struct places *places,
                                     struct bytes kind, struct bytes json, struct bytes digest,
                                     bool *added)
{
    struct bytes text = normalise(values, places, json);
    const struct wire *value = NULL;

    if (json.size && (!digest.size || !bytes_equal(text, json)))
        value = wire_parse(&values->scanner, text);

    buffer_set(&values->scratch, kind);
    buffer_add_byte(&values->scratch, ' ');
    if (value)
        buffer_add_string(&values->scratch, canonical_digest(value).hex);
    else
        buffer_add(&values->scratch, digest);

    void **place = hash_map_put(&values->meanings, table_hash(buffer_bytes(&values->scratch)));

    *added = !*place;
    if (*added) {
        struct compared_value *made = arena_new(&values->arena, sizeof *made);

        made->size = json.data ? (int64_t)json.size : -1;
        made->outcome = OUTCOME_UNKNOWN;
        *place = made;
    }
    return *place;
}

static bool keep_whole(struct values *values, struct compared_value *value)
{
    size_t size = values->text.size;

    if (!size || size > PAYLOAD_LIMIT || values->kept + size > PAYLOAD_BUDGET)
        return false;

    values->kept += size;
    value->json = arena_copy(&values->arena, buffer_bytes(&values->text));
    return true;
}

/* A report has so few calls that it needs no budget for these. */
static struct bytes keep_brief(struct values *values, struct bytes text)
{
    values->kept_briefly += text.size;
    if (!text.size || (values->keep_payloads && values->kept_briefly > BRIEF_BUDGET))
        return BYTES_ABSENT;
    return arena_copy(&values->arena, text);
}

/* Leaves `values->text` abridged in `values->scratch`. */
static struct bytes abridge(struct values *values, struct compared_value *value)
{
    const struct wire *parsed = wire_parse(&values->scanner, buffer_bytes(&values->text));

    if (!parsed)
        return BYTES_ABSENT;

    buffer_clear(&values->scratch);
    value->abridged =
        abridge_json(&values->scratch, parsed, ABRIDGED_STRING_LIMIT, ABRIDGED_SIZE_LIMIT);
    return buffer_bytes(&values->scratch);
}

const struct compared_value *values_take_input(struct values *values, const struct places *places,
                                               struct step *call)
{
    bool added;
    struct compared_value *value =
        intern(values, places, BYTES("input"), call_input(step_call(call)),
               step_call(call)->arguments_digest, &added);

    /* Where arguments can be quoted, their digest never is. */
    if (added && !(values->keep_payloads && keep_whole(values, value))) {
        value->json = keep_brief(values, abridge(values, value));
        value->digest = arena_copy(&values->arena, step_call(call)->arguments_digest);
    }

    return value;
}

static void keep_failure(struct values *values, const struct places *places, struct step *call,
                         struct compared_value *value)
{
    struct buffer line = {0};

    brief_failure(&line, call);
    buffer_clear(&values->scratch);
    places_write(places, &values->scratch, buffer_bytes(&line));
    value->failure = keep_brief(values, buffer_bytes(&values->scratch));

    buffer_free(&line);
}

const struct compared_value *values_take_answer(struct values *values, const struct places *places,
                                                struct step *call)
{
    const struct call *reply = step_call(call);
    struct bytes digest = reply->result_digest.data ? reply->result_digest : reply->error_digest;
    struct bytes portable = step_call(call)->portable_digest;
    bool added;
    struct compared_value *value =
        intern(values, places, bytes_of(outcome_names[reply->outcome]), reply_of(reply),
               portable.data ? portable : digest, &added);

    if (!added)
        return value;

    value->digest = arena_copy(&values->arena, digest);
    value->outcome = reply->outcome;

    /* With `content`, the log holds only a stand-in for the reply. */
    if (reply->result_size >= 0 || reply->content.data)
        value->size = reply->result_size;
    if (outcome_is_failure(value->outcome))
        keep_failure(values, places, call, value);
    if (values->keep_payloads ||
        (values->text.size <= UNQUOTED_LIMIT && values->kept <= UNQUOTED_BUDGET))
        keep_whole(values, value);

    return value;
}

const struct compared_value *values_of_outcome(struct values *values, enum outcome outcome)
{
    void **place = hash_map_put(&values->meanings, table_hash(TABLE_KEY(outcome)));

    if (!*place) {
        struct compared_value *value = arena_new(&values->arena, sizeof *value);

        *value = (struct compared_value){.size = -1, .outcome = outcome};
        *place = value;
    }
    return *place;
}

static void add_declared(json_t *declared, const struct step *step, const char *const *names)
{
    for (; *names; names++) {
        json_t *field = contract_field(step, *names);

        if (field)
            json_object_set_new(declared, *names, field);
    }
}

static struct compared_value *intern_contract(struct values *values, const struct places *places,
                                              struct step *step)
{
    json_t *declared = contract_declared(step);
    struct buffer json = {0};
    bool added;

    if (step->type == STEP_SERVER)
        add_declared(declared, step, server_fields);
    tree_write(&json, declared, 0);

    struct compared_value *value =
        intern(values, places, BYTES("contract"), buffer_bytes(&json), BYTES_ABSENT, &added);

    if (added && !keep_whole(values, value))
        value->json = arena_copy(&values->arena, abridge(values, value));
    if (added)
        value->digest = arena_copy(&values->arena, step_text(step, "digest"));

    buffer_free(&json);
    json_decref(declared);
    return value;
}

const struct compared_value *values_take_contract(struct values *values,
                                                  const struct places *places, struct step *step)
{
    if (step->type == STEP_SERVER)
        return intern_contract(values, places, step);

    buffer_clear(&values->text);
    for (const char *const *name = contract_fields(step->type); *name; name++) {
        places_write(places, &values->text, step_json(step, *name));
        buffer_printf(&values->text, "\n%s\n", *name);
    }

    uint64_t hash = table_hash(buffer_bytes(&values->text));
    struct compared_value *value = hash_map_get(&values->meanings, hash);

    if (!value) {
        value = intern_contract(values, places, step);
        *hash_map_put(&values->meanings, hash) = value;
    }

    return value;
}
