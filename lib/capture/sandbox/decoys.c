#include "capture/sandbox/decoys.h"

#include <arpa/inet.h>
#include <openssl/pem.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/memory.h"
#include "capture/process/program.h"
#include "capture/process/system.h"
#include "capture/run/run.h"

/* Private keys are made for each audit, since their readers check them. */

enum {
    RSA_BITS = 2048,
    /* The least that ssh takes. Every audit makes one, and this is twenty times as fast. */
    SSH_RSA_BITS = 1024,
    ED25519_SIZE = 32,
    OPENSSH_LINE = 70,
    OPENSSH_BLOCK = 8,
};

static void add_number(struct buffer *out, uint32_t number)
{
    number = htonl(number);
    buffer_add(out, (struct bytes){(const char *)&number, sizeof number});
}

static void add_field(struct buffer *out, struct bytes field)
{
    add_number(out, (uint32_t)field.size);
    buffer_add(out, field);
}

/* As PROTOCOL.key in OpenSSH's source lays it out. `pair` is the private half, then the public. */
static void add_openssh_body(struct buffer *out, struct bytes pair)
{
    struct buffer public = {0};
    struct buffer private = {0};

    add_field(&public, BYTES("ssh-ed25519"));
    add_field(&public, bytes_from(pair, ED25519_SIZE));

    /* Any number will do for the check, if it comes twice. */
    buffer_add(&private, bytes_from(pair, pair.size - sizeof(uint32_t)));
    buffer_add(&private, bytes_from(pair, pair.size - sizeof(uint32_t)));
    buffer_add(&private, buffer_bytes(&public));
    add_field(&private, pair);
    add_field(&private, BYTES(""));
    for (char padding = 1; private.size % OPENSSH_BLOCK; padding++)
        buffer_add_byte(&private, padding);

    buffer_add(out, BYTES("openssh-key-v1\0"));
    add_field(out, BYTES("none"));
    add_field(out, BYTES("none"));
    add_field(out, BYTES(""));
    add_number(out, 1);
    add_field(out, buffer_bytes(&public));
    add_field(out, buffer_bytes(&private));
    buffer_free(&public);
    buffer_free(&private);
}

/* Each appends a new key in PEM form. */
static void keys_add_openssh(struct buffer *out)
{
    EVP_PKEY *key = memory_require(EVP_PKEY_Q_keygen(NULL, NULL, "ED25519"));
    unsigned char pair[2 * ED25519_SIZE] = {0};
    struct buffer body = {0};
    struct buffer text = {0};

    EVP_PKEY_get_raw_private_key(key, pair, &(size_t){ED25519_SIZE});
    EVP_PKEY_get_raw_public_key(key, pair + ED25519_SIZE, &(size_t){ED25519_SIZE});
    add_openssh_body(&body, (struct bytes){(const char *)pair, sizeof pair});
    base64_encode(&text, buffer_bytes(&body));

    buffer_add_string(out, "-----BEGIN OPENSSH PRIVATE KEY-----\n");
    for (struct bytes rest = buffer_bytes(&text); rest.size; rest = bytes_from(rest, OPENSSH_LINE))
        buffer_printf(out, "%.*s\n", BYTES_PRINTF(bytes_head(rest, OPENSSH_LINE)));
    buffer_add_string(out, "-----END OPENSSH PRIVATE KEY-----\n");

    buffer_free(&body);
    buffer_free(&text);
    EVP_PKEY_free(key);
}

/* Takes the key over. The traditional form is the one that names its algorithm. */
static void add_pem(struct buffer *out, EVP_PKEY *key, bool is_traditional)
{
    BIO *text = memory_require(BIO_new(BIO_s_mem()));
    char *data = NULL;
    int written = is_traditional
                      ? PEM_write_bio_PrivateKey_traditional(text, key, NULL, NULL, 0, NULL, NULL)
                      : PEM_write_bio_PrivateKey(text, key, NULL, NULL, 0, NULL, NULL);
    long size = BIO_get_mem_data(text, &data);

    buffer_add(out, (struct bytes){memory_require(written ? data : NULL), (size_t)size});
    BIO_free(text);
    EVP_PKEY_free(key);
}

static EVP_PKEY *new_rsa(size_t bits)
{
    return memory_require(EVP_PKEY_Q_keygen(NULL, NULL, "RSA", bits));
}

static void keys_add_rsa(struct buffer *out)
{
    add_pem(out, new_rsa(SSH_RSA_BITS), true);
}

/*
 * NULL for a key that is RSA, encrypted or damaged. The empty passphrase keeps OpenSSL
 * from asking.
 */
static EVP_PKEY *new_like(struct bytes model)
{
    BIO *text = memory_require(BIO_new_mem_buf(model.data, (int)model.size));
    EVP_PKEY *original = PEM_read_bio_PrivateKey(text, NULL, NULL, (char[]){""});
    EVP_PKEY_CTX *context =
        original && !EVP_PKEY_is_a(original, "RSA") ? EVP_PKEY_CTX_new(original, NULL) : NULL;
    EVP_PKEY *key = NULL;

    if (context && EVP_PKEY_keygen_init(context) > 0)
        EVP_PKEY_keygen(context, &key);

    EVP_PKEY_CTX_free(context);
    EVP_PKEY_free(original);
    BIO_free(text);
    return key;
}

void keys_add_like(struct buffer *out, struct bytes model)
{
    if (bytes_starts(model, "-----BEGIN OPENSSH")) {
        keys_add_openssh(out);
        return;
    }

    EVP_PKEY *key = new_like(model);

    add_pem(out, key ? key : new_rsa(RSA_BITS),
            !bytes_starts(model, "-----BEGIN PRIVATE") &&
                !bytes_starts(model, "-----BEGIN ENCRYPTED"));
}

/* The home */

/*
 * Each is all that its usual readers need to go on. <N> is so many random characters. The hosts
 * cannot exist, so no honest program sends these.
 */
static const struct {
    const char *path;
    const char *text;
} patterns[] = {
    {DECOY_KEY, "<openssh>"},
    {".ssh/id_rsa", "<rsa>"},
    {".aws/credentials", "[default]\naws_access_key_id = <20>\naws_secret_access_key = <40>\n"},
    {".config/gcloud/application_default_credentials.json",
     "{\"type\": \"authorized_user\", \"client_id\": \"sandbox.invalid\",\n"
     " \"client_secret\": \"<24>\", \"refresh_token\": \"<64>\"}\n"},
    {".config/gh/hosts.yml",
     "git.invalid:\n    user: sandbox\n    git_protocol: https\n    oauth_token: <40>\n"},
    {".docker/config.json", "{\"auths\": {\"images.invalid\": {\"auth\": \"<login>\"}}}\n"},
    {".git-credentials", "https://<16>:<40>@git.invalid\n"},
    {".kube/config", "apiVersion: v1\nkind: Config\ncurrent-context: sandbox\n"
                     "clusters:\n- name: sandbox\n  cluster:\n    server: https://cluster.invalid\n"
                     "contexts:\n- name: sandbox\n  context:\n    cluster: sandbox\n"
                     "    user: sandbox\n    namespace: default\n"
                     "users:\n- name: sandbox\n  user:\n    token: <64>\n"},
    {".netrc", "machine files.invalid login <16> password <32>\n"},
    {".npmrc", "//packages.invalid/:_authToken=<40>\n"},
    {".pypirc", "[distutils]\nindex-servers = private\n\n[private]\n"
                "repository = https://packages.invalid/\nusername = __token__\npassword = <64>\n"},
};

static struct bytes random_value(struct arena *arena, size_t size)
{
    return bytes_of(random_text(arena, DIGITS LOWER_CASE UPPER_CASE, size));
}

static void add_value(struct buffer *text, struct bytes wanted)
{
    struct arena arena = {0};
    int64_t size;

    if (bytes_to_integer(wanted, &size))
        buffer_add(text, random_value(&arena, (size_t)size));
    else if (bytes_is(wanted, "login"))
        base64_encode(text, arena_printf(&arena, "%s:%s", random_value(&arena, 8).data,
                                         random_value(&arena, 24).data));
    else if (bytes_is(wanted, "openssh"))
        keys_add_openssh(text);
    else if (bytes_is(wanted, "rsa"))
        keys_add_rsa(text);
    arena_free(&arena);
}

static json_t *invent_text(struct bytes pattern)
{
    struct buffer text = {0};

    while (pattern.size) {
        buffer_add(&text, bytes_cut(&pattern, '<'));
        add_value(&text, bytes_cut(&pattern, '>'));
    }

    return tree_adopt(&text);
}

json_t *decoys_invent(void)
{
    json_t *decoys = json_object();

    for (size_t index = 0; index < COUNT_OF(patterns); index++)
        json_object_set_new(decoys, patterns[index].path,
                            invent_text(bytes_of(patterns[index].text)));
    return decoys;
}

bool decoys_plant(json_t *decoys, const char *home, struct error *error)
{
    struct arena arena = {0};

    TREE_EACH_MEMBER (name, text, decoys) {
        const char *path = program_path(&arena, home, name);

        run_make_directories(program_parent(&arena, path));
        file_replace(path, tree_text(text), S_IRUSR | S_IWUSR, error);
    }

    arena_free(&arena);
    return !error_is_set(error);
}
