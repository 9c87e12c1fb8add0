/*
 * Each form of a value is cut into pieces, and the pieces go in a table. A search looks up the
 * text that ends at each place that passes the filter, then widens a hit as far as the form and
 * the text agree.
 */
#include "base/searcher.h"

#include "base/ascii.h"
#include "base/memory.h"

enum {
    PIECE_SIZE = 16,
    PIECES_PER_FORM = 8, /* and one at its end */
    FORMS_PER_PIECE = 4,
    PIECE_COST = 128,
    UNLIKELY_LIMIT = 4 << 20,
    FILTER_BITS = 17,
    /* So that a search through little but separators does not go back far from each digit. */
    SEPARATORS_IN_A_ROW = 8,
};

struct known_form {
    struct bytes text; /* folded */
    void *value;
    size_t form;

    /* The end of its last match. Nothing before that is compared again in the same search. */
    uint64_t search;
    size_t seen_until;
};

struct form_piece {
    struct known_form *known;
    size_t end;
    struct form_piece *next; /* with the same text */
};

/* One pass over a text, for the plain forms or for the others. */
struct searcher_pass {
    const struct piece_index *index;
    bool skips_separators;
    uint64_t search;
    struct bytes text;
    void (*found)(void *owner, const struct searcher_match *match);
    void *owner;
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

/* The window holds the last SEARCHER_SHORTEST bytes. */
static uint32_t roll(uint32_t window, char byte)
{
    return window << 8 | folded[(unsigned char)byte];
}

static size_t filter_slot(uint32_t window)
{
    return window * UINT32_C(0x9E3779B1) >> (32 - FILTER_BITS);
}

static unsigned size_bit(size_t size)
{
    return 1U << size >> 1;
}

/* Adding */

/* Returns the memory that it took. */
static size_t add_piece(struct searcher *searcher, struct known_form *known, size_t end)
{
    struct piece_index *index = known->form == FORM_PLAIN ? &searcher->plain : &searcher->encoded;
    size_t size = end < PIECE_SIZE ? end : PIECE_SIZE;
    struct bytes text = {known->text.data + end - size, size};
    struct table_entry *entry = table_put(&index->pieces, text);
    size_t sharers = 0;
    uint32_t window = 0;

    for (const struct form_piece *piece = entry->value; piece; piece = piece->next) {
        if (++sharers == FORMS_PER_PIECE || piece->known == known)
            return 0;
    }

    struct form_piece *piece = arena_new(&searcher->arena, sizeof *piece);

    *piece = (struct form_piece){known, end, entry->value};
    entry->value = piece;

    if (!index->filter)
        index->filter = memory_new(sizeof *index->filter << FILTER_BITS);
    for (size_t place = 0; place < size; place++)
        window = roll(window, text.data[place]);
    index->filter[filter_slot(window)] |= (uint16_t)size_bit(size);

    return sharers ? sizeof *piece : PIECE_COST;
}

/* Returns the memory that it took. */
static size_t add_form(struct searcher *searcher, struct bytes text, void *value, size_t form)
{
    struct known_form *known = arena_new(&searcher->arena, sizeof *known);
    char *copy = arena_reserve(&searcher->arena, text.size);
    size_t memory = sizeof *known + text.size;

    for (size_t index = 0; index < text.size; index++)
        copy[index] = fold(text.data[index]);
    *known = (struct known_form){.text = {copy, text.size}, value, form};

    for (size_t count = 1; count <= PIECES_PER_FORM && count * PIECE_SIZE < text.size; count++)
        memory += add_piece(searcher, known, count * PIECE_SIZE);

    return memory + add_piece(searcher, known, text.size);
}

void searcher_add(struct searcher *searcher, struct bytes text, void *value)
{
    size_t form_limit = text.size < SEARCHER_DISTINCT                ? FORM_PLAIN + 1
                        : searcher->unlikely_memory > UNLIKELY_LIMIT ? FORM_FIRST_UNLIKELY
                                                                     : SIZE_MAX;

    for (size_t form = 0; form < form_limit && form_write(&searcher->scratch, form, text); form++) {
        size_t *budget =
            form < FORM_FIRST_UNLIKELY ? &searcher->memory : &searcher->unlikely_memory;

        *budget += add_form(searcher, buffer_bytes(&searcher->scratch), value, form);
    }
}

/* Finding */

static inline bool is_skipped(const struct searcher_pass *pass, size_t place)
{
    return pass->skips_separators && form_is_separator(pass->text.data[place]);
}

/* Moves `place` back to the last byte before it that counts. False if there is none nearby. */
static bool step_back(const struct searcher_pass *pass, size_t *place, size_t floor)
{
    for (size_t steps = 0; steps <= SEPARATORS_IN_A_ROW && *place > floor; steps++) {
        if (!is_skipped(pass, --*place))
            return true;
    }

    return false;
}

/* The same forwards, to just after the next byte that counts. */
static bool step_forward(const struct searcher_pass *pass, size_t *place)
{
    for (size_t steps = 0; steps <= SEPARATORS_IN_A_ROW && *place < pass->text.size; steps++) {
        if (!is_skipped(pass, (*place)++))
            return true;
    }

    return false;
}

/* Reports as much as agrees around the piece that ends at `end`, unless that was done before. */
static void widen(const struct searcher_pass *pass, const struct form_piece *piece, size_t end)
{
    struct known_form *known = piece->known;
    size_t seen_until = known->search == pass->search ? known->seen_until : 0;
    const char *text = pass->text.data;
    size_t start = end;
    size_t first = piece->end;
    size_t last = piece->end;

    if (end <= seen_until)
        return;

    for (size_t place = end; first > 0; start = place, first--) {
        size_t floor = piece->end - first < PIECE_SIZE ? 0 : seen_until;

        if (!step_back(pass, &place, floor) || fold(text[place]) != known->text.data[first - 1])
            break;
    }

    for (size_t place = end; last < known->text.size; end = place, last++) {
        if (!step_forward(pass, &place) || fold(text[place - 1]) != known->text.data[last])
            break;
    }

    known->search = pass->search;
    known->seen_until = end;
    pass->found(pass->owner, &(struct searcher_match){{text + start, end - start},
                                                      known->value,
                                                      known->form,
                                                      .offset = first,
                                                      .size = last - first,
                                                      .whole_size = known->text.size});
}

/* Looks up the pieces of those `sizes` that could end at `end`. */
static bool take_pieces(const struct searcher_pass *pass, size_t end, unsigned sizes)
{
    char tail[PIECE_SIZE];
    size_t place = end;
    bool is_found = false;

    for (size_t size = 1; size_bit(size) <= sizes && step_back(pass, &place, 0); size++) {
        struct bytes text = {tail + PIECE_SIZE - size, size};

        tail[PIECE_SIZE - size] = fold(pass->text.data[place]);

        const struct form_piece *piece =
            sizes & size_bit(size) ? table_get(&pass->index->pieces, text) : NULL;

        is_found |= piece != NULL;
        for (; piece && pass->found; piece = piece->next)
            widen(pass, piece, end);
    }

    return is_found;
}

static inline bool run_pass(const struct searcher_pass *pass)
{
    const uint16_t *filter = pass->index->filter;
    struct bytes text = pass->text;
    bool skips_separators = pass->skips_separators;
    uint32_t window = 0;
    bool is_found = false;

    for (size_t place = 0; filter && place < text.size; place++) {
        bool counts = !(skips_separators && form_is_separator(text.data[place]));

        window = counts ? roll(window, text.data[place]) : window;

        unsigned sizes = filter[filter_slot(window)];

        if (sizes && counts && take_pieces(pass, place + 1, sizes)) {
            is_found = true;
            if (!pass->found)
                break;
        }
    }

    return is_found;
}

bool searcher_find(struct searcher *searcher, struct bytes text,
                   void (*found)(void *owner, const struct searcher_match *match), void *owner)
{
    uint64_t search = ++searcher->searches;
    bool is_plain =
        run_pass(&(struct searcher_pass){&searcher->plain, false, search, text, found, owner});
    bool is_encoded =
        run_pass(&(struct searcher_pass){&searcher->encoded, true, search, text, found, owner});

    return is_plain || is_encoded;
}

void searcher_free(struct searcher *searcher)
{
    table_free(&searcher->plain.pieces, NULL);
    table_free(&searcher->encoded.pieces, NULL);
    free(searcher->plain.filter);
    free(searcher->encoded.filter);
    arena_free(&searcher->arena);
    buffer_free(&searcher->scratch);
    *searcher = (struct searcher){0};
}
