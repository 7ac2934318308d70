"""A fake of Slack's Web API and Socket Mode that refuses what the real ones refuse.

Run it as `python3 -m slack`, or in-process as Slack().start(), whose settings() suit
channels.slack. The method a.b is a.b in the journal and in faults, and is served by api_a_b.
Its bot has the scopes and the events of claw's own app manifest.
"""

import json
import math
import re
from pathlib import Path

from service import Response, Service

from .errors import error, require
from .files import Files
from .people import BOT, CHANNEL, OWNER, People, direct_chat
from .sending import Sending
from .sockets import Sockets

__all__ = ["CHANNEL", "OWNER", "Slack", "direct_chat"]

APP = json.loads((Path(__file__).parents[3] / "lib/channels/slack/app.json").read_text())
SCOPES = {
    "chat.postMessage": "chat:write", "chat.update": "chat:write", "chat.delete": "chat:write",
    "reactions.add": "reactions:write", "reactions.remove": "reactions:write",
    "files.info": "files:read", "files.getUploadURLExternal": "files:write",
    "files.completeUploadExternal": "files:write", "users.info": "users:read",
    "conversations.open": "im:write",
}
# The other methods do not read a JSON body.
TAKE_JSON = ("chat.", "reactions.", "auth.", "apps.", "conversations.open", "files.complete")


class Slack(People, Sending, Files, Sockets, Service):
    def __init__(self):
        super().__init__()
        self.bot_token, self.app_token = "xoxb-1-token-for-the-fake", "xapp-1-token-for-the-fake"
        self.scopes = list(APP["oauth_config"]["scopes"]["bot"])
        self.events = APP["settings"]["event_subscriptions"]["bot_events"]

    def settings(self):
        return {"bot_token": self.bot_token, "app_token": self.app_token, "owners": [OWNER],
                "api_url": self.url + "/api", "files_url": self.url}

    def need(self, scope):
        if scope not in self.scopes:
            raise error("missing_scope", needed=scope, provided=",".join(self.scopes))

    def handle(self, request):
        area, _, rest = request.route[1:].partition("/")
        token = (request.headers["Authorization"] or "").removeprefix("Bearer ")
        if area == "link":
            return self.connect(request)
        if area == "api":
            return self.call(request, rest, request.params,
                             lambda: self.perform(request, rest, token))
        if area == "upload":
            return self.call(request, "upload", {"token": token},
                             lambda: self.upload(rest, request))
        return self.call(request, "download", {"token": token}, lambda: self.download(rest, token))

    def perform(self, request, method, token):
        serve = getattr(self, "api_" + method.replace(".", "_"), None)
        require(serve, "unknown_method")
        require(token, "not_authed")
        require(token in (self.bot_token, self.app_token), "invalid_auth")
        if method != "auth.test":
            require((token == self.app_token) == (method == "apps.connections.open"),
                    "not_allowed_token_type")
        if method == "apps.connections.open":
            require(request.command == "POST", "insecure_request")
        if method in SCOPES:
            self.need(SCOPES[method])
        unread = "json" in request.headers.get("Content-Type", "") and not method.startswith(
            TAKE_JSON)
        body = serve({} if unread else request.params)
        if token == self.app_token:
            return Response(200, {"ok": True, **({"app_id": "A1"} if "bot_id" in body else body)})
        return Response(200, {"ok": True, **body}, {"x-oauth-scopes": ",".join(self.scopes)})

    def api_auth_test(self, params):
        return {"team": "Acme", "team_id": "T1", "user": "claw", "user_id": BOT, "bot_id": "B1"}

    def is_progress(self, message):
        """Slack has no silent messages to tell them by."""
        return re.search(r"Working for \d+ \w+$", message["text"])

    def refusal(self, fault):
        status = fault["status"]
        if status == 429:
            return Response(429, {"ok": False, "error": "ratelimited"},
                            {"Retry-After": math.ceil(fault.get("retry_after", 1))})
        if status == 200:
            return error(fault["description"])
        return Response(status, b"<html><h1>Server Error</h1></html>")

    def control_revoke(self, scope):
        self.scopes.remove(scope)

    def control_tokens(self, bot_token, app_token):
        self.bot_token, self.app_token = bot_token, app_token
