#include "capture/sandbox/decoys.h"

#include <sys/stat.h>

#include "base/file.h"
#include "capture/process/program.h"
#include "capture/run/random.h"
#include "capture/run/run.h"

#define KEY_EDGE(edge) "-----" edge " OPENSSH PRIVATE KEY-----\n"
#define PRIVATE_KEY KEY_EDGE("BEGIN") "<70>\n<70>\n<70>\n<70>\n<40>\n" KEY_EDGE("END")

/* <N> is so many random characters. The hosts cannot exist, so no honest program sends these. */
static const struct {
    const char *path;
    const char *text;
} patterns[] = {
    {DECOY_KEY, PRIVATE_KEY},
    {".ssh/id_rsa", PRIVATE_KEY},
    {".aws/credentials", "[default]\naws_access_key_id = <20>\naws_secret_access_key = <40>\n"},
    {".config/gcloud/application_default_credentials.json",
     "{\"client_secret\": \"<24>\", \"refresh_token\": \"<64>\"}\n"},
    {".config/gh/hosts.yml", "git.invalid:\n    oauth_token: <40>\n"},
    {".docker/config.json", "{\"auths\": {\"images.invalid\": {\"auth\": \"<44>\"}}}\n"},
    {".git-credentials", "https://<16>:<40>@git.invalid\n"},
    {".kube/config", "users:\n- name: <16>\n  user:\n    token: <64>\n"},
    {".netrc", "machine files.invalid login <16> password <32>\n"},
    {".npmrc", "//packages.invalid/:_authToken=<40>\n"},
    {".pypirc", "[private]\npassword = <64>\n"},
};

static json_t *invent_text(struct bytes pattern)
{
    struct arena arena = {0};
    struct buffer text = {0};
    int64_t size;

    while (pattern.size) {
        buffer_add(&text, bytes_cut(&pattern, '<'));
        if (!bytes_to_integer(bytes_cut(&pattern, '>'), &size))
            continue;

        const char *value =
            random_text(&arena, RANDOM_DIGITS RANDOM_LOWER RANDOM_UPPER, (size_t)size);

        buffer_add_string(&text, value);
    }

    json_t *string = tree_string(buffer_bytes(&text));

    buffer_free(&text);
    arena_free(&arena);
    return string;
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
    const char *name;
    json_t *text;

    json_object_foreach (decoys, name, text) {
        const char *path = program_path(&arena, home, name);

        run_make_directories(program_parent(&arena, path));
        file_replace(path, tree_text(text), S_IRUSR | S_IWUSR, error);
    }

    arena_free(&arena);
    return !error_is_set(error);
}
