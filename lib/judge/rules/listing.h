/* The tools and prompts that servers have listed, for the rules that hold calls to them. */
#ifndef JUDGE_RULES_LISTING_H
#define JUDGE_RULES_LISTING_H

#include "judge/rules/checker.h"

enum {
    CONTRACT_FIELD_LIMIT = 8,
};

struct listed_item {
    uint64_t digest;                      /* a hash of the step's own */
    uint64_t parts[CONTRACT_FIELD_LIMIT]; /* a hash for each of contract_fields */
    struct buffer unhashed;               /* its first step, packed, until `parts` are needed */
    int64_t listing;                      /* the last that had it */
    bool is_gone;
    bool is_duplicate; /* some list had it twice; the first is the one that is kept */

    unsigned claims;
    bool takes_idempotency_key;
    struct buffer input; /* schemas, as the store keeps them */
    struct buffer output;
};

/* NULL unless the server lists the tool. */
struct listed_item *listing_find_tool(struct checker *checker, const struct tracked_server *server,
                                      struct bytes name);

#endif
