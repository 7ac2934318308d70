"""claw against a bot that writes nothing to disk, over the same fake and the same agent."""

import contextlib
import json
import shutil
import time

import discord
import telegram
from rig import (FAKE_AGENT, TESTS, Home, context_switches, median_ms, memory_mib, p99_ms, table,
                 until)

ROUNDS, MESSAGES_A_ROUND, BURST = 10, 50, 100
PAUSE = 0.005  # so that each message finds a poll waiting


def contestants(stack):
    """Name: (home, command line). On tmpfs a sync costs nothing, which shows the syncs' share."""
    homes = [stack.enter_context(Home()) for _ in range(4)]
    return {
        "floor": (homes[0], ["python3", TESTS / "bench/floor.py", homes[0].fake.url,
                             telegram.TOKEN]),
        "grammY": (homes[1], ["node", TESTS / "bench/baseline.mjs", homes[1].fake.url,
                              telegram.TOKEN, FAKE_AGENT]),
        "claw run": (homes[2], ["claw", "run"]),
        "pipeline": (homes[3], ["sh", "-c", "claw-tg-recv | claw-run-agent | claw-send"]),
        "claw run, on tmpfs": (stack.enter_context(Home("/dev/shm")), ["claw", "run"]),
    }


def latency():
    with contextlib.ExitStack() as stack:
        field = contestants(stack)
        singles, bursts = ({name: [] for name in field} for _ in range(2))
        for home, argv in field.values():
            home.start(*argv)
            for _ in range(200):  # for Node's compiler
                home.exchange("warm up")
        for _ in range(ROUNDS):  # in turns, so that the machine's moods fall on all alike
            for name, (home, _) in field.items():
                for _ in range(MESSAGES_A_ROUND):
                    time.sleep(PAUSE)
                    singles[name].append(home.exchange("hello"))
                time.sleep(PAUSE)
                bursts[name].append(home.exchange(*["hello"] * BURST))

    figures = {name: [median_ms(singles[name]), p99_ms(singles[name]), median_ms(bursts[name])]
               for name in field}
    table("Message to reply, ms",
          ["", "p50", "p99", f"{BURST} at once", "p50 / grammY", "p99 / grammY", "burst / grammY"],
          [[name, *own, *(a / b for a, b in zip(own, figures["grammY"]))]
           for name, own in figures.items()])
    share = 1 - figures["claw run, on tmpfs"][0] / figures["claw run"][0]
    print(f"\nThe disk and its syncs are {share:.0%} of claw run's p50.")


def idle():
    """A short models.idle_timeout brings on the state that claw reaches by itself in time."""
    rows = []
    soon = {"idle_timeout": 3}
    with contextlib.ExitStack() as stack:
        both = Home(models=soon, channels={"discord": discord.Discord().start().settings()})
        field = {"grammY": contestants(stack)["grammY"],
                 "claw run": (stack.enter_context(Home(models=soon)), ["claw", "run"]),
                 "claw run, with Discord": (stack.enter_context(both), ["claw", "run"])}
        # Alone, or they would share their libraries' pages.
        for name, (home, argv) in field.items():
            starts = []
            for _ in range(9):
                home.stop()
                shutil.rmtree(home.path / "state", ignore_errors=True)  # and Discord's back-off
                starts.append(home.start(*argv))
            pid = home.processes[0].pid
            home.exchange("hello")
            time.sleep(1)
            talking = memory_mib(pid)
            time.sleep(10)
            before = context_switches(pid)
            time.sleep(20)
            rows.append([name, median_ms(starts), *memory_mib(pid), *talking,
                         context_switches(pid) - before])
            home.stop()
    table("Start and idle", ["", "start to first poll, ms", "idle: private MiB", "PSS",
                             "in a conversation: private MiB", "PSS", "context switches in 20 s"],
          rows)
    first_message()


def first_message():
    """The agent is started for each message in both homes, but only in one do the stages sleep."""
    with Home(models={"idle_timeout": 0}) as awake, Home(models={"idle_timeout": 1}) as asleep:
        homes = {"awake": awake, "asleep": asleep}
        times = {(name, text): [] for name in homes for text in ("hello", "/queue")}
        for home in homes.values():
            home.start("claw", "run")
        for _ in range(9):
            for (name, text), samples in times.items():
                time.sleep(1.5)
                samples.append(homes[name].exchange(text))
    table("The first message after idleness, ms", ["stages", "a turn", "a command"],
          [[name, median_ms(times[name, "hello"]), median_ms(times[name, "/queue"])]
           for name in homes])


def control():
    times = {"/status": [], "/abort": []}
    with Home() as home:
        home.start("claw", "run")
        slow = json.dumps({"channel": "irc", "message": "fake:until never"}) + "\n"
        home.run("claw-queue", "put", input=slow.encode() * 1020)
        for _ in range(9):
            until((home.path / "state/workspaces/main/turn.json").exists)
            time.sleep(0.3)
            for command, samples in times.items():
                samples.append(home.exchange(command))
    table("With 1,000 messages waiting", ["", "ms"],
          [[command, median_ms(samples)] for command, samples in times.items()])
