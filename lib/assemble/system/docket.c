#include "assemble/system/docket.h"

#include "base/memory.h"

enum {
    DOCKET_SIZE_LIMIT = 8 << 20,
};

void docket_begin(struct docket *docket, struct block *block)
{
    docket->block = block;
    docket->index.arena = &docket->arena;
}

static void set_key(struct docket *docket, const struct actor *actor, enum operation operation,
                    enum effect_result result, struct bytes target)
{
    const uint64_t head = actor->identity + 4 * (uint64_t)operation + result;

    buffer_set(&docket->key, TABLE_KEY(head));
    buffer_add(&docket->key, target);
}

static bool has_same_texts(const struct effect *left, const struct effect *right)
{
    for (size_t index = 0; index < EFFECT_TEXT_COUNT; index++) {
        if (!bytes_equal(left->texts[index], right->texts[index]))
            return false;
    }

    return true;
}

/* Another spelling of the same target may be the one that matters, so it gets a line too. */
static struct table_entry *slot_of(struct docket *docket, const struct effect *effect,
                                   struct entry **first)
{
    set_key(docket, effect->actor, effect->operation, effect->result, effect->target);

    struct table_entry *slot = table_put(&docket->index, buffer_bytes(&docket->key));
    const struct entry *entry = slot->value;

    if (!entry || !entry->count || has_same_texts(&entry->effect, effect))
        return slot;

    *first = slot->value;

    for (size_t index = 0; index < EFFECT_TEXT_COUNT; index++) {
        buffer_add(&docket->key, TABLE_KEY(effect->texts[index].size));
        buffer_add(&docket->key, effect->texts[index]);
    }

    return table_put(&docket->index, buffer_bytes(&docket->key));
}

static const struct actor *keep_actor(struct docket *docket, const struct actor *actor)
{
    const struct actor *last = docket->last_actor;

    if (!last || last->identity != actor->identity || last->pid != actor->pid) {
        docket->last_actor = actor_keep(actor, &docket->arena);
        docket->size += sizeof *actor + actor->exe.size + actor->program.size;
    }

    return docket->last_actor;
}

static struct entry *append(struct docket *docket)
{
    struct entry *entry = arena_new(&docket->arena, sizeof *entry);

    entry->count = 1;
    *(docket->last ? &docket->last->next : &docket->first) = entry;
    docket->last = entry;
    docket->size += sizeof *entry;

    return entry;
}

static struct entry *add(struct docket *docket, const struct effect *effect, int64_t count)
{
    struct entry *first = NULL;
    struct table_entry *slot = slot_of(docket, effect, &first);
    struct entry *entry = slot->value;

    if (entry && entry->count) {
        /* These two hold only if they hold for every repeat. */
        const uint32_t shared = MARK_REUSED | MARK_OPENED_ONLY;
        uint32_t marks = entry->effect.marks;

        entry->effect.marks = ((marks | effect->marks) & ~shared) | (marks & effect->marks);
        entry->count += count;
        return entry;
    }

    slot->value = entry = append(docket);
    entry->effect = *effect;
    entry->effect.actor = keep_actor(docket, effect->actor);
    docket->size += slot->key.size + effect_keep(&entry->effect, &docket->arena);
    if (first) {
        entry->variant = first->variant;
        first->variant = entry;
    }

    return entry;
}

struct entry *docket_add(struct docket *docket, const struct effect *effect)
{
    return add(docket, effect, 1);
}

struct entry *docket_ensure(struct docket *docket, const struct effect *effect)
{
    return add(docket, effect, 0);
}

struct entry *docket_find(struct docket *docket, const struct actor *actor,
                          enum operation operation, enum effect_result result, struct bytes target)
{
    set_key(docket, actor, operation, result, target);

    struct entry *entry = table_get(&docket->index, buffer_bytes(&docket->key));

    return entry && entry->count ? entry : NULL;
}

struct entry *docket_add_process(struct docket *docket, const struct process_note *note)
{
    struct entry *entry = append(docket);
    struct process_note *copy = arena_new(&docket->arena, sizeof *copy);

    *copy = *note;
    copy->actor = keep_actor(docket, note->actor);
    copy->argv = arena_copy(&docket->arena, note->argv);
    copy->cwd = arena_copy(&docket->arena, note->cwd);
    copy->environment = arena_copy(&docket->arena, note->environment);
    copy->signal = arena_copy(&docket->arena, note->signal);

    entry->process = copy;
    docket->size += sizeof *copy + note->argv.size + note->cwd.size + note->environment.size;

    return entry;
}

void docket_add_flows(struct docket *docket, struct entry *entry, const struct flow_list *flows)
{
    for (size_t index = 0; index < flows->count; index++) {
        struct flow flow = flows->items[index];

        buffer_set(&docket->key, TABLE_KEY(entry));
        buffer_add(&docket->key, flow.source);

        struct table_entry *slot = table_put(&docket->index, buffer_bytes(&docket->key));

        if (slot->value || bytes_equal(flow.source, entry->effect.target))
            continue;

        slot->value = entry;
        flow.source = bytes_from(slot->key, sizeof entry);
        LIST_ADD(&entry->flows, flow);
        docket->size += 2 * sizeof flow + slot->key.size;
    }
}

bool docket_is_full(const struct docket *docket)
{
    return docket->size > DOCKET_SIZE_LIMIT;
}

void docket_write(struct docket *docket)
{
    if (!docket->first)
        return;

    for (struct entry *entry = docket->first; entry; entry = entry->next) {
        if (entry->count)
            docket_write_entry(docket, entry);
        free(entry->flows.items);
    }

    docket->first = docket->last = NULL;
    docket->last_actor = docket->spelt_actor = NULL;
    docket->size = 0;
    table_free(&docket->index, NULL);
    arena_reset(&docket->arena);
}

void docket_free(struct docket *docket)
{
    table_free(&docket->index, NULL);
    arena_free(&docket->arena);
    buffer_free(&docket->project);
    buffer_free(&docket->key);
    buffer_free(&docket->text);
    buffer_free(&docket->json);
    step_free(&docket->step);
    step_free(&docket->actor_fields);
}
