#include "judge/compare/shape.h"

#include <ctype.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/memory.h"
#include "base/pattern.h"
#include "base/randomness.h"

enum {
    RANDOM_MINIMUM = 4,
    LETTERS_MINIMUM = 6,
    PREFIX_MINIMUM = 3,
    PREFIX_LIMIT = 24,
};

static const char date_or_uuid[] =
    "(?<![0-9])(?:19|20)[0-9]{2}([-_.]?)[01][0-9]\\1[0-3][0-9]"
    "(?:[T_ -]?[0-9]{2}(?:[-_:.]?[0-9]{2}){1,2}(?:[-_.,]?[0-9]{3,9})?Z?)?(?![0-9A-Za-z])"
    "|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}";

struct word {
    struct presence presence;
    bool is_pid;
};

struct shapes {
    struct arena arena;
    struct pattern *dates;
    struct table words;
    struct table prefixes; /* of struct word */
    struct buffer undated;
    struct buffer pattern;
    struct buffer skeleton;
};

void presence_note(struct presence *presence, size_t run)
{
    presence->runs += !presence->count || presence->last_run != run;
    presence->last_run = run;
    presence->count++;
}

struct shapes *shapes_new(void)
{
    return memory_new(sizeof(struct shapes));
}

void shapes_free(struct shapes *shapes)
{
    pattern_free(shapes->dates);
    table_free(&shapes->words, NULL);
    table_free(&shapes->prefixes, NULL);
    buffer_free(&shapes->undated);
    buffer_free(&shapes->pattern);
    buffer_free(&shapes->skeleton);
    arena_free(&shapes->arena);
    free(shapes);
}

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

struct bytes shape_take_word(struct bytes *rest)
{
    size_t size = 0;

    while (size < rest->size && is_word_byte(rest->data[size]))
        size++;

    struct bytes word = bytes_head(*rest, size ? size : 1);

    *rest = bytes_from(*rest, word.size);
    return word;
}

bool shape_has_digit(struct bytes word)
{
    for (size_t index = 0; index < word.size; index++) {
        if (isdigit((unsigned char)word.data[index]))
            return true;
    }
    return false;
}

bool shape_is_shard(struct bytes name)
{
    return name.size == 2 && isxdigit((unsigned char)name.data[0]) &&
           isxdigit((unsigned char)name.data[1]);
}

/* What the kernel calls a file that was opened with O_TMPFILE. */
static bool is_inode(struct bytes name)
{
    int64_t number;

    return bytes_skip(&name, "#") && bytes_to_integer(name, &number);
}

bool shapes_has_date(struct shapes *shapes, struct bytes name)
{
    /* Most runs create no file, and need not wait for the compiler. */
    if (!shapes->dates) {
        struct error error = {0};

        shapes->dates = memory_require(pattern_new(bytes_of(date_or_uuid), 0, &error));
    }
    return pattern_search(shapes->dates, name, 0) == PATTERN_MATCH;
}

static struct bytes without_dates(struct shapes *shapes, struct bytes name)
{
    buffer_clear(&shapes->undated);
    while (shapes_has_date(shapes, name)) {
        struct bytes date = pattern_group(shapes->dates, 0);

        buffer_add(&shapes->undated, bytes_between(name.data, date.data));
        buffer_add_byte(&shapes->undated, '*');
        name = bytes_between(date.data + date.size, name.data + name.size);
    }
    buffer_add(&shapes->undated, name);
    return buffer_bytes(&shapes->undated);
}

/* How much of the word could be a prefix that mkstemp was given, such as "tmp" or "note_". */
static size_t longest_prefix(struct bytes word)
{
    size_t size = 0;

    while (size < word.size && size < PREFIX_LIMIT && !isdigit((unsigned char)word.data[size]))
        size++;

    return size;
}

static struct word *note_word(struct shapes *shapes, struct table *table, struct bytes text,
                              size_t run)
{
    struct table_entry *entry = table_put(table, text);

    if (!entry->value)
        entry->value = arena_new(&shapes->arena, sizeof(struct word));

    struct word *word = entry->value;

    presence_note(&word->presence, run);
    return word;
}

void shapes_note(struct shapes *shapes, size_t run, struct bytes name, const struct table *pids)
{
    for (struct bytes rest = without_dates(shapes, name); rest.size;) {
        struct bytes text = shape_take_word(&rest);
        struct word *word = note_word(shapes, &shapes->words, text, run);
        size_t longest = longest_prefix(text);
        int64_t number;

        if (bytes_to_integer(bytes_from(text, longest), &number))
            word->is_pid |= table_find(pids, TABLE_KEY(number)) != NULL;

        for (size_t size = PREFIX_MINIMUM; size <= longest && size < text.size; size++)
            note_word(shapes, &shapes->prefixes, bytes_head(text, size), run);
    }
}

/* The start that most runs share, as far as all that have that start agree. */
static struct bytes fixed_prefix(const struct shapes *shapes, struct bytes word, size_t run_count)
{
    const struct word *stem = table_get(&shapes->prefixes, bytes_head(word, PREFIX_MINIMUM));
    size_t size = PREFIX_MINIMUM;

    if (bytes_starts(word, "tmp"))
        return bytes_head(word, size);

    if (!stem || word.size <= size || stem->presence.runs < 2 ||
        stem->presence.runs * 2 <= run_count)
        return bytes_head(word, 0);

    for (; size + 1 < word.size; size++) {
        const struct word *longer = table_get(&shapes->prefixes, bytes_head(word, size + 1));

        if (!longer || longer->presence.runs < stem->presence.runs)
            break;
        if (longer->presence.count < stem->presence.count)
            break;
    }

    /* Random parts can begin alike by chance. */
    for (size_t end = size; end > PREFIX_MINIMUM; end--) {
        if (word.data[end - 1] == '_')
            return bytes_head(word, end);
    }
    return bytes_head(word, size);
}

/* A digit is enough, since a counter or a time varies as a random part does. */
bool shape_looks_random(struct bytes word)
{
    if (shape_has_digit(word))
        return word.size >= RANDOM_MINIMUM;

    /* People join abbreviations with underscores. */
    return word.size >= LETTERS_MINIMUM &&
           randomness_of(word) >=
               (bytes_contains(word, "_") ? RANDOMNESS_JUMBLE : RANDOMNESS_UNSPOKEN);
}

static bool is_plainly_random(struct bytes word)
{
    int64_t number;

    return word.size >= LETTERS_MINIMUM &&
           (randomness_of(word) == RANDOMNESS_JUMBLE || bytes_to_integer(word, &number));
}

/* A random part can hold hyphens, so what follows one after a hyphen is more of it. */
static bool continues_star(const struct buffer *pattern)
{
    return bytes_ends(buffer_bytes(pattern), "*-");
}

static void add_star(struct buffer *pattern, struct bytes prefix)
{
    if (!prefix.size && continues_star(pattern)) {
        pattern->size--;
        return;
    }
    buffer_add(pattern, prefix);
    buffer_add_byte(pattern, '*');
}

struct shape shapes_describe(struct shapes *shapes, struct bytes name, size_t run_count)
{
    struct shape shape = {.plainly_random = shapes_has_date(shapes, name)};
    bool starred = shape.plainly_random;
    bool compared = run_count != SIZE_MAX;

    if (is_inode(name))
        return (struct shape){BYTES("#*"), BYTES("#*"), true};
    if (compared && shape_is_shard(name))
        return (struct shape){BYTES("*"), BYTES_ABSENT, false};

    buffer_clear(&shapes->pattern);
    buffer_clear(&shapes->skeleton);

    for (struct bytes rest = without_dates(shapes, name); rest.size;) {
        struct bytes text = shape_take_word(&rest);
        const struct word *word = table_get(&shapes->words, text);
        bool fixed = !word || !is_word_byte(text.data[0]) || word->presence.runs >= run_count;
        struct bytes prefix = fixed ? text : fixed_prefix(shapes, text, run_count);
        struct bytes part = bytes_from(text, prefix.size);

        buffer_add(&shapes->skeleton, prefix);
        for (size_t index = 0; index < part.size; index++)
            buffer_add_byte(&shapes->skeleton, '?');

        if (!fixed && (word->is_pid || shape_looks_random(part) ||
                       (compared && continues_star(&shapes->pattern)))) {
            add_star(&shapes->pattern, prefix);
            shape.plainly_random |= word->is_pid || is_plainly_random(part);
            starred = true;
        } else {
            buffer_add(&shapes->pattern, text);
        }
    }

    shape.pattern = starred ? buffer_bytes(&shapes->pattern) : BYTES_ABSENT;
    shape.skeleton = buffer_bytes(&shapes->skeleton);
    return shape;
}
