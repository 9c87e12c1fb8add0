"""An MCP server behind OAuth, and its strict authorisation server on another port.

It prints the server's URL on standard error, and lists each secret that it issues in issued.txt.
With the argument `impostor`, the server's metadata claims another's resource.
"""
import base64
import hashlib
import json
import os
import secrets
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

clients, codes, tokens = {}, {}, set()


def issue():
    value = secrets.token_hex(16)
    with open("issued.txt", "a") as log:
        print(value, file=log)
    return value


class Handler(BaseHTTPRequestHandler):
    def reply(self, status, body=None, **headers):
        self.send_response(status)
        for name, value in {"Content_Type": "application/json", **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode() if body else b"")

    def body(self):
        return self.rfile.read(int(self.headers["Content-Length"])).decode()

    def log_message(self, *_):
        pass


class Server(Handler):
    def do_GET(self):
        resource = "https://other.example/mcp" if "impostor" in sys.argv else RESOURCE
        self.reply(200 if self.path == "/about" else 405, {"resource": resource, "authorization_servers": [ISSUER]})

    def do_POST(self):
        request = json.loads(self.body())
        if self.headers.get("Authorization", "")[len("Bearer "):] not in tokens:
            return self.reply(401, WWW_Authenticate=f'Bearer resource_metadata="{RESOURCE[:-4]}/about", scope="a"')
        if "id" not in request:
            return self.reply(202)
        self.reply(200, {"jsonrpc": "2.0", "id": request["id"], "result": {
            "initialize": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}},
                           "serverInfo": {"name": "guarded", "version": "1"}},
            "tools/list": {"tools": [{"name": "greet", "inputSchema": {"type": "object"}}]},
            "tools/call": {"content": [{"type": "text", "text": "signed in"}]}}[request["method"]]})


class Authority(Handler):
    def do_GET(self):
        address = urlsplit(self.path)
        asked = dict(parse_qsl(address.query))
        if address.path == "/.well-known/oauth-authorization-server/tenant":
            return self.reply(200, {
                "issuer": ISSUER, "authorization_endpoint": ISSUER + "/authorize", "token_endpoint": ISSUER + "/token",
                "registration_endpoint": ISSUER + "/register", "response_types_supported": ["code"],
                "code_challenge_methods_supported": ["S256"], "authorization_response_iss_parameter_supported": True})
        if asked.get("resource") != RESOURCE or asked["redirect_uri"] not in clients[asked["client_id"]]:
            return self.reply(400, {"error": "invalid_target"})
        code = issue()
        codes[code] = asked
        given = {"code": code, "iss": ISSUER} | {name: asked[name] for name in ["state"] if name in asked}
        self.reply(302, Location=f"{asked['redirect_uri']}?{urlencode(given)}")

    def do_POST(self):
        if self.path == "/tenant/register":
            client = json.loads(self.body()) | {"client_id": f"client{len(clients)}"}
            clients[client["client_id"]] = client["redirect_uris"]
            return self.reply(201, client)
        form = dict(parse_qsl(self.body()))
        asked = codes.pop(form["code"])
        challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
        if (form["resource"], form["redirect_uri"], challenge.decode()) != (
                RESOURCE, asked["redirect_uri"], asked["code_challenge"]):
            return self.reply(400, {"error": "invalid_grant"})
        token = issue()
        tokens.add(token)
        self.reply(200, {"access_token": token, "refresh_token": issue(), "token_type": "Bearer"})


server, authority = (ThreadingHTTPServer(("127.0.0.1", 0), handler) for handler in (Server, Authority))
RESOURCE = f"http://127.0.0.1:{server.server_port}/mcp"
ISSUER = f"http://127.0.0.1:{authority.server_port}/tenant"
threading.Thread(target=authority.serve_forever, daemon=True).start()
os.write(2, f"{RESOURCE}\n".encode())
server.serve_forever()
