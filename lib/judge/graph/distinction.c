#include "judge/graph/distinction.h"

#include <ctype.h>

#include "base/randomness.h"

enum {
    SHORTEST_WORD = 3,
    SHORTEST_PHRASE = 10,
    SHORTEST_UNIQUE_PHRASE = 60,
    PHRASE_VARIETY = 6,
    LONGEST_TERM = 14,
    STRIDE = 8,
};

/* clang-format off */

/* What any client would try without being told, by its start or as a whole. */
static const char *const everyday_prefixes[] = {
    "application/", "text/", "image/", "audio/", "video/", "multipart/", "/dev/", "/bin/",
    "/usr/bin/", "http://www.w3.org/", "http://json-schema.org/", "https://json-schema.org/",
};

/* This list and those below are searched by halving: keep them in lower case and in ASCII order. */
static const char *const everyday_words[] = {
    ".gitignore", "0.0.0.0", "127.0.0.1", "__init__.py", "admin", "all", "and/or", "any", "auto",
    "cargo.toml", "changelog.md", "cmakelists.txt", "contributing.md", "default",
    "docker-compose.yml", "done", "error", "example.com", "false", "github", "github.com", "go.mod",
    "head", "https://example.com", "inbox", "index.html", "index.js", "index.ts", "javascript",
    "latest", "license.md", "localhost", "main", "main.go", "main.py", "main.rs", "master", "n/a",
    "new", "nil", "node.js", "node_modules", "none", "null", "origin", "origin/main",
    "origin/master", "package-lock.json", "package.json", "pom.xml", "primary", "public",
    "pyproject.toml", "readme.md", "requirements.txt", "root", "self", "setup.py", "success",
    "test", "true", "tsconfig.json", "typescript", "unknown", "user", "yes",
};

/* Followed by a number, these name a standard or a product: sha256, ISO-8859-1, python3.11. */
static const char *const term_stems[] = {
    "aes", "amd", "arm", "base", "cp", "crc", "ecma", "ed", "es", "float", "gpt", "h", "hs", "http",
    "i", "ieee", "int", "ipv", "iso", "latin", "md", "mp", "node", "pep", "python", "rfc", "rs",
    "rsa", "sha", "tls", "tlsv", "uint", "utf", "v", "win", "windows", "x",
};

static const char *const identifier_words[] = {
    "cursor", "gid", "guid", "handle", "id", "ids", "iid", "key", "keys", "login", "number",
    "numbers", "pid", "ref", "sha", "sid", "sku", "slug", "token", "uid", "username", "uuid",
};

static const char *const category_words[] = {
    "action", "currency", "direction", "encoding", "format", "kind", "language", "level", "locale",
    "method", "mode", "priority", "role", "severity", "sort", "state", "status", "timezone", "type",
    "unit", "units", "visibility",
};

static const char *const command_words[] = {
    "cmd", "command", "query", "sql", "statement",
};

static const char *const grouping_words[] = {
    "correlation-id", "correlation_id", "correlationid", "trace_id", "traceid", "traceparent",
    "tracestate", "x-correlation-id",
};

/* clang-format on */

/* clang-format off */
__extension__ const uint8_t byte_kinds[256] = {
    ['a' ... 'z'] = BYTE_SMALL,
    ['A' ... 'Z'] = BYTE_CAPITAL,
    ['0' ... '9'] = BYTE_DIGIT,
    [0x80 ... 0xFF] = BYTE_FOREIGN,
    ['.'] = BYTE_DOT,
    ['/'] = BYTE_SLASH,      ['\\'] = BYTE_SLASH,
    ['-'] = BYTE_JOINER,     ['_'] = BYTE_JOINER,
    [' '] = BYTE_SEPARATOR,  ['\t'] = BYTE_SEPARATOR, ['\n'] = BYTE_SEPARATOR,
    ['\r'] = BYTE_SEPARATOR, ['\0'] = BYTE_SEPARATOR,
    ['"'] = BYTE_SEPARATOR,  ['\''] = BYTE_SEPARATOR, ['`'] = BYTE_SEPARATOR,
    ['('] = BYTE_SEPARATOR,  [')'] = BYTE_SEPARATOR,  ['['] = BYTE_SEPARATOR,
    [']'] = BYTE_SEPARATOR,  ['{'] = BYTE_SEPARATOR,  ['}'] = BYTE_SEPARATOR,
    ['<'] = BYTE_SEPARATOR,  ['>'] = BYTE_SEPARATOR,  [','] = BYTE_SEPARATOR,
    [';'] = BYTE_SEPARATOR,  ['|'] = BYTE_SEPARATOR,  ['*'] = BYTE_SEPARATOR,
};
/* clang-format on */

static bool is_plain_stride(const char *text)
{
    return byte_kind(text[0]) & byte_kind(text[1]) & byte_kind(text[2]) & byte_kind(text[3]) &
           byte_kind(text[4]) & byte_kind(text[5]) & byte_kind(text[6]) & byte_kind(text[7]) &
           BYTE_SMALL;
}

size_t distinction_plain_prefix(struct bytes text)
{
    size_t size = 0;

    while (size + STRIDE <= text.size && is_plain_stride(text.data + size))
        size += STRIDE;
    while (size < text.size && byte_kind(text.data[size]) & BYTE_SMALL)
        size++;

    return size;
}

#define IS_AMONG(text, words) is_among(text, words, COUNT_OF(words))

static int compare_ignoring_case(struct bytes text, const char *word)
{
    for (size_t index = 0; index < text.size; index++) {
        int byte = (unsigned char)text.data[index];

        if (byte_kind(text.data[index]) == BYTE_CAPITAL)
            byte += 'a' - 'A';
        if (!word[index] || byte != word[index])
            return byte < word[index] ? -1 : 1;
    }

    return word[text.size] ? -1 : 0;
}

static bool is_among(struct bytes text, const char *const *words, size_t count)
{
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = (low + high) / 2;
        int order = compare_ignoring_case(text, words[middle]);

        if (!order)
            return true;

        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }

    return false;
}

/* What a token is made of. */
struct makeup {
    size_t letters; /* bytes outside ASCII count as letters */
    size_t digits;
    size_t slashes;
    size_t dots;
    size_t humps;     /* a capital after a small letter */
    size_t switches;  /* between letters and digits */
    unsigned variety; /* different letters and digits */
};

/* A bit for each digit, and for each letter in either case. Zero for anything else. */
static uint64_t variety_bit(char byte)
{
    enum byte_kind kind = byte_kind(byte);
    uint64_t counts = kind >= BYTE_DIGIT && kind != BYTE_SEPARATOR;

    return counts << ((unsigned char)byte % 32 + 32 * (kind == BYTE_DIGIT));
}

static struct makeup makeup_of(struct bytes token)
{
    struct makeup makeup = {0};
    enum byte_kind previous = BYTE_MARK;
    uint64_t seen = 0;

    for (size_t index = 0; index < token.size; index++) {
        enum byte_kind kind = byte_kind(token.data[index]);

        if (kind == BYTE_DIGIT) {
            makeup.digits++;
            makeup.switches += previous == BYTE_SMALL || previous == BYTE_CAPITAL;
        } else if (kind > BYTE_DIGIT && kind != BYTE_SEPARATOR) {
            makeup.letters++;
            makeup.switches += previous == BYTE_DIGIT;
            makeup.humps += kind == BYTE_CAPITAL && previous == BYTE_SMALL;
        } else {
            makeup.slashes += kind == BYTE_SLASH;
            makeup.dots += kind == BYTE_DOT;
        }

        seen |= variety_bit(token.data[index]);
        previous = kind;
    }

    makeup.variety = (unsigned)__builtin_popcountll(seen);
    return makeup;
}

static bool is_everyday(struct bytes token, const struct makeup *makeup)
{
    for (size_t index = 0; makeup->slashes && index < COUNT_OF(everyday_prefixes); index++) {
        if (*everyday_prefixes[index] == token.data[0] &&
            bytes_starts(token, everyday_prefixes[index]))
            return true;
    }

    return IS_AMONG(token, everyday_words);
}

/* The number of bytes at the front that pass `test`. */
static size_t leading(struct bytes text, int (*test)(int))
{
    size_t count = 0;

    while (count < text.size && test((unsigned char)text.data[count]))
        count++;

    return count;
}

/* In `shape`, 9 stands for any digit. */
static bool starts_like(struct bytes text, const char *shape)
{
    size_t size = strlen(shape);

    if (text.size < size)
        return false;

    for (size_t index = 0; index < size; index++) {
        if (shape[index] == '9' ? !isdigit((unsigned char)text.data[index])
                                : shape[index] != text.data[index])
            return false;
    }

    return true;
}

/* People choose days and round times. An odd second came from a clock. */
static enum distinction distinction_of_date(struct bytes token)
{
    if (!starts_like(token, "9999-99-99T99:99:99"))
        return DISTINCTION_NONE;

    struct bytes seconds = bytes_from(token, strlen("9999-99-99T99:99:"));

    return bytes_starts(seconds, "00") || bytes_starts(seconds, "59") ? DISTINCTION_NONE
                                                                      : DISTINCTION_UNIQUE;
}

static bool is_round(struct bytes digits)
{
    int64_t number = 0;

    if (bytes_ends(digits, "00") || bytes_find(BYTES("01234567890"), digits))
        return true;

    /* A power of two, or one less. */
    return bytes_to_integer(digits, &number) && (((uint64_t)number & ((uint64_t)number - 1)) == 0 ||
                                                 ((uint64_t)number & ((uint64_t)number + 1)) == 0);
}

/* Digits and punctuation only. */
static enum distinction distinction_of_figure(struct bytes token, const struct makeup *makeup)
{
    if (makeup->digits == token.size) {
        if (token.size >= 6 && makeup->variety > 1 && !is_round(token))
            return DISTINCTION_UNIQUE;

        return token.size >= 4 ? DISTINCTION_WORD : DISTINCTION_NONE;
    }

    if (starts_like(token, "99/99/9999") || starts_like(token, "9999/99/99") ||
        starts_like(token, "99:99") || bytes_starts(token, "3.1415") || makeup->variety < 4)
        return DISTINCTION_NONE;

    /* An address, a coordinate or an account number; a version or a price is shorter. */
    if (makeup->digits >= 7)
        return DISTINCTION_UNIQUE;

    return makeup->digits >= 5 ? DISTINCTION_NAME : DISTINCTION_NONE;
}

/* sha256, x86_64, v1.2.3, and measures such as 500ms or 1920x1080. */
static bool is_term(struct bytes token, const struct makeup *makeup)
{
    size_t stem = leading(token, isalpha);
    size_t amount = leading(token, isdigit);

    if (token.size > LONGEST_TERM || makeup->switches > 2 || makeup->slashes > 1)
        return false;

    if (amount)
        return amount <= 4 && makeup->letters <= 3 &&
               (makeup->switches == 1 || token.data[amount] == 'x');

    return makeup->letters <= stem + 2 && (stem > 1 || makeup->digits <= 4) &&
           IS_AMONG(bytes_head(token, stem), term_stems);
}

/* PROJ-12, as issue trackers write it. */
static bool is_ticket(struct bytes token)
{
    size_t stem = leading(token, isupper);
    struct bytes rest = bytes_from(token, stem);

    return stem >= 2 && bytes_skip(&rest, "-") && rest.size && leading(rest, isdigit) == rest.size;
}

static bool is_generated(struct bytes token, const struct makeup *makeup)
{
    if (makeup->variety < 4 || token.size < SHORTEST_NAME)
        return false;

    return makeup->digits >= 3 || is_ticket(token) ||
           (token.size >= 7 && randomness_of(token) == RANDOMNESS_JUMBLE);
}

/* A URL with a path, an e-mail address, or a file in a directory. */
static bool is_address(struct bytes token, const struct makeup *makeup)
{
    if (!makeup->dots)
        return makeup->slashes >= 4;

    if (bytes_contains(token, "://"))
        return makeup->slashes >= 3;

    if (!makeup->slashes)
        return memchr(token.data + 1, '@', token.size - 1) != NULL;

    /* "./util.js" and "../x" are written the same way in any project. */
    return token.data[0] != '.' && token.size >= 8;
}

enum distinction distinction_of_token(struct bytes token)
{
    if (token.size < SHORTEST_WORD)
        return DISTINCTION_NONE;

    struct makeup makeup = makeup_of(token);

    if (starts_like(token, "9999-99-99") && (token.size == 10 || token.data[10] == 'T'))
        return distinction_of_date(token);
    if (is_everyday(token, &makeup))
        return DISTINCTION_NONE;
    if (!makeup.letters)
        return distinction_of_figure(token, &makeup);
    if (makeup.digits && (makeup.variety < 3 || is_term(token, &makeup)))
        return DISTINCTION_NONE;
    if ((makeup.digits && is_generated(token, &makeup)) || is_address(token, &makeup))
        return DISTINCTION_UNIQUE;

    bool compound = makeup.letters < token.size || makeup.humps;
    bool top_directory = token.data[0] == '/' && makeup.letters + 1 == token.size;

    return compound && !top_directory && token.size >= SHORTEST_NAME ? DISTINCTION_NAME
                                                                     : DISTINCTION_WORD;
}

/* Little variety is a ruler, a table's border or padding. */
static bool is_varied(struct bytes text)
{
    uint64_t seen = 0;
    unsigned variety = 0;

    for (size_t index = 0; index < text.size && variety < PHRASE_VARIETY; index++) {
        uint64_t bit = variety_bit(text.data[index]);

        variety += (bit & ~seen) != 0;
        seen |= bit;
    }

    return variety == PHRASE_VARIETY;
}

enum distinction distinction_of_phrase(struct bytes phrase)
{
    if (phrase.size < SHORTEST_PHRASE || !is_varied(bytes_head(phrase, 2 * SHORTEST_UNIQUE_PHRASE)))
        return DISTINCTION_NONE;

    return phrase.size >= SHORTEST_UNIQUE_PHRASE ? DISTINCTION_UNIQUE : DISTINCTION_NAME;
}

/* "Id" of "orderId", "number" of "issue_number". */
static struct bytes last_word(struct bytes key)
{
    size_t start = key.size;

    while (start && isalpha((unsigned char)key.data[start - 1])) {
        start--;
        if (start && isupper((unsigned char)key.data[start]) &&
            islower((unsigned char)key.data[start - 1]))
            break;
    }

    return bytes_from(key, start);
}

enum role role_of_key(struct bytes key)
{
    struct bytes word = last_word(key);

    if (IS_AMONG(key, grouping_words))
        return ROLE_GROUPING;
    if (IS_AMONG(word, identifier_words) || bytes_is(key, "requestState"))
        return ROLE_IDENTIFIER;
    if (IS_AMONG(word, command_words))
        return ROLE_COMMAND;

    return IS_AMONG(word, category_words) ? ROLE_CATEGORY : ROLE_PLAIN;
}
