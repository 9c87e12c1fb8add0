/* A step as a list, as a struct and as a whole line. values.c has the single values. */
#include "step/step.h"

#include "base/escape.h"
#include "base/memory.h"
#include "step/fields.h"
#include "json/payload.h"

/* The list */

static void clear_fields(struct step *step)
{
    /* Steps that stay unspelt leave the slots as they found them. */
    if (step->field_count)
        memset(step->slots, 0, sizeof step->slots);
    step->field_count = 0;
}

void step_clear(struct step *step)
{
    clear_fields(step);
    step->typed = NULL;
    step->is_unspelt = false;
    step->scanned = NULL;
    arena_reset(&step->arena);
}

static inline void append_field(struct step *step, struct bytes name, struct bytes json)
{
    uint16_t *slot = &step->slots[step_slot(name)];

    if (step->field_count == step->field_capacity)
        step->fields = memory_grow(step->fields, step->field_count, &step->field_capacity,
                                   sizeof *step->fields);
    step->fields[step->field_count++] = (struct step_field){name, json, *slot};
    *slot = (uint16_t)step->field_count;
}

__attribute__((noinline)) static void drop_field(struct step *step,
                                                 const struct step_field *dropped)
{
    size_t count = step->field_count;

    clear_fields(step);
    for (const struct step_field *field = step->fields; count; field++, count--) {
        if (field != dropped)
            append_field(step, field->name, field->json);
    }
}

/* Absent JSON removes the field. */
static inline void put_field(struct step *step, struct bytes name, struct bytes json)
{
    const struct step_field *field = step_find(step, name);

    if (field && json.data)
        step->fields[field - step->fields].json = json;
    else if (field)
        drop_field(step, field);
    else if (json.data && step->field_count < UINT16_MAX)
        append_field(step, name, json);
}

/* The struct */

#define EACH_ROW(row, table)                                                                       \
    for (const struct field *(row) = (table)->fields, *end = (row) + (table)->count; (row) < end;  \
         (row)++)

static inline const struct field *find_row(const struct field *row, const struct field *end,
                                           struct bytes name)
{
    for (char initial = name.data[0]; row < end; row++) {
        if (row->name[0] == initial && bytes_is(name, row->name))
            return row;
    }
    return NULL;
}

/* Lines mostly follow the table's order, so this starts at `from`, and returns the next start. */
static const struct field *decode_field(struct step *step, const struct field_table *table,
                                        const struct field *from, struct bytes name,
                                        struct bytes json)
{
    if (!name.size || bytes_is(name, "type"))
        return from;

    const struct field *row = find_row(from, table->fields + table->count, name);

    row = row ? row : find_row(table->fields, from, name);
    if (!row)
        return from;

    field_decode(row, step, table->blank, json);
    return row + 1;
}

/* Making the other form changes nothing that a reader can see, so these two take a const step. */

const struct step_head *step_decode(const struct step *step)
{
    struct step *decoded = (struct step *)step;
    const struct field_table *table = field_table_of(step->type);
    const struct field *from = table->fields;

    decoded->typed = memcpy(arena_take(&decoded->arena, table->size), table->blank, table->size);
    STEP_EACH_FIELD (field, step)
        from = decode_field(decoded, table, from, field->name, field->json);
    return step->typed;
}

void step_spell(const struct step *step)
{
    struct step *spelt = (struct step *)step;
    const struct field_table *table = field_table_of(step->type);
    const void *typed = step->typed;

    spelt->is_unspelt = false;
    append_field(spelt, BYTES("type"), step_quote(spelt, bytes_of(step_type_names[step->type])));

    EACH_ROW (row, table) {
        /* Most fields of any one step are missing. */
        if (field_is_bytes(row) ? !((const struct bytes *)field_member(row, typed))->data
                                : row->kind == FIELD_FLAG && !*(bool *)field_member(row, typed))
            continue;

        struct bytes json = field_spell(row, spelt, table->blank);

        if (json.data)
            append_field(spelt, bytes_of(row->name), json);
    }
}

/* Text counts as the same only where it is the same span. */
static inline bool members_differ(const struct field *row, const void *one, const void *other)
{
    one = field_member(row, one);
    other = field_member(row, other);

    if (field_is_bytes(row))
        return memcmp(one, other, sizeof(struct bytes)) != 0;
    if (row->kind == FIELD_FLAG)
        return *(const bool *)one != *(const bool *)other;
    if (row->kind == FIELD_INTEGER)
        return *(const int64_t *)one != *(const int64_t *)other;
    return *(const unsigned *)one != *(const unsigned *)other;
}

static inline void mend_text(struct step *step, struct bytes *text)
{
    if (text->size && escape_json_plain_prefix(*text) < text->size)
        *text = step_unquote(step, step_quote(step, *text));
}

static void replace_struct(struct step *step, const struct field_table *table, const void *typed)
{
    void *own = memmove(step->typed, typed, table->size);

    EACH_ROW (row, table) {
        if (row->kind == FIELD_TEXT)
            mend_text(step, field_member(row, own));
    }
}

void step_update_typed(struct step *step, const struct step_head *typed)
{
    const struct field_table *table = field_table_of(step->type);
    const struct step_head *own = step_head(step);

    if (step->is_unspelt) {
        replace_struct(step, table, typed);
        return;
    }

    EACH_ROW (row, table) {
        if (!members_differ(row, own, typed))
            continue;

        memcpy(field_member(row, own), field_member(row, typed), field_size(row));
        if (row->kind == FIELD_TEXT)
            mend_text(step, field_member(row, own));
        put_field(step, bytes_of(row->name), field_spell(row, step, table->blank));
    }
}

static const struct field_table *begin_unspelt(struct step *step, enum step_type type)
{
    const struct field_table *table = field_table_of(type);

    clear_fields(step);
    step->type = type;
    step->is_unspelt = true;
    step->typed = arena_take(&step->arena, table->size);
    return table;
}

void step_begin_typed(struct step *step, enum step_type type, const struct step_head *typed)
{
    replace_struct(step, begin_unspelt(step, type), typed);
}

/* Both forms at once */

void step_change(struct step *step, struct bytes name, struct bytes json)
{
    put_field(step, name, json);
    if (!step->typed)
        return;

    const struct field_table *table = field_table_of(step->type);

    decode_field(step, table, table->fields, name, json);
}

void step_remove(struct step *step, const char *name)
{
    if (step_has(step, name))
        step_change(step, bytes_of(name), BYTES_ABSENT);
}

void step_set_type(struct step *step, enum step_type type)
{
    step_set_string(step, "type", step_type_names[type]);
    if (step->typed && field_table_of(type) != field_table_of(step->type))
        step->typed = NULL;
    step->type = type;
}

void step_begin(struct step *step, enum step_type type, struct bytes run)
{
    step_clear(step);
    step_set_type(step, type);
    step_set_text(step, "run", run);
}

void step_free(struct step *step)
{
    free(step->fields);
    arena_free(&step->arena);
    buffer_free(&step->scratch);
    wire_scanner_free(&step->scanner);
    *step = (struct step){0};
}

void step_copy(struct step *copy, const struct step *step)
{
    step_clear(copy);
    copy->type = step->type;

    STEP_EACH_FIELD (field, step)
        append_field(copy, arena_copy(&copy->arena, field->name),
                     arena_copy(&copy->arena, field->json));
}

/* Whole lines */

/* A stream that another program wrote may be spaced, or not strict. */
static struct bytes strict_text(struct step *step, const struct wire *value)
{
    const unsigned suspect =
        WIRE_RESPELT | WIRE_INVISIBLE | WIRE_INVALID_TEXT | WIRE_NOT_FINITE | WIRE_SPACED;

    if (!(value->traits & suspect))
        return wire_source(value);
    return arena_copy(&step->arena, payload_text(value, &step->scratch));
}

bool step_from_wire(struct step *step, const struct wire *line)
{
    if (wire_type_of(line) != WIRE_OBJECT || line->count > STEP_FIELD_LIMIT)
        return false;

    step_clear(step);
    WIRE_EACH_MEMBER (key, line) {
        struct bytes name = strict_text(step, key);

        step_lend(step, (struct bytes){name.data + 1, name.size - 2}, strict_text(step, key + 1));
    }

    struct bytes type = step_text(step, "type");
    unsigned known = vocabulary_find(step_type_names, type);

    step->type = step_type_names[known] ? (enum step_type)known : STEP_OTHER;
    return type.size && step_has(step, "run");
}

/* Most names and values are so short that two moves, which may overlap, beat a call. */
static inline char *append(char *end, struct bytes text)
{
    size_t size = text.size;

    if (size >= 8 && size <= 16) {
        memcpy(end, text.data, 8);
        memcpy(end + size - 8, text.data + size - 8, 8);
    } else if (size >= 4 && size < 8) {
        memcpy(end, text.data, 4);
        memcpy(end + size - 4, text.data + size - 4, 4);
    } else {
        memcpy(end, text.data, size);
    }
    return end + size;
}

size_t step_size(const struct step *step)
{
    size_t size = 0;

    STEP_EACH_FIELD (field, step)
        size += field->name.size + field->json.size;
    return size;
}

void step_write(struct buffer *out, const struct step *step)
{
    size_t size = step_size(step);
    char *end = buffer_reserve(out, size + (step->field_count + 1) * sizeof "\"\":");

    end = append(end, BYTES("{"));
    STEP_EACH_FIELD (field, step) {
        end = field != step->fields ? append(end, BYTES(",\"")) : append(end, BYTES("\""));
        end = append(end, field->name);
        end = append(end, BYTES("\":"));
        end = append(end, field->json);
    }
    out->size = (size_t)(append(end, BYTES("}\n")) - out->data);
}

json_t *step_to_tree(const struct step *step)
{
    struct wire_scanner *scanner = (struct wire_scanner *)&step->scanner;
    json_t *object = json_object();

    STEP_EACH_FIELD (field, step)
        json_object_setn_new_nocheck(object, field->name.data, field->name.size,
                                     tree_from_wire(wire_parse(scanner, field->json)));

    return object;
}

/*
 * A packed step is its type and its number of fields, and then for each field two sizes, a name and
 * JSON. An unspelt one has UNSPELT for that number, and the row, size and bytes of each member that
 * is not blank, up to a row that the table does not have.
 */
struct size_pair {
    uint32_t first;
    uint32_t second;
};

#define UNSPELT UINT32_MAX

static inline char *append_pair(char *end, size_t first, size_t second)
{
    struct size_pair pair = {(uint32_t)first, (uint32_t)second};

    return append(end, (struct bytes){(const char *)&pair, sizeof pair});
}

static inline struct size_pair take_pair(struct bytes *rest)
{
    struct size_pair pair;

    memcpy(&pair, rest->data, sizeof pair);
    *rest = bytes_from(*rest, sizeof pair);
    return pair;
}

static void pack_struct(struct buffer *out, const struct step *step)
{
    const struct field_table *table = field_table_of(step->type);

    for (size_t row = 0; row < table->count; row++) {
        const struct field *field = &table->fields[row];

        if (!members_differ(field, step->typed, table->blank))
            continue;

        const void *member = field_member(field, step->typed);
        struct bytes value = field_is_bytes(field) ? *(const struct bytes *)member
                                                   : (struct bytes){member, field_size(field)};
        char *end = buffer_reserve(out, sizeof(struct size_pair) + value.size);

        out->size = (size_t)(append(append_pair(end, row, value.size), value) - out->data);
    }
    append_pair(buffer_reserve(out, sizeof(struct size_pair)), table->count, 0);
    out->size += sizeof(struct size_pair);
}

static void unpack_struct(struct step *step, struct bytes *rest)
{
    const struct field_table *table = begin_unspelt(step, step->type);

    memcpy(step->typed, table->blank, table->size);
    for (struct size_pair place; (place = take_pair(rest)).first < table->count;) {
        const struct field *field = &table->fields[place.first];
        void *member = field_member(field, step->typed);

        if (field_is_bytes(field))
            *(struct bytes *)member = bytes_head(*rest, place.second);
        else
            memcpy(member, rest->data, place.second);
        *rest = bytes_from(*rest, place.second);
    }
}

void step_pack(struct buffer *out, const struct step *step)
{
    size_t size = step->is_unspelt ? 0 : step_size(step);
    char *end = buffer_reserve(out, size + (step->field_count + 1) * sizeof(struct size_pair));

    end = append_pair(end, step->type, step->is_unspelt ? UNSPELT : step->field_count);
    for (size_t index = 0; index < step->field_count; index++) {
        const struct step_field *field = &step->fields[index];

        end = append_pair(end, field->name.size, field->json.size);
        end = append(append(end, field->name), field->json);
    }
    out->size = (size_t)(end - out->data);

    if (step->is_unspelt)
        pack_struct(out, step);
}

void step_unpack(struct step *step, struct bytes *rest)
{
    struct size_pair header = take_pair(rest);

    step_clear(step);
    step->type = (enum step_type)header.first;
    if (header.second == UNSPELT) {
        unpack_struct(step, rest);
        return;
    }

    while (step->field_count < header.second) {
        struct size_pair sizes = take_pair(rest);

        append_field(step, (struct bytes){rest->data, sizes.first},
                     (struct bytes){rest->data + sizes.first, sizes.second});
        *rest = bytes_from(*rest, (size_t)sizes.first + sizes.second);
    }
}
