#include "mcpsift/check.h"

#include "base/file.h"
#include "base/terminal.h"
#include "judge/policy.h"
#include "mcpsift/report.h"
#include "report/findings.h"
#include "report/rule_list.h"
#include "report/sarif/sarif.h"

/* Sits before the renderer, to learn the exit status. */
struct gate {
    struct sink sink;
    bool only_findings;
    bool has_failed;
};

static void gate_put(struct sink *sink, struct step *step)
{
    struct gate *gate = (struct gate *)sink;

    gate->has_failed |= step->type == STEP_FINDING && !step_is(step, "level", "note");

    if (!gate->only_findings || findings_include(step))
        sink_put(sink->next, step);
}

static struct sink *renderer_new(struct bytes format, FILE *out, struct error *error)
{
    if (bytes_is(format, "text"))
        return findings_text_new(out, error);

    if (bytes_is(format, "sarif"))
        return sarif_findings_new(out, error);

    return writer_new(out, false, error);
}

enum status check_run(const struct options *options, const char *format,
                      const struct words *operands, FILE *out, struct error *error)
{
    struct gate gate = {
        .sink = {.put = gate_put, .next = renderer_new(bytes_of(format), out, error)},
        .only_findings = bytes_is(bytes_of(format), "json"),
    };
    enum status status = pipeline_run(options, operands, REPORT_STAGES, &gate.sink, error);

    return status != STATUS_TROUBLE && gate.has_failed ? STATUS_REVIEW : status;
}

enum status check_list(const struct options *options, const char *format, FILE *out,
                       struct error *error)
{
    struct policy *policy = policy_load(options->context.policy, error);
    struct settings settings = {0};
    struct buffer text = {0};

    if (policy && settings_read(&settings, policy_user_document(policy), error)) {
        if (bytes_is(bytes_of(format), "json"))
            rule_list_write_json(&text, &settings);
        else
            rule_list_write_text(&text, &settings, terminal_takes_color(out));

        file_print(out, buffer_bytes(&text), error);
    }

    buffer_free(&text);
    settings_free(&settings);
    policy_free(policy);
    return error_is_set(error) ? STATUS_TROUBLE : STATUS_CLEAN;
}
