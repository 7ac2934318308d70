/*
 * claw-wa-recv: long-polls the WhatsApp bridge, starting it if it is claw's own, and hands each
 * message to the intake. The bridge keeps a message until a poll names its cursor, so the cursor is
 * not stored. A basic bridge has no long poll, and is asked for its whole list instead.
 */
#include "base/text/text.h"
#include "bridge_process.h"
#include "channel/health.h"
#include "channels/whatsapp/account.h"
#include "channels/whatsapp/bridge.h"
#include "listing.h"
#include "login.h"
#include "message.h"
#include "status.h"
#include "store/settings/settings.h"
#include "store/stage/stage.h"

#define LIST_EVERY SECOND

static const char usage[] = "usage: claw-wa-recv [-q | --no-keep]\n"
                            "       claw-wa-recv --login [--code PHONE]\n"
                            "Print each WhatsApp message from an allowed sender as a record.\n\n"
                            "  -q, --queue       write to queue/incoming, not to stdout\n"
                            "  --no-keep         keep no copy on disk\n"
                            "  -l, --login       link to an account by QR code, and exit\n"
                            "  -c, --code PHONE  link by a pairing code instead\n";

/* At any time, one call is in progress, or the timer runs, or the bridge is starting. */
static struct http_call *call;
static struct timer next_poll;

static cJSON *status; /* the bridge's, at the last poll */
static char *cursor, *url;
static long long polled_at;

static void start_poll(void *context);
static void start_listing(void *context);

static void back_off(const struct http_response *response)
{
	autofree char *error = bridge_error(response);
	cJSON_Delete(status); /* so that the next poll returns at once, and shows that all is well */
	status = NULL;
	timer_start(&next_poll, health_trouble("%s", error), start_poll, NULL);
}

static long long cannot_store(void)
{
	return health_trouble("cannot store a message, so it stays with the bridge: %s",
	                      strerror(errno));
}

static void on_listing(void *context, const struct http_response *response)
{
	call = NULL;
	if (response->status != 200 || !cJSON_IsArray(response->json)) {
		back_off(response);
	} else if (listing_store(response->json)) {
		health_good(LIST_EVERY);
		timer_start(&next_poll, LIST_EVERY, start_listing, NULL);
	} else {
		timer_start(&next_poll, cannot_store(), start_listing, NULL);
	}
}

static void start_listing(void *context)
{
	call = bridge_call("/messages", (struct http_request){0}, on_listing, NULL);
}

static void on_updates(void *context, const struct http_response *response)
{
	call = NULL;
	const cJSON *now = json_get(response->json, "status");
	const cJSON *messages = json_get(response->json, "messages");
	if (bridge_url() &&
	    (response->status == 200 ? !cJSON_IsObject(now) : bridge_lacks_endpoint(response))) {
		account_note(NULL);
		start_listing(NULL);
		return;
	}
	if (response->status != 200) {
		back_off(response);
		return;
	}
	/* If a bridge answers at once with nothing new, poll it only once a second. */
	bool nothing_new = !json_first(messages) && cJSON_Compare(now, status, true);
	cJSON_Delete(status);
	status = json_copy(now);
	if (json_first(json_get(status, "account"))) /* else keep the one from before a logout */
		account_note(json_get(status, "account"));
	const cJSON *last;
	if (intake_store_batch(messages, whatsapp_offer, &last)) {
		whatsapp_report_status(status);
		timer_start(&next_poll, nothing_new ? polled_at + SECOND - clock_steady() : 0, start_poll,
		            NULL);
	} else {
		timer_start(&next_poll, cannot_store(), start_poll, NULL);
	}
	replace(&cursor, xstrdup(json_string(last, "cursor")));
}

static void stop_polling(void)
{
	http_cancel(call);
	call = NULL;
	timer_stop(&next_poll);
}

static void on_bridge_ended(const char *why, bool fatal)
{
	if (fatal)
		health_fatal("%s", why);
	stop_polling();
	timer_start(&next_poll, health_trouble("%s", why), start_poll, NULL);
}

static void start_poll(void *context)
{
	stop_polling();
	polled_at = clock_steady();
	if (bridge_url() || bridge_process_running())
		call = bridge_poll(status, cursor ? cursor : "0", on_updates);
	else
		bridge_process_start(start_poll, on_bridge_ended);
}

static void on_settings_changed(void *context)
{
	if (text_equal(url, bridge_url()))
		return;
	if (bridge_process_running())
		die(EX_TEMPFAIL, "channels.whatsapp.bridge_url is now set, so our own bridge must end");
	replace(&url, xstrdup(bridge_url()));
	replace(&cursor, NULL);
	cJSON_Delete(status);
	status = NULL;
	start_poll(NULL);
}

int main(int argc, char **argv)
{
	static const struct option options[] = {PRODUCER_OPTIONS,
	                                        {"login", no_argument, NULL, 'l'},
	                                        {"code", required_argument, NULL, 'c'},
	                                        {0}};
	bool login = false;
	const char *phone = NULL;
	program_start(argv, usage);
	for (int option; (option = stage_option(argc, argv, options)) != -1; login = true)
		phone = option == 'c' ? optarg : phone;
	if (login) {
		settings_open(WHATSAPP);
		return whatsapp_login(phone);
	}
	stage_start(WHATSAPP, stage_exit);
	intake_open(WHATSAPP, whatsapp_download, INTAKE_FILE_LIMIT);
	url = xstrdup(bridge_url());
	settings_follow(on_settings_changed);
	start_poll(NULL);
	return loop_run();
}
