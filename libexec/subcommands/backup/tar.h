/* Writes a tar archive to stdout, or dies. It is GNU's format, which BSD and busybox read too. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

enum tar_type {
	TAR_FILE = '0',
	TAR_HARD_LINK = '1',
	TAR_SYMBOLIC_LINK = '2',
	TAR_DIRECTORY = '5',
};

void tar_add(enum tar_type type, const char *path, const struct stat *status, const char *target);

/* Stores st_size bytes. False if the file has shrunk, and then zeros make up the rest. */
bool tar_add_file(const char *path, const struct stat *status, int fd);

void tar_finish(void);
