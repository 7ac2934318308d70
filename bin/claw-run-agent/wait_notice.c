#include "wait_notice.h"

#include "base/file/lock.h"
#include "outcome.h"
#include "progress.h"
#include "store/stage/outbox.h"
#include "workspace/session.h"
#include "workspace/workspace.h"

#define WAIT_NOTICE_DELAY SECOND
#define WAIT_NOTICES_MAX 20

static void show_wait_notices(void *context)
{
	struct wait_notices *notices = context;
	json_each (progress, notices->pending)
		outbox_put_progress(progress);
	wait_notices_free(notices);
}

void wait_notices_add(struct wait_notices *notices, const cJSON *record)
{
	if (!json_true(record, "progress") || cJSON_GetArraySize(notices->pending) >= WAIT_NOTICES_MAX)
		return;
	if (!notices->pending) {
		notices->pending = cJSON_CreateArray();
		timer_start(&notices->timer, WAIT_NOTICE_DELAY, show_wait_notices, notices);
	}
	cJSON *progress = progress_record(record, "");
	json_set(progress, "waiting", cJSON_CreateTrue());
	cJSON_AddItemToArray(notices->pending, progress);
}

void wait_notices_remove(struct wait_notices *notices, const cJSON *record)
{
	json_each (progress, notices->pending) {
		if (json_is(progress, "inReplyTo", record_id(record))) {
			json_remove(notices->pending, progress);
			break;
		}
	}
	if (!json_first(notices->pending))
		wait_notices_free(notices);
}

void wait_notices_free(struct wait_notices *notices)
{
	timer_stop(&notices->timer);
	cJSON_Delete(notices->pending);
	notices->pending = NULL;
}

void explain_terminal_wait(const char *workspace, const cJSON *record)
{
	autofree char *path = workspace_state(workspace, TERMINAL_FILE);
	if (!record_is_live(record) || !lock_held(path))
		return;
	cJSON *notice = record_reply(
	    record,
	    "This conversation is open in a terminal, so your message waits until that is closed.");
	record_add_button(notice, "Take over", "/resume --take-over");
	send_message(notice);
}
