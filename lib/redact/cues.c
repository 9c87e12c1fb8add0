#include "redact/cues.h"

#include "base/memory.h"
#include "redact/looks.h"

static const struct cue at_sign = {{"@", 1}, CUE_AT_SIGN, 0, 0};

static uint32_t roll(uint32_t window, char byte)
{
    return window << 8 | (unsigned char)byte;
}

/* A hash of the last three bytes that is blind to case. */
static size_t slot_of(uint32_t window)
{
    return (window & 0xDFDFDFU) * 0x9E3779B1U >> (32 - CUE_SLOT_BITS);
}

void cues_add(struct cues *cues, const char *text, enum cue_kind kind, size_t row)
{
    uint16_t *link = &cues->slots[slot_of(roll(roll(roll(0, text[0]), text[1]), text[2]))];

    LIST_ADD(cues, (struct cue){bytes_of(text), kind, row, 0});

    /* Earlier rows of a table are tried first. */
    while (*link)
        link = &cues->items[*link - 1].next;
    *link = (uint16_t)cues->count;
}

static bool begins_with(struct bytes text, const struct cue *cue)
{
    size_t size = cue->text.size;

    if (text.size < size)
        return false;

    if (cue->kind != CUE_NAME)
        return memcmp(text.data, cue->text.data, size) == 0;

    for (size_t index = 0; index < size; index++)
        if (to_lower(text.data[index]) != to_lower(cue->text.data[index]))
            return false;

    return text.size == size || !is_letter(text.data[size - 1]) || !is_lower(text.data[size]);
}

bool cues_find(const struct cues *cues, struct bytes text,
               void (*found)(void *owner, const struct cue *cue, const char *place), void *owner)
{
    uint32_t window = 0;
    bool any = false;

    for (size_t index = 0; index < text.size; index++) {
        window = roll(window, text.data[index]);

        size_t link = cues->slots[slot_of(window)];

        if (__builtin_expect(!link && text.data[index] != '@', true))
            continue;

        for (; link && index + 1 >= CUE_MINIMUM; link = cues->items[link - 1].next) {
            struct bytes rest = bytes_from(text, index + 1 - CUE_MINIMUM);

            if (!begins_with(rest, &cues->items[link - 1]))
                continue;
            if (!found)
                return true;

            any = true;
            found(owner, &cues->items[link - 1], rest.data);
        }

        if (text.data[index] != '@')
            continue;
        if (!found)
            return true;

        any = true;
        found(owner, &at_sign, text.data + index);
    }

    return any;
}

void cues_free(struct cues *cues)
{
    free(cues->items);
}
