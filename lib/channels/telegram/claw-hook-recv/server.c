#include "server.h"

#include "base/log.h"
#include "base/process/loop.h"

#include <fcntl.h>
#include <microhttpd.h>
#include <netdb.h>

#define CLIENTS_MAX 128U
#define BODY_MAX ((size_t)1 << 20)
#define REQUEST_TIME (10 * SECOND)

/* Each has a deadline, since the library's timeout restarts at every byte of a slow request. */
struct client {
	int fd;
	struct timer deadline;
	struct buf body;
};

static const struct server *server;
static struct MHD_Daemon *listener;
static struct timer run_timer;
static fd_set reading, writing;
static int highest_fd;

static void on_deadline(void *context)
{
	shutdown(((struct client *)context)->fd, SHUT_RDWR);
}

static void await_request(struct client *client)
{
	buf_free(&client->body);
	timer_start(&client->deadline, REQUEST_TIME, on_deadline, client);
}

static void on_connection(void *context, struct MHD_Connection *connection, void **own,
                          enum MHD_ConnectionNotificationCode event)
{
	struct client *client = *own;
	if (event == MHD_CONNECTION_NOTIFY_STARTED) {
		*own = client = xcalloc(sizeof *client);
		client->fd =
		    MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
		await_request(client);
	} else {
		timer_stop(&client->deadline);
		buf_free(&client->body);
		free(client);
	}
}

static int check_request(struct MHD_Connection *connection, const char *method, const char *path)
{
	const char *length = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Content-Length");
	if (length && strtoull(length, NULL, 10) > BODY_MAX)
		return 413;
	return server->check(method, path,
	                     MHD_lookup_connection_value(connection, MHD_HEADER_KIND, server->header));
}

/* Called for the headers, for each piece of the body, and once more at its end. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *bytes, size_t *length, void **begun)
{
	struct client *client =
	    MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
	if (*length) {
		buf_add(&client->body, bytes, *length);
		*length = 0;
		return client->body.length > BODY_MAX ? MHD_NO : MHD_YES;
	}
	int status = *begun ? server->on_body(&client->body) : check_request(connection, method, path);
	*begun = client;
	if (!status)
		return MHD_YES;
	await_request(client);
	struct MHD_Response *empty = MHD_create_response_from_buffer(0, "", MHD_RESPMEM_PERSISTENT);
	enum MHD_Result queued = MHD_queue_response(connection, (unsigned)status, empty);
	MHD_destroy_response(empty);
	return queued;
}

static short events_wanted(int fd)
{
	return (short)((FD_ISSET(fd, &reading) ? POLLIN : 0) | (FD_ISSET(fd, &writing) ? POLLOUT : 0));
}

static void run(void *context);

static void socket_ready(void *context, short events)
{
	run(NULL);
}

static void run(void *context)
{
	for (int fd = 0; fd <= highest_fd; fd++) /* MHD_run may close any of them */
		if (events_wanted(fd))
			loop_forget(fd);
	MHD_run(listener);

	fd_set failing;
	FD_ZERO(&reading);
	FD_ZERO(&writing);
	FD_ZERO(&failing);
	MHD_get_fdset(listener, &reading, &writing, &failing, &highest_fd);
	for (int fd = 0; fd <= highest_fd; fd++)
		if (events_wanted(fd))
			loop_watch(fd, events_wanted(fd), socket_ready, NULL);
	MHD_UNSIGNED_LONG_LONG delay;
	if (MHD_get_timeout(listener, &delay) == MHD_YES)
		timer_start(&run_timer, (long long)delay, run, NULL);
}

static int listen_on(const char *address)
{
	const char *colon = strrchr(address, ':'), *port = colon ? colon + 1 : address;
	size_t brackets = *address == '[' && colon && colon > address + 1;
	autofree char *host =
	    colon && colon > address
	        ? xstrndup(address + brackets, (size_t)(colon - address) - 2 * brackets)
	        : xstrdup("127.0.0.1");
	long number = strtol(port, NULL, 10);
	struct addrinfo *found, hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
	if (number < 1 || number > 65535 || getaddrinfo(host, port, &hints, &found))
		die(EX_CONFIG, "cannot listen on %s: it is not of the form HOST:PORT", address);
	int fd = socket(found->ai_family, SOCK_STREAM, 0);
	if (fd < 0 || fcntl(fd, F_SETFD, FD_CLOEXEC) ||
	    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
	    bind(fd, found->ai_addr, found->ai_addrlen) || listen(fd, SOMAXCONN))
		die(EX_TEMPFAIL, "cannot listen on %s: %s", address, strerror(errno));
	freeaddrinfo(found);
	fd_set_nonblocking(fd);
	return fd;
}

void server_start(const char *address, const struct server *wanted)
{
	server = wanted;
	listener =
	    MHD_start_daemon(MHD_NO_FLAG, 0, NULL, NULL, on_request, NULL, MHD_OPTION_LISTEN_SOCKET,
	                     listen_on(address), MHD_OPTION_CONNECTION_LIMIT, CLIENTS_MAX,
	                     MHD_OPTION_NOTIFY_CONNECTION, on_connection, NULL, MHD_OPTION_END);
	if (!listener)
		die(EX_TEMPFAIL, "cannot serve on %s: %s", address, strerror(errno));
	run(NULL);
}
