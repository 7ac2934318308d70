/*
 * While work runs, the notice of its loss lies ready in state/background/, locked. So the chat is
 * told even if the runner is killed or the power fails.
 */
#include "background.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/log.h"
#include "base/platform/platform.h"
#include "base/text/text.h"
#include "outcome.h"
#include "store/queue/queue.h"
#include "store/settings/home.h"
#include "store/stage/stage.h"
#include "workspace/workspace.h"

#include <unistd.h>

struct background {
	cJSON *notice;
	char *path;
	int lock;
};

cJSON *background_message(const struct warm *warm, const char *text)
{
	const cJSON *last = warm->route;
	struct grant grant = last ? settle_grant(last) : (struct grant){0};
	if (grant.role == ROLE_STRANGER && !grant.undecided)
		return NULL;
	bool asker_has_left = wiring.queued && record_is_scripted(last);
	autojson cJSON *chat = asker_has_left ? workspace_route(warm->workspace) : NULL;
	cJSON *reply = record_reply(chat ? chat : last, text);
	if (wiring.queued && json_is(reply, "channel", CHANNEL_CLI))
		json_set(reply, "chatId", NULL); /* that terminal may have closed, and any will do */
	return reply;
}

static cJSON *notice_of(const struct warm *warm, const cJSON *tasks)
{
	autobuf struct buf list = {0};
	json_each (task, tasks)
		if (cJSON_IsString(task))
			buf_printf(&list, "%s%s", list.length ? "\n" : "", task->valuestring);
	autofree char *block = text_code_block(buf_text(&list));
	autofree char *text =
	    format("The agent was ended, which cut short this background work:\n\n%s", block);
	return background_message(warm, text);
}

static void keep_on_disk(struct background *work)
{
	autofree char *line = record_line(work->notice);
	work->path = home_path("state/background/%s.json", record_id(work->notice));
	work->lock = lock_open(work->path);
	if (!line || work->lock < 0 || !lock_try(work->lock) ||
	    !fd_write(work->lock, line, strlen(line)) || !platform_sync(work->lock) ||
	    !directory_sync_above(work->path))
		log_warn("cannot write %s: %s", work->path, strerror(errno));
}

void background_update(struct warm *warm, const cJSON *tasks)
{
	autofree struct background *old = warm->background;
	warm->background = NULL;
	if (json_first(tasks)) {
		warm->background = xcalloc(sizeof *warm->background);
		*warm->background = (struct background){.notice = notice_of(warm, tasks), .lock = -1};
		if (warm->background->notice && !wiring.no_keep)
			keep_on_disk(warm->background);
	}
	if (!old)
		return;
	if (old->path)
		unlink(old->path);
	close_indirect(&old->lock);
	free(old->path);
	cJSON_Delete(old->notice);
}

void background_cut_short(struct warm *warm)
{
	if (warm->background)
		settle_tell(json_copy(warm->background->notice));
	background_update(warm, NULL);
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
