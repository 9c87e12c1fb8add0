/*
 * Each spelling of a secret is cut into pieces, and the pieces go in a table. A search looks up the
 * text that ends at each place that passes the filter, then widens a hit as far as the spelling
 * and the text agree.
 */
#include "redact/echoes.h"

#include "base/digest.h"
#include "base/memory.h"
#include "redact/looks.h"

enum {
    PIECE_SIZE = 16,
    PIECE_LIMIT = 8,
    PIECE_COST = 128,
    FILTER_BITS = 17,
    BASE64_GROUP = 3,
};

struct spelling {
    struct bytes text; /* folded */
    struct secret *secret;
    bool is_word;
    bool is_base64;
};

struct piece {
    const struct spelling *spelling;
    size_t end;
};

/* Host names lose their case, forms write a space as a plus, and base64 has two alphabets. */
#define FOLD(byte)                                                                                 \
    (unsigned char)((byte) >= 'A' && (byte) <= 'Z'   ? (byte) | 0x20                               \
                    : (byte) == '-' || (byte) == ' ' ? '+'                                         \
                    : (byte) == '_'                  ? '/'                                         \
                                                     : (byte))
#define FOLD_4(byte) FOLD(byte), FOLD((byte) + 1), FOLD((byte) + 2), FOLD((byte) + 3)
#define FOLD_16(byte) FOLD_4(byte), FOLD_4((byte) + 4), FOLD_4((byte) + 8), FOLD_4((byte) + 12)
#define FOLD_64(byte)                                                                              \
    FOLD_16(byte), FOLD_16((byte) + 16), FOLD_16((byte) + 32), FOLD_16((byte) + 48)

static const unsigned char folded[256] = {FOLD_64(0), FOLD_64(64), FOLD_64(128), FOLD_64(192)};

static char fold(char byte)
{
    return (char)folded[(unsigned char)byte];
}

static uint64_t roll(uint64_t window, char byte)
{
    return window << 8 | folded[(unsigned char)byte];
}

/* The shift in the multiplier drops all but the last ECHO_MINIMUM bytes. */
static size_t filter_slot(uint64_t window)
{
    const uint64_t multiplier = UINT64_C(0x9E3779B97F4A7C15) << (64 - 8 * ECHO_MINIMUM);

    return (size_t)(window * multiplier >> (64 - FILTER_BITS));
}

static void add_piece(struct echoes *echoes, const struct spelling *spelling, size_t end)
{
    size_t size = end < PIECE_SIZE ? end : PIECE_SIZE;
    struct bytes text = {spelling->text.data + end - size, size};
    struct table_entry *entry = table_put(&echoes->pieces, text);
    uint64_t window = 0;

    if (entry->value)
        return;

    struct piece *piece = arena_new(&echoes->arena, sizeof *piece);

    *piece = (struct piece){spelling, end};
    entry->value = piece;
    echoes->memory += PIECE_COST;

    for (size_t index = 0; index < size; index++)
        window = roll(window, text.data[index]);
    echoes->filter[filter_slot(window)] |= (uint16_t)(1U << size >> 1);
}

static void add_spelling(struct echoes *echoes, struct spelling model)
{
    if (model.text.size < (model.is_word ? ECHO_MINIMUM : ECHO_TELLING))
        return;

    struct spelling *spelling = arena_new(&echoes->arena, sizeof *spelling);
    char *text = arena_reserve(&echoes->arena, model.text.size);

    for (size_t index = 0; index < model.text.size; index++)
        text[index] = fold(model.text.data[index]);

    *spelling = model;
    spelling->text.data = text;
    echoes->memory += sizeof *spelling + model.text.size;

    for (size_t count = 1; count <= PIECE_LIMIT && count * PIECE_SIZE < model.text.size; count++)
        add_piece(echoes, spelling, count * PIECE_SIZE);
    add_piece(echoes, spelling, model.text.size);
}

void echoes_add(struct echoes *echoes, struct bytes value, struct secret *secret)
{
    struct buffer *encoded = &echoes->scratch;

    if (!echoes->filter)
        echoes->filter = memory_new(sizeof *echoes->filter << FILTER_BITS);

    bool is_word = value.size < ECHO_TELLING || looks_plain(value) || looks_numeric(value);

    add_spelling(echoes, (struct spelling){value, secret, is_word, false});
    if (value.size < ECHO_TELLING)
        return;

    buffer_clear(encoded);
    hex_encode(encoded, value);
    add_spelling(echoes, (struct spelling){.text = buffer_bytes(encoded), secret});

    /* Inside longer data a value may start anywhere in a group. Only whole characters are kept. */
    for (size_t skipped = 0; skipped < BASE64_GROUP; skipped++) {
        struct bytes rest = bytes_from(value, skipped);

        buffer_clear(encoded);
        base64_encode(encoded, rest);
        add_spelling(echoes, (struct spelling){bytes_head(buffer_bytes(encoded), rest.size * 4 / 3),
                                               secret, .is_base64 = true});
    }
}

static const struct piece *piece_ending_at(const struct echoes *echoes, struct bytes text,
                                           size_t end, unsigned sizes)
{
    size_t available = end < PIECE_SIZE ? end : PIECE_SIZE;
    char tail[PIECE_SIZE];

    for (size_t index = 0; index < available; index++)
        tail[index] = fold(text.data[end - available + index]);

    for (size_t size = available; size >= ECHO_MINIMUM; size--) {
        if (!(sizes & 1U << size >> 1))
            continue;

        const struct piece *piece =
            table_get(&echoes->pieces, (struct bytes){tail + available - size, size});

        if (piece)
            return piece;
    }

    return NULL;
}

/* How far text and spelling agree around the piece that ends at `end`, but not before `floor`. */
static struct bytes widen(const struct piece *piece, struct bytes text, size_t end, size_t floor)
{
    struct bytes spelt = piece->spelling->text;
    size_t before = piece->end < PIECE_SIZE ? piece->end : PIECE_SIZE;
    size_t after = 0;

    while (before < piece->end && end - before > floor &&
           fold(text.data[end - before - 1]) == spelt.data[piece->end - before - 1])
        before++;

    while (piece->end + after < spelt.size && end + after < text.size &&
           fold(text.data[end + after]) == spelt.data[piece->end + after])
        after++;

    return (struct bytes){text.data + end - before, before + after};
}

/* The base64 characters at either edge hold some bits of the secret too. */
static struct bytes with_edges(struct bytes match, struct bytes text)
{
    size_t offset = (size_t)(match.data - text.data);
    const char *limit = match.data - (offset < BASE64_GROUP ? offset : BASE64_GROUP);
    struct bytes after = bytes_head(bytes_between(end_of(match), end_of(text)), BASE64_GROUP);

    return bytes_between(looks_take_word_before(limit, match.data, "+").data,
                         end_of(looks_take_word(after, "+=")));
}

static bool is_echo(const struct spelling *spelling, struct bytes match, struct bytes text)
{
    if (match.size < spelling->text.size)
        return looks_random(match);

    return !spelling->is_word ||
           ((match.data == text.data || !is_alphanumeric(match.data[-1])) &&
            (end_of(match) == end_of(text) || !is_alphanumeric(*end_of(match))));
}

bool echoes_find(const struct echoes *echoes, struct bytes text,
                 void (*found)(void *owner, struct echo echo), void *owner)
{
    const uint16_t *filter = echoes->filter;
    uint64_t window = 0;
    size_t floor = 0;
    size_t patience = text.size * PIECE_LIMIT;
    bool any = false;

    for (size_t end = 1; filter && end <= text.size; end++) {
        window = roll(window, text.data[end - 1]);

        unsigned sizes = filter[filter_slot(window)];
        const struct piece *piece =
            sizes && end > floor ? piece_ending_at(echoes, text, end, sizes) : NULL;

        if (!piece)
            continue;
        if (!found)
            return true;

        const struct spelling *spelling = piece->spelling;
        struct bytes match = widen(piece, text, end, floor);

        /* A part of a long value is no echo, but may hold a short one. Patience keeps this linear.
         */
        bool is_found = is_echo(spelling, match, text);

        if (is_found || match.size > patience)
            floor = (size_t)(end_of(match) - text.data);
        else
            patience -= match.size;
        if (!is_found)
            continue;

        any = true;
        found(owner, (struct echo){spelling->is_base64 ? with_edges(match, text) : match,
                                   spelling->secret, spelling->is_word});
    }

    return any;
}

void echoes_free(struct echoes *echoes)
{
    table_free(&echoes->pieces, NULL);
    arena_free(&echoes->arena);
    buffer_free(&echoes->scratch);
    free(echoes->filter);
    *echoes = (struct echoes){0};
}
