#include "channel/fetch.h"

#include "access/access.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/text/text.h"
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
#define TRIES 15 /* that fail while the platform is otherwise in reach */
#define TRY_TIMEOUT (5 * MINUTE)
#define TELL_AFTER (10 * SECOND)
#define USUAL_LIMIT (100LL << 20)

struct job {
	struct download download; /* first, so that a download is its job */
	cJSON *file, *staged;
	char *path;
	struct child *transcriber;
	int tries, tries_in_reach;
	long long began_at, last_contact;
	bool told;
	struct timer next_try; /* runs while the job is back among the waiting */
	TAILQ_ENTRY(job) link;
};

static TAILQ_HEAD(, job) waiting = TAILQ_HEAD_INITIALIZER(waiting),
                         running = TAILQ_HEAD_INITIALIZER(running);
static const struct receiver *receiver;
static callback *tell;
static struct timer starting;

static void start_waiting(void *context);

static bool is_speech(const struct job *job)
{
	return json_true(job->file, "voice");
}

static void conclude(void *context, const char *transcript, const char *trouble)
{
	autofree struct job *job = context;
	if (trouble)
		log_warn("%s: a file: %s", record_id(job->download.record), trouble);
	if (transcript) {
		attachment_remove(job->path);
		cJSON_Delete(job->staged);
	}
	json_set(job->file, "outcome",
	         json_make("{file: %p, transcript: %s, trouble: %s}",
	                   transcript ? NULL : (void *)job->staged, transcript, trouble));
	TAILQ_REMOVE(&running, job, link);
	free(job->path);
	timer_start(&starting, 0, start_waiting, NULL);
	tell(NULL);
}

/* Speech never keeps the sender's name for it, which a transcriber's options might misread. */
static const char *given_name(const struct job *job)
{
	return is_speech(job) ? NULL : json_string(job->file, "name");
}

static void name_by_type(struct job *job)
{
	autojson cJSON *found = cJSON_CreateObject();
	sniff_file(job->download.fd, found);
	replace(&job->path, format("%s%s", job->path, sniff_extension(json_text(found, "type"))));
}

/* An outage uses up no tries: one counts only if the receiver has heard from the platform since. */
static bool try_later(struct job *job, const char *reason)
{
	job->tries_in_reach += job->last_contact != health_last_contact();
	job->last_contact = health_last_contact();
	if (job->tries_in_reach >= TRIES)
		return false;
	log_info("%s: a file: trying again: %s", record_id(job->download.record), reason);
	if (!job->told && clock_steady() - job->began_at >= TELL_AFTER) {
		job->told = true;
		outbox_commit(join_delay_notice(job->download.record, job->file, reason), NULL, NULL);
	}
	TAILQ_REMOVE(&running, job, link);
	TAILQ_INSERT_TAIL(&waiting, job, link);
	timer_start(&job->next_try, clock_backoff(job->tries, 500, MINUTE), start_waiting, NULL);
	timer_start(&starting, 0, start_waiting, NULL);
	return true;
}

void download_end(struct download *download, enum fetched result, const char *reason)
{
	struct job *job = (struct job *)download;
	download->call = NULL;
	if (result == FETCHED && !given_name(job))
		name_by_type(job);
	if (result == FETCHED && !(job->staged = attachment_finish(download->fd, job->path))) {
		result = FETCH_AGAIN;
		reason = strerror(errno);
	}
	close_indirect(&download->fd);
	if (result == FETCHED && is_speech(job)) {
		transcribe(job->path, &job->transcriber, conclude, job);
		return;
	}
	if (result != FETCHED)
		attachment_remove(job->path);
	if (result == FETCH_AGAIN && try_later(job, reason))
		return;
	autofree char *trouble =
	    result == FETCHED ? NULL
	    : result == FETCH_TOO_LARGE
	        ? format("it is too large: the limit is %lld MB", download->limit >> 20)
	        : format("the download failed (%s)", reason ? reason : "refused");
	conclude(job, NULL, trouble);
}

static void answered(void *context, const struct http_response *response)
{
	long status = response->status;
	autofree char *reason = status ? format("HTTP %ld", status) : xstrdup(response->error);
	download_end(context,
	             response->too_large                                   ? FETCH_TOO_LARGE
	             : status / 100 == 2                                   ? FETCHED
	             : status / 100 == 4 && status != 408 && status != 429 ? FETCH_NEVER
	                                                                   : FETCH_AGAIN,
	             reason);
}

void download_http(struct download *download, struct http_request request)
{
	request.save_to = download->fd;
	request.limit = (size_t)download->limit;
	request.timeout = TRY_TIMEOUT;
	download->call = http_start(&request, answered, download);
}

static void try_once(struct job *job)
{
	struct download *download = &job->download;
	if (!job->tries++)
		job->began_at = clock_steady();
	replace(&job->path, NULL);
	if (json_integer(job->file, "size") > download->limit)
		download_end(download, FETCH_TOO_LARGE, NULL);
	else if (!room_on_disk() && access_authorize(download->record).role != ROLE_OWNER)
		download_end(download, FETCH_NEVER, "the disk is nearly full");
	else if ((download->fd =
	              attachment_begin(is_speech(job) ? "voice" : given_name(job), &job->path)) < 0)
		download_end(download, FETCH_AGAIN, strerror(errno));
	else
		receiver->fetch(download);
}

/* A transcriber takes every core, so a chat runs one at a time. */
static bool has_room(const struct job *job)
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
		if (job->next_try.running || !has_room(job))
			continue;
		TAILQ_REMOVE(&waiting, job, link);
		TAILQ_INSERT_TAIL(&running, job, link);
		try_once(job);
	}
}

void fetch_open(const struct receiver *wanted, callback *one_finished)
{
	receiver = wanted;
	tell = one_finished;
}

void fetch_files(cJSON *record)
{
	long long limit = receiver->file_limit ? receiver->file_limit : USUAL_LIMIT;
	json_each (file, json_get(record, "fetch")) {
		struct job *job = xcalloc(sizeof *job);
		*job = (struct job){.download = {record, file, -1, .limit = limit}, .file = file};
		TAILQ_INSERT_TAIL(&waiting, job, link);
		timer_start(&starting, 0, start_waiting, NULL);
	}
}

void fetch_cancel(const cJSON *record)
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
		if (job->download.call)
			http_cancel(job->download.call);
		timer_stop(&job->next_try);
		if (job->transcriber)
			child_end(job->transcriber);
		else
			download_end(&job->download, FETCH_NEVER, "/abort");
	}
}

bool fetch_finished(const cJSON *record)
{
	json_each (file, json_get(record, "fetch"))
		if (!json_get(file, "outcome"))
			return false;
	return true;
}
