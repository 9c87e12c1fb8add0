#include "judge/effects/process.h"

#include "base/escape.h"
#include "base/memory.h"
#include "base/path.h"

enum {
    PID_LIMIT = 2048,
    PROGRAMS_FOR_EACH_PID = 3,
    TEXT_SIZE_LIMIT = 1024,
    ARGV_SIZE_LIMIT = 2048,
    WORD_END_SIZE = 64,
};

static void process_free(void *value)
{
    for (struct process *process = value, *earlier; process; process = earlier) {
        earlier = process->earlier;
        free(process);
    }
}

void processes_free(struct judge *judge)
{
    table_free(&judge->processes, process_free);
}

static struct bytes keep(char **room, struct bytes text)
{
    struct bytes kept = {text.data ? *room : NULL, text.size};

    if (text.data)
        memcpy(*room, text.data, text.size);
    *room += text.size;
    return kept;
}

/* A file's name is at the end of a word, and a long message or body must not push it out. */
static struct bytes shorten_arguments(struct judge *judge, struct bytes argv)
{
    struct buffer *out = &judge->text;
    struct arena arena = {0};
    const struct wire *words = wire_parse(&judge->scanner, argv);

    buffer_set(out, BYTES("["));
    WIRE_EACH_ELEMENT (element, words) {
        struct bytes word = wire_text(element, &arena);

        if (out->size > 1)
            buffer_add_byte(out, ',');
        escape_json(out,
                    bytes_from(word, word.size > WORD_END_SIZE ? word.size - WORD_END_SIZE : 0));
    }
    buffer_add_byte(out, ']');

    arena_free(&arena);
    return buffer_bytes(out);
}

/* A copy of `model` that holds its own text, as the newest program of its pid. */
static struct process *store(struct judge *judge, struct process model)
{
    model.program = bytes_head(model.program, TEXT_SIZE_LIMIT);
    model.exe = bytes_head(model.exe, TEXT_SIZE_LIMIT);
    model.cwd = bytes_head(model.cwd, TEXT_SIZE_LIMIT);
    if (model.argv.size > ARGV_SIZE_LIMIT)
        model.argv = shorten_arguments(judge, model.argv);
    if (model.argv.size > ARGV_SIZE_LIMIT) {
        model.argv = BYTES_ABSENT;
        model.has_lost_argv = true;
    }

    struct process *process = memory_new(sizeof *process + model.program.size + model.exe.size +
                                         model.cwd.size + model.argv.size);
    char *room = (char *)(process + 1);

    *process = model;
    process->program = keep(&room, model.program);
    process->exe = keep(&room, model.exe);
    process->cwd = keep(&room, model.cwd);
    process->argv = keep(&room, model.argv);
    process->name = model.known ? bytes_of(model.known->name) : path_name(process->program);

    struct table_entry *entry = table_put(&judge->processes, TABLE_KEY(model.pid));
    struct process *last = process;

    process->earlier = entry->value;
    entry->value = process;
    table_touch(&judge->processes, entry);

    for (int kept = 1; kept < PROGRAMS_FOR_EACH_PID && last->earlier; kept++)
        last = last->earlier;
    process_free(last->earlier);
    last->earlier = NULL;

    if (judge->processes.count > PID_LIMIT)
        process_free(table_remove(&judge->processes, judge->processes.oldest));
    return process;
}

static struct process *latest(struct judge *judge, int64_t pid)
{
    struct table_entry *entry = judge->processes.newest;

    /* Effects come in long stretches from one process. */
    if (entry && ((struct process *)entry->value)->pid == pid)
        return entry->value;

    entry = table_find(&judge->processes, TABLE_KEY(pid));
    if (!entry)
        return NULL;

    table_touch(&judge->processes, entry);
    return entry->value;
}

static bool is_asked_for(struct judge *judge, const struct process *process, int64_t call)
{
    mentions_update(&judge->mentions);

    const struct mention *word =
        mentions_find(&judge->mentions, MENTION_WORD, path_name(process->program));

    return word && word->call == call;
}

static struct process read_process(struct step *step)
{
    struct process process = {
        .pid = step_integer(step, "pid", 0),
        .program = step_text(step, "program"),
        .exe = step_text(step, "exe"),
        .cwd = step_text(step, "cwd"),
        .argv = step_json(step, "argv"),
    };

    if (!process.program.size)
        process.program = process.exe;
    if (!process.exe.size)
        process.exe = process.program;
    return process;
}

void processes_take(struct judge *judge, struct step *step)
{
    struct process model = read_process(step);
    enum phase phase = phase_of_step(step);
    struct process *before = latest(judge, model.pid);
    struct process *parent = latest(judge, step_integer(step, "parent", -1));
    bool *started = &judge->started[phase == PHASE_INSTALL];

    if (step_has(step, "status")) {
        if (before)
            before->has_ended = true;
        return;
    }

    if (before && step_boolean(step, "speaks", false)) {
        launch_take_speaker(judge, before, step);
        return;
    }

    if (parent && step_boolean(step, "forked", false)) {
        struct process fork = *parent;

        fork.pid = model.pid;
        fork.is_fork = true;
        store(judge, fork);
        return;
    }

    /* A pid is used again after set-up, and by children. Only a first exec is the user's. */
    const struct process *starter =
        before && !before->is_fork && !before->has_ended ? before : parent;

    model.first = model.launched = !*started && phase_is_early(phase);
    if (starter && !model.first)
        process_inherit(&model, starter, phase_is_early(phase) && !judge->server_speaks);

    if (phase != PHASE_INSTALL && (model.launched || !*started) && !model.first)
        context_assume_working_directory(&judge->context, model.cwd);
    *started = true;

    model.asked |= is_asked_for(judge, &model, step_integer(step, "call", 0));
    process_identify(judge, &model, &step->arena);
    model.launched &= !history_has(&judge->history, model.program, FACT_DROPPED);

    struct process *process = store(judge, model);

    if (process->launched)
        launch_take(judge, process, step, phase);
}

struct process *process_of_effect(struct judge *judge, const struct effect *effect)
{
    int64_t pid = step_integer(effect->step, "pid", 0);
    bool runs = effect->op == OP_EXEC;
    struct bytes program = runs ? effect->target : step_text(effect->step, "program");
    struct process *newest = latest(judge, pid);

    /* An effect may be written after its process has gone on to another program. */
    for (struct process *each = newest; each; each = each->earlier) {
        if (!program.size || bytes_equal(runs ? each->exe : each->program, program) ||
            (runs && effect->named.size && bytes_equal(each->exe, effect->named)))
            return each;
    }

    struct process model = read_process(effect->step);

    model.program = program;
    if (runs)
        model.exe = program;
    if (runs && newest)
        process_inherit(&model, newest, false);

    model.asked |= runs && effect->call_count && is_asked_for(judge, &model, effect->calls[0]);
    process_identify(judge, &model, &effect->step->arena);

    /* A failed exec leaves the process as it was, so that one is kept under no real pid. */
    model.pid = runs && !effect->ok ? -2 : pid;
    return store(judge, model);
}
