"""What the bot posts, edits and reacts with."""

import json
import re

from .errors import require
from .people import BOT

CONTAINERS = ("rich_text_section", "rich_text_quote", "rich_text_preformatted")
BLOCKS_MAX = 13000  # measured by others, and not documented


def structured(value):
    return json.loads(value) if isinstance(value, str) else value


def check_piece(piece):
    require(piece.get("text") != "", "invalid_blocks")
    require(piece.get({"text": "text", "link": "url"}.get(piece["type"], "type")), "invalid_blocks")
    require(set(piece.get("style", {})) <= {"bold", "italic", "strike", "code"}, "invalid_blocks")


def check_buttons(buttons):
    require(1 <= len(buttons) <= 25, "invalid_blocks")
    for button in buttons:
        require(button["text"]["type"] == "plain_text" and 1 <= len(button["text"]["text"]) <= 75
                and 1 <= len(button["value"]) <= 2000, "invalid_blocks")
    ids = [button["action_id"] for button in buttons if "action_id" in button]
    require(len(ids) == len(set(ids)), "invalid_blocks")


def shown(params):
    """Checks a message, and returns what a person sees of it, and whom it rings."""
    text, blocks = params.get("text", ""), structured(params.get("blocks", []))
    require(text or blocks, "no_text")
    require(len(blocks) <= 50, "invalid_blocks")
    require(len(json.dumps(blocks, ensure_ascii=False, separators=",:")) <= BLOCKS_MAX,
            "msg_blocks_too_long")
    lines, pieces, buttons = [], [], []
    for block in blocks:
        require(block["type"] in ("rich_text", "actions") and block["elements"], "invalid_blocks")
        if block["type"] == "actions":
            check_buttons(block["elements"])
            buttons += block["elements"]
            continue
        for container in block["elements"]:
            require(container["type"] in CONTAINERS and container["elements"], "invalid_blocks")
            for piece in container["elements"]:
                check_piece(piece)
            pieces += container["elements"]
            lines.append("".join(piece.get("text", piece.get("url", ""))
                                 for piece in container["elements"]))
    rings = re.findall(r"<[@!][^>]*>", text) + [
        piece for piece in pieces if piece["type"] in ("user", "usergroup", "broadcast")]
    if params.get("link_names") or params.get("parse") == "full":
        rings += re.findall(r"@\w+", text)
    unescaped = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    return {"text": "\n".join(lines) if blocks else unescaped, "blocks": blocks, "pieces": pieces,
            "buttons": buttons, "rings": rings}


class Sending:
    def publish(self, chat, thread, seen, **fields):
        """The bot's own messages come back to it as events."""
        self.chat(chat)
        message = self.add(chat, {"user": BOT, "bot_id": "B1", **fields}, thread)
        self.post(chat=chat, id=message["ts"], thread=message.get("thread_ts"), **seen)
        return message

    def own_message(self, params):
        message = self.chat(params.get("channel")).get(params.get("ts"))
        require(message, "message_not_found")
        require(message["user"] == BOT, "cant_update_message")
        return message, next((each for each in self.messages if each["id"] == message["ts"]), {})

    def api_chat_postMessage(self, params):
        seen = shown(params)
        message = self.publish(params.get("channel"), params.get("thread_ts"), seen,
                               text=params.get("text", ""), blocks=seen["blocks"])
        return {"channel": params["channel"], "ts": message["ts"], "message": message}

    def api_chat_update(self, params):
        message, posted = self.own_message(params)
        require(len(params.get("text", "").encode()) <= 4000, "msg_too_long")
        posted.update(shown(params))
        self.control_edit(message["ts"], params["channel"], text=params.get("text", ""),
                          blocks=posted["blocks"])
        return {"channel": params["channel"], "ts": message["ts"]}

    def api_chat_delete(self, params):
        message, posted = self.own_message(params)
        self.messages[:] = [each for each in self.messages if each is not posted]
        del self.chats[params["channel"]][message["ts"]]
        self.announce(params["channel"], {
            "subtype": "message_deleted", "hidden": True, "ts": self.new_ts(),
            "deleted_ts": message["ts"], "previous_message": message})
        return {}

    def reactions(self, params):
        message = self.chat(params.get("channel")).get(params.get("timestamp"))
        require(message, "message_not_found")
        require(re.fullmatch(r"[a-z0-9_+-]+", params.get("name", "")), "invalid_name")
        return message.setdefault("reactions", []), {"name": params["name"], "users": [BOT]}

    def api_reactions_add(self, params):
        reactions, ours = self.reactions(params)
        require(ours not in reactions, "already_reacted")
        reactions.append(ours)
        return {}

    def api_reactions_remove(self, params):
        reactions, ours = self.reactions(params)
        require(ours in reactions, "no_reaction")
        reactions.remove(ours)
        return {}
