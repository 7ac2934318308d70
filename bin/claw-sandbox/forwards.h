/*
 * The ports inside a sandbox that lead to the proxy: its own, the name server's, the web's two, and
 * one for each host and port that the owner allows.
 */
#pragma once

#include "base/text/buf.h"

/* `models` are HOST:PORT, and `variables` name the owner's proxy. All three must last. */
void forwards_start(int network, int running_marker, const char *workspace, char *const models[],
                    char *const variables[]);

/* Opens and closes ports to match the workspace's rules. Before the start it does nothing. */
void forwards_update(void);
