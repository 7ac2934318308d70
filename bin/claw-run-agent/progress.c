#include "progress.h"

#include "base/text/secret.h"
#include "store/stage/outbox.h"
#include "task/run_record.h"
#include "unattended.h"

#define FIRST_DELAY 100 /* a faster turn needs nothing but its answer */
#define INTERVAL_MIN 200
#define INTERVAL_MAX (3 * SECOND)
#define TAIL_BYTES 12000 /* more than any platform shows in one message */

cJSON *progress_record(const cJSON *record, const char *text)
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
	autofree char *digest = record_digest(progress->record);
	autojson cJSON *record = progress_record(progress->record, text ? text : "");
	json_set_string(record, "activity", progress->activity);
	record_add_button(record, "Stop", "/abort %s", digest);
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
