#include "access/chat.h"

#include "access/access.h"
#include "access/identity.h"
#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/text/text.h"
#include "store/settings/home.h"
#include "store/settings/manifest.h"

static char *chat_path(const char *channel, const char *chat)
{
	autofree char *name = text_file_name(chat);
	return home_path("state/chats/%s+%s.json", channel, name);
}

cJSON *chat_read(const char *channel, const char *chat)
{
	autofree char *path = chat ? chat_path(channel, chat) : NULL;
	return path ? file_json(path) : NULL;
}

cJSON *chats_read(void)
{
	autofree char *directory = home_path("state/chats");
	autostrings struct strings names = {0};
	directory_list(directory, &names);
	cJSON *all = cJSON_CreateArray();
	for (size_t i = 0; i < names.count; i++) {
		autofree char *path = format("%s/%s", directory, names.items[i]);
		cJSON_AddItemToArray(all, file_json(path));
	}
	return all;
}

static bool edit(const char *channel, const char *chat, const char *within, const char *key,
                 const cJSON *value)
{
	autofree char *lock_path = home_path("state/chats/.lock");
	autoclose int lock = lock_wait(lock_path);
	if (lock < 0)
		return false;
	autofree char *path = chat_path(channel, chat);
	autojson cJSON *saved = file_json(path);
	if (!saved)
		saved = json_make("{channel: %s, chatId: %s}", channel, chat);
	if (within && !json_get(saved, within))
		json_set(saved, within, cJSON_CreateObject());
	json_set(within ? json_get(saved, within) : saved, key, json_copy(value));
	return file_replace_json(path, saved, FILE_SYNCED);
}

bool chat_set(const char *channel, const char *chat, const char *key, const cJSON *value)
{
	return edit(channel, chat, NULL, key, value);
}

bool chat_bind(const char *channel, const char *chat, const char *topic, const char *workspace)
{
	autojson cJSON *name = json_make("%s", workspace);
	return edit(channel, chat, "bound", topic ? topic : WHOLE_CHAT, name);
}

bool chat_owns_name(const char *workspace)
{
	/* Some file systems ignore letter case. */
	return !strncasecmp(workspace, "guest-", 6) || !strncasecmp(workspace, "group-", 6);
}

bool chat_may_share(const char *workspace)
{
	if (!strcasecmp(workspace, WORKSPACE_MAIN))
		return false;
	autofree char *mark = home_path("state/workspaces/%s/shared", workspace);
	return chat_owns_name(workspace) || file_exists(mark);
}

char *chat_own_workspace(const char *channel, const char *id, bool group)
{
	const char *kind = group ? "group" : "guest", *rest = id + strspn(id, "-0123456789");
	int digits = (int)(rest - id);
	const struct address_format *addresses = identity_format(channel);
	const char *suffix = !*rest ? "" : addresses ? addresses->workspace_suffix(rest) : NULL;
	if (suffix && digits <= 40 && manifest_find(CHANNEL_MANIFESTS, channel))
		return format("%s-%s-%.*s%s", kind, channel, digits, id, suffix);
	autofree char *digest = text_digest("%s %s", channel, id);
	return format("%s-%.40s-x%s", kind, channel, digest);
}
