#include "capture/process/server.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "capture/process/program.h"
#include "capture/process/system.h"

/* In seconds. */
static const double exit_grace = 2; /* after the input is closed */
static const double terminate_grace = 1;
static const double kill_grace = 0.2;
static const double release_grace = 0.5; /* for the children of a wrapped server */

/* A child can be born while its family is killed, and strace may be far behind. */
enum {
    KILL_ROUNDS = 50,
};

/* How long a bubblewrap that has failed may take to end. */
enum {
    FAILURE_MILLISECONDS = 1000,
};

/* What is needed only until the supervisor has its own copy. */
struct preparation {
    struct arena arena;
    struct words command;
    struct invocation invocation;
    int options; /* bubblewrap's */
    struct pipe_ends input;
    struct pipe_ends output;
};

static void add_strace(struct preparation *preparation, const struct launch *launch,
                       enum tracing tracing, const struct server_process *server, struct run *run)
{
    struct words *command = &preparation->command;
    json_t *listed = json_array();
    bool sandboxed = launch->bubblewrap != NULL;

    words_add(command, launch->strace);
    tracer_add_options(command, &preparation->arena, tracing, sandboxed);
    for (size_t index = 1; index < command->count; index++)
        json_array_append_new(listed, json_string(command->items[index]));

    json_object_set_new(run_section(run, "capture"), "strace", listed);
    json_object_set_new(run_section(run, "capture"), "pid_namespace", json_boolean(sandboxed));

    /* A descriptor that strace inherited would be inherited by the server too. */
    struct bytes pipe = arena_printf(&preparation->arena, "/proc/%d/fd/%d", getpid(),
                                     server->pump.trace.pipe.writing);

    words_add_all(command, WORDS("-o", pipe.data, "--"));
}

static void pass_descriptor(struct preparation *preparation, const char *option, int descriptor)
{
    int number = STANDARD_STREAMS + preparation->invocation.extra_streams++;

    preparation->invocation.streams[number] = descriptor;
    words_add_all(&preparation->command,
                  WORDS(option, arena_printf(&preparation->arena, "%d", number).data));
}

/*
 * The sandbox can read the command line and environment of its process 1, so the options come
 * through a descriptor and the environment is empty.
 */
static bool add_bubblewrap(struct preparation *preparation, const struct launch *launch,
                           struct server_process *server, struct error *error)
{
    static const char *const empty[] = {NULL};
    struct invocation *invocation = &preparation->invocation;
    int file = preparation->options = memfd_create("options", MFD_CLOEXEC);

    invocation->environment = empty;
    invocation->directory = "/";
    if (file < 0 || !descriptor_write(file, buffer_bytes(&launch->bubblewrap_options)) ||
        lseek(file, 0, SEEK_SET) != 0)
        return error_set_system(error, "cannot pass options to bubblewrap");
    if (launch->stand_in.network && !pipe_open(&server->gate, error))
        return false;

    words_add(&preparation->command, launch->bubblewrap);
    pass_descriptor(preparation, "--args", file);
    if (launch->stand_in.network)
        pass_descriptor(preparation, "--block-fd", server->gate.reading);
    words_add(&preparation->command, "--");
    return true;
}

static bool choose_streams(struct preparation *preparation, enum server_streams kind,
                           struct server_process *server, struct error *error)
{
    int *streams = preparation->invocation.streams;
    int errors = server->pump.errors.pipe.writing;

    streams[STDERR_FILENO] = errors;
    if (kind == SERVER_INHERITED) {
        streams[STDIN_FILENO] = STDIN_FILENO;
        streams[STDOUT_FILENO] = STDOUT_FILENO;
        return true;
    }

    if (!pipe_open(&preparation->input, error) || !pipe_open(&preparation->output, error))
        return false;

    streams[STDIN_FILENO] = preparation->input.reading;
    streams[STDOUT_FILENO] = kind == SERVER_PIPED ? preparation->output.writing : errors;
    if (kind == SERVER_PIPED) {
        server->input = preparation->input.writing;
        server->output = preparation->output.reading;
        preparation->input.writing = preparation->output.reading = -1;
    }
    return true;
}

static bool start_program(struct server_process *server, struct launch *launch,
                          struct server_options options, struct run *run, struct error *error)
{
    struct preparation preparation = {
        .invocation = {.environment = words_list(&launch->environment),
                       .directory = launch->directory,
                       .old_calls_only = server->traced && options.tracing != TRACING_WRAPPED,
                       .inherited_mask = options.wrapped_mask},
        .options = -1,
        .input = PIPE_CLOSED,
        .output = PIPE_CLOSED,
    };

    if (server->traced)
        add_strace(&preparation, launch, options.tracing, server, run);

    bool ready = (!launch->bubblewrap || add_bubblewrap(&preparation, launch, server, error)) &&
                 choose_streams(&preparation, options.streams, server, error) &&
                 run_write(run, RUN_MANIFEST, run->manifest, error);

    words_add_from(&preparation.command, &launch->command, 0);
    preparation.invocation.command = words_list(&preparation.command);
    ready = ready && supervisor_start(&server->supervisor, &preparation.invocation, error);

    descriptor_close(&preparation.options);
    pipe_close(&preparation.input);
    pipe_close(&preparation.output);
    free(preparation.command.items);
    arena_free(&preparation.arena);
    return ready;
}

/* bubblewrap's process 1 is in the sandbox's network from its birth, and waits at the gate. */
static bool start_stand_in(struct server_process *server, const struct stand_in_options *options,
                           struct run *run, struct error *error)
{
    const struct tracer *tracer = &server->pump.tracer;
    struct error failure = {0};

    while (!tracer->reaper && !server_has_ended(server) && !signals_interrupted())
        clock_nap(1);

    if (tracer->reaper)
        server->stand_in = stand_in_start(options, tracer->reaper, run, &failure);
    if (server->stand_in)
        return descriptor_write(server->gate.writing, BYTES("\n")) ||
               error_set_system(error, "cannot let the server start");

    /* If bubblewrap has failed, what it says is the cause. */
    supervisor_listen(&server->supervisor, FAILURE_MILLISECONDS);
    return !error_is_set(&failure) || server_has_ended(server) ||
           error_set(error, "%s", failure.message);
}

struct server_process *server_start(struct launch *launch, struct server_options options,
                                    struct run *run, struct error *error)
{
    enum run_file which = options.tracing == TRACING_SETUP ? RUN_SETUP : RUN_TRACE;
    struct log_file *trace = launch->strace ? run_add_log(run, which, error) : NULL;
    struct log_file *errors = run_add_log(run, RUN_STDERR, error);
    struct server_process *server = memory_new(sizeof *server);
    bool piped = pump_open(&server->pump, trace, errors, error);

    server->traced = trace != NULL;
    server->input = server->output = -1;
    server->gate = PIPE_CLOSED;
    server->pump.echoes_errors = options.wrapped_mask != NULL;
    server->pump.tracer.sandboxed = launch->bubblewrap != NULL;
    if (launch->limits.disk)
        limit_watch_begin(&server->watch, &launch->limits);

    if (piped && start_program(server, launch, options, run, error)) {
        if (pump_start(&server->pump, error) &&
            (!launch->stand_in.network || start_stand_in(server, &launch->stand_in, run, error)))
            return server;
        supervisor_dismiss(&server->supervisor, false);
    }

    server_free(server);
    return NULL;
}

pid_t server_pid(const struct server_process *server)
{
    return server->traced ? server->pump.tracer.server : server->supervisor.program;
}

/* strace and bubblewrap are left out, so that the trace shows how the others ended. */
static struct descendants family_of(const struct server_process *server)
{
    const struct tracer *tracer = &server->pump.tracer;
    pid_t strace = server->traced ? server->supervisor.program : 0;

    return (struct descendants){server->supervisor.pid, {strace, tracer->monitor, tracer->reaper}};
}

static size_t signal_family(const struct server_process *server, int signal)
{
    struct descendants family = family_of(server);

    return descendants_signal(&family, signal);
}

static void enforce_limits(struct server_process *server)
{
    const struct tracer *tracer = &server->pump.tracer;
    struct descendants family = family_of(server);

    /* Until the server starts, the sandbox's root may still be this machine's. */
    if (tracer->server_started && !server->supervisor.all_ended &&
        limit_watch_look(&server->watch, &family, tracer->reaper)) {
        server->signalled |= !tracer->server_ended;
        descendants_signal(&family, SIGKILL);
    }
}

bool server_has_ended(struct server_process *server)
{
    supervisor_listen(&server->supervisor, 0);
    enforce_limits(server);
    return server->supervisor.program_ended || server->pump.tracer.server_ended;
}

int server_status(const struct server_process *server)
{
    return server->pump.tracer.server_ended ? server->pump.tracer.status
                                            : server->supervisor.status;
}

bool server_has_unread_input(const struct server_process *server)
{
    int size = 0;

    return server->input >= 0 && ioctl(server->input, FIONREAD, &size) == 0 && size > 0;
}

double server_quiet_time(const struct server_process *server)
{
    return moment_steady() - server->pump.last_activity;
}

static bool wait_for_all(struct server_process *server, double seconds)
{
    double deadline = moment_steady() + seconds;

    while (!server->supervisor.all_ended && moment_steady() < deadline) {
        bool busy = server->drain && server->drain(server->reader);

        supervisor_listen(&server->supervisor, busy ? 0 : CLOCK_TICK_MILLISECONDS);
        enforce_limits(server);
    }
    return server->supervisor.all_ended;
}

/* What the server did after strace had gone is in no trace. */
static void finish_recording(struct server_process *server)
{
    const struct tracer *tracer = &server->pump.tracer;

    stand_in_stop(&server->stand_in);
    pump_finish(&server->pump);
    if (tracer->server_started && !tracer->server_ended)
        log_cut(server->pump.trace.log, "strace ended before the server did");
}

static void end_by_signals(struct server_process *server, bool waited)
{
    bool running = !server_has_ended(server);
    size_t count = signal_family(server, SIGTERM);

    server->signalled |= running;
    server->outlived_input = running && waited;
    server->left_running = running ? 0 : count;
    if (wait_for_all(server, terminate_grace))
        return;

    bool left_others = running && server_has_ended(server);

    count = signal_family(server, SIGKILL);
    server->left_running += left_others ? count : 0;
    for (int round = 0; round < KILL_ROUNDS && !wait_for_all(server, kill_grace); round++)
        signal_family(server, SIGKILL);
}

void server_terminate(struct server_process *server)
{
    if (server_has_ended(server) || !server_pid(server) || signals_interrupted())
        return;

    kill(server_pid(server), SIGTERM);
    server->signalled = server->was_terminated = true;
    wait_for_all(server, exit_grace);
}

void server_stop(struct server_process *server)
{
    bool had_input = server->input >= 0;
    bool patient = (had_input || server_has_ended(server)) && !signals_interrupted();

    descriptor_close(&server->input);
    if (!wait_for_all(server, patient ? exit_grace : 0))
        end_by_signals(server, patient);

    supervisor_dismiss(&server->supervisor, false);
    finish_recording(server);
}

void server_release(struct server_process *server)
{
    if (!wait_for_all(server, release_grace)) {
        server->left_running = signal_family(server, 0);

        /* The kernel lets the processes of a dead tracer run on. */
        if (server->traced && !server->supervisor.program_ended)
            kill(server->supervisor.program, SIGKILL);
    }

    supervisor_dismiss(&server->supervisor, true);
    finish_recording(server);
}

bool server_check_capture(struct server_process *server, struct error *error)
{
    if (!server->traced || server->pump.tracer.server_started)
        return true;

    return diagnosis_explain(buffer_bytes(&server->pump.tail), error);
}

void server_free(struct server_process *server)
{
    if (!server)
        return;

    stand_in_stop(&server->stand_in);
    pump_free(&server->pump);
    pipe_close(&server->gate);
    descriptor_close(&server->input);
    descriptor_close(&server->output);
    free(server);
}
