#include "json/locate.h"

#include <ctype.h>

enum {
    KEY_LIMIT = 200,
};

static void add_key(struct buffer *out, const struct wire *key)
{
    struct bytes name = {key->data + 1, key->size - 2};
    bool is_plain = name.size && !isdigit((unsigned char)name.data[0]);

    for (size_t index = 0; is_plain && index < name.size; index++)
        is_plain = isalnum((unsigned char)name.data[index]) || name.data[index] == '_';

    /* Part of a key could be part of a secret, which redaction would no longer recognise. */
    if (name.size > KEY_LIMIT)
        buffer_add_string(out, "[...]");
    else if (is_plain)
        buffer_printf(out, ".%.*s", BYTES_PRINTF(name));
    else
        buffer_printf(out, "[%.*s]", BYTES_PRINTF(wire_source(key)));
}

/* The child of `container` that holds `value`, which comes later in the scanner's list. */
static const struct wire *descend(struct buffer *out, const struct wire *container,
                                  const struct wire *value)
{
    size_t index = 0;

    WIRE_EACH_ELEMENT (element, container) {
        if (value < element + element->extent) {
            buffer_printf(out, "[%zu]", index);
            return element;
        }
        index++;
    }

    WIRE_EACH_MEMBER (key, container) {
        if (value <= key + key[1].extent) {
            add_key(out, key);
            return key + 1;
        }
    }

    return value;
}

void locate_write(struct buffer *out, const char *name, const struct wire *root,
                  const struct wire *value)
{
    buffer_add_string(out, name);

    while (root < value)
        root = descend(out, root, value);
}
