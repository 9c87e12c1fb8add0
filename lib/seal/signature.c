#include "seal/signature.h"

#include <openssl/pem.h>

#include "base/file.h"
#include "base/memory.h"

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
