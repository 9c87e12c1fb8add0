/* The roundtrip rules, tool-timeout, fan-out and concurrency. */
#include "judge/rules/checker.h"

static const struct {
    const char *method;
    enum rule_code rule;
} roundtrips[] = {
    {"tools/call", RULE_TOOL_ROUNDTRIP},
    {"resources/read", RULE_RESOURCE_ROUNDTRIP},
    {"prompts/get", RULE_PROMPT_ROUNDTRIP},
};

static void raise_unanswered(struct checker *checker, const struct call *call, enum rule_code rule)
{
    const char *doubt = "";

    if (checker_lost(checker, call->server) >= call->begun)
        doubt = ", but part of the recording after it is missing";
    else if (!call->server->has_spoken && !checker->is_traced && !step_has(checker->step, "audit"))
        doubt = ", but the recording holds nothing at all from the server";

    finding_raise(
        checker,
        (struct finding){.rule = rule, .site = site_of_request(call), .is_minor = doubt[0] != '\0'},
        "The call to %s got no reply%s.%s", call->name.data, doubt,
        call->server->completion.asking
            ? " The server was still waiting for a reply from the client."
            : "");
}

/* How long the server has waited for replies from the client, up to `now`. */
static double waited_until(const struct server *server, double now)
{
    double stretch = server->completion.asking ? now - server->completion.asking_since : 0;

    return server->completion.waited + (stretch > 0 ? stretch : 0);
}

/* Some logs keep the method and leave out the tool's name. */
static bool is_tool_call(const struct call *call)
{
    return call->kind == CALL_TOOL || bytes_is(call->name, "tools/call");
}

static bool does_work(const struct call *call)
{
    return call->from == SIDE_CLIENT && call->kind != CALL_HOUSEKEEPING;
}

static bool is_question(const struct call *call)
{
    return call->from == SIDE_SERVER && !bytes_is(call->name, "ping");
}

static void check_duration(struct checker *checker, struct call *call, double duration,
                           const char *what)
{
    double limit = checker->settings->tool_timeout;

    if (!is_tool_call(call) || call->is_overdue || !(duration > limit))
        return;

    double waited =
        fmin(waited_until(call->server, call->time + duration) - call->waited, duration);

    buffer_clear(&checker->text);
    if (waited >= limit / 1000)
        buffer_printf(&checker->text, " For %.4g s of that the server was waiting for the client.",
                      waited);

    if (checker->times_include_approval)
        buffer_add_string(&checker->text, " This log counts the wait for the user's approval too.");

    call->is_overdue = true;
    finding_raise(checker,
                  (struct finding){.rule = RULE_TOOL_TIMEOUT,
                                   .site = site_of_request(call),
                                   .is_minor = checker->times_include_approval},
                  "The call to %s %s %g s, and the limit is %g s.%s", call->name.data, what,
                  duration, limit, buffer_string(&checker->text));
}

/* One finding for each crowded stretch, which lasts until a call is alone. */
static void check_concurrency(struct checker *checker, const struct call *call, int64_t in_flight)
{
    struct server *server = call->server;

    if (in_flight == 1)
        server->completion.is_crowded = false;

    if (in_flight <= checker->settings->concurrency || server->completion.is_crowded ||
        server->is_unordered)
        return;

    server->completion.is_crowded = true;
    finding_raise(checker,
                  (struct finding){.rule = RULE_CONCURRENCY,
                                   .site = site_of_request(call),
                                   .is_minor = checker->times_include_approval},
                  "With the call to %s, %lld were in flight at once, and the limit is %lld.",
                  call->name.data, (long long)in_flight, (long long)checker->settings->concurrency);
}

/* A log of finished calls, such as spans, shows what overlapped only by its times. */
static void check_overlap(struct checker *checker, const struct call *call, struct span span)
{
    struct server *server = call->server;
    struct span *spans = server->completion.spans;
    int64_t peak = 1;

    spans[server->completion.span_count++ % SPAN_COUNT] = span;

    /* The most are in flight just after one of them starts. */
    for (size_t starter = 0; starter < SPAN_COUNT; starter++) {
        double moment = spans[starter].start + 1e-6;
        int64_t count = 0;

        for (size_t index = 0; moment > span.start && moment < span.end && index < SPAN_COUNT;
             index++)
            count += spans[index].start < moment && moment < spans[index].end;

        peak = count > peak ? count : peak;
    }

    check_concurrency(checker, call, peak);
}

static void count_trigger(struct checker *checker, struct call *cause, const struct call *call)
{
    int64_t limit = checker->settings->fan_out;
    struct bytes digest = step_json(checker->step, "arguments_digest");

    if (cause->triggered > limit)
        return;

    buffer_set(&checker->text, call->name);
    buffer_add(&checker->text, digest.data ? digest : step_json(checker->step, "params_digest"));

    struct bytes key = memo_key(checker, call->server, cause->number, buffer_bytes(&checker->text));

    if (memo_put(checker, MEMO_TRIGGERED, key, NULL) && ++cause->triggered > limit)
        finding_raise(checker,
                      (struct finding){.rule = RULE_FAN_OUT, .site = site_of_request(cause)},
                      "The result of %s triggered more than %lld different calls; the next was "
                      "call %lld, to %s.",
                      cause->name.data, (long long)limit, (long long)call->number, call->name.data);
}

static void check_fan_out(struct checker *checker, const struct call *call)
{
    for (size_t index = 0; index < call->cause_count; index++) {
        struct call *cause = checker_call(checker, call->causes[index]);

        if (cause && call->fed_by >> index & 1)
            count_trigger(checker, cause, call);
    }
}

static void on_request(struct checker *checker, struct call *call)
{
    struct server *server = call->server;

    if (is_question(call) && !server->completion.asking++)
        server->completion.asking_since = call->time;

    if (!does_work(call))
        return;

    call->waited = waited_until(server, call->time);

    if (!checker_is_span(checker))
        check_concurrency(checker, call, step_integer(checker->step, "in_flight", 0));

    check_fan_out(checker, call);
}

static void on_reply(struct checker *checker, struct call *call, enum outcome outcome)
{
    struct server *server = call->server;
    double duration = step_real(checker->step, "duration", NAN);

    if (is_question(call)) {
        if (server->completion.asking == 1)
            server->completion.waited = waited_until(server, call->time + duration);
        server->completion.asking--;
    }

    if (outcome == OUTCOME_CANCELLED)
        check_duration(checker, call, step_real(checker->step, "cancelled_after", duration),
                       "was cancelled after");
    else
        check_duration(checker, call, duration, "took");

    if (does_work(call) && checker_is_span(checker))
        check_overlap(checker, call, (struct span){call->time, call->time + duration});

    for (size_t index = 0; outcome == OUTCOME_UNANSWERED && index < COUNT_OF(roundtrips); index++) {
        if (step_is(checker->step, "method", roundtrips[index].method))
            raise_unanswered(checker, call, roundtrips[index].rule);
    }
}

/*
 * A live stream may never bring the reply, so later steps serve as the clock. A call that has been
 * dealt with goes to the back, and so the front is always the next to fall due.
 */
static void check_open_calls(struct checker *checker, double now)
{
    struct table *open = &checker->open_calls;

    for (int turns = 0; turns < 8 && open->oldest; turns++) {
        struct call *call = open->oldest->value;
        bool is_watched = is_tool_call(call) && !call->is_overdue &&
                          call->begun > call->server->session_begun && !isnan(call->time);

        if (is_watched && !(now - call->time > checker->settings->tool_timeout))
            return;

        if (is_watched && call->server->has_spoken)
            check_duration(checker, call, now - call->time, "was still open after");

        table_touch(open, open->oldest);
    }
}

static void on_step(struct checker *checker, struct step *step)
{
    if (checker->is_followed)
        check_open_calls(checker, step_real(step, "reply_time", step_real(step, "time", NAN)));
}

static void on_finish(struct checker *checker)
{
    /* Every long log forgets values, and nothing shows whether one of them came again. */
    if (checker->has_lost_causes && checker->memos[MEMO_ENDED_CALLS].count == checker->window)
        finding_remark(checker, rule_catalog[RULE_FAN_OUT].id, (struct site){.time = NAN},
                       "A result is followed only into the next %zu calls.", checker->window);

    if (checker->is_cut && checker->open_calls.oldest)
        finding_admit(checker, NULL, site_of_request(checker->open_calls.oldest->value),
                      "The steps were cut short with calls still open, so their replies were not "
                      "checked.");
}

const struct family completion_family = {on_request, on_reply, on_step, on_finish};
