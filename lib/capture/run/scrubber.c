#include "capture/run/scrubber.h"

#include <pthread.h>

#include "base/memory.h"
#include "base/table.h"
#include "capture/run/random.h"
#include "capture/run/spellings.h"
#include "redact/names.h"

enum {
    SHORTEST_PIECE = 12,
};

struct replacement {
    struct bytes secret;
    struct bytes stand_in;
};

struct scrubber {
    pthread_mutex_t lock;
    struct arena arena;
    struct table stand_ins;
    struct table spelt;

    /* Longest first, so that a secret inside another does not spoil the longer one's match. */
    struct replacement *items;
    size_t count;
    size_t capacity;
};

static const char *const plain_headers[] = {
    "accept",
    "accept-encoding",
    "accept-language",
    "cache-control",
    "connection",
    "content-length",
    "content-type",
    "host",
    "last-event-id",
    "origin",
    "pragma",
    "referer",
    "transfer-encoding",
    "user-agent",
    "expect",
};

static bool is_plain_header(struct bytes name)
{
    for (size_t index = 0; index < COUNT_OF(plain_headers); index++) {
        if (bytes_is_ignoring_case(name, plain_headers[index]))
            return true;
    }
    return bytes_is_ignoring_case(bytes_head(name, 4), "mcp-") ||
           bytes_is_ignoring_case(bytes_head(name, 4), "sec-");
}

bool scrubber_is_secret_name(struct bytes name)
{
    return names_sense(name, NULL).suspicion != SUSPECT_NEVER && !bytes_is(name, "PWD");
}

/* The "user:password" of a URL, or an absent span. */
static struct bytes url_credentials(struct bytes url)
{
    const char *scheme_end = bytes_find(url, BYTES("://"));

    if (!scheme_end)
        return BYTES_ABSENT;

    struct bytes rest = bytes_between(scheme_end + strlen("://"), url.data + url.size);
    struct bytes authority = bytes_cut(&rest, '/');
    const char *at = memrchr(authority.data, '@', authority.size);

    return at ? bytes_between(authority.data, at) : BYTES_ABSENT;
}

struct scrubber *scrubber_new(void)
{
    struct scrubber *scrubber = memory_new(sizeof *scrubber);

    pthread_mutex_init(&scrubber->lock, NULL);
    return scrubber;
}

void scrubber_free(struct scrubber *scrubber)
{
    pthread_mutex_destroy(&scrubber->lock);
    table_free(&scrubber->stand_ins, NULL);
    table_free(&scrubber->spelt, NULL);
    arena_free(&scrubber->arena);
    free(scrubber->items);
    free(scrubber);
}

static void replace_all(const struct scrubber *scrubber, char *text, size_t size)
{
    for (size_t index = 0; index < scrubber->count; index++) {
        const struct replacement *one = &scrubber->items[index];
        char *next = text;

        while (
            (next = memmem(next, size - (size_t)(next - text), one->secret.data, one->secret.size)))
            next = mempcpy(next, one->stand_in.data, one->stand_in.size);
    }
}

/* Another character of the same kind, which is `preferred` if that will do. */
static char change_character(char character, char preferred)
{
    static const char *const alphabets[] = {RANDOM_DIGITS, RANDOM_LOWER, RANDOM_UPPER};

    for (size_t kind = 0; kind < COUNT_OF(alphabets); kind++) {
        const char *alphabet = alphabets[kind];

        if (!character || !strchr(alphabet, character))
            continue;

        while (preferred == character || !preferred || !strchr(alphabet, preferred))
            preferred = random_character(alphabet);
        return preferred;
    }
    return character;
}

static char *invent_stand_in(struct scrubber *scrubber, struct bytes secret)
{
    char *stand_in = (char *)arena_copy(&scrubber->arena, secret).data;

    /* A known secret inside this one keeps the stand-in that it has. */
    replace_all(scrubber, stand_in, secret.size);

    for (size_t index = 0; index < secret.size; index++) {
        /* How strace spells a control character depends on the digit that follows it. */
        if (index && (unsigned char)secret.data[index - 1] < ' ')
            stand_in[index] = secret.data[index];
        else
            stand_in[index] = change_character(secret.data[index], stand_in[index]);
    }
    return stand_in;
}

static int longest_first(const void *left, const void *right)
{
    size_t left_size = ((const struct replacement *)left)->secret.size;
    size_t right_size = ((const struct replacement *)right)->secret.size;

    return (left_size < right_size) - (left_size > right_size);
}

static void add_replacement(struct scrubber *scrubber, struct bytes secret, struct bytes stand_in)
{
    struct table_entry *seen = table_put(&scrubber->spelt, secret);

    if (!seen->value)
        LIST_ADD(scrubber, (struct replacement){seen->key, stand_in});
    seen->value = scrubber;
}

static void add_spellings(struct scrubber *scrubber, struct bytes secret, struct bytes stand_in)
{
    for (unsigned spelling = 0; spelling < SPELLING_COUNT; spelling++)
        add_replacement(scrubber, spelling_write(&scrubber->arena, spelling, secret),
                        spelling_write(&scrubber->arena, spelling, stand_in));
}

/* Whether `size` letters and digits are too many, and too mixed, to be a word or a number. */
static bool is_telling(const char *start, size_t size)
{
    return size >= SHORTEST_PIECE && strspn(start, RANDOM_DIGITS) < size &&
           strspn(start, RANDOM_UPPER) < size && strspn(start + 1, RANDOM_LOWER) < size - 1;
}

/*
 * Every language escapes punctuation in its own way, and a key is printed line by line. The runs of
 * letters and digits in between stay as they are. `secret` ends in NUL.
 */
static void add_pieces(struct scrubber *scrubber, struct bytes secret, const char *stand_in)
{
    for (size_t start = 0; start < secret.size;) {
        size_t size = strspn(secret.data + start, RANDOM_DIGITS RANDOM_LOWER RANDOM_UPPER);

        if (is_telling(secret.data + start, size))
            add_replacement(scrubber, (struct bytes){secret.data + start, size},
                            (struct bytes){stand_in + start, size});
        start += size + 1;
    }
}

const char *scrubber_add(struct scrubber *scrubber, struct bytes secret)
{
    if (secret.size < SCRUBBER_SHORTEST)
        return NULL;

    pthread_mutex_lock(&scrubber->lock);
    struct table_entry *entry = table_put(&scrubber->stand_ins, secret);

    if (!entry->value) {
        entry->value = invent_stand_in(scrubber, secret);
        add_spellings(scrubber, secret, (struct bytes){entry->value, secret.size});
        add_pieces(scrubber, entry->key, entry->value);
        qsort(scrubber->items, scrubber->count, sizeof *scrubber->items, longest_first);
    }

    const char *stand_in = entry->value;

    pthread_mutex_unlock(&scrubber->lock);
    return stand_in;
}

/* A short value is looked for only with the header's name before it, as it is on the wire. */
static void add_short_header(struct scrubber *scrubber, struct bytes name, struct bytes value)
{
    struct buffer line = {0};

    buffer_printf(&line, "%.*s: %.*s\r\n", BYTES_PRINTF(name), BYTES_PRINTF(value));
    scrubber_add(scrubber, buffer_bytes(&line));
    buffer_free(&line);
}

void scrubber_add_header(struct scrubber *scrubber, struct bytes name, struct bytes value)
{
    if (is_plain_header(name))
        return;

    /* A server may repeat the token without its "Bearer", or one cookie without the rest. */
    for (struct bytes rest = value; rest.size;) {
        struct bytes word = bytes_cut(&rest, ' ');

        scrubber_add(scrubber, bytes_cut(&word, ';'));
    }
    if (!scrubber_add(scrubber, value))
        add_short_header(scrubber, name, value);
}

void scrubber_add_url(struct scrubber *scrubber, struct bytes url)
{
    struct bytes credentials = url_credentials(url);
    struct bytes password = credentials;
    struct bytes query = url;

    bytes_cut(&password, ':');
    scrubber_add(scrubber, password);
    scrubber_add(scrubber, credentials);

    bytes_cut(&query, '?');
    while (query.size) {
        struct bytes value = bytes_cut(&query, '&');

        if (scrubber_is_secret_name(bytes_cut(&value, '=')))
            scrubber_add(scrubber, value);
    }
}

void scrubber_apply(struct scrubber *scrubber, char *text, size_t size)
{
    if (!size)
        return;

    pthread_mutex_lock(&scrubber->lock);
    replace_all(scrubber, text, size);
    pthread_mutex_unlock(&scrubber->lock);
}
