/* The processes of each call and phase, in the order of their family tree. */
#include "base/memory.h"
#include "judge/compare/key.h"
#include "report/sections.h"

enum {
    COMMAND_LIMIT = 500,
    ENDING_LIMIT = 40,
    DEPTH_LIMIT = 12,
};

static const char stopped[] = "stopped by mcpsift";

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
static struct bytes ending_of(const struct builder *builder, const struct compared *process,
                              const struct sighting *sighting)
{
    static const char *const signalled[] = {"killed by SIGTERM", "killed by SIGKILL", "exit 143",
                                            NULL};
    const json_t *ending = builder_manifest(builder, sighting->run, "ending");

    if (process->phase == PHASE_STARTUP && bytes_among(sighting->ending, signalled) &&
        report_flag(ending, "stopped"))
        return bytes_of(stopped);

    return sighting->ending;
}

bool builder_ended_badly(const struct builder *builder, const struct compared *process)
{
    for (size_t index = 0; index < process->seen; index++) {
        struct bytes ending = ending_of(builder, process, &process->sightings[index]);

        if (ending.size && !bytes_is(ending, "exit 0") && !bytes_is(ending, stopped))
            return true;
    }
    return false;
}

void builder_write_endings(struct builder *builder, const struct compared *process)
{
    struct table endings = {0};
    size_t written = 0;

    for (size_t index = 0; index < process->seen; index++)
        key_count(&endings, ending_of(builder, process, &process->sightings[index]));

    TABLE_EACH (entry, &endings) {
        say(&builder->text, "{}{}", wording_separator(written++, endings.count),
            shortened(entry->key, ENDING_LIMIT));
        if (endings.count > 1)
            say(&builder->text, "{}{}", entry->key.size ? " in " : "no end seen in ",
                counted((uintptr_t)entry->value, "run"));
    }
    table_free(&endings, NULL);
}

/* Processes are matched by their program, so the first run's command need not be the others'. */
static bool arguments_vary(const struct comparison *comparison, const struct compared *process)
{
    struct buffer first = {0};
    struct buffer other = {0};
    bool vary = false;

    comparison_normalise(comparison, process->origin, &first, process->sightings->arguments);
    for (size_t index = 1; index < process->seen && !vary; index++) {
        const struct sighting *sighting = &process->sightings[index];

        buffer_clear(&other);
        comparison_normalise(comparison, sighting->run, &other, sighting->arguments);
        vary = !bytes_equal(buffer_bytes(&first), buffer_bytes(&other));
    }

    buffer_free(&first);
    buffer_free(&other);
    return vary;
}

static void add_process(struct builder *builder, const struct compared *process)
{
    json_t *tree = builder_claim(builder, process, 'p', process->index + 1);
    struct buffer command = {0};

    wording_command(&command, json_object_get(tree, "argv"), true);
    say_as(tree, "command", report_flag(tree, "forked") ? "a fork of {}" : "{}",
           shortened(command.size ? buffer_bytes(&command) : process->name, COMMAND_LIMIT));

    if (process->parent)
        json_object_set_new(tree, "parent_id", json_sprintf("p%zu", process->parent->index + 1));
    json_object_set_new(tree, "depth", json_integer((json_int_t)depth_of(process)));
    json_object_set_new(tree, "speaks", json_boolean(process->speaks));
    if (arguments_vary(builder->comparison, process))
        json_object_set_new(tree, "arguments_vary", json_true());

    builder_write_endings(builder, process);
    if (builder->text.size)
        wording_set(tree, "ending", &builder->text);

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

static void write_process(struct layout *layout, const json_t *process, size_t index)
{
    layout_put(layout,
               &(struct element){
                   .kind = ELEMENT_PROCESS,
                   .label = tree_get_text(process, "command"),
                   .text = layout_text(layout, "{%, }{}", written(report_write_fate, process),
                                       written(report_write_share, process)),
                   .index = index,
                   .count = report_count(process, "depth"),
                   .place = layout_place(layout, process, "at"),
               });
}

void section_write_processes(struct layout *layout, const json_t *processes)
{
    layout_each(layout, LIST_PROCESSES, processes, write_process);
}
