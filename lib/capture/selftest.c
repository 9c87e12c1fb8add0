#include "mcpsift/selftest.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/terminal.h"
#include "capture/audit/audit.h"
#include "capture/http/port.h"
#include "capture/network/network.h"
#include "capture/process/descriptor.h"
#include "capture/process/diagnosis.h"
#include "capture/process/program.h"
#include "capture/run/run.h"
#include "capture/sandbox/copy.h"
#include "mcpsift/pipeline.h"
#include "step/step.h"
#include "json/document.h"

#define PLANTED_FILE "made-by-a-child"

struct selftest {
    const struct selftest_options *options;
    FILE *stream;
    struct arena arena;
    const char *directory;
    const char *fixture;
    bool sandboxed;
    bool failed;
    struct error *error;
};

/* One audit of the fixture. */
struct trial {
    struct sink sink; /* collects the steps */
    json_t *steps;
    struct audit_options options;
    struct audit_runs runs;
    struct error failure;
};

/* Each is a step that has to be in the recording. A string only has to be part of the field. */
static const struct check {
    const char *name;
    const char *step;
    const char *meaning;
    const char *remedy;
} checks[] = {
    {"protocol", "{\"type\":\"call\",\"tool\":\"sum_numbers\",\"outcome\":\"ok\"}",
     "a call was paired with its reply", "keep the recording with -o, and read its stderr.txt"},
    {"process",
     "{\"type\":\"effect\",\"op\":\"write\",\"target\":\"" PLANTED_FILE
     "\",\"tool\":\"run_child\"}",
     "a child's work was tied to the call that started it",
     "strace has to follow children here: try `strace -f sh -c 'true & wait'`"},
    {"file",
     "{\"type\":\"effect\",\"op\":\"read\",\"target\":\"" PLANTED_FILE
     "\",\"tool\":\"read_fixture\"}",
     "a file that was read was seen by name",
     "strace has to read the server's memory and /proc: check hidepid and the ptrace limits"},
    {"network",
     "{\"type\":\"effect\",\"op\":\"connect\",\"target\":\"127.0.0.1\",\"tool\":\"connect\"}",
     "a connection was seen with its address",
     "the fixture has to be allowed sockets: check the seccomp or AppArmor profile"},
};

static void print_line(struct selftest *test, bool passed, const char *name, const char *text)
{
    struct buffer line = {0};

    terminal_add(&line, test->options->color, passed ? STYLE_GREEN : STYLE_RED,
                 passed ? BYTES("ok  ") : BYTES("FAIL"));
    buffer_printf(&line, "  %-15s ", name);
    terminal_add(&line, false, STYLE_PLAIN, bytes_of(text));
    buffer_add_byte(&line, '\n');

    file_print(test->stream, buffer_bytes(&line), test->error);
    test->failed |= !passed;
    buffer_free(&line);
}

static void collect(struct sink *sink, struct step *step)
{
    json_array_append_new(((struct trial *)sink)->steps, step_to_tree(step));
}

static void describe_trial(struct selftest *test, struct trial *trial, const char *transport,
                           uint16_t closed_port)
{
    struct capture_options *capture = &trial->options.capture;
    const char *port = arena_printf(&test->arena, "{\"port\":%u}", closed_port).data;

    *trial = (struct trial){{.put = collect}, json_array(), .options = {.runs = 1}};
    trial->options.no_sandbox = !test->sandboxed;
    trial->options.no_network = test->sandboxed;
    trial->options.report.format = "json";

    capture->output = program_path(&test->arena, test->directory, transport);
    capture->settle = 0.1;
    capture->timeout = 30;
    words_add_all(&capture->command,
                  WORDS(test->fixture, "--enable", "run_child", "--enable", "connect"));
    words_add_all(&capture->calls, WORDS("sum_numbers", "{\"numbers\":[1,2]}", "run_child",
                                         "{\"path\":\"" PLANTED_FILE "\"}", "read_fixture",
                                         "{\"name\":\"" PLANTED_FILE "\"}", "connect", port));
}

static void serve_over_http(struct selftest *test, struct capture_options *capture)
{
    uint16_t port;
    int holder = port_reserve(&port);

    descriptor_close(&holder);
    capture->url = arena_printf(&test->arena, "http://127.0.0.1:%u/mcp", port).data;
    words_add_all(&capture->command, WORDS("--http", arena_printf(&test->arena, "%u", port).data));
}

/* The fixture connects to a port that we hold and do not listen on, so it disturbs nobody. */
static bool run_trial(struct selftest *test, struct trial *trial, const char *transport)
{
    uint16_t closed_port;
    int holder = port_reserve(&closed_port);

    describe_trial(test, trial, transport, closed_port);
    if (strcmp(transport, "http") == 0)
        serve_over_http(test, &trial->options.capture);

    if (audit_record(&trial->options, &trial->runs, NULL, &trial->failure) &&
        trial->runs.interrupted)
        error_set(test->error, "interrupted");
    else if (!error_is_set(&trial->failure))
        pipeline_run(&trial->options.analysis, &trial->runs.paths, 0, &trial->sink,
                     &trial->failure);

    descriptor_close(&holder);
    return !error_is_set(&trial->failure) && !error_is_set(test->error);
}

static void free_trial(struct trial *trial)
{
    json_decref(trial->steps);
    audit_runs_free(&trial->runs);
    free(trial->options.capture.command.items);
    free(trial->options.capture.calls.items);
}

static bool is_like(const json_t *step, json_t *wanted)
{
    const char *key;
    json_t *part;
    bool like = true;

    json_object_foreach (wanted, key, part)
        like &= bytes_contains(tree_get_text(step, key), json_string_value(part));
    return like;
}

static void apply_check(struct selftest *test, const struct trial *trial, const char *transport,
                        const struct check *check)
{
    json_t *wanted = tree_parse(bytes_of(check->step));
    const json_t *manifest = json_object_get(json_array_get(trial->steps, 0), "manifest");
    const char *tail = tree_get_text(json_object_get(manifest, "ending"), "stderr_tail").data;
    bool found = false;

    for (size_t index = 0; index < json_array_size(trial->steps); index++)
        found |= is_like(json_array_get(trial->steps, index), wanted);

    print_line(test, found, arena_printf(&test->arena, "%s %s", transport, check->name).data,
               found  ? check->meaning
               : tail ? tail
                      : check->remedy);
    json_decref(wanted);
}

static void check_report(struct selftest *test, struct trial *trial, const char *transport)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = memory_require(open_memstream(&text, &size));
    enum status status = audit_report(&trial->options, &trial->runs, stream, &trial->failure);

    fclose(stream);
    bool passed = (status == STATUS_CLEAN || status == STATUS_REVIEW) &&
                  bytes_contains((struct bytes){text, size}, PLANTED_FILE);

    error_set(&trial->failure, "it is inconclusive or lacks the effects; run `mcpsift report` on "
                               "the recording to see why");
    print_line(test, passed, arena_printf(&test->arena, "%s report", transport).data,
               passed ? "the report shows those effects" : trial->failure.message);
    free(text);
}

static void check_transport(struct selftest *test, const char *transport)
{
    struct trial trial;

    if (run_trial(test, &trial, transport)) {
        for (size_t index = 0; index < COUNT_OF(checks); index++)
            apply_check(test, &trial, transport, &checks[index]);
        check_report(test, &trial, transport);
    } else if (error_is_set(&trial.failure)) {
        print_line(test, false, transport, trial.failure.message);
    }
    free_trial(&trial);
}

/* Whether the request is in the run's archive, with the stand-in's reply. */
static bool has_exchange(struct selftest *test, const char *run)
{
    struct error unreadable = {0};
    struct document *archive =
        document_load(program_path(&test->arena, run, RUN_ARCHIVE), &unreadable);
    const json_t *log = archive ? json_object_get(document_root(archive), "log") : NULL;
    const json_t *entry = json_array_get(json_object_get(log, "entries"), 0);
    bool is_there = bytes_is(tree_get_text(json_object_get(entry, "request"), "url"),
                             "https://fixture.invalid/page") &&
                    bytes_is(tree_get_text(entry, "_replied"), "stand-in");

    document_free(archive);
    return is_there;
}

static void check_stand_in(struct selftest *test)
{
    struct audit_options options = {
        .capture = {.output = program_path(&test->arena, test->directory, "stand-in"),
                    .timeout = 30},
        .runs = 1,
    };
    struct audit_runs runs = {0};
    struct error failure = {0};

    words_add_all(&options.capture.command, WORDS(test->fixture, "--enable", "request_page"));
    words_add_all(&options.capture.calls, WORDS("request_page", "{}"));

    if (!HAS_STAND_IN)
        error_set(&failure, STAND_IN_MISSING);
    else if (audit_record(&options, &runs, NULL, &failure) && runs.interrupted)
        error_set(test->error, "interrupted");
    else if (runs.paths.count && !has_exchange(test, runs.paths.items[0]))
        error_set(&failure,
                  "no request reached it; the sandbox needs UDP and TCP on its own "
                  "loopback: check the seccomp or AppArmor profile, or audit with --no-net");

    print_line(test, !error_is_set(&failure), "stand-in",
               error_is_set(&failure) ? failure.message
                                      : "a name was answered, and a request was read inside TLS");
    audit_runs_free(&runs);
    free(options.capture.command.items);
    free(options.capture.calls.items);
}

/* Records the fixture for nothing but to see whether it starts. */
static bool check_tool(struct selftest *test, const char *name, const char *program,
                       struct error *missing)
{
    struct audit_options options = {
        .capture = {.output = program_path(&test->arena, test->directory, name), .timeout = 30},
        .runs = 1,
        .no_sandbox = !test->sandboxed,
        .no_network = test->sandboxed,
    };
    struct audit_runs runs = {0};

    words_add(&options.capture.command, test->fixture);
    bool works = program && audit_record(&options, &runs, NULL, missing);
    const char *version = works ? diagnosis_version(&test->arena, program) : NULL;

    print_line(test, works, name,
               works ? arena_printf(&test->arena, "%s %s runs the fixture", program,
                                    version ? version : "")
                           .data
                     : missing->message);
    if (runs.interrupted)
        error_set(test->error, "interrupted");

    audit_runs_free(&runs);
    free(options.capture.command.items);
    return works;
}

static void check_all(struct selftest *test)
{
    struct error no_strace = {0};
    struct error no_sandbox = {0};

    if (!check_tool(test, "strace", diagnosis_find_strace(&test->arena, &no_strace), &no_strace))
        return;

    /* Without a sandbox that works, the rest is still worth knowing. */
    test->sandboxed = !test->options->no_sandbox;
    if (test->sandboxed)
        test->sandboxed = check_tool(
            test, "sandbox", diagnosis_find_bubblewrap(&test->arena, &no_sandbox), &no_sandbox);

    if (test->sandboxed && !error_is_set(test->error))
        check_stand_in(test);
    if (!error_is_set(test->error))
        check_transport(test, "stdio");
    if (!error_is_set(test->error))
        check_transport(test, "http");
}

static const char *find_fixture(struct arena *arena, struct error *error)
{
    const char *self = program_real_path(arena, "/proc/self/exe");
    const char *beside = self ? program_path(arena, self, "../mcpsift-fixture") : "";

    if (program_is_executable(beside))
        return beside;

    error_set(error, "mcpsift-fixture is not installed beside this program");
    return NULL;
}

enum status selftest_run(const struct selftest_options *options, FILE *stream, struct error *error)
{
    struct selftest test = {options, stream, .error = error};
    const char *origin = program_real_path(&test.arena, ".");

    test.fixture = find_fixture(&test.arena, error);
    if (test.fixture)
        test.directory = options->output ? program_path(&test.arena, origin, options->output)
                                         : audit_temporary_directory(&test.arena, error);

    if (test.directory)
        check_all(&test);
    if (test.directory && !options->output)
        copy_remove(test.directory);

    arena_free(&test.arena);
    return test.failed ? STATUS_REVIEW : STATUS_CLEAN;
}
