#include "capture/sandbox/imitate.h"

#include "base/encoding.h"
#include "base/memory.h"
#include "base/unescape.h"
#include "capture/run/random.h"
#include "capture/sandbox/keys.h"
#include "redact/looks.h"
#include "redact/shapes.h"

enum {
    BASE64_MINIMUM = 16,
    /* What follows an issuer's prefix has to be most of the value. */
    BODY_MINIMUM = 12,
    UUID_SIZE = 36,
    UUID_VERSION = 14,
    UUID_VARIANT = 19,
    /* RSA keys take a tenth of a second each, so a folder of test keys shares some. */
    KEY_LIMIT = 8,
};

/* How many bytes at the front are an escape, which has to stay one. */
static size_t escape_size(struct bytes text)
{
    if (bytes_starts(text, "\\"))
        return bytes_starts(text, "\\u") ? strlen("\\u0000") : strlen("\\n");
    if (bytes_starts(text, "%") && text.size > 2 &&
        bytes_has_only(bytes_head(bytes_from(text, 1), 2), HEX_DIGITS))
        return strlen("%00");

    struct bytes entity = looks_take_word(bytes_from(text, 1), "");

    return bytes_starts(text, "&") && looks_listed(entity, " amp apos gt lt quot ")
               ? entity.size + 1
               : 0;
}

static char another_like(char byte, bool is_hex)
{
    if (is_digit(byte))
        return random_character(byte == '0' ? DIGITS : "123456789");
    if (is_upper(byte))
        return random_character(is_hex ? "ABCDEF" : UPPER_CASE);
    if (is_lower(byte) || (unsigned char)byte >= 0x80)
        return random_character(is_hex ? "abcdef" : LOWER_CASE);

    return byte;
}

static void add_characters(struct buffer *out, struct bytes value)
{
    size_t room = value.size > BODY_MINIMUM ? value.size - BODY_MINIMUM : 0;
    size_t kept = shapes_prefix_size(bytes_head(value, room));
    bool is_hex = bytes_has_only(bytes_from(value, kept), HEX_DIGITS "-");
    bool is_uuid = is_hex && value.size == UUID_SIZE && looks_like_id(value);

    for (size_t index = 0; index < value.size; index++) {
        if (index >= kept)
            kept = index + escape_size(bytes_from(value, index));
        if (index < kept || (is_uuid && (index == UUID_VERSION || index == UUID_VARIANT)))
            buffer_add_byte(out, value.data[index]);
        else
            buffer_add_byte(out, another_like(value.data[index], is_hex));
    }
}

/* In JSON its line ends are escapes, and in YAML its lines are indented. */
static void add_key(struct imitator *imitator, struct buffer *out, struct bytes written)
{
    struct bytes rest = written;
    struct bytes first_line = bytes_cut(&rest, '\n');
    struct bytes indent = bytes_between(rest.data, bytes_trim(rest).data);
    struct buffer model = {0};
    struct buffer key = {0};

    if (!unescape_layer(&model, written, ESCAPING_BACKSLASH))
        buffer_set(&model, written);

    struct table_entry *spare = table_put(&imitator->decoys, bytes_head(written, BASE64_MINIMUM));

    if (imitator->key_count++ < KEY_LIMIT || !spare->value) {
        keys_add_like(&key, buffer_bytes(&model));
        spare->value = (void *)arena_copy(&imitator->arena, bytes_trim(buffer_bytes(&key))).data;
    }

    for (struct bytes lines = bytes_of(spare->value); lines.size;) {
        buffer_add(out, bytes_cut(&lines, '\n'));
        if (lines.size && first_line.size == written.size)
            buffer_add_string(out, "\\n");
        else if (lines.size)
            buffer_printf(out, "\n%.*s", BYTES_PRINTF(indent));
    }

    buffer_free(&model);
    buffer_free(&key);
}

/* Its header names the algorithm and stays. Its claims may be personal. */
static void add_web_token(struct buffer *out, struct bytes value)
{
    struct arena arena = {0};

    buffer_add(out, bytes_cut(&value, '.'));
    buffer_add_byte(out, '.');
    bytes_cut(&value, '.');
    base64_encode(out,
                  arena_printf(&arena, "{\"sub\":\"%s\"}", random_text(&arena, LOWER_CASE, 14)));
    buffer_add_byte(out, '.');
    add_characters(out, value);
    arena_free(&arena);
}

/* A login, a key or a certificate in base64 has to decode to one. False for anything else. */
static bool add_encoded(struct imitator *imitator, struct buffer *out, struct bytes value)
{
    struct buffer decoded = {0};
    struct buffer decoy = {0};
    bool is_base64 = value.size >= BASE64_MINIMUM && base64_decode(&decoded, value);
    struct bytes inner = buffer_bytes(&decoded);
    bool is_text = is_base64 && looks_printable(inner);
    struct secret_parts parts = {0};

    if (is_text && (bytes_starts(inner, "-----BEGIN ") || bytes_starts(inner, "{"))) {
        parts_of_file(&parts, BYTES(""), inner);
        imitate_text(imitator, &decoy, inner, &parts);
    } else if (is_text) {
        add_characters(&decoy, inner);
    } else if (is_base64 && bytes_ends(value, "=")) {
        /* The last character before the padding cannot be just any. */
        while (decoy.size < inner.size)
            buffer_add_byte(&decoy, random_character(DIGITS LOWER_CASE "\x80\xA5\xC3\xFE"));
    }

    bool is_added = decoy.size > 0;

    base64_encode(out, buffer_bytes(&decoy));
    free(parts.items);
    buffer_free(&decoded);
    buffer_free(&decoy);
    return is_added;
}

static void add_decoy(struct imitator *imitator, struct buffer *out, const struct secret_part *part)
{
    struct table_entry *entry = table_put(&imitator->decoys, part->text);
    size_t start = out->size;

    if (entry->value)
        buffer_add_string(out, entry->value);
    else if (strcmp(part->kind, KIND_PRIVATE_KEY) == 0)
        add_key(imitator, out, part->text);
    else if (bytes_starts(part->text, "eyJ") && bytes_contains(part->text, "."))
        add_web_token(out, part->text);
    else if (!add_encoded(imitator, out, part->text))
        add_characters(out, part->text);

    entry->value = (void *)arena_copy(&imitator->arena, bytes_from(buffer_bytes(out), start)).data;
}

void imitate_text(struct imitator *imitator, struct buffer *out, struct bytes text,
                  const struct secret_parts *parts)
{
    const char *done = text.data;

    for (size_t index = 0; index < parts->count; index++) {
        const struct secret_part *part = &parts->items[index];

        if (part->text.data < done)
            continue;

        buffer_add(out, bytes_between(done, part->text.data));
        add_decoy(imitator, out, part);
        done = bytes_end(part->text);
    }

    buffer_add(out, bytes_between(done, bytes_end(text)));
}

void imitator_free(struct imitator *imitator)
{
    table_free(&imitator->decoys, NULL);
    arena_free(&imitator->arena);
}
