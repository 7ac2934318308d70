#include "access/identity.h"

#include "base/text/text.h"
#include "store/settings/settings.h"

#include <ctype.h>

#define PHONE_DOMAIN "@s.whatsapp.net"

/* Address books add spaces, brackets, dashes and invisible marks of every kind. */
static char *phone_address(const char *typed)
{
	autobuf struct buf digits = {0};
	for (const char *at = typed; *at; at++) {
		if (isalpha((unsigned char)*at))
			return xstrdup(typed);
		if (text_starts(at, "(0)")) /* as in +44 (0)20, where it is not dialled */
			at += 2;
		else if (isdigit((unsigned char)*at))
			buf_add(&digits, at, 1);
	}
	const char *number = buf_text(&digits);
	return format("%s" PHONE_DOMAIN, number + (text_starts(number, "00") ? 2 : 0));
}

char *identity_normal(const char *channel, const char *id, bool of_group)
{
	if (!text_equal(channel, "whatsapp"))
		return xstrdup(id);
	autofree char *domain = text_lower(xstrdup(id + strcspn(id, "@")));
	if (!*domain)
		return of_group ? format("%s@g.us", id) : phone_address(id);
	/* The device goes, and the domain stays: a LID's digits are not a phone number. */
	id += *id == '+';
	return format("%.*s%s", (int)strcspn(id, ":@"), id,
	              text_equal(domain, "@c.us") ? PHONE_DOMAIN : domain);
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
