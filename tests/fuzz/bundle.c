/*
 * A signer can be hostile too. The input is SHA256SUMS, bundle.json and steps.jsonl, with a NUL
 * between them; no name may lead out of the bundle, and any steps must give a report or an error.
 */
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "seal/bundle.h"
#include "seal/verifier.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_sums(struct bytes text)
{
    struct table sums = {0};

    bundle_parse_sums(text, &sums);
    TABLE_EACH (entry, &sums) {
        if (bytes_contains(entry->key, "/") || bytes_starts(entry->key, "."))
            abort();
    }

    table_free(&sums, NULL);
}

static void read_manifest(struct bytes text)
{
    json_t *manifest = tree_parse(text);
    struct proof proof = {0};

    originals_check(json_object_get(manifest, "recordings"), &(struct words){0}, &proof,
                    &(struct error){0});
    proof_free(&proof);
    json_decref(manifest);
}

static void rebuild(struct bytes steps)
{
    char directory[] = "/tmp/mcpsift-fuzz-XXXXXX";
    struct bundle bundle = {.directory = mkdtemp(directory)};
    struct buffer report = {0};
    enum status status;

    if (!bundle.directory ||
        !file_replace(bundle_path(&bundle, BUNDLE_STEPS), steps, 0600, &(struct error){0}))
        abort();

    for (const char *const *format = report_formats; *format; format++)
        bundle_build_report(&bundle, &(struct report_options){.format = *format}, &report, &status,
                            &(struct error){0});

    unlink(bundle_path(&bundle, BUNDLE_STEPS));
    rmdir(directory);
    buffer_free(&report);
    arena_free(&bundle.arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes rest = {(const char *)data, size};

    read_sums(bytes_cut(&rest, '\0'));
    read_manifest(bytes_cut(&rest, '\0'));
    if (rest.size)
        rebuild(rest);

    return 0;
}
