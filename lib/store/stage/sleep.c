#include "store/stage/sleep.h"

#include "base/file/lock.h"
#include "base/file/watch.h"
#include "base/process/alarm.h"
#include "store/settings/settings.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sysexits.h>
#include <unistd.h>

#define SOCKET_FD 3
#define SETTINGS_MAX 65536       /* with larger ones, a stage stays awake */
#define SLEEP_AFTER (2 * MINUTE) /* by then, libcurl would not reuse a connection either */

static bool has_supervisor, resumed;
static int lock = -1;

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

void sleep_resume(void)
{
	has_supervisor = true;
	close_on_exec(SOCKET_FD);
	autofree struct sleeper *sleeper = sleeper_receive(SOCKET_FD);
	if (!sleeper)
		return;
	resumed = true;
	lock = sleeper->fds.lock;
	watch_resume(sleeper->fds.events);
	close(sleeper->fds.alarm); /* the stage works out its time afresh */
	settings_resume(sleeper->settings);
	free(sleeper->settings);
}

bool sleep_was_resumed(void)
{
	return resumed;
}

int sleep_lock_open(const char *path)
{
	if (!resumed)
		lock = lock_open(path);
	return lock;
}

static void fall_asleep(void)
{
	autofree char *settings = settings_print();
	struct sleeper sleeper = {{lock, watch_descriptor(), alarm_descriptor()}, settings};
	if (sleeper_send(SOCKET_FD, &sleeper))
		loop_exit(EX_OK);
	else /* as on a system that has no such descriptors to pass */
		loop_on_idle(0, NULL, NULL);
}

void sleep_when_idle(bool (*may_sleep)(void))
{
	long long warm = setting_count("models.idle_timeout") * SECOND;
	if (has_supervisor)
		loop_on_idle(warm && warm < SLEEP_AFTER ? warm : SLEEP_AFTER, may_sleep, fall_asleep);
}
