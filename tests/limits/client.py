"""A client inside a sandbox, for the proxy and the gateway. It moves the host's timers itself."""

import os
import select
import socket
import time
from urllib.parse import urlsplit

PROXY, GATEWAY = os.environ["http_proxy"], os.environ["ANTHROPIC_BASE_URL"]
passed = 0


def connect(url, sent=b""):
    connection = socket.create_connection(("127.0.0.1", urlsplit(url).port), 60)
    connection.sendall(sent)
    return connection


def head(target, length=0, fields=2, size=0):
    """With that many fields, the last of which pads it to `size` bytes."""
    start = f"POST {target} HTTP/1.1\r\nContent-Length: {length}\r\n" + "a: b\r\n" * (fields - 2)
    return (start + "pad: x").ljust(size - 4, "x").encode() + b"\r\n\r\n"


def answer(connection):
    try:
        return connection.recv(65536).decode()
    except ConnectionError:
        return ""


def status(url, request, mebibytes=0):
    with connect(url) as connection:
        try:
            connection.sendall(request)
            for _ in range(mebibytes):
                connection.sendall(bytes(1 << 20))
        except ConnectionError:
            pass
        return answer(connection)[9:12] or "closed"


def ends_between(connection, early, late):
    """Nothing comes for `early` seconds. Returns what has come after `late`."""
    global passed
    time.sleep(0.5)
    for step, wait in (early, 0.5), (late - early, 1.5):
        assert not select.select([connection], [], [], 0)[0], "too early"
        passed += step
        with open("elapsed.new", "w") as file:
            print(passed, file=file)
        os.rename("elapsed.new", "elapsed")
        ready = select.select([connection], [], [], wait)[0]
    assert ready, "too late"
    return answer(connection)
