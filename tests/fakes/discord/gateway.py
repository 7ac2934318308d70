"""The gateway. Each payload from a client is journalled as a call: identify, resume, heartbeat."""

import json
import time
import uuid

from service import Response
from websocket import WebSocket

OPERATIONS = {1: "heartbeat", 2: "identify", 3: "presence", 6: "resume"}
GUILDS, GUILD_MEMBERS, PRESENCES, GUILD_MESSAGES, DIRECT_MESSAGES = 1, 2, 256, 512, 4096
PRIVILEGED = GUILD_MEMBERS | PRESENCES | 32768


def send(link, op, data=None, sequence=None, name=None):
    link.send(json.dumps({"op": op, "d": data, "s": sequence, "t": name}).encode())


class Session:
    def __init__(self, link, intents):
        self.id, self.link, self.intents, self.events = uuid.uuid4().hex, link, intents, []

    def dispatch(self, name, data):
        self.events.append((name, data))
        send(self.link, 0, data, len(self.events), name)


class Gateway:
    def __init__(self):
        super().__init__()
        self.sessions = {}
        self.links = []
        self.heartbeat_interval = 41250
        self.identifies_left, self.identified_at = 1000, 0

    def gateway_url(self):
        return self.url.replace("http", "ws", 1)

    def api_getGateway(self, params):
        return {"url": self.gateway_url(), "shards": 1,
                "session_start_limit": {"total": 1000, "remaining": self.identifies_left,
                                        "reset_after": 3_600_000, "max_concurrency": 1}}

    def dispatch(self, name, data, intent=0):
        for session in self.sessions.values():
            if session.intents & intent == intent:
                session.dispatch(name, data)

    def connect(self, request):
        link = WebSocket(request)
        link.resumes, link.session = request.route.rstrip("/") == "/resume", None
        self.links.append(link)
        fault = self.note("connect", request.params)
        if "status" in fault:
            link.close()
            raise Response(fault["status"])
        if (request.params.get("v"), request.params.get("encoding")) != ("10", "json"):
            link.close(4012)
        if not fault.get("hang"):
            send(link, 10, {"heartbeat_interval": self.heartbeat_interval})
        link.serve(self.changed, lambda payload: self.heard(link, payload))
        self.links.remove(link)
        if link.close_code in (1000, 1001) and link.session:
            self.sessions.pop(link.session.id, None)
        self.changed.notify_all()

    def note(self, method, params):
        self.calls.append({"method": method, "params": params, "at": time.time()})
        self.changed.notify_all()
        return self.due_fault(method)

    def heard(self, link, payload):
        """A fault here is `hang` (no answer) or `close` (with that code; 0 only hangs up)."""
        if len(payload) > 4096:
            return link.close(4002)
        payload = json.loads(payload)
        method = OPERATIONS.get(payload["op"])
        if not method:
            return link.close(4001)
        fault = self.note(method, payload["d"])
        if "close" in fault:
            link.close(fault["close"])
        elif method in ("identify", "resume") and payload["d"]["token"] != self.token:
            link.close(4004)
        elif method in ("identify", "resume") and link.session:
            link.close(4005)
        elif not fault.get("hang"):
            getattr(self, "on_" + method)(link, payload["d"])

    def on_heartbeat(self, link, sequence):
        send(link, 11)

    def on_presence(self, link, data):
        if not link.session:
            link.close(4003)

    def on_identify(self, link, data):
        if not {"os", "browser", "device"} <= set(data.get("properties", {})):
            return link.close(4002)
        if data["intents"] & PRIVILEGED:
            return link.close(4014)
        self.identifies_left -= 1
        if self.identifies_left < 0:
            self.token = "revoked"
            return link.close(4004)
        if time.time() - self.identified_at < 5:
            return send(link, 9, False)
        self.identified_at = time.time()
        link.session = session = Session(link, data["intents"])
        self.sessions[session.id] = session
        session.dispatch("READY", {
            "v": 10, "user": self.me, "session_id": session.id,
            "resume_gateway_url": self.gateway_url() + "/resume",
            "guilds": [{"id": self.guild()["id"], "unavailable": True}],
            "application": {"id": self.application, "flags": 0}})
        if data["intents"] & GUILDS:
            session.dispatch("GUILD_CREATE", self.guild())

    def on_resume(self, link, data):
        session = self.sessions.get(data["session_id"])
        if not session or not link.resumes:
            return send(link, 9, False)
        if data["seq"] > len(session.events):
            return link.close(4007)
        session.link.close()
        session.link, link.session = link, session
        for sequence, (name, event) in enumerate(session.events[data["seq"]:], data["seq"] + 1):
            send(link, 0, event, sequence, name)
        session.dispatch("RESUMED", {})

    def control_connected(self, timeout=30):
        """Waits until a client has a session, and returns how many connections are open."""
        self.wait(lambda: [1 for link in self.links if link.open and link.session], 1, timeout)
        return sum(link.open for link in self.links)

    def control_close(self, code=None):
        for link in self.links:
            link.close(code)

    def control_expire(self):
        """As after some minutes away: no session can be resumed."""
        self.sessions.clear()

    def control_payload(self, op, d=None):
        for link in self.links:
            send(link, op, d)

    def control_event(self, name, data):
        self.dispatch(name, data)

    def control_gateway(self, **settings):
        """Sets heartbeat_interval, identifies_left or answer_within."""
        vars(self).update(settings)
