#include "redact/delay.h"

enum {
    HALF_SIZE = 8 << 20,
};

/* Each step is held as its notes and then its packed form. */
static void release_all(struct delay *delay, struct buffer *half)
{
    for (struct bytes rest = buffer_bytes(half); rest.size;) {
        struct notes notes;

        memcpy(&notes, rest.data, sizeof notes);
        rest = bytes_from(rest, sizeof notes);
        step_unpack(&delay->step, &rest);
        delay->release(delay->owner, &delay->step, notes);
    }

    buffer_clear(half);
}

void delay_drain(struct delay *delay)
{
    release_all(delay, &delay->older);
    release_all(delay, &delay->newer);
}

void delay_add(struct delay *delay, struct step *step, struct notes notes)
{
    size_t size = step_size(step);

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

    buffer_add(&delay->newer, (struct bytes){(const char *)&notes, sizeof notes});
    step_pack(&delay->newer, step);
}

void delay_free(struct delay *delay)
{
    buffer_free(&delay->older);
    buffer_free(&delay->newer);
    step_free(&delay->step);
}
