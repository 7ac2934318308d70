#include "base/file/lock.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/log.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <unistd.h>

int lock_open(const char *path)
{
	int flags = O_RDWR | O_CREAT | O_CLOEXEC;
	int fd = open(path, flags, 0600);
	if (fd < 0 && errno == EISDIR)
		return open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0 && errno == ENOENT && directory_make_parent(path))
		return open(path, flags, 0600);
	return fd;
}

int lock_wait(const char *path)
{
	int fd = lock_open(path);
	if (fd < 0 || flock(fd, LOCK_EX) == 0)
		return fd;
	close_indirect(&fd);
	return -1;
}

bool lock_peek(int fd)
{
	return flock(fd, LOCK_SH | LOCK_NB) == 0;
}

void lock_release(int fd)
{
	flock(fd, LOCK_UN);
}

bool lock_try(int fd)
{
	/* A shared lock is only a brief check for a holder, so retry for 2 s while we meet one. */
	for (int tries = 0; tries < 2000; tries++) {
		if (flock(fd, LOCK_EX | LOCK_NB) == 0)
			return true;
		if (!lock_peek(fd))
			return false;
		lock_release(fd);
		poll(NULL, 0, 1);
	}
	return false;
}

bool lock_held(const char *path)
{
	autoclose int fd = open(path, O_RDONLY | O_CLOEXEC);
	return fd >= 0 && !lock_peek(fd);
}

/* flock cannot be polled, so a thread blocks in it and then closes a pipe. */
struct waiter {
	int fd, done[2];
	callback *acquired;
	void *context;
};

static void *block_on_lock(void *context)
{
	const struct waiter *waiter = context;
	while (flock(waiter->fd, LOCK_EX))
		poll(NULL, 0, SECOND);
	close(waiter->done[1]);
	return NULL;
}

static void on_acquired(void *context, short events)
{
	autofree struct waiter *waiter = context;
	loop_forget(waiter->done[0]);
	close(waiter->done[0]);
	waiter->acquired(waiter->context);
}

void lock_await(int fd, callback *acquired, void *context)
{
	struct waiter *waiter = xcalloc(sizeof *waiter);
	*waiter = (struct waiter){.fd = fd, .acquired = acquired, .context = context};
	pthread_t thread;
	if (!pipe_open(waiter->done) || (errno = pthread_create(&thread, NULL, block_on_lock, waiter)))
		die(EX_OSERR, "cannot wait for a lock: %s", strerror(errno));
	pthread_detach(thread);
	loop_watch(waiter->done[0], POLLIN, on_acquired, waiter);
}
