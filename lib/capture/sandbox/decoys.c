#include "capture/sandbox/decoys.h"

#include <sys/stat.h>

#include "base/digest.h"
#include "base/file.h"
#include "capture/process/program.h"
#include "capture/run/random.h"
#include "capture/run/run.h"
#include "capture/sandbox/keys.h"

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

    json_t *string = tree_string(buffer_bytes(&text));

    buffer_free(&text);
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
