"""A fake of Discord's API v10 and gateway that refuses what the real ones refuse.

Run it as `python3 -m discord`, or in-process as Discord().start(), whose settings() suit
channels.discord. Each route has a NAME in the journal and in faults, and a method api_NAME.
"""

import math
import re
import time

from service import Response, Service

from .errors import error
from .gateway import Gateway
from .people import CHANNEL, OWNER, People, direct_chat
from .sending import Sending

__all__ = ["CHANNEL", "OWNER", "TOKEN", "Discord", "direct_chat"]

TOKEN = "NDI0Mg.first.token-for-the-discord-fake"
ROUTES = {
    "getGateway": "GET /gateway/bot",
    "getApplication": "GET /applications/@me",
    "createDM": "POST /users/@me/channels",
    "getChannel": "GET /channels/ID",
    "getMessages": "GET /channels/ID/messages",
    "getMessage": "GET /channels/ID/messages/ID",
    "getArchived": "GET /channels/ID/threads/archived/public",
    "getJoinedArchived": "GET /channels/ID/users/@me/threads/archived/private",
    "createThread": "POST /channels/ID/threads",
    "createMessage": "POST /channels/ID/messages",
    "editMessage": "PATCH /channels/ID/messages/ID",
    "deleteMessage": "DELETE /channels/ID/messages/ID",
    "react": "PUT /channels/ID/messages/ID/reactions/([^/]+)/@me",
    "unreact": "DELETE /channels/ID/messages/ID/reactions/([^/]+)/@me",
    "typing": "POST /channels/ID/typing",
    "setCommands": "PUT /applications/ID/commands",
    "callback": "POST /interactions/ID/([^/]+)/callback",
}


class Discord(People, Sending, Gateway, Service):
    def __init__(self):
        super().__init__()
        self.token, self.application = TOKEN, "800000000000004243"
        self.me = {"id": "800000000000004242", "username": "claw_bot", "discriminator": "1234",
                   "bot": True}
        self.budgets = {}  # by method: (calls, seconds)
        self.buckets = {}  # by method and channel: [calls left, time of reset]
        self.limited_until = {}  # by channel

    def settings(self):
        return {"bot_token": self.token, "api_url": self.url + "/api/v10", "owners": [OWNER]}

    def api_getApplication(self, params):
        return {"id": self.application, "name": "Claw", "bot": self.me}

    def handle(self, request):
        if request.route.startswith("/attachments/"):
            params = {"authorization": request.headers["Authorization"]}
            return self.call(request, "download", params, lambda: self.download(request))
        if not request.route.startswith("/api/v10/"):
            return self.connect(request)
        line = f"{request.command} {request.route[len('/api/v10'):]}".replace("%40", "@")
        for method, route in ROUTES.items():
            if match := re.fullmatch(route.replace("ID", r"(\d+)"), line):
                return self.call(request, method, {**request.params, "path": match.groups()},
                                 lambda: self.perform(request, method, match.groups()))
        raise error(404, 0, "404: Not Found")

    def perform(self, request, method, path):
        if not re.match(r"DiscordBot \(https?://\S+, \S+\)", request.headers["User-Agent"] or ""):
            raise error(403, 40333, "internal network error")
        if method != "callback" and request.headers["Authorization"] != "Bot " + self.token:
            raise error(401, 0, "401: Unauthorized")
        if request.command != "GET" and request.command != "DELETE":
            if "Content-Length" not in request.headers:
                raise Response(411, b"<html>Length Required</html>")
        headers = self.spend(method, path[0] if path else None)
        result = getattr(self, "api_" + method)(request.params, *path)
        return Response(204, b"", headers) if result is None else Response(200, result, headers)

    def spend(self, method, chat):
        now = time.time()
        if self.limited_until.get(chat, 0) > now:
            raise self.too_many(self.limited_until[chat] - now)
        if method not in self.budgets:
            return {}
        calls, seconds = self.budgets[method]
        bucket = self.buckets.get((method, chat))
        if not bucket or bucket[1] <= now:
            bucket = self.buckets[method, chat] = [calls, now + seconds]
        if not bucket[0]:
            raise self.too_many(bucket[1] - now)
        bucket[0] -= 1
        return {"x-ratelimit-limit": calls, "x-ratelimit-remaining": bucket[0],
                "x-ratelimit-reset-after": math.ceil((bucket[1] - now) * 1000) / 1000,
                "x-ratelimit-bucket": method}

    @staticmethod
    def too_many(seconds, everywhere=False):
        return Response(429, {"message": "You are being rate limited.", "global": everywhere,
                              "retry_after": math.ceil(seconds * 1000) / 1000},
                        {"Retry-After": math.ceil(seconds)})

    def is_progress(self, message):
        return message["flags"] & 4096

    def refusal(self, fault):
        status = fault["status"]
        if status == 429:
            return self.too_many(fault.get("retry_after", 1), fault.get("global", False))
        if status == 502 or fault.get("html"):
            return Response(status, b"<html><h1>A proxy's page</h1></html>")
        return error(status, fault.get("code", 0), fault.get("description", "Server Error"))

    def control_budget(self, method, calls, seconds):
        """Discord publishes no figures: it tells them in the headers of each answer."""
        self.budgets[method] = (calls, seconds)

    def control_limit(self, chat, seconds):
        self.limited_until[str(chat)] = time.time() + seconds

    def control_token(self, token):
        """The same bot, after a reset in the portal."""
        self.token, self.identified_at = token, 0
        self.sessions.clear()
        self.control_close(4004)
