#include "connection.h"

#include "base/log.h"
#include "base/text/secret.h"
#include "base/text/text.h"
#include "key.h"
#include "net/address.h"
#include "net/http.h"
#include "net/upstream.h"
#include "request.h"
#include "workspace/network_rules.h"

#include <sys/queue.h>
#include <sys/socket.h>
#include <unistd.h>

#define CONNECTIONS_MAX 64
#define CHUNK_BYTES 65536
#define FIRST_HEAD_TIMEOUT (30 * SECOND)
#define CLOSE_TIMEOUT (5 * SECOND)
#define HOLD_TIMEOUT SECOND

struct connection {
	const cJSON *routes, *route; /* all of them, and the last request's */
	int client;
	struct buf input, to_server, to_client;
	size_t body_left;
	size_t held; /* bytes at the end of to_client that may begin a key, and so wait for more */
	struct timer hold;
	bool awaits_key, awaits_answer;
	bool closing; /* the client gets what is left for it, and the rest of its input is dropped */
	struct timer deadline;

	struct http_call *server;
	char *origin;
	int server_fd; /* -1 until it is connected */
	LIST_ENTRY(connection) link;
};

static LIST_HEAD(, connection) connections;
static int count;

static void pump(struct connection *connection);

static void close_server(struct connection *connection)
{
	loop_forget(connection->server_fd);
	http_cancel(connection->server);
	replace(&connection->origin, NULL);
	connection->server = NULL;
	connection->server_fd = -1;
}

static void destroy(void *context)
{
	struct connection *connection = context;
	close_server(connection);
	loop_forget(connection->client);
	close(connection->client);
	timer_stop(&connection->deadline);
	timer_stop(&connection->hold);
	buf_free(&connection->input);
	buf_free(&connection->to_server);
	buf_free(&connection->to_client);
	LIST_REMOVE(connection, link);
	count--;
	free(connection);
}

/* To close at once, with input unread, would reset the connection and could lose the answer. */
static void start_closing(struct connection *connection)
{
	close_server(connection);
	connection->closing = true;
	connection->held = 0;
	connection->awaits_key = false;
	connection->to_server.length = 0;
	timer_start(&connection->deadline, CLOSE_TIMEOUT, destroy, connection);
}

static void refuse(struct connection *connection, int status, const char *reason)
{
	autofree char *message = format("claw's gateway: %s", reason);
	autojson cJSON *error =
	    json_make("{type: error, error: {type: api_error, message: %s}}", message);
	autofree char *body = json_print(error);
	log_debug("answered %d, as %s", status, message);
	buf_printf(&connection->to_client,
	           "HTTP/1.1 %d Refused\r\nContent-Type: application/json\r\nContent-Length: %zu\r\n"
	           "Connection: close\r\n\r\n%s",
	           status, strlen(body), body);
	start_closing(connection);
}

static void on_connected(void *context, const struct http_response *response)
{
	struct connection *connection = context;
	if (response->error) {
		autofree char *reason =
		    format("connection error with %s: %s", connection->origin, response->error_kind);
		connection->server = NULL;
		refuse(connection, 502, reason);
	} else {
		connection->server_fd = http_socket(connection->server);
	}
	pump(connection);
}

static void on_key(void *context)
{
	for (struct connection *each = LIST_FIRST(&connections), *next; each; each = next) {
		next = LIST_NEXT(each, link);
		each->awaits_key = false;
		pump(each);
	}
}

/* False if the request must wait for a key, or has been refused for want of one. */
static bool has_keys(struct connection *connection, const struct request *request)
{
	for (size_t i = 0; i < request->head.count; i++) {
		const cJSON *key = request_key(request, i);
		if (key && (connection->awaits_key = !key_ready(key, on_key)))
			return false;
		if (key && !key_text(key)) {
			refuse(connection, 401, "the command for the API key failed; `claw logs` says why");
			return false;
		}
	}
	return true;
}

/* The owner's proxy, or "". It is never used for a server on this machine or the LAN. Borrowed. */
static const char *proxy_for(const char *origin)
{
	static cJSON *chosen; /* by origin, as a look-up blocks */
	autostrings struct strings addresses = {0};
	struct url url;
	if (!url_parse(&url, origin))
		return "";
	bool plain = text_equal(url.scheme, "http");
	if (!upstream_for(&url.destination, &addresses, plain))
		return "";
	if (!chosen)
		chosen = cJSON_CreateObject();
	if (!cJSON_HasObjectItem(chosen, origin)) {
		address_resolve(url.destination.host, &addresses);
		const char *proxy = upstream_for(&url.destination, &addresses, plain);
		bool direct = !proxy || (addresses.count && network_is_private(addresses.items[0]));
		cJSON_AddStringToObject(chosen, origin, direct ? "" : proxy);
	}
	return cJSON_GetObjectItem(chosen, origin)->valuestring;
}

static bool start_request(struct connection *connection)
{
	struct request request = {0};
	struct buf *input = &connection->input;
	int status = request_parse(&request, connection->routes, buf_text(input), input->length);
	if (status)
		timer_stop(&connection->deadline);
	if (request.refusal)
		refuse(connection, status, request.refusal);
	if (status == 200 && has_keys(connection, &request)) {
		autofree char *origin = request_origin(&request);
		if (!text_equal(origin, connection->origin)) {
			close_server(connection);
			connection->origin = xstrdup(origin);
			connection->server = http_connect(origin, proxy_for(origin), on_connected, connection);
		}
		request_print(&request, key_text, &connection->to_server);
		buf_shift(input, request.head.length);
		connection->route = request.route;
		connection->body_left = request.body_length;
		connection->awaits_answer = true;
	}
	head_free(&request.head);
	return status;
}

/* Each of the steps below returns whether it did anything. */

static bool take_input(struct connection *connection)
{
	struct buf *input = &connection->input;
	if (connection->closing)
		input->length = 0;
	if (!input->length || connection->awaits_key)
		return false;
	if (!connection->body_left)
		return !connection->to_server.length && start_request(connection);
	size_t length = input->length < connection->body_left ? input->length : connection->body_left;
	buf_add(&connection->to_server, input->data, length);
	buf_shift(input, length);
	connection->body_left -= length;
	return true;
}

static bool write_server(struct connection *connection)
{
	struct buf *pending = &connection->to_server;
	if (connection->server_fd < 0 || !pending->length)
		return false;
	ssize_t sent = http_send(connection->server, pending->data, pending->length);
	if (sent < 0 && errno == EAGAIN)
		return false;
	/* A server that has stopped reading may still have answered. */
	buf_shift(pending, sent < 0 ? pending->length : (size_t)sent);
	return true;
}

static size_t ready_for_client(const struct connection *connection)
{
	return connection->to_client.length - connection->held;
}

static void release_held(void *context)
{
	struct connection *connection = context;
	connection->held = 0;
	pump(connection);
}

/* Some servers quote the key in an error. */
static void add_answer(struct connection *connection, const char *bytes, size_t length)
{
	struct buf *pending = &connection->to_client;
	buf_add(pending, bytes, length);
	connection->held = secret_mask_piece(pending->data, pending->length);
	timer_stop(&connection->hold);
	if (connection->held)
		timer_start(&connection->hold, HOLD_TIMEOUT, release_held, connection);
}

static void check_status(const struct connection *connection)
{
	if (text_starts(connection->to_client.data, "HTTP/1.1 401"))
		json_each (key, json_get(connection->route, "headers"))
			key_forget(key);
	/* A driver reads this on standard error, if its agent says nothing while it waits. */
	if (text_starts(connection->to_client.data, "HTTP/1.1 429"))
		log_warn("the model's server answered 429 Too Many Requests");
}

static bool read_server(struct connection *connection)
{
	char bytes[CHUNK_BYTES];
	if (connection->server_fd < 0 || ready_for_client(connection))
		return false;
	ssize_t length = http_receive(connection->server, bytes, sizeof bytes);
	if (length < 0 && errno == EAGAIN)
		return false;
	if (length > 0)
		add_answer(connection, bytes, (size_t)length);
	else
		start_closing(connection);
	if (length > 0 && connection->awaits_answer)
		check_status(connection);
	connection->awaits_answer = false;
	return true;
}

static bool write_client(struct connection *connection)
{
	struct buf *pending = &connection->to_client;
	if (!ready_for_client(connection))
		return false;
	ssize_t sent = write(connection->client, pending->data, ready_for_client(connection));
	if (sent < 0 && errno == EAGAIN)
		return false;
	buf_shift(pending, sent < 0 ? pending->length : (size_t)sent);
	if (sent < 0)
		start_closing(connection);
	return true;
}

static void on_server(void *context, short events)
{
	pump(context);
}

static void on_client(void *context, short events)
{
	struct connection *connection = context;
	char bytes[CHUNK_BYTES];
	ssize_t length = events == POLLOUT ? -1 : read(connection->client, bytes, sizeof bytes);
	if (length > 0)
		buf_add(&connection->input, bytes, (size_t)length);
	if (length > 0 || events == POLLOUT || (length < 0 && errno == EAGAIN))
		pump(connection);
	else
		destroy(connection); /* so an aborted turn stops the model too */
}

/* A side is read only once the other has taken what came before, so memory stays flat. */
static void pump(struct connection *connection)
{
	while (take_input(connection) || write_server(connection) || write_client(connection) ||
	       read_server(connection))
		;
	bool sending = connection->to_server.length, answering = ready_for_client(connection);
	if (connection->closing && !answering)
		shutdown(connection->client, SHUT_WR);
	loop_watch(connection->client,
	           (sending || connection->awaits_key ? 0 : POLLIN) | (answering ? POLLOUT : 0),
	           on_client, connection);
	loop_forget(connection->server_fd);
	if (connection->server_fd >= 0 && (sending || !answering))
		loop_watch(connection->server_fd, (answering ? 0 : POLLIN) | (sending ? POLLOUT : 0),
		           on_server, connection);
}

void connection_open(int client, const cJSON *routes)
{
	if (count == CONNECTIONS_MAX) {
		log_debug("refused a connection past the limit of %d", CONNECTIONS_MAX);
		close(client);
		return;
	}
	struct connection *connection = xmalloc(sizeof *connection);
	*connection = (struct connection){.routes = routes, .client = client, .server_fd = -1};
	LIST_INSERT_HEAD(&connections, connection, link);
	count++;
	timer_start(&connection->deadline, FIRST_HEAD_TIMEOUT, destroy, connection);
	pump(connection);
}
