#include "judge/compare/names.h"

#include "base/arena.h"
#include "base/memory.h"
#include "base/path.h"
#include "judge/compare/shape.h"

enum {
    FIRST_EPHEMERAL_PORT = 32768,
    NAME_SIZE_LIMIT = 255,
    ROUND_LIMIT = 8, /* one for each level of random directories */
};

struct name {
    struct presence presence;
    size_t first_run;
    struct bytes parent;    /* as it was first recorded */
    struct bytes directory; /* the parent with "*" for what varies */
    struct bytes any_port;  /* the pattern of an address */
    struct family *family;
    struct family *lookalike; /* one that it may join, for the length of its words */
    bool plainly_random;
};

/* The names that share a directory and a pattern. */
struct family {
    struct presence presence;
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
    struct shapes *shapes;
    struct table names;
    struct table families;
    struct table skeletons; /* of families */
    struct table shares;    /* by family and run */
    struct table aligned;   /* of names */
    struct buffer key;
};

struct names *names_new(void)
{
    struct names *names = memory_new(sizeof *names);

    names->shapes = shapes_new();
    return names;
}

void names_free(struct names *names)
{
    shapes_free(names->shapes);
    table_free(&names->names, NULL);
    table_free(&names->families, NULL);
    table_free(&names->skeletons, NULL);
    table_free(&names->shares, NULL);
    table_free(&names->aligned, NULL);
    buffer_free(&names->key);
    arena_free(&names->arena);
    free(names);
}

void names_write_rough(struct buffer *out, struct bytes text)
{
    while (text.size) {
        struct bytes word = shape_take_word(&text);

        buffer_add(out, shape_has_digit(word) ? BYTES("*") : word);
    }
}

/* The same for a directory, whose random names may happen to hold no digit. */
static void write_rough_directory(struct buffer *out, struct bytes path)
{
    while (path.size) {
        struct bytes word = shape_take_word(&path);
        bool varies = shape_has_digit(word) || shape_is_shard(word) || bytes_starts(word, "tmp");

        buffer_add(out, varies ? BYTES("*") : word);
    }
}

static struct name *note(struct names *names, size_t run, struct bytes text)
{
    struct table_entry *entry = table_put(&names->names, text);
    struct name *name = entry->value;

    if (!name) {
        name = entry->value = arena_new(&names->arena, sizeof *name);
        name->first_run = run;
    }
    presence_note(&name->presence, run);
    return name;
}

void names_note_file(struct names *names, size_t run, struct bytes path, const struct table *pids)
{
    struct bytes text = path_name(path);

    if (!text.size || text.size > NAME_SIZE_LIMIT)
        return;

    struct name *name = note(names, run, text);

    shapes_note(names->shapes, run, text, pids);
    if (!name->parent.data)
        name->parent = arena_copy(&names->arena, path_parent(path));
}

void names_note_address(struct names *names, size_t run, struct bytes address)
{
    size_t host_size = address.size;
    int64_t port;

    while (host_size && address.data[host_size - 1] != ':')
        host_size--;
    if (!host_size || !bytes_to_integer(bytes_from(address, host_size), &port) ||
        port < FIRST_EPHEMERAL_PORT)
        return;

    struct name *name = note(names, run, address);

    name->any_port = arena_printf(&names->arena, "%.*s*", (int)host_size, address.data);
}

static struct bytes key_in_directory(struct names *names, const struct name *name,
                                     struct bytes text)
{
    buffer_set(&names->key, name->directory);
    buffer_add_byte(&names->key, '/');
    buffer_add(&names->key, text);
    return buffer_bytes(&names->key);
}

static struct share *share_of(struct names *names, const struct family *family, size_t run)
{
    const uintptr_t key[] = {(uintptr_t)family, run};
    struct table_entry *entry = table_put(&names->shares, TABLE_KEY(key));

    if (!entry->value)
        entry->value = arena_new(&names->arena, sizeof(struct share));
    return entry->value;
}

static void tally(struct names *names, struct family *family, size_t run)
{
    size_t count = ++share_of(names, family, run)->count;

    if (count > family->most) {
        family->most = count;
        family->runs_with_most = 0;
    }
    family->runs_with_most += count == family->most;
}

static void join(struct names *names, struct name *name, struct family *family)
{
    struct share *share = share_of(names, family, name->first_run);

    name->family = family;
    family->presence.count++;
    family->presence.runs += !share->has_member;
    share->has_member = true;
}

static void join_by_pattern(struct names *names, struct bytes text, struct name *name,
                            size_t run_count)
{
    struct shape shape = name->any_port.data
                             ? (struct shape){.pattern = name->any_port, .plainly_random = true}
                             : shapes_describe(names->shapes, text, run_count);

    if (!shape.pattern.data)
        return;
    name->plainly_random = shape.plainly_random;

    struct table_entry *entry =
        table_put(&names->families, key_in_directory(names, name, shape.pattern));
    struct family *family = entry->value;

    if (!family) {
        family = entry->value = arena_new(&names->arena, sizeof *family);
        family->pattern = arena_copy(&names->arena, shape.pattern);
    }
    tally(names, family, name->first_run);
    join(names, name, family);

    if (shape.skeleton.data)
        table_put(&names->skeletons, key_in_directory(names, name, shape.skeleton))->value = family;
}

static void find_lookalike(struct names *names, struct bytes text, struct name *name,
                           size_t run_count)
{
    struct shape shape = shapes_describe(names->shapes, text, run_count);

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
    struct family *family = name->lookalike;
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

        if (name->presence.runs < all_runs ||
            (generalise && shapes_has_date(names->shapes, entry->key)))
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

        if (name->family &&
            (name->family->presence.runs > 1 || (generalise && name->plainly_random)))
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

    struct bytes piece = bytes_head(*rest, size ? size : 1);

    *rest = bytes_from(*rest, piece.size);
    return piece;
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

            if (shape_is_shard(word) || !write_aligned(names, out, word))
                buffer_add(out, word);
        }
    }
}
