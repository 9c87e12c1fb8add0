/* What a server says about itself: `server`, `tool`, `prompt` and `resource` steps. */
#ifndef ASSEMBLE_PROTOCOL_CONTRACT_H
#define ASSEMBLE_PROTOCOL_CONTRACT_H

#include "assemble/block.h"

enum {
    CONTRACT_LIST_KINDS = 4,
};

/* How far one server's lists have come. A zeroed struct is ready. */
struct contract {
    bool described;
    int64_t listings[CONTRACT_LIST_KINDS];
    bool awaits_page[CONTRACT_LIST_KINDS];
    bool intact[CONTRACT_LIST_KINDS];
};

/* A reply that may say something about the contract. */
struct contract_reply {
    struct bytes server;
    struct bytes transport;
    struct bytes method;
    struct bytes stated_protocol; /* as JSON: the revision in the request's _meta */
    bool has_cursor;
    bool is_whole;
    const struct wire *result;
    struct place at;
    struct moment when;
};

/* Before the call is written: gives a list call its `listing`, `listed` and `whole`. */
void contract_mark_call(struct contract *contract, const struct contract_reply *reply,
                        struct step *call);

/* After the call is written: writes the contract's own lines, using `step`. */
void contract_write(struct contract *contract, const struct contract_reply *reply,
                    struct block *block, struct step *step);

#endif
