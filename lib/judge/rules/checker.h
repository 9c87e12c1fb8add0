/*
 * What the rules share while they read one block: its servers and recent calls, the step in hand,
 * and the way to raise a finding. Rules come in groups, one to a file, each a `struct rule_group`.
 *
 * Times are seconds as doubles, and NAN when unknown, so that any comparison with them is false.
 */
#ifndef JUDGE_RULES_CHECKER_H
#define JUDGE_RULES_CHECKER_H

#include <math.h>

#include "base/table.h"
#include "judge/graph/cause.h"
#include "judge/rules/settings.h"
#include "judge/schema/store.h"
#include "step/outcome.h"
#include "step/step.h"

enum listed_kind {
    LIST_TOOLS,
    LIST_PROMPTS,
    LIST_TEMPLATES, /* of resources, which themselves are data and may change */
    LIST_KIND_COUNT,
};

/* What a server has listed of one kind. */
struct contract_list {
    struct table items; /* name to `struct listed_item`, the most recently listed last */
    int64_t listing;
    int64_t lines_due; /* until the list in hand is complete */
    bool is_whole;     /* some list was seen complete */
    bool may_repeat;   /* the page in hand has an empty cursor, which many servers take for none */

    /* Positions in the block. */
    uint64_t asked;     /* of the request for the list in hand */
    uint64_t listed;    /* of the request for the last complete list */
    uint64_t announced; /* of the last list_changed or restart */
};

enum {
    INTERVAL_COUNT = 32,
};

struct interval {
    double start;
    double end;
};

struct tracked_server {
    struct bytes label;
    char revision[sizeof "2025-11-25"]; /* empty if unknown */
    bool is_http;
    bool has_spoken;
    bool is_unordered;      /* the log does not interleave the two sides as they happened */
    uint64_t session;       /* how many times initialize was sent */
    uint64_t lost;          /* the position of the last cut in its messages */
    uint64_t session_begun; /* the position of the last initialize */

    struct {
        bool is_open;     /* initialize awaits its reply */
        bool is_answered; /* it succeeded */
        bool is_ready;    /* notifications/initialized came */
        bool is_reported;
        int64_t early_call; /* the first request that came too soon */
        int64_t early_count;
        int64_t early_id;
        double early_time; /* of the last such request */
    } handshake;

    struct {
        bool is_discovered; /* server/discover was sent */
        bool has_reused_id;
        bool has_batched;
        int64_t first_id; /* of the client's first request, or -1 */

        /* For a reply with no id. */
        int64_t open;                /* the client's requests that await a reply */
        bool was_notified;           /* by the client */
        bool is_unaddressed_known;   /* such a reply has another cause, or was reported */
        struct bytes unaddressed_at; /* the first */
    } protocol;

    struct {
        bool is_crowded;
        int64_t asking;                            /* the server's own requests that are open */
        char question[40];                         /* the method of the latest of those */
        double asking_since;                       /* when the first of those began */
        double waited;                             /* for the client, in all */
        struct interval intervals[INTERVAL_COUNT]; /* of the latest calls that a log gave whole */
        size_t interval_count;
    } completion;

    struct contract_list lists[LIST_KIND_COUNT];
    uint64_t instructions; /* a hash, or zero */
    bool is_audited;       /* one of its writes has a record in an audit log */
};

enum claim {
    CLAIM_READ_ONLY = 1 << 0,
    CLAIM_CLOSED_WORLD = 1 << 1,
    CLAIM_NON_DESTRUCTIVE = 1 << 2,
    CLAIM_DRY_RUN = 1 << 3, /* by the call's arguments, where the others are the tool's */
};

enum {
    CLAIM_COUNT = 4,
};

/* What a call does. The handshake, lists and pings do no work. */
enum work {
    WORK_NONE,
    WORK_TOOL,
    WORK_OTHER,
};

struct tracked_call {
    int64_t number;
    struct tracked_server *server;
    enum side from;
    enum work work;
    struct bytes name; /* the tool, or else the method */
    struct bytes at;
    double time;

    /* Positions in the block. `ended` is zero while the call is open. */
    uint64_t begun;
    uint64_t ended;

    const int64_t *causes; /* the strongest first */
    size_t cause_count;
    enum grade grade; /* of the first cause */
    uint64_t fed_by;  /* the causes whose results it used, as bits */

    /* What the groups note. */
    unsigned claims;
    uint8_t effects_reported[CLAIM_COUNT][2]; /* against each claim: in earnest, and as notes */
    bool is_controlled;
    bool has_stale_list; /* the tool list may have been out of date when it began */
    bool is_overdue;
    bool got_made_up_reply; /* to one of its HTTP requests */
    double waited;          /* the server's count when it began */
    int64_t triggered;
    uint64_t visited; /* as bits, the custom rules that have reported it or searched its causes */
};

/* Tables that forget their oldest entry once they have more than the window. */
enum memo {
    MEMO_ENDED_CALLS,
    MEMO_SAID,
    MEMO_IDS,
    MEMO_TRIGGERED,
    MEMO_TAKEN_INPUT,
    MEMO_CREATED,
    MEMO_DEAD_ENDS,
    MEMO_IDEMPOTENCY_KEYS,
    MEMO_LAST_WRITES,
    MEMO_RECORDS,
    MEMO_COUNT,
};

/* The hashes of keys that have left the window and whose return would have mattered. */
struct forgotten {
    uint64_t *slots;
    size_t slot_count;
    size_t count;
};

struct checker {
    const struct settings *settings;
    size_t window;
    bool window_is_deadline; /* the user set it, or the stream is endless */

    /* What the block says of itself. */
    struct bytes run;
    bool is_followed;
    bool is_picked;
    bool is_unordered;
    bool is_made_up;             /* an audit chose its calls */
    bool times_include_approval; /* a call is timed from when the model asked for it */
    bool is_traced;              /* one system log holds the protocol, so it has both sides */
    bool shows_launch;           /* ...from the server's first moment */
    bool is_cut;                 /* it has no `end`; known only when it finishes */
    bool has_lost_causes;        /* so is this */

    /* Positions count the block's steps from 1. */
    uint64_t position;
    uint64_t lost; /* of the last cut that belongs to no one server */
    struct step *step;
    const struct call *current; /* the same as a call; blank if it is none */

    struct table servers;
    struct table open_calls;
    struct table memos[MEMO_COUNT];
    struct forgotten forgotten;

    /* The groups' own state. */
    size_t listed_items;  /* of all servers */
    size_t unhashed_size; /* of those that are kept packed */
    struct schema_store schemas;
    struct audit_trail *audit;
    struct watches *watches;

    /* Findings wait here, packed, until the step that they are about has gone on. */
    struct buffer found;

    /* Room that is used again. */
    struct outcome_scratch outcome;
    struct schema_report report;
    struct step finding;
    struct buffer key;
    struct buffer text;
    struct arena arena;
};

/* Any of these may be NULL. `request` and `reply` come in that order, perhaps for one step. */
struct rule_group {
    void (*request)(struct checker *checker, struct tracked_call *call);
    void (*reply)(struct checker *checker, struct tracked_call *call, enum outcome outcome);

    /* Every step, after those two. */
    void (*step)(struct checker *checker, struct step *step);

    /* The block is over: say what was waiting for that, and free the group's state. */
    void (*finish)(struct checker *checker);
};

extern const struct rule_group completion_group, protocol_group, handshake_group, listing_group,
    shapes_group, conformance_group, hidden_text_group, steering_text_group, writes_group,
    claims_group, refusals_group, audit_group, custom_group;

/* checker.c */

/* The checker's settings and window are set, and the rest is zero. */
void checker_begin(struct checker *checker, struct step *run);
void checker_take(struct checker *checker, struct step *step);
void checker_finish(struct checker *checker);
void checker_free(struct checker *checker);

/* The server of the step in hand. NULL past the limit on servers. */
struct tracked_server *checker_server(struct checker *checker);

/* NULL if it is unknown or has left the window. */
struct tracked_call *checker_call(const struct checker *checker, int64_t number);

/* Of the step in hand, as they were sent: an empty object if none were, and NULL if unknown. */
const struct wire *checker_arguments(struct checker *checker);
bool checker_knows_arguments(const struct checker *checker);

/* Whether the log gave the call in hand whole and timed, and not as a request and a reply. */
bool checker_is_span(const struct checker *checker);

/* As the log kept it, or NULL. */
const struct wire *checker_result(struct checker *checker);

/* The position at which some of the server's messages may last have been lost, or zero. */
uint64_t checker_lost(const struct checker *checker, const struct tracked_server *server);

/* Whether the server, or the request in hand, speaks a revision that has no sessions. */
bool checker_is_stateless(const struct checker *checker, const struct tracked_server *server);

/* False also when the revision is unknown. */
bool server_is_since(const struct tracked_server *server, const char *revision);
bool server_is_before(const struct tracked_server *server, const char *revision);

/* memo.c */

/* A key of bounded size, which lasts until the next one is made. `owner` may be NULL. */
struct bytes memo_key(struct checker *checker, const void *owner, int64_t number,
                      struct bytes name);

/* Takes a value from malloc, or NULL. Returns whether the key is new. */
bool memo_put(struct checker *checker, enum memo memo, struct bytes key, void *value);
void *memo_get(const struct checker *checker, enum memo memo, struct bytes key);

/* Says that the step in hand needed something that has left this memo. */
void memo_report_forgotten(struct checker *checker, enum memo memo);

/* For a key that the memo lacks: says so if that is only because the key has left the window. */
void memo_report_if_forgotten(struct checker *checker, enum memo memo, struct bytes key);

/*
 * One zeroed allocation of `size` bytes followed by copies of the texts, which then point at their
 * copies. Each is cut to a length that no ordinary name or place exceeds.
 */
void *memo_pack(size_t size, struct bytes *texts, size_t count);

/* finding.c */

/* Where a finding points. */
struct location {
    struct bytes at;
    struct bytes server;
    struct bytes tool;
    double time;
    int64_t call; /* or zero */
};

#define NOWHERE ((struct location){.time = NAN})

/* For finding_unchecked, where no one rule is concerned. */
#define SEVERAL_RULES RULE_COUNT

struct finding {
    enum rule_code rule;
    const struct custom_rule *custom; /* in place of `rule` */
    struct location location;
    bool is_minor; /* harmless, or the recording allows an innocent reading: only a note */
    struct bytes path;
    struct bytes op;
    struct bytes target;
    int64_t count;
};

struct location location_of_step(struct checker *checker);
struct location location_of_request(const struct tracked_call *call);
struct location location_of_reply(struct checker *checker, const struct tracked_call *call);

/* As memo_pack, for a struct that begins with a location. */
void *location_keep(size_t size, struct location location);

/* A finding of a rule: somewhere, at the step in hand, or at either half of a call. */
struct finding finding_at(struct location location, enum rule_code rule);
struct finding at_step(struct checker *checker, enum rule_code rule);
struct finding at_request(const struct tracked_call *call, enum rule_code rule);
struct finding at_reply(struct checker *checker, const struct tracked_call *call,
                        enum rule_code rule);
struct finding minor_if(bool is_minor, struct finding finding);

void finding_raise(struct checker *checker, struct finding finding, const char *format, ...)
    PRINTF_LIKE(3, 4);

/*
 * Says, once, that the rule could not be applied, which keeps the run from passing. It is minor if
 * the recording never had what the rule needs.
 */
void finding_unchecked(struct checker *checker, struct finding finding, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* listing.c: the tools and prompts that servers have listed */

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

/* writes.c */

/* The arguments of the call in hand or, if it comes from an audit log, its record. May be NULL. */
const struct wire *writes_envelope(struct checker *checker);

/* An id's text, whether it is a string or a number. Absent if it is missing or empty. */
struct bytes writes_id(struct checker *checker, const struct wire *object, const char *key);

/* A hash of the tool and its arguments, the envelope aside. Zero if the arguments are not there. */
uint64_t writes_hash_body(struct checker *checker, const struct tracked_call *call);

bool writes_match_any(const struct words *globs, const char *text);

#endif
