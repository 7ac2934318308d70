#include "channels/whatsapp/bridge.h"

#include "base/file/file.h"
#include "store/settings/home.h"
#include "store/settings/settings.h"

#include <string.h>
#include <sys/un.h>
#include <unistd.h>

/* We notice at once if claw's own bridge exits, so a poll of it can be long. */
#define OWN_WAIT HOUR
#define EXTERNAL_WAIT (50 * SECOND)
#define MARGIN (10 * SECOND)

const char *bridge_url(void)
{
	return setting_text("channels.whatsapp.bridge_url");
}

/* If the path is too long for a socket, changes to its directory. Other paths are absolute. */
static const char *socket_path(void)
{
	static char *path;
	replace(&path, home_path(WHATSAPP_STATE "/bridge.sock"));
	if (strlen(path) < sizeof(struct sockaddr_un){0}.sun_path)
		return path;
	autofree char *directory = path_parent(path);
	return chdir(directory) == 0 ? path_base(path) : path;
}

void bridge_address(struct http_request *request, const char *path)
{
	static char *url;
	replace(&url, format("%s%s", bridge_url() ? bridge_url() : "http://bridge", path));
	request->url = url;
	request->unix_socket = bridge_url() ? NULL : socket_path();
}

struct http_call *bridge_call(const char *path, struct http_request request, http_done *done,
                              void *context)
{
	bridge_address(&request, path);
	return http_start(&request, done, context);
}

long long bridge_poll_wait(void)
{
	return bridge_url() ? EXTERNAL_WAIT : OWN_WAIT;
}

struct http_call *bridge_poll(const cJSON *status, const char *cursor, http_done *done)
{
	long long wait = bridge_poll_wait();
	autofree char *path =
	    format("/updates?wait=%lld&revision=%s%s%s", wait / SECOND, json_text(status, "revision"),
	           cursor ? "&after=" : "", cursor ? cursor : "");
	return bridge_call(path, (struct http_request){.timeout = wait + MARGIN}, done, NULL);
}

bool bridge_lacks_endpoint(const struct http_response *response)
{
	return response->status == 404 || response->status == 405 || response->status == 501;
}

char *bridge_error(const struct http_response *response)
{
	if (!response->status)
		return format("cannot reach the WhatsApp bridge: %s", response->error);
	const char *error = json_string(response->json, "error");
	return error ? xstrdup(error) : format("the WhatsApp bridge answers %ld", response->status);
}
