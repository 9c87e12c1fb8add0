/* What the client and the fixture both know of MCP and JSON-RPC. */
#ifndef CAPTURE_CLIENT_PROTOCOL_H
#define CAPTURE_CLIENT_PROTOCOL_H

#include "json/tree.h"

#define PROTOCOL_STATELESS "2026-07-28"
#define PROTOCOL_HANDSHAKE "2025-11-25"
#define PROTOCOL_HANDSHAKES PROTOCOL_HANDSHAKE, "2025-06-18", "2025-03-26", "2024-11-05"

#define META_VERSION "io.modelcontextprotocol/protocolVersion"
#define META_CLIENT "io.modelcontextprotocol/clientInfo"
#define META_CAPABILITIES "io.modelcontextprotocol/clientCapabilities"
#define META_SERVER "io.modelcontextprotocol/serverInfo"

#define EXTENSION_TASKS "io.modelcontextprotocol/tasks"

#define METHOD_CANCELLED "notifications/cancelled"
#define METHOD_LISTEN "subscriptions/listen"
#define REASON_TIMED_OUT "Timed out"

#define HEADER_SESSION "Mcp-Session-Id"
#define HEADER_VERSION "MCP-Protocol-Version"
#define HEADER_METHOD "Mcp-Method"
#define HEADER_NAME "Mcp-Name"

#define MEDIA_JSON "application/json"
#define MEDIA_EVENTS "text/event-stream"

enum protocol_code {
    CODE_PARSE_ERROR = -32700,
    CODE_INVALID_REQUEST = -32600,
    CODE_METHOD_NOT_FOUND = -32601,
    CODE_INVALID_PARAMS = -32602,
    CODE_HEADER_MISMATCH = -32020,
    CODE_UNSUPPORTED_VERSION = -32022,
};

/* The revisions that have a handshake. Ends with NULL. */
extern const char *const protocol_handshakes[];

/* The reply to `request`. It takes over `result`. */
json_t *protocol_result(const json_t *request, json_t *result);

/* `request` may be NULL, for one that could not be read. */
json_t *protocol_error(const json_t *request, enum protocol_code code, const char *message);

/* The first in a list of tools that has that name, or NULL. */
json_t *protocol_find_tool(const json_t *tools, const json_t *name);

/* The revision that a stateless request names, or an absent span. */
struct bytes protocol_stated_version(const json_t *request);

#endif
