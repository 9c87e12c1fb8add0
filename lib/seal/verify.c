/* Nothing in a bundle is parsed before the signature and its digest are known to hold. */
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/escape.h"
#include "base/file.h"
#include "mcpsift/seal.h"
#include "seal/bundle.h"
#include "seal/evidence.h"
#include "seal/verifier.h"

/* The proof */

enum {
    LINE_LIMIT = 1024,
};

static const char *const headings[] = {"Failed", "Proved", "Not proved"};

void proof_add(struct proof *proof, enum proof_part part, const char *format, ...)
{
    struct buffer *section = &proof->sections[part];
    char line[LINE_LIMIT];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);

    buffer_add_string(section, "  ");
    escape_terminal(section, bytes_of(line));
    buffer_add_byte(section, '\n');
}

static void proof_write(struct buffer *out, const struct proof *proof)
{
    if (proof_failed(proof))
        buffer_add_string(out, "NOT VERIFIED\n");
    else
        buffer_add_string(out, proof->is_partial ? "VERIFIED IN PART\n" : "VERIFIED\n");

    for (size_t part = 0; part < PROOF_COUNT; part++) {
        if (proof->sections[part].size == 0)
            continue;

        buffer_printf(out, "\n%s\n", headings[part]);
        buffer_add(out, buffer_bytes(&proof->sections[part]));
    }
}

void proof_free(struct proof *proof)
{
    for (size_t part = 0; part < PROOF_COUNT; part++)
        buffer_free(&proof->sections[part]);
}

/* That the reports and the manifest are what the steps give */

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
        proof_add(&verifier->proof, PROOF_FAILED, "%s cannot be rebuilt: %s", name, cause.message);
    else if (!verifier_lists(verifier, name, &digest))
        proof_add(&verifier->proof, PROOF_FAILED, "%s is not what " BUNDLE_STEPS " gives.", name);
    else if (!bytes_is(tree_get_text(verifier->manifest, "result"), bundle_result_name(result)))
        proof_add(&verifier->proof, PROOF_FAILED,
                  BUNDLE_MANIFEST " does not give the result of %s, which is \"%s\".", name,
                  bundle_result_name(result));
    else
        proof_add(&verifier->proof, PROOF_PROVED,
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
            proof_add(&verifier->proof, PROOF_FAILED, "%s is no part of a bundle.",
                      entry->key.data);
        reports += *format != NULL;
    }

    if (reports == 0)
        proof_add(&verifier->proof, PROOF_FAILED, "The bundle holds no report.");
}

/* Recordings are checked against the manifest, so it must list those that the report cites. */
static void check_listed_recordings(struct verifier *verifier)
{
    struct extract extract;

    extract_begin(&extract, true, NULL);
    if (bundle_read_steps(&verifier->bundle, &extract.sink, verifier->error) &&
        !json_equal(extract.recordings, json_object_get(verifier->manifest, "recordings")))
        proof_add(&verifier->proof, PROOF_FAILED,
                  BUNDLE_MANIFEST " lists other recordings than " BUNDLE_STEPS " does.");

    extract_free(&extract);
}

/* That the reports and the manifest are what the steps give. */
static void rebuild_check(struct verifier *verifier)
{
    rebuild_reports(verifier);
    if (!proof_failed(&verifier->proof))
        check_listed_recordings(verifier);
}

/* That the files are the signed ones */

enum {
    SUMS_LIMIT = 1 << 20,
    MANIFEST_LIMIT = 64 << 20,
};

/* A link could lead out of the bundle, and a pipe could be read for ever. */
static bool is_plain_file(struct verifier *verifier, const char *name)
{
    struct stat status;
    bool exists = lstat(bundle_path(&verifier->bundle, name), &status) == 0;

    if (exists && S_ISREG(status.st_mode))
        return true;

    proof_add(&verifier->proof, PROOF_FAILED, "%s is %s.", name,
              exists ? "not a plain file" : "missing");
    return false;
}

static bool read_file(struct verifier *verifier, const char *name, size_t limit, struct buffer *out)
{
    struct error cause = {0};

    if (!is_plain_file(verifier, name))
        return false;

    if (!file_read(bundle_path(&verifier->bundle, name), limit, out, &cause))
        proof_add(&verifier->proof, PROOF_FAILED, "%s", cause.message);

    return !error_is_set(&cause);
}

/* The verifier's table of sums points into `text`. */
static bool check_signature(struct verifier *verifier, EVP_PKEY *key, struct buffer *text)
{
    struct proof *proof = &verifier->proof;
    struct buffer signature = {0};
    bool present = read_file(verifier, BUNDLE_SUMS, SUMS_LIMIT, text) &&
                   read_file(verifier, BUNDLE_SIGNATURE, SUMS_LIMIT, &signature);
    struct bytes sums = buffer_bytes(text);

    if (present && !signature_holds(key, sums, buffer_bytes(&signature)))
        proof_add(proof, PROOF_FAILED,
                  BUNDLE_SIGNATURE " is not this key's signature of " BUNDLE_SUMS
                                   ": one of the two was changed, or another key signed.");
    else if (present && !(bundle_parse_sums(sums, &verifier->sums) &&
                          table_find(&verifier->sums, BYTES(BUNDLE_MANIFEST))))
        proof_add(proof, PROOF_FAILED, BUNDLE_SUMS " is signed, but lists no mcpsift bundle.");
    else if (present)
        proof_add(proof, PROOF_PROVED, BUNDLE_SUMS " was signed with the key %s.",
                  signature_fingerprint(key).hex);

    buffer_free(&signature);
    return !proof_failed(proof);
}

static bool check_files(struct verifier *verifier, const struct words *names)
{
    struct proof *proof = &verifier->proof;

    TABLE_EACH (entry, &verifier->sums) {
        const char *name = entry->key.data;
        struct digest digest;

        if (is_plain_file(verifier, name) &&
            bundle_digest_file(bundle_path(&verifier->bundle, name), &digest, verifier->error) &&
            !verifier_lists(verifier, name, &digest))
            proof_add(proof, PROOF_FAILED, "%s was changed.", name);
    }

    for (size_t index = 0; index < names->count; index++) {
        struct bytes name = bytes_of(names->items[index]);

        if (!table_find(&verifier->sums, name) && !bytes_is(name, BUNDLE_SUMS) &&
            !bytes_is(name, BUNDLE_SIGNATURE))
            proof_add(proof, PROOF_FAILED, "%s was added.", name.data);
    }

    if (proof_failed(proof) || error_is_set(verifier->error))
        return false;

    proof_add(proof, PROOF_PROVED, "The %zu files that it lists are unchanged, and none was added.",
              verifier->sums.count);
    return true;
}

static bool read_manifest(struct verifier *verifier)
{
    struct buffer text = {0};

    if (read_file(verifier, BUNDLE_MANIFEST, MANIFEST_LIMIT, &text)) {
        verifier->manifest = tree_parse(buffer_bytes(&text));
        if (!json_is_integer(json_object_get(verifier->manifest, "mcpsift_bundle")))
            proof_add(&verifier->proof, PROOF_FAILED,
                      BUNDLE_MANIFEST " is signed, but describes no mcpsift bundle.");
    }

    buffer_free(&text);
    return !proof_failed(&verifier->proof);
}

static bool is_of_this_version(const json_t *manifest)
{
    return json_integer_value(json_object_get(manifest, "mcpsift_bundle")) == BUNDLE_VERSION &&
           bytes_is(tree_get_text(manifest, "mcpsift"), MCPSIFT_VERSION);
}

static void check_contents(struct verifier *verifier, const struct verify_options *verify)
{
    struct proof *proof = &verifier->proof;

    proof->is_partial = !is_of_this_version(verifier->manifest);
    if (proof->is_partial)
        proof_add(proof, PROOF_UNPROVED,
                  "That the report is what the steps give: the rebuild was skipped, since the "
                  "bundle names mcpsift %.*s and this is " MCPSIFT_VERSION ".",
                  BYTES_PRINTF(tree_get_text(verifier->manifest, "mcpsift")));
    else
        rebuild_check(verifier);

    originals_check(json_object_get(verifier->manifest, "recordings"), &verify->recordings, proof,
                    verifier->error);

    if (verify->replay && !proof->is_partial && !proof_failed(proof))
        replay_check(verifier, verify->options, &verify->recordings);
    else
        proof_add(proof, PROOF_UNPROVED,
                  "That the steps and their verdicts follow from the recordings%s.",
                  verify->replay || proof->is_partial ? "" : ": --replay checks that");

    if (table_find(&verifier->sums, BYTES(BUNDLE_POLICY)))
        proof_add(proof, PROOF_UNPROVED,
                  "That " BUNDLE_POLICY
                  " is fair: the signer chose it, and it can excuse an effect.");

    proof_add(
        proof, PROOF_UNPROVED,
        "That the recordings are true and complete, when they were made, or whose key this is.");
}

enum status seal_verify(const struct verify_options *verify, FILE *out, struct error *error)
{
    struct verifier verifier = {.bundle = {.directory = verify->bundle}, .error = error};
    EVP_PKEY *key = signature_load_public_key(verify->key, error);
    struct words names = {0};
    struct buffer sums = {0};
    struct buffer text = {0};

    if (key && file_list(verify->bundle, &verifier.bundle.arena, &names, error) &&
        check_signature(&verifier, key, &sums) && check_files(&verifier, &names) &&
        read_manifest(&verifier))
        check_contents(&verifier, verify);
    else
        proof_add(&verifier.proof, PROOF_UNPROVED, "Anything else: the checks stopped here.");

    proof_write(&text, &verifier.proof);

    enum status status = proof_failed(&verifier.proof) ? STATUS_REVIEW : STATUS_CLEAN;

    if (error_is_set(error) || !file_print(out, buffer_bytes(&text), error))
        status = STATUS_TROUBLE;

    json_decref(verifier.manifest);
    table_free(&verifier.sums, NULL);
    proof_free(&verifier.proof);
    arena_free(&verifier.bundle.arena);
    buffer_free(&text);
    buffer_free(&sums);
    free(names.items);
    EVP_PKEY_free(key);
    return status;
}
