#include "owners_proxy.h"

#include "base/log.h"
#include "base/text/text.h"
#include "driver/provider.h"
#include "net/destination.h"

enum {
	HTTP,
	HTTPS,
	ALL,
	EXEMPT,
	KINDS
};

static const char *const names[KINDS][2] = {{"http_proxy", "HTTP_PROXY"},
                                            {"https_proxy", "HTTPS_PROXY"},
                                            {"all_proxy", "ALL_PROXY"},
                                            {"no_proxy", "NO_PROXY"}};

struct variable {
	const char *name, *value; /* NULL if neither spelling is set */
};

static struct variable find(const cJSON *variables, int kind)
{
	bool agents = json_get(variables, names[kind][0]) || json_get(variables, names[kind][1]);
	for (size_t i = 0; i < COUNT(names[kind]); i++) {
		const char *name = names[kind][i];
		const char *value = agents ? json_string(variables, name) : owner_variable(name);
		if (value && !text_blank(value))
			return (struct variable){name, value};
	}
	return (struct variable){0};
}

void owners_proxy_pass_on(const cJSON *variables, struct strings *assignments)
{
	for (int kind = 0; kind < KINDS; kind++) {
		const char *name = names[kind][0], *value = find(variables, kind).value;
		strings_take(assignments, format("%s=%s", name, value ? value : ""));
	}
}

void owners_proxy_check(const cJSON *variables)
{
	for (int kind = HTTP; kind <= HTTPS; kind++) {
		struct variable used = find(variables, kind);
		struct url url;
		if (!used.value)
			used = find(variables, ALL);
		if (used.value && !url_parse_proxy(&url, used.value))
			die(EX_CONFIG,
			    "%s must be like http://HOST:PORT or socks5://HOST:PORT, with any password "
			    "percent-encoded",
			    used.name);
	}
}

void proxy_variables_set(cJSON *variables, const char *proxy, const char *exemptions)
{
	for (int kind = 0; kind < KINDS; kind++)
		for (size_t i = 0; i < COUNT(names[kind]); i++)
			json_set_string(variables, names[kind][i], kind == EXEMPT ? exemptions : proxy);
}
