#include "store/settings/driver_keys.h"

#include "base/log.h"
#include "base/text/text.h"
#include "store/settings/manifest.h"

/* What claw-driver(7) lists. From `arguments` on, they are for the Agent Client Protocol. */
static const char driver_keys[] =
    "title driver program package order login_arguments login_hint setting override key keys "
    "token_prefix variables host_variables connectors_variable directory directory_variable "
    "login_file backups secrets etc skills setup rules_file mcp_file local_instructions "
    "parent_instructions project_settings takes_models extra_keys "
    "arguments resume_arguments directory_arguments delete_arguments export_arguments "
    "import_arguments compact_command asks_by_rule";

void driver_keys_check(const char *path, const cJSON *manifest)
{
	autostrings struct strings known = {0};
	strings_split(&known, driver_keys, " ");
	manifest_words(manifest, "extra_keys", &known);
	json_each (values, manifest) {
		const char *key = values->string, *nearest = known.items[0];
		if (strings_have(&known, key))
			continue;
		for (size_t i = 1; i < known.count; i++)
			if (text_distance(key, known.items[i]) < text_distance(key, nearest))
				nearest = known.items[i];
		if (text_distance(key, nearest) <= 2)
			die(EX_CONFIG, "%s: there is no key '%s'; did you mean %s?", path, key, nearest);
		die(EX_CONFIG, "%s: there is no key '%s'; claw-driver(7) lists them", path, key);
	}
}
