#include "capture/network/authority.h"

#ifdef HAVE_LIBSSL
#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <pthread.h>

#include "base/memory.h"
#include "base/table.h"

#define AUTHORITY_NAME "mcpsift stand-in"

enum {
    SECONDS_PER_DAY = 86400,
    VALID_DAYS = 30,
    SERIAL_BITS = 127,
    CERTIFICATES_KEPT = 256,
};

struct authority {
    EVP_PKEY *key;
    X509 *certificate;
    EVP_PKEY *host_key; /* for every host */
    SSL_CTX *context;

    pthread_mutex_t lock;
    struct table issued; /* certificates by host */
};

struct certificate_extension {
    int id;
    const char *value;
};

/* Python verifies strictly from 3.13 on, and then wants all of these. */
static const struct certificate_extension authority_extensions[] = {
    {NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
    {NID_key_usage, "critical,keyCertSign,cRLSign"},
    {NID_subject_key_identifier, "hash"},
    {0},
};

static const struct certificate_extension host_extensions[] = {
    {NID_basic_constraints, "critical,CA:FALSE"},
    {NID_key_usage, "critical,digitalSignature"},
    {NID_ext_key_usage, "serverAuth"},
    {NID_subject_key_identifier, "hash"},
    {NID_authority_key_identifier, "keyid"},
    {0},
};

/* Without an issuer it is its own. The caller signs it. */
static X509 *draft(const char *name, EVP_PKEY *key, X509 *issuer,
                   const struct certificate_extension *extensions)
{
    X509 *certificate = memory_require(X509_new());
    BIGNUM *serial = memory_require(BN_new());
    X509V3_CTX context;

    issuer = issuer ? issuer : certificate;
    BN_rand(serial, SERIAL_BITS, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY);
    BN_to_ASN1_INTEGER(serial, X509_get_serialNumber(certificate));
    BN_free(serial);

    X509_set_version(certificate, X509_VERSION_3);
    X509_gmtime_adj(X509_getm_notBefore(certificate), -SECONDS_PER_DAY);
    X509_gmtime_adj(X509_getm_notAfter(certificate), (long)VALID_DAYS * SECONDS_PER_DAY);
    X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "O", MBSTRING_ASC,
                               (const unsigned char *)name, -1, -1, 0);
    X509_set_issuer_name(certificate, X509_get_subject_name(issuer));
    X509_set_pubkey(certificate, key);

    X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);
    for (; extensions->id; extensions++) {
        X509_EXTENSION *extension =
            memory_require(X509V3_EXT_conf_nid(NULL, &context, extensions->id, extensions->value));

        X509_add_ext(certificate, extension, -1);
        X509_EXTENSION_free(extension);
    }
    return certificate;
}

/* The client chooses the host, so it does not pass through OpenSSL's language for extensions. */
static void add_host(X509 *certificate, const char *host)
{
    GENERAL_NAMES *names = memory_require(GENERAL_NAMES_new());
    GENERAL_NAME *name = memory_require(GENERAL_NAME_new());
    ASN1_STRING *value = a2i_IPADDRESS(host);
    int type = value ? GEN_IPADD : GEN_DNS;

    if (!value) {
        value = memory_require(ASN1_IA5STRING_new());
        ASN1_STRING_set(value, host, -1);
    }
    GENERAL_NAME_set0_value(name, type, value);
    sk_GENERAL_NAME_push(names, name);
    X509_add1_ext_i2d(certificate, NID_subject_alt_name, names, 0, X509V3_ADD_DEFAULT);
    GENERAL_NAMES_free(names);
}

static X509 *certificate_for(struct authority *authority, const char *host)
{
    struct table *issued = &authority->issued;
    struct table_entry *entry = table_put(issued, bytes_of(host));

    if (entry->value)
        return entry->value;

    entry->value =
        draft(AUTHORITY_NAME " host", authority->host_key, authority->certificate, host_extensions);
    add_host(entry->value, host);
    X509_sign(entry->value, authority->key, EVP_sha256());

    if (issued->count > CERTIFICATES_KEPT)
        X509_free(table_remove(issued, issued->oldest));
    return entry->value;
}

static int choose_certificate(SSL *session, void *owner)
{
    struct authority *authority = owner;
    const char *asked = SSL_get_servername(session, TLSEXT_NAMETYPE_host_name);

    pthread_mutex_lock(&authority->lock);

    X509 *certificate = certificate_for(authority, asked ? asked : SSL_get_app_data(session));
    int chosen = SSL_use_cert_and_key(session, certificate, authority->host_key, NULL, 1);

    pthread_mutex_unlock(&authority->lock);
    return chosen;
}

/* A client that has no HTTP/1.1 gets its first choice, so that it sends its first bytes. */
static int choose_protocol(SSL *session, const unsigned char **chosen, unsigned char *size,
                           const unsigned char *offered, unsigned offered_size, void *unused)
{
    static const unsigned char ours[] = "\x08http/1.1";

    (void)session;
    (void)unused;
    SSL_select_next_proto((unsigned char **)chosen, size, ours, sizeof ours - 1, offered,
                          offered_size);
    return SSL_TLSEXT_ERR_OK;
}

struct authority *authority_new(struct error *error)
{
    struct authority *authority = memory_new(sizeof *authority);

    pthread_mutex_init(&authority->lock, NULL);
    authority->key = EVP_EC_gen("P-256");
    authority->host_key = EVP_EC_gen("P-256");
    authority->context = SSL_CTX_new(TLS_server_method());

    if (authority->key && authority->host_key && authority->context)
        authority->certificate = draft(AUTHORITY_NAME, authority->key, NULL, authority_extensions);

    if (!authority->certificate ||
        !X509_sign(authority->certificate, authority->key, EVP_sha256())) {
        error_set(error, "OpenSSL cannot make the stand-in's certificate: %s",
                  ERR_error_string(ERR_get_error(), (char[256]){0}));
        authority_free(authority);
        return NULL;
    }

    /* Nothing is resumed, so no session takes memory once its connection has gone. */
    SSL_CTX_set_session_cache_mode(authority->context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(authority->context, 0);
    SSL_CTX_set_options(authority->context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_cert_cb(authority->context, choose_certificate, authority);
    SSL_CTX_set_alpn_select_cb(authority->context, choose_protocol, NULL);
    return authority;
}

static void free_certificate(void *certificate)
{
    X509_free(certificate);
}

void authority_free(struct authority *authority)
{
    if (!authority)
        return;

    table_free(&authority->issued, free_certificate);
    SSL_CTX_free(authority->context);
    X509_free(authority->certificate);
    EVP_PKEY_free(authority->host_key);
    EVP_PKEY_free(authority->key);
    pthread_mutex_destroy(&authority->lock);
    free(authority);
}

void authority_write(const struct authority *authority, struct buffer *out)
{
    BIO *memory = memory_require(BIO_new(BIO_s_mem()));
    char *text;

    memory_require(PEM_write_bio_X509(memory, authority->certificate) ? memory : NULL);

    long size = BIO_get_mem_data(memory, &text);

    buffer_add(out, (struct bytes){text, (size_t)size});
    BIO_free(memory);
}

SSL *authority_begin_session(struct authority *authority, int socket, const char *host)
{
    SSL *session = memory_require(SSL_new(authority->context));

    memory_require(SSL_set_fd(session, socket) ? session : NULL);
    SSL_set_app_data(session, (char *)host);
    SSL_set_accept_state(session);
    return session;
}

#endif
