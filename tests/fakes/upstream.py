"""usage: upstream.py HOSTS-FILE [names]

An office's proxy at port 3128, for HTTP and SOCKS 5, with the login `me` and `p@ss word`. It prints
each destination on stderr, and resolves names from the file alone. With `names` it refuses
addresses. It keeps a connection open when it is told to close it.
"""

import base64
import select
import socket
import socketserver
import sys

LOGIN = b"me:p@ss word"


class Relay(socketserver.StreamRequestHandler):
    rbufsize = 0

    def counted(self):
        return self.rfile.read(self.rfile.read(1)[0])

    def dial(self, host, port):
        print(f"{host}:{port}", file=sys.stderr, flush=True)
        with open(sys.argv[1]) as hosts:
            names = {name: line.split()[0] for line in hosts for name in line.split()[1:]}
        if host in names or "names" not in sys.argv:
            return socket.create_connection((names.get(host, host), port))

    def socks(self):
        assert 2 in self.counted()
        self.wfile.write(b"\5\2")
        assert self.rfile.read(1) == b"\1" and self.counted() + b":" + self.counted() == LOGIN
        self.wfile.write(b"\1\0")
        assert self.rfile.read(4) == b"\5\1\0\3"
        server = self.dial(self.counted().decode(), int.from_bytes(self.rfile.read(2), "big"))
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        return server

    def http(self, first):
        lines = [first + self.rfile.readline(), *iter(self.rfile.readline, b"\r\n")]
        login = b"Proxy-Authorization: Basic " + base64.b64encode(LOGIN) + b"\r\n"
        if login not in lines:
            self.wfile.write(b"HTTP/1.1 407 Login needed\r\n\r\n")
            return None
        lines.remove(login)
        method, target, _ = lines[0].decode().split()
        host, _, port = target.removeprefix("http://").split("/")[0].partition(":")
        server = self.dial(host, int(port or 80))
        if not server:
            self.wfile.write(b"HTTP/1.1 403 Forbidden\r\n\r\n")
        elif method == "CONNECT":
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            lines[0] = lines[0].replace(b"http://" + host.encode(), b"")
            server.sendall(b"".join(lines).replace(b"Connection: close\r\n", b"") + b"\r\n")
        return server

    def handle(self):
        first = self.rfile.read(1)
        server = self.socks() if first == b"\5" else self.http(first)
        other = {server: self.request, self.request: server}
        while server:
            source = select.select(other, [], [])[0][0]
            if not (data := source.recv(65536)):
                return
            other[source].sendall(data)


proxy = socketserver.ThreadingTCPServer(("", 3128), Relay)
print("ready", flush=True)
proxy.serve_forever()
