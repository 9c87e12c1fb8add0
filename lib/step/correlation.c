#include "step/correlation.h"

enum {
    NESTING_LIMIT = 2,
};

static const char *const id_keys[] = {
    "correlation_id", "correlationid", "correlation-id", "x-correlation-id", "trace_id", "traceid",
};

static bool member_holds(struct bytes key, struct bytes value, struct bytes id)
{
    /* A W3C traceparent is VERSION-TRACE-PARENT-FLAGS. */
    if (bytes_is_ignoring_case(key, "traceparent")) {
        bytes_cut(&value, '-');
        return bytes_equal(bytes_cut(&value, '-'), id);
    }

    if (!bytes_equal(value, id))
        return false;

    for (size_t index = 0; index < COUNT_OF(id_keys); index++) {
        if (bytes_is_ignoring_case(key, id_keys[index]))
            return true;
    }

    return false;
}

static struct bytes scalar_text(const struct wire *value, struct arena *arena)
{
    return wire_type_of(value) == WIRE_NUMBER ? wire_source(value) : wire_text(value, arena);
}

static bool json_holds(struct bytes name, struct bytes json, struct bytes id, unsigned nesting,
                       struct arena *arena)
{
    /* Most fields can be passed over unscanned. An escape could spell the id in another way. */
    if (!bytes_find(json, id) && !bytes_contains(json, "\\"))
        return false;

    struct wire_scanner scanner = {0};
    const struct wire *root = wire_parse(&scanner, json);
    bool holds = root && member_holds(name, scalar_text(root, arena), id);

    for (size_t index = 0; root && index < root->extent && !holds; index++) {
        const struct wire *value = root + index;

        WIRE_EACH_MEMBER (key, value)
            holds = holds || member_holds(wire_text(key, arena), scalar_text(key + 1, arena), id);

        if (wire_type_of(value) == WIRE_STRING && nesting < NESTING_LIMIT &&
            (value->data[1] == '{' || value->data[1] == '['))
            holds = json_holds(BYTES_ABSENT, wire_text(value, arena), id, nesting + 1, arena);
    }

    wire_scanner_free(&scanner);
    return holds;
}

bool correlation_holds(struct step *step, struct bytes id)
{
    STEP_EACH_FIELD (field, step) {
        if (json_holds(field->name, field->json, id, 0, &step->arena))
            return true;
    }

    return false;
}
