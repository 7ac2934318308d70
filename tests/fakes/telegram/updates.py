"""From people to the bot."""

import re
import time

from .errors import bad_request, error

NEAR = 1000  # an offset further than this from the queue is ignored


def person(number):
    return {"id": int(number), "is_bot": False, "first_name": "Ann"}


class Updates:
    def __init__(self):
        super().__init__()
        self.updates = []
        self.next_update_id = 500_000
        self.allowed = []
        self.polls = 0
        self.presses = set()  # those not yet answered

    def api_getUpdates(self, params):
        if self.webhook:
            raise error(409, "Conflict: can't use getUpdates method while webhook is active; "
                             "use deleteWebhook to delete the webhook first")
        self.allowed = params.get("allowed_updates", self.allowed)
        offset = int(params.get("offset", 0))
        if offset and offset <= self.next_update_id + NEAR:
            self.updates = [u for u in self.updates if u["update_id"] >= offset]
        self.polls += 1
        mine = self.polls
        self.changed.notify_all()
        self.changed.wait_for(lambda: self.updates or self.polls != mine,
                              min(int(params.get("timeout", 0)), 50))
        if self.polls != mine:
            raise error(409, "Conflict: terminated by other getUpdates request; "
                             "make sure that only one bot instance is running")
        return self.updates[:int(params.get("limit", 100))]

    def api_answerCallbackQuery(self, params):
        if params.get("callback_query_id") not in self.presses:
            raise bad_request("query is too old and response timeout expired "
                              "or query ID is invalid")
        self.presses.remove(params["callback_query_id"])
        return True

    def api_setMyCommands(self, params):
        if len(params["commands"]) > 100:
            raise bad_request("BOT_COMMANDS_TOO_MUCH")
        for command in params["commands"]:
            if not re.fullmatch(r"[a-z0-9_]{1,32}", command["command"]):
                raise bad_request("BOT_COMMAND_INVALID")
            if not 1 <= len(command["description"].strip()) <= 256:
                raise bad_request("BOT_COMMAND_DESCRIPTION_INVALID")
        return True

    def control_update(self, **update):
        if not self.allowed or any(kind in self.allowed for kind in update):
            self.updates.append({"update_id": self.next_update_id, **update})
            self.next_update_id += 1
            self.changed.notify_all()

    def known_chat(self, chat):
        chat = int(chat)
        return self.chats.setdefault(str(chat),
                                     {"id": chat, "type": "private" if chat > 0 else "supergroup"})

    def control_press(self, data, sender=1001, chat=None, **fields):
        """A press of a button. `fields` are those of the bot's message that bears it."""
        query_id = str(10**18 + self.next_update_id)
        self.presses.add(query_id)
        message = {"message_id": self.last_message_id, "date": int(time.time()), "from": self.me(),
                   "chat": self.known_chat(chat or sender), **fields}
        self.control_update(callback_query={"id": query_id, "from": person(sender), "data": data,
                                            "chat_instance": "1", "message": message})

    def control_say(self, text=None, sender=1001, chat=None, **fields):
        """A message from `sender`, in a group if `chat` is negative. Returns the message."""
        message = {"message_id": self.next_message_id(), "date": int(time.time()),
                   "from": person(sender), "chat": self.known_chat(chat or sender), **fields}
        if text is not None:
            message["text"] = text
            if text.startswith("/"):
                command = {"type": "bot_command", "offset": 0, "length": len(text.split()[0])}
                message.setdefault("entities", [command])
        self.control_update(message=message)
        return message

    def control_edit(self, message, text=None):
        """With no text, it is what a reaction to the message can cause."""
        changes = {} if text is None else {"text" if "text" in message else "caption": text}
        self.control_update(edited_message={**message, **changes, "edit_date": int(time.time())})

    def control_renumber(self, next_id):
        """As after a week of silence."""
        self.next_update_id = next_id

    def control_pending(self, at_most=None, timeout=30):
        """How many updates are unconfirmed, once that is no more than `at_most`."""
        self.changed.wait_for(lambda: at_most is None or len(self.updates) <= at_most, timeout)
        return len(self.updates)
