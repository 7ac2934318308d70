/* Performs claw-send's actions through Discord's REST API. */
#include "channels/discord/api.h"

#include "base/text/text.h"
#include "channels/discord/direct.h"

#define NO_EMBEDS 4
#define NO_NOTIFICATION 4096
#define BUTTONS_IN_ROW 5
#define LABEL_MAX 80
#define UPLOAD_TIMEOUT (5 * MINUTE)
#define UPLOAD_LIMIT (500LL << 20) /* above the limit of any server, however boosted */
#define HOURGLASS "%E2%8F%B3"

static void on_response(void *context, struct call_result *result, const cJSON *body, int code)
{
	struct action *action = context;
	result->id = json_string(body, "id");
	/* Each endpoint has its own rate limit, so only a preview waits when it has used one up. */
	if (result->kind == RESULT_OK && !action->quiet)
		result->wait = 0;
	if (result->kind == RESULT_RATE_LIMITED && action->quiet) /* it must not delay replies */
		result->kind = RESULT_UNREACHABLE;
	if (code == DISCORD_NO_HISTORY) /* it can be sent, but not as a reply */
		result->kind = RESULT_BAD_MARKUP;
	if (code == DISCORD_UNKNOWN_MESSAGE && action->kind == ACTION_DELETE)
		result->kind = RESULT_OK;
	action->finished(action, result);
}

static cJSON *rows_of(const cJSON *buttons)
{
	cJSON *rows = cJSON_CreateArray(), *row = NULL;
	autostrings struct strings used = {0}; /* Discord refuses the same data twice */
	json_each (button, buttons) {
		const char *data = json_text(button, "data");
		if (strings_have(&used, data))
			continue;
		if (used.count % BUTTONS_IN_ROW == 0) {
			row = cJSON_CreateArray();
			cJSON_AddItemToArray(rows, json_make("{type: 1, components: %p}", row));
		}
		strings_add(&used, data);
		autofree char *label = text_clip(json_text(button, "label"), LABEL_MAX);
		cJSON_AddItemToArray(
		    row, json_make("{type: 2, style: 2, label: %s, custom_id: %s}", label, data));
	}
	return rows;
}

static cJSON *message_of(const struct action *action)
{
	return json_make("{content: %s, components: %p, flags: %d,"
	                 " allowed_mentions: {parse: [], replied_user: true}}",
	                 json_text(action->part, "text"), rows_of(action->buttons), NO_EMBEDS);
}

static void post(struct action *action, const char *chat)
{
	autofree char *line = format("POST /channels/%s/messages", chat);
	autojson cJSON *body = message_of(action);
	json_set_string(body, "nonce", action->nonce);
	json_set(body, "enforce_nonce", cJSON_CreateTrue());
	if (action->quiet)
		json_set_number(body, "flags", NO_EMBEDS | NO_NOTIFICATION);
	if (snowflake(action->reply_to) && !action->plain)
		json_set(body, "message_reference",
		         json_make("{message_id: %s, fail_if_not_exists: false}", action->reply_to));
	if (action->kind == ACTION_POST) {
		discord_call(line, (struct http_request){.json = body}, on_response, action);
		return;
	}
	autofree char *payload = json_print(body);
	const struct http_field form[] = {
	    {.name = "payload_json", .text = payload, .type = "application/json"},
	    {.name = "files[0]",
	     .path = json_text(action->file, "path"),
	     .file_name = json_text(action->file, "name"),
	     .type = json_string(action->file, "type")},
	    {0}};
	discord_call(line, (struct http_request){.form = form, .timeout = UPLOAD_TIMEOUT}, on_response,
	             action);
}

static void perform_in(struct action *action, const char *chat)
{
	autofree char *line = NULL;
	autojson cJSON *body = NULL;
	bool has_target = snowflake(action->target);
	if (!snowflake(chat)) {
		/* Refused below: anything but digits could change the path of the URL. */
	} else if (action->kind == ACTION_POST || action->kind == ACTION_UPLOAD) {
		post(action, chat);
		return;
	} else if (action->kind == ACTION_TYPING) {
		line = format("POST /channels/%s/typing", chat);
	} else if ((action->kind == ACTION_REACT || action->kind == ACTION_UNREACT) && has_target) {
		line = format("%s /channels/%s/messages/%s/reactions/%s/@me",
		              action->kind == ACTION_REACT ? "PUT" : "DELETE", chat, action->target,
		              HOURGLASS);
	} else if (action->kind == ACTION_EDIT && has_target) {
		line = format("PATCH /channels/%s/messages/%s", chat, action->target);
		body = message_of(action);
	} else if (action->kind == ACTION_DELETE && has_target) {
		line = format("DELETE /channels/%s/messages/%s", chat, action->target);
	}
	if (line)
		discord_call(line, (struct http_request){.json = body}, on_response, action);
	else
		action->finished(action, &(struct call_result){.kind = RESULT_REFUSED,
		                                               .reason = "a Discord id is a number"});
}

static void on_direct_opened(void *context, struct call_result *result, const cJSON *channel,
                             int code)
{
	struct action *action = context;
	if (!channel) {
		action->finished(action, result);
		return;
	}
	direct_note(action->user, json_string(channel, "id"));
	perform_in(action, json_string(channel, "id"));
}

static void perform(struct action *action)
{
	autofree char *chat = action->chat ? xstrdup(action->chat) : direct_find(action->user);
	if (chat)
		perform_in(action, chat);
	else
		direct_open(action->user, on_direct_opened, action);
}

const struct channel discord = {.name = DISCORD,
                                .perform = perform,
                                .typing_lasts = 10 * SECOND,
                                .has_edits = true,
                                .has_buttons = true,
                                .has_captions = true,
                                .posts_once = true,
                                .upload_limit = UPLOAD_LIMIT};
