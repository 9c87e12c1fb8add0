#include "capture/client/protocol.h"

const char *const protocol_handshakes[] = {PROTOCOL_HANDSHAKES, NULL};

json_t *protocol_result(const json_t *request, json_t *result)
{
    return json_pack("{ss sO so}", "jsonrpc", "2.0", "id", json_object_get(request, "id"), "result",
                     result);
}

json_t *protocol_error(const json_t *request, enum protocol_code code, const char *message)
{
    return json_pack("{ss sO? s{si ss}}", "jsonrpc", "2.0", "id", json_object_get(request, "id"),
                     "error", "code", code, "message", message);
}

json_t *protocol_find_tool(const json_t *tools, const json_t *name)
{
    TREE_EACH (tool, tools) {
        if (json_equal(json_object_get(tool, "name"), name))
            return tool;
    }
    return NULL;
}

struct bytes protocol_stated_version(const json_t *request)
{
    return tree_get_text(json_object_get(json_object_get(request, "params"), "_meta"),
                         META_VERSION);
}
