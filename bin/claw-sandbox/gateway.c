#include "gateway.h"

#include "base/file/lock.h"
#include "base/platform/namespace.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "driver/loan.h"
#include "driver/provider.h"
#include "key_command.h"
#include "listeners.h"
#include "owners_proxy.h"
#include "store/settings/home.h"
#include "workspace/network_rules.h"

#include <sys/file.h>
#include <sys/random.h>
#include <unistd.h>

static struct strings variables;

/* The agent's settings come first, as it would use them itself. */
static const char *variable(const cJSON *loan, const char *name)
{
	const char *value = loan_variable(loan, name);
	return value ? value : owner_variable(name);
}

static void pass_on(const char *name, const char *value)
{
	strings_take(&variables, value ? format("%s=%s", name, value) : xstrdup(name));
}

void gateway_prepare(const cJSON *loan)
{
	owners_proxy_pass_on(json_get(loan, "variables"), &variables);
	pass_on("SSL_CERT_FILE", variable(loan, "SSL_CERT_FILE"));
	pass_on("NODE_EXTRA_CA_CERTS", variable(loan, "NODE_EXTRA_CA_CERTS"));
	pass_on("CLAW_HOME", home_directory());
}

static void replace_start(cJSON *value, const char *old, const char *new)
{
	json_each (member, value)
		replace_start(member, old, new);
	if (cJSON_IsString(value) && text_starts(value->valuestring, old))
		replace(&value->valuestring, format("%s%s", new, value->valuestring + strlen(old)));
}

/* On the host's loopback, other users and workspaces can connect too. Caller frees. */
static char *unguessable_path(void)
{
	unsigned long long random[2];
	if (getentropy(random, sizeof random))
		die(EX_OSERR, "cannot get random bytes: %s", strerror(errno));
	return format("/%016llx%016llx", random[0], random[1]);
}

/*
 * There each sandbox has a different address, though a workspace has one private home. An agent
 * reads its files at the start, so a short command beside it must not change them.
 */
static bool may_write_address(const struct sandbox *sandbox)
{
	autofree char *path =
	    home_path("state/workspaces/%s/login/%s.lock", sandbox->workspace, sandbox->provider);
	int lock = lock_open(path); /* held for as long as we run */
	bool alone = flock(lock, LOCK_EX | LOCK_NB) == 0;
	flock(lock, LOCK_SH);
	return alone || sandbox->caller_renews || sandbox->on_terminal;
}

/* Where containers run in a virtual machine, its loopback is not the host's. */
static const char *host_as_seen_inside(const struct sandbox *sandbox)
{
	if (text_equal(sandbox->runtime, "container"))
		die(EX_CONFIG, "Apple's container cannot reach the gateway that adds the model's key; "
		               "set sandbox.runtime to another");
	if (platform_has_network_namespaces() || !text_in(sandbox->runtime, "docker podman"))
		return "127.0.0.1";
	return "host.docker.internal"; /* Podman has that name too */
}

static void check_key_commands(const cJSON *routes)
{
	json_each (route, routes)
		json_each (key, json_get(route, "headers")) {
			autofree char *refusal = key_command_refusal(key);
			if (refusal)
				die(EX_CONFIG, "%s", refusal);
		}
}

bool gateway_open(const struct sandbox *sandbox, cJSON *loan)
{
	cJSON *routes = json_get(loan, "routes");
	if (!json_first(routes))
		return true;
	if (sandbox_enabled())
		check_key_commands(routes);
	autofree char *secret = sandbox->own_network ? xstrdup("") : unguessable_path();
	json_each (route, routes)
		replace_start(json_get(route, "prefix"), "", secret);
	autofree char *table = json_print(routes), *program = program_path("libexec/claw/gateway");
	pass_on("CLAW_ROUTES", table);
	/* A key's command gets the owner's variables. Of two with one name, getenv finds the first. */
	autostrings struct strings owners = owner_assignments();
	strings_add_all(&variables, (const char *const *)owners.items);
	bool for_driver = sandbox->caller_renews; /* its agent is sure to call, and slower to start */
	int port = listener_add(sandbox, NETWORK_GATEWAY_PORT, (char *[]){program, NULL},
	                        variables.items, for_driver);

	autofree char *address = format("http://%s:%d%s", host_as_seen_inside(sandbox), port, secret);
	replace_start(json_get(loan, "variables"), LOAN_GATEWAY, address);
	replace_start(json_get(loan, "files"), LOAN_GATEWAY, address);
	return sandbox->own_network || may_write_address(sandbox);
}
