#include "preview.h"

#include "base/text/text.h"
#include "channel/cooldown.h"
#include "chat.h"
#include "markup/markup.h"
#include "pace.h"
#include "preview_cleanup.h"
#include "status_call.h"

#define FAST_TURN (1200LL)          /* a turn that is done by then shows no preview */
#define IDLE_TIMEOUT (10 * SECOND)  /* with no progress for so long, a preview ends */
#define DRAFT_RENEWAL (20 * SECOND) /* a draft lasts for 30 s */
#define ACTIVITY_UNITS 80
#define TAIL_BYTES 16384

enum method {
	BY_DRAFTS,
	BY_EDITS,
	NO_PREVIEW,
};

struct preview {
	const struct channel *channel;
	char *key;
	cJSON *route; /* a progress record without its text */
	char *text, *activity;
	enum method method;
	struct cleanup *posted;
	bool changed, calling, ended;
	int failures;
	long long show_after, renew_at;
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

static void note_ended(const cJSON *reply)
{
	static size_t count;
	ended_turns[count % COUNT(ended_turns)].turn = text_hash(turn_of(reply));
	ended_turns[count++ % COUNT(ended_turns)].until = clock_steady() + IDLE_TIMEOUT;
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
	free(preview->activity);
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
	bool posting = preview->method == BY_EDITS && !preview->posted;
	switch (result->kind) {
	case RESULT_OK:
		if (posting && result->id)
			preview->posted = cleanup_register(preview->route, result->id);
		else if (posting)
			preview->method = NO_PREVIEW;
		if (posting && !preview->ended) /* a post clears the typing indicator */
			timer_start(&preview->typing, 0, send_typing, preview);
		preview->show_after = clock_steady() + result->wait;
		preview->failures = 0;
		return;
	case RESULT_REFUSED:
	case RESULT_MOVED:
		preview->method =
		    preview->method == BY_DRAFTS && preview->channel->has_edits ? BY_EDITS : NO_PREVIEW;
		break;
	case RESULT_UNCERTAIN:
		if (posting) /* it may have been posted, with an id that we lack */
			preview->method = NO_PREVIEW;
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
	    preview->changed ? 0 : preview->renew_at - now,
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
	bool drafting = preview->method == BY_DRAFTS;
	if (preview->calling || preview->method == NO_PREVIEW || (!preview->changed && !drafting))
		return;
	long long wait = time_to_wait(preview);
	if (wait) {
		timer_start(&preview->showing, wait, show, preview);
		return;
	}

	cJSON *part = markup_preview(&(struct markup){
	    .channel = preview->channel->name, .markdown = preview->text, .footer = preview->activity});
	preview->changed = false;
	if (!part && !drafting)
		return;
	preview->calling = true;
	preview->renew_at = clock_steady() + DRAFT_RENEWAL;
	pace_count(preview->key);
	enum action_kind by_message = preview->posted ? ACTION_EDIT : ACTION_POST;
	status_call_start((struct status_call){
	    .kind = drafting ? ACTION_DRAFT : by_message,
	    .route = preview->route,
	    .target = preview->posted ? cleanup_message_id(preview->posted) : NULL,
	    .part = part ? part : json_make("{text: %s}", ""), /* an empty draft has a stop button */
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
	    .method = channel->has_edits ? BY_EDITS : NO_PREVIEW,
	    .show_after = clock_steady() + FAST_TURN,
	};
	json_set(preview->route, "message", NULL);
	json_set(preview->route, "activity", NULL);
	if (channel->has_drafts && !json_true(progress, "group"))
		preview->method = BY_DRAFTS;
	LIST_INSERT_HEAD(&previews, preview, link);
	timer_start(&preview->typing, 0, send_typing, preview);
	return preview;
}

static bool is_about(const struct preview *preview, const char *key, const cJSON *record)
{
	return text_equal(preview->key, key) && text_equal(turn_of(preview->route), turn_of(record));
}

/* Guesses: if the first fence names no language and a blank line follows, it closes a block. */
static bool starts_in_code(const char *tail)
{
	const char *fence = strstr(tail, "\n```");
	return fence && text_starts(fence, "\n```\n\n");
}

static void update(struct preview *preview, const cJSON *progress)
{
	size_t length = strlen(record_message(progress));
	const char *tail = record_message(progress) + (length > TAIL_BYTES ? length - TAIL_BYTES : 0);
	bool is_cut = length > TAIL_BYTES || json_number(progress, "offset");
	char *text = format("%s%s", is_cut && starts_in_code(tail) ? "```\n" : "", tail);
	autofree char *line = text_one_line(json_text(progress, "activity"));
	char *activity = text_clip(line, ACTIVITY_UNITS);
	preview->changed |=
	    !text_equal(text, preview->text) || !text_equal(activity, preview->activity);
	replace(&preview->text, text);
	replace(&preview->activity, activity);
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
	if (is_outcome)
		note_ended(reply);
	uint64_t turn = text_hash(turn_of(reply));
	for (size_t i = 0; is_outcome && i < COUNT(reactions); i++)
		if (reactions[i].turn == turn)
			remove_reaction(&reactions[i]);
	for (struct preview *preview = LIST_FIRST(&previews), *next; preview; preview = next) {
		next = LIST_NEXT(preview, link);
		if (is_outcome && is_about(preview, key, reply)) {
			preview_end(preview);
		} else if (text_equal(preview->key, key)) { /* a reply clears typing and drafts */
			preview->renew_at = 0;
			timer_start(&preview->typing, 0, send_typing, preview);
			timer_start(&preview->showing, 0, show, preview);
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
