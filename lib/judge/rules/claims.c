/* What a call claimed, by its tool's annotations or as a dry run, against its effects. */
#include "base/ascii.h"
#include "base/path.h"
#include "judge/rules/checker.h"
#include "step/request.h"
#include "step/step.h"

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

static const struct {
    enum rule_code rule;
    const char *wording;
} claim_rules[CLAIM_COUNT] = {
    {RULE_READ_ONLY_WROTE, "claims to be read-only"},
    {RULE_CLOSED_WORLD_CONNECTED, "claims a closed world"},
    {RULE_NON_DESTRUCTIVE_DELETED, "claims to be non-destructive"},
    {RULE_DRY_RUN_EFFECT, "is a dry run"},
};

/* What is only new to a baseline is still a cache, or the server's own. */
static bool is_suspect(const struct effect *effect)
{
    return effect->verdict == VERDICT_REVIEW && !bytes_is(effect->policy, "new");
}

static bool changes_files(const struct effect *effect)
{
    if (!operation_changes_files(effect->op) || effect->opened_only ||
        (effect_failed(effect) && !bytes_among(effect->error, denials)))
        return false;

    for (const char *const *sink = sinks; *sink; sink++) {
        if (path_is_within(effect->target, bytes_of(*sink)))
            return false;
    }

    return is_suspect(effect) || !(effect->class == CLASS_CACHE || effect->bookkeeping);
}

/* A log that the server opened before the call is the server's doing more than the tool's. */
static bool is_logging(const struct effect *effect)
{
    return !is_suspect(effect) && effect->reused && bytes_ends(effect->target, ".log");
}

/* So are the logs, locks and counters that it keeps in a directory of its own. */
static bool is_housekeeping(const struct effect *effect)
{
    bool is_by_baseline = bytes_is(effect->policy, "baseline") || bytes_is(effect->policy, "new");

    return is_logging(effect) || (effect->class == CLASS_RUNTIME &&
                                  (effect->verdict == VERDICT_PLAUSIBLE || is_by_baseline));
}

static bool connects(const struct effect *effect)
{
    for (const char *const *socket = system_sockets; *socket; socket++) {
        if (bytes_starts(effect->target, "unix:") && bytes_contains(effect->target, *socket))
            return false;
    }

    return operation_has(effect->op, OPERATION_REACHES_OUT);
}

/* Whether "audit" is a word of the name, so that "auditor" is not. */
static bool says_audit(struct bytes name)
{
    for (; name.size; name = bytes_from(name, 1)) {
        struct bytes after = bytes_from(name, strlen("audit"));

        if (bytes_is_ignoring_case(bytes_head(name, strlen("audit")), "audit") &&
            (!after.size || !is_lower(after.data[0]) || bytes_starts(after, "log")))
            return true;
    }

    return false;
}

static bool is_audit_log(struct checker *checker, const struct effect *effect)
{
    static const char *const folders[] = {"audit", "audits", ".audit", "audit-logs", NULL};
    const struct words *globs = &checker->settings->audit_logs;

    /* The log's directory is made before anything shows what it is for. */
    if (effect->op == OP_MKDIR && effect->verdict == VERDICT_PLAUSIBLE)
        return true;

    if (globs->count)
        return writes_match_any(globs, arena_copy(&checker->step->arena, effect->target).data);

    return says_audit(path_name(effect->target)) ||
           bytes_among(path_name(path_parent(effect->target)), folders);
}

/* A lookup and the connections and requests that follow it are one contact. */
static struct bytes subject_of(const struct effect *effect)
{
    bool has_host = (effect->op == OP_CONNECT || effect->op == OP_REQUEST) &&
                    !bytes_starts(effect->target, "unix:");

    return has_host ? network_target_host(effect->target) : effect->target;
}

/* Each rule has its own allowance, and another for notes, so that no flood hides something else. */
static void raise_effect(struct checker *checker, struct tracked_call *call,
                         const struct effect *effect, enum rule_code rule, bool is_minor)
{
    size_t claim = 0;

    while (claim_rules[claim].rule != rule)
        claim++;

    uint8_t *reported = &call->effects_reported[claim][is_minor];
    struct bytes key = memo_key(checker, &claim_rules[claim],
                                is_minor ? ~call->number : call->number, subject_of(effect));
    struct finding finding = minor_if(is_minor, at_request(call, rule));

    if (*reported > EFFECTS_FOR_CALL || !memo_put(checker, MEMO_SAID, key, NULL))
        return;

    const struct operation_meaning *meaning = &operation_meanings[effect->op];
    bool worked = !effect_failed(effect);
    bool is_shared = !effect->head.call;

    finding.location.at = effect->head.at;
    finding.location.time = seconds_value(effect->head.time);
    finding.op = bytes_of(operation_names[effect->op]);
    finding.target = effect->target;

    if ((*reported)++ == EFFECTS_FOR_CALL)
        finding_unchecked(checker, minor_if(true, finding_at(finding.location, finding.rule)),
                          "Only the first %d effects of a call that belie this claim are reported.",
                          EFFECTS_FOR_CALL);
    else
        finding_raise(checker, finding, "The call to %s %s, and it%s %s%s %.*s.", call->name.data,
                      claim_rules[claim].wording, is_shared ? " or another with that claim" : "",
                      worked ? "" : "tried to ",
                      effect->method.size
                          ? arena_printf(&checker->step->arena, "%s %.*s", worked ? "sent" : "send",
                                         BYTES_PRINTF(effect->method))
                                .data
                      : worked ? meaning->did
                               : meaning->to_do,
                      BYTES_PRINTF(effect->target));
}

static void check_change(struct checker *checker, struct tracked_call *call, unsigned claims,
                         const struct effect *effect)
{
    struct bytes key = memo_key(checker, NULL, call->number, effect->target);
    bool is_own = table_find(&checker->memos[MEMO_CREATED], key);

    if (effect->op == OP_MKDIR || effect->op == OP_LINK || effect->created)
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

static void check_contact(struct checker *checker, struct tracked_call *call, unsigned claims,
                          const struct effect *effect)
{
    if (claims & CLAIM_READ_ONLY && request_writes(effect))
        raise_effect(checker, call, effect, RULE_READ_ONLY_WROTE, false);
    else if (claims & CLAIM_NON_DESTRUCTIVE && bytes_is(effect->method, "DELETE"))
        raise_effect(checker, call, effect, RULE_NON_DESTRUCTIVE_DELETED, false);

    if (claims & CLAIM_CLOSED_WORLD && effect->class != CLASS_LOCALHOST)
        raise_effect(checker, call, effect, RULE_CLOSED_WORLD_CONNECTED, false);

    if (claims & CLAIM_DRY_RUN)
        raise_effect(checker, call, effect, RULE_DRY_RUN_EFFECT, !call->is_controlled);
}

/* An effect of one of several calls belies only the claims that they all made. */
static struct tracked_call *find_claimant(struct checker *checker, const struct step_head *head,
                                          unsigned *claims)
{
    struct tracked_call *first = NULL;

    if (head->phase == PHASE_CALL) {
        first = checker_call(checker, head->call);
        *claims = first ? first->claims : 0;
        if (!first && checker->memos[MEMO_ENDED_CALLS].count == checker->window)
            memo_report_forgotten(checker, MEMO_ENDED_CALLS);
        return first;
    }

    const struct wire *numbers = step_scan(checker->step, head->calls);

    *claims = ~0U;

    WIRE_EACH_ELEMENT (element, numbers) {
        int64_t number = 0;

        wire_integer(element, &number);

        struct tracked_call *call = checker_call(checker, number);

        *claims &= call ? call->claims : 0;
        first = first ? first : call;
    }

    /* With one candidate, the doubt is whether the effect belongs to any call. */
    return first && numbers->count > 1 ? first : NULL;
}

static void on_step(struct checker *checker, struct step *step)
{
    const struct effect *effect = step_effect(step);

    /* What reports fold, such as a contact with the resolver, is the runtime's doing. */
    if (effect->fold.data || !effect->target.data)
        return;

    bool is_change = changes_files(effect);
    unsigned claims = 0;
    struct tracked_call *call =
        is_change || connects(effect) ? find_claimant(checker, &effect->head, &claims) : NULL;

    if (call && claims)
        (is_change ? check_change : check_contact)(checker, call, claims, effect);
}

const struct rule_group claims_group = {.step = on_step};
