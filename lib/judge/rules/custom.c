/* The user's `never` and `must_match` rules. */
#include "base/memory.h"
#include "judge/rules/checker.h"

/* A step that matched a trigger and awaits its response. */
struct trigger {
    struct location location;
    uint64_t position;
    uint64_t event;
    int64_t pending; /* an open call that began in time and may yet turn out to match, or zero */
};

struct watch {
    const struct custom_rule *rule;
    uint64_t bit;          /* in a call's `visited` */
    struct table triggers; /* oldest first; by call if the rule looks downstream */
};

struct watches {
    uint64_t events; /* steps so far, counting a request and its call once */
    double now;      /* no later step can have begun before this */
    double latest;
    struct watch items[CUSTOM_RULE_LIMIT];
    struct {
        int64_t *items;
        size_t count;
        size_t capacity;
    } unvisited;
    struct step server_step;
};

/* What the step in hand is, as a possible response. A call counts from when it began. */
struct response {
    struct tracked_call *call;
    uint64_t position;
    double time;
};

static struct watches *watches_of(struct checker *checker)
{
    if (checker->watches)
        return checker->watches;

    struct watches *watches = checker->watches = memory_new(sizeof *watches);

    watches->now = watches->latest = NAN;
    for (size_t index = 0; index < checker->settings->custom_count; index++)
        watches->items[index] =
            (struct watch){.rule = &checker->settings->custom[index], .bit = UINT64_C(1) << index};

    return watches;
}

/* An effect or a process names no server: it has that of its call, or else the run's only one. */
static struct step *server_step_of(struct checker *checker)
{
    struct step *server = &checker->watches->server_step;
    struct bytes label = location_of_step(checker).server;

    if (!label.data && checker->servers.count == 1)
        label = ((const struct tracked_server *)checker->servers.oldest->value)->label;

    step_begin(server, STEP_SERVER, checker->run);
    step_set_text(server, "server", label);
    return server;
}

/* Without a type, a selector is about what happened and not about what was declared. */
static bool matches(struct checker *checker, const struct custom_rule *rule,
                    struct selector *selector)
{
    enum step_type type = checker->step->type;
    bool happened = type == STEP_CALL || type == STEP_NOTIFY || type == STEP_EFFECT;

    if (!happened && !selector_has(selector, "type"))
        return false;

    bool lacks_server = selector_has(selector, "server") && !step_head(checker->step)->server.data;
    enum pattern_result result =
        lacks_server ? selector_test_within(selector, checker->step, server_step_of(checker))
                     : selector_test(selector, checker->step);

    if (result == PATTERN_GAVE_UP)
        finding_unchecked(checker,
                          (struct finding){.custom = rule, .location = location_of_step(checker)},
                          "The rule's pattern went past the limit on matching.");

    return result == PATTERN_MATCH;
}

static bool needs_reply(const struct selector *selector)
{
    return selector_has(selector, "outcome") || selector_has(selector, "match");
}

/* A request stands for its call, if the selector asks nothing about how the call ends. */
static bool matches_early(struct checker *checker, const struct custom_rule *rule,
                          struct selector *selector)
{
    bool found = matches(checker, rule, selector);

    if (!found && checker->step->type == STEP_REQUEST && !needs_reply(selector)) {
        step_set_type(checker->step, STEP_CALL);
        found = matches(checker, rule, selector);
        step_set_type(checker->step, STEP_REQUEST);
    }

    return found;
}

static void raise_never(struct checker *checker, const struct custom_rule *rule)
{
    static const char *const naming_fields[] = {"target", "tool", "method", "program", "kind"};
    struct step *step = checker->step;
    struct bytes op = bytes_of(operation_names[step_effect(step)->op]);
    struct bytes name = BYTES_ABSENT;

    for (size_t index = 0; index < COUNT_OF(naming_fields) && !name.data; index++)
        name = step_text(step, naming_fields[index]);

    const struct finding finding = {
        .custom = rule,
        .location = location_of_step(checker),
        .op = op,
        .target = step_effect(step)->target,
    };

    finding_raise(checker, finding, "The policy forbids this %s%s%.*s%s%.*s.",
                  step_type_names[step->type == STEP_REQUEST ? STEP_CALL : step->type],
                  name.size ? ": " : "", BYTES_PRINTF(op), op.size ? " " : "", BYTES_PRINTF(name));
}

static void check_never(struct checker *checker, const struct watch *watch,
                        struct tracked_call *call)
{
    enum step_type type = checker->step->type;
    bool is_call = call && (type == STEP_REQUEST || type == STEP_CALL);

    if ((is_call && call->visited & watch->bit) ||
        !matches_early(checker, watch->rule, watch->rule->trigger))
        return;

    if (is_call)
        call->visited |= watch->bit;
    raise_never(checker, watch->rule);
}

/* Gives up on the oldest trigger. `when` ends the sentence. */
static void raise_unmatched(struct checker *checker, struct watch *watch, const char *when,
                            bool is_minor)
{
    struct trigger *trigger = table_remove(&watch->triggers, watch->triggers.oldest);
    struct bytes tool = trigger->location.tool;

    finding_raise(checker,
                  (struct finding){
                      .custom = watch->rule, .location = trigger->location, .is_minor = is_minor},
                  "No %sresponse followed this %s%.*s %s.",
                  watch->rule->downstream ? "downstream " : "", tool.size ? "step of " : "step",
                  BYTES_PRINTF(tool), when);
    free(trigger);
}

static void raise_late(struct checker *checker, struct watch *watch, double limit, const char *unit)
{
    buffer_clear(&checker->text);
    buffer_printf(&checker->text, "within %.10g %s", limit, unit);
    raise_unmatched(checker, watch, buffer_string(&checker->text), false);
}

static bool is_too_late(const struct custom_rule *rule, const struct trigger *trigger, double time)
{
    /* Half a microsecond is what a double loses of today's times. */
    return rule->within_seconds > 0 && time - trigger->location.time > rule->within_seconds + 5e-7;
}

static bool may_yet_be_answered(struct checker *checker, const struct watch *watch,
                                struct trigger *trigger)
{
    if (!needs_reply(watch->rule->response))
        return false;

    if (trigger->pending && table_find(&checker->open_calls, TABLE_KEY(trigger->pending)))
        return true;

    TABLE_EACH (entry, &checker->open_calls) {
        const struct tracked_call *call = entry->value;

        if (call->begun > trigger->position && !is_too_late(watch->rule, trigger, call->time)) {
            trigger->pending = call->number;
            return true;
        }
    }

    return false;
}

static void expire_triggers(struct checker *checker, struct watch *watch)
{
    const struct watches *watches = checker->watches;
    const struct custom_rule *rule = watch->rule;
    uint64_t steps = rule->within_steps            ? (uint64_t)rule->within_steps
                     : checker->window_is_deadline ? checker->window
                                                   : UINT64_MAX;

    while (watch->triggers.oldest) {
        struct trigger *trigger = watch->triggers.oldest->value;

        if (is_too_late(rule, trigger, watches->now) &&
            !may_yet_be_answered(checker, watch, trigger))
            raise_late(checker, watch, rule->within_seconds, "s");
        else if (watches->events - trigger->event >= steps)
            raise_late(checker, watch, (double)steps, steps == 1 ? "step" : "steps");
        else if (watch->triggers.count > checker->window)
            raise_late(checker, watch, (double)checker->window, "steps, which is the window");
        else
            break;
    }
}

static void settle(struct watch *watch, struct table_entry *entry, const struct response *response)
{
    const struct trigger *trigger = entry->value;

    if (trigger->position < response->position &&
        !is_too_late(watch->rule, trigger, response->time))
        free(table_remove(&watch->triggers, entry));
}

static void settle_all(struct watch *watch, const struct response *response)
{
    for (struct table_entry *entry = watch->triggers.oldest, *next; entry; entry = next) {
        const struct trigger *trigger = entry->value;

        if (trigger->position >= response->position)
            break;

        next = entry->newer;
        settle(watch, entry, response);
    }
}

/* The causes of a call are searched once, unless a trigger turns up among them later. */
static void settle_upstream(struct checker *checker, struct watch *watch,
                            const struct response *response)
{
    struct watches *watches = checker->watches;

    watches->unvisited.count = 0;
    if (response->call)
        LIST_ADD(&watches->unvisited, response->call->number);

    while (watches->unvisited.count) {
        int64_t number = watches->unvisited.items[--watches->unvisited.count];
        struct table_entry *entry = table_find(&watch->triggers, TABLE_KEY(number));
        struct tracked_call *call = checker_call(checker, number);

        if (entry)
            settle(watch, entry, response);

        if (!call || call->visited & watch->bit)
            continue;

        /* The response is left unmarked, as it is often the next trigger. */
        if (call != response->call)
            call->visited |= watch->bit;

        for (size_t index = 0; index < call->cause_count; index++)
            LIST_ADD(&watches->unvisited, call->causes[index]);
    }
}

/* Whatever is downstream of a call is open, or ended after that call began. */
static void forget_searches(struct checker *checker, const struct tracked_call *upstream,
                            uint64_t bit)
{
    TABLE_EACH (entry, &checker->open_calls)
        ((struct tracked_call *)entry->value)->visited &= ~bit;

    for (struct table_entry *entry = checker->memos[MEMO_ENDED_CALLS].newest; entry;
         entry = entry->older) {
        struct tracked_call *call = entry->value;

        if (call->ended < upstream->begun)
            break;
        call->visited &= ~bit;
    }
}

static void add_trigger(struct checker *checker, struct watch *watch,
                        const struct tracked_call *call)
{
    const struct custom_rule *rule = watch->rule;
    struct location location = call && checker->step->type == STEP_CALL
                                   ? location_of_reply(checker, call)
                                   : location_of_step(checker);
    int64_t key = rule->downstream ? location.call : (int64_t)checker->position;

    if (rule->downstream && !call) {
        finding_unchecked(
            checker, (struct finding){.custom = rule, .location = location},
            "A trigger belongs to no call, so nothing can be shown to be downstream.");
        return;
    }

    if (rule->within_seconds > 0 && isnan(location.time))
        finding_unchecked(checker, (struct finding){.custom = rule, .location = location},
                          "A trigger has no time, so a response counts however late it is.");

    if (table_find(&watch->triggers, TABLE_KEY(key)))
        return;

    if (rule->downstream && call && call->visited & watch->bit)
        forget_searches(checker, call, watch->bit);

    struct trigger *trigger = location_keep(sizeof *trigger, location);

    trigger->position = checker->position;
    trigger->event = checker->watches->events;
    table_put(&watch->triggers, TABLE_KEY(key))->value = trigger;
}

static void watch_step(struct checker *checker, struct watch *watch,
                       const struct response *response)
{
    const struct custom_rule *rule = watch->rule;

    if (checker->is_picked) {
        finding_unchecked(
            checker, (struct finding){.custom = rule, .location = NOWHERE},
            "The steps were picked from a longer stream, which may hold the responses.");
        return;
    }

    if (watch->triggers.count && matches_early(checker, rule, rule->response)) {
        if (rule->downstream)
            settle_upstream(checker, watch, response);
        else
            settle_all(watch, response);
    }

    if (matches(checker, rule, rule->trigger))
        add_trigger(checker, watch, response->call);

    expire_triggers(checker, watch);
}

static void on_step(struct checker *checker, struct step *step)
{
    if (!checker->settings->custom_count)
        return;

    struct watches *watches = watches_of(checker);
    struct response response = {
        .call = checker_call(checker, step_head(step)->call),
        .position = checker->position,
        .time = seconds_value(step_head(step)->time),
    };

    if (step->type == STEP_CALL && response.call)
        response.position = response.call->begun;

    watches->events += step->type != STEP_REQUEST;
    watches->now = seconds_or(checker->current->reply_time, response.time);
    watches->latest = fmax(watches->latest, watches->now);

    /* Finished calls are logged in any order, so one that began in time may still come. */
    if (checker_is_span(checker) && !checker->is_followed)
        watches->now = NAN;

    for (size_t index = 0; index < checker->settings->custom_count; index++) {
        struct watch *watch = &watches->items[index];

        if (watch->rule->level == LEVEL_OFF)
            continue;

        if (watch->rule->response)
            watch_step(checker, watch, &response);
        else
            check_never(checker, watch, response.call);
    }
}

static void on_finish(struct checker *checker)
{
    struct watches *watches = checker->watches;

    if (!watches)
        return;

    for (size_t index = 0; index < checker->settings->custom_count; index++) {
        struct watch *watch = &watches->items[index];

        while (watch->triggers.oldest && !checker->is_cut &&
               is_too_late(watch->rule, watch->triggers.oldest->value, watches->latest))
            raise_late(checker, watch, watch->rule->within_seconds, "s");

        while (watch->triggers.oldest)
            raise_unmatched(checker, watch,
                            checker->is_cut ? "before the steps were cut short"
                                            : "before the recording ended",
                            checker->is_cut);

        table_free(&watch->triggers, NULL);
    }

    step_free(&watches->server_step);
    free(watches->unvisited.items);
    free(watches);
}

const struct rule_group custom_group = {.step = on_step, .finish = on_finish};
