/* Whole reads and writes. Failure is false, with errno. */
#pragma once

#include "base/text/buf.h"

#define autoclose __attribute__((cleanup(close_indirect), unused))
void close_indirect(int *fd); /* sets it to -1, so a second call is harmless; keeps errno */

bool fd_read(int fd, struct buf *content, size_t limit); /* EFBIG past the limit */
bool fd_write(int fd, const void *bytes, size_t length);
bool fd_copy(int from, int to, long long limit); /* to the end; EFBIG past the limit */
