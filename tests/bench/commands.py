"""Every subcommand and chat command, on a new state and on an old one."""

import collections
import contextlib
import json
import os
import statistics
import subprocess
import time
from pathlib import Path

from old_state import age, hold_messages
from projects import append, make_repository
from rig import Home, children_cpu_seconds, median_ms, table, until

ROUNDS, PROJECT_FILES, HELD = 3, 200, 2000
UNTIMED = {"claw ask": "waits for a person",
           "claw attach": "lasts until you leave it",
           "claw channels": "waits for a phone to link WhatsApp",
           "claw cron": "edits the user's real crontab",
           "claw run": "never ends, but `claw start` runs it",
           "claw service": "installs a real service"}

SUBCOMMANDS = [
    "help", "version", "status", "send hello", "logs", "trace", "usage", "queue list", "doctor",
    "chat", "shell true", "ssh-key", "notify hello", "inject hello", "heartbeat", "tick",
    "task add --name new --every 1h hello", "task list", "task log", "task cancel new",
    "config set timezone UTC", "config get timezone", "setup --yes --no-start",
    "pair", "pair list", "allow telegram -5", "pair revoke telegram -5",
    "mount add --allow app", "mount list", "mount rm app",
    "network allow example.org", "network list", "network deny example.org",
    "workspace add new", "workspace list", "workspace rm --force new"]
CHAT_ONLY = ["/help", "/help all", "/status", "/queue", "/tasks", "/allow telegram -6", "!true",
             "/workspace"]
IN_BOTH = ["session", "name x", "last", "steps", "btw hello", "consult anthropic hello", "compact",
           "plan off", "new", "resume", "resume x", "delete", "model", "model default", "provider",
           "approvals", "get MEMORY.md", "abort_bash", "limit", "retry unknown"]


def cpu_seconds():
    """Of all other processes and their ended children. tests/isolate hides the machine's own."""
    ticks = 0
    for pid in set(filter(str.isdigit, os.listdir("/proc"))) - {str(os.getpid())}:
        with contextlib.suppress(OSError):
            fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
            ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK") + children_cpu_seconds()


def log_end(home):
    with open(home.path / "logs/queue.log", "rb") as log:
        log.seek(max(0, os.fstat(log.fileno()).st_size - 10_000))
        return log.read()


class Stopwatch:
    """Runs commands, fails if they do, and keeps their wall and CPU seconds by name."""

    def __init__(self, home):
        self.home, self.samples = home, collections.defaultdict(list)

    def take(self, name, action):
        """Until the chat has every reply. What claw does after that counts toward the next."""
        before, began = cpu_seconds(), time.perf_counter()
        action()
        until(lambda: not any((self.home.path / "queue").glob("outgoing/telegram/*/*")))
        self.samples[name].append((time.perf_counter() - began, cpu_seconds() - before))

    def claw(self, words):
        """The doctor rightly fails on the old state, with its failed messages."""
        done = subprocess.run(["claw", *words.split()], env=self.home.env, cwd=self.home.user,
                              input="hello\n", capture_output=True, text=True)
        assert done.returncode == 0 or words == "doctor", done
        return done.stdout

    def shell(self, words):
        self.take(f"claw {words}", lambda: self.claw(words))

    def chat(self, text):
        """Some commands send a notice before their answer, so the log says when it is done."""
        def say():
            with fake.changed:
                count, said = len(fake.control_messages()), fake.control_say(text)
                fake.control_messages(count=count + 1)
            until(lambda: f"-{said['message_id']}: answered".encode() in log_end(self.home))

        fake = self.home.fake
        self.take(text, say)


def time_turns(watch, run):
    home = watch.home
    watch.claw("send hello")
    for words in IN_BOTH:
        run(words)
    endless = json.dumps({"channel": "irc", "message": "fake:until never"})
    home.run("claw-queue", "put", input=endless.encode())
    until((home.path / "state/workspaces/main/turn.json").exists)
    run("steer hello")
    run("abort")


def time_project(watch, run):
    home = watch.home
    step = ["env", "CLAW_WORKSPACE=app", f"CLAW_PREFIX={os.environ['BUILD']}",
            os.environ["BUILD"] + "/libexec/claw/project-turn"]
    for commands in ["diff", "undo", "redo", "fork other", "discard"], ["push", "apply"]:
        home.run(*step, "before")
        append(home.path / "state/workspaces/app/checkout/d0/e0/f0.c")
        home.run(*step, "after")
        for words in commands:
            run(words)
    watch.claw("workspace rm --force other")
    home.run("git", "-C", home.user / "app", "commit", "-qam", "More")
    home.run("git", "-C", home.user / "origin", "branch", "-qD", "claw/app")


def time_round(watch):
    def in_chat(words):
        watch.chat("/" + words)

    watch.shell("start")
    for words in SUBCOMMANDS:
        watch.shell(words)
    for text in CHAT_ONLY:
        watch.chat(text)
    for run in watch.shell, in_chat:
        time_turns(watch, run)
    watch.chat("/workspace app")
    time_project(watch, in_chat)
    watch.chat("/workspace main")
    watch.home.env["CLAW_WORKSPACE"] = "app"
    time_project(watch, watch.shell)
    del watch.home.env["CLAW_WORKSPACE"]
    for text in "/queue cancel 1", "/limit drop":
        watch.chat(text)
    watch.shell("restart")
    watch.chat("/restart")
    until(lambda: not (watch.home.path / "state/restart").exists())
    watch.shell("stop")
    watch.claw("start")
    watch.chat("/quit")
    watch.claw("stop")


def time_all(home, held):
    """Name: [wall ms, CPU ms]. The clock of CPU time is coarse, so that is a mean."""
    watch = Stopwatch(home)
    for _ in range(ROUNDS):
        hold_messages(home, held)
        time_round(watch)
    watch.shell("backup --force backup.tar")
    home.env["CLAW_HOME"] = str(home.user / f"restored-{held}")
    watch.shell("restore backup.tar")
    home.env["CLAW_HOME"] = str(home.path)
    return {name: [round(median_ms(wall)), round(1000 * statistics.mean(cpu))]
            for name, runs in watch.samples.items() for wall, cpu in [zip(*runs)]}


def check_coverage(home, names):
    """Fails if either help lists a command that is neither timed nor excused."""
    def listed(reader):
        menu = subprocess.check_output([os.environ["BUILD"] + "/libexec/claw/find-command", "--for",
                                        reader], env=home.env, text=True)
        return [line.split("\t")[1] for line in menu.splitlines()]

    wanted = [f"claw {name}" for name in listed("terminal")] + [f"/{n}" for n in listed("owner")]
    lacking = [name for name in wanted
               if not any(f"{its} ".startswith(f"{name} ") for its in names)]
    assert not lacking, f"not timed: {lacking}"


def commands():
    with Home(projects_dir="~") as home:
        desk = home.user / "app"
        make_repository(home, desk, PROJECT_FILES)
        home.run("git", "clone", "-q", "--bare", desk, home.user / "origin")
        home.run("git", "-C", desk, "remote", "add", "origin", home.user / "origin")
        home.run("claw", "workspace", "add", "app", "--project", desk, "--allow")
        new = time_all(home, 1)
        check_coverage(home, [*new, *UNTIMED])
        age(home)
        old = time_all(home, HELD)
    table("Commands, ms", ["", "new state", "CPU", "old state", "CPU"],
          [[f"`{name}`", *new[name], *old[name]] for name in sorted(old, key=old.get)[::-1]])
    print("\nNot timed:", "; ".join(f"`{name}` {why}" for name, why in UNTIMED.items()) + ".")
