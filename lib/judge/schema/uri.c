#include "judge/schema/uri.h"

#include "base/url.h"

/* Takes `out` back to just after its last slash, but not into the first `floor` bytes. */
static void drop_to_slash(struct buffer *out, size_t floor)
{
    while (out->size > floor && out->data[out->size - 1] != '/')
        out->size--;
}

static void add_segments(struct buffer *out, size_t floor, struct bytes path)
{
    while (path.size) {
        struct bytes whole = path;
        struct bytes segment = bytes_head(whole, bytes_cut(&path, '/').size + 1);

        if (bytes_is(segment, "..") || bytes_is(segment, "../")) {
            if (out->size > floor + 1)
                out->size--;
            drop_to_slash(out, floor);
        } else if (!bytes_is(segment, ".") && !bytes_is(segment, "./")) {
            buffer_add(out, segment);
        }
    }
}

static void add_part(struct buffer *out, const char *before, struct bytes part, const char *after)
{
    if (!part.data)
        return;

    buffer_add_string(out, before);
    buffer_add(out, part);
    buffer_add_string(out, after);
}

void uri_resolve(struct buffer *out, struct bytes base_text, struct bytes reference_text)
{
    struct url base = url_split(base_text);
    struct url reference = url_split(reference_text);
    bool is_rooted = reference.scheme.data || reference.authority.data;

    buffer_clear(out);
    add_part(out, "", reference.scheme.data ? reference.scheme : base.scheme, ":");
    add_part(out, "//", is_rooted ? reference.authority : base.authority, "");

    size_t floor = out->size;

    if (!is_rooted && !reference.path.size) {
        buffer_add(out, base.path);
        add_part(out, "?", reference.query.data ? reference.query : base.query, "");
        return;
    }

    if (!is_rooted && !bytes_starts(reference.path, "/")) {
        buffer_add(out, base.authority.data ? url_web_path(&base) : base.path);
        drop_to_slash(out, floor);
    }

    add_segments(out, floor, reference.path);
    add_part(out, "?", reference.query, "");
}
