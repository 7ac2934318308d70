"""What the gateway adds to a model call, against a direct one in the same run."""

import socket
import socketserver
import statistics
import struct
import subprocess
import threading
import time

from rig import Home, median_ms, table

RUNS = 200
MEGABYTES = 2000
EVENTS = 200

# Prints how long each event took from the server. Both read the same clock.
LISTEN = """
import os, struct, time, urllib.request
answer = urllib.request.urlopen(os.environ["ANTHROPIC_BASE_URL"] + "/v1/models/events")
while event := answer.read(8):
    print(time.monotonic() - struct.unpack("d", event)[0])
"""


class Model(socketserver.StreamRequestHandler):
    """Answers .../N with N megabytes or one byte, .../close with a last byte, and .../events with
    the time, every 5 ms."""

    def handle(self):
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while first := self.rfile.readline():
            list(iter(self.rfile.readline, b"\r\n"))
            wanted = first.split()[1].rpartition(b"/")[2]
            if wanted == b"events":
                return self.stream()
            if wanted == b"close":
                return self.wfile.write(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n.")
            count = int(wanted)
            piece = bytes(10**6 if count else 1)
            length = count * 10**6 or 1
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % length)
            for _ in range(count or 1):
                self.wfile.write(piece)

    def stream(self):
        self.wfile.write(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n")
        for _ in range(EVENTS):
            time.sleep(0.005)
            self.wfile.write(struct.pack("d", time.monotonic()))


def measure(home):
    def figures(*argv):
        output = subprocess.check_output(["claw-sandbox", *argv], env=home.env)
        return [float(line) for line in output.split()]

    def curl(figure, path, times):
        request = f' -o /dev/null "$ANTHROPIC_BASE_URL/v1/models/{path}"'
        start = f"curl -sSf -H 'x-api-key: a' -w '%{{{figure}}}\\n'"
        return figures("sh", "-c", start + request * times)

    kept = curl("time_starttransfer", 0, RUNS)
    return (median_ms([home.run("claw-sandbox", "true") for _ in range(RUNS)]),
            1000 * kept[0], median_ms(kept[1:]),
            median_ms(curl("time_starttransfer", "close", RUNS)[1:]),
            median_ms(figures("python3", "-c", LISTEN)),
            statistics.median(curl("speed_download", MEGABYTES, 3)) / 10**6)


def gateway():
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Model)
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{server.server_address[1]}"}
    with Home(sandbox={"network": "host"}, models={"env": address}) as direct, \
            Home(models={"env": {**address, "ANTHROPIC_API_KEY": "dummy"}}) as keyed:
        table("A model call from a sandbox",
              ["Way", "Sandbox's start and end, ms", "First byte of the first request, ms",
               "Of later ones, ms", "On a new connection, ms", "An event's delay, ms", "MB/s"],
              [("Direct, on the host's network", *measure(direct)),
               ("Through the gateway", *measure(keyed))])
