"""A fake of Telegram's Bot API that refuses what the real one refuses.

Run it as `python3 -m telegram`. Each API method NAME is a method api_NAME.
"""

from service import Response, Service

from .errors import error
from .files import Files
from .sending import Sending
from .updates import Updates
from .webhook import Webhook

TOKEN = "4242:first-token-for-the-fake"
OWNER = 1001


class Telegram(Updates, Webhook, Files, Sending, Service):
    def __init__(self):
        super().__init__()
        self.token = TOKEN
        self.chats = {str(OWNER): {"id": OWNER, "type": "private"}}  # a bot cannot open one
        self.last_message_id = 0

    def next_message_id(self):
        self.last_message_id += 1
        return self.last_message_id

    def me(self):
        return {"id": int(self.token.partition(":")[0]), "is_bot": True, "first_name": "Claw",
                "username": "claw_bot"}

    def api_getMe(self, params):
        return self.me()

    def handle(self, request):
        if request.route.startswith("/file/"):
            return self.download(request)
        bot, _, method = request.route[1:].partition("/")

        def perform():
            if bot != "bot" + self.token:
                raise error(401, "Unauthorized")
            if not hasattr(self, "api_" + method):
                raise error(404, "Not Found")
            result = getattr(self, "api_" + method)(request.params)
            return Response(200, {"ok": True, "result": result})

        # Under a name of its own, so that the counts and faults of a test do not depend on speed.
        progress = method == "sendMessage" and request.params.get("disable_notification")
        return self.call(request, "sendProgress" if progress else method, request.params, perform)

    def refusal(self, fault):
        status = fault["status"]
        if status == 429:
            return self.limit(None, fault.get("retry_after", 1))
        if status == 502:
            return Response(502, b"<html><h1>502 Bad Gateway</h1></html>")
        return error(status, fault.get("description", "Internal Server Error"))

    def control_token(self, token):
        """Another bot: its updates and message ids start again."""
        self.token, self.last_message_id = token, 0
        self.updates.clear()
        self.control_renumber(1)
