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

static char *digits; /* the phone number, or NULL to link by QR code */
static char *shown;  /* the last code that was printed */
static bool basic;   /* the bridge has only the three basic endpoints */
static bool linking; /* linking has begun */
static struct timer retry;

static void request_link(void *context);

static void on_qr_drawn(void *context, struct child *child)
{
	autofree char *error = child_failure(child);
	if (child->status)
		die(EX_UNAVAILABLE, "qrencode failed: %s", error);
	printf("%s" STEPS ", and scan this:\n\n%s", isatty(STDOUT_FILENO) ? "\033[H\033[2J" : "",
	       buf_text(&child->output));
	fflush(stdout);
	if (basic) /* it cannot say whether the link succeeds */
		loop_exit(EX_OK);
}

/* The code is a secret, so it goes to qrencode on stdin. */
static void draw_qr(const char *qr)
{
	char *argv[] = {"qrencode", "-t", "ANSIUTF8", "-m", "2", NULL};
	struct child *child = child_start(&(struct child_plan){.argv = argv, .exited = on_qr_drawn});
	if (!child)
		die(EX_UNAVAILABLE, "cannot run qrencode: %s; install it, or link with --code PHONE",
		    strerror(errno));
	writer_add(&child->input, qr, strlen(qr));
	writer_close(&child->input);
}

static void show_code(const cJSON *status)
{
	const char *latest = json_string(status, digits ? "code" : "qr");
	if (!latest || text_equal(latest, shown))
		return;
	replace(&shown, xstrdup(latest));
	autofree char *code = text_one_line(latest);
	if (digits)
		printf(STEPS " > Link with phone number instead, and enter: %s\n", code);
	else
		draw_qr(latest);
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
	    jid ? (int)strspn(jid, TEXT_DIGITS) : 0, jid ? jid : "");
	loop_exit(EX_OK);
}

static void on_status(void *context, const struct http_response *response)
{
	const cJSON *status = json_get(response->json, "status");
	const char *state = json_text(status, "state");
	autofree char *error = bridge_error(response);
	if (response->status != 200)
		die(EX_UNAVAILABLE, "%s", error);
	/* Only a connection proves that a stored link is still valid. */
	if (text_equal(state, "connected")) {
		succeed(status);
	} else if (!linking && text_in(state, "unlinked logged_out")) {
		request_link(NULL);
	} else if (text_equal(state, "linking") ||
	           (text_equal(state, "connecting") && !json_get(status, "detail"))) {
		linking |= text_equal(state, "linking");
		show_code(status);
		bridge_poll(status, NULL, on_status);
	} else {
		die(EX_UNAVAILABLE, "WhatsApp is %s: %s; try again",
		    json_first(json_get(status, "account")) ? "linked, but not connected" : "not linked",
		    json_text(status, "detail"));
	}
}

static void on_first_status(void *context, const struct http_response *response)
{
	autojson cJSON *link_response = context;
	basic = bridge_lacks_endpoint(response);
	if (!basic)
		on_status(NULL, response);
	else if (digits || !*json_text(link_response, "qr"))
		die(EX_UNAVAILABLE,
		    "the bridge gave no %s code: link it in its own way, if it is not linked",
		    digits ? "pairing" : "QR");
	else
		show_code(link_response);
}

static void on_bridge_ended(const char *why, bool fatal)
{
	die(fatal ? EX_CONFIG : EX_UNAVAILABLE, "%s", why);
}

static void on_link_requested(void *context, const struct http_response *response)
{
	autofree char *error = bridge_error(response);
	autojson cJSON *health = health_read(WHATSAPP);
	if (response->status == 200) {
		linking = !json_first(json_get(response->json, "account"));
		bridge_call("/updates", (struct http_request){0}, on_first_status,
		            json_copy(response->json));
	} else if (response->status || bridge_url() || bridge_process_running()) {
		die(EX_UNAVAILABLE, "%s", error);
	} else if (!json_true(health, "running")) {
		bridge_process_start(request_link, on_bridge_ended);
	} else if (text_starts(json_text(health, "detail"), BRIDGE_ENDED)) {
		die(EX_UNAVAILABLE, "%s", json_text(health, "detail"));
	} else { /* the receiver is starting it, and may be installing it */
		timer_start(&retry, RETRY_EVERY, request_link, NULL);
	}
}

static void request_link(void *context)
{
	autojson cJSON *body = json_make("{phone: %s}", digits);
	bridge_call("/auth/qr", (struct http_request){.json = body}, on_link_requested, NULL);
}

int whatsapp_login(const char *phone)
{
	if (phone) {
		digits = identity_normal(WHATSAPP, phone, false);
		size_t length = strspn(digits, TEXT_DIGITS);
		if (length < 7 || length > 15 || *digits == '0' ||
		    !text_equal(digits + length, "@s.whatsapp.net"))
			die(EX_USAGE, "%s is not a phone number with its country code, such as +15550100",
			    phone);
		digits[length] = '\0';
	}
	request_link(NULL);
	return loop_run();
}
