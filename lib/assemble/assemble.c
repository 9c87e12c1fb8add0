#include "assemble/assemble.h"

#include "assemble/clocks.h"
#include "assemble/join.h"
#include "base/memory.h"
#include "step/step.h"

bool assemble_run(const struct assembly *assembly, struct sink *sink, struct error *error)
{
    int64_t calls = 0;
    struct assembler *assembler = assembler_new(assembly, &calls, sink, error);

    join_run(assembler_start(assembler, assembly->options->follow));
    return assembler_finish(assembler);
}

/*
 * Servers that were recorded apart, as one run. Each has an assembler of its own, so that its
 * effects are tied only to its own calls. They take turns by time and count their calls together,
 * and their `run` and `end` steps are joined into one of each.
 */

struct merged_server {
    struct sink sink;
    struct sink *destination;
    struct bytes label;
    struct assembler *assembler;
    struct join *join;
    json_t *run;
    json_t *end;

    bool has_event;
    struct moment when; /* of that event */
};

struct merged_run {
    struct merged_server *servers;
    size_t count;
    struct sink *sink;
    bool is_in_order;
    bool has_events;
};

static void take_step(struct sink *sink, struct step *step)
{
    struct merged_server *server = (struct merged_server *)sink;

    step_set_text(step, "server", server->label);

    if (step->type == STEP_RUN)
        server->run = step_to_tree(step);
    else if (step->type == STEP_END)
        server->end = step_to_tree(step);
    else
        sink_put(server->destination, step);
}

/* The run and end steps */

static void add_new_elements(json_t *array, const json_t *more)
{
    TREE_EACH (element, more) {
        if (!tree_has_element(array, element))
            json_array_append(array, element);
    }
}

/* Lists are joined and counts are added up. Of anything else, the first holds. */
static void add_fields(json_t *sum, json_t *fields)
{
    const char *name;
    json_t *value;

    json_object_foreach (fields, name, value) {
        json_t *known = json_object_get(sum, name);

        if (!known)
            json_object_set_new(sum, name, json_deep_copy(value));
        else if (json_is_array(known))
            add_new_elements(known, value);
        else if (json_is_object(known))
            add_fields(known, value);
        else if (json_is_integer(known))
            json_integer_set(known, json_integer_value(known) + json_integer_value(value));
    }
}

/* Moves the fields that hold for only one server from its step to a new element of `servers`. */
static void set_aside(json_t *servers, json_t *step, const char *const *names)
{
    json_t *own = json_object();

    for (; *names; names++) {
        json_object_set(own, *names, json_object_get(step, *names));
        json_object_del(step, *names);
    }
    json_array_append_new(servers, own);
}

static void put_tree(const struct merged_run *merged, enum step_type type, json_t *tree)
{
    struct step step = {0};
    const char *name;
    json_t *value;

    step_begin(&step, type, BYTES(""));
    json_object_foreach (tree, name, value)
        step_set_tree(&step, name, value);

    sink_put(merged->sink, &step);
    step_free(&step);
}

static void add_formats(json_t *formats, const json_t *run)
{
    json_t *first = json_pack("[O*]", json_object_get(run, "format"));

    add_new_elements(formats, first);
    add_new_elements(formats, json_object_get(run, "formats"));
    json_decref(first);
}

static void write_run(const struct merged_run *merged)
{
    static const char *const own_fields[] = {"server", "manifest", NULL};
    json_t *run = json_object();
    json_t *servers = json_array();
    json_t *formats = json_array();

    for (size_t index = 0; index < merged->count; index++) {
        set_aside(servers, merged->servers[index].run, own_fields);
        add_formats(formats, merged->servers[index].run);
        json_object_update_missing(run, merged->servers[index].run);
    }

    if (json_array_size(formats) > 1)
        json_object_set(run, "formats", formats);
    json_object_set_new(run, "servers", servers);

    put_tree(merged, STEP_RUN, run);
    json_decref(formats);
    json_decref(run);
}

/* What is seen of only some servers is seen in part. */
static json_t *sum_coverage(const json_t *servers)
{
    json_t *sum = json_object();
    size_t index;
    const json_t *server;

    json_array_foreach (servers, index, server) {
        for (const char *const *aspect = aspect_names; *aspect; aspect++) {
            struct bytes extent = tree_get_text(json_object_get(server, "coverage"), *aspect);
            bool agrees = !index || bytes_equal(extent, tree_get_text(sum, *aspect));

            tree_set_text(sum, *aspect, agrees ? extent : bytes_of(extent_names[EXTENT_PARTIAL]));
        }
    }
    return sum;
}

static void write_end(const struct merged_run *merged)
{
    static const char *const own_fields[] = {"server", "coverage", "empty", NULL};
    json_t *end = json_object();
    json_t *servers = json_array();
    json_t *disorder = json_pack("{s:[s]}", "assumed",
                                 "The servers' logs have no clock in common, so they are read one "
                                 "after the other, in the order given.");

    for (size_t index = 0; index < merged->count; index++) {
        set_aside(servers, merged->servers[index].end, own_fields);
        add_fields(end, merged->servers[index].end);
    }

    if (!merged->is_in_order)
        add_fields(end, disorder);
    if (!merged->has_events)
        json_object_set_new(end, "empty", json_true());
    json_object_set_new(end, "coverage", sum_coverage(servers));
    json_object_set_new(end, "servers", servers);

    put_tree(merged, STEP_END, end);
    json_decref(disorder);
    json_decref(end);
}

/* Taking turns */

/* A server is finished as soon as its logs are, so that its last steps come in their time. */
static void look_ahead(struct merged_run *merged, struct merged_server *server)
{
    server->has_event = join_peek(server->join, &server->when);
    if (!server->has_event)
        merged->has_events |= assembler_finish(server->assembler);
}

static bool have_one_clock(const struct merged_run *merged)
{
    const struct merged_server *first = NULL;

    for (size_t index = 0; index < merged->count; index++) {
        const struct merged_server *server = &merged->servers[index];

        if (!server->has_event)
            continue;
        if (first && !clocks_agree(first->when, server->when))
            return false;
        first = first ? first : server;
    }
    return true;
}

static struct merged_server *next_in_turn(const struct merged_run *merged)
{
    struct merged_server *next = NULL;

    for (size_t index = 0; index < merged->count; index++) {
        struct merged_server *server = &merged->servers[index];

        if (server->has_event &&
            (!next || (merged->is_in_order && server->when.nanoseconds < next->when.nanoseconds)))
            next = server;
    }
    return next;
}

static void read_in_turns(struct merged_run *merged)
{
    /* Another server's lines may come before any reply, so each request is written at once. */
    for (size_t index = 0; index < merged->count; index++) {
        struct merged_server *server = &merged->servers[index];

        server->join = assembler_start(server->assembler, true);
        join_start(server->join);
        look_ahead(merged, server);
    }

    merged->is_in_order = have_one_clock(merged);
    for (struct merged_server *server; (server = next_in_turn(merged));) {
        join_pass(server->join);
        look_ahead(merged, server);
    }
}

bool assemble_merged_run(const struct assembly *assemblies, size_t count, struct sink *sink,
                         struct error *error)
{
    struct merged_run merged = {memory_new(count * sizeof *merged.servers), count, sink};
    int64_t calls = 0;

    for (size_t index = 0; index < count; index++) {
        struct merged_server *server = &merged.servers[index];

        server->sink.put = take_step;
        server->destination = sink;
        server->label = assemblies[index].server;
        server->assembler = assembler_new(&assemblies[index], &calls, &server->sink, error);
    }

    write_run(&merged);
    read_in_turns(&merged);

    if (!error_is_set(error))
        write_end(&merged);

    for (size_t index = 0; index < count; index++) {
        json_decref(merged.servers[index].run);
        json_decref(merged.servers[index].end);
    }
    free(merged.servers);
    return merged.has_events;
}
