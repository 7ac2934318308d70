#include "store/stage/sleeper.h"

#include "base/text/mem.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define SETTINGS_MAX 65536 /* with larger ones, a stage stays awake */

static void close_on_exec(int fd)
{
	fcntl(fd, F_SETFD, FD_CLOEXEC);
}

bool sleeper_socket_open(int ends[2])
{
	if (socketpair(AF_UNIX, SOCK_DGRAM, 0, ends))
		return false;
	close_on_exec(ends[0]);
	close_on_exec(ends[1]);
	return true;
}

bool sleeper_send(int socket, const struct sleeper *sleeper)
{
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof sleeper->fds)] = {0};
	struct iovec text = {sleeper->settings, strlen(sleeper->settings)};
	struct msghdr message = {.msg_iov = &text,
	                         .msg_iovlen = 1,
	                         .msg_control = control,
	                         .msg_controllen = sizeof control};
	struct cmsghdr *attached = CMSG_FIRSTHDR(&message);
	*attached = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof sleeper->fds),
	                             .cmsg_level = SOL_SOCKET,
	                             .cmsg_type = SCM_RIGHTS};
	memcpy(CMSG_DATA(attached), &sleeper->fds, sizeof sleeper->fds);
	return text.iov_len <= SETTINGS_MAX && sendmsg(socket, &message, MSG_DONTWAIT) > 0;
}

struct sleeper *sleeper_receive(int socket)
{
	struct sleeper *sleeper;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof sleeper->fds)];
	autofree char *settings = xmalloc(SETTINGS_MAX);
	struct iovec text = {settings, SETTINGS_MAX};
	struct msghdr message = {.msg_iov = &text,
	                         .msg_iovlen = 1,
	                         .msg_control = control,
	                         .msg_controllen = sizeof control};
	ssize_t length = recvmsg(socket, &message, MSG_DONTWAIT);
	const struct cmsghdr *attached = length > 0 ? CMSG_FIRSTHDR(&message) : NULL;
	if (!attached || (message.msg_flags & MSG_CTRUNC))
		return NULL;
	sleeper = xmalloc(sizeof *sleeper);
	sleeper->settings = xstrndup(settings, (size_t)length);
	memcpy(&sleeper->fds, CMSG_DATA(attached), sizeof sleeper->fds);
	close_on_exec(sleeper->fds.lock);
	close_on_exec(sleeper->fds.events);
	close_on_exec(sleeper->fds.alarm);
	return sleeper;
}

void sleeper_free(struct sleeper *sleeper)
{
	close(sleeper->fds.lock);
	close(sleeper->fds.events);
	close(sleeper->fds.alarm);
	free(sleeper->settings);
	free(sleeper);
}
