"""Large inputs, long queues and a large state."""

import json
import subprocess
import time

import discord
import whatsapp
from rig import Home, exchange, median_ms, p99_ms, table, until

# Ten times a year of 100 messages a day, as far as claw's quotas let it pile up.
OLD_STATE = {"queue/seen": 15_000, "queue/failed": 10_000, "queue/skipped": 10_000}
TASKS, DAYS = 1000, 3650
SUBCOMMANDS = ["help", "status", "logs", "trace", "queue list", "doctor", "send hello", "session",
               "resume", "last", "model", "usage", "task list", "tick", "pair list",
               "workspace list", "mount list", "config get timezone", "notify hello",
               "inject hello"]
CHAT_COMMANDS = ["/status", "/help", "/session", "/resume", "/last", "/new", "/provider", "/tasks",
                 "/retry", "!true"]


def channels():
    others = {"discord": discord.Discord().start(), "whatsapp": whatsapp.WhatsApp().start()}
    with Home(channels={"discord": others["discord"].settings(), "whatsapp": {
            "bridge_url": others["whatsapp"].url, "owners": [whatsapp.OWNER]}}) as home:
        home.start("claw", "run")
        with others["discord"].changed:
            others["discord"].control_connected()
        rows = []
        for name, fake in {"telegram": home.fake, **others}.items():
            samples = [time.sleep(0.005) or exchange(fake, "hello") for _ in range(220)][20:]
            rows.append([name, median_ms(samples), p99_ms(samples)])
    table("Message to reply with all three on, ms", ["", "p50", "p99"], rows)


def drain():
    rows = []
    for count in 1000, 100_000:
        with Home() as home:
            waiting = home.path / "queue/incoming/new"
            waiting.mkdir(parents=True)
            for n in range(count):
                (waiting / f"{n:06}.json").write_text('{"channel":"telegram","message":"hello"}')
            began = time.time()
            home.start("claw", "run")
            with home.fake.changed:
                home.fake.changed.wait_for(lambda: len(home.fake.messages) >= count)
            rows.append([count, 1000 * (time.time() - began) / count])
    table("Draining a queue", ["messages", "ms each"], rows)


def write_tasks(home, count):
    since = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    for n in range(count):
        (home.path / f"tasks/t{n}.json").write_text(json.dumps(
            {"prompt": "hello", "cron": f"{n % 60} 9 {n % 28 + 1} {n % 12 + 1} *", "since": since}))


def automation():
    with Home() as home:
        home.start("claw", "run")
        home.exchange("warm up")
        samples = []
        for n in range(30):
            with home.fake.changed:
                wanted, began = len(home.fake.control_messages()) + 1, time.time()
                (home.path / f"inject/{n}.txt").write_text("hello")
                samples.append(home.fake.control_messages(count=wanted)[-1]["at"] - began)
        home.stop()
        write_tasks(home, 10_000)
        ticks = [home.run("claw-tick", "-q") for _ in range(5)]
    table("Automation", ["", "ms"], [["an injected file to its answer", median_ms(samples)],
                                     ["a tick over 10,000 tasks", median_ms(ticks)]])


def age(home):
    record = json.dumps({"channel": "irc", "message": "hello " * 50,
                         "failure": {"reason": "old", "queue": "incoming"}})
    for directory, count in OLD_STATE.items():
        (home.path / directory).mkdir(parents=True, exist_ok=True)
        for n in range(count):
            (home.path / directory / f"{n:016}-1.json").write_text(record)
    for log in (home.path / "logs").glob("*.log"):
        for path in log, log.with_suffix(".log.1"):
            path.write_text("2027-01-01T00:00:00.000Z info claw: old: received\n" * 19_000)
    known = next((home.path / "state/workspaces/main/known/anthropic").iterdir())
    usage = next((home.path / "state/usage").glob("2*"))
    for n in range(200):
        known.with_name(f"session-{n}").write_bytes(known.read_bytes())
    for n in range(1, DAYS):
        day = time.strftime("%Y-%m-%d.json", time.localtime(time.time() - n * 86400))
        usage.with_name(day).write_bytes(usage.read_bytes())
    write_tasks(home, TASKS)


def time_commands(home):
    def subcommand(words):
        began = time.perf_counter()
        subprocess.run(["claw", *words.split()], env=home.env, capture_output=True)
        took = time.perf_counter() - began
        until(lambda: not any((home.path / "queue").glob("[io]*/**/*.json")))
        return took

    home.start("claw", "run")
    home.exchange("warm up")
    times = {f"claw {words}": median_ms([subcommand(words) for _ in range(5)])
             for words in SUBCOMMANDS}
    for text in CHAT_COMMANDS:
        times[text] = median_ms([time.sleep(0.05) or home.exchange(text) for _ in range(5)])
    home.stop()
    return times


def commands():
    with Home() as home:
        small = time_commands(home)
        age(home)
        large = time_commands(home)
    table("Commands, ms", ["", "new state", "old state"],
          [[f"`{name}`", small[name], large[name]] for name in sorted(large, key=large.get)[::-1]])
