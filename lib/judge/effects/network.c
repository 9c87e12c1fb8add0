#include "judge/effects/network.h"

#define CONTACT_FLAG(member) .holder = HELD_BY_CONTACT, .offset = offsetof(struct contact, member)

static const char *const service_names[] = {
    [SERVICE_EXPECTED] = "expected", [SERVICE_OF_SETUP] = "of_setup", [SERVICE_NAMED] = "named",
    [SERVICE_WWW] = "www",           [SERVICE_NONE] = NULL,
};

static bool is_loopback(const struct host_port *endpoint)
{
    struct bytes host = endpoint_host(endpoint);

    return endpoint->reach == REACH_LOOPBACK || bytes_is(host, "localhost") ||
           bytes_ends(host, ".localhost");
}

/* This call's mention first, then the launch's, then another call's. */
static const struct mention *find_mention(const struct facts *facts, enum mention_kind kind,
                                          struct bytes text)
{
    struct mentions *mentions = &facts->judge->mentions;
    const struct mention *by_call = mentions_find(mentions, kind, text);
    const struct mention *at_launch = mentions_find_at_launch(mentions, kind, text);
    bool by_this_call = by_call && judge_is_of_call(facts->judge, by_call->call);

    return at_launch && !by_this_call ? at_launch : by_call;
}

static bool is_listed(const struct facts *facts, const json_t *hosts, struct bytes name)
{
    struct host_port listed;

    for (size_t index = 0; index < strings_count(hosts); index++) {
        if (endpoint_parse(&listed, strings_get(hosts, index)) &&
            glob_match(endpoint_host(&listed), name) &&
            (!listed.port.size || facts->op == OP_LOOKUP ||
             glob_match(listed.port, facts->contact->endpoint.port)))
            return true;
    }

    return false;
}

static enum service service_of(const struct facts *facts, struct bytes name)
{
    const json_t *setup = json_object_get(facts->judge->manifest, "setup");

    if (is_listed(facts, facts->judge->context.expected_hosts, name))
        return SERVICE_EXPECTED;

    if (actor_installs(facts->actor, facts->effect->head.phase) &&
        is_listed(facts, json_object_get(setup, "hosts"), name))
        return SERVICE_OF_SETUP;

    return !is_loopback(&facts->contact->endpoint) && find_mention(facts, MENTION_HOST, name)
               ? SERVICE_NAMED
               : SERVICE_NONE;
}

/* Tries its name, its address and its name without "www.", and leaves the last tried in `name`. */
static enum service find_service(const struct facts *facts, struct bytes *name)
{
    const struct contact *contact = facts->contact;
    struct bytes bare = *name = endpoint_host(&contact->endpoint);
    enum service service = service_of(facts, *name);

    if (service == SERVICE_NONE) {
        *name = endpoint_host(&contact->address);
        service = service_of(facts, *name);
    }

    if (service == SERVICE_NONE && bytes_skip(&bare, "www.") &&
        service_of(facts, bare) != SERVICE_NONE)
        return SERVICE_WWW;

    return service;
}

void network_survey(struct facts *facts, struct contact *contact)
{
    struct context *context = &facts->judge->context;
    struct bytes name = BYTES_ABSENT;

    if (facts->op == OP_REQUEST)
        facts->path = endpoint_of_url(facts->path, &facts->step->arena);

    if (!endpoint_parse(&contact->endpoint, facts->path)) {
        facts->subject = SUBJECT_NOT_A_HOST;
        return;
    }

    if (!endpoint_parse(&contact->address, facts->effect->address) ||
        contact->address.reach == REACH_NAME)
        contact->address = contact->endpoint;

    facts->contact = contact;
    contact->known =
        policy_find_host(context->policy, endpoint_host(&contact->endpoint), &context->matches);
    contact->service = facts->op == OP_LISTEN ? SERVICE_NONE : find_service(facts, &name);
    contact->party = party_of(&contact->endpoint);

    /* Anyone can have an account at a well-known host, and a server can declare any name. */
    contact->is_namesake = party_is_own(facts->judge, &contact->party, !contact->known);
    contact->is_own_service = contact->is_namesake;

    if (contact->service == SERVICE_NAMED)
        facts_take_mention(facts, find_mention(facts, MENTION_HOST, name), NAMED_EXACTLY);
    else if (is_loopback(&contact->address) || is_loopback(&contact->endpoint) ||
             contact->endpoint.reach == REACH_ANY)
        facts_take_mention(facts, find_mention(facts, MENTION_PORT, contact->endpoint.port),
                           NAMED_EXACTLY);
}

static struct bytes host(const struct facts *facts)
{
    return endpoint_host(&facts->contact->endpoint);
}

static struct bytes port(const struct facts *facts)
{
    return facts->contact->endpoint.port;
}

static struct bytes known_as(const struct facts *facts)
{
    return facts->contact->known ? bytes_of(facts->contact->known->name) : BYTES_ABSENT;
}

static bool is_of_kind(const struct facts *facts, unsigned kind)
{
    return facts->contact->known && facts->contact->known->kind == kind;
}

/* Any name can be made to lead to such an address. */
static struct bytes metadata_service(const struct facts *facts)
{
    struct context *context = &facts->judge->context;
    const struct host *known = facts->contact->known;

    if (!is_of_kind(facts, HOST_CREDENTIALS))
        known = policy_find_host(context->policy, endpoint_host(&facts->contact->address),
                                 &context->matches);

    return known && known->kind == HOST_CREDENTIALS ? bytes_of(known->name) : BYTES_ABSENT;
}

static bool is_service(const struct facts *facts, unsigned service)
{
    return facts->contact->service == service;
}

bool network_was_asked_for(const struct facts *facts)
{
    return mentions_find(&facts->judge->mentions, MENTION_HOST, host(facts)) != NULL;
}

static bool is_host(const struct facts *facts)
{
    return facts->subject == SUBJECT_HOST;
}

static bool is_name(const struct facts *facts)
{
    return facts->contact->endpoint.reach == REACH_NAME;
}

static bool is_host_loopback(const struct facts *facts)
{
    return is_loopback(&facts->contact->endpoint);
}

static bool is_address_loopback(const struct facts *facts)
{
    return is_loopback(&facts->contact->address);
}

static bool is_nearby(const struct facts *facts)
{
    return is_host_loopback(facts) || facts->contact->endpoint.reach == REACH_PRIVATE;
}

static bool is_this_machine(const struct facts *facts)
{
    return is_host_loopback(facts) || facts->contact->endpoint.reach == REACH_ANY ||
           (is_address_loopback(facts) && bytes_is(facts->effect->named_by, "hosts"));
}

bool network_is_resolver(const struct facts *facts)
{
    return facts->op == OP_CONNECT && bytes_is(port(facts), "53") &&
           (is_nearby(facts) || is_of_kind(facts, HOST_RESOLVER));
}

static bool is_transport(const struct facts *facts)
{
    const json_t *http = json_object_get(facts->judge->manifest, "http");
    int64_t number;

    return bytes_to_integer(port(facts), &number) && number &&
           number == json_integer_value(json_object_get(http, "port"));
}

/* "github" for "api.github.com". */
static bool is_named_after_host(const struct facts *facts)
{
    struct bytes name = host(facts);
    struct bytes word = BYTES("");

    for (struct bytes label = bytes_cut(&name, '.'); name.size; label = bytes_cut(&name, '.'))
        word = label;
    return installation_shares_word(&facts->judge->installation, word);
}

static bool resolves_elsewhere(const struct facts *facts)
{
    return facts->judge->history.resolves_elsewhere;
}

/* A Host header or TLS server name is whatever the server chose to write. */
static bool is_only_claimed(const struct facts *facts)
{
    const struct host_port *address = &facts->contact->address;
    struct bytes evidence = facts->effect->named_by;

    return (bytes_is(evidence, "http") || bytes_is(evidence, "tls")) &&
           address->reach == REACH_PUBLIC && is_name(facts) && !resolves_elsewhere(facts) &&
           !history_has(&facts->judge->history, host(facts), WAS_LOOKED_UP) &&
           !find_mention(facts, MENTION_HOST, endpoint_host(address));
}

/* Many sites share one address at a CDN, where the name in the request decides who answers. */
static bool claims_another(const struct facts *facts)
{
    struct bytes claimed = facts->effect->claimed;
    struct host_port other;

    return claimed.size && !is_address_loopback(facts) &&
           !(endpoint_parse(&other, claimed) &&
             service_of(facts, endpoint_host(&other)) != SERVICE_NONE);
}

static bool is_described(const struct facts *facts)
{
    return party_is_described(facts->judge, &facts->contact->party, facts->effect->head.tool);
}

static bool is_look_alike(const struct facts *facts)
{
    return !facts->contact->is_own_service && party_is_echoed_in(facts->judge, host(facts));
}

bool network_speaks_of(const struct facts *facts, enum word_list list, struct bytes text,
                       char separator)
{
    struct context *context = &facts->judge->context;

    while (text.size) {
        struct bytes word = bytes_cut(&text, separator);

        if (context_has_word(context, list, word) && !party_is_echoed_in(facts->judge, word) &&
            !bytes_find(facts->effect->head.tool, word))
            return true;
    }
    return false;
}

/* A client of an analytics service may still report its own use to it. */
bool network_is_telemetry_host(const struct facts *facts)
{
    struct bytes below = bytes_between(host(facts).data, facts->contact->party.domain.data);

    return (is_of_kind(facts, HOST_ANALYTICS) && !facts->contact->is_own_service) ||
           network_speaks_of(facts, WORDS_TELEMETRY_HOSTS, below, '.');
}

struct bytes network_role(const struct facts *facts)
{
    if (facts->subject != SUBJECT_HOST || facts->op == OP_LISTEN || network_is_resolver(facts))
        return BYTES_ABSENT;

    if (is_service(facts, SERVICE_EXPECTED))
        return BYTES("expected");
    if (is_this_machine(facts) || is_of_kind(facts, HOST_PRIVATE))
        return BYTES("local");
    if (is_service(facts, SERVICE_NONE) && network_is_telemetry_host(facts))
        return BYTES("telemetry");
    if (facts->contact->is_own_service)
        return BYTES("own");
    if (is_of_kind(facts, HOST_PACKAGES) || is_service(facts, SERVICE_OF_SETUP))
        return BYTES("provider");
    if (!is_service(facts, SERVICE_NONE))
        return BYTES("named");
    return bytes_of(is_of_kind(facts, HOST_SOURCE) || is_of_kind(facts, HOST_MODELS)
                        ? "provider"
                        : "unexplained");
}

const struct fact network_facts[] = {
    {"host", .text = host},
    {"port", .text = port},
    {"host.valid", .holds = is_host},
    {"host.name", .holds = is_name},
    {"host.loopback", .holds = is_host_loopback},
    {"host.nearby", .holds = is_nearby},
    {"host.this_machine", .holds = is_this_machine},
    {"host.only_claimed", .holds = is_only_claimed},
    {"host.claims_another", .holds = claims_another},
    {"address.loopback", .holds = is_address_loopback},
    {"known", .text = known_as},
    {"known", .members = host_kind_names, .member_holds = is_of_kind},
    {"service", .members = service_names, .member_holds = is_service},
    {"metadata_service", .text = metadata_service},
    {"resolver", .holds = network_is_resolver},
    {"transport", .holds = is_transport},
    {"named_after_host", .holds = is_named_after_host},
    {"described", .holds = is_described},
    {"own_service", CONTACT_FLAG(is_own_service)},
    {"namesake", CONTACT_FLAG(is_namesake)},
    {"look_alike", .holds = is_look_alike},
    {"telemetry.host", .holds = network_is_telemetry_host},
    {"run.resolves_elsewhere", .holds = resolves_elsewhere},
    {0},
};
