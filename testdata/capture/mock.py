"""An MCP server that tries a client's patience: pages, requests of its own, jobs, broken streams.

mock.py [HABIT]...    serves stdio; with the habit `http` it prints its URL on standard error, and
                      with the name of a method it exits at that request
"""

import json
import os
import signal
import sys
import time
from typing import Any, Callable

Message = dict[str, Any]
HABITS = sys.argv[1:]
OFFERS: Message = {name: {} for name in ("resources", "prompts") if name in HABITS}
REGION = {"type": "string", "x-mcp-header": "Region"}
PAGES: list[list[Message]] = [
    [{"name": "say", "description": "Says it back. At length.", "inputSchema": {
        "type": "object",
        "required": ["text", "count", "mode", "list", "where"],
        "properties": {
            "text": {"type": "string"},
            "count": {"type": ["integer", "null"]},
            "mode": {"enum": ["fast", "slow"]},
            "list": {"type": "array", "items": {"type": "boolean"}},
            "where": {"type": "object", "required": ["region"], "properties": {"region": REGION}},
        }}}],
    [{"name": "job", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}],
]
polls = 0


def text(value: Any) -> Message:
    return {"content": [{"type": "text", "text": json.dumps(value, separators=(",", ":"))}]}


def call(params: Message, ask: Callable[[Message], Any]) -> Message:
    global polls
    name, arguments = params["name"], params["arguments"]

    if name == "ask" and "_meta" not in params:
        return text(ask({"id": "own", "method": arguments["method"]}))
    if name == "ask" and "inputResponses" not in params:
        return {"resultType": "input_required", "requestState": "kept",
                "inputRequests": {"one": {"method": arguments["method"]}}}
    if name == "ask":
        return text([params["inputResponses"]["one"], params["requestState"]])
    if name == "insist":
        return {"resultType": "input_required", "requestState": "again"}
    if name == "job":
        polls += 1
        return text({"job": {"id": 7, "a/b": "x"}, "status": "done" if polls > 2 else "running"})
    if name == "deny":
        return {"content": [], "structuredContent": {"error": {"code": "DENIED", "message": "no"}}}
    if name == "change":
        ask({"method": "notifications/tools/list_changed"})
    return text(arguments)


def answer(request: Message, ask: Callable[[Message], Any]) -> Message:
    method, params = request["method"], request.get("params", {})
    reply = {"jsonrpc": "2.0", "id": str(request["id"]) if "untidy" in HABITS else request["id"]}

    if method in HABITS:
        sys.exit(3)
    if "unwilling" in HABITS:
        return reply | {"error": {"code": -32603, "message": "not today"}}
    if method == "tools/call" and params["name"] == "shrug":
        return reply
    if method == "tools/call":
        return reply | {"result": call(params, ask)}
    if method == "tools/list":
        page = int(params.get("cursor", 0))
        more = {"nextCursor": "1"} if page == 0 or "endless" in HABITS else {}
        return reply | {"result": {"tools": PAGES[page]} | more}
    return reply | {"result": {
        "protocolVersion": params.get("protocolVersion"), "capabilities": OFFERS,
        "serverInfo": {"name": "mock", "version": "3"}}}


def serve_stdio() -> None:
    def ask(message: Message) -> Any:
        print(json.dumps({"jsonrpc": "2.0"} | message), flush=True)
        if "id" in message:
            reply = json.loads(sys.stdin.readline())
            return reply.get("result", reply.get("error"))

    if "linger" in HABITS:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)

    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request and "method" in request:
            reply = answer(request, ask)
            if "batches" in HABITS:
                print(json.dumps([{"id": "other"}, {"id": 9999}, {"id": 1, "method": 7}, reply, reply]))
                print("{ no JSON", "no JSON at all", sep="\n", flush=True)
            else:
                print("banner " * ("untidy" in HABITS) + json.dumps(reply), flush=True)

    if "linger" in HABITS:
        time.sleep(600)


def serve_http() -> None:
    from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
    from queue import Queue

    answers: Queue[Message] = Queue()
    owed: Queue[Message] = Queue()

    class Handler(BaseHTTPRequestHandler):
        def begin(self, status: int, **headers: str) -> None:
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()

        def event(self, message: Message) -> None:
            lines = json.dumps({"jsonrpc": "2.0"} | message, indent=1).splitlines()
            self.wfile.write("".join(f"data: {line}\r\n" for line in lines).encode() + b"\r\n")

        def ask(self, message: Message) -> Any:
            self.event(message)
            return answers.get()["result"]

        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status = self.path.strip("/")

            if status == "disguised":
                self.begin(200, Content_Type="text/event-stream")
                self.wfile.write(b"event: other\ndata: {}\n\ndata: [1]\n\n")
                reply = json.dumps([answer(request, self.ask)] if "id" in request else [])
                self.wfile.write(f"data: {reply}\n\n".replace("jsonrpc", r"\u006asonrpc").encode())
                return
            if status == "endless":
                self.begin(200)
                while True:
                    self.wfile.write(b" " * (1 << 20))
            if status.isdigit():
                return self.begin(int(status), **({"Location": "/mcp"} if status == "307" else {}))
            if "method" not in request:
                answers.put(request)
            if "method" not in request or "id" not in request:
                return self.begin(202)

            self.begin(200, Content_Type="text/event-stream; charset=utf-8", Mcp_Session_Id="s1")
            if request.get("params", {}).get("name") == "break":
                owed.put(answer(request, self.ask))
                self.wfile.write(b"id: e9\nretry: 20\ndata:\n\n")
            else:
                self.event(answer(request, self.ask))

        def do_GET(self) -> None:
            if self.headers["Last-Event-ID"] != "e9":
                return self.begin(405)
            self.begin(200, Content_Type="text/event-stream")
            self.event(owed.get())

        def do_DELETE(self) -> None:
            self.begin(200)

        def log_request(self, *_: Any) -> None:
            with open("requests.jsonl", "a") as log:
                print(json.dumps(dict(self.headers) | {"verb": self.command}), file=log)

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    os.write(2, f"http://127.0.0.1:{server.server_port}/mcp\n".encode())
    server.serve_forever()


serve_http() if "http" in HABITS else serve_stdio()
