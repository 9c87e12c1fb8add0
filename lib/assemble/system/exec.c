/* Starting a program. */
#include "assemble/known.h"
#include "assemble/system/program.h"
#include "assemble/system/state.h"
#include "base/memory.h"
#include "base/path.h"

enum {
    ARGV_LIMIT = 256 << 10,
    IMAGES_LIMIT = 8 << 20,
    SHORT_ARGV = 256,
};

struct image *image_new(struct system *system, struct bytes exe, struct bytes program,
                        struct bytes argv)
{
    struct image *image = memory_new(sizeof *image);
    size_t limit = system->processes.image_size < IMAGES_LIMIT ? ARGV_LIMIT : SHORT_ARGV;

    image->references = 1;
    image->exe = arena_copy(&image->arena, bytes_head(exe, PATH_LIMIT));
    image->program = arena_copy(&image->arena, bytes_head(program, PATH_LIMIT));
    image->argv = arena_copy(&image->arena, bytes_head(argv, limit));
    image->argv_cut = argv.size > limit;
    image->identity = table_hash(image->exe) * 3 + table_hash(image->program);
    system->processes.image_size += image->argv.size;

    return image;
}

void image_release(struct system *system, struct image *image)
{
    if (--image->references)
        return;

    system->processes.image_size -= image->argv.size;
    free(image->carried.items);
    arena_free(&image->arena);
    free(image);
}

void process_settle_exec(struct system *system, struct process *process)
{
    struct postponed *missed = &process->missed_exec;

    if (!missed->effect.actor)
        return;

    if (!process->announced)
        process_announce(system, process, (struct process_note){0});

    struct entry *entry = docket_add(&system->docket, &missed->effect);
    const struct flow_list *found = flows_begin_search(system->flows, missed->effect.at);

    flows_search(system->flows, missed->effect.texts[EFFECT_ARGV]);
    docket_add_flows(&system->docket, entry, found);
    missed->effect.actor = NULL;
}

/* A search of PATH tries one name in many directories, and at most one try works. */
static bool continues_search(const struct postponed *missed, struct bytes target)
{
    return missed->effect.actor && bytes_equal(path_name(missed->effect.target), path_name(target));
}

static void postpone(struct postponed *missed, const struct effect *effect)
{
    /* That a file was there and would not run says more than that others were not. */
    if (missed->effect.actor && !bytes_is(missed->effect.texts[EFFECT_ERRNO], "ENOENT"))
        return;

    effect_postpone(missed, effect);
}

static struct image *image_of(struct system *system, struct process *process, struct bytes exe,
                              const struct event *event)
{
    struct script script = program_script(exe, event->system.argv);
    struct bytes program = script.name.size ? script.name : exe;

    if (script.is_path)
        program = paths_resolve(system, process, &(struct system_path){.name = script.name}, false)
                      .target;

    /* The name of a script that the log has cut would be a guess. */
    if (event->system.flags & SYSTEM_CUT && script.name.size == 32)
        program = exe;

    struct image *image = image_new(system, exe, program, event->system.argv);
    const struct flow_list *found = flows_begin_search(system->flows, event->at);

    image->argv_cut |= (event->system.flags & SYSTEM_CUT) != 0;
    flows_search(system->flows, event->system.argv);
    for (size_t index = 0; index < found->count; index++) {
        struct flow flow = found->items[index];

        flow.source = arena_copy(&image->arena, flow.source);
        LIST_ADD(&image->carried, flow);
    }

    return image;
}

/* Who starts the program, without announcing a child that does nothing else. */
static const struct actor *starter(struct system *system, struct process *process)
{
    bool announced = process->announced;
    bool watched = process->watched;

    process->announced = process->watched = true;

    const struct actor *actor = actor_keep(process_actor(system, process), &system->arena);

    process->announced = announced;
    process->watched = watched;
    return actor;
}

static void replace_program(struct system *system, struct process *process,
                            const struct event *event, struct effect *effect)
{
    struct image *image = image_of(system, process, effect->target, event);
    bool was_watched = process->watched;
    bool is_first = !process->image->exe.size;

    image_release(system, process->image);
    process->image = image;
    process->forked = false;
    process->announced = false;
    descriptors_close_on_exec(system, process);

    family_consider(system, process, &event->system);
    if (!process->watched)
        return;

    if (!process->owner.mark)
        process->born = process_occasion(system, process);

    bool is_head = is_first || !was_watched;

    if (is_head && event->system.environment.size)
        known_tell_read(system->block, BYTES("/proc/self/environ"), event->system.environment, 0,
                        true);

    process_announce(
        system, process,
        (struct process_note){.environment = is_head ? event->system.environment : BYTES_ABSENT});

    if (is_head)
        effect->actor = process_actor(system, process);
    docket_add_flows(&system->docket, docket_add(&system->docket, effect), &image->carried);
}

void process_exec(struct system *system, struct process *process, const struct event *event)
{
    struct resolved path = paths_resolve(system, process, &event->system.path, true);
    struct effect effect = effect_begin(starter(system, process), event, OP_EXEC);
    struct postponed *missed = &process->missed_exec;

    if (!path.target.size && event->system.path.directory.known)
        path.target =
            arena_printf(&system->arena, "/proc/self/fd/%d", event->system.path.directory.number);
    if (!path.target.size)
        path.target = event->system.exe;
    if (!path.target.size)
        return;

    effect.target = arena_copy(&system->arena, path.target);
    effect.texts[EFFECT_NAMED] = path.named;
    effect.texts[EFFECT_ARGV] = bytes_head(event->system.argv, ARGV_LIMIT);

    if (!continues_search(missed, path.named.size ? path.named : path.target))
        process_settle_exec(system, process);

    if (effect.result == RESULT_OK) {
        missed->effect.actor = NULL;
        replace_program(system, process, event, &effect);
    } else if (process->watched) {
        postpone(missed, &effect);
    }
}
