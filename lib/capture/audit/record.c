#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/terminal.h"
#include "capture/audit/audit.h"
#include "capture/audit/workspace.h"
#include "capture/drive.h"
#include "capture/plan/manifest.h"
#include "capture/process/diagnosis.h"
#include "capture/process/program.h"
#include "capture/process/signals.h"
#include "capture/sandbox/copy.h"
#include "capture/sandbox/decoys.h"

enum {
    DEFAULT_RUNS = 3,
};

/* Runs that differ in nothing. */
struct set {
    const char *prefix; /* of their directories */
    const char *varied; /* how they differ from the first set, or NULL */
    struct plan plan;
    struct permissions permissions;
};

struct audit {
    const struct audit_options *options;
    struct audit_runs *runs;
    FILE *stream;
    struct scrubber *scrubber;
    struct concealer *concealer;
    struct set sets[2];
    size_t set_count;
    long run_count; /* in each set */
    struct workspace workspace;
};

static bool check_options(const struct audit_options *options, const struct set *set,
                          struct error *error)
{
    bool confined = options->binds.count || options->read_only ||
                    bytes_starts(bytes_of(options->vary), "permission:");

    if (!set->plan.command.count && (confined || options->setup || options->no_sandbox))
        return error_set(error, "a server that is already running has no sandbox or set-up");
    if (options->no_sandbox && confined)
        return error_set(error, "--bind, --read-only and permissions need the sandbox");

    return !options->capture.list || !options->vary || error_set(error, "--list takes no --vary");
}

static bool open_set(struct audit *audit, const char *prefix, const char *varied,
                     struct error *error)
{
    const struct audit_options *options = audit->options;
    struct set *set = &audit->sets[audit->set_count++];

    *set = (struct set){prefix, .varied = varied};
    if (!plan_open(&set->plan, &options->capture, audit->scrubber, audit->concealer, error) ||
        !permissions_read(&set->permissions, options, error) || !check_options(options, set, error))
        return false;

    if (!set->plan.task) {
        set->plan.task = json_pack("{s[]}", "steps");
        if (!varied)
            plan_tell(&set->plan, "no tool is called unless you name it: see --list and --call");
    }
    return (!varied || vary_apply(varied, &set->plan, &set->permissions, error)) &&
           permissions_open(&set->permissions, options, &set->plan, error);
}

/* Whether a call would be repeated where it can do real harm, without the user's say. */
static bool needs_consent(const struct audit *audit)
{
    bool real = audit->options->no_sandbox || !audit->sets[0].plan.command.count;

    for (size_t index = 0; index < audit->set_count; index++)
        real |= permissions_have_real_effects(&audit->sets[index].permissions);
    return real && !audit->options->runs;
}

static void add_expected_hosts(const struct audit *audit, struct run *run)
{
    const struct words *hosts = &audit->options->analysis.context.expected_hosts;

    if (hosts->count)
        json_object_set_new(run_section(run, "context"), "expect_hosts", manifest_words(hosts));
}

static bool open_launch(struct audit *audit, struct set *set, struct launch *launch,
                        struct error *error)
{
    if (!set->plan.command.count)
        return launch_open_here(launch, &set->plan, false, error);

    return workspace_open_run(&audit->workspace, &set->plan, &set->permissions, launch, error);
}

static void discard_run(struct audit *audit, const char *name, const struct error *failure,
                        struct error *error)
{
    copy_remove(program_path(&audit->runs->arena, audit->workspace.output, name));

    /* After an interrupt, the runs before this one are still reported. */
    if (!signals_interrupted() || !audit->runs->paths.count)
        error_set(error, "%s", failure->message);
}

/* False if there is no point in another run like it. */
static bool record_one(struct audit *audit, struct set *set, long number, struct error *error)
{
    struct plan *plan = &set->plan;
    struct arena *arena = &audit->runs->arena;
    const char *name = arena_printf(arena, "%s%ld", set->prefix, number).data;
    const char *path = arena_printf(arena, "%s/%s", audit->runs->directory, name).data;
    struct launch launch = {0};
    struct run run = {0};
    struct drive drive = {plan, &launch, &run, .only_read_only = needs_consent(audit)};
    struct error failure = {0};

    terminal_progress(arena_printf(arena, "recording %s of %ld", name, audit->run_count));
    if (open_launch(audit, set, &launch, &failure) &&
        run_open(&run, path, plan->scrubber, plan->size_limit, &failure) == RUN_CLAIMED &&
        (!audit->workspace.setup || run_share_setup(&run, &audit->workspace.setup_run, &failure))) {
        add_expected_hosts(audit, &run);
        tree_set_text(run.manifest, "varied", bytes_of(set->varied));
        drive_record(&drive, &failure);
    }

    terminal_progress(BYTES(""));
    if (!error_is_set(&failure) && (plan->options->list || !drive.as_expected))
        concealer_read(audit->concealer, &run);

    if (error_is_set(&failure))
        discard_run(audit, name, &failure, error);
    else if (plan->options->list)
        audit->runs->listing = drive_print_list(&drive, audit->stream, error);
    else
        words_add(&audit->runs->paths, path);

    bool greeted = drive.contract != NULL;

    json_decref(drive.contract);
    run_free(&run);
    launch_free(&launch);
    return greeted && !error_is_set(error) && !signals_interrupted();
}

static bool prepare_workspace(struct audit *audit, struct set *set, struct error *error)
{
    struct workspace *workspace = &audit->workspace;

    if (!set->plan.command.count ||
        (set->varied && !bytes_starts(bytes_of(set->varied), "command:")))
        return true;

    workspace_free(workspace);
    workspace->plan = &set->plan;
    if (!workspace_prepare(workspace, &set->permissions, error))
        return false;

    if (workspace->bubblewrap)
        workspace_warn_of_unseen_paths(workspace, &set->permissions);
    return true;
}

static bool find_tools(struct audit *audit, struct error *error)
{
    struct workspace *workspace = &audit->workspace;
    struct plan *plan = &audit->sets[0].plan;

    return !plan->command.count ||
           ((workspace->strace = diagnosis_find_strace(&plan->arena, error)) &&
            (audit->options->no_sandbox ||
             (workspace->bubblewrap = diagnosis_find_bubblewrap(&plan->arena, error))));
}

/* Audits that start within one second each go on until a name is theirs. */
static const char *claim_dated_directory(struct arena *arena, struct error *error)
{
    char name[64];
    struct tm parts;

    strftime(name, sizeof name, "audit-%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &parts));

    const char *path = arena_copy(arena, bytes_of(name)).data;

    for (unsigned number = 2; mkdir(path, S_IRWXU) != 0 && errno == EEXIST; number++)
        path = arena_printf(arena, "%s-%u", name, number).data;

    return run_claim_directory(path, error) == RUN_CLAIMED ? path : NULL;
}

static const char *claim_output(struct audit *audit, struct error *error)
{
    const char *given = audit->options->capture.output;

    if (!given)
        return claim_dated_directory(&audit->runs->arena, error);

    return run_claim_directory(given, error) == RUN_CLAIMED ? given : NULL;
}

static void record_sets(struct audit *audit, struct error *error)
{
    const char *output = find_tools(audit, error) ? claim_output(audit, error) : NULL;

    if (!output)
        return;

    audit->runs->directory = output;

    audit->workspace.output = program_real_path(&audit->runs->arena, output);
    for (size_t index = 0; index < audit->set_count && !error_is_set(error); index++) {
        struct set *set = &audit->sets[index];
        bool going = !signals_interrupted() && prepare_workspace(audit, set, error);

        if (going && set->varied)
            audit->runs->varied_from = audit->runs->paths.count;
        for (long number = 1; going && number <= audit->run_count; number++)
            going = record_one(audit, set, number, error);
    }

    terminal_progress(BYTES(""));
    workspace_free(&audit->workspace);
    run_release_directory(output);
}

bool audit_record(const struct audit_options *options, struct audit_runs *runs, FILE *stream,
                  struct error *error)
{
    sigset_t mask = signals_hold();
    struct audit audit = {
        .options = options,
        .runs = runs,
        .stream = stream,
        .scrubber = scrubber_new(),
        .run_count = options->capture.list ? 1
                     : options->runs       ? options->runs
                                           : DEFAULT_RUNS,
        .workspace = {options, .decoys = decoys_invent()},
    };

    /* This also reads the policy, whose mistakes should not wait until every call has been made. */
    audit.concealer = concealer_new(&options->analysis, audit.scrubber, error);
    audit.workspace.policy = audit.concealer ? concealer_policy(audit.concealer) : NULL;
    if (audit.concealer && open_set(&audit, "run", NULL, error) &&
        (!options->vary || open_set(&audit, "varied", options->vary, error)))
        record_sets(&audit, error);

    runs->interrupted = signals_interrupted();
    concealer_apply_to_error(audit.concealer, error);

    for (size_t index = 0; index < audit.set_count; index++) {
        plan_close(&audit.sets[index].plan);
        permissions_free(&audit.sets[index].permissions);
    }
    json_decref(audit.workspace.decoys);
    concealer_free(audit.concealer);
    scrubber_free(audit.scrubber);
    signals_release(&mask);
    return !error_is_set(error);
}

void audit_runs_free(struct audit_runs *runs)
{
    free(runs->paths.items);
    arena_free(&runs->arena);
}
