#include "judge/profile/profile.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/path.h"
#include "base/url.h"
#include "judge/policy/source.h"

enum {
    ENTRY_LIMIT = 2000,
    TOLD_LIMIT = 50,
};

const char *const access_names[ACCESS_COUNT] = {"read", "write"};

static const char *const remark_headings[REMARK_COUNT] = {
    [REMARK_REVIEW_HOST] = "host left out for review",
    [REMARK_REVIEW] = "left out for review",
    [REMARK_CREDENTIALS] = "credentials left out until the policy expects them",
    [REMARK_NOT_REFUSED] = "under review, but this profile does not prevent it",
    [REMARK_INEXPRESSIBLE] = "left out, since the profile cannot express it",
    [REMARK_WIDER] = "wider than what was seen",
    [REMARK_UNEXERCISED] = "not exercised, so it may need more",
    [REMARK_NAMED_HOST] = "a call named this host, so other calls may need others",
    [REMARK_ASSUMED] = "assumed",
    [REMARK_PREPARE] = "before the server starts",
};

void profile_free(struct profile *profile)
{
    for (enum access access = 0; access < ACCESS_COUNT; access++) {
        table_free(&profile->allowed[access], free);
        table_free(&profile->refused[access], NULL);
        table_free(&profile->withheld[access], NULL);
    }
    for (enum profile_heading remark = 0; remark < REMARK_COUNT; remark++)
        table_free(&profile->remarks[remark], free);

    table_free(&profile->credentials, NULL);
    table_free(&profile->destinations, free);
    table_free(&profile->refused_hosts, NULL);
    buffer_free(&profile->home);
    buffer_free(&profile->project);
}

struct table_entry *profile_put(struct profile *profile, struct table *table, struct bytes key)
{
    struct table_entry *entry =
        table->count < ENTRY_LIMIT ? table_put(table, key) : table_find(table, key);

    profile->is_cut |= !entry;
    return entry;
}

void profile_allow(struct profile *profile, enum access access, struct bytes path, unsigned traits)
{
    struct table_entry *entry = profile_put(profile, &profile->allowed[access], path);

    if (!entry)
        return;
    if (!entry->value)
        entry->value = memory_new(sizeof(struct grant));

    struct grant *grant = entry->value;

    grant->path = entry->key;
    grant->traits |= traits;
}

void profile_allow_destination(struct profile *profile, const struct destination *destination)
{
    struct buffer key = {0};

    destination_write(&key, destination, destination->port);

    struct table_entry *entry = profile_put(profile, &profile->destinations, buffer_bytes(&key));

    if (entry && !entry->value) {
        entry->value = memory_new(sizeof *destination);
        *(struct destination *)entry->value = *destination;
    } else if (entry) {
        ((struct destination *)entry->value)->is_web |= destination->is_web;
    }
    buffer_free(&key);
}

static bool has_port_for(const struct profile *profile, const char *host)
{
    TABLE_EACH (entry, &profile->destinations) {
        const struct destination *other = entry->value;

        if (other->port && strcmp(other->address.host, host) == 0)
            return true;
    }
    return false;
}

/* No format tells one request to a host from another, so one under review shuts the host out. */
static void drop_destinations(struct profile *profile)
{
    for (struct table_entry *entry = profile->destinations.oldest, *next; entry; entry = next) {
        const struct destination *destination = entry->value;
        struct bytes host = endpoint_host(&destination->address);
        bool is_refused = table_find(&profile->refused_hosts, host);

        next = entry->newer;
        if (is_refused)
            free(table_forget(&profile->remarks[REMARK_NAMED_HOST], host));
        if (is_refused || (!destination->port && has_port_for(profile, host.data)))
            free(table_remove(&profile->destinations, entry));
    }
}

static void drop_refused_files(struct profile *profile, enum access access)
{
    TABLE_EACH (refused, &profile->refused[access]) {
        const struct grant *grant = table_get(&profile->allowed[access], refused->key);

        if (grant && !(grant->traits & GRANT_DIRECTORY))
            free(table_forget(&profile->allowed[access], refused->key));
    }
}

/* A directory that was made only for files under review goes with them. */
static void drop_unfilled_directories(struct profile *profile)
{
    TABLE_EACH (refused, &profile->refused[ACCESS_WRITE]) {
        const struct grant *grant = profile_find(profile, ACCESS_WRITE, refused->key, GRANT_MADE);

        if (grant && !(grant->traits & GRANT_FILLED))
            free(table_forget(&profile->allowed[ACCESS_WRITE], grant->path));
    }
}

static void remark_on_withheld(struct profile *profile, enum access access)
{
    TABLE_EACH (entry, &profile->withheld[access]) {
        if (!profile_find(profile, access, entry->key, 0))
            profile_remark(profile, REMARK_CREDENTIALS, access_names[access], entry->key, NULL);
    }
}

void profile_finish(struct profile *profile)
{
    drop_destinations(profile);
    table_sort(&profile->destinations);
    drop_unfilled_directories(profile);

    for (enum access access = 0; access < ACCESS_COUNT; access++) {
        drop_refused_files(profile, access);
        remark_on_withheld(profile, access);
        table_sort(&profile->allowed[access]);
        table_sort(&profile->refused[access]);
    }
}

const struct grant *profile_find(const struct profile *profile, enum access access,
                                 struct bytes path, unsigned traits)
{
    const struct grant *outermost = NULL;

    for (; path.size > 1; path = path_parent(path)) {
        const struct grant *grant = table_get(&profile->allowed[access], path);

        if (grant && (grant->traits & traits) == traits)
            outermost = grant;
    }
    return outermost;
}

bool profile_allows_within(const struct profile *profile, enum access access, struct bytes path)
{
    TABLE_EACH (entry, &profile->allowed[access]) {
        if (path_is_within(entry->key, path))
            return true;
    }
    return false;
}

void destination_write(struct buffer *out, const struct destination *destination, uint16_t port)
{
    const char *host = destination->address.host;

    buffer_printf(out, strchr(host, ':') ? "[%s]" : "%s", host);
    if (port)
        buffer_printf(out, ":%u", port);
}

uint16_t destination_port(struct profile *profile, const struct destination *destination)
{
    if (destination->port)
        return destination->port;

    profile_remark(profile, REMARK_ASSUMED, "port 443 of", endpoint_host(&destination->address),
                   "only a lookup was seen");
    return HTTPS_PORT;
}

void profile_remark(struct profile *profile, enum profile_heading remark, const char *verb,
                    struct bytes subject, const char *why)
{
    struct table *remarks = &profile->remarks[remark];
    struct buffer key = {0};

    if (remarks->count >= ENTRY_LIMIT)
        return;
    if (verb)
        buffer_printf(&key, "%s ", verb);
    buffer_add(&key, subject);

    struct table_entry *entry = table_put(remarks, buffer_bytes(&key));

    if (why && !entry->value)
        entry->value = bytes_duplicate(bytes_of(why));
    buffer_free(&key);
}

static void tell_remarks(const struct table *remarks, const char *heading,
                         const struct warnings *warnings)
{
    size_t told = 0;

    TABLE_EACH (entry, remarks) {
        if (told++ == TOLD_LIMIT) {
            warnings_tell(warnings, "%s: %s%zu more", heading,
                          remarks->count >= ENTRY_LIMIT ? "at least " : "",
                          remarks->count - TOLD_LIMIT);
            return;
        }
        if (entry->value)
            warnings_tell(warnings, "%s: %s (%s)", heading, entry->key.data,
                          (const char *)entry->value);
        else
            warnings_tell(warnings, "%s: %s", heading, entry->key.data);
    }
}

void profile_tell(const struct profile *profile, const struct warnings *warnings)
{
    for (enum profile_heading remark = 0; remark < REMARK_COUNT; remark++)
        tell_remarks(&profile->remarks[remark], remark_headings[remark], warnings);
}
