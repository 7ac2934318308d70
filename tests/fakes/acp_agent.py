#!/usr/bin/env python3
"""The least agent that the Agent Client Protocol allows, and worse ones on request.

usage: acp_agent.py [TRAIT...]

A trait is load, delete, models (the older list of them), odd-id, no-login or version-2. Each line
that comes in is added to acp.jsonl in the working directory. The prompt's last text picks the
answer:

    ask KIND...    ask for permission, with options of those kinds, and say the outcome,
                   unless one is `quietly`
    hang           say nothing until a cancel
    tool           begin a call, and end it when the file `go` exists
    limit          complain of a rate limit on standard error, and hang
    stop REASON    say "half", and end with that stopReason
    used N         report that N tokens are in the context
    plan           send a plan
    read           call a method that the client has not offered, and say the error's code
    stream N SIZE  say one message, in N pieces of that size
    anything else  say "echo: TEXT"
"""

import json
import os
import sys
import time

TRAITS = sys.argv[1:]
SESSION = "a session:1" if "odd-id" in TRAITS else f"s{os.getpid()}"
REQUIRED = {"initialize": {"protocolVersion"}, "session/new": {"cwd", "mcpServers"},
            "session/load": {"sessionId", "cwd", "mcpServers"}, "session/delete": {"sessionId"},
            "session/prompt": {"sessionId", "prompt"}, "session/cancel": {"sessionId"},
            "session/set_model": {"sessionId", "modelId"}}
MODELS = {"currentModelId": "small", "availableModels": [
    {"modelId": "small", "name": "Small"}, {"modelId": "large", "name": "Large"}]}


class Refusal(Exception):
    pass


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def receive():
    line = sys.stdin.readline() or sys.exit()
    with open("acp.jsonl", "a") as log:
        log.write(line)
    message = json.loads(line)
    assert message["jsonrpc"] == "2.0"
    assert REQUIRED.get(message.get("method"), set()) <= set(message.get("params", {}))
    return message


def call(method, **params):
    send(id=0, method=method, params={"sessionId": SESSION, **params})
    while "method" in (reply := receive()):
        pass
    return reply


def update(name, **fields):
    send(method="session/update",
         params={"sessionId": SESSION, "update": {"sessionUpdate": name, **fields}})


def say(text):
    update("agent_message_chunk", content={"type": "text", "text": text})


def prompt(text):
    verb, *words = text.split()
    if verb == "ask":
        reply = call("session/request_permission",
                     toolCall={"toolCallId": "t", "title": "rm -r old", "kind": "execute"},
                     options=[{"optionId": f"id-{k}", "name": k, "kind": k} for k in words])
        outcome = reply["result"]["outcome"]
        if "quietly" not in words:
            say(outcome.get("optionId", outcome["outcome"]))
    elif verb in ("hang", "limit"):
        if verb == "limit":
            print("Rate limit reached. Retrying in an hour.", file=sys.stderr, flush=True)
        assert receive()["method"] == "session/cancel"
        return "cancelled"
    elif verb == "tool":
        update("tool_call", toolCallId="t", title="make", kind="execute", status="in_progress")
        while not os.path.exists("go"):
            time.sleep(0.02)
        update("tool_call_update", toolCallId="t", status="completed")
        say("made")
    elif verb == "stop":
        say("half")
        return words[0]
    elif verb == "used":
        update("usage_update", used=int(words[0]), size=1000)
    elif verb == "plan":
        update("plan", entries=[{"content": "Dig", "status": "pending", "priority": "low"}])
    elif verb == "read":
        say(str(call("fs/read_text_file", path="/etc/passwd")["error"]["code"]))
    elif verb == "stream":
        for _ in range(int(words[0])):
            say("x" * int(words[1]))
    else:
        say(f"echo: {text}")
    return "end_turn"


def serve(method, params):
    global SESSION
    opened = {"models": MODELS} if "models" in TRAITS else {}
    if method == "initialize":
        return {"protocolVersion": 2 if "version-2" in TRAITS else 1, "agentCapabilities": {
            "loadSession": "load" in TRAITS,
            "sessionCapabilities": {"delete": {} if "delete" in TRAITS else None}}}
    if "no-login" in TRAITS:
        raise Refusal(-32000, "Sign in first")
    if method == "session/new":
        return {"sessionId": SESSION, **opened}
    if method == "session/load" and "load" in TRAITS:
        if params["sessionId"] == "lost":
            raise Refusal(-32002, "Resource not found")
        SESSION = params["sessionId"]
        say("an old answer")
        return opened
    if method == "session/prompt":
        assert params["sessionId"] == SESSION
        assert all(part["type"] == "text" for part in params["prompt"])
        return {"stopReason": prompt(params["prompt"][-1]["text"])}
    if {"session/set_model": "models", "session/delete": "delete"}.get(method) in TRAITS:
        return {}
    raise Refusal(-32601, "Method not found")


while True:
    request = receive()
    try:
        if "id" in request:
            send(id=request["id"], result=serve(request["method"], request["params"]))
    except Refusal as refusal:
        send(id=request["id"], error=dict(zip(("code", "message"), refusal.args)))
