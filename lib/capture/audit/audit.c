#include "capture/audit/audit.h"

#include <stdlib.h>

#include "capture/process/program.h"
#include "capture/sandbox/copy.h"
#include "mcpsift/pipeline.h"

const char *audit_temporary_directory(struct arena *arena, struct error *error)
{
    const char *parent = getenv("TMPDIR");
    char *path = (char *)arena_printf(arena, "%s/mcpsift-XXXXXX", parent ? parent : "/tmp").data;

    if (mkdtemp(path))
        return program_real_path(arena, path);

    error_set_system(error, "cannot make %s", path);
    return NULL;
}

enum status audit_report(const struct audit_options *options, const struct audit_runs *runs,
                         FILE *stream, struct error *error)
{
    struct options analysis = options->analysis;
    enum status status = STATUS_TROUBLE;

    /* They are in the manifests, so that `report` says the same of these runs later. */
    analysis.context.expected_hosts = (struct words){0};
    analysis.input.right_from = runs->varied_from;

    pipeline_run(&analysis, &runs->paths, REPORT_STAGES,
                 report_new(&options->report, stream, &status, error), error);
    return error_is_set(error) ? STATUS_TROUBLE : status;
}

static enum status finish(const struct audit_options *options, struct audit_runs *runs,
                          FILE *stream, struct error *error)
{
    const struct capture_options *capture = &options->capture;

    if (!runs->paths.count) {
        error_set(error, "interrupted");
        return STATUS_TROUBLE;
    }

    enum status status = audit_report(options, runs, stream, error);

    if (capture->tell)
        capture->tell(
            capture->listener,
            arena_printf(&runs->arena, "the runs are in %s; they are not redacted", runs->directory)
                .data);

    return runs->interrupted && status == STATUS_CLEAN ? STATUS_INCONCLUSIVE : status;
}

enum status audit_run(const struct audit_options *given, FILE *stream, struct error *error)
{
    struct audit_options options = *given;
    struct audit_runs runs = {.listing = STATUS_INCONCLUSIVE};
    enum status status = STATUS_TROUBLE;
    bool temporary = !options.capture.output && options.capture.list;

    if (temporary)
        options.capture.output = audit_temporary_directory(&runs.arena, error);

    if (!error_is_set(error) && audit_record(&options, &runs, stream, error))
        status = options.capture.list ? runs.listing : finish(&options, &runs, stream, error);

    /* It stays only if a message points into it. */
    if (temporary && options.capture.output && !strstr(error->message, options.capture.output))
        copy_remove(options.capture.output);

    audit_runs_free(&runs);
    return status;
}
