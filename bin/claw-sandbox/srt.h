/*
 * Anthropic's sandbox-runtime, which uses Seatbelt on macOS, and takes the same settings on Linux.
 * It has no mounts: it allows and denies paths. Of the network it allows two ports of the host's
 * loopback, which it takes for an HTTP and a SOCKS proxy. Ours are the proxy and the gateway.
 */
#pragma once

#include "reaper.h"
#include "sandbox.h"
#include "view.h"

/* Lets the sandbox reach a port of the host's 127.0.0.1. Returns the number that it has inside. */
int srt_pass_port(int port);

void srt_plan(struct sandbox *sandbox, struct view *view, struct launch *launch);

/* Removes the files of this start. Returns advice if the command never began; caller frees. */
char *srt_finish(int status);
