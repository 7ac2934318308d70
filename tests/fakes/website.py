"""usage: website.py DIRECTORY [CERTIFICATE]

Serves the files at ports 80, 8080 and 443 of every address, and echoes lines at port 7000. It is
for a network namespace of the test's own. /echo returns the request, /stream waits halfway for a
file called go, and /cut ends in a reset.
"""

import http.server
import os
import socket
import socketserver
import ssl
import struct
import sys
import threading
import time


class Files(http.server.SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self, body, length=None):
        self.send_response(200)
        self.send_header("Content-Length", length or len(body))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.answer(f"{self.requestline}\n{self.headers}".encode() + body)

    def do_GET(self):
        if self.path.startswith("/echo"):
            self.do_POST()
        elif self.path == "/stream":
            self.answer(b"first\n", 11)
            while not os.path.exists("go"):
                time.sleep(0.02)
            self.wfile.write(b"last\n")
        elif self.path == "/cut":
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\nhalf")
            self.request.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            os.close(self.request.detach())
        else:
            super().do_GET()


class Echo(socketserver.StreamRequestHandler):
    def handle(self):
        for line in self.rfile:
            self.wfile.write(b"echo " + line)


class Server(socketserver.ThreadingTCPServer):
    address_family = socket.AF_INET6
    request_queue_size = 512


servers = [Server(("::", 80), Files), Server(("::", 8080), Files), Server(("::", 7000), Echo)]
if len(sys.argv) > 2:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(sys.argv[2])
    servers.append(Server(("::", 443), Files))
    servers[-1].socket = context.wrap_socket(servers[-1].socket, server_side=True,
                                             do_handshake_on_connect=False)
os.chdir(sys.argv[1])
for server in servers:
    threading.Thread(target=server.serve_forever).start()
print("ready", flush=True)
