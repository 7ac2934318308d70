/* Learns from a connection's first bytes where it wants to go. */
#pragma once

#include "net/destination.h"
#include "net/head.h"

enum request_kind {
	REQUEST_CONNECT, /* asks a proxy for a tunnel */
	REQUEST_HTTP,    /* a plain request, with a whole URL or with a Host field */
	REQUEST_TLS,     /* from a client that knows no proxy: its greeting names the server */
	REQUEST_TCP,     /* came to a port that leads to one place, and is not parsed */
};

struct request {
	enum request_kind kind;
	struct destination destination;
	struct head head; /* of the first two kinds; its length is 0 otherwise */
	const char *path; /* of REQUEST_HTTP */
};

/* `request` starts as {0}. Free its head, whatever the result. */
enum head_result proxy_request_parse(struct request *request, const char *bytes, size_t length);
