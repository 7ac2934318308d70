/* Decides where a sandbox's request goes, and rewrites its head. For routes, see driver/loan.h. */
#pragma once

#include "base/text/json.h"
#include "net/head.h"

#define BODY_BYTES_MAX ((size_t)1 << 30)

struct request {
	struct head head;
	const cJSON *route;
	const char *rest; /* of the target, after the route's prefix */
	size_t body_length;
	const char *refusal; /* why the status is not 200 */
};

/*
 * Returns 0 if the head is not whole yet, 200 if the request may be passed on, or else the status
 * to refuse it with. `request` starts as {0}, and its head must be freed whatever the result.
 */
int request_parse(struct request *request, const cJSON *routes, const char *bytes, size_t length);

/* The key that the route puts in place of that field of the head, or NULL. */
const cJSON *request_key(const struct request *request, size_t field);

char *request_origin(const struct request *request); /* SCHEME://HOST[:PORT]; caller frees */

/* Adds the head to send upstream. `key_text` gives the value of each key. */
void request_print(const struct request *request, const char *(*key_text)(const cJSON *key),
                   struct buf *output);
