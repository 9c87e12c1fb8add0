#include "judge/policy/source.h"

#include "json/tree.h"

void refuse_changed_steps(struct step *run, const char *verb, struct error *error)
{
    const char *fault = NULL;

    if (step_has(run, "picked"))
        fault = "`pick` has left some out";
    else if (step_has(run, "redaction"))
        fault = "`redact` has changed their names";

    if (fault)
        error_set(error, "%.*s: cannot %s from these steps, since %s; give the recording",
                  BYTES_PRINTF(step_head(run)->run), verb, fault);
}

unsigned aspects_shown(struct step *end)
{
    json_t *coverage = step_tree(end, "coverage");
    unsigned shown = 0;

    for (enum aspect aspect = 0; aspect < ASPECT_COUNT; aspect++) {
        struct bytes extent = tree_get_text(coverage, aspect_names[aspect]);

        if (extent.data && !bytes_is(extent, extent_names[EXTENT_NONE]))
            shown |= 1U << aspect;
    }
    json_decref(coverage);
    return shown;
}

void warnings_tell(const struct warnings *warnings, const char *format, ...)
{
    struct error warning;
    va_list arguments;

    va_start(arguments, format);
    error_format(&warning, format, arguments);
    va_end(arguments);
    warnings->warn(warnings->listener, warning.message);
}
