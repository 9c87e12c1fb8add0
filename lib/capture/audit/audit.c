#include "capture/audit/audit.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "capture/process/program.h"
#include "capture/sandbox/copy.h"
#include "judge/policy.h"

const char *audit_temporary_directory(struct arena *arena, struct error *error)
{
    const char *parent = getenv("TMPDIR");
    char *path = (char *)arena_printf(arena, "%s/mcpsift-XXXXXX", parent ? parent : "/tmp").data;

    if (mkdtemp(path))
        return program_real_path(arena, path);

    error_set_system(error, "cannot make %s", path);
    return NULL;
}

static const char *dated_directory(struct arena *arena)
{
    char name[64];
    struct tm parts;

    strftime(name, sizeof name, "audit-%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &parts));
    const char *path = arena_copy(arena, bytes_of(name)).data;

    for (unsigned number = 2; access(path, F_OK) == 0; number++)
        path = arena_printf(arena, "%s-%u", name, number).data;
    return path;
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

/* A mistake in the policy should not wait until every call has been made. */
static bool check_policy(const struct audit_options *options, struct error *error)
{
    struct policy *policy = policy_load(options->analysis.context.policy, error);

    if (policy)
        policy_free(policy);
    return policy != NULL;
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
            arena_printf(&runs->arena, "the runs are in %s; they are not redacted", capture->output)
                .data);

    return runs->interrupted && status == STATUS_CLEAN ? STATUS_INCONCLUSIVE : status;
}

enum status audit_run(const struct audit_options *given, FILE *stream, struct error *error)
{
    struct audit_options options = *given;
    struct audit_runs runs = {0};
    enum status status = STATUS_TROUBLE;
    bool temporary = !options.capture.output && options.capture.list;

    if (temporary)
        options.capture.output = audit_temporary_directory(&runs.arena, error);
    else if (!options.capture.output)
        options.capture.output = dated_directory(&runs.arena);

    if (options.capture.output && check_policy(&options, error) &&
        audit_record(&options, &runs, stream, error))
        status = options.capture.list ? STATUS_CLEAN : finish(&options, &runs, stream, error);

    /* It stays only if a message points into it. */
    if (temporary && options.capture.output && !strstr(error->message, options.capture.output))
        copy_remove(options.capture.output);

    audit_runs_free(&runs);
    return status;
}
