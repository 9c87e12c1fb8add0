/*
 * ToolHive's permission profile. Its paths are mounted into a container, which has its own code,
 * caches and /tmp. Its hosts and ports are two lists of an HTTP proxy.
 */
#include "base/path.h"
#include "judge/profile/profile.h"
#include "json/tree.h"

/* A colon parts the two sides of a mount, and ToolHive refuses the others. */
#define UNMOUNTABLE ":$&;|`"

static const struct grant *find_mount(const struct profile *profile, enum access access,
                                      struct bytes path)
{
    const struct grant *grant = profile_find(profile, access, path, GRANT_OF_USER);

    return grant && !bytes_has_any(grant->path, UNMOUNTABLE) ? grant : NULL;
}

static void remark_on_mount(struct profile *profile, const struct grant *grant)
{
    if (grant->traits & GRANT_MADE)
        profile_remark(profile, REMARK_PREPARE, "create", grant->path,
                       "only a path that exists can be mounted");

    if (path_is_within(grant->path, buffer_bytes(&profile->home)) &&
        !path_is_within(grant->path, buffer_bytes(&profile->project)))
        profile_remark(profile, REMARK_ASSUMED, "the container's HOME is",
                       buffer_bytes(&profile->home), "paths are mounted under their own names");
}

static json_t *list_mounts(struct profile *profile, enum access access)
{
    json_t *mounts = json_array();

    TABLE_EACH (entry, &profile->allowed[access]) {
        if (profile_find(profile, access, entry->key, GRANT_OF_USER) != entry->value ||
            (access == ACCESS_READ && find_mount(profile, ACCESS_WRITE, entry->key)))
            continue;

        if (bytes_has_any(entry->key, UNMOUNTABLE)) {
            profile_remark(profile, REMARK_INEXPRESSIBLE, access_names[access], entry->key,
                           "ToolHive takes no path with one of " UNMOUNTABLE);
        } else {
            json_array_append_new(mounts, tree_string(entry->key));
            remark_on_mount(profile, entry->value);
        }
    }
    return mounts;
}

static void remark_on_refusals(struct profile *profile)
{
    static const char why[] = "ToolHive mounts a directory whole";

    for (enum access access = 0; access < ACCESS_COUNT; access++) {
        TABLE_EACH (entry, &profile->refused[access]) {
            if (find_mount(profile, access, entry->key) ||
                find_mount(profile, ACCESS_WRITE, entry->key))
                profile_remark(profile, REMARK_NOT_REFUSED, access_names[access], entry->key, why);
        }
    }

    TABLE_EACH (entry, &profile->credentials) {
        struct bytes directory = path_parent(entry->key);

        if (find_mount(profile, ACCESS_READ, directory) ||
            find_mount(profile, ACCESS_WRITE, directory))
            profile_remark(profile, REMARK_WIDER, "read", entry->key, why);
    }
}

static void add_once(json_t *list, json_t *value)
{
    if (!tree_has_element(list, value))
        json_array_append(list, value);
    json_decref(value);
}

static json_t *make_outbound(struct profile *profile)
{
    json_t *hosts = json_array();
    json_t *ports = json_array();

    TABLE_EACH (entry, &profile->destinations) {
        const struct destination *destination = entry->value;

        add_once(hosts, json_string(destination->address.host));
        add_once(ports, json_integer(destination_port(profile, destination)));
        if (!destination->is_web)
            profile_remark(profile, REMARK_ASSUMED, "HTTP or HTTPS to", entry->key,
                           "ToolHive's proxy carries nothing else");
    }

    if (json_array_size(hosts) * json_array_size(ports) > profile->destinations.count)
        profile_remark(profile, REMARK_WIDER, NULL, BYTES("each port is open on each host"), NULL);

    return json_pack("{sb so so}", "insecure_allow_all", false, "allow_host", hosts, "allow_port",
                     ports);
}

void profile_write_toolhive(struct buffer *out, struct profile *profile)
{
    json_t *reads = list_mounts(profile, ACCESS_READ);
    json_t *writes = list_mounts(profile, ACCESS_WRITE);
    json_t *root = json_pack("{so so s{so}}", "read", reads, "write", writes, "network", "outbound",
                             make_outbound(profile));

    remark_on_refusals(profile);
    tree_write(out, root, 2);
    buffer_add_byte(out, '\n');
    json_decref(root);
}
