/*
 * The head of an HTTP/1 message: its first line and its fields. The parser is strict, as it reads
 * what a sandbox sends: it refuses folded lines, control characters and an ambiguous body length.
 */
#pragma once

#include "base/text/buf.h"

#define HEAD_BYTES_MAX 65536
#define HEAD_FIELDS_MAX 200

enum head_kind {
	HEAD_REQUEST,
	HEAD_RESPONSE,
};

enum head_result {
	HEAD_COMPLETE,
	HEAD_INCOMPLETE,
	HEAD_MALFORMED,
	HEAD_TOO_LARGE,
};

struct head {
	const char *method, *target; /* of a request */
	int status;                  /* of a response */
	const char *reason;          /* likewise */
	const char *version;         /* HTTP/1.0 or HTTP/1.1 */
	struct {
		const char *name, *value;
	} fields[HEAD_FIELDS_MAX];
	size_t count;
	size_t length; /* in bytes, with the blank line: the body starts here */
	char *text;    /* holds the strings above */
};

#define autohead __attribute__((cleanup(head_free)))
void head_free(struct head *head);

/* `head` starts as {0}, and must be freed whatever the result. */
enum head_result head_parse(struct head *head, enum head_kind kind, const char *bytes,
                            size_t length);

/*
 * Adds to `input` from `fd` until it starts with a head, then parses that and removes it. It blocks
 * for `timeout` ms in all, or with 0 for ever. The result is incomplete if the time or the input
 * ends.
 */
enum head_result head_read(struct head *head, enum head_kind kind, int fd, struct buf *input,
                           long long timeout);

const char *head_field(const struct head *head, const char *name); /* in any case; or NULL */

/* Adds each field as a line, except those in `left_out`: lower-case names with spaces between. */
void head_copy_fields(const struct head *head, const char *left_out, struct buf *output);
