/* The ledger's entries as `effect` and `process` steps. */
#include "assemble/system/ledger.h"

#include "assemble/system/program.h"
#include "base/escape.h"
#include "base/path.h"

static const char *const text_names[EFFECT_TEXT_COUNT] = {
    "named",    "source",  "temporary", "errno",    "change", "address",
    "named_by", "claimed", "protocol",  "resolver", "proxy",  "argv",
};

static const char *const mark_names[] = {
    "created", "directory", "append", "truncate", "symbolic", "mount", "reused", "opened_only",
};

/* Fills in a working directory that the log showed only later. Lasts until the next use. */
static struct bytes anchor(struct ledger *ledger, struct bytes path, bool tidy)
{
    struct bytes rest = path;

    if (!ledger->project.size || !bytes_skip(&rest, "$PROJECT"))
        return path;

    if (tidy) {
        path_resolve(&ledger->text, buffer_bytes(&ledger->project), bytes_from(rest, 1));
    } else {
        buffer_set(&ledger->text, buffer_bytes(&ledger->project));
        buffer_add(&ledger->text, rest);
    }

    return buffer_bytes(&ledger->text);
}

static void end_json(struct ledger *ledger, struct step *step, const char *name, char closing)
{
    if (ledger->json.data[ledger->json.size - 1] == ',')
        ledger->json.size--;

    buffer_add_byte(&ledger->json, closing);
    step_set_json(step, name, buffer_bytes(&ledger->json));
}

static void set_words(struct ledger *ledger, const char *name, struct bytes words)
{
    if (!words.data)
        return;

    buffer_set(&ledger->json, BYTES("["));
    while (words.size) {
        escape_json(&ledger->json, bytes_cut(&words, '\0'));
        buffer_add_byte(&ledger->json, ',');
    }

    end_json(ledger, &ledger->step, name, ']');
}

static void set_environment(struct ledger *ledger, struct bytes words)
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

    step_set_tree(&ledger->step, "environment", settings);
    json_decref(settings);
}

static void add_place(struct ledger *ledger, const char *name, struct place at)
{
    if (!at.file)
        return;

    buffer_clear(&ledger->text);
    buffer_printf(&ledger->text, "%s:%llu", at.file, (unsigned long long)at.line);
    buffer_printf(&ledger->json, ",\"%s\":", name);
    escape_json(&ledger->json, buffer_bytes(&ledger->text));
}

void ledger_set_flows(struct ledger *ledger, struct step *step, const struct flow_list *flows)
{
    if (!flows->count)
        return;

    buffer_set(&ledger->json, BYTES("["));
    for (size_t i = 0; i < flows->count; i++) {
        escape_json(&ledger->json, anchor(ledger, flows->items[i].source, true));
        buffer_add_byte(&ledger->json, ',');
    }
    end_json(ledger, step, "carries", ']');

    buffer_set(&ledger->json, BYTES("["));
    for (size_t i = 0; i < flows->count; i++) {
        const struct flow *flow = &flows->items[i];

        buffer_add_string(&ledger->json, "{\"source\":");
        escape_json(&ledger->json, anchor(ledger, flow->source, true));
        add_place(ledger, "read_at", flow->read_at);
        add_place(ledger, "sent_at", flow->sent_at);
        buffer_printf(&ledger->json, ",\"encoding\":\"%s\"},", flow->encoding);
    }
    end_json(ledger, step, "flows", ']');
}

static void set_occasion(struct ledger *ledger, const struct occasion *occasion)
{
    const struct attribution *attribution = &occasion->attribution;
    struct step *step = &ledger->step;
    enum phase phase = ledger->no_protocol ? PHASE_UNKNOWN : attribution->phase;

    step_set_string(step, "phase", phase == PHASE_UNKNOWN ? "unknown" : phase_names[phase]);

    if (phase == PHASE_CALL) {
        step_set_integer(step, "call", attribution->calls[0]);
        step_set_text(step, "server", attribution->server);
        step_set_text(step, "tool", attribution->tool);
    } else if (phase == PHASE_IDLE && attribution->call_count) {
        step_set_integer(step, "after", attribution->calls[0]);
    } else if (phase == PHASE_AMBIGUOUS) {
        buffer_set(&ledger->json, BYTES("["));
        for (size_t i = 0; i < attribution->call_count; i++) {
            buffer_add_integer(&ledger->json, attribution->calls[i]);
            buffer_add_byte(&ledger->json, ',');
        }
        end_json(ledger, step, "calls", ']');
    }

    if (occasion->during)
        step_set_integer(step, "during", occasion->during);
}

static void set_if(struct step *step, const char *name, bool value)
{
    if (value)
        step_set_boolean(step, name, true);
}

static void begin_process(struct ledger *ledger, const struct process_note *note)
{
    struct step *step = &ledger->step;

    block_begin(ledger->block, step, STEP_PROCESS, note->at, note->when);
    if (note->actor->pid)
        step_set_integer(step, "pid", note->actor->pid);
    if (note->parent)
        step_set_integer(step, "parent", note->parent);

    step_set_text(step, "exe", anchor(ledger, note->actor->exe, true));
    step_set_text(step, "program", anchor(ledger, note->actor->program, true));
    set_words(ledger, "argv", note->argv);
    set_if(step, "argv_cut", note->argv_cut);
    step_set_text(step, "cwd", anchor(ledger, note->cwd, true));
    set_environment(ledger, note->environment);
    set_if(step, "forked", note->forked);
    set_if(step, "speaks", note->speaks);
    set_occasion(ledger, &note->actor->occasion);

    if (note->ended)
        step_set_integer(step, "status", note->status);
    step_set_text(step, "signal", note->signal);
}

static void begin_effect(struct ledger *ledger, const struct effect *effect, int64_t count)
{
    const struct actor *actor = effect->actor;
    struct step *step = &ledger->step;

    block_begin(ledger->block, step, STEP_EFFECT, effect->at, effect->when);
    step_set_string(step, "op", operation_names[effect->operation]);
    step_set_text(step, "target", anchor(ledger, effect->target, true));
    if (effect->result != RESULT_UNKNOWN)
        step_set_boolean(step, "ok", effect->result == RESULT_OK);

    for (size_t i = 0; i < EFFECT_ARGV; i++)
        if (effect->texts[i].data)
            step_set_text(step, text_names[i], anchor(ledger, effect->texts[i], i != EFFECT_NAMED));
    set_words(ledger, text_names[EFFECT_ARGV], effect->texts[EFFECT_ARGV]);

    for (size_t i = 0; effect->marks >> i; i++)
        set_if(step, mark_names[i], effect->marks >> i & 1);

    if (actor->pid)
        step_set_integer(step, "pid", actor->pid);
    step_set_text(step, "program", anchor(ledger, actor->program, true));
    if (!bytes_equal(actor->exe, actor->program))
        step_set_text(step, "exe", anchor(ledger, actor->exe, true));

    step_set_integer(step, "count", count);
    set_occasion(ledger, &actor->occasion);
}

void ledger_write_entry(struct ledger *ledger, const struct entry *entry)
{
    if (entry->process)
        begin_process(ledger, entry->process);
    else
        begin_effect(ledger, &entry->effect, entry->count);

    ledger_set_flows(ledger, &ledger->step, &entry->flows);
    block_put(ledger->block, &ledger->step);
}
