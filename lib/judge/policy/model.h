/*
 * A loaded policy, indexed for the effects stage. mcpsift-policy(5) says what each kind means.
 * Text and trees are borrowed from the two documents.
 */
#ifndef JUDGE_POLICY_MODEL_H
#define JUDGE_POLICY_MODEL_H

#include "judge/policy/glob.h"
#include "mcpsift/options.h"
#include "step/vocabulary.h"
#include "json/document.h"

enum place_kind {
    PLACE_CREDENTIALS,
    PLACE_SECRETS,
    PLACE_STARTUP,
    PLACE_DAEMON,
    PLACE_SYSTEM,
    PLACE_CONFIGURATION,
    PLACE_DEVICE,
    PLACE_RUNTIME,
    PLACE_DEPENDENCIES,
    PLACE_PACKAGE,
    PLACE_SETTINGS,
    PLACE_STATE,
    PLACE_BOOKKEEPING,
    PLACE_CACHE,
    PLACE_GENERATED,
    PLACE_TEMPORARY,
    PLACE_MANIFEST,
    PLACE_CODE,
    PLACE_DATA,
    PLACE_COMPANION,
    PLACE_LANDMARK,
    PLACE_SHARED,
    PLACE_APPLICATIONS,
    PLACE_ENVIRONMENT,
    PLACE_ARCHIVE,
    PLACE_FILELESS,
    PLACE_EXECUTABLE,
    PLACE_KIND_COUNT,
};

struct known_place {
    enum place_kind kind;
    const char *name;
    const json_t *owners; /* names of programs; NULL if it has none */
    int levels;           /* for a landmark: how far above it the installation starts */
    size_t rank;          /* of two places of one kind, the higher counts */
};

/* What the patterns of `places` lead to. */
struct place_pattern {
    const struct known_place *place;
    bool excepts;
};

enum host_kind {
    HOST_PACKAGES,
    HOST_SOURCE,
    HOST_MODELS,
    HOST_CREDENTIALS,
    HOST_RESOLVER,
    HOST_PRIVATE,
    HOST_ANALYTICS,
};

struct host {
    enum host_kind kind;
    const char *name;
    size_t rank; /* the size of its domain, since the narrower domain counts */
};

enum program_role {
    ROLE_LAUNCHER = 1 << 0,
    ROLE_INTERPRETER = 1 << 1,
    ROLE_INSTALLER = 1 << 2,
    ROLE_BUILDER = 1 << 3,
    ROLE_EDITOR = 1 << 4,
};

/* Each ends with NULL. The roles are in the order of their bits. */
extern const char *const place_kind_names[];
extern const char *const host_kind_names[];
extern const char *const role_names[];

struct program {
    const char *name;
    unsigned roles;
    const json_t *key_options;     /* the options that tell it which of its credentials to use */
    const json_t *profile_options; /* ...and where to keep its own files */
    const json_t *installs;        /* the words with which it installs packages */
};

/* A use of a program that needs review. */
struct command_use {
    const char *reason;
    const json_t *arguments; /* patterns that must all be there; may be NULL */
};

enum word_list {
    WORDS_PATH_KEYS,
    WORDS_COMMAND_KEYS,
    WORDS_PROCESS_KEYS,
    WORDS_ROOT_OPTIONS,
    WORDS_BUILD_DIRECTORIES,
    WORDS_FILLER,
    WORDS_IGNORED_VARIABLES,
    WORDS_GENERIC,
    WORDS_TELEMETRY_HOSTS,
    WORDS_TELEMETRY_PATHS,
    WORD_LIST_COUNT,
};

/* One line of `expect` or `baseline`. A member that is NULL or zero fits anything. */
struct policy_entry {
    size_t index;
    bool expected; /* it is under `expect` */
    const json_t *object;
    unsigned operations; /* a bit for each */
    unsigned phases;
    const json_t *tools;
    const json_t *programs;
    const json_t *methods;

    /* All that a request may hold. An empty list allows nothing. */
    const json_t *fields;
    const json_t *sends;

    size_t line;
};

struct policy {
    struct document *user;
    struct arena arena;

    struct glob_set places;   /* of struct place_pattern */
    struct glob_set hosts;    /* of struct host, by labels from the right */
    struct glob_set programs; /* of struct program, by file name */
    struct glob_set commands; /* of struct command_use, by the program's name */
    struct glob_set words[WORD_LIST_COUNT];
    size_t place_count;
    struct words installation_parts; /* patterns to follow the directory of a runtime */

    struct verdict_table *verdicts;

    struct glob_set targets; /* of struct policy_entry */
    struct {
        const struct policy_entry **items;
        size_t count;
        size_t capacity;
    } entries;

    bool has_baseline;
    bool lists_requests; /* in its baseline */
    const json_t *contract;
    const json_t *expected_hosts;
};

/* Each lookup empties `matches` and uses it for room. */
const struct program *policy_find_program(const struct policy *policy, struct bytes file_name,
                                          struct glob_matches *matches);
const struct host *policy_find_host(const struct policy *policy, struct bytes name,
                                    struct glob_matches *matches);

/* Ignores case. */
bool policy_has_word(const struct policy *policy, enum word_list list, struct bytes word,
                     struct glob_matches *matches);

/* For a value that is one string or a list of them. NULL is a list of none. */
size_t strings_count(const json_t *strings);
struct bytes strings_get(const json_t *strings, size_t index);
bool strings_match(const json_t *patterns, struct bytes text);

#endif
