#include "link.h"

#include "base/text/text.h"
#include "channels/discord/api.h"
#include "message.h"

/*
 * By expired link: the one for its next try. The download does not wait for the call that renews
 * it, so it can be cancelled meanwhile.
 */
static cJSON *renewed;

static bool has_expired(const char *link)
{
	const char *expiry = strstr(link, "?ex=");
	if (!expiry)
		expiry = strstr(link, "&ex=");
	return expiry && strtoll(expiry + strlen("?ex="), NULL, 16) <= (clock_now() + MINUTE) / SECOND;
}

static void note_renewal(void *context, struct call_result *result, const cJSON *message, int code)
{
	autofree char *old = context;
	if (result->kind != RESULT_OK && result->kind != RESULT_REFUSED)
		return;
	const char *link = old; /* if the file is gone, trying it makes Discord say so */
	json_each (file, json_get(discord_message_body(message), "attachments"))
		if (strncmp(json_text(file, "url"), old, strcspn(old, "?") + 1) == 0)
			link = json_text(file, "url");
	if (!renewed)
		renewed = cJSON_CreateObject();
	json_set_string(renewed, old, link);
}

void discord_fetch(struct download *download)
{
	const char *link = json_text(download->file, "url");
	autojson cJSON *newer = cJSON_DetachItemFromObjectCaseSensitive(renewed, link);
	if (newer || !has_expired(link)) {
		download_http(download, (struct http_request){.url = newer ? newer->valuestring : link});
		return;
	}
	/* Discord signs the links anew each time that their message is fetched. */
	autofree char *line =
	    format("GET /channels/%s/messages/%s", json_text(download->record, "chatId"),
	           json_text(download->record, "messageId"));
	discord_call(line, (struct http_request){0}, note_renewal, xstrdup(link));
	download_end(download, FETCH_AGAIN, "its link has expired");
}
