#include "json/canonical.h"

#include <stdio.h>

#include "base/escape.h"
#include "base/memory.h"
#include "base/utf8.h"
#include "json/number.h"

enum {
    FEW_KEYS = 16,
    CHUNK_SIZE = 2048,
    SMALL_PIECE_SIZE = 256,
};

/* Small pieces gather in `chunk`, since each call to the hasher has its cost. */
struct output {
    struct buffer *buffer; /* or else the hasher takes it */
    struct hasher hasher;
    size_t size;
    char chunk[CHUNK_SIZE];
};

/* An object's keys in order. */
struct keys {
    const struct wire **items;
    const struct wire *few[FEW_KEYS];
};

static int compare_keys(const void *left_item, const void *right_item)
{
    const struct wire *left = *(const struct wire *const *)left_item;
    const struct wire *right = *(const struct wire *const *)right_item;
    int order = wire_compare(left, right);

    return order ? order : (left > right) - (left < right);
}

/* Returns how many there are. */
static size_t keys_sort(struct keys *keys, const struct wire *object)
{
    bool few = object->count <= FEW_KEYS;
    size_t count = 0;

    keys->items = few ? keys->few : memory_resize(NULL, object->count, sizeof *keys->items);

    WIRE_EACH_MEMBER (key, object) {
        size_t place = count++;

        for (; few && place && wire_compare(keys->items[place - 1], key) > 0; place--)
            keys->items[place] = keys->items[place - 1];
        keys->items[place] = key;
    }

    if (!few)
        qsort(keys->items, count, sizeof *keys->items, compare_keys);
    return count;
}

static void keys_free(struct keys *keys)
{
    if (keys->items != keys->few)
        free(keys->items);
}

static void deliver(struct output *output, struct bytes piece)
{
    if (output->buffer)
        buffer_add(output->buffer, piece);
    else
        hasher_add(&output->hasher, piece);
}

static void flush(struct output *output)
{
    deliver(output, (struct bytes){output->chunk, output->size});
    output->size = 0;
}

static inline void put(struct output *output, struct bytes piece)
{
    if (piece.size > SMALL_PIECE_SIZE || piece.size > CHUNK_SIZE - output->size)
        flush(output);

    if (piece.size > SMALL_PIECE_SIZE) {
        deliver(output, piece);
    } else {
        memcpy(output->chunk + output->size, piece.data, piece.size);
        output->size += piece.size;
    }
}

static void put_character(struct output *output, int32_t character)
{
    static const char *const short_escapes['\\' + 1] = {
        ['\b'] = "\\b", ['\t'] = "\\t", ['\n'] = "\\n",  ['\f'] = "\\f",
        ['\r'] = "\\r", ['"'] = "\\\"", ['\\'] = "\\\\",
    };
    char text[16];
    size_t size = 1;

    if (character < 0) {
        text[0] = (char)-character;
    } else if (character <= '\\' && short_escapes[character]) {
        size = 2;
        memcpy(text, short_escapes[character], size);
    } else if (character < ' ' || wire_is_surrogate(character)) {
        size = (size_t)snprintf(text, sizeof text, "\\u%04x", (unsigned)character);
    } else {
        size = utf8_encode(text, character);
    }
    put(output, (struct bytes){text, size});
}

static void put_respelt(struct output *output, const struct wire *string)
{

    put(output, BYTES("\""));
    for (struct bytes rest = wire_inside(string); rest.size;) {
        size_t plain = escape_json_plain_prefix(rest);

        put(output, bytes_head(rest, plain));
        rest = bytes_from(rest, plain);
        if (rest.size)
            put_character(output, wire_take_character(&rest));
    }
    put(output, BYTES("\""));
}

static inline void put_value(struct output *output, const struct wire *value);

static void put_array(struct output *output, const struct wire *array)
{
    put(output, BYTES("["));
    WIRE_EACH_ELEMENT (element, array) {
        if (element != array + 1)
            put(output, BYTES(","));
        put_value(output, element);
    }
    put(output, BYTES("]"));
}

static void put_object(struct output *output, const struct wire *object)
{
    struct keys keys;
    size_t count = keys_sort(&keys, object);

    put(output, BYTES("{"));
    for (size_t index = 0; index < count; index++) {
        if (index)
            put(output, BYTES(","));
        put_value(output, keys.items[index]);
        put(output, BYTES(":"));
        put_value(output, keys.items[index] + 1);
    }
    put(output, BYTES("}"));
    keys_free(&keys);
}

static void put_long_number(struct output *output, const struct wire *number)
{
    struct number_text room;
    struct bytes spelling = number_respell(wire_source(number), &room);

    put(output, spelling.data ? spelling : wire_source(number));
}

/* Whether it is surely written in the form. Nothing so small has two keys to put in order. */
static inline bool is_canonical(const struct wire *value)
{
    return value->extent < 5 &&
           !(value->traits & (WIRE_RESPELT | WIRE_INVALID_TEXT | WIRE_LONG_NUMBER | WIRE_SPACED));
}

static inline void put_value(struct output *output, const struct wire *value)
{
    if (is_canonical(value))
        put(output, wire_source(value));
    else if (value->type == WIRE_OBJECT)
        put_object(output, value);
    else if (value->type == WIRE_ARRAY)
        put_array(output, value);
    else if (value->type == WIRE_STRING)
        put_respelt(output, value);
    else
        put_long_number(output, value);
}

static void put_whole(struct output *output, struct buffer *buffer, const struct wire *value)
{
    output->buffer = buffer;
    output->size = 0;
    if (value)
        put_value(output, value);
    flush(output);
}

void canonical_write(struct buffer *out, const struct wire *value)
{
    struct output output;

    put_whole(&output, out, value);
}

struct digest canonical_digest(const struct wire *value)
{
    struct output output;

    hasher_begin(&output.hasher);
    put_whole(&output, NULL, value);
    return hasher_end(&output.hasher);
}

void canonical_write_keys(struct buffer *out, const struct wire *object)
{
    buffer_add_byte(out, '[');

    if (wire_type_of(object) == WIRE_OBJECT) {
        struct keys keys;
        size_t count = keys_sort(&keys, object);

        for (size_t index = 0; index < count; index++) {
            if (index)
                buffer_add_byte(out, ',');
            wire_write_strict(out, keys.items[index]);
        }
        keys_free(&keys);
    }

    buffer_add_byte(out, ']');
}

static const struct wire *find_repeated_key(const struct wire *object)
{
    const struct wire *repeated = NULL;
    struct keys keys;
    size_t count = keys_sort(&keys, object);

    for (size_t index = 1; index < count && !repeated; index++) {
        if (wire_compare(keys.items[index - 1], keys.items[index]) == 0)
            repeated = keys.items[index];
    }

    keys_free(&keys);
    return repeated;
}

const struct wire *canonical_find_duplicate(const struct wire *value)
{
    const struct wire *repeated = NULL;

    if (!value || !(value->traits & WIRE_SIMILAR_KEYS))
        return NULL;

    for (size_t index = 0; index < value->extent && !repeated; index++) {
        if (value[index].type == WIRE_OBJECT && value[index].traits & WIRE_SIMILAR_KEYS)
            repeated = find_repeated_key(&value[index]);
    }
    return repeated;
}
