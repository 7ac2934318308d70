/* Performs claw-send's actions through Slack's Web API. */
#include "channels/slack/api.h"

#include "base/text/text.h"

#define NOTIFICATION_UNITS 300
#define LABEL_MAX 75
#define EDITS_APART 1500 /* Slack allows 50 a minute */
#define UPLOAD_TIMEOUT (5 * MINUTE)
#define UPLOAD_LIMIT (1LL << 30)
#define HOURGLASS "hourglass_flowing_sand"

/* A file is announced, then sent to the address that Slack gives, and then shared in the chat. */
struct upload {
	struct action *action;
	char *chat, *id;
};

static void on_response(void *context, struct call_result *result, const cJSON *body)
{
	struct action *action = context;
	result->id = json_string(body, "ts");
	if (result->kind == RESULT_OK && action->kind == ACTION_EDIT)
		result->wait = EDITS_APART;
	if (result->kind == RESULT_RATE_LIMITED && action->quiet) /* it must not delay replies */
		result->kind = RESULT_UNREACHABLE;
	bool removes = action->kind == ACTION_DELETE || action->kind == ACTION_UNREACT;
	if (result->kind == RESULT_REFUSED &&
	    text_in(result->reason, removes ? "message_not_found no_reaction" : "already_reacted"))
		result->kind = RESULT_OK;
	action->finished(action, result);
}

/* The part's text, and then the address behind each label. Caller frees. */
static char *plain_text(const cJSON *part)
{
	struct buf text = {0};
	buf_puts(&text, json_text(part, "text"));
	json_each (container, json_get(part, "entities"))
		json_each (piece, json_get(container, "elements"))
			if (json_get(piece, "url") && json_get(piece, "text"))
				buf_printf(&text, "\n%s", json_text(piece, "url"));
	return buf_take(&text);
}

static cJSON *actions_block(const cJSON *buttons)
{
	cJSON *elements = cJSON_CreateArray();
	json_each (button, buttons) {
		autofree char *label = text_clip(json_text(button, "label"), LABEL_MAX);
		cJSON_AddItemToArray(
		    elements,
		    json_make("{type: button, text: {type: plain_text, text: %s, emoji: false}, value: %s}",
		              label, json_text(button, "data")));
	}
	return json_make("{type: actions, elements: %p}", elements);
}

static cJSON *blocks_of(const struct action *action, const char *plain)
{
	cJSON *rich = action->plain ? NULL : json_copy(json_get(action->part, "entities"));
	if (!rich)
		rich = json_make("[{type: rich_text_section, elements: [{type: text, text: %s}]}]", plain);
	return json_make("[{type: rich_text, elements: %p}, %p]", rich,
	                 json_first(action->buttons) ? actions_block(action->buttons) : NULL);
}

/* Beside blocks, `text` shows only in a notification. A mention in it would still ring. */
static cJSON *message_of(const struct action *action, const char *chat)
{
	bool has_blocks = !action->plain || json_first(action->buttons);
	autofree char *plain = plain_text(action->part);
	autofree char *start = text_clip(json_text(action->part, "text"), NOTIFICATION_UNITS);
	autofree char *text = slack_escape(has_blocks ? start : plain);
	return json_make("{channel: %s, text: %s, blocks: %p, parse: none}", chat, text,
	                 has_blocks ? blocks_of(action, plain) : NULL);
}

static void post(struct action *action, const char *chat)
{
	cJSON *message = message_of(action, chat);
	json_set_string(message, "thread_ts", json_string(action->record, "threadId"));
	cJSON_AddFalseToObject(message, "mrkdwn");
	cJSON_AddFalseToObject(message, "unfurl_links");
	cJSON_AddFalseToObject(message, "unfurl_media");
	slack_call("chat.postMessage", message, 0, on_response, action);
}

static void end_upload(void *context, struct call_result *result, const cJSON *body)
{
	autofree struct upload *upload = context;
	free(upload->chat);
	free(upload->id);
	on_response(upload->action, result, body);
}

/* Nothing shows in the chat before the last step, so it is safe to begin again. */
static void fail_upload(struct upload *upload, struct call_result *result)
{
	if (result->kind == RESULT_UNCERTAIN)
		result->kind = RESULT_SERVER_ERROR;
	end_upload(upload, result, NULL);
}

static void on_bytes_sent(void *context, const struct http_response *response)
{
	struct upload *upload = context;
	struct call_result result = call_result_from_http(response, response->status == 200);
	autofree char *status = format("HTTP %ld", response->status);
	if (result.kind != RESULT_OK) {
		result.reason = response->status ? status : result.reason;
		fail_upload(upload, &result);
		return;
	}
	slack_call("files.completeUploadExternal",
	           json_make("{files: [{id: %s, title: %s}], channel_id: %s, thread_ts: %s}",
	                     upload->id, json_text(upload->action->file, "name"), upload->chat,
	                     json_string(upload->action->record, "threadId")),
	           0, end_upload, upload);
}

/* The address is signed, so no token goes with the bytes. */
static void on_upload_address(void *context, struct call_result *result, const cJSON *body)
{
	struct upload *upload = context;
	if (!body) {
		fail_upload(upload, result);
		return;
	}
	upload->id = xstrdup(json_text(body, "file_id"));
	const cJSON *file = upload->action->file;
	const struct http_field form[] = {
	    {.name = "body", .path = json_text(file, "path"), .file_name = json_text(file, "name")},
	    {0}};
	http_start(&(struct http_request){.url = json_text(body, "upload_url"),
	                                  .form = form,
	                                  .timeout = UPLOAD_TIMEOUT},
	           on_bytes_sent, upload);
}

static void start_upload(struct action *action, const char *chat)
{
	long long size = json_integer(action->file, "size");
	if (!size) {
		action->finished(
		    action, &(struct call_result){RESULT_REFUSED, .reason = "Slack takes no empty file"});
		return;
	}
	struct upload *upload = xmalloc(sizeof *upload);
	*upload = (struct upload){.action = action, .chat = xstrdup(chat)};
	slack_call("files.getUploadURLExternal",
	           json_make("{filename: %s, length: %lld}", json_text(action->file, "name"), size), 0,
	           on_upload_address, upload);
}

static void perform_in(struct action *action, const char *chat)
{
	const char *method = "auth.test"; /* a bot cannot show typing, but claw-send probes with it */
	cJSON *arguments = NULL;
	if (action->kind == ACTION_POST) {
		post(action, chat);
		return;
	} else if (action->kind == ACTION_UPLOAD) {
		start_upload(action, chat);
		return;
	} else if (action->kind == ACTION_REACT || action->kind == ACTION_UNREACT) {
		method = action->kind == ACTION_REACT ? "reactions.add" : "reactions.remove";
		arguments =
		    json_make("{channel: %s, timestamp: %s, name: %s}", chat, action->target, HOURGLASS);
	} else if (action->kind == ACTION_EDIT) {
		method = "chat.update";
		arguments = message_of(action, chat);
		json_set_string(arguments, "ts", action->target);
	} else if (action->kind == ACTION_DELETE) {
		method = "chat.delete";
		arguments = json_make("{channel: %s, ts: %s}", chat, action->target);
	}
	slack_call(method, arguments, 0, on_response, action);
}

static void on_direct_opened(void *action, struct call_result *result, const cJSON *body)
{
	if (result->id)
		perform_in(action, result->id);
	else
		on_response(action, result, NULL);
}

static void perform(struct action *action)
{
	if (action->chat)
		perform_in(action, action->chat);
	else
		slack_open_direct(action->user, on_direct_opened, action);
}

const struct channel slack = {.name = SLACK,
                              .perform = perform,
                              .has_edits = true,
                              .has_buttons = true,
                              .upload_limit = UPLOAD_LIMIT};
