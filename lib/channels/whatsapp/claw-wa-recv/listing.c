#include "listing.h"

#include "base/text/text.h"
#include "channel/state.h"
#include "channels/whatsapp/bridge.h"
#include "message.h"

#include <errno.h>

#define CLOCK_SKEW MINUTE

static char *key_of(const cJSON *message)
{
	autofree char *id = json_id(json_get(message, "id"));
	return text_digest("%s %s", json_text(message, "chat_jid"), id ? id : "");
}

/*
 * listing.json is {url, since, listed}: the bridge, when it was first used, and the sorted keys of
 * the messages in its last list.
 */
bool listing_store(const cJSON *messages)
{
	autojson cJSON *before = state_read(WHATSAPP, "listing.json");
	if (!before && file_error_is_transient(errno)) /* a new one would skip what we have missed */
		return false;
	bool same_bridge = json_is(before, "url", bridge_url());
	long long since = same_bridge ? json_integer(before, "since") : clock_now() - CLOCK_SKEW;
	autostrings struct strings known = {0};
	autostrings struct strings listed = {0};
	strings_split(&known, same_bridge ? json_text(before, "listed") : "", " ");

	bool changed = !same_bridge;
	json_each (message, messages) {
		char *key = key_of(message);
		strings_take(&listed, key);
		if (strings_sorted_have(&known, key))
			continue;
		changed = true;
		long long sent_at = whatsapp_sent_at(message);
		if ((sent_at ? sent_at >= since : same_bridge) && !whatsapp_offer(message))
			return false;
	}
	if (!changed)
		return true;

	autobuf struct buf keys = {0};
	strings_sort(&listed);
	for (size_t i = 0; i < listed.count; i++)
		buf_printf(&keys, "%s ", listed.items[i]);
	autojson cJSON *now =
	    json_make("{url: %s, since: %lld, listed: %s}", bridge_url(), since, buf_text(&keys));
	return intake_sync() && state_write(WHATSAPP, "listing.json", now, FILE_SYNCED);
}
