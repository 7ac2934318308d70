"""The workspace: its people, what they write and press, and each chat's history."""

import time

from .errors import require

BOT, OWNER, CHANNEL = "U0BOT4242", "U0001001", "C0000005"
NAMES = {BOT: "claw", OWNER: "Ann", "U0000042": "bo", CHANNEL: "general"}
EVENTS = {"im": "message.im", "channel": "message.channels"}
READ_SCOPES = {"im": "im", "mpim": "mpim", "public_channel": "channels",
               "private_channel": "groups"}


def direct_chat(user):
    return "D" + user[1:]


def micros(ts):
    return int(ts.replace(".", ""))


def page(items, params, key, default=100):
    start, limit = int(params.get("cursor") or 0), int(params.get("limit", default))
    more = start + limit < len(items)
    return {key: items[start:start + limit], "has_more": more,
            "response_metadata": {"next_cursor": str(start + limit) if more else ""}}


class People:
    def __init__(self):
        super().__init__()
        self.chats = {CHANNEL: {}}  # those that the bot is in: their messages, by ts
        self.last_micros = 0

    def new_ts(self):
        self.last_micros = max(self.last_micros + 1, time.time_ns() // 1000)
        return "%d.%06d" % divmod(self.last_micros, 10 ** 6)

    def chat(self, id, scope=None):
        require(id in self.chats, "channel_not_found")
        if scope:
            self.need(("im:" if id[0] == "D" else "channels:") + scope)
        return self.chats[id]

    def announce(self, chat, event):
        kind = "im" if chat[0] == "D" else "channel"
        if EVENTS[kind] in self.events:
            self.push("events_api", {"type": "event_callback", "team_id": "T1", "event": {
                "type": "message", "channel": chat, "channel_type": kind, **event}})

    def announce_change(self, chat, message, before):
        self.announce(chat, {"subtype": "message_changed", "hidden": True, "ts": self.new_ts(),
                             "message": dict(message), "previous_message": before})

    def add(self, chat, message, thread=None):
        message = {"type": "message", "ts": self.new_ts(), **message}
        if root := self.chats[chat].get(thread):
            message.update(thread_ts=thread, parent_user_id=root.get("user"))
            root.update(thread_ts=thread, latest_reply=message["ts"],
                        reply_count=root.get("reply_count", 0) + 1)
        self.chats[chat][message["ts"]] = message
        self.announce(chat, message)
        return message

    def control_say(self, text="", sender=OWNER, chat=None, thread=None, **fields):
        """`text` is as Slack delivers it, with its codes and escapes."""
        chat = chat or direct_chat(sender)
        self.chats.setdefault(chat, {})
        if "files" in fields:
            fields = {"subtype": "file_share", **fields}
        return self.add(chat, {"user": sender, "text": text, **fields}, thread)

    def control_chatter(self, count, prefix="chatter", **message):
        for number in range(count):
            self.control_say(f"{prefix} {number}", **message)

    def control_edit(self, ts, chat=direct_chat(OWNER), **fields):
        """With no `text`, Slack has changed it, as when it adds a link's preview."""
        message = self.chats[chat][ts]
        before = dict(message)
        if "text" in fields:
            fields["edited"] = {"user": message["user"], "ts": f"{int(time.time())}.000000"}
        message.update(fields)
        self.announce_change(chat, message, before)

    def control_slash(self, text, sender=OWNER, chat=None):
        return self.push("slash_commands", {
            "command": "/claw", "text": text, "user_id": sender, "team_id": "T1",
            "channel_id": chat or direct_chat(sender), "trigger_id": f"1.2.{next(self.numbers)}"})

    def control_press(self, label, sender=OWNER):
        posted, button = next((posted, button) for posted in reversed(self.messages)
                              for button in posted["buttons"] if button["text"]["text"] == label)
        return self.push("interactive", {
            "type": "block_actions", "user": {"id": sender, "username": "ann"},
            "channel": {"id": posted["chat"]}, "trigger_id": f"1.2.{next(self.numbers)}",
            "message": self.chats[posted["chat"]][posted["id"]],
            "actions": [{**button, "action_ts": self.new_ts()}]})

    def api_users_info(self, params):
        require(params.get("user", "").startswith("U"), "user_not_found")
        return {"user": {"id": params["user"], "name": "someone",
                         "profile": {"display_name": NAMES.get(params["user"], "")}}}

    def api_conversations_info(self, params):
        self.chat(params.get("channel"), "read")
        return {"channel": {"id": params["channel"], "name": NAMES.get(params["channel"])}}

    def api_conversations_open(self, params):
        require(params.get("users", "").startswith("U"), "user_not_found")
        self.chats.setdefault(direct_chat(params["users"]), {})
        return {"channel": {"id": direct_chat(params["users"])}}

    def api_users_conversations(self, params):
        types = params.get("types", "public_channel").split(",")
        for kind in types:
            require(kind in READ_SCOPES, "invalid_types")
            self.need(READ_SCOPES[kind] + ":read")
        chats = [{"id": id, "is_im": True, "user": "U" + id[1:]} if id[0] == "D" else {"id": id}
                 for id in self.chats if ("im" if id[0] == "D" else "public_channel") in types]
        return page(chats, {**params, "limit": 2}, "channels")  # a page may be short

    def in_range(self, params):
        slack = params.get("inclusive") in ("true", "1")
        oldest, latest = micros(params.get("oldest", "0")), micros(params.get("latest", "9" * 17))
        return [message for message in self.chat(params.get("channel"), "history").values()
                if oldest - slack < micros(message["ts"]) < latest + slack]

    def api_conversations_history(self, params):
        top = [message for message in self.in_range(params)
               if message.get("thread_ts", message["ts"]) == message["ts"]
               or message.get("subtype") == "thread_broadcast"]
        return page(top[::-1], params, "messages")

    def api_conversations_replies(self, params):
        replies = [message for message in self.in_range(params)
                   if message.get("thread_ts") == params.get("ts") != message["ts"]]
        root = self.chats[params["channel"]].get(params.get("ts"))
        require(root, "thread_not_found")
        return page([root, *replies], params, "messages")
