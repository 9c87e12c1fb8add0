#include "judge/graph/values.h"

#include <ctype.h>

enum {
    SHORTEST_LINE = 24,
    LONGEST_TOKEN = 2048,
    LONGEST_KEY = 40,
    SHORT_TEXT = 200, /* in longer text, plain words are too many to mean anything */
    PATH_DEPTH_LIMIT = 6,
    COMMIT_SIZE = 40,
};

/* Offers `text` with the circumstances in `value`. Returns whether its parts are covered. */
static bool offer(struct value_finder *finder, struct found_value value, struct bytes text,
                  enum distinction distinction)
{
    if (distinction == DISTINCTION_NONE || finder->found++ >= VALUES_PER_PAYLOAD)
        return value.covered;

    value.text = text;
    value.distinction = distinction;
    value.place = buffer_bytes(&finder->place);
    return finder->visit(finder->owner, &value) || value.covered;
}

static bool offer_above(struct value_finder *finder, struct found_value value, struct bytes token,
                        enum distinction floor)
{
    enum distinction distinction = distinction_of_token(token);

    return offer(finder, value, token, distinction > floor ? distinction : DISTINCTION_NONE);
}

/* A listing shows "notes.txt" and the client asks for "/project/notes.txt", or the reverse. */
static void find_in_path(struct value_finder *finder, struct found_value value, struct bytes path)
{
    size_t slashes[PATH_DEPTH_LIMIT];
    size_t count = 0;
    bool is_url = bytes_starts(path, "http");

    for (size_t index = path.size; index-- && count < PATH_DEPTH_LIMIT;) {
        if (path.data[index] == '/' || path.data[index] == '\\')
            slashes[count++] = index;
    }

    /* The longest tail comes first, so that it covers the shorter ones. */
    while (count--) {
        value.relation = RELATION_TAIL;

        /* A page links to "/docs/a.html", and the client asks for "https://host/docs/a.html". */
        if (is_url)
            offer_above(finder, value, bytes_from(path, slashes[count]), DISTINCTION_WORD);
        value.covered =
            offer_above(finder, value, bytes_from(path, slashes[count] + 1), DISTINCTION_WORD);

        value.relation = RELATION_PARENT;
        offer_above(finder, value, bytes_head(path, slashes[count]), DISTINCTION_WORD);
    }
}

static bool is_identifier_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '-' || byte == '_';
}

/* Identifiers inside a URL, a file name, KEY=VALUE, or a script that uses no spaces. */
static void find_in_token(struct value_finder *finder, struct found_value value, struct bytes token)
{
    size_t start = 0;

    value.whole = false;
    for (size_t index = 0; index <= token.size; index++) {
        if (index < token.size && is_identifier_byte(token.data[index]))
            continue;

        struct bytes part = {token.data + start, index - start};
        bool fraction = start >= 2 && token.data[start - 1] == '.' &&
                        isdigit((unsigned char)token.data[start - 2]);

        if (part.size < token.size && !fraction)
            offer_above(finder, value, part, DISTINCTION_NAME);
        start = index + 1;
    }
}

/* A client shortens a commit's name. */
static void find_in_commit(struct value_finder *finder, struct found_value value,
                           struct bytes token)
{
    static const size_t sizes[] = {7, 8, 10, 12};

    for (size_t index = 0; index < token.size; index++) {
        if (!isxdigit((unsigned char)token.data[index]))
            return;
    }

    value.relation = RELATION_TAIL;
    for (size_t index = 0; index < COUNT_OF(sizes); index++)
        offer_above(finder, value, bytes_head(token, sizes[index]), DISTINCTION_WORD);
}

/* Without the punctuation of the sentence around it, or a directory's last slash. */
static struct bytes without_punctuation(struct bytes token)
{
    static const bool punctuation[256] = {
        ['.'] = true, [':'] = true, ['!'] = true, ['?'] = true, ['/'] = true,
    };

    while (token.size && punctuation[(unsigned char)token.data[token.size - 1]])
        token.size--;

    return token;
}

/* "src/cart.c" of "src/cart.c:12:int", as compilers and grep print it; the value of "--in=x". */
static struct bytes inner_path(struct bytes token)
{
    const char *equals = memchr(token.data, '=', token.size);

    if (bytes_contains(token, "://"))
        return token;
    if (equals)
        token = bytes_between(equals + 1, bytes_end(token));

    struct bytes rest = token;
    struct bytes path = bytes_cut(&rest, ':');

    return memchr(path.data, '.', path.size) ? path : token;
}

/* What a token has in it, as bits. Most tokens have none of these, and need no closer look. */
enum feature {
    FEATURE_DIGIT = 1 << BYTE_DIGIT,
    FEATURE_SLASH = 1 << BYTE_SLASH,
    FEATURE_MARK = 1 << BYTE_MARK | 1 << BYTE_DOT | 1 << BYTE_FOREIGN | 1 << BYTE_SEPARATOR,
    FEATURE_COMPOUND = 1 << BYTE_JOINER | 1 << BYTE_CAPITAL,
};

static unsigned features_of(struct bytes token)
{
    /* Any word may begin with a capital. */
    size_t index = token.size && byte_kind(token.data[0]) == BYTE_CAPITAL;
    unsigned features = 0;

    for (; index < token.size; index++)
        features |= 1U << byte_kind(token.data[index]);

    return features & ~(1U << BYTE_SMALL);
}

static void take_token(struct value_finder *finder, struct found_value value, struct bytes token,
                       bool with_words)
{
    if (bytes_skip(&token, "#"))
        value.role = ROLE_IDENTIFIER;

    with_words = with_words || value.role == ROLE_IDENTIFIER;
    token = without_punctuation(token);

    if (!with_words && token.size < SHORTEST_NAME)
        return;

    unsigned features = features_of(token);

    if (!with_words && !features)
        return;

    value.covered =
        offer_above(finder, value, token, with_words ? DISTINCTION_NONE : DISTINCTION_WORD);
    if (token.size > LONGEST_TOKEN)
        return;

    struct bytes path = features & FEATURE_MARK ? inner_path(token) : token;

    if (path.size < token.size)
        value.covered = offer_above(finder, value, path, DISTINCTION_WORD);
    if (token.size == COMMIT_SIZE)
        find_in_commit(finder, value, token);
    if (features & FEATURE_SLASH)
        find_in_path(finder, value, path);
    if (features & FEATURE_DIGIT && features & (FEATURE_SLASH | FEATURE_MARK))
        find_in_token(finder, value, token);
}

/* In prose, "ID: 4711" names its value as a key does. Absent unless the token is such a label. */
static struct bytes label_in(struct bytes token)
{
    token = without_punctuation(token);

    bool is_label = token.size && (token.data[token.size - 1] | 0x20) == 'd' &&
                    (bytes_is_ignoring_case(token, "id") || bytes_is_ignoring_case(token, "pid") ||
                     bytes_ends(token, "_id"));

    return is_label ? token : BYTES_ABSENT;
}

/* A name with a dot or an underscore inside, as files and tables have. */
static bool is_operand(struct bytes token)
{
    token = without_punctuation(token);
    return bytes_contains(token, ".") || bytes_contains(token, "_");
}

static bool is_separator(char byte)
{
    return byte_kind(byte) == BYTE_SEPARATOR;
}

/* How many bytes at the front are separators, or how many are not. */
static size_t leading(struct bytes text, bool separators)
{
    size_t size = 0;

    while (size < text.size && is_separator(text.data[size]) == separators)
        size++;

    return size;
}

/* The same at the back. */
static size_t trailing(struct bytes text, bool separators)
{
    size_t size = 0;

    while (size < text.size && is_separator(text.data[text.size - 1 - size]) == separators)
        size++;

    return size;
}

/* Moves `rest` to the first token that is more than a plain word, and returns the word before. */
static struct bytes skip_plain_words(struct bytes *rest)
{
    struct bytes skipped = bytes_head(*rest, distinction_plain_prefix(*rest));

    if (skipped.size == rest->size) {
        rest->size = 0;
        return BYTES_ABSENT;
    }

    skipped.size -= trailing(skipped, false);
    *rest = bytes_from(*rest, skipped.size);

    skipped.size -= trailing(skipped, true);
    return bytes_from(skipped, skipped.size - trailing(skipped, false));
}

static void take_line(struct value_finder *finder, struct found_value value, struct bytes rest,
                      bool with_words)
{
    enum role role = value.role == ROLE_IDENTIFIER ? ROLE_PLAIN : value.role;
    struct bytes label = BYTES_ABSENT;

    while (finder->found <= VALUES_PER_PAYLOAD) {
        if (with_words || label.size)
            rest = bytes_from(rest, leading(rest, true));
        else
            label = label_in(skip_plain_words(&rest));

        if (!rest.size)
            return;

        struct bytes token = bytes_head(rest, leading(rest, false));

        value.role = label.size ? role_of_key(label) : role;
        value.whole = role == ROLE_COMMAND && with_words && is_operand(token);
        take_token(finder, value, token, with_words);

        label = label_in(token);
        rest = bytes_from(rest, token.size);
    }
}

static bool is_one_token(struct bytes text)
{
    return leading(text, false) == text.size;
}

static void take_text(struct value_finder *finder, struct bytes text, enum role role)
{
    struct found_value value = {.role = role, .whole = true};

    if (is_one_token(text)) {
        take_token(finder, value, text, true);
        return;
    }

    offer(finder, value, text, distinction_of_phrase(text));

    value.whole = false;
    for (struct bytes rest = text; rest.size && finder->found <= VALUES_PER_PAYLOAD;) {
        struct bytes line = bytes_trim(bytes_cut(&rest, '\n'));

        if (line.size >= SHORTEST_LINE && line.size < text.size && !is_one_token(line))
            offer(finder, value, line, distinction_of_phrase(line));
        take_line(finder, value, line, text.size <= SHORT_TEXT);
    }
}

static void walk(struct value_finder *finder, const struct wire *value, enum role role,
                 size_t nesting);

static void walk_string(struct value_finder *finder, const struct wire *string, enum role role,
                        size_t nesting)
{
    struct bytes text = bytes_trim(wire_text(string, &finder->arena));
    const struct wire *nested = NULL;

    if (nesting < VALUES_NESTING_LIMIT && (bytes_starts(text, "{") || bytes_starts(text, "[")))
        nested = wire_parse(&finder->scanners[nesting], text);

    if (nested)
        walk(finder, nested, role, nesting + 1);
    else if (text.size)
        take_text(finder, text, role);
}

static void walk_member(struct value_finder *finder, const struct wire *key, size_t nesting)
{
    struct bytes name = wire_text(key, &finder->arena);
    size_t mark = finder->place.size;

    /* Trace context and progress tokens belong to the protocol. */
    if (bytes_is(name, "_meta"))
        return;

    /* A key is a word of the schema, unless the object is a map from identifiers. */
    bool is_data = features_of(name) & ~(unsigned)FEATURE_COMPOUND &&
                   distinction_of_token(name) == DISTINCTION_UNIQUE;

    if (mark)
        buffer_add_byte(&finder->place, '.');
    buffer_add(&finder->place, is_data || name.size > LONGEST_KEY ? BYTES("*") : name);

    if (is_data)
        take_text(finder, name, ROLE_PLAIN);
    walk(finder, key + 1, role_of_key(name), nesting);
    finder->place.size = mark;
}

/* The depth is bounded by the scanner's own limit, times the nesting limit. */
static void walk(struct value_finder *finder, const struct wire *value, enum role role,
                 size_t nesting)
{
    size_t mark = finder->place.size;
    int64_t index = 0;

    if (finder->found > VALUES_PER_PAYLOAD)
        return;

    if (wire_type_of(value) == WIRE_STRING)
        walk_string(finder, value, role, nesting);
    if (wire_type_of(value) == WIRE_NUMBER)
        offer_above(finder, (struct found_value){.role = role, .whole = true}, wire_source(value),
                    DISTINCTION_NONE);

    WIRE_EACH_MEMBER (key, value)
        walk_member(finder, key, nesting);

    WIRE_EACH_ELEMENT (element, value) {
        buffer_add_byte(&finder->place, '[');
        buffer_add_integer(&finder->place, index++);
        buffer_add_byte(&finder->place, ']');
        walk(finder, element, role, nesting);
        finder->place.size = mark;
    }
}

bool values_find(struct value_finder *finder, const struct wire *payload)
{
    finder->found = 0;
    buffer_clear(&finder->place);
    arena_reset(&finder->arena);

    walk(finder, payload, ROLE_PLAIN, 0);
    return finder->found <= VALUES_PER_PAYLOAD;
}

void value_finder_free(struct value_finder *finder)
{
    for (size_t index = 0; index < VALUES_NESTING_LIMIT; index++)
        wire_scanner_free(&finder->scanners[index]);

    buffer_free(&finder->place);
    arena_free(&finder->arena);
}
