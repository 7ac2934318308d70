#include "base/platform/platform.h"

#include <fcntl.h>
#include <stddef.h>
#include <unistd.h>

#if defined(__linux__) && !defined(CLAW_KQUEUE)
#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>

/*
 * A user has only 128 inotify instances for all their programs. When none is left we use the older
 * dnotify, which has no limit. Its signal names no file, and is passed on through this eventfd.
 */
static int dnotify_events = -1;

static void on_dnotify(int number)
{
	int saved = errno;
	(void)!write(dnotify_events, &(eventfd_t){1}, sizeof(eventfd_t));
	errno = saved;
}

static int dnotify_add(const char *directory)
{
	int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0 || fcntl(fd, F_NOTIFY, DN_CREATE | DN_MODIFY | DN_MULTISHOT) == 0)
		return fd;
	close(fd);
	return -1;
}

int platform_events_open(void)
{
	int events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	if (events >= 0)
		return events;
	sigaction(SIGIO, &(struct sigaction){.sa_handler = on_dnotify, .sa_flags = SA_RESTART}, NULL);
	return dnotify_events = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
}

int platform_events_add(int events, const char *directory)
{
	if (events == dnotify_events)
		return dnotify_add(directory);
	return inotify_add_watch(events, directory, IN_CREATE | IN_MOVED_TO | IN_CLOSE_WRITE);
}

void platform_events_read(int events, void (*each)(const struct platform_event *))
{
	_Alignas(struct inotify_event) char bytes[4096];
	ssize_t length = read(events, bytes, sizeof bytes);
	if (events == dnotify_events) {
		each(&(struct platform_event){.watch = -1});
		return;
	}
	for (ssize_t at = 0; at < length;) {
		const struct inotify_event *event = (const void *)(bytes + at);
		each(&(struct platform_event){.watch = event->wd,
		                              .name = event->len ? event->name : NULL,
		                              .finished = !(event->mask & IN_CREATE),
		                              .removed = event->mask & IN_IGNORED});
		at += (ssize_t)(sizeof *event + event->len);
	}
}

bool platform_events_can_pass(void)
{
	return dnotify_events < 0;
}

#else
#include <sys/event.h>
#include <time.h>

int platform_events_open(void)
{
	return kqueue();
}

int platform_events_add(int events, const char *directory)
{
	int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		return -1;
	struct kevent change;
	EV_SET(&change, fd, EVFILT_VNODE, EV_ADD | EV_CLEAR, NOTE_WRITE, 0, NULL);
	if (kevent(events, &change, 1, NULL, 0, NULL) == 0)
		return fd;
	close(fd);
	return -1;
}

void platform_events_read(int events, void (*each)(const struct platform_event *))
{
	struct kevent ready[16];
	int count = kevent(events, NULL, 0, ready, 16, &(struct timespec){0});
	for (int i = 0; i < count; i++)
		each(&(struct platform_event){.watch = (int)ready[i].ident});
}

bool platform_events_can_pass(void)
{
	return false;
}
#endif
