"""From the bot to people. `messages` is what the chats show now: edits and deletions change it."""

import json
import math
import struct
import time

from .entities import check_entities, check_text
from .errors import bad_request, error

MIB = 1 << 20
REACTIONS = {"👀", "👍", "👎", "👌", "🤔", "✍", "⚡"}
ACTIONS = {"typing", "upload_photo", "upload_voice", "upload_document", "record_voice"}
BURST = 3  # what a chat may take at once, above its one message a second


def structured(params, name, default=None):
    """A form carries objects as JSON text."""
    value = params.get(name, default)
    return json.loads(value) if isinstance(value, str) else value


def checked_buttons(params):
    rows = structured(params, "reply_markup", {}).get("inline_keyboard", [])
    for button in sum(rows, []):
        if not button.get("text"):
            raise bad_request("can't parse inline keyboard button: Field \"text\" must be there")
        if not 1 <= len(button.get("callback_data", "").encode()) <= 64:
            raise bad_request("BUTTON_DATA_INVALID")
    if sum(map(len, rows)) > 100 or any(len(row) > 8 for row in rows):
        raise bad_request("reply markup is too long")
    return sum(rows, [])


def checked_text(params):
    text, entities = params.get("text", ""), structured(params, "entities", [])
    if not text.strip():
        raise bad_request("text must be non-empty")
    check_text(text)
    check_entities(text, entities)
    return {"text": text, "entities": entities}


def check_photo(data):
    if len(data) > 10 * MIB:
        raise bad_request(f"file of size {len(data)} bytes is too big for a photo")
    if not data.startswith((b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff")) or len(data) < 24:
        raise bad_request("IMAGE_PROCESS_FAILED")
    sides = struct.unpack(">II", data[16:24]) if data.startswith(b"\x89") else (1, 1)
    if sum(sides) > 10000 or max(sides) > 20 * min(sides):
        raise bad_request("PHOTO_INVALID_DIMENSIONS")


class Sending:
    def __init__(self):
        super().__init__()
        self.limited_until = {}  # by chat
        self.blocked = set()
        self.moved = {}
        self.topics = {}  # by chat; where a test has named none, any but 1 will do
        self.spent = None  # (time, chat) of each message, once the budgets are on
        self.actions = []  # (time, chat) of each chat action, likewise

    def limit(self, chat, seconds):
        if chat:
            self.limited_until[chat] = time.time() + seconds
        return error(429, f"Too Many Requests: retry after {seconds}", retry_after=seconds)

    def open_chat(self, params):
        chat = str(params.get("chat_id"))
        if chat in self.moved:
            raise bad_request("group chat was upgraded to a supergroup chat",
                              migrate_to_chat_id=self.moved[chat])
        if chat not in self.chats:
            raise bad_request("chat not found")
        if chat in self.blocked:
            raise error(403, "Forbidden: bot was blocked by the user")
        left = self.limited_until.get(chat, 0) - time.time()
        if left > 0:
            raise self.limit(None, math.ceil(left))
        return chat

    def open_topic(self, chat, params):
        topic = int(params.get("message_thread_id", 0))
        if topic == 1 or topic and topic not in self.topics.get(chat, [topic]):
            raise bad_request("message thread not found")
        return topic or None

    def spend(self, chat):
        if self.spent is None:
            return
        now = time.time()
        here = [now - at for at, where in self.spent if where == chat]
        if sum(now - at < 1 for at, _ in self.spent) >= 30:
            raise self.limit(chat, 1)
        if sum(age < 5 for age in here) >= 5 + BURST or sum(age < 1 for age in here) >= BURST:
            raise self.limit(chat, 1)
        if int(chat) < 0 and sum(age < 60 for age in here) >= 20:
            raise self.limit(chat, math.ceil(60 - here[-20]))
        self.spent.append((now, chat))

    def spend_action(self, chat):
        """A limit apart from that on messages, which all of a chat's topics share."""
        if self.spent is None:
            return
        here = [time.time() - at for at, where in self.actions if where == chat]
        if sum(age < 5 for age in here) >= 20 or sum(age < 30 for age in here) >= 40:
            raise self.limit(None, 5)
        self.actions.append((time.time(), chat))

    def as_message(self, posted):
        return {"message_id": posted["id"], "date": int(posted["at"]), "from": self.me(),
                "chat": self.chats[posted["chat"]], "text": posted["text"].strip()}

    def publish(self, chat, params, **content):
        reply = structured(params, "reply_parameters", {})
        unknown = reply and int(reply["message_id"]) > self.last_message_id
        if unknown and not reply.get("allow_sending_without_reply"):
            raise bad_request("message to be replied not found")
        content.update(thread=self.open_topic(chat, params), buttons=checked_buttons(params),
                       reply_to=reply.get("message_id"),
                       quiet=bool(structured(params, "disable_notification")))
        self.spend(chat)
        return self.as_message(self.post(chat=chat, id=self.next_message_id(), **content))

    def own_message(self, chat, params, verb):
        for message in self.messages:
            if (message["chat"], message["id"]) == (chat, int(params.get("message_id", 0))):
                return message
        raise bad_request(f"message to {verb} not found")

    def api_sendMessage(self, params):
        return self.publish(self.open_chat(params), params, **checked_text(params))

    def upload(self, params, kind, check=None):
        chat, file = self.open_chat(params), params.get(kind)
        if isinstance(file, str):
            file = params.get(file.removeprefix("attach://"))
        if not file:
            raise bad_request(f"there is no {kind} in the request")
        if file["size"] > (2000 if self.local else 50) * MIB:
            raise error(413, "Request Entity Too Large")
        if not file["size"]:
            raise bad_request("file must be non-empty")
        if check:
            check(file["data"])
        caption, entities = params.get("caption", ""), structured(params, "caption_entities", [])
        check_text(caption, 1024, "message caption")
        check_entities(caption, entities)
        return self.publish(chat, params, text=caption, entities=entities, kind=kind, file=file)

    def api_sendPhoto(self, params):
        return self.upload(params, "photo", check_photo)

    def api_sendVideo(self, params):
        return self.upload(params, "video")

    def api_sendAudio(self, params):
        return self.upload(params, "audio")

    def api_sendVoice(self, params):
        return self.upload(params, "voice")

    def api_sendDocument(self, params):
        return self.upload(params, "document")

    def api_editMessageText(self, params):
        chat = self.open_chat(params)
        message, content = self.own_message(chat, params, "edit"), checked_text(params)
        content["buttons"] = checked_buttons(params)
        if content.items() <= message.items():
            raise bad_request("message is not modified: specified new message content and reply "
                              "markup are exactly the same")
        self.spend(chat)
        message.update(content)
        return self.as_message(message)

    def api_deleteMessage(self, params):
        self.messages.remove(self.own_message(self.open_chat(params), params, "delete"))
        return True

    def api_sendChatAction(self, params):
        chat = self.open_chat(params)
        self.open_topic(chat, params)
        if params.get("action") not in ACTIONS:
            raise bad_request("wrong parameter action in request")
        self.spend_action(chat)
        return True

    def api_setMessageReaction(self, params):
        self.open_chat(params)
        if not 0 < int(params.get("message_id", 0)) <= self.last_message_id:
            raise bad_request("message to react not found")
        emoji = [reaction.get("emoji") for reaction in structured(params, "reaction", [])]
        if len(emoji) > 1 or not REACTIONS.issuperset(emoji):
            raise bad_request("REACTION_INVALID")
        return True

    def control_limit(self, chat, seconds):
        self.limit(str(chat), seconds)

    def control_budgets(self):
        """From now on: about 1 message a second in a chat, 20 a minute in a group, 30 in all."""
        self.spent = []

    def control_block(self, chat):
        self.blocked.add(str(chat))

    def api_createForumTopic(self, params):
        chat = self.open_chat(params)
        if chat not in self.topics:
            raise bad_request("the chat is not a forum")
        if not 1 <= len(params.get("name", "")) <= 128:
            raise bad_request("TOPIC_TITLE_EMPTY")
        self.topics[chat].append(topic := self.next_message_id() + 1)
        return {"message_thread_id": topic, "name": params["name"], "icon_color": 0x6FB9F0}

    def control_topics(self, chat, topics):
        self.topics[str(chat)] = topics

    def control_move(self, chat, to):
        """The group has become a supergroup."""
        self.moved[str(chat)] = to
        self.chats[str(to)] = {"id": to, "type": "supergroup"}
