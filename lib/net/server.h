/* A server that gives each connection a process of its own, which may therefore block. */
#pragma once

#include <stdbool.h>

#define SERVER_CONNECTIONS_MAX 256

/*
 * Accepts from the loop, and calls `serve` in a child with a blocking socket. Past the limit it
 * closes a connection at once. The children end with us.
 */
void server_start(int listener, void (*serve)(int client));

/* Whether `fd`, a socket that is not yet bound or -1, now listens there. Sets errno if not. */
bool server_listen(int fd, const char *address, int port);
