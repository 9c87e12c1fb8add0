/* What `seal` and `verify` share: the files of a bundle, their digests, and its reports. */
#ifndef SEAL_BUNDLE_H
#define SEAL_BUNDLE_H

#include <openssl/evp.h>

#include "base/arena.h"
#include "base/digest.h"
#include "base/table.h"
#include "mcpsift/report.h"

#define BUNDLE_SUMS "SHA256SUMS"
#define BUNDLE_SIGNATURE "SHA256SUMS.sig"
#define BUNDLE_MANIFEST "bundle.json"
#define BUNDLE_STEPS "steps.jsonl"
#define BUNDLE_POLICY "policy.json"

enum {
    BUNDLE_VERSION = 1,
};

/* A zeroed struct with `directory` set is ready. */
struct bundle {
    const char *directory;
    struct arena arena;
};

/* Both last as long as the bundle's arena. */
const char *bundle_path(struct bundle *bundle, const char *name);
const char *bundle_report_name(struct bundle *bundle, const char *format);

/* How the manifest spells a report's exit status. */
const char *bundle_result_name(enum status result);

/* Reads a file of any size. */
bool bundle_digest_file(const char *path, struct digest *digest, struct error *error);

/*
 * Fills `sums` with each name in the text of SHA256SUMS, and as its value the digits of its digest
 * in that text. False unless every line is "DIGEST *NAME" with a plain name that comes once.
 */
bool bundle_parse_sums(struct bytes text, struct table *sums);

/* Passes the bundle's steps to `sink` as they are, and closes it. */
bool bundle_read_steps(struct bundle *bundle, struct sink *sink, struct error *error);

/* Replaces `out` with the report that the bundle's steps give, and nothing else has a part in. */
bool bundle_build_report(struct bundle *bundle, const struct report_options *options,
                         struct buffer *out, enum status *status, struct error *error);

/* Ed25519 keys in PEM form, and plain signatures that `openssl pkeyutl -rawin` can check. */

/* NULL with `error` set if the file holds no such key. Release it with EVP_PKEY_free. */
EVP_PKEY *signature_load_private_key(const char *path, struct error *error);
EVP_PKEY *signature_load_public_key(const char *path, struct error *error);

/* The SHA-256 of the public key in DER form. */
struct digest signature_fingerprint(EVP_PKEY *key);

/* Replaces `signature`. */
bool signature_make(EVP_PKEY *key, struct bytes message, struct buffer *signature,
                    struct error *error);

bool signature_holds(EVP_PKEY *key, struct bytes message, struct bytes signature);

#endif
