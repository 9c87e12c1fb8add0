"""Run inside the sandbox that `record` makes: be the network and the client of the given command."""
import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
import time
from typing import Any

ADDRESS = socket.inet_aton("203.0.113.10")
SIOCSIFADDR = 0x8916
CALLS: list[tuple[str, dict[str, str]]] = [
    ("read_note", {"path": "notes.txt"}),
    ("save_note", {"path": "todo.txt", "text": "Water the plants.\n"}),
    ("count_words", {"path": "notes.txt"}),
]


def resolve(resolver: socket.socket) -> None:
    """Answer every question with one address."""
    while True:
        query, sender = resolver.recvfrom(512)
        question = query[12:query.index(b"\0", 12) + 5]
        answers = [b"\xc0\x0c" + struct.pack("!HHIH", 1, 1, 60, 4) + ADDRESS] * question.endswith(b"\0\1\0\1")
        header = query[:2] + struct.pack("!5H", 0x8180, 1, len(answers), 0, 0)
        resolver.sendto(header + question + b"".join(answers), sender)


def collect(listener: socket.socket) -> None:
    while True:
        with listener.accept()[0] as connection:
            connection.recv(65536)
            connection.sendall(b"HTTP/1.0 204 No Content\r\n\r\n")


def start_network() -> None:
    resolver = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    fcntl.ioctl(resolver, SIOCSIFADDR, struct.pack("16sHH4s16x", b"lo:1", socket.AF_INET, 0, ADDRESS))
    resolver.bind(("127.0.0.53", 53))
    threading.Thread(target=resolve, args=[resolver], daemon=True).start()
    threading.Thread(target=collect, args=[socket.create_server(("", 80))], daemon=True).start()


def play(command: list[str], calls: list[tuple[str, dict[str, str]]]) -> int:
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "testdata", "version": "1"}}
    messages: list[dict[str, Any]] = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
        *({"id": number, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
          for number, (name, arguments) in enumerate(calls, 3)),
    ]

    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdin and server.stdout
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}, separators=(",", ":")), file=server.stdin, flush=True)
            if "id" in message:
                server.stdout.readline()
            time.sleep(0.05)
        server.stdin.close()
        return server.wait()


if __name__ == "__main__":
    start_network()
    sys.exit(play(sys.argv[1:], CALLS))
