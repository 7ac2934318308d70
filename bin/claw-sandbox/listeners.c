#include "listeners.h"

#include "base/log.h"
#include "base/platform/namespace.h"
#include "base/process/child.h"
#include "base/text/text.h"
#include "net/server.h"
#include "srt.h"

#include <netinet/in.h>
#include <unistd.h>

struct listener {
	int fd, port;
	bool for_driver;
	struct strings argv, variables;
	struct child *server;
	struct listener *next;
};

static struct listener *added; /* by listener_add */

static void start_server(void *context, short events);

/* Turns one caller away, or a server that cannot start would be started again without end. */
static void report_failure(const struct listener *listener, const char *reason)
{
	log_warn("%s failed: %s", listener->argv.items[0], reason);
	fd_set_nonblocking(listener->fd);
	close(accept(listener->fd, NULL, NULL));
	recv(listener->fd, &(char){0}, 1, 0); /* if it is for UDP */
}

static void server_exited(void *context, struct child *server)
{
	struct listener *listener = context;
	autofree char *reason = child_failure(server);
	if (server->status)
		report_failure(listener, reason);
	listener->server = NULL;
	loop_watch(listener->fd, POLLIN, start_server, listener);
}

static void start_server(void *context, short events)
{
	struct listener *listener = context;
	listener->server = child_start(&(struct child_plan){.argv = listener->argv.items,
	                                                    .variables = listener->variables.items,
	                                                    .directory = "/",
	                                                    .keep_fd = listener->fd,
	                                                    .shares_output = listener->for_driver,
	                                                    .exited = server_exited,
	                                                    .context = listener});
	if (listener->server)
		loop_forget(listener->fd);
	else
		report_failure(listener, strerror(errno));
}

static struct listener *listener_new(char *const argv[], char *const variables[])
{
	struct listener *listener = xcalloc(sizeof *listener);
	strings_add_all(&listener->argv, (const char *const *)argv);
	strings_add_all(&listener->variables, (const char *const *)variables);
	return listener;
}

int listen_on_loopback(int fd, int port)
{
	struct sockaddr_in address = {0};
	if (!server_listen(fd, "127.0.0.1", port) ||
	    getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}))
		die(EX_OSERR, "cannot open a port for the sandbox: %s", strerror(errno));
	return ntohs(address.sin_port);
}

static void bind_listener(struct listener *listener, int fd)
{
	listener->fd = fd;
	listener->port = listen_on_loopback(fd, listener->port);
}

int listener_add(const struct sandbox *sandbox, int port, char *const argv[],
                 char *const variables[], bool for_driver)
{
	struct listener *listener = listener_new(argv, variables);
	listener->for_driver = for_driver;
	listener->next = added;
	added = listener;
	if (sandbox->own_network)
		listener->port = port;
	else
		bind_listener(listener, socket(AF_INET, SOCK_STREAM, 0));
	if (text_equal(sandbox->runtime, "srt"))
		listener->port = srt_pass_port(listener->port);
	return listener->port;
}

bool listener_has_port(int port)
{
	const struct listener *listener = added;
	while (listener && listener->port != port)
		listener = listener->next;
	return listener;
}

void listeners_start(int network)
{
	for (struct listener *listener = added; listener; listener = listener->next) {
		if (network >= 0)
			bind_listener(listener, platform_network_socket(network, AF_INET, SOCK_STREAM));
		loop_watch(listener->fd, POLLIN, start_server, listener);
		if (listener->for_driver)
			start_server(listener, 0);
	}
}

struct listener *listener_open(int fd, char *const argv[], char *const variables[])
{
	struct listener *listener = listener_new(argv, variables);
	listener->fd = fd;
	loop_watch(fd, POLLIN, start_server, listener);
	return listener;
}

void listener_close(struct listener *listener)
{
	if (listener->server) {
		listener->server->plan.exited = NULL;
		child_end(listener->server);
	}
	loop_forget(listener->fd);
	shutdown(listener->fd, SHUT_RDWR); /* frees the port now, though the server still has it open */
	close(listener->fd);
	strings_free(&listener->argv);
	strings_free(&listener->variables);
	free(listener);
}
