#include "preview.h"

#include "base/text/text.h"
#include "chat.h"
#include "markup/markup.h"
#include "pace.h"
#include "preview_cleanup.h"
#include "status_call.h"

#define FAST_TURN (1200LL) /* makes no preview */
#define SILENCE (10 * SECOND)
#define DRAFT_RENEWAL (20 * SECOND) /* one lasts for 30 */
#define ACTIVITY_UNITS 80
#define TAIL_BYTES 16384

enum manner {
	BY_DRAFTS,
	BY_EDITS,
	NOT_AT_ALL,
};

struct preview {
	const struct channel *channel;
	char *key;
	cJSON *route;
	char *text, *activity;
	enum manner manner;
	struct litter *posted;
	bool changed, calling, ended;
	int failures;
	long long show_after, renew_at;
	struct timer typing, showing, silence;
	LIST_ENTRY(preview) link;
};

static LIST_HEAD(, preview) previews;

/* In a queue, a turn's last progress may be read after its reply. */
static struct {
	uint64_t turn;
	long long until;
} settled[64];

/* Messages that are marked as waiting. The oldest makes room, should its reply never come. */
static struct mark {
	uint64_t turn;
	struct litter *litter;
} marks[64];

static const char *turn_of(const cJSON *record)
{
	return json_text(record, "inReplyTo");
}

static void note_settled(const cJSON *reply)
{
	static size_t count;
	settled[count % COUNT(settled)].turn = text_hash(turn_of(reply));
	settled[count++ % COUNT(settled)].until = clock_steady() + SILENCE;
}

static bool is_outdated(const cJSON *progress)
{
	uint64_t turn = text_hash(turn_of(progress));
	for (size_t i = 0; i < COUNT(settled); i++)
		if (settled[i].turn == turn && settled[i].until > clock_steady())
			return true;
	return false;
}

static void unmark(struct mark *mark)
{
	if (mark->litter)
		litter_clear(mark->litter);
	mark->litter = NULL;
}

static void marked(void *context, const struct call_result *result)
{
	static size_t count;
	autojson cJSON *progress = context;
	if (result->kind != RESULT_OK)
		return;
	struct mark *mark = &marks[count++ % COUNT(marks)];
	unmark(mark);
	*mark = (struct mark){text_hash(turn_of(progress)),
	                      litter_note(progress, json_text(progress, "messageId"))};
	if (is_outdated(progress))
		unmark(mark);
}

static void discard(struct preview *preview)
{
	if (preview->posted)
		litter_clear(preview->posted);
	cJSON_Delete(preview->route);
	free(preview->key);
	free(preview->text);
	free(preview->activity);
	free(preview);
}

static void end(void *context)
{
	struct preview *preview = context;
	timer_stop(&preview->typing);
	timer_stop(&preview->showing);
	timer_stop(&preview->silence);
	LIST_REMOVE(preview, link);
	preview->ended = true;
	if (!preview->calling)
		discard(preview);
}

static void type(void *context)
{
	struct preview *preview = context;
	if (!preview->channel->typing_lasts)
		return;
	long long wait = chat_busy_for(preview->key);
	timer_start(&preview->typing, wait ? wait : preview->channel->typing_lasts * 4 / 5, type,
	            preview);
	if (!wait)
		errand_run((struct errand){.kind = ACTION_TYPING, .route = preview->route});
}

static void weigh(struct preview *preview, const struct call_result *result)
{
	bool posting = preview->manner == BY_EDITS && !preview->posted;
	switch (result->kind) {
	case RESULT_OK:
		if (posting && result->id)
			preview->posted = litter_note(preview->route, result->id);
		else if (posting)
			preview->manner = NOT_AT_ALL;
		if (posting && !preview->ended) /* a post puts an end to typing */
			timer_start(&preview->typing, 0, type, preview);
		preview->show_after = clock_steady() + result->wait;
		preview->failures = 0;
		return;
	case RESULT_REFUSED:
	case RESULT_MOVED:
		preview->manner =
		    preview->manner == BY_DRAFTS && preview->channel->has_edits ? BY_EDITS : NOT_AT_ALL;
		break;
	case RESULT_UNCERTAIN:
		if (posting) /* it may be there, and we could never delete it */
			preview->manner = NOT_AT_ALL;
		/* fall through */
	default:
		preview->show_after = clock_steady() + clock_backoff(++preview->failures, SECOND, MINUTE);
	}
	preview->changed = true;
}

static void show(void *context);

static void shown(void *context, const struct call_result *result)
{
	struct preview *preview = context;
	preview->calling = false;
	weigh(preview, result);
	if (preview->ended)
		discard(preview);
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
	    pace_spare(preview->key, json_true(preview->route, "group")),
	};
	for (size_t i = 0; i < COUNT(waits); i++)
		longest = waits[i] > longest ? waits[i] : longest;
	return longest;
}

static void show(void *context)
{
	struct preview *preview = context;
	bool drafting = preview->manner == BY_DRAFTS;
	if (preview->calling || preview->manner == NOT_AT_ALL || (!preview->changed && !drafting))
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
	errand_run((struct errand){
	    .kind = drafting ? ACTION_DRAFT : by_message,
	    .route = preview->route,
	    .target = preview->posted ? litter_id(preview->posted) : NULL,
	    .part = part ? part : json_make("{text: %s}", ""), /* which still has the stop button */
	    .done = shown,
	    .context = preview,
	});
}

static struct preview *begin(const struct channel *channel, const cJSON *progress)
{
	struct preview *preview = xcalloc(sizeof *preview);
	*preview = (struct preview){
	    .channel = channel,
	    .key = chat_key(progress),
	    .route = json_copy(progress),
	    .manner = channel->has_edits ? BY_EDITS : NOT_AT_ALL,
	    .show_after = clock_steady() + FAST_TURN,
	};
	json_set(preview->route, "message", NULL);
	json_set(preview->route, "activity", NULL);
	if (channel->has_drafts && !json_true(progress, "group"))
		preview->manner = BY_DRAFTS;
	LIST_INSERT_HEAD(&previews, preview, link);
	timer_start(&preview->typing, 0, type, preview);
	return preview;
}

static bool is_about(const struct preview *preview, const char *key, const cJSON *record)
{
	return text_equal(preview->key, key) && text_equal(turn_of(preview->route), turn_of(record));
}

/* A tail's first fence, if bare and before a blank line, closes a block that the tail began in. */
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
	timer_start(&preview->silence, SILENCE, end, preview);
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
		if (message && !pace_held(key))
			errand_run((struct errand){.kind = ACTION_REACT,
			                           .route = progress,
			                           .target = message,
			                           .done = marked,
			                           .context = json_copy(progress)});
		return;
	}
	struct preview *preview;
	LIST_FOREACH (preview, &previews, link)
		if (is_about(preview, key, progress))
			break;
	update(preview ? preview : begin(channel, progress), progress);
}

void previews_make_way(const cJSON *reply)
{
	autofree char *key = chat_key(reply);
	bool settles = record_is_outcome(reply);
	if (settles)
		note_settled(reply);
	uint64_t turn = text_hash(turn_of(reply));
	for (size_t i = 0; settles && i < COUNT(marks); i++)
		if (marks[i].turn == turn)
			unmark(&marks[i]);
	for (struct preview *preview = LIST_FIRST(&previews), *next; preview; preview = next) {
		next = LIST_NEXT(preview, link);
		if (settles && is_about(preview, key, reply)) {
			end(preview);
		} else if (text_equal(preview->key, key)) { /* the reply will wipe typing and a draft */
			preview->renew_at = 0;
			timer_start(&preview->typing, 0, type, preview);
			timer_start(&preview->showing, 0, show, preview);
		}
	}
}

void previews_end(void)
{
	while (!LIST_EMPTY(&previews))
		end(LIST_FIRST(&previews));
	for (size_t i = 0; i < COUNT(marks); i++)
		unmark(&marks[i]);
}
