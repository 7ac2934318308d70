#include "net/websocket.h"

#include "base/log.h"
#include "base/text/base64.h"
#include "base/text/text.h"
#include "net/http.h"

#include <sys/random.h>
#include <unistd.h>
#include <wslay/wslay.h>

#define HEADER_MAX 16384

struct websocket {
	struct websocket_plan plan;
	struct http_call *connection;
	int fd;
	struct buf request, response;   /* of the handshake: still to send, and read so far */
	wslay_event_context_ptr frames; /* once upgraded */
	bool in_wslay, dropped;
};

void websocket_drop(struct websocket *socket)
{
	socket->dropped = true;
	if (socket->in_wslay) { /* called from inside wslay, so on_ready frees it afterwards */
		wslay_event_shutdown_read(socket->frames);
		return;
	}
	loop_forget(socket->fd);
	http_cancel(socket->connection);
	wslay_event_context_free(socket->frames);
	buf_free(&socket->request);
	buf_free(&socket->response);
	free(socket);
}

static void end(struct websocket *socket, int code, const char *reason)
{
	struct websocket_plan plan = socket->plan;
	websocket_drop(socket);
	plan.closed(plan.context, code, reason);
}

static ssize_t for_wslay(wslay_event_context_ptr frames, ssize_t count)
{
	if (count > 0)
		return count;
	bool later = count < 0 && errno == EAGAIN;
	wslay_event_set_error(frames, later ? WSLAY_ERR_WOULDBLOCK : WSLAY_ERR_CALLBACK_FAILURE);
	return -1;
}

static ssize_t receive(wslay_event_context_ptr frames, uint8_t *bytes, size_t length, int flags,
                       void *context)
{
	const struct websocket *socket = context;
	return for_wslay(frames, http_receive(socket->connection, bytes, length));
}

static ssize_t transmit(wslay_event_context_ptr frames, const uint8_t *bytes, size_t length,
                        int flags, void *context)
{
	const struct websocket *socket = context;
	return for_wslay(frames, http_send(socket->connection, bytes, length));
}

static int make_mask(wslay_event_context_ptr frames, uint8_t *mask, size_t length, void *context)
{
	return getentropy(mask, length);
}

static void deliver(wslay_event_context_ptr frames, const struct wslay_event_on_msg_recv_arg *whole,
                    void *context)
{
	const struct websocket *socket = context;
	if (whole->opcode == WSLAY_TEXT_FRAME && whole->msg_length)
		socket->plan.message(socket->plan.context, (const char *)whole->msg, whole->msg_length);
	else if (whole->opcode == WSLAY_PING && socket->plan.pinged)
		socket->plan.pinged(socket->plan.context);
}

static void on_ready(void *context, short events);

static void watch(struct websocket *socket)
{
	bool writing =
	    socket->frames ? wslay_event_want_write(socket->frames) : socket->request.length > 0;
	loop_watch(socket->fd, POLLIN | (writing ? POLLOUT : 0), on_ready, socket);
}

/* Continues the HTTP handshake. True once the response's header is complete; else sets errno. */
static bool handshake(struct websocket *socket)
{
	while (socket->request.length) {
		ssize_t sent = http_send(socket->connection, socket->request.data, socket->request.length);
		if (sent < 0)
			return false;
		buf_shift(&socket->request, (size_t)sent);
	}
	/* Read byte by byte, because the first frame may follow the header at once. */
	while (!text_ends(buf_text(&socket->response), "\r\n\r\n")) {
		char byte;
		if (socket->response.length > HEADER_MAX || http_receive(socket->connection, &byte, 1) < 1)
			return false;
		buf_add(&socket->response, &byte, 1);
	}
	return true;
}

static bool upgrade(struct websocket *socket)
{
	static const struct wslay_event_callbacks callbacks = {.recv_callback = receive,
	                                                       .send_callback = transmit,
	                                                       .genmask_callback = make_mask,
	                                                       .on_msg_recv_callback = deliver};
	bool whole = handshake(socket);
	if (!whole && errno == EAGAIN) {
		watch(socket);
		return false;
	}
	const char *head = buf_text(&socket->response);
	if (!whole || !text_starts(head, "HTTP/1.1 101")) {
		autofree char *reason =
		    format("the WebSocket was refused (%.*s)", (int)strcspn(head, "\r\n"), head);
		end(socket, 0, *head ? reason : "the connection closed before an answer came");
		return false;
	}
	if (wslay_event_context_client_init(&socket->frames, &callbacks, socket))
		die(EX_TEMPFAIL, "out of memory");
	wslay_event_config_set_max_recv_msg_length(socket->frames, WEBSOCKET_MESSAGE_MAX);
	return true;
}

static void on_ready(void *context, short events)
{
	struct websocket *socket = context;
	if (!socket->frames && !upgrade(socket))
		return;
	socket->in_wslay = true;
	bool broken = wslay_event_recv(socket->frames) || wslay_event_send(socket->frames);
	socket->in_wslay = false;
	if (socket->dropped)
		websocket_drop(socket);
	else if (wslay_event_get_close_received(socket->frames))
		end(socket, wslay_event_get_status_code_received(socket->frames), "the server closed it");
	else if (broken)
		end(socket, 0, "the connection broke");
	else if (!wslay_event_want_read(socket->frames))
		end(socket, 0, "a message was malformed or too large");
	else
		watch(socket);
}

void websocket_send(struct websocket *socket, const char *text)
{
	struct wslay_event_msg message = {WSLAY_TEXT_FRAME, (const uint8_t *)text, strlen(text)};
	wslay_event_queue_msg(socket->frames, &message);
	watch(socket);
}

static void on_connected(void *context, const struct http_response *response)
{
	struct websocket *socket = context;
	unsigned char nonce[16];
	if (response->error) {
		socket->connection = NULL;
		end(socket, 0, response->error);
		return;
	}
	if (getentropy(nonce, sizeof nonce))
		die(EX_OSERR, "cannot get random bytes: %s", strerror(errno));
	autofree char *key = base64_encode(nonce, sizeof nonce);
	buf_printf(&socket->request, "Sec-WebSocket-Key: %s\r\n\r\n", key);
	socket->fd = http_socket(socket->connection);
	on_ready(socket, POLLOUT);
}

struct websocket *websocket_open(const char *url, const struct websocket_plan *plan)
{
	const char *slashes = strstr(url, "://"), *host = slashes ? slashes + 3 : url;
	const char *target = host + strcspn(host, "/?");
	autofree char *address = format("%s://%s", text_starts(url, "ws:") ? "http" : "https", host);
	struct websocket *socket = xcalloc(sizeof *socket);
	*socket = (struct websocket){.plan = *plan, .fd = -1};
	buf_printf(&socket->request,
	           "GET %s%s HTTP/1.1\r\nHost: %.*s\r\nUser-Agent: %s\r\nConnection: Upgrade\r\n"
	           "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n",
	           *target == '/' ? "" : "/", target, (int)(target - host), host, plan->user_agent);
	socket->connection = http_connect(address, NULL, on_connected, socket);
	return socket;
}
