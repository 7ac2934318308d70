"""What the benchmarks share: a claw in a scratch home, and ways to measure processes."""

import json
import os
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import telegram

TESTS = Path(__file__).resolve().parent.parent
FAKE_AGENT = TESTS / "fakes" / "claude.py"
TOOLS = TESTS / "tools" / "node_modules" / ".bin"


def merged(base, changes):
    both = {key: merged(base[key], value) for key, value in changes.items()
            if isinstance(base.get(key), dict)}
    return {**base, **changes, **both}


class Home:
    """A scratch $CLAW_HOME with default settings, but for a fake Telegram and the fake agent."""

    def __init__(self, parent=None, **settings):
        self.scratch = tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True)
        self.user = Path(self.scratch.name)
        self.path = self.user / ".claw"
        self.path.mkdir()
        self.fake = telegram.Telegram().start()
        self.env = {**os.environ, "HOME": str(self.user), "CLAW_HOME": str(self.path)}
        self.processes = []
        (self.path / "settings.json").write_text(json.dumps(merged({
            "channels": {"telegram": {"bot_token": telegram.TOKEN, "api_url": self.fake.url,
                                      "owners": ["1001"]}},
            "models": {"anthropic": {"path": str(FAKE_AGENT)}}}, settings)))

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()
        self.scratch.cleanup()

    def spawn(self, *argv):
        self.processes.append(subprocess.Popen(argv, env=self.env, stdin=subprocess.DEVNULL))
        return self.processes[-1]

    def start(self, *argv):
        """Returns the seconds until its first poll."""
        with self.fake.changed:
            before, began = len(self.fake.control_calls("getUpdates")), time.time()
            self.spawn(*argv)
            return self.fake.control_calls("getUpdates", before + 1)[before]["at"] - began

    def stop(self):
        while self.processes:
            process = self.processes.pop()
            everyone = family(process.pid)
            pipeline = process.args[0] == "sh"
            for pid in children(process.pid) if pipeline else [process.pid]:
                os.kill(pid, 15)
            process.wait()
            until(lambda: not any(os.path.exists(f"/proc/{pid}") for pid in everyone))

    def run(self, *argv, input=b""):
        """Returns the seconds that it took."""
        began = time.perf_counter()
        subprocess.run(argv, env=self.env, input=input, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - began

    def exchange(self, *texts, replies=None):
        return exchange(self.fake, *texts, replies=replies)


def exchange(fake, *texts, replies=None):
    """The seconds from saying the texts to the last reply."""
    with fake.changed:
        wanted, began = len(fake.control_messages()) + (replies or len(texts)), time.time()
        for text in texts:
            fake.control_say(text)
        posted = fake.control_messages(count=wanted)
        assert "Send /retry" not in posted[-1]["text"], posted[-1]["text"]
        return posted[wanted - 1]["at"] - began


def until(condition):
    deadline = time.time() + 120
    while not condition():
        assert time.time() < deadline, "timed out"
        time.sleep(0.002)


def children(pid):
    return [int(child) for task in Path(f"/proc/{pid}/task").glob("*/children")
            for child in task.read_text().split()]


def family(pid):
    return [pid, *(member for child in children(pid) for member in family(child))]


def is_agent(pid):
    return Path(f"/proc/{pid}/cmdline").read_bytes().startswith(b"/usr/bin/python3\0-S")


def total(paths, *keys):
    return sum(int(line.split()[1]) for path in paths for line in path.read_text().splitlines()
               if line.startswith(keys))


def memory_mib(pid):
    """Private (anonymous) memory and PSS, of all processes but the agent."""
    paths = [Path(f"/proc/{member}/smaps_rollup") for member in family(pid) if not is_agent(member)]
    return total(paths, "Pss_Anon:") / 1024, total(paths, "Pss:") / 1024


def context_switches(pid):
    return total([status for member in family(pid)
                  for status in Path(f"/proc/{member}/task").glob("*/status")],
                 "voluntary_ctxt", "nonvoluntary_ctxt")


def children_cpu_seconds():
    """Of every descendant that was waited for."""
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def median_ms(samples):
    return 1000 * statistics.median(samples)


def p99_ms(samples):
    return 1000 * statistics.quantiles(samples, n=100)[98]


def table(title, header, rows):
    def line(cells):
        return "| " + " | ".join(f"{c:.2f}" if isinstance(c, float) else str(c)
                                 for c in cells) + " |"

    print(f"\n### {title}\n", line(header), line(["---"] * len(header)), *map(line, rows),
          sep="\n", flush=True)
