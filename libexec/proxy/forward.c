/*
 * Both heads say that the connection closes after this request. Otherwise the client might send its
 * next request, meant for another host, down the same tunnel.
 */
#include "forward.h"

#include "base/file/descriptor.h"
#include "base/process/loop.h"

#include <string.h>
#include <strings.h>
#include <sys/socket.h>
#include <unistd.h>

#define RESPONSE_TIMEOUT HOUR
#define HOP_FIELDS "connection keep-alive proxy-connection proxy-authorization"

static void end_head(struct buf *text, bool upgrades)
{
	buf_printf(text, "Connection: %s\r\n\r\n", upgrades ? "upgrade" : "close");
}

static bool send_request(const struct request *request, const struct buf *body,
                         const struct connection *server)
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
	/* A TRACE comes back as it arrived, which could show the proxy's password. */
	if (to_proxy && strcasecmp(head->method, "TRACE") == 0)
		return false;
	head_copy_fields(head, "host " HOP_FIELDS, &text);
	end_head(&text, head_field(head, "upgrade"));
	buf_add(&text, buf_text(body), body->length);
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
		if (length <= 0 || !fd_write(server, bytes, (size_t)length))
			ends[0].fd = -1;
	}
	return ends[1].revents;
}

bool forward_heads(int client, const struct request *request, const struct buf *body,
                   struct connection *server)
{
	for (bool sent = send_request(request, body, server); sent;) {
		autohead struct head head = {0};
		if ((!server->received.length && !upload(client, server->fd)) ||
		    head_read(&head, HEAD_RESPONSE, server->fd, &server->received, MINUTE) != HEAD_COMPLETE)
			return false;
		bool upgraded = head.status == 101, final = head.status >= 200 || upgraded;
		autobuf struct buf text = {0};
		buf_printf(&text, "%s %d %s\r\n", head.version, head.status, head.reason);
		head_copy_fields(&head, HOP_FIELDS, &text);
		if (final)
			end_head(&text, upgraded);
		else
			buf_puts(&text, "\r\n"); /* such as 100 Continue: another head follows */
		sent = fd_write(client, text.data, text.length);
		if (final)
			return true;
	}
	return false;
}
