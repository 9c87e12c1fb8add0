#include "assemble/system/exec.h"

#include "assemble/known.h"
#include "assemble/system/paths.h"
#include "assemble/system/program.h"
#include "base/memory.h"
#include "base/path.h"

/* The variables that name places, as JSON in the arena. */
static struct bytes spell_environment(struct system *system, struct bytes words)
{
    json_t *settings = json_object();

    while (words.size) {
        struct bytes value = bytes_cut(&words, '\0');
        struct bytes name = bytes_cut(&value, '=');

        if (program_setting_is_public(name, value))
            json_object_setn_new(settings, name.data, name.size, tree_string(value));
    }

    buffer_clear(&system->text);
    tree_write(&system->text, settings, 0);
    json_decref(settings);
    return arena_copy(&system->log.arena, buffer_bytes(&system->text));
}

static void load_program(struct system *system, struct live_process *process, struct bytes exe,
                         const struct system_event *exec)
{
    struct script script = program_script(exe, exec->argv);
    struct bytes program = script.name.size ? script.name : exe;

    if (script.is_path)
        program = paths_resolve(system, process, &(struct system_path){.name = script.name}, false)
                      .target;

    /* The name of a script that the log has cut would be a guess. */
    if (exec->flags & SYSTEM_CUT && script.name.size == 32)
        program = exe;

    process_set_program(process, exe, program, exec->argv);
    process->image->argv_cut |= (exec->flags & SYSTEM_CUT) != 0;
    process->descriptors = descriptors_close_on_exec(process->descriptors);

    const struct flow_list *found = flows_begin_search(system->flows, system->log.at);

    flows_search(system->flows, exec->argv);
    for (size_t index = 0; index < found->count; index++) {
        struct flow flow = found->items[index];

        flow.source = arena_copy(&process->image->arena, flow.source);
        LIST_ADD(&process->image->carried, flow);
    }
}

/* The effect is the old program's, unless there was none in the family. */
static void take_started(struct system *system, struct live_process *process,
                         const struct system_event *exec, const struct effect *effect)
{
    const struct author *starter =
        author_copy(process_author_unannounced(process), &system->log.arena);
    bool is_head = !process->watched || !process->image->exe.size;
    struct process news = blank_process;

    process->missed_exec.author = NULL;
    load_program(system, process, effect->target, exec);
    family_consider(&system->family, process, exec);
    if (!process->watched)
        return;

    if (!process->owner.mark)
        process->born = process_occasion(process);

    if (is_head && exec->environment.size) {
        known_tell_read(system->log.block, BYTES("/proc/self/environ"), exec->environment, 0, true);
        news.environment = spell_environment(system, exec->environment);
    }
    process_announce(process, news);

    struct pending_step *held =
        pending_add(&system->pending, is_head ? process_author(process) : starter, effect);

    pending_add_flows(&system->pending, held, &process->image->carried);
}

static void take_missed(struct system *system, struct live_process *process, struct bytes argv,
                        const struct effect *effect)
{
    struct postponed_effect *missed = &process->missed_exec;

    /* That a file was there and would not run says more than that others were not. */
    if (missed->author && !bytes_is(missed->effect.error, "ENOENT"))
        return;

    pending_postpone(&system->pending, missed, process_author_unannounced(process), effect);
    process->missed_argv = arena_copy(&missed->arena, argv);
}

/* A search of PATH tries one name in many directories, and at most one try works. */
static bool continues_search(const struct postponed_effect *missed, struct bytes target)
{
    return missed->author && bytes_equal(path_name(missed->effect.target), path_name(target));
}

/* As one line, since an option says what the next word is. */
static bool has_secret_argument(struct system *system, struct bytes argv)
{
    buffer_clear(&system->text);
    while (argv.size) {
        buffer_add(&system->text, bytes_cut(&argv, '\0'));
        buffer_add_byte(&system->text, ' ');
    }
    return system_log_finds_secret(&system->log, buffer_bytes(&system->text));
}

void exec_take(struct system *system, struct live_process *process, const struct event *event)
{
    const struct system_event *exec = &event->system;
    struct arena *arena = &system->log.arena;
    struct resolved path = paths_resolve(system, process, &exec->path, true);
    struct effect effect = effect_of_event(event, OP_EXEC);
    struct bytes argv = bytes_head(exec->argv, ARGV_LIMIT);

    if (!path.target.size && exec->path.directory.known)
        path.target = arena_printf(arena, "/proc/self/fd/%d", exec->path.directory.number);
    if (!path.target.size)
        path.target = exec->exe;
    if (!path.target.size)
        return;

    effect.target = arena_copy(arena, path.target);
    effect.named = path.named;
    effect.argv = argv_spell(argv, arena);
    effect.holds_secret = process->watched && has_secret_argument(system, argv);

    if (!continues_search(&process->missed_exec, path.named.size ? path.named : path.target))
        process_settle_exec(process);

    if (effect.ok == TRUTH_TRUE)
        take_started(system, process, exec, &effect);
    else if (process->watched)
        take_missed(system, process, argv, &effect);
}
