#include "preview.h"

#include "base/text/text.h"
#include "channel/cooldown.h"
#include "chat.h"
#include "delivery.h"
#include "markup/markup.h"
#include "pace.h"
#include "preview_cleanup.h"
#include "progress_text.h"
#include "status_call.h"

#define FAST_TURN (1200LL)         /* a turn that is done by then shows no preview */
#define SILENT_TURN (5 * SECOND)   /* nor until then does one that has only its time to show */
#define LONG_TURN_GAP (3 * SECOND) /* between edits after a minute, for flood control */
#define CLOCK_GAP (10 * SECOND)    /* between edits that change nothing but the time */
#define IDLE_TIMEOUT (10 * SECOND) /* with no progress for so long, a preview ends */

struct preview {
	const struct channel *channel;
	char *key;
	cJSON *route;      /* a progress record without its content */
	char *text, *work; /* the answer so far; the to-do list and the last steps */
	long long elapsed;
	char *shown_time;
	struct cleanup *posted;
	bool changed, calling, ended, given_up;
	int failures;
	long long show_after, clock_after;
	struct timer typing, showing, idle;
	LIST_ENTRY(preview) link;
};

static LIST_HEAD(, preview) previews;

/* Turns that ended recently: in a queue, a turn's last progress may be read after its outcome. */
static struct {
	uint64_t turn;
	long long until;
} ended_turns[64];

/* Reactions on messages that wait for their turn. When this is full, the oldest is removed. */
static struct reaction {
	uint64_t turn;
	struct cleanup *cleanup;
} reactions[64];

static const char *turn_of(const cJSON *record)
{
	return json_text(record, "inReplyTo");
}

static bool is_outdated(const cJSON *progress)
{
	uint64_t turn = text_hash(turn_of(progress));
	for (size_t i = 0; i < COUNT(ended_turns); i++)
		if (ended_turns[i].turn == turn && ended_turns[i].until > clock_steady())
			return true;
	return false;
}

static void remove_reaction(struct reaction *reaction)
{
	if (reaction->cleanup)
		cleanup_start(reaction->cleanup);
	reaction->cleanup = NULL;
}

static void note_ended(const char *id)
{
	static size_t count;
	uint64_t turn = text_hash(id);
	ended_turns[count % COUNT(ended_turns)].turn = turn;
	ended_turns[count++ % COUNT(ended_turns)].until = clock_steady() + IDLE_TIMEOUT;
	for (size_t i = 0; i < COUNT(reactions); i++)
		if (reactions[i].turn == turn)
			remove_reaction(&reactions[i]);
}

static void on_reacted(void *context, const struct call_result *result)
{
	static size_t count;
	autojson cJSON *progress = context;
	if (result->kind != RESULT_OK)
		return;
	struct reaction *reaction = &reactions[count++ % COUNT(reactions)];
	remove_reaction(reaction);
	*reaction = (struct reaction){text_hash(turn_of(progress)),
	                              cleanup_register(progress, json_text(progress, "messageId"))};
	if (is_outdated(progress))
		remove_reaction(reaction);
}

static void preview_free(struct preview *preview)
{
	if (preview->posted)
		cleanup_start(preview->posted);
	cJSON_Delete(preview->route);
	free(preview->key);
	free(preview->text);
	free(preview->work);
	free(preview->shown_time);
	free(preview);
}

static void preview_end(void *context)
{
	struct preview *preview = context;
	timer_stop(&preview->typing);
	timer_stop(&preview->showing);
	timer_stop(&preview->idle);
	LIST_REMOVE(preview, link);
	preview->ended = true;
	if (!preview->calling)
		preview_free(preview);
}

static void send_typing(void *context)
{
	struct preview *preview = context;
	if (!preview->channel->typing_lasts)
		return;
	long long wait = chat_busy_for(preview->key);
	if (!wait)
		wait = pace_take_typing(preview->key);
	timer_start(&preview->typing, wait ? wait : preview->channel->typing_lasts * 4 / 5, send_typing,
	            preview);
	if (!wait)
		status_call_start((struct status_call){.kind = ACTION_TYPING, .route = preview->route});
}

static void handle_result(struct preview *preview, const struct call_result *result)
{
	bool posting = !preview->posted;
	switch (result->kind) {
	case RESULT_OK:
		if (posting && result->id)
			preview->posted = cleanup_register(preview->route, result->id);
		else if (posting)
			preview->given_up = true;
		if (posting && !preview->ended) /* a post clears the typing indicator */
			timer_start(&preview->typing, 0, send_typing, preview);
		preview->show_after =
		    clock_steady() + result->wait + (preview->elapsed > MINUTE ? LONG_TURN_GAP : 0);
		preview->failures = 0;
		return;
	case RESULT_REFUSED:
	case RESULT_MOVED:
		preview->given_up = true;
		break;
	case RESULT_UNCERTAIN:
		if (posting) /* it may have been posted, with an id that we lack */
			preview->given_up = true;
		/* fall through */
	default:
		preview->show_after = clock_steady() + clock_backoff(++preview->failures, SECOND, MINUTE);
	}
	preview->changed = true;
}

static void show(void *context);

static void on_shown(void *context, const struct call_result *result)
{
	struct preview *preview = context;
	preview->calling = false;
	handle_result(preview, result);
	if (preview->ended)
		preview_free(preview);
	else
		timer_start(&preview->showing, 0, show, preview);
}

static long long time_to_wait(const struct preview *preview)
{
	long long now = clock_steady(), longest = 0;
	long long waits[] = {
	    preview->show_after - now,
	    preview->changed ? 0 : preview->clock_after - now,
	    chat_busy_for(preview->key),
	    pace_preview_wait(preview->key, json_true(preview->route, "group")),
	};
	for (size_t i = 0; i < COUNT(waits); i++)
		longest = waits[i] > longest ? waits[i] : longest;
	return longest;
}

static void show(void *context)
{
	struct preview *preview = context;
	autofree char *time = clock_span(preview->elapsed);
	if (preview->calling || preview->given_up ||
	    (!preview->changed && text_equal(time, preview->shown_time)))
		return;
	long long wait = time_to_wait(preview);
	if (wait) {
		timer_start(&preview->showing, wait, show, preview);
		return;
	}

	autofree char *footer = format("%sWorking for %s", preview->work, time);
	replace(&preview->shown_time, xstrdup(time));
	preview->changed = false;
	preview->calling = true;
	preview->clock_after = clock_steady() + CLOCK_GAP;
	pace_count(preview->key);
	status_call_start((struct status_call){
	    .kind = preview->posted ? ACTION_EDIT : ACTION_POST,
	    .route = preview->route,
	    .target = preview->posted ? cleanup_message_id(preview->posted) : NULL,
	    .part = markup_preview(&(struct markup){
	        .channel = preview->channel->name, .markdown = preview->text, .footer = footer}),
	    .buttons = delivery_buttons(preview->channel, preview->route),
	    .done = on_shown,
	    .context = preview,
	});
}

static struct preview *preview_new(const struct channel *channel, const cJSON *progress)
{
	struct preview *preview = xcalloc(sizeof *preview);
	*preview = (struct preview){
	    .channel = channel,
	    .key = chat_key(progress),
	    .route = json_copy(progress),
	    .text = xstrdup(""),
	    .work = xstrdup(""),
	    .given_up = !channel->has_edits,
	    .show_after = clock_steady() + FAST_TURN,
	    .clock_after = clock_steady() + SILENT_TURN,
	};
	static const char *const content[] = {"message", "activity", "steps", "todo"};
	for (size_t i = 0; i < COUNT(content); i++)
		json_set(preview->route, content[i], NULL);
	LIST_INSERT_HEAD(&previews, preview, link);
	timer_start(&preview->typing, 0, send_typing, preview);
	return preview;
}

static bool is_about(const struct preview *preview, const char *key, const cJSON *record)
{
	return text_equal(preview->key, key) && text_equal(turn_of(preview->route), turn_of(record));
}

static void update(struct preview *preview, const cJSON *progress)
{
	char *text = progress_answer(progress), *work = progress_work(progress);
	preview->changed |= !text_equal(text, preview->text) || !text_equal(work, preview->work);
	replace(&preview->text, text);
	replace(&preview->work, work);
	preview->elapsed = json_integer(progress, "elapsed");
	timer_start(&preview->idle, IDLE_TIMEOUT, preview_end, preview);
	timer_start(&preview->showing, 0, show, preview);
}

void preview_show(const cJSON *progress)
{
	const struct channel *channel = channel_named(record_channel(progress));
	if (!channel || is_outdated(progress))
		return;
	autofree char *key = chat_key(progress);
	if (json_true(progress, "waiting")) {
		const char *message = json_string(progress, "messageId");
		if (message && !cooldown_left(key))
			status_call_start((struct status_call){.kind = ACTION_REACT,
			                                       .route = progress,
			                                       .target = message,
			                                       .done = on_reacted,
			                                       .context = json_copy(progress)});
		return;
	}
	struct preview *preview;
	LIST_FOREACH (preview, &previews, link)
		if (is_about(preview, key, progress))
			break;
	update(preview ? preview : preview_new(channel, progress), progress);
}

void previews_on_reply(const cJSON *reply)
{
	autofree char *key = chat_key(reply);
	bool is_outcome = record_is_outcome(reply);
	if (is_outcome) {
		note_ended(turn_of(reply));
		json_each (id, json_get(reply, "settles"))
			if (cJSON_IsString(id))
				note_ended(id->valuestring);
	}
	for (struct preview *preview = LIST_FIRST(&previews), *next; preview; preview = next) {
		next = LIST_NEXT(preview, link);
		if (is_outcome && is_about(preview, key, reply)) {
			preview_end(preview);
		} else if (text_equal(preview->key, key)) { /* a reply clears typing */
			timer_start(&preview->typing, 0, send_typing, preview);
		}
	}
}

void previews_end(void)
{
	while (!LIST_EMPTY(&previews))
		preview_end(LIST_FIRST(&previews));
	for (size_t i = 0; i < COUNT(reactions); i++)
		remove_reaction(&reactions[i]);
}
