"""What claw adds to a turn in a Git project, against that repository's `git status`."""

import os
import statistics
import time

from rig import Home, children_cpu_seconds, table

FILES, FILES_A_FOLDER, RUNS = 50_000, 25, 9


def make_repository(home, desk, files):
    for number in range(files):
        folder = desk / f"d{number // 1000}" / f"e{number // FILES_A_FOLDER}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"f{number}.c").write_text(f"int f{number};\n" * 20)
    for command in ("init -q", "config user.name O", "config user.email o@example.org", "add .",
                    "-c gc.auto=0 commit -qm first", "gc -q"):
        home.run("git", "-C", desk, *command.split())


def measure(home, *argv):
    """Wall and CPU milliseconds."""
    before = children_cpu_seconds()
    wall = home.run(*argv)
    return 1000 * wall, 1000 * (children_cpu_seconds() - before)


def append(path):
    with path.open("a") as file:
        file.write("int more;\n")


def review():
    with Home() as home:
        desk, state = home.user / "big", home.path / "state" / "workspaces"
        make_repository(home, desk, FILES)
        home.env.update(CLAW_PREFIX=os.environ["BUILD"], CLAW_WORKSPACE="big")
        step = os.environ["BUILD"] + "/libexec/claw/project-turn"
        samples = {}

        def take(name, *argv):
            samples.setdefault(name, []).append(measure(home, *argv))

        def turn(name, change=None):
            before = measure(home, step, "before")
            if change:
                append(change)
            after = measure(home, step, "after")
            samples.setdefault(f"{name}: before the prompt", []).append(before)
            samples.setdefault(f"{name}: after the answer", []).append(after)

        def settle():
            """Git reads a file again for as long as it is as new as the index."""
            time.sleep(1.1)
            for _ in range(2):
                home.run(step, "before")
                home.run(step, "after")

        take("Making the checkout", "claw", "workspace", "add", "big", "--project", desk, "--allow")
        settle()
        edited = state / "big" / "checkout" / "d1" / "e40" / "f1000.c"
        for _ in range(RUNS):
            take("`git status`", "git", "-C", desk, "status")
            turn("A turn that changes nothing")
            append(desk / "d0" / "e0" / "f0.c")
            turn("Catching up, and changing a file", edited)
            turn("Changing a file again", edited)
            for command in ("diff", "undo", "apply"):
                take(f"`claw {command}`", "claw", command)
            settle()

        home.run("claw", "workspace", "rm", "--force", "big")
        home.run("claw", "workspace", "add", "here", "--project", desk, "--in-place", "--allow")
        home.env["CLAW_WORKSPACE"] = "here"
        settle()
        for _ in range(RUNS):
            take("`git status`", "git", "-C", desk, "status")
            turn("In place, changing a file", desk / "d0" / "e0" / "f0.c")

    medians = {name: [statistics.median(column) for column in zip(*runs)]
               for name, runs in samples.items()}
    wall, cpu = medians["`git status`"]
    table(f"A project of {FILES:,} files", ["", "ms", "× status", "CPU ms", "× status"],
          [(name, round(ms), ms / wall, round(used), used / cpu)
           for name, (ms, used) in medians.items()])
