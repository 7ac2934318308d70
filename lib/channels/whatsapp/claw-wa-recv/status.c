#include "status.h"

#include "access/alert.h"
#include "base/file/file.h"
#include "base/text/text.h"
#include "channel/health.h"
#include "channels/whatsapp/bridge.h"
#include "store/settings/home.h"
#include "store/stage/outbox.h"

#include <unistd.h>

#define ALERTED WHATSAPP_STATE "/told" /* exists from an alert until the link works again */
#define LOGIN "run `claw channels login whatsapp`"

static void on_alert_committed(void *context)
{
	autofree char *path = home_path(ALERTED);
	file_replace(path, "", FILE_SYNCED);
}

static void alert_once(const char *trouble)
{
	autofree char *path = home_path(ALERTED);
	autofree char *text = format("WhatsApp is %s.", trouble);
	autojson cJSON *alert = file_exists(path) ? NULL : alert_new(WHATSAPP, text);
	if (alert && !json_is(alert, "channel", WHATSAPP))
		outbox_commit(json_copy(alert), on_alert_committed, NULL);
}

void whatsapp_report_status(const cJSON *status)
{
	const char *state = json_text(status, "state"), *detail = json_string(status, "detail");
	if (text_equal(state, "connected")) {
		autofree char *marker = home_path(ALERTED);
		unlink(marker);
		health_good(bridge_poll_wait());
	} else if (text_in(state, "logged_out stopped")) {
		autofree char *trouble =
		    text_equal(state, "logged_out")
		        ? xstrdup("logged out: " LOGIN " to link it again")
		        : format("disconnected by its server, or by another copy of this link (%s): see to "
		                 "that, and run `claw restart`",
		                 json_text(status, "detail"));
		health_trouble("%s", trouble);
		alert_once(trouble);
	} else if (!text_equal(state, "connecting")) {
		health_trouble("not linked: " LOGIN);
	} else if (detail) {
		health_trouble("connecting again: %s", detail);
	}
}
