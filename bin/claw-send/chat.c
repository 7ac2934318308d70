#include "chat.h"

#include "access/access.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/text/text.h"
#include "channel/cooldown.h"
#include "delivery.h"
#include "pace.h"
#include "status_call.h"
#include "store/question.h"
#include "store/record/attachment.h"
#include "store/settings/settings.h"
#include "store/stage/inbox.h"
#include "store/stage/stage.h"
#include "undelivered.h"

#define FIRST_RETRY 250
#define LONGEST_RETRY MINUTE
#define BUSY_AT_LEAST 50
#define TRIES_BEFORE_PROBE 3

/* When to give a part up. Outages do not count, only failures while other calls succeed. */
#define FAILING_MAX DAY
#define UNCERTAIN_MAX (TRIES_BEFORE_PROBE + 1) /* a probe must first rule an outage out */

/* A chat is on the list only while it has replies to send. */
struct chat {
	char *key;
	const struct channel *channel;
	struct items waiting;
	struct item *item; /* being sent; its record's "delivery" has the remaining parts */
	struct action action;
	char *user, *nonce;
	cJSON *file;        /* the current part's file, freshly examined */
	cJSON *file_notice; /* sent in place of a file that cannot be */
	bool sending, plain, must_probe;
	int failures, uncertain; /* tries of the current part: all, and those that may have arrived */
	long long stuck_since, failing_since;
	struct timer timer;
	LIST_ENTRY(chat) link;
};

static LIST_HEAD(, chat) chats;
static bool closed;

static void advance(void *context);

/* Logs under the id of the message that is answered, which is what a reader searches for. */
static void log_reply(const struct chat *chat, enum log_level level, const char *what,
                      const char *why)
{
	const cJSON *record = chat->item->record;
	const char *about = json_string(record, "inReplyTo");
	log_in(chat->channel->name, level, "%s: %s%s%s", about ? about : record_id(record), what,
	       why ? ": " : "", why ? why : "");
}

static cJSON *delivery_of(const struct chat *chat)
{
	return json_get(chat->item->record, "delivery");
}

static cJSON *current_part(const struct chat *chat)
{
	return json_first(json_get(delivery_of(chat), "parts"));
}

static void save(struct chat *chat)
{
	if (!item_save(chat->item))
		log_reply(chat, LOG_WARN, "cannot save its progress", strerror(errno));
}

static void reset_retries(struct chat *chat)
{
	cJSON_Delete(chat->file_notice);
	chat->file_notice = NULL;
	chat->plain = chat->must_probe = false;
	chat->failures = chat->uncertain = 0;
	chat->stuck_since = chat->failing_since = 0;
}

static void finish_reply(struct chat *chat)
{
	item_finish(chat->item, true);
	chat->item = NULL;
	reset_retries(chat);
}

static long long back_off(struct chat *chat)
{
	if (!chat->stuck_since)
		chat->stuck_since = clock_steady();
	return clock_backoff(++chat->failures, FIRST_RETRY, LONGEST_RETRY);
}

static long long give_up(struct chat *chat, const char *reason)
{
	log_reply(chat, LOG_WARN, "failed", reason);
	if (!undelivered_keep(chat->item->record, reason))
		return back_off(chat);
	inbox_set_status(EX_UNAVAILABLE);
	finish_reply(chat);
	return 0;
}

static bool is_owners_chat(const struct chat *chat)
{
	const cJSON *sent = chat->item->record;
	return !chat->action.chat || text_equal(chat->action.chat, chat->user) ||
	       (!json_true(sent, "group") && json_is(sent, "senderId", chat->user));
}

static long long part_sent(struct chat *chat, const struct call_result *result)
{
	cJSON *delivery = delivery_of(chat), *parts = json_get(delivery, "parts");
	autojson cJSON *part = cJSON_DetachItemFromArray(parts, 0);
	pace_count(chat->key);
	json_set_number(delivery, "sent", json_number(delivery, "sent") + 1);
	reset_retries(chat);
	if (parts->child) {
		save(chat);
	} else {
		if (!question_note_sent(chat->item->record, result->id))
			log_reply(chat, LOG_WARN, "cannot note that the question was sent", strerror(errno));
		log_reply(chat, LOG_INFO, "sent", NULL);
		if (is_owners_chat(chat))
			undelivered_resend_alerts(chat->channel->name);
		finish_reply(chat);
	}
	attachment_remove(json_string(part, "file.path"));
	return result->wait;
}

/* A refused file is replaced by a notice. Refused text, or an answer in a file, fails the reply. */
static long long refused(struct chat *chat, const char *reason)
{
	cJSON *part = current_part(chat);
	if (chat->action.kind != ACTION_UPLOAD || json_true(part, "holdsAnswer"))
		return give_up(chat, reason);
	reset_retries(chat);
	if (!delivery_split_caption(delivery_of(chat))) {
		log_reply(chat, LOG_WARN, "a file cannot be sent", reason);
		chat->file_notice = delivery_file_notice(chat->channel, json_get(part, "file"), reason);
	}
	return 0;
}

static long long follow_move(struct chat *chat, const char *new_id)
{
	log_reply(chat, LOG_INFO, "the chat has moved", new_id);
	if (chat->action.chat && !access_follow_chat(chat->channel->name, chat->action.chat, new_id))
		log_reply(chat, LOG_WARN, "cannot note the chat's new id", strerror(errno));
	json_set_string(chat->item->record, "chatId", new_id);
	return chat->failures++ ? back_off(chat) : 0;
}

/* After a server error, or no answer. After a few of those, a probe checks for an outage. */
static long long try_again(struct chat *chat, bool may_have_posted, const char *reason)
{
	if (!chat->failing_since)
		chat->failing_since = clock_steady();
	chat->uncertain += may_have_posted;
	if (clock_steady() - chat->failing_since > FAILING_MAX || chat->uncertain >= UNCERTAIN_MAX)
		return refused(chat, reason);
	log_reply(chat, may_have_posted || !chat->failures ? LOG_WARN : LOG_INFO,
	          may_have_posted ? "a part may have arrived, and is sent again" : "trying again",
	          reason);
	long long usual = back_off(chat);
	long long between_copies = clock_backoff(chat->uncertain, FIRST_RETRY, HOUR);
	chat->must_probe = chat->failures >= TRIES_BEFORE_PROBE;
	return usual > between_copies ? usual : between_copies;
}

/* Acts on a result, and returns how long to wait before the next step. */
static long long handle_result(struct chat *chat, const struct call_result *result)
{
	const char *reason = result->reason ? result->reason : "the platform refused it";
	switch (result->kind) {
	case RESULT_OK:
		return part_sent(chat, result);
	case RESULT_RATE_LIMITED:
		log_reply(chat, LOG_INFO, "waiting for a rate limit", result->reason);
		json_set_number(delivery_of(chat), "notBefore", (double)(clock_now() + result->wait));
		json_set_number(delivery_of(chat), "wait", (double)result->wait);
		save(chat);
		cooldown_start(chat->key, result->wait);
		chat->stuck_since = 0;
		return result->wait;
	case RESULT_MOVED:
		return follow_move(chat, result->id);
	case RESULT_BAD_MARKUP:
		if (chat->plain)
			break;
		log_reply(chat, LOG_INFO, "sending it plain", result->reason);
		chat->plain = true;
		return 0;
	case RESULT_UNCERTAIN:
		return try_again(chat, !chat->channel->posts_once, reason);
	case RESULT_SERVER_ERROR:
		return try_again(chat, false, reason);
	case RESULT_UNREACHABLE:
		chat->failing_since = 0;
		log_reply(chat, chat->failures ? LOG_INFO : LOG_WARN, "trying again", result->reason);
		return back_off(chat);
	case RESULT_REFUSED:
		break;
	}
	return refused(chat, reason);
}

static void on_result(struct action *action, const struct call_result *result)
{
	struct chat *chat = action->context;
	long long wait = handle_result(chat, result);
	chat->sending = false;
	timer_start(&chat->timer, wait, advance, chat);
}

static void on_probe_result(void *context, const struct call_result *result)
{
	struct chat *chat = context;
	enum result_kind kind = result->kind;
	chat->must_probe =
	    kind == RESULT_UNREACHABLE || kind == RESULT_SERVER_ERROR || kind == RESULT_UNCERTAIN;
	if (chat->must_probe) /* an outage, so the part is not at fault */
		chat->failing_since = chat->uncertain = 0;
	chat->sending = false;
	timer_start(&chat->timer, chat->must_probe ? back_off(chat) : 0, advance, chat);
}

/* Probes with ACTION_TYPING, which every platform performs and which is safe to repeat. */
static void probe(struct chat *chat)
{
	chat->sending = true;
	status_call_start((struct status_call){ACTION_TYPING, chat->item->record,
	                                       .done = on_probe_result, .context = chat});
}

/* Completes the action. Returns why it cannot be tried, or NULL. Caller frees. */
static char *prepare(struct chat *chat, bool *temporary)
{
	struct action *action = &chat->action;
	*temporary = wiring.queued; /* a pipeline's user is there to read the error */
	if (!action->chat && !action->user)
		return access_pairing_advice(chat->channel->name);
	const cJSON *listed = json_get(action->part, "file");
	if (!listed)
		return NULL;

	char *error = NULL;
	cJSON_Delete(chat->file);
	action->kind = ACTION_UPLOAD;
	action->file = chat->file = delivery_file(chat->channel, listed, &error);
	*temporary = !chat->file && file_error_is_transient(errno);
	if (!json_get(action->part, "text"))
		action->part = NULL;
	return error;
}

static void send_part(struct chat *chat)
{
	const cJSON *record = chat->item->record;
	long long sent = json_integer(delivery_of(chat), "sent");
	replace(&chat->nonce, text_digest("%s %lld", record_id(record), sent));
	settings_refresh();
	replace(&chat->user, xstrdup(access_owner(chat->channel->name)));
	chat->action = (struct action){
	    .kind = ACTION_POST,
	    .record = record,
	    .chat = json_string(record, "chatId"),
	    .user = chat->user,
	    .reply_to = sent ? NULL : json_string(record, "messageId"),
	    .part = chat->file_notice ? chat->file_notice : current_part(chat),
	    .buttons = json_get(current_part(chat), "buttons"),
	    .plain = chat->plain,
	    .nonce = chat->nonce,
	    .finished = on_result,
	    .context = chat,
	};
	chat->sending = true;
	bool temporary;
	autofree char *error = prepare(chat, &temporary);
	if (error)
		on_result(&chat->action,
		          &(struct call_result){temporary ? RESULT_UNREACHABLE : RESULT_REFUSED,
		                                .reason = error});
	else
		chat->channel->perform(&chat->action);
}

/* Splits the reply into parts, unless an earlier sender did. False, with errno, on a disk error. */
static bool plan(struct chat *chat, bool inherited)
{
	cJSON *record = chat->item->record;
	if (cJSON_IsArray(json_get(record, "delivery.parts")))
		return true;
	/* If two senders died while splitting it, it may crash the parser: send it as plain text. */
	bool literal = json_true(record, "delivery.suspect");
	if (inherited && !literal) {
		json_set(record, "delivery", json_make("{suspect: true}"));
		save(chat);
	}
	settings_refresh();
	cJSON *delivery = delivery_plan(chat->channel, record, literal);
	if (!delivery)
		return false;
	json_set(record, "delivery", delivery);
	if (inherited || json_get(record, "delivery.madeFile"))
		save(chat);
	return true;
}

/* Makes the next reply the current one, and returns how long to wait before its first part. */
static long long take_next(struct chat *chat)
{
	struct item *item = STAILQ_FIRST(&chat->waiting);
	STAILQ_REMOVE_HEAD(&chat->waiting, link);
	bool inherited = item->claimed && !chat->failures;
	enum claim claim = item_claim(item, false);
	if (claim == CLAIM_GONE)
		return 0;
	chat->item = claim == CLAIM_OURS ? item : NULL;
	if (chat->item && !plan(chat, inherited)) {
		log_reply(chat, LOG_WARN, "cannot write the answer to a file", strerror(errno));
		chat->item = NULL;
	}
	if (!chat->item) {
		STAILQ_INSERT_HEAD(&chat->waiting, item, link);
		return back_off(chat);
	}

	long long wait = json_integer(delivery_of(chat), "notBefore") - clock_now();
	if (wait > json_integer(delivery_of(chat), "wait")) /* the clock was set back */
		wait = json_integer(delivery_of(chat), "wait");
	if (!current_part(chat))
		finish_reply(chat);
	return wait > 0 ? wait : 0;
}

/* Takes the chat's next step. Each step schedules this again when it ends. */
static void advance(void *context)
{
	struct chat *chat = context;
	if (closed)
		return;
	if (!chat->item && STAILQ_EMPTY(&chat->waiting)) {
		LIST_REMOVE(chat, link);
		free(chat->key);
		free(chat->user);
		free(chat->nonce);
		cJSON_Delete(chat->file);
		free(chat);
		return;
	}
	long long wait = chat->item ? 0 : take_next(chat);
	if (!wait && chat->item)
		wait = cooldown_left(chat->key);
	if (wait || !chat->item)
		timer_start(&chat->timer, wait, advance, chat);
	else if (chat->must_probe)
		probe(chat);
	else
		send_part(chat);
}

static struct chat *find(const char *key)
{
	struct chat *chat;
	LIST_FOREACH (chat, &chats, link)
		if (text_equal(chat->key, key))
			break;
	return chat;
}

char *chat_key(const cJSON *record)
{
	const char *id = json_string(record, "chatId");
	const char *owner = id ? NULL : access_owner(record_channel(record));
	return format("%s %s", record_channel(record), id ? id : owner ? owner : "");
}

long long chat_busy_for(const char *key)
{
	const struct chat *chat = find(key);
	long long waiting = chat ? chat->timer.due - clock_steady() : 0;
	return chat ? (waiting > BUSY_AT_LEAST ? waiting : BUSY_AT_LEAST) : cooldown_left(key);
}

void chat_add(const struct channel *channel, struct item *item)
{
	autofree char *key = chat_key(item->record);
	struct chat *chat = find(key);
	if (chat) {
		item_unload(item);
	} else {
		chat = xcalloc(sizeof *chat);
		*chat = (struct chat){.key = xstrdup(key), .channel = channel};
		STAILQ_INIT(&chat->waiting);
		LIST_INSERT_HEAD(&chats, chat, link);
		timer_start(&chat->timer, 0, advance, chat);
	}
	STAILQ_INSERT_TAIL(&chat->waiting, item, link);
}

void chats_close(void)
{
	closed = true;
}

bool chats_sending(void)
{
	const struct chat *chat;
	LIST_FOREACH (chat, &chats, link)
		if (chat->sending || (!closed && chat->timer.due <= clock_steady()))
			return true;
	return false;
}

bool chats_all_stuck_for(long long span)
{
	const struct chat *chat;
	LIST_FOREACH (chat, &chats, link)
		if (!chat->stuck_since || clock_steady() - chat->stuck_since < span)
			return false;
	return !LIST_EMPTY(&chats);
}
