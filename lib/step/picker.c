#include "step/picker.h"

#include "base/memory.h"
#include "base/table.h"
#include "step/step.h"

enum {
    MEMORY_LIMIT = 12 << 20,
    ENTRY_COST = 160,
    ANCESTOR_LIMIT = 64,
};

/* A call or process that a later step may refer to. */
struct referent {
    bool written;
    struct buffer line; /* empty if it will not be needed */

    /* What its effects inherit, or NULL. */
    char *server;
    char *tool;
};

struct reference {
    int64_t type;
    int64_t number;
    uint64_t server; /* a hash of its label, where merged servers may have equal pids */
};

struct picker {
    struct sink sink;
    struct selector *selector;
    bool invert;
    bool by_type;
    bool by_time;
    struct bytes description;
    struct error *error;

    struct table referents;
    size_t memory;
    int64_t left_out;
    bool has_timed;
    bool has_untimed;

    /* The label of the run's server, until a second server appears. */
    struct buffer only_server;
    bool several_servers;
    bool is_merged;

    struct step setting;
};

static void referent_free(void *pointer)
{
    struct referent *referent = pointer;

    buffer_free(&referent->line);
    free(referent->server);
    free(referent->tool);
    free(referent);
}

static size_t referent_cost(const struct referent *referent)
{
    return ENTRY_COST + referent->line.capacity + bytes_of(referent->server).size +
           bytes_of(referent->tool).size;
}

static void forget(struct picker *picker, struct table_entry *entry)
{
    picker->memory -= referent_cost(entry->value);
    referent_free(table_remove(&picker->referents, entry));
}

static struct reference reference_in(const struct picker *picker, const struct step *step,
                                     enum step_type type, int64_t number)
{
    bool needs_server = picker->is_merged && type == STEP_PROCESS;

    return (struct reference){type, number, needs_server ? table_hash(step_head(step)->server) : 0};
}

static struct referent *find_referent(const struct picker *picker, struct reference reference)
{
    return table_get(&picker->referents, TABLE_KEY(reference));
}

/* How other steps refer to this one. The number is 0 if they cannot. */
static struct reference reference_to(const struct picker *picker, const struct step *step)
{
    if (step->type == STEP_REQUEST || step->type == STEP_CALL)
        return reference_in(picker, step, STEP_CALL, step_head(step)->call);

    if (step->type == STEP_PROCESS)
        return reference_in(picker, step, STEP_PROCESS, step_process(step)->pid);

    return (struct reference){0};
}

static char *copy_text(struct bytes text)
{
    return text.data ? bytes_duplicate(text) : NULL;
}

static void remember(struct picker *picker, const struct step *step, bool written)
{
    struct reference reference = reference_to(picker, step);

    if (reference.number <= 0)
        return;

    struct table_entry *earlier = table_find(&picker->referents, TABLE_KEY(reference));
    struct referent *referent = memory_new(sizeof *referent);

    if (earlier)
        forget(picker, earlier);

    referent->written = written;
    referent->server = copy_text(step_head(step)->server);
    referent->tool = copy_text(step_head(step)->tool);
    if (!written && !picker->by_type && !picker->invert)
        step_write(&referent->line, step);

    table_put(&picker->referents, TABLE_KEY(reference))->value = referent;
    picker->memory += referent_cost(referent);

    while (picker->memory > MEMORY_LIMIT)
        forget(picker, picker->referents.oldest);
}

static void write_step(struct picker *picker, struct step *step, unsigned depth);

static void write_referent(struct picker *picker, struct reference reference, unsigned depth)
{
    struct referent *referent = find_referent(picker, reference);

    if (!referent || referent->written || referent->line.size == 0 || depth > ANCESTOR_LIMIT)
        return;

    struct wire_scanner scanner = {0};
    struct step step = {0};

    referent->written = true;
    if (step_from_wire(&step, wire_parse(&scanner, buffer_bytes(&referent->line)))) {
        picker->left_out--;
        write_step(picker, &step, depth);
    }

    step_free(&step);
    wire_scanner_free(&scanner);
}

/* A line refers only to earlier lines, so what it refers to goes first. */
static void write_step(struct picker *picker, struct step *step, unsigned depth)
{
    int64_t pid = step->type == STEP_PROCESS ? step_process(step)->parent : step_effect(step)->pid;

    write_referent(picker, reference_in(picker, step, STEP_PROCESS, pid), depth + 1);

    if (step->type != STEP_REQUEST && step->type != STEP_CALL)
        write_referent(picker, reference_in(picker, step, STEP_CALL, step_head(step)->call),
                       depth + 1);

    sink_put(picker->sink.next, step);
}

/* Effects and processes name no server, and some no tool. They have those of their call. */
static struct step *setting_of(struct picker *picker, const struct step *step)
{
    if (step->type != STEP_EFFECT && step->type != STEP_PROCESS)
        return NULL;

    const struct referent *call =
        find_referent(picker, reference_in(picker, step, STEP_CALL, step_head(step)->call));

    step_begin(&picker->setting, STEP_CALL, BYTES(""));
    if (!picker->several_servers && picker->only_server.size)
        step_set_text(&picker->setting, "server", buffer_bytes(&picker->only_server));

    if (call) {
        step_set_text(&picker->setting, "server", bytes_of(call->server));
        step_set_text(&picker->setting, "tool", bytes_of(call->tool));
    }

    return &picker->setting;
}

static void note_server(struct picker *picker, const struct step *step)
{
    struct bytes label = step_head(step)->server;

    if (!label.data || bytes_equal(label, buffer_bytes(&picker->only_server)))
        return;

    picker->several_servers |= picker->only_server.size > 0;
    buffer_set(&picker->only_server, label);
}

static bool is_wanted(struct picker *picker, struct step *step)
{
    const struct step_head *head = step_head(step);
    const struct referent *first_half = find_referent(picker, reference_to(picker, step));

    if (!picker->by_type) {
        if (step->type == STEP_SERVER || step->type == STEP_GAP)
            return true;

        /* A request has no outcome yet, so its call may turn out to be one to drop. */
        if (picker->invert && step->type == STEP_REQUEST)
            return false;

        if (!picker->invert && first_half && first_half->written)
            return true;
    }

    enum pattern_result result =
        selector_test_within(picker->selector, step, setting_of(picker, step));

    if (result == PATTERN_GAVE_UP)
        return error_set(picker->error, "%.*s: the pattern takes too long here; make it simpler",
                         BYTES_PRINTF(head->at.data ? head->at : head->run));

    return (result == PATTERN_MATCH) != picker->invert;
}

static void begin_block(struct picker *picker, struct step *run)
{
    json_t *picked = step_tree(run, "picked");

    if (!json_is_array(picked)) {
        json_decref(picked);
        picked = json_array();
    }

    json_array_append_new(picked, tree_string(picker->description));
    step_set_tree(run, "picked", picked);
    json_decref(picked);

    table_free(&picker->referents, referent_free);
    buffer_clear(&picker->only_server);
    picker->several_servers = false;
    picker->is_merged = step_has(run, "servers");
    picker->memory = 0;
    picker->left_out = 0;
    picker->has_timed = picker->has_untimed = false;
}

static void end_block(const struct picker *picker, struct step *end)
{
    int64_t earlier = step_integer(end, "left_out", 0);

    /* An empty answer would pass for a quiet stretch of time. */
    if (picker->by_time && picker->has_untimed && !picker->has_timed)
        error_set(picker->error,
                  "%.*s: --since and --until need dates and times with a zone, which this "
                  "recording lacks",
                  BYTES_PRINTF(step_head(end)->run));

    if (earlier < 0 || earlier > INT64_MAX - picker->left_out)
        earlier = 0;

    step_set_integer(end, "left_out", earlier + picker->left_out);
}

static void picker_put(struct sink *sink, struct step *step)
{
    struct picker *picker = (struct picker *)sink;

    if (step->type == STEP_RUN)
        begin_block(picker, step);
    else if (step->type == STEP_END)
        end_block(picker, step);

    if (step->type == STEP_RUN || step->type == STEP_CONTEXT || step->type == STEP_END) {
        sink_put(sink->next, step);
        return;
    }

    note_server(picker, step);
    if (step->type == STEP_CALL || step->type == STEP_EFFECT)
        *(step_head(step)->time.literal.data ? &picker->has_timed : &picker->has_untimed) = true;

    bool wanted = is_wanted(picker, step);

    if (wanted && step->type == STEP_PROCESS)
        write_referent(picker, reference_to(picker, step), 0);

    remember(picker, step, wanted);
    if (wanted)
        write_step(picker, step, 0);
    else
        picker->left_out++;
}

static void picker_close(struct sink *sink)
{
    struct picker *picker = (struct picker *)sink;

    table_free(&picker->referents, referent_free);
    buffer_free(&picker->only_server);
    step_free(&picker->setting);
    free(picker);
}

struct sink *picker_new(struct selector *selector, bool invert, struct bytes description,
                        struct sink *next, struct error *error)
{
    struct picker *picker = memory_new(sizeof *picker);

    picker->sink = (struct sink){.put = picker_put, .close = picker_close, .next = next};
    picker->selector = selector;
    picker->invert = invert;
    picker->by_type = selector_has(selector, "type");
    picker->by_time = selector_has(selector, "since") || selector_has(selector, "until");
    picker->description = description;
    picker->error = error;

    return &picker->sink;
}
