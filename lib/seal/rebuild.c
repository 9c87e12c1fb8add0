#include "seal/extract.h"
#include "seal/verifier.h"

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

void rebuild_check(struct verifier *verifier)
{
    rebuild_reports(verifier);
    if (!proof_failed(&verifier->proof))
        check_listed_recordings(verifier);
}
