/* The sandbox's network: a loopback of its own, whose only ways out are listeners.h's ports. */
#pragma once

#include "reaper.h"
#include "sandbox.h"

/* Sets own_network, and the variables that lead to the proxy. Exits if the runtime cannot. */
void network_prepare(struct sandbox *sandbox);

/*
 * Lets the sandbox reach the host and port of a model's http or https address with no grant, and
 * at that same address. Call before the launch.
 */
void network_allow_model(const char *url);

/* For srt, in place of network_plan: serves the proxy alone. Returns its port inside. */
int network_open_proxy(struct sandbox *sandbox);

/* Adds the runtime's options. A container's command must then wait: see NETWORK_WAIT. */
void network_plan(const struct sandbox *sandbox, struct launch *launch);

/* A shell line that tells the host where the container is, and waits until its ports are open. */
#define NETWORK_WAIT "echo >&3 && read -r _ <&3 || exit; exec 3>&-; "

/* Once the reaper is started: opens the ports when the network exists, and lets the command run. */
void network_start(const struct sandbox *sandbox, const struct launch *launch);
