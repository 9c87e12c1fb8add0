#include "assemble/protocol/contract.h"

#include "json/canonical.h"

/* A step's field, and the member of the protocol's object that fills it. */
struct mapping {
    const char *field;
    const char *member;
};

struct list_kind {
    const char *method;
    const char *member;
    enum step_type type;
    struct mapping fields[8];
};

static const struct list_kind list_kinds[CONTRACT_LIST_KINDS] = {
    {"tools/list",
     "tools",
     STEP_TOOL,
     {{"tool", "name"},
      {"title", "title"},
      {"description", "description"},
      {"input_schema", "inputSchema"},
      {"output_schema", "outputSchema"},
      {"annotations", "annotations"}}},
    {"prompts/list",
     "prompts",
     STEP_PROMPT,
     {{"prompt", "name"},
      {"title", "title"},
      {"description", "description"},
      {"arguments", "arguments"}}},
    {"resources/list",
     "resources",
     STEP_RESOURCE,
     {{"resource", "uri"},
      {"name", "name"},
      {"title", "title"},
      {"description", "description"},
      {"mime_type", "mimeType"}}},
    {"resources/templates/list",
     "resourceTemplates",
     STEP_RESOURCE,
     {{"resource", "uriTemplate"},
      {"template", "uriTemplate"},
      {"name", "name"},
      {"title", "title"},
      {"description", "description"},
      {"mime_type", "mimeType"}}},
};

static const struct mapping identity_fields[] = {
    {"name", "name"},
    {"title", "title"},
    {"version", "version"},
    {NULL, NULL},
};

static const struct mapping greeting_fields[] = {
    {"protocol", "protocolVersion"},
    {"capabilities", "capabilities"},
    {"instructions", "instructions"},
    {NULL, NULL},
};

static void set_fields(struct step *step, const struct mapping *fields, const struct wire *object)
{
    for (; fields->field; fields++) {
        const struct wire *value = wire_get(object, fields->member);

        if (wire_is_set(value))
            step_set_payload(step, fields->field, value);
    }
}

/* CONTRACT_LIST_KINDS if the reply is no list. */
static size_t list_kind_of(const struct contract_reply *reply)
{
    size_t kind = bytes_ends(reply->method, "/list") ? 0 : CONTRACT_LIST_KINDS;

    while (kind < CONTRACT_LIST_KINDS && !bytes_is(reply->method, list_kinds[kind].method))
        kind++;
    return kind;
}

static bool is_entry(const struct list_kind *kind, const struct wire *element)
{
    return wire_type_of(wire_get(element, kind->fields[0].member)) == WIRE_STRING;
}

void contract_mark_call(struct contract *contract, const struct contract_reply *reply,
                        struct step *call)
{
    size_t kind = list_kind_of(reply);

    if (kind == CONTRACT_LIST_KINDS)
        return;

    const struct wire *entries = wire_get(reply->result, list_kinds[kind].member);
    int64_t listed = 0;

    if (!reply->has_cursor || !contract->awaits_page[kind]) {
        contract->listings[kind]++;
        contract->intact[kind] = !reply->has_cursor;
    }
    if (!reply->is_whole || wire_type_of(entries) != WIRE_ARRAY)
        contract->intact[kind] = false;
    contract->awaits_page[kind] = wire_is_set(wire_get(reply->result, "nextCursor"));

    WIRE_EACH_ELEMENT (element, entries)
        listed += is_entry(&list_kinds[kind], element);

    step_set_integer(call, "listing", contract->listings[kind]);
    step_set_integer(call, "listed", listed);
    if (contract->intact[kind] && !contract->awaits_page[kind])
        step_set_boolean(call, "whole", true);
}

static void begin_line(const struct contract_reply *reply, struct block *block, struct step *step,
                       enum step_type type)
{
    block_begin(block, step, type, reply->at, reply->when);
    step_set_text(step, "server", reply->server);
}

static void write_list(const struct contract *contract, const struct contract_reply *reply,
                       struct block *block, struct step *step)
{
    size_t index = list_kind_of(reply);

    if (index == CONTRACT_LIST_KINDS)
        return;

    const struct list_kind *kind = &list_kinds[index];
    const struct wire *entries = wire_get(reply->result, kind->member);

    WIRE_EACH_ELEMENT (element, entries) {
        if (!is_entry(kind, element))
            continue;

        begin_line(reply, block, step, kind->type);
        set_fields(step, kind->fields, element);
        step_set_integer(step, "listing", contract->listings[index]);

        if (reply->is_whole) {
            struct digest digest = canonical_digest(element);

            step_set_string(step, "digest", digest.hex);
        } else {
            step_set_string(step, "content", "altered");
        }
        block_put(block, step);
    }
}

/* Without a handshake, the server's name travels in the _meta of any result. */
static void write_server(struct contract *contract, const struct contract_reply *reply,
                         struct block *block, struct step *step)
{
    bool is_greeting =
        bytes_is(reply->method, "initialize") || bytes_is(reply->method, "server/discover");

    if (!is_greeting && (contract->described || !reply->stated_protocol.data))
        return;

    const struct wire *meta = wire_get(reply->result, "_meta");

    contract->described = true;
    begin_line(reply, block, step, STEP_SERVER);
    set_fields(step, identity_fields, wire_get(meta, "io.modelcontextprotocol/serverInfo"));
    set_fields(step, identity_fields, wire_get(reply->result, "serverInfo"));
    step_set_json(step, "protocol", reply->stated_protocol);
    step_set_text(step, "transport", reply->transport);
    if (is_greeting)
        set_fields(step, greeting_fields, reply->result);
    block_put(block, step);
}

void contract_write(struct contract *contract, const struct contract_reply *reply,
                    struct block *block, struct step *step)
{
    write_server(contract, reply, block, step);
    write_list(contract, reply, block, step);
}
