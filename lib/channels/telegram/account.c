#include "channels/telegram/account.h"

#include "base/log.h"
#include "base/text/text.h"
#include "channel/bot.h"
#include "channel/health.h"
#include "channel/state.h"
#include "store/settings/settings.h"

#define SUMMARY_UNITS 60 /* the whole menu has a limit too, which Telegram does not state */
#define MENU_DELAY 50    /* so that receiving starts first */

static cJSON *bot;
static char *account; /* the digest of the settings that `bot` belongs to */

const cJSON *account_bot(void)
{
	return bot;
}

bool account_changed(void)
{
	autofree char *now = bot_account(TELEGRAM);
	return !text_equal(now, account);
}

void account_refresh(void)
{
	if (!telegram_token())
		health_fatal(TELEGRAM_NO_TOKEN);
	if (!account_changed())
		return;
	replace(&account, bot_account(TELEGRAM));
	cJSON_Delete(bot);
	bot = NULL;
}

long long account_failure(const char *what, const struct http_response *response)
{
	autofree char *error = telegram_error(response);
	settings_refresh();
	bool refused =
	    json_get(response->json, "ok") && (response->status == 401 || response->status == 404);
	if (refused && !account_changed())
		health_fatal("Telegram refuses the token (%s); check channels.telegram.bot_token", error);
	long long backoff = health_trouble("%s: %s", what, error);
	long long retry_after = telegram_retry_after(response);
	return retry_after > backoff ? retry_after : backoff;
}

static void on_menu_set(void *context, const struct http_response *response)
{
	if (telegram_succeeded(response))
		return;
	autofree char *error = telegram_error(response);
	log_info("the menu of commands was not set: %s", error);
}

static void set_menu(void *context)
{
	cJSON *menu = bot_menu("_", SUMMARY_UNITS);
	json_each (command, menu)
		json_set(command, "command", cJSON_DetachItemFromObject(command, "name"));
	autojson cJSON *body = json_make("{commands: %p}", menu);
	telegram_call("setMyCommands", (struct http_request){.json = body}, on_menu_set, NULL);
}

long long account_identify(const struct http_response *get_me)
{
	static struct timer menu_timer;
	if (!telegram_succeeded(get_me) || !json_get(get_me->json, "result.id"))
		return account_failure("cannot reach Telegram", get_me);
	bot = json_copy(json_get(get_me->json, "result"));
	log_info("receiving as @%s", json_text(bot, "username"));
	autojson cJSON *known = json_make("{username: %s}", json_string(bot, "username"));
	state_write(TELEGRAM, "account.json", known, FILE_UNSYNCED);
	timer_start(&menu_timer, MENU_DELAY, set_menu, NULL);
	return 0;
}

char *account_webhooks_directory(void)
{
	return state_path(TELEGRAM, "webhooks");
}

char *account_webhook_marker(const char *url)
{
	autofree char *directory = account_webhooks_directory(), *name = text_digest("%s", url);
	return format("%s/%s", directory, name);
}
