/*
 * The settings of @anthropic-ai/sandbox-runtime. It refuses hosts and writes unless they are
 * allowed, and allows reads unless they are denied. Of two entries for reads, the inner one counts.
 */
#include "base/path.h"
#include "base/url.h"
#include "judge/profile/profile.h"
#include "json/tree.h"

struct path_lists {
    struct profile *profile;
    json_t *deny_read;
    json_t *allow_read;
    json_t *allow_write;
    json_t *deny_write;
};

static bool in_home(const struct profile *profile, struct bytes path)
{
    return profile->home.size > 1 && path_is_within(path, buffer_bytes(&profile->home));
}

static void add_path(const struct profile *profile, json_t *list, struct bytes path)
{
    struct buffer text = {0};

    if (in_home(profile, path)) {
        buffer_add_byte(&text, '~');
        path = bytes_from(path, profile->home.size);
    }
    buffer_add(&text, path);

    /* A plain string with one of these is a pattern. */
    json_t *entry = tree_string(buffer_bytes(&text));

    if (bytes_has_any(path, "*?[]"))
        entry = json_pack("{so sb}", "path", entry, "literal", true);

    json_array_append_new(list, entry);
    buffer_free(&text);
}

static json_t *list_domains(struct profile *profile)
{
    json_t *domains = json_array();
    struct buffer text = {0};
    struct table listed = {0};

    TABLE_EACH (entry, &profile->destinations) {
        const struct destination *destination = entry->value;
        struct bytes host = endpoint_host(&destination->address);
        bool has_usual_port = destination->port == HTTP_PORT || destination->port == HTTPS_PORT;

        buffer_clear(&text);
        destination_write(&text, destination, has_usual_port ? 0 : destination->port);

        if (!bytes_has_any(host, ".:"))
            profile_remark(profile, REMARK_INEXPRESSIBLE, "connect", entry->key,
                           "srt takes no name without a dot");
        else if (!table_find(&listed, buffer_bytes(&text)))
            json_array_append_new(domains,
                                  tree_string(table_put(&listed, buffer_bytes(&text))->key));

        if (destination->address.reach == REACH_PRIVATE)
            profile_remark(profile, REMARK_PREPARE, "make it use the proxy for", host,
                           "srt puts private addresses in NO_PROXY");
    }

    table_free(&listed, NULL);
    buffer_free(&text);
    return domains;
}

static bool is_readable_in_home(const struct profile *profile, struct bytes path)
{
    const struct grant *read = profile_find(profile, ACCESS_READ, path, 0);

    return read && in_home(profile, read->path);
}

/*
 * On Linux, srt mounts what `allowRead` names over what `allowWrite` names, so a path to write
 * inside one to read would be read-only. Denying a directory again has it mounted once more. There
 * is no such way for a file.
 */
static void widen_hidden_files(struct profile *profile)
{
    TABLE_EACH (entry, &profile->allowed[ACCESS_WRITE]) {
        const struct grant *grant = entry->value;
        struct bytes directory = path_parent(grant->path);

        if ((grant->traits & GRANT_DIRECTORY) || !is_readable_in_home(profile, directory) ||
            profile_find(profile, ACCESS_WRITE, directory, 0))
            continue;

        profile_allow(profile, ACCESS_WRITE, directory, GRANT_DIRECTORY);
        profile_remark(profile, REMARK_WIDER, "write", directory,
                       "srt cannot allow one file in a directory that `allowRead` names");
    }
}

static void add_writes(struct path_lists *lists)
{
    struct profile *profile = lists->profile;

    TABLE_EACH (entry, &profile->allowed[ACCESS_WRITE]) {
        const struct grant *grant = entry->value;

        if (profile_find(profile, ACCESS_WRITE, grant->path, 0) != grant)
            continue;

        add_path(profile, lists->allow_write, grant->path);
        if (in_home(profile, grant->path))
            add_path(profile, lists->allow_read, grant->path);
        if (is_readable_in_home(profile, path_parent(grant->path)))
            add_path(profile, lists->deny_read, grant->path);
        if (grant->traits & GRANT_MADE)
            profile_remark(profile, REMARK_PREPARE, "create", grant->path,
                           "srt allows only a path that exists");
    }

    if (profile->uses_temporary_files)
        profile_remark(profile, REMARK_PREPARE, "create", BYTES("/tmp/claude"),
                       "it is srt's TMPDIR, and the rest of /tmp is read-only");
}

static void add_reads(struct path_lists *lists)
{
    struct profile *profile = lists->profile;

    TABLE_EACH (entry, &profile->allowed[ACCESS_READ]) {
        if (in_home(profile, entry->key) && !profile_find(profile, ACCESS_WRITE, entry->key, 0) &&
            profile_find(profile, ACCESS_READ, entry->key, 0) == entry->value)
            add_path(profile, lists->allow_read, entry->key);
    }
}

static bool can_read(const struct profile *profile, struct bytes path)
{
    return !in_home(profile, path) || is_readable_in_home(profile, path) ||
           profile_find(profile, ACCESS_WRITE, path, 0);
}

static bool holds_a_grant(const struct profile *profile, struct bytes path)
{
    return profile_allows_within(profile, ACCESS_READ, path) ||
           profile_allows_within(profile, ACCESS_WRITE, path);
}

/* srt stands a file in for a path that does not exist, and nothing can be mounted under that. */
static bool is_under_denied_write(const struct profile *profile, struct bytes path)
{
    while ((path = path_parent(path)).size > 1) {
        if (table_find(&profile->refused[ACCESS_WRITE], path) &&
            !profile_allows_within(profile, ACCESS_WRITE, path))
            return true;
    }
    return false;
}

static void add_refusals(struct path_lists *lists)
{
    static const char needed[] = "it holds something that the server needs";
    struct profile *profile = lists->profile;

    TABLE_EACH (entry, &profile->refused[ACCESS_READ]) {
        if (!can_read(profile, entry->key))
            continue;
        if (holds_a_grant(profile, entry->key))
            profile_remark(profile, REMARK_NOT_REFUSED, "read", entry->key, needed);
        else
            add_path(profile, lists->deny_read, entry->key);
    }

    TABLE_EACH (entry, &profile->credentials) {
        if (can_read(profile, entry->key) && !holds_a_grant(profile, entry->key) &&
            !table_find(&profile->refused[ACCESS_READ], entry->key))
            add_path(profile, lists->deny_read, entry->key);
    }

    TABLE_EACH (entry, &profile->refused[ACCESS_WRITE]) {
        if (!profile_find(profile, ACCESS_WRITE, entry->key, 0) ||
            is_under_denied_write(profile, entry->key))
            continue;
        if (profile_allows_within(profile, ACCESS_WRITE, entry->key))
            profile_remark(profile, REMARK_NOT_REFUSED, "write", entry->key, needed);
        else
            add_path(profile, lists->deny_write, entry->key);
    }
}

void profile_write_srt(struct buffer *out, struct profile *profile)
{
    struct path_lists lists = {profile, json_pack("[s]", "~"), json_array(), json_array(),
                               json_array()};

    if (profile->home.size <= 1)
        profile_remark(profile, REMARK_INEXPRESSIBLE, NULL, BYTES("reads in the home directory"),
                       "it is unknown; give --home");

    /* The server starts there. */
    if (profile->project.size)
        profile_allow(profile, ACCESS_READ, buffer_bytes(&profile->project), GRANT_DIRECTORY);

    widen_hidden_files(profile);
    add_reads(&lists);
    add_writes(&lists);
    add_refusals(&lists);

    json_t *root =
        json_pack("{s{so s[]} s{so so so so}}", "network", "allowedDomains", list_domains(profile),
                  "deniedDomains", "filesystem", "denyRead", lists.deny_read, "allowRead",
                  lists.allow_read, "allowWrite", lists.allow_write, "denyWrite", lists.deny_write);

    tree_write(out, root, 2);
    buffer_add_byte(out, '\n');
    json_decref(root);
}
