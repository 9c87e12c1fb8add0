#include "mcpsift/pick.h"

#include "base/escape.h"
#include "mcpsift/pipeline.h"
#include "step/picker.h"

/* Fills the selector, and says in `description` how to ask for the same again. */
static bool build_selector(struct selector *selector, const struct pick_options *pick,
                           struct buffer *description, struct error *error)
{
    if (pick->invert)
        buffer_add_string(description, " --invert");

    for (size_t index = 0; index < pick->count; index++) {
        const struct pick_criterion *criterion = &pick->criteria[index];

        for (size_t place = 0; place < criterion->values.count; place++) {
            struct bytes value = bytes_of(criterion->values.items[place]);

            if (!selector_add(selector, criterion->name, value, error))
                return false;

            buffer_printf(description, " --%s ", criterion->name);
            escape_shell(description, value);
        }
    }

    return true;
}

/* Findings exist only once the rules have run, which is not worth doing for other questions. */
static unsigned stages_for(const struct selector *selector, const struct buffer *description)
{
    bool about_findings = selector_has(selector, "rule") || selector_has(selector, "level") ||
                          bytes_contains(buffer_bytes(description), " --type finding");

    return about_findings ? STAGE_EFFECTS | STAGE_CAUSES | STAGE_CHECK : STAGE_EFFECTS;
}

enum status pick_run(const struct options *options, const struct pick_options *pick,
                     const struct words *operands, FILE *out, struct error *error)
{
    struct selector *selector = selector_new();
    struct buffer description = {0};
    enum status status = STATUS_TROUBLE;

    if (build_selector(selector, pick, &description, error)) {
        struct sink *writer = writer_new(out, options->input.follow, error);
        struct sink *picker = picker_new(selector, pick->invert,
                                         bytes_trim(buffer_bytes(&description)), writer, error);

        status = pipeline_run(options, operands, stages_for(selector, &description), picker, error);
    }

    buffer_free(&description);
    selector_free(selector);
    return status;
}
