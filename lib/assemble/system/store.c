#include "assemble/system/store.h"

#include <ctype.h>

#include "base/memory.h"
#include "base/randomness.h"

enum {
    STRIDE = 4, /* a shared stretch has an anchor if it is this much longer than a gram */
    SPARSE_STRIDE = 64,
    FILTER_BITS = 18,
    FIRST_HEAD_BITS = 10,
    MOST_HEAD_BITS = 18,
    CHAIN_LIMIT = 8,
    REACH = 96,
    DIGEST_FROM = 16,
    FREE_COMPARISONS = 1024,
    BYTES_PER_COMPARISON = 16,
};

struct store_source {
    struct bytes path;
    uint64_t found_by; /* the serial of the last search that found it */
};

/* The bytes of one read, or of several in a row. */
struct store_piece {
    struct store_source *source;
    struct place at;
    size_t start;
    size_t end;
};

struct store_anchor {
    uint64_t gram;
    struct store_piece *piece;
    uint32_t offset;
    uint32_t next; /* in the chain: an index plus 1, or 0 */
};

static uint64_t word_at(const char *text)
{
    uint64_t word;

    memcpy(&word, text, sizeof word);
    return word;
}

static uint64_t gram_at(const char *text, size_t gram)
{
    size_t last = gram - sizeof(uint64_t);

    return (word_at(text) + 3 * word_at(text + last / 2) + 13 * word_at(text + last)) *
           UINT64_C(0x9E3779B97F4A7C15);
}

static uint32_t *head_of(const struct store *store, uint64_t gram)
{
    return &store->heads[gram >> (64 - store->head_bits)];
}

static size_t filter_bit(uint64_t gram)
{
    return (size_t)(gram >> (64 - FILTER_BITS));
}

/* A short value is only found if it has an anchor at its very start. */
static bool may_start_value(char before)
{
    return before == '=' || before == ' ' || before == '"' || before == '\'' || before == ':';
}

/* Most runs learn one small file, so the chains start few and stay a quarter full. */
static void grow_heads(struct store *store)
{
    store->head_bits = store->heads ? store->head_bits + 2 : FIRST_HEAD_BITS;
    free(store->heads);
    store->heads = memory_new(sizeof *store->heads << store->head_bits);

    for (size_t index = 0; index < store->anchors.count; index++) {
        uint32_t *head = head_of(store, store->anchors.items[index].gram);

        store->anchors.items[index].next = *head;
        *head = (uint32_t)index + 1;
    }
}

static void add_anchors(struct store *store, struct store_piece *piece, size_t from)
{
    const char *text = store->text.data;
    size_t size = store->settings->gram;
    size_t step = piece->end - from > store->settings->dense_size ? SPARSE_STRIDE : 1;

    if (!store->filter)
        store->filter = memory_new((1 << FILTER_BITS) / 8);

    for (size_t at = from; at + size <= piece->end; at += step) {
        if ((at - piece->start) % STRIDE && !may_start_value(text[at - 1]))
            continue;

        if (!store->heads ||
            (store->anchors.count >> (store->head_bits - 2) && store->head_bits < MOST_HEAD_BITS))
            grow_heads(store);

        uint64_t gram = gram_at(text + at, size);
        uint32_t *head = head_of(store, gram);
        const struct store_anchor *first = *head ? &store->anchors.items[*head - 1] : NULL;

        /* Repeats within a file would only lengthen the chain. */
        if (first && first->piece == piece && first->gram == gram)
            continue;

        LIST_ADD(&store->anchors, (struct store_anchor){gram, piece, (uint32_t)at, *head});
        store->filter[filter_bit(gram) / 64] |= UINT64_C(1) << filter_bit(gram) % 64;
        *head = (uint32_t)store->anchors.count;
    }
}

static struct store_source *source_of(struct store *store, struct bytes path)
{
    struct table_entry *entry = table_put(&store->sources, path);

    if (!entry->value) {
        struct store_source *source = arena_new(&store->arena, sizeof *source);

        source->path = entry->key;
        entry->value = source;
        store->overhead += sizeof *entry + path.size;
    }

    return entry->value;
}

void store_add(struct store *store, struct bytes path, struct bytes data, struct place at,
               bool continued)
{
    struct store_source *source = source_of(store, path);
    struct store_piece *piece = store->last_piece;
    size_t from = store->text.size;

    /* A shell reads its lines a byte at a time. */
    if (continued && piece && piece->source == source && data.size < DIGEST_FROM) {
        size_t gram = store->settings->gram;

        from = from - piece->start < gram ? piece->start : from - gram + 1;
    } else {
        const uint64_t digest[] = {table_hash(path), table_hash(data), continued};
        struct table_entry *same = table_put(&store->digests, TABLE_KEY(digest));

        if (same->value && data.size >= DIGEST_FROM) {
            ((struct store_piece *)same->value)->at = at;
            return;
        }

        same->value = store->last_piece = piece = arena_new(&store->arena, sizeof *piece);
        *piece = (struct store_piece){source, at, from, from};
        store->overhead += sizeof *same + sizeof *piece;
    }

    buffer_add(&store->text, data);
    piece->end = store->text.size;
    add_anchors(store, piece, from);
}

bool store_is_full(const struct store *store)
{
    size_t limit = store->settings->size_limit;

    return store->text.size + store->overhead > limit || store->anchors.count > limit / STRIDE;
}

/*
 * Whether bytes that two texts share show that one was copied from the other. Setting names, paths,
 * addresses and the armour of a key are in many texts that have nothing to do with each other.
 */

enum {
    RANDOM_SIZE = 12,
    VALUE_SIZE = 8,
    WHOLE_FILE_SIZE = 12,
    PROSE_SIZE = 32,
    PROSE_VARIETY = 8,
    LINE_REACH = 96,
};

static bool is_line_end(char byte)
{
    return byte == '\n' || byte == '\r' || byte == '\0';
}

static bool is_separator(char byte)
{
    return byte == '=' || byte == ':' || byte == ' ' || byte == '\t' || byte == '"' || byte == '\'';
}

/* Whether the text ends with the name of a secret setting, and what joins it to its value. */
static bool ends_with_secret_name(struct bytes text)
{
    static const char *const names[] = {"password", "passwd", "passphrase", "pass", "pwd",
                                        "secret",   "token",  "key",        "auth"};

    while (text.size && is_separator(text.data[text.size - 1]))
        text.size--;

    for (size_t index = 0; index < COUNT_OF(names); index++) {
        size_t size = strlen(names[index]);

        if (text.size >= size && (text.data[text.size - 1] | ' ') == names[index][size - 1] &&
            bytes_is_ignoring_case(bytes_from(text, text.size - size), names[index]))
            return true;
    }

    return false;
}

/* Whether all of a value such as the one in PASSWORD=hunter2hunter is shared. */
static bool has_secret_value(struct bytes file, struct bytes shared)
{
    const char *end = bytes_end(shared);
    const char *file_end = bytes_end(file);

    for (const char *at = shared.data; end - at >= VALUE_SIZE; at++) {
        if (at == file.data || !is_separator(at[-1]) || is_separator(*at) || *at == '/')
            continue;

        const char *from = at - file.data > LINE_REACH ? at - LINE_REACH : file.data;
        const char *stop = at;

        if (!ends_with_secret_name(bytes_between(from, at)))
            continue;

        while (stop <= end && stop < file_end && !is_line_end(*stop) && *stop != '"' &&
               *stop != '\'')
            stop++;
        if (stop <= end && stop - at >= VALUE_SIZE)
            return true;
    }

    return false;
}

static bool is_place(struct bytes word)
{
    return bytes_starts(word, "/") || bytes_contains(word, "=/") || bytes_contains(word, "\"/") ||
           (bytes_contains(word, "://") && !bytes_contains(word, "@"));
}

/* What the file has from the start of the line that holds `at`. */
static struct bytes from_line_of(struct bytes file, const char *at)
{
    const char *start = at;

    while (start > file.data && at - start < LINE_REACH && !is_line_end(start[-1]))
        start--;

    return bytes_between(start, bytes_end(file));
}

/* Whether it is all within a setting such as PWD=/tmp/x7Kq2, whose random name is no secret. */
static bool is_in_directory_setting(struct bytes file, struct bytes shared)
{
    static const char *const endings[] = {"DIR", "HOME", "PATH", "ROOT", NULL};
    struct bytes value = from_line_of(file, shared.data);
    struct bytes name = bytes_take_until(&value, "=\r\n");
    bool names_directory = bytes_is(name, "PWD") || bytes_is(name, "OLDPWD");

    for (const char *const *ending = endings; *ending; ending++)
        names_directory |= bytes_ends(name, *ending);

    for (size_t index = 0; index + 1 < shared.size; index++) {
        if (is_line_end(shared.data[index]))
            return false;
    }
    return names_directory && bytes_starts(value, "=/");
}

static bool is_boilerplate(struct bytes file, const char *at)
{
    struct bytes line = from_line_of(file, at);

    return bytes_starts(line, "-----") || bytes_starts(line, "#");
}

/* How much of the text is the file's own words, or 0 if it has too few kinds of byte. */
static size_t own_size(struct bytes file, struct bytes shared)
{
    bool seen[256] = {0};
    size_t variety = 0;
    size_t size = 0;

    for (size_t start = 0, end = 0; start < shared.size; start = ++end) {
        while (end < shared.size && shared.data[end] && !isspace((unsigned char)shared.data[end]))
            end++;

        struct bytes word = {shared.data + start, end - start};

        if (!word.size || is_place(word) || is_boilerplate(file, word.data))
            continue;

        /* A word that began before the shared part may be a place too. */
        if (!start && bytes_contains(word, "/") && word.data > file.data &&
            !isspace((unsigned char)word.data[-1]))
            continue;

        size += word.size;
        for (size_t index = 0; index < word.size; index++) {
            variety += !seen[(unsigned char)word.data[index]];
            seen[(unsigned char)word.data[index]] = true;
        }
    }

    return variety >= PROSE_VARIETY ? size : 0;
}

/* `shared` is a part of `file`. */
static bool is_distinctive(struct bytes file, struct bytes shared)
{
    if (randomness_has_jumble(shared, RANDOM_SIZE) && !is_in_directory_setting(file, shared))
        return true;
    if (has_secret_value(file, shared))
        return true;

    if (shared.size < WHOLE_FILE_SIZE)
        return false;

    bool whole = bytes_trim(shared).size == bytes_trim(bytes_head(file, 4 * LINE_REACH)).size;
    size_t enough = whole ? WHOLE_FILE_SIZE : PROSE_SIZE;

    return shared.size >= enough && own_size(file, shared) >= enough;
}

/* Searching */

/* Whether the bytes that agree on both sides of a hit are enough. */
static bool confirm(const struct store *store, const struct store_anchor *anchor, struct bytes text,
                    size_t at)
{
    const struct store_piece *piece = anchor->piece;
    const char *kept = store->text.data + anchor->offset;
    const char *sent = text.data + at;
    size_t before = 0;
    size_t after = 0;

    while (before < REACH && before < at && before < anchor->offset - piece->start &&
           *(kept - before - 1) == *(sent - before - 1))
        before++;
    while (after < REACH && at + after < text.size && anchor->offset + after < piece->end &&
           kept[after] == sent[after])
        after++;

    struct bytes file = {store->text.data + piece->start, piece->end - piece->start};
    struct bytes shared = {kept - before, before + after};

    if (store->settings->is_all_secret && shared.size == file.size)
        return true;

    return is_distinctive(file, shared);
}

/* Follows the chain for the gram at `at`, and returns how many hits it had to compare. */
static size_t search_chain(struct store *store, struct bytes text, size_t at,
                           struct store_search *search)
{
    uint64_t gram = gram_at(text.data + at, store->settings->gram);
    uint32_t next = *head_of(store, gram);
    size_t comparisons = 0;

    for (int length = 0; next && length < CHAIN_LIMIT; length++) {
        const struct store_anchor *anchor = &store->anchors.items[next - 1];
        next = anchor->next;
        if (anchor->gram != gram || anchor->piece->source->found_by == search->serial)
            continue;

        struct store_source *source = anchor->piece->source;

        comparisons++;
        if (confirm(store, anchor, text, at)) {
            source->found_by = search->serial;
            LIST_ADD(&search->found, (struct flow){source->path, anchor->piece->at, search->sent_at,
                                                   search->encoding});
        }
    }

    return comparisons;
}

void store_search(struct store *store, struct bytes text, struct store_search *search)
{
    const uint64_t *filter = store->filter;
    size_t size = store->settings->gram;
    size_t comparisons = 0;

    for (size_t at = 0; filter && at + size <= text.size; at++) {
        size_t bit = filter_bit(gram_at(text.data + at, size));

        /* Near misses can neither make the search slow nor use up what later bytes have earned. */
        if (filter[bit / 64] >> bit % 64 & 1 &&
            comparisons <= FREE_COMPARISONS + at / BYTES_PER_COMPARISON)
            comparisons += search_chain(store, text, at, search);
    }
}

void store_clear(struct store *store)
{
    buffer_free(&store->text);
    table_free(&store->sources, NULL);
    table_free(&store->digests, NULL);
    arena_free(&store->arena);
    free(store->filter);
    free(store->heads);
    free(store->anchors.items);

    *store = (struct store){.settings = store->settings};
}
