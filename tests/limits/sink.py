"""Prints two loopback ports. The first answers each request with the length of its body, and then
keeps silent with the connection open. The second never completes a connection."""

import re
import socket
import threading


def serve(connection):
    stream = connection.makefile("rb")
    head = b"".join(iter(lambda: stream.readline().rstrip(b"\r\n"), b""))
    declared = re.search(rb"(?i)content-length: (\d+)", head)
    wanted, length = int(declared[1]) if declared else 0, 0
    while length < wanted and (piece := stream.read1(1 << 20)):
        length += len(piece)
    if head:
        connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 12\r\n\r\n%12d" % length)
    threading.Event().wait()


listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
full = socket.create_server(("127.0.0.1", 0), backlog=0)
filler = socket.create_connection(full.getsockname())
print(listener.getsockname()[1], full.getsockname()[1], flush=True)
while True:
    threading.Thread(target=serve, args=[listener.accept()[0]], daemon=True).start()
