#include "channels/telegram/registration.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/text/text.h"
#include "channel/health.h"
#include "channels/telegram/account.h"
#include "store/settings/home.h"

#define CONFLICT "another poller or a webhook holds the token"

/* A file for each address, because a change of address may have failed half way. */
static char *marker_path(const char *url)
{
	return home_path("state/channels/" TELEGRAM "/webhooks/%016llx",
	                 (unsigned long long)text_hash(url));
}

static char *all_markers(void)
{
	autofree char *any = marker_path("");
	return path_parent(any);
}

bool registration_note(const char *url)
{
	autofree char *marker = marker_path(url);
	return file_replace(marker, "", FILE_SYNCED);
}

static void removed(void *context, const struct http_response *response)
{
	if (!telegram_succeeded(response)) {
		account_back_off("cannot remove claw's webhook", response);
		return;
	}
	autofree char *markers = all_markers();
	tree_remove(markers);
	log_info("removed claw's webhook");
	account_pause(0);
}

static void described(void *context, const struct http_response *response)
{
	autofree char *marker = marker_path(json_text(response->json, "result.url"));
	if (!telegram_succeeded(response))
		account_back_off(CONFLICT, response);
	else if (file_exists(marker))
		account_call("deleteWebhook", (struct http_request){0}, removed);
	else
		account_pause(health_trouble(CONFLICT ", and it is not claw's"));
}

void registration_yield(const struct http_response *conflict)
{
	autofree char *markers = all_markers();
	if (file_exists(markers))
		account_call("getWebhookInfo", (struct http_request){0}, described);
	else
		account_back_off(CONFLICT, conflict);
}
