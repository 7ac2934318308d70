"""Spoils each file-system call of each stage in turn, and then checks the promises.

It uses the claw on PATH. SEED picks the sample.
"""

import argparse
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ordering
import telegram
from rig import held_back

STAGES = ["claw-tg-recv", "claw-run-agent", "claw-send"]
NEED_ROOM = {"create", "write", "sync", "mkdir", "link", "rename"}
EX_CONFIG = 78
PATIENCE = 90

# A record that a filter changes is copied, and one that it leaves alone is moved: try both.
FILTER = ["sed", "-u", 's/^{/{"filtered":true,/']
AGENT = r"""name=$(sed -n 's/.*#\(m[0-9]*\).*/\1/p'); echo "agent turn ok $name" >>TRACE
for part in 1 2 3; do printf '#%s.%s %0150d\n\n' "$name" "$part" 0; done"""


class Platform(telegram.Telegram):
    """Adds what it is told to the trace."""

    def __init__(self, trace):
        super().__init__()
        self.trace = trace

    def note(self, event):
        with open(self.trace, "a") as trace:
            trace.write(f"telegram {event} ok\n")

    def api_getUpdates(self, params):
        if self.updates and int(params.get("offset", 0)) > self.updates[0]["update_id"]:
            self.note("acknowledge")
        return super().api_getUpdates(params)

    def post(self, **message):
        self.note("post")
        return super().post(**message)


def answer(name):
    return [f"{name}.{part}" for part in (1, 2, 3)]


def text_story(life):
    """A first message to a new home. Each story returns the parts that each message is due."""
    life.fake.control_say("#m1")
    return {"m1": answer("m1")}


def file_story(life):
    """A message that is held while its file is fetched."""
    life.fake.control_file(file_id="f", text="the contents")
    life.fake.control_say(caption="#m1", document={"file_id": "f", "file_name": "a.txt"})
    return {"m1": answer("m1")}


def crash_story(life):
    """What a crash has left in each place where a record can be."""
    def leave(place, name, **fields):
        path = life.home / "queue" / place / f"{name}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"id": name, "channel": "telegram", "chatId": "1001",
                                    "senderId": "1001", "message": f"#{name}", **fields}) + "\n")

    leave("spool/send-in.1/cur", "m1", delivery={"sent": 1, "parts": [{"text": "#m1.2"},
                                                                      {"text": "#m1.3"}]})
    leave("outgoing/telegram/new", "m2", message="#m2.1")
    leave("spool/run-out.1/new", "m3", message="#m3.1")
    leave("spool/run-in.1/cur", "m4")
    leave("incoming/new", "m5")
    leave("spool/telegram-out.1/new", "m6")
    leave("held/telegram/new", "m7", bundle="m7")
    for spool in "run-out.1", "telegram-out.1":
        (life.home / "queue/spool" / spool / "direct").touch()
    leave("spool/telegram-out.2/new", "m8")  # these two went into a filter
    leave("spool/run-out.2/new", "m9", message="#m9.1")
    return {"m1": ["m1.2", "m1.3"], "m2": ["m2.1"], "m3": ["m3.1"],
            **{name: [name] for name in ("m4", "m8", "m9")},
            **{name: answer(name) for name in ("m5", "m6", "m7")}}


STORIES = {"text": text_story, "file": file_story, "crash": crash_story}


class Life:
    """One story in one wiring, with at most one fault: (program, N, how)."""

    def __init__(self, shim, story, wiring, fault=()):
        self.story, self.wiring, self.fault = story, wiring, fault
        self.scratch = Path(tempfile.mkdtemp()).resolve()
        self.home, self.trace, self.fired = (self.scratch / n for n in ("home", "trace", "fired"))
        self.home.mkdir()
        self.trace.touch()
        self.fake = Platform(self.trace).start()
        self.running, self.deaths = {}, 0
        self.env = {**os.environ, "CLAW_HOME": str(self.home), "LD_PRELOAD": shim,
                    "ASAN_OPTIONS": "verify_asan_link_order=0:abort_on_error=1",
                    "SHIM_TRACE": str(self.trace), "SHIM_FIRED": str(self.fired),
                    "SHIM_FAULT": " ".join(map(str, fault))}
        (self.home / "settings.json").write_text(json.dumps({
            "channels": {"telegram": {"bot_token": telegram.TOKEN, "api_url": self.fake.url,
                                      "owners": [1001], "chunk_limit": 250}},
            "models": {"provider": "command",
                       "command": {"run": AGENT.replace("TRACE", str(self.trace))}},
            "sandbox": {"runtime": "none"}}))

    def spawn(self, argv, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL):
        with open(self.scratch / "stderr", "a") as stderr:
            process = self.running[argv[0]] = subprocess.Popen(
                argv, env=self.env if argv[0] in STAGES else None, stdin=stdin, stdout=stdout,
                stderr=stderr)
        if stdin != subprocess.DEVNULL:
            stdin.close()
        return process.stdout

    def keep_running(self):
        """As claw run does for a stage, or a service manager for a pipeline."""
        for name, process in list(self.running.items()):
            if process.poll() is not None:
                del self.running[name]
                self.deaths += 1
                assert process.returncode != EX_CONFIG, f"{name} blamed its settings"
                assert -process.returncode not in (signal.SIGSEGV, signal.SIGABRT), \
                    f"{name} crashed"
                if name == FILTER[0] and STAGES[0] in self.running:
                    self.running[STAGES[0]].terminate()
        if self.wiring == "queues":
            for name in set(STAGES) - set(self.running):
                self.spawn([name, "-q"])
        elif not self.running:
            pipe = subprocess.DEVNULL
            for argv in STAGES[:1], FILTER, STAGES[1:2]:
                pipe = self.spawn(argv, pipe, subprocess.PIPE)
            self.spawn(STAGES[2:], pipe)
        elif STAGES[1] not in self.running and FILTER[0] in self.running:
            self.running[FILTER[0]].terminate()  # sed would not notice until its next line

    def parts(self):
        return [part for message in self.fake.messages if not self.fake.is_progress(message)
                for part in re.findall(r"#(m[\d.]+)", held_back(self.home, message["text"]))]

    def unfinished(self):
        """An offer that its taker could not remove is only a spare copy, and is skipped later."""
        return [f"{top}/{name}" for top, _, names in os.walk(self.home / "queue") for name in names
                if top.endswith(("/new", "/cur")) and "-out." not in top]

    def settle(self, due):
        deadline = time.time() + PATIENCE
        while True:
            self.keep_running()
            parts = self.parts()
            missing = [name for name in due if name not in parts and due[name][-1] not in parts]
            if not (left := missing or self.fake.updates or self.unfinished()):
                return
            assert time.time() < deadline, f"still waiting for {left}"
            time.sleep(0.05)

    def check(self, due):
        trace, parts = self.trace.read_text().splitlines(), self.parts()
        program, _, how = self.fault or (None, None, None)
        sender_hindered = program == "claw-send" or self.deaths
        ordering.check(trace, sender_hindered)
        turns = [line.split()[-1] for line in trace if line.startswith("agent turn")]
        assert len(turns) == len(set(turns)) and "m4" not in turns, f"ran twice: {turns}"
        assert "m8" not in turns, "ran what a filter may have dropped"
        parts.sort(key=lambda part: part == "m9")  # its notice may come before a repeated part
        distinct = [part for i, part in enumerate(parts) if part not in parts[i - 1:i]]
        assert len(parts) - len(distinct) <= bool(self.deaths), f"repeats: {parts}"
        for name, wanted in due.items():
            got = [part for part in distinct if part.partition(".")[0] == name]
            assert got == wanted or self.fault and got == [name], f"{name} got {got}"
            assert got != [name] or self.kept(name) or program == "claw-run-agent", \
                f"{name} is not kept for /retry"
        return trace

    def kept(self, name):
        return any(f"#{name}" in path.read_text() for path in self.home.glob("queue/failed/*.json"))

    def live(self):
        """Returns the trace, or raises an AssertionError that tells the whole story."""
        try:
            with self.fake.changed:
                due = STORIES[self.story](self)
            self.settle(due)
            self.stop()
            return self.check(due)
        except AssertionError as error:
            at = self.fired.read_text() if self.fired.exists() else "no call"
            raise AssertionError(f"{self.story} {self.wiring} {self.fault} at {at}: {error}\n"
                                 + (self.scratch / "stderr").read_text()[-600:]) from None
        finally:
            self.stop()
            self.fake.stop()
            shutil.rmtree(self.scratch, ignore_errors=True)

    def stop(self):
        while self.running:
            process = self.running.popitem()[1]
            process.kill()
            process.wait()


def faults_in(trace, pattern):
    for program in STAGES:
        calls = [line.split() for line in trace if line.startswith(program + " ")]
        assert {"create", "write", "sync", "rename"} <= {call[1] for call in calls}, "not traced"
        for n, (_, call, _, path, *_) in enumerate(calls, 1):
            apt = {"die": True, "eio": True, "full": call in NEED_ROOM, "short": call == "write"}
            yield from ((program, n, how) for how in apt
                        if apt[how] and re.search(pattern, f"{program} {how} {call} {path}"))


def build_shim(directory):
    shim = f"{directory}/shim.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", "-o", shim,
                    Path(__file__).with_name("shim.c"), "-ldl"], check=True)
    return shim


def sweep(options, shim):
    cases = [(story, wiring, fault) for story in options.story or STORIES
             for wiring in options.wiring or ["queues", "pipes"]
             for fault in faults_in(Life(shim, story, wiring).live(), options.only)]
    random.Random(int(os.environ.get("SEED", 1))).shuffle(cases)
    chosen = cases[:options.sample]
    print(f"trying {len(chosen)} of {len(cases)} faults", flush=True)

    def survives(case):
        try:
            return bool(Life(shim, *case).live())
        except AssertionError as error:
            print(error, flush=True)
            return False

    survived = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        for tried, kept in enumerate(pool.map(survives, chosen), 1):
            survived += kept
            if tried % 500 == 0 or tried == len(chosen):
                print(f"{survived} of {tried} kept the promises", flush=True)
    return 0 < survived == len(chosen)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--story", choices=STORIES, action="append")
    parser.add_argument("--wiring", choices=["queues", "pipes"], action="append")
    parser.add_argument("--only", default="", help="a pattern for 'PROGRAM HOW CALL PATH'")
    parser.add_argument("--sample", type=int, help="so many faults, and not all")
    parser.add_argument("--jobs", type=int, default=8)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not sweep(parser.parse_args(), build_shim(scratch)))


main()
