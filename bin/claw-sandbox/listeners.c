#include "listeners.h"

#include "base/log.h"
#include "base/platform/namespace.h"
#include "base/process/child.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <unistd.h>

struct listener {
	int fd, port;
	struct strings argv, variables;
	struct listener *next;
};

static struct listener *listeners;

static void start_server(void *context, short events);

/* Turns one caller away, or a server that cannot start would be started again without end. */
static void report_failure(const struct listener *listener, const char *reason)
{
	log_warn("%s failed: %s", listener->argv.items[0], reason);
	fd_set_nonblocking(listener->fd);
	close(accept(listener->fd, NULL, NULL));
}

static void server_exited(void *context, struct child *server)
{
	struct listener *listener = context;
	autofree char *reason = child_failure(server);
	if (server->status)
		report_failure(listener, reason);
	loop_watch(listener->fd, POLLIN, start_server, listener);
}

static void start_server(void *context, short events)
{
	struct listener *listener = context;
	if (child_start(&(struct child_plan){.argv = listener->argv.items,
	                                     .variables = listener->variables.items,
	                                     .directory = "/",
	                                     .keep_fd = listener->fd,
	                                     .exited = server_exited,
	                                     .context = listener}))
		loop_forget(listener->fd);
	else
		report_failure(listener, strerror(errno));
}

static void bind_listener(struct listener *listener, int fd)
{
	struct sockaddr_in address = {.sin_family = AF_INET,
	                              .sin_port = htons(listener->port),
	                              .sin_addr = {htonl(INADDR_LOOPBACK)}};
	if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof address) || listen(fd, SOMAXCONN) ||
	    getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}))
		die(EX_OSERR, "cannot open a port for the sandbox: %s", strerror(errno));
	fcntl(fd, F_SETFD, FD_CLOEXEC);
	listener->fd = fd;
	listener->port = ntohs(address.sin_port);
}

int listener_add(const struct sandbox *sandbox, int port, char *const argv[],
                 char *const variables[])
{
	struct listener *listener = xmalloc(sizeof *listener);
	*listener = (struct listener){.port = sandbox->own_network ? port : 0, .next = listeners};
	listeners = listener;
	strings_add_all(&listener->argv, (const char *const *)argv);
	if (variables)
		strings_add_all(&listener->variables, (const char *const *)variables);
	if (!sandbox->own_network)
		bind_listener(listener, socket(AF_INET, SOCK_STREAM, 0));
	return listener->port;
}

void listeners_start(int network)
{
	for (struct listener *listener = listeners; listener; listener = listener->next) {
		if (network >= 0)
			bind_listener(listener, platform_network_socket(network, AF_INET));
		loop_watch(listener->fd, POLLIN, start_server, listener);
	}
}
