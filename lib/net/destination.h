/* A host and a port, in one spelling, so that two of them can be compared as text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define HOST_LENGTH_MAX 253

struct destination {
	char host[HOST_LENGTH_MAX + 1]; /* a name in lower case, or an address as address.h spells it */
	int port;                       /* 0 if none was given */
};

/* Parses HOST, HOST:PORT or [IPV6]:PORT. */
bool destination_parse(struct destination *destination, const char *text);

struct url {
	char scheme[16];  /* in lower case */
	const char *user; /* NULL, or USER:PASSWORD up to the last @ before the host; borrowed */
	int user_length;
	struct destination destination; /* http and https have default ports */
	const char *path;               /* all that follows, which may be ""; borrowed */
};

bool url_parse(struct url *url, const char *text);     /* the scheme is http unless one is given */
char *percent_decode(const char *text, size_t length); /* a part of one; caller frees */

char *destination_text(const struct destination *destination); /* caller frees */

/* As url_parse, but true only for a proxy that both claw's own and libcurl can use. */
bool url_parse_proxy(struct url *url, const char *text);
