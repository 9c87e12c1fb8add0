/* The shapes that MCP requires, and that clients refuse without: invalid-schema, invalid-result. */
#include "judge/rules/checker.h"
#include "step/request.h"
#include "json/locate.h"

enum {
    MEMBER_LIMIT = 2,
};

/* A member that an object must have. */
struct required_member {
    const char *name;
    enum wire_type type;
};

static const struct {
    const char *type;
    struct required_member members[MEMBER_LIMIT];
} content_blocks[] = {
    {"text", {{"text", WIRE_STRING}}},
    {"image", {{"data", WIRE_STRING}, {"mimeType", WIRE_STRING}}},
    {"audio", {{"data", WIRE_STRING}, {"mimeType", WIRE_STRING}}},
    {"resource", {{"resource", WIRE_OBJECT}}},
    {"resource_link", {{"uri", WIRE_STRING}, {"name", WIRE_STRING}}},
};

/* The first thing that is wrong with a result. */
struct flaw {
    const struct wire *object;
    const char *member;
    const char *wanted;
};

static bool require(struct flaw *flaw, const struct wire *object, const char *name,
                    enum wire_type type)
{
    static const char *const type_names[] = {
        [WIRE_STRING] = "a string", [WIRE_ARRAY] = "an array", [WIRE_OBJECT] = "an object"};
    const struct wire *value = wire_get(object, name);

    *flaw = (struct flaw){object, name, type_names[type]};

    /* Steps keep a long run of base64 as its size and digest. */
    return wire_type_of(value) == type ||
           (type == WIRE_STRING && wire_is(wire_get(value, "type"), "base64"));
}

static bool is_resource(struct flaw *flaw, const struct wire *resource)
{
    return require(flaw, resource, "uri", WIRE_STRING) &&
           (require(flaw, resource, "blob", WIRE_STRING) ||
            require(flaw, resource, "text", WIRE_STRING));
}

static bool is_block(struct flaw *flaw, const struct wire *block)
{
    const struct wire *type = wire_get(block, "type");

    for (size_t row = 0; row < COUNT_OF(content_blocks); row++) {
        const struct required_member *members = content_blocks[row].members;

        if (!wire_is(type, content_blocks[row].type))
            continue;

        for (size_t index = 0; index < MEMBER_LIMIT && members[index].name; index++) {
            if (!require(flaw, block, members[index].name, members[index].type))
                return false;
        }
        return !wire_is(type, "resource") || is_resource(flaw, wire_get(block, "resource"));
    }

    *flaw = (struct flaw){block, "type", "text, image, audio, resource or resource_link"};
    return false;
}

static bool is_message(struct flaw *flaw, const struct wire *message)
{
    const struct wire *role = wire_get(message, "role");

    *flaw = (struct flaw){message, "role", "user or assistant"};

    return (wire_is(role, "user") || wire_is(role, "assistant")) &&
           require(flaw, message, "content", WIRE_OBJECT) &&
           is_block(flaw, wire_get(message, "content"));
}

static const struct result_shape {
    const char *method;
    const char *list;
    bool (*is_element)(struct flaw *flaw, const struct wire *element);
} result_shapes[] = {
    {"tools/call", "content", is_block},
    {"resources/read", "contents", is_resource},
    {"prompts/get", "messages", is_message},
};

static bool has_shape(struct flaw *flaw, const struct wire *result,
                      const struct result_shape *shape)
{
    if (!require(flaw, result, shape->list, WIRE_ARRAY))
        return false;

    WIRE_EACH_ELEMENT (element, wire_get(result, shape->list)) {
        if (!shape->is_element(flaw, element))
            return false;
    }
    return true;
}

/* One finding for each tool or method, since the same code makes each of its results. */
static void raise_flaw(struct checker *checker, const struct tracked_call *call,
                       const struct flaw *flaw)
{
    struct buffer path = {0};

    /* A note does not stand for an error. */
    int64_t kind = call->got_made_up_reply ? -RULE_INVALID_RESULT : RULE_INVALID_RESULT;

    if (!memo_put(checker, MEMO_SAID, memo_key(checker, call->server, kind, call->name), NULL))
        return;

    locate_write(&path, "result", checker_result(checker), flaw->object);
    buffer_printf(&path, ".%s", flaw->member);

    finding_raise(checker,
                  (struct finding){.rule = RULE_INVALID_RESULT,
                                   .location = location_of_reply(checker, call),
                                   .is_minor = call->got_made_up_reply,
                                   .path = buffer_bytes(&path)},
                  "In the reply to %s, %s %s be %s.%s", call->name.data, buffer_string(&path),
                  wire_get(flaw->object, flaw->member) ? "must" : "is missing, and must",
                  flaw->wanted,
                  call->got_made_up_reply ? " The stand-in's made-up reply may be why." : "");
    buffer_free(&path);
}

/*
 * Only a message shows what the server sent, and only its revision what it had to. Other logs keep
 * a result as their client used it.
 */
static bool shows_result(const struct checker *checker, const struct tracked_server *server)
{
    const struct call *call = checker->current;

    return server->revision[0] && call->reply_at.data && call->result.data && !call->content.data &&
           (call->result_digest.data || call->error_digest.data);
}

static void on_reply(struct checker *checker, struct tracked_call *call, enum outcome outcome)
{
    if (call->work == WORK_NONE || outcome == OUTCOME_INPUT_REQUIRED ||
        !shows_result(checker, call->server))
        return;

    for (size_t row = 0; row < COUNT_OF(result_shapes); row++) {
        struct flaw flaw;

        if (bytes_is(checker->current->method, result_shapes[row].method) &&
            !has_shape(&flaw, checker_result(checker), &result_shapes[row]) &&
            !wire_get_any(checker_result(checker), (const char *[]){"task", "taskId", NULL}))
            raise_flaw(checker, call, &flaw);
    }
}

static void check_schema(struct checker *checker, const char *field, const char *fault)
{
    const struct wire *schema = step_wire(checker->step, field);
    struct bytes tool = step_head(checker->step)->tool;

    if (!wire_is(wire_get(schema, "type"), "object") &&
        memo_put(checker, MEMO_SAID, memo_key(checker, field, RULE_INVALID_SCHEMA, tool), NULL))
        finding_raise(checker,
                      (struct finding){.rule = RULE_INVALID_SCHEMA,
                                       .location = location_of_step(checker),
                                       .path = bytes_of(field)},
                      "The tool %.*s has %s.", BYTES_PRINTF(tool), fault);
}

static void take_effect(struct checker *checker, const struct effect *effect)
{
    bool is_made_up = request_does_work(effect) && bytes_is(effect->replied, "stand-in");
    struct tracked_call *call = is_made_up ? checker_call(checker, effect->head.call) : NULL;

    if (call)
        call->got_made_up_reply = true;
}

static void on_step(struct checker *checker, struct step *step)
{
    if (step->type == STEP_EFFECT)
        take_effect(checker, step_effect(step));

    const struct tracked_server *server = step->type == STEP_TOOL ? checker_server(checker) : NULL;

    if (!server || !server->revision[0] || step_has(step, "content") || !step_has(step, "digest"))
        return;

    check_schema(checker, "input_schema",
                 step_has(step, "input_schema") ? "an inputSchema without \"type\": \"object\""
                                                : "no inputSchema");

    if (server_is_before(server, "2026-07-28") && wire_is_set(step_wire(step, "output_schema")))
        check_schema(checker, "output_schema", "an outputSchema without \"type\": \"object\"");
}

const struct rule_group shapes_group = {.reply = on_reply, .step = on_step};
