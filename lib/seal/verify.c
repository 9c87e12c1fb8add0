/* Nothing in a bundle is parsed before the signature and its digest are known to hold. */
#include "mcpsift/seal.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/memory.h"
#include "seal/bundle.h"
#include "seal/originals.h"
#include "seal/signature.h"

enum {
    SUMS_LIMIT = 1 << 20,
    MANIFEST_LIMIT = 64 << 20,
};

struct verifier {
    struct bundle bundle;
    EVP_PKEY *key;
    struct proof proof;
    struct error *error;

    struct words names;
    struct buffer sums_text;
    struct table sums;
    json_t *manifest;
};

/* A link could lead out of the bundle, and a pipe could be read for ever. */
static bool is_plain_file(struct verifier *verifier, const char *name)
{
    struct stat status;
    bool exists = lstat(bundle_path(&verifier->bundle, name), &status) == 0;

    if (exists && S_ISREG(status.st_mode))
        return true;

    proof_add(&verifier->proof, STANDING_FAILED, "%s is %s.", name,
              exists ? "not a plain file" : "missing");
    return false;
}

static bool read_file(struct verifier *verifier, const char *name, size_t limit, struct buffer *out)
{
    struct error cause = {0};

    if (!is_plain_file(verifier, name))
        return false;

    if (!file_read(bundle_path(&verifier->bundle, name), limit, out, &cause))
        proof_add(&verifier->proof, STANDING_FAILED, "%s", cause.message);

    return !error_is_set(&cause);
}

static bool check_signature(struct verifier *verifier)
{
    struct proof *proof = &verifier->proof;
    struct buffer signature = {0};
    bool present = read_file(verifier, BUNDLE_SUMS, SUMS_LIMIT, &verifier->sums_text) &&
                   read_file(verifier, BUNDLE_SIGNATURE, SUMS_LIMIT, &signature);
    struct bytes sums = buffer_bytes(&verifier->sums_text);

    if (present && !signature_holds(verifier->key, sums, buffer_bytes(&signature)))
        proof_add(proof, STANDING_FAILED,
                  BUNDLE_SIGNATURE " is not this key's signature of " BUNDLE_SUMS
                                   ": one of the two was changed, or another key signed.");
    else if (present && !(bundle_parse_sums(sums, &verifier->sums) &&
                          table_find(&verifier->sums, BYTES(BUNDLE_MANIFEST))))
        proof_add(proof, STANDING_FAILED, BUNDLE_SUMS " is signed, but lists no mcpsift bundle.");
    else if (present)
        proof_add(proof, STANDING_PROVED, BUNDLE_SUMS " was signed with the key %s.",
                  signature_fingerprint(verifier->key).hex);

    buffer_free(&signature);
    return !proof_failed(proof);
}

static bool is_sealed_as(const struct verifier *verifier, const char *name,
                         const struct digest *digest)
{
    const char *sealed = table_get(&verifier->sums, bytes_of(name));

    return sealed && memcmp(sealed, digest->hex, strlen(digest->hex)) == 0;
}

static bool check_files(struct verifier *verifier)
{
    struct proof *proof = &verifier->proof;

    TABLE_EACH (entry, &verifier->sums) {
        const char *name = entry->key.data;
        struct digest digest;

        if (is_plain_file(verifier, name) &&
            bundle_digest_file(bundle_path(&verifier->bundle, name), &digest, verifier->error) &&
            !is_sealed_as(verifier, name, &digest))
            proof_add(proof, STANDING_FAILED, "%s was changed.", name);
    }

    for (size_t index = 0; index < verifier->names.count; index++) {
        struct bytes name = bytes_of(verifier->names.items[index]);

        if (!table_find(&verifier->sums, name) && !bytes_is(name, BUNDLE_SUMS) &&
            !bytes_is(name, BUNDLE_SIGNATURE))
            proof_add(proof, STANDING_FAILED, "%s was added.", name.data);
    }

    if (proof_failed(proof) || error_is_set(verifier->error))
        return false;

    proof_add(proof, STANDING_PROVED,
              "The %zu files that it lists are unchanged, and none was added.",
              verifier->sums.count);
    return true;
}

static bool read_manifest(struct verifier *verifier)
{
    struct buffer text = {0};

    if (read_file(verifier, BUNDLE_MANIFEST, MANIFEST_LIMIT, &text)) {
        verifier->manifest = tree_parse(buffer_bytes(&text));
        if (!json_is_integer(json_object_get(verifier->manifest, "mcpsift_bundle")))
            proof_add(&verifier->proof, STANDING_FAILED,
                      BUNDLE_MANIFEST " is signed, but describes no mcpsift bundle.");
    }

    buffer_free(&text);
    return !proof_failed(&verifier->proof);
}

static void rebuild_report(struct verifier *verifier, const char *name, const char *format)
{
    const json_t *sealed_options = json_object_get(verifier->manifest, "options");
    const struct report_options options = {
        .format = format,
        .all = json_is_true(json_object_get(sealed_options, "all")),
    };
    struct buffer report = {0};
    struct error cause = {0};
    enum status result;

    bundle_build_report(&verifier->bundle, &options, &report, &result, &cause);

    struct digest digest = digest_of(buffer_bytes(&report));

    if (error_is_set(&cause))
        proof_add(&verifier->proof, STANDING_FAILED, "%s cannot be rebuilt: %s", name,
                  cause.message);
    else if (!is_sealed_as(verifier, name, &digest))
        proof_add(&verifier->proof, STANDING_FAILED, "%s is not what " BUNDLE_STEPS " gives.",
                  name);
    else
        proof_add(&verifier->proof, STANDING_PROVED,
                  "%s is what " BUNDLE_STEPS " gives, byte for byte.", name);

    buffer_free(&report);
}

/* Every file is accounted for, so that a report which is not rebuilt cannot pass for one. */
static void rebuild_reports(struct verifier *verifier)
{
    static const char *const evidence[] = {BUNDLE_MANIFEST, BUNDLE_STEPS, BUNDLE_POLICY, NULL};
    size_t reports = 0;

    TABLE_EACH (entry, &verifier->sums) {
        const char *const *format = report_formats;

        while (*format && !bytes_is(entry->key, bundle_report_name(&verifier->bundle, *format)))
            format++;

        if (*format)
            rebuild_report(verifier, entry->key.data, *format);
        else if (!bytes_among(entry->key, evidence))
            proof_add(&verifier->proof, STANDING_FAILED, "%s is no part of a bundle.",
                      entry->key.data);
        reports += *format != NULL;
    }

    if (reports == 0)
        proof_add(&verifier->proof, STANDING_FAILED, "The bundle holds no report.");
}

static void check_reports(struct verifier *verifier)
{
    struct bytes version = tree_get_text(verifier->manifest, "mcpsift");
    json_int_t layout = json_integer_value(json_object_get(verifier->manifest, "mcpsift_bundle"));

    if (layout == BUNDLE_VERSION && bytes_is(version, MCPSIFT_VERSION))
        rebuild_reports(verifier);
    else
        proof_add(&verifier->proof, STANDING_UNPROVED,
                  "That the report is what the steps give: the rebuild was skipped, since the "
                  "bundle names mcpsift %.*s and this is " MCPSIFT_VERSION ".",
                  BYTES_PRINTF(version));
}

static void check_bundle(struct verifier *verifier, const struct words *recordings)
{
    struct proof *proof = &verifier->proof;

    if (!check_signature(verifier) || !check_files(verifier) || !read_manifest(verifier)) {
        proof_add(proof, STANDING_UNPROVED, "Anything else: the checks stopped here.");
        return;
    }

    check_reports(verifier);
    originals_check(json_object_get(verifier->manifest, "recordings"), recordings, proof,
                    verifier->error);

    proof_add(proof, STANDING_UNPROVED,
              "That the steps and their verdicts follow from the recordings: the signer says so.");
    proof_add(
        proof, STANDING_UNPROVED,
        "That the recordings are true and complete, when they were made, or whose key this is.");
}

enum status seal_verify(const char *bundle, const char *key, const struct words *recordings,
                        FILE *out, struct error *error)
{
    struct verifier verifier = {.bundle = {.directory = bundle}, .error = error};
    struct buffer text = {0};

    verifier.key = signature_load_public_key(key, error);
    if (verifier.key && file_list(bundle, &verifier.bundle.arena, &verifier.names, error))
        check_bundle(&verifier, recordings);

    proof_write(&text, &verifier.proof);

    enum status status = proof_failed(&verifier.proof) ? STATUS_REVIEW : STATUS_CLEAN;

    if (error_is_set(error) || !file_print(out, buffer_bytes(&text), error))
        status = STATUS_TROUBLE;

    buffer_free(&text);
    json_decref(verifier.manifest);
    table_free(&verifier.sums, NULL);
    buffer_free(&verifier.sums_text);
    free(verifier.names.items);
    proof_free(&verifier.proof);
    arena_free(&verifier.bundle.arena);
    EVP_PKEY_free(verifier.key);
    return status;
}
