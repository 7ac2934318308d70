#include "progress.h"

#include "base/text/text.h"
#include "store/stage/outbox.h"
#include "task/unattended.h"

#define FIRST_AFTER 100 /* a faster turn needs nothing but its answer */
#define AT_MOST_EVERY 200
#define AT_LEAST_EVERY (3 * SECOND)
#define TAIL_BYTES 12000 /* more than any platform shows in one message */
#define WAITING_AFTER SECOND
#define WAITERS_TOLD 20

static cJSON *progress_about(const cJSON *record, const char *text)
{
	cJSON *progress = record_reply(record, text);
	json_set(progress, "id", NULL);
	json_set_string(progress, "kind", "progress");
	return progress;
}

static void show(void *context)
{
	struct progress *progress = context;
	const char *said = buf_text(&progress->said);
	size_t offset = progress->said.length > TAIL_BYTES ? progress->said.length - TAIL_BYTES : 0;
	while ((said[offset] & 0xC0) == 0x80)
		offset++;
	autofree char *text = unattended_answer(progress->record, said + offset, NULL);
	autojson cJSON *record = progress_about(progress->record, text ? text : "");
	json_set_string(record, "activity", progress->activity);
	if (offset)
		json_set_number(record, "offset", (double)offset);
	outbox_show(record);
	progress->shown = true;
	progress->shown_at = clock_steady();
	timer_start(&progress->timer, AT_LEAST_EVERY, show, progress);
}

void progress_start(struct progress *progress, const cJSON *record)
{
	if (!json_true(record, "progress"))
		return;
	progress->record = record;
	timer_start(&progress->timer, FIRST_AFTER, show, progress);
}

void progress_hear(struct progress *progress, const cJSON *event)
{
	if (!progress->record)
		return;
	if (json_is(event, "type", "text") && progress->said.length < RECORD_MESSAGE_MAX) {
		buf_puts(&progress->said, json_text(event, "text"));
		replace(&progress->activity, NULL);
	} else {
		const char *name = json_string(event, "name"), *detail = json_text(event, "detail");
		autofree char *line = name ? format("%s%s%s", name, *detail ? ": " : "", detail)
		                           : xstrdup(json_text(event, "text"));
		autofree char *clipped = text_clip(line, 100);
		replace(&progress->activity, text_one_line(clipped));
	}
	long long delay = progress->shown_at + AT_MOST_EVERY - clock_steady();
	if (progress->shown)
		timer_start(&progress->timer, delay > 0 ? delay : 0, show, progress);
}

void progress_stop(struct progress *progress)
{
	if (progress->shown && progress->record)
		outbox_hide(progress->record);
	progress->record = NULL;
	timer_stop(&progress->timer);
	buf_free(&progress->said);
	replace(&progress->activity, NULL);
}

static void tell_waiters(void *context)
{
	struct waiters *waiters = context;
	json_each (progress, waiters->untold)
		outbox_show(progress);
	waiters_free(waiters);
}

void waiters_add(struct waiters *waiters, const cJSON *record)
{
	if (!json_true(record, "progress") || cJSON_GetArraySize(waiters->untold) >= WAITERS_TOLD)
		return;
	if (!waiters->untold) {
		waiters->untold = cJSON_CreateArray();
		timer_start(&waiters->timer, WAITING_AFTER, tell_waiters, waiters);
	}
	cJSON *progress = progress_about(record, "");
	json_set(progress, "waiting", cJSON_CreateTrue());
	cJSON_AddItemToArray(waiters->untold, progress);
}

void waiters_remove(struct waiters *waiters, const cJSON *record)
{
	json_each (progress, waiters->untold) {
		if (json_is(progress, "inReplyTo", record_id(record))) {
			cJSON_Delete(cJSON_DetachItemViaPointer(waiters->untold, progress));
			break;
		}
	}
	if (!json_first(waiters->untold))
		waiters_free(waiters);
}

void waiters_free(struct waiters *waiters)
{
	timer_stop(&waiters->timer);
	cJSON_Delete(waiters->untold);
	waiters->untold = NULL;
}
