#include "channel/state.h"

#include "base/log.h"
#include "store/settings/home.h"

char *state_path(const char *channel, const char *name)
{
	return home_path("state/channels/%s/%s", channel, name);
}

cJSON *state_read(const char *channel, const char *name)
{
	autofree char *path = state_path(channel, name);
	return file_json(path);
}

bool state_write(const char *channel, const char *name, const cJSON *value,
                 enum durability durability)
{
	autofree char *path = state_path(channel, name);
	if (file_replace_json(path, value, durability))
		return true;
	log_warn("cannot write %s: %s", path, strerror(errno));
	return false;
}
