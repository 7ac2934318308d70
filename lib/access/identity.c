#include "access/identity.h"

#include "base/text/text.h"
#include "store/settings/settings.h"

extern const struct address_format *const address_formats[]; /* made by the Makefile */

const struct address_format *identity_format(const char *channel)
{
	const struct address_format *const *each = address_formats;
	while (*each && !text_equal((*each)->channel, channel))
		each++;
	return *each;
}

char *identity_normal(const char *channel, const char *id, bool of_group)
{
	const struct address_format *addresses = identity_format(channel);
	return addresses ? addresses->normalize(id, of_group) : xstrdup(id);
}

void identity_add(struct strings *ids, const char *channel, const cJSON *given)
{
	autofree char *id = json_id(given);
	if (id)
		strings_take(ids, identity_normal(channel, id, false));
	json_each (alias, given)
		identity_add(ids, channel, alias);
}

const char *identity_listed(const char *channel, const char *list, const struct strings *ids)
{
	json_each (entry, setting("channels.%s.%s", channel, list)) {
		autofree char *id = identity_normal(channel, entry->valuestring, text_ends(list, "groups"));
		for (size_t i = 0; i < ids->count; i++)
			if (text_equal(ids->items[i], id))
				return ids->items[i];
	}
	return NULL;
}
