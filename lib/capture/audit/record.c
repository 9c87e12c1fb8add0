/* Records the runs of an audit, and lets those that share nothing wait side by side. */
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/moment.h"
#include "base/terminal.h"
#include "capture/audit/audit.h"
#include "capture/audit/workspace.h"
#include "capture/drive.h"
#include "capture/plan/manifest.h"
#include "capture/process/launch.h"
#include "capture/process/program.h"
#include "capture/process/system.h"
#include "capture/sandbox/decoys.h"
#include "capture/sandbox/directory.h"
#include "capture/task/task.h"

/* A run of an audit. Once played, it waits for late behaviour in a thread of its own. */
struct open_run {
    const char *name;
    const char *copies; /* where its copies were set aside, or NULL */
    struct launch launch;
    struct run run;
    struct drive drive;
    struct error failure;

    double deadline;
    pthread_t thread;
    bool has_thread;
    atomic_bool has_ended;
};

static void *linger(void *state)
{
    struct open_run *open = state;

    drive_linger(&open->drive);
    open->has_ended = true;
    return NULL;
}

/* Starts the wait, and returns at once. */
static void open_run_linger(struct open_run *open)
{
    open->deadline = moment_steady() + open->drive.plan->settle;
    open->has_thread = pthread_create(&open->thread, NULL, linger, open) == 0;
    if (!open->has_thread)
        linger(open);
}

/* Returns when its server has been ended. A terminal shows how long that will take. */
static void open_run_await(struct open_run *open, struct arena *arena)
{
    double shown = 0;

    while (open->deadline > moment_steady() && !open->has_ended) {
        double left = ceil(open->deadline - moment_steady());

        if (left != shown)
            terminal_progress(
                arena_printf(arena, "%s: waiting %.0f s for late behaviour", open->name, left));
        shown = left;
        clock_nap(CLOCK_TICK_MILLISECONDS);
    }

    if (open->has_thread)
        pthread_join(open->thread, NULL);
}

/* The runs of an audit */

enum {
    DEFAULT_RUNS = 3,
    OPEN_RUN_LIMIT = 4,
};

struct audit {
    const struct audit_options *options;
    struct audit_runs *runs;
    FILE *stream;
    struct set sets[2];
    size_t set_count;
    bool is_sealed_off; /* nothing that a server does outlasts its run */
    long run_count;     /* in each set */
    struct workspace workspace;

    /* The oldest first. */
    struct open_run *open[OPEN_RUN_LIMIT];
    size_t open_count;
};

static bool has_real_effects(const struct audit *audit)
{
    bool real = audit->options->no_sandbox || !audit->sets[0].plan.command.count;

    for (size_t index = 0; index < audit->set_count; index++)
        real |= set_has_real_effects(&audit->sets[index]);
    return real;
}

/* Calls are made up only where nothing that they do is real. */
static bool choose_tasks(struct audit *audit, struct error *error)
{
    const struct audit_options *options = audit->options;
    bool has_own_task = options->capture.task || options->capture.calls.count;

    audit->is_sealed_off = !has_real_effects(audit);
    for (size_t index = 0; index < audit->set_count; index++)
        audit->is_sealed_off = audit->is_sealed_off && !set_binds_a_socket(&audit->sets[index]);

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
    return !options->vary || is_whole || set_vary_task(&audit->sets[1], error);
}

/* The second set plays what the first settled on, and makes up calls only for what is new. */
static bool inherit_task(struct audit *audit, struct set *set, struct error *error)
{
    if (!set->varied || !set->plan.is_incomplete)
        return true;

    json_decref(set->plan.task);
    set->plan.task = json_deep_copy(audit->sets[0].plan.task);
    return set_vary_task(set, error);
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
        open_run_await(open, &audit->runs->arena);
        drive_finish(drive, &open->failure);
    }
    terminal_progress(BYTES(""));

    if (!error_is_set(&open->failure) && !is_list && open->launch.strace)
        workspace_describe_code(&audit->workspace, &open->run, &open->failure);

    if (!error_is_set(&open->failure) && (is_list || !drive->as_expected))
        concealer_read(drive->plan->concealer, &open->run);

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

/*
 * The first run makes up the steps that the task lacks. From then on it is a task like any
 * other.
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
    const struct words *hosts = &audit->options->analysis.context.expected_hosts;
    const char *path =
        arena_printf(&audit->runs->arena, "%s/%s", audit->runs->directory, open->name).data;

    terminal_progress(
        arena_printf(&audit->runs->arena, "%s: starting the server", open->drive.progress));

    bool is_open = plan->command.count
                       ? workspace_open_run(workspace, set, &open->launch, &open->failure)
                       : plan_launch_here(plan, &open->launch, false, &open->failure);

    if (!is_open ||
        run_open(&open->run, path, plan->scrubber, plan->size_limit, &open->failure) !=
            RUN_CLAIMED ||
        (workspace->setup && !run_share_setup(&open->run, &workspace->setup_run, &open->failure)))
        return;

    if (hosts->count)
        json_object_set_new(run_section(&open->run, "context"), "expect_hosts",
                            manifest_words(hosts));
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

    open->name = arena_printf(arena, "%s%ld", set->varied ? "varied" : "run", number).data;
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
    struct scrubber *scrubber = scrubber_new();

    /* This also reads the policy, whose mistakes should not wait until every call has been made. */
    struct concealer *concealer = concealer_new(&options->analysis, scrubber, error);
    struct audit audit = {
        .options = options,
        .runs = runs,
        .stream = stream,
        .sets[1].varied = options->vary,
        .run_count = options->capture.list ? 1
                     : options->runs       ? options->runs
                                           : DEFAULT_RUNS,
        .workspace = {options},
    };

    while (!error_is_set(error) && audit.set_count < (options->vary ? 2 : 1))
        set_open(&audit.sets[audit.set_count++], options, scrubber, concealer, error);
    if (!error_is_set(error) && choose_tasks(&audit, error))
        record_sets(&audit, error);

    runs->interrupted = signals_interrupted();
    concealer_apply_to_error(concealer, error);

    for (size_t index = 0; index < audit.set_count; index++)
        set_close(&audit.sets[index]);
    json_decref(audit.workspace.decoys);
    concealer_free(concealer);
    scrubber_free(scrubber);
    signals_release(&mask);
    return !error_is_set(error);
}

void audit_runs_free(struct audit_runs *runs)
{
    free(runs->paths.items);
    arena_free(&runs->arena);
}
