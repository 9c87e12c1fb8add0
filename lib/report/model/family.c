/* The processes of each call and phase, in the order of their family tree. */
#include "base/memory.h"
#include "report/model/builder.h"

enum {
    COMMAND_LIMIT = 200,
    DEPTH_LIMIT = 12,
};

static size_t depth_of(const struct compared *process)
{
    size_t depth = 0;

    for (const struct compared *above = process->parent;
         above && above->call == process->call && above->phase == process->phase &&
         depth < DEPTH_LIMIT;
         above = above->parent)
        depth++;

    return depth;
}

/* A signal that the recorder sent is no crash. */
static struct bytes ending_of(const struct builder *builder, const struct compared *process)
{
    const json_t *ending = builder_manifest(builder, process->origin, "ending");

    if (process->phase == PHASE_STARTUP && bytes_starts(process->ending, "killed") &&
        json_is_true(json_object_get(ending, "stopped")))
        return BYTES("stopped by mcpsift");

    return process->ending;
}

static void add_process(struct builder *builder, const struct compared *process)
{
    json_t *tree = builder_claim(builder, process, 'p', process->index + 1);
    struct buffer command = {0};

    wording_command(&command, json_object_get(tree, "argv"), true);
    if (json_is_true(json_object_get(tree, "forked")))
        buffer_add_string(&builder->text, "a fork of ");
    brief_text(&builder->text, command.size ? buffer_bytes(&command) : process->name,
               COMMAND_LIMIT);
    wording_set(tree, "command", &builder->text);

    if (process->parent)
        json_object_set_new(tree, "parent_id", json_sprintf("p%zu", process->parent->index + 1));
    json_object_set_new(tree, "depth", json_integer((json_int_t)depth_of(process)));
    json_object_set_new(tree, "speaks", json_boolean(process->speaks));
    json_object_del(tree, "ending");
    tree_set_text(tree, "ending", ending_of(builder, process));

    json_array_append_new(builder_list_for(builder, process, "processes"), tree);
    buffer_free(&command);
}

/* Each parent's children follow it, in the order in which they began. */
void builder_add_processes(struct builder *builder)
{
    const struct compared_list *processes = &builder->comparison->processes;
    size_t count = processes->count;
    size_t *sizes = memory_new((count + 1) * sizeof *sizes);
    size_t *next_places = memory_new((count + 1) * sizeof *next_places);
    const struct compared **ordered = memory_new((count + 1) * sizeof *ordered);

    /* A parent is always earlier in the list. The place past the end stands for no parent. */
    for (size_t index = count; index-- > 0;) {
        const struct compared *parent = processes->items[index]->parent;

        sizes[parent ? parent->index : count] += ++sizes[index];
    }

    for (size_t index = 0; index < count; index++) {
        const struct compared *parent = processes->items[index]->parent;
        size_t *place = &next_places[parent ? parent->index : count];

        ordered[*place] = processes->items[index];
        next_places[index] = *place + 1;
        *place += sizes[index];
    }

    for (size_t index = 0; index < count; index++)
        add_process(builder, ordered[index]);

    free(sizes);
    free(next_places);
    free(ordered);
}
