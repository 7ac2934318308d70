/*
 * While work runs, the notice of its loss is kept ready in state/background/, locked. So the chat
 * is told even if the runner is killed or the power fails.
 */
#include "background.h"

#include "access/alert.h"
#include "admission.h"
#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/log.h"
#include "base/platform/platform.h"
#include "base/text/text.h"
#include "outcome.h"
#include "pictures.h"
#include "store/queue/failed.h"
#include "store/queue/queue.h"
#include "store/settings/home.h"
#include "store/stage/stage.h"
#include "task/run_record.h"
#include "unattended.h"
#include "workspace/workspace.h"

#include <unistd.h>

struct background {
	cJSON *notice; /* or NULL, if no chat may be told */
	char *path;
	int lock;
	bool keeps_agent;
};

static cJSON *message_to_last_chat(const char *text, const char *workspace, const cJSON *last)
{
	bool script_has_exited = wiring.queued && record_is_scripted(last);
	autojson cJSON *chat = script_has_exited ? workspace_route(workspace) : NULL;
	cJSON *reply = record_reply(chat ? chat : last, text);
	if (wiring.queued && json_is(reply, "channel", CHANNEL_CLI))
		json_set(reply, "chatId", NULL); /* that terminal may have closed, and any will do */
	return reply;
}

static void add_lines(struct buf *list, const cJSON *tasks)
{
	json_each (task, tasks)
		if (cJSON_IsString(task))
			buf_printf(list, "%s%s", list->length ? "\n" : "", task->valuestring);
}

static cJSON *loss_notice(const cJSON *event, const char *workspace, const cJSON *last)
{
	struct grant grant = last ? authorize(last) : (struct grant){0};
	if (grant.role == ROLE_STRANGER && !grant.undecided)
		return NULL;
	autobuf struct buf list = {0};
	add_lines(&list, json_get(event, "tasks"));
	add_lines(&list, json_get(event, "detached"));
	autofree char *block = text_code_block(buf_text(&list));
	autofree char *text =
	    format("The agent was ended, which cut short this background work:\n\n%s", block);
	return message_to_last_chat(text, workspace, last);
}

static void save_notice(struct background *work)
{
	autofree char *line = record_line(work->notice);
	work->path = home_path("state/background/%s.json", record_id(work->notice));
	work->lock = lock_open(work->path);
	if (!line || work->lock < 0 || !lock_try(work->lock) ||
	    !fd_write(work->lock, line, strlen(line)) || !platform_sync(work->lock) ||
	    !directory_sync_parent(work->path))
		log_warn("cannot write %s: %s", work->path, strerror(errno));
}

void background_update(struct background **work, const cJSON *event, const char *workspace,
                       const cJSON *last)
{
	autofree struct background *old = *work;
	*work = NULL;
	bool has_tasks = json_first(json_get(event, "tasks"));
	if (has_tasks || json_first(json_get(event, "detached"))) {
		*work = xcalloc(sizeof **work);
		**work = (struct background){
		    .notice = loss_notice(event, workspace, last), .lock = -1, .keeps_agent = has_tasks};
		if ((*work)->notice && !wiring.no_keep)
			save_notice(*work);
	}
	if (!old)
		return;
	if (old->path)
		unlink(old->path);
	close_indirect(&old->lock);
	free(old->path);
	cJSON_Delete(old->notice);
}

bool background_keeps_agent(const struct background *work)
{
	return work && work->keeps_agent;
}

void background_lost(struct background **work)
{
	if (*work)
		send_message(json_copy((*work)->notice));
	background_update(work, NULL, NULL, NULL);
}

void background_recover(void)
{
	autofree char *directory = home_path("state/background");
	autostrings struct strings names = {0};
	directory_list(directory, &names);
	for (size_t i = 0; i < names.count; i++) {
		autofree char *path = format("%s/%s", directory, names.items[i]);
		if (lock_held(path))
			continue;
		autojson cJSON *notice = file_json(path);
		autofree char *queue = notice ? queue_outgoing(notice) : NULL;
		if (!queue || queue_put(queue, notice))
			unlink(path);
	}
}

/* The chat has lost access, but perhaps only by a mistake in the settings. */
static void keep_unsent(const cJSON *last, const char *text, const char *refusal)
{
	autojson cJSON *reply = record_reply(last, text);
	autofree char *queue = queue_outgoing(reply);
	autofree char *alert = format("A reply was not sent: %s. It is kept in queue/failed.", refusal);
	if (failed_keep(reply, queue, refusal))
		send_message(alert_new(NULL, alert));
}

static void send_reply(void *context, cJSON *reply)
{
	send_message(reply);
}

void background_reply(const char *said, const char *workspace, const cJSON *last)
{
	autofree char *text = is_unattended(last) ? unattended_answer(last, said, said) : xstrdup(said);
	if (!text || text_blank(text))
		return;
	struct grant grant = authorize(last);
	if (grant.role == ROLE_STRANGER)
		keep_unsent(last, text, grant.refusal);
	else
		pictures_attach(message_to_last_chat(text, workspace, last), workspace, send_reply, NULL);
}
