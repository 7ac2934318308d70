"""Several channels, long queues and many tasks."""

import json
import time

import discord
import whatsapp
from rig import Home, exchange, median_ms, p99_ms, table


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
