#include "workspace/network_rules.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/text/text.h"
#include "net/address.h"
#include "store/settings/settings.h"
#include "workspace/workspace.h"

#include <stdio.h>

static const char rules_file[] = "network/rules.json";

static bool denies(const cJSON *rules, const struct destination *destination)
{
	const cJSON *rule = network_rule_for(rules, destination->host, destination->port);
	return rule && !json_true(rule, "allow");
}

cJSON *network_rules_try(const char *workspace, char *const models[])
{
	autofree char *path = workspace_state(workspace, rules_file);
	cJSON *rules = file_json(path);
	if (!rules && errno == ENOENT)
		rules = json_make("{rules: []}");
	if (!cJSON_IsArray(json_get(rules, "rules")) ||
	    (json_get(rules, "mode") && !text_in(json_text(rules, "mode"), "public allowlist host"))) {
		cJSON_Delete(rules);
		return NULL;
	}
	struct destination model;
	for (size_t i = 0; models && models[i]; i++)
		if (destination_parse(&model, models[i]) && !denies(rules, &model))
			cJSON_AddItemToArray(json_get(rules, "rules"),
			                     json_make("{host: %s, port: %d, allow: true, model: true}",
			                               model.host, model.port));
	return rules;
}

cJSON *network_rules_read(const char *workspace, char *const models[])
{
	cJSON *rules = network_rules_try(workspace, models);
	if (!rules)
		die(EX_CONFIG, "%s is no list of network rules; mend or remove it",
		    workspace_state(workspace, rules_file));
	return rules;
}

void network_rules_write(const char *workspace, const cJSON *rules)
{
	autofree char *path = workspace_state(workspace, rules_file);
	if (!file_replace_json(path, rules, FILE_SYNCED))
		die(EX_TEMPFAIL, "cannot write %s: %s", path, strerror(errno));
}

char *network_rules_version(const char *workspace)
{
	autofree char *path = workspace_state(workspace, rules_file), *text = file_text(path);
	return text_digest("%s", text ? text : "");
}

const char *network_mode(const cJSON *rules)
{
	const char *own = json_string(rules, "mode");
	return own ? own : setting_text("sandbox.network");
}

bool network_is_hosts(const char *workspace)
{
	autojson cJSON *rules = network_rules_try(workspace, NULL);
	return !sandbox_enabled() || (rules && text_equal(network_mode(rules), "host"));
}

const cJSON *network_rule_for(const cJSON *rules, const char *host, int port)
{
	const cJSON *best = NULL;
	size_t best_rank = 0;
	json_each (rule, json_get(rules, "rules")) {
		const char *pattern = json_text(rule, "host");
		long long only_port = json_integer(rule, "port");
		bool wildcard = text_starts(pattern, "*.");
		if (!(wildcard ? text_ends(host, pattern + 1) : text_equal(host, pattern)) ||
		    (only_port && only_port != port))
			continue;
		size_t rank = 2 * (wildcard ? strlen(pattern) : HOST_LENGTH_MAX + 1) + (only_port != 0);
		if (rank >= best_rank) {
			best = rule;
			best_rank = rank;
		}
	}
	return best;
}

struct destination network_rule_destination(const cJSON *rule)
{
	struct destination destination = {.port = (int)json_integer(rule, "port")};
	snprintf(destination.host, sizeof destination.host, "%s", json_text(rule, "host"));
	return destination;
}

bool network_is_private(const char *address)
{
	return !address_is_public(address) || address_is_nearby(address);
}

char *network_forward_address(const cJSON *rule)
{
	struct destination to = network_rule_destination(rule);
	if (!json_true(rule, "allow") || !to.port || *to.host == '*')
		return NULL;
	if (text_in(to.host, "localhost 0.0.0.0") || text_ends(to.host, ".localhost"))
		return xstrdup("127.0.0.1");
	char *address = address_parse(to.host);
	if (address || to.port == 80 || to.port == 443) /* those two are served for every name */
		return address;
	/* Each name has an address of its own, so that two hosts can be reached at the same port. */
	uint64_t hash = text_hash(to.host);
	return format("127.%d.%d.%d", (int)(1 + hash % 254), (int)(hash >> 24 & 255),
	              (int)(hash >> 32 & 255));
}
