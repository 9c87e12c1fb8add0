/*
 * A packed step is the address of its model, and then for each field a byte that says how it is
 * stored, and what that way needs.
 */
#include "judge/compare/packing.h"

#include "base/memory.h"

enum {
    /* Any lower byte is the size of the start that the field shares with the model's. */
    AS_IN_MODEL = 255,
    AS_DIGEST = 254,

    QUOTED_DIGEST_SIZE = 2 * SHA256_DIGEST_LENGTH + 2,
};

static const struct step *model_for(struct packer *packer, const struct step *step)
{
    buffer_set(&packer->text, step_json(step, "run"));
    STEP_EACH_FIELD (field, step) {
        buffer_add_byte(&packer->text, '\0');
        buffer_add(&packer->text, field->name);
    }

    struct table_entry *entry = table_put(&packer->models, buffer_bytes(&packer->text));

    if (!entry->value) {
        entry->value = memory_new(sizeof *step);
        step_copy(entry->value, step);
    }
    return entry->value;
}

static bool is_digest(struct bytes json)
{
    return json.size == QUOTED_DIGEST_SIZE && bytes_starts(json, "\"") && bytes_ends(json, "\"") &&
           strspn(json.data + 1, "0123456789abcdef") == QUOTED_DIGEST_SIZE - 2;
}

/* Strict JSON holds no NUL, so that can end the part that differs. */
static void pack_field(struct buffer *out, struct bytes json, struct bytes model)
{
    if (bytes_equal(json, model)) {
        buffer_add_byte(out, (char)AS_IN_MODEL);
        return;
    }

    if (is_digest(json)) {
        buffer_add_byte(out, (char)AS_DIGEST);
        for (const char *pair = json.data + 1; *pair != '"'; pair += 2)
            buffer_add_byte(out, (char)(hex_digit_value(pair[0]) << 4 | hex_digit_value(pair[1])));
        return;
    }

    size_t shared = 0;

    while (shared < json.size && shared < model.size && shared + 1 < AS_DIGEST &&
           json.data[shared] == model.data[shared])
        shared++;

    buffer_add_byte(out, (char)shared);
    buffer_add(out, bytes_from(json, shared));
    buffer_add_byte(out, '\0');
}

struct bytes packer_pack(struct packer *packer, const struct step *step)
{
    const void *address = model_for(packer, step);
    const struct step *model = address;

    buffer_set(&packer->text, TABLE_KEY(address));
    for (size_t index = 0; index < step->field_count; index++)
        pack_field(&packer->text, step->fields[index].json, model->fields[index].json);

    return buffer_bytes(&packer->text);
}

static void model_free(void *model)
{
    step_free(model);
    free(model);
}

void packer_free(struct packer *packer)
{
    table_free(&packer->models, model_free);
    buffer_free(&packer->text);
}

static struct bytes take_field(struct step *step, struct bytes *rest, struct bytes model)
{
    unsigned char way = (unsigned char)rest->data[0];

    *rest = bytes_from(*rest, 1);
    if (way == AS_IN_MODEL)
        return model;

    if (way == AS_DIGEST) {
        buffer_set(&step->scratch, BYTES("\""));
        hex_encode(&step->scratch, bytes_head(*rest, SHA256_DIGEST_LENGTH));
        buffer_add_byte(&step->scratch, '"');
        *rest = bytes_from(*rest, SHA256_DIGEST_LENGTH);
    } else {
        buffer_set(&step->scratch, bytes_head(model, way));
        buffer_add(&step->scratch, bytes_cut(rest, '\0'));
    }
    return arena_copy(&step->arena, buffer_bytes(&step->scratch));
}

void packed_read(struct step *step, struct bytes packed)
{
    const void *address;

    step_clear(step);
    if (!packed.size)
        return;

    memcpy(&address, packed.data, sizeof address);
    packed = bytes_from(packed, sizeof address);

    const struct step *model = address;

    step->type = model->type;
    STEP_EACH_FIELD (field, model)
        step_lend(step, field->name, take_field(step, &packed, field->json));
}

json_t *packed_to_tree(struct bytes packed)
{
    struct step step = {0};

    packed_read(&step, packed);

    json_t *tree = step_to_tree(&step);

    step_free(&step);
    return tree;
}
