#include "assemble/system/ledger.h"

#include "base/memory.h"

enum {
    LEDGER_SIZE_LIMIT = 8 << 20,
};

static void set_key(struct ledger *ledger, const struct actor *actor, enum operation operation,
                    enum effect_result result, struct bytes target)
{
    const uint64_t head = actor->identity + 4 * (uint64_t)operation + result;

    buffer_set(&ledger->key, TABLE_KEY(head));
    buffer_add(&ledger->key, target);
}

static bool has_same_texts(const struct effect *left, const struct effect *right)
{
    for (size_t i = 0; i < EFFECT_TEXT_COUNT; i++)
        if (!bytes_equal(left->texts[i], right->texts[i]))
            return false;

    return true;
}

/* Another spelling of the same target may be the one that matters, so it gets a line too. */
static struct table_entry *slot_of(struct ledger *ledger, const struct effect *effect)
{
    set_key(ledger, effect->actor, effect->operation, effect->result, effect->target);

    struct table_entry *slot = table_put(&ledger->index, buffer_bytes(&ledger->key));
    const struct entry *first = slot->value;

    if (!first || !first->count || has_same_texts(&first->effect, effect))
        return slot;

    for (size_t i = 0; i < EFFECT_TEXT_COUNT; i++) {
        buffer_add(&ledger->key, TABLE_KEY(effect->texts[i].size));
        buffer_add(&ledger->key, effect->texts[i]);
    }

    return table_put(&ledger->index, buffer_bytes(&ledger->key));
}

static const struct actor *keep_actor(struct ledger *ledger, const struct actor *actor)
{
    const struct actor *last = ledger->last_actor;

    if (!last || last->identity != actor->identity || last->pid != actor->pid) {
        ledger->last_actor = actor_keep(actor, &ledger->arena);
        ledger->size += sizeof *actor + actor->exe.size + actor->program.size;
    }

    return ledger->last_actor;
}

static struct entry *append(struct ledger *ledger)
{
    struct entry *entry = arena_new(&ledger->arena, sizeof *entry);

    entry->count = 1;
    *(ledger->last ? &ledger->last->next : &ledger->first) = entry;
    ledger->last = entry;
    ledger->size += sizeof *entry;

    return entry;
}

static struct entry *add(struct ledger *ledger, const struct effect *effect, int64_t count)
{
    struct table_entry *slot = slot_of(ledger, effect);
    struct entry *entry = slot->value;

    if (entry && entry->count) {
        /* These two hold only if they hold for every repeat. */
        const uint32_t shared = MARK_REUSED | MARK_OPENED_ONLY;
        uint32_t marks = entry->effect.marks;

        entry->effect.marks = ((marks | effect->marks) & ~shared) | (marks & effect->marks);
        entry->count += count;
        return entry;
    }

    slot->value = entry = append(ledger);
    entry->effect = *effect;
    entry->effect.actor = keep_actor(ledger, effect->actor);
    effect_keep(&entry->effect, &ledger->arena);

    ledger->size += 2 * slot->key.size;
    for (size_t i = 0; i < EFFECT_TEXT_COUNT; i++)
        ledger->size += effect->texts[i].size;

    return entry;
}

struct entry *ledger_add(struct ledger *ledger, const struct effect *effect)
{
    return add(ledger, effect, 1);
}

struct entry *ledger_ensure(struct ledger *ledger, const struct effect *effect)
{
    return add(ledger, effect, 0);
}

struct entry *ledger_find(struct ledger *ledger, const struct actor *actor,
                          enum operation operation, enum effect_result result, struct bytes target)
{
    set_key(ledger, actor, operation, result, target);

    struct entry *entry = table_get(&ledger->index, buffer_bytes(&ledger->key));

    return entry && entry->count ? entry : NULL;
}

struct entry *ledger_add_process(struct ledger *ledger, const struct process_note *note)
{
    struct entry *entry = append(ledger);
    struct process_note *copy = arena_new(&ledger->arena, sizeof *copy);

    *copy = *note;
    copy->actor = keep_actor(ledger, note->actor);
    copy->argv = arena_copy(&ledger->arena, note->argv);
    copy->cwd = arena_copy(&ledger->arena, note->cwd);
    copy->environment = arena_copy(&ledger->arena, note->environment);
    copy->signal = arena_copy(&ledger->arena, note->signal);

    entry->process = copy;
    ledger->size += sizeof *copy + note->argv.size + note->cwd.size + note->environment.size;

    return entry;
}

void ledger_add_flows(struct ledger *ledger, struct entry *entry, const struct flow_list *flows)
{
    for (size_t i = 0; i < flows->count; i++) {
        struct flow flow = flows->items[i];

        buffer_set(&ledger->key, TABLE_KEY(entry));
        buffer_add(&ledger->key, flow.source);

        struct table_entry *slot = table_put(&ledger->index, buffer_bytes(&ledger->key));

        if (slot->value || bytes_equal(flow.source, entry->effect.target))
            continue;

        slot->value = entry;
        flow.source = bytes_from(slot->key, sizeof entry);
        LIST_ADD(&entry->flows, flow);
        ledger->size += 2 * sizeof flow + slot->key.size;
    }
}

bool ledger_is_full(const struct ledger *ledger)
{
    return ledger->size > LEDGER_SIZE_LIMIT;
}

void ledger_write(struct ledger *ledger)
{
    if (!ledger->first)
        return;

    for (struct entry *entry = ledger->first; entry; entry = entry->next) {
        if (entry->count)
            ledger_write_entry(ledger, entry);
        free(entry->flows.items);
    }

    ledger->first = ledger->last = NULL;
    ledger->last_actor = NULL;
    ledger->size = 0;
    table_free(&ledger->index, NULL);
    arena_reset(&ledger->arena);
}

void ledger_free(struct ledger *ledger)
{
    table_free(&ledger->index, NULL);
    arena_free(&ledger->arena);
    buffer_free(&ledger->project);
    buffer_free(&ledger->key);
    buffer_free(&ledger->text);
    buffer_free(&ledger->json);
    step_free(&ledger->step);
}
