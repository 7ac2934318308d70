#include "actions.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/log.h"
#include "base/text/text.h"
#include "net/address.h"
#include "workspace/network_rules.h"
#include "workspace/workspace.h"

#include <stdio.h>

#define RULES_MAX 200
#define APPLY_TIMEOUT (5 * SECOND)
#define APPLY_INTERVAL 5

struct destination rules_parse_destination(const char *text)
{
	struct url url;
	bool wildcard = text_starts(text, "*."), whole = strstr(text, "://");
	bool valid = whole ? url_parse(&url, text)
	                   : destination_parse(&url.destination, text + (wildcard ? 2 : 0));
	struct destination destination = url.destination;
	if (!valid || (wildcard && snprintf(destination.host, sizeof destination.host, "*.%s",
	                                    url.destination.host) > HOST_LENGTH_MAX))
		die(EX_USAGE, "give a host, and perhaps a port, as in example.com or localhost:5432");
	return destination;
}

void rules_private_addresses(const char *host, struct strings *addresses)
{
	autostrings struct strings found = {0};
	if (*host != '*')
		address_resolve(host, &found);
	for (size_t i = 0; i < found.count; i++)
		if (network_is_private(found.items[i]))
			strings_add(addresses, found.items[i]);
}

/* Inside, these are one address. */
static bool is_localhost(const char *host)
{
	return text_in(host, "localhost 127.0.0.1 ::1 0.0.0.0");
}

static int lock_rules(const char *workspace)
{
	autofree char *path = workspace_state(workspace, "network/lock");
	return lock_wait(path);
}

static void print_rule(const cJSON *rule)
{
	struct destination destination = network_rule_destination(rule);
	autofree char *text = destination_text(&destination);
	printf("%-5s %s",
	       json_true(rule, "model")   ? "model"
	       : json_true(rule, "allow") ? "allow"
	                                  : "deny",
	       text);
	json_each (address, json_get(rule, "addresses"))
		if (cJSON_IsString(address) && !text_equal(address->valuestring, destination.host))
			printf(" (%s)", address->valuestring);
	putchar('\n');
}

static bool lags(const char *marker, const char *version)
{
	autofree char *applied = file_text(marker);
	return applied && !text_equal(applied, version) && lock_held(marker);
}

/* So that a port is open, or closed, by the time that the command returns. */
static void await_sandboxes(const char *workspace)
{
	autofree char *running = workspace_state(workspace, NETWORK_RUNNING);
	autofree char *version = network_rules_version(workspace);
	autostrings struct strings names = {0};
	long long deadline = clock_steady() + APPLY_TIMEOUT;
	directory_list(running, &names);
	for (size_t i = 0; i < names.count; i++) {
		autofree char *marker = format("%s/%s", running, names.items[i]);
		while (lags(marker, version) && clock_steady() < deadline)
			poll(NULL, 0, APPLY_INTERVAL);
	}
}

/* It replaces the rules that it covers. Takes `rule` over. */
static void add_rule(const char *workspace, cJSON *rule)
{
	autoclose int lock = lock_rules(workspace);
	autojson cJSON *rules = network_rules_read(workspace, NULL);
	struct destination added = network_rule_destination(rule);
	cJSON *kept = cJSON_CreateArray();
	json_each (old, json_get(rules, "rules")) {
		struct destination was = network_rule_destination(old);
		bool same_host = text_equal(was.host, added.host) ||
		                 (is_localhost(was.host) && is_localhost(added.host));
		bool same_port = was.port == added.port;
		/* A grant of one port stays beside a grant of all, since it alone gives plain TCP. */
		bool covered = !added.port && !(json_true(old, "allow") && json_true(rule, "allow"));
		if (!same_host || !(same_port || covered))
			cJSON_AddItemToArray(kept, json_copy(old));
	}
	cJSON_AddItemToArray(kept, rule);
	json_set(rules, "rules", kept);
	if (cJSON_GetArraySize(kept) > RULES_MAX)
		die(EX_DATAERR, "a workspace has at most %d network rules", RULES_MAX);
	network_rules_write(workspace, rules);
	await_sandboxes(workspace);
	print_rule(rule);
	if (network_is_hosts(workspace))
		log_warn("this changes nothing yet, as the workspace has the host's whole network");
}

void rules_allow(const char *workspace, const struct destination *destination,
                 const struct strings *private_addresses)
{
	cJSON *addresses = cJSON_CreateArray();
	for (size_t i = 0; i < private_addresses->count; i++)
		cJSON_AddItemToArray(addresses, cJSON_CreateString(private_addresses->items[i]));
	add_rule(workspace, json_make("{host: %s, port: %d, allow: true, addresses: %p}",
	                              destination->host, destination->port, addresses));
}

void rules_deny(const char *workspace, const struct destination *destination)
{
	add_rule(workspace,
	         json_make("{host: %s, port: %d, allow: false}", destination->host, destination->port));
}

void rules_set_mode(const char *workspace, const char *mode)
{
	if (!text_in(mode, "public allowlist host default"))
		die(EX_USAGE, "the mode is public, allowlist, host or default");
	autoclose int lock = lock_rules(workspace);
	autojson cJSON *rules = network_rules_read(workspace, NULL);
	json_set_string(rules, "mode", text_equal(mode, "default") ? NULL : mode);
	network_rules_write(workspace, rules);
	printf("mode  %s\n", network_mode(rules));
}

void rules_list(const char *workspace, bool json)
{
	autofree char *path = workspace_state(workspace, NETWORK_MODELS), *recorded = file_text(path);
	autostrings struct strings models = {0};
	strings_split(&models, recorded ? recorded : "", " ");
	autojson cJSON *rules = network_rules_read(workspace, models.items);
	json_set_string(rules, "mode", sandbox_enabled() ? network_mode(rules) : "host");
	if (json) {
		autofree char *text = json_print(rules);
		puts(text);
		return;
	}
	printf("mode  %s\n", json_text(rules, "mode"));
	json_each (rule, json_get(rules, "rules"))
		print_rule(rule);
}
