#include "policy.h"

#include "base/text/text.h"
#include "net/address.h"
#include "workspace/network_rules.h"

static bool was_added_later(const cJSON *rule, const cJSON *other)
{
	while (other && other != rule)
		other = other->next;
	return other;
}

static enum verdict judge_address(const cJSON *rules, const cJSON *rule_for_name,
                                  const char *address, int port)
{
	const cJSON *rule = network_rule_for(rules, address, port);
	bool named = json_has(json_get(rule_for_name, "addresses"), address);
	if (rule && !json_true(rule, "allow") && !(named && was_added_later(rule_for_name, rule)))
		return VERDICT_DENIED;
	if (!network_is_private(address))
		return VERDICT_PUBLIC;
	return rule || named || json_true(rule_for_name, "model") ? VERDICT_GRANTED : VERDICT_PRIVATE;
}

enum verdict policy_judge(const cJSON *rules, const struct destination *destination,
                          struct strings *addresses)
{
	const cJSON *rule = network_rule_for(rules, destination->host, destination->port);
	if (rule && !json_true(rule, "allow"))
		return VERDICT_DENIED;
	if (!rule && text_equal(network_mode(rules), "allowlist"))
		return VERDICT_UNLISTED; /* before the look-up, which could itself carry data out */

	autostrings struct strings found = {0};
	address_resolve(destination->host, &found);
	enum verdict passed = VERDICT_PUBLIC, refused = VERDICT_UNRESOLVED;
	for (size_t i = 0; i < found.count; i++) {
		enum verdict verdict = judge_address(rules, rule, found.items[i], destination->port);
		if (verdict == VERDICT_GRANTED)
			passed = verdict;
		if (verdict == VERDICT_PUBLIC || verdict == VERDICT_GRANTED)
			strings_add(addresses, found.items[i]);
		else
			refused = verdict;
	}
	return addresses->count ? passed : refused;
}
