"""Usage: service.py [CERTIFICATE KEY]

A service on the loopback, for --allow-host. It prints its URL on standard error, and adds each
request's line, Authorization header and body to the file `served`. It issues $ISSUED in several ways.
"""

import gzip
import json
import os
import ssl
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ISSUED = os.environ.get("ISSUED", "")
heard = threading.Event()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def reply(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def stream(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(b"data: first\n\n")
        heard.wait()
        self.wfile.write(b"data: second\n\n")

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with open("served", "a") as served:
            print(self.command, self.path, self.headers.get("Authorization"), body.decode(), file=served)

        if self.path == "/login":
            self.reply(gzip.compress(json.dumps({"access_token": "a" + ISSUED, "user": "ada"}).encode()),
                       Content_Encoding="gzip", Content_Type="application/json",
                       Set_Cookie=f"session=b{ISSUED[::-1]}; Path=/")
        elif self.path == "/away":
            self.reply(b"", 302, Location="https://elsewhere.example:9443/landed")
        elif self.path == "/stream":
            self.stream()
        else:
            if self.path == "/heard":
                heard.set()
            self.reply(b"real " + self.path.partition("?")[2].encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
if sys.argv[1:]:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*sys.argv[1:])
    server.socket = context.wrap_socket(server.socket, server_side=True)

print(f"http://127.0.0.1:{server.server_port}/", file=sys.stderr, flush=True)
server.serve_forever()
