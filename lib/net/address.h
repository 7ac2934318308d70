/*
 * IP addresses. Each is text in the one spelling of inet_ntop(3), and an IPv4 address that is
 * mapped into IPv6 is given as IPv4.
 */
#pragma once

#include "base/text/buf.h"

#include <sys/socket.h>

char *address_parse(const char *text); /* any spelling, such as 0x7f.1; or NULL. Caller frees. */

/* Adds the host's addresses, in the order to try them. Returns NULL, or why there are none. */
const char *address_resolve(const char *host, struct strings *addresses);

bool address_in_range(const char *address, const char *range); /* such as 10.0.0.0/8 */
bool address_is_loopback(const char *address);

/* Whether it is on the Internet: not private, link-local, a cloud's metadata or such. */
bool address_is_public(const char *address);

/* Whether it is this machine's, or in the subnet of one of its interfaces, or nobody can tell. */
bool address_is_nearby(const char *address);

/* Fills in a socket address, and returns its length. */
socklen_t address_for_socket(const char *address, int port, struct sockaddr_storage *result);
