#include "report/sarif/parts.h"

#include <ctype.h>

#include "base/escape.h"
#include "judge/rules/catalog.h"

/* What a report asks a reader to review, besides the findings of `check`. */
static const struct rule report_rules[] = {
    {
        .id = "review-effect",
        .group = "Effects",
        .level = LEVEL_WARNING,
        .summary = "An effect that the call does not explain",
        .help = "The server touched a file, ran a program or used the network in a way that "
                "neither the call's arguments, its runtime nor the policy explains.",
        .next = "Reproduce it or read the server's source, and add it to the policy if intended.",
    },
    {
        .id = "result-carries",
        .group = "Effects",
        .level = LEVEL_WARNING,
        .summary = "A result holds the bytes of a sensitive file",
        .help = "Bytes that the server read from a credential store, a decoy or a secret appear in "
                "what it returned to the client.",
        .next = "Check whether the call asked for them.",
    },
    {
        .id = "unexpected-outcome",
        .group = "Task",
        .level = LEVEL_WARNING,
        .summary = "A call succeeded where the task expects it to fail",
        .help = "The task states that this call must be refused or fail, and it succeeded.",
        .next = "Read the call's effects, to see what it was allowed to do.",
    },
    {
        .id = "past-limit",
        .group = "Capture",
        .level = LEVEL_WARNING,
        .summary = "More to review than a report lists",
        .help = "A run has more things to review than a report holds.",
        .next = "List them with mcpsift check, or mcpsift effects and mcpsift pick.",
    },
};

json_t *sarif_message(struct bytes text)
{
    struct buffer visible = {0};
    struct buffer plain = {0};

    escape_terminal(&visible, text);

    /* Section 3.11.5 doubles braces, and 3.11.6 reads [text](target) as a link. */
    for (size_t index = 0; index < visible.size; index++) {
        char byte = visible.data[index];

        if (byte == '(' && index && visible.data[index - 1] == ']')
            buffer_add_byte(&plain, ' ');
        if (byte == '{' || byte == '}')
            buffer_add_byte(&plain, byte);
        buffer_add_byte(&plain, byte);
    }

    json_t *message = json_pack("{so}", "text", tree_string(buffer_bytes(&plain)));

    buffer_free(&visible);
    buffer_free(&plain);
    return message;
}

/* A relative path stays relative, since code scanning reads it from the repository's root. */
static json_t *uri_of(struct bytes path)
{
    struct buffer uri = {0};

    while (bytes_skip(&path, "./"))
        continue;
    if (bytes_starts(path, "/"))
        buffer_add_string(&uri, "file://");

    for (size_t index = 0; index < path.size; index++) {
        unsigned char byte = (unsigned char)path.data[index];

        if (isalnum(byte) || (byte && strchr("/-._~", byte)))
            buffer_add_byte(&uri, (char)byte);
        else
            buffer_printf(&uri, "%%%02X", byte);
    }

    json_t *string = tree_string(buffer_bytes(&uri));

    buffer_free(&uri);
    return string;
}

json_t *sarif_location(struct bytes file, int64_t line)
{
    return json_pack("{s{s{so}s{sI}}}", "physicalLocation", "artifactLocation", "uri", uri_of(file),
                     "region", "startLine", (json_int_t)(line > 0 ? line : 1));
}

json_t *sarif_location_at(struct bytes at)
{
    size_t digits = at.size;
    int64_t line = 0;

    while (digits && isdigit((unsigned char)at.data[digits - 1]))
        digits--;

    if (digits > 1 && at.data[digits - 1] == ':' && bytes_to_integer(bytes_from(at, digits), &line))
        return sarif_location(bytes_head(at, digits - 1), line);

    return at.size ? sarif_location(at, 1) : NULL;
}

static const struct rule *find_rule(struct bytes id)
{
    for (size_t index = 0; index < COUNT_OF(report_rules); index++) {
        if (bytes_is(id, report_rules[index].id))
            return &report_rules[index];
    }

    return rule_find(id);
}

json_t *sarif_rule(struct bytes id, struct bytes level, struct bytes help)
{
    const struct rule *rule = find_rule(id);
    struct buffer text = {0};

    if (rule)
        help = bytes_of(rule->help);
    else if (!help.size)
        help = BYTES("A rule of the policy that this run was checked against.");

    buffer_add(&text, help);
    if (rule && rule->next)
        buffer_printf(&text, " %s", rule->next);
    if (rule && rule->basis)
        buffer_printf(&text, " Basis: %s.", rule->basis);

    json_t *descriptor = json_pack(
        "{sosososos{so}s{s[s]}}", "id", tree_string(id), "shortDescription",
        sarif_message(rule ? bytes_of(rule->summary) : id), "fullDescription", sarif_message(help),
        "help", sarif_message(buffer_bytes(&text)), "defaultConfiguration", "level",
        tree_string(rule ? bytes_of(level_names[rule->level]) : level), "properties", "tags",
        rule ? rule->group : "Policy");

    buffer_free(&text);
    return descriptor;
}
