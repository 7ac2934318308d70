#include "channels/telegram/account.h"

#include "base/log.h"
#include "base/text/text.h"
#include "channel/bot.h"
#include "channel/health.h"
#include "channel/state.h"
#include "store/settings/settings.h"

#define SUMMARY_UNITS 60 /* the whole menu has a limit too, which Telegram does not state */

static cJSON *bot;
static char *account; /* the one that `bot` belongs to */
static struct http_call *call;
static http_done *call_done;
static struct timer resuming, offering;
static void (*work)(bool anew);
static callback *tell_changed;

static void resume(void *context);

static bool account_changed(void)
{
	autofree char *now = bot_account(TELEGRAM);
	return !text_equal(now, account);
}

const cJSON *account_bot(void)
{
	return bot;
}

static void answered(void *context, const struct http_response *response)
{
	call = NULL;
	call_done(NULL, response);
}

void account_call(const char *method, struct http_request request, http_done *done)
{
	if (call)
		http_cancel(call);
	timer_stop(&resuming);
	call_done = done;
	call = telegram_call(method, request, answered, NULL);
}

void account_pause(long long delay)
{
	timer_start(&resuming, delay, resume, NULL);
}

void account_back_off(const char *trouble, const struct http_response *response)
{
	autofree char *complaint = telegram_complaint(response);
	settings_refresh();
	bool refused =
	    json_get(response->json, "ok") && (response->status == 401 || response->status == 404);
	if (refused && !account_changed())
		health_fatal("Telegram refuses the token (%s); check channels.telegram.bot_token",
		             complaint);
	long long delay = health_trouble("%s: %s", trouble, complaint);
	long long told = telegram_retry_after(response);
	account_pause(told > delay ? told : delay);
}

static void introduced(void *context, const struct http_response *response)
{
	if (!telegram_succeeded(response) || !json_get(response->json, "result.id")) {
		account_back_off("cannot reach Telegram", response);
		return;
	}
	bot = json_copy(json_get(response->json, "result"));
	log_info("receiving as @%s", json_text(bot, "username"));
	autojson cJSON *known = json_make("{username: %s}", json_string(bot, "username"));
	state_write(TELEGRAM, "account.json", known, FILE_FLEETING);
	work(true);
}

static void resume(void *context)
{
	if (!telegram_token())
		health_fatal(TELEGRAM_NO_TOKEN);
	if (account_changed()) {
		replace(&account, bot_account(TELEGRAM));
		cJSON_Delete(bot);
		bot = NULL;
	}
	if (bot)
		work(false);
	else
		account_call("getMe", (struct http_request){0}, introduced);
}

static void follow_settings(void *context)
{
	if (account_changed())
		resume(NULL);
	else if (bot && tell_changed)
		tell_changed(NULL);
}

void account_follow(void (*wanted)(bool anew), callback *settings_changed)
{
	work = wanted;
	tell_changed = settings_changed;
	settings_follow(follow_settings);
	resume(NULL);
}

static void menu_answered(void *context, const struct http_response *response)
{
	if (telegram_succeeded(response))
		return;
	autofree char *complaint = telegram_complaint(response);
	log_info("the menu of commands was not set: %s", complaint);
}

static void offer_menu(void *context)
{
	cJSON *menu = bot_menu("_", SUMMARY_UNITS);
	json_each (command, menu)
		json_set(command, "command", cJSON_DetachItemFromObject(command, "name"));
	autojson cJSON *body = json_make("{commands: %p}", menu);
	telegram_call("setMyCommands", (struct http_request){.json = body}, menu_answered, NULL);
}

void account_offer_menu(void)
{
	timer_start(&offering, 50, offer_menu, NULL);
}
