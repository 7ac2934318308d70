#include "webhook.h"

#include "base/log.h"
#include "base/text/secret.h"
#include "base/text/text.h"
#include "channel/health.h"
#include "channels/telegram/account.h"
#include "channels/telegram/registration.h"
#include "channels/telegram/update.h"
#include "server.h"
#include "store/settings/settings.h"

#include <sys/random.h>
#include <unistd.h>

#define SECRET_BYTES 24

static char *secret, *path, *url;

/* It lives only here and with Telegram, which retries what it sent under a predecessor's. */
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

/* In the same time wherever the first difference is. */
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

/* True if the address is not what it was. */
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

static int screen(const char *method, const char *asked, const char *given)
{
	if (!text_ends(asked, path)) /* a proxy may pass its own prefix on */
		return 404;
	if (!text_equal(method, "POST"))
		return 405;
	return is_secret(given) ? 0 : 403;
}

static int serve(const struct buf *body)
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
	health_good();
	return 200;
}

static void registered(void *context, const struct http_response *response)
{
	if (!telegram_succeeded(response)) {
		account_back_off("cannot register the webhook", response);
		return;
	}
	log_info("registered the webhook");
	health_good();
}

static void register_webhook(bool anew)
{
	read_address();
	if (anew)
		account_offer_menu();
	if (!registration_note(url)) {
		account_pause(health_trouble("cannot note the webhook: %s", strerror(errno)));
		return;
	}
	/* Over one connection, updates come in order. */
	autojson cJSON *body =
	    json_make("{url: %s, secret_token: %s, max_connections: %d, allowed_updates: %p}", url,
	              secret, 1, telegram_wanted_updates());
	account_call("setWebhook", (struct http_request){.json = body}, registered);
}

static void follow_address(void *context)
{
	if (read_address())
		register_webhook(false);
}

void telegram_webhook(void)
{
	static const struct server server = {"X-Telegram-Bot-Api-Secret-Token", screen, serve};
	read_address();
	make_secret();
	server_start(setting_text("channels.telegram.webhook_listen"), &server);
	account_follow(register_webhook, follow_address);
}
