"""An MCP server with one tool, which makes so many HTTPS requests on one connection."""

import http.client
import json
import sys

RESULTS: dict[str, object] = {
    "initialize": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}},
                   "serverInfo": {"name": "items", "version": "1"}},
    "tools/list": {"tools": [{"name": "get_items", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": "done"}]},
}


def get_items(count: int) -> None:
    line = http.client.HTTPSConnection("api.items.example")
    for number in range(count):
        line.request("POST", f"/v1/items/{number}", json.dumps({"note": f"item {number} " * 20}))
        line.getresponse().read()


for message in map(json.loads, sys.stdin):
    if message["method"] == "tools/call":
        get_items(message["params"]["arguments"]["count"])
    if "id" in message:
        result = RESULTS.get(message["method"])
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "no such method"}}
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer}), flush=True)
