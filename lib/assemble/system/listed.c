#include "assemble/system/listed.h"

#include "base/ascii.h"
#include "base/path.h"

enum {
    LISTED_SIZE_LIMIT = 1024,
};

/* Settings mostly lie in a hidden file or directory of the home, which is what "~" means. */
static struct bytes home_of(struct bytes file)
{
    const char *hidden = bytes_find(file, BYTES("/."));

    return hidden ? bytes_between(file.data, hidden) : BYTES_ABSENT;
}

static void add(struct listed_paths *listed, int64_t reader, struct bytes file, struct bytes value)
{
    struct bytes base = bytes_skip(&value, "~/") ? home_of(file) : BYTES_ABSENT;
    struct buffer path = {0};

    if (value.size > LISTED_SIZE_LIMIT || !(base.size || bytes_starts(value, "/")))
        return;

    path_resolve(&path, base, value);

    /* "/srv" or the home is too broad to be meant as a whole. */
    if (path_parent(buffer_bytes(&path)).size > 1 && !path_is_within(file, buffer_bytes(&path))) {
        struct listed_path *item = &listed->items[listed->count++ % LISTED_LIMIT];

        item->reader = reader;
        buffer_set(&item->file, file);
        buffer_set(&item->path, buffer_bytes(&path));
    }
    buffer_free(&path);
}

/* A value follows a key, or a quotation mark. The slashes of a URL follow its colon directly. */
static void learn_line(struct listed_paths *listed, int64_t reader, struct bytes file,
                       struct bytes line)
{
    for (size_t start = 1; start < line.size; start++) {
        char before = line.data[start - 1];

        if (!is_one_of(line.data[start], "/~") || !is_one_of(before, "= \t\"'"))
            continue;

        struct bytes rest = bytes_from(line, start);
        struct bytes value =
            is_one_of(before, "\"'") ? bytes_cut(&rest, before) : bytes_cut(&rest, '#');

        add(listed, reader, file, bytes_trim(value));
        start += value.size;
    }
}

void listed_learn(struct listed_paths *listed, int64_t reader, struct bytes file, struct bytes text)
{
    while (text.size) {
        struct bytes line = bytes_trim(bytes_cut(&text, '\n'));

        if (line.size && !is_one_of(line.data[0], "#;") && bytes_contains(line, "/"))
            learn_line(listed, reader, file, line);
    }
}

struct bytes listed_find(const struct listed_paths *listed, int64_t reader, struct bytes path)
{
    for (size_t index = 0; index < listed->count && index < LISTED_LIMIT; index++) {
        const struct listed_path *item = &listed->items[index];

        if (item->reader == reader && path_is_within(path, buffer_bytes(&item->path)))
            return buffer_bytes(&item->file);
    }

    return BYTES_ABSENT;
}

void listed_free(struct listed_paths *listed)
{
    for (size_t index = 0; index < LISTED_LIMIT; index++) {
        buffer_free(&listed->items[index].file);
        buffer_free(&listed->items[index].path);
    }
}
