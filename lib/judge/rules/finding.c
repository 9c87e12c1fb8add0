/* Findings, and gaps for what could not be checked, as steps. */
#include <stdarg.h>

#include "base/escape.h"
#include "base/memory.h"
#include "judge/rules/checker.h"

enum {
    CHAIN_LIMIT = 32,
};

struct site site_of_step(struct checker *checker)
{
    struct step *step = checker->step;
    struct site site = {
        .at = step_text(step, "at"),
        .server = step_text(step, "server"),
        .tool = step_text(step, "tool"),
        .time = step_real(step, "time", NAN),
        .call = step_integer(step, "call", 0),
    };
    const struct call *call = site.server.data ? NULL : checker_call(checker, site.call);

    if (call)
        site.server = call->server->label;

    return site;
}

struct site site_of_request(const struct call *call)
{
    return (struct site){
        .at = call->at,
        .server = call->server->label,
        .tool = call->kind == CALL_TOOL ? call->name : BYTES_ABSENT,
        .time = call->time,
        .call = call->number,
    };
}

struct site site_of_reply(struct checker *checker, const struct call *call)
{
    struct site site = site_of_request(call);

    if (step_has(checker->step, "reply_at"))
        site.at = step_text(checker->step, "reply_at");
    site.time = step_real(checker->step, "reply_time", site.time);
    return site;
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

static void set_site(struct step *step, struct site site)
{
    step_set_text(step, "server", site.server);
    step_set_text(step, "tool", site.tool);
    if (site.call > 0)
        step_set_integer(step, "call", site.call);
    step_set_text(step, "at", site.at);

    /* A double holds today's times to the microsecond. */
    if (site.time >= 0 && site.time < 9e9)
        step_set_seconds(step, "time", llround(site.time * 1e6) * 1000);
}

/* Follows each call's strongest cause, as far as the window reaches. */
static void set_chain(struct checker *checker, struct step *step, int64_t number)
{
    const struct call *chain[CHAIN_LIMIT];
    const struct call *call = checker_call(checker, number);
    size_t count = 0;
    enum grade grade = GRADE_OBSERVED;

    while (call && call->cause_count && count < CHAIN_LIMIT) {
        const struct call *cause = checker_call(checker, call->causes[0]);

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

void finding_raise(struct checker *checker, struct finding finding, const char *format, ...)
{
    const struct custom_rule *custom = finding.custom;
    enum level level = custom ? custom->level : checker->settings->levels[finding.rule];
    struct step *step = &checker->finding;
    va_list arguments;

    if (level == LEVEL_OFF)
        return;

    step_begin(step, STEP_FINDING, checker->run);
    step_set_string(step, "rule", custom ? custom->id : rule_catalog[finding.rule].id);
    step_set_string(step, "level", level_names[finding.is_minor ? LEVEL_NOTE : level]);

    va_start(arguments, format);
    set_message(step, format, arguments);
    va_end(arguments);

    set_site(step, finding.site);
    set_chain(checker, step, finding.site.call);
    step_set_text(step, "path", finding.path);
    step_set_text(step, "op", finding.op);
    step_set_text(step, "target", finding.target);
    if (finding.count > 1)
        step_set_integer(step, "count", finding.count);
    if (custom)
        step_set_string(step, "help", custom->description);
    step_set_string(step, "stage", "check");
    step_pack(&checker->found, step);
}

static void admit(struct checker *checker, const char *rule, struct site site, bool is_minor,
                  const char *format, va_list arguments) PRINTF_LIKE(5, 0);

static void admit(struct checker *checker, const char *rule, struct site site, bool is_minor,
                  const char *format, va_list arguments)
{
    const struct rule *built_in = rule_find(bytes_of(rule));
    enum level level = built_in ? checker->settings->levels[built_in - rule_catalog] : LEVEL_ERROR;
    struct step *step = &checker->finding;

    if (level == LEVEL_OFF)
        return;

    step_begin(step, STEP_GAP, checker->run);
    step_set_string(step, "kind", "unchecked");
    step_set_string(step, "rule", rule);
    set_message(step, format, arguments);

    /* Not a memo_key, since the caller may still need its own. */
    const uint64_t key[] = {(uintptr_t)rule, table_hash(site.server),
                            table_hash(step_json(step, "message"))};

    if (!memo_put(checker, MEMO_SAID, TABLE_KEY(key), NULL))
        return;

    /* A rule that gives only notes could not have failed the run either. */
    if (is_minor || level == LEVEL_NOTE)
        step_set_boolean(step, "minor", true);

    set_site(step, site);
    step_set_string(step, "stage", "check");
    step_pack(&checker->found, step);
}

void finding_admit(struct checker *checker, const char *rule, struct site site, const char *format,
                   ...)
{
    va_list arguments;

    va_start(arguments, format);
    admit(checker, rule, site, false, format, arguments);
    va_end(arguments);
}

void finding_remark(struct checker *checker, const char *rule, struct site site, const char *format,
                    ...)
{
    va_list arguments;

    va_start(arguments, format);
    admit(checker, rule, site, true, format, arguments);
    va_end(arguments);
}
