/* claw-hook-recv: registers a Telegram webhook, serves it, and hands each update to the intake. */
#include "base/file/file.h"
#include "base/text/secret.h"
#include "base/text/text.h"
#include "channel/health.h"
#include "channels/telegram/account.h"
#include "channels/telegram/download.h"
#include "channels/telegram/update.h"
#include "server.h"
#include "store/settings/settings.h"
#include "store/stage/stage.h"

#include <sys/random.h>
#include <unistd.h>

#define SECRET_BYTES 24

static const char usage[] =
    "usage: claw-hook-recv [-q | --no-keep]\n"
    "Serve Telegram's webhook, and print each allowed message as a record.\n" INTAKE_USAGE;

static char *secret, *path, *url;
static struct http_call *call; /* of the registration, if one is in progress */
static struct timer next_try;

/* The secret is never stored. Telegram retries any update that it sent with an earlier one. */
static void make_secret(void)
{
	unsigned char bytes[SECRET_BYTES];
	if (getentropy(bytes, sizeof bytes))
		die(EX_OSERR, "cannot get random bytes: %s", strerror(errno));
	struct buf digits = {0};
	for (size_t i = 0; i < sizeof bytes; i++)
		buf_printf(&digits, "%02x", bytes[i]);
	secret_register(secret = buf_take(&digits));
}

/* Compares in constant time. */
static bool is_secret(const char *given)
{
	if (!given || strlen(given) != strlen(secret))
		return false;
	volatile int difference = 0;
	for (size_t i = 0; secret[i]; i++)
		difference |= given[i] ^ secret[i];
	return !difference;
}

static char *without_last_slash(char *text)
{
	if (text_ends(text, "/"))
		text[strlen(text) - 1] = '\0';
	return text;
}

/* Sets `path` and `url` from the settings. True if the URL has changed. */
static bool read_address(void)
{
	const char *base = setting_text("channels.telegram.webhook_url");
	const char *name = setting_text("channels.telegram.webhook_path");
	if (!base)
		health_fatal("channels.telegram.webhook_url is not set; to poll, run 'claw restart'");
	replace(&path, without_last_slash(format("/%s", name ? name + strspn(name, "/") : "")));
	autofree char *start = without_last_slash(xstrdup(base));
	autofree char *before = url;
	url = format("%s%s", start, text_ends(start, path) ? "" : path);
	return !text_equal(url, before);
}

static int check_request(const char *method, const char *request_path, const char *given)
{
	if (!text_ends(request_path, path)) /* a proxy may pass its own prefix on */
		return 404;
	if (!text_equal(method, "POST"))
		return 405;
	return is_secret(given) ? 0 : 403;
}

static int on_update(const struct buf *body)
{
	autojson cJSON *update = json_parse(buf_text(body), body->length, NULL);
	if (!cJSON_IsObject(update))
		return 400;
	if (!account_bot())
		return 503;
	if (!telegram_offer(update) || !intake_sync()) {
		health_trouble(TELEGRAM_NOT_STORED, strerror(errno));
		return 503;
	}
	health_good(0);
	return 200;
}

static void register_webhook(void *context);

static void register_after(long long delay)
{
	call = NULL;
	timer_start(&next_try, delay, register_webhook, NULL);
}

static void on_registered(void *context, const struct http_response *response)
{
	if (!telegram_succeeded(response)) {
		register_after(account_failure("cannot register the webhook", response));
		return;
	}
	call = NULL;
	log_info("registered the webhook");
	health_good(0);
}

static void on_get_me(void *context, const struct http_response *response)
{
	register_after(account_identify(response));
}

static void register_webhook(void *context)
{
	account_refresh();
	if (!account_bot()) {
		call = telegram_call("getMe", (struct http_request){0}, on_get_me, NULL);
		return;
	}
	read_address();
	autofree char *marker = account_webhook_marker(url);
	if (!file_replace(marker, "", FILE_SYNCED)) {
		register_after(health_trouble("cannot note the webhook: %s", strerror(errno)));
		return;
	}
	/* With one connection, updates arrive in order. */
	autojson cJSON *body =
	    json_make("{url: %s, secret_token: %s, max_connections: %d, allowed_updates: %p}", url,
	              secret, 1, telegram_wanted_updates());
	call = telegram_call("setWebhook", (struct http_request){.json = body}, on_registered, NULL);
}

static void on_settings_changed(void *context)
{
	if (account_changed() || (account_bot() && read_address())) {
		http_cancel(call);
		register_after(0);
	}
}

int main(int argc, char **argv)
{
	static const struct server server = {"X-Telegram-Bot-Api-Secret-Token", check_request,
	                                     on_update};
	program_start(argv, usage);
	stage_option(argc, argv, (struct option[]){PRODUCER_OPTIONS, {0}});
	stage_start(TELEGRAM, stage_exit);
	intake_open(TELEGRAM, telegram_download, TELEGRAM_FILE_LIMIT);
	read_address();
	make_secret();
	server_start(setting_text("channels.telegram.webhook_listen"), &server);
	settings_follow(on_settings_changed);
	register_webhook(NULL);
	return loop_run();
}
