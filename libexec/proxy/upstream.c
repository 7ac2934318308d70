#include "upstream.h"

#include "base/file/descriptor.h"
#include "base/process/clock.h"
#include "base/text/base64.h"
#include "base/text/text.h"
#include "connect.h"
#include "net/address.h"

#include <errno.h>
#include <stdio.h>
#include <sys/time.h>

#define ANSWER_TIMEOUT (30 * SECOND)
#define DEFAULT_PORT 1080
#define SOCKS_VERSION 5
#define SOCKS_PASSWORD 2
#define SOCKS_NAME 3

/* The field that gives USER:PASSWORD in Base64, or "". Caller frees. */
static char *authorization(const char *login)
{
	autofree char *encoded = login ? base64_encode(login, strlen(login)) : NULL;
	return login ? format("Proxy-Authorization: Basic %s\r\n", encoded) : xstrdup("");
}

static int dial(const struct url *proxy, char **failure)
{
	autostrings struct strings addresses = {0};
	const char *error = address_resolve(proxy->destination.host, &addresses);
	int fd =
	    connect_any(&addresses, proxy->destination.port ? proxy->destination.port : DEFAULT_PORT);
	if (fd < 0)
		replace(failure, format("cannot be reached: %s", error ? error : strerror(errno)));
	return fd;
}

/* Returns the proxy's status, or 0. */
static int connect_by_http(struct connection *connection, const struct url *proxy,
                           const char *login, const struct destination *to)
{
	autofree char *target = destination_text(to), *field = authorization(login);
	autofree char *request =
	    format("CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n", target, target, field);
	autohead struct head answer = {0};
	if ((connection->fd = dial(proxy, &connection->failure)) < 0)
		return 0;
	if (fd_write(connection->fd, request, strlen(request)) &&
	    head_read(&answer, HEAD_RESPONSE, connection->fd, &connection->received, ANSWER_TIMEOUT) ==
	        HEAD_COMPLETE &&
	    answer.status / 100 == 2)
		return answer.status;
	replace(&connection->failure,
	        answer.status ? format("answered %d", answer.status) : xstrdup("did not answer"));
	close_indirect(&connection->fd);
	buf_free(&connection->received);
	return answer.status;
}

/* Sends and empties `message`, and reads an answer of `length` bytes. */
static bool exchange(int fd, struct buf *message, unsigned char *answer, size_t length)
{
	bool sent = fd_write(fd, message->data, message->length);
	buf_free(message);
	return sent && recv(fd, answer, length, MSG_WAITALL) == (ssize_t)length;
}

static void add_counted(struct buf *message, const char *text, size_t length)
{
	buf_add(message, &(unsigned char){length}, 1);
	buf_add(message, text, (unsigned char)length);
}

/* RFC 1928, with RFC 1929 for the password. An address may be given as a name. */
static bool speak_socks(int fd, const char *login, const struct destination *to)
{
	autobuf struct buf message = {0};
	unsigned char answer[UINT8_MAX + 2];
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = ANSWER_TIMEOUT / SECOND},
	           sizeof(struct timeval));
	buf_add(&message, (char[]){SOCKS_VERSION, 2, 0, SOCKS_PASSWORD}, 4);
	if (!exchange(fd, &message, answer, 2))
		return false;
	if (answer[1] == SOCKS_PASSWORD && login) {
		size_t user = strcspn(login, ":");
		const char *password = login + user + (login[user] != '\0');
		buf_puts(&message, "\1");
		add_counted(&message, login, user);
		add_counted(&message, password, strlen(password));
		if (!exchange(fd, &message, answer, 2))
			return false;
	}
	if (answer[1])
		return false;
	buf_add(&message, (char[]){SOCKS_VERSION, 1 /* connect */, 0, SOCKS_NAME}, 4);
	add_counted(&message, to->host, strlen(to->host));
	buf_add(&message, (unsigned char[]){to->port >> 8, to->port & 255}, 2);
	if (!exchange(fd, &message, answer, 5) || answer[1])
		return false;
	/* The rest of the proxy's own address, which is IPv4, a name or IPv6, and its port. */
	size_t rest = answer[3] == 1 ? 3 : answer[3] == SOCKS_NAME ? answer[4] : 15;
	return exchange(fd, &message, answer, rest + 2);
}

/* Not every proxy has IPv6. */
static const char *prefer_ipv4(const struct strings *addresses)
{
	for (size_t i = 0; i < addresses->count; i++)
		if (!strchr(addresses->items[i], ':'))
			return addresses->items[i];
	return addresses->items[0];
}

/*
 * A name that we hand on is resolved a second time, and could then lead somewhere private. So the
 * proxy gets a checked address, unless it takes only names, or this machine can resolve nothing.
 */
struct connection upstream_connect(const char *address, const struct request *request,
                                   const struct strings *addresses)
{
	struct connection connection = {.fd = -1};
	struct destination to = request->destination;
	struct url proxy;
	if (!url_parse_proxy(&proxy, address)) {
		connection.failure =
		    xstrdup("must have an address like http://HOST:PORT or socks5://HOST:PORT");
		return connection;
	}
	autofree char *login =
	    proxy.user ? percent_decode(proxy.user, (size_t)proxy.user_length) : NULL;
	if (addresses->count)
		snprintf(to.host, sizeof to.host, "%s", prefer_ipv4(addresses));

	if (!text_equal(proxy.scheme, "http")) {
		connection.fd = dial(&proxy, &connection.failure);
		if (connection.fd >= 0 && !speak_socks(connection.fd, login, &to)) {
			connection.failure = xstrdup("refused the connection");
			close_indirect(&connection.fd);
		}
		return connection;
	}
	if (addresses->count && connect_by_http(&connection, &proxy, login, &to) != 403)
		return connection;
	if (request->kind == REQUEST_HTTP) {
		connection.fd = dial(&proxy, &connection.failure);
		connection.proxy_fields = authorization(login);
	} else {
		connect_by_http(&connection, &proxy, login, &request->destination);
	}
	return connection;
}
