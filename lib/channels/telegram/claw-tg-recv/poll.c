/*
 * Telegram keeps an update until a poll names a later offset, so Telegram's queue is the cursor and
 * none is stored here: no restart, new token or lower id can leave us with a wrong one.
 */
#include "poll.h"

#include "base/log.h"
#include "channel/health.h"
#include "channels/telegram/account.h"
#include "channels/telegram/registration.h"
#include "channels/telegram/update.h"
#include "store/settings/settings.h"

#define LONGEST_POLL 50           /* seconds: Telegram's own cap */
#define LARGEST_BATCH (128 << 20) /* 100 rich messages that each quote one, all in escapes */

static long long offset, began_at;
static bool proven;

static bool store(const cJSON *updates)
{
	const cJSON *last;
	bool stored = intake_store(updates, telegram_offer, &last);
	/* This poll has confirmed the old offset, which could hide a lower id. */
	offset = last ? json_integer(last, "update_id") + 1 : 0;
	return stored;
}

static void polled(void *context, const struct http_response *response)
{
	const cJSON *updates = json_get(response->json, "result");
	if (!telegram_succeeded(response) || !cJSON_IsArray(updates)) {
		proven = false;
		if (response->status == 409)
			registration_yield(response);
		else
			account_back_off("cannot poll", response);
	} else if (!store(updates)) {
		account_pause(health_trouble(TELEGRAM_NOT_STORED, strerror(errno)));
	} else {
		health_good();
		/* A server that will not hold a poll open must not set us spinning. */
		bool hasty = proven && !updates->child;
		proven = true;
		account_pause(hasty ? began_at + SECOND - clock_steady() : 0);
	}
}

static void ask(bool anew)
{
	if (anew) {
		offset = 0;
		proven = false;
		account_offer_menu();
	}
	/* The first poll returns at once, so that `claw status` soon knows that all is well. */
	long long seconds = proven ? setting_count("channels.telegram.poll_timeout") : 0;
	if (seconds > LONGEST_POLL)
		seconds = LONGEST_POLL;
	autojson cJSON *body =
	    json_make("{timeout: %lld, allowed_updates: %p}", seconds, telegram_wanted_updates());
	if (offset)
		json_set_number(body, "offset", (double)offset);
	long long margin = 3 * SECOND + setting_count("channels.telegram.poll_timeout") * SECOND / 5;
	began_at = clock_steady();
	account_call("getUpdates",
	             (struct http_request){
	                 .json = body, .timeout = seconds * SECOND + margin, .limit = LARGEST_BATCH},
	             polled);
}

void telegram_poll(void)
{
	account_follow(ask, NULL);
}
