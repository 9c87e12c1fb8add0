#include "assemble/http/provenance.h"

#include "base/ascii.h"
#include "base/path.h"
#include "base/randomness.h"
#include "base/url.h"

#define ARGUMENT "argument:"

enum {
    UNREAD_LIMIT = 1 << 20,
    MESSAGE_LIMIT = 256 << 10,
    INDEX_LIMIT = 4 << 20,
    ADDRESS_LIMIT = 20000,
    ADDRESS_SIZE_LIMIT = 254,
    VALUE_SIZE_LIMIT = 1024,

    /* A shorter value counts only where it is all of a field, since it may be there by chance. */
    TELLING_SIZE = 8,
    SHORTEST_SIZE = 3,

    /* A result is full of a server's own words, which its requests have too. */
    TELLING_RESULT_SIZE = 20,

    ID_SIZE = 8,
};

/* Programs send these whatever they were asked. */
static const char *const common_values[] = {
    "true", "false", "null", "json", "text", "none", "all", "auto", "default", "100", NULL,
};

/* A URL under one of these is where the receiver will send something. */
static const char *const callback_words[] = {
    "callback", "webhook",  "hook",    "notify", "notification",
    "postback", "pingback", "forward", NULL,
};

/* A path that ends with one of these registers a callback, under a name as plain as the second. */
static const char *const registry_words[] = {
    "callback", "callbacks",    "webhook",       "webhooks",  "hook",
    "hooks",    "subscription", "subscriptions", "subscribe", NULL,
};
static const char *const address_words[] = {
    "url", "uri", "href", "endpoint", "address", "target", "destination", NULL,
};

/* Addresses */

static bool is_in_address(char byte)
{
    return is_alphanumeric(byte) || is_one_of(byte, "._+-");
}

/* The next e-mail address in `rest`, which moves past it. Absent after the last. */
static struct bytes take_mail_address(struct bytes *rest)
{
    for (const char *sign; (sign = bytes_find(*rest, BYTES("@")));) {
        const char *start = sign;
        const char *end = sign + 1;

        while (start > rest->data && is_in_address(start[-1]))
            start--;
        while (end < bytes_end(*rest) && is_in_address(*end))
            end++;
        *rest = bytes_between(end, bytes_end(*rest));

        while (end > sign && end[-1] == '.')
            end--;

        /* A package at a version ends in a digit, and a login to git goes on with a path. */
        const char *dot = memrchr(sign, '.', (size_t)(end - sign));

        if (start < sign && dot && end - dot > 2 && is_letter(dot[1]) && is_letter(end[-1]) &&
            !is_digit(sign[1]) && end - start <= ADDRESS_SIZE_LIMIT && !bytes_starts(*rest, ":") &&
            !bytes_starts(*rest, "/"))
            return bytes_between(start, end);
    }
    return BYTES_ABSENT;
}

static struct bytes lowered(struct provenance *provenance, struct bytes text)
{
    buffer_clear(&provenance->text);
    buffer_add_lower_case(&provenance->text, bytes_head(text, ADDRESS_SIZE_LIMIT));
    return buffer_bytes(&provenance->text);
}

static void add_address(struct provenance *provenance, struct bytes address)
{
    struct table *addresses = &provenance->addresses;

    table_touch(addresses, table_put(addresses, lowered(provenance, address)));
    if (addresses->count > ADDRESS_LIMIT)
        table_remove(addresses, addresses->oldest);
}

void provenance_add_addresses(struct provenance *provenance, struct bytes text)
{
    struct bytes rest = text;

    for (struct bytes address; (address = take_mail_address(&rest)).data;)
        add_address(provenance, address);

    while ((text = bytes_after(text, "://")).data) {
        struct bytes host = url_split_at_authority(bytes_head(text, ADDRESS_SIZE_LIMIT)).host;
        size_t size = 0;

        while (size < host.size && is_in_address(host.data[size]))
            size++;
        add_address(provenance, bytes_head(host, size));
    }
}

/* Values */

static void labels_free(struct value_labels *labels)
{
    table_free(&labels->by_value, NULL);
    searcher_free(&labels->searcher);
    arena_free(&labels->arena);
    *labels = (struct value_labels){0};
}

/* The latest name of a value counts. */
static void labels_add(struct value_labels *labels, struct bytes label, struct bytes value)
{
    value = bytes_head(bytes_trim(value), VALUE_SIZE_LIMIT);
    if (value.size < SHORTEST_SIZE || bytes_among(value, common_values))
        return;

    struct table_entry *entry = table_put(&labels->by_value, value);

    if (!entry->value && value.size >= TELLING_SIZE)
        searcher_add(&labels->searcher, value, entry);
    if (!bytes_is(label, entry->value ? entry->value : ""))
        entry->value = (void *)arena_copy(&labels->arena, label).data;
}

static size_t labels_memory(const struct value_labels *labels)
{
    return labels->searcher.memory + labels->by_value.count * sizeof(struct table_entry);
}

struct origin_reading {
    struct provenance *provenance;
    struct bytes label;
};

static void index_value(void *owner, const struct request_part *part)
{
    struct origin_reading *reading = owner;
    struct provenance *provenance = reading->provenance;
    struct bytes name = part->name;
    struct arena arena = {0};

    provenance_add_addresses(provenance, part->value);

    if (labels_memory(&provenance->calls[0]) > INDEX_LIMIT) {
        labels_free(&provenance->calls[1]);
        provenance->calls[1] = provenance->calls[0];
        provenance->calls[0] = (struct value_labels){0};
    }

    struct bytes top = bytes_cut(&name, '.');

    if (bytes_is(reading->label, ARGUMENT))
        labels_add(&provenance->calls[0], arena_printf(&arena, ARGUMENT "%.*s", BYTES_PRINTF(top)),
                   part->value);
    else if (part->value.size >= TELLING_RESULT_SIZE &&
             !table_find(&provenance->calls[0].by_value, part->value))
        labels_add(&provenance->calls[0], reading->label, part->value);

    arena_free(&arena);
}

static void catch_up(struct provenance *provenance)
{
    struct wire_scanner scanner = {0};

    for (struct bytes rest = buffer_bytes(&provenance->unread); rest.size;) {
        struct origin_reading reading = {provenance, bytes_cut(&rest, '\0')};

        request_visit_json(wire_parse(&scanner, bytes_cut(&rest, '\0')), index_value, &reading);
    }

    buffer_clear(&provenance->unread);
    wire_scanner_free(&scanner);
}

/* Most servers send no request, so what is not asked for in time is dropped unread. */
static void keep(struct provenance *provenance, const char *kind, struct bytes name,
                 const struct wire *value)
{
    struct buffer *unread = &provenance->unread;

    if (!value || value->size > MESSAGE_LIMIT || memchr(value->data, '\0', value->size))
        return;

    if (unread->size > UNREAD_LIMIT) {
        struct bytes rest = buffer_bytes(unread);

        while (rest.size > UNREAD_LIMIT / 2) {
            bytes_cut(&rest, '\0');
            bytes_cut(&rest, '\0');
        }
        buffer_drop(unread, unread->size - rest.size);
    }

    buffer_add_string(unread, kind);
    buffer_add(unread, bytes_cut(&name, '\0'));
    buffer_add_byte(unread, '\0');
    buffer_add(unread, wire_source(value));
    buffer_add_byte(unread, '\0');
}

void provenance_add_arguments(struct provenance *provenance, const struct wire *arguments)
{
    keep(provenance, ARGUMENT, BYTES(""), arguments);
}

void provenance_add_result(struct provenance *provenance, struct bytes tool,
                           const struct wire *result)
{
    keep(provenance, "result:", tool, result);
}

void provenance_add_setting(struct provenance *provenance, struct bytes name, struct bytes value)
{
    struct arena arena = {0};

    provenance_add_addresses(provenance, value);
    labels_add(&provenance->settings, arena_printf(&arena, "variable:%.*s", BYTES_PRINTF(name)),
               value);
    arena_free(&arena);
}

/* Finding */

static void note_match(void *labels, const struct searcher_match *match)
{
    const struct table_entry *entry = match->value;

    json_object_set_new_nocheck(labels, entry->value, json_null());
}

static void find_in(struct value_labels *known, const struct request_part *part, json_t *labels)
{
    const char *label = part->place == IN_HEADER && part->value.size < TELLING_SIZE
                            ? NULL
                            : table_get(&known->by_value, part->value);

    if (label)
        json_object_set_new_nocheck(labels, label, json_null());
    else if (!searcher_is_empty(&known->searcher))
        searcher_find(&known->searcher, part->value, note_match, labels);
}

void provenance_find(struct provenance *provenance, const struct request_part *part, json_t *labels)
{
    if (provenance->unread.size)
        catch_up(provenance);

    find_in(&provenance->settings, part, labels);
    for (size_t index = 0; index < COUNT_OF(provenance->calls); index++)
        find_in(&provenance->calls[index], part, labels);
}

/* Routes */

/* The name of the argument or setting that is just this text. Absent if there is none. */
static struct bytes name_of_value(struct provenance *provenance, struct bytes escaped)
{
    const struct value_labels *const all[] = {&provenance->calls[0], &provenance->calls[1],
                                              &provenance->settings};

    buffer_clear(&provenance->text);
    url_unescape(&provenance->text, escaped);

    for (size_t index = 0; index < COUNT_OF(all); index++) {
        struct bytes name =
            bytes_of(table_get(&all[index]->by_value, buffer_bytes(&provenance->text)));

        if (name.size && !bytes_is(bytes_cut(&name, ':'), "result") && !bytes_contains(name, "/"))
            return name;
    }
    return BYTES_ABSENT;
}

/* "v1", "2.0" and "oauth2" are names. */
static bool is_id(struct bytes segment)
{
    size_t digits = 0;

    for (size_t index = 0; index < segment.size; index++)
        digits += is_digit(segment.data[index]);

    return digits && (digits == segment.size || randomness_has_jumble(segment, 2 * ID_SIZE) ||
                      (segment.size >= ID_SIZE && 4 * digits >= segment.size));
}

/* Takes the longest value that `path` begins with, or else one segment. Absent if that is fixed. */
static struct bytes take_variable(struct provenance *provenance, struct bytes *path)
{
    for (size_t size = bytes_head(*path, ADDRESS_SIZE_LIMIT).size; size; size--) {
        struct bytes name = size == path->size || path->data[size] == '/'
                                ? name_of_value(provenance, bytes_head(*path, size))
                                : BYTES_ABSENT;

        if (name.size) {
            *path = bytes_from(*path, size);
            return name;
        }
    }

    struct bytes rest = *path;
    struct bytes segment = bytes_cut(&rest, '/');

    *path = bytes_from(*path, segment.size);
    return is_id(segment) ? BYTES("id") : BYTES_ABSENT;
}

struct bytes provenance_route(struct provenance *provenance, struct arena *arena,
                              struct bytes target)
{
    struct bytes path = url_split(target).path;
    struct buffer route = {0};
    bool varies = false;

    buffer_add(&route, bytes_between(target.data, path.data));
    while (bytes_skip(&path, "/")) {
        const char *start = path.data;
        struct bytes name = take_variable(provenance, &path);

        buffer_add_string(&route, name.size ? "/{" : "/");
        buffer_add(&route, name.size ? name : bytes_between(start, path.data));
        buffer_add_string(&route, name.size ? "}" : "");
        varies |= name.size > 0;
    }

    struct bytes kept = arena_adopt(arena, &route);

    return varies ? kept : BYTES_ABSENT;
}

/* Addresses that nothing gave */

static bool has_word(struct provenance *provenance, struct bytes name, const char *const *words)
{
    for (struct bytes word; (word = name_take_word(&name)).size;) {
        if (bytes_among(lowered(provenance, word), words))
            return true;
    }
    return false;
}

/* A path that goes on for longer, as with a webhook's id and token, delivers to one. */
static bool registers_a_callback(struct provenance *provenance, struct bytes path)
{
    path.size -= bytes_ends(path, "/");
    return has_word(provenance, path_name(path), registry_words) ||
           has_word(provenance, path_name(path_parent(path)), registry_words);
}

static bool is_callback(struct provenance *provenance, struct bytes path, struct bytes name)
{
    struct bytes member = path_extension(name).data ? path_extension(name) : name;

    return has_word(provenance, name, callback_words) ||
           (registers_a_callback(provenance, path) &&
            bytes_among(lowered(provenance, name_take_word(&member)), address_words));
}

struct bytes provenance_find_unasked(struct provenance *provenance, struct bytes path,
                                     const struct request_part *part)
{
    struct bytes rest = part->value;
    struct url url = url_split(part->value);

    if (part->place != IN_BODY && part->place != IN_QUERY)
        return BYTES_ABSENT;

    if (url_is_web(&url))
        return is_callback(provenance, path, part->name) &&
                       !table_find(&provenance->addresses, lowered(provenance, url.host))
                   ? part->value
                   : BYTES_ABSENT;

    for (struct bytes address; (address = take_mail_address(&rest)).data;) {
        if (!table_find(&provenance->addresses, lowered(provenance, address)))
            return address;
    }
    return BYTES_ABSENT;
}

void provenance_free(struct provenance *provenance)
{
    labels_free(&provenance->settings);
    for (size_t index = 0; index < COUNT_OF(provenance->calls); index++)
        labels_free(&provenance->calls[index]);

    table_free(&provenance->addresses, NULL);
    buffer_free(&provenance->unread);
    buffer_free(&provenance->text);
}
