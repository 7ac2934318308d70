#include "access/alert.h"

#include "access/access.h"
#include "access/limit.h"
#include "base/process/clock.h"
#include "base/text/text.h"

#define ALERTS_A_MINUTE 5
#define QUOTED_UNITS 300

cJSON *alert_new(const char *avoided_channel, const char *text)
{
	static struct limit limit = {ALERTS_A_MINUTE - 1, ALERTS_A_MINUTE - 1, .window = MINUTE};
	const char *channel = access_owner_channel(avoided_channel);
	enum limit_state state = channel ? limit_count(&limit, "") : LIMIT_PAST;
	if (state == LIMIT_PAST)
		return NULL;
	autofree char *message =
	    format("%s%s", text, state == LIMIT_REACHED ? "\n\nFor any more, see `claw status`." : "");
	cJSON *alert = record_new(channel, message);
	json_set_string(alert, "kind", "alert");
	return alert;
}

cJSON *alert_set_aside(const char *reason)
{
	autofree char *text = format("A broken record was set aside in queue/failed: %s.", reason);
	return alert_new(NULL, text);
}

cJSON *alert_undelivered(const cJSON *reply, const char *reason)
{
	if (json_is(reply, "kind", "alert"))
		return NULL;
	const char *chat = json_string(reply, "chatId");
	autofree char *quote = text_quote(record_message(reply), QUOTED_UNITS);
	autofree char *text = format(
	    "A reply to %s chat %s could not be delivered: %s. It is kept in queue/failed.\n\n%s",
	    record_channel(reply), chat ? chat : "of the owner", reason, quote);
	return alert_new(record_channel(reply), text);
}
