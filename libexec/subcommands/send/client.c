#include "client.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/file/watch.h"
#include "base/process/child.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "store/queue/queue.h"
#include "store/queue/seen.h"

#include <unistd.h>

#define STAGE_TRIES 3
#define CHECK_EVERY 100

static void (*hear)(const cJSON *record);
static bool overhearing;
static char *chat, *replies;
static struct child *stages;
static struct timer closing;
static int runner_lock, stage_starts, closing_status = -1;

static void take_reply(const char *name)
{
	autofree char *path = format("%s/%s", replies, name);
	autojson cJSON *record = closing_status < 0 && *name != '.' ? file_json(path) : NULL;
	bool ours =
	    json_is(record, "chatId", chat) || (record && overhearing && !json_get(record, "chatId"));
	if (!ours)
		return;
	hear(record);
	unlink(path);
	stage_starts = 0;
}

static void replies_changed(void *context, const char *name, bool finished)
{
	autostrings struct strings names = {0};
	if (name)
		strings_add(&names, name);
	else
		directory_list(replies, &names);
	for (size_t i = 0; i < names.count; i++)
		take_reply(names.items[i]);
}

static void run_stages(void *context);

static void stages_exited(void *context, struct child *child)
{
	stages = NULL;
	replies_changed(NULL, NULL, true);
	if (closing_status >= 0)
		loop_exit(closing_status);
	else if (stage_starts >= STAGE_TRIES)
		die(EX_TEMPFAIL, "claw-run-agent keeps ending; the message stays in queue/incoming");
	else
		lock_await(runner_lock, run_stages, NULL);
}

static void pass_on_errors(void *context, const char *bytes, size_t length)
{
	fd_write(STDERR_FILENO, bytes, length);
}

/*
 * The stages serve everyone, so they may outlive us. They get none of our descriptors, or a script
 * that reads our output would wait for them.
 */
static void run_stages(void *context)
{
	lock_release(runner_lock);
	if (closing_status >= 0)
		return;
	autofree char *drain = program_path("libexec/claw/drain");
	stage_starts++;
	stages = child_start(&(struct child_plan){
	    .argv = (char *[]){drain, "--stay", NULL}, .outlives_us = true, .exited = stages_exited});
	if (!stages)
		die(EX_UNAVAILABLE, "cannot run %s: %s", drain, strerror(errno));
	stages->err.bytes = pass_on_errors;
}

void client_open(void (*heard)(const cJSON *record), bool overhears)
{
	autofree char *incoming = queue_path("incoming");
	autofree char *outgoing = queue_path("outgoing/" CHANNEL_CLI);
	seen_require_links();
	hear = heard;
	overhearing = overhears;
	chat = record_new_id();
	replies = format("%s/new", outgoing);
	if (!queue_make(incoming) || (runner_lock = lock_open(incoming)) < 0)
		die(EX_TEMPFAIL, "cannot open %s: %s", incoming, strerror(errno));
	watch_directory(replies, replies_changed, NULL);
	if (overhears)
		replies_changed(NULL, NULL, true);
	if (lock_try(runner_lock))
		run_stages(NULL);
	else
		lock_await(runner_lock, run_stages, NULL);
}

cJSON *client_message(const char *text)
{
	cJSON *record = record_new(CHANNEL_CLI, text);
	json_set_string(record, "chatId", chat);
	return record;
}

char *client_put(const cJSON *record)
{
	autofree char *incoming = queue_path("incoming");
	char *path = queue_add(incoming, record);
	if (!path || !queue_sync(incoming))
		die(errno == EFBIG ? EX_DATAERR : EX_TEMPFAIL, "cannot queue the message: %s",
		    strerror(errno));
	log_in("queue", LOG_INFO, "%s: received", record_id(record));
	return path;
}

bool client_runs_stages(void)
{
	return stages;
}

static void leave_if_others_are_served(void *context)
{
	autofree char *running = queue_path("incoming/cur");
	autofree char *waiting = queue_path("incoming/new");
	autostrings struct strings names = {0};
	directory_list(running, &names);
	directory_list(waiting, &names);
	if (names.count)
		loop_exit(closing_status);
	else
		timer_start(&closing, CHECK_EVERY, leave_if_others_are_served, NULL);
}

void client_close(int status)
{
	closing_status = status;
	if (!stages) {
		loop_exit(status);
		return;
	}
	writer_close(&stages->input);
	timer_start(&closing, CHECK_EVERY, leave_if_others_are_served, NULL);
}
