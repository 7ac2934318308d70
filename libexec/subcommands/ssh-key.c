/* The work behind `claw ssh-key`: gives a workspace a key pair, unless it has one. */
#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/platform/platform.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "store/settings/settings.h"
#include "workspace/beneath.h"
#include "workspace/workspace.h"

#include <fcntl.h>
#include <stdio.h>

#define KEY_BYTES_MAX 16384

static const char usage[] = "usage: ssh-key WORKSPACE DIRECTORY\n"
                            "Copy in the pair from DIRECTORY, and print the public key.\n";

static bool copy_in(const char *home, const char *directory, const char *file, int flags)
{
	autofree char *from = format("%s/%s", directory, file), *to = format(".ssh/%s", file);
	autobuf struct buf content = {0};
	if (!file_read(from, &content, KEY_BYTES_MAX))
		return false;
	autoclose int fd = beneath_open(home, to, O_WRONLY | O_CREAT | flags);
	if (fd < 0)
		return false;
	return (fd_write(fd, content.data, content.length) && platform_sync(fd)) ||
	       beneath_discard(home, to);
}

static int give_key(const char *name, const char *directory)
{
	workspace_require(name);
	autofree char *home = workspace_state(name, "home");
	bool done = directory_make(home) && (copy_in(home, directory, "id_ed25519", O_EXCL)
	                                         ? copy_in(home, directory, "id_ed25519.pub", O_TRUNC)
	                                         : errno == EEXIST);
	done = done && (copy_in(home, directory, "config", O_EXCL) || errno == EEXIST);
	autoclose int fd = done ? beneath_open(home, ".ssh/id_ed25519.pub", O_RDONLY) : -1;
	autobuf struct buf key = {0};
	if (fd < 0 || !fd_read(fd, &key, KEY_BYTES_MAX))
		die(EX_CANTCREAT, "cannot use the key in %s/.ssh: %s", home, beneath_error(errno));
	autofree char *text = text_trim(text_from_bytes(buf_text(&key), key.length));
	autofree char *line = text_one_line(text);
	return puts(line) < 0 ? EX_IOERR : EX_OK;
}

int main(int argc, char **argv)
{
	program_start_helper(argv, usage);
	program_option(argc, argv, NULL);
	if (argc - optind != 2)
		program_misuse("give a workspace and a directory");
	settings_open(NULL);
	return give_key(text_lower(argv[optind]), argv[optind + 1]);
}
