#include "progress.h"

#include "base/file/lock.h"
#include "base/text/secret.h"
#include "outcome.h"
#include "store/stage/outbox.h"
#include "task/run_record.h"
#include "unattended.h"
#include "workspace/session.h"
#include "workspace/workspace.h"

#define FIRST_DELAY 100 /* a faster turn needs nothing but its answer */
#define INTERVAL_MIN 200
#define INTERVAL_MAX (3 * SECOND)
#define TAIL_BYTES 12000 /* more than any platform shows in one message */
#define WAIT_NOTICE_DELAY SECOND
#define WAIT_NOTICES_MAX 20

static cJSON *progress_record(const cJSON *record, const char *text)
{
	cJSON *progress = record_reply(record, text);
	json_set(progress, "id", NULL);
	json_set_string(progress, "kind", "progress");
	return progress;
}

/* Masks the tokens in the end of the answer, and leaves out what may be the start of one. */
static char *masked_tail(struct buf *said, size_t offset)
{
	if (!said->length)
		return xstrdup("");
	size_t from = offset > SECRET_MAX ? offset - SECRET_MAX : 0;
	size_t end = said->length - secret_mask_piece(said->data + from, said->length - from);
	return xstrndup(said->data + offset, end > offset ? end - offset : 0);
}

static void show(void *context)
{
	struct progress *progress = context;
	const char *said = buf_text(&progress->said);
	size_t offset = progress->said.length > TAIL_BYTES ? progress->said.length - TAIL_BYTES : 0;
	while ((said[offset] & 0xC0) == 0x80) /* inside a UTF-8 character */
		offset++;
	autofree char *text = masked_tail(&progress->said, offset);
	if (is_unattended(progress->record))
		replace(&text, unattended_answer(progress->record, text, NULL));
	autofree char *digest = record_digest(progress->record), *stop = format("/abort %s", digest);
	autojson cJSON *record = progress_record(progress->record, text ? text : "");
	json_set_string(record, "activity", progress->activity);
	json_set(record, "buttons", json_make("[{label: Stop, data: %s}]", stop));
	steps_describe(&progress->steps, record);
	if (offset)
		json_set_number(record, "offset", (double)offset);
	outbox_put_progress(record);
	progress->shown = true;
	progress->shown_at = clock_steady();
	timer_start(&progress->timer, INTERVAL_MAX, show, progress);
}

void progress_start(struct progress *progress, const cJSON *record, const char *workspace)
{
	steps_start(&progress->steps, record, workspace);
	if (!json_true(record, "progress"))
		return;
	progress->record = record;
	timer_start(&progress->timer, FIRST_DELAY, show, progress);
}

void progress_on_event(struct progress *progress, const cJSON *event)
{
	if (json_is(event, "type", "todo")) {
		steps_set_todo(&progress->steps, json_get(event, "items"));
	} else if (!json_is(event, "type", "text")) {
		replace(&progress->activity, xstrdup(steps_add(&progress->steps, event)));
	} else if (progress->record && progress->said.length < RECORD_MESSAGE_MAX) {
		buf_puts(&progress->said, json_text(event, "text"));
		replace(&progress->activity, NULL);
	}
	long long delay = progress->shown_at + INTERVAL_MIN - clock_steady();
	if (progress->shown)
		timer_start(&progress->timer, delay > 0 ? delay : 0, show, progress);
}

void progress_stop(struct progress *progress)
{
	if (progress->shown && progress->record)
		outbox_drop_progress(progress->record);
	progress->record = NULL;
	timer_stop(&progress->timer);
	buf_free(&progress->said);
	steps_free(&progress->steps);
	replace(&progress->activity, NULL);
}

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
			cJSON_Delete(cJSON_DetachItemViaPointer(notices->pending, progress));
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
	if (is_unattended(record) || record_is_scripted(record) || !lock_held(path))
		return;
	cJSON *notice = record_reply(
	    record,
	    "This conversation is open in a terminal, so your message waits until that is closed.");
	json_set(notice, "buttons",
	         json_make("[{label: %s, data: %s}]", "Take over", "/resume --take-over"));
	send_message(notice);
}
