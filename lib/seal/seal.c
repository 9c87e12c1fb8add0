#include "mcpsift/seal.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/file.h"
#include "seal/bundle.h"
#include "seal/evidence.h"

enum {
    FILE_MODE = 0644,
    DIRECTORY_MODE = 0777,
    CHUNK_SIZE = 64 << 10,
};

struct sealer {
    const struct seal_options *seal;
    const struct options *options;
    EVP_PKEY *key;
    struct error *error;

    struct bundle draft; /* renamed when it is whole */
    FILE *steps;         /* it has no name, so nothing is left if we are killed while reading */
    struct public_policy policy;
    struct extract extract;
    json_t *formats;
    enum status result;
    struct buffer text;
};

static bool write_file(struct sealer *sealer, const char *name, const struct buffer *contents)
{
    return file_replace(bundle_path(&sealer->draft, name), buffer_bytes(contents), FILE_MODE,
                        sealer->error);
}

static bool read_recordings(struct sealer *sealer, const struct words *operands)
{
    const char *path = sealer->draft.directory;

    sealer->steps = fopen(path, "w+x");
    if (!sealer->steps || unlink(path) != 0)
        return error_set_system(sealer->error, "cannot make %s", sealer->seal->bundle);

    extract_begin(&sealer->extract, sealer->seal->with_results,
                  writer_new(sealer->steps, false, sealer->error));
    return evidence_make(sealer->options, operands, &sealer->extract.sink, &sealer->policy,
                         sealer->error);
}

static bool write_steps(struct sealer *sealer)
{
    const char *path = bundle_path(&sealer->draft, BUNDLE_STEPS);
    FILE *file = fseek(sealer->steps, 0, SEEK_SET) == 0 ? fopen(path, "w") : NULL;
    char chunk[CHUNK_SIZE];

    if (!file)
        return error_set_system(sealer->error, "%s", path);

    for (size_t size; (size = fread(chunk, 1, sizeof chunk, sealer->steps)) > 0;)
        fwrite(chunk, 1, size, file);

    bool has_failed = ferror(sealer->steps) || ferror(file);

    if (fclose(file) != 0 || has_failed)
        error_set_system(sealer->error, "%s", path);

    return !error_is_set(sealer->error);
}

static bool write_report(struct sealer *sealer, const char *format)
{
    const struct report_options options = {.format = format, .all = sealer->seal->all};

    json_array_append_new(sealer->formats, json_string(format));
    return bundle_build_report(&sealer->draft, &options, &sealer->text, &sealer->result,
                               sealer->error) &&
           write_file(sealer, bundle_report_name(&sealer->draft, format), &sealer->text);
}

static bool write_reports(struct sealer *sealer)
{
    const struct words *wanted = &sealer->seal->formats;

    if (wanted->count == 0)
        return write_report(sealer, "md") && write_report(sealer, "json");

    for (const char *const *format = report_formats; *format; format++) {
        if (words_have(wanted, *format) && !write_report(sealer, *format))
            return false;
    }

    return true;
}

static bool write_policy(struct sealer *sealer)
{
    return !sealer->options->context.policy ||
           write_file(sealer, BUNDLE_POLICY, &sealer->policy.text);
}

static bool write_manifest(struct sealer *sealer)
{
    json_t *recipe = recipe_write(sealer->formats, sealer->seal->all, sealer->seal->with_results,
                                  sealer->options, &sealer->extract);
    json_t *manifest =
        json_pack("{s:i, s:s, s:s, s:s, s:o, s:O}", "mcpsift_bundle", BUNDLE_VERSION, "mcpsift",
                  MCPSIFT_VERSION, "key", signature_fingerprint(sealer->key).hex, "result",
                  bundle_result_name(sealer->result), "options", recipe, "recordings",
                  sealer->extract.recordings);

    if (sealer->policy.is_redacted)
        json_object_set_new(recipe, "policy_redacted", json_true());

    buffer_clear(&sealer->text);
    tree_write(&sealer->text, manifest, 2);
    buffer_add_byte(&sealer->text, '\n');
    json_decref(manifest);
    return write_file(sealer, BUNDLE_MANIFEST, &sealer->text);
}

static bool write_signed_sums(struct sealer *sealer)
{
    struct words names = {0};
    struct buffer signature = {0};
    struct digest digest;
    bool listed = file_list(sealer->draft.directory, &sealer->draft.arena, &names, sealer->error);

    buffer_clear(&sealer->text);
    for (size_t index = 0; listed && index < names.count; index++) {
        listed = bundle_digest_file(bundle_path(&sealer->draft, names.items[index]), &digest,
                                    sealer->error);
        if (listed)
            buffer_printf(&sealer->text, "%s *%s\n", digest.hex, names.items[index]);
    }

    bool written =
        listed && write_file(sealer, BUNDLE_SUMS, &sealer->text) &&
        signature_make(sealer->key, buffer_bytes(&sealer->text), &signature, sealer->error) &&
        write_file(sealer, BUNDLE_SIGNATURE, &signature);

    buffer_free(&signature);
    free(names.items);
    return written;
}

static void discard(struct bundle *draft)
{
    struct words names = {0};

    file_list(draft->directory, &draft->arena, &names, &(struct error){0});
    for (size_t index = 0; index < names.count; index++)
        unlink(bundle_path(draft, names.items[index]));

    rmdir(draft->directory);
    free(names.items);
}

static void write_draft(struct sealer *sealer)
{
    if (mkdir(sealer->draft.directory, DIRECTORY_MODE) != 0) {
        error_set_system(sealer->error, "cannot make %s", sealer->seal->bundle);
        return;
    }

    if (write_steps(sealer) && write_reports(sealer) && write_policy(sealer) &&
        write_manifest(sealer) && write_signed_sums(sealer) &&
        rename(sealer->draft.directory, sealer->seal->bundle) != 0)
        error_set_system(sealer->error, "%s must be a new or empty directory",
                         sealer->seal->bundle);
    if (error_is_set(sealer->error))
        discard(&sealer->draft);
}

static bool write_bundle(struct sealer *sealer, const struct words *operands)
{
    struct bytes name = bytes_of(sealer->seal->bundle);

    while (name.size > 1 && bytes_ends(name, "/"))
        name.size--;

    sealer->draft.directory =
        arena_printf(&sealer->draft.arena, "%.*s.part%ld", BYTES_PRINTF(name), (long)getpid()).data;
    if (!read_recordings(sealer, operands))
        return false;

    /* From here on, a signal waits until the draft is the bundle, or is gone. */
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    write_draft(sealer);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return !error_is_set(sealer->error);
}

bool seal_write(const struct seal_options *seal, const struct options *options,
                const struct words *operands, FILE *out, struct error *error)
{
    struct sealer sealer = {.seal = seal, .options = options, .error = error};

    sealer.formats = json_array();
    sealer.key = signature_load_private_key(seal->key, error);

    if (sealer.key && write_bundle(&sealer, operands)) {
        buffer_set(&sealer.text, BYTES("Sealed "));
        escape_terminal(&sealer.text, bytes_of(seal->bundle));
        buffer_printf(&sealer.text, " (%s) with the key\n%s\n", bundle_result_name(sealer.result),
                      signature_fingerprint(sealer.key).hex);
        file_print(out, buffer_bytes(&sealer.text), error);
    }

    if (sealer.steps)
        fclose(sealer.steps);
    buffer_free(&sealer.policy.text);
    EVP_PKEY_free(sealer.key);
    json_decref(sealer.formats);
    extract_free(&sealer.extract);
    arena_free(&sealer.draft.arena);
    buffer_free(&sealer.text);
    return !error_is_set(error);
}
