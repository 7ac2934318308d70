#include "undelivered.h"

#include "access/alert.h"
#include "base/text/text.h"
#include "store/queue/failed.h"
#include "store/queue/queue.h"
#include "store/stage/inbox.h"
#include "store/stage/stage.h"

#include <unistd.h>

static bool alerts_may_have_failed = true; /* false saves a search of queue/failed */

/* The alert's id comes from the reply's, so a repeat after a crash or a full disk is dropped. */
static bool alert_owner(const cJSON *reply, const char *reason)
{
	autojson cJSON *alert = alert_undelivered(reply, reason);
	if (!alert)
		return true;
	autofree char *digest = text_digest("%s", record_id(reply)), *id = format("alert-%s", digest);
	json_set_string(alert, "id", id);
	return inbox_add(alert);
}

bool undelivered_keep(const cJSON *reply, const char *reason)
{
	autofree char *queue = queue_outgoing(reply);
	if (!alert_owner(reply, reason) || (!wiring.no_keep && !failed_keep(reply, queue, reason)))
		return false;
	alerts_may_have_failed |= json_is(reply, "kind", "alert");
	return true;
}

static bool is_alert_for(const cJSON *failure, const void *channel)
{
	if (!json_is(failure, "kind", "alert"))
		return false;
	alerts_may_have_failed |= !json_is(failure, "channel", channel);
	return json_is(failure, "channel", channel);
}

void undelivered_resend_alerts(const char *channel)
{
	if (!alerts_may_have_failed || wiring.no_keep)
		return;
	alerts_may_have_failed = false;
	while (true) {
		autofree char *path = failed_newest(is_alert_for, channel), *error = NULL;
		autojson cJSON *alert = path ? queue_read(path, &error) : NULL;
		if (!alert || !inbox_add(alert) || unlink(path)) {
			alerts_may_have_failed |= path != NULL;
			return;
		}
	}
}
