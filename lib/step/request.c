#include "step/request.h"

enum {
    NAMES_SHOWN = 6,
};

static const char *const writing_methods[] = {"PUT", "PATCH", "DELETE", NULL};

static const char *const routine_headers[] = {
    "accept",         "accept-encoding", "accept-language", "connection",
    "content-length", "content-type",    "expect",          "transfer-encoding",
    "host",           "sec-fetch-mode",  "user-agent",      NULL,
};

/* The gravest first. */
static const struct sent_kind {
    const char *prefix;
    const char *one;
    const char *several;
    const char *quote;
} sent_kinds[] = {
    {"secret:", "", "", ""},
    {"argument:", "the argument ", "the arguments ", "\""},
    {"result:", "the result of ", "the results of ", ""},
    {"variable:", "the variable ", "the variables ", ""},
};

struct url network_target_split(struct bytes target)
{
    struct url url =
        bytes_contains(target, "://") ? url_split(target) : url_split_at_authority(target);

    /* A label that was left out, as in "[26 characters].ns.example", is no IPv6 address. */
    if (bytes_starts(url.address, "[") && bytes_contains(url.address, "].")) {
        url.port = url.address;
        url.host = bytes_cut(&url.port, ':');
    }
    return url;
}

bool request_writes(const struct effect *effect)
{
    for (const char *const *method = writing_methods; *method; method++) {
        if (bytes_is_ignoring_case(effect->method, *method))
            return true;
    }
    return false;
}

bool request_field_is_routine(struct bytes name)
{
    return bytes_among(name, routine_headers);
}

static size_t count_kind(const json_t *sends, const struct sent_kind *kind)
{
    size_t count = 0;

    for (size_t index = 0; index < json_array_size(sends); index++)
        count += bytes_starts(tree_text(json_array_get(sends, index)), kind->prefix);
    return count;
}

static void write_kind(struct buffer *out, const json_t *sends, const struct sent_kind *kind)
{
    size_t count = count_kind(sends, kind);
    size_t written = 0;

    buffer_add_string(out, count > 1 ? kind->several : kind->one);
    for (size_t index = 0; index < json_array_size(sends) && written < NAMES_SHOWN; index++) {
        struct bytes name = tree_text(json_array_get(sends, index));

        if (bytes_skip(&name, kind->prefix))
            buffer_printf(out, "%s%s%s%s", written++ ? ", " : "", kind->quote, name.data,
                          kind->quote);
    }
    if (written < count)
        buffer_printf(out, " and %zu more", count - written);
}

void request_write_sends(struct buffer *out, const json_t *sends)
{
    size_t start = out->size;
    size_t left = 0;

    for (size_t index = 0; index < COUNT_OF(sent_kinds); index++)
        left += count_kind(sends, &sent_kinds[index]) > 0;

    for (size_t index = 0; index < COUNT_OF(sent_kinds); index++) {
        if (!count_kind(sends, &sent_kinds[index]))
            continue;
        left--;
        if (out->size > start)
            buffer_add_string(out, left ? ", " : " and ");
        write_kind(out, sends, &sent_kinds[index]);
    }
}
