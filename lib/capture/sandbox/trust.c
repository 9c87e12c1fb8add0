#include "capture/sandbox/trust.h"

#include <stdlib.h>

#include "base/file.h"
#include "capture/process/program.h"
#include "capture/sandbox/layouts.h"

const char *const trust_variables[] = {
    "SSL_CERT_FILE",       /* OpenSSL, and so Python and Ruby; httpx, Go and rustls */
    "NODE_EXTRA_CA_CERTS", /* Node and Bun */
    "DENO_CERT",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "AWS_CA_BUNDLE",
    "HTTPLIB2_CA_CERTS",
    "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
    NULL,
};

/* Where a directory that the sandbox shows may have a Python's modules. */
#define MODULES                                                                                    \
    "{,*/,{,lib/,local/lib/,{*,.[!.]*,.local/share/{uv/tools,pipx/venvs}/*}/lib/}python3*/"        \
    "*-packages/}"

static const char *const bundle_patterns[] = {
    "{ca-certificates.crt,ca-bundle.crt,cacert.pem,cert.pem,extracted/pem/tls-ca-bundle.pem}",
    MODULES "{certifi,pip/_vendor/certifi}/cacert.pem",
};

void trust_find_bundles(struct arena *arena, const char *directory, struct words *bundles)
{
    /* In any other directory, such a name may be the user's own certificate. */
    bool is_store = program_is_within(directory, "/etc") || bytes_ends(bytes_of(directory), "/ssl");

    for (size_t which = is_store ? 0 : 1; which < COUNT_OF(bundle_patterns); which++) {
        struct words found = layout_matches(arena, directory, bundle_patterns[which]);

        for (size_t index = 0; index < found.count; index++) {
            const char *real = program_real_path(arena, found.items[index]);

            if (program_is_within(real, directory) && file_is_regular(real) &&
                !words_have(bundles, real))
                words_add(bundles, real);
        }
        free(found.items);
    }
}
