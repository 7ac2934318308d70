"""Runs many messages through one claw, and checks that its memory, descriptors and disk stay flat.

It uses the claw on PATH, and needs Linux's /proc.
"""

import argparse
import collections
import os
import subprocess
import time
from pathlib import Path

from rig import running_claw

MIB = 1 << 20
BATCH = 250
FILLER = " word" * 100
MEMORY_SLACK = 3 * MIB  # a sweep of seen/ lists it, and the heap keeps that size

# What may grow, and up to how many (files, bytes). seen/ overshoots its quota between sweeps.
BOUNDS = {"queue/seen": (40000, 256 * MIB),
          "queue/failed": (10000, 1024 * MIB),
          "logs": (20, 20 * MIB),
          "workspaces/main/uploads": (5001, 2048 * MIB),
          "workspaces/main/history": (2, 17 * MIB),
          "state/workspaces/main/exchanges": (1, MIB // 16),
          "state/workspaces/main/known": (2, MIB // 16),
          "state/usage": (3, MIB // 16),
          "state/tasks": (4, MIB),
          "tasks": (1, 0)}
REST = "the rest"


def disk(home):
    usage = collections.defaultdict(lambda: [0, 0])
    for path in home.rglob("*"):
        name = str(path.relative_to(home))
        area = next((area for area in BOUNDS if name.startswith(area)), REST)
        try:
            usage[area][1] += path.stat().st_size if path.is_file() else 0
            usage[area][0] += name != area
        except FileNotFoundError:
            pass
    return usage


def stages(claw):
    """{(pid, name): (bytes of memory, descriptors)}, of all but the agent."""
    def memory(pid):
        status = Path(f"/proc/{pid}/status").read_text()
        return 1024 * int(status.partition("RssAnon:")[2].split()[0])

    return {(pid, name): (memory(pid), len(os.listdir(f"/proc/{pid}/fd")))
            for pid, name in claw.family().items() if name != "claude.py"}


def send_batch(claw, first):
    """Mostly text, with uploads, failures and a task. Returns when each has had its reply."""
    expected, telegram = collections.Counter(), claw.channels[0]
    for n in range(first, first + BATCH):
        channel = claw.channels[n % 4]
        expected[channel] += 1
        if n % 16 == 0:
            with channel.fake.changed:
                channel.fake.control_file(file_id="f", text=FILLER)
                channel.fake.control_say(caption=f"#m{n}",
                                         document={"file_id": "f", "file_name": f"{n}.txt"})
        else:
            directive = "fake:error " if n % 500 == 1 else ""
            channel.say(channel.chats[n // 4 % 3], f"{directive}#m{n}{FILLER}")
    if first % 1000 == 0:
        subprocess.run(["claw", "task", "add", "--at", "+1s", "a task"], env=claw.env, check=True,
                       stdout=subprocess.DEVNULL)
        expected[telegram] += 1
    for channel in claw.channels:
        fake = channel.fake
        with fake.changed:
            assert fake.changed.wait_for(
                lambda: sum(not channel.is_preview(m) for m in fake.messages) >= expected[channel],
                300), f"{channel.name} has stalled"
            fake.calls.clear()
            fake.messages.clear()
    claw.ledger.write_text("")


def measure(claw, count):
    time.sleep(0.5)  # the last reply has arrived, but its record may not have gone yet
    running, usage = stages(claw), disk(claw.home)
    print(f"{count}: {sum(memory for memory, _ in running.values()) // 1024} KiB, "
          f"{sum(fds for _, fds in running.values())} descriptors;",
          ", ".join(f"{area} {files}/{size // 1024}K" for area, (files, size)
                    in sorted(usage.items())), flush=True)
    for area, (files, size) in BOUNDS.items():
        assert usage[area][0] <= files and usage[area][1] <= size, f"{area} is past its bound"
    return running, usage[REST]


def compare(early, late):
    (running, rest), (still_running, late_rest) = early, late
    assert running.keys() == still_running.keys(), f"a stage was restarted: {early} {late}"
    for stage, (memory, descriptors) in running.items():
        assert still_running[stage][0] <= memory + MEMORY_SLACK, f"{stage} has grown"
        # libcurl keeps up to 8 idle connections.
        assert still_running[stage][1] <= descriptors + 8, f"{stage} leaks descriptors"
    assert late_rest[0] <= rest[0] + 10, "the home has more and more files"
    assert late_rest[1] <= rest[1] + MIB // 16, "the home has grown"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=100000)
    batches = parser.parse_args().messages // BATCH
    with running_claw("queues") as claw:
        samples = []
        for batch in range(1, batches + 1):
            send_batch(claw, (batch - 1) * BATCH)
            if batch % max(batches // 10, 1) == 0:
                samples.append(measure(claw, batch * BATCH))
                compare(samples[0], samples[-1])
    print("flat")


main()
