/* The bridge keeps a message until a poll names its cursor, so no cursor is stored here. */
#include "poll.h"

#include "base/log.h"
#include "base/text/text.h"
#include "bridge_process.h"
#include "channel/health.h"
#include "channels/whatsapp/account.h"
#include "channels/whatsapp/bridge.h"
#include "listing.h"
#include "message.h"
#include "status.h"
#include "store/settings/settings.h"

#define LIST_EVERY SECOND /* a basic bridge cannot be waited on */

static cJSON *status;
static char *cursor, *url;
static long long began_at;
static struct http_call *call;
static struct timer next;

static void ask(void *context);
static void ask_for_list(void *context);

static void back_off(const struct http_response *response)
{
	autofree char *complaint = bridge_complaint(response);
	cJSON_Delete(status); /* so that the next poll returns at once, and shows that all is well */
	status = NULL;
	timer_start(&next, health_trouble("%s", complaint), ask, NULL);
}

static long long cannot_store(void)
{
	return health_trouble("cannot store a message, so it stays with the bridge: %s",
	                      strerror(errno));
}

static void listed(void *context, const struct http_response *response)
{
	call = NULL;
	if (response->status != 200 || !cJSON_IsArray(response->json)) {
		back_off(response);
	} else if (listing_store(response->json)) {
		health_good();
		timer_start(&next, LIST_EVERY, ask_for_list, NULL);
	} else {
		timer_start(&next, cannot_store(), ask_for_list, NULL);
	}
}

static void ask_for_list(void *context)
{
	call = bridge_call("/messages", (struct http_request){0}, listed, NULL);
}

static void polled(void *context, const struct http_response *response)
{
	call = NULL;
	const cJSON *now = json_get(response->json, "status");
	const cJSON *messages = json_get(response->json, "messages");
	if (bridge_url() &&
	    (response->status == 200 ? !cJSON_IsObject(now) : bridge_lacks_endpoint(response))) {
		account_note(NULL);
		ask_for_list(NULL);
		return;
	}
	if (response->status != 200) {
		back_off(response);
		return;
	}
	/* A bridge that will not hold a poll open must not set us spinning. */
	bool hasty = !json_first(messages) && cJSON_Compare(now, status, true);
	cJSON_Delete(status);
	status = json_copy(now);
	if (json_first(json_get(status, "account"))) /* it stays an owner while logged out */
		account_note(json_get(status, "account"));
	const cJSON *last;
	if (intake_store(messages, whatsapp_offer, &last)) {
		whatsapp_heed_status(status);
		timer_start(&next, hasty ? began_at + SECOND - clock_steady() : 0, ask, NULL);
	} else {
		timer_start(&next, cannot_store(), ask, NULL);
	}
	replace(&cursor, xstrdup(json_string(last, "cursor")));
}

static void stop_asking(void)
{
	if (call)
		http_cancel(call);
	call = NULL;
	timer_stop(&next);
}

static void bridge_ended(const char *why, bool hopeless)
{
	if (hopeless)
		health_fatal("%s", why);
	stop_asking();
	timer_start(&next, health_trouble("%s", why), ask, NULL);
}

static void ask(void *context)
{
	stop_asking();
	began_at = clock_steady();
	if (bridge_url() || keeper_running())
		call = bridge_poll(status, cursor ? cursor : "0", polled);
	else
		keeper_start(ask, bridge_ended);
}

static void follow_url(void *context)
{
	if (text_equal(url, bridge_url()))
		return;
	if (keeper_running())
		die(EX_TEMPFAIL, "channels.whatsapp.bridge_url is now set, so our own bridge must end");
	replace(&url, xstrdup(bridge_url()));
	replace(&cursor, NULL);
	cJSON_Delete(status);
	status = NULL;
	ask(NULL);
}

void whatsapp_poll(void)
{
	url = xstrdup(bridge_url());
	settings_follow(follow_url);
	ask(NULL);
}
