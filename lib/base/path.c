#include "base/path.h"

struct bytes path_name(struct bytes path)
{
    size_t start = path.size;

    while (start && path.data[start - 1] != '/')
        start--;
    return bytes_from(path, start);
}

struct bytes path_parent(struct bytes path)
{
    size_t size = path.size - path_name(path).size;

    return bytes_head(path, size > 1 ? size - 1 : size);
}

bool path_is_within(struct bytes path, struct bytes directory)
{
    if (!directory.size || !bytes_equal(bytes_head(path, directory.size), directory))
        return false;

    return path.size == directory.size || path.data[directory.size] == '/' ||
           directory.data[directory.size - 1] == '/';
}

/* `floor` is the size of the part that ".." cannot remove. */
static void add_components(struct buffer *out, size_t *floor, struct bytes path)
{
    while (path.size) {
        struct bytes component = bytes_cut(&path, '/');
        bool climbs = bytes_is(component, "..");

        if (!component.size || bytes_is(component, ".") || (climbs && !out->size))
            continue;

        if (climbs && out->size > *floor) {
            out->size -= path_name(buffer_bytes(out)).size + 1;
            continue;
        }

        buffer_add_byte(out, '/');
        buffer_add(out, component);
        if (climbs)
            *floor = out->size;
    }
}

void path_resolve(struct buffer *out, struct bytes directory, struct bytes path)
{
    bool relative = directory.size && !bytes_starts(path, "/");
    struct bytes first = relative ? directory : path;

    buffer_set(out, bytes_cut(&first, '/'));

    size_t floor = out->size;

    add_components(out, &floor, first);
    if (relative)
        add_components(out, &floor, path);
    if (!out->size)
        buffer_add_byte(out, '/');
}

struct bytes path_extension(struct bytes path)
{
    struct bytes name = path_name(path);
    size_t dot = name.size;

    while (dot && name.data[dot - 1] != '.')
        dot--;

    return dot ? bytes_from(name, dot) : BYTES_ABSENT;
}

bool path_is_settings(struct bytes path)
{
    static const char *const extensions[] = {
        "cfg",   "cnf",        "conf", "config", "envrc", "ini", "json",
        "jsonc", "properties", "toml", "xml",    "yaml",  "yml", NULL,
    };

    return bytes_among(path_extension(path), extensions) || bytes_is(path_name(path), "config");
}
