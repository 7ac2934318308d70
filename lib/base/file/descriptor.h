/* Reads to the end of a descriptor, and writes in full. A failure returns false and sets errno. */
#pragma once

#include "base/text/buf.h"

#define autoclose __attribute__((cleanup(close_indirect), unused)) /* at the end of the scope */
void close_indirect(int *fd); /* closes *fd and sets it to -1; keeps errno */

bool fd_read(int fd, struct buf *content, size_t limit); /* EFBIG past the limit */
bool fd_write(int fd, const void *bytes, size_t length);
bool fd_copy(int from, int to, long long limit); /* EFBIG past the limit */
