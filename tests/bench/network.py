"""What a sandbox's own network and its proxy add, against the host's network in the same run."""

import socket
import socketserver
import statistics
import subprocess
import threading

from rig import Home, median_ms, table

RUNS = 200
MEGABYTES = 2000


class Source(socketserver.StreamRequestHandler):
    """Answers GET /N with N megabytes, or with one byte if N is 0."""

    def handle(self):
        lines = list(iter(self.rfile.readline, b"\r\n"))
        count = int(lines[0].split()[1][1:])
        piece = bytes(10**6 if count else 1)
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.wfile.write(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n")
        for _ in range(count or 1):
            self.wfile.write(piece)


def measure(home, options, url):
    def curl(figure, path, times):
        argv = ["claw-sandbox", "curl", "-sSf", *options, "-w", f"%{{{figure}}}\n",
                *["-o", "/dev/null", url + path] * times]
        return [float(line) for line in subprocess.check_output(argv, env=home.env).split()]

    first_bytes = curl("time_starttransfer", "/0", RUNS)
    return (1000 * first_bytes[0], median_ms(first_bytes[1:]),
            statistics.median(curl("speed_download", f"/{MEGABYTES}", 3)) / 10**6)


def proxy():
    server = socketserver.TCPServer(("127.0.0.1", 0), Source)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"127.0.0.1:{server.server_address[1]}"
    with Home(sandbox={"network": "host"}) as host, Home() as own:
        starts = {"The host's network": (host,), "Its own": (own,), "None": (own, "--offline")}
        times = [[home.run("claw-sandbox", *options, "true") for home, *options in starts.values()]
                 for _ in range(RUNS)]
        table("A sandbox's start and end", ["Network", "ms"],
              zip(starts, map(median_ms, zip(*times))))

        own.run("claw", "network", "allow", address)
        ways = {"Direct": (host, []), "Plain HTTP": (own, ["--noproxy", ""]),
                "CONNECT": (own, ["--noproxy", "", "--proxytunnel"]), "A granted port": (own, [])}
        table("Through the proxy, with a new connection each time",
              ["Way", "First byte of the first request, ms", "Of later ones, ms", "MB/s"],
              [(name, *measure(home, options, f"http://{address}"))
               for name, (home, options) in ways.items()])
