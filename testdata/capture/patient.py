"""An MCP server for the client's longer conversations. It logs each message in heard.jsonl.

patient.py [HABIT]...    serves stdio; with the habit `http` it prints its URL on standard error
"""
import json
import os
import sys
import time

HABITS = sys.argv[1:]
STATELESS = "2026-07-28"
FORM = {"method": "elicitation/create", "params": {"message": "Who?", "requestedSchema": {
    "type": "object", "properties": {"name": {"type": "string", "default": "Ada"}, "age": {"default": 36}}}}}
state = {"polls": 0, "prompts": ["first"], "answers": None, "session": 0, "calls": 0, "streams": 0}


def tool(name, **more):
    return {"name": name, "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}, **more}


def text(value):
    return {"content": [{"type": "text", "text": value if isinstance(value, str) else json.dumps(value)}]}


def task(status, **more):
    return {"taskId": "t1", "status": status, "pollIntervalMs": 1, **more}


def work():
    open("survey.txt", "w").close()
    return text("surveyed")


def list_tools(cursor):
    if "empty-cursor" in HABITS and cursor is None or "one-page" in HABITS:
        return {"tools": [tool("early")], "nextCursor": ""}
    return {"tools": [tool("survey", execution={"taskSupport": "required"}), tool("echo")]}


def call(params, send):
    name, stateless = params["name"], "_meta" in params
    if name == "survey" and stateless:
        return {"resultType": "task", **task("working")}
    if name == "survey":
        return {"task": task("working")} if "task" in params else None
    if name == "form":
        send({"id": "own", **FORM})
        return text(json.loads(sys.stdin.readline())["result"]["content"])
    if name == "change":
        state["prompts"].append("second")
        if not stateless or "subscriptions/listen" in open("heard.jsonl").read():
            send({"method": "notifications/prompts/list_changed"})
    return text(name)


def poll():
    state["polls"] += 1
    if "stuck" in HABITS or state["polls"] == 1:
        return task("working")
    if not state["answers"]:
        return task("input_required", inputRequests={"who": FORM})
    work()
    return task("completed", result=text(state["answers"]["who"]["content"]))


def greet(revision):
    offers = {"tools": {}, "prompts": {"listChanged": True}, "tasks": {"requests": {"tools": {"call": {}}}}}
    return {"protocolVersion": revision, "supportedVersions": [STATELESS], "capabilities": offers,
            "serverInfo": {"name": "patient", "version": "1"}}


def answer(request, send):
    with open("heard.jsonl", "a") as log:
        print(json.dumps(request), file=log)
    method, params = request.get("method"), request.get("params", {})
    if "id" not in request or method == "subscriptions/listen" or params.get("name") == "hang":
        return

    result = None
    if method == "initialize" and "old" in HABITS and params["protocolVersion"] != "2025-03-26":
        return send({"id": request["id"], "error": {
            "code": -32602, "message": "no", "data": {"supported": ["2020-01-01", "2025-03-26"]}}})
    if method == "initialize" or method == "server/discover" and "http" not in HABITS:
        result = greet(params.get("protocolVersion"))
    elif method == "tools/list":
        result = list_tools(params.get("cursor"))
    elif method == "prompts/list":
        result = {"prompts": [{"name": name} for name in state["prompts"]]}
    elif method == "tools/call":
        result = call(params, send)
    elif method == "tasks/result":
        result = work()
    elif method == "tasks/get":
        result = poll()
    elif method in ("tasks/update", "tasks/cancel"):
        state["answers"], result = params.get("inputResponses"), {}
    refusal = {"error": {"code": -32601, "message": "no"}}
    send({"id": request["id"], **(refusal if result is None else {"result": result})})


def serve_http():
    from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

    class Handler(BaseHTTPRequestHandler):
        def begin(self, status):
            self.send_response(status)
            self.send_header("Content-Type", "text/event-stream")
            if state["session"]:
                self.send_header("Mcp-Session-Id", str(state["session"]))
            self.end_headers()

        def event(self, message):
            self.wfile.write(f"data: {json.dumps({'jsonrpc': '2.0', **message})}\n\n".encode())

        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            name = request.get("params", {}).get("name")
            if request.get("method") == "initialize" and "sessions" in HABITS:
                state["session"] += 1
                state["calls"] = 0
            state["calls"] += name is not None
            if name == "locked" or state["session"] and state["calls"] > 1:
                return self.begin(401 if name == "locked" else 404)

            self.begin(200 if "id" in request else 202)
            while name == "slow" and not os.path.exists("go"):
                open("waiting", "w").close()
                time.sleep(0.01)
            if name == "polled":
                state["owed"] = request
                return self.wfile.write(b"id: call\nretry: 1\ndata:\n\n")
            answer(request, self.event)

        def do_GET(self):
            self.begin(200)
            last = self.headers["Last-Event-ID"]
            if last == "call":
                state["polls"] += 1
                if state["polls"] == 3:
                    answer(state["owed"], self.event)
            elif last == "news":
                open("reopened", "w").close()
            else:
                self.wfile.write(b"id: news\nretry: 1\ndata:\n\n")

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    os.write(2, f"http://127.0.0.1:{server.server_port}/mcp\n".encode())
    server.serve_forever()


if "http" in HABITS:
    serve_http()
for line in sys.stdin:
    answer(json.loads(line), lambda message: print(json.dumps({"jsonrpc": "2.0", **message}), flush=True))
