#include <stdlib.h>

#include "capture/config/config_file.h"

/* A variable is named by a string, or by an object that also says where it is set. */
static const char *name_of(const json_t *reference)
{
    return json_string_value(json_is_object(reference) ? json_object_get(reference, "name")
                                                       : reference);
}

/* NULL if it is not set. */
static const char *value_of(const json_t *given, const json_t *reference)
{
    const char *text = name_of(reference);

    if (!text)
        return NULL;
    return json_object_get(given, text) ? tree_get_text(given, text).data : getenv(text);
}

static json_t *environment_of(const json_t *transport, const json_t *given)
{
    json_t *environment = json_object();

    TREE_EACH (passed, json_object_get(transport, "env_vars")) {
        const char *value = value_of(given, passed);

        if (value)
            tree_set_text(environment, name_of(passed), bytes_of(value));
    }

    json_object_update(environment, json_object_get(transport, "env"));
    return environment;
}

static json_t *headers_of(const json_t *transport, const json_t *given)
{
    const char *token = value_of(given, json_object_get(transport, "bearer_token_env_var"));
    json_t *headers = json_object();

    json_object_update(headers, json_object_get(transport, "http_headers"));
    TREE_EACH_MEMBER (name, variable, json_object_get(transport, "env_http_headers"))
        tree_set_text(headers, name, bytes_of(value_of(given, variable)));

    if (token)
        json_object_set_new(headers, "Authorization", json_sprintf("Bearer %s", token));
    return headers;
}

static bool add_server(const json_t *server, const json_t *given, json_t *servers)
{
    json_t *transport = json_object_get(server, "transport");
    const char *name = tree_get_text(server, "name").data;

    if (!name || !json_is_object(transport))
        return false;

    json_t *entry = json_copy(transport);

    json_object_set_new(entry, "env", environment_of(transport, given));
    json_object_set_new(entry, "headers", headers_of(transport, given));
    json_object_set_new(servers, name, entry);
    return true;
}

bool entries_from_codex(json_t *root, const json_t *given, json_t *servers)
{
    bool is_codex = add_server(root, given, servers);

    TREE_EACH (server, root)
        is_codex |= add_server(server, given, servers);
    return is_codex;
}
