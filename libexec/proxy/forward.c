/*
 * Both heads say that the connection closes after this request. Otherwise the client might send its
 * next request, meant for another host, down the same tunnel.
 */
#include "forward.h"

#include "base/file/descriptor.h"
#include "base/process/loop.h"
#include "net/tunnel.h"

#include <string.h>
#include <strings.h>
#include <sys/socket.h>
#include <unistd.h>

#define RESPONSE_TIMEOUT HOUR
#define HOP_FIELDS "connection keep-alive proxy-connection proxy-authorization"

static size_t allowance = SIZE_MAX; /* how much more the client may send */

static bool send_body(int server, const char *bytes, size_t length)
{
	length = length < allowance ? length : allowance;
	allowance -= length;
	return fd_write(server, bytes, length);
}

static bool send_head(const struct request *request, const struct connection *server)
{
	const struct head *head = &request->head;
	autofree char *host = destination_text(&request->destination);
	if (request->destination.port == 80)
		*strrchr(host, ':') = '\0';
	autobuf struct buf text = {0};
	bool to_proxy = server->proxy_fields;
	buf_printf(&text, "%s %s%s%s%s %s\r\nHost: %s\r\n%s", head->method, to_proxy ? "http://" : "",
	           to_proxy ? host : "", *request->path == '/' ? "" : "/", request->path, head->version,
	           host, to_proxy ? server->proxy_fields : "");
	head_copy_fields(head, "host " HOP_FIELDS, &text);
	buf_printf(&text, "Connection: %s\r\n\r\n",
	           head_field(head, "upgrade") && !to_proxy ? "upgrade" : "close");
	return fd_write(server->fd, text.data, text.length);
}

/* Passes on the request's body until the server begins to answer. */
static bool upload(int client, int server)
{
	struct pollfd ends[] = {{.fd = client, .events = POLLIN}, {.fd = server, .events = POLLIN}};
	static char bytes[65536];
	while (poll(ends, 2, RESPONSE_TIMEOUT) > 0 && !ends[1].revents) {
		ssize_t length = read(client, bytes, sizeof bytes);
		if (length <= 0)
			shutdown(server, SHUT_WR);
		if (length <= 0 || !send_body(server, bytes, (size_t)length))
			ends[0].fd = -1;
	}
	return ends[1].revents;
}

/* Returns its status, or 0 if none came. */
static int pass_response_head(int client, struct connection *server)
{
	autohead struct head head = {0};
	if ((!server->received.length && !upload(client, server->fd)) ||
	    head_read(&head, HEAD_RESPONSE, server->fd, &server->received, MINUTE) != HEAD_COMPLETE)
		return 0;
	autobuf struct buf text = {0};
	buf_printf(&text, "%s %d %s\r\n", head.version, head.status, head.reason);
	head_copy_fields(&head, HOP_FIELDS, &text);
	buf_printf(&text, "%s\r\n",
	           head.status == 101   ? "Connection: upgrade\r\n"
	           : head.status >= 200 ? "Connection: close\r\n"
	                                : "");
	return fd_write(client, text.data, text.length) ? head.status : 0;
}

const char *forward_request(int client, const struct request *request, const struct buf *body,
                            struct connection *server)
{
	/*
	 * The owner's proxy must get this request alone, as a second one would not have been checked.
	 * And a TRACE comes back as it arrived, which could show that proxy's password.
	 */
	if (server->proxy_fields) {
		const char *length = head_field(&request->head, "content-length");
		if (head_field(&request->head, "transfer-encoding") ||
		    strcasecmp(request->head.method, "TRACE") == 0)
			return "a chunked request or a TRACE does not go to the owner's proxy";
		allowance = length ? strtoull(length, NULL, 10) : 0;
	}
	if (send_head(request, server))
		send_body(server->fd, buf_text(body), body->length);
	int status;
	do
		status = pass_response_head(client, server);
	while (status / 100 == 1 && status != 101); /* such as 100 Continue */
	if (!status)
		return "there was no HTTP response";
	fd_write(client, server->received.data, server->received.length);
	if (server->proxy_fields)
		fd_copy(server->fd, client, INT64_MAX);
	else
		tunnel_run(client, client, server->fd);
	return NULL;
}
