#include "seal/essence.h"

#include "step/placeholder.h"

/* These name files, or count and describe placeholders. */
static const char *const ignored_fields[] = {
    "run", "skipped", "merged", "unread", "policy", "redacted", "redaction", NULL,
};

/* In what was recorded, a key such as `created_at` is no place in a file. */
static const char *const recorded_fields[] = {
    "arguments",     "params",      "result",       "error",    "meta", "input_schema",
    "output_schema", "annotations", "capabilities", "manifest", NULL,
};

static void add_masked(struct buffer *out, struct bytes text)
{
    for (struct bytes found; (found = placeholder_find(text)).data;) {
        buffer_add(out, bytes_between(text.data, placeholder_mark(found).data));
        text = bytes_from(text, (size_t)(found.data - text.data) + found.size - 1);
    }

    buffer_add(out, text);
}

/* Of FILE:LINE, only the line. */
static struct bytes without_file(struct bytes place)
{
    while (bytes_contains(place, ":"))
        bytes_cut(&place, ':');

    return place;
}

static void add_member(struct buffer *out, struct bytes name, const struct wire *value,
                       bool in_source)
{
    struct bytes json = {value->data, value->size};

    buffer_add_byte(out, '"');
    buffer_add(out, name);
    buffer_add_string(out, "\":");

    if (in_source && bytes_is(name, "name"))
        return;

    if (value->type == WIRE_STRING && (bytes_is(name, "at") || bytes_ends(name, "_at"))) {
        buffer_add(out, without_file(json));
        return;
    }

    if (value->type < WIRE_ARRAY || bytes_among(name, recorded_fields)) {
        add_masked(out, json);
        return;
    }

    buffer_add_byte(out, value->data[0]);
    WIRE_EACH_ELEMENT (element, value)
        add_member(out, BYTES(""), element, bytes_is(name, "sources"));
    WIRE_EACH_MEMBER (key, value)
        add_member(out, (struct bytes){key->data + 1, key->size - 2}, key + 1, in_source);
    buffer_add_byte(out, value->data[value->size - 1]);
}

void essence_write(struct buffer *out, const struct step *step, struct wire_scanner *scanner)
{
    buffer_clear(out);

    STEP_EACH_FIELD (field, step) {
        const struct wire *value = wire_parse(scanner, field->json);

        if (value && !bytes_among(field->name, ignored_fields))
            add_member(out, field->name, value, false);
    }
}
