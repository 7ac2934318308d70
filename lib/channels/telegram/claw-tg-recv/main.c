/*
 * claw-tg-recv: long-polls Telegram, and hands each update to the intake. Telegram keeps an update
 * until a poll names a later offset, so the offset is not stored, and no restart or new token can
 * leave a wrong one.
 */
#include "base/file/directory.h"
#include "base/file/file.h"
#include "channel/health.h"
#include "channels/telegram/account.h"
#include "channels/telegram/download.h"
#include "channels/telegram/update.h"
#include "store/settings/settings.h"
#include "store/stage/stage.h"

#define LONGEST_POLL 50           /* seconds: Telegram's own cap */
#define LARGEST_BATCH (128 << 20) /* 100 rich messages that each quote one, all in escapes */
#define CONFLICT "another poller or a webhook holds the token"

static const char usage[] =
    "usage: claw-tg-recv [-q | --no-keep]\n"
    "Print each Telegram message from an allowed sender as a record.\n" INTAKE_USAGE;

/* At any time, one call is in progress or the timer runs. */
static struct http_call *call;
static struct timer next_poll;

static long long offset, polled_at;
static bool last_poll_worked;

static void start_poll(void *context);

/* Each response leads either to another call or to this. */
static void poll_after(long long delay)
{
	call = NULL;
	timer_start(&next_poll, delay, start_poll, NULL);
}

static void on_webhook_deleted(void *context, const struct http_response *response)
{
	if (!telegram_succeeded(response)) {
		poll_after(account_failure("cannot remove claw's webhook", response));
		return;
	}
	autofree char *markers = account_webhooks_directory();
	tree_remove(markers);
	log_info("removed claw's webhook");
	poll_after(0);
}

static void on_webhook_info(void *context, const struct http_response *response)
{
	autofree char *marker = account_webhook_marker(json_text(response->json, "result.url"));
	if (!telegram_succeeded(response))
		poll_after(account_failure(CONFLICT, response));
	else if (file_exists(marker))
		call = telegram_call("deleteWebhook", (struct http_request){0}, on_webhook_deleted, NULL);
	else
		poll_after(health_trouble(CONFLICT ", and it is not claw's"));
}

/* Telegram refuses to be polled while a webhook is registered. If that is claw's, it is removed. */
static void on_poll_failed(const struct http_response *response)
{
	autofree char *markers = account_webhooks_directory();
	bool conflict = response->status == 409;
	last_poll_worked = false;
	if (conflict && file_exists(markers))
		call = telegram_call("getWebhookInfo", (struct http_request){0}, on_webhook_info, NULL);
	else
		poll_after(account_failure(conflict ? CONFLICT : "cannot poll", response));
}

static void on_updates(void *context, const struct http_response *response)
{
	const cJSON *updates = json_get(response->json, "result"), *last;
	if (!telegram_succeeded(response) || !cJSON_IsArray(updates)) {
		on_poll_failed(response);
		return;
	}
	bool stored = intake_store_batch(updates, telegram_offer, &last);
	/* The old offset has done its work. Ids can start again lower, and it would hide those. */
	offset = last ? json_integer(last, "update_id") + 1 : 0;
	if (!stored) {
		poll_after(health_trouble(TELEGRAM_NOT_STORED, strerror(errno)));
		return;
	}
	health_good(LONGEST_POLL * SECOND);
	/* If a server answers empty polls at once, poll it only once a second. */
	poll_after(last_poll_worked && !updates->child ? polled_at + SECOND - clock_steady() : 0);
	last_poll_worked = true;
}

static void on_get_me(void *context, const struct http_response *response)
{
	offset = 0;
	last_poll_worked = false;
	poll_after(account_identify(response));
}

static void start_poll(void *context)
{
	account_refresh();
	if (!account_bot()) {
		call = telegram_call("getMe", (struct http_request){0}, on_get_me, NULL);
		return;
	}
	/* The first poll returns at once, so that `claw status` soon knows that all is well. */
	long long wanted = setting_count("channels.telegram.poll_timeout");
	long long seconds = !last_poll_worked ? 0 : wanted < LONGEST_POLL ? wanted : LONGEST_POLL;
	autojson cJSON *body =
	    json_make("{timeout: %lld, allowed_updates: %p}", seconds, telegram_wanted_updates());
	if (offset)
		json_set_number(body, "offset", (double)offset);
	long long timeout = (seconds + 3) * SECOND + wanted * SECOND / 5;
	struct http_request request = {.json = body, .timeout = timeout, .limit = LARGEST_BATCH};
	polled_at = clock_steady();
	call = telegram_call("getUpdates", request, on_updates, NULL);
}

static void on_settings_changed(void *context)
{
	if (!account_changed())
		return;
	http_cancel(call);
	poll_after(0);
}

int main(int argc, char **argv)
{
	program_start(argv, usage);
	stage_option(argc, argv, (struct option[]){PRODUCER_OPTIONS, {0}});
	stage_start(TELEGRAM, stage_exit);
	intake_open(TELEGRAM, telegram_download, TELEGRAM_FILE_LIMIT);
	settings_follow(on_settings_changed);
	start_poll(NULL);
	return loop_run();
}
