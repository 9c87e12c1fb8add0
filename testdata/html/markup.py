"""Prints the steps of a run in which every name, result and path is markup that would run or load."""

import json
import sys


def markup(origin: str) -> str:
    return (
        f"</title></style></pre></svg>'\"><script>window.injected=1</script><img src={origin}/a "
        f"onerror=window.injected=1><link rel=stylesheet href={origin}/b>' onfocus='window.injected=1' "
        f"autofocus [x]({origin}/c) {{0}} \u202e\x1b[31m"
    )


def steps(text: str) -> list[dict[str, object]]:
    named = {"server": text, "at": f"{text}:1", "time": 1790000000}
    call = {"type": "call", "from": "client", "method": "tools/call", "tool": text, "duration": 0.5, **named}
    during = {"phase": "call", "call": 1, "tool": text, "pid": 7, "program": text, **named}
    answer = {"content": [{"type": "text", "text": f"{text} job-4f9a21c7"}], "isError": True}
    return [
        {"type": "run", "version": 1, "format": text},
        {"type": "server", "name": text, "version": text, "transport": text, "instructions": text, **named},
        {"type": "tool", "tool": text, "description": text, "annotations": {"title": text}, **named},
        {"type": "process", "exe": text, "argv": [text], **during},
        {"type": "effect", "op": "write", "target": f"/{text}", "ok": True, **during},
        {"type": "effect", "op": "connect", "target": f"{text}:80", "ok": False, "errno": text, **during},
        {**call, "call": 1, "arguments": {text: text}, "outcome": "tool_error", "result": answer},
        {**call, "call": 2, "arguments": {text: "job-4f9a21c7"}, "outcome": "ok", "result": {text: text}},
        {**call, "call": 3, "from": "server", "method": text, "outcome": text},
        {"type": "gap", "kind": text, "message": text, "payload": text, **named},
        {"type": "finding", "rule": text, "level": "error", "message": text, "help": text, **named},
        {"type": "end", "sources": [{"name": text, "size": 1, "digest": text}], "assumed": [text]},
    ]


TEXT = markup(sys.argv[1])
for step in steps(TEXT):
    print(json.dumps({"run": TEXT, **step}))
