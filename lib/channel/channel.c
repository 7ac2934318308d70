#include "channel/channel.h"

#include "base/text/text.h"

const struct channel *channel_named(const char *name)
{
	for (size_t i = 0; channels[i]; i++)
		if (text_equal(channels[i]->name, name))
			return channels[i];
	return NULL;
}
