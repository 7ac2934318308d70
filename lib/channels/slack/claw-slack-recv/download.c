#include "download.h"

#include "base/text/text.h"
#include "channels/slack/api.h"
#include "store/settings/settings.h"

static void on_file(void *context, const struct http_response *response)
{
	struct download *download = context;
	struct call_result result = slack_result(response);
	const char *url = json_text(response->json, "file.url_private");
	const char *token = slack_token("bot_token");
	autofree char *own_host = format("%s/", setting_text("channels.slack.files_url"));
	autofree char *authorization = format("Authorization: Bearer %s", token ? token : "");
	if (result.kind != RESULT_OK)
		download_end(download, result.kind == RESULT_REFUSED ? DOWNLOAD_FAILED : DOWNLOAD_RETRY,
		             result.reason);
	else if (!text_starts(url, own_host))
		download_end(download, DOWNLOAD_FAILED, "it is not stored at Slack");
	else
		download_http(download,
		              (struct http_request){.url = url,
		                                    .headers = (const char *const[]){authorization, NULL}});
}

/*
 * The address is asked for, since a message from another organisation has none. That also shows
 * whether the bot may read the file: if not, the address would give a login page as if it were
 * that.
 */
void slack_download(struct download *download)
{
	autojson cJSON *arguments = json_make("{file: %s}", json_text(download->file, "id"));
	download->call = slack_start("files.info", arguments, 0, on_file, download);
}
