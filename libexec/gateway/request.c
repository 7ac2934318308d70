#include "request.h"

#include "base/text/pattern.h"
#include "base/text/text.h"

/*
 * These concern one hop only, or could make a server act on another method, host or path, or have
 * it answer in a form in which a key cannot be masked.
 */
static const char dropped_fields[] =
    "host connection keep-alive te trailer proxy-* forwarded x-forwarded-* x-original-* "
    "x-rewrite-* x-http-method* x-method-* accept-encoding range";

static int refuse(struct request *request, int status, const char *reason)
{
	request->refusal = reason;
	return status;
}

/* Whether a server could take the path for another, however it decodes it. */
static bool is_ambiguous(const char *path)
{
	autofree char *lower = text_lower(xstrdup(path));
	for (const char *c = lower; *c; c++)
		if (!text_is_alnum(*c) && !strchr("/-_.:@%", *c))
			return true;
	return strstr(lower, "..") || strstr(lower, "%2e") || strstr(lower, "%25") ||
	       strstr(lower, "%5c");
}

/* Of several that fit, the last. */
static void find_route(struct request *request, const cJSON *routes)
{
	json_each (route, routes) {
		const char *prefix = json_text(route, "prefix");
		if (!text_starts(request->head.target, prefix))
			continue;
		const char *rest = request->head.target + strlen(prefix);
		autofree char *path = xstrndup(rest, strcspn(rest, "?"));
		if (*path == '/' && !is_ambiguous(path) && text_matches(path, json_text(route, "paths"))) {
			request->route = route;
			request->rest = rest;
		}
	}
}

int request_parse(struct request *request, const cJSON *routes, const char *bytes, size_t length)
{
	const struct head *head = &request->head;
	switch (head_parse(&request->head, HEAD_REQUEST, bytes, length)) {
	case HEAD_INCOMPLETE:
		return 0;
	case HEAD_MALFORMED:
		return refuse(request, 400, "the request is not valid HTTP");
	case HEAD_TOO_LARGE:
		return refuse(request, 431, "the head is past the limit of 64 KiB or 200 fields");
	case HEAD_COMPLETE:
		break;
	}
	const char *declared = head_field(head, "content-length");
	request->body_length = declared ? strtoul(declared, NULL, 10) : 0;
	find_route(request, routes);
	if (!request->route)
		return refuse(request, 404, "only the paths of a model's API are served");
	if (!text_in(head->method, "GET POST"))
		return refuse(request, 405, "only GET and POST are served");
	if (head_field(head, "upgrade")) /* on this status, agents fall back to POST at once */
		return refuse(request, 426, "WebSockets are not served");
	if (head_field(head, "transfer-encoding"))
		return refuse(request, 411, "a body needs a Content-Length");
	if (request->body_length > BODY_BYTES_MAX)
		return refuse(request, 413, "the body is past the limit of 1 GiB");
	if (request->body_length && text_equal(head->method, "GET"))
		return refuse(request, 400, "a GET cannot have a body");
	return 200;
}

const cJSON *request_key(const struct request *request, size_t field)
{
	return cJSON_GetObjectItem(json_get(request->route, "headers"),
	                           request->head.fields[field].name);
}

char *request_origin(const struct request *request)
{
	const char *url = json_text(request->route, "url"), *host = strstr(url, "://") + 3;
	return xstrndup(url, (size_t)(host - url) + strcspn(host, "/"));
}

void request_print(const struct request *request, const char *(*key_text)(const cJSON *key),
                   struct buf *output)
{
	const struct head *head = &request->head;
	autofree char *origin = request_origin(request);
	autostrings struct strings keyed = {0};
	buf_printf(output, "%s %s%s HTTP/1.1\r\nHost: %s\r\n", head->method,
	           json_text(request->route, "url") + strlen(origin), request->rest,
	           strstr(origin, "://") + 3);
	for (size_t i = 0; i < head->count; i++) {
		autofree char *name = text_lower(xstrdup(head->fields[i].name));
		const cJSON *key = request_key(request, i);
		if (!key && !text_matches(name, dropped_fields))
			buf_printf(output, "%s: %s\r\n", head->fields[i].name, head->fields[i].value);
		/* Only once, as a server may quote a value that it finds odd. */
		if (key && !strings_have(&keyed, name)) {
			buf_printf(output, "%s: %s%s\r\n", name, json_text(key, "prefix"), key_text(key));
			strings_add(&keyed, name);
		}
	}
	buf_puts(output, "\r\n");
}
