/* The docket's entries as `effect` and `process` steps. */
#include "assemble/system/docket.h"

#include "assemble/system/program.h"
#include "base/escape.h"
#include "base/path.h"

static const char *const text_names[EFFECT_TEXT_COUNT] = {
    "named",  "source",  "temporary", "errno",   "change",   "mode",     "umask", "syscall",
    "action", "address", "named_by",  "claimed", "protocol", "resolver", "proxy", "argv",
};

static const char *const mark_names[] = {
    "created", "directory", "append",      "truncate", "symbolic",
    "mount",   "reused",    "opened_only", "sent",
};

/* Fills in a working directory that the log showed only later. Lasts until the next use. */
static struct bytes anchor(struct docket *docket, struct bytes path, bool tidy)
{
    struct bytes rest = path;

    if (!docket->project.size || !bytes_skip(&rest, "$PROJECT"))
        return path;

    if (tidy) {
        path_resolve(&docket->text, buffer_bytes(&docket->project), bytes_from(rest, 1));
    } else {
        buffer_set(&docket->text, buffer_bytes(&docket->project));
        buffer_add(&docket->text, rest);
    }

    return buffer_bytes(&docket->text);
}

static void end_json(struct docket *docket, struct step *step, const char *name, char closing)
{
    if (docket->json.data[docket->json.size - 1] == ',')
        docket->json.size--;

    buffer_add_byte(&docket->json, closing);
    step_set_json(step, name, buffer_bytes(&docket->json));
}

static void set_words(struct docket *docket, const char *name, struct bytes words)
{
    if (!words.data)
        return;

    buffer_set(&docket->json, BYTES("["));
    while (words.size) {
        escape_json(&docket->json, bytes_cut(&words, '\0'));
        buffer_add_byte(&docket->json, ',');
    }

    end_json(docket, &docket->step, name, ']');
}

static void set_environment(struct docket *docket, struct bytes words)
{
    if (!words.size)
        return;

    json_t *settings = json_object();

    while (words.size) {
        struct bytes value = bytes_cut(&words, '\0');
        struct bytes name = bytes_cut(&value, '=');

        if (program_setting_is_public(name, value))
            json_object_setn_new(settings, name.data, name.size, tree_string(value));
    }

    step_set_tree(&docket->step, "environment", settings);
    json_decref(settings);
}

static void add_place(struct docket *docket, const char *name, struct place at)
{
    if (!at.file)
        return;

    buffer_clear(&docket->text);
    buffer_printf(&docket->text, "%s:%llu", at.file, (unsigned long long)at.line);
    buffer_printf(&docket->json, ",\"%s\":", name);
    escape_json(&docket->json, buffer_bytes(&docket->text));
}

void docket_set_flows(struct docket *docket, struct step *step, const struct flow_list *flows)
{
    if (!flows->count)
        return;

    buffer_set(&docket->json, BYTES("["));
    for (size_t index = 0; index < flows->count; index++) {
        escape_json(&docket->json, anchor(docket, flows->items[index].source, true));
        buffer_add_byte(&docket->json, ',');
    }
    end_json(docket, step, "carries", ']');

    buffer_set(&docket->json, BYTES("["));
    for (size_t index = 0; index < flows->count; index++) {
        const struct flow *flow = &flows->items[index];

        buffer_add_string(&docket->json, "{\"source\":");
        escape_json(&docket->json, anchor(docket, flow->source, true));
        add_place(docket, "read_at", flow->read_at);
        add_place(docket, "sent_at", flow->sent_at);
        buffer_printf(&docket->json, ",\"encoding\":\"%s\"},", flow->encoding);
    }
    end_json(docket, step, "flows", ']');
}

static void set_occasion(struct docket *docket, struct step *step, const struct occasion *occasion)
{
    const struct attribution *attribution = &occasion->attribution;
    enum phase phase = docket->no_protocol ? PHASE_UNKNOWN : attribution->phase;

    step_set_string(step, "phase", phase == PHASE_UNKNOWN ? "unknown" : phase_names[phase]);

    if (phase == PHASE_CALL) {
        step_set_integer(step, "call", attribution->calls[0]);
        step_set_text(step, "server", attribution->server);
        step_set_text(step, "tool", attribution->tool);
    } else if (phase == PHASE_IDLE && attribution->call_count) {
        step_set_integer(step, "after", attribution->calls[0]);
    } else if (phase == PHASE_AMBIGUOUS) {
        buffer_set(&docket->json, BYTES("["));
        for (size_t index = 0; index < attribution->call_count; index++) {
            buffer_add_integer(&docket->json, attribution->calls[index]);
            buffer_add_byte(&docket->json, ',');
        }
        end_json(docket, step, "calls", ']');
    }

    if (occasion->during)
        step_set_integer(step, "during", occasion->during);
}

static void set_if(struct step *step, const char *name, bool value)
{
    if (value)
        step_set_boolean(step, name, true);
}

static void begin_process(struct docket *docket, const struct process_note *note)
{
    struct step *step = &docket->step;

    block_begin(docket->block, step, STEP_PROCESS, note->at, note->when);
    if (note->actor->pid)
        step_set_integer(step, "pid", note->actor->pid);
    if (note->parent)
        step_set_integer(step, "parent", note->parent);

    step_set_text(step, "exe", anchor(docket, note->actor->exe, true));
    step_set_text(step, "program", anchor(docket, note->actor->program, true));
    set_words(docket, "argv", note->argv);
    set_if(step, "argv_cut", note->argv_cut);
    step_set_text(step, "cwd", anchor(docket, note->cwd, true));
    set_environment(docket, note->environment);
    set_if(step, "forked", note->forked);
    set_if(step, "speaks", note->speaks);
    set_occasion(docket, step, &note->actor->occasion);

    if (note->ended)
        step_set_integer(step, "status", note->status);
    step_set_text(step, "signal", note->signal);
    if (note->knows_client)
        step_set_boolean(step, "client_left", note->client_left);
}

/* Effects come in long runs by one actor, whose fields are therefore spelt only once. */
static void lend_actor(struct docket *docket, const struct actor *actor)
{
    struct step *fields = &docket->actor_fields;

    if (docket->spelt_actor != actor) {
        docket->spelt_actor = actor;
        step_begin(fields, STEP_EFFECT, docket->block->run);
        docket->first_actor_field = fields->field_count;

        if (actor->pid)
            step_set_integer(fields, "pid", actor->pid);
        step_set_text(fields, "program", anchor(docket, actor->program, true));
        if (!bytes_equal(actor->exe, actor->program))
            step_set_text(fields, "exe", anchor(docket, actor->exe, true));
        set_occasion(docket, fields, &actor->occasion);
    }

    for (size_t index = docket->first_actor_field; index < fields->field_count; index++)
        step_lend(&docket->step, fields->fields[index].name, fields->fields[index].json);
}

static void begin_effect(struct docket *docket, const struct effect *effect, int64_t count)
{
    struct step *step = &docket->step;

    block_begin(docket->block, step, STEP_EFFECT, effect->at, effect->when);
    step_set_string(step, "op", operation_names[effect->operation]);
    step_set_text(step, "target", anchor(docket, effect->target, true));
    if (effect->result != RESULT_UNKNOWN)
        step_set_boolean(step, "ok", effect->result == RESULT_OK);

    for (size_t index = 0; index < EFFECT_ARGV; index++) {
        if (effect->texts[index].data)
            step_set_text(step, text_names[index],
                          anchor(docket, effect->texts[index], index != EFFECT_NAMED));
    }
    set_words(docket, text_names[EFFECT_ARGV], effect->texts[EFFECT_ARGV]);

    for (size_t index = 0; effect->marks >> index; index++)
        set_if(step, mark_names[index], effect->marks >> index & 1);

    step_set_integer(step, "count", count);
    lend_actor(docket, effect->actor);
}

void docket_write_entry(struct docket *docket, const struct entry *entry)
{
    if (entry->process)
        begin_process(docket, entry->process);
    else
        begin_effect(docket, &entry->effect, entry->count);

    docket_set_flows(docket, &docket->step, &entry->flows);
    block_put(docket->block, &docket->step);
}
