/* What the user adds to redaction: the policy's `redact` section and the key. */
#ifndef REDACT_SETTINGS_H
#define REDACT_SETTINGS_H

#include "base/pattern.h"
#include "base/table.h"
#include "mcpsift/options.h"
#include "json/document.h"

struct user_pattern {
    const char *kind; /* NULL in `keep` */
    struct pattern *pattern;
};

struct user_patterns {
    struct user_pattern *items;
    size_t count;
    size_t capacity;
};

/* Names are borrowed from the policy. */
struct redact_settings {
    struct user_patterns patterns;
    struct user_patterns keep;
    struct words keys;
    struct buffer key;
    bool keeps_people;

    /* The names of the variables that runs were given, which follow --secret and are none. */
    struct table names;
};

/* `policy` and `key_path` may be NULL. Free the settings whether or not this succeeds. */
bool redact_settings_load(struct redact_settings *settings, const struct document *policy,
                          const char *key_path, struct error *error);

/* Whether the user said that this value is no secret, or gave it as a name. */
bool redact_settings_keep(const struct redact_settings *settings, struct bytes value);

void redact_settings_free(struct redact_settings *settings);

#endif
