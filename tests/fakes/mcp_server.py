"""An MCP server on stdio. Its tool `echo` returns its arguments, and `form` asks the user first."""

import json
import sys


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def call(name, arguments):
    if name == "form":
        send(id="form", method="elicitation/create", params={
            "message": "Which account?",
            "requestedSchema": {"type": "object", "properties": {"account": {"type": "string"}}}})
        while (arguments := json.loads(sys.stdin.readline())).get("id") != "form":
            pass
    return {"content": [{"type": "text", "text": json.dumps(arguments)}]}


def result(method, params):
    if method == "initialize":
        return {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}},
                "serverInfo": {"name": "fake", "version": "1"}}
    if method == "tools/list":
        return {"tools": [{"name": name, "description": name, "inputSchema": {"type": "object"}}
                          for name in ("echo", "form")]}
    return call(params["name"], params.get("arguments")) if method == "tools/call" else None


while line := sys.stdin.readline():
    request = json.loads(line)
    if "id" not in request:
        continue
    if answer := result(request["method"], request.get("params")):
        send(id=request["id"], result=answer)
    else:
        send(id=request["id"], error={"code": -32601, "message": "no such method"})
