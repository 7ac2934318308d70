#include "relay.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/process/stream.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

static int master;
static struct termios modes;
static struct writer to_sandbox;

static void copy_size(void)
{
	struct winsize size;
	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
		ioctl(to_sandbox.fd, TIOCSWINSZ, &size);
}

int relay_open(void)
{
	master = posix_openpt(O_RDWR | O_NOCTTY);
	int slave = master < 0 || grantpt(master) || unlockpt(master)
	                ? -1
	                : open(ptsname(master), O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (slave < 0 || tcgetattr(STDIN_FILENO, &modes) || tcsetattr(slave, TCSANOW, &modes))
		die(EX_OSERR, "cannot open a terminal: %s", strerror(errno));
	fcntl(master, F_SETFD, FD_CLOEXEC);
	fd_set_nonblocking(master);
	to_sandbox.fd = fcntl(master, F_DUPFD_CLOEXEC, 0); /* a descriptor can have only one watcher */
	copy_size();
	return slave;
}

static bool copy_output(void)
{
	char bytes[16384];
	ssize_t length = read(master, bytes, sizeof bytes);
	return length > 0 && fd_write(STDOUT_FILENO, bytes, (size_t)length);
}

static void on_output(void *context, short events)
{
	if (!copy_output() && errno != EAGAIN)
		loop_forget(master);
}

static void on_input(void *context, short events)
{
	char bytes[4096];
	ssize_t length = read(STDIN_FILENO, bytes, sizeof bytes);
	if (length > 0) {
		writer_add(&to_sandbox, bytes, (size_t)length);
	} else {
		loop_forget(STDIN_FILENO);
		raise(SIGTERM); /* the terminal has gone */
	}
}

void relay_start(void)
{
	struct termios raw = modes;
	cfmakeraw(&raw);
	tcsetattr(STDIN_FILENO, TCSADRAIN, &raw);
	writer_start(&to_sandbox, to_sandbox.fd);
	loop_watch(STDIN_FILENO, POLLIN, on_input, NULL);
	loop_watch(master, POLLIN, on_output, NULL);
	loop_on_signal(SIGWINCH, copy_size);
}

void relay_finish(void)
{
	while (copy_output())
		;
	loop_forget(STDIN_FILENO);
	tcsetattr(STDIN_FILENO, TCSADRAIN, &modes);
}
