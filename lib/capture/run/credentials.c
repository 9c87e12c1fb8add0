#include "capture/run/scrubber.h"

#include "base/buffer.h"
#include "redact/looks.h"
#include "redact/suspects.h"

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

/* Frees the parts. Returns how many there were. */
static size_t add_parts(struct scrubber *scrubber, struct secret_parts *parts, bool skips_words)
{
    size_t count = parts->count;

    for (size_t index = 0; index < count; index++) {
        const struct secret_part *part = &parts->items[index];

        if (suspects_is_common(part->text))
            continue;
        if (part->is_certain)
            scrubber_add(scrubber, part->name, part->text);
        else if (!skips_words || !looks_plain(part->text))
            scrubber_watch(scrubber, part->name, part->text);
    }

    free(parts->items);
    return count;
}

bool credentials_add_variable(struct scrubber *scrubber, struct bytes name, struct bytes value)
{
    struct secret_parts parts = {0};

    parts_of_variable(&parts, name, value);
    return add_parts(scrubber, &parts, false) > 0;
}

void credentials_add_environment(struct scrubber *scrubber, char *const *settings)
{
    struct secret_parts parts = {0};

    for (; *settings; settings++) {
        struct bytes value = bytes_of(*settings);
        struct bytes name = bytes_cut(&value, '=');

        parts_of_variable(&parts, name, value);
    }

    /* Most of what a process inherits is no one's secret, so a word there is not either. */
    add_parts(scrubber, &parts, true);
}

void credentials_add_command(struct scrubber *scrubber, const struct words *command)
{
    struct secret_parts parts = {0};

    for (size_t index = 1; index < command->count; index++)
        parts_of_argument(&parts, bytes_of(command->items[index - 1]),
                          bytes_of(command->items[index]));
    add_parts(scrubber, &parts, false);
}

void credentials_add_url(struct scrubber *scrubber, struct bytes url)
{
    struct secret_parts parts = {0};

    parts_of_url(&parts, BYTES("url"), url);
    add_parts(scrubber, &parts, false);
}

void credentials_add_header(struct scrubber *scrubber, struct bytes name, struct bytes value)
{
    struct buffer line = {0};

    if (is_plain_header(name))
        return;

    /* A server may repeat the token without its "Bearer", or one cookie without the rest. */
    for (struct bytes rest = value; rest.size;) {
        struct bytes words = bytes_cut(&rest, ' ');
        struct bytes word = bytes_cut(&words, ';');

        if (word.size >= SCRUBBER_TRACKED || (word.size < value.size && !looks_plain(word)))
            scrubber_add(scrubber, name, word);
    }

    /* A short value may be a setting, and is replaced only as it is on the wire, after its name. */
    buffer_printf(&line, "%.*s: %.*s\r\n", BYTES_PRINTF(name), BYTES_PRINTF(value));
    scrubber_add(scrubber, name, value.size < SCRUBBER_TRACKED ? buffer_bytes(&line) : value);
    if (value.size < SCRUBBER_TRACKED)
        credentials_add_variable(scrubber, name, value);
    buffer_free(&line);
}
