"""usage: make bench [BENCH='SECTION...']. Linux only. Prints Markdown tables."""

import os
import sys

import agents
import chat
import cold
import commands
import filters
import gateway
import network
import projects
import scale

SECTIONS = {"projects": projects.review,
            "chat": chat.latency, "idle": chat.idle, "control": chat.control,
            "agents": agents.warm_against_cold, "channels": scale.channels,
            "automation": scale.automation, "extract": filters.extract,
            "format": filters.format_markdown, "commands": commands.commands,
            "drain": scale.drain, "cold": cold.start, "network": network.proxy,
            "gateway": gateway.gateway}

os.environ["BUILD"] = os.path.abspath(sys.argv[1])
os.environ["PATH"] = os.environ["BUILD"] + "/bin:" + os.environ["PATH"]
for name in sys.argv[2:] or SECTIONS:
    SECTIONS[name]()
