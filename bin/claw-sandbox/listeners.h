/*
 * Ports inside the sandbox that a program on the host serves. The program starts at the first
 * connection, with the listening socket as descriptor 3, and must exit when its stdin ends. If it
 * exits earlier, the next connection starts it again.
 */
#pragma once

#include "base/text/buf.h"
#include "sandbox.h"

/*
 * Call before the launch. Returns the port on the sandbox's 127.0.0.1: `port` itself, or any free
 * one if that is the host's 127.0.0.1, which other users can reach too. It copies `argv`, and
 * `variables` (NAME=value, or NULL), which are added to ours. With `for_driver`, the program starts
 * at once, and our caller gets its warnings.
 */
int listener_add(const struct sandbox *sandbox, int port, char *const argv[],
                 char *const variables[], bool for_driver);

bool listener_has_port(int port); /* whether listener_add has returned it */

/* Starts to listen: in `network` from platform_network_open, or with -1 on the host. */
void listeners_start(int network);

/* Likewise serves a socket that is bound already, from now on. It takes `fd` over. */
struct listener *listener_open(int fd, char *const argv[], char *const variables[]);
void listener_close(struct listener *listener); /* and ends its program, with all connections */

int listen_on_loopback(int fd, int port); /* 0 for any; returns the port, or exits */
