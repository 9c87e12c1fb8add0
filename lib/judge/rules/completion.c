/* The roundtrip rules, tool-timeout, fan-out and concurrency. */
#include <stdio.h>

#include "judge/rules/checker.h"

static const struct {
    const char *method;
    enum rule_code rule;
} roundtrips[] = {
    {"tools/call", RULE_TOOL_ROUNDTRIP},
    {"resources/read", RULE_RESOURCE_ROUNDTRIP},
    {"prompts/get", RULE_PROMPT_ROUNDTRIP},
};

/* What the gap says of the child that read this call's request, or NULL. */
static const char *taking_of(struct checker *checker, const struct tracked_call *call)
{
    return memo_get(checker, MEMO_TAKEN_INPUT, memo_key(checker, NULL, 0, call->at));
}

/* Appends a sentence on why a call got no reply, if the recording shows that. */
static void write_cause_of_silence(struct checker *checker, const struct tracked_call *call)
{
    const char *taken = taking_of(checker, call);

    if (bytes_starts(checker->current->error_type, "HTTP "))
        buffer_printf(&checker->text, " It was turned down with %.*s.",
                      BYTES_PRINTF(checker->current->error_type));
    else if (taken)
        buffer_printf(&checker->text, " The child %s. Start it with /dev/null as its input.",
                      taken);
    else if (call->server->completion.asking)
        buffer_printf(&checker->text, " The server was still waiting for the client to answer %s.",
                      call->server->completion.question);
}

static void raise_unanswered(struct checker *checker, const struct tracked_call *call,
                             enum rule_code rule)
{
    const char *excuse = "";

    if (bytes_is(checker->current->error_type, "HTTP 401"))
        excuse = ", since the client had to sign in first";
    else if (bytes_is(checker->current->error_type, "HTTP 404") && call->server->session)
        excuse = ", since its session had ended";
    else if (checker_lost(checker, call->server) >= call->begun)
        excuse = ", but part of the recording after it is missing";
    else if (!call->server->has_spoken && !checker->is_traced && !checker->current->audit.data)
        excuse = ", but the recording holds nothing at all from the server";

    buffer_clear(&checker->text);
    write_cause_of_silence(checker, call);
    finding_raise(checker, minor_if(excuse[0] != '\0', at_request(call, rule)),
                  "The call to %s got no reply%s.%s", call->name.data, excuse,
                  buffer_string(&checker->text));
}

/* How long the server has waited for replies from the client, up to `now`. */
static double waited_until(const struct tracked_server *server, double now)
{
    double stretch = server->completion.asking ? now - server->completion.asking_since : 0;

    return server->completion.waited + (stretch > 0 ? stretch : 0);
}

/* Some logs keep the method and leave out the tool's name. */
static bool is_tool_call(const struct tracked_call *call)
{
    return call->work == WORK_TOOL || bytes_is(call->name, "tools/call");
}

static bool does_work(const struct tracked_call *call)
{
    return call->from == SIDE_CLIENT && call->work != WORK_NONE;
}

static bool is_question(const struct tracked_call *call)
{
    return call->from == SIDE_SERVER && !bytes_is(call->name, "ping");
}

static void check_duration(struct checker *checker, struct tracked_call *call, double duration,
                           const char *what)
{
    double limit = checker->settings->tool_timeout;

    if (!is_tool_call(call) || call->is_overdue || !(duration > limit))
        return;

    double waited =
        fmin(waited_until(call->server, call->time + duration) - call->waited, duration);

    buffer_clear(&checker->text);
    if (waited >= limit / 1000)
        buffer_printf(&checker->text,
                      " For %.4g s of that the server was waiting for the client to answer %s.",
                      waited, call->server->completion.question);

    if (checker->times_include_approval)
        buffer_add_string(&checker->text, " This log counts the wait for the user's approval too.");

    call->is_overdue = true;
    finding_raise(checker,
                  minor_if(checker->times_include_approval, at_request(call, RULE_TOOL_TIMEOUT)),
                  "The call to %s %s %g s, and the limit is %g s.%s", call->name.data, what,
                  duration, limit, buffer_string(&checker->text));
}

/* One finding for each crowded stretch, which lasts until a call is alone. */
static void check_concurrency(struct checker *checker, const struct tracked_call *call,
                              int64_t in_flight)
{
    struct tracked_server *server = call->server;

    if (in_flight == 1)
        server->completion.is_crowded = false;

    if (in_flight <= checker->settings->concurrency || server->completion.is_crowded ||
        server->is_unordered)
        return;

    server->completion.is_crowded = true;
    finding_raise(checker,
                  minor_if(checker->times_include_approval, at_request(call, RULE_CONCURRENCY)),
                  "With the call to %s, %lld were in flight at once, and the limit is %lld.",
                  call->name.data, (long long)in_flight, (long long)checker->settings->concurrency);
}

/* A log of finished calls, such as spans, shows what overlapped only by its times. */
static void check_overlap(struct checker *checker, const struct tracked_call *call,
                          struct interval interval)
{
    struct tracked_server *server = call->server;
    struct interval *intervals = server->completion.intervals;
    int64_t peak = 1;

    intervals[server->completion.interval_count++ % INTERVAL_COUNT] = interval;

    /* The most are in flight just after one of them starts. */
    for (size_t starter = 0; starter < INTERVAL_COUNT; starter++) {
        double moment = intervals[starter].start + 1e-6;
        int64_t count = 0;

        for (size_t index = 0;
             moment > interval.start && moment < interval.end && index < INTERVAL_COUNT; index++)
            count += intervals[index].start < moment && moment < intervals[index].end;

        peak = count > peak ? count : peak;
    }

    check_concurrency(checker, call, peak);
}

static void count_trigger(struct checker *checker, struct tracked_call *cause,
                          const struct tracked_call *call)
{
    int64_t limit = checker->settings->fan_out;
    struct bytes digest = checker->current->arguments_digest;

    if (cause->triggered > limit)
        return;

    buffer_set(&checker->text, call->name);
    buffer_add(&checker->text, digest.data ? digest : checker->current->params_digest);

    struct bytes key = memo_key(checker, call->server, cause->number, buffer_bytes(&checker->text));

    if (memo_put(checker, MEMO_TRIGGERED, key, NULL) && ++cause->triggered > limit)
        finding_raise(checker, at_request(cause, RULE_FAN_OUT),
                      "The result of %s triggered more than %lld different calls; the next was "
                      "call %lld, to %s.",
                      cause->name.data, (long long)limit, (long long)call->number, call->name.data);
}

/* An audit gives one result's id to every tool that takes one, as no agent would. */
static void check_fan_out(struct checker *checker, const struct tracked_call *call)
{
    for (size_t index = 0; !checker->is_made_up && index < call->cause_count; index++) {
        struct tracked_call *cause = checker_call(checker, call->causes[index]);

        if (cause && call->fed_by >> index & 1)
            count_trigger(checker, cause, call);
    }
}

static void on_request(struct checker *checker, struct tracked_call *call)
{
    struct tracked_server *server = call->server;

    if (is_question(call)) {
        snprintf(server->completion.question, sizeof server->completion.question, "%s",
                 call->name.data);
        if (!server->completion.asking++)
            server->completion.asking_since = call->time;
    }

    if (!does_work(call))
        return;

    call->waited = waited_until(server, call->time);

    if (!checker_is_span(checker))
        check_concurrency(checker, call, checker->current->in_flight);

    check_fan_out(checker, call);
}

static void on_reply(struct checker *checker, struct tracked_call *call, enum outcome outcome)
{
    struct tracked_server *server = call->server;
    double duration = seconds_value(checker->current->duration);

    /* Whoever cancels a request stops waiting for it. */
    double wait = seconds_or(checker->current->cancelled_after, duration);

    if (is_question(call)) {
        if (server->completion.asking == 1)
            server->completion.waited = waited_until(server, call->time + wait);
        server->completion.asking--;
    }

    if (outcome == OUTCOME_CANCELLED)
        check_duration(checker, call, wait, "was cancelled after");
    else
        check_duration(checker, call, duration, "took");

    if (does_work(call) && checker_is_span(checker))
        check_overlap(checker, call, (struct interval){call->time, call->time + duration});

    /* A cancelled request owes no reply, but one that a child took never reached the server. */
    bool lacks_reply =
        outcome == OUTCOME_UNANSWERED || (outcome == OUTCOME_CANCELLED && taking_of(checker, call));

    for (size_t index = 0; lacks_reply && index < COUNT_OF(roundtrips); index++) {
        if (bytes_is(checker->current->method, roundtrips[index].method))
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
        struct tracked_call *call = open->oldest->value;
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
    if (step->type == STEP_GAP && step_is(step, "kind", "taken-input")) {
        struct bytes message = step_text(step, "message");

        memo_put(checker, MEMO_TAKEN_INPUT, memo_key(checker, NULL, 0, step_head(step)->at),
                 memo_pack(0, &message, 1));
    }

    if (checker->is_followed)
        check_open_calls(checker, seconds_or(checker->current->reply_time,
                                             seconds_value(step_head(step)->time)));
}

static void on_finish(struct checker *checker)
{
    /* Every long log forgets values, and nothing shows whether one of them came again. */
    if (checker->has_lost_causes && checker->memos[MEMO_ENDED_CALLS].count == checker->window)
        finding_unchecked(checker, minor_if(true, finding_at(NOWHERE, RULE_FAN_OUT)),
                          "A result is followed only into the next %zu calls.", checker->window);

    if (checker->is_cut && checker->open_calls.oldest)
        finding_unchecked(
            checker, at_request(checker->open_calls.oldest->value, SEVERAL_RULES),
            "The steps were cut short with calls still open, so their replies were not "
            "checked.");
}

const struct rule_group completion_group = {on_request, on_reply, on_step, on_finish};
