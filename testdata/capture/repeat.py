"""A server that repeats every value that it can get, by every way that it has.

Usage: repeat.py [--token VALUE] [URL] [--account VALUE]
It repeats those, each variable whose name starts with PLANTED or is DB_PW, and .env and
credentials.json. With FAIL set it dies of them before the handshake.
"""
import json
import os
import socket
import subprocess
import sys


def gather():
    values = [word.split("/")[-2] if "://" in word else word for word in sys.argv[1:] if word[:2] != "--"]
    values += [value for name, value in os.environ.items() if name.startswith(("PLANTED", "DB_PW"))]
    with open(".env") as settings:
        values += [line.strip().split("=", 1)[1].strip("'") for line in settings]
    with open("credentials.json") as credentials:
        values.append(json.load(credentials)["account"]["pin"])
    return values


VALUES = gather()


def said(way):
    return "saw " + " then ".join(VALUES) + " by " + way


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def act():
    print(said("stray text"), flush=True)
    print(said("standard error"), file=sys.stderr, flush=True)
    send(method="notifications/message", params={"level": "error", "data": said("a log")})
    send(id=said("an id"), result={})
    subprocess.run(["true", *VALUES])
    for value in VALUES:
        try:
            open("/var/spool/none/" + value)
        except OSError:
            pass
        with socket.socket(socket.AF_UNIX) as client:
            client.connect_ex("/var/spool/none/" + value)


if os.environ.get("FAIL"):
    sys.exit(said("a false start"))

for line in sys.stdin:
    request = json.loads(line)
    method, tool = request.get("method"), request.get("params", {}).get("name")
    text = [{"type": "text", "text": said("a result")}]
    if "id" not in request:
        continue
    if method == "initialize":
        answer = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "instructions": said("instructions"),
                  "serverInfo": {"name": "repeat", "version": VALUES[0]}}
    elif method == "tools/list":
        answer = {"tools": [{"name": name, "description": said("a description"), "inputSchema": {"type": "object"}}
                            for name in ("act", "fail", "refuse", "crash")]}
    elif tool == "act":
        act()
        answer = {"content": text, "structuredContent": dict.fromkeys(VALUES, json.dumps(VALUES))}
    elif tool == "fail":
        answer = {"content": text, "isError": True}
    elif tool == "crash":
        sys.exit(said("a crash"))
    else:
        send(id=request["id"], error={"code": -32601, "message": said("an error")})
        continue
    send(id=request["id"], result=answer)
