/* A fault in words. It may quote the schema, but never the value, which can hold a secret. */
#include "judge/schema/model.h"
#include "json/locate.h"

enum {
    QUOTE_LIMIT = 120,
};

static void add_types(struct buffer *out, unsigned types)
{
    static const char *const phrases[] = {"null",     "a boolean", "an integer", "a number",
                                          "a string", "an array",  "an object"};
    const char *separator = "";

    for (unsigned place = 0; place < COUNT_OF(phrases); place++) {
        if (types & 1U << place) {
            buffer_printf(out, "%s%s", separator, phrases[place]);
            separator = " or ";
        }
    }
}

static void add_complaint(struct buffer *out, const struct clause *clause)
{
    struct bytes complaint = bytes_of(clause->keyword->complaint);

    buffer_add(out, complaint);

    if (!bytes_ends(complaint, " "))
        return;

    if (clause->value->size <= QUOTE_LIMIT)
        buffer_add(out, wire_source(clause->value));
    else
        buffer_printf(out, "what \"%s\" gives", clause->keyword->name);
}

static void add_reason(struct buffer *out, const struct fault *fault)
{
    const struct clause *clause = fault->clause;
    unsigned types = value_types(fault->value);

    if (!clause) {
        buffer_add_string(out, fault->reason ? fault->reason : "is not allowed");
    } else if (fault->reason) {
        buffer_printf(out, "\"%s\" %s", clause->keyword->name, fault->reason);
    } else if (fault->name) {
        buffer_printf(out, "lacks the required %.*s", BYTES_PRINTF(wire_source(fault->name)));
    } else if (clause->types) {
        buffer_add_string(out, "is ");
        add_types(out, types & TYPE_INTEGER ? TYPE_INTEGER : types);
        buffer_add_string(out, ", not ");
        add_types(out, clause->types);
    } else {
        add_complaint(out, clause);
    }
}

void fault_explain(const struct fault *fault, const struct wire *root, struct schema_report *report)
{
    locate_write(&report->path, "$", root, fault->value);
    add_reason(&report->reason, fault);
}
