"""From people to the bot: one server, its channels and threads, and direct chats."""

import base64
import re
import time
from datetime import datetime, timezone

from service import Response

from .errors import error, require
from .gateway import DIRECT_MESSAGES, GUILD_MESSAGES, GUILDS

OWNER = "900000000000001001"
SERVER, CHANNEL, BOT_ROLE = "700000000000000001", "700000000000000005", "700000000000000009"
OTHER_ROLE = "700000000000000010"
EPOCH = 1420070400000
DM, THREAD, PRIVATE_THREAD = 1, 11, 12
FAR_OFF = "7fffffff"


def person(user):
    return {"id": str(user), "username": "ann", "global_name": "Ann", "discriminator": "0"}


def direct_chat(user):
    """The id of the channel in which `user` and the bot talk."""
    return str(int(user) + 10 ** 16)


class People:
    def __init__(self):
        super().__init__()
        self.channels, self.history, self.files, self.interactions = {}, {}, {}, {}
        self.last_id, self.members = 0, 0
        self.answer_within = 3  # seconds, for an interaction
        self.open_channel(CHANNEL)

    def snowflake(self):
        self.last_id = max(self.last_id + 1, int(time.time() * 1000 - EPOCH) << 22)
        return str(self.last_id)

    def open_channel(self, chat, **fields):
        fields = fields or {"type": 0, "guild_id": SERVER, "name": "general",
                            "parent_id": "700000000000000002"}  # its category
        self.history.setdefault(chat, [])
        return self.channels.setdefault(chat, {"id": chat, "last_message_id": None, **fields})

    def open_direct(self, user):
        return self.open_channel(direct_chat(user), type=DM, recipients=[person(user)])

    def channel(self, chat):
        if chat not in self.channels:
            raise error(404, 10003, "Unknown Channel")
        return self.channels[chat]

    def guild(self):
        return {"id": SERVER, "name": "Home", "unavailable": False,
                "roles": [{"id": BOT_ROLE, "name": "Claw", "permissions": "0",
                           "tags": {"bot_id": self.me["id"]}},
                          {"id": OTHER_ROLE, "name": "Editors", "permissions": "0"}],
                "members": [{"user": person(n + 1), "roles": []} for n in range(self.members)],
                "channels": [dict(c) for c in self.channels.values() if c["type"] == 0],
                "threads": self.threads(THREAD, archived=False)}

    def threads(self, kind, archived):
        return [dict(c) for c in self.channels.values()
                if c["type"] == kind and c["thread_metadata"]["archived"] == archived]

    def visible(self, message):
        """Without the privileged intent, a server's messages are blank unless meant for the bot."""
        if self.channels[message["channel_id"]]["type"] == DM:
            return dict(message)
        if message.get("referenced_message"):
            message = {**message, "referenced_message": self.visible(message["referenced_message"])}
        if self.me in [message["author"], *message["mentions"]]:
            return dict(message)
        return {**message, "content": "", "attachments": [], "embeds": [], "components": [],
                "message_snapshots": []}

    def create(self, channel, author, content, live=True, **fields):
        message = {"id": self.snowflake(), "channel_id": channel["id"], "type": 0, "flags": 0,
                   "author": author, "content": content, "attachments": [], "embeds": [],
                   "timestamp": datetime.now(timezone.utc).isoformat(), "mentions": [],
                   "mention_roles": re.findall(r"<@&(\d+)>", content), **fields}
        for user in re.findall(r"<@!?(\d+)>", content):
            message["mentions"].append(self.me if user == self.me["id"] else person(user))
        self.history[channel["id"]].append(message)
        channel["last_message_id"] = message["id"]
        if live:
            self.announce("MESSAGE_CREATE", message)
        return message

    def announce(self, event, message):
        if self.channels[message["channel_id"]]["type"] == DM:
            self.dispatch(event, {**message, "channel_type": DM}, DIRECT_MESSAGES)
        else:  # only the gateway names the server
            self.dispatch(event, {**self.visible(message), "guild_id": SERVER}, GUILD_MESSAGES)

    def find(self, chat, message_id):
        return next((m for m in self.history[chat] if m["id"] == message_id), None)

    def attach(self, name, data, size=None, expired=False, **fields):
        number = self.snowflake()
        self.files[number] = data
        expiry = "1" if expired else FAR_OFF
        return {"id": number, "filename": name, "size": size or len(data), **fields,
                "url": f"{self.url}/attachments/{number}?ex={expiry}&is=1&hm={number}"}

    def download(self, request):
        number = request.route.rpartition("/")[2]
        if (number not in self.files or request.params.get("hm") != number
                or request.params.get("ex") != FAR_OFF):
            raise Response(404, b"This content is no longer available.")
        return Response(200, self.files[number])

    def api_getChannel(self, params, chat):
        return self.channel(chat)

    def api_createDM(self, params):
        require(str(params.get("recipient_id")).isdigit(), "recipient_id")
        return self.open_direct(params["recipient_id"])

    def api_getMessages(self, params, chat):
        limit = int(params.get("limit", 50))
        require(1 <= limit <= 100, "limit")
        history = self.history[self.channel(chat)["id"]]
        if "after" in params:
            history = [m for m in history if int(m["id"]) > int(params["after"])][:limit]
        return [self.visible(message) for message in reversed(history[-limit:])]

    def api_getMessage(self, params, chat, message_id):
        """Its attachments' links are signed anew."""
        message = self.find(self.channel(chat)["id"], message_id)
        if not message:
            raise error(404, 10008, "Unknown Message")
        files = [{**file, "url": file["url"].replace("ex=1&", f"ex={FAR_OFF}&")}
                 for file in message["attachments"]]
        return self.visible({**message, "attachments": files})

    def api_getArchived(self, params, chat, kind=THREAD):
        threads = [t for t in self.threads(kind, archived=True) if t["parent_id"] == chat]
        return {"threads": threads, "members": [], "has_more": False}

    def api_getJoinedArchived(self, params, chat):
        return self.api_getArchived(params, chat, PRIVATE_THREAD)

    def api_callback(self, params, number, token):
        interaction = self.interactions.get(number)
        if not interaction or interaction["token"] != token or time.time() > interaction["due"]:
            raise error(404, 10062, "Unknown interaction")
        if "answer" in interaction:
            raise error(400, 40060, "Interaction has already been acknowledged.")
        require(params.get("type") in ((4, 5) if interaction["type"] == 2 else range(4, 8)), "type")
        if params["type"] == 4:
            self.check_body(params.get("data", {}))
        interaction["answer"] = params

    def chat_of(self, sender, chat):
        return self.open_channel(str(chat)) if chat else self.open_direct(sender)

    def control_say(self, text="", sender=OWNER, chat=None, reply_to=None, files=(), **fields):
        """A message from `sender`, direct unless `chat` is given. A file is {name, base64}."""
        channel = self.chat_of(sender, chat)
        if reply_to:
            quoted = self.find(channel["id"], reply_to)
            fields.update(type=19, referenced_message=quoted, mentions=[quoted["author"]],
                          message_reference={"message_id": reply_to, "channel_id": channel["id"]})
        attachments = [self.attach(data=base64.b64decode(file.pop("base64")), **file)
                       for file in map(dict, files)]
        author = fields.pop("author", person(sender))
        return self.create(channel, author, text, **{"attachments": attachments, **fields})

    def control_attach(self, name, text, **fields):
        return self.attach(name, text.encode(), **fields)

    def control_edit(self, message, text=None):
        """With no text, it is an update that is no edit, as when a link's preview is ready."""
        message = self.find(message["channel_id"], message["id"])
        if text is not None:
            message.update(content=text, edited_timestamp=datetime.now(timezone.utc).isoformat())
            message["mentions"] = [self.me] if f"<@{self.me['id']}>" in text else []
        self.announce("MESSAGE_UPDATE", message)

    def api_createThread(self, params, chat):
        if self.channel(chat)["type"] != 0:
            raise error(400, 50024, "Cannot execute action on this channel type")
        require(1 <= len(params.get("name", "")) <= 100, "name")
        require(params.get("type") == THREAD, "type")
        return self.channels[self.control_thread(chat, name=params["name"])]

    def control_thread(self, parent=CHANNEL, archived=None, name="aside"):
        """`archived` is "public" or "private", for one that the gateway no longer lists."""
        thread = self.open_channel(self.snowflake(), guild_id=SERVER, name=name,
                                   type=PRIVATE_THREAD if archived == "private" else THREAD,
                                   parent_id=parent, thread_metadata={"archived": bool(archived)})
        self.dispatch("THREAD_CREATE", dict(thread), GUILDS)
        return thread["id"]

    def control_crowd(self, members):
        self.members = members

    def interact(self, kind, data, sender, chat, **fields):
        channel, user = self.chat_of(sender, chat), person(sender)
        actor = {"user": user} if channel["type"] == DM else {
            "guild_id": SERVER, "member": {"user": user, "roles": [], "permissions": "0"}}
        event = {"id": self.snowflake(), "application_id": self.application, "type": kind,
                 "token": "t" + self.snowflake(), "data": data, "channel_id": channel["id"],
                 "channel": dict(channel), "entitlements": [], "version": 1,
                 "authorizing_integration_owners": {}, **actor, **fields}
        self.interactions[event["id"]] = {**event, "due": time.time() + self.answer_within}
        self.dispatch("INTERACTION_CREATE", event)
        return event["id"]

    def control_slash(self, name, text=None, sender=OWNER, chat=None):
        """Only a command that the bot has registered can be picked."""
        command = next(command for command in self.commands if command["name"] == name)
        options = [{"name": command["options"][0]["name"], "type": 3, "value": text}
                   ] if text else []
        return self.interact(2, {"id": "1", "name": name, "type": 1, "options": options},
                             sender, chat)

    def control_press(self, label, sender=OWNER, chat=None):
        """Presses the newest button in the chat that has this label."""
        message, button = [(message, button)
                           for message in self.history[self.chat_of(sender, chat)["id"]]
                           for row in message.get("components", []) for button in row["components"]
                           if button["label"] == label][-1]
        return self.interact(3, {"custom_id": button["custom_id"], "component_type": 2},
                             sender, chat, message=message)

    def control_answer(self, interaction):
        """How the bot acknowledged it in time, or null."""
        entry = self.interactions[interaction]
        self.changed.wait_for(lambda: "answer" in entry, entry["due"] - time.time())
        return entry.get("answer")
