/* One try at fetching one file of a message. The receiver's hook knows where the bytes are. */
#pragma once

#include "net/http.h"

/* It lasts, with all that it points to, until download_end. */
struct download {
	const cJSON *record;
	const cJSON *file;      /* its entry in the record's `fetch` */
	int fd;                 /* an empty file, for the bytes */
	long long limit;        /* on their number */
	struct http_call *call; /* the hook's own, if it makes one first, so that it can be cancelled */
};

enum fetched {
	FETCHED,
	FETCH_AGAIN, /* the cause may pass */
	FETCH_TOO_LARGE,
	FETCH_NEVER,
};

/* The hook ends each download once, by one of these, and may do so before it returns. */
void download_end(struct download *download, enum fetched result, const char *reason);
void download_http(struct download *download, struct http_request request); /* needs only a URL */
