#include "assemble/system/pending.h"

#include <assert.h>

#include "base/memory.h"
#include "base/path.h"
#include "step/fields.h"

enum {
    SIZE_LIMIT = 8 << 20,
};

/* Comes before each of an effect's packed texts. */
struct text_label {
    uint32_t offset; /* of the member */
    uint32_t size;
};

#define MEMBER(type, effect, offset) (*(type *)((char *)(effect) + (offset)))

struct effect effect_of_event(const struct event *event, enum operation op)
{
    struct effect effect = blank_effect;

    effect.op = op;
    effect.ok = TRUTH_TRUE;
    if (event->kind == EVENT_SYSTEM && event->system.failed) {
        effect.ok = TRUTH_FALSE;
        effect.error = event->system.error;
    } else if (event->kind == EVENT_SYSTEM && event->system.flags & SYSTEM_NO_RESULT) {
        effect.ok = TRUTH_UNSTATED;
    }
    return effect;
}

const struct author *author_copy(const struct author *author, struct arena *arena)
{
    struct author *copy = arena_take(arena, sizeof *copy);

    *copy = *author;
    copy->exe = arena_copy(arena, author->exe);
    copy->program = arena_copy(arena, author->program);
    return copy;
}

/* The members come from the model's table, so that a new field needs nothing here. */
void pending_begin(struct pending *pending, struct system_log *log)
{
    const struct field_table *table = field_table_of(STEP_EFFECT);

    pending->log = log;
    pending->index.arena = &pending->arena;

    for (const struct field *field = table->fields; field < table->fields + table->count; field++) {
        struct effect_members *members = field_is_bytes(field) ? &pending->texts : &pending->flags;

        if (field->offset < sizeof(struct step_head) ||
            field->offset == offsetof(struct effect, target) ||
            !(field_is_bytes(field) || field->kind == FIELD_FLAG))
            continue;

        assert(members->count < COUNT_OF(members->offsets));
        members->offsets[members->count++] = (uint16_t)field->offset;
    }
}

/* Packing */

static void pack_texts(const struct pending *pending, const struct effect *effect,
                       struct buffer *out)
{
    for (size_t index = 0; index < pending->texts.count; index++) {
        uint32_t offset = pending->texts.offsets[index];
        struct bytes text = MEMBER(struct bytes, effect, offset);

        if (text.data) {
            struct text_label label = {offset, (uint32_t)text.size};

            buffer_add(out, TABLE_KEY(label));
            buffer_add(out, text);
        }
    }
}

/* Returns the member that was set. */
static struct bytes *unpack_text(struct bytes *rest, struct effect *effect)
{
    struct text_label label;

    memcpy(&label, rest->data, sizeof label);

    struct bytes *member = &MEMBER(struct bytes, effect, label.offset);

    *member = (struct bytes){rest->data + sizeof label, label.size};
    *rest = bytes_from(*rest, sizeof label + label.size);
    return member;
}

static uint32_t pack_flags(const struct pending *pending, const struct effect *effect)
{
    uint32_t flags = 0;

    for (size_t index = 0; index < pending->flags.count; index++)
        flags |= (uint32_t)MEMBER(bool, effect, pending->flags.offsets[index]) << index;
    return flags;
}

static uint32_t flag_at(const struct pending *pending, size_t offset)
{
    size_t index = 0;

    while (pending->flags.offsets[index] != offset)
        index++;
    return UINT32_C(1) << index;
}

#define FLAG(pending, member) flag_at(pending, offsetof(struct effect, member))

void pending_set_flag(const struct pending *pending, struct pending_step *held, size_t offset,
                      bool value)
{
    uint32_t flag = flag_at(pending, offset);

    held->flags = value ? held->flags | flag : held->flags & ~flag;
}

/* Gives a blank effect all but the texts. */
static void unpack_rest(const struct pending *pending, const struct pending_step *held,
                        struct effect *effect)
{
    effect->op = held->op;
    effect->ok = held->ok;
    effect->target = held->target;
    for (size_t index = 0; held->flags >> index; index++)
        MEMBER(bool, effect, pending->flags.offsets[index]) = held->flags >> index & 1;
}

struct effect pending_effect(const struct pending *pending, const struct pending_step *held)
{
    struct effect effect = blank_effect;

    unpack_rest(pending, held, &effect);
    for (struct bytes rest = held->texts; rest.size;)
        unpack_text(&rest, &effect);
    return effect;
}

/* Holding */

static struct bytes key_of(struct pending *pending, const struct author *author, enum operation op,
                           enum truth ok, struct bytes target)
{
    const uint64_t head = author->identity + 4 * (uint64_t)op + ok;

    buffer_set(&pending->key, TABLE_KEY(head));
    buffer_add(&pending->key, target);
    return buffer_bytes(&pending->key);
}

static struct pending_step *append(struct pending *pending, const struct author *author)
{
    struct pending_step *held = arena_take(&pending->arena, sizeof *held);
    const struct author *last = pending->last_author;

    if (!last || last->identity != author->identity || last->pid != author->pid) {
        pending->last_author = author_copy(author, &pending->arena);
        pending->size += sizeof *author + author->exe.size + author->program.size;
    }

    *held = (struct pending_step){
        .author = pending->last_author,
        .at = pending->log->at,
        .when = pending->log->when,
        .count = 1,
    };
    *(pending->last ? &pending->last->next : &pending->first) = held;
    pending->last = held;
    pending->size += sizeof *held;
    return held;
}

static struct pending_step *add_effect(struct pending *pending, const struct author *author,
                                       const struct effect *effect, int64_t count)
{
    struct table_entry *slot =
        table_put(&pending->index, key_of(pending, author, effect->op, effect->ok, effect->target));
    struct pending_step *first = slot->value;
    struct bytes target = bytes_from(slot->key, sizeof author->identity);

    buffer_clear(&pending->text);
    pack_texts(pending, effect, &pending->text);

    /* Another spelling of the same target may be the one that matters, so it gets a line too. */
    struct bytes texts = buffer_bytes(&pending->text);
    bool is_variant = first && first->count && !bytes_equal(first->texts, texts);

    if (is_variant) {
        buffer_add_byte(&pending->key, '\0');
        buffer_add(&pending->key, texts);
        slot = table_put(&pending->index, buffer_bytes(&pending->key));
    }

    struct pending_step *held = slot->value;
    uint32_t flags = pack_flags(pending, effect);

    if (held && held->count) {
        /* These two hold only if they hold for every repeat. */
        uint32_t shared = FLAG(pending, reused) | FLAG(pending, opened_only);

        held->flags = ((held->flags | flags) & ~shared) | (held->flags & flags);
        held->count += count;
        return held;
    }

    slot->value = held = append(pending, author);
    held->op = effect->op;
    held->ok = effect->ok;
    held->target = target;
    held->texts = texts.size ? arena_copy(&pending->arena, texts) : BYTES_ABSENT;
    held->flags = flags;
    pending->size += sizeof *slot + slot->key.size + texts.size;

    if (is_variant) {
        held->variant = first->variant;
        first->variant = held;
    }
    return held;
}

struct pending_step *pending_add(struct pending *pending, const struct author *author,
                                 const struct effect *effect)
{
    return add_effect(pending, author, effect, 1);
}

struct pending_step *pending_ensure(struct pending *pending, const struct author *author,
                                    const struct effect *effect)
{
    return add_effect(pending, author, effect, 0);
}

struct pending_step *pending_add_process(struct pending *pending, const struct author *author,
                                         const struct process *process)
{
    struct pending_step *held = append(pending, author);
    struct process *copy = arena_take(&pending->arena, sizeof *copy);
    struct bytes *const texts[] = {&copy->argv, &copy->cwd, &copy->environment, &copy->signal};

    *copy = *process;
    for (size_t index = 0; index < COUNT_OF(texts); index++) {
        *texts[index] = arena_copy(&pending->arena, *texts[index]);
        pending->size += texts[index]->size;
    }

    held->process = copy;
    pending->size += sizeof *copy;
    return held;
}

void pending_postpone(struct pending *pending, struct postponed_effect *postponed,
                      const struct author *author, const struct effect *effect)
{
    arena_reset(&postponed->arena);
    postponed->author = author_copy(author, &postponed->arena);
    postponed->at = pending->log->at;
    postponed->when = pending->log->when;
    postponed->effect = *effect;
    postponed->effect.target = arena_copy(&postponed->arena, effect->target);

    for (size_t index = 0; index < pending->texts.count; index++) {
        struct bytes *text =
            &MEMBER(struct bytes, &postponed->effect, pending->texts.offsets[index]);

        *text = arena_copy(&postponed->arena, *text);
    }
}

struct pending_step *pending_add_postponed(struct pending *pending,
                                           const struct postponed_effect *postponed)
{
    struct pending_step *held = pending_add(pending, postponed->author, &postponed->effect);

    if (held->count == 1) {
        held->at = postponed->at;
        held->when = postponed->when;
    }
    return held;
}

struct pending_step *pending_find(struct pending *pending, const struct author *author,
                                  enum operation op, enum truth ok, struct bytes target)
{
    struct pending_step *held = table_get(&pending->index, key_of(pending, author, op, ok, target));

    return held && held->count ? held : NULL;
}

void pending_add_flows(struct pending *pending, struct pending_step *held,
                       const struct flow_list *flows)
{
    for (size_t index = 0; flows && index < flows->count; index++) {
        struct flow flow = flows->items[index];

        buffer_set(&pending->key, TABLE_KEY(held));
        buffer_add(&pending->key, flow.source);

        struct table_entry *slot = table_put(&pending->index, buffer_bytes(&pending->key));

        if (slot->value || bytes_equal(flow.source, held->target))
            continue;
        if (!held->flows)
            held->flows = arena_new(&pending->arena, sizeof *held->flows);

        slot->value = held;
        flow.source = bytes_from(slot->key, sizeof held);
        LIST_ADD(held->flows, flow);
        pending->size += 2 * sizeof flow + slot->key.size;
    }
}

bool pending_is_full(const struct pending *pending)
{
    return pending->size > SIZE_LIMIT;
}

/* Writing */

/* Fills in a working directory that the log showed only later. Lasts as long as the step. */
static struct bytes in_project(struct pending *pending, struct step *step, struct bytes path,
                               bool tidy)
{
    struct bytes project = buffer_bytes(&pending->project);

    if (!project.size || !bytes_skip(&path, "$PROJECT"))
        return path;

    if (tidy) {
        path_resolve(&step->scratch, project, bytes_from(path, 1));
    } else {
        buffer_set(&step->scratch, project);
        buffer_add(&step->scratch, path);
    }
    return arena_copy(&step->arena, buffer_bytes(&step->scratch));
}

void pending_spell_flows(struct pending *pending, struct step *step, const struct flow_list *flows)
{
    if (!flows || !flows->count)
        return;

    json_t *sources = json_array();
    json_t *details = json_array();

    for (const struct flow *flow = flows->items; flow < flows->items + flows->count; flow++) {
        json_t *source = tree_string(in_project(pending, step, flow->source, true));

        json_array_append(sources, source);
        json_array_append_new(
            details, json_pack("{s:o, s:o*, s:o*, s:s}", "source", source, "read_at",
                               tree_string(block_spell_place(step, flow->read_at)), "sent_at",
                               tree_string(block_spell_place(step, flow->sent_at)), "encoding",
                               flow->encoding));
    }

    step_set_tree(step, "carries", sources);
    step_set_tree(step, "flows", details);
    json_decref(sources);
    json_decref(details);
}

static struct bytes spell_calls(struct step *step, const struct attribution *attribution)
{
    buffer_set(&step->scratch, BYTES("["));
    for (size_t index = 0; index < attribution->call_count; index++) {
        buffer_add_string(&step->scratch, index ? "," : "");
        buffer_add_integer(&step->scratch, attribution->calls[index]);
    }
    buffer_add_byte(&step->scratch, ']');
    return arena_copy(&step->arena, buffer_bytes(&step->scratch));
}

static struct step_head head_of(struct pending *pending, const struct pending_step *held,
                                bool lacks_protocol)
{
    const struct attribution *attribution = &held->author->occasion.attribution;
    struct step_head head = block_head(pending->log->block, &pending->step, held->at, held->when);

    head.phase = lacks_protocol ? PHASE_UNKNOWN : attribution->phase;
    head.during = held->author->occasion.during;

    if (head.phase == PHASE_CALL) {
        head.call = attribution->calls[0];
        head.server = attribution->server;
        head.tool = attribution->tool;
    } else if (head.phase == PHASE_IDLE && attribution->call_count) {
        head.after = attribution->calls[0];
    } else if (head.phase == PHASE_AMBIGUOUS) {
        head.calls = spell_calls(&pending->step, attribution);
    }
    return head;
}

static void begin_process(struct pending *pending, const struct pending_step *held,
                          bool lacks_protocol)
{
    struct step *step = &pending->step;
    struct process process = *held->process;

    process.head = head_of(pending, held, lacks_protocol);
    process.pid = held->author->pid;
    process.exe = in_project(pending, step, held->author->exe, true);
    process.program = in_project(pending, step, held->author->program, true);
    process.cwd = in_project(pending, step, process.cwd, true);
    step_begin_process(step, &process);
}

static void begin_effect(struct pending *pending, const struct pending_step *held,
                         bool lacks_protocol)
{
    const struct author *author = held->author;
    struct step *step = &pending->step;
    struct effect effect = blank_effect;

    unpack_rest(pending, held, &effect);
    for (struct bytes rest = held->texts; rest.size;) {
        struct bytes *text = unpack_text(&rest, &effect);

        *text = in_project(pending, step, *text, text != &effect.named);
    }

    effect.head = head_of(pending, held, lacks_protocol);
    effect.target = in_project(pending, step, effect.target, true);
    effect.count = held->count;
    effect.pid = author->pid;
    effect.program = in_project(pending, step, author->program, true);
    if (!bytes_equal(author->exe, author->program))
        effect.exe = in_project(pending, step, author->exe, true);
    step_begin_effect(step, &effect);
}

void pending_write(struct pending *pending, bool lacks_protocol)
{
    if (!pending->first)
        return;

    for (const struct pending_step *held = pending->first; held; held = held->next) {
        if (held->count) {
            step_clear(&pending->step);
            (held->process ? begin_process : begin_effect)(pending, held, lacks_protocol);
            pending_spell_flows(pending, &pending->step, held->flows);
            block_put(pending->log->block, &pending->step);
        }
        if (held->flows)
            free(held->flows->items);
    }

    pending->first = pending->last = NULL;
    pending->last_author = NULL;
    pending->size = 0;
    table_free(&pending->index, NULL);
    arena_reset(&pending->arena);
}

void pending_free(struct pending *pending)
{
    table_free(&pending->index, NULL);
    arena_free(&pending->arena);
    buffer_free(&pending->project);
    buffer_free(&pending->key);
    buffer_free(&pending->text);
    step_free(&pending->step);
}
