"""Sends messages through claw while its processes are killed, its settings change or vanish, and
its platforms misbehave or go down, and then checks the promises.

It uses the claw on PATH. SEED picks the faults and the victims.
"""

import argparse
import collections
import json
import os
import random
import re
import signal
import subprocess
import time

from rig import Claw, held_back, running_claw

SEED = int(os.environ.get("SEED", 1))
TROUBLES = [{"status": 429, "retry_after": 1}, {"status": 500}, {"status": 502}, {"status": 503},
            {"reset": "before"}, {"reset": "after"}, {"reset": "before", "delay": 1}]
STALLED_AFTER = 180
SENDER_LINGERS = 3  # seconds that a stopped sender waits for a part in flight
SLACK = 4  # seconds by which a busy machine may put a cut and its post apart


class Chat:
    def __init__(self, channel):
        self.channel = channel
        self.due = []  # (name, number of parts)
        self.posts = []  # (time, text)
        self.ended = set()


class Torture:
    def __init__(self, claw, options):
        self.claw, self.options, self.dice = claw, options, random.Random(SEED)
        self.chats = {id: Chat(channel) for channel in claw.channels for id in channel.chats}
        self.cuts = collections.defaultdict(list)  # by channel: when a post may have been cut off
        self.troubles = collections.Counter()
        self.down_until = {}  # by channel; None until the next post begins the outage
        self.said = 0
        for channel in claw.channels:
            self.listen(channel)
            self.disturb(channel)

    def listen(self, channel):
        post = channel.fake.post

        def heard(**message):
            if not channel.is_preview(message):
                chat, text = self.chats[message["chat"]], held_back(self.claw.home, message["text"])
                chat.posts.append((time.time(), text))
                chat.ended.update(re.findall(r"#(m\d+)\b(?!\.)", text))
            return post(**message)

        channel.fake.post = heard

    def disturb(self, channel):
        dice = random.Random(f"{SEED} {channel.name}")

        def trouble(method):
            if method == channel.send and self.down_until.get(channel, 0) is None:
                self.down_until[channel] = time.time() + self.options.outage
                self.troubles["outage"] += 1
            if time.time() < (self.down_until.get(channel) or 0):
                return dice.choice([{"reset": "before"}, {"status": 502}])
            if dice.random() > self.options.trouble:
                return None
            fault = dice.choice(TROUBLES + [{"hang": True}] * self.options.hangs)
            hangs = "hang" in fault or "delay" in fault
            self.troubles["hang" if hangs else str(fault.get("status", "reset"))] += 1
            if method == channel.send and fault.get("reset") == "after":
                self.cuts[channel].append(time.time())
            return fault

        channel.fake.dice = trouble

    def say(self, chats):
        id, name = self.dice.choice(list(chats)), f"m{self.said}"
        chat, pages = self.chats[id], self.dice.choice([0] * 9 + [3])
        chat.due.append((name, pages))
        work = (f"pages {name} {pages} {chat.channel.limit * 2 // 3}" if pages
                else f"sleep {self.dice.choice([0, 0, 0.01])}")
        chat.channel.say(id, f"fake:{work} #{name}")
        self.said += 1

    def await_ended(self, count):
        last, deadline = 0, time.time() + STALLED_AFTER
        while (ended := sum(len(chat.ended) for chat in self.chats.values())) < count:
            if ended > last:
                last, deadline = ended, time.time() + STALLED_AFTER
            assert time.time() < deadline, "never ended: " + " ".join(
                name for chat in self.chats.values() for name, _ in chat.due
                if name not in chat.ended)
            self.claw.keep_running()
            time.sleep(0.003)

    def kill(self):
        while len(family := self.claw.family()) < 2:
            self.claw.keep_running()
        all_at_once = self.dice.random() < 0.3
        victims = list(family) if all_at_once else [self.dice.choice(list(family))]
        self.claw.signal(victims, signal.SIGKILL)
        killed = any(family[pid] == "claw-send" for pid in victims)
        stopped = self.claw.process.pid in victims or self.claw.wiring == "pipes"
        if killed or stopped:
            self.note_cut(0 if killed else SENDER_LINGERS)

    def note_cut(self, delay):
        for channel in self.claw.channels:
            self.cuts[channel].append(time.time() + delay)

    def outage(self):
        """Nothing is killed meanwhile, so that one sender has to last through all of it."""
        channel = self.dice.choice(self.claw.channels)
        self.down_until[channel] = None
        self.say(channel.chats)
        deadline = time.time() + STALLED_AFTER
        while time.time() < (self.down_until[channel] or deadline):
            self.claw.keep_running()
            time.sleep(0.05)

    def change_settings(self):
        """Another model needs another agent process."""
        self.claw.settings["models"]["anthropic"]["model"] = f"model-{self.said}"

    def break_settings(self):
        """A stage that starts now must refuse to, and the others go on."""
        self.claw.configure('{"channels": ')
        self.kill()
        time.sleep(self.dice.random() * 0.3)

    def lose_settings(self):
        """A cron tick, while claw is down and its settings are missing."""
        self.claw.signal(self.claw.family(), signal.SIGKILL)
        self.note_cut(0)
        self.note_cut(SENDER_LINGERS)  # for a sender that started too late to be killed
        self.claw.process.wait()
        while self.claw.end_stragglers():
            time.sleep(0.01)
        self.claw.configure(self.dice.choice([None, "", "{}"]))
        subprocess.run(["claw", "tick"], env=self.claw.env, capture_output=True, timeout=60)

    def upset_settings(self):
        upset = self.dice.choice([self.change_settings, self.break_settings, self.lose_settings])
        self.troubles[upset.__name__] += 1
        upset()
        self.claw.configure(json.dumps(self.claw.settings))

    def run(self):
        options = self.options
        outages = self.dice.sample(range(1, options.kills), options.outages)
        for kill in range(1, options.kills + 1):
            if kill in outages:
                self.outage()
            before = sum(len(chat.ended) for chat in self.chats.values())
            while self.said < options.messages * kill // options.kills:
                self.say(self.chats)
            # Each kill must find claw at work, and not still starting.
            self.await_ended(min(self.said, max(before + self.dice.randrange(3),
                                                self.said - options.backlog)))
            time.sleep(self.dice.random() * 0.02)  # not a wait: it picks the moment
            if self.dice.random() < options.upsets:
                self.upset_settings()
            else:
                self.kill()
            if kill % 100 == 0:
                print(f"{kill} kills, {before} of {self.said} messages ended", flush=True)
        for channel in self.claw.channels:
            channel.fake.dice = None
        self.await_ended(self.said)

    def check_chat(self, id, chat):
        """Returns how many parts were repeated, and how many messages ended in a notice."""
        texts, cuts, since = [], list(self.cuts[chat.channel]), 0
        for (at, text), (last_at, last) in zip(chat.posts, [(0, None), *chat.posts]):
            if text != last:
                texts.append(text)
                since = last_at
                continue
            cut = next((cut for cut in sorted(cuts) if since - SLACK <= cut <= at + SLACK), None)
            assert cut, f"{id}: {text[:20]} was not in flight at {last_at}, yet came again at {at}"
            cuts.remove(cut)
        notices = {name for text in texts if "```" in text or "retry" in text
                   for name in re.findall(r"#(m\d+)", text)}
        # A question about what a filter may have dropped does not wait for earlier messages.
        asked = [name for text in texts if "filter may" in text
                 for name in re.findall(r"#(m\d+)", text)]
        assert len(asked) == len(set(asked)), f"{id} was asked twice: {asked}"
        got = [mark for text in texts if "filter may" not in text
               for mark in re.findall(r"#(m[\d.]+)", text)]
        # If only the agent was killed, the notice begins with the pages that it had written.
        died = {name for text in texts if "The agent failed" in text
                for name in re.findall(r"#(m\d+)", text)}
        written = {name: sum(mark.startswith(f"{name}.") for mark in got) for name in died}
        wanted = [mark for name, pages in chat.due if name not in asked for mark in
                  [f"{name}.{page}" for page in
                   range(written.get(name, 0) if name in notices else pages)] + [name]]
        wrong = next((i for i, pair in enumerate(zip(got + [None], wanted + [None]))
                      if pair[0] != pair[1]), None)
        assert wrong is None, f"{id} got {got[wrong:wrong + 8]} for {wanted[wrong:wrong + 8]}"
        return len(chat.posts) - len(texts), len(notices)

    def check(self):
        runs = collections.Counter(json.loads(line)["text"].rpartition("#")[2]
                                   for line in self.claw.ledger.read_text().splitlines())
        assert max(runs.values()) == 1, f"ran twice: {[n for n in runs if runs[n] > 1]}"
        repeats, notices = map(sum, zip(*(self.check_chat(*item) for item in self.chats.items())))
        print(f"{self.said} messages, none lost: {len(runs)} turns, {notices} notices, "
              f"{repeats} parts repeated, amid {self.options.kills} kills and "
              f"{dict(sorted(self.troubles.items()))}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wiring", choices=[*Claw.LINES, "both"], default="queues",
                        help="with both, each restart switches to the other")
    parser.add_argument("--messages", type=int, default=10000)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--trouble", type=float, default=0.03, help="the share of calls that fail")
    parser.add_argument("--no-hangs", dest="hangs", action="store_false",
                        help="none that lasts until claw gives up")
    parser.add_argument("--upsets", type=float, default=0.1,
                        help="the share of kills at which the settings change or vanish")
    parser.add_argument("--outages", type=int, default=2)
    parser.add_argument("--outage", type=float, default=120, help="how long each lasts, in seconds")
    parser.add_argument("--backlog", type=int, default=1000, help="the most messages under way")
    options = parser.parse_args()
    with running_claw(options.wiring) as claw:
        torture = Torture(claw, options)
        torture.run()
        claw.stop()
        torture.check()


main()
