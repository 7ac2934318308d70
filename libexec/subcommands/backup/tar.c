#include "tar.h"

#include "base/log.h"

#include <stdio.h>
#include <unistd.h>

#define BLOCK 512
#define LONG_NAME 'L'
#define LONG_TARGET 'K'

struct header {
	char name[100], mode[8], user[8], group[8], size[12], modified[12], checksum[8], type;
	char target[100], magic[8], unused[247];
};

static const char zeros[2 * BLOCK];

static void put(const void *bytes, size_t length)
{
	if (fwrite(bytes, 1, length, stdout) != length)
		die(EX_IOERR, "cannot write the archive: %s", strerror(errno));
}

static void pad(long long length)
{
	put(zeros, (size_t)((BLOCK - length % BLOCK) % BLOCK));
}

/* In octal, or if that does not fit, in base 256 with the first bit set. */
static void set_number(char *field, int width, long long number)
{
	bool fits = number >> 3 * (width - 1) == 0;
	for (int i = width - 1 - fits; i >= 0; i--, number >>= fits ? 3 : 8)
		field[i] = (char)(fits ? '0' + (number & 7) : number & 255);
	if (!fits)
		field[0] = (char)128;
}

static void put_header(char type, const char *path, const struct stat *status, const char *target)
{
	struct header header = {
	    .type = type, .user = "0000000", .group = "0000000", .magic = "ustar  "};
	memcpy(header.name, path, strnlen(path, sizeof header.name));
	memcpy(header.target, target, strnlen(target, sizeof header.target));
	/* Whoever unpacks it must be able to fill a directory, and to remove it again. */
	set_number(header.mode, sizeof header.mode,
	           (status->st_mode & 0777) | (type == TAR_DIRECTORY ? 0700 : 0));
	bool has_content = type == TAR_FILE || type == LONG_NAME || type == LONG_TARGET;
	set_number(header.size, sizeof header.size, has_content ? status->st_size : 0);
	set_number(header.modified, sizeof header.modified,
	           status->st_mtime > 0 ? status->st_mtime : 0);
	memset(header.checksum, ' ', sizeof header.checksum);
	long long sum = 0;
	for (size_t i = 0; i < sizeof header; i++)
		sum += ((const unsigned char *)&header)[i];
	set_number(header.checksum, sizeof header.checksum - 1, sum);
	put(&header, sizeof header);
}

/* A text that its field cannot hold goes before the header, as the content of another. */
static void put_if_long(char type, const char *text)
{
	size_t length = strlen(text) + 1;
	if (length <= sizeof((struct header *)NULL)->name)
		return;
	put_header(type, "././@LongLink", &(struct stat){.st_size = (off_t)length}, "");
	put(text, length);
	pad((long long)length);
}

void tar_add(enum tar_type type, const char *path, const struct stat *status, const char *target)
{
	put_if_long(LONG_TARGET, target);
	put_if_long(LONG_NAME, path);
	put_header((char)type, path, status, target);
}

bool tar_add_file(const char *path, const struct stat *status, int fd)
{
	static char chunk[1 << 16];
	bool whole = true;
	tar_add(TAR_FILE, path, status, "");
	for (long long left = status->st_size; left > 0;) {
		size_t wanted = left < (long long)sizeof chunk ? (size_t)left : sizeof chunk;
		ssize_t got = whole ? read(fd, chunk, wanted) : 0;
		if (got < 0)
			die(EX_IOERR, "cannot read %s: %s", path, strerror(errno));
		if (!(whole = got > 0))
			memset(chunk, 0, (size_t)(got = (ssize_t)wanted));
		put(chunk, (size_t)got);
		left -= got;
	}
	pad(status->st_size);
	return whole;
}

void tar_finish(void)
{
	put(zeros, sizeof zeros);
	if (fflush(stdout))
		die(EX_IOERR, "cannot write the archive: %s", strerror(errno));
}
