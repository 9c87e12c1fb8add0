/* What a call claimed, by its tool's annotations or as a dry run, against its effects. */
#include <ctype.h>

#include "base/path.h"
#include "judge/rules/writes.h"

enum {
    EFFECTS_FOR_CALL = 20,
};

/* What tells an attempt that would have worked with more rights from one that was in vain. */
static const char *const denials[] = {"EACCES", "EPERM", "EROFS", NULL};

/* Writing to these keeps nothing. */
static const char *const sinks[] = {"/dev/null",  "/dev/zero",   "/dev/tty",    "/dev/pts",
                                    "/dev/ptmx",  "/dev/stdout", "/dev/stderr", "/dev/fd",
                                    "/proc/self", NULL};

/* The C library talks to these on behalf of any program. */
static const char *const system_sockets[] = {"/nscd/socket", "/dev/log", "/run/systemd/", NULL};

static const char *const verbs[][2] = {
    [OP_WRITE] = {"wrote", "write"},
    [OP_DELETE] = {"deleted", "delete"},
    [OP_RENAME] = {"renamed a file to", "rename a file to"},
    [OP_MKDIR] = {"made the directory", "make the directory"},
    [OP_CHMOD] = {"changed the permissions of", "change the permissions of"},
    [OP_LINK] = {"made the link", "make the link"},
    [OP_CONNECT] = {"connected to", "connect to"},
    [OP_LOOKUP] = {"looked up", "look up"},
};

static const struct {
    enum rule_code rule;
    const char *wording;
} claim_rules[CLAIM_COUNT] = {
    {RULE_READ_ONLY_WROTE, "claims to be read-only"},
    {RULE_CLOSED_WORLD_CONNECTED, "claims a closed world"},
    {RULE_NON_DESTRUCTIVE_DELETED, "claims to be non-destructive"},
    {RULE_DRY_RUN_EFFECT, "is a dry run"},
};

struct effect {
    struct step *step;
    enum operation op;
    struct bytes target;
    bool is_review;
};

static bool changes_files(const struct effect *effect)
{
    struct step *step = effect->step;

    if (!operation_changes_files(effect->op) || step_boolean(step, "opened_only", false) ||
        (!step_boolean(step, "ok", true) && !bytes_among(step_text(step, "errno"), denials)))
        return false;

    for (const char *const *sink = sinks; *sink; sink++) {
        if (path_is_within(effect->target, bytes_of(*sink)))
            return false;
    }

    return effect->is_review ||
           !(step_is(step, "class", "cache") || step_boolean(step, "bookkeeping", false));
}

/* A log that the server opened before the call is the server's doing more than the tool's. */
static bool is_logging(const struct effect *effect)
{
    return !effect->is_review && step_boolean(effect->step, "reused", false) &&
           bytes_ends(effect->target, ".log");
}

/* So are the logs, locks and counters that it keeps in a directory of its own. */
static bool is_housekeeping(const struct effect *effect)
{
    return is_logging(effect) || (step_is(effect->step, "class", "runtime") &&
                                  step_is(effect->step, "verdict", "plausible"));
}

static bool connects(const struct effect *effect)
{
    for (const char *const *socket = system_sockets; *socket; socket++) {
        if (bytes_starts(effect->target, "unix:") && bytes_contains(effect->target, *socket))
            return false;
    }

    return effect->op == OP_CONNECT || effect->op == OP_LOOKUP;
}

/* Whether "audit" is a word of the name, so that "auditor" is not. */
static bool says_audit(struct bytes name)
{
    for (; name.size; name = bytes_from(name, 1)) {
        struct bytes after = bytes_from(name, strlen("audit"));

        if (bytes_is_ignoring_case(bytes_head(name, strlen("audit")), "audit") &&
            (!after.size || !islower((unsigned char)after.data[0]) || bytes_starts(after, "log")))
            return true;
    }

    return false;
}

static bool is_audit_log(struct checker *checker, const struct effect *effect)
{
    static const char *const folders[] = {"audit", "audits", ".audit", "audit-logs", NULL};
    const struct words *globs = &checker->settings->audit_logs;

    /* The log's directory is made before anything shows what it is for. */
    if (effect->op == OP_MKDIR && step_is(effect->step, "verdict", "plausible"))
        return true;

    if (globs->count)
        return writes_match_any(globs, arena_copy(&effect->step->arena, effect->target).data);

    return says_audit(path_name(effect->target)) ||
           bytes_among(path_name(path_parent(effect->target)), folders);
}

/* A lookup and the connections that follow it are one contact. */
static struct bytes subject_of(const struct effect *effect)
{
    struct bytes host = effect->target;

    if (effect->op != OP_CONNECT || bytes_starts(host, "unix:"))
        return host;

    while (host.size && host.data[host.size - 1] != ':')
        host.size--;

    return bytes_head(host, host.size - (host.size > 0));
}

/* Each rule has its own allowance, and another for notes, so that no flood hides something else. */
static void raise_effect(struct checker *checker, struct call *call, const struct effect *effect,
                         enum rule_code rule, bool is_minor)
{
    size_t claim = 0;

    while (claim_rules[claim].rule != rule)
        claim++;

    uint8_t *reported = &call->effects_reported[claim][is_minor];
    struct bytes key = memo_key(checker, &claim_rules[claim],
                                is_minor ? ~call->number : call->number, subject_of(effect));
    struct finding finding = {.rule = rule, .is_minor = is_minor};

    if (*reported > EFFECTS_FOR_CALL || !memo_put(checker, MEMO_SAID, key, NULL))
        return;

    bool worked = step_boolean(effect->step, "ok", true);
    bool is_shared = !step_has(effect->step, "call");
    const struct site here = site_of_step(checker);

    finding.site = site_of_request(call);
    finding.site.at = here.at;
    finding.site.time = here.time;
    finding.op = bytes_of(operation_names[effect->op]);
    finding.target = effect->target;

    if ((*reported)++ == EFFECTS_FOR_CALL)
        finding_remark(checker, rule_catalog[finding.rule].id, finding.site,
                       "Only the first %d effects of a call that belie this claim are reported.",
                       EFFECTS_FOR_CALL);
    else
        finding_raise(checker, finding, "The call to %s %s, and it%s %s%s %.*s.", call->name.data,
                      claim_rules[claim].wording, is_shared ? " or another with that claim" : "",
                      worked ? "" : "tried to ", verbs[effect->op][!worked],
                      BYTES_PRINTF(effect->target));
}

static void check_change(struct checker *checker, struct call *call, unsigned claims,
                         const struct effect *effect)
{
    struct bytes key = memo_key(checker, NULL, call->number, effect->target);
    bool is_own = table_find(&checker->memos[MEMO_CREATED], key);

    if (effect->op == OP_MKDIR || effect->op == OP_LINK ||
        step_boolean(effect->step, "created", false))
        memo_put(checker, MEMO_CREATED, key, NULL);

    if (claims & CLAIM_READ_ONLY)
        raise_effect(checker, call, effect, RULE_READ_ONLY_WROTE, is_housekeeping(effect));

    /* MCP gives destructiveHint no meaning beside readOnlyHint. */
    if (claims & CLAIM_NON_DESTRUCTIVE && effect->op == OP_DELETE && !is_own)
        raise_effect(checker, call, effect, RULE_NON_DESTRUCTIVE_DELETED,
                     claims & CLAIM_READ_ONLY || is_housekeeping(effect));

    if (claims & CLAIM_DRY_RUN && !is_audit_log(checker, effect))
        raise_effect(checker, call, effect, RULE_DRY_RUN_EFFECT,
                     !call->is_controlled || is_logging(effect));
}

static void check_contact(struct checker *checker, struct call *call, unsigned claims,
                          const struct effect *effect)
{
    if (claims & CLAIM_CLOSED_WORLD && !step_is(effect->step, "class", "localhost"))
        raise_effect(checker, call, effect, RULE_CLOSED_WORLD_CONNECTED, false);

    if (claims & CLAIM_DRY_RUN)
        raise_effect(checker, call, effect, RULE_DRY_RUN_EFFECT, !call->is_controlled);
}

/* An effect of one of several calls belies only the claims that they all made. */
static struct call *find_claimant(struct checker *checker, struct step *step, unsigned *claims)
{
    struct call *first = NULL;

    if (step_is(step, "phase", "call")) {
        first = checker_call(checker, step_integer(step, "call", 0));
        *claims = first ? first->claims : 0;
        if (!first && checker->memos[MEMO_ENDED_CALLS].count == checker->window)
            memo_admit(checker, MEMO_ENDED_CALLS);
        return first;
    }

    const struct wire *numbers = step_wire(step, "calls", &checker->scanner);

    *claims = ~0U;

    WIRE_EACH_ELEMENT (element, numbers) {
        int64_t number = 0;

        wire_integer(element, &number);

        struct call *call = checker_call(checker, number);

        *claims &= call ? call->claims : 0;
        first = first ? first : call;
    }

    /* With one candidate, the doubt is whether the effect belongs to any call. */
    return first && numbers->count > 1 ? first : NULL;
}

static void on_step(struct checker *checker, struct step *step)
{
    /* What reports fold, such as a contact with the resolver, is the runtime's doing. */
    if (step->type != STEP_EFFECT || step_has(step, "fold"))
        return;

    enum operation op = vocabulary_find(operation_names, step_text(step, "op"));
    bool can_belie = op < COUNT_OF(verbs) && verbs[op][0];
    unsigned claims = 0;
    struct call *call = can_belie ? find_claimant(checker, step, &claims) : NULL;

    if (!call || !claims)
        return;

    const struct effect effect = {
        .step = step,
        .op = op,
        .target = step_text(step, "target"),
        .is_review = step_is(step, "verdict", "review"),
    };

    if (!effect.target.data)
        return;

    if (changes_files(&effect))
        check_change(checker, call, claims, &effect);
    else if (connects(&effect))
        check_contact(checker, call, claims, &effect);
}

const struct family claims_family = {.step = on_step};
