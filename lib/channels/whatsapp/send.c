/* Performs claw-send's actions through the WhatsApp bridge. */
#include "base/text/text.h"
#include "channel/channel.h"
#include "channels/whatsapp/bridge.h"
#include "channels/whatsapp/echo.h"

#define LARGEST_MEDIA (16 << 20) /* above this, only a document will do */
#define UPLOAD_WITHIN (15 * MINUTE)

static void on_response(void *context, const struct http_response *response)
{
	struct action *action = context;
	struct call_result result = call_result_from_http(response, true);
	autofree char *error = result.kind == RESULT_OK ? NULL : bridge_error(response);
	result.reason = error;
	result.id = json_string(response->json, "id");
	if (response->status == 503) /* there is no connection, or no link: the reply can wait */
		result.kind = RESULT_UNREACHABLE;
	else if (response->status == 504)
		result.kind = RESULT_UNCERTAIN;
	else if (bridge_lacks_endpoint(response) && action->kind != ACTION_POST)
		result = (struct call_result){RESULT_REFUSED, .reason = "this bridge carries only text"};
	action->finished(action, &result);
}

static const char *media_kind(const struct action *action)
{
	const char *type = json_text(action->file, "type");
	if (json_integer(action->file, "size") > LARGEST_MEDIA)
		return "document";
	return text_in(type, "image/jpeg image/png")   ? "image"
	       : text_equal(type, "video/mp4")         ? "video"
	       : text_equal(type, "audio/ogg")         ? "voice"
	       : text_in(type, "audio/mpeg audio/mp4") ? "audio"
	                                               : "document";
}

static void upload(struct action *action, const char *chat)
{
	if (action->part &&
	    text_in(media_kind(action), "voice audio")) { /* claw-send will send them apart */
		action->finished(action,
		                 &(struct call_result){RESULT_REFUSED, .reason = "audio has no caption"});
		return;
	}
	autofree char *id = echo_new_id(action->nonce);
	autofree char *caption = echo_mark(json_text(action->part, "text"), chat);
	const struct http_field form[] = {
	    {"jid", .text = chat},
	    {"id", .text = id},
	    {"kind", .text = media_kind(action)},
	    {"message", .text = caption},
	    {"file", .path = json_text(action->file, "path"),
	     .file_name = json_text(action->file, "name"), .type = json_string(action->file, "type")},
	    {0},
	};
	bridge_call("/messages/file", (struct http_request){.form = form, .timeout = UPLOAD_WITHIN},
	            on_response, action);
}

static cJSON *text_body(const struct action *action, const char *chat)
{
	autofree char *id = echo_new_id(action->nonce);
	autofree char *text = echo_mark(json_text(action->part, "text"), chat);
	return json_make("{jid: %s, message: %s, id: %s, reply_to: %s}", chat, text, id,
	                 text_ends(chat, "@g.us") ? action->reply_to : NULL);
}

static void perform(struct action *action)
{
	const char *chat = action->chat ? action->chat : action->user, *path = "/messages/typing";
	autojson cJSON *body = NULL;
	switch (action->kind) {
	case ACTION_UPLOAD:
		upload(action, chat);
		return;
	case ACTION_POST:
		path = "/messages/send";
		body = text_body(action, chat);
		break;
	case ACTION_REACT:
	case ACTION_UNREACT:
		path = "/messages/react";
		body = json_make("{jid: %s, target: %s, emoji: %s}", chat, action->target,
		                 action->kind == ACTION_REACT ? "👀" : "");
		break;
	default:
		body = json_make("{jid: %s}", chat);
	}
	bridge_call(path, (struct http_request){.json = body}, on_response, action);
}

/* No previews: an edited answer would not ring the phone, and a deleted one leaves a stub. */
const struct channel whatsapp = {
    .name = WHATSAPP,
    .perform = perform,
    .typing_lasts = 10 * SECOND,
    .has_captions = true,
    .upload_limit = 100 << 20,
};
