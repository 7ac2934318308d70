#include "channels/telegram/update.h"

#include "access/access.h"
#include "channel/content.h"
#include "channels/telegram/account.h"
#include "channels/telegram/content.h"

cJSON *telegram_wanted_updates(void)
{
	return json_make("[message, edited_message, callback_query]");
}

/* A record with no content yet, from `person` in the chat of `origin`. NULL if an id is missing. */
static cJSON *new_record(const cJSON *origin, const cJSON *person, const char *prefix,
                         const cJSON *number)
{
	autofree char *chat = json_id(json_get(origin, "chat.id"));
	autofree char *sender = json_id(json_get(person, "id"));
	autofree char *unique = json_id(number);
	autofree char *message = json_id(json_get(origin, "message_id"));
	if (!chat || !sender || !unique)
		return NULL;
	/* A reply outside a topic has a message_thread_id too, but sending to that fails. */
	bool in_topic = json_true(origin, "is_topic_message");
	autofree char *thread = in_topic ? json_id(json_get(origin, "message_thread_id")) : NULL;
	/* The bot's id is included, because each bot numbers a chat's messages from 1. */
	autofree char *id =
	    format("tg-%lld-%s-%s%s", json_integer(account_bot(), "id"), chat, prefix, unique);
	cJSON *record = json_make("{id: %s, channel: %s, chatId: %s, threadId: %s, messageId: %s,"
	                          " sender: %s, senderId: %s, timestamp: %lld, progress: true}",
	                          id, TELEGRAM, chat, thread, message,
	                          json_string(person, "first_name"), sender, clock_now());
	if (!json_is(origin, "chat.type", "private"))
		json_set(record, "group", cJSON_CreateTrue());
	return record;
}

static enum intake offer_button(cJSON *record, const char *data)
{
	if (!record || !data)
		return INTAKE_IGNORED;
	json_set_string(record, "kind", "button");
	json_set_string(record, "message", data);
	content_set_addressed(record);
	return intake_offer(record);
}

static void ignore_response(void *context, const struct http_response *response)
{
}

static enum intake offer_press(const cJSON *query)
{
	autojson cJSON *record = new_record(json_get(query, "message"), json_get(query, "from"),
	                                    "press-", json_get(query, "id"));
	enum intake result = offer_button(record, json_string(query, "data"));
	if (result == INTAKE_TAKEN) { /* the button shows a spinner until this call */
		autojson cJSON *body = json_make("{callback_query_id: %s}", json_text(query, "id"));
		telegram_call("answerCallbackQuery", (struct http_request){.json = body}, ignore_response,
		              NULL);
	}
	return result;
}

/* A group that becomes a supergroup gets a new id. Both chats announce it, in either order. */
static bool follow_migration(const cJSON *message)
{
	autofree char *chat = json_id(json_get(message, "chat.id"));
	autofree char *to = json_id(json_get(message, "migrate_to_chat_id"));
	autofree char *from = json_id(json_get(message, "migrate_from_chat_id"));
	return !chat || (!to && !from) ||
	       access_follow_chat(TELEGRAM, from ? from : chat, from ? chat : to);
}

/* A live location is edited as it moves, a poll as it closes, and a checklist at each tick. */
static bool changes_by_itself(const cJSON *message)
{
	return json_get(message, "location") || json_get(message, "poll") ||
	       json_get(message, "checklist");
}

static enum intake offer_message(const cJSON *update)
{
	const cJSON *edit = json_get(update, "edited_message");
	const cJSON *message = edit ? edit : json_get(update, "message");
	if (!follow_migration(message))
		return INTAKE_FAILED;
	/* With sender_chat (an anonymous admin or a channel), `from` does not identify anyone. */
	if (json_get(message, "sender_chat") ||
	    (edit && (!json_get(edit, "edit_date") || changes_by_itself(edit))))
		return INTAKE_IGNORED;
	autojson cJSON *record =
	    new_record(message, json_get(message, "from"), "", json_get(message, "message_id"));
	if (!record || !telegram_add_content(record, message, account_bot()))
		return INTAKE_IGNORED;
	json_set_number(record, "timestamp", json_number(message, "date") * SECOND);
	if (edit)
		json_set_number(record, "edited", json_number(edit, "edit_date") * SECOND);
	const cJSON *next = json_get(update->next, "message"); /* in the same poll */
	if (json_get(next, "forward_origin") &&
	    json_number(next, "from.id") == json_number(message, "from.id"))
		json_set(record, "introduces", cJSON_CreateTrue());
	return intake_offer(record);
}

bool telegram_offer(const cJSON *update)
{
	const cJSON *press = json_get(update, "callback_query");
	return (press ? offer_press(press) : offer_message(update)) != INTAKE_FAILED;
}
