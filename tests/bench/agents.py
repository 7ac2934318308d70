"""Each real CLI, warm through claw, against started for each message as TinyClaw does."""

import json
import os
import subprocess
import time

from rig import TESTS, TOOLS, Home, median_ms, table

TURNS = 15
CODEX_CONFIG = """model_provider = "stub"
model_providers.stub = {{name = "stub", base_url = "{url}/v1", env_key = "STUB_KEY"}}
analytics.enabled = false
features.plugins = false
"""
# Provider: the program, its arguments for a first message, and for each one after it.
ONE_SHOT = {
    "anthropic": ("claude", "-p", "-c -p"),
    "openai": ("codex", "exec --json --skip-git-repo-check -",
               "exec --json --skip-git-repo-check resume --last -"),
    "pi": ("pi", "--mode json --session-id bench", "--mode json --session-id bench"),
}


def point_at(home, url):
    for path, text in {".codex/config.toml": CODEX_CONFIG.format(url=url),
                       ".pi/agent/models.json": json.dumps(
                           {"providers": {"anthropic": {"baseUrl": url}}})}.items():
        (home.user / path).parent.mkdir(parents=True)
        (home.user / path).write_text(text)


def started_each_time(home, variables, program, first, later):
    def once(arguments):
        began = time.perf_counter()
        subprocess.run([TOOLS / program, *arguments.split()], input=b"hello", cwd=home.user,
                       env={**home.env, **variables}, capture_output=True, check=True)
        return time.perf_counter() - began

    once(first)
    return median_ms([once(later) for _ in range(TURNS // 3)])


def through_driver_alone(home, provider):
    """What is left of a warm turn without the queues, the runner and the chat."""
    program = f"{os.environ['BUILD']}/libexec/claw/drivers/{provider}/driver"
    with subprocess.Popen([program], text=True,
                          env=home.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as driver:
        prompt = {"type": "prompt", "text": "hello", "approvals": "never"}

        def turn():
            time.sleep(0.05)
            began = time.perf_counter()
            print(json.dumps(prompt), file=driver.stdin, flush=True)
            while (event := json.loads(driver.stdout.readline()))["type"] != "done":
                if event["type"] == "session":
                    prompt["session"] = event["id"]
            return time.perf_counter() - began

        took = median_ms([turn() for _ in range(TURNS)][1:])
        driver.stdin.close()
        driver.stdout.read()
    return took


def warm_against_cold():
    rows = []
    with subprocess.Popen(["python3", TESTS / "fakes/model_stub.py"], text=True,
                          stdout=subprocess.PIPE) as stub:
        url = "http://127.0.0.1:" + stub.stdout.readline().strip()
        variables = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy", "STUB_KEY": "dummy",
                     "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "PI_OFFLINE": "1"}
        for provider, (program, *arguments) in ONE_SHOT.items():
            models = {"provider": provider, "env": variables,
                      provider: {"path": str(TOOLS / program)}}
            with Home(models=models) as home:
                point_at(home, url)
                cold = started_each_time(home, variables, program, *arguments)
                alone = through_driver_alone(home, provider)
                home.start("claw", "run")
                warm = median_ms([time.sleep(0.05) or home.exchange("hello")
                                  for _ in range(TURNS)][1:])
                rows.append([program, cold, warm, cold / warm, alone])
        stub.terminate()
    table("A turn of a real agent against the model stub, ms",
          ["", "started each time", "warm, Telegram to Telegram", "ratio", "warm, driver alone"],
          rows)
