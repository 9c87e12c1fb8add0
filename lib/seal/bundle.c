#include "seal/bundle.h"

#include <openssl/pem.h>

#include "base/ascii.h"
#include "base/file.h"
#include "base/memory.h"
#include "mcpsift/pipeline.h"
#include "report/model.h"
#include "report/render.h"

enum {
    DIGEST_DIGITS = 2 * SHA256_DIGEST_LENGTH,
    CHUNK_SIZE = 32 << 10,
};

const char *bundle_path(struct bundle *bundle, const char *name)
{
    return arena_printf(&bundle->arena, "%s/%s", bundle->directory, name).data;
}

const char *bundle_report_name(struct bundle *bundle, const char *format)
{
    return arena_printf(&bundle->arena, "report.%s", strcmp(format, "text") == 0 ? "txt" : format)
        .data;
}

const char *bundle_result_name(enum status result)
{
    static const char *const names[] = {
        [STATUS_CLEAN] = "nothing to review",
        [STATUS_REVIEW] = "something to review",
        [STATUS_INCONCLUSIVE] = "inconclusive",
    };

    return names[result];
}

bool bundle_digest_file(const char *path, struct digest *digest, struct error *error)
{
    FILE *file = fopen(path, "rb");
    char chunk[CHUNK_SIZE];
    struct hasher hasher;

    if (!file)
        return error_set_system(error, "%s", path);

    hasher_begin(&hasher);
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, file)) > 0;)
        hasher_add(&hasher, (struct bytes){chunk, size});
    *digest = hasher_end(&hasher);

    bool read = !ferror(file) || error_set_system(error, "%s", path);

    fclose(file);
    return read;
}

bool bundle_parse_sums(struct bytes text, struct table *sums)
{
    while (text.size) {
        struct bytes name = bytes_cut(&text, '\n');
        struct bytes digest = bytes_cut(&name, ' ');

        if (digest.size != DIGEST_DIGITS || !bytes_has_only(digest, DIGITS "abcdef") ||
            !bytes_skip(&name, "*") || bytes_starts(name, ".") || !name.size ||
            !bytes_has_only(name, LOWER_CASE DIGITS ".-_") || table_find(sums, name))
            return false;

        table_put(sums, name)->value = (void *)digest.data;
    }

    return true;
}

bool bundle_read_steps(struct bundle *bundle, struct sink *sink, struct error *error)
{
    const char *steps = bundle_path(bundle, BUNDLE_STEPS);

    return pipeline_run(&(struct options){0}, &(struct words){&steps, 1, 1}, 0, sink, error) !=
           STATUS_TROUBLE;
}

bool bundle_build_report(struct bundle *bundle, const struct report_options *options,
                         struct buffer *out, enum status *status, struct error *error)
{
    json_t *document = NULL;

    buffer_clear(out);
    if (bundle_read_steps(bundle, report_model_new(report_lists_folded(options), &document),
                          error)) {
        report_render(out, document, options);
        *status = report_status(document);
    }

    json_decref(document);
    return !error_is_set(error);
}

/* Signatures */

enum {
    KEY_FILE_LIMIT = 64 << 10,
    SIGNATURE_SIZE = 64,
};

typedef EVP_PKEY *key_reader(BIO *, EVP_PKEY **, pem_password_cb *, void *);

static EVP_PKEY *load_key(const char *path, key_reader *read_key, const char *advice,
                          struct error *error)
{
    struct buffer text = {0};
    EVP_PKEY *key = NULL;

    if (file_read(path, KEY_FILE_LIMIT, &text, error)) {
        BIO *input = memory_require(BIO_new_mem_buf(buffer_string(&text), (int)text.size));

        key = read_key(input, NULL, NULL, NULL);
        BIO_free(input);
        OPENSSL_cleanse(text.data, text.size);
    }

    buffer_free(&text);
    if (key && EVP_PKEY_id(key) == EVP_PKEY_ED25519)
        return key;

    EVP_PKEY_free(key);
    error_set(error, "%s: not an Ed25519 %s", path, advice);
    return NULL;
}

EVP_PKEY *signature_load_private_key(const char *path, struct error *error)
{
    return load_key(path, PEM_read_bio_PrivateKey,
                    "private key in PEM form, or its passphrase was wrong; make one with "
                    "`openssl genpkey -algorithm ed25519 -out key.pem`",
                    error);
}

EVP_PKEY *signature_load_public_key(const char *path, struct error *error)
{
    return load_key(path, PEM_read_bio_PUBKEY,
                    "public key in PEM form; the signer gets it with "
                    "`openssl pkey -in key.pem -pubout`",
                    error);
}

struct digest signature_fingerprint(EVP_PKEY *key)
{
    unsigned char *encoded = NULL;
    int size = i2d_PUBKEY(key, &encoded);
    struct digest digest = digest_of((struct bytes){memory_require(encoded), (size_t)size});

    OPENSSL_free(encoded);
    return digest;
}

bool signature_make(EVP_PKEY *key, struct bytes message, struct buffer *signature,
                    struct error *error)
{
    EVP_MD_CTX *context = memory_require(EVP_MD_CTX_new());
    size_t size = SIGNATURE_SIZE;

    buffer_clear(signature);

    bool made = EVP_DigestSignInit(context, NULL, NULL, NULL, key) == 1 &&
                EVP_DigestSign(context, (unsigned char *)buffer_reserve(signature, size), &size,
                               (const unsigned char *)message.data, message.size) == 1;

    signature->size = made ? size : 0;
    EVP_MD_CTX_free(context);
    return made || error_set(error, "OpenSSL could not sign with this key");
}

bool signature_holds(EVP_PKEY *key, struct bytes message, struct bytes signature)
{
    EVP_MD_CTX *context = memory_require(EVP_MD_CTX_new());
    bool holds = EVP_DigestVerifyInit(context, NULL, NULL, NULL, key) == 1 &&
                 EVP_DigestVerify(context, (const unsigned char *)signature.data, signature.size,
                                  (const unsigned char *)message.data, message.size) == 1;

    EVP_MD_CTX_free(context);
    return holds;
}
