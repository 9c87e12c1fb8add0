#!/usr/bin/env python3
"""Writes inputs of any length, to measure growth. The same arguments give the same bytes."""
import argparse
import json
import random
import sys
from collections.abc import Iterator
from typing import Any, TextIO

Json = dict[str, Any]

WORDS = """return const static value index buffer length result error stream reader option request
    handler context config import export function async await string number default private""".split()
TOOLS = ["read_file", "search", "get_order", "list_directory"]


def source_text(chance: random.Random, size: int) -> str:
    """Text like source code: short lines, some quotes, and now and then an accent."""
    lines = []
    while size > 0:
        words = chance.choices(WORDS, k=chance.randint(2, 9))
        if chance.random() < 0.3:
            words[-1] = f'"{words[-1]}"'
        if chance.random() < 0.01:
            words.append("// café")
        lines.append("    " * chance.randint(0, 3) + " ".join(words) + ";\n")
        size -= len(lines[-1])
    return "".join(lines)


def line_of(message: Json) -> str:
    return json.dumps({"jsonrpc": "2.0", **message}, separators=(",", ":"), ensure_ascii=False) + "\n"


def text_result(text: str) -> Json:
    return {"content": [{"type": "text", "text": text}]}


def tool_call(number: int, tool: str, arguments: Json) -> str:
    return line_of({"id": number, "method": "tools/call", "params": {"name": tool, "arguments": arguments}})


def handshake() -> list[str]:
    tools = [{"name": name, "description": "A tool.", "inputSchema": {"type": "object"}} for name in TOOLS]
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}}
    return [
        line_of({"id": 0, "method": "initialize", "params": {**hello, "clientInfo": {"name": "bench", "version": "1"}}}),
        line_of({"id": 0, "result": {**hello, "serverInfo": {"name": "bench", "version": "1"}}}),
        line_of({"method": "notifications/initialized"}),
        line_of({"id": 1, "method": "tools/list"}),
        line_of({"id": 1, "result": {"tools": tools}}),
    ]


def transcript(chance: random.Random) -> Iterator[str]:
    """Of 100 calls, 70 have a small result, 25 a file of about 4 KB and 5 one of about 60 KB."""
    text = source_text(chance, 1 << 20)
    yield from handshake()
    for number in range(2, sys.maxsize):
        kind = chance.random()
        if kind < 0.7:
            order = {"order_id": f"A{number}", "total": chance.randint(100, 99999) / 100, "status": "delivered"}
            tool, arguments = "get_order", {"order_id": f"A{number}", "fields": ["total", "status"]}
            result = {**text_result(json.dumps(order)), "structuredContent": order}
        else:
            size = chance.randint(500, 8000) if kind < 0.95 else chance.randint(20000, 100000)
            start = chance.randrange(len(text) - size)
            tool, arguments = "read_file", {"path": f"src/{chance.choice(WORDS)}/{number}.ts"}
            result = text_result(text[start:start + size])
        yield tool_call(number, tool, arguments) + line_of({"id": number, "result": result})


def chained_calls(chance: random.Random) -> Iterator[str]:
    """Small calls, three in four of which use a value from the result before."""
    yield "".join(handshake())
    found = "none"
    for number in range(2, sys.maxsize):
        request = tool_call(number, "get_order", {"order_id": found if number % 4 else "latest"})
        found = f"ord-{chance.getrandbits(48):012x}"
        yield request + line_of({"id": number, "result": text_result(f"next is {found}")})


class Trace:
    """A Node server under the capture command of mcpsift-strace(7).

    Each call loads about `modules` modules and then returns a file of the project.
    """

    HERE = "AT_FDCWD</home/demo/project>"
    STAT = "{stx_mask=STATX_ALL|STATX_MNT_ID, stx_attributes=0, stx_mode=S_IFREG|0644, stx_size=4211, ...}"
    ESCAPES = {ord("\n"): "\\n", ord('"'): '\\"', ord("\\"): "\\\\", **{byte: f"\\{byte:o}" for byte in range(128, 256)}}

    def __init__(self, chance: random.Random, modules: int) -> None:
        self.chance = chance
        self.modules = modules
        self.clock = 1790000000.0
        self.text = source_text(chance, 1 << 18)

    def line(self, call: str, thread: int = 5) -> str:
        self.clock += 0.00009
        return f"{thread:<5} {self.clock:.6f} {call}\n"

    def transfer(self, name: str, descriptor: str, text: str, thread: int = 5) -> str:
        data = text.encode()
        quoted = data.decode("latin-1").translate(self.ESCAPES)
        return self.line(f'{name}({descriptor}, "{quoted}", {len(data)}) = {len(data)}', thread)

    def stat(self, path: str, found: bool = True) -> str:
        tail = f"{self.STAT}) = 0" if found else "0x7ffc2f1e3a10) = -1 ENOENT (No such file or directory)"
        return self.line(f'statx({self.HERE}, "{path}", AT_STATX_SYNC_AS_STAT, STATX_ALL, {tail}')

    def read_file(self, path: str, text: str, thread: int = 5) -> Iterator[str]:
        yield self.line(f'openat({self.HERE}, "{path}", O_RDONLY|O_CLOEXEC <unfinished ...>', thread)
        yield self.line('read(16<anon_inode:[eventfd]>, "\\1\\0\\0\\0\\0\\0\\0\\0", 1024) = 8', 7)
        yield self.line(f"<... openat resumed>) = 17<{path}>", thread)
        yield self.line(f'statx(17<{path}>, "", AT_STATX_SYNC_AS_STAT|AT_EMPTY_PATH, STATX_ALL, {self.STAT}) = 0', thread)
        yield self.transfer("read", f"17<{path}>", text, thread)
        yield self.line(f"close(17<{path}>) = 0", thread)
        yield self.line('write(16<anon_inode:[eventfd]>, "\\1\\0\\0\\0\\0\\0\\0\\0", 8) = 8', thread)

    def load_module(self) -> Iterator[str]:
        package = f"/opt/mcp/node_modules/{self.chance.choice(WORDS)}-{self.chance.choice(WORDS)}"
        path = f"{package}/dist/{self.chance.choice(WORDS)}.js"
        yield self.stat(path[:-3], found=False)
        for probed in ("/opt", "/opt/mcp", "/opt/mcp/node_modules", package, path):
            yield self.stat(probed)
        yield from self.read_file(path, self.text[:32])

    def call(self, number: int) -> Iterator[str]:
        path = f"/home/demo/project/src/{self.chance.choice(WORDS)}/{self.chance.choice(WORDS)}.ts"
        start = self.chance.randrange(len(self.text) - 4000)
        text = self.text[start:start + self.chance.randint(200, 4000)]
        yield self.transfer("read", "0<pipe:[101]>", tool_call(number, "read_file", {"path": path}))
        for _ in range(self.chance.randint(0, 2 * self.modules)):
            yield from self.load_module()
        yield from self.read_file(path, text, thread=6)
        yield self.transfer("write", "1<pipe:[102]>", line_of({"id": number, "result": text_result(text)}))

    def __iter__(self) -> Iterator[str]:
        yield self.line('execve("/usr/bin/node", ["node", "/opt/mcp/index.js"], 0x7ffebed654d0 /* 6 vars */) = 0')
        for thread in (6, 7):
            flags = "CLONE_VM|CLONE_FS|CLONE_FILES|CLONE_SIGHAND|CLONE_THREAD"
            yield self.line(f"clone3({{flags={flags}, exit_signal=0}} => {{parent_tid=[{thread}]}}, 88) = {thread}")
        for _ in range(300):
            yield from self.load_module()
        for message in handshake():
            name, descriptor = ("write", "1<pipe:[102]>") if '"result"' in message else ("read", "0<pipe:[101]>")
            yield self.transfer(name, descriptor, message)
        for number in range(2, sys.maxsize):
            yield "".join(self.call(number))

    def ending(self) -> str:
        lines = [self.transfer("read", "0<pipe:[101]>", ""), self.line("exit_group(0) = ?")]
        return "".join(lines + [self.line("+++ exited with 0 +++", thread) for thread in (7, 6, 5)])


def write_until(out: TextIO, pieces: Iterator[str], size: float) -> None:
    while size > 0:
        size -= out.write(next(pieces))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["transcript", "strace", "calls", "other-calls"])
    parser.add_argument("amount", type=float, help="megabytes, or the number of calls")
    options = parser.parse_args()
    chance = random.Random(2 if options.kind == "other-calls" else 1)

    with open(sys.stdout.fileno(), "w", encoding="utf-8", closefd=False) as out:
        if options.kind == "transcript":
            write_until(out, transcript(chance), options.amount * 1e6)
        elif options.kind == "strace":
            trace = Trace(chance, modules=100)
            write_until(out, iter(trace), options.amount * 1e6)
            out.write(trace.ending())
        else:
            calls = chained_calls(chance)
            out.writelines(next(calls) for _ in range(int(options.amount) + 1))


if __name__ == "__main__":
    main()
