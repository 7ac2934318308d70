#include "connect.h"

#include "base/process/loop.h"
#include "net/address.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define CONNECT_TIMEOUT (20 * SECOND)
#define ATTEMPT_DELAY 250 /* before the next address is tried beside the earlier ones: RFC 8305 */
#define ATTEMPTS_MAX 16

static int begin_connection(const char *address, int port)
{
	struct sockaddr_storage remote;
	socklen_t length = address_for_socket(address, port, &remote);
	int fd = socket(remote.ss_family, SOCK_STREAM, 0);
	if (fd < 0)
		return -1;
	fd_set_nonblocking(fd);
	if (connect(fd, (struct sockaddr *)&remote, length) == 0 || errno == EINPROGRESS)
		return fd;
	close(fd);
	return -1;
}

int connect_any(const struct strings *addresses, int port)
{
	struct pollfd attempts[ATTEMPTS_MAX];
	size_t begun = 0, pending = 0;
	size_t count = addresses->count < ATTEMPTS_MAX ? addresses->count : ATTEMPTS_MAX;
	int connected = -1, error = EHOSTUNREACH;
	long long deadline = clock_steady() + CONNECT_TIMEOUT, left;
	while (connected < 0 && (pending || begun < count) && (left = deadline - clock_steady()) > 0) {
		if (begun < count) {
			int fd = begin_connection(addresses->items[begun], port);
			attempts[begun++] = (struct pollfd){.fd = fd, .events = POLLOUT};
			if (fd < 0) {
				error = errno;
				continue;
			}
			pending++;
		}
		poll(attempts, begun, begun < count ? ATTEMPT_DELAY : (int)left);
		for (size_t i = 0; i < begun && connected < 0; i++) {
			if (!attempts[i].revents)
				continue;
			getsockopt(attempts[i].fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
			if (error)
				close(attempts[i].fd);
			else
				connected = attempts[i].fd;
			attempts[i] = (struct pollfd){.fd = -1};
			pending--;
		}
	}
	for (size_t i = 0; i < begun; i++)
		close(attempts[i].fd);
	if (connected >= 0)
		fcntl(connected, F_SETFL, 0);
	errno = pending ? ETIMEDOUT : error;
	return connected;
}
