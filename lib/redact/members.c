#include "redact/members.h"

#include "redact/looks.h"

/* Under one of these a sibling names the `value`, as in HAR headers and Kubernetes variables. */
static const char *const naming_keys[] = {"name",  "key",      "Name",    "Key",   "header",
                                          "field", "variable", "setting", "label", NULL};

/* Under one of these, a tool that drives a browser names the control that it types into. */
static const char *const control_keys[] = {"selector", "element", "locator", NULL};

/* Under one of these are the headings for a sibling's rows. */
static const char *const heading_keys[] = {"columns", "column_names", "columnNames", "cols",
                                           "fields",  "headers",      "header",      NULL};

/* The private parts of a JSON Web Key, from RFC 7518. */
static const char private_key_parts[] = " d p q dp dq qi k ";

static struct sense sense_of(const struct vocabulary *vocabulary, const struct wire *name)
{
    if (wire_type_of(name) != WIRE_STRING ||
        (!(name->traits & WIRE_ESCAPED) &&
         !cues_find(vocabulary->cues, wire_source(name), NULL, NULL)))
        return (struct sense){0};

    struct arena arena = {0};
    struct sense sense = names_sense(wire_text(name, &arena), vocabulary->user_keys);

    arena_free(&arena);
    return sense;
}

static struct sense sense_of_label(const struct vocabulary *vocabulary, const struct wire *object,
                                   const char *const *keys)
{
    const struct wire *label = wire_get_any(object, keys);

    return sense_stronger(sense_of(vocabulary, label),
                          names_sense_of_control(members_inside_quotes(label)));
}

struct siblings members_read_siblings(const struct vocabulary *vocabulary,
                                      const struct wire *object, struct sense outer)
{
    struct sense typed = sense_of_label(vocabulary, object, control_keys);

    return (struct siblings){
        .outer = outer,
        .labelled = sense_stronger(typed, sense_of_label(vocabulary, object, naming_keys)),
        .typed = typed,
        .is_web_key = wire_get(object, "kty") != NULL,
        .is_cluster_secret = wire_is(wire_get(object, "kind"), "Secret"),
        .headings = wire_get_any(object, heading_keys),
    };
}

struct sense members_sense(const struct vocabulary *vocabulary, const struct siblings *siblings,
                           const struct wire *key)
{
    struct bytes name = members_inside_quotes(key);
    struct sense sense =
        sense_stronger(sense_of(vocabulary, key), names_inherit(siblings->outer, name));

    if (siblings->labelled.suspicion && looks_listed(name, " val value "))
        return sense_stronger(sense, siblings->labelled);

    if (bytes_is(name, "text"))
        return sense_stronger(sense, siblings->typed);

    if (siblings->is_web_key && looks_listed(name, private_key_parts))
        return (struct sense){SUSPECT_ALWAYS, "private-key"};

    if (siblings->is_cluster_secret && looks_listed(name, " data stringdata "))
        return (struct sense){SUSPECT_ALWAYS, "secret"};

    return sense;
}

struct sense members_sense_of_next(const struct vocabulary *vocabulary, const struct wire *element)
{
    struct sense sense = sense_of(vocabulary, element);
    struct bytes name = members_inside_quotes(element);

    return sense.suspicion && (looks_plain(name) || bytes_is(name, "pw")) ? sense
                                                                          : (struct sense){0};
}

void members_read_headings(const struct vocabulary *vocabulary, const struct wire *headings,
                           struct columns *columns)
{
    WIRE_EACH_ELEMENT (heading, headings) {
        const struct wire *name = wire_get(heading, "name");

        columns_add(columns, members_sense_of_next(vocabulary, name ? name : heading));
    }
}
