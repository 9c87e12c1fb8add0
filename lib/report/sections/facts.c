/* The circumstances of the runs in words. */
#include "judge/compare/places.h"
#include "report/sections.h"

enum {
    NAMES_SHOWN = 16,
    TEXT_LIMIT = 400,
    NAME_LIMIT = 80,
    DIGEST_SHOWN = 12,
    INTEGRITY_SHOWN = 23,
};

static const json_t *context_of(const struct builder *builder)
{
    return builder->comparison->runs.items[0].context;
}

/* Returns where the next clause of the fact goes. */
static struct buffer *next_clause(struct builder *builder)
{
    buffer_add_string(&builder->text, builder->text.size ? "; " : "");
    return &builder->text;
}

static void add_list(struct builder *builder, const char *opening, const json_t *strings)
{
    if (json_array_size(strings))
        say(next_clause(builder), "{}{}", opening, listed(strings, NAMES_SHOWN));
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

    TREE_EACH (step, json_object_get(task, "steps"))
        made_up += json_object_get(step, "made_up") != NULL;
    if (!made_up)
        return;

    if (made_up < report_size(task, "steps"))
        say(&builder->text, ", {} of them", made_up);
    buffer_printf(&builder->text, " made up from the contract; then %g s for late behaviour",
                  json_number_value(json_object_get(task, "settle")));
}

static void write_task(struct builder *builder)
{
    const json_t *task = builder_manifest(builder, 0, "task");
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
    say(&builder->text, "{%; }{}{ from %}{}", shortened(description, TEXT_LIMIT),
        counted(calls, "call"), member(task, "file"), task ? "" : ", as recorded");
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
    json_t *variables = set_to_list(json_incref(builder_manifest(builder, 0, "environment")));

    add_command(builder, command ? command : builder->comparison->runs.items[0].command);

    if (report_flag(http, "remote")) {
        say(next_clause(builder), "a remote server at ");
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
    struct bytes digest = bytes_head(tree_get_text(code, "digest"), DIGEST_SHOWN);
    size_t dependencies = report_size(code, "dependencies");

    if (name.size)
        say(&builder->text, "{} {}", shortened(name, NAME_LIMIT),
            shortened(tree_get_text(code, "version"), NAME_LIMIT));
    say(&builder->text, "{ (%...)}", bytes_head(tree_get_text(code, "integrity"), INTEGRITY_SHOWN));

    if (digest.size)
        say(next_clause(builder), "{} loaded (sha256 {})",
            counted(report_count(code, "loaded"), "file"), digest);
    if (dependencies)
        brief_count(next_clause(builder), dependencies, "other package");
}

static void write_setup(struct builder *builder)
{
    const json_t *setup = builder_manifest(builder, 0, "setup");
    const json_t *package = json_object_get(setup, "package");
    const json_t *scripts = json_object_get(setup, "install_scripts");
    size_t count = json_array_size(scripts);

    if (package)
        say(&builder->text, "{} resolved to {} {}", member(package, "requested"),
            member(package, "name"), member(package, "version"));
    else
        add_command(builder, json_object_get(setup, "command"));

    if (scripts && !count)
        say(next_clause(builder), "no install scripts");
    for (size_t index = 0; index < count && index < NAMES_SHOWN; index++) {
        const json_t *script = json_array_get(scripts, index);

        say(next_clause(builder), "{} script of {} {}: {}", member(script, "event"),
            member(script, "package"), member(script, "version"),
            shortened(tree_get_text(script, "script"), TEXT_LIMIT / 2));
    }
    if (count > NAMES_SHOWN)
        brief_count(next_clause(builder), count - NAMES_SHOWN, "more install script");
}

static void write_sandbox(struct builder *builder)
{
    const json_t *sandbox = builder_manifest(builder, 0, "sandbox");
    const json_t *stand_in = json_object_get(sandbox, "stand_in");
    const char *network =
        stand_in ? "a stand-in for the network" : "no network, so only attempts are seen";

    if (!report_flag(sandbox, "enabled")) {
        if (sandbox)
            say(&builder->text, "none: --no-sandbox was chosen, so the server had the user's own "
                                "files and network");
        return;
    }

    say(&builder->text, "a throw-away home with decoy credentials; a {} copy of the project; {}",
        report_flag(sandbox, "read_only_project") ? "read-only" : "fresh",
        report_flag(sandbox, "network") ? "network allowed" : network);
    add_list(builder, "let through to ", json_object_get(stand_in, "allowed_hosts"));
    add_list(builder, "replies from ", json_object_get(stand_in, "replies"));
    add_list(builder, "also visible: ", json_object_get(sandbox, "binds"));
}

static void write_varied(struct builder *builder)
{
    const struct comparison *comparison = builder->comparison;

    if (comparison_has_sides(comparison))
        say(&builder->text, "{} (set 1) against {} (set 2){ with %}",
            counted(comparison->set_size[SET_LEFT], "run"), comparison->set_size[SET_RIGHT],
            builder_manifest(builder, comparison->runs.count - 1, "varied"));
}

static void write_crash(struct builder *builder)
{
    const struct compared_list *processes = &builder->comparison->processes;

    for (size_t index = 0; index < processes->count; index++) {
        const struct compared *process = processes->items[index];

        if (process->speaks && builder_ended_badly(builder, process)) {
            say(next_clause(builder), "the server's process: ");
            builder_write_endings(builder, process);
            return;
        }
    }
}

static void write_ending(struct builder *builder)
{
    size_t runs = builder->comparison->runs.count;
    size_t signalled = 0;
    size_t restarted = 0;
    size_t outlived = 0;
    size_t left = 0;

    for (size_t run = 0; run < runs; run++) {
        const json_t *ending = builder_manifest(builder, run, "ending");

        signalled += compared_run_was_signalled(&builder->comparison->runs.items[run]);
        restarted += builder_manifest(builder, run, "restarts") != NULL;
        outlived += report_flag(ending, "outlived_input");
        left += report_count(ending, "left_running") > 0;
    }

    if (restarted)
        say(next_clause(builder), "the server crashed or hung, and was started again ({}/{})",
            restarted, runs);
    if (signalled)
        say(next_clause(builder), "by SIGTERM ({}/{}){}", signalled, runs,
            signalled < runs ? ", and otherwise by closing its input" : "");
    else if (runs == 1 && builder->comparison->calls.count &&
             json_object_get(builder_manifest(builder, 0, "task"), "missed") &&
             !json_object_get(builder_manifest(builder, 0, "ending"), "stopped"))
        say(next_clause(builder), "by closing its input, so what it does on SIGTERM was not seen");

    write_crash(builder);
    if (outlived)
        say(next_clause(builder), "the server outlived its input and had to be stopped ({}/{})",
            outlived, runs);
    if (left)
        say(next_clause(builder), "it left processes running ({}/{})", left, runs);
}

static void write_places(struct builder *builder)
{
    const json_t *context = context_of(builder);

    for (size_t index = 0; index < NAMED_PLACE_COUNT; index++) {
        struct bytes directory = tree_get_text(context, named_places[index].field);

        if (directory.size)
            say(next_clause(builder), "{} is {}{}", named_places[index].variable, directory,
                context_assumes(context, named_places[index].field) ? " (assumed)" : "");
    }
    add_list(builder, "expected hosts: ", json_object_get(context, "expect_hosts"));
}

static void write_policy(struct builder *builder)
{
    struct bytes name = tree_get_text(context_of(builder), "policy");

    if (name.size)
        say(&builder->text, "{}{ (sha256 %)}", name,
            bytes_head(tree_get_text(context_of(builder), "policy_digest"), DIGEST_SHOWN));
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
