/* Downloads the files of held messages, a few at a time, with retries, and transcribes speech. */
#pragma once

#include "net/http.h"

/* One try at one file. It and all that it points to are valid until download_end. */
struct download {
	const cJSON *record;
	cJSON *file;            /* its entry in the record's `fetch` */
	int fd;                 /* an empty file, to write to */
	long long limit;        /* in bytes */
	struct http_call *call; /* the call in progress, if any, so that /abort can cancel it */
};

enum download_result {
	DOWNLOAD_OK,
	DOWNLOAD_RETRY,
	DOWNLOAD_TOO_LARGE,
	DOWNLOAD_FAILED,
};

/*
 * A platform's way to fetch a file. Now or later, it calls exactly one of download_end and
 * download_http, whose request needs only a URL.
 */
typedef void downloader(struct download *download);
void download_end(struct download *download, enum download_result result, const char *reason);
void download_http(struct download *download, struct http_request request);

/* The rest is for the intake. */
void downloads_open(downloader *platform, long long limit);

/*
 * Gives each entry of the record's `fetch` a `result`, and calls `file_done` after each. A result
 * is {file}, {transcript}, {error}, or, for speech that gave no transcript, {file, error}. The
 * record must not be freed until downloads_finished.
 */
void downloads_start(cJSON *record, callback *file_done);
void downloads_cancel(const cJSON *record); /* a transcriber may take a moment to end */
bool downloads_finished(const cJSON *record);
