#include "settings.h"

#include "base/file/file.h"
#include "driver/driver.h"
#include "workspace/project.h"
#include "workspace/workspace.h"

#define SESSION_DAYS 3650 /* it has no setting for "never delete" */

/* Git ignores this file, so a checkout lacks it. It may hold keys, so only its limits are taken. */
static void add_local_limits(cJSON *settings, const char *desk)
{
	autofree char *path = format("%s/.claude/settings.local.json", desk);
	autojson cJSON *local = file_json(path);
	cJSON *rules = json_make("{deny: %p, ask: %p}", json_copy(json_get(local, "permissions.deny")),
	                         json_copy(json_get(local, "permissions.ask")));
	if (json_first(rules))
		json_set(settings, "permissions", rules);
	else
		cJSON_Delete(rules);
}

cJSON *claude_settings(void)
{
	/* Otherwise, in plan mode, a model decides which commands may run. */
	cJSON *settings = json_make("{useAutoModeDuringPlan: false}");
	/* By default it deletes a session after 30 idle days. With no sandbox, the owner decides. */
	if (sandbox_enabled())
		json_set_number(settings, "cleanupPeriodDays", SESSION_DAYS);
	autoproject struct project project = project_of(driver_workspace());
	if (!project.desk) /* or a CLAUDE.md makes it skip the AGENTS.md that teaches it claw */
		json_set(settings, "pluginConfigs",
		         cJSON_Parse("{\"agents-md@builtin\": {\"options\": "
		                     "{\"instructionFiles\": \"claude-md-and-agents-md\"}}}"));
	else if (!project.in_place)
		add_local_limits(settings, project.desk);
	return settings;
}
