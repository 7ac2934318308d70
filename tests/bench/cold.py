"""What claw adds to an agent's cold start, with projects and mounts of several sizes."""

import contextlib

from projects import FILES, make_repository
from rig import Home, median_ms, table

RUNS, REPOSITORIES = 25, 240
BARE = "bwrap --unshare-all --ro-bind / / --dev /dev --proc /proc true".split()


def start():
    with contextlib.ExitStack() as stack:
        home = stack.enter_context(Home())
        big, many = home.user / "big", home.user / "many"
        make_repository(home, big, FILES)
        for number in range(REPOSITORIES):
            home.run("git", "init", "-q", many / f"r{number}")
        home.run("claw", "workspace", "add", "project", "--project", big)
        mounts = {"read": [big], "written": ["--write", many]}
        for name, arguments in mounts.items():
            home.run("claw", "workspace", "add", name)
            home.run("claw", "mount", "add", "-w", name, *arguments)

        commands = {"bubblewrap alone": BARE} | {
            label: ["claw-sandbox", "-w", workspace, "true"] for label, workspace in [
                ("a plain workspace", "main"), (f"a project of {FILES:,} files", "project"),
                (f"a mount of {FILES:,} files", "read"),
                (f"a writable mount of {REPOSITORIES} repositories", "written")]}
        times = [[home.run(*argv) for argv in commands.values()] for _ in range(RUNS)]
    medians = [median_ms(samples) for samples in zip(*times)]
    table("A sandbox's start and end", ["", "ms", "added, ms"],
          [[label, ms, ms - medians[0]] for label, ms in zip(commands, medians)])
