/* WhatsApp's ids are JIDs: digits, an optional :DEVICE, and a domain that says what they are. */
#include "access/identity.h"
#include "base/text/text.h"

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

static char *normalize(const char *id, bool of_group)
{
	autofree char *domain = text_lower(xstrdup(id + strcspn(id, "@")));
	if (!*domain)
		return of_group ? format("%s@g.us", id) : phone_address(id);
	/* Keep the domain: the digits before @lid are an anonymous id, not a phone number. */
	id += *id == '+';
	return format("%.*s%s", (int)strcspn(id, ":@"), id,
	              text_equal(domain, "@c.us") ? PHONE_DOMAIN : domain);
}

static const char *workspace_suffix(const char *domain)
{
	if (text_equal(domain, "@lid"))
		return ".lid";
	return text_in(domain, PHONE_DOMAIN " @g.us") ? "" : NULL;
}

const struct address_format whatsapp_addresses = {"whatsapp", normalize, workspace_suffix};
