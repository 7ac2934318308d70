/* Reaching into a sandbox's network from the host. Only Linux can; elsewhere these fail. */
#pragma once

#include <stdbool.h>
#include <sys/socket.h>
#include <sys/types.h>

bool platform_has_network_namespaces(void);

/* Each of these returns -1 or false on failure, and sets errno. */
int platform_network_open(pid_t process); /* a descriptor for the process's network */
int platform_network_socket(int network, int family, int type); /* a socket that belongs to it */
bool platform_network_add_address(int network, const struct sockaddr *address); /* to loopback */

/* After the first call on a Unix socket, the second reads a byte and tells who wrote it. */
void platform_track_senders(int socket);
pid_t platform_read_sender(int socket);
