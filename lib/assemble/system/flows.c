#include "assemble/system/flows.h"

#include "base/ascii.h"
#include "base/forms.h"
#include "base/memory.h"
#include "base/path.h"

enum {
    NAMED_ALLOWANCE = 1 << 20, /* for its values; the store takes no more than of the next */
    LIKELY_ALLOWANCE = 64 << 10,
    OTHER_ALLOWANCE = 2 << 10,
    PIECE_SIZE = 64 << 10,
    PIECE_OVERLAP = 512,
};

enum store_kind {
    STORE_SECRETS,
    STORE_LIKELY,
    STORE_OTHER,
    STORE_COUNT,
};

/* Ordinary files are read and returned all day, so they are only sampled. */
static const struct store_settings settings[STORE_COUNT] = {
    [STORE_SECRETS] = {FLOW_SHORTEST, SIZE_MAX, SIZE_MAX, true},
    [STORE_LIKELY] = {FLOW_SHORTEST, SIZE_MAX, 2 << 20, false},
    [STORE_OTHER] = {24, 512, 256 << 10, false},
};

struct flows {
    struct store stores[STORE_COUNT];
    struct form_reader *reader;
    struct store_search search;
};

struct flows *flows_new(void)
{
    struct flows *flows = memory_new(sizeof *flows);

    for (size_t index = 0; index < STORE_COUNT; index++)
        flows->stores[index].settings = &settings[index];
    flows->reader = form_reader_new();
    return flows;
}

void flows_free(struct flows *flows)
{
    for (size_t index = 0; index < STORE_COUNT; index++)
        store_clear(&flows->stores[index]);

    form_reader_free(flows->reader);
    free(flows->search.found.items);
    free(flows);
}

static bool is_code(struct bytes path)
{
    static const char *const extensions[] = {
        "js", "mjs",   "cjs", "map", "node", "wasm", "py", "pyc", "pyi",
        "so", "class", "jar", "dll", "rb",   "pm",   "mo", NULL,
    };
    static const char *const places[] = {
        "/usr/lib",
        "/usr/share/",
        "/usr/bin/",
        "/usr/include/",
        "/usr/local/lib/",
        "/lib/",
        "/lib64/",
        "/bin/",
        "/sys/",
        "/dev/",
        "/etc/ld.so",
        "/etc/ssl/certs/",
        "/etc/ssl/openssl.cnf",
        "/etc/localtime",
    };
    struct bytes name = path_name(path);
    if (bytes_among(path_extension(name), extensions) || bytes_is(name, "package.json"))
        return true;

    for (size_t index = 0; index < COUNT_OF(places); index++) {
        if (bytes_starts(path, places[index]))
            return !bytes_starts(path, "/dev/shm/");
    }

    if (bytes_starts(path, "/proc/"))
        return !bytes_is(name, "environ");

    return !bytes_starts(name, ".") &&
           (bytes_contains(path, "/node_modules/") || bytes_contains(path, "/site-packages/"));
}

static bool has_secret_name(struct bytes path)
{
    static const char *const words[] = {
        "secret", "credential", "token",   "key",     "passw",      "shadow",  ".pem",
        ".p12",   ".env",       "environ", "id_",     "account",    ".tfvars", ".tfstate",
        ".vars",  "auth",       "netrc",   ".pgpass", "kubeconfig", "logins",  ".ppk",
    };

    for (size_t index = 0; index < COUNT_OF(words); index++) {
        if (bytes_contains(path_name(path), words[index]))
            return true;
    }

    return bytes_contains(path, "/secrets/");
}

static bool is_likely_secret(struct bytes path)
{
    static const char *const bulky[] = {"/.git/", "/.cache/", "/.npm/", "/.venv/", "/.nvm/"};
    static const char *const sources[] = {"ts", "tsx",  "jsx", "c",  "h",    "cpp", "cs", "go",
                                          "rs", "java", "kt",  "md", "html", "css", NULL};

    if (bytes_among(path_extension(path), sources))
        return false;

    for (size_t index = 0; index < COUNT_OF(bulky); index++) {
        if (bytes_contains(path, bulky[index]))
            return bytes_ends(path, "/config") || bytes_ends(path, "/token");
    }

    return has_secret_name(path) || bytes_contains(path, "/.");
}

bool flows_is_named_secret(struct bytes path)
{
    return has_secret_name(path) && is_likely_secret(path);
}

bool flows_may_hold_settings(struct bytes path)
{
    return path_is_settings(path) || is_likely_secret(path);
}

size_t flows_allowance(struct bytes path)
{
    if (is_code(path))
        return 0;

    if (!is_likely_secret(path))
        return OTHER_ALLOWANCE;

    return has_secret_name(path) ? NAMED_ALLOWANCE : LIKELY_ALLOWANCE;
}

bool flows_learn(struct flows *flows, struct bytes path, struct bytes data, struct place at,
                 size_t offset)
{
    if (offset >= LIKELY_ALLOWANCE)
        return true;

    enum store_kind kind = is_likely_secret(path) ? STORE_LIKELY : STORE_OTHER;
    struct store *store = &flows->stores[kind];
    bool full = store_is_full(store);

    if (full)
        store_clear(store);
    store_add(store, path, bytes_head(data, LIKELY_ALLOWANCE - offset), at, offset > 0);

    return !full || kind == STORE_OTHER;
}

void flows_learn_secret(struct flows *flows, struct bytes name, struct bytes value)
{
    struct store *store = &flows->stores[STORE_SECRETS];
    struct bytes head = bytes_head(value, LIKELY_ALLOWANCE);
    struct buffer lowered = {0};

    /* A host name loses its case. */
    for (size_t index = 0; index < head.size; index++)
        buffer_add_byte(&lowered, to_lower(head.data[index]));

    store_add(store, name, head, (struct place){0}, false);
    store_add(store, name, buffer_bytes(&lowered), (struct place){0}, false);
    buffer_free(&lowered);
}

bool flows_is_empty(const struct flows *flows)
{
    for (size_t index = 0; index < STORE_COUNT; index++) {
        if (flows->stores[index].text.size)
            return false;
    }

    return true;
}

const struct flow_list *flows_begin_search(struct flows *flows, struct place sent_at)
{
    flows->search.serial++;
    flows->search.sent_at = sent_at;
    flows->search.found.count = 0;

    return &flows->search.found;
}

static void search_stores(void *owner, struct bytes text, const char *encoding)
{
    struct flows *flows = owner;

    flows->search.encoding = encoding;

    for (size_t index = 0; index < STORE_COUNT; index++)
        store_search(&flows->stores[index], text, &flows->search);
}

void flows_search(struct flows *flows, struct bytes text)
{
    if (flows_is_empty(flows))
        return;

    /* In pieces, since decoding takes several times the room. */
    for (; text.size >= FLOW_SHORTEST; text = bytes_from(text, PIECE_SIZE))
        form_reader_read(flows->reader, bytes_head(text, PIECE_SIZE + PIECE_OVERLAP), search_stores,
                         flows);
}
