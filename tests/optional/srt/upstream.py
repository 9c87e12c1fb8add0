"""Usage: upstream.py COMMAND...

Runs it behind a proxy on loopback, which answers every request itself and lists them in ../asked.
"""
import http.server
import os
import subprocess
import sys
import threading


class Proxy(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        with open("../asked", "a") as out:
            print(self.path, file=out)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"sunny")


proxy = http.server.HTTPServer(("127.0.0.1", 0), Proxy)
threading.Thread(target=proxy.serve_forever, daemon=True).start()
url = f"http://127.0.0.1:{proxy.server_port}"
sys.exit(subprocess.call(sys.argv[1:], env=dict(os.environ, HTTP_PROXY=url, http_proxy=url)))
