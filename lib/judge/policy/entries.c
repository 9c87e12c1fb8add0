/* The sections that say what one server may do: expect, baseline, contract and expect_hosts. */
#include "base/memory.h"
#include "judge/policy/reading.h"

enum {
    ONE_OR_MORE = DOCUMENT_STRING | DOCUMENT_STRINGS,
    DIGEST_SIZE = 2 * SHA256_DIGEST_LENGTH,
    NETWORK_OPERATIONS = 1U << OP_CONNECT | 1U << OP_LOOKUP | 1U << OP_LISTEN,
};

static bool check_target(struct reading *reading, const struct entry *entry, struct bytes target)
{
    if (entry->operations && !(entry->operations & NETWORK_OPERATIONS))
        return reading_check_path(reading, entry->object, "target", target);

    if (!policy_takes_target(true, target))
        return document_fail(reading->document, entry->object, "target", reading->error,
                             "\"%s\" is no target; write a path, HOST or HOST:PORT", target.data);
    return true;
}

static bool read_entry(struct reading *reading, const json_t *object, bool expected)
{
    static const struct document_key keys[] = {
        {"tool", ONE_OR_MORE},
        {"phase", ONE_OR_MORE},
        {"op", ONE_OR_MORE | DOCUMENT_REQUIRED},
        {"target", ONE_OR_MORE | DOCUMENT_REQUIRED},
        {"program", ONE_OR_MORE},
        {"note", DOCUMENT_STRING},
        {0},
    };
    struct policy *policy = reading->policy;
    struct entry *entry = arena_new(&policy->arena, sizeof *entry);

    if (!document_check(reading->document, object, keys, reading->error) ||
        !reading_take_words(reading, object, "op", operation_names, &entry->operations) ||
        !reading_take_words(reading, object, "phase", phase_names, &entry->phases))
        return false;

    for (const struct document_key *key = keys; key->name; key++) {
        const json_t *value = json_object_get(object, key->name);

        if (value && !strings_count(value))
            return document_fail(reading->document, object, key->name, reading->error,
                                 "\"%s\" is an empty list, which nothing matches", key->name);
    }

    entry->index = policy->entries.count;
    entry->expected = expected;
    entry->object = object;
    entry->tools = json_object_get(object, "tool");
    entry->programs = json_object_get(object, "program");
    entry->line = document_line(reading->document, object, NULL);
    LIST_ADD(&policy->entries, entry);

    const json_t *targets = json_object_get(object, "target");

    for (size_t index = 0; index < strings_count(targets); index++) {
        if (!check_target(reading, entry, strings_get(targets, index)))
            return false;

        glob_set_add(&policy->targets, strings_get(targets, index), entry);
    }
    return true;
}

static bool read_expected(struct reading *reading, const json_t *object)
{
    return read_entry(reading, object, true);
}

static bool read_baseline(struct reading *reading, const json_t *object)
{
    return read_entry(reading, object, false);
}

static bool check_digests(struct reading *reading, const json_t *object, const char *key)
{
    const json_t *digests = json_object_get(object, key);
    bool valid = strings_count(digests) > 0;

    for (size_t index = 0; valid && index < strings_count(digests); index++) {
        struct bytes digest = strings_get(digests, index);

        valid =
            digest.size == DIGEST_SIZE && strspn(digest.data, "0123456789abcdef") == digest.size;
    }

    return valid || document_fail(reading->document, object, key, reading->error,
                                  "\"%s\" must be a digest of %d hex digits, or a list of them; "
                                  "`mcpsift policy learn` writes it",
                                  key, DIGEST_SIZE);
}

static bool read_contract(struct reading *reading, json_t *contract)
{
    static const struct document_key keys[] = {
        {"instructions", ONE_OR_MORE},
        {"tools", DOCUMENT_OBJECT},
        {"prompts", DOCUMENT_OBJECT},
        {"resources", DOCUMENT_OBJECT},
        {0},
    };
    const char *section_name;
    json_t *section;

    if (!document_check(reading->document, contract, keys, reading->error))
        return false;

    json_object_foreach (contract, section_name, section) {
        const char *name;
        json_t *digests;

        if (!json_is_object(section) && !check_digests(reading, contract, section_name))
            return false;

        json_object_foreach (section, name, digests) {
            if (!check_digests(reading, section, name))
                return false;
        }
    }

    reading->policy->contract = contract;
    return true;
}

static bool read_expected_hosts(struct reading *reading, const json_t *root)
{
    const json_t *hosts = json_object_get(root, "expect_hosts");

    for (size_t index = 0; index < strings_count(hosts); index++) {
        struct bytes host = strings_get(hosts, index);

        if (!host.size || bytes_contains(host, "/"))
            return document_fail(reading->document, root, "expect_hosts", reading->error,
                                 "\"%s\" is no host; write HOST or HOST:PORT", host.data);
    }

    reading->policy->expected_hosts = hosts;
    return true;
}

bool policy_read_entries(struct policy *policy, const struct document *document,
                         struct error *error)
{
    struct reading reading = {policy, document, error};
    const json_t *root = document_root(document);
    json_t *contract = json_object_get(root, "contract");

    policy->has_baseline = json_object_get(root, "baseline") != NULL;

    return reading_take_each(&reading, "expect", read_expected) &&
           reading_take_each(&reading, "baseline", read_baseline) &&
           read_expected_hosts(&reading, root) && (!contract || read_contract(&reading, contract));
}
