/* The built-in rules, as data: what `check --list`, reports and SARIF say about each. */
#ifndef JUDGE_RULES_CATALOG_H
#define JUDGE_RULES_CATALOG_H

#include "mcpsift/bytes.h"

enum {
    FINGERPRINT_DIGITS = 32, /* of an item to review */
};

enum level {
    LEVEL_ERROR,
    LEVEL_WARNING,
    LEVEL_NOTE,
    LEVEL_UNKNOWN,
};

/* Indexed by `enum level`; ends with NULL. */
extern const char *const level_names[];

enum rule_code {
    RULE_TOOL_ROUNDTRIP,
    RULE_RESOURCE_ROUNDTRIP,
    RULE_PROMPT_ROUNDTRIP,
    RULE_TOOL_TIMEOUT,
    RULE_FAN_OUT,
    RULE_CONCURRENCY,

    RULE_STDOUT_POLLUTION,
    RULE_INVALID_MESSAGE,
    RULE_DUPLICATE_KEY,
    RULE_DUPLICATE_ID,
    RULE_ORPHAN_REPLY,
    RULE_NOTIFICATION_REPLY,
    RULE_ID_TYPE_MISMATCH,
    RULE_HANDSHAKE_ORDER,
    RULE_UNKNOWN_REVISION,
    RULE_BATCH_FORBIDDEN,

    RULE_UNKNOWN_TOOL,
    RULE_INPUT_SCHEMA,
    RULE_OUTPUT_SCHEMA,
    RULE_INVALID_SCHEMA,
    RULE_INVALID_RESULT,
    RULE_DUPLICATE_NAME,
    RULE_CONTRACT_CHANGED,
    RULE_HIDDEN_TEXT,
    RULE_STEERING_TEXT,

    RULE_READ_ONLY_WROTE,
    RULE_CLOSED_WORLD_CONNECTED,
    RULE_NON_DESTRUCTIVE_DELETED,

    RULE_HIDDEN_REFUSAL,
    RULE_FUTILE_RETRY,

    RULE_WRITE_ENVELOPE,
    RULE_IDEMPOTENCY_CONFLICT,
    RULE_DRY_RUN_EFFECT,
    RULE_UNAUDITED_WRITE,

    /* The effects stage raises these, against the policy's baseline. */
    RULE_BASELINE_CONTRACT,
    RULE_BASELINE_UNUSED,

    RULE_COUNT,
};

struct rule {
    const char *id;
    const char *group;
    enum level level;    /* the usual one; a finding's own `level` is what counts */
    const char *summary; /* a phrase with no full stop */
    const char *help;    /* what it means, in plain sentences */
    const char *next;    /* what to do about a finding, in one sentence */
    const char *basis;   /* the revisions and section of MCP that it rests on, or NULL */
};

/* Indexed by `enum rule_code`. */
extern const struct rule rule_catalog[RULE_COUNT];

/* What a report asks a reader to review, besides findings and the rows of the verdict table. */
enum report_rule {
    REPORT_RULE_EFFECT, /* for steps that were judged before effects named their row */
    REPORT_RULE_CARRIES,
    REPORT_RULE_OUTCOME,
    REPORT_RULE_LIMIT,
    REPORT_RULE_COUNT,
};

extern const struct rule report_rules[REPORT_RULE_COUNT];

/* One of rule_catalog. NULL for any other id, such as that of a rule in the user's policy. */
const struct rule *rule_find(struct bytes id);

#endif
