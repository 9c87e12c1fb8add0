/*
 * Whose a host is, by its registrable domain, and whether that is the party which the server is a
 * client of. Names are all that there is to go by: the server's, its package's and its keys'.
 */
#ifndef JUDGE_EFFECTS_PARTY_H
#define JUDGE_EFFECTS_PARTY_H

#include "judge/effects/endpoint.h"
#include "judge/effects/judge.h"

/* The text lies in the endpoint. */
struct party {
    struct bytes domain; /* "example.co.uk", or all of an address */
    struct bytes label;  /* "example"; empty for an address */

    /* "github" for "ann.github.io", where anyone may be given a name. Else empty. */
    struct bytes landlord;
};

struct party party_of(const struct host_port *endpoint);

/* Whether words of `name` spell the party's label. "API" and the like spell nothing. */
bool party_is_named_in(struct judge *judge, const struct party *party, struct bytes name);

/* Whether that holds for one of the keys that the server was given. */
bool party_has_a_key(struct judge *judge, const struct party *party);

/* What the server declares counts only with `by_any_name`. Of two namesakes, the first is it. */
bool party_is_own(struct judge *judge, const struct party *party, bool by_any_name);

/* Whether a call has used it as the server's own service so far. */
bool party_is_used(const struct judge *judge, const struct party *party);

/* Whether a word of the server's declared name, its package's or a key's is anywhere in `text`. */
bool party_is_echoed_in(struct judge *judge, struct bytes text);

void parties_take_tool(struct parties *parties, struct step *tool);

/* Whether the description of the tool that is being called spells the party's label. */
bool party_is_described(struct judge *judge, const struct party *party, struct bytes tool);

/* Gives `key` this domain in a table of `struct parties`, unless it has one. */
void parties_note(struct table *table, struct bytes key, const struct party *party);

#endif
