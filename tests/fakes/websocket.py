"""The server's end of a WebSocket (RFC 6455). One thread does all its I/O, as TLS requires."""

import base64
import hashlib
import select
import socket
import ssl
import struct

from service import Response

GUID = b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
CONTINUATION, TEXT, CLOSE, PING, PONG = 0, 1, 8, 9, 10
FRAGMENT = 70_000


def frame(opcode, payload, last=True):
    size = len(payload)
    length = (bytes([size]) if size < 126 else struct.pack("!BH", 126, size) if size < 65536
              else struct.pack("!BQ", 127, size))
    return bytes([last << 7 | opcode]) + length + payload


class WebSocket:
    """All but serve() is called with the service's lock held."""

    def __init__(self, request):
        key = request.headers.get("Sec-WebSocket-Key", "")
        if (len(base64.b64decode(key)) != 16 or request.headers["Sec-WebSocket-Version"] != "13"
                or request.headers.get("Upgrade", "").lower() != "websocket"):
            raise Response(400)
        request.close_connection = True
        accept = base64.b64encode(hashlib.sha1(key.encode() + GUID).digest())
        self.socket, self.unread, self.open, self.close_code = request.connection, b"", True, None
        self.bell, self.ringer = socket.socketpair()
        self.unsent = [b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n"
                       b"Connection: Upgrade\r\nSec-WebSocket-Accept: " + accept + b"\r\n\r\n"]

    def write(self, data):
        if self.open:
            if not self.unsent:
                self.ringer.send(b".")
            self.unsent.append(data)

    def send(self, data):
        for at in range(0, len(data), FRAGMENT):
            self.write(frame(CONTINUATION if at else TEXT, data[at:at + FRAGMENT],
                             last=at + FRAGMENT >= len(data)))

    def close(self, code=None):
        """Without a code, it only hangs up."""
        self.write(frame(CLOSE, struct.pack("!H", code)) if code else b"")
        self.open = False

    def frames(self):
        while len(self.unread) >= 6:
            opcode, size = self.unread[0] & 15, self.unread[1] & 127
            if not self.unread[1] & 128 or size == 127:
                return self.close(1002)
            start = 8 if size == 126 else 6
            if size == 126:
                size = int.from_bytes(self.unread[2:4], "big")
            if len(self.unread) < start + size:
                return
            mask, masked = self.unread[start - 4:start], self.unread[start:start + size]
            self.unread = self.unread[start + size:]
            yield opcode, bytes(byte ^ mask[i % 4] for i, byte in enumerate(masked))

    def take(self, data, heard):
        self.unread += data
        for opcode, payload in self.frames():
            if opcode == CLOSE:
                self.close_code = int.from_bytes(payload[:2], "big")
                self.close(self.close_code)
            elif opcode == PING:
                self.write(frame(PONG, payload))
            elif opcode == TEXT and self.open:
                heard(payload)

    def read(self):
        """What has come, or None at the end."""
        readable = select.select([self.socket, self.bell], [], [])[0]
        if self.bell in readable:
            self.bell.recv(4096)
        self.socket.setblocking(False)
        try:
            return self.socket.recv(65536) or None
        except (BlockingIOError, ssl.SSLWantReadError):
            return b""
        finally:
            self.socket.setblocking(True)

    def serve(self, lock, heard):
        """Until either side ends it. `lock` is free while it waits."""
        try:
            while self.open or self.unsent:
                unsent, self.unsent, still_open = b"".join(self.unsent), [], self.open
                lock.release()
                try:
                    self.socket.sendall(unsent)
                    data = self.read() if still_open else None
                finally:
                    lock.acquire()
                if data is None:
                    break
                self.take(data, heard)
        except OSError:
            pass
        self.open = False
        self.bell.close()
        self.ringer.close()
