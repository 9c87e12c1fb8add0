#include "capture/http/headers.h"

#include "base/ascii.h"
#include "capture/client/protocol.h"
#include "capture/process/program.h"

#define ENCODED_START "=?base64?"
#define ENCODED_END "?="

enum {
    MIRROR_LIMIT = 1000,
};

static bool is_token(struct bytes text)
{
    return text.size && bytes_has_only(text, LOWER_CASE UPPER_CASE DIGITS "!#$%&'*+-.^_`|~");
}

bool header_split(struct bytes line, struct bytes *name, struct bytes *value)
{
    struct bytes rest = line;

    *name = bytes_cut(&rest, ':');
    *value = bytes_trim(rest);
    return name->size < line.size && is_token(*name) && !bytes_contains(line, "\r") &&
           !bytes_contains(line, "\n");
}

/* These are about one connection. Without Accept-Encoding, replies come in the clear. */
static const char *const own_headers[] = {
    "Host",    "Connection", "Keep-Alive",     "Transfer-Encoding", "TE",
    "Trailer", "Upgrade",    "Content-Length", "Accept-Encoding",   "Expect",
};

bool header_is_passed_on(struct bytes line, bool decoded)
{
    struct bytes name;
    struct bytes value;
    bool passed = header_split(line, &name, &value);

    for (size_t index = 0; index < COUNT_OF(own_headers); index++)
        passed &= !bytes_is_ignoring_case(name, own_headers[index]);
    return passed && !(decoded && bytes_is_ignoring_case(name, "Content-Encoding"));
}

struct words headers_passed_on(const struct words *headers)
{
    struct words passed = {0};

    EACH_WORD (header, headers) {
        if (header_is_passed_on(bytes_of(header), false))
            words_add(&passed, header);
    }
    return passed;
}

struct bytes headers_find(const struct words *headers, const char *name)
{
    struct bytes found;
    struct bytes value;

    EACH_WORD (header, headers) {
        if (header_split(bytes_of(header), &found, &value) && bytes_is_ignoring_case(found, name))
            return value;
    }
    return BYTES_ABSENT;
}

static bool is_plain(struct bytes value)
{
    for (size_t index = 0; index < value.size; index++) {
        if (value.data[index] < ' ' || value.data[index] > '~')
            return false;
    }
    return bytes_trim(value).size == value.size &&
           !(bytes_starts(value, ENCODED_START) && bytes_ends(value, ENCODED_END));
}

static void add_mirror(struct words *headers, struct arena *arena, const char *name,
                       const json_t *value)
{
    struct buffer text = {0};

    if (json_is_boolean(value) || json_is_number(value) || tree_literal(value).data) {
        tree_write(&text, value, 0);
    } else if (!json_is_string(value)) {
        return;
    } else if (is_plain(tree_text(value))) {
        buffer_add(&text, tree_text(value));
    } else {
        buffer_add_string(&text, ENCODED_START);
        base64_encode(&text, tree_text(value));
        buffer_add_string(&text, ENCODED_END);
    }

    words_add(headers, arena_printf(arena, "%s: %s", name, buffer_string(&text)).data);
    buffer_free(&text);
}

/* A tool's schema can ask for an argument to be repeated in a header. */
static void add_parameters(struct words *headers, struct arena *arena, const json_t *schema,
                           json_t *arguments)
{
    TREE_EACH_MEMBER (key, value, arguments) {
        const json_t *property = json_object_get(json_object_get(schema, "properties"), key);
        struct bytes name = tree_get_text(property, "x-mcp-header");

        if (is_token(name))
            add_mirror(headers, arena, arena_printf(arena, "Mcp-Param-%s", name.data).data, value);
        add_parameters(headers, arena, property, value);
    }
}

static bool is_new_name(json_t *names, struct bytes name)
{
    for (size_t index = 0; index < json_array_size(names); index++) {
        if (bytes_is_ignoring_case(name, json_string_value(json_array_get(names, index))))
            return false;
    }
    return json_array_size(names) < MIRROR_LIMIT &&
           json_array_append_new(names, tree_string(name)) == 0;
}

/* A header may be asked for only by a plain value that is reached through `properties` alone. */
static bool has_valid_mirrors(json_t *schema, bool is_reachable, json_t *names)
{
    const json_t *asked = json_object_get(schema, "x-mcp-header");

    bool is_valid = !asked || (is_reachable && is_token(tree_text(asked)) &&
                               bytes_among(tree_get_text(schema, "type"),
                                           WORDS("string", "integer", "boolean")) &&
                               is_new_name(names, tree_text(asked)));

    TREE_EACH (inner, schema)
        is_valid &= has_valid_mirrors(inner, false, names);
    TREE_EACH_MEMBER (key, inner, json_object_get(schema, "properties"))
        is_valid &= has_valid_mirrors(inner, is_reachable, names);
    TREE_EACH_MEMBER (key, inner, schema) {
        if (strcmp(key, "properties") != 0)
            is_valid &= has_valid_mirrors(inner, false, names);
    }
    return is_valid;
}

bool headers_can_mirror(const json_t *tool)
{
    json_t *names = json_array();
    bool is_valid = has_valid_mirrors(json_object_get(tool, "inputSchema"), true, names);

    json_decref(names);
    return is_valid;
}

void headers_add_mirrors(struct words *headers, struct arena *arena, const json_t *request,
                         const json_t *tools)
{
    const json_t *params = json_object_get(request, "params");
    const json_t *tool = protocol_find_tool(tools, json_object_get(params, "name"));

    add_mirror(headers, arena, HEADER_METHOD, json_object_get(request, "method"));
    EACH_STRING (key, WORDS("name", "uri", "taskId"))
        add_mirror(headers, arena, HEADER_NAME, json_object_get(params, key));

    if (tool && bytes_is(tree_get_text(request, "method"), "tools/call"))
        add_parameters(headers, arena, json_object_get(tool, "inputSchema"),
                       json_object_get(params, "arguments"));
}
