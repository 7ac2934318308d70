"""The model stub behind a check of credentials, as every model vendor at once.

usage: vendor.py CERTIFICATE LOG

It is a plain server and an HTTPS proxy that ends each tunnel itself. A model call needs a key that
starts with sk-real, or the newest access token. A refresh token works once, and revokes the access
token before it. POST /_/set changes the fields of State. LOG gets a JSON line for each request.
"""

import base64
import ctypes
import ctypes.util
import io
import json
import ssl
import sys
import threading
import time
from http.server import ThreadingHTTPServer

import model_stub

KEY_HEADERS = "authorization", "x-api-key", "api-key", "x-goog-api-key"
LIFETIME = 3600  # of an access token, in seconds


class State:
    generation = 0  # of the tokens that work
    delay = 0  # of a refresh
    revoked = ""  # a key


def jwt(signature, lifetime):
    account = {"chatgpt_account_id": "a", "chatgpt_plan_type": "plus"}
    claims = {"exp": int(time.time() + lifetime), "email": "owner@example.test",
              "https://api.openai.com/auth": account}
    encoded = base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=")
    return f"e30.{encoded}.{signature}"


def unzstd(data):
    library = ctypes.CDLL(ctypes.util.find_library("zstd"))
    output = ctypes.create_string_buffer(1 << 23)
    length = library.ZSTD_decompress(output, ctypes.c_size_t(len(output)),
                                     data, ctypes.c_size_t(len(data)))
    return output.raw[:length]


class Vendor(model_stub.Handler):
    disable_nagle_algorithm = True

    def do_CONNECT(self):
        self.send_response(200)
        self.end_headers()
        tunnel = tls.wrap_socket(self.connection, server_side=True)
        self.rfile, self.wfile = tunnel.makefile("rb"), tunnel.makefile("wb")
        self.close_connection = False
        self.wfile.write = tunnel.sendall

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Content-Encoding") == "zstd":
            body = unzstd(body)
        headers = {name.lower(): ", ".join(self.headers.get_all(name)) for name in self.headers}
        path = self.path.partition("?")[0]
        status, answer = self.answer(path, headers, body)
        log.write(json.dumps({"url": headers["host"] + path, "status": status, "headers": headers,
                              "body": body.decode(errors="replace")}).encode() + b"\n")
        if answer is not None:
            return self.send_json(status, answer)
        if status != 200:
            return self.fail(status)
        self.headers.replace_header("Content-Length", str(len(body)))
        connection, self.rfile = self.rfile, io.BytesIO(body)
        super().do_POST()
        self.rfile = connection

    do_HEAD = do_POST = do_GET

    def answer(self, path, headers, body):
        if path == "/_/set":
            for name, value in json.loads(body).items():
                setattr(State, name, value)
            return 200, {}
        if path == "/_/limit":
            return 200, None
        if path.endswith("/oauth/token"):
            return self.refresh(body, "openai" in headers["host"])
        if "upgrade" in headers:
            return 426, None
        if path.endswith("/accounts/check"):
            return 200, {"accounts": [{"id": "a", "workspace_backend_origin": "https://chatgpt.com",
                                       "account_routing_override": "NO_CONSTRAINT"}]}
        keys = [headers[name].removeprefix("Bearer ") for name in KEY_HEADERS if name in headers]
        valid = [key.startswith("sk-real") and key != State.revoked
                 or key.endswith(f"ACCESS{State.generation}") for key in keys]
        return (401 if not (valid and all(valid)) else 200 if self.command == "POST" else 404), None

    def refresh(self, body, as_jwt):
        time.sleep(State.delay)
        with lock:
            if f"REFRESH{State.generation}".encode() not in body:
                return 400, {"error": "invalid_grant"}
            State.generation += 1
        access = f"ACCESS{State.generation}"
        token = jwt(access, LIFETIME) if as_jwt else f"sk-ant-oat01-{access}"
        return 200, {"access_token": token, "scope": "user:inference user:profile",
                     "refresh_token": f"REFRESH{State.generation}", "id_token": jwt("ID", 3600),
                     "expires_in": LIFETIME, "token_type": "Bearer"}


if __name__ == "__main__":
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(sys.argv[1])
    log, lock = open(sys.argv[2], "ab", buffering=0), threading.Lock()
    server = ThreadingHTTPServer(("127.0.0.1", 0), Vendor)
    server.log, server.handle_error = None, lambda *_: None
    print(f"http://127.0.0.1:{server.server_address[1]}", flush=True)
    server.serve_forever()
