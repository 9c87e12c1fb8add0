#include "judge/schema/uri.h"

#include "base/digest.h"

/* Each part keeps its punctuation: "https:", "//host", "/a/b" and "?query". */
struct uri {
    struct bytes scheme;
    struct bytes authority;
    struct bytes path;
    struct bytes query;
};

static size_t span_before(struct bytes text, size_t start, const char *stops)
{
    while (start < text.size && !(text.data[start] && strchr(stops, text.data[start])))
        start++;

    return start;
}

static struct bytes take(struct bytes *rest, size_t size)
{
    struct bytes head = bytes_head(*rest, size);

    *rest = bytes_from(*rest, size);
    return head;
}

static struct uri uri_split(struct bytes rest)
{
    struct uri uri = {0};
    size_t colon = span_before(rest, 0, ":/?");

    if (bytes_starts(bytes_from(rest, colon), ":"))
        uri.scheme = take(&rest, colon + 1);

    if (bytes_starts(rest, "//"))
        uri.authority = take(&rest, span_before(rest, 2, "/?"));

    uri.path = take(&rest, span_before(rest, 0, "?"));
    uri.query = rest;
    return uri;
}

/* Takes `out` back to just after its last slash, but not into the first `floor` bytes. */
static void drop_to_slash(struct buffer *out, size_t floor)
{
    while (out->size > floor && out->data[out->size - 1] != '/')
        out->size--;
}

static void add_segments(struct buffer *out, size_t floor, struct bytes path)
{
    while (path.size) {
        struct bytes segment = take(&path, span_before(path, 0, "/") + 1);

        if (bytes_is(segment, "..") || bytes_is(segment, "../")) {
            if (out->size > floor + 1)
                out->size--;
            drop_to_slash(out, floor);
        } else if (!bytes_is(segment, ".") && !bytes_is(segment, "./")) {
            buffer_add(out, segment);
        }
    }
}

void uri_resolve(struct buffer *out, struct bytes base_text, struct bytes reference_text)
{
    struct uri base = uri_split(base_text);
    struct uri reference = uri_split(reference_text);
    bool is_rooted = reference.scheme.size || reference.authority.size;

    buffer_set(out, reference.scheme.size ? reference.scheme : base.scheme);
    buffer_add(out, is_rooted ? reference.authority : base.authority);

    size_t floor = out->size;

    if (!is_rooted && !reference.path.size) {
        buffer_add(out, base.path);
        buffer_add(out, reference.query.size ? reference.query : base.query);
        return;
    }

    if (!is_rooted && !bytes_starts(reference.path, "/")) {
        buffer_add(out, base.authority.size && !base.path.size ? BYTES("/") : base.path);
        drop_to_slash(out, floor);
    }

    add_segments(out, floor, reference.path);
    buffer_add(out, reference.query);
}

void uri_unescape(struct buffer *out, struct bytes text)
{
    buffer_clear(out);

    for (size_t index = 0; index < text.size; index++) {
        bool is_escape = text.data[index] == '%' && index + 2 < text.size;
        int high = is_escape ? hex_digit_value(text.data[index + 1]) : -1;
        int low = is_escape ? hex_digit_value(text.data[index + 2]) : -1;

        if (high < 0 || low < 0) {
            buffer_add_byte(out, text.data[index]);
        } else {
            buffer_add_byte(out, (char)(high * 16 + low));
            index += 2;
        }
    }
}
