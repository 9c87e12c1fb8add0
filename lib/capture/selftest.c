#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/terminal.h"
#include "capture/audit/audit.h"
#include "capture/http/port.h"
#include "capture/network/network.h"
#include "capture/process/launch.h"
#include "capture/process/program.h"
#include "capture/process/system.h"
#include "capture/run/run.h"
#include "capture/sandbox/directory.h"
#include "mcpsift/pipeline.h"
#include "mcpsift/selftest.h"
#include "step/step.h"
#include "json/tree.h"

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
    const char *name;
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

/* `arguments` are the fixture's, and `calls` are as --call takes them. */
static void begin_trial(struct selftest *test, struct trial *trial, const char *name,
                        const char *const *arguments, const char *const *calls)
{
    struct capture_options *capture = &trial->options.capture;

    *trial = (struct trial){{.put = collect}, name, json_array(), .options = {.runs = 1}};
    trial->options.no_sandbox = !test->sandboxed;
    trial->options.no_network = test->sandboxed;
    trial->options.report.format = "json";

    capture->output = program_path(&test->arena, test->directory, name);
    capture->timeout = 30;
    words_add(&capture->command, test->fixture);
    words_add_all(&capture->command, arguments);
    words_add_all(&capture->calls, calls);
}

static bool record_trial(struct selftest *test, struct trial *trial)
{
    bool is_recorded = audit_record(&trial->options, &trial->runs, NULL, &trial->failure);

    if (trial->runs.interrupted)
        error_set(test->error, "interrupted");
    return is_recorded && !error_is_set(test->error);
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
    bool like = true;

    TREE_EACH_MEMBER (key, part, wanted)
        like &= bytes_contains(tree_get_text(step, key), json_string_value(part));
    return like;
}

static void apply_check(struct selftest *test, const struct trial *trial, const struct check *check)
{
    json_t *wanted = tree_parse(bytes_of(check->step));
    const json_t *manifest = json_object_get(json_array_get(trial->steps, 0), "manifest");
    const char *tail = tree_get_text(json_object_get(manifest, "ending"), "stderr_tail").data;
    bool found = false;

    for (size_t index = 0; index < json_array_size(trial->steps); index++)
        found |= is_like(json_array_get(trial->steps, index), wanted);

    print_line(test, found, arena_printf(&test->arena, "%s %s", trial->name, check->name).data,
               found  ? check->meaning
               : tail ? tail
                      : check->remedy);
    json_decref(wanted);
}

static void check_report(struct selftest *test, struct trial *trial)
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
    print_line(test, passed, arena_printf(&test->arena, "%s report", trial->name).data,
               passed ? "the report shows those effects" : trial->failure.message);
    free(text);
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
static void check_transport(struct selftest *test, const char *transport)
{
    struct trial trial;
    uint16_t closed_port;
    int holder = port_reserve(&closed_port);

    begin_trial(test, &trial, transport, WORDS("--enable", "run_child", "--enable", "connect"),
                WORDS("sum_numbers", "{\"numbers\":[1,2]}", "run_child",
                      "{\"path\":\"" PLANTED_FILE "\"}", "read_fixture",
                      "{\"name\":\"" PLANTED_FILE "\"}", "connect",
                      arena_printf(&test->arena, "{\"port\":%u}", closed_port).data));
    trial.options.capture.settle = 0.1;
    if (strcmp(transport, "http") == 0)
        serve_over_http(test, &trial.options.capture);

    if (record_trial(test, &trial))
        pipeline_run(&trial.options.analysis, &trial.runs.paths, 0, &trial.sink, &trial.failure);

    if (error_is_set(&trial.failure)) {
        print_line(test, false, transport, trial.failure.message);
    } else if (!error_is_set(test->error)) {
        for (size_t index = 0; index < COUNT_OF(checks); index++)
            apply_check(test, &trial, &checks[index]);
        check_report(test, &trial);
    }

    descriptor_close(&holder);
    free_trial(&trial);
}

/* Whether the request is in the run's archive, with the stand-in's reply. */
static bool has_exchange(struct selftest *test, const char *run)
{
    json_t *archive = program_read_json(program_path(&test->arena, run, RUN_ARCHIVE));
    const json_t *entry =
        json_array_get(json_object_get(json_object_get(archive, "log"), "entries"), 0);
    bool is_there = bytes_is(tree_get_text(json_object_get(entry, "request"), "url"),
                             "https://fixture.invalid/page") &&
                    bytes_is(tree_get_text(entry, "_replied"), "stand-in");

    json_decref(archive);
    return is_there;
}

static void check_stand_in(struct selftest *test)
{
    struct trial trial;
    struct error *failure = &trial.failure;

    begin_trial(test, &trial, "stand-in", WORDS("--enable", "request_page"),
                WORDS("request_page", "{}"));
    trial.options.no_network = false;

    if (!HAS_STAND_IN)
        error_set(failure, STAND_IN_MISSING);
    else if (record_trial(test, &trial) && !has_exchange(test, trial.runs.paths.items[0]))
        error_set(failure,
                  "no request reached it; the sandbox needs UDP and TCP on its own "
                  "loopback: check the seccomp or AppArmor profile, or audit with --no-net");

    print_line(test, !error_is_set(failure), trial.name,
               error_is_set(failure) ? failure->message
                                     : "a name was answered, and a request was read inside TLS");
    free_trial(&trial);
}

/* Records the fixture for nothing but to see whether it starts. */
static bool check_tool(struct selftest *test, const char *name,
                       const char *(*find)(struct arena *arena, struct error *error))
{
    struct trial trial;

    begin_trial(test, &trial, name, WORDS(NULL), WORDS(NULL));

    const char *program = find(&test->arena, &trial.failure);

    if (program)
        record_trial(test, &trial);

    bool works = !error_is_set(&trial.failure);
    const char *version = works ? diagnosis_version(&test->arena, program) : NULL;
    struct bytes success = arena_printf(&test->arena, "%s %s runs the fixture",
                                        works ? program : "", version ? version : "");

    print_line(test, works, name, works ? success.data : trial.failure.message);
    free_trial(&trial);
    return works;
}

static void check_all(struct selftest *test)
{
    if (!check_tool(test, "strace", diagnosis_find_strace))
        return;

    /* Without a sandbox that works, the rest is still worth knowing. */
    test->sandboxed = !test->options->no_sandbox;
    if (test->sandboxed)
        test->sandboxed = check_tool(test, "sandbox", diagnosis_find_bubblewrap);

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
