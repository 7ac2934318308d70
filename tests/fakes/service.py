"""What the fake chat platforms share: a loopback HTTP server, a journal and faults on demand.

Tests steer a fake by POSTing JSON to /_/NAME, which calls its control_NAME method.
"""

import argparse
import json
import re
import socket
import ssl
import struct
import threading
import time
from email.parser import BytesParser
from email.policy import HTTP
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


class Response(Exception):
    """Raised or returned. A body that is not bytes goes as JSON."""

    def __init__(self, status, body=b"", headers=None):
        self.status, self.body, self.headers = status, body, headers or {}


class Reset(Exception):
    """Drops the connection without an answer."""


class Service:
    def __init__(self):
        self.changed = threading.Condition()  # guards all state
        self.calls = []
        self.messages = []  # what the bot has posted: {chat, text, at, ...}
        self.faults = []
        self.dice = None  # called with the method; returns a fault or None
        self.url = None

    def handle(self, request):
        """Returns a Response, holding self.changed."""
        raise NotImplementedError

    def refusal(self, fault):
        """The platform's own form of fault["status"]."""
        raise NotImplementedError

    def is_progress(self, message):
        return message.get("quiet")

    def call(self, request, method, params, perform):
        """Journals one API call and performs it, unless a fault is due."""
        entry = {"method": method, "params": params, "at": time.time(),
                 "port": request.client_address[1]}
        self.calls.append(entry)
        self.changed.notify_all()
        fault = self.due_fault(method, params)
        try:
            if "delay" in fault:
                self.changed.wait_for(lambda: False, fault["delay"])
            if fault.get("stall"):
                self.changed.wait_for(lambda: fault not in self.faults, 120)
            if fault.get("hang"):
                self.changed.wait_for(lambda: False, 120)
            if fault.get("hang") or fault.get("reset") == "before":
                raise Reset
            response = self.refusal(fault) if "status" in fault else perform()
        except Response as refused:
            response = refused
        finally:
            self.changed.notify_all()
        entry["status"] = response.status
        if fault.get("reset") == "after":
            raise Reset
        return response

    def due_fault(self, method, params=None):
        for fault in self.faults:
            if (fault["method"] == method and fault["times"]
                    and all(params.get(name) == value for name, value in fault["only"].items())):
                fault["skip"] -= 1
                if fault["skip"] < 0:
                    fault["times"] -= 1
                    return fault
        return self.dice and self.dice(method) or {}

    def post(self, **message):
        self.messages.append({**message, "at": time.time()})
        self.changed.notify_all()
        return self.messages[-1]

    def wait(self, select, count, timeout):
        if not self.changed.wait_for(lambda: len(select()) >= count, timeout):
            raise Response(408, {"timed out with": select(), "messages": self.messages[-20:]})
        return select()

    def control_fault(self, method, times=1, skip=0, only=None, **what):
        """`what`: status (with retry_after, description), reset (before, after), hang, delay, or
        stall (until healed). With `only`, it spares the calls that lack those parameters.
        """
        self.faults.append({"method": method, "times": times, "skip": skip, "only": only or {},
                            **what})

    def control_front(self, url):
        """The address that the fake gives out as its own, when a proxy stands before it."""
        self.url = url

    def control_burst(self, messages):
        """Several at once, each given as for the platform's control_say."""
        return [self.control_say(**message) for message in messages]

    def control_heal(self):
        self.faults.clear()

    def control_messages(self, match="", count=0, chat=None, progress=False, timeout=60):
        """Waits until `count` posted messages match, and returns all that do.

        Whether a turn gets a progress message depends on its speed, so those must be asked for.
        """
        return self.wait(lambda: [m for m in self.messages
                                  if (not match or re.search(match, m["text"], re.S))
                                  and chat in (None, m["chat"])
                                  and (progress or not self.is_progress(m))], count, timeout)

    def control_calls(self, method=None, count=0, timeout=60):
        return self.wait(lambda: [c for c in self.calls if method in (None, c["method"])],
                         count, timeout)

    def start(self, port=0, certificate=None):
        server = self.server = Server(("127.0.0.1", port), Request)
        server.service = self
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            context.set_alpn_protocols(["h2", "http/1.1"])
            server.socket = context.wrap_socket(server.socket, server_side=True,
                                                do_handshake_on_connect=False)
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return self

    def stop(self):
        self.server.shutdown()
        self.server.server_close()

    def main(self):
        """Serves until killed, having printed its address."""
        parser = argparse.ArgumentParser()
        parser.add_argument("--port", type=int, default=0)
        parser.add_argument("--certificate", help="a PEM file with its key: serve TLS")
        print(self.start(**vars(parser.parse_args())).url, flush=True)
        threading.Event().wait()


class Server(ThreadingHTTPServer):
    request_queue_size = 128


class Request(BaseHTTPRequestHandler):
    """Has .route, .body and .params: the query and the JSON or form together."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        try:
            super().handle()
        except (ConnectionError, ssl.SSLError):
            pass
        except Reset:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()

    def serve(self):
        service, url = self.server.service, urlsplit(self.path)
        self.route, self.body = url.path, self.read_body()
        try:
            self.params = {**dict(parse_qsl(url.query)), **self.parse_body()}
            with service.changed:
                if self.route.startswith("/_/"):
                    control = getattr(service, "control_" + self.route[3:])
                    response = Response(200, control(**self.params))
                    service.changed.notify_all()
                else:
                    response = service.handle(self)
                if response:
                    response.body = self.encode(response)
        except Response as raised:
            response = raised
        if response:  # or the service has taken the connection over
            self.reply(response)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def read_exactly(self, length):
        data = self.rfile.read(length)
        if len(data) < length:
            raise Reset
        return data

    def read_body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.read_exactly(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while not chunks or chunks[-1]:
            chunks.append(self.read_exactly(int(self.rfile.readline() or b"0", 16) + 2)[:-2])
        return b"".join(chunks)

    def parse_body(self):
        kind = self.headers.get("Content-Type", "")
        if kind.startswith("multipart/"):
            form = BytesParser(policy=HTTP).parsebytes(
                f"Content-Type: {kind}\r\n\r\n".encode() + self.body)
            return dict(map(self.parse_field, form.iter_parts()))
        if "urlencoded" in kind and re.match(rb"\w+=", self.body):  # curl sends JSON as that too
            return dict(parse_qsl(self.body.decode(), keep_blank_values=True))
        try:
            value = json.loads(self.body.decode()) if self.body else {}
        except ValueError:
            raise Response(400, {"ok": False, "description": "Bad Request: not UTF-8 JSON"})
        return value if isinstance(value, dict) else {"list": value}

    @staticmethod
    def parse_field(part):
        name = part.get_param("name", header="content-disposition")
        data = part.get_payload(decode=True)
        if part.get_filename() is None:
            return name, data.decode()
        return name, {"name": part.get_filename(), "type": part.get_content_type(),
                      "size": len(data), "data": data}

    @staticmethod
    def encode(response):
        if isinstance(response.body, bytes):
            return response.body
        response.headers.setdefault("Content-Type", "application/json")
        return json.dumps(response.body,
                          default=lambda data: data[:4096].decode(errors="replace")).encode()

    def reply(self, response):
        body = self.encode(response)
        headers = {**response.headers, "Content-Length": len(body)}
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        self.wfile.write(f"HTTP/1.1 {response.status} -\r\n{head}\r\n".encode() + body)

    def log_message(self, *args):
        pass
