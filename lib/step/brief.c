#include "step/brief.h"

#include "base/utf8.h"
#include "step/step.h"

enum {
    LONGEST_STRING = 120,
};

void brief_text(struct buffer *out, struct bytes text, size_t limit)
{
    buffer_add(out, utf8_head(text, limit));
    if (text.size > limit)
        buffer_add_string(out, "…");
}

void brief_seconds(struct buffer *out, double seconds)
{
    if (!(seconds >= 0 && seconds < 1e12))
        buffer_add_string(out, "?");
    else if (seconds < 0.00995)
        buffer_printf(out, "%.1f ms", seconds * 1000);
    else if (seconds < 0.9995)
        buffer_printf(out, "%.0f ms", seconds * 1000);
    else if (seconds < 60)
        buffer_printf(out, "%.2f s", seconds);
    else
        buffer_printf(out, "%lld min %lld s", (long long)seconds / 60, (long long)seconds % 60);
}

void brief_count(struct buffer *out, size_t count, const char *noun)
{
    buffer_printf(out, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

void brief_tally(struct buffer *out, size_t count, struct bytes label)
{
    static const char *const links[] = {" changed ", " for ", " in ", " of ", " to "};
    static const struct {
        const char *plural;
        const char *singular;
    } endings[] = {{"ies", "y"}, {"rches", "rch"}, {"sses", "ss"},
                   {"ss", "ss"}, {"s", ""},        {"", ""}};
    struct bytes noun = label;
    size_t ending = 0;

    buffer_printf(out, "%zu ", count);
    if (count != 1) {
        buffer_add(out, label);
        return;
    }

    for (size_t index = 0; index < COUNT_OF(links); index++) {
        const char *link = bytes_find(noun, bytes_of(links[index]));

        noun = link ? bytes_between(noun.data, link) : noun;
    }
    while (!bytes_ends(noun, endings[ending].plural))
        ending++;

    buffer_add(out, bytes_head(noun, noun.size - strlen(endings[ending].plural)));
    buffer_add_string(out, endings[ending].singular);
    buffer_add(out, bytes_from(label, noun.size));
}

static void add_string(struct buffer *out, const struct wire *string, struct arena *arena)
{
    struct bytes text = wire_text(string, arena);

    if (text.size > LONGEST_STRING || (text.size && memchr(text.data, '\n', text.size)))
        buffer_printf(out, "<%zu bytes>", text.size);
    else
        buffer_add(out, wire_source(string));
}

/* Stops soon after `out` reaches `end`. */
static void add_value(struct buffer *out, const struct wire *value, struct arena *arena, size_t end)
{
    const char *separator = "";

    switch (wire_type_of(value)) {
    case WIRE_OBJECT:
        buffer_add_byte(out, '{');
        WIRE_EACH_MEMBER (key, value) {
            if (out->size > end || wire_is(key, "_meta"))
                continue;
            buffer_add_string(out, separator);
            add_string(out, key, arena);
            buffer_add_string(out, ": ");
            add_value(out, key + 1, arena, end);
            separator = ", ";
        }
        buffer_add_byte(out, '}');
        break;
    case WIRE_ARRAY:
        buffer_add_byte(out, '[');
        WIRE_EACH_ELEMENT (element, value) {
            if (out->size > end)
                break;
            buffer_add_string(out, separator);
            add_value(out, element, arena, end);
            separator = ", ";
        }
        buffer_add_byte(out, ']');
        break;
    case WIRE_STRING:
        add_string(out, value, arena);
        break;
    default:
        buffer_add(out, wire_source(value));
    }
}

void brief_input(struct buffer *out, struct step *call, size_t limit)
{
    const struct wire *input = step_scan(call, call_input(step_call(call)));
    size_t start = out->size;

    add_value(out, input, &call->arena, start + limit);
    if (out->size > start + limit) {
        out->size = start + utf8_head(bytes_from(buffer_bytes(out), start), limit).size;
        buffer_add_string(out, "…");
    }
}
