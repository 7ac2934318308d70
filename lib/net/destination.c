#include "net/destination.h"

#include "base/text/text.h"
#include "net/address.h"

#include <stdio.h>

static bool parse_port(const char *text, int *port)
{
	size_t digits = strspn(text, TEXT_DIGITS);
	*port = digits <= 5 ? (int)strtol(text, NULL, 10) : 0;
	return !text[digits] && *port > 0 && *port <= UINT16_MAX;
}

static bool is_host_name(const char *name)
{
	const char *end = name;
	while (text_is_alnum(*end) || (*end && strchr("-_.", *end)))
		end++;
	return !*end && end > name && end - name <= HOST_LENGTH_MAX && !strchr("-.", *name) &&
	       end[-1] != '.' && !strstr(name, "..");
}

bool destination_parse(struct destination *destination, const char *text)
{
	autofree char *copy = text_lower(xstrdup(text));
	char *host = copy, *port = strrchr(copy, ':');
	if (*copy == '[') {
		char *end = strchr(++host, ']');
		if (!end || (end[1] && end[1] != ':'))
			return false;
		port = end[1] ? end + 1 : NULL;
		*end = '\0';
	} else if (port != strchr(copy, ':')) {
		port = NULL; /* a bare IPv6 address */
	}
	*destination = (struct destination){0};
	if (port)
		*port++ = '\0';
	if (text_ends(host, "."))
		host[strlen(host) - 1] = '\0';
	autofree char *address = address_parse(host);
	snprintf(destination->host, sizeof destination->host, "%s", address ? address : host);
	return (address || (host == copy && is_host_name(host))) &&
	       (!port || parse_port(port, &destination->port));
}

bool url_parse(struct url *url, const char *text)
{
	*url = (struct url){.scheme = "http"};
	size_t length = strcspn(text, ":/?#");
	if (text_starts(text + length, "://")) {
		snprintf(url->scheme, sizeof url->scheme, "%.*s", (int)length, text);
		text_lower(url->scheme);
		text += length + strlen("://");
	}
	url->path = text + strcspn(text, "/?#");
	autofree char *authority = xstrndup(text, (size_t)(url->path - text));
	const char *at = strrchr(authority, '@');
	url->user = at ? text : NULL;
	url->user_length = at ? (int)(at - authority) : 0;
	if (!destination_parse(&url->destination, at ? at + 1 : authority))
		return false;
	if (!url->destination.port && text_in(url->scheme, "http https"))
		url->destination.port = text_equal(url->scheme, "http") ? 80 : 443;
	return true;
}

bool url_parse_proxy(struct url *url, const char *text)
{
	return url_parse(url, text) && text_in(url->scheme, "http socks5 socks5h") &&
	       !strpbrk(text, TEXT_SPACE) && !strchr(url->path, '@');
}

char *destination_text(const struct destination *destination)
{
	if (!destination->port)
		return xstrdup(destination->host);
	return format(strchr(destination->host, ':') ? "[%s]:%d" : "%s:%d", destination->host,
	              destination->port);
}

char *percent_decode(const char *text, size_t length)
{
	autobuf struct buf decoded = {0};
	for (size_t i = 0; i < length; i++) {
		char byte = text[i];
		if (byte == '%' && i + 2 < length && strspn(text + i + 1, "0123456789abcdefABCDEF") > 1) {
			byte = (char)strtol((char[]){text[i + 1], text[i + 2], '\0'}, NULL, 16);
			i += 2;
		}
		buf_add(&decoded, &byte, 1);
	}
	return xstrdup(buf_text(&decoded));
}
