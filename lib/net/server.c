#include "net/server.h"

#include "base/file/descriptor.h"
#include "base/log.h"
#include "base/platform/platform.h"
#include "base/process/loop.h"
#include "net/address.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

static int listener, connections;
static void (*serve)(int client);

static void reap(void)
{
	while (waitpid(-1, NULL, WNOHANG) > 0)
		connections--;
}

static void accept_one(void *context, short events)
{
	static bool warned;
	autoclose int client = accept(listener, NULL, NULL);
	if (client < 0)
		return;
	if (connections >= SERVER_CONNECTIONS_MAX) {
		if (!warned)
			log_warn("refusing connections past the limit of %d at once", SERVER_CONNECTIONS_MAX);
		warned = true;
		return;
	}
	pid_t pid = fork();
	connections += pid > 0;
	if (pid)
		return;
	platform_end_with_parent();
	close(listener);
	fcntl(client, F_SETFL, 0); /* the BSDs copy the listener's O_NONBLOCK */
	fcntl(client, F_SETFD, FD_CLOEXEC);
	serve(client);
	_exit(0);
}

void server_start(int fd, void (*each)(int client))
{
	listener = fd;
	serve = each;
	fd_set_nonblocking(listener);
	loop_on_signal(SIGCHLD, reap);
	loop_watch(listener, POLLIN, accept_one, NULL);
}

bool server_listen(int fd, const char *address, int port)
{
	struct sockaddr_storage local;
	socklen_t length = address_for_socket(address, port, &local);
	return fd >= 0 && fcntl(fd, F_SETFD, FD_CLOEXEC) == 0 &&
	       setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
	       bind(fd, (struct sockaddr *)&local, length) == 0 &&
	       (listen(fd, SOMAXCONN) == 0 || errno == EOPNOTSUPP); /* a UDP socket need not */
}
