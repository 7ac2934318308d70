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
	autofree char *text = json_print(value);
	if (file_replace(path, text, durability))
		return true;
	int cause = errno;
	log_warn("cannot write %s: %s", path, strerror(cause));
	errno = cause;
	return false;
}
