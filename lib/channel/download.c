#include "channel/download.h"

#include "access/access.h"
#include "base/file/file.h"
#include "base/log.h"
#include "channel/health.h"
#include "channel/join.h"
#include "channel/transcribe.h"
#include "store/queue/capacity.h"
#include "store/record/attachment.h"
#include "store/record/sniff.h"
#include "store/stage/outbox.h"

#include <sys/queue.h>

#define AT_ONCE 12
#define AT_ONCE_IN_CHAT 3
#define TRIES_MAX 15 /* not counting those during an outage */
#define TRY_TIMEOUT (5 * MINUTE)
#define NOTICE_AFTER (10 * SECOND) /* then the sender is told of the delay */

/* One file, over all its tries. */
struct job {
	struct download download; /* first, so that download_end can cast it back */
	cJSON *attachment;        /* describes the saved file */
	callback *done;
	char *path;
	struct child *transcriber;
	int tries, counted_tries;
	long long began_at, last_contact;
	bool sender_told;
	struct timer next_try; /* while it runs, the job stays on the waiting list */
	TAILQ_ENTRY(job) link;
};

static TAILQ_HEAD(, job) waiting = TAILQ_HEAD_INITIALIZER(waiting),
                         running = TAILQ_HEAD_INITIALIZER(running);
static downloader *platform_download;
static long long size_limit;
static struct timer starting;

static void start_waiting(void *context);

static bool is_speech(const struct job *job)
{
	return json_true(job->download.file, "voice");
}

/* Speech is not saved under the sender's name for it, which the transcriber might misread. */
static const char *given_name(const struct job *job)
{
	return is_speech(job) ? NULL : json_string(job->download.file, "name");
}

static void note_origin(const struct job *job)
{
	if (given_name(job) && !json_is(job->attachment, "name", given_name(job)))
		json_set_string(job->attachment, "originalName", given_name(job));
	if (json_true(job->download.file, "quoted"))
		json_set(job->attachment, "quoted", cJSON_CreateTrue());
}

static void finish(void *context, const char *transcript, const char *error)
{
	autofree struct job *job = context;
	if (error)
		log_warn("%s: a file: %s", record_id(job->download.record), error);
	if (transcript) {
		attachment_remove(job->path);
		cJSON_Delete(job->attachment);
	} else if (job->attachment) {
		note_origin(job);
	}
	json_set(job->download.file, "result",
	         json_make("{file: %p, transcript: %s, error: %s}",
	                   transcript ? NULL : (void *)job->attachment, transcript, error));
	TAILQ_REMOVE(&running, job, link);
	free(job->path);
	timer_start(&starting, 0, start_waiting, NULL);
	job->done(NULL);
}

static void add_extension(struct job *job)
{
	autojson cJSON *found = cJSON_CreateObject();
	sniff_file(job->download.fd, found);
	replace(&job->path, format("%s%s", job->path, sniff_extension(json_text(found, "type"))));
}

/*
 * False if no tries are left. A try counts only if the receiver has heard from the platform since
 * the last one, so an outage uses up none.
 */
static bool try_later(struct job *job, const char *reason)
{
	job->counted_tries += job->last_contact != health_last_contact();
	job->last_contact = health_last_contact();
	if (job->counted_tries >= TRIES_MAX)
		return false;
	log_info("%s: a file: trying again: %s", record_id(job->download.record), reason);
	if (!job->sender_told && clock_steady() - job->began_at >= NOTICE_AFTER) {
		job->sender_told = true;
		outbox_commit(join_delay_notice(job->download.record, job->download.file, reason), NULL,
		              NULL);
	}
	TAILQ_REMOVE(&running, job, link);
	TAILQ_INSERT_TAIL(&waiting, job, link);
	timer_start(&job->next_try, clock_backoff(job->tries, 500, MINUTE), start_waiting, NULL);
	timer_start(&starting, 0, start_waiting, NULL);
	return true;
}

void download_end(struct download *download, enum download_result result, const char *reason)
{
	struct job *job = (struct job *)download;
	download->call = NULL;
	if (result == DOWNLOAD_OK && !given_name(job))
		add_extension(job);
	if (result == DOWNLOAD_OK && !(job->attachment = attachment_finish(download->fd, job->path))) {
		result = DOWNLOAD_RETRY;
		reason = strerror(errno);
	}
	close_indirect(&download->fd);
	if (result == DOWNLOAD_OK && is_speech(job)) {
		transcribe(job->path, &job->transcriber, finish, job);
		return;
	}
	if (result != DOWNLOAD_OK)
		attachment_remove(job->path);
	if (result == DOWNLOAD_RETRY && try_later(job, reason))
		return;
	autofree char *error =
	    result == DOWNLOAD_OK ? NULL
	    : result == DOWNLOAD_TOO_LARGE
	        ? format("it is too large: the limit is %lld MB", download->limit >> 20)
	        : format("the download failed (%s)", reason ? reason : "refused");
	finish(job, NULL, error);
}

static void on_response(void *context, const struct http_response *response)
{
	long status = response->status;
	autofree char *reason = status ? format("HTTP %ld", status) : xstrdup(response->error);
	download_end(context,
	             response->too_large                                   ? DOWNLOAD_TOO_LARGE
	             : status / 100 == 2                                   ? DOWNLOAD_OK
	             : status / 100 == 4 && status != 408 && status != 429 ? DOWNLOAD_FAILED
	                                                                   : DOWNLOAD_RETRY,
	             reason);
}

void download_http(struct download *download, struct http_request request)
{
	request.save_to = download->fd;
	request.limit = (size_t)download->limit;
	request.timeout = TRY_TIMEOUT;
	download->call = http_start(&request, on_response, download);
}

static void try_once(struct job *job)
{
	struct download *download = &job->download;
	if (!job->tries++)
		job->began_at = clock_steady();
	replace(&job->path, NULL);
	if (json_integer(job->download.file, "size") > download->limit)
		download_end(download, DOWNLOAD_TOO_LARGE, NULL);
	else if (!capacity_on_disk() && access_authorize(download->record).role != ROLE_OWNER)
		download_end(download, DOWNLOAD_FAILED, "the disk is nearly full");
	else if ((download->fd =
	              attachment_begin(is_speech(job) ? "voice" : given_name(job), &job->path)) < 0)
		download_end(download, DOWNLOAD_RETRY, strerror(errno));
	else
		platform_download(download);
}

/* A transcriber uses every core, so each chat runs only one at a time. */
static bool may_start(const struct job *job)
{
	int in_all = 0, in_chat = 0;
	for (const struct job *other = TAILQ_FIRST(&running); other; other = TAILQ_NEXT(other, link)) {
		in_all++;
		if (json_is(other->download.record, "chatId", json_text(job->download.record, "chatId")))
			in_chat += is_speech(job) && is_speech(other) ? AT_ONCE_IN_CHAT : 1;
	}
	return in_all < AT_ONCE && in_chat < AT_ONCE_IN_CHAT;
}

static void start_waiting(void *context)
{
	for (struct job *job = TAILQ_FIRST(&waiting), *next; job; job = next) {
		next = TAILQ_NEXT(job, link);
		if (job->next_try.running || !may_start(job))
			continue;
		TAILQ_REMOVE(&waiting, job, link);
		TAILQ_INSERT_TAIL(&running, job, link);
		try_once(job);
	}
}

void downloads_open(downloader *platform, long long limit)
{
	platform_download = platform;
	size_limit = limit;
}

void downloads_start(cJSON *record, callback *file_done)
{
	json_each (file, json_get(record, "fetch")) {
		struct job *job = xcalloc(sizeof *job);
		*job = (struct job){.download = {record, file, -1, .limit = size_limit}, .done = file_done};
		TAILQ_INSERT_TAIL(&waiting, job, link);
		timer_start(&starting, 0, start_waiting, NULL);
	}
}

void downloads_cancel(const cJSON *record)
{
	for (struct job *job = TAILQ_FIRST(&waiting), *next; job; job = next) {
		next = TAILQ_NEXT(job, link);
		if (job->download.record == record) {
			TAILQ_REMOVE(&waiting, job, link);
			TAILQ_INSERT_TAIL(&running, job, link);
		}
	}
	for (struct job *job = TAILQ_FIRST(&running), *next; job; job = next) {
		next = TAILQ_NEXT(job, link);
		if (job->download.record != record)
			continue;
		http_cancel(job->download.call);
		timer_stop(&job->next_try);
		if (job->transcriber)
			child_end(job->transcriber);
		else
			download_end(&job->download, DOWNLOAD_FAILED, "/abort");
	}
}

bool downloads_finished(const cJSON *record)
{
	json_each (file, json_get(record, "fetch"))
		if (!json_get(file, "result"))
			return false;
	return true;
}
