"""What the torture and the soak share: four fake platforms, and a claw that serves them all."""

import collections
import contextlib
import fcntl
import itertools
import json
import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path

import discord
import slack
import telegram
import whatsapp

FAKE_AGENT = Path(__file__).parent.parent / "fakes" / "claude.py"
Process = collections.namedtuple("Process", "pid parent group name")


class Channel:
    """A fake, and the owners who talk to it. `limit` is the size of a part."""

    def say(self, chat, text):
        with self.fake.changed:
            self.fake.control_say(text, sender=self.owners[self.chats.index(chat)])

    def await_receiver(self):
        pass

    def is_preview(self, message):
        return self.fake.is_progress(message)


class Telegram(Channel):
    name, send, limit = "telegram", "sendMessage", 4096
    owners = chats = ["1001", "1002", "1003"]

    def __init__(self):
        self.fake = telegram.Telegram().start()
        self.settings = {"bot_token": telegram.TOKEN, "api_url": self.fake.url}


class Discord(Channel):
    name, send, limit = "discord", "createMessage", 2000
    owners = [str(int(discord.OWNER) + n) for n in range(3)]
    chats = [discord.direct_chat(owner) for owner in owners]

    def __init__(self):
        self.fake = discord.Discord().start()
        self.fake.identifies_left = 10 ** 6
        self.settings = self.fake.settings()

    def await_receiver(self):
        """On its first start the bot hears nothing from before."""
        with self.fake.changed:
            self.fake.control_connected(120)


class WhatsApp(Channel):
    name, send, limit = "whatsapp", "send", 16000
    owners = ["+15550100", "+15550101", "+15550102"]
    chats = [whatsapp.jid_of(owner) for owner in owners]

    def __init__(self):
        self.fake = whatsapp.WhatsApp().start()
        self.settings = {"bridge_url": self.fake.url}


class Slack(Channel):
    name, send, limit = "slack", "chat.postMessage", 4000
    owners = ["U0001001", "U0001002", "U0001003"]
    chats = [slack.direct_chat(owner) for owner in owners]

    def __init__(self):
        self.fake = slack.Slack().start()
        self.settings = self.fake.settings()

    def say(self, chat, text):
        """Earlier events are not tried again, so most that a kill delays must come from history."""
        with self.fake.changed:
            self.fake.control_expire()
        super().say(chat, text)

    def await_receiver(self):
        with self.fake.changed:
            self.fake.control_connected(timeout=120)


def held_back(home, text):
    """A notice of a held reply quotes none of it. This adds the reply's #name to such a text."""
    if notice := re.search(r"held back.* retry ([\w-]+)", text.replace("\\", "")):
        kept = (json.loads(path.read_text()) for path in home.glob("queue/failed/*.json"))
        reply = next(record for record in kept if record.get("id") == notice[1])
        return text + " " + re.search(r"#m\d+", reply["message"])[0]
    return text


def processes():
    """All that live."""
    listing = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,pgid=,stat=,comm="],
                             capture_output=True, text=True).stdout
    return [Process(int(pid), int(parent), int(group), os.path.basename(name))
            for pid, parent, group, state, name
            in (line.split(None, 4) for line in listing.splitlines()) if state[0] != "Z"]


def is_held(directory):
    if not directory.exists():
        return False
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    finally:
        os.close(descriptor)
    return False


class Claw:
    """claw in one wiring, or in each by turns, started again as a service manager would."""

    # The receivers share one pipe, and the end of any stage ends the whole line.
    LINES = {"queues": "exec claw run",
             "pipes": """stage() { "$@"; kill 0; }
                 { stage claw-tg-recv & stage claw-dc-recv & stage claw-wa-recv &
                   stage claw-slack-recv; } |
                 stage sed -u 's/^{/{"filtered":true,/' | stage claw-run-agent | stage claw-send"""}

    def __init__(self, wiring, home):
        self.wirings = itertools.cycle(self.LINES if wiring == "both" else [wiring])
        self.home, self.wiring, self.process = home, None, None
        self.ledger = home / "ledger"
        self.channels = [Telegram(), Discord(), WhatsApp(), Slack()]
        self.settings = {
            "channels": {"enabled": [channel.name for channel in self.channels],
                         **{channel.name: {**channel.settings, "owners": channel.owners}
                            for channel in self.channels}},
            "models": {"anthropic": {"path": str(FAKE_AGENT)},
                       "env": {"FAKE_LEDGER": str(self.ledger)}},
            "sandbox": {"runtime": "none"}}
        self.configure(json.dumps(self.settings))
        self.env = {**os.environ, "CLAW_HOME": str(home)}

    def configure(self, text):
        """Replaces the settings, or with None removes them."""
        draft, path = self.home / "settings.new", self.home / "settings.json"
        draft.write_text(text or "")
        draft.replace(path)
        if text is None:
            path.unlink()

    def keep_running(self):
        if self.process and (self.process.poll() is None or self.end_stragglers()):
            return
        self.wiring = next(self.wirings)
        with open(self.home / "stderr", "a") as stderr:
            self.process = subprocess.Popen(
                ["sh", "-c", self.LINES[self.wiring]], env=self.env, stdin=subprocess.DEVNULL,
                stderr=stderr, start_new_session=True)

    def end_stragglers(self):
        """Two claws may run side by side, but then they keep no order between them."""
        left = [process.pid for process in processes() if process.group == self.process.pid]
        self.signal(left, signal.SIGTERM)
        # A supervisor's stages have groups of their own, and end by themselves once it has gone.
        return left or any(is_held(self.home / "queue" / name) for name in ("incoming", "outgoing"))

    def family(self):
        """{pid: name} of what we started and its descendants."""
        everyone, found = processes(), [self.process.pid]
        for pid in found:
            found += [process.pid for process in everyone if process.parent == pid]
        return {process.pid: process.name for process in everyone if process.pid in found}

    def signal(self, pids, number):
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)

    def stop(self):
        self.signal(self.family(), signal.SIGTERM)
        self.process.wait()


@contextlib.contextmanager
def running_claw(wiring):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        claw = Claw(wiring, Path(home))
        claw.keep_running()
        try:
            for channel in claw.channels:
                channel.await_receiver()
            yield claw
        except AssertionError:
            subprocess.run("tail -n 30 stderr logs/*.log; find queue -name '*.json' | head -n 40",
                           shell=True, cwd=home)
            raise
        finally:
            claw.stop()
