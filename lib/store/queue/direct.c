#include "store/queue/direct.h"

#include "base/text/text.h"
#include "store/settings/home.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_pipe(int fd)
{
	struct stat status;
	return fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode);
}

/* Each home locks a different byte: a reader in another home cannot take from our spool. */
static struct flock our_byte(short type)
{
	off_t offset = (off_t)(text_hash(home_directory()) % INT32_MAX);
	return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
}

void direct_announce(void)
{
	struct flock lock = our_byte(F_RDLCK);
	if (is_pipe(STDIN_FILENO))
		fcntl(STDIN_FILENO, F_SETLK, &lock);
}

bool direct_output(void)
{
	static bool direct;
	struct flock lock = our_byte(F_WRLCK);
	if (!direct && is_pipe(STDOUT_FILENO))
		direct = fcntl(STDOUT_FILENO, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
	return direct;
}
