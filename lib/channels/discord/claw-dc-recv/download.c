#include "download.h"

#include "base/text/text.h"
#include "channels/discord/api.h"
#include "message.h"

/*
 * New URLs, keyed by the expired ones. A download fails its try while its URL is renewed, and finds
 * the new one here at the next. So nothing points to it meanwhile, and /abort can free it.
 */
static cJSON *renewed;

static bool has_expired(const char *url)
{
	const char *expiry = strstr(url, "?ex=");
	if (!expiry)
		expiry = strstr(url, "&ex=");
	return expiry && strtoll(expiry + strlen("?ex="), NULL, 16) <= (clock_now() + MINUTE) / SECOND;
}

static void on_message(void *context, struct call_result *result, const cJSON *message, int code)
{
	autofree char *old = context;
	if (result->kind != RESULT_OK && result->kind != RESULT_REFUSED)
		return;
	const char *url = old; /* if the file is gone, the old URL gets an error that says so */
	for (; message; message = json_get(message, "referenced_message"))
		json_each (file, json_get(discord_message_body(message), "attachments"))
			if (strncmp(json_text(file, "url"), old, strcspn(old, "?") + 1) == 0)
				url = json_text(file, "url");
	if (!renewed)
		renewed = cJSON_CreateObject();
	json_set_string(renewed, old, url);
}

void discord_download(struct download *download)
{
	const char *url = json_text(download->file, "url");
	autojson cJSON *newer = cJSON_DetachItemFromObjectCaseSensitive(renewed, url);
	if (newer || !has_expired(url)) {
		download_http(download, (struct http_request){.url = newer ? newer->valuestring : url});
		return;
	}
	/* Discord signs the URLs afresh each time that their message is fetched. */
	autofree char *line =
	    format("GET /channels/%s/messages/%s", json_text(download->record, "chatId"),
	           json_text(download->record, "messageId"));
	discord_call(line, (struct http_request){0}, on_message, xstrdup(url));
	download_end(download, DOWNLOAD_RETRY, "its link has expired");
}
