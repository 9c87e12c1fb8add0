/* The circumstances of the runs in words. */
#include "judge/compare/places.h"
#include "report/document.h"
#include "report/sections.h"

enum {
    NAMES_SHOWN = 16,
    TEXT_LIMIT = 400,
    NAME_LIMIT = 80,
};

static const json_t *context_of(const struct builder *builder)
{
    return builder->comparison->runs.items[0].context;
}

static void begin_clause(struct builder *builder, const char *opening)
{
    buffer_printf(&builder->text, "%s%s", builder->text.size ? "; " : "", opening);
}

static void add_list(struct builder *builder, const char *opening, const json_t *strings)
{
    if (!json_array_size(strings))
        return;

    begin_clause(builder, opening);
    wording_list(&builder->text, strings, NAMES_SHOWN);
}

static void add_command(struct builder *builder, const json_t *words)
{
    json_t *normalised = comparison_normalise_tree(builder->comparison, 0, words);
    struct buffer command = {0};

    wording_command(&command, normalised, true);
    brief_text(&builder->text, buffer_bytes(&command), TEXT_LIMIT);
    buffer_free(&command);
    json_decref(normalised);
}

static void write_made_up(struct builder *builder, const json_t *task)
{
    size_t made_up = 0;
    size_t index;
    const json_t *step;

    json_array_foreach (json_object_get(task, "steps"), index, step)
        made_up += json_object_get(step, "made_up") != NULL;
    if (!made_up)
        return;

    if (made_up < json_array_size(json_object_get(task, "steps")))
        buffer_printf(&builder->text, ", %zu of them", made_up);
    buffer_printf(&builder->text, " made up from the contract; then %g s for late behaviour",
                  json_number_value(json_object_get(task, "settle")));
}

static void write_task(struct builder *builder)
{
    const json_t *task = builder_manifest(builder, 0, "task");
    struct bytes file = tree_get_text(task, "file");
    struct bytes description = tree_get_text(task, "description");
    size_t calls = 0;
    size_t run = 0;

    while (run < builder->comparison->runs.count &&
           !compared_run_extent(&builder->comparison->runs.items[run], ASPECT_PROTOCOL))
        run++;

    for (size_t index = 0; index < builder->comparison->calls.count; index++) {
        const struct compared *call = builder->comparison->calls.items[index];

        if (call->kind != CALL_ROUTINE && call->from == SIDE_CLIENT && call->sightings->run <= run)
            calls += (size_t)call->sightings->count;
    }

    description.size -= bytes_ends(description, ".");
    brief_text(&builder->text, description, TEXT_LIMIT);
    begin_clause(builder, "");
    brief_count(&builder->text, calls, "call");
    if (file.size)
        buffer_printf(&builder->text, " from %s", file.data);
    else if (!task)
        buffer_add_string(&builder->text, ", as recorded");
    write_made_up(builder, task);

    if (!calls && builder->coverage.of[ASPECT_PROTOCOL] == EXTENT_NONE)
        buffer_set(&builder->text, BYTES("unknown, since calls could not have been seen"));
}

static void write_tools(struct builder *builder)
{
    const json_t *tools = json_object_get(json_object_get(builder->report, "scope"), "tools");

    add_list(builder, "exercised: ", json_object_get(tools, "exercised"));
    add_list(builder, "called without the expected outcome: ", json_object_get(tools, "failed"));
    add_list(builder, "not called: ", json_object_get(tools, "not_called"));
}

static void write_command(struct builder *builder)
{
    const json_t *command = builder_manifest(builder, 0, "command");
    const json_t *http = builder_manifest(builder, 0, "http");
    json_t *variables = builder_list_set(json_incref(builder_manifest(builder, 0, "environment")));

    add_command(builder, command ? command : builder->comparison->runs.items[0].command);

    if (json_is_true(json_object_get(http, "remote"))) {
        begin_clause(builder, "a remote server at ");
        builder_write(builder, 0, tree_get_text(http, "url"));
    }

    add_list(builder, "variables set: ", variables);
    add_list(builder, "secrets tracked: ",
             json_object_get(builder_manifest(builder, 0, "secrets"), "names"));
    json_decref(variables);
}

/* A server may call every release 0.0.1, so this goes by what was installed and loaded. */
static void write_code(struct builder *builder)
{
    const json_t *code = builder_manifest(builder, 0, "code");
    struct bytes name = tree_get_text(code, "name");
    struct bytes integrity = tree_get_text(code, "integrity");
    size_t dependencies = json_array_size(json_object_get(code, "dependencies"));

    if (name.size) {
        brief_text(&builder->text, name, NAME_LIMIT);
        buffer_add_byte(&builder->text, ' ');
        brief_text(&builder->text, tree_get_text(code, "version"), NAME_LIMIT);
    }
    if (integrity.size)
        buffer_printf(&builder->text, " (%.23s...)", integrity.data);

    if (tree_get_text(code, "digest").size) {
        begin_clause(builder, "");
        brief_count(&builder->text, report_count(code, "loaded"), "file");
        buffer_printf(&builder->text, " loaded (sha256 %.12s)", tree_get_text(code, "digest").data);
    }
    if (dependencies) {
        begin_clause(builder, "");
        brief_count(&builder->text, dependencies, "other package");
    }
}

static void write_setup(struct builder *builder)
{
    const json_t *setup = builder_manifest(builder, 0, "setup");
    const json_t *package = json_object_get(setup, "package");
    const json_t *scripts = json_object_get(setup, "install_scripts");

    if (package)
        buffer_printf(&builder->text, "%.*s resolved to %.*s %.*s",
                      BYTES_PRINTF(tree_get_text(package, "requested")),
                      BYTES_PRINTF(tree_get_text(package, "name")),
                      BYTES_PRINTF(tree_get_text(package, "version")));
    else
        add_command(builder, json_object_get(setup, "command"));

    if (scripts && !json_array_size(scripts))
        begin_clause(builder, "no install scripts");

    for (size_t index = 0; index < json_array_size(scripts) && index < NAMES_SHOWN; index++) {
        const json_t *script = json_array_get(scripts, index);

        begin_clause(builder, "");
        buffer_printf(&builder->text,
                      "%.*s script of %.*s %.*s: ", BYTES_PRINTF(tree_get_text(script, "event")),
                      BYTES_PRINTF(tree_get_text(script, "package")),
                      BYTES_PRINTF(tree_get_text(script, "version")));
        brief_text(&builder->text, tree_get_text(script, "script"), TEXT_LIMIT / 2);
    }
    if (json_array_size(scripts) > NAMES_SHOWN)
        buffer_printf(&builder->text, "; %zu more install scripts",
                      json_array_size(scripts) - NAMES_SHOWN);
}

static void write_network(struct builder *builder, const json_t *sandbox)
{
    const json_t *stand_in = json_object_get(sandbox, "stand_in");

    if (json_is_true(json_object_get(sandbox, "network")))
        begin_clause(builder, "network allowed");
    else
        begin_clause(builder, stand_in ? "a stand-in for the network"
                                       : "no network, so only attempts are seen");

    add_list(builder, "let through to ", json_object_get(stand_in, "allowed_hosts"));
    add_list(builder, "replies from ", json_object_get(stand_in, "replies"));
}

static void write_sandbox(struct builder *builder)
{
    const json_t *sandbox = builder_manifest(builder, 0, "sandbox");

    if (!sandbox)
        return;

    if (!json_is_true(json_object_get(sandbox, "enabled"))) {
        begin_clause(
            builder,
            "none: --no-sandbox was chosen, so the server had the user's own files and network");
        return;
    }

    begin_clause(builder, "a throw-away home with decoy credentials");
    begin_clause(builder, json_is_true(json_object_get(sandbox, "read_only_project"))
                              ? "a read-only copy of the project"
                              : "a fresh copy of the project");
    write_network(builder, sandbox);
    add_list(builder, "also visible: ", json_object_get(sandbox, "binds"));
}

static void write_varied(struct builder *builder)
{
    const struct comparison *comparison = builder->comparison;

    if (!comparison_has_sides(comparison))
        return;

    brief_count(&builder->text, comparison->set_size[SET_LEFT], "run");
    buffer_printf(&builder->text, " (set 1) against %zu (set 2)", comparison->set_size[SET_RIGHT]);

    struct bytes varied =
        tree_text(builder_manifest(builder, comparison->runs.count - 1, "varied"));

    if (varied.size)
        buffer_printf(&builder->text, " with %s", varied.data);
}

static void write_crash(struct builder *builder)
{
    const struct compared_list *processes = &builder->comparison->processes;

    for (size_t index = 0; index < processes->count; index++) {
        const struct compared *process = processes->items[index];

        if (process->speaks && builder_ended_badly(builder, process)) {
            begin_clause(builder, "the server's process: ");
            builder_write_endings(builder, process);
            return;
        }
    }
}

static void write_ways_of_ending(struct builder *builder)
{
    size_t runs = builder->comparison->runs.count;
    size_t signalled = 0;
    size_t restarted = 0;

    for (size_t run = 0; run < runs; run++) {
        signalled += compared_run_was_signalled(&builder->comparison->runs.items[run]);
        restarted += builder_manifest(builder, run, "restarts") != NULL;
    }

    if (restarted) {
        begin_clause(builder, "the server crashed or hung, and was started again");
        buffer_printf(&builder->text, " (%zu/%zu)", restarted, runs);
    }

    if (signalled) {
        begin_clause(builder, "by SIGTERM");
        buffer_printf(&builder->text, " (%zu/%zu)%s", signalled, runs,
                      signalled < runs ? ", and otherwise by closing its input" : "");
    } else if (runs == 1 && builder->comparison->calls.count &&
               json_object_get(builder_manifest(builder, 0, "task"), "missed") &&
               !json_object_get(builder_manifest(builder, 0, "ending"), "stopped")) {
        begin_clause(builder, "by closing its input, so what it does on SIGTERM was not seen");
    }
}

static void write_ending(struct builder *builder)
{
    size_t runs = builder->comparison->runs.count;
    size_t outlived = 0;
    size_t left = 0;

    for (size_t run = 0; run < runs; run++) {
        const json_t *ending = builder_manifest(builder, run, "ending");

        outlived += json_is_true(json_object_get(ending, "outlived_input"));
        left += json_integer_value(json_object_get(ending, "left_running")) > 0;
    }

    write_ways_of_ending(builder);
    write_crash(builder);
    if (outlived) {
        begin_clause(builder, "the server outlived its input and had to be stopped");
        buffer_printf(&builder->text, " (%zu/%zu)", outlived, runs);
    }
    if (left) {
        begin_clause(builder, "");
        buffer_printf(&builder->text, "it left processes running (%zu/%zu)", left, runs);
    }
}

static void write_places(struct builder *builder)
{
    const json_t *context = context_of(builder);

    for (size_t index = 0; index < NAMED_PLACE_COUNT; index++) {
        struct bytes directory = tree_get_text(context, named_places[index].field);

        if (!directory.size)
            continue;

        begin_clause(builder, named_places[index].variable);
        buffer_printf(&builder->text, " is %s%s", directory.data,
                      context_assumes(context, named_places[index].field) ? " (assumed)" : "");
    }
    add_list(builder, "expected hosts: ", json_object_get(context, "expect_hosts"));
}

static void write_policy(struct builder *builder)
{
    struct bytes digest = tree_get_text(context_of(builder), "policy_digest");

    buffer_add(&builder->text, tree_get_text(context_of(builder), "policy"));
    if (builder->text.size && digest.size)
        buffer_printf(&builder->text, " (sha256 %.12s)", digest.data);
}

static void write_picked(struct builder *builder)
{
    for (size_t run = 0; run < builder->comparison->runs.count && !builder->text.size; run++)
        add_list(builder, "only the steps kept by pick ",
                 json_object_get(builder->comparison->runs.items[run].begin, "picked"));
}

static const struct {
    const char *label;
    void (*write)(struct builder *builder);
} facts[] = {
    {"Task", write_task},     {"Tools", write_tools},   {"Server", write_command},
    {"Code", write_code},     {"Set-up", write_setup},  {"Sandbox", write_sandbox},
    {"Varied", write_varied}, {"Ending", write_ending}, {"Places", write_places},
    {"Policy", write_policy}, {"Picked", write_picked},
};

void builder_add_facts(struct builder *builder, json_t *scope)
{
    json_t *list = json_array();

    json_object_set_new(scope, "facts", list);
    if (!builder->comparison->runs.count)
        return;

    for (size_t index = 0; index < COUNT_OF(facts); index++) {
        facts[index].write(builder);
        if (!builder->text.size)
            continue;

        json_t *fact = json_pack("{s:s}", "label", facts[index].label);

        wording_set(fact, "text", &builder->text);
        json_array_append_new(list, fact);
    }

    json_object_set(scope, "code", builder_manifest(builder, 0, "code"));
    tree_set_text(scope, "task_file", tree_get_text(builder_manifest(builder, 0, "task"), "file"));
    tree_set_text(scope, "policy_file", tree_get_text(context_of(builder), "policy"));
}

/* A short report has the tools once, in their own section. */
static void write_scope(struct layout *layout)
{
    TREE_EACH (fact, json_object_get(json_object_get(layout->report, "scope"), "facts")) {
        struct bytes label = tree_get_text(fact, "label");

        if (!layout->is_short || !bytes_is(label, "Tools"))
            layout_put(layout,
                       &(struct element){ELEMENT_FACT, label, .text = tree_get_text(fact, "text")});
    }
}

const struct section scope_section = {"scope", "Scope", NULL, write_scope, false};
