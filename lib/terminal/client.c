#include "terminal/client.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/file/watch.h"
#include "base/process/child.h"
#include "base/process/program.h"
#include "store/queue/queue.h"
#include "store/queue/seen.h"

#include <unistd.h>

#define STAGE_TRIES 3
#define CHECK_EVERY 100
#define INTERRUPTED (128 + SIGINT)

static struct client client;
static char *chat, *replies;
static cJSON *unanswered; /* message ids, and their files in queue/incoming */
static struct child *stages;
static struct timer exit_check;
static bool input_ended, interrupted, closing;
static int runner_lock, stage_starts, status;

/* Our stages exit when their stdin ends, but we need not wait while they serve someone else. */
static void exit_if_others_are_served(void *context)
{
	autofree char *running = queue_path("incoming/cur");
	autofree char *waiting = queue_path("incoming/new");
	autostrings struct strings names = {0};
	directory_list(running, &names);
	directory_list(waiting, &names);
	if (names.count)
		loop_exit(status);
	else
		timer_start(&exit_check, CHECK_EVERY, exit_if_others_are_served, NULL);
}

static void close_client(void)
{
	closing = true;
	if (!stages) {
		loop_exit(status);
		return;
	}
	writer_close(&stages->input);
	timer_start(&exit_check, CHECK_EVERY, exit_if_others_are_served, NULL);
}

void client_prompt_if_idle(void)
{
	if (unanswered->child)
		return;
	interrupted = false;
	if (input_ended)
		close_client();
	else if (client.prompt)
		client.prompt();
}

void client_end_input(void *context)
{
	input_ended = true;
	client_prompt_if_idle();
}

static void on_reply(const cJSON *reply)
{
	int failure = client.show(reply);
	if (failure)
		status = failure == TURN_FAILED && interrupted ? INTERRUPTED : failure;
	if (record_is_progress(reply))
		return;
	if (record_is_outcome(reply)) {
		json_set(unanswered, json_text(reply, "inReplyTo"), NULL);
		json_each (id, json_get(reply, "settles"))
			json_set(unanswered, cJSON_IsString(id) ? id->valuestring : "", NULL);
	}
	if (json_true(reply, "question") && unanswered->child && !input_ended)
		client.prompt();
	client_prompt_if_idle();
}

static void take_reply(const char *name)
{
	autofree char *path = format("%s/%s", replies, name);
	autojson cJSON *record = !closing && *name != '.' ? file_json(path) : NULL;
	bool unaddressed = record && !json_get(record, "chatId");
	if (!json_is(record, "chatId", chat) && !(unaddressed && client.takes_unaddressed))
		return;
	on_reply(record);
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
	if (closing)
		loop_exit(status);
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
	if (closing)
		return;
	autofree char *drain = program_path("libexec/claw/drain");
	stage_starts++;
	stages = child_start(&(struct child_plan){
	    .argv = (char *[]){drain, "--stay", NULL}, .outlives_us = true, .exited = stages_exited});
	if (!stages)
		die(EX_UNAVAILABLE, "cannot run %s: %s", drain, strerror(errno));
	stages->err.bytes = pass_on_errors;
}

void client_send(const char *text, cJSON *fields)
{
	autojson cJSON *record = record_new(CHANNEL_CLI, text);
	json_set_string(record, "chatId", chat);
	json_set_string(record, "workspace", client.workspace);
	json_each (field, fields)
		json_set(record, field->string, json_copy(field));
	cJSON_Delete(fields);
	autofree char *incoming = queue_path("incoming");
	autofree char *path = queue_commit(incoming, record);
	if (!path)
		die(errno == EFBIG ? EX_DATAERR : EX_TEMPFAIL, "cannot queue the message: %s",
		    strerror(errno));
	log_in("queue", LOG_INFO, "%s: received", record_id(record));
	json_set_string(unanswered, record_id(record), path);
}

/* The first Ctrl-C withdraws the messages that wait, and aborts a running one. A second exits. */
static void interrupt(void)
{
	if (interrupted || !unanswered->child) {
		loop_exit(INTERRUPTED);
		return;
	}
	json_each_removable (sent, unanswered)
		if (unlink(sent->valuestring) == 0)
			json_remove(unanswered, sent);
	interrupted = unanswered->child;
	if (interrupted) /* ownTurn spares the next turn, if ours ends before this is read */
		client_send("/abort", json_make("{ownTurn: true}"));
	else if (!client.prompt)
		status = INTERRUPTED;
	client_prompt_if_idle();
}

/* If claw is stopped, the turn runs in our own stages, and must not go on where nobody sees it. */
static void hang_up(void)
{
	input_ended = true;
	if (stages)
		interrupt();
	else
		loop_exit(INTERRUPTED);
}

void client_open(struct client wanted)
{
	autofree char *incoming = queue_path("incoming");
	client = wanted;
	chat = record_new_id();
	replies = queue_path("outgoing/" CHANNEL_CLI "/new");
	unanswered = cJSON_CreateObject();
	loop_on_stop(hang_up);
	loop_on_signal(SIGINT, interrupt);
	seen_require_links();
	if (!queue_make(incoming) || (runner_lock = lock_open(incoming)) < 0)
		die(EX_TEMPFAIL, "cannot open %s: %s", incoming, strerror(errno));
	watch_directory(replies, replies_changed, NULL);
	if (client.takes_unaddressed)
		replies_changed(NULL, NULL, true);
	if (lock_try(runner_lock))
		run_stages(NULL);
	else
		lock_await(runner_lock, run_stages, NULL);
}
