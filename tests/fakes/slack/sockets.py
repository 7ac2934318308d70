"""Socket Mode: tickets, envelopes and their acknowledgements."""

import functools
import itertools
import json
import threading

from service import Response
from websocket import PING, WebSocket, frame

PING_SECONDS = 10


class Sockets:
    def __init__(self):
        super().__init__()
        self.numbers = itertools.count(1)
        self.tickets, self.sockets, self.hellos = set(), [], 0
        self.unacknowledged, self.acknowledged = {}, {}  # by id: the envelope; the answer
        self.silent = set()  # sockets whose link has died unnoticed
        self.receiver = -1  # which of the open sockets gets the envelopes

    def api_apps_connections_open(self, params):
        ticket = f"ticket-{next(self.numbers)}"
        self.tickets.add(ticket)
        return {"url": f"ws{self.url[4:]}/link/?ticket={ticket}&app_id=A1"}

    def connect(self, request):
        if request.params.get("ticket") not in self.tickets:
            raise Response(401)
        self.tickets.remove(request.params["ticket"])
        socket = WebSocket(request)
        self.sockets.append(socket)
        self.send(socket, {"type": "hello", "num_connections": len(self.sockets)})
        self.hellos += 1
        self.control_retry()
        self.changed.notify_all()
        threading.Thread(target=self.keep_pinging, args=[socket], daemon=True).start()
        socket.serve(self.changed, functools.partial(self.heard, self.hellos))
        self.sockets.remove(socket)
        self.changed.notify_all()

    def keep_pinging(self, socket):
        with self.changed:
            while not self.changed.wait_for(lambda: not socket.open, PING_SECONDS):
                if socket not in self.silent:
                    socket.write(frame(PING, b"Ping from applink-1"))

    def send(self, socket, message):
        if socket not in self.silent:
            socket.send(json.dumps(message).encode())

    def heard(self, socket_number, text):
        answer = {**json.loads(text), "socket": socket_number}
        self.unacknowledged.pop(answer["envelope_id"], None)
        self.acknowledged[answer["envelope_id"]] = answer
        self.changed.notify_all()

    def deliver(self, envelope):
        """To one socket only."""
        if self.sockets:
            self.send(self.sockets[self.receiver], envelope)

    def push(self, kind, payload):
        envelope = {"type": kind, "envelope_id": f"envelope-{next(self.numbers)}",
                    "payload": payload, "accepts_response_payload": kind == "slash_commands"}
        if kind == "events_api":  # nothing else is tried again
            self.unacknowledged[envelope["envelope_id"]] = envelope
            envelope.update(retry_attempt=0, retry_reason="")
        self.deliver(envelope)
        return envelope["envelope_id"]

    def control_retry(self):
        for envelope in self.unacknowledged.values():
            envelope.update(retry_attempt=envelope["retry_attempt"] + 1, retry_reason="timeout")
            self.deliver(envelope)

    def control_expire(self):
        """More than five minutes pass, so no event is tried again."""
        self.unacknowledged.clear()

    def control_connected(self, count=1, timeout=30):
        """Waits for an open socket that is at least the `count`th."""
        self.wait(lambda: self.sockets if self.hellos >= count else [], 1, timeout)

    def control_disconnect(self, reason="refresh_requested"):
        self.deliver({"type": "disconnect", "reason": reason})

    def control_prefer_oldest(self):
        self.receiver = 0

    def control_drop(self, count=None):
        """Closes all sockets, or the oldest `count`, and waits until they are gone."""
        dropped = self.sockets[:count]
        for socket in dropped:
            socket.close()
        self.changed.wait_for(lambda: not set(dropped) & set(self.sockets), 30)

    def control_silence(self):
        self.silent.update(self.sockets)

    def control_unacknowledged(self):
        return len(self.unacknowledged)

    def control_answer(self, envelope, timeout=30):
        """Waits for its acknowledgement."""
        return self.wait(lambda: [self.acknowledged[id] for id in [envelope]
                                  if id in self.acknowledged], 1, timeout)[0]
