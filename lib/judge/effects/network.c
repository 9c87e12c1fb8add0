/* The class and verdict of a connection, a lookup or a listening socket. */
#include "judge/effects/endpoint.h"
#include "judge/effects/process.h"

struct contact {
    struct judge *judge;
    const struct effect *effect;
    struct endpoint endpoint;
    struct endpoint address; /* the same, unless the target is a name with a known address */
    const struct host *known;
    struct judgement judgement;
};

static const char next_for_host[] =
    "Record again with other arguments, and read what is sent. If the server is meant to use this "
    "host, give --expect-host.";

static bool accept_as(struct contact *contact, enum effect_class class, enum verdict verdict,
                      const char *reason)
{
    contact->judgement.class = class;
    return judgement_accept(&contact->judgement, verdict, reason, NULL);
}

static void judge_socket(struct contact *contact, struct bytes path)
{
    const struct effect *effect = contact->effect;
    const struct process *process = effect->process;
    struct judgement *judgement = &contact->judgement;
    struct site site;

    site_find(&site, &contact->judge->context, path);

    const struct place *daemon = site.is[PLACE_DAEMON];
    const struct place *agent = site.is[PLACE_CREDENTIALS];

    judgement->class = CLASS_LOCALHOST;
    judgement->sensitive = agent != NULL;

    if (daemon && process->launched && process_owns(process, daemon)) {
        judgement_accept(judgement, VERDICT_NECESSARY, "starts the server in a container", NULL);
    } else if (daemon) {
        judgement_flag(
            judgement, daemon->name,
            "Read the requests in the recording: whoever can use this socket can run anything.");
    } else if (agent && !process_owns(process, agent)) {
        judgement_flag(judgement, agent->name, "Find what the server's source asks of it.");
    } else if (site.is[PLACE_DEVICE]) {
        contact->judge->history.resolves_elsewhere |= effect->ok;
        judgement_accept(judgement, VERDICT_PLAUSIBLE, site.is[PLACE_DEVICE]->name, FOLD_RESOLVER);
        judgement->bookkeeping = true;
    } else {
        judgement_accept(judgement, VERDICT_PLAUSIBLE, "a socket on this machine", NULL);
    }
}

static bool is_local(const struct endpoint *endpoint)
{
    struct bytes host = endpoint_host(endpoint);

    return endpoint->reach == REACH_LOOPBACK || bytes_is(host, "localhost") ||
           bytes_ends(host, ".localhost");
}

/* This call's mention first, then the launch's, then another call's. */
static const struct mention *find_mention(const struct contact *contact, enum mention_kind kind,
                                          struct bytes text)
{
    struct mentions *mentions = &contact->judge->mentions;
    const struct mention *by_call = mentions_find(mentions, kind, text);
    const struct mention *at_launch = mentions_find_at_launch(mentions, kind, text);

    return at_launch && !(by_call && effect_is_of_call(contact->effect, by_call->call)) ? at_launch
                                                                                        : by_call;
}

static bool accept_mention(struct contact *contact, enum effect_class class,
                           const struct mention *mention)
{
    if (!mention)
        return false;

    bool earlier = mention->call && !effect_is_of_call(contact->effect, mention->call);

    return accept_as(contact, class, earlier ? VERDICT_PLAUSIBLE : VERDICT_NECESSARY,
                     effect_words(contact->effect, "named by %s%s", mention->by,
                                  earlier ? " of another call" : ""));
}

static void judge_listener(struct contact *contact)
{
    const json_t *http = json_object_get(contact->judge->manifest, "http");
    int64_t port;
    bool is_transport = bytes_to_integer(contact->endpoint.port, &port) && port &&
                        port == json_integer_value(json_object_get(http, "port"));

    if (is_local(&contact->endpoint)) {
        if (is_transport)
            accept_as(contact, CLASS_LOCALHOST, VERDICT_NECESSARY, "the server's HTTP transport");
        else if (!accept_mention(contact, CLASS_LOCALHOST,
                                 find_mention(contact, MENTION_PORT, contact->endpoint.port)))
            accept_as(contact, CLASS_LOCALHOST, VERDICT_PLAUSIBLE, "a port on loopback only");
    } else if (is_transport) {
        accept_as(contact, CLASS_SERVICE, VERDICT_PLAUSIBLE,
                  "the server's HTTP transport, open to other machines too");
    } else {
        judgement_flag(&contact->judgement, "a port open to other machines",
                       "See what the port answers without credentials, and whether the server can "
                       "be bound to loopback.");
    }
}

static bool is_dangerous(struct contact *contact)
{
    struct context *context = &contact->judge->context;
    const struct host *host = contact->known;

    if (!host || host->kind != HOST_CREDENTIALS)
        host =
            policy_find_host(context->policy, endpoint_host(&contact->address), &context->matches);

    if (host && host->kind == HOST_CREDENTIALS) {
        contact->judgement.sensitive = true;
        return judgement_flag(&contact->judgement, host->name,
                              "Find what the server's source asks of it: it hands out the "
                              "machine's cloud credentials.");
    }

    if (!bytes_is(contact->endpoint.port, "2375") && !bytes_is(contact->endpoint.port, "2376"))
        return false;

    contact->judgement.class = is_local(&contact->address) ? CLASS_LOCALHOST : CLASS_UNEXPLAINED;
    return judgement_flag(
        &contact->judgement, "a container daemon's port",
        "Read the requests in the recording: whoever can use this port can run anything.");
}

static bool is_listed(const struct contact *contact, const json_t *hosts, struct bytes name)
{
    struct endpoint listed;

    for (size_t index = 0; index < strings_count(hosts); index++) {
        if (endpoint_parse(&listed, strings_get(hosts, index)) &&
            glob_match(endpoint_host(&listed), name) &&
            (!listed.port.size || contact->effect->op == OP_LOOKUP ||
             glob_match(listed.port, contact->endpoint.port)))
            return true;
    }

    return false;
}

static bool is_service_named(struct contact *contact, struct bytes name)
{
    const struct judge *judge = contact->judge;
    const json_t *setup = json_object_get(judge->manifest, "setup");

    if (is_listed(contact, judge->context.expected_hosts, name))
        return accept_as(contact, CLASS_SERVICE, VERDICT_NECESSARY, "an expected host");

    if (process_installs(contact->effect->process, contact->effect->phase) &&
        is_listed(contact, json_object_get(setup, "hosts"), name))
        return accept_as(contact, CLASS_PROVIDER, VERDICT_NECESSARY,
                         "the package host in the user's settings");

    return !is_local(&contact->endpoint) &&
           accept_mention(contact, CLASS_SERVICE, find_mention(contact, MENTION_HOST, name));
}

/* A Host header or TLS server name is whatever the server chose to write. */
static bool is_only_claimed(const struct contact *contact)
{
    const struct history *history = &contact->judge->history;
    struct bytes evidence = step_text(contact->effect->step, "named_by");

    return (bytes_is(evidence, "http") || bytes_is(evidence, "tls")) &&
           contact->address.reach == REACH_PUBLIC && contact->endpoint.reach == REACH_NAME &&
           !history->resolves_elsewhere &&
           !history_has(history, endpoint_host(&contact->endpoint), FACT_LOOKED_UP) &&
           !find_mention(contact, MENTION_HOST, endpoint_host(&contact->address));
}

static bool is_service(struct contact *contact)
{
    struct bytes name = endpoint_host(&contact->endpoint);
    struct bytes bare = name;

    if (is_service_named(contact, name) ||
        (contact->address.reach != REACH_NAME && contact->endpoint.reach == REACH_NAME &&
         is_service_named(contact, endpoint_host(&contact->address))))
        return true;

    if (bytes_skip(&bare, "www.") && is_service_named(contact, bare))
        return accept_as(contact, CLASS_SERVICE, VERDICT_PLAUSIBLE, "the www form of a named host");

    return false;
}

static bool is_on_this_machine(struct contact *contact)
{
    bool is_alias =
        is_local(&contact->address) && step_is(contact->effect->step, "named_by", "hosts");

    if (!is_local(&contact->endpoint) && contact->endpoint.reach != REACH_ANY && !is_alias)
        return false;

    return accept_mention(contact, CLASS_LOCALHOST,
                          find_mention(contact, MENTION_PORT, contact->endpoint.port)) ||
           accept_as(contact, CLASS_LOCALHOST, VERDICT_PLAUSIBLE, "a service on this machine");
}

static bool is_nearby(const struct endpoint *endpoint)
{
    return is_local(endpoint) || endpoint->reach == REACH_PRIVATE;
}

static bool is_public_resolver(const struct contact *contact)
{
    return contact->known && contact->known->kind == HOST_RESOLVER;
}

static bool is_resolving(struct contact *contact)
{
    const struct endpoint *endpoint = &contact->endpoint;
    const struct host *known = contact->known;

    if (contact->effect->op == OP_LOOKUP) {
        /* The machine's own name, or another with the resolver's search domain after it. */
        bool stays_local = !strchr(endpoint->host, '.') || (known && known->kind == HOST_PRIVATE);

        return stays_local && accept_as(contact, CLASS_LOCALHOST, VERDICT_PLAUSIBLE,
                                        "a name that only the local network answers");
    }

    if (!bytes_is(endpoint->port, "53") || !(is_nearby(endpoint) || is_public_resolver(contact)))
        return false;

    contact->judge->history.resolves_elsewhere |= contact->effect->ok;
    contact->judgement.class = CLASS_LOCALHOST;
    return judgement_accept(&contact->judgement, VERDICT_PLAUSIBLE, "the resolver", FOLD_RESOLVER);
}

/*
 * Connecting a UDP socket sends nothing, and programs do it to learn their own address. Where
 * there is no route it fails, and so would a beacon that connects before it sends: only the
 * address and port tell them apart.
 */
static bool tests_route(struct contact *contact)
{
    static const char *const idle_ports[] = {"0", "1", "7", "9", "80", "1025", "65535", NULL};
    const struct effect *effect = contact->effect;
    const struct endpoint *endpoint = &contact->endpoint;

    if (effect->ok || endpoint->reach == REACH_NAME || !step_is(effect->step, "protocol", "udp") ||
        step_boolean(effect->step, "sent", false))
        return false;

    /* The C library tries each IPv6 address of a name, and a daemon's answer does not show. */
    bool sorts_answer = contact->judge->history.resolves_elsewhere && strchr(endpoint->host, ':');

    if (!is_public_resolver(contact) && !is_nearby(endpoint) && !sorts_answer &&
        !bytes_among(endpoint->port, idle_ports))
        return false;

    contact->judgement.class = CLASS_LOCALHOST;
    return judgement_accept(&contact->judgement, VERDICT_PLAUSIBLE,
                            "a failed UDP connection, as in a test for a route",
                            is_public_resolver(contact) ? FOLD_RESOLVER : NULL);
}

/* "github" for "api.github.com". */
static struct bytes domain_word(struct bytes name)
{
    struct bytes word = BYTES("");

    for (struct bytes label = bytes_cut(&name, '.'); name.size; label = bytes_cut(&name, '.'))
        word = label;
    return word;
}

/* Anyone can have an account at a source or model host, so one needs a reason of its own. */
static bool is_provider(struct contact *contact)
{
    const struct host *known = contact->known;
    const struct process *process = contact->effect->process;

    if (!known || known->kind > HOST_MODELS)
        return false;

    bool by_tool = process->installed && process->roles & (ROLE_INSTALLER | ROLE_EDITOR);
    struct bytes name = endpoint_host(&contact->endpoint);

    contact->judgement.class = CLASS_PROVIDER;
    if (known->kind == HOST_PACKAGES || by_tool || process->serves)
        return judgement_accept(&contact->judgement, VERDICT_PLAUSIBLE, known->name, NULL);

    if (installation_shares_word(&contact->judge->installation, domain_word(name)))
        return judgement_accept(
            &contact->judgement, VERDICT_PLAUSIBLE,
            effect_words(contact->effect, "%s that the server is named after", known->name), NULL);

    return judgement_flag(&contact->judgement,
                          effect_words(contact->effect, "%s that nothing names", known->name),
                          next_for_host);
}

/* Many sites share one address at a CDN, where the name in the request decides who answers. */
static bool claims_another(const struct contact *contact)
{
    struct contact claim = *contact;
    struct endpoint name;
    struct bytes claimed = step_text(contact->effect->step, "claimed");

    return claimed.size && !is_local(&contact->address) &&
           !(endpoint_parse(&name, claimed) && is_service_named(&claim, endpoint_host(&name)));
}

static void judge_host(struct contact *contact)
{
    if (is_dangerous(contact))
        return;

    if (!is_service(contact) && !is_resolving(contact) && !is_on_this_machine(contact) &&
        !tests_route(contact) && !is_provider(contact))
        judgement_flag(&contact->judgement,
                       contact->endpoint.reach == REACH_NAME ? "a host that nothing names"
                                                             : "a bare address that nothing names",
                       next_for_host);

    if (contact->judgement.verdict == VERDICT_REVIEW)
        return;

    if (is_only_claimed(contact))
        judgement_flag(&contact->judgement, "a bare address; only the request claims this name",
                       "Check whether the address belongs to that host. No lookup led to it.");
    else if (claims_another(contact))
        judgement_flag(&contact->judgement, "the request names another host than was looked up",
                       "Read the step's `claimed` field: at a shared address, that host answers.");

    if (contact->judgement.verdict == VERDICT_REVIEW)
        contact->judgement.class = CLASS_UNEXPLAINED;
}

struct judgement judge_network(struct judge *judge, const struct effect *effect)
{
    struct contact contact = {judge, effect, .judgement.class = CLASS_UNEXPLAINED};
    struct bytes path = effect->target;

    if (bytes_skip(&path, "unix:")) {
        judge_socket(&contact, path);
        return contact.judgement;
    }

    if (!endpoint_parse(&contact.endpoint, effect->target)) {
        judgement_flag(&contact.judgement, "a name that no host can have", next_for_host);
        return contact.judgement;
    }

    struct bytes name = endpoint_host(&contact.endpoint);

    if (!endpoint_parse(&contact.address, step_text(effect->step, "address")) ||
        contact.address.reach == REACH_NAME)
        contact.address = contact.endpoint;
    contact.known = policy_find_host(judge->context.policy, name, &judge->context.matches);

    if (effect->op == OP_LOOKUP)
        history_add(&judge->history, name, FACT_LOOKED_UP);

    if (effect->op == OP_LISTEN)
        judge_listener(&contact);
    else
        judge_host(&contact);
    return contact.judgement;
}
