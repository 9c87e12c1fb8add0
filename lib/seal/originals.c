#include "seal/verifier.h"

#include "base/file.h"
#include "base/path.h"
#include "seal/bundle.h"

enum {
    DEPTH_LIMIT = 9, /* as deep as `seal` looks */
};

struct originals {
    struct table digests; /* the value is set once a file has matched */
    struct table names;
    struct table directories; /* under the current operand */
    struct arena arena;
    struct proof *proof;
    struct error *error;
};

/* In a directory, a file that is neither sealed nor named like one is just not a recording. */
static size_t check_file(struct originals *originals, const char *path, bool was_named)
{
    struct digest digest;

    if (!bundle_digest_file(path, &digest, originals->error))
        return 0;

    struct table_entry *sealed = table_find(&originals->digests, bytes_of(digest.hex));

    if (sealed)
        sealed->value = originals;
    else if (was_named || table_find(&originals->names, path_name(bytes_of(path))))
        proof_add(originals->proof, PROOF_FAILED, "%s is not one of the sealed recordings.", path);
    else
        return 0;

    return 1;
}

/* Links can lead back to a directory, which would then be read over and over. */
static bool is_new_directory(struct originals *originals, const char *path)
{
    char *real = realpath(path, NULL);
    size_t known = originals->directories.count;

    table_put(&originals->directories, bytes_of(real));
    free(real);
    return originals->directories.count > known;
}

/* Returns how many files were judged. */
static size_t check_path(struct originals *originals, const char *path, unsigned depth)
{
    struct words names = {0};
    size_t judged = 0;

    if (!file_is_directory(path))
        return depth == 0 || file_is_regular(path) ? check_file(originals, path, depth == 0) : 0;

    if (depth < DEPTH_LIMIT && is_new_directory(originals, path))
        file_list(path, &originals->arena, &names, originals->error);

    for (size_t index = 0; index < names.count; index++)
        judged += check_path(
            originals, arena_printf(&originals->arena, "%s/%s", path, names.items[index]).data,
            depth + 1);

    free(names.items);
    return judged;
}

static void account(struct originals *originals, const json_t *sealed, bool any_given)
{
    size_t matched = 0;

    TREE_EACH (recording, sealed) {
        if (table_get(&originals->digests, tree_get_text(recording, "digest")))
            matched++;
        else if (any_given)
            proof_add(originals->proof, PROOF_UNPROVED, "That anyone has the recording %.*s.",
                      BYTES_PRINTF(tree_get_text(recording, "name")));
    }

    if (matched)
        proof_add(originals->proof, PROOF_PROVED,
                  "The files given hold %zu of the %zu sealed recordings, unchanged.", matched,
                  json_array_size(sealed));

    if (!any_given)
        proof_add(originals->proof, PROOF_UNPROVED,
                  "Anything about the raw recordings: none was given.");
}

bool originals_check(const json_t *sealed, const struct words *paths, struct proof *proof,
                     struct error *error)
{
    struct originals originals = {.proof = proof, .error = error};
    size_t index;
    const json_t *recording;

    json_array_foreach (sealed, index, recording) {
        table_put(&originals.digests, tree_get_text(recording, "digest"));
        table_put(&originals.names, path_name(tree_get_text(recording, "name")));
    }

    for (index = 0; index < paths->count; index++) {
        if (check_path(&originals, paths->items[index], 0) == 0)
            proof_add(proof, PROOF_FAILED, "%s holds none of the sealed recordings.",
                      paths->items[index]);
        table_free(&originals.directories, NULL);
    }

    account(&originals, sealed, paths->count > 0);
    table_free(&originals.digests, NULL);
    table_free(&originals.names, NULL);
    arena_free(&originals.arena);
    return !error_is_set(error);
}
