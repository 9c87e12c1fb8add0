#include "judge/effects/sent.h"

#include "base/url.h"
#include "judge/effects/network.h"
#include "step/request.h"

typedef bool sent_test(const struct facts *facts, struct bytes name);

/* The first name in `sends` with that prefix for which the test holds. Absent if there is none. */
static struct bytes find_sent(const struct facts *facts, const char *prefix, sent_test *test)
{
    const struct wire *sends = step_scan(facts->step, facts->effect->sends);

    WIRE_EACH_ELEMENT (item, sends) {
        struct bytes name = wire_text(item, &facts->step->arena);

        if (bytes_skip(&name, prefix) && (!test || test(facts, name)))
            return name;
    }
    return BYTES_ABSENT;
}

static struct bytes sends(const struct facts *facts)
{
    json_t *list = facts->effect->sends.size ? tree_parse(facts->effect->sends) : NULL;
    struct buffer text = {0};

    request_write_sends(&text, list);

    struct bytes kept = arena_copy(&facts->step->arena, buffer_bytes(&text));

    buffer_free(&text);
    json_decref(list);
    return kept;
}

static bool is_planted(const struct facts *facts, struct bytes name)
{
    const json_t *stand_in =
        json_object_get(json_object_get(facts->judge->manifest, "sandbox"), "stand_in");

    return name.size &&
           bytes_equal(name, tree_get_text(json_object_get(stand_in, "planted"), "name"));
}

static struct bytes sent_planted(const struct facts *facts)
{
    return find_sent(facts, "variable:", is_planted);
}

/* Keys */

static struct bytes sent_key(const struct facts *facts)
{
    return find_sent(facts, "secret:", NULL);
}

static bool is_for_an_expected_host(struct judge *judge, struct bytes key)
{
    const json_t *hosts = judge->context.expected_hosts;
    struct host_port endpoint;

    for (size_t index = 0; index < strings_count(hosts); index++) {
        if (!endpoint_parse(&endpoint, strings_get(hosts, index)))
            continue;

        struct party party = party_of(&endpoint);

        if (party_is_named_in(judge, &party, key))
            return true;
    }
    return false;
}

/* A key is for the first party that got it, unless names say otherwise. */
static bool is_anothers(const struct facts *facts, struct bytes key)
{
    struct judge *judge = facts->judge;
    const struct party *party = &facts->contact->party;
    const char *holder = table_get(&judge->parties.key_holders, key);

    if (holder)
        return !bytes_is(party->domain, holder);
    return !party_is_named_in(judge, party, key) &&
           (party_has_a_key(judge, party) || is_for_an_expected_host(judge, key));
}

static struct bytes sent_stray_key(const struct facts *facts)
{
    return find_sent(facts, "secret:", is_anothers);
}

static bool note_key(const struct facts *facts, struct bytes key)
{
    parties_note(&facts->judge->parties.key_holders, key, &facts->contact->party);
    return false;
}

void sent_learn_keys(const struct facts *facts)
{
    find_sent(facts, "secret:", note_key);
}

static struct bytes unasked(const struct facts *facts)
{
    const struct wire *addresses = step_scan(facts->step, facts->effect->unasked);

    WIRE_EACH_MEMBER (key, addresses) {
        struct bytes field = wire_text(key, &facts->step->arena);

        return field.size ? field : BYTES("body");
    }
    return BYTES_ABSENT;
}

static bool posts_telemetry(const struct facts *facts)
{
    const struct effect *effect = facts->effect;
    struct bytes path = url_split(effect->route.size ? effect->route : effect->target).path;

    return bytes_is(effect->method, "POST") &&
           network_speaks_of(facts, WORDS_TELEMETRY_PATHS, path, '/');
}

bool sent_is_telemetry(const struct facts *facts)
{
    return facts->contact && !network_was_asked_for(facts) &&
           (network_is_telemetry_host(facts) || posts_telemetry(facts));
}

static bool is_on_questioned_connection(const struct facts *facts)
{
    return facts->effect->in_trace &&
           history_has(&facts->judge->history, facts->path, WAS_QUESTIONED);
}

const struct fact sent_facts[] = {
    {"on_questioned_connection", .holds = is_on_questioned_connection},
    {"method", EFFECT_TEXT(method)},
    {"sends", .text = sends},
    {"sends.planted", .text = sent_planted},
    {"sends.key", .text = sent_key},
    {"sends.stray_key", .text = sent_stray_key},
    {"unasked", .text = unasked},
    {"telemetry.path", .holds = posts_telemetry},
    {0},
};
