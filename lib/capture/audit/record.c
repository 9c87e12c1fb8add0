#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/terminal.h"
#include "capture/audit/audit.h"
#include "capture/audit/open_run.h"
#include "capture/audit/workspace.h"
#include "capture/plan/manifest.h"
#include "capture/process/diagnosis.h"
#include "capture/process/program.h"
#include "capture/process/signals.h"
#include "capture/sandbox/copy.h"
#include "capture/sandbox/decoys.h"
#include "capture/sandbox/walk.h"
#include "capture/task/task.h"

enum {
    DEFAULT_RUNS = 3,
    OPEN_RUN_LIMIT = 4,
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
    bool is_sealed_off; /* nothing that a server does outlasts its run */
    long run_count;     /* in each set */
    struct workspace workspace;

    /* The oldest first. */
    struct open_run *open[OPEN_RUN_LIMIT];
    size_t open_count;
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

    return (!varied || vary_apply(varied, &set->plan, &set->permissions, error)) &&
           permissions_open(&set->permissions, options, &set->plan, error);
}

static bool has_real_effects(const struct audit *audit)
{
    bool real = audit->options->no_sandbox || !audit->sets[0].plan.command.count;

    for (size_t index = 0; index < audit->set_count; index++)
        real |= permissions_have_real_effects(&audit->sets[index].permissions);
    return real;
}

static enum walk_answer stop_at_socket(void *found, const char *path, const struct stat *status)
{
    (void)path;
    *(bool *)found |= S_ISSOCK(status->st_mode);
    return *(bool *)found ? WALK_STOP : WALK_ON;
}

/* What lies behind a socket is outside the sandbox. */
static bool binds_a_socket(struct audit *audit)
{
    bool found = false;

    for (size_t set = 0; set < audit->set_count; set++) {
        const struct words *binds = &audit->sets[set].permissions.binds;

        for (size_t index = 0; index < binds->count; index++) {
            const char *real = program_real_path(&audit->runs->arena, binds->items[index]);
            struct error unreadable = {0};

            if (real)
                walk_tree(real, stop_at_socket, &found, &unreadable);
            found |= error_is_set(&unreadable);
        }
    }
    return found;
}

/* Calls are made up only where nothing that they do is real. */
static bool choose_tasks(struct audit *audit, struct error *error)
{
    const struct audit_options *options = audit->options;
    bool has_own_task = options->capture.task || options->capture.calls.count;

    audit->is_sealed_off = !has_real_effects(audit) && !binds_a_socket(audit);

    bool is_whole = (!has_own_task || options->complete) && audit->is_sealed_off;

    if (options->complete && !is_whole)
        return error_set(error, "--complete makes up calls, and here their effects would be real; "
                                "see --list, and name each call");
    if (!is_whole && !audit->sets[0].plan.task)
        plan_tell(&audit->sets[0].plan, "effects here are real, so no tool is called unless you "
                                        "name it: see --list and --call");

    for (size_t index = 0; index < audit->set_count; index++) {
        struct plan *plan = &audit->sets[index].plan;

        if (is_whole)
            plan_call_everything(plan);
        else if (!plan->task)
            plan->task = json_pack("{s[]}", "steps");

        plan->has_sample_project =
            !plan->project && (is_whole || task_has_made_up_steps(plan->task));
    }
    return !options->vary || is_whole || vary_task(options->vary, &audit->sets[1].plan, error);
}

/* The second set plays what the first settled on, and makes up calls only for what is new. */
static bool inherit_task(struct audit *audit, struct set *set, struct error *error)
{
    if (!set->varied || !set->plan.is_incomplete)
        return true;

    json_decref(set->plan.task);
    set->plan.task = json_deep_copy(audit->sets[0].plan.task);
    return vary_task(set->varied, &set->plan, error);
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

static void finish_oldest_run(struct audit *audit, struct error *error)
{
    struct open_run *open = audit->open[0];
    struct drive *drive = &open->drive;
    bool is_list = drive->plan->options->list;

    for (size_t index = 1; index < audit->open_count; index++)
        audit->open[index - 1] = audit->open[index];
    audit->open_count--;

    if (drive->session) {
        open_run_await(open);
        drive_finish(drive, &open->failure);
    }
    terminal_progress(BYTES(""));

    if (!error_is_set(&open->failure) && !is_list && open->launch.strace)
        workspace_describe_code(&audit->workspace, &open->run, &open->failure);

    if (!error_is_set(&open->failure) && (is_list || !drive->as_expected))
        concealer_read(audit->concealer, &open->run);

    if (error_is_set(&open->failure))
        discard_run(audit, open->name, &open->failure, error);
    else if (is_list)
        audit->runs->listing = drive_print_list(drive, audit->stream, error);
    else
        words_add(&audit->runs->paths,
                  arena_copy(&audit->runs->arena, bytes_of(open->run.path)).data);

    if (open->copies)
        copy_remove(open->copies);
    json_decref(drive->contract);
    run_free(&open->run);
    launch_free(&open->launch);
    free(open);
}

/* The first run makes up the steps that the task lacks. From then on it is a task like any other.
 */
static void settle_task(struct audit *audit, struct set *set, struct open_run *open)
{
    struct workspace *workspace = &audit->workspace;
    const char *name = set->varied ? "../varied-task.json" : "../task.json";
    struct project project;

    project_open(&project, workspace_path(workspace, "start/project"), workspace->project,
                 &workspace->context);
    open->drive.project = &project;
    drive_play(&open->drive, &open->failure);
    open->drive.project = NULL;
    project_free(&project);

    set->plan.is_incomplete = false;
    if (open->drive.contract && !error_is_set(&open->failure))
        run_write(&open->run, name, set->plan.task, &open->failure);
}

static void play(struct audit *audit, struct set *set, struct open_run *open)
{
    struct plan *plan = &set->plan;
    struct workspace *workspace = &audit->workspace;
    const char *path =
        arena_printf(&audit->runs->arena, "%s/%s", audit->runs->directory, open->name).data;

    terminal_progress(
        arena_printf(&audit->runs->arena, "%s: starting the server", open->drive.progress));
    if (!open_launch(audit, set, &open->launch, &open->failure) ||
        run_open(&open->run, path, plan->scrubber, plan->size_limit, &open->failure) !=
            RUN_CLAIMED ||
        (workspace->setup && !run_share_setup(&open->run, &workspace->setup_run, &open->failure)))
        return;

    add_expected_hosts(audit, &open->run);
    tree_set_text(open->run.manifest, "varied", bytes_of(set->varied));
    if (plan->is_incomplete)
        settle_task(audit, set, open);
    else
        drive_play(&open->drive, &open->failure);

    /* Servers that share nothing can wait side by side. */
    if (open->drive.contract && audit->is_sealed_off)
        open->copies = workspace_set_aside(workspace, open->name);
    open_run_linger(open);
}

/* False if there is no point in another run like it. */
static bool record_one(struct audit *audit, struct set *set, long number, struct error *error)
{
    struct arena *arena = &audit->runs->arena;
    struct open_run *open = audit->open[audit->open_count++] = memory_new(sizeof *open);

    open->name = arena_printf(arena, "%s%ld", set->prefix, number).data;
    open->drive = (struct drive){
        &set->plan,
        &open->launch,
        &open->run,
        .only_read_only = has_real_effects(audit) && !audit->options->runs,
        .ends_by_signal = task_ends_by_signal(set->plan.task, number),
        .requires_all = audit->options->require_all,
        .progress = arena_printf(arena, "%s of %ld", open->name, audit->run_count).data,
    };
    play(audit, set, open);

    bool goes_on = open->drive.contract && !error_is_set(&open->failure);
    size_t kept = open->copies ? OPEN_RUN_LIMIT - 1 : 0;

    while (audit->open_count > kept || (audit->open_count && audit->open[0]->has_ended))
        finish_oldest_run(audit, error);

    return goes_on && !error_is_set(error) && !signals_interrupted();
}

static bool prepare_workspace(struct audit *audit, struct set *set, struct error *error)
{
    struct workspace *workspace = &audit->workspace;

    if (!set->plan.command.count ||
        (set->varied && !bytes_starts(bytes_of(set->varied), "command:")))
        return true;

    workspace_free(workspace);
    workspace->plan = &set->plan;
    workspace->decoys = workspace->decoys ? workspace->decoys : decoys_invent();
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

const char *audit_claim_output(const char *given, struct arena *arena, struct error *error)
{
    if (!given)
        return claim_dated_directory(arena, error);

    return run_claim_directory(given, error) == RUN_CLAIMED ? given : NULL;
}

static void record_sets(struct audit *audit, struct error *error)
{
    const char *given = audit->options->capture.output;
    const char *output =
        find_tools(audit, error) ? audit_claim_output(given, &audit->runs->arena, error) : NULL;

    if (!output)
        return;

    audit->runs->directory = output;

    audit->workspace.output = program_real_path(&audit->runs->arena, output);
    for (size_t index = 0; index < audit->set_count && !error_is_set(error); index++) {
        struct set *set = &audit->sets[index];
        bool going = !signals_interrupted() && inherit_task(audit, set, error) &&
                     prepare_workspace(audit, set, error);

        if (going && set->varied)
            audit->runs->varied_from = audit->runs->paths.count;
        for (long number = 1; going && number <= audit->run_count; number++)
            going = record_one(audit, set, number, error);
        while (audit->open_count)
            finish_oldest_run(audit, error);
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
        .workspace = {options},
    };

    /* This also reads the policy, whose mistakes should not wait until every call has been made. */
    audit.concealer = concealer_new(&options->analysis, audit.scrubber, error);
    audit.workspace.policy = audit.concealer ? concealer_policy(audit.concealer) : NULL;
    if (audit.concealer && open_set(&audit, "run", NULL, error) &&
        (!options->vary || open_set(&audit, "varied", options->vary, error)) &&
        choose_tasks(&audit, error))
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
