/* Performs claw-send's actions through the Bot API. */
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "channel/channel.h"
#include "channels/telegram/api.h"

#define MIB (1LL << 20)
#define PHOTO_BYTES (10 * MIB)
#define PHOTO_SIDES 10000 /* width and height together */
#define PHOTO_RATIO 20
#define SLOWEST_UPLOAD 20 /* bytes a millisecond */
#define STATUS_CALL_TIMEOUT (10 * SECOND)
#define GENERAL_TOPIC "1" /* the API rejects this id, so it is left out */
#define ROW_UNITS 24      /* of labels side by side on a phone */
#define ROW_BUTTONS 4
#define TOO_LARGE "it is too large for the Bot API server; Telegram's own takes 50 MB"

struct medium {
	const char *method, *field;
};

static const struct medium photo = {"sendPhoto", "photo"}, video = {"sendVideo", "video"},
                           audio = {"sendAudio", "audio"}, voice = {"sendVoice", "voice"},
                           document = {"sendDocument", "document"};

static const struct medium *medium_for(const struct action *action)
{
	const char *type = json_text(action->file, "type");
	long long width = json_integer(action->file, "width");
	long long height = json_integer(action->file, "height");
	if (action->plain)
		return &document;
	if (text_in(type, "image/png image/jpeg") &&
	    json_integer(action->file, "size") <= PHOTO_BYTES && width + height <= PHOTO_SIDES &&
	    width <= height * PHOTO_RATIO && height <= width * PHOTO_RATIO)
		return &photo;
	return text_equal(type, "video/mp4")           ? &video
	       : text_in(type, "audio/mpeg audio/mp4") ? &audio
	       : text_equal(type, "audio/ogg")         ? &voice
	                                               : &document;
}

/* Telegram's errors about markup and media vary, so any 400 gets one more try in plain form. */
static bool could_go_plainer(const struct action *action)
{
	if (action->quiet || action->plain)
		return false;
	return json_get(action->part, "entities") || (action->file && medium_for(action) != &document);
}

static void on_response(void *context, const struct http_response *response)
{
	struct action *action = context;
	struct call_result result = call_result_from_http(response, json_get(response->json, "ok"));
	autofree char *error = telegram_succeeded(response) ? NULL : telegram_error(response);
	autofree char *moved = json_id(json_get(response->json, "parameters.migrate_to_chat_id"));
	autofree char *posted = json_id(json_get(response->json, "result.message_id"));
	result.reason = response->status == 413 ? TOO_LARGE : error;
	result.id = moved ? moved : posted;
	if (telegram_retry_after(response))
		result.wait = telegram_retry_after(response);

	if (moved)
		result.kind = RESULT_MOVED;
	else if (error && strstr(error, "message is not modified"))
		result.kind = RESULT_OK;
	else if (result.kind == RESULT_REFUSED && response->status == 400 && could_go_plainer(action))
		result.kind = RESULT_BAD_MARKUP;
	action->finished(action, &result);
}

static cJSON *id_as_number(const char *id)
{
	char *end = NULL;
	long long value = id ? strtoll(id, &end, 10) : 0;
	return value > 0 && value <= INT32_MAX && !*end ? cJSON_CreateNumber((double)value) : NULL;
}

static cJSON *keyboard(const cJSON *buttons)
{
	cJSON *rows = cJSON_CreateArray(), *row = NULL;
	size_t widest = 0;
	json_each (button, buttons) {
		const char *label = json_text(button, "label");
		size_t width = utf16_length(label, strlen(label));
		size_t count = (size_t)cJSON_GetArraySize(row) + 1;
		widest = width > widest ? width : widest;
		if (!row || count > ROW_BUTTONS || count * widest > ROW_UNITS) {
			row = cJSON_CreateArray();
			cJSON_AddItemToArray(rows, row);
			widest = width;
		}
		cJSON_AddItemToArray(
		    row, json_make("{text: %s, callback_data: %s}", label, json_text(button, "data")));
	}
	return json_make("{inline_keyboard: %p}", rows);
}

static void add_content(cJSON *body, const struct action *action)
{
	const char *plain = action->plain ? json_string(action->part, "plain") : NULL;
	json_set_string(body, action->file ? "caption" : "text",
	                plain ? plain : json_string(action->part, "text"));
	if (!action->plain)
		json_set(body, action->file ? "caption_entities" : "entities",
		         json_copy(json_get(action->part, "entities")));
	if (action->kind == ACTION_POST || action->kind == ACTION_EDIT)
		json_set(body, "link_preview_options", json_make("{is_disabled: true}"));
	if (action->buttons)
		json_set(body, "reply_markup", keyboard(action->buttons));
}

static void add_message(cJSON *body, const struct action *action)
{
	cJSON *reply_to = id_as_number(action->reply_to);
	add_content(body, action);
	if (reply_to)
		json_set(body, "reply_parameters",
		         json_make("{message_id: %p, allow_sending_without_reply: true}", reply_to));
	if (action->quiet)
		json_set(body, "disable_notification", cJSON_CreateTrue());
}

static void upload(struct action *action, const cJSON *body)
{
	const struct medium *medium = medium_for(action);
	autostrings struct strings texts = {0};
	autofree struct http_field *form =
	    xcalloc(((size_t)cJSON_GetArraySize(body) + 2) * sizeof *form);
	struct http_field *field = form;
	json_each (value, body) {
		char *text = cJSON_IsString(value) ? xstrdup(value->valuestring) : json_print(value);
		*field++ = (struct http_field){.name = value->string, .text = text};
		strings_take(&texts, text);
	}
	*field = (struct http_field){.name = medium->field,
	                             .path = json_text(action->file, "path"),
	                             .file_name = json_text(action->file, "name"),
	                             .type = json_string(action->file, "type")};
	long long timeout = MINUTE + json_integer(action->file, "size") / SLOWEST_UPLOAD;
	telegram_call(medium->method, (struct http_request){.form = form, .timeout = timeout},
	              on_response, action);
}

/* Fills in the body, and returns the method. */
static const char *compose(cJSON *body, const struct action *action)
{
	switch (action->kind) {
	case ACTION_TYPING:
		json_set_string(body, "action", "typing");
		return "sendChatAction";
	case ACTION_REACT:
		json_set(body, "reaction", json_make("[{type: emoji, emoji: %s}]", "👀"));
		return "setMessageReaction";
	case ACTION_UNREACT:
		json_set(body, "reaction", cJSON_CreateArray());
		return "setMessageReaction";
	case ACTION_EDIT:
		add_content(body, action);
		return "editMessageText";
	case ACTION_DELETE:
		return "deleteMessage";
	default:
		add_message(body, action);
		return "sendMessage";
	}
}

static void perform(struct action *action)
{
	if (!telegram_token()) {
		action->finished(
		    action, &(struct call_result){.kind = RESULT_UNREACHABLE, .reason = TELEGRAM_NO_TOKEN});
		return;
	}
	const char *topic = json_string(action->record, "threadId");
	autojson cJSON *body =
	    json_make("{chat_id: %s, message_id: %p, message_thread_id: %p}",
	              action->chat ? action->chat : action->user, id_as_number(action->target),
	              action->target || text_equal(topic, GENERAL_TOPIC) ? NULL : id_as_number(topic));
	const char *method = compose(body, action);
	/* A post gets the longer default: without its id, a posted preview could not be deleted. */
	long long timeout = action->kind == ACTION_POST ? 0 : STATUS_CALL_TIMEOUT;
	if (action->kind == ACTION_UPLOAD)
		upload(action, body);
	else
		telegram_call(method, (struct http_request){.json = body, .timeout = timeout}, on_response,
		              action);
}

/* No sendMessageDraft: while a draft shows, the Android app cannot send, not even /steer. */
const struct channel telegram = {
    .name = TELEGRAM,
    .perform = perform,
    .typing_lasts = 5 * SECOND,
    .has_edits = true,
    .has_buttons = true,
    .has_captions = true,
    .upload_limit = TELEGRAM_FILE_LIMIT,
};
