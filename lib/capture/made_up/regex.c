#include "base/ascii.h"
#include "base/utf8.h"
#include "capture/made_up/values.h"

enum {
    DEPTH_LIMIT = 40,
    SAMPLE_LIMIT = 4096,
    WORK_LIMIT = 200000,
    ASCII_COUNT = 128,
};

#define WORD_CHARACTERS LOWER_CASE UPPER_CASE DIGITS "_"

struct regex_sampler {
    struct buffer *out;
    struct bytes filler;
    size_t stretch;
    size_t work;
    int depth;
};

struct character_set {
    bool has[ASCII_COUNT];
    struct bytes wide; /* one member that is not ASCII */
};

/* A capital letter stands for the opposite. */
static const struct {
    char letter;
    const char *members;
} shorthands[] = {
    {'d', DIGITS}, {'w', WORD_CHARACTERS},       {'s', " \t"}, {'n', "\n"}, {'t', "\t"},
    {'r', "\r"},   {'p', LOWER_CASE UPPER_CASE},
};

static char take_byte(struct bytes *rest)
{
    return (char)(rest->size ? *bytes_take(rest, 1).data : '\0');
}

static int take_hex(struct bytes *rest, int digits)
{
    int code = 0;

    while (digits-- && rest->size && hex_digit_value(rest->data[0]) >= 0)
        code = code * 16 + hex_digit_value(take_byte(rest));
    return code;
}

/* Adds what follows a backslash. Returns the character if it is just one, and otherwise -1. */
static int take_escape(struct bytes *rest, struct character_set *set)
{
    char letter = take_byte(rest);

    if (letter == 'x' || letter == 'u')
        return take_hex(rest, letter == 'x' ? 2 : 4);
    if (to_lower(letter) == 'p' && bytes_starts(*rest, "{"))
        bytes_cut(rest, '}');

    for (size_t index = 0; index < COUNT_OF(shorthands); index++) {
        for (char code = 1; to_lower(letter) == shorthands[index].letter && code < 127; code++)
            set->has[(int)code] |= is_one_of(code, shorthands[index].members) != is_upper(letter);
    }
    return is_alphanumeric(letter) ? -1 : (unsigned char)letter;
}

/* Adds one character or shorthand, and returns as take_escape does. */
static int take_member(struct bytes *rest, struct character_set *set)
{
    const char *start = rest->data;
    int code = bytes_skip(rest, "\\") ? take_escape(rest, set) : (unsigned char)take_byte(rest);

    if (code >= 0 && code < ASCII_COUNT)
        set->has[code] = true;

    if ((unsigned char)*start >= ASCII_COUNT) {
        while (rest->size && utf8_is_continuation(*rest->data))
            take_byte(rest);
        set->wide = bytes_between(start, rest->data);
    }
    return code;
}

static void take_class(struct bytes *rest, struct character_set *set)
{
    bool is_negated = bytes_skip(rest, "^");

    while (rest->size && !bytes_skip(rest, "]")) {
        int first = take_member(rest, set);

        if (first < 0 || rest->size < 2 || bytes_starts(*rest, "-]") || !bytes_skip(rest, "-"))
            continue;

        for (int last = take_member(rest, set); first <= last && first < ASCII_COUNT; first++)
            set->has[first] = true;
    }

    for (size_t code = 0; is_negated && code < ASCII_COUNT; code++)
        set->has[code] = !set->has[code];
}

static void write_member(struct regex_sampler *sampler, const struct character_set *set)
{
    static const char *const alphabets[] = {
        LOWER_CASE, UPPER_CASE, "123456789", "0", "-_./:@+ !#$%&*=?~^,;|()<>[]{}'\"`\\\t\n\r",
    };
    unsigned char wanted =
        (unsigned char)sampler->filler.data[sampler->out->size % sampler->filler.size];

    if (set->has[wanted % ASCII_COUNT]) {
        buffer_add_byte(sampler->out, (char)wanted);
        return;
    }

    for (size_t index = 0; index < COUNT_OF(alphabets); index++) {
        char members[ASCII_COUNT];
        size_t count = 0;

        for (const char *one = alphabets[index]; *one; one++) {
            if (set->has[(int)*one])
                members[count++] = *one;
        }
        if (count) {
            buffer_add_byte(sampler->out, members[is_alphanumeric(*members) ? wanted % count : 0]);
            return;
        }
    }
    buffer_add(sampler->out, set->wide);
}

static void take_alternatives(struct regex_sampler *sampler, struct bytes *rest, bool writes);

static void take_group(struct regex_sampler *sampler, struct bytes *rest, bool writes)
{
    if (bytes_skip(rest, "?=") || bytes_skip(rest, "?!") || bytes_skip(rest, "?<=") ||
        bytes_skip(rest, "?<!")) {
        writes = false;
    } else if (bytes_skip(rest, "?<") || bytes_skip(rest, "?P<")) {
        bytes_cut(rest, '>');
    } else if (bytes_skip(rest, "?")) {
        while (rest->size && !bytes_starts(*rest, ")") && take_byte(rest) != ':')
            continue;
    }

    if (++sampler->depth > DEPTH_LIMIT)
        sampler->work = WORK_LIMIT;

    take_alternatives(sampler, rest, writes);
    bytes_skip(rest, ")");
    sampler->depth--;
}

static void take_atom(struct regex_sampler *sampler, struct bytes *rest, bool writes)
{
    struct character_set set = {0};

    sampler->work++;
    if (bytes_skip(rest, "("))
        take_group(sampler, rest, writes);
    else if (bytes_skip(rest, "["))
        take_class(rest, &set);
    else if (bytes_skip(rest, "."))
        memset(set.has, true, sizeof set.has);
    else if (!bytes_skip(rest, "^") && !bytes_skip(rest, "$"))
        take_member(rest, &set);

    if (writes)
        write_member(sampler, &set);
}

/* How often to write the atom before a quantifier. Only single characters are stretched. */
static int64_t take_rounds(struct bytes *rest, int64_t stretch)
{
    struct bytes braces = *rest;
    int64_t fewest = 1;
    int64_t most = INT64_MAX;

    if (bytes_skip(rest, "?")) {
        fewest = most = 0;
    } else if (bytes_skip(rest, "*")) {
        fewest = 0;
    } else if (bytes_skip(&braces, "{") && bytes_take_integer(&braces, &fewest)) {
        if (bytes_skip(&braces, ","))
            bytes_take_integer(&braces, &most);
        else
            most = fewest;
        bytes_skip(&braces, "}");
        *rest = braces;
    } else if (!bytes_skip(rest, "+")) {
        return 1;
    }

    bytes_skip(rest, "?");
    return most < stretch || fewest > most - stretch ? most : fewest + stretch;
}

static bool may_go_on(const struct regex_sampler *sampler)
{
    return sampler->work < WORK_LIMIT && sampler->out->size < SAMPLE_LIMIT;
}

/* Writes the first alternative, and passes over the others. */
static void take_alternatives(struct regex_sampler *sampler, struct bytes *rest, bool writes)
{
    while (rest->size && !bytes_starts(*rest, ")") && may_go_on(sampler)) {
        struct bytes atom = *rest;

        if (bytes_skip(rest, "|")) {
            writes = false;
            continue;
        }

        take_atom(sampler, rest, false);

        bool is_stretched = !bytes_starts(atom, "(") && !bytes_starts(atom, "\\s");
        int64_t rounds = take_rounds(rest, is_stretched ? (int64_t)sampler->stretch : 0);

        for (; writes && rounds > 0 && may_go_on(sampler); rounds--)
            take_atom(sampler, &(struct bytes){atom.data, atom.size}, true);
    }
}

void regex_write_sample(struct buffer *out, struct bytes pattern, struct bytes filler,
                        size_t stretch)
{
    struct regex_sampler sampler = {out, filler, stretch < SAMPLE_LIMIT ? stretch : SAMPLE_LIMIT};

    take_alternatives(&sampler, &pattern, true);
}
