#include "report/evidence.h"

static struct bytes shared_directory(struct bytes directory, struct bytes name)
{
    size_t size = 0;

    if (!directory.data)
        directory = name;

    for (size_t index = 0; index < directory.size && index < name.size; index++) {
        if (directory.data[index] != name.data[index])
            break;
        if (name.data[index] == '/')
            size = index + 1;
    }
    return bytes_head(directory, size);
}

struct bytes evidence_directory(const struct comparison *comparison)
{
    struct bytes directory = BYTES_ABSENT;

    for (size_t run = 0; run < comparison->runs.count; run++) {
        TREE_EACH (source, json_object_get(comparison->runs.items[run].end, "sources"))
            directory = shared_directory(directory, tree_get_text(source, "name"));
    }
    return directory.size > 1 ? directory : BYTES_ABSENT;
}

struct bytes evidence_shorten(struct bytes directory, struct bytes at)
{
    return bytes_equal(bytes_head(at, directory.size), directory) ? bytes_from(at, directory.size)
                                                                  : at;
}
