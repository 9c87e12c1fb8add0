/* The facts about a host that is looked up, connected to or listened on. */
#ifndef JUDGE_EFFECTS_NETWORK_H
#define JUDGE_EFFECTS_NETWORK_H

#include "judge/effects/endpoint.h"
#include "judge/effects/facts.h"
#include "judge/effects/party.h"

/* Why the user's side means a host to be used. */
enum service {
    SERVICE_EXPECTED,
    SERVICE_OF_SETUP,
    SERVICE_NAMED,
    SERVICE_WWW, /* one of those holds for its name without "www." */
    SERVICE_NONE,
};

struct contact {
    struct host_port endpoint;
    struct host_port address; /* the same, unless the target is a name with a known address */
    const struct host *known;
    enum service service;
    struct party party;
    bool is_namesake;    /* the server's names point to it */
    bool is_own_service; /* ...and it is taken that calls use it */
};

extern const struct fact network_facts[];

/* Fills in `contact`, which has to last as long as `facts`, and who named the host or port. */
void network_survey(struct facts *facts, struct contact *contact);

bool network_is_resolver(const struct facts *facts);
bool network_is_telemetry_host(const struct facts *facts);

/* Whether a call's argument named the host. */
bool network_was_asked_for(const struct facts *facts);

/* The effect's `host_role`. Absent for a resolver, a port that is opened, or what is no host. */
struct bytes network_role(const struct facts *facts);

/* Whether a part of `text` is a word of that list, other than one that the server is about. */
bool network_speaks_of(const struct facts *facts, enum word_list list, struct bytes text,
                       char separator);

#endif
