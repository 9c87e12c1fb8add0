#include "capture/audit/registry.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "capture/process/program.h"
#include "capture/run/credentials.h"

enum {
    SETTINGS_SIZE_LIMIT = 1 << 20,
};

/* Each names a file or a directory of certificates. */
static const char *const authorities[] = {
    "SSL_CERT_FILE",  "SSL_CERT_DIR",        "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE",
    "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS", "DENO_CERT",      "AWS_CA_BUNDLE",
};

/* Patterns for the names of variables, in any case. */
static const char *const passed_on[] = {
    "http_proxy",
    "https_proxy",
    "all_proxy",
    "no_proxy",
    "npm_config_registry",
    "npm_config_@*:registry",
    "npm_config_*proxy",
    "npm_config_cafile",
    "npm_config_strict[-_]ssl",
    "corepack_npm_registry",
    "pip_*index[-_]url",
    "pip_trusted[-_]host",
    "pip_cert",
    "pip_proxy",
    "uv_*index",
    "uv_*index_url",
    "uv_native_tls",
    "uv_python_install_mirror",
    "goproxy",
    "gosumdb",
};

/* A key in one of these is the variable of that name, after the prefix. Later ones win. */
static const struct {
    const char *path;
    const char *prefix;
} settings_files[] = {
    {"/etc/npmrc", "npm_config_"},
    {"/usr/etc/npmrc", "npm_config_"},
    {"/usr/local/etc/npmrc", "npm_config_"},
    {".npmrc", "npm_config_"},
    {"/etc/pip.conf", "PIP_"},
    {".pip/pip.conf", "PIP_"},
    {".config/pip/pip.conf", "PIP_"},
};

static void offer(json_t *variables, const char *name, struct bytes value)
{
    for (size_t index = 0; index < COUNT_OF(passed_on); index++) {
        if (value.size && fnmatch(passed_on[index], name, FNM_CASEFOLD) == 0)
            tree_set_text(variables, name, value);
    }
}

static void read_settings(struct plan *plan, const char *path, const char *prefix,
                          json_t *variables)
{
    struct buffer text = {0};
    struct error absent = {0};

    file_read(path, SETTINGS_SIZE_LIMIT, &text, &absent);
    struct bytes rest = buffer_bytes(&text);

    bytes_skip(&rest, "\xEF\xBB\xBF");
    while (rest.size) {
        struct bytes value = bytes_cut(&rest, '\n');
        struct bytes key = bytes_trim(bytes_cut(&value, '='));

        value = bytes_trim(value);
        if (bytes_skip(&value, "\""))
            value = bytes_cut(&value, '"');
        if (!bytes_starts(key, "#") && !bytes_starts(key, ";"))
            offer(variables, arena_printf(&plan->arena, "%s%.*s", prefix, BYTES_PRINTF(key)).data,
                  value);
    }
    buffer_free(&text);
}

static void note_value(struct plan *plan, struct exposure *exposure, json_t *hosts,
                       struct bytes value)
{
    if (bytes_starts(value, "/"))
        exposure_add_path(exposure, value.data);

    while (value.size) {
        struct bytes word = bytes_head(value, strcspn(value.data, " ,|"));
        struct url url = url_split(word);

        credentials_add_url(plan->scrubber, word);
        if (url_is_web(&url))
            json_array_append_new(hosts, tree_string(url.host));
        value = bytes_from(value, word.size + 1);
    }
}

json_t *registry_authorities(struct exposure *exposure)
{
    json_t *variables = json_object();

    for (size_t index = 0; index < COUNT_OF(authorities); index++) {
        const char *given = getenv(authorities[index]);
        const char *path = given ? program_real_path(exposure->arena, given) : NULL;

        if (path && exposure_add_path(exposure, path))
            tree_set_text(variables, authorities[index], bytes_of(path));
    }
    return variables;
}

json_t *registry_variables(struct plan *plan, struct exposure *exposure, json_t *setup)
{
    json_t *variables = registry_authorities(exposure);
    const char *name;
    json_t *value;

    for (size_t index = 0; index < COUNT_OF(settings_files); index++)
        read_settings(plan, program_path(&plan->arena, exposure->home, settings_files[index].path),
                      settings_files[index].prefix, variables);

    for (char **setting = environ; *setting; setting++) {
        struct bytes rest = bytes_of(*setting);

        name = arena_copy(&plan->arena, bytes_cut(&rest, '=')).data;
        offer(variables, name, rest);
    }

    json_t *files = json_object();

    json_object_foreach (variables, name, value) {
        note_value(plan, exposure, json_object_get(setup, "hosts"), tree_text(value));
        if (bytes_starts(tree_text(value), "/"))
            json_object_set(files, name, value);
    }

    json_object_set_new(setup, "files", files);
    return variables;
}
