#include <errno.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/drive.h"
#include "capture/plan/manifest.h"
#include "capture/process/program.h"
#include "capture/process/system.h"
#include "capture/task/task.h"
#include "capture/wrap.h"

struct recorder {
    const struct record_options *options;
    struct plan plan;
    struct launch launch;
    struct run run;
    sigset_t mask;
    int fatal_signal;
};

static bool check_options(const struct recorder *recorder, struct error *error)
{
    const struct plan *plan = &recorder->plan;
    const char *listen = recorder->options->listen;

    if (!plan->options->output)
        return error_set(error, "name the run directory with -o");
    if (listen && (!plan->url || plan->task))
        return error_set(error, "--listen needs --url, and takes no task");

    return !plan->url || listen || plan->task ||
           error_set(error, "give a task with --call, --task or --list, or a port with --listen");
}

/* A client starts its server again and again with the same words: DIR, then DIR-2, and so on. */
static enum run_claim open_next_run(struct recorder *recorder, struct error *error)
{
    struct plan *plan = &recorder->plan;
    const char *first = program_path(&plan->arena, plan->origin, plan->options->output);

    for (unsigned long number = 1;; number++) {
        const char *path =
            number == 1 ? first : arena_printf(&plan->arena, "%s-%lu", first, number).data;
        struct error refusal = {0};
        enum run_claim claim =
            run_open(&recorder->run, path, plan->scrubber, plan->size_limit, &refusal);

        if (claim != RUN_TAKEN) {
            *error = refusal;
            return claim;
        }
        run_free(&recorder->run);
    }
}

static bool is_out_of_room(const struct error *error)
{
    static const int causes[] = {ENOSPC, EDQUOT, EFBIG};

    for (size_t index = 0; index < COUNT_OF(causes); index++) {
        if (strstr(error->message, strerror(causes[index])))
            return true;
    }
    return false;
}

/* Returns only if the server cannot be started either. */
static void become_server(struct recorder *recorder, const struct error *error)
{
    struct launch *launch = &recorder->launch;

    plan_tell(&recorder->plan, "%s; the server runs unrecorded", error->message);
    signals_release(&recorder->mask);

    if (chdir(launch->directory) == 0)
        execvpe(launch->command.items[0], (char *const *)words_list(&launch->command),
                (char *const *)words_list(&launch->environment));
}

static int record_wrapped(struct recorder *recorder, struct error *error)
{
    int status = -1;

    if (open_next_run(recorder, error) == RUN_CLAIMED)
        status =
            wrap_stdio(&recorder->plan, &recorder->launch, &recorder->run, &recorder->mask, error);

    if (status < 0 && is_out_of_room(error))
        become_server(recorder, error);
    if (status < 0)
        return STATUS_TROUBLE;

    recorder->fatal_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static enum status conclude(const struct drive *drive, struct error *error)
{
    if (drive->plan->options->list || !drive->as_expected)
        concealer_read(drive->plan->concealer, drive->run);
    if (drive->plan->options->list)
        return drive_print_list(drive, stdout, error);

    drive_tell_surprises(drive);
    if (run_is_cut(drive->run))
        return STATUS_INCONCLUSIVE;

    return drive->as_expected ? STATUS_CLEAN : STATUS_REVIEW;
}

static enum status record_driven(struct recorder *recorder, struct error *error)
{
    struct plan *plan = &recorder->plan;
    struct drive drive = {plan, &recorder->launch, .run = &recorder->run,
                          .ends_by_signal = task_ends_by_signal(plan->task, 1)};

    if (run_open(drive.run, plan->options->output, plan->scrubber, plan->size_limit, error) !=
        RUN_CLAIMED)
        return STATUS_TROUBLE;

    drive_play(&drive, error);
    drive_linger(&drive);

    enum status status = drive_finish(&drive, error) ? conclude(&drive, error) : STATUS_TROUBLE;

    json_decref(drive.contract);
    return status;
}

static enum status record_proxied(struct recorder *recorder, struct error *error)
{
    struct run *run = &recorder->run;

    if (open_next_run(recorder, error) != RUN_CLAIMED ||
        !wrap_http(&recorder->plan, &recorder->launch, run, recorder->options->listen, error))
        return STATUS_TROUBLE;

    manifest_tell_cut(&recorder->plan, run);
    return run_is_cut(run) ? STATUS_INCONCLUSIVE : STATUS_CLEAN;
}

static int record(struct recorder *recorder, struct error *error)
{
    const struct record_options *options = recorder->options;

    if (!check_options(recorder, error) ||
        !plan_launch_here(&recorder->plan, &recorder->launch, !options->protocol_only, error))
        return STATUS_TROUBLE;

    if (recorder->plan.task)
        return (int)record_driven(recorder, error);

    return options->listen ? (int)record_proxied(recorder, error) : record_wrapped(recorder, error);
}

static void die_of(int number)
{
    sigset_t only;

    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(number, SIG_DFL);
    sigemptyset(&only);
    sigaddset(&only, number);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
}

int record_run(const struct record_options *options, struct error *error)
{
    struct scrubber *scrubber = scrubber_new();
    struct concealer *concealer = concealer_new(&(struct options){0}, scrubber, error);
    struct recorder recorder = {options, .mask = signals_hold()};
    int status = STATUS_TROUBLE;

    if (concealer && plan_open(&recorder.plan, &options->capture, scrubber, concealer, error))
        status = record(&recorder, error);

    concealer_apply_to_error(concealer, error);
    run_free(&recorder.run);
    launch_free(&recorder.launch);
    plan_close(&recorder.plan);
    concealer_free(concealer);
    scrubber_free(scrubber);
    signals_release(&recorder.mask);

    if (recorder.fatal_signal)
        die_of(recorder.fatal_signal);
    return status;
}
