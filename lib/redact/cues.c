#include "redact/cues.h"

#include "base/ascii.h"
#include "base/memory.h"

enum {
    STRIDE = 4,
};

static const struct cue at_sign = {{"@", 1}, CUE_AT_SIGN, 0, 0};

/* A hash of the three low bytes that is blind to case. */
static size_t slot_of(uint32_t window)
{
    return (window & 0xDFDFDFU) * 0x9E3779B1U >> (32 - CUE_SLOT_BITS);
}

static bool begins_with(struct bytes text, const struct cue *cue)
{
    size_t size = cue->text.size;

    /* Most places share only the first three bytes, or only their hash. */
    if (text.size < size || to_lower(text.data[size - 1]) != to_lower(cue->text.data[size - 1]))
        return false;

    if (cue->kind != CUE_NAME)
        return memcmp(text.data, cue->text.data, size) == 0;

    for (size_t index = 0; index < size; index++) {
        if (to_lower(text.data[index]) != to_lower(cue->text.data[index]))
            return false;
    }

    return text.size == size || !is_letter(text.data[size - 1]) || !is_lower(text.data[size]);
}

/* Reads four bytes, of which the last does not count. */
static inline size_t slot_at(const char *place)
{
    const unsigned char *bytes = (const unsigned char *)place;

    return slot_of((uint32_t)bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
                   (uint32_t)bytes[3] << 24);
}

static size_t slot_of_text(const char *text)
{
    return slot_at((const char[4]){text[0], text[1], text[2]});
}

void cues_add(struct cues *cues, const char *text, enum cue_kind kind, size_t row)
{
    uint16_t *link = &cues->slots[slot_of_text(text)];

    LIST_ADD(cues, (struct cue){bytes_of(text), kind, row, 0});

    /* Earlier rows of a table are tried first. */
    while (*link)
        link = &cues->items[*link - 1].next;
    *link = (uint16_t)cues->count;
}

/* The first place before `stop` whose slot is in use, or `stop`. All of the time is spent here. */
static const char *next_candidate(const uint16_t *slots, const char *place, const char *stop,
                                  const char *end)
{
    while (stop - place >= STRIDE && end - place >= STRIDE + CUE_MINIMUM &&
           !(slots[slot_at(place)] | slots[slot_at(place + 1)] | slots[slot_at(place + 2)] |
             slots[slot_at(place + 3)]))
        place += STRIDE;

    for (; place < stop && end - place >= CUE_MINIMUM; place++) {
        if (slots[slot_of_text(place)])
            return place;
    }

    return stop;
}

bool cues_find(const struct cues *cues, struct bytes text,
               void (*found)(void *owner, const struct cue *cue, const char *place), void *owner)
{
    const char *end = bytes_end(text);

    for (const char *place = text.data; place < end; place++) {
        const char *sign = memchr(place, '@', (size_t)(end - place));
        const char *stop = sign ? sign + 1 : end;

        if (sign && !found)
            return true;

        for (; (place = next_candidate(cues->slots, place, stop, end)) < stop; place++) {
            for (size_t link = cues->slots[slot_of_text(place)]; link;
                 link = cues->items[link - 1].next) {
                if (!begins_with(bytes_between(place, end), &cues->items[link - 1]))
                    continue;
                if (!found)
                    return true;
                found(owner, &cues->items[link - 1], place);
            }
        }

        if (!sign)
            break;

        found(owner, &at_sign, sign);
        place = sign;
    }

    return false;
}

void cues_free(struct cues *cues)
{
    free(cues->items);
}
