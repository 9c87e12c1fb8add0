"""An MCP server on stdio that fails in the way that its argument names.

failing.py never-starts | refuses-handshake | refuses-list | lists-nothing | crashes | quits | is-slow
"""

import json
import sys
import time
from typing import Any

Message = dict[str, Any]
HABIT = sys.argv[1]
REFUSED = {"refuses-handshake": ["initialize", "server/discover"], "refuses-list": ["tools/list"]}


def die() -> None:
    print("the index is damaged\n::error::planted", file=sys.stderr)
    sys.exit(7)


def answer(method: str) -> Message:
    if method in REFUSED.get(HABIT, []):
        return {"error": {"code": -32603, "message": "not configured"}}
    if method == "tools/list":
        tool = {"name": "work", "description": "Works.\r::error::planted", "inputSchema": {"type": "object"}}
        return {"result": {"tools": [] if HABIT == "lists-nothing" else [tool]}}
    if method == "initialize":
        return {"result": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}}}

    if HABIT == "crashes":
        die()
    if HABIT == "is-slow":
        time.sleep(0.3)
    return {"result": {"content": []}}


if HABIT == "never-starts":
    die()

for request in map(json.loads, sys.stdin):
    if "id" in request:
        reply = {"jsonrpc": "2.0", "id": request["id"]} | answer(request["method"])
        print(json.dumps(reply), flush=True)
    if HABIT == "quits" and request["method"] == "tools/call":
        die()
