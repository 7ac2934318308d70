"""Fills a home as years of use would, with copies of what claw has written there."""

import json
import shutil
import time

from scale import write_tasks

# Ten times a year of 100 messages a day, as far as claw's quotas let it pile up.
OLD_FILES = {"seen": 15_000, "failed": 10_000, "skipped": 10_000}
WORKSPACES, PROJECTS, GUESTS, SESSIONS, TASKS, DAYS = 50, 30, 200, 200, 1000, 3650
FROM_OWNER = {"channel": "telegram", "chatId": "1001", "senderId": "1001", "message": "hello " * 50}


def write_records(directory, count, **fields):
    directory.mkdir(parents=True, exist_ok=True)
    for _ in range(count):
        name = f"{time.time_ns() // 1000 - 10**9}-1"  # older than what claw will write
        (directory / f"{name}.json").write_text(json.dumps({**FROM_OWNER, "id": name, **fields}))


def hold_messages(home, count):
    """They wait for an agent that nothing else uses, so other turns still run."""
    (home.path / "state/holds").mkdir(exist_ok=True)
    (home.path / "state/holds/openai.json").write_text(json.dumps(
        {"provider": "openai", "until": int(time.time() + 3600) * 1000, "notified": True}))
    write_records(home.path / "queue/incoming/new", count + 1, provider="openai")


def copy_workspace(home, original, names):
    for parent in home.path / "workspaces", home.path / "state/workspaces":
        for name in names:
            shutil.copytree(parent / original, parent / name, symlinks=True,
                            ignore=shutil.ignore_patterns("*.sock", "*.sample"))


def add_workspaces(home):
    guests = [str(2000 + n) for n in range(GUESTS)]
    home.run("claw", "config", "set", "channels.telegram.allow", ",".join(guests))
    home.run("claw", "workspace", "add", "--shared", "team")
    copy_workspace(home, "team", [f"guest-telegram-{guest}" for guest in guests])
    copy_workspace(home, "main", [f"w{n}" for n in range(WORKSPACES)])
    copy_workspace(home, "app", [f"p{n}" for n in range(PROJECTS)])
    for guest in guests:
        (home.path / f"state/chats/telegram+{guest}.json").write_text(json.dumps(
            {"channel": "telegram", "chatId": guest, "route": {"senderId": guest}}))


def repeat_to_size(path, size):
    text = path.read_text()
    path.write_text(text * (size // len(text)))


def age(home):
    add_workspaces(home)
    for name, count in OLD_FILES.items():
        write_records(home.path / "queue" / name, count,
                      failure={"reason": "old", "queue": "incoming"})
    for log in list((home.path / "logs").glob("*.log")):
        repeat_to_size(shutil.copy(log, log.with_suffix(".log.1")), 1_000_000)
        repeat_to_size(log, 500_000)
    repeat_to_size(home.path / "workspaces/main/history.txt", 8_000_000)
    known = next((home.path / "state/workspaces/main/known/anthropic").iterdir())
    for n in range(SESSIONS):
        shutil.copy(known, known.with_name(f"session-{n}"))
    usage = next((home.path / "state/usage").glob("2*"))
    for n in range(1, DAYS):
        day = time.strftime("%Y-%m-%d.json", time.localtime(time.time() - n * 86400))
        shutil.copy(usage, usage.with_name(day))
    write_tasks(home, TASKS)
