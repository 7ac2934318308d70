/* HTTP calls through libcurl, driven by the event loop. Connections are reused between calls. */
#pragma once

#include "base/process/loop.h"
#include "base/text/buf.h"
#include "base/text/json.h"

#include <sys/types.h>

/* One part of a multipart form: a `text`, or the file at `path`. */
struct http_field {
	const char *name, *text, *path, *file_name, *type;
};

/* Nothing in it needs to outlive http_start. */
struct http_request {
	const char *url;
	const char *method;         /* GET, or POST if there is a body, unless given */
	const char *const *headers; /* "Name: value", ending with NULL */
	const cJSON *json;          /* a body */
	const cJSON *fields; /* or this object, URL-encoded; a member that is no string goes as JSON */
	const struct http_field *form; /* or this, ending with a NULL name */
	const char *unix_socket;
	long long timeout; /* for the whole call; 0 for the default of 30 seconds */
	size_t limit;      /* on the response; 0 for the default of 16 MiB */
	int save_to;       /* if not 0, a 2xx body goes to this descriptor */
};

struct http_response {
	long status;            /* 0 if no whole response came */
	const char *error;      /* why not; it never holds the URL */
	const char *error_kind; /* fixed words, where `error` may quote a proxy's password */
	bool may_have_arrived;  /* the request was sent, so the server may have acted on it */
	bool too_large;
	const cJSON *headers; /* by lower-case name */
	const cJSON *json;    /* the body, if it is JSON */
};

struct http_call;
typedef void http_done(void *context, const struct http_response *response);

/*
 * `done` runs later, from the loop. A request is never resent automatically. When many calls are
 * running a new one is queued, and that wait does not count towards its timeout.
 */
struct http_call *http_start(const struct http_request *request, http_done *done, void *context);
void http_cancel(struct http_call *call); /* only before `done`, which then never runs; or NULL */

/*
 * Only connects, through any proxy and TLS, so that the caller can speak its own protocol. If
 * `done` gets no error, the connection stays open until http_cancel. `proxy` is "" for none, or
 * NULL for the one that the environment names.
 */
struct http_call *http_connect(const char *url, const char *proxy, http_done *done, void *context);
int http_socket(const struct http_call *call); /* to poll, but only after EAGAIN */

/* Like send(2) and recv(2) on a socket that never blocks. */
ssize_t http_send(struct http_call *call, const void *bytes, size_t length);
ssize_t http_receive(struct http_call *call, void *bytes, size_t length);
