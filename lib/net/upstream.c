#include "net/upstream.h"

#include "base/text/text.h"
#include "net/address.h"

static const char *variable(const char *name)
{
	const char *value = getenv(name);
	return value && !text_blank(value) ? value : NULL;
}

/* An entry of no_proxy is *, a range, or a host with all below it and perhaps a port. */
static bool exempts(const char *entry, const struct destination *to,
                    const struct strings *addresses)
{
	struct destination exempt;
	for (size_t i = 0; strchr(entry, '/') && i < addresses->count; i++)
		if (address_in_range(addresses->items[i], entry))
			return true;
	if (!destination_parse(&exempt, entry + strspn(entry, "*.")))
		return text_equal(entry, "*");
	autofree char *below = format(".%s", exempt.host);
	return (text_equal(to->host, exempt.host) || text_ends(to->host, below)) &&
	       (!exempt.port || exempt.port == to->port);
}

const char *upstream_for(const struct destination *to, const struct strings *addresses,
                         bool plain_http)
{
	const char *exemptions = variable("no_proxy");
	autostrings struct strings entries = {0};
	strings_split(&entries, exemptions ? exemptions : "", ", ");
	for (size_t i = 0; i < entries.count; i++)
		if (exempts(entries.items[i], to, addresses))
			return NULL;
	const char *proxy = variable(plain_http ? "http_proxy" : "https_proxy");
	return proxy ? proxy : variable("all_proxy");
}
