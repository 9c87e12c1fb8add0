#include "assemble/system/state.h"
#include "base/memory.h"

enum {
    TABLE_LIMIT = 4096,
    SLOT_LIMIT = 100000,
    ALWAYS_KEPT = 12,
};

/* A long path counts for more, so that the limit bounds memory. */
static size_t weight_of(const struct handle *handle)
{
    return 1 + handle->path.size / 128;
}

static void hold_in_slot(struct system *system, struct handle *handle)
{
    handle->references++;
    system->handles.slot_count += weight_of(handle);
}

static void drop_from_slot(struct system *system, struct handle *handle)
{
    system->handles.slot_count -= weight_of(handle);
    handle_release(system, handle);
}

/* The place of the first slot whose number is not lower. */
static size_t position(const struct descriptor_table *table, int64_t number)
{
    size_t low = 0;

    for (size_t high = table->count; low < high;) {
        size_t middle = (low + high) / 2;

        if (table->items[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }

    return low;
}

struct descriptor_slot *descriptors_find(const struct descriptor_table *table, int32_t number)
{
    size_t place = position(table, number);

    return place < table->count && table->items[place].number == number ? &table->items[place]
                                                                        : NULL;
}

static uint64_t bit_of(int32_t number)
{
    return number >= 0 && number < 64 ? UINT64_C(1) << number : 0;
}

bool descriptors_is_closed(const struct descriptor_table *table, int32_t number)
{
    return table->closed & bit_of(number) && !descriptors_find(table, number);
}

static void remove_slots(struct system *system, struct descriptor_table *table, size_t from,
                         size_t to)
{
    if (from >= to)
        return;

    for (size_t index = from; index < to; index++) {
        table->closed |= bit_of(table->items[index].number);
        drop_from_slot(system, table->items[index].handle);
    }

    memmove(table->items + from, table->items + to, (table->count - to) * sizeof *table->items);
    table->count -= to - from;
}

static void admit_limit(struct system *system)
{
    system->handles.some_opened_unseen = true;
    sight_admit(system, BLIND_DESCRIPTORS, BYTES_ABSENT);
}

void descriptors_put(struct system *system, struct descriptor_table *table,
                     struct descriptor_slot slot)
{
    struct descriptor_slot *old = descriptors_find(table, slot.number);

    hold_in_slot(system, slot.handle);
    if (old) {
        drop_from_slot(system, old->handle);
        *old = slot;
        return;
    }

    /* The lowest numbers are the ones that programs pass on and talk through. */
    if (table->count >= TABLE_LIMIT ||
        (table->count > ALWAYS_KEPT && system->handles.slot_count >= SLOT_LIMIT)) {
        admit_limit(system);
        remove_slots(system, table, table->count - 1, table->count);
    }

    size_t place = position(table, slot.number);

    LIST_ADD(table, slot);
    memmove(table->items + place + 1, table->items + place,
            (table->count - 1 - place) * sizeof slot);
    table->items[place] = slot;
}

void descriptors_take_range(struct system *system, struct descriptor_table *table,
                            const struct system_event *event)
{
    int64_t first = event->descriptor.number;
    size_t from = position(table, first);
    size_t to = position(table, (event->number > first ? event->number : first) + 1);

    if (event->action == SYSTEM_CLOSE) {
        remove_slots(system, table, from, to);
        return;
    }

    for (size_t index = from; index < to; index++)
        table->items[index].close_on_exec = event->flags & SYSTEM_CLOSE_ON_EXEC;
}

struct descriptor_table *descriptors_new(struct system *system)
{
    struct descriptor_table *table = memory_new(sizeof *table);

    table->references = 1;
    for (int32_t number = 0; number < STANDARD_COUNT; number++) {
        struct handle **standard = &system->handles.standard[number];

        if (!*standard) {
            *standard = handle_new(HANDLE_INHERITED, BYTES_ABSENT);
            (*standard)->references = 1;
            (*standard)->streams = 1u << number;
        }
        descriptors_put(system, table, (struct descriptor_slot){number, false, *standard});
    }

    return table;
}

struct descriptor_table *descriptors_copy(struct system *system,
                                          const struct descriptor_table *table)
{
    struct descriptor_table *copy = memory_new(sizeof *copy);

    copy->references = 1;
    copy->closed = table->closed;
    for (size_t index = 0; index < table->count; index++) {
        if (index > ALWAYS_KEPT && system->handles.slot_count >= SLOT_LIMIT) {
            admit_limit(system);
            break;
        }

        hold_in_slot(system, table->items[index].handle);
        LIST_ADD(copy, table->items[index]);
    }

    return copy;
}

void descriptors_close_on_exec(struct system *system, struct process *process)
{
    struct descriptor_table *table = process->descriptors;
    size_t kept = 0;

    if (table->references > 1) {
        table->references--;
        table = process->descriptors = descriptors_copy(system, table);
    }

    /* The standard three stay: their flag may be cleared by an ioctl, which logs leave out. */
    for (size_t index = 0; index < table->count; index++) {
        if (table->items[index].close_on_exec && table->items[index].number >= STANDARD_COUNT)
            drop_from_slot(system, table->items[index].handle);
        else
            table->items[kept++] = table->items[index];
    }

    table->count = kept;
}

void descriptors_release(struct system *system, struct descriptor_table *table)
{
    if (--table->references)
        return;

    remove_slots(system, table, 0, table->count);
    free(table->items);
    free(table);
}
