#include "redact/delay.h"

#include "base/memory.h"

enum {
    HALF_SIZE = 8 << 20,
};

/* A step is its header, then each field's sizes, name and JSON. */
struct header {
    struct notes notes;
    uint64_t names;
    enum step_type type;
    uint32_t count;
};

struct sizes {
    uint32_t name;
    uint32_t json;
};

static char *put(char *end, const void *data, size_t size)
{
    return (char *)memcpy(end, data, size) + size;
}

static struct bytes take(struct bytes *rest, size_t size)
{
    struct bytes taken = bytes_head(*rest, size);

    *rest = bytes_from(*rest, size);
    return taken;
}

static void release_all(struct delay *delay, struct buffer *half)
{
    struct step *step = &delay->step;

    for (struct bytes rest = buffer_bytes(half); rest.size;) {
        struct header header;

        memcpy(&header, take(&rest, sizeof header).data, sizeof header);
        arena_reset(&step->arena);
        step->type = header.type;
        step->names = header.names;
        step->count = 0;

        while (step->count < header.count) {
            struct sizes sizes;

            memcpy(&sizes, take(&rest, sizeof sizes).data, sizeof sizes);

            struct bytes name = take(&rest, sizes.name);

            LIST_ADD(step, (struct step_field){name, take(&rest, sizes.json)});
        }

        delay->release(delay->owner, step, header.notes);
    }

    buffer_clear(half);
}

void delay_drain(struct delay *delay)
{
    release_all(delay, &delay->older);
    release_all(delay, &delay->newer);
}

static size_t size_of(const struct step *step)
{
    size_t size = sizeof(struct header);

    for (size_t index = 0; index < step->count; index++)
        size += sizeof(struct sizes) + step->items[index].name.size + step->items[index].json.size;

    return size;
}

void delay_add(struct delay *delay, struct step *step, struct notes notes)
{
    size_t size = size_of(step);

    if (size >= HALF_SIZE) {
        delay_drain(delay);
        delay->release(delay->owner, step, notes);
        return;
    }

    if (delay->newer.size + size >= HALF_SIZE) {
        release_all(delay, &delay->older);

        struct buffer emptied = delay->older;

        delay->older = delay->newer;
        delay->newer = emptied;
    }

    struct header header = {notes, step->names, step->type, (uint32_t)step->count};
    char *end = put(buffer_reserve(&delay->newer, size), &header, sizeof header);

    for (size_t index = 0; index < step->count; index++) {
        const struct step_field *field = &step->items[index];
        struct sizes sizes = {(uint32_t)field->name.size, (uint32_t)field->json.size};

        end = put(end, &sizes, sizeof sizes);
        end = put(end, field->name.data, field->name.size);
        end = put(end, field->json.data, field->json.size);
    }

    delay->newer.size += size;
}

void delay_free(struct delay *delay)
{
    buffer_free(&delay->older);
    buffer_free(&delay->newer);
    step_free(&delay->step);
}
