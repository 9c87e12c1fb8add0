/* The commands that record the runs again, and that print the report again. */
#include "base/escape.h"
#include "judge/compare/places.h"
#include "report/sections.h"
#include "step/placeholder.h"
#include "step/servers.h"

enum {
    OPERANDS_SHOWN = 12,
};

static void write_option(struct builder *builder, const char *option, struct bytes value)
{
    say(&builder->text, " {} ", option);
    escape_shell(&builder->text, value);
}

static void write_context_options(struct builder *builder)
{
    const json_t *context = builder->comparison->runs.items[0].context;
    const json_t *recorded = builder_manifest(builder, 0, "context");

    for (size_t index = 0; index < NAMED_PLACE_COUNT; index++) {
        const char *field = named_places[index].field;
        const json_t *directory = json_object_get(context, field);

        if (!directory || context_assumes(context, field) ||
            json_equal(directory, json_object_get(recorded, field)))
            continue;

        /* A redacted directory is left for the reader to fill in. */
        if (placeholder_in(tree_text(directory)))
            say(&builder->text, " {} \"{}\"", named_places[index].option,
                named_places[index].variable);
        else
            write_option(builder, named_places[index].option, tree_text(directory));
    }

    if (!json_equal(json_object_get(context, "expect_hosts"),
                    json_object_get(recorded, "expect_hosts"))) {
        TREE_EACH (host, json_object_get(context, "expect_hosts"))
            write_option(builder, "--expect-host", tree_text(host));
    }
    if (json_object_get(context, "policy"))
        write_option(builder, "--policy", tree_get_text(context, "policy"));
}

static void write_input_options(struct builder *builder)
{
    static const struct {
        const char *field;
        const char *option;
    } options[] = {
        {"pid", "--pid"},
        {"exe", "--exe"},
        {"clock_offset", "--clock-offset"},
    };
    struct buffer text = {0};

    for (size_t index = 0; index < COUNT_OF(options); index++) {
        const json_t *value =
            json_object_get(builder->comparison->runs.items[0].begin, options[index].field);

        buffer_set(&text, tree_text(value));
        if (json_is_number(value))
            tree_write(&text, value, 0);
        if (text.size)
            write_option(builder, options[index].option, buffer_bytes(&text));
    }
    buffer_free(&text);
}

/* What --merge joined, or NULL. Steps from 1.0.0 say so only by a name that is their first file's.
 */
static const json_t *merged_operands(const struct compared_run *run)
{
    const json_t *sources = json_object_get(run->end, "sources");
    bool is_named_after_file =
        json_array_size(sources) > 1 &&
        bytes_equal(tree_get_text(json_array_get(sources, 0), "name"), run->name);
    const json_t *merged = json_object_get(run->begin, "merged");

    return merged ? merged : is_named_after_file ? sources : NULL;
}

static struct bytes operand_name(const json_t *operand)
{
    return json_is_string(operand) ? tree_text(operand) : tree_get_text(operand, "name");
}

static void write_operands(struct builder *builder)
{
    const struct comparison *comparison = builder->comparison;

    if (merged_operands(&comparison->runs.items[0]))
        buffer_add_string(&builder->text, " --merge");

    for (size_t index = 0; index < comparison->runs.count; index++) {
        const struct compared_run *run = &comparison->runs.items[index];
        const json_t *merged = merged_operands(run);

        if (index && run->set != run[-1].set)
            buffer_add_string(&builder->text, " --vs");
        if (index && bytes_equal(run->name, run[-1].name))
            continue;

        for (size_t source = 0; source == 0 || source < json_array_size(merged); source++) {
            buffer_add_byte(&builder->text, ' ');
            escape_shell(&builder->text,
                         merged ? operand_name(json_array_get(merged, source)) : run->name);
        }
    }
}

static void build_reproduction(struct builder *builder)
{
    if (!builder->comparison->runs.count)
        return;

    json_t *commands = json_object_get(builder->report, "reproduce");
    json_t *servers = servers_of(builder->comparison->runs.items[0].begin);

    TREE_EACH (server, servers) {
        wording_command(&builder->text,
                        json_object_get(json_object_get(server, "manifest"), "reproduce"), false);
        if (builder->text.size)
            wording_append(commands, &builder->text);
    }
    json_decref(servers);

    buffer_add_string(&builder->text, "mcpsift report");
    write_input_options(builder);
    write_context_options(builder);

    if (builder->comparison->runs.count > OPERANDS_SHOWN && builder->directory.size &&
        !comparison_has_sides(builder->comparison)) {
        buffer_add_byte(&builder->text, ' ');
        escape_shell(&builder->text, builder->directory);
    } else {
        write_operands(builder);
    }
    wording_append(commands, &builder->text);
}

static void write_reproduction(struct layout *layout)
{
    layout_lines(layout, &(struct element){.kind = ELEMENT_CODE},
                 json_object_get(layout->report, "reproduce"));
}

const struct section reproduction_section = {"reproduce", "To reproduce", build_reproduction,
                                             write_reproduction, false};
