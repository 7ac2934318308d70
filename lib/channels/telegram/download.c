#include "channels/telegram/download.h"

#include "base/file/file.h"
#include "base/text/text.h"
#include "channels/telegram/api.h"
#include "store/settings/settings.h"

#include <errno.h>

#define HOSTED_LIMIT (20 << 20) /* unless the server is in local mode */

/*
 * A server keeps a bot's files in a folder named for its token, with ~ for : on some file systems.
 * It must not be able to hand the agent any other file of this machine.
 */
static bool is_in_bot_folder(const char *path)
{
	autofree char *folder = format("/%s/", telegram_token());
	char *colon = strchr(folder, ':');
	if (colon && !strstr(path, folder))
		*colon = '~';
	return strstr(path, folder) && !strstr(path, "/../");
}

/* The path holds the token, so no error names it. */
static void copy_local(struct download *download, const char *path)
{
	if (!is_in_bot_folder(path)) {
		download_end(download, DOWNLOAD_FAILED, "the Bot API server named a file outside its own");
		return;
	}
	autoclose int fd = file_open_regular(path);
	if (fd >= 0 && fd_copy(fd, download->fd, download->limit)) {
		download_end(download, DOWNLOAD_OK, NULL);
		return;
	}
	enum download_result result = errno == EFBIG                              ? DOWNLOAD_TOO_LARGE
	                              : fd >= 0 || file_error_is_transient(errno) ? DOWNLOAD_RETRY
	                                                                          : DOWNLOAD_FAILED;
	autofree char *reason =
	    format("cannot copy it from the Bot API server's directory: %s", strerror(errno));
	download_end(download, result, reason);
}

static void on_file_path(void *context, const struct http_response *response)
{
	struct download *download = context;
	const char *path = telegram_token() ? json_string(response->json, "result.file_path") : NULL;
	autofree char *error = telegram_error(response);
	if (path && *path == '/') {
		copy_local(download, path);
	} else if (path) {
		autofree char *url = format("%s/file/bot%s/%s", setting_text("channels.telegram.api_url"),
		                            telegram_token(), path);
		download_http(download, (struct http_request){.url = url});
	} else if (strstr(error, "file is too big")) {
		download->limit = HOSTED_LIMIT;
		download_end(download, DOWNLOAD_TOO_LARGE, NULL);
	} else {
		bool lasting = response->status == 400 && !strstr(error, "temporarily");
		download_end(download, lasting ? DOWNLOAD_FAILED : DOWNLOAD_RETRY, error);
	}
}

void telegram_download(struct download *download)
{
	autojson cJSON *body = json_make("{file_id: %s}", json_text(download->file, "id"));
	download->call =
	    telegram_call("getFile", (struct http_request){.json = body, .timeout = 2 * MINUTE},
	                  on_file_path, download);
}
