#include "access/group_offer.h"

#include "access/identity.h"
#include "access/limit.h"
#include "access/policy.h"
#include "base/process/clock.h"
#include "base/text/text.h"

#define QUOTED_UNITS 200

static bool is_from_owner(const cJSON *record)
{
	const char *channel = record_channel(record);
	autostrings struct strings ids = {0};
	identity_add(&ids, channel, json_get(record, "senderId"));
	if (ids.count)
		identity_add(&ids, channel, json_get(record, "senderAliases"));
	return identity_listed(channel, "owners", &ids);
}

bool group_offer(cJSON *record)
{
	static struct limit offers = {.each = 1, .in_all = 100, .window = 10 * MINUTE};
	const char *channel = record_channel(record);
	const char *group = json_string(record, json_get(record, "parentId") ? "parentId" : "chatId");
	if (!group || !policy_is(channel, "group_policy", "allowlist") || !is_from_owner(record) ||
	    limit_count(&offers, group) != LIMIT_WITHIN)
		return false;
	autofree char *quote = text_quote(record_message(record), QUOTED_UNITS);
	autofree char *text =
	    format("An owner wrote this in the group `%s`, where I do not answer yet:\n\n%s\n\nAllow "
	           "this group? It gets a workspace of its own, and only owners and guests are heard.",
	           group, quote);
	autojson cJSON *notice =
	    json_make("{id: %s, channel: %s, kind: notice, timestamp: %lld, message: %s}",
	              record_id(record), channel, clock_now(), text);
	record_add_button(notice, "Allow this group", "/allow %s %s", channel, group);
	while (record->child)
		json_remove(record, record->child);
	json_each (member, notice)
		json_set(record, member->string, json_copy(member));
	return true;
}
