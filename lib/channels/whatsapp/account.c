#include "channels/whatsapp/account.h"

#include "access/access.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/text/text.h"
#include "channel/state.h"
#include "channels/whatsapp/bridge.h"
#include "store/settings/settings.h"

static struct strings read_jids(void)
{
	autofree char *path = state_path(WHATSAPP, "account");
	autofree char *text = file_text(path);
	struct strings jids = {0};
	strings_split(&jids, text ? text : "", TEXT_SPACE);
	return jids;
}

void account_note(const cJSON *jids)
{
	autofree char *path = state_path(WHATSAPP, "account");
	autobuf struct buf before = {0};
	autobuf struct buf now = {0};
	file_read(path, &before, 1 << 10);
	json_each (jid, jids)
		if (cJSON_IsString(jid))
			buf_printf(&now, "%s\n", jid->valuestring);
	if (text_equal(buf_text(&now), buf_text(&before)))
		return;
	if (!file_replace(path, buf_text(&now), FILE_SYNCED))
		log_warn("cannot write %s: %s", path, strerror(errno));
	settings_refresh();
}

bool account_is_known(void)
{
	autostrings struct strings jids = read_jids();
	return jids.count;
}

bool account_has(const char *jid)
{
	autostrings struct strings jids = read_jids();
	return jid && strings_have(&jids, jid);
}

bool account_is_personal(void)
{
	return account_has(access_owner(WHATSAPP));
}
