/*
 * A workspace's request queue, state/workspaces/NAME/requests. Its agent can write anything there.
 *
 *   new/ID        a count N, the client's directory and N words, each ended by a NUL; then stdin
 *   waiting/ID/   made by the client. Each side shows that it is alive: the client rewrites
 *                 `pulse`, and the host makes `served` again whenever the client removes it.
 *                 The answer is `stdout`, `stderr` and, last, `status`.
 *
 * A workspace may have several sandboxes. An ID that ends in @PID is left to that claw-sandbox.
 */
#pragma once

#include "base/text/buf.h"

#define REQUEST_BYTES_MAX ((size_t)1 << 20)
#define REQUEST_WORDS_MAX 1000

struct request {
	char *error; /* why it cannot be served, or NULL */
	char *directory;
	struct strings words; /* the verb and its arguments */
	struct buf input;
	int waiting; /* its directory, or -1 */
};

bool requests_open(const char *workspace); /* false, with errno */

/* Removes a batch of entries from new/, and calls `take` with each. False if there was none. */
bool requests_take(void (*take)(struct request *request));

/* Makes `served`. Returns the time of the client's last `pulse`, or -1 if the client has left. */
long long request_heartbeat(const struct request *request);

/* Frees the request. */
void request_answer(struct request *request, int status, const struct buf *output,
                    const struct buf *errors);
