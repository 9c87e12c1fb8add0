#include "judge/compare/names.h"

#include "base/ascii.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/randomness.h"
#include "step/request.h"

enum {
    RANDOM_MINIMUM = 4,
    LETTERS_MINIMUM = 6,
    PREFIX_MINIMUM = 3,
    PREFIX_LIMIT = 24,

    FIRST_EPHEMERAL_PORT = 32768,
    NAME_SIZE_LIMIT = 255,
    ROUND_LIMIT = 8, /* one for each level of random directories */
};

static const char date_or_uuid[] =
    "(?<![0-9])(?:19|20)[0-9]{2}([-_.]?)[01][0-9]\\1[0-3][0-9]"
    "(?:[T_ -]?[0-9]{2}(?:[-_:.]?[0-9]{2}){1,2}(?:[-_.,]?[0-9]{3,9})?Z?)?(?![0-9A-Za-z])"
    "|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}";

/* How often something was noted, and in how many runs. Runs are noted in order. */
struct presence {
    size_t count;
    size_t runs;
    size_t last_run;
};

/* The spans last until the next name is described. */
struct name_shape {
    /* With "*" for each random part. Absent if there is none. */
    struct bytes pattern;

    /* With "?" for each character of the words that differ between runs. */
    struct bytes skeleton;

    /* It has a date, a UUID, a process id or a long jumble. */
    bool plainly_random;
};

struct name_word {
    struct presence presence;
    bool is_pid;
};

struct name {
    struct presence presence;
    size_t first_run;
    struct bytes parent;    /* as it was first recorded */
    struct bytes directory; /* the parent with "*" for what varies */
    struct bytes any_port;  /* the pattern of an address */
    struct name_family *family;
    struct name_family *lookalike; /* one that it may join, for the length of its words */
    bool plainly_random;
};

/* The names that share a directory and a pattern. */
struct name_family {
    size_t runs; /* that have a member */
    struct bytes pattern;

    /* The most names that one run has, lookalikes included, and how many runs have that many. */
    size_t most;
    size_t runs_with_most;
};

/* One run's part of a family. */
struct share {
    size_t count; /* lookalikes included */
    bool has_member;
};

struct names {
    struct arena arena;

    struct pattern *dates;
    struct table words;
    struct table prefixes; /* of struct name_word */
    struct buffer undated;
    struct buffer pattern;
    struct buffer skeleton;

    struct table names;
    struct table families;
    struct table skeletons; /* of families */
    struct table shares;    /* by family and run */
    struct table aligned;   /* of names */
    struct buffer key;
};

/* The shape of one name: which parts are fixed, judged by the names of all runs */

/* The value under `key`, which is a new zeroed one if there was none. */
static void *find_or_add(struct names *names, struct table *table, struct bytes key, size_t size)
{
    struct table_entry *entry = table_put(table, key);

    if (!entry->value)
        entry->value = arena_new(&names->arena, size);

    return entry->value;
}

static void note_presence(struct presence *presence, size_t run)
{
    presence->runs += !presence->count || presence->last_run != run;
    presence->last_run = run;
    presence->count++;
}

static bool is_word_byte(char byte)
{
    return is_alphanumeric(byte) || byte == '_';
}

struct bytes names_take_word(struct bytes *rest)
{
    size_t size = 0;

    while (size < rest->size && is_word_byte(rest->data[size]))
        size++;

    return bytes_take(rest, size ? size : 1);
}

static bool has_digit(struct bytes word)
{
    return bytes_has_any(word, DIGITS);
}

/* Two hex digits, as in the directories by which git and many caches sort their digests. */
static bool is_shard(struct bytes name)
{
    return name.size == 2 && bytes_has_only(name, HEX_DIGITS);
}

/* What the kernel calls a file that was opened with O_TMPFILE. */
static bool is_inode(struct bytes name)
{
    int64_t number;

    return bytes_skip(&name, "#") && bytes_to_integer(name, &number);
}

static bool has_date(struct names *names, struct bytes name)
{
    /* Most runs create no file, and need not wait for the compiler. */
    if (!names->dates) {
        struct error error = {0};

        names->dates = memory_require(pattern_new(bytes_of(date_or_uuid), 0, &error));
    }
    return pattern_search(names->dates, name, 0) == PATTERN_MATCH;
}

static struct bytes without_dates(struct names *names, struct bytes name)
{
    buffer_clear(&names->undated);
    while (has_date(names, name)) {
        struct bytes date = pattern_group(names->dates, 0);

        buffer_add(&names->undated, bytes_between(name.data, date.data));
        buffer_add_byte(&names->undated, '*');
        name = bytes_between(bytes_end(date), bytes_end(name));
    }
    buffer_add(&names->undated, name);
    return buffer_bytes(&names->undated);
}

/* How much of the word could be a prefix that mkstemp was given, such as "tmp" or "note_". */
static size_t longest_prefix(struct bytes word)
{
    size_t size = 0;

    while (size < word.size && size < PREFIX_LIMIT && !is_digit(word.data[size]))
        size++;

    return size;
}

static struct name_word *note_word(struct names *names, struct table *table, struct bytes text,
                                   size_t run)
{
    struct name_word *word = find_or_add(names, table, text, sizeof *word);

    note_presence(&word->presence, run);
    return word;
}

static void note_words(struct names *names, size_t run, struct bytes name, const struct table *pids)
{
    for (struct bytes rest = without_dates(names, name); rest.size;) {
        struct bytes text = names_take_word(&rest);
        struct name_word *word = note_word(names, &names->words, text, run);
        size_t longest = longest_prefix(text);
        int64_t number;

        if (bytes_to_integer(bytes_from(text, longest), &number))
            word->is_pid |= table_find(pids, TABLE_KEY(number)) != NULL;

        for (size_t size = PREFIX_MINIMUM; size <= longest && size < text.size; size++)
            note_word(names, &names->prefixes, bytes_head(text, size), run);
    }
}

/* The start that most runs share, as far as all that have that start agree. */
static struct bytes fixed_prefix(const struct names *names, struct bytes word, size_t run_count)
{
    const struct name_word *stem = table_get(&names->prefixes, bytes_head(word, PREFIX_MINIMUM));
    size_t size = PREFIX_MINIMUM;

    if (bytes_starts(word, "tmp"))
        return bytes_head(word, size);

    if (!stem || word.size <= size || stem->presence.runs < 2 ||
        stem->presence.runs * 2 <= run_count)
        return bytes_head(word, 0);

    for (; size + 1 < word.size; size++) {
        const struct name_word *longer = table_get(&names->prefixes, bytes_head(word, size + 1));

        if (!longer || longer->presence.runs < stem->presence.runs ||
            longer->presence.count < stem->presence.count)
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
static bool may_be_random(struct bytes word)
{
    if (has_digit(word))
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

/* A word is fixed if `run_count` runs have it. */
static struct name_shape shape_of(struct names *names, struct bytes name, size_t run_count)
{
    struct name_shape shape = {.plainly_random = has_date(names, name)};
    bool starred = shape.plainly_random;
    bool compared = run_count != SIZE_MAX;

    if (is_inode(name))
        return (struct name_shape){BYTES("#*"), BYTES("#*"), true};
    if (compared && is_shard(name))
        return (struct name_shape){BYTES("*"), BYTES_ABSENT, false};

    buffer_clear(&names->pattern);
    buffer_clear(&names->skeleton);

    for (struct bytes rest = without_dates(names, name); rest.size;) {
        struct bytes text = names_take_word(&rest);
        const struct name_word *word = table_get(&names->words, text);
        bool fixed = !word || !is_word_byte(text.data[0]) || word->presence.runs >= run_count;
        struct bytes prefix = fixed ? text : fixed_prefix(names, text, run_count);
        struct bytes part = bytes_from(text, prefix.size);

        buffer_add(&names->skeleton, prefix);
        for (size_t index = 0; index < part.size; index++)
            buffer_add_byte(&names->skeleton, '?');

        if (!fixed && (word->is_pid || may_be_random(part) ||
                       (compared && continues_star(&names->pattern)))) {
            add_star(&names->pattern, prefix);
            shape.plainly_random |= word->is_pid || is_plainly_random(part);
            starred = true;
        } else {
            buffer_add(&names->pattern, text);
        }
    }

    shape.pattern = starred ? buffer_bytes(&names->pattern) : BYTES_ABSENT;
    shape.skeleton = buffer_bytes(&names->skeleton);
    return shape;
}

/* Names of one shape in one directory */

struct names *names_new(void)
{
    return memory_new(sizeof(struct names));
}

static void forget_families(struct names *names)
{
    TABLE_EACH (entry, &names->names) {
        struct name *name = entry->value;

        name->family = name->lookalike = NULL;
    }

    table_free(&names->families, NULL);
    table_free(&names->skeletons, NULL);
    table_free(&names->shares, NULL);
    table_free(&names->aligned, NULL);
}

void names_free(struct names *names)
{
    pattern_free(names->dates);
    table_free(&names->words, NULL);
    table_free(&names->prefixes, NULL);
    buffer_free(&names->undated);
    buffer_free(&names->pattern);
    buffer_free(&names->skeleton);
    forget_families(names);
    table_free(&names->names, NULL);
    buffer_free(&names->key);
    arena_free(&names->arena);
    free(names);
}

void names_write_rough(struct buffer *out, struct bytes text)
{
    while (text.size) {
        struct bytes word = names_take_word(&text);

        buffer_add(out, has_digit(word) ? BYTES("*") : word);
    }
}

void names_write_steady(struct buffer *out, struct bytes text)
{
    while (text.size) {
        struct bytes word = names_take_word(&text);

        if (has_digit(word) || may_be_random(word))
            add_star(out, BYTES(""));
        else
            buffer_add(out, word);
    }
}

/* The random name of a directory may happen to hold no digit. */
static void write_rough_directory(struct buffer *out, struct bytes path)
{
    while (path.size) {
        struct bytes word = names_take_word(&path);
        bool varies = has_digit(word) || is_shard(word) || bytes_starts(word, "tmp");

        buffer_add(out, varies ? BYTES("*") : word);
    }
}

static struct name *note(struct names *names, size_t run, struct bytes text)
{
    struct name *name = find_or_add(names, &names->names, text, sizeof *name);

    if (!name->presence.count)
        name->first_run = run;
    note_presence(&name->presence, run);
    return name;
}

void names_note_file(struct names *names, size_t run, struct bytes path, const struct table *pids)
{
    struct bytes text = path_name(path);

    if (!text.size || text.size > NAME_SIZE_LIMIT)
        return;

    struct name *name = note(names, run, text);

    note_words(names, run, text, pids);
    if (!name->parent.data)
        name->parent = arena_copy(&names->arena, path_parent(path));
}

void names_note_address(struct names *names, size_t run, struct bytes address)
{
    struct bytes digits = network_target_split(address).port;
    int64_t port;

    if (!bytes_to_integer(digits, &port) || port < FIRST_EPHEMERAL_PORT)
        return;

    struct name *name = note(names, run, address);

    name->any_port = arena_printf(
        &names->arena, "%.*s*%.*s", BYTES_PRINTF(bytes_between(address.data, digits.data)),
        BYTES_PRINTF(bytes_between(bytes_end(digits), bytes_end(address))));
}

static struct bytes key_in_directory(struct names *names, const struct name *name,
                                     struct bytes text)
{
    buffer_set(&names->key, name->directory);
    buffer_add_byte(&names->key, '/');
    buffer_add(&names->key, text);
    return buffer_bytes(&names->key);
}

static struct share *share_of(struct names *names, const struct name_family *family, size_t run)
{
    const uintptr_t key[] = {(uintptr_t)family, run};

    return find_or_add(names, &names->shares, TABLE_KEY(key), sizeof(struct share));
}

static void tally(struct names *names, struct name_family *family, size_t run)
{
    size_t count = ++share_of(names, family, run)->count;

    if (count > family->most) {
        family->most = count;
        family->runs_with_most = 0;
    }
    family->runs_with_most += count == family->most;
}

static void join(struct names *names, struct name *name, struct name_family *family)
{
    struct share *share = share_of(names, family, name->first_run);

    name->family = family;
    family->runs += !share->has_member;
    share->has_member = true;
}

static void join_by_pattern(struct names *names, struct bytes text, struct name *name,
                            size_t run_count)
{
    struct name_shape shape =
        name->any_port.data ? (struct name_shape){.pattern = name->any_port, .plainly_random = true}
                            : shape_of(names, text, run_count);

    if (!shape.pattern.data)
        return;
    name->plainly_random = shape.plainly_random;

    struct name_family *family = find_or_add(
        names, &names->families, key_in_directory(names, name, shape.pattern), sizeof *family);

    if (!family->pattern.data)
        family->pattern = arena_copy(&names->arena, shape.pattern);
    tally(names, family, name->first_run);
    join(names, name, family);

    if (shape.skeleton.data)
        table_put(&names->skeletons, key_in_directory(names, name, shape.skeleton))->value = family;
}

static void find_lookalike(struct names *names, struct bytes text, struct name *name,
                           size_t run_count)
{
    struct name_shape shape = shape_of(names, text, run_count);

    name->lookalike = table_get(&names->skeletons, key_in_directory(names, name, shape.skeleton));
    if (name->lookalike)
        tally(names, name->lookalike, name->first_run);
}

/*
 * By chance a random name can look like a word. It then fills a place in a family, unless its run
 * would have more such names than any other.
 */
static void join_by_length(struct names *names, struct name *name)
{
    struct name_family *family = name->lookalike;
    const struct share *share = share_of(names, family, name->first_run);

    if (!share->has_member || share->count < family->most || family->runs_with_most > 1)
        join(names, name, family);
}

static void form_families(struct names *names, size_t run_count, bool generalise)
{
    /* One run cannot show which parts are fixed. */
    size_t all_runs = generalise && run_count == 1 ? SIZE_MAX : run_count;

    TABLE_EACH (entry, &names->names) {
        struct name *name = entry->value;

        if (name->presence.runs < all_runs || (generalise && has_date(names, entry->key)))
            join_by_pattern(names, entry->key, name, all_runs);
    }

    TABLE_EACH (entry, &names->names) {
        struct name *name = entry->value;

        if (!name->family && name->presence.runs == 1 && name->presence.runs < all_runs)
            find_lookalike(names, entry->key, name, all_runs);
    }

    TABLE_EACH (entry, &names->names) {
        struct name *name = entry->value;

        if (name->lookalike)
            join_by_length(names, name);
    }

    TABLE_EACH (entry, &names->names) {
        struct name *name = entry->value;

        if (name->family && (name->family->runs > 1 || (generalise && name->plainly_random)))
            table_put(&names->aligned, entry->key)->value = name;
    }
}

/* Returns whether any name now counts as being in another directory. */
static bool update_directories(struct names *names)
{
    struct buffer aligned = {0};
    bool changed = false;

    TABLE_EACH (entry, &names->names) {
        struct name *name = entry->value;

        buffer_clear(&aligned);
        names_write(names, &aligned, name->parent);
        buffer_clear(&names->key);
        write_rough_directory(&names->key, buffer_bytes(&aligned));
        if (!name->directory.data || !bytes_equal(name->directory, buffer_bytes(&names->key))) {
            name->directory = arena_copy(&names->arena, buffer_bytes(&names->key));
            changed = true;
        }
    }

    buffer_free(&aligned);
    return changed;
}

/* Names in random directories are neighbours only once those directories are aligned. */
void names_align(struct names *names, size_t run_count, bool generalise)
{
    for (size_t round = 0; round < ROUND_LIMIT && update_directories(names); round++) {
        forget_families(names);
        form_families(names, run_count, generalise);
    }
}

static bool write_aligned(const struct names *names, struct buffer *out, struct bytes text)
{
    const struct name *name = table_get(&names->aligned, text);

    if (name)
        buffer_add(out, name->family->pattern);

    return name;
}

/* What comes before the first of `separators`, or that separator alone. */
static struct bytes take_piece(struct bytes *rest, const char *separators)
{
    size_t size = 0;

    while (size < rest->size && !strchr(separators, rest->data[size]))
        size++;

    return bytes_take(rest, size ? size : 1);
}

void names_write(const struct names *names, struct buffer *out, struct bytes text)
{
    if (!names->aligned.count) {
        buffer_add(out, text);
        return;
    }

    while (text.size) {
        struct bytes component = take_piece(&text, "/");

        if (write_aligned(names, out, component))
            continue;

        while (component.size) {
            struct bytes word = take_piece(&component, " \t\r\n\"'`=,;()");

            if (is_shard(word) || !write_aligned(names, out, word))
                buffer_add(out, word);
        }
    }
}
