/* Findings, and gaps for what could not be checked, as steps. */
#include <stdarg.h>

#include "base/memory.h"
#include "judge/rules/checker.h"

enum {
    CHAIN_LIMIT = 32,
};

struct location location_of_step(struct checker *checker)
{
    const struct step_head *head = step_head(checker->step);
    const struct tracked_call *call = head->server.data ? NULL : checker_call(checker, head->call);

    return (struct location){
        .at = head->at,
        .server = call ? call->server->label : head->server,
        .tool = head->tool,
        .time = seconds_value(head->time),
        .call = head->call,
    };
}

struct location location_of_request(const struct tracked_call *call)
{
    return (struct location){
        .at = call->at,
        .server = call->server->label,
        .tool = call->work == WORK_TOOL ? call->name : BYTES_ABSENT,
        .time = call->time,
        .call = call->number,
    };
}

struct location location_of_reply(struct checker *checker, const struct tracked_call *call)
{
    struct location location = location_of_request(call);

    if (checker->current->reply_at.data)
        location.at = checker->current->reply_at;
    location.time = seconds_or(checker->current->reply_time, location.time);
    return location;
}

void *location_keep(size_t size, struct location location)
{
    struct bytes texts[] = {location.at, location.server, location.tool};
    struct location *kept = memo_pack(size, texts, COUNT_OF(texts));

    *kept = (struct location){texts[0], texts[1], texts[2], location.time, location.call};
    return kept;
}

struct finding finding_at(struct location location, enum rule_code rule)
{
    return (struct finding){.rule = rule, .location = location};
}

struct finding at_step(struct checker *checker, enum rule_code rule)
{
    return finding_at(location_of_step(checker), rule);
}

struct finding at_request(const struct tracked_call *call, enum rule_code rule)
{
    return finding_at(location_of_request(call), rule);
}

struct finding at_reply(struct checker *checker, const struct tracked_call *call,
                        enum rule_code rule)
{
    return finding_at(location_of_reply(checker, call), rule);
}

struct finding minor_if(bool is_minor, struct finding finding)
{
    finding.is_minor = is_minor;
    return finding;
}

static void set_message(struct step *step, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

static void set_message(struct step *step, const char *format, va_list arguments)
{
    char *message = NULL;

    if (vasprintf(&message, format, arguments) < 0)
        message = NULL;

    step_set_string(step, "message", memory_require(message));
    free(message);
}

static void set_location(struct step *step, struct location location)
{
    step_set_text(step, "server", location.server);
    step_set_text(step, "tool", location.tool);
    if (location.call > 0)
        step_set_integer(step, "call", location.call);
    step_set_text(step, "at", location.at);

    /* A double holds today's times to the microsecond. */
    if (location.time >= 0 && location.time < 9e9)
        step_set_seconds(step, "time", llround(location.time * 1e6) * 1000);
}

/* Follows each call's strongest cause, as far as the window reaches. */
static void set_chain(struct checker *checker, struct step *step, int64_t number)
{
    const struct tracked_call *chain[CHAIN_LIMIT];
    const struct tracked_call *call = checker_call(checker, number);
    size_t count = 0;
    enum grade grade = GRADE_OBSERVED;

    while (call && call->cause_count && count < CHAIN_LIMIT) {
        const struct tracked_call *cause = checker_call(checker, call->causes[0]);

        if (cause) {
            chain[count++] = cause;
            grade = call->grade < grade ? call->grade : grade;
        }
        call = cause;
    }

    if (!count)
        return;

    json_t *numbers = json_array();
    json_t *names = json_array();

    while (count--) {
        json_array_append_new(numbers, json_integer(chain[count]->number));
        json_array_append_new(names, tree_string(chain[count]->name));
    }

    step_set_tree(step, "chain", numbers);
    step_set_tree(step, "chain_tools", names);
    step_set_string(step, "chain_grade", grade_names[grade]);
    json_decref(numbers);
    json_decref(names);
}

static enum level level_of(const struct checker *checker, const struct finding *finding)
{
    if (finding->custom)
        return finding->custom->level;

    return finding->rule == SEVERAL_RULES ? LEVEL_ERROR : checker->settings->levels[finding->rule];
}

static const char *id_of(const struct finding *finding)
{
    if (finding->custom)
        return finding->custom->id;

    return finding->rule == SEVERAL_RULES ? NULL : rule_catalog[finding->rule].id;
}

void finding_raise(struct checker *checker, struct finding finding, const char *format, ...)
{
    enum level level = level_of(checker, &finding);
    struct step *step = &checker->finding;
    va_list arguments;

    if (level == LEVEL_OFF)
        return;

    step_begin(step, STEP_FINDING, checker->run);
    step_set_string(step, "rule", id_of(&finding));
    step_set_string(step, "level", level_names[finding.is_minor ? LEVEL_NOTE : level]);

    va_start(arguments, format);
    set_message(step, format, arguments);
    va_end(arguments);

    set_location(step, finding.location);
    set_chain(checker, step, finding.location.call);
    step_set_text(step, "path", finding.path);
    step_set_text(step, "op", finding.op);
    step_set_text(step, "target", finding.target);
    if (finding.count > 1)
        step_set_integer(step, "count", finding.count);
    if (finding.custom)
        step_set_string(step, "help", finding.custom->description);
    step_set_string(step, "stage", "check");
    step_pack(&checker->found, step);
}

void finding_unchecked(struct checker *checker, struct finding finding, const char *format, ...)
{
    enum level level = level_of(checker, &finding);
    const char *rule = id_of(&finding);
    struct step *step = &checker->finding;
    va_list arguments;

    if (level == LEVEL_OFF)
        return;

    step_begin(step, STEP_GAP, checker->run);
    step_set_string(step, "kind", "unchecked");
    step_set_string(step, "rule", rule);

    va_start(arguments, format);
    set_message(step, format, arguments);
    va_end(arguments);

    /* Not a memo_key, since the caller may still need its own. */
    const uint64_t key[] = {(uintptr_t)rule, table_hash(finding.location.server),
                            table_hash(step_json(step, "message"))};

    if (!memo_put(checker, MEMO_SAID, TABLE_KEY(key), NULL))
        return;

    /* A rule that gives only notes could not have failed the run either. */
    if (finding.is_minor || level == LEVEL_NOTE)
        step_set_boolean(step, "minor", true);

    set_location(step, finding.location);
    step_set_string(step, "stage", "check");
    step_pack(&checker->found, step);
}
