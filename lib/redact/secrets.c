#include "redact/secrets.h"

#include <inttypes.h>
#include <openssl/hmac.h>
#include <stdio.h>

#include "base/digest.h"
#include "base/memory.h"
#include "step/placeholder.h"

enum {
    /* Two budgets, so that a flood of e-mail addresses cannot push out a password. */
    SPREADING_LIMIT = 12 << 20,
    LOCAL_LIMIT = 6 << 20,
    SECRET_COST = 200,

    /* A longer value is remembered by its digest. */
    VALUE_LIMIT = 4096,
    NUMBER_LIMIT = 999999999,
    KIND_LIMIT = 1000,
    KNOWN_LIMIT = 1000,
    /* Besides those of the run that is coming in, since steps of earlier runs are still held back.
     */
    EARLIER_KNOWN_LIMIT = 250,
    /* From here on, a part of a secret is found as such. */
    CUT_LIMIT = 32,
};

struct secret {
    struct table_entry *entry;
    const char *kind;
    char *shared_placeholder; /* with other stand-ins; may be NULL */
    unsigned traits;
    uint64_t counted_before; /* the block after the last that counted it */
    char placeholder[PLACEHOLDER_LIMIT + 1];
};

struct kind {
    int64_t last_number;
    int64_t in_block;
};

static size_t cost_of(const struct secret *secret)
{
    return SECRET_COST + secret->entry->key.size;
}

static size_t spreading_memory(const struct secrets *secrets)
{
    return secrets->spreading_memory + secrets->searcher.memory;
}

/* One step can hold more values than there is room for. They share a placeholder. */
static struct secret *overflow(struct secrets *secrets)
{
    if (!secrets->overflow) {
        secrets->overflow = memory_new(sizeof *secrets->overflow);
        *secrets->overflow = (struct secret){.kind = "secret", .placeholder = "[secret-0]"};
    }

    return secrets->overflow;
}

static void spread(struct secrets *secrets, struct secret *secret)
{
    if (spreading_memory(secrets) > SPREADING_LIMIT + SPREADING_LIMIT / 2) {
        secrets->forgot = true;
        return;
    }

    secret->traits |= SECRET_SPREADS;
    secrets->local_memory -= cost_of(secret);
    secrets->spreading_memory += cost_of(secret);
    searcher_add(&secrets->searcher, secret->entry->key, secret);
}

struct secret *secrets_add(struct secrets *secrets, struct bytes value, const char *kind,
                           unsigned traits)
{
    struct digest digest;

    if (value.size > VALUE_LIMIT) {
        digest = digest_of(value);
        value = bytes_of(digest.hex);
        traits &= ~(unsigned)SECRET_SPREADS;
    }

    struct secret *secret = table_get(&secrets->by_value, value);

    if (!secret && secrets->local_memory > 2 * (size_t)LOCAL_LIMIT) {
        secrets->forgot |= (traits & SECRET_SPREADS) != 0;
        return overflow(secrets);
    }

    if (!secret) {
        secret = memory_new(sizeof *secret);
        secret->entry = table_put(&secrets->by_value, value);
        secret->entry->value = secret;
        secret->kind = kind;
        secret->traits = traits & SECRET_UNCOUNTED;
        secrets->local_memory += cost_of(secret);
    }

    table_touch(&secrets->by_value, secret->entry);

    if (traits & ~secret->traits & SECRET_BY_SHAPE && !secret->placeholder[0]) {
        secret->kind = kind;
        secret->traits |= SECRET_BY_SHAPE;
    }

    if (traits & ~secret->traits & SECRET_SPREADS &&
        value.size >= (traits & SECRET_KNOWN ? SEARCHER_SHORTEST : SEARCHER_DISTINCT))
        spread(secrets, secret);
    if (traits & ~secret->traits & SECRET_KNOWN && secret->traits & SECRET_SPREADS &&
        secrets->known.count < KNOWN_LIMIT + EARLIER_KNOWN_LIMIT) {
        secret->traits |= SECRET_KNOWN;
        LIST_ADD(&secrets->known, secret);
    }

    return secret;
}

struct secret *secrets_find(const struct secrets *secrets, struct bytes value)
{
    struct secret *secret = table_get(&secrets->by_value, value);

    return secret && secret->traits & SECRET_SPREADS ? secret : NULL;
}

struct bytes secret_value(const struct secret *secret)
{
    return secret->entry ? secret->entry->key : BYTES_ABSENT;
}

const char *secret_kind(const struct secret *secret)
{
    return secret->kind;
}

bool secret_is_known(const struct secret *secret)
{
    return secret->traits & SECRET_KNOWN;
}

void secrets_stand_for(struct secrets *secrets, struct secret *secret, struct bytes name)
{
    if (secret == secrets->overflow || secret->placeholder[0] ||
        (secrets->stand_ins.count == KNOWN_LIMIT && !table_find(&secrets->stand_ins, name)))
        return;

    struct table_entry *entry = table_put(&secrets->stand_ins, name);

    if (!entry->value)
        entry->value = memory_new(sizeof secret->placeholder);
    secret->shared_placeholder = entry->value;
}

struct secret *secrets_find_cut(const struct secrets *secrets, struct bytes text, size_t *size)
{
    for (size_t index = 0; index < secrets->known.count; index++) {
        struct secret *secret = secrets->known.items[index];
        struct bytes front = bytes_head(secret->entry->key, CUT_LIMIT);

        for (front = bytes_head(front, text.size); front.size >= SEARCHER_SHORTEST; front.size--) {
            *size = front.size;
            if (bytes_equal(bytes_from(text, text.size - front.size), front))
                return secret;
        }
    }

    return NULL;
}

void secrets_begin_run(struct secrets *secrets)
{
    if (secrets->known.count <= EARLIER_KNOWN_LIMIT)
        return;

    struct secret **items = secrets->known.items;
    size_t excess = secrets->known.count - EARLIER_KNOWN_LIMIT;

    for (size_t index = 0; index < excess; index++)
        items[index]->traits &= ~(unsigned)SECRET_KNOWN;

    memmove(items, items + excess, EARLIER_KNOWN_LIMIT * sizeof(struct secret *));
    secrets->known.count = EARLIER_KNOWN_LIMIT;
}

static struct kind *kind_named(struct secrets *secrets, struct bytes name)
{
    struct table_entry *entry = table_put(&secrets->kinds, name);

    if (!entry->value)
        entry->value = memory_new(sizeof(struct kind));

    return entry->value;
}

static void name_by_key(const struct secrets *secrets, struct secret *secret)
{
    struct bytes value = secret->entry->key;
    unsigned char code[SHA256_DIGEST_LENGTH];
    struct buffer hex = {0};

    memory_require(HMAC(EVP_sha256(), secrets->key.data, (int)secrets->key.size,
                        (const unsigned char *)value.data, value.size, code, NULL));
    hex_encode(&hex, (struct bytes){(const char *)code, PLACEHOLDER_KEYED_DIGITS / 2});
    snprintf(secret->placeholder, sizeof secret->placeholder, "[%s-%s]", secret->kind,
             buffer_string(&hex));
    buffer_free(&hex);
}

struct bytes secrets_placeholder(struct secrets *secrets, struct secret *secret)
{
    if (secret->counted_before > secrets->block)
        return bytes_of(secret->placeholder);

    struct kind *kind = kind_named(secrets, bytes_of(secret->kind));

    if (secret->shared_placeholder)
        memcpy(secret->placeholder, secret->shared_placeholder, sizeof secret->placeholder);
    if (!secret->placeholder[0] && secrets->key.data)
        name_by_key(secrets, secret);
    else if (!secret->placeholder[0])
        snprintf(secret->placeholder, sizeof secret->placeholder, "[%s-%" PRId64 "]", secret->kind,
                 ++kind->last_number);
    if (secret->shared_placeholder)
        memcpy(secret->shared_placeholder, secret->placeholder, sizeof secret->placeholder);

    secret->counted_before = secrets->block + 1;
    kind->in_block += !(secret->traits & SECRET_UNCOUNTED);
    return bytes_of(secret->placeholder);
}

void secrets_reserve(struct secrets *secrets, struct bytes placeholder)
{
    int64_t number;

    if (!bytes_to_integer(placeholder_mark(placeholder), &number) || number > NUMBER_LIMIT ||
        secrets->kinds.count > KIND_LIMIT)
        return;

    struct kind *kind = kind_named(secrets, placeholder_kind(placeholder));

    if (kind->last_number < number)
        kind->last_number = number;
}

void secrets_end_block(struct secrets *secrets, json_t *counts)
{
    TABLE_EACH (entry, &secrets->kinds) {
        struct kind *kind = entry->value;
        json_int_t earlier = json_integer_value(json_object_get(counts, entry->key.data));

        if (kind->in_block && earlier <= NUMBER_LIMIT)
            json_object_set_new(counts, entry->key.data, json_integer(earlier + kind->in_block));
        kind->in_block = 0;
    }

    secrets->block++;
}

bool secrets_are_full(const struct secrets *secrets)
{
    return spreading_memory(secrets) > SPREADING_LIMIT || secrets->local_memory > LOCAL_LIMIT;
}

/* Forgets the oldest secrets that do, or do not, spread, until a third of `memory` is left. */
static void forget_oldest(struct secrets *secrets, unsigned spreads, size_t *memory)
{
    size_t target = *memory / 3;
    struct table_entry *next;

    for (struct table_entry *entry = secrets->by_value.oldest; entry && *memory > target;
         entry = next) {
        const struct secret *secret = entry->value;

        next = entry->newer;
        if ((secret->traits & (SECRET_SPREADS | SECRET_KNOWN)) == spreads) {
            *memory -= cost_of(secret);
            free(table_remove(&secrets->by_value, entry));
        }
    }
}

void secrets_trim(struct secrets *secrets)
{
    if (secrets->local_memory > LOCAL_LIMIT)
        forget_oldest(secrets, 0, &secrets->local_memory);
}

void secrets_make_room(struct secrets *secrets)
{
    secrets_trim(secrets);
    if (spreading_memory(secrets) <= SPREADING_LIMIT)
        return;

    forget_oldest(secrets, SECRET_SPREADS, &secrets->spreading_memory);
    secrets->forgot = true;
    searcher_free(&secrets->searcher);

    TABLE_EACH (entry, &secrets->by_value) {
        struct secret *secret = entry->value;

        if (secret->traits & SECRET_SPREADS)
            searcher_add(&secrets->searcher, entry->key, secret);
    }
}

void secrets_free(struct secrets *secrets)
{
    table_free(&secrets->by_value, free);
    table_free(&secrets->kinds, free);
    searcher_free(&secrets->searcher);
    table_free(&secrets->stand_ins, free);
    free(secrets->known.items);
    free(secrets->overflow);
    *secrets = (struct secrets){0};
}
