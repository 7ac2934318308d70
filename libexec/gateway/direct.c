#include "direct.h"

#include "base/text/text.h"
#include "net/address.h"
#include "workspace/network_rules.h"

void direct_if_private(const char *origin)
{
	static struct strings seen; /* as a look-up blocks */
	const char *exempt = getenv("no_proxy");
	struct url url;
	if (!(getenv("http_proxy") || getenv("https_proxy") || getenv("all_proxy")) ||
	    text_equal(exempt, "*") || strings_have(&seen, origin) || !url_parse(&url, origin))
		return;
	strings_add(&seen, origin);
	autostrings struct strings addresses = {0};
	address_resolve(url.destination.host, &addresses);
	if (!addresses.count || !network_is_private(addresses.items[0]))
		return;
	autofree char *longer = format("%s,%s", url.destination.host, exempt ? exempt : "");
	setenv("no_proxy", longer, 1);
}
