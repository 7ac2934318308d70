#include "login.h"

#include "access/identity.h"
#include "base/process/child.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "bridge_process.h"
#include "channel/health.h"
#include "channels/whatsapp/account.h"
#include "channels/whatsapp/bridge.h"

#include <stdio.h>
#include <unistd.h>

#define RETRY_EVERY 200
#define STEPS "On the phone, open WhatsApp > Settings > Linked devices > Link a device"

static char *digits, *shown;
static bool basic, asked;
static struct timer retry;

static void begin(void *context);

static void drawn(void *context, struct child *child)
{
	autofree char *complaint = child_complaint(child);
	if (child->status)
		die(EX_UNAVAILABLE, "qrencode failed: %s", complaint);
	printf("%s" STEPS ", and scan this:\n\n%s", isatty(STDOUT_FILENO) ? "\033[H\033[2J" : "",
	       buf_text(&child->output));
	fflush(stdout);
	if (basic) /* it will not tell us of the outcome */
		loop_exit(EX_OK);
}

/* On stdin, as it holds a secret. */
static void draw(const char *qr)
{
	char *argv[] = {"qrencode", "-t", "ANSIUTF8", "-m", "2", NULL};
	struct child *child = child_start(&(struct child_plan){.argv = argv, .exited = drawn});
	if (!child)
		die(EX_UNAVAILABLE, "cannot run qrencode: %s; install it, or link with --code PHONE",
		    strerror(errno));
	writer_add(&child->input, qr, strlen(qr));
	writer_close(&child->input);
}

static void show(const cJSON *status)
{
	const char *latest = json_string(status, digits ? "code" : "qr");
	if (!latest || text_equal(latest, shown))
		return;
	replace(&shown, xstrdup(latest));
	autofree char *code = text_one_line(latest);
	if (digits)
		printf(STEPS " > Link with phone number instead, and enter: %s\n", code);
	else
		draw(latest);
	fflush(stdout);
}

static void succeed(const cJSON *status)
{
	const cJSON *jids = json_get(status, "account");
	const char *jid = cJSON_GetStringValue(json_first(jids));
	account_note(jids);
	printf(
	    "WhatsApp is linked to +%.*s. Write to yourself there; or, if that is a spare number, run "
	    "'claw pair'.\n",
	    jid ? (int)strspn(jid, "0123456789") : 0, jid ? jid : "");
	loop_exit(EX_OK);
}

static void polled(void *context, const struct http_response *response)
{
	const cJSON *status = json_get(response->json, "status");
	const char *state = json_text(status, "state");
	autofree char *complaint = bridge_complaint(response);
	if (response->status != 200)
		die(EX_UNAVAILABLE, "%s", complaint);
	/* Only a connection shows whether a link that is on disk still holds. */
	if (text_equal(state, "connected")) {
		succeed(status);
	} else if (!asked && text_in(state, "unlinked logged_out")) {
		begin(NULL);
	} else if (text_equal(state, "linking") ||
	           (text_equal(state, "connecting") && !json_get(status, "detail"))) {
		asked |= text_equal(state, "linking");
		show(status);
		bridge_poll(status, NULL, polled);
	} else {
		die(EX_UNAVAILABLE, "WhatsApp is %s: %s; try again",
		    json_first(json_get(status, "account")) ? "linked, but not connected" : "not linked",
		    json_text(status, "detail"));
	}
}

static void probed(void *context, const struct http_response *response)
{
	autojson cJSON *offer = context;
	basic = bridge_lacks_endpoint(response);
	if (!basic)
		polled(NULL, response);
	else if (digits || !*json_text(offer, "qr"))
		die(EX_UNAVAILABLE,
		    "the bridge gave no %s code: link it in its own way, if it is not linked",
		    digits ? "pairing" : "QR");
	else
		show(offer);
}

static void bridge_ended(const char *why, bool hopeless)
{
	die(hopeless ? EX_CONFIG : EX_UNAVAILABLE, "%s", why);
}

static void begun(void *context, const struct http_response *response)
{
	autofree char *complaint = bridge_complaint(response);
	autojson cJSON *health = health_read(WHATSAPP);
	if (response->status == 200) {
		asked = !json_first(json_get(response->json, "account"));
		bridge_call("/updates", (struct http_request){0}, probed, json_copy(response->json));
	} else if (response->status || bridge_url() || keeper_running()) {
		die(EX_UNAVAILABLE, "%s", complaint);
	} else if (!json_true(health, "running")) {
		keeper_start(begin, bridge_ended);
	} else if (text_starts(json_text(health, "detail"), KEEPER_ENDED)) {
		die(EX_UNAVAILABLE, "%s", json_text(health, "detail"));
	} else { /* the receiver is starting it, and may be installing it */
		timer_start(&retry, RETRY_EVERY, begin, NULL);
	}
}

static void begin(void *context)
{
	autojson cJSON *body = json_make("{phone: %s}", digits);
	bridge_call("/auth/qr", (struct http_request){.json = body}, begun, NULL);
}

int whatsapp_login(const char *phone)
{
	if (phone) {
		digits = identity_normal(WHATSAPP, phone, false);
		size_t length = strspn(digits, "0123456789");
		if (length < 7 || length > 15 || *digits == '0' ||
		    !text_equal(digits + length, "@s.whatsapp.net"))
			die(EX_USAGE, "%s is not a phone number with its country code, such as +15550100",
			    phone);
		digits[length] = '\0';
	}
	begin(NULL);
	return loop_run();
}
