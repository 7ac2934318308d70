#include "access/access.h"

#include "access/chat.h"
#include "access/identity.h"
#include "access/policy.h"
#include "access/roster.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/text/text.h"
#include "store/settings/home.h"
#include "store/settings/settings.h"

#include <limits.h>

#define OWNER_CHANNEL_FILE "state/owner-channel"

struct grant access_authorize(const cJSON *record)
{
	settings_refresh();
	struct grant grant = policy_decide(record);
	policy_record(&grant, record);
	return grant;
}

/* The settings keep the old id, as they may come from a variable. It is saved as an alias. */
bool access_follow_chat(const char *channel, const char *old_id, const char *new_id)
{
	autojson cJSON *probe = json_make("{channel: %s, chatId: %s, group: true}", channel, old_id);
	settings_refresh();
	autojson cJSON *old = chat_read(channel, old_id);
	autojson cJSON *new = chat_read(channel, new_id);
	if (!policy_decide(probe).group_allowed || json_get(new, "formerly"))
		return true;
	autojson cJSON *id = cJSON_CreateString(old_id);
	autojson cJSON *successor = cJSON_CreateString(new_id);
	autojson cJSON *route = json_make("{group: true}");
	log_in(channel, LOG_INFO, "group %s is now %s", old_id, new_id);
	return chat_set(channel, new_id, "route", route) &&
	       chat_set(channel, new_id, "bound", json_get(old, "bound")) &&
	       chat_set(channel, old_id, "now", successor) && chat_set(channel, new_id, "formerly", id);
}

const char *access_owner(const char *channel)
{
	static char *normal; /* the result, if the settings spell it in another way */
	const char *id = cJSON_GetStringValue(json_first(setting("channels.%s.owners", channel)));
	autofree char *fresh = id ? identity_normal(channel, id, false) : NULL;
	if (text_equal(fresh, id))
		return id;
	if (!text_equal(fresh, normal))
		replace(&normal, xstrdup(fresh));
	return normal;
}

const char *access_owner_channel(const char *avoided)
{
	const char *found = NULL;
	json_each (channel, setting("channels.enabled"))
		if (access_owner(channel->valuestring) && (!found || text_equal(found, avoided)))
			found = channel->valuestring;
	return found ? found : roster_receiver_channel();
}

void access_note_owner_channel(void)
{
	static char *noted;
	const char *channel = access_owner_channel(NULL);
	if (!channel || text_equal(channel, noted))
		return;
	autofree char *path = home_path(OWNER_CHANNEL_FILE);
	if (file_replace(path, channel, FILE_UNSYNCED))
		replace(&noted, xstrdup(channel));
}

char *access_lost_channel(void)
{
	autofree char *path = home_path(OWNER_CHANNEL_FILE);
	autobuf struct buf name = {0};
	bool lost = !access_owner_channel(NULL) && file_read(path, &name, NAME_MAX) &&
	            text_is_name(buf_text(&name)) && settings_file_lacks("channels");
	return lost ? buf_take(&name) : NULL;
}

char *access_pairing_advice(const char *channel)
{
	return format("%s has no owner yet: run 'claw pair', or put your id in channels.%s.owners",
	              channel, channel);
}
